"""Following a locator: from the items at a place to values, each with the item that it was read from."""

import re
from collections.abc import Sequence
from functools import lru_cache
from itertools import islice
from typing import Any

from lxml import etree

from wrapper.errors import PageError
from wrapper.extract.pair_paths import pair_under
from wrapper.extract.reading import Found
from wrapper.match.exact_walk import Scope
from wrapper.model.locators import (
    LIST_SEPARATORS,
    NAMED_SEPARATORS,
    AtNode,
    BySelector,
    InColumn,
    InScript,
    Locator,
    UnderLabel,
    is_page_wide,
)
from wrapper.model.rules import Field, Records
from wrapper.page.items import GROUP, Item, Run, Text, holder, pieces
from wrapper.page.labels import label_of
from wrapper.page.parse import Document
from wrapper.page.script_json import Path, as_text, follow
from wrapper.page.trees import Element, select
from wrapper.page.visible_text import attribute_of, clean, text_of
from wrapper.structure.label_search import pair_in
from wrapper.structure.pairs import Pair
from wrapper.values.split import split_items, split_names, split_text, trim

NEAREST_BEFORE = re.compile(r"preceding::(\w+(?:\[contains\(@class, '[\w-]+'\)\])?)\[1\]")
LOOSE_TEXT = "self::text()"  # in a row that spans siblings; lxml can't start an XPath at a text
_regex = lru_cache(maxsize=4096)(re.compile)


class _Selected(Text):
    """A string that an XPath gave. Unlike loose text, it has no stray separators to lose."""


def locate(locator: Locator, scope: Scope, document: Document) -> list[Found]:
    """Return the values that a locator gives in a page or a row."""
    if isinstance(locator, InScript):
        texts = [clean(as_text(value)) for value in in_scripts(locator.path, scope, document)]
        return [Found(text, None) for text in refine(texts, locator)]
    items = items_of(locator, scope, document)
    if not (isinstance(locator, AtNode) and locator.without):
        return read_items(items, locator, document)
    unwanted = [text_of(item) for node in locator.without for item in scope.at(node)]
    found: list[Found] = []
    for item in items:
        text = _text(item, locator.attribute, document)
        for part in unwanted:
            text = _less(text, part)
        found += [Found(value, item) for value in refine([text], locator)]
    return found


def read_items(items: Sequence[Item], locator: Locator, document: Document) -> list[Found]:
    """Return the values that the locator's text steps make of these items."""
    if not (locator.inside or locator.pattern or locator.split):
        return [Found(text, item) for item in items if (text := _text(item, locator.attribute, document))]
    return [Found(value, item) for item in items for value in _values_in(item, locator, document)]


def _values_in(item: Item, locator: Locator, document: Document) -> list[str]:
    if locator.split in NAMED_SEPARATORS and not (locator.inside or locator.attribute or locator.pattern):
        return _listed_in(item, locator, document)
    text = _text(item, locator.attribute, document)
    if locator.inside:
        return refine(list(map(as_text, follow(text, locator.inside))), locator)
    return refine([text], locator) if text else []


def _listed_in(item: Item, locator: Locator, document: Document) -> list[str]:
    if (key := (item, locator.split)) not in document.views:
        inner = item.items if isinstance(item, Run) else [item]
        document.views[key] = _as_listed(split_items(inner), inner, locator)
    values: list[str] = document.views[key]
    return values


def _text(item: Item, attribute: str, document: Document) -> str:
    if attribute:
        return attribute_of(item, attribute, document)
    if isinstance(item, _Selected):
        return text_of(item)
    if isinstance(item, Text | Run):
        return trim(text_of(item))
    if item not in document.texts:  # teaching tries many locators on the same elements
        document.texts[item] = text_of(item)
    return document.texts[item]


def cut(text: str, pattern: str) -> str:
    """Return the pattern's first group in the text, or its whole match if it has no group."""
    found = _regex(pattern).search(text)
    if not found:
        return ""
    value = found[1] if found.re.groups else found[0]
    return (value or "").strip().removesuffix(":")


def refine(texts: list[str], locator: Locator) -> list[str]:
    """Return the texts after the steps that work on text alone: the pattern and the split."""
    if locator.pattern:
        texts = [cut(text, locator.pattern) for text in texts]
    if locator.split in NAMED_SEPARATORS:
        texts = _as_listed([part for text in texts for part in split_text(text)], (), locator)
    elif locator.split:
        texts = [part.strip() for text in texts for part in re.split(locator.split, text)]
    return [text for text in texts if text]


def _as_listed(values: list[str], items: Sequence[Item], locator: Locator) -> list[str]:
    """A link is one value, whatever it says."""
    if locator.split != LIST_SEPARATORS:
        return values
    linked = {text_of(link) for item in items if isinstance(item, Element) for link in item.iter("a")}
    parts = []
    for value in values:
        parts += [value] if value in linked else split_names(value)
    return parts


