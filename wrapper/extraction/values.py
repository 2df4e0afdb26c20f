"""From the items at a place to the value of a field or a list of records."""

import re
from collections.abc import Sequence
from functools import lru_cache
from html import unescape
from itertools import islice
from typing import Any

from lxml import etree

from wrapper.errors import PageError
from wrapper.extraction.pairs import KeyReader
from wrapper.matching.exact_walk import Scope
from wrapper.model.rules import USUAL_SEPARATORS, Field, Records, Slot, compiled
from wrapper.page.items import GROUP, Item, Run, Text, pieces
from wrapper.page.parse import Document, Element
from wrapper.page.script_json import Path, as_text, follow
from wrapper.page.split_values import split_items, split_text, trim
from wrapper.page.visible_text import attribute_of, clean, text_of

MIN_USUAL_CELLS = 1 / 3  # an advert among the rows has fewer of their cells

_regex = lru_cache(maxsize=4096)(re.compile)
_reader = lru_cache(maxsize=256)(KeyReader)


class _Selected(Text):
    """A string that an XPath gave. Unlike loose text, it has no stray separators to lose."""


def read_item(item: Item, slot: Slot, document: Document) -> str:
    if slot.attribute:
        text = attribute_of(item, slot.attribute, document)
    else:
        text = text_of(item) if isinstance(item, Element | _Selected) else trim(text_of(item))
    return cut(text, slot.pattern) if slot.pattern and text else text


def cut(text: str, pattern: str) -> str:
    found = _regex(pattern).search(text)
    return (found[1 if found.re.groups else 0] or "").strip().removesuffix(":") if found else ""


def read_slot(slot: Slot, scope: Scope, document: Document) -> list[str]:
    if slot.path:
        texts = [clean(unescape(as_text(value))) for value in in_scripts(slot.path, scope, document)]
        return refine(texts, slot)
    items = items_of(slot, scope, document)
    if not (slot.without or slot.split):
        return [text for item in items if (text := read_item(item, slot, document))]
    if slot.split == USUAL_SEPARATORS and not (slot.without or slot.attribute or slot.pattern):
        return [
            value for item in items for value in split_items(item.items if isinstance(item, Run) else [item])
        ]
    texts = [read_item(item, Slot(slot.node, attribute=slot.attribute), document) for item in items]
    for node in slot.without:
        for unwanted in map(text_of, scope.at(node)):
            texts = [_less(text, unwanted) for text in texts]
    return refine(texts, slot)


def refine(texts: list[str], slot: Slot) -> list[str]:
    """The steps that work on text alone."""
    if slot.pattern:
        texts = [cut(text, slot.pattern) for text in texts]
    if slot.split == USUAL_SEPARATORS:
        texts = [part for text in texts for part in split_text(text)]
    elif slot.split:
        texts = [part.strip() for text in texts for part in re.split(slot.split, text)]
    return [text for text in texts if text]


def _less(text: str, unwanted: str) -> str:
    if text.startswith(unwanted):
        return trim(text.removeprefix(unwanted).lstrip(" :："))
    before, _, after = text.rpartition(unwanted) if unwanted else ("", "", text)
    return trim(clean(before + after))


def items_of(slot: Slot, scope: Scope, document: Document) -> Sequence[Item]:
    items: Sequence[Item] = scope.at(slot.node)
    if slot.select:
        items = [found for item in items for found in _select(item, slot.select, document)]
    if slot.key:
        pairs = filter(None, map(_reader(slot.key).find, items))
        items = [Run(GROUP, pair.items) for pair in islice(pairs, 1)]
    return items if slot.pick is None else items[slot.pick :][:1] if slot.pick >= -len(items) else []


def _select(item: Item, xpath: str, document: Document) -> list[Item]:
    selected: list[Item] = []
    for element in (piece for piece in pieces(item) if isinstance(piece, Element)):
        try:
            found = compiled(xpath)(element)
        except etree.XPathError as error:  # a predicate is checked only when something reaches it
            raise PageError(f"The XPath {xpath!r} fails on this page: {error}.") from error
        for each in found if isinstance(found, list) else [found]:
            if isinstance(each, Element):
                selected.append(each)
                continue
            text = f"{each:.15g}" if isinstance(each, float) else as_text(each)
            if getattr(each, "attrname", "") in ("href", "src"):
                text = document.absolute(text.strip())
            selected.append(_Selected(text, element, False))
    return selected


def in_scripts(path: Path, scope: Scope, document: Document) -> list[Any]:
    """A record's own paths start at the record; others with the name of a source."""
    if scope.data is not None:
        return follow(scope.data, path)
    return follow(document.scripts.source(str(path[0])), path[1:])


def read_field(field: Field, scope: Scope, document: Document) -> Any:
    values: list[str] = []
    for slot in field.slots:
        values += read_slot(slot, scope, document)
        if values and not field.joined:
            break
    return values if field.many else values[0] if values else None


def read_records(records: Records, scope: Scope, document: Document) -> list[dict[str, Any]]:
    rows = []
    usual = [column.name for column in records.columns if column.usual]
    for row in rows_of(records, scope, document):
        cells = {column.name: read_field(column, row, document) for column in records.columns}
        for inner in records.nested:
            cells[inner.name] = read_records(inner, row, document)
        if any(cells.values()) and sum(1 for name in usual if cells[name]) >= MIN_USUAL_CELLS * len(usual):
            rows.append(cells)
    return rows


def rows_of(records: Records, scope: Scope, document: Document) -> list[Scope]:
    if records.path:
        return [Scope({}, data) for data in in_scripts(records.path, scope, document)]
    return scope.rows.get(records.node, [])
