"""The items that a page declares in JSON-LD, microdata, RDFa, microformats and Open Graph."""

import re
from collections.abc import Callable, Iterator
from typing import Any

from wrapper.page.linked_data import LinkedData, short_name
from wrapper.page.microformats import microformats_in
from wrapper.page.parse import Document
from wrapper.page.script_json import EVERY, as_text, follow
from wrapper.page.spelling import letters
from wrapper.page.visible_text import attribute_of, clean, text_of

MAIN_HEADINGS = "//h1[not(ancestor::nav or ancestor::header[not(ancestor::article or ancestor::main)])]"
SYNTAXES = ("json-ld", "microdata", "rdfa", "microformats", "opengraph")
# Items that describe the site or a part of the page, not what the page is about.
SIDE_ITEMS = re.compile(
    r"(?i)WebSite|Organization|Breadcrumb|ListItem|ImageObject|SiteNav|SearchAction|Rating|^WP|card$|Comment"
    r"|^h-(?:adr|geo|cite|org)$"
)

# These are the subject of a page in a directory. Far more often they are the site's owner.
BUSINESS = re.compile(
    r"Corporation|Store$|Business$|Shop$|Agency$|Agent$|Service$|Dealer$|^NGO$|^Brand$|University$"
)

Item = dict[str, Any]  # {"syntax", "type", "properties"}; each property is a list of texts and items
Warn = Callable[[str], None]


def declared_items(document: Document, warn: Warn = lambda message: None) -> list[Item]:
    """A block that can't be read costs only itself, and is told to `warn`."""
    items: list[Item] = []
    for syntax, read in zip(SYNTAXES, (_json_ld, _microdata, _rdfa, _microformats, _open_graph)):
        try:
            items += [{"syntax": syntax} | item for item in read(document, warn)]
        except Exception as error:  # the libraries raise anything on odd markup
            warn(f"The page's {syntax} could not be read: {error}.")
    return items


def main_items(items: list[Item], document: Document) -> list[Item]:
    """The items that may be the page's subject, the likeliest first."""
    main = []
    for item in items:
        inner = [entity for entity in item["properties"].get("mainEntity", ()) if isinstance(entity, dict)]
        if len(inner) == 1 and "FAQPage" not in item["type"]:  # several are a list, such as questions
            main.append({"syntax": item["syntax"]} | inner[0])
        if item["syntax"] != "opengraph" and any(map(SIDE_ITEMS.search, item["type"])):
            continue
        if not any(map(BUSINESS.search, item["type"])) or _is_heading(item, document):
            main.append(item)
    return sorted(
        main, key=lambda item: (SYNTAXES.index(item["syntax"]), bool({"WebPage", "Person"} & {*item["type"]}))
    )


def _is_heading(item: Item, document: Document) -> bool:
    headings = document.root.xpath(MAIN_HEADINGS)[:1]
    names = [letters(name) for name in item["properties"].get("name", ()) if isinstance(name, str) and name]
    return any(letters(text_of(heading)).startswith(name) for heading in headings for name in names)


def _json_ld(document: Document, warn: Warn) -> Iterator[Item]:
    blocks, errors = document.scripts.linked_blocks
    for error in errors:
        warn(f"A JSON-LD block is malformed, and was passed over: {error}.")
    return LinkedData(blocks, document.base).items()


def _nested(value: Any) -> Any:
    if isinstance(value, dict) and ("properties" in value or "type" in value):
        properties = value.get("properties", {}).items()
        return {
            "type": [short_name(as_text(kind)) for kind in follow(value.get("type"), [EVERY])],
            "properties": {name: list(map(_nested, follow(values, [EVERY]))) for name, values in properties},
        }
    return clean(as_text(value.get("value", "") if isinstance(value, dict) else value))


def _microdata(document: Document, _: Warn) -> Iterator[Item]:
    """The source is parsed anew: writing our tree out as HTML would escape the addresses in it."""
    if document.root.xpath("boolean(//@itemscope)"):
        from extruct.w3cmicrodata import MicrodataExtractor
        from lxml import html

        parser = html.HTMLParser(encoding="utf-8", huge_tree=True)
        root = html.document_fromstring(document.html.encode("utf-8", "replace"), parser)
        found = MicrodataExtractor().extract_items(root, document.base or None)
        yield from (_nested({"type": []} | item) for item in found)


def _rdfa(document: Document, _: Warn) -> Iterator[Item]:
    """Read as written: an RDFa processor drops each property whose prefix the page didn't declare."""
    items: dict[object, Item] = {}
    tops = []
    for element in document.root.xpath("//body//*[@typeof or @property] | //body[@typeof]"):
        outer = next((outer for outer in element.iterancestors() if outer in items), None)
        value: Any = None
        if element.get("typeof") is not None:
            value = items[element] = {
                "type": list(map(short_name, element.get("typeof").split())),
                "properties": {},
            }
        relation = "" if value is None else element.get("rel", "")
        names = (element.get("property") or relation).split()
        if value is None:
            stated = next((name for name in ("content", "datetime", "href", "src") if element.get(name)), "")
            value = attribute_of(element, stated, document) if stated else text_of(element)
        if names and outer is None and element not in items:
            of_the_page = items.setdefault(None, {"type": [], "properties": {}})
            if not of_the_page["properties"]:
                tops.append(of_the_page)
        if names and (outer is not None or element not in items):
            for name in names:
                items[outer]["properties"].setdefault(short_name(name), []).append(value)
        elif element in items:
            tops.append(value)
    return iter(tops)


def _microformats(document: Document, _: Warn) -> Iterator[Item]:
    return map(_nested, microformats_in(document))


def _open_graph(document: Document, _: Warn) -> Iterator[Item]:
    properties: dict[str, list[str]] = {}
    for meta in document.root.iter("meta"):
        name = meta.get("property") or meta.get("name") or ""
        if re.match(r"(?:og|article|book|music|product|profile|video):", name) and (
            content := clean(meta.get("content", ""))
        ):
            properties.setdefault(name, []).append(content)
    if properties:
        yield {"type": properties.get("og:type", []), "properties": properties}
