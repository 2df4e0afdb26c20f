"""Noticing that a value may still be on the page, under a label that no sample had."""

from collections.abc import Sequence

from wrapper.extract.placed_locator import PlacedLocator
from wrapper.match.exact_walk import Match
from wrapper.model.locators import Anchor, UnderLabel
from wrapper.page.items import Item, pieces
from wrapper.page.labels import COLON, as_label
from wrapper.page.reading_order import texts_beside
from wrapper.page.trees import Element
from wrapper.page.visible_text import clean, first_text, shown_texts
from wrapper.values.form import Form, form_similarity

SAME_FORM = 0.8  # "£9.50" is so similar to "£12.00", and "450 g" is not to "2.4 kg"


def relabelled_text(place: PlacedLocator, form: Form | None, match: Match) -> str:
    """Return a text of the value's form that stands in an unknown row, where the value's own row stood.

    Any row has words, so only a form such as a price or a date tells that it may be the same value.
    """
    label = place.context.label
    if not (form and form.is_telling and label) or label in match.document.html:
        return ""
    for item in _unknown_rows(place, match):
        text = _last_text(item)
        if form_similarity(text, form) >= SAME_FORM and _is_followed_by(item, place.context.after):
            return text
    return ""


def _unknown_rows(place: PlacedLocator, match: Match) -> Sequence[Item]:
    if isinstance(place.locator, UnderLabel):  # its place is the whole block of rows
        return [item for node in place.node.walk() for item in match.unplaced.get(node.id, ())]
    return unplaced_near(place, match)


def unplaced_near(place: PlacedLocator, match: Match) -> Sequence[Item]:
    """Return the items that have no place, in the nearest block around a lost place that the page has."""
    for node in place.lineage:
        if node.id in match.seen:
            return match.unplaced.get(node.id, ())
    return ()


def _last_text(item: Item) -> str:
    """Return what a row ends in. That is its value, if the row is a label and a value."""
    texts = [""]
    for piece in filter(first_text, pieces(item)):
        texts += shown_texts(piece) if isinstance(piece, Element) else [piece.text]
    return clean(COLON.split(texts[-1], maxsplit=1)[-1])


def _is_followed_by(item: Item, anchor: Anchor | None) -> bool:
    """Return whether the next text is the one that followed the value on all samples, if one did."""
    if anchor is None or anchor.distance:
        return True
    following, _ = next(texts_beside(item, backwards=False), (None, False))
    return following is not None and as_label(following.text).startswith(anchor.text)
