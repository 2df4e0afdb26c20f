"""The metadata that a page declares, and five facts drawn from it or from the page itself."""

import re
from collections.abc import Callable, Iterator
from copy import deepcopy
from itertools import chain
from typing import Any

from wrapper.content.figures import settle_figures
from wrapper.page.declared import MAIN_HEADINGS, Item, declared_items, main_items
from wrapper.page.parse import Document
from wrapper.page.visible_text import attribute_of, clean, text_of
from wrapper.values.patterns import YEAR_FIRST

DATE_IN_TEXT = re.compile(rf"{YEAR_FIRST}(?:[ T]?\d\d?:\d\d(?::\d\d)?)?")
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

# What is left of a reference to an item that the page doesn't declare.
DANGLING = {
    "author": re.compile(r"https?:|[#/]|_:"),
    "image": re.compile(r"_:|(?:[^#]*/[^#./]*|[^#]*\.html?)?#"),
}


def metadata_of(document: Document, warn: Callable[[str], None]) -> dict[str, Any]:
    items = declared_items(document, warn)
    main = main_items(items, document)
    return {name: _fact(name, main, document) for name in DECLARED} | {"items": items}


def _fact(name: str, items: list[Item], document: Document) -> dict[str, str] | None:
    found = (source for source in _sources(name, items, document) if source[0])
    if name in DANGLING:
        found = (entry for entry in found if not DANGLING[name].match(entry[0]))
    value, source = _shown_title(list(found), document) if name == "title" else next(found, ("", ""))
    if name == "language":
        value = value.replace("_", "-")
    if not value:
        return None
    return {"value": document.absolute(value) if name == "image" else value, "source": source}


def _shown_title(titles: list[tuple[str, str]], document: Document) -> tuple[str, str]:
    """Some sites declare a description as the headline, so a declared title that readers see comes first."""
    shown = " ".join(map(text_of, document.root.xpath("//h1 | head/title")))
    seen = (title for title in titles if title[1] != "page" and title[0] in shown)
    return next(chain(seen, titles), ("", ""))


def _sources(name: str, items: list[Item], document: Document) -> Iterator[tuple[str, str]]:
    for item in items:
        for values in filter(None, map(item["properties"].get, DECLARED[name])):
            inner = ("contentUrl", "url") if name == "image" else ("name",)
            texts = [_text_in(value, inner) for value in values]
            if name in DANGLING:
                texts = [text for text in texts if not DANGLING[name].match(text)] or [""]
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
        yield from map(text_of, [*root.xpath(MAIN_HEADINGS), *root.iterfind("head/title")])
    elif name == "language":
        yield from (root.get(attribute, "").strip() for attribute in ("lang", "xml:lang"))
        text = text_of(document.body)[:LANGUAGE_CHARS]
        counts = {code: len(script.findall(text)) for code, script in SCRIPTS.items()}
        if (total := sum(counts.values())) > MIN_CJK_SHARE * len(text):
            yield from (code for code, count in counts.items() if count > MIN_SCRIPT_SHARE * total)
    elif name == "image":
        for block in map(deepcopy, root.xpath("(//article | //main)[.//img]")):
            settle_figures(block)
            yield from (
                attribute_of(image, "src", document) for image in block.xpath(".//img[not(@width < 100)]")
            )
    elif name == "published":
        yield from root.xpath("//time/@datetime", smart_strings=False)
        for element in root.xpath(
            "//time | //*[contains(@class, 'date') or contains(@class, 'time')][not(ancestor::li)]"
        ):
            yield from DATE_IN_TEXT.findall(text_of(element))[:1]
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


def _text_in(value: str | Item, keys: tuple[str, ...]) -> str:
    """Return a text as it is, and of an item the first text under these keys."""
    if isinstance(value, str):
        return value
    inner = [found for key in keys for found in value["properties"].get(key, ())]
    return next((text for text in inner if isinstance(text, str)), "")
