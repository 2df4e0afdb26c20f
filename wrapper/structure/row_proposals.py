"""The parts of a page that could be the rows of one list. A fitted model scores them."""

import re
from collections import Counter, defaultdict
from collections.abc import Iterable, Iterator, Sequence
from dataclasses import dataclass
from functools import lru_cache
from itertools import pairwise
from typing import NamedTuple

from wrapper.page.items import GROUP, LINE, Item, Run, children, join_lines
from wrapper.page.trees import Element
from wrapper.similarity import jaccard
from wrapper.structure.outline import Box, Outline

ALIKE = 0.5  # the share of their markup that two rows have in common
LOOSELY_ALIKE, VERY_ALIKE = 0.25, 0.75  # these are tried too, since lists differ in how regular they are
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

    @property
    def size(self) -> int:
        return self.end - self.start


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

    @property
    def size(self) -> int:
        """Return how many texts its rows have."""
        return sum(row.size for row in self.rows)


@lru_cache(maxsize=4096)
def first_name(classes: str) -> str:
    return next((name for name in classes.split() if not STATE.search(name)), "")


def kind_of_element(element: Element) -> tuple[str, str]:
    """Return its tag, and the first class that tells what it is and not where it stands."""
    return str(element.tag), first_name(element.get("class") or "")


