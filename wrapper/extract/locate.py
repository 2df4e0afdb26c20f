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
    if isinstance(locator, InScript):
        texts = map(as_text, in_scripts(locator.path, scope, document))
        return [(text, None) for text in refine(list(map(clean, texts)), locator)]
    items = items_of(locator, scope, document)
    if not (isinstance(locator, AtNode) and locator.without):
        return read_items(items, locator, document)
    unwanted = [text_of(item) for node in locator.without for item in scope.at(node)]
    found: list[Found] = []
    for item in items:
        text = _text(item, locator.attribute, document)
        for each in unwanted:
            text = _less(text, each)
        found += [(value, item) for value in refine([text], locator)]
    return found


def read_items(items: Sequence[Item], locator: Locator, document: Document) -> list[Found]:
    """The values that the locator's text steps make of these items."""
    if locator.inside:
        values = ((follow(_text(item, locator.attribute, document), locator.inside), item) for item in items)
        return [(text, item) for each, item in values for text in refine([*map(as_text, each)], locator)]
    if not (locator.pattern or locator.split):
        return [(text, item) for item in items if (text := _text(item, locator.attribute, document))]
    if locator.split in NAMED_SEPARATORS and not (locator.attribute or locator.pattern):
        return [(value, item) for item in items for value in _listed_in(item, locator, document)]
    texts = ((item, _text(item, locator.attribute, document)) for item in items)
    return [(value, item) for item, text in texts if text for value in refine([text], locator)]


def _listed_in(item: Item, locator: Locator, document: Document) -> list[str]:
    if (key := (item, locator.split)) not in document.views:
        inner = item.items if isinstance(item, Run) else [item]
        document.views[key] = _as_listed(split_items(inner), inner, locator)
    values: list[str] = document.views[key]
    return values


def _text(item: Item, attribute: str, document: Document) -> str:
    if attribute:
        return attribute_of(item, attribute, document)
    if isinstance(item, Text | Run):
        return text_of(item) if isinstance(item, _Selected) else trim(text_of(item))
    if item not in document.texts:  # teaching tries many locators on the same elements
        document.texts[item] = text_of(item)
    return document.texts[item]


def cut(text: str, pattern: str) -> str:
    found = _regex(pattern).search(text)
    return (found[1 if found.re.groups else 0] or "").strip().removesuffix(":") if found else ""


def refine(texts: list[str], locator: Locator) -> list[str]:
    """The steps that work on text alone."""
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
    return [part for value in values for part in ([value] if value in linked else split_names(value))]


def _less(text: str, unwanted: str) -> str:
    if text.startswith(unwanted):
        return trim(text.removeprefix(unwanted).lstrip(" :："))
    before, _, after = text.rpartition(unwanted) if unwanted else ("", "", text)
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
    """The text that a cell's row starts with."""
    row = next(cell.iterancestors("tr"), None) if isinstance(cell, Element) else None
    return "" if row is None else label_of(row)


def _select(item: Item, xpath: str, document: Document) -> list[Item]:
    if (nearest := NEAREST_BEFORE.fullmatch(xpath)) and (
        row := next((each for each in pieces(item) if isinstance(each, Element)), None)
    ) is not None:
        return [
            each
            for each in [_nearest_before(nearest[1], str(row.tag), document).get(row)]
            if each is not None
        ]
    if xpath == LOOSE_TEXT:
        return [
            _Selected(each.text, each.owner, each.is_tail) for each in pieces(item) if isinstance(each, Text)
        ]
    selected: list[Item] = []
    for element in (piece for piece in pieces(item) if isinstance(piece, Element)):
        try:
            found = select(element, xpath, smart_strings=True)
        except etree.XPathError as error:  # a predicate is checked only when something reaches it
            raise PageError(f"The XPath {xpath!r} fails on this page: {error}.") from error
        for each in found if isinstance(found, list) else [found]:
            if isinstance(each, Element):
                selected.append(each)
                continue
            text = f"{each:.15g}" if isinstance(each, float) else as_text(each)
            if getattr(each, "attrname", "") in ("href", "src"):
                text = document.absolute(text.strip())
            if getattr(each, "is_text", False) or getattr(each, "is_tail", False):
                selected.append(_Selected(text, each.getparent(), each.is_tail))
            else:
                selected.append(_Selected(text, element, False))
    return selected


def _nearest_before(step: str, tag: str, document: Document) -> dict[Element, Element]:
    """For each element with this tag, the last before it that a step selects. XPath would search anew for
    each.
    """
    if (step, tag) not in document.views:
        headings, last, nearest = set(select(document.root, f"//{step}")), None, {}
        for element in document.body.iter(tag, step.partition("[")[0]):
            if element in headings:
                last = element
            elif last is not None:
                nearest[element] = last
        document.views[step, tag] = nearest
    found: dict[Element, Element] = document.views[step, tag]
    return found


def in_scripts(path: Path, scope: Scope, document: Document) -> list[Any]:
    """A record's own paths start at the record; others with the name of a source."""
    if scope.data is not None:
        return follow(scope.data, path)
    return follow(document.scripts.source(str(path[0])), path[1:])


def first_found(field: Field, scope: Scope, document: Document) -> list[Found]:
    """What a field's locators give when no evidence is weighed, as on the samples."""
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
