"""The main text as Markdown, without the site around it or inside it."""

import re
from collections.abc import Callable, Sequence
from copy import deepcopy
from functools import cache, lru_cache
from typing import Any

from lxml import etree

from wrapper.content.anchors import AnchoredText, Anchors, id_of, page_title, terms_in
from wrapper.content.code_blocks import settle_code
from wrapper.content.figures import is_tracker, settle_figures
from wrapper.content.formulas import Formulas
from wrapper.content.markdown_tables import settle_table
from wrapper.content.raised_text import settle_raised_text
from wrapper.content.side_blocks import settle_definitions, settle_notes
from wrapper.model.rules import Content
from wrapper.page.items import HEADINGS, UNSEEN, has_word
from wrapper.page.parse import Document, writable
from wrapper.page.spelling import CJK
from wrapper.page.trees import Element, whole_text
from wrapper.page.visible_text import (
    HIDING_STYLE,
    clean,
    image_address,
    is_folded,
    is_hidden,
    is_hiding_class,
)

NEVER_PROSE = tuple(
    UNSEEN | {"nav", "footer", "button", "select", "textarea", "input", "video", "audio", "object", "dialog"}
)
# What sites agree on calling the things that they put into an article.
FURNITURE = re.compile(
    r"(?:^|[\s_-])(?:ads?|advert\w*|adsbygoogle|sponsor(?:ed)?|promo|share|sharing|social|related|recommend\w*"
    r"|newsletter|subscribe|breadcrumbs?|pagination|pager|toc|permalink|noprint|disqus|comments)(?:$|[\s_-])"
)
MAX_FURNITURE_SHARE = 0.5  # a block with more of the text is the article, whatever it is called
MAX_HEADING_CHARS = 150  # a longer heading is a paragraph that a site builder made large
PERMALINK_SIGNS = frozenset({"¶", "#", "§", "🔗"})
FILLERS = "\u200b\u2060\ufeff\u00ad"
WIDE = rf"[{CJK[:-3]}\u3000-\u303f\uff00-\uffef]"  # Korean keeps its spaces
LINE_IN_CJK = re.compile(rf"\n(?<={WIDE}\n)[ \t\n]*(?={WIDE})")
# Each of these starts with plain characters, which `re` finds many times faster than a group or a look back.
BLANK_LINE = re.compile(r"<br>\s*(?:<br>\s*)+")
PREFORMATTED = re.compile(r"(?s)(<pre\b.*?</pre>)")
CODE = re.compile(r"(?s)(`(?<![\\`]`)(`*+).*?(?<!`)`\2(?!`))")
# The converter keeps as HTML what Markdown can't say: emphasis that touches CJK punctuation, and indents.
AS_HTML = re.compile(r"(?<!\\)(?:</?(?:strong|em)>|&#(?:160|12288|819\d|820[0-2]);)")
STRUCK = re.compile(r"(?<!\\)</?del>")
EMPTY_LINK = re.compile(r"\[(?<![!\\]\[)\]\([^()\s]*\)")  # it held an icon
BLANK_LINES = re.compile(r"\n(?:[ \u3000\xa0\\]*\n)+")


def furniture_marks(element: Element) -> list[str]:
    return [
        f"{element.tag!s}{sign}{name}"
        for sign, key in ((".", "class"), ("#", "id"))
        if (name := element.get(key))
    ]


@lru_cache(maxsize=4096)
def is_called_furniture(name: str) -> bool:
    return bool(FURNITURE.search(re.sub(r"(?<=[a-z])(?=[A-Z])", "-", name).lower()))


def read_content(blocks: Sequence[Element], rule: Content, document: Document) -> str | None:
    body = etree.Element("div")
    for block in blocks:
        body.append(copy := deepcopy(block))
        for heading, copied in zip(block.iter(*HEADINGS), copy.iter(*HEADINGS)):
            copied.set("id", writable(id_of(heading)))
        copy.tag, copy.tail = "div", None
        copy.attrib.clear()
    formulas = settle_parts(body, document)
    _remove_furniture(body, rule)
    settle_notes(body)
    terms = terms_in(body)
    settle_definitions(body)
    headings = [
        (formulas.restored(whole_text(element)), element.get("id", "")) for element in body.iter(*HEADINGS)
    ]
    return as_markdown(body, document, formulas, Anchors(page_title(document), headings, terms))


def settle_parts(body: Element, document: Document) -> Formulas:
    """Formulas, code and figures are read first, since parts of them are hidden or lie in scripts."""
    formulas = Formulas()
    formulas.take(body, document)
    settle_code(body)
    settle_figures(body)
    return formulas


