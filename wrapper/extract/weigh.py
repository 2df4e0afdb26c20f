"""The evidence that a candidate's own text and its neighbours on the page give."""

from collections.abc import Iterator, Sequence
from itertools import islice
from math import log

from wrapper.extract import evidence
from wrapper.extract.evidence import Evidence
from wrapper.extract.reading import Found
from wrapper.model.locators import Context
from wrapper.page.items import Item, Text, has_word, pieces
from wrapper.page.labels import (
    MAX_LABEL_CHARS,
    as_label,
    ends_in_colon,
    has_letter,
    is_same_label,
    spelled_as_label,
)
from wrapper.page.parse import Document
from wrapper.page.reading_order import texts_beside
from wrapper.page.spelling import letters, plain
from wrapper.page.trees import Element
from wrapper.page.visible_text import clean, first_text, is_struck, text_of
from wrapper.values.form import LENGTH_SLACK, NO_VALUE, Form, form_similarity, is_unlike

ALIKE = 0.7  # in form; values of one field that differ in a word or a few digits are more alike
NEAR_TEXTS = 5  # on each side of a value; farther away, optional parts come between
FORM_LEAD = 0.2  # by which a text must be nearer to one form than to another
JUDGED_VALUES = 5  # of a list


def form_evidence(found: Sequence[Found], form: Form | None) -> list[Evidence]:
    if form and form.kind and all(_is_odd(text, form) for text, _ in found[:JUDGED_VALUES]):
        return [evidence.UNLIKE]
    return []


def _is_odd(text: str, form: Form) -> bool:
    """ "N/A" is how a page says that it has no such value, and so is no sign of a fault."""
    return is_unlike(text, form) and not (has_letter(text) and NO_VALUE.fullmatch(text))


def label_evidence(found: Found, context: Context, is_named: bool) -> list[Evidence]:
    """A value with a class of its own needs no label, but loses it to another label."""
    text, item = found
    start = as_label(
        text if item is None or (first := clean(first_text(item))) not in text[: len(first) + 1] else first
    )
    if any(anchor and anchor.text == start for anchor in (context.before, context.after)):
        return [evidence.TEMPLATE_TEXT]
    if context.says and item is not None:
        return [evidence.SAME_LINK_TEXT if said_by(item) == context.says else evidence.OTHER_LINK_TEXT]
    if not context.label or item is None:
        return []
    if _follows_label_in_its_text(item, context.label):
        return [evidence.UNDER_LABEL]
    before, same_line = next(texts_beside(item, backwards=True), (None, False))
    if before and is_same_label(spelled_as_label(before.text), context.label):
        return [evidence.UNDER_LABEL if same_line or not context.same_line else evidence.OTHER_LABEL]
    return [] if is_named and not (before and ends_in_colon(before.text)) else [evidence.OTHER_LABEL]


def said_by(link: Item) -> str:
    """Return a link's words or signs. One with neither says what its description, or else its icon, does."""
    if (text := text_of(link)) or not isinstance(link, Element):
        return as_label(text) or text
    descriptions = (
        inner.get(name) for name in ("aria-label", "title", "rel", "alt") for inner in link.iter()
    )
    icons = (inner.get("class") for inner in link.iterdescendants())
    return clean(next(filter(None, descriptions), "") or next(filter(None, icons), ""))


def like_next(item: Item | None) -> Iterator[Element]:
    """Yield the blocks with the item's tag and class that follow it at once."""
    while isinstance(item, Element) and item.tag in ("p", "div") and not has_word(item.tail or ""):
        following = item.getnext()
        if following is None or (following.tag, following.get("class")) != (item.tag, item.get("class")):
            return
        yield (item := following)


def _follows_label_in_its_text(item: Item, label: str) -> bool:
    """Is the item the rest of a text such as "Colour: red"?"""
    first = next(pieces(item))
    whole = (first.owner.tail if first.is_tail else first.owner.text) if isinstance(first, Text) else None
    return whole is not None and whole != first.text and plain(label) in plain(whole)


def closer_evidence(
    found: Sequence[Found], form: Form | None, context: Context, document: Document, is_moved: bool
) -> list[Evidence]:
    """What takes longer to find out, for a candidate whose place leaves a doubt."""
    text, first = found[0]
    last = found[-1][1]
    weighed = list(_comparison(text, form, context.neighbours))
    anchors = [(context.after, last, False)] + [(context.before, first, True)] * (not context.label)
    for anchor, item, backwards in anchors:
        if anchor and item is not None:
            beside = _labels_beside(item, backwards)
            if beside[anchor.distance :][:1] == [anchor.text]:
                weighed.append(evidence.ANCHORED)
            elif not is_moved:  # a block that has moved has other neighbours
                is_past = anchor.text not in beside and anchor.text in _labels_beside(item, not backwards)
                weighed.append(evidence.PAST_ANCHOR if is_past else evidence.UNANCHORED)
    if context.is_alone and first is not None and shares_its_line(first):
        weighed.append(evidence.CROWDED)
    if weighed.count(evidence.ANCHORED) == 2:
        weighed.append(evidence.BETWEEN_ANCHORS)
    return weighed


def shares_its_line(item: Item) -> bool:
    return any(next(texts_beside(item, backwards), (None, False))[1] for backwards in (True, False))


def own_evidence(found: Found, form: Form | None, context: Context, document: Document) -> list[Evidence]:
    """What is gathered for every field, also where its place leaves no doubt."""
    text, item = found
    weighed = [evidence.STRUCK] * (context.is_current and is_struck_out(item))
    if (
        form
        and ends_in_colon(text)
        and len(text) <= MAX_LABEL_CHARS
        and not any(map(ends_in_colon, form.patterns))
    ):
        weighed.append(evidence.ENDS_AS_LABEL)
    if context.in_head:
        weighed.append(evidence.IN_HEAD if is_in_head(text, document) else evidence.NOT_IN_HEAD)
    return weighed


def form_measures(text: str, form: Form | None) -> dict[str, float]:
    if form is None:
        return {}
    length = len(text) + LENGTH_SLACK
    return {
        "unlikeness": 1 - form_similarity(text, form),
        "longer": min(2, max(0, log(length / (form.longest + LENGTH_SLACK)))),
        "shorter": min(2, max(0, log((form.shortest + LENGTH_SLACK) / length))),
    }


def is_struck_out(item: Item | None) -> bool:
    """A class such as "old-price" may stand on the element itself, around it, or on all that is inside it."""
    if not isinstance(item, Element):
        return False
    inner = [item[0]] if len(item) == 1 and text_of(item[0]) == text_of(item) else []
    return any(map(is_struck, (item, *inner, *islice(item.iterancestors(), 1))))


def _comparison(text: str, form: Form | None, neighbours: Form | None) -> Iterator[Evidence]:
    if form is None:
        return
    own, theirs = form_similarity(text, form), form_similarity(text, neighbours) if neighbours else None
    if theirs is not None and theirs >= max(ALIKE, own + FORM_LEAD):
        yield evidence.NEIGHBOURS_FORM
    elif own >= ALIKE:
        yield evidence.OWN_FORM if theirs is not None and own >= theirs + FORM_LEAD else evidence.KNOWN_FORM


def _labels_beside(item: Item, backwards: bool) -> list[str]:
    return [as_label(text.text) for text, _ in islice(texts_beside(item, backwards), NEAR_TEXTS)]


def is_in_head(text: str, document: Document) -> bool:
    """Fewer than three letters stand in a title by chance."""
    return len(letters(text)) > 2 and letters(text) in letters(document.head_text)