def kind_of(box: Box) -> tuple[str, str]:
    return kind_of_element(box.element)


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
        """Return the kinds of element near the start of a row."""
        first = self._numbers[row.box]
        if (first, row.end) not in self._shapes:
            end = first + 1
            while end < min(first + SHAPE_BOXES, len(self.boxes)) and self.boxes[end].start < row.end:
                end += 1
            self._shapes[first, row.end] = frozenset([row.box.tag, *self.kinds[first + 1 : end]])
        return self._shapes[first, row.end]

    def usual_shape(self, rows: Sequence[ProposedRow]) -> Shape:
        """Return the kinds of element that most of the rows have."""
        judged = rows[:: len(rows) // SHAPE_BOXES + 1]
        counts = Counter(kind for row in judged for kind in self.shape(row))
        return frozenset(kind for kind, count in counts.items() if count > len(judged) / 2)

    def _built_like(self, usual: Shape, rows: Iterable[ProposedRow], least: float) -> list[ProposedRow]:
        return [row for row in rows if jaccard(self.shape(row), usual) >= least]

    def proposals(self) -> list[Rows]:
        """Return all that could be a list. No two cover the same texts in the same way."""
        runs = [run for parent, boxes in self.children.items() for run in self._runs(parent, boxes)]
        distinct: dict[object, Rows] = {}
        for proposal in (*runs, *self._in_several_containers(runs)):
            if len(proposal.rows) > 1 and proposal.size >= MIN_SHARE * len(self.outline.stretches):
                distinct.setdefault(tuple((row.start, row.end) for row in proposal.rows), proposal)
        return list(distinct.values())

    def _runs(self, parent: Box, boxes: Sequence[Box]) -> Iterator[Rows]:
        """Yield the lists among one element's children. A run of one row may be a part of a longer list."""
        rows = [ProposedRow(box.element, box.start, box.end, box, parent) for box in boxes]
        by_kind: dict[object, list[ProposedRow]] = defaultdict(list)
        for row in rows:
            by_kind[self.kind(row.box)].append(row)
        yield from map(Rows, by_kind.values())
        if len(rows) < 2:
            return

        commonest = sorted(by_kind.values(), key=len, reverse=True)[:MAX_STARTS]
        openers = list(commonest)  # siblings that may each open a row of several
        if len(rows) > 2:
            for run in commonest:
                for alike in self._by_shape(run, rows):
                    yield Rows(alike)
                    if len(alike) < len(run):
                        openers.append(alike)
        for run in openers:
            if len(run) > 1 and sum(row.size for row in run) < parent.size:
                yield from self._spanning(parent, [row.box for row in run])
        yield from self._between_breaks(parent)

    def _by_shape(self, run: list[ProposedRow], siblings: list[ProposedRow]) -> Iterator[list[ProposedRow]]:
        """Yield the siblings that are built like a run's rows, whatever their tag and class."""
        usual = self.usual_shape(run)
        for least in (LOOSELY_ALIKE, ALIKE, VERY_ALIKE):
            alike = self._built_like(usual, siblings, least)
            if len(alike) > 1 and alike != run:
                yield alike

    def _spanning(self, parent: Box, starts: Sequence[Box]) -> Iterator[Rows]:
        """Yield rows of several siblings, each from one of `starts` up to the next."""
        gaps = [one for one, other in pairwise(starts) if one.end < other.start]
        if len(gaps) < len(starts) / 2:
            return
        items, opening = children(parent.element), {box.element for box in starts}
        cuts = [position for position, item in enumerate(items) if item in opening]
        if len(cuts) != len(starts):
            return
        usual_length = Counter(end - start for start, end in pairwise(cuts)).most_common(1)[0][0]
        cuts.append(cuts[-1] + usual_length)
        yield self._of_runs(parent, [Run(GROUP, items[start:end]) for start, end in pairwise(cuts)])

    def _between_breaks(self, parent: Box) -> Iterator[Rows]:
        """Yield rows that end in one or two <br>, or in an <hr>."""
        tags = Counter(child.tag for child in parent.element)
        if tags["br"] < 2 and not tags["hr"]:
            return
        items = children(parent.element)
        if tags["br"] > 1:
            for breaks in (1, 2):
                joined = join_lines(items, breaks)
                lines = [line for line in joined if isinstance(line, Run) and line.tag == LINE]
                yield self._of_runs(parent, lines, breaks)
        if tags["hr"]:
            ends = [position + 1 for position, item in enumerate(items) if item.tag == "hr"]
            runs = [Run(GROUP, items[start:end]) for start, end in pairwise([0, *ends, len(items)])]
            # What stands before the first rule or after the last may be no row.
            for kept in (runs, runs[1:], runs[:-1], runs[1:-1]):
                yield self._of_runs(parent, kept)

    def _of_runs(self, parent: Box, runs: Sequence[Run], breaks: int = 0) -> Rows:
        rows = []
        for run in runs:
            if inside := self.outline.inside(run):
                boxes = (self.outline.boxes.get(item) for item in run.items if isinstance(item, Element))
                first_box = next(filter(None, boxes), parent)
                rows.append(ProposedRow(run, inside[0], inside[-1] + 1, first_box, parent))
        return Rows(rows, breaks)

    def _in_several_containers(self, runs: Sequence[Rows]) -> Iterator[Rows]:
        """Yield runs of one kind, joined within each block around the longest of them."""
        families: dict[object, dict[Box, Rows]] = defaultdict(dict)
        for run in runs:
            if not run.rows:
                continue
            row = run.rows[len(run.rows) // 2]
            tag, name = self.kind(row.box)
            container = None if name else (self.kind(row.parent), row.parent.depth)
            families[tag, name, row.item.tag, run.breaks, container].setdefault(row.parent, run)
        for family in families.values():
            if len(family) > 1:
                yield from self._joined(list(family.values()))

    def _joined(self, runs: Sequence[Rows]) -> Iterator[Rows]:
        longest = max(runs, key=lambda run: run.size)
        # A page may have a whole list twice, for small screens and for large ones.
        distinct = {self._texts_of(run): run for run in reversed(runs)}
        all_rows = (row for run in distinct.values() for row in run.rows)
        rows = self._built_like(self.usual_shape(longest.rows), all_rows, LOOSELY_ALIKE)
        rows.sort(key=lambda row: row.start)

        outer, count = longest.rows[0].parent.parent, len(longest.rows)
        while outer and count < len(rows):
            inside = [row for row in rows if outer.start <= row.start < outer.end]
            if len(inside) > count:
                count = len(inside)
                yield Rows(inside, longest.breaks)
            outer = outer.parent

    def _texts_of(self, run: Rows) -> tuple[str, ...]:
        return tuple(stretch.text for stretch in self.outline.stretches[run.rows[0].start : run.rows[-1].end])
