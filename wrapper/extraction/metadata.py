"""The metadata that a page declares, and five facts drawn from it or from the page itself."""

import json
import re
from collections.abc import Callable, Iterator
from copy import deepcopy
from html import unescape
from itertools import chain
from typing import Any

from lxml import etree

from wrapper.extraction.result import Result
from wrapper.extraction.value_types import DATE_IN_TEXT
from wrapper.page.parse import Document
from wrapper.page.script_json import EVERY, as_text, follow
from wrapper.page.visible_text import attribute_of, clean, text_of

SYNTAXES = ("json-ld", "microdata", "rdfa", "microformats", "opengraph")
MICROFORMAT = re.compile(
    r"(?:^|\s)(?:h-(?:card|entry|event|feed|product|recipe|review)|hentry|hrecipe|hreview|hproduct|vcard|vevent)(?:\s|$)"
)
# Items that describe the site or a part of the page, not what the page is about.
SIDE_ITEMS = re.compile(
    r"(?i)WebSite|Organization|Breadcrumb|ListItem|ImageObject|SiteNav|SearchAction|Rating|^WP|card$|Comment"
)
DECLARED = {
    "title": ("headline", "name", "og:title", "itemreviewed"),
    "author": ("author", "creator", "article:author"),
    "published": ("datePublished", "published", "uploadDate", "datePosted", "article:published_time"),
    "image": ("image", "photo", "thumbnailUrl", "og:image"),
    "language": ("inLanguage", "og:locale"),
}
META_NAMES = {
    "title": ("twitter:title", "dc.title"),
    "author": ("author", "dc.creator"),
    "published": ("date", "pubdate", "publishdate", "dc.date"),
    "image": ("twitter:image",),
    "language": ("dc.language", "content-language"),
}
MAX_BYLINE_CHARS = 80
BYLINE_TEXTS = 5  # after the heading; a later date is more likely the subject's
# Japanese and Korean have Han characters too, so their own scripts are asked for first.
SCRIPTS = {
    "ja": re.compile("[\u3040-\u30ff]"),
    "ko": re.compile("[\uac00-\ud7af]"),
    "zh": re.compile("[\u4e00-\u9fff]"),
}
LANGUAGE_CHARS = 5000
MIN_CJK_SHARE, MIN_SCRIPT_SHARE = 0.2, 0.1  # of the text, and of its CJK characters; less is a quotation

Item = dict[str, Any]  # {"syntax", "type", "properties"}; each property is a list of texts and items


def add_metadata(result: Result, document: Document) -> Result:
    items: list[Item] = []
    for syntax, read in zip(SYNTAXES, (_json_ld, _microdata, _rdfa, _microformats, _open_graph)):
        try:
            items += [{"syntax": syntax} | item for item in read(document, result)]
        except (
            Exception
        ) as error:  # the libraries raise anything on odd markup, and it must cost only its own kind
            result.warn("metadata", f"The page's {syntax} could not be read: {error}.")
    result.metadata = {name: _fact(name, items, document) for name in DECLARED} | {"items": items}
    return result


def _short(name: str) -> str:
    return re.split(r"[/#:]", name.rstrip("/"))[-1]


def _item(kinds: Any, properties: dict[str, Any], convert: Callable[[Any], Any]) -> Item:
    values = {name: [convert(each) for each in follow(value, [EVERY])] for name, value in properties.items()}
    return {"type": [_short(as_text(kind)) for kind in follow(kinds, [EVERY])], "properties": values}


def _linked(value: Any, by_id: dict[str, Any], depth: int = 0) -> Any:
    """JSON-LD, with references to other items filled in."""
    if not isinstance(value, dict):
        return clean(unescape(as_text(value)))
    if set(value) == {"@id"}:
        if depth > 2 or as_text(value["@id"]) not in by_id:
            return as_text(value["@id"])
        value = by_id[value["@id"]]
    if "@value" in value:
        return _linked(value["@value"], by_id)
    properties = {_short(name): each for name, each in value.items() if not name.startswith("@")}
    return _item(value.get("@type"), properties, lambda each: _linked(each, by_id, depth + 1))


