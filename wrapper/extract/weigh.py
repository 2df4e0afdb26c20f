"""The evidence that a candidate's own text and its neighbours on the page give."""

from collections.abc import Iterator, Sequence
from itertools import islice
from math import log

from wrapper.extract import evidence
from wrapper.extract.evidence import Evidence
from wrapper.extract.reading import Found
from wrapper.model.locators import Anchor, Context
from wrapper.page.items import Item, has_word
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
from wrapper.page.spelling import letters
from wrapper.page.trees import Element
from wrapper.page.visible_text import clean, first_text, is_struck, text_of
from wrapper.values.form import LENGTH_SLACK, NO_VALUE, Form, form_similarity, is_unlike

ALIKE = 0.7  # in form; values of one field that differ in a word or a few digits are more alike
NEAR_TEXTS = 5  # on each side of a value; farther away, optional parts come between
FORM_LEAD = 0.2  # by which a text must be nearer to one form than to another
JUDGED_VALUES = 5  # of a list
MAX_LOG_RATIO = 2  # of lengths; a text that is longer or shorter still is no more suspect
MIN_HEAD_LETTERS = 3  # fewer stand in a title by chance


def form_evidence(found: Sequence[Found], form: Form | None) -> list[Evidence]:
    if form and form.kind and all(_is_odd(text, form) for text, _ in found[:JUDGED_VALUES]):
        return [evidence.UNLIKE]
    return []


def _is_odd(text: str, form: Form) -> bool:
    """ "N/A" is how a page says that it has no such value, and so is no sign of a fault."""
    return is_unlike(text, form) and not (has_letter(text) and NO_VALUE.fullmatch(text))


def label_evidence(found: Found, context: Context, is_named: bool) -> list[Evidence]:
    """A value with a class of its own needs no label, but loses it to another label."""
    start = as_label(_start_of(found))
    if any(anchor and anchor.text == start for anchor in (context.before, context.after)):
        return [evidence.TEMPLATE_TEXT]
    item = found.item
    if item is None:
        return []
    if context.says:
        return [evidence.SAME_LINK_TEXT if said_by(item) == context.says else evidence.OTHER_LINK_TEXT]
    if not context.label:
        return []

    before, is_on_its_line = next(texts_beside(item, backwards=True), (None, False))
    if before and is_same_label(spelled_as_label(before.text), context.label):
        if context.same_line and not is_on_its_line:
            return [evidence.OTHER_LABEL]
        return [evidence.UNDER_LABEL]
    follows_a_label = before is not None and ends_in_colon(before.text)
    if follows_a_label or not is_named:
        return [evidence.OTHER_LABEL]
    return []


def _start_of(found: Found) -> str:
    """Return the item's first text if the value starts with that, and otherwise the whole value."""
    if found.item is None:
        return found.text
    first = clean(first_text(found.item))
    return first if first in found.text[: len(first) + 1] else found.text


def said_by(link: Item) -> str:
    """Return a link's words or signs. One with neither says what its description, or else its icon, does."""
    text = text_of(link)
    if text or not isinstance(link, Element):
        return as_label(text) or text
    descriptions = [
        inner.get(name) for name in ("aria-label", "title", "rel", "alt") for inner in link.iter()
    ]
    icons = [inner.get("class") for inner in link.iterdescendants()]
    return clean(next(filter(None, descriptions + icons), ""))


def like_next(item: Item | None) -> Iterator[Element]:
    """Yield the blocks with the item's tag and class that follow it at once."""
    while isinstance(item, Element) and item.tag in ("p", "div") and not has_word(item.tail or ""):
        following = item.getnext()
        if following is None or (following.tag, following.get("class")) != (item.tag, item.get("class")):
            return
        yield following
        item = following


