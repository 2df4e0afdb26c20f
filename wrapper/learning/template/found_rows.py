"""Telling the alignment which siblings the finder of lists takes for rows."""

from collections import Counter
from collections.abc import Sequence

from wrapper.learning.samples import Sample
from wrapper.learning.template.siblings import Sibling
from wrapper.match.features import names_in, overlap, structure_in
from wrapper.page.items import Item, Run, pieces, spot
from wrapper.page.visible_text import first_text
from wrapper.structure.row_proposals import Rows

# The overlap of what lies inside, for a sibling with no class on a page where no list was found.
LIKE_A_ROW = 0.7


class FoundRows:
    def __init__(self, samples: Sequence[Sample]) -> None:
        self._elements: dict[object, Rows] = {}  # each with its list
        self._breaks: dict[object, int] = {}  # by the first part of each row that ends in <br>
        self._starts: set[object] = set()  # the first part of each row that spans siblings
        self._parts: set[object] = set()  # all the parts of those
        for found in (found for sample in samples for found in sample.lists):
            for row in found.items:
                if not isinstance(row, Run):
                    self._elements[row] = found
                elif found.breaks:
                    self._breaks[_start(row)] = found.breaks
                else:
                    self._starts.add(_start(row))
                    self._parts.update(map(spot, pieces(row)))

    def breaks_in(self, contents: Sequence[list[Item]]) -> int:
        """How many <br> in a row end each record among these children. 0 if they are no such records."""
        spots = (spot(item) for items in contents for item in items) if self._breaks else ()
        return next(filter(None, map(self._breaks.get, spots)), 0)

    def mark(self, parents: Sequence[list[Sibling]], in_a_row: bool) -> None:
        """What was found on one sample also counts for its like on the others."""
        if any(each.listed for siblings in parents for each in siblings):
            return  # the examples have spoken
        for rows in self._by_list(
            [each for siblings in parents for each in siblings if each.item in self._elements]
        ):
            _mark_alike(parents, rows)
        starts = [
            each
            for siblings in parents
            for each in siblings
            if self._starts
            and not in_a_row
            and _start(each.item) in self._starts
            and spot(next(pieces(each.item))) in self._parts
        ]
        for each in _mark_alike(parents, starts):
            each.opens_row = True

    def _by_list(self, rows: Sequence[Sibling]) -> list[list[Sibling]]:
        """Two lists under one parent stay apart, unless they have a class in common."""
        groups: list[tuple[set[object], list[Sibling]]] = []
        for row in rows:
            keys = {self._elements[row.item], *(names_in(row.sketch.marks) or [""])}
            joined = [each for each in groups if not keys.isdisjoint(each[0])] or [(set(), [])]
            for other in joined[1:]:
                joined[0][0].update(other[0])
                joined[0][1].extend(other[1])
            joined[0][0].update(keys)
            joined[0][1].append(row)
            groups = [each for each in groups if all(each is not own for own in joined)] + joined[:1]
        return [own for _, own in groups]


def _start(item: Item) -> object:
    return next((spot(piece) for piece in pieces(item) if first_text(piece)), None)


def _mark_alike(parents: Sequence[list[Sibling]], rows: Sequence[Sibling]) -> list[Sibling]:
    """A place has one tag, so a row with another is left to be read by its looks."""
    if len(rows) < 2:
        return []
    tag = Counter(each.sketch.tag for each in rows).most_common(1)[0][0]
    known = {each for each in rows if each.sketch.tag == tag}
    styles = {(names_in(each.sketch.marks), structure_in(each.sketch.shape)) for each in known}

    def is_alike(each: Sibling) -> bool:
        names, structure = names_in(each.sketch.marks), structure_in(each.sketch.shape)
        return each.sketch.tag == tag and any(
            names == own and (names or overlap(structure, usual) >= LIKE_A_ROW) for own, usual in styles
        )

    marked = [
        each
        for siblings in parents
        for each in (
            filter(is_alike, siblings) if known.isdisjoint(siblings) else filter(known.__contains__, siblings)
        )
    ]
    for each in marked:
        each.set_listed(rows[0])
    return marked
