"""Lining up the children of many parents in columns, one column a place."""

from collections import Counter, defaultdict
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, field
from functools import cache
from itertools import filterfalse

from wrapper.match.align_sequence import NOWHERE, lay, nearest
from wrapper.match.features import (
    RICH_SHAPE,
    SURE_SIMILARITY,
    Sketch,
    is_generated,
    overlap,
    sketch_similarity,
    stem,
)
from wrapper.page.items import GROUP
from wrapper.template.find_lists import Occupant
from wrapper.template.sibling_kinds import ALIKE

MAX_OPTIONS = 80  # columns that a cell is compared with; real blocks have fewer that are alike
MAX_VARIANTS = 4  # sketches that stand for a column; later ones add time and little else
MAX_VARIANT_DISTANCE = 6  # columns
VARIANT_LIKENESS = 0.6  # of the smaller one's features


@dataclass(eq=False)
class AlignedColumn:
    variants: list[Sketch] = field(default_factory=list)
    cells: dict[int, Occupant] = field(default_factory=dict)  # by parent

    def add_variant(self, sketch: Sketch) -> None:
        if len(self.variants) < MAX_VARIANTS and sketch not in self.variants:
            self.variants.append(sketch)


def align(rows: Sequence[list[Occupant]]) -> list[AlignedColumn]:
    """Merge the parents one by one, the fullest first. Parents that look the same are merged once."""
    parents: dict[tuple[Sketch, ...], list[int]] = {}
    for parent, row in enumerate(rows):
        parents.setdefault(tuple(cell.sketch for cell in row), []).append(parent)
    lengths = Counter(len(row) for row in rows)
    columns: list[AlignedColumn] = []
    weigh = cache(_alignment_score)
    for sketches in sorted(parents, key=lambda each: (-lengths[len(each)] * len(each), -len(parents[each]))):
        candidates = [
            [
                (index, score)
                for index in possible
                if columns[index].variants[0].after == sketch.after
                and (score := max(weigh(sketch, variant) for variant in columns[index].variants))
            ]
            for sketch, possible in zip(sketches, _possible(sketches, columns))
        ]
        places = lay(candidates, [[]] * len(columns))
        chosen, columns = _merge(columns, places, candidates)
        for position, (column, sketch) in enumerate(zip(chosen, sketches)):
            column.add_variant(sketch)
            for parent in parents[sketches]:
                column.cells[parent] = rows[parent][position]
    return _join_variants(columns, len(rows))


def _possible(sketches: Sequence[Sketch], columns: Sequence[AlignedColumn]) -> Iterator[Sequence[int]]:
    """For each sketch, the columns that are near its position, and those that share a rare name with it."""
    named: dict[str, list[int]] = defaultdict(list)
    for index, column in enumerate(columns if len(columns) > MAX_OPTIONS else ()):
        for name in {name for each in column.variants for name in (*each.marks, each.label, each.after)}:
            named[name].append(index)
    for at, sketch in enumerate(sketches):
        own = (named[name] for name in (*sketch.marks, sketch.label, sketch.after) if name)
        near = nearest(range(len(columns)), at / len(sketches), MAX_OPTIONS)
        yield sorted(
            {*near, *(index for each in own for index in nearest(each, at / len(sketches), MAX_OPTIONS))}
        )


def _join_variants(columns: list[AlignedColumn], parents: int) -> list[AlignedColumn]:
    """Two blocks that no parent has both of, and that hold the same things, are one under two names."""
    kept: list[AlignedColumn] = []
    for column in columns:
        rivals = [other for other in kept[-MAX_VARIANT_DISTANCE:] if len(other.cells) < parents]
        twin = max(rivals, key=lambda other: _as_variants(column, other), default=None)
        if twin and _as_variants(column, twin) >= VARIANT_LIKENESS:
            twin.cells.update(column.cells)
        else:
            kept.append(column)
    return kept


def _as_variants(one: AlignedColumn, other: AlignedColumn) -> float:
    a, b = one.variants[0], other.variants[0]
    if (
        (a.tag, a.after) != (b.tag, b.after)
        or a.keyed
        or b.keyed
        or not one.cells.keys().isdisjoint(other.cells)
    ):
        return 0
    shapes = [_without_generated(sketch).shape for sketch in (a, b)]
    shared = len(shapes[0] & shapes[1])
    return shared / min(map(len, shapes)) if shared >= RICH_SHAPE else 0


def _alignment_score(one: Sketch, other: Sketch) -> float:
    if GROUP in (one.tag, other.tag):
        return SURE_SIMILARITY if one == other else 0
    if one.label and other.label and one.label != other.label:
        return 0
    if score := sketch_similarity(one, other._replace(marks_optional=other.marks_optional or not one.marks)):
        return score
    # "status-open" on one page and "status-sold" on the next
    kin = {stem(mark) for mark in one.marks} & {stem(mark) for mark in other.marks}
    if one.tag == other.tag and kin and overlap(one.shape, other.shape) >= ALIKE:
        return sketch_similarity(one, other, loose=True) / 4
    return _across_builds(one, other)


def _across_builds(one: Sketch, other: Sketch) -> float:
    """Samples saved at different times may have other generated classes at one place."""
    if one.tag != other.tag or not all(any(map(is_generated, each.marks)) for each in (one, other)):
        return 0
    one, other = _without_generated(one), _without_generated(other)
    return sketch_similarity(one, other) / 2 if overlap(one.shape, other.shape) >= ALIKE else 0


def _without_generated(sketch: Sketch) -> Sketch:
    marks, shape = (frozenset(filterfalse(is_generated, each)) for each in (sketch.marks, sketch.shape))
    return sketch._replace(marks=marks, shape=shape, marks_optional=not marks)


def _merge(
    columns: list[AlignedColumn], places: list[int], candidates: Sequence[Sequence[tuple[int, float]]]
) -> tuple[list[AlignedColumn], list[AlignedColumn]]:
    """Each cell's column, and all columns with the new ones put in."""
    free = set(range(len(columns))) - set(places)
    chosen: list[AlignedColumn] = []
    merged: list[AlignedColumn] = []
    waiting: list[AlignedColumn] = []
    done = 0
    for place, row in zip(places, candidates):
        if place != NOWHERE:
            merged += columns[done:place] + waiting + [columns[place]]
            done, waiting = place + 1, []
            chosen.append(columns[place])
            continue
        score, moved = max(((score, index) for index, score in row if index in free), default=(0, NOWHERE))
        if score > SURE_SIMILARITY:  # it is only out of order
            free.remove(moved)
            chosen.append(columns[moved])
        else:
            waiting.append(AlignedColumn())
            chosen.append(waiting[-1])
    return chosen, merged + columns[done:] + waiting
