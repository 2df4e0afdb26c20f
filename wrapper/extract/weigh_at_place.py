"""Making a candidate of what a locator found: the evidence of its place, its label and its form."""

from collections.abc import Sequence
from typing import NamedTuple

from wrapper.extract import evidence
from wrapper.extract.evidence import Evidence
from wrapper.extract.placed_locator import PlacedLocator
from wrapper.extract.reading import Candidate, Found
from wrapper.extract.weigh import (
    closer_evidence,
    field_evidence,
    form_evidence,
    form_measures,
    label_evidence,
)
from wrapper.match.exact_walk import Match
from wrapper.match.tolerant_walk import TolerantMatch
from wrapper.model.locators import UnderLabel, pick_of
from wrapper.model.rules import Field
from wrapper.page.items import Item
from wrapper.values.form import counts_another_thing


class _Standing(NamedTuple):
    """What a candidate's place says of it."""

    evidence: list[Evidence]
    is_moved: bool = False  # the tolerant walk found the place
    is_named: bool = False  # its element has markup that only this value had
    has_other_markup: bool = False


class Weigher:
    """Weighs the candidates of one field or column."""

    def __init__(self, field: Field, is_cell: bool) -> None:
        self.field = field
        self.is_cell = is_cell

    def counts_another_thing(self, found: Sequence[Found]) -> bool:
        if self.field.form is None or self.field.many:
            return False
        return counts_another_thing(found[0].text, self.field.form)

    def candidate(
        self,
        found: Sequence[Found],
        place: PlacedLocator,
        match: Match,
        doubts: Sequence[Evidence] = (),
        has_look_alikes: bool = False,
        is_beside: bool = False,
    ) -> Candidate:
        """`is_beside` says that it was found beside the place, and not at it."""
        if not self.field.many:
            found = found[:1]
        first, form = found[0], self.field.form
        standing = _standing(first.item, place, match, is_beside)
        is_contested = has_look_alikes or standing.has_other_markup
        is_in_doubt = is_contested or standing.is_moved

        weighed = standing.evidence
        if doubts and evidence.UNDER_HEADER in weighed:
            weighed.remove(evidence.UNDER_HEADER)  # in a short row, a cell may stand under another's header
        weighed += doubts
        if (self.is_cell or not standing.is_named) and self.counts_another_thing(found):
            weighed.append(evidence.COUNTS_ANOTHER)
        if isinstance(place.locator, UnderLabel):
            weighed.append(evidence.UNDER_LABEL)
        else:
            weighed += label_evidence(first, place.context, standing.is_named)

        # One odd cell, such as "n/a", is usual in a list; its column is judged as a whole.
        unlike = [] if self.is_cell and not is_in_doubt else form_evidence(found, form)
        if is_in_doubt or unlike:
            needs_anchors = is_contested and not standing.is_moved  # a moved block has other neighbours
            weighed += closer_evidence(found, form, place.context, needs_anchors)
        if not self.is_cell:
            weighed += field_evidence(first, form, place.context, match.document)
        if unlike:
            weighed += unlike
            if standing.is_moved:
                weighed.append(evidence.UNLIKE_AND_MOVED)

        measures = None if self.is_cell else self._measures(first.text, place, match)
        return Candidate(found, weighed, place.locator.attribute, measures=measures)

    def _measures(self, text: str, place: PlacedLocator, match: Match) -> dict[str, float]:
        return form_measures(text, self.field.form) | {
            "lost_fit": 1 - match.fit,
            "is_cut": bool(place.locator.pattern),
            "is_attribute": bool(place.locator.attribute),
            "is_picked": pick_of(place.locator) is not None,
        }


def _standing(item: Item | None, place: PlacedLocator, match: Match, is_beside: bool) -> _Standing:
    weighed = [evidence.BESIDE_PLACE] if is_beside else list(place.evidence)
    # A table's column is found by its header, and the root needs no finding, so neither can have moved.
    if isinstance(match, TolerantMatch) and place.column is None and place.node.id:
        weighed[0] = evidence.moved(match.quality_of(place.node.id), match.restyled)
        has_other_tag = item is not None and item.tag != place.node.tag
        if has_other_tag and not match.restyled and not place.has_usual_markup(item):
            weighed.append(evidence.OTHER_MARKUP)
        return _Standing(weighed, is_moved=True)
    if not place.has_usual_markup(item):
        return _Standing([*weighed, evidence.OTHER_MARKUP], has_other_markup=True)
    if place.is_named and place.has_all_marks(item):
        return _Standing([*weighed, evidence.NAMED], is_named=True)
    return _Standing(weighed)