def _size(element: Element) -> int:
    return len(whole_text(element))


def _having(body: Element, attribute: str, is_chosen: Callable[[str], object]) -> list[Element]:
    """Each value is judged once, and only the elements of the chosen ones are looked at."""
    values = _xpath(f"descendant::*/@{attribute}")(body)
    if chosen := set(filter(is_chosen, set(values))):
        elements = _xpath(f"descendant::*[@{attribute}]")(body)
        return [element for element, value in zip(elements, values) if value in chosen]
    return []


@cache
def _xpath(path: str) -> etree.XPath:
    return etree.XPath(path, smart_strings=False)


def _remove_furniture(body: Element, rule: Content) -> None:
    etree.strip_elements(body, *NEVER_PROSE, with_tail=False)
    marks, limit = set(rule.without), MAX_FURNITURE_SHARE * _size(body)
    names = {re.split("[.#]", mark, maxsplit=1)[-1] for mark in marks}

    def is_furniture(element: Element) -> bool:
        # An id is often made from a heading, and "Related work" is no furniture.
        name = element.get("class") or (element.get("id", "") if element.tag == "div" else "")
        is_known = not marks.isdisjoint(furniture_marks(element))
        is_suspect = is_known or is_called_furniture(name) or _is_out_of_sight(element)
        if not is_suspect:
            return False
        is_code = next(element.iterancestors("pre"), None) is not None
        return not is_code and _size(element) <= limit

    def names_furniture(name: str) -> bool:
        return name in names or is_called_furniture(name)

    suspects = [
        *_having(body, "class", lambda name: names_furniture(name) or is_hiding_class(name)),
        *_having(body, "id", names_furniture),
        *_having(body, "style", HIDING_STYLE.search),
        *_having(body, "hidden", lambda _: True),
    ]
    unwanted = list(filter(is_furniture, suspects))
    if rule.boilerplate:
        unwanted += [
            element
            for element in body.iter("p", "div")
            if len(element) < 4 and start_of(element) in rule.boilerplate
        ]
    for element in unwanted:
        element.tag = "unwanted"
    etree.strip_elements(body, "unwanted", with_tail=False)


def start_of(element: Element) -> str:
    return clean(whole_text(element)[:400])[:80]


def as_markdown(body: Element, document: Document, formulas: Formulas, outline: Anchors) -> str | None:
    """`body` is changed."""
    import turbohtml

    etree.strip_attributes(body, "title", "style", "id")
    _settle_links(body, document)
    settle_raised_text(body)
    for heading in body.iter(*HEADINGS):
        if _size(heading) > MAX_HEADING_CHARS and len(clean("".join(heading.itertext()))) > MAX_HEADING_CHARS:
            heading.tag = "p"
    for table in reversed(list(body.iter("table"))):
        settle_table(table)
    html = etree.tostring(body, method="html", encoding="unicode").replace("\xa0", " ")
    for filler in FILLERS:
        html = html.replace(filler, "")
    parts = PREFORMATTED.split(html)
    parts[::2] = [
        BLANK_LINE.sub("<p></p>", part if part.isascii() else LINE_IN_CJK.sub("", part))
        for part in parts[::2]
    ]
    parts = CODE.split(turbohtml.parse("".join(parts)).to_markdown(_style()))
    parts[::3] = [BLANK_LINES.sub("\n\n", _without_html(part)) for part in parts[::3]]
    del parts[2::3]
    markdown = AnchoredText(formulas.restored("".join(parts)).strip())
    markdown.outline = outline
    return markdown if has_word(markdown) else None


def _without_html(markdown: str) -> str:
    markdown = STRUCK.sub("~~", EMPTY_LINK.sub("", markdown))
    return AS_HTML.sub("", markdown) if "<" in markdown or "&#" in markdown else markdown


@cache
def _style() -> Any:
    from turbohtml import Markdown

    return Markdown(tables=Markdown.Tables(cell_blocks="text"))


def _settle_links(body: Element, document: Document) -> None:
    for link in body.iter("a"):
        address = link.get("href", "").strip()
        if not len(link) and (link.text or "").strip() in PERMALINK_SIGNS:
            link.text = None
        if not address or address.lower().startswith("javascript:") or not (len(link) or link.text):
            link.tag = "span"
        elif (absolute := document.absolute(address)) != link.get("href"):
            link.set("href", writable(absolute))
    for image in body.iter("img"):
        address = image_address(image)
        if address and not is_tracker(image):
            image.set("src", writable(document.absolute(address)))
        else:
            image.tag = "span"


def _is_out_of_sight(element: Element) -> bool:
    return is_hidden(element) and not is_folded(element)
