"""Finding the value under one known label."""

import re
from collections.abc import Iterator
from itertools import islice

from wrapper.page.items import Item, Text, holder
from wrapper.page.labels import COLON, as_label, is_same_label, singular
from wrapper.page.parse import Document, writable
from wrapper.page.spelling import CJK, letters
from wrapper.page.trees import Element, select, self_and_ancestors, whole_text
from wrapper.page.visible_text import NOT_READ, first_text, is_hidden
from wrapper.structure.outline import Outline
from wrapper.structure.pairs import KnownLabels, Pair, find_pairs

ROWS = frozenset({"tr", "li", "p", "div", "dl"})
MAX_GAP_CHARS = 2000  # of spaces and signs between a label and its value
LABEL_DEPTH = 3  # how many elements may lie around a label, inside the one that also holds its value


def pair_in(block: Item, label: str, document: Document) -> Pair | None:
    """Return the first pair in the block that has this label and a value."""
    element = holder(block)
    if _start_of(label) not in whole_text(element):
        return None
    key = element, label
    if key not in document.views:
        pairs = find_pairs(Outline(document, _row_of(label, element)), KnownLabels([singular(label)]))
        labelled = (pair for pair in pairs if is_same_label(pair.key, label) and pair.items)
        document.views[key] = next(labelled, None)
    first: Pair | None = document.views[key]
    return first


def _row_of(label: str, block: Element) -> Element:
    """Return the one row or paragraph that has the label and its value, or else the whole block."""
    texts = [
        text for text in _texts_with(_start_of(label), block) if is_same_label(as_label(text.text), label)
    ]
    if len(texts) != 1:
        return block
    text = texts[0]
    for row in self_and_ancestors(holder(text)):
        if row is block:
            break
        starts_with_it = first_text(row) == text.text
        is_a_row = row.tag == "tr" or (starts_with_it and row.tag in ROWS)
        if is_a_row and _goes_on(row, text, label):
            return row
        if not starts_with_it:
            break
    return block


def _goes_on(block: Element, text: Text, label: str) -> bool:
    """Return whether the block has words after the label, with which this text starts."""
    whole = whole_text(block)
    from_the_label = whole[whole.find(text.text) :][: len(text.text) + MAX_GAP_CHARS]
    return len(letters(from_the_label)) > len(letters(label))


def _start_of(label: str) -> str:
    """A Chinese or Japanese label may be padded, and a word may gain or lose its plural ending."""
    return re.split(rf"\s|(?<=[{CJK}])", label)[0].removesuffix("(s)").removesuffix("s")


def texts_labelled(label: str, document: Document) -> Iterator[Text]:
    """Yield the texts of the page that start with this label, or have it before a later colon."""
    start = _start_of(label)
    if start not in document.html:
        return
    for text in _texts_with(start, document.body):
        if not text.is_tail and text.owner.tag in NOT_READ:
            continue
        is_inner = any(part.rstrip().endswith(f" {label}") for part in COLON.split(text.text)[1:-1])
        if is_inner or is_same_label(as_label(text.text), label):
            yield text


def _texts_with(part: str, body: Element) -> Iterator[Text]:
    quoted = max(part.split('"'), key=len)  # XPath has no escapes
    for parent in select(body, f'.//text()[contains(., "{writable(quoted)}")]/..'):
        texts = [(parent.text, parent, False), *((child.tail, child, True) for child in parent)]
        yield from (Text(text, owner, is_tail) for text, owner, is_tail in texts if text and part in text)


def pairs_labelled(label: str, document: Document) -> Iterator[Pair]:
    """Yield the pairs with this label, wherever they stand."""
    for text in texts_labelled(label, document):
        around = [holder(text), *islice(holder(text).iterancestors(), LABEL_DEPTH)]
        if any(map(is_hidden, around)):
            continue
        row = next((outer for outer in around if _goes_on(outer, text, label)), None)
        if row is not None and (pair := pair_in(row, label, document)):
            yield pair
