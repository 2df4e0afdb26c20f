"""What a page states about its subject in JSON-LD, microdata and meta tags, as one flat list."""

import re
from collections.abc import Iterator
from typing import NamedTuple

from wrapper.page.declared import SIDE_ITEMS, Item, main_items
from wrapper.page.linked_data import LinkedData
from wrapper.page.parse import Document
from wrapper.page.script_json import LINKED_DATA
from wrapper.page.trees import Element
from wrapper.page.visible_text import clean

# Items that describe the site, a part of the page or other pages.
SIDE_TYPES = re.compile(rf"{SIDE_ITEMS.pattern}|ItemList|^Review$|Person|VideoObject|FAQ")
# An inner item stands for one of its properties: an author for its name, an image for its address.
STANDS_FOR = ("text", "url", "contentUrl", "name", "value")
MAX_VALUES = 200  # of one property
TAG = re.compile(r"</?[a-zA-Z][^<>]*>")


class Statement(NamedTuple):
    syntax: str  # "json-ld", "microdata" or "meta"
    type: str  # of the outermost item, in lower case
    property: str  # in lower case, with a dot between steps: "offers.price"
    values: list[str]
    element: Element | None = None


def statements_in(document: Document) -> list[Statement]:
    return [*_linked_data(document), *_attributes(document)]


def _linked_data(document: Document) -> Iterator[Statement]:
    items = LinkedData(document.scripts.linked_blocks[0], document.base).items()
    for item in main_items([{"syntax": "json-ld"} | item for item in items], document):
        if not SIDE_TYPES.search(kind := next(iter(item["type"]), "")):
            yield from (
                Statement("json-ld", kind.lower(), *name) for name in _properties([item], is_inner=False)
            )


def _properties(items: list[Item], is_inner: bool) -> Iterator[tuple[str, list[str]]]:
    for name in dict.fromkeys(name for item in items for name in item["properties"]):
        values = [value for item in items for value in item["properties"].get(name, ())][:MAX_VALUES]
        if texts := [text for value in values for text in _texts(value, name)]:
            yield name.lower(), texts
        inner = [value for value in values if isinstance(value, dict)]
        if inner and not is_inner:
            yield from (
                (f"{name.lower()}.{step}", texts) for step, texts in _properties(inner, is_inner=True)
            )


def _texts(value: str | Item, name: str) -> Iterator[str]:
    if isinstance(value, str):
        yield from filter(None, [clean(TAG.sub(" ", value)) if "<" in value else value])
        return
    keys = ["itemListElement", *(key for key in STANDS_FOR if ("url" in key.lower()) == (name == "image"))]
    for part in next(filter(None, map(value["properties"].get, keys)), [])[:MAX_VALUES]:
        yield from _texts(part, name)


def _attributes(document: Document) -> Iterator[Statement]:
    """Microdata that readers see needs no statement: its `itemprop` names the element, as a class does."""
    for element in document.root.xpath("//meta[@content] | //*[@itemprop][@content or self::link]"):
        value = clean(element.get("content") or element.get("href") or "")
        if value and (name := element.get("itemprop")):
            scopes = [outer for outer in element.iterancestors() if outer.get("itemscope") is not None]
            outer = scopes[0].get("itemprop", "") if scopes else ""
            kind = scopes[0].get("itemtype", "").rpartition("/")[2] if scopes else ""
            path = outer if outer and name == "name" else f"{outer}.{name}".lstrip(".")
            if outer or not SIDE_TYPES.search(kind):
                yield Statement("microdata", kind.lower(), path.lower(), [value], element)
        if value and (name := element.get("property") or element.get("name")):
            yield Statement("meta", "", name.lower(), [value], element)


def types_in(document: Document) -> list[str]:
    """The types of all that the page marks up, in lower case."""
    stated = document.root.xpath(
        "//@itemtype | //@typeof | //meta[@property='og:type']/@content", smart_strings=False
    )
    return [re.split("[/:]", name)[-1].lower() for name in (*document.scripts.source(LINKED_DATA), *stated)]
