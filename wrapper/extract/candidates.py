"""The candidates for one field or cell: what its locators find, and what could stand in their stead."""

from collections.abc import Iterator, Sequence
from itertools import islice, takewhile
from typing import NamedTuple

from msgspec.structs import replace

from wrapper.extract import evidence
from wrapper.extract.evidence import Evidence
from wrapper.extract.locate import items_of, locate, read_items
from wrapper.extract.placed_locator import PlacedLocator
from wrapper.extract.reading import Candidate, Found
from wrapper.extract.retracted import mark_retracted, replacement, unfolded
from wrapper.extract.weigh import form_evidence, label_evidence, like_next
from wrapper.extract.weigh_at_place import Weigher
from wrapper.match.exact_walk import Match, Matcher, Scope
from wrapper.match.features import marks_of
from wrapper.model.locators import USUAL_SEPARATORS, AtNode, InScript, is_page_wide, is_plain, pick_of
from wrapper.model.rules import Field
from wrapper.model.template import Node
from wrapper.page.items import GROUP, Run, has_blocks, holder, spot
from wrapper.page.parse import Document
from wrapper.page.trees import Element, self_and_ancestors
from wrapper.page.visible_text import first_text, text_of
from wrapper.structure.label_search import pairs_labelled

MAX_RIVALS = 12  # look-alikes of one place that are read; more are a list, whose first few say as much


class _LookAlikes(NamedTuple):
    """What else could stand at a place."""

    rivals: list[list[Found]]  # those that are worth weighing
    exist: bool
    is_disturbed: bool  # they are more or fewer than on the samples


