"""Taking values from a repaired match, with a word on each that was found another way or not at all."""

import re
from itertools import islice
from typing import Any

from wrapper.extraction.profiles import plausibility
from wrapper.extraction.result import Result
from wrapper.extraction.values import read_field, read_records, refine
from wrapper.matching.exact_walk import Match
from wrapper.matching.features import COLON, as_label, marks_of
from wrapper.matching.tolerant_walk import TolerantMatch
from wrapper.model.rules import Field, Model
from wrapper.model.template import Node
from wrapper.page.items import has_word
from wrapper.page.parse import Document, Element
from wrapper.page.visible_text import clean, shown_texts, text_of

# A value is believed if its place is plainly the right one, or is likely and the value looks right.
CERTAIN_PLACE, LIKELY_PLACE = 0.72, 0.45
LOOKS_RIGHT, PLAUSIBLE, ABSURD = 0.5, 0.3, 0.01
EXCERPT_CHARS = 60  # two texts that start alike for so long are one
NUMBER = re.compile(r"\d[\d.,]*")
SHIFTING_LEVELS = 2  # a cell and its row


def recover(model: Model, repair: TolerantMatch, result: Result, overrule: bool) -> None:
    """Fill what `result` lacks. With `overrule`, what it has is not trusted either."""
    for field in model.fields:
        known = result.fields[field.name]
        if not overrule and (known or not (field.usual or model.taught)):
            continue
        value = read_field(field, repair.found, repair.document)
        if value and not _is_believable(field, value, repair):
            if overrule or model.taught:
                _uncertain(field, value, result)
            value = None
        elif not value:
            value = _by_label(field, repair)
            if not value and field.usual and overrule:
                result.warn("missing", f"{field.name} was not found on the changed page.", field.name)
        result.fields[field.name] = value or ([] if field.many else None)
        if value and value != known:
            moved(result, field.name, repair)
    for records in model.records:
        rows = result.records[records.name]
        if (
            overrule
            or not rows
            or any(not any(row[each.name] for row in rows) for each in records.columns if each.usual)
        ):
            found = read_records(records, repair.found, repair.document)
            likely = repair.quality_of(records.node) >= (LIKELY_PLACE if overrule else CERTAIN_PLACE)
            if found != rows and (overrule or (likely and _cells(found) > _cells(rows))):
                result.records[records.name] = found if likely else []
                moved(result, records.name, repair)


def unfold(field: Field, node: Node, match: Match, parents: dict[int, Node], result: Result) -> None:
    """A text too long for its place is often there twice instead: cut short, and whole behind "more"."""
    outer = node
    while outer.id not in match.seen:
        outer = parents[outer.id]
    texts = [
        text_of(element)
        for item in match.unplaced.get(outer.id, ())
        if isinstance(item, Element)
        for element in item.iter(node.tag)
        if marks_of(element).issuperset(node.marks)
    ]
    if len(texts) == 2 and texts[0][:EXCERPT_CHARS] == texts[1][:EXCERPT_CHARS] and texts[0] != texts[1]:
        result.fields[field.name], result.status = max(texts, key=len), "drifted"
        result.warn("moved", f"{field.name} is folded on this page. Its full form was read.", field.name)


def long_texts(model: Model) -> list[tuple[Field, Node]]:
    """The fields that are the whole of a marked element with a long text."""
    nodes = {node.id: node for node in model.template.walk()}
    plain = (each for each in model.fields if each.slots and each.slots[0].is_plain)
    places = ((field, nodes[field.slots[0].node]) for field in plain if not field.many)
    return [(field, node) for field, node in places if node.marks and sum(node.extent[1:]) > EXCERPT_CHARS]


def twins_of(field: Field, parents: dict[int, Node]) -> set[int]:
    """The places that only their position tells from the field's own. If one is empty, the rest may shift."""
    twins: set[int] = set()
    number = field.slots[0].node if field.profile and field.slots and not field.many else 0
    for _ in range(SHIFTING_LEVELS):
        if number not in parents:
            break
        siblings = parents[number].children
        node = next(each for each in siblings if each.id == number)
        if (
            node.keyed
            or node.after
            or (node.marks and sum(each.marks == node.marks for each in siblings) == 1)
        ):
            break
        alike = (
            each for each in siblings if (each.tag, each.marks, each.keyed) == (node.tag, node.marks, False)
        )
        twins.update(each.id for each in alike if not each.optional and each is not node)
        number = parents[number].id
    return twins


