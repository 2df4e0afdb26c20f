"""Finding the value under one known label."""

import re
from collections.abc import Iterator
from itertools import islice

from wrapper.page.items import Item, Text, holder
from wrapper.page.labels import COLON, as_label, is_same_label, singular
from wrapper.page.parse import Document, writable
from wrapper.page.spelling import CJK, letters
from wrapper.page.trees import Element, select, whole_text
from wrapper.page.visible_text import NOT_READ, first_text, is_hidden
from wrapper.structure.outline import Outline
from wrapper.structure.pairs import KnownLabels, Pair, find_pairs

ROWS = frozenset({"tr", "li", "p", "div", "dl"})
MAX_GAP_CHARS = 2000  # of spaces and signs between a label and its value
LABEL_DEPTH = 3  # how many elements may lie around a label, inside the one that also holds its value


def pair_in(block: Item, label: str, document: Document) -> Pair | None:
    """The first pair in the block that has this label and a value."""
    element = holder(block)
    if _start_of(label) not in whole_text(element):
        return None
    if (name := (element, label)) not in document.views:
        pairs = find_pairs(Outline(document, _row_of(label, element)), KnownLabels([singular(label)]))
        document.views[name] = next(
            (each for each in pairs if is_same_label(each.key, label) and each.items), None
        )
    pair: Pair | None = document.views[name]
    return pair


def _row_of(label: str, block: Element) -> Element:
    """The one row or paragraph that has the label and its value, or else the whole block."""
    found = [
        each for each in _texts_with(_start_of(label), block) if is_same_label(as_label(each.text), label)
    ]
    if len(found) == 1:
        for row in (holder(found[0]), *holder(found[0]).iterancestors()):
            if row is block:
                break
            is_first = first_text(row) == found[0].text
            if (row.tag == "tr" or (is_first and row.tag in ROWS)) and _goes_on(row, found[0], label):
                return row
            if not is_first:
                break
    return block


def _goes_on(block: Element, text: Text, label: str) -> bool:
    """Does the block have words after the label, with which this text starts?"""
    whole = whole_text(block)
    return len(letters(whole[whole.find(text.text) :][: len(text.text) + MAX_GAP_CHARS])) > len(
        letters(label)
    )


def _start_of(label: str) -> str:
    """A Chinese or Japanese label may be padded, and a word may gain or lose its plural ending."""
    return re.split(rf"\s|(?<=[{CJK}])", label)[0].removesuffix("(s)").removesuffix("s")


def texts_labelled(label: str, document: Document) -> Iterator[Text]:
    """The texts of the page that start with this label, or have it before a later colon."""
    start = _start_of(label)
    for text in _texts_with(start, document.body) if start in document.html else ():
        is_inner = any(part.rstrip().endswith(f" {label}") for part in COLON.split(text.text)[1:-1])
        if (is_inner or is_same_label(as_label(text.text), label)) and (
            text.is_tail or text.owner.tag not in NOT_READ
        ):
            yield text


def _texts_with(part: str, body: Element) -> Iterator[Text]:
    quoted = max(part.split('"'), key=len)  # XPath has no escapes
    for parent in select(body, f'.//text()[contains(., "{writable(quoted)}")]/..'):
        texts = [(parent.text, parent, False), *((child.tail, child, True) for child in parent)]
        yield from (Text(text, owner, is_tail) for text, owner, is_tail in texts if text and part in text)


def pairs_labelled(label: str, document: Document) -> Iterator[Pair]:
    """The pairs with this label, wherever they stand."""
    for text in texts_labelled(label, document):
        around = [holder(text), *islice(holder(text).iterancestors(), LABEL_DEPTH)]
        if not any(map(is_hidden, around)):
            rows = islice((each for each in around if _goes_on(each, text, label)), 1)
            yield from filter(None, (pair_in(each, label, document) for each in rows))