class FieldSearch:
    """Finds and weighs the candidates for one field. `within` is the place of the page or the row."""

    def __init__(self, field: Field, matcher: Matcher, within: int) -> None:
        self.field = field
        self.places = [PlacedLocator(locator, matcher, within) for locator in field.locators]
        self.is_cell = within != matcher.template.id
        self._weigher = Weigher(field, self.is_cell)
        self._is_simple = bool(self.places) and not field.joined and _reads_one_item(self.places[0])

    def undoubted(self, row: Scope, match: Match) -> Candidate | None:
        """Return the cell if it stands alone at its place, in its usual markup.

        Most cells do, and weighing them is slow.
        """
        if not self._is_simple or row.contests or not match.is_exact:
            return None
        place = self.places[0]
        items = row.items.get(place.node.id, ())
        if len(items) != 1 or not place.has_usual_markup(items[0]):
            return None
        found = read_items(items, place.locator, match.document)
        if len(found) != 1 or self._weigher.counts_another_thing(found):
            return None
        return Candidate(found, place.evidence, place.locator.attribute)

    def candidates(self, scope: Scope, match: Match) -> list[Candidate]:
        """Return what the locators find. A fallback is tried only if no earlier candidate has support."""
        if self.field.joined:
            return self._joined(scope, match)
        candidates: list[Candidate] = []
        for place in self.places:
            if any(candidate.support > 0 for candidate in candidates):
                break
            found_here = self._at(place, scope, match)
            if place is not self.places[0] and not self.field.own_rule:
                for candidate in found_here:
                    candidate.evidence += self._as_fallback(place, scope, match)
            candidates += found_here
        if len(candidates) > 1:
            mark_retracted(candidates)
        return candidates

    def _joined(self, scope: Scope, match: Match) -> list[Candidate]:
        found = [value for place in self.places for value in locate(place.locator, scope, match.document)]
        if not found:
            return []
        first_present = next((place for place in self.places if scope.at(place.node.id)), self.places[0])
        return [self._weigher.candidate(found, first_present, match)]

    def _at(self, place: PlacedLocator, scope: Scope, match: Match) -> list[Candidate]:
        locator, document = place.locator, match.document
        found = locate(locator, scope, document)
        if self.field.own_rule:
            if not found:
                return []
            return [Candidate(self._as_wanted(found), [evidence.OWN_RULE], locator.attribute)]
        if isinstance(locator, InScript) and place.context.among == 1 and len(dict(found)) > 1:
            return [self._weigher.candidate(found, place, match, [evidence.SEVERAL_IN_SCRIPT])]
        if place.sole_in is not None and not (found and place.has_usual_markup(found[0].item)):
            found = _whole_of_parent(place.sole_in, place, scope, document) or found
        may_go_on = place.context.goes_on and not self.field.many
        if may_go_on and found and (continued := _continued(found[0])):
            return [self._weigher.candidate([continued], place, match)]

        look_alikes = self._look_alikes(found, place, scope, match)
        if not found and not look_alikes.rivals and match.is_exact:
            return self._in_new_layers(place, match)
        return self._among(look_alikes, found, place, match)

    def _among(
        self, look_alikes: _LookAlikes, found: list[Found], place: PlacedLocator, match: Match
    ) -> list[Candidate]:
        """Return what stands at the place, and then what could stand in its stead."""
        # A wrapper that knows nothing of the value's surroundings has only its position to go by.
        knows_surroundings = place.locator.context is not None
        doubts = [evidence.DISTURBED] if look_alikes.is_disturbed and knows_surroundings else []
        candidates = []
        if found:
            first = self._weigher.candidate(found, place, match, doubts, look_alikes.exist)
            candidates.append(first)
            if not self.field.many and (whole := unfolded(first, place.locator, found[1:MAX_RIVALS])):
                candidates.append(whole)
            if current := replacement(first, place.locator, self.field.form, match.document):
                candidates.append(current)
        if not knows_surroundings:
            return candidates

        weighed = {_where(found)}
        for rival in look_alikes.rivals:
            if rival and _where(rival) not in weighed:
                weighed.add(_where(rival))
                candidates.append(
                    self._weigher.candidate(rival, place, match, doubts, has_look_alikes=True, is_beside=True)
                )
        return candidates

    def _look_alikes(
        self, found: list[Found], place: PlacedLocator, scope: Scope, match: Match
    ) -> _LookAlikes:
        """Return the other items at the place itself, and those that contest a place around it."""
        locator, document = place.locator, match.document
        rivals: list[list[Found]] = []
        is_picked = pick_of(locator) is not None
        exist = not self.field.many and (len(found) > 1 or place.context.among > 1 or is_picked)
        is_disturbed = False
        if exist and not isinstance(locator, InScript):
            peers = locate(replace(locator, pick=None), scope, document) if is_picked else found
            is_disturbed = place.context.among not in (0, len(peers))
            if is_disturbed and not locator.split:
                rivals += [[peer] for peer in peers[:MAX_RIVALS]]

        for node in place.lineage:
            contest = scope.contests.get(node.id)
            if not contest:
                continue
            exist = True
            is_disturbed = is_disturbed or contest.is_disturbed
            if contest.is_disturbed or not match.is_exact:
                for item in contest.items[:MAX_RIVALS]:
                    rivals.append(locate(locator, match.inside(node, item).found, document))
        return _LookAlikes(rivals, exist, is_disturbed)

    def _in_new_layers(self, place: PlacedLocator, match: Match) -> list[Candidate]:
        """Return the elements with the place's class, inside unknown blocks that stand where it stood."""
        is_known_by_class = place.node.unique or (place.has_distinct_marks and self.field.usual)
        if self.is_cell or not is_known_by_class or not is_plain(place.locator):
            return []
        lost = list(takewhile(lambda node: node.id not in match.seen, place.lineage))
        if not lost or any(node.is_labelled for node in lost):
            return []

        elements: list[Element] = []
        for block in match.unplaced.get(match.matcher.parents[lost[-1].id].id, ()):
            if isinstance(block, Element):
                elements += (inner for inner in block.iter(place.node.tag) if place.marks <= marks_of(inner))
        found = read_items(elements, place.locator, match.document)
        if not found:
            return []
        readings = [found] if self.field.many else [[value] for value in found[:MAX_RIVALS]]
        doubts = [evidence.IN_NEW_LAYER]
        return [self._weigher.candidate(values, place, match, doubts, is_beside=True) for values in readings]

    def _as_fallback(self, place: PlacedLocator, scope: Scope, match: Match) -> list[Evidence]:
        """An element of the same name is the value at its other place. Anything else has to earn it."""
        first = self.places[0]
        weighed = []
        items = items_of(first.locator, scope, match.document)
        if items and not first.locator.attribute and not any(map(first_text, items)):
            weighed.append(evidence.LEFT_EMPTY)
        if is_page_wide(first.locator) and not is_page_wide(place.locator):  # it is there for a restyled page
            if match.is_exact and not place.is_named:
                weighed.append(evidence.CLASS_GONE)
            return weighed
        if place.marks and place.marks == first.marks:
            return []
        weighed.append(evidence.FALLBACK)
        if self.field.usual and isinstance(first.locator, AtNode) and is_page_wide(place.locator):
            weighed.append(evidence.ELSEWHERE)
        return weighed

    def by_label(self, match: Match) -> Iterator[Candidate]:
        """Yield the values under its label: in the label's row if the walk found that, or else anywhere."""
        place, document = self.places[0], match.document
        locator, label = place.locator, place.context.label
        if self.field.many and not locator.split:
            locator = replace(locator, split=USUAL_SEPARATORS)
        labelled = [node for node in place.lineage if _is_known_by(label, node)]
        rows = {holder(item) for node in labelled for item in match.found.at(node.id)}
        for pair in islice(pairs_labelled(label, document), MAX_RIVALS):
            if rows and rows.isdisjoint(self_and_ancestors(holder(pair.items[0]))):
                continue
            if found := self._as_wanted(read_items([Run(GROUP, pair.items)], locator, document)):
                weighed = [evidence.AWAY_FROM_PLACE]
                weighed += form_evidence(found, self.field.form)
                weighed += label_evidence(found[0], place.context, is_named=False)
                yield Candidate(found, weighed)

    def _as_wanted(self, found: list[Found]) -> list[Found]:
        return found if self.field.many else found[:1]


def _is_known_by(label: str, node: Node) -> bool:
    """Return whether the place follows this label, or starts with it."""
    return node.after == label or (node.keyed and node.label == label)


def _reads_one_item(place: PlacedLocator) -> bool:
    """Return whether the value is what stands at a place, with no label or position to check."""
    locator = place.locator
    if not isinstance(locator, AtNode) or locator.without or locator.pick is not None:
        return False
    return not place.context.label and place.context.among <= 1


def _whole_of_parent(parent: int, place: PlacedLocator, scope: Scope, document: Document) -> list[Found]:
    """A cell's link or emphasis may be gone or another, with the text still there."""
    elements = [item for item in scope.at(parent) if isinstance(item, Element)]
    if any(map(has_blocks, elements)):
        return []
    return read_items(elements, place.locator, document)


def _continued(first: Found) -> Found | None:
    """Return the text together with the like blocks that follow it, if any do."""
    following = list(like_next(first.item))
    if not following:
        return None
    texts = [first.text, *map(text_of, following)]
    return Found(" ".join(filter(None, texts)), first.item)


def _where(found: Sequence[Found]) -> object:
    if not found or found[0].item is None:
        return None
    return spot(found[0].item)
