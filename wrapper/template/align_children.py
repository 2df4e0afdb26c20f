"""Lining up the children of many parents in columns, one column a place."""

from collections import Counter, defaultdict
from collections.abc import Callable, Iterator, Sequence
from dataclasses import dataclass, field
from functools import cache, partial
from itertools import filterfalse

from wrapper.match.align_sequence import NOWHERE, Candidates, lay, nearest
from wrapper.match.features import (
    RICH_SHAPE,
    SURE_SIMILARITY,
    Sketch,
    is_generated,
    sketch_similarity,
    stem,
)
from wrapper.page.items import GROUP
from wrapper.similarity import overlap
from wrapper.template.find_lists import Occupant
from wrapper.template.sibling_kinds import ALIKE

MAX_OPTIONS = 80  # columns that an occupant is compared with; real blocks have fewer that are alike
MAX_VARIANTS = 4  # sketches that stand for a column; later ones add time and little else
MAX_VARIANT_DISTANCE = 6  # columns
VARIANT_LIKENESS = 0.6  # of the smaller one's features
# What is left of a similarity if the classes differ: in their last part, or from build to build.
OTHER_STATE, OTHER_BUILD = 0.25, 0.5


@dataclass(eq=False)
class AlignedColumn:
    variants: list[Sketch] = field(default_factory=list)
    occupants: dict[int, Occupant] = field(default_factory=dict)  # by parent

    def add_variant(self, sketch: Sketch) -> None:
        if len(self.variants) < MAX_VARIANTS and sketch not in self.variants:
            self.variants.append(sketch)


def align(rows: Sequence[list[Occupant]]) -> list[AlignedColumn]:
    """Merge the parents one by one, the fullest first. Parents that look the same are merged once."""
    parents_with: dict[tuple[Sketch, ...], list[int]] = defaultdict(list)
    for parent, row in enumerate(rows):
        parents_with[tuple(occupant.sketch for occupant in row)].append(parent)
    lengths = Counter(map(len, rows))

    def weight(sketches: tuple[Sketch, ...]) -> tuple[int, int]:
        return lengths[len(sketches)] * len(sketches), len(parents_with[sketches])

    columns: list[AlignedColumn] = []
    score_of = cache(_alignment_score)
    for sketches in sorted(parents_with, key=weight, reverse=True):
        possible = _possible(sketches, columns)
        candidates = [_scored(sketch, near, columns, score_of) for sketch, near in zip(sketches, possible)]
        places = lay(candidates, loops=[[]] * len(columns))
        chosen, columns = _merge(columns, places, candidates)
        for position, (column, sketch) in enumerate(zip(chosen, sketches)):
            column.add_variant(sketch)
            for parent in parents_with[sketches]:
                column.occupants[parent] = rows[parent][position]
    return _join_variants(columns, len(rows))


def _possible(sketches: Sequence[Sketch], columns: Sequence[AlignedColumn]) -> Iterator[Sequence[int]]:
    """Yield for each sketch the columns near its position, and those that share a name with it."""
    columns_named: dict[str, list[int]] = defaultdict(list)
    if len(columns) > MAX_OPTIONS:
        for index, column in enumerate(columns):
            for name in set().union(*map(_names, column.variants)):
                columns_named[name].append(index)
    for position, sketch in enumerate(sketches):
        share = position / len(sketches)
        possible = set(nearest(range(len(columns)), share, MAX_OPTIONS))
        for name in _names(sketch):
            possible.update(nearest(columns_named[name], share, MAX_OPTIONS))
        yield sorted(possible)


def _names(sketch: Sketch) -> set[str]:
    return {*sketch.marks, sketch.label, sketch.after} - {""}


def _scored(
    sketch: Sketch,
    possible: Sequence[int],
    columns: Sequence[AlignedColumn],
    score_of: Callable[[Sketch, Sketch], float],
) -> Candidates:
    candidates = []
    for index in possible:
        variants = columns[index].variants
        if variants[0].after != sketch.after:
            continue
        if score := max(score_of(sketch, variant) for variant in variants):
            candidates.append((index, score))
    return candidates


def _alignment_score(one: Sketch, other: Sketch) -> float:
    if GROUP in (one.tag, other.tag):
        return SURE_SIMILARITY if one == other else 0
    if one.label and other.label and one.label != other.label:
        return 0
    as_place = other._replace(marks_optional=other.marks_optional or not one.marks)
    if score := sketch_similarity(one, as_place):
        return score
    if one.tag != other.tag:
        return 0
    # One page may have "status-open" where the next has "status-sold".
    shares_a_stem = not set(map(stem, one.marks)).isdisjoint(map(stem, other.marks))
    if shares_a_stem and overlap(one.shape, other.shape) >= ALIKE:
        return OTHER_STATE * sketch_similarity(one, other, loose=True)
    return _across_builds(one, other)


def _across_builds(one: Sketch, other: Sketch) -> float:
    """Samples saved at different times may have other generated classes at one place."""
    if not (any(map(is_generated, one.marks)) and any(map(is_generated, other.marks))):
        return 0
    one, other = _without_generated(one), _without_generated(other)
    if overlap(one.shape, other.shape) < ALIKE:
        return 0
    return OTHER_BUILD * sketch_similarity(one, other)


def _without_generated(sketch: Sketch) -> Sketch:
    marks = frozenset(filterfalse(is_generated, sketch.marks))
    shape = frozenset(filterfalse(is_generated, sketch.shape))
    return sketch._replace(marks=marks, shape=shape, marks_optional=not marks)


def _merge(
    columns: list[AlignedColumn], places: list[int], candidates: Sequence[Candidates]
) -> tuple[list[AlignedColumn], list[AlignedColumn]]:
    """Return each occupant's column, and all columns with the new ones put in."""
    free = set(range(len(columns))) - set(places)
    chosen: list[AlignedColumn] = []
    merged: list[AlignedColumn] = []
    new: list[AlignedColumn] = []  # they go in before the next column that is taken
    done = 0
    for place, row in zip(places, candidates):
        if place != NOWHERE:
            merged += columns[done:place] + new + [columns[place]]
            done, new = place + 1, []
            chosen.append(columns[place])
            continue
        score, moved = max(((score, index) for index, score in row if index in free), default=(0, NOWHERE))
        if score > SURE_SIMILARITY:  # it is only out of order
            free.remove(moved)
            chosen.append(columns[moved])
        else:
            new.append(AlignedColumn())
            chosen.append(new[-1])
    return chosen, merged + columns[done:] + new


def _join_variants(columns: list[AlignedColumn], parents: int) -> list[AlignedColumn]:
    """Two blocks that no parent has both of, and that hold the same things, are one under two names."""
    kept: list[AlignedColumn] = []
    for column in columns:
        near = [other for other in kept[-MAX_VARIANT_DISTANCE:] if len(other.occupants) < parents]
        twin = max(near, key=partial(_variant_likeness, column), default=None)
        if twin and _variant_likeness(column, twin) >= VARIANT_LIKENESS:
            twin.occupants.update(column.occupants)
        else:
            kept.append(column)
    return kept


def _variant_likeness(column: AlignedColumn, other_column: AlignedColumn) -> float:
    one, other = column.variants[0], other_column.variants[0]
    if one.tag != other.tag or one.after != other.after or one.keyed or other.keyed:
        return 0
    if not column.occupants.keys().isdisjoint(other_column.occupants):
        return 0
    shape, other_shape = _without_generated(one).shape, _without_generated(other).shape
    shared = len(shape & other_shape)
    if shared < RICH_SHAPE:
        return 0
    return shared / min(len(shape), len(other_shape))