def doubt(field: Field, result: Result) -> None:
    """Withdraw a value that may be its neighbour's, unless it looks right."""
    value = result.fields[field.name]
    if value and (_looks(field, value) or 0) < LOOKS_RIGHT:
        result.fields[field.name] = None
        _uncertain(field, value, result)


def _uncertain(field: Field, value: str | list[str], result: Result) -> None:
    text = (value if isinstance(value, str) else value[0])[:60]
    result.warn("uncertain", f"{field.name} may be {text!r}, but too little speaks for it.", field.name)


def moved(result: Result, name: str, repair: TolerantMatch) -> None:
    result.status = "drifted"
    change = "The page's classes have changed" if repair.scorer.restyled else "Its place has changed"
    result.warn("moved", f"{name} was found by its surroundings. {change}.", name)


def _cells(rows: list[dict[str, Any]]) -> int:
    return sum(bool(cell) for row in rows for cell in row.values())


def _looks(field: Field, value: str | list[str]) -> float | None:
    if field.profile is None:
        return None
    return max(
        plausibility(text, field.profile) for text in ([value] if isinstance(value, str) else value[:5])
    )


def _is_believable(field: Field, value: str | list[str], repair: TolerantMatch) -> bool:
    place = max((repair.quality_of(slot.node) for slot in field.slots), default=0)
    looks = _looks(field, value)
    if looks is None:
        return place >= (LIKELY_PLACE if repair.scorer.restyled else CERTAIN_PLACE)
    if repair.scorer.restyled and _has_rival(field, value, repair):
        return False
    if place >= CERTAIN_PLACE and repair.scorer.restyled:
        return looks >= ABSURD
    if repair.scorer.restyled:
        return place >= LIKELY_PLACE and looks >= PLAUSIBLE
    return place >= 1 or (place >= (LIKELY_PLACE + CERTAIN_PLACE) / 2 and looks >= LOOKS_RIGHT)


def _has_rival(field: Field, value: str | list[str], repair: TolerantMatch) -> bool:
    """With classes gone, a new neighbour of the same form, such as an old price, can't be told from it."""
    slot = field.slots[0]
    parent, items = repair.repairer.parents.get(slot.node), repair.found.at(slot.node)
    if not isinstance(value, str) or not slot.is_plain or parent is None or len(items) != 1:
        return False
    item, form = items[0], NUMBER.sub("0", value)
    if not isinstance(item, Element) or form == value:
        return False
    places = [each for each in parent.children if each.tag == item.tag]
    tag = str(item.tag)
    alike = [item, *item.itersiblings(tag), *item.itersiblings(tag, preceding=True)]
    if len(alike) <= len(places) or any(each.repeats or each.after for each in places):
        return False
    return any(
        each in alike and (text := text_of(each)) != value and NUMBER.sub("0", text) == form
        for each in (item.getprevious(), item.getnext())
        if each is not None
    )


def _by_label(field: Field, repair: TolerantMatch) -> str | None:
    """The text after the field's label. If the label still stands in its own place, the value is absent."""
    if not field.label or field.many or not field.slots or field.slots[0].attribute:
        return None
    parent = repair.repairer.parents.get(field.slots[0].node)
    if parent is None or (parent.id in repair.seen and repair.holds_word(parent, field.label)):
        return None
    texts = _after_label(field.label, repair.document)
    if len(texts) != 1 or as_label(texts[0]) in repair.repairer.subtrees.vocabulary:
        return None
    value = next(iter(refine(texts, field.slots[0])), texts[0])
    return value if (_looks(field, value) or 0) >= LOOKS_RIGHT else None


def _after_label(label: str, document: Document) -> list[str]:
    texts = list(shown_texts(document.body))
    found = []
    for index, text in enumerate(texts):
        if label in text and as_label(text) == label:
            rest = [*COLON.split(text, 1)[1:], *islice(texts, index + 1, index + 2)]
            found += [clean(each).lstrip(":： ") for each in rest if has_word(each)][:1]
    return found
