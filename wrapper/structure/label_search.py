"""Finding the value under one known label."""

import re
from collections.abc import Iterator
from itertools import islice

from lxml import etree

from wrapper.page.items import Item, Text, holder
from wrapper.page.labels import COLON, as_label, is_same_label, singular
from wrapper.page.parse import Document
from wrapper.page.spelling import CJK
from wrapper.page.visible_text import NOT_READ, is_hidden, whole_text
from wrapper.structure.outline import Outline
from wrapper.structure.pairs import Known, Pair, find_pairs

LABEL_DEPTH = 3  # how many elements may lie around a label, inside the one that also holds its value
_TEXTS_WITH = etree.XPath(".//text()[contains(., $part)]")


def pair_in(block: Item, label: str, document: Document) -> Pair | None:
    """The first pair in the block that has this label and a value."""
    element = holder(block)
    if _start_of(label) not in whole_text(element):
        return None
    if (name := (element, label)) not in document.views:
        pairs = find_pairs(Outline(document, element), Known([singular(label)]))
        document.views[name] = next(
            (each for each in pairs if is_same_label(each.key, label) and each.items), None
        )
    pair: Pair | None = document.views[name]
    return pair


def _start_of(label: str) -> str:
    """A Chinese or Japanese label may be padded, and a word may gain or lose its plural ending."""
    return re.split(rf"\s|(?<=[{CJK}])", label)[0].removesuffix("(s)").removesuffix("s")


def texts_labelled(label: str, document: Document) -> Iterator[Text]:
    """The texts of the page that start with this label, or have it before a later colon."""
    start = _start_of(label)
    for text in _TEXTS_WITH(document.body, part=start) if start in document.html else ():
        owner = text.getparent()
        is_inner = any(part.rstrip().endswith(f" {label}") for part in COLON.split(text)[1:-1])
        if (is_inner or is_same_label(as_label(text), label)) and (text.is_tail or owner.tag not in NOT_READ):
            yield Text(str(text), owner, text.is_tail)


def pairs_labelled(label: str, document: Document) -> Iterator[Pair]:
    """The pairs with this label, wherever they stand."""
    for text in texts_labelled(label, document):
        around = [holder(text), *islice(holder(text).iterancestors(), LABEL_DEPTH)]
        if not any(map(is_hidden, around)):
            yield from islice(filter(None, (pair_in(each, label, document) for each in around)), 1)