def closer_evidence(
    found: Sequence[Found], form: Form | None, context: Context, needs_anchors: bool
) -> list[Evidence]:
    """Return what takes longer to find out, for a candidate whose place leaves a doubt.

    With `needs_anchors`, it counts against the candidate if a constant text is no longer beside it.
    """
    first, last = found[0].item, found[-1].item
    weighed = _compared_with_neighbours(found[0].text, form, context.neighbours)
    if context.after and last is not None:
        weighed += _anchor_evidence(context.after, last, needs_anchors, backwards=False)
    if context.before and first is not None and not context.label:
        weighed += _anchor_evidence(context.before, first, needs_anchors, backwards=True)
    if context.is_alone and first is not None and shares_its_line(first):
        weighed.append(evidence.CROWDED)
    if weighed.count(evidence.ANCHORED) == 2:
        weighed.append(evidence.BETWEEN_ANCHORS)
    return weighed


def _anchor_evidence(anchor: Anchor, item: Item, is_needed: bool, backwards: bool) -> list[Evidence]:
    beside = _labels_beside(item, backwards)
    if beside[anchor.distance :][:1] == [anchor.text]:
        return [evidence.ANCHORED]
    if not is_needed:
        return []
    if anchor.text not in beside and anchor.text in _labels_beside(item, not backwards):
        return [evidence.PAST_ANCHOR]
    return [evidence.UNANCHORED]


def shares_its_line(item: Item) -> bool:
    for backwards in (True, False):
        _, is_on_its_line = next(texts_beside(item, backwards), (None, False))
        if is_on_its_line:
            return True
    return False


def field_evidence(found: Found, form: Form | None, context: Context, document: Document) -> list[Evidence]:
    """Return what is gathered for every field, also where its place leaves no doubt. Cells go without."""
    weighed = []
    if context.is_current and is_struck_out(found.item):
        weighed.append(evidence.STRUCK)
    reads_as_label = ends_in_colon(found.text) and len(found.text) <= MAX_LABEL_CHARS
    if reads_as_label and form and not any(map(ends_in_colon, form.patterns)):
        weighed.append(evidence.ENDS_AS_LABEL)
    if context.in_head:
        weighed.append(evidence.IN_HEAD if is_in_head(found.text, document) else evidence.NOT_IN_HEAD)
    return weighed


def form_measures(text: str, form: Form | None) -> dict[str, float]:
    """Return by how much the text differs from the known values, as features for the model of likelihood."""
    if form is None:
        return {}
    return {
        "unlikeness": 1 - form_similarity(text, form),
        "longer": _excess(len(text), over=form.longest),
        "shorter": _excess(form.shortest, over=len(text)),
    }


def _excess(length: int, over: int) -> float:
    log_ratio = log((length + LENGTH_SLACK) / (over + LENGTH_SLACK))
    return min(MAX_LOG_RATIO, max(0, log_ratio))


def is_struck_out(item: Item | None) -> bool:
    """A class such as "old-price" may stand on the element itself, around it, or on all that is inside it."""
    if not isinstance(item, Element):
        return False
    elements = [item, *islice(item.iterancestors(), 1)]
    if len(item) == 1 and text_of(item[0]) == text_of(item):
        elements.append(item[0])
    return any(map(is_struck, elements))


def _compared_with_neighbours(text: str, form: Form | None, neighbours: Form | None) -> list[Evidence]:
    if form is None:
        return []
    like_values = form_similarity(text, form)
    if neighbours:
        like_neighbours = form_similarity(text, neighbours)
        if like_neighbours >= max(ALIKE, like_values + FORM_LEAD):
            return [evidence.NEIGHBOURS_FORM]
        if like_values >= max(ALIKE, like_neighbours + FORM_LEAD):
            return [evidence.OWN_FORM]
    return [evidence.KNOWN_FORM] if like_values >= ALIKE else []


def _labels_beside(item: Item, backwards: bool) -> list[str]:
    return [as_label(text.text) for text, _ in islice(texts_beside(item, backwards), NEAR_TEXTS)]


def is_in_head(text: str, document: Document) -> bool:
    """Return whether the page's title or meta tags have the text too."""
    return len(letters(text)) >= MIN_HEAD_LETTERS and letters(text) in letters(document.head_text)