def _less(text: str, unwanted: str) -> str:
    """Return the text without the unwanted part, which is taken from its start or else from near its end."""
    if text.startswith(unwanted):
        return trim(text.removeprefix(unwanted).lstrip(" :："))
    before, _, after = text.rpartition(unwanted)
    return trim(clean(before + after))


def items_of(locator: Locator, scope: Scope, document: Document) -> Sequence[Item]:
    if isinstance(locator, InScript):
        return ()
    items: Sequence[Item] = scope.at(locator.node)
    if isinstance(locator, UnderLabel):
        pairs = filter(None, (_pair_in(item, locator, document) for item in items))
        return [Run(GROUP, pair.items) for pair in islice(pairs, 1) if pair.items]
    if isinstance(locator, InColumn):
        return [cell for cell in items if row_label(cell) == locator.row][:1]
    if is_page_wide(locator) and items:  # teaching tries each one with many cuts and splits
        if (key := (BySelector, locator.xpath)) not in document.views:
            document.views[key] = _select(items[0], locator.xpath, document)
        items = document.views[key]
    elif isinstance(locator, BySelector):
        items = [found for item in items for found in _select(item, locator.xpath, document)]
    return picked(items, locator.pick)


def _pair_in(block: Item, locator: UnderLabel, document: Document) -> Pair | None:
    by_path = pair_under(holder(block), locator.label, locator.path) if locator.path else None
    return by_path or pair_in(block, locator.label, document)


def picked(items: Sequence[Item], position: int | None) -> Sequence[Item]:
    if position is None:
        return items
    return items[position:][:1] if position >= -len(items) else []


def row_label(cell: Item) -> str:
    """Return the text that a cell's row starts with."""
    if not isinstance(cell, Element):
        return ""
    row = next(cell.iterancestors("tr"), None)
    return "" if row is None else label_of(row)


def _select(item: Item, xpath: str, document: Document) -> list[Item]:
    if xpath == LOOSE_TEXT:
        texts = (piece for piece in pieces(item) if isinstance(piece, Text))
        return [_Selected(text.text, text.owner, text.is_tail) for text in texts]
    elements = [piece for piece in pieces(item) if isinstance(piece, Element)]
    if elements and (nearest := NEAREST_BEFORE.fullmatch(xpath)):
        heading = _nearest_before(nearest[1], str(elements[0].tag), document).get(elements[0])
        return [] if heading is None else [heading]

    selected: list[Item] = []
    for element in elements:
        try:
            found = select(element, xpath, smart_strings=True)
        except etree.XPathError as error:  # a predicate is checked only when something reaches it
            raise PageError(f"The XPath {xpath!r} fails on this page: {error}.") from error
        results = found if isinstance(found, list) else [found]
        selected += (_as_item(result, element, document) for result in results)
    return selected


def _as_item(result: Any, start: Element, document: Document) -> Item:
    """Return an XPath's result, which is an element, a text, an attribute or a number, as an item."""
    if isinstance(result, Element):
        return result
    text = f"{result:.15g}" if isinstance(result, float) else as_text(result)
    if getattr(result, "attrname", "") in ("href", "src"):
        text = document.absolute(text.strip())
    if getattr(result, "is_text", False) or getattr(result, "is_tail", False):
        return _Selected(text, result.getparent(), result.is_tail)
    return _Selected(text, start, False)


def _nearest_before(step: str, tag: str, document: Document) -> dict[Element, Element]:
    """Return for each element with this tag the last one before it that the step selects.

    One pass serves all rows, where XPath's `preceding` would search the page anew for each.
    """
    if (step, tag) not in document.views:
        headings = set(select(document.root, f"//{step}"))
        heading_tag = step.partition("[")[0]
        last, nearest = None, {}
        for element in document.body.iter(tag, heading_tag):
            if element in headings:
                last = element
            elif last is not None:
                nearest[element] = last
        document.views[step, tag] = nearest
    found: dict[Element, Element] = document.views[step, tag]
    return found


def in_scripts(path: Path, scope: Scope, document: Document) -> list[Any]:
    """Return the JSON values at a path. In a record it starts at the record, and otherwise names a source."""
    if scope.data is not None:
        return follow(scope.data, path)
    return follow(document.scripts.source(str(path[0])), path[1:])


def first_found(field: Field, scope: Scope, document: Document) -> list[Found]:
    """Return what a field's locators give when no evidence is weighed, as on the samples."""
    found: list[Found] = []
    for locator in field.locators:
        found += locate(locator, scope, document)
        if found and not field.joined:
            break
    return found if field.many else found[:1]


def rows_of(records: Records, scope: Scope, document: Document) -> list[Scope]:
    if records.path:
        return [Scope({}, data) for data in in_scripts(records.path, scope, document)]
    return scope.rows.get(records.node, [])
