"""The parts of a page that could be the rows of one list. They are proposed freely; a fitted model scores
them.
"""

import re
from collections import Counter, defaultdict
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from functools import lru_cache
from typing import NamedTuple

from wrapper.page.items import GROUP, LINE, Item, Run, children, join_lines
from wrapper.structure.outline import Box, Outline

ALIKE = 0.5  # the share of their markup that two rows have in common
SHAPE_BOXES = 40  # the start of a row shows how it is built
MAX_STARTS = 4  # kinds of sibling that are tried as the start of a row
MIN_SHARE = 0.01  # of a page's texts; a smaller list is not worth scoring
STATE = re.compile(r"(?i)first|last|odd|even|alt|active|current|select|clear|\d")

Shape = frozenset[object]


class ProposedRow(NamedTuple):
    item: Item  # an element, or a run of siblings
    start: int
    end: int
    box: Box  # the element itself, or the first of the run
    parent: Box


@dataclass(eq=False)
class Rows:
    rows: list[ProposedRow]
    breaks: int = 0  # so many <br> end each row
    likelihood: float = 0
    has_cells: bool = False  # its rows have more texts than a label and its value
    is_uniform: bool = False  # they also have one class and one build

    @property
    def items(self) -> list[Item]:
        return [row.item for row in self.rows]


@lru_cache(maxsize=4096)
def first_name(classes: str) -> str:
    return next((name for name in classes.split() if not STATE.search(name)), "")


def kind_of(box: Box) -> tuple[str, str]:
    """Its tag, and the first class that tells what it is and not where it stands."""
    return box.tag, first_name(box.element.get("class") or "")


