"""Reading one field or cell: gather its candidates, decide, and account for an empty value."""

from collections.abc import Sequence

from wrapper.extract.candidates import FieldLocator
from wrapper.extract.decide import SHOWN_CHARS, decide, judged_empty
from wrapper.extract.json_fit import other_shape
from wrapper.extract.locate import items_of
from wrapper.extract.reading import Problem, Reading
from wrapper.match.exact_walk import Match
from wrapper.match.tolerant_walk import TolerantMatch
from wrapper.model.locators import AtNode, InScript
from wrapper.page.items import Item, has_word
from wrapper.page.labels import as_label
from wrapper.page.trees import Element
from wrapper.page.visible_text import first_text, is_hidden, text_of

MAX_LOST_LEVELS = 4


def read_field(locator: FieldLocator, matches: Sequence[Match], is_expected: bool) -> Reading:
    """A later match, and then the label, is asked only if the earlier ones give no value."""
    candidates = []
    reading = decide(())
    for match in matches if locator.places else ():
        candidates += locator.candidates(match.found, match)
        reading = decide(candidates, is_expected)
        if reading.chosen or not is_expected:
            break
    is_mislabelled = any(problem.code == "label" for problem in reading.problems)
    if locator.places and (is_mislabelled or not reading.chosen) and not locator.field.own_rule:
        if locator.places[0].context.searchable and (labelled := list(locator.by_label(matches[0]))):
            reading = decide(candidates + labelled, is_expected)
        if locator.field.usual and is_expected and not (reading.chosen or reading.rival):
            reading = _accounted_for(reading, locator, matches)
    if reading.chosen or not locator.places or locator.field.own_rule:
        return reading
    return judged_empty(reading, _signs(locator, matches[0], is_expected))


def _signs(locator: FieldLocator, match: Match, is_expected: bool) -> dict[str, float]:
    place = locator.places[0]
    label, lost = place.context.label, [node for node in place.lineage if node.id not in match.seen]
    return {
        "usual": locator.field.usual and is_expected,
        "place_is_there": not lost,
        "lost_levels": min(len(lost), MAX_LOST_LEVELS),
        "lost_fit": 1 - match.fit,
        "is_restyled": not match.is_exact,
        "has_label": bool(label),
        "label_is_there": bool(label) and label in match.document.html,
        "is_cut": bool(place.locator.pattern),
        "is_attribute": bool(place.locator.attribute),
        "was_in_head": place.context.in_head,
        "is_list": locator.field.many,
    }


def _accounted_for(reading: Reading, locator: FieldLocator, matches: Sequence[Match]) -> Reading:
    """A value that every sample had is simply absent only if nothing unread stands where it stood."""
    match = matches[0]
    if isinstance(match, TolerantMatch):
        message = "It was not found on the changed page."
        return Reading(problems=(Problem("missing", message),), why_empty=message)
    if unread := _unread_text(locator, match):
        message = f"It is empty, but its place holds {unread[:SHOWN_CHARS]!r}."
        return Reading(problems=(Problem("unread", message),), why_empty=message)
    is_there = any(match.found.at(place.node.id) for place in locator.places)
    return Reading(why_empty="Its place is there, and empty.") if is_there else reading


def _unread_text(locator: FieldLocator, match: Match) -> str:
    place = locator.places[0]
    if isinstance(place.locator, InScript):
        return other_shape(place.locator.path, match)
    items: Sequence[Item] = ()
    if place.node.id in match.seen:
        if place.locator.pattern and isinstance(place.locator, AtNode) and not place.locator.attribute:
            items = items_of(place.locator, match.found, match.document)
    elif not any(node.keyed or node.after for node in place.lineage if node.id not in match.seen):
        around = next((node.id for node in place.lineage if node.id in match.seen), None)
        items = match.unplaced.get(around, ()) if around is not None else ()
    shown = (
        item for item in items if first_text(item) and not (isinstance(item, Element) and is_hidden(item))
    )
    known = {anchor.text for anchor in (place.context.before, place.context.after) if anchor}
    return next((text for text in map(text_of, shown) if has_word(text) and as_label(text) not in known), "")