def _json_ld(document: Document, result: Result) -> Iterator[Item]:
    found: list[Any] = []
    for script in document.root.iter("script"):
        text = (
            re.sub(r"^[\s/*]*<!(?:--|\[CDATA\[)[\s*/]*|[\s/*]*(?:--|\]\])>[\s*/]*$", "", script.text or "")
            .strip()
            .rstrip(";")
        )
        if "ld+json" not in script.get("type", "").lower() or not text:
            continue
        try:
            data = json.loads(unescape(text) if '"' not in text else text, strict=False, parse_float=str)
        except (ValueError, RecursionError) as error:
            result.warn("metadata", f"A JSON-LD block is malformed, and was passed over: {error}.")
            continue
        found += [item for top in follow(data, [EVERY]) for item in follow(top, ["@graph", EVERY]) or [top]]
    found = [item for item in found if isinstance(item, dict) and set(item) - {"@id", "@value"}]
    by_id = {as_text(item["@id"]): item for item in found if "@id" in item}
    return (item for each in found if isinstance(item := _linked(each, by_id), dict))


def _nested(value: Any) -> Any:
    if isinstance(value, dict) and ("properties" in value or "type" in value):
        return _item(value.get("type"), value.get("properties", {}), _nested)
    return clean(as_text(value.get("value", "") if isinstance(value, dict) else value))


def _microdata(document: Document, _: Result) -> Iterator[Item]:
    if document.root.xpath("boolean(//@itemscope)"):
        from extruct.w3cmicrodata import MicrodataExtractor

        found = MicrodataExtractor().extract(_cleaned(document), base_url=document.base or None)
        yield from (_nested({"type": []} | each) for each in found)


def _cleaned(document: Document) -> str:
    root = deepcopy(document.root)
    etree.strip_elements(root, "script", "style", with_tail=False)
    return etree.tostring(root, method="html", encoding="unicode")


def _rdfa(document: Document, _: Result) -> Iterator[Item]:
    """Read as written: an RDFa processor drops each property whose prefix the page didn't declare."""
    items: dict[object, Item] = {}
    tops = []
    for element in document.root.xpath("//body//*[@typeof or @property] | //body[@typeof]"):
        outer = next((each for each in element.iterancestors() if each in items), None)
        value: Any = None
        if element.get("typeof") is not None:
            value = items[element] = {
                "type": list(map(_short, element.get("typeof").split())),
                "properties": {},
            }
        names = (element.get("property") or element.get("rel", "") * (value is not None)).split()
        if value is None:
            stated = next((name for name in ("content", "datetime", "href", "src") if element.get(name)), "")
            value = attribute_of(element, stated, document) if stated else text_of(element)
        if names and outer is None and element not in items:
            tops += [items.setdefault(None, {"type": [], "properties": {}})] * (
                None not in items or not items[None]["properties"]
            )
        if names and (outer is not None or element not in items):
            for name in names:
                items[outer]["properties"].setdefault(_short(name), []).append(value)
        elif element in items:
            tops.append(value)
    return iter(tops)


def _microformats(document: Document, _: Result) -> Iterator[Item]:
    if any(map(MICROFORMAT.search, set(document.root.xpath("//@class")))):
        from extruct.microformat import MicroformatExtractor

        pending = list(MicroformatExtractor().extract(_cleaned(document), base_url=document.base or None))
        for each in pending:
            pending += each.get("children", [])
            yield _nested(each)


def _open_graph(document: Document, _: Result) -> Iterator[Item]:
    properties: dict[str, list[str]] = {}
    for meta in document.root.iter("meta"):
        name = meta.get("property") or meta.get("name") or ""
        if re.match(r"(?:og|article|book|music|product|profile|video):", name) and (
            content := clean(meta.get("content", ""))
        ):
            properties.setdefault(name, []).append(content)
    if properties:
        yield {"type": properties.get("og:type", []), "properties": properties}