class Proposer:
    def __init__(self, outline: Outline) -> None:
        self.outline = outline
        self.boxes = list(outline.boxes.values())
        self._numbers = {box: at for at, box in enumerate(self.boxes)}
        self.kinds = list(map(kind_of, self.boxes))
        self.children: dict[Box, list[Box]] = defaultdict(list)
        for box in self.boxes:
            if box.parent and box.end > box.start and not box.is_in("hidden"):
                self.children[box.parent].append(box)
        self._shapes: dict[tuple[int, int], Shape] = {}

    def kind(self, box: Box) -> tuple[str, str]:
        return self.kinds[self._numbers[box]]

    def shape(self, row: ProposedRow) -> Shape:
        """The kinds of element in it."""
        first = self._numbers[row.box]
        if (first, row.end) not in self._shapes:
            count = next(
                (
                    at
                    for at, box in enumerate(self.boxes[first + 1 : first + SHAPE_BOXES], 1)
                    if box.start >= row.end
                ),
                SHAPE_BOXES,
            )
            self._shapes[first, row.end] = frozenset(self.kinds[first + 1 : first + count]) | {row.box.tag}
        return self._shapes[first, row.end]

    def proposals(self) -> list[Rows]:
        """No two cover the same texts in the same way."""
        runs = [run for parent, own in self.children.items() for run in self._runs(parent, own)]
        found: dict[object, Rows] = {}
        for each in (*runs, *self._in_several_containers(runs)):
            size = sum(row.end - row.start for row in each.rows)
            if len(each.rows) > 1 and size >= MIN_SHARE * len(self.outline.stretches):
                found.setdefault(tuple((row.start, row.end) for row in each.rows), each)
        return list(found.values())

    def _runs(self, parent: Box, own: Sequence[Box]) -> Iterator[Rows]:
        """The lists inside one element. A run of one row may be a part of a longer list."""
        rows = [ProposedRow(box.element, box.start, box.end, box, parent) for box in own]
        by_kind: dict[object, list[ProposedRow]] = defaultdict(list)
        for row in rows:
            by_kind[self.kind(row.box)].append(row)
        yield from map(Rows, by_kind.values())
        if len(rows) < 2:
            return
        commonest = sorted(by_kind.values(), key=len, reverse=True)[:MAX_STARTS]
        for run in commonest if len(rows) > 2 else ():
            usual = self.usual_shape(run)
            for least in (ALIKE / 2, ALIKE, 1.5 * ALIKE):
                alike = [row for row in rows if shared(self.shape(row), usual) >= least]
                if len(alike) > 1 and alike != run:
                    yield Rows(alike)
                    commonest = commonest + [alike] * (len(alike) < len(run))
        for run in commonest:
            if len(run) > 1 and sum(row.end - row.start for row in run) < parent.size:
                yield from self._spanning(parent, [row.box for row in run])
        yield from self._between_breaks(parent)

    def usual_shape(self, rows: Sequence[ProposedRow]) -> Shape:
        judged = rows[:: len(rows) // SHAPE_BOXES + 1]
        counts = Counter(kind for row in judged for kind in self.shape(row))
        return frozenset(kind for kind, count in counts.items() if 2 * count > len(judged))

    def _spanning(self, parent: Box, starts: Sequence[Box]) -> Iterator[Rows]:
        """Rows of several siblings, each from one of `starts` up to the next."""
        if 2 * sum(one.end < other.start for one, other in zip(starts, starts[1:])) < len(starts):
            return
        items, opening = children(parent.element), {box.element for box in starts}
        cuts = [at for at, item in enumerate(items) if item in opening]
        if len(cuts) == len(starts):
            longest = Counter(b - a for a, b in zip(cuts, cuts[1:])).most_common(1)[0][0]
            yield self._of_runs(
                parent, [Run(GROUP, items[a:b]) for a, b in zip(cuts, [*cuts[1:], cuts[-1] + longest])]
            )

    def _between_breaks(self, parent: Box) -> Iterator[Rows]:
        tags = Counter(child.tag for child in parent.element)
        items = children(parent.element) if tags["br"] > 1 or tags["hr"] else []
        for breaks in (1, 2) if tags["br"] > 1 else ():
            lines = [each for each in join_lines(items, breaks) if isinstance(each, Run) and each.tag == LINE]
            yield self._of_runs(parent, lines, breaks)
        if tags["hr"]:
            cuts = [-1, *(at for at, item in enumerate(items) if item.tag == "hr"), len(items)]
            runs = [Run(GROUP, items[a + 1 : b + 1]) for a, b in zip(cuts, cuts[1:])]
            yield from (self._of_runs(parent, each) for each in (runs, runs[1:], runs[:-1], runs[1:-1]))

    def _of_runs(self, parent: Box, runs: Sequence[Run], breaks: int = 0) -> Rows:
        rows = []
        for run in runs:
            if inside := self.outline.inside(run):
                boxes = (self.outline.boxes.get(item) for item in run.items)  # type: ignore[arg-type]
                rows.append(
                    ProposedRow(run, inside[0], inside[-1] + 1, next(filter(None, boxes), parent), parent)
                )
        return Rows(rows, breaks)

    def _words(self, run: Rows) -> tuple[str, ...]:
        return tuple(each.text for each in self.outline.stretches[run.rows[0].start : run.rows[-1].end])

    def _in_several_containers(self, runs: Sequence[Rows]) -> Iterator[Rows]:
        """Runs of one kind, joined within each block around the longest of them."""
        families: dict[object, dict[Box, Rows]] = defaultdict(dict)
        for run in (run for run in runs if run.rows):
            row = run.rows[len(run.rows) // 2]
            is_named = bool(self.kind(row.box)[1])
            around = None if is_named else (self.kind(row.parent), row.parent.depth)
            families[self.kind(row.box), row.item.tag, run.breaks, around].setdefault(row.parent, run)
        for family in (each for each in families.values() if len(each) > 1):
            longest = max(family.values(), key=lambda run: sum(row.end - row.start for row in run.rows))
            usual = self.usual_shape(longest.rows)
            # A page may have a whole list twice, for small screens and for large ones.
            distinct = {self._words(run): run for run in reversed(family.values())}
            rows = sorted(
                (
                    row
                    for run in distinct.values()
                    for row in run.rows
                    if shared(self.shape(row), usual) >= ALIKE / 2
                ),
                key=lambda row: row.start,
            )
            outer, count = longest.rows[0].parent.parent, len(longest.rows)
            while outer and count < len(rows):
                inside = [row for row in rows if outer.start <= row.start < outer.end]
                if len(inside) > count:
                    count = len(inside)
                    yield Rows(inside, longest.breaks)
                outer = outer.parent


def shared(one: Shape, other: Shape) -> float:
    return len(one & other) / (len(one | other) or 1)
