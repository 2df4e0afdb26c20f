"""Reading one field or cell: gather its candidates, decide, and account for an empty value."""

from collections.abc import Sequence

from wrapper.extract.candidates import FieldSearch
from wrapper.extract.decide import ABSENT, SHOWN_CHARS, decide, empty_with_warning, judged_empty
from wrapper.extract.json_fit import other_shape
from wrapper.extract.locate import items_of
from wrapper.extract.placed_locator import PlacedLocator
from wrapper.extract.reading import Reading
from wrapper.extract.relabelled import relabelled_text, unplaced_near
from wrapper.match.exact_walk import Match
from wrapper.match.tolerant_walk import TolerantMatch
from wrapper.model.locators import AtNode, InScript
from wrapper.page.items import Item, has_word
from wrapper.page.labels import as_label
from wrapper.page.trees import Element
from wrapper.page.visible_text import first_text, is_hidden, text_of

MAX_LOST_LEVELS = 4  # more lost blocks around a value say nothing further about its absence


def read_field(search: FieldSearch, matches: Sequence[Match], is_expected: bool) -> Reading:
    """Return the reading of one field, from the first of the walks' matches that gives a value.

    If none does, the value is looked for under its label, anywhere on the page.
    """
    if not search.places:
        return ABSENT
    candidates = []
    reading = ABSENT
    for match in matches:
        candidates += search.candidates(match.found, match)
        reading = decide(candidates, is_expected)
        if reading.chosen or not is_expected:
            break
    is_mislabelled = any(problem.code == "label" for problem in reading.problems)
    if search.field.own_rule or (reading.chosen and not is_mislabelled):
        return reading

    if search.places[0].context.searchable and (labelled := list(search.by_label(matches[0]))):
        reading = decide(candidates + labelled, is_expected)
    if reading.chosen:
        return reading
    if search.field.usual and is_expected and not reading.rival:
        reading = _accounted_for(reading, search, matches[0])
    return judged_empty(reading, _signs(search, matches[0], is_expected))


def _signs(search: FieldSearch, match: Match, is_expected: bool) -> dict[str, float]:
    """Return the features by which the model of absence judges an empty value."""
    place = search.places[0]
    label = place.context.label
    lost = [node for node in place.lineage if node.id not in match.seen]
    return {
        "usual": search.field.usual and is_expected,
        "place_is_there": not lost,
        "lost_levels": min(len(lost), MAX_LOST_LEVELS),
        "lost_fit": 1 - match.fit,
        "is_restyled": not match.is_exact,
        "has_label": bool(label),
        "label_is_there": bool(label) and label in match.document.html,
        "is_cut": bool(place.locator.pattern),
        "is_attribute": bool(place.locator.attribute),
        "was_in_head": place.context.in_head,
        "is_list": search.field.many,
    }


def _accounted_for(reading: Reading, search: FieldSearch, match: Match) -> Reading:
    """A value that every sample had is simply absent only if nothing unread stands where it stood."""
    if isinstance(match, TolerantMatch):
        return empty_with_warning("missing", "It was not found on the changed page.")
    if unread := _unread_text(search.places[0], match):
        return empty_with_warning("unread", f"It is empty, but its place holds {unread[:SHOWN_CHARS]!r}.")
    if text := relabelled_text(search.places[0], search.field.form, match):
        message = f"Its label is gone. It may be {text!r}, which stands under a new one."
        return empty_with_warning("uncertain", message)
    if any(match.found.at(place.node.id) for place in search.places):
        return Reading(why_empty="Its place is there, and empty.")
    return reading


def _unread_text(place: PlacedLocator, match: Match) -> str:
    """Return the first text that stands where the value stood, and is no constant text of the template."""
    if isinstance(place.locator, InScript):
        return other_shape(place.locator.path, match)
    constant = {anchor.text for anchor in (place.context.before, place.context.after) if anchor}
    for item in _unread_items(place, match):
        if not first_text(item) or (isinstance(item, Element) and is_hidden(item)):
            continue
        text = text_of(item)
        if has_word(text) and as_label(text) not in constant:
            return text
    return ""


def _unread_items(place: PlacedLocator, match: Match) -> Sequence[Item]:
    """Return what a pattern found nothing in or, if the place is lost, what has no place near it."""
    locator = place.locator
    if place.node.id in match.seen:
        if locator.pattern and isinstance(locator, AtNode) and not locator.attribute:
            return items_of(locator, match.found, match.document)
        return ()
    if any(node.is_labelled and node.id not in match.seen for node in place.lineage):
        return ()  # its label is gone too, so it is simply absent
    return unplaced_near(place, match)