def _fact(name: str, items: list[Item], document: Document) -> dict[str, str] | None:
    found = (each for each in _sources(name, items, document) if each[0])
    if name == "author":
        found = (each for each in found if not each[0].startswith("http"))
    value, source = _shown_title(list(found), document) if name == "title" else next(found, ("", ""))
    if name == "language":
        value = value.replace("_", "-")
    return (
        {"value": document.absolute(value) if name == "image" else value, "source": source} if value else None
    )


def _shown_title(titles: list[tuple[str, str]], document: Document) -> tuple[str, str]:
    """Some sites declare a description as the headline, so a declared title that readers see comes first."""
    shown = " ".join(map(text_of, document.root.xpath("//h1 | head/title")))
    seen = (each for each in titles if each[1] != "page" and each[0] in shown)
    return next(chain(seen, titles), ("", ""))


def _sources(name: str, items: list[Item], document: Document) -> Iterator[tuple[str, str]]:
    main = [
        item
        for item in items
        if not any(map(SIDE_ITEMS.search, item["type"])) or item["syntax"] == "opengraph"
    ]
    for item in sorted(
        main, key=lambda item: (SYNTAXES.index(item["syntax"]), bool({"WebPage", "Person"} & {*item["type"]}))
    ):
        for values in filter(None, map(item["properties"].get, DECLARED[name])):
            inner = ("url", "contentUrl") if name == "image" else ("name",)
            texts = [
                each
                if isinstance(each, str)
                else next(
                    (t for key in inner for t in each["properties"].get(key, ()) if isinstance(t, str)), ""
                )
                for each in values
            ]
            yield (
                ", ".join(dict.fromkeys(filter(None, texts))) if name == "author" else texts[0],
                item["syntax"],
            )
    for meta in document.root.iter("meta"):
        if (meta.get("name") or meta.get("http-equiv") or "").lower() in META_NAMES[name]:
            yield clean(meta.get("content", "")), "meta"
    yield from ((value, "page") for value in _on_the_page(name, document))


def _on_the_page(name: str, document: Document) -> Iterator[str]:
    root = document.root
    if name == "title":
        yield from map(
            text_of,
            [
                *root.xpath(
                    "//h1[not(ancestor::nav or ancestor::header[not(ancestor::article or ancestor::main)])]"
                ),
                *root.iterfind("head/title"),
            ],
        )
    elif name == "language":
        yield from (root.get(attribute, "").strip() for attribute in ("lang", "xml:lang"))
        text = text_of(document.body)[:LANGUAGE_CHARS]
        counts = {code: len(script.findall(text)) for code, script in SCRIPTS.items()}
        if (total := sum(counts.values())) > MIN_CJK_SHARE * len(text):
            yield from (code for code, count in counts.items() if count > MIN_SCRIPT_SHARE * total)
    elif name == "image":
        yield from (
            attribute_of(each, "src", document)
            for each in root.xpath("(//article | //main)//img[not(@width < 100)]")
        )
    elif name == "published":
        yield from root.xpath("//time/@datetime", smart_strings=False)
        for each in root.xpath(
            "//time | //*[contains(@class, 'date') or contains(@class, 'time')][not(ancestor::li)]"
        ):
            yield from DATE_IN_TEXT.findall(text_of(each))[:1]
        for text in root.xpath(
            f"(//h1)[1]/following::text()[normalize-space()][position() <= {BYLINE_TEXTS}]"
        ):
            if len(line := clean(text)) <= MAX_BYLINE_CHARS:
                yield from DATE_IN_TEXT.findall(line)[:1]
    else:
        bylines = root.xpath(
            "//*[@rel='author' or contains(@class, 'author') or contains(@class, 'byline')]"
            "[not(ancestor::li)]"
        )
        yield from (
            re.sub(r"(?i)^(?:by |作者[:：]\s*)", "", text)
            for text in map(text_of, bylines)
            if len(text) <= MAX_BYLINE_CHARS
        )
