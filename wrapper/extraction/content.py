"""The main text as Markdown, without the site around it or inside it."""

import re
from collections.abc import Sequence
from copy import deepcopy
from functools import cache, lru_cache
from typing import Any

from lxml import etree

from wrapper.extraction.splitting import CJK
from wrapper.page.document import Document, Element, writable
from wrapper.page.items import BLOCKS, HEADINGS, UNSEEN, has_word
from wrapper.page.text import clean, image_address, is_hidden
from wrapper.template.rules import Content

NEVER_PROSE = tuple(
    UNSEEN | {"nav", "footer", "button", "select", "textarea", "input", "video", "audio", "object", "dialog"}
)
# What sites agree on calling the things that they put into an article.
FURNITURE = re.compile(
    r"(?:^|[\s_-])(?:ads?|advert\w*|adsbygoogle|sponsor(?:ed)?|promo|share|sharing|sharedaddy|social|related|recommend\w*"
    r"|newsletter|subscribe|breadcrumbs?|pagination|pager|toc|navbox|editsection|permalink|noprint|printfooter"
    r"|catlinks|disqus|comments)(?:$|[\s_-])"
)
MAX_FURNITURE_SHARE = 0.5  # a block with more of the text is the article, whatever it is called
MAX_HEADING_CHARS = 150  # a longer heading is a paragraph that a site builder made large
MAX_SPAN = 50
MAX_CELL_BLOCKS = 12  # a table with more in one cell lays out the page
PERMALINK_SIGNS = frozenset({"¶", "#", "§", "🔗"})
FILLER = re.compile("[\u200b\u2060\ufeff\u00ad]")
WIDE = rf"[{CJK[:-3]}\u3000-\u303f\uff00-\uffef]"  # Korean keeps its spaces
LINE_IN_CJK = re.compile(rf"\n(?<={WIDE}\n)[ \t\n]*(?={WIDE})")
BLANK_LINE = re.compile(r"(?:<br>\s*){2,}")
PREFORMATTED = re.compile(r"(?s)(<pre\b.*?</pre>)")
CODE = re.compile(r"(?s)((?<![\\`])(`+)(?!`).*?(?<!`)\2(?!`))")
# The converter keeps as HTML what Markdown can't say: emphasis that touches CJK punctuation, and indents.
AS_HTML = re.compile(r"(?<!\\)(?:</?(?:strong|em|del)>|&#(?:160|12288|819\d|820[0-2]);)")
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
        copy.tag, copy.tail = "div", None
        copy.attrib.clear()
    _remove_furniture(body, rule)
    return as_markdown(body, document)


def _size(element: Element) -> int:
    return len(etree.tostring(element, method="text", encoding="unicode", with_tail=False))


def _remove_furniture(body: Element, rule: Content) -> None:
    etree.strip_elements(body, *NEVER_PROSE, with_tail=False)
    marks, limit = set(rule.without), MAX_FURNITURE_SHARE * _size(body)
    unwanted = []
    for element in body.xpath(".//*[@class or @id or @style or @hidden][not(ancestor::pre)]"):
        classes, name = element.get("class"), element.get("id")
        known = (classes and f"{element.tag}.{classes}" in marks) or (
            name and f"{element.tag}#{name}" in marks
        )
        # An id is often made from a heading, and "Related work" is no furniture.
        called = (classes and is_called_furniture(classes)) or (
            name and element.tag == "div" and not classes and is_called_furniture(name)
        )
        if (known or called or is_hidden(element)) and _size(element) <= limit:
            unwanted.append(element)
    if rule.boilerplate:
        unwanted += [
            each for each in body.iter("p", "div") if len(each) < 4 and start_of(each) in rule.boilerplate
        ]
    for element in unwanted:
        element.tag = "unwanted"
    etree.strip_elements(body, "unwanted", with_tail=False)


def start_of(element: Element) -> str:
    return clean(etree.tostring(element, method="text", encoding="unicode", with_tail=False)[:400])[:80]


def as_markdown(body: Element, document: Document) -> str | None:
    """`body` is changed."""
    import turbohtml

    etree.strip_attributes(body, "title")
    _settle_links(body, document)
    for heading in body.iter(*HEADINGS):
        if _size(heading) > MAX_HEADING_CHARS and len(clean("".join(heading.itertext()))) > MAX_HEADING_CHARS:
            heading.tag = "p"
    for table in reversed(list(body.iter("table"))):
        _settle_table(table)
    parts = PREFORMATTED.split(
        FILLER.sub("", etree.tostring(body, method="html", encoding="unicode")).replace("\xa0", " ")
    )
    parts[::2] = [
        BLANK_LINE.sub("<p></p>", part if part.isascii() else LINE_IN_CJK.sub("", part))
        for part in parts[::2]
    ]
    markdown = turbohtml.parse("".join(parts)).to_markdown(_style())
    parts = CODE.split(markdown)
    parts[::3] = [BLANK_LINES.sub("\n\n", AS_HTML.sub("", part)) for part in parts[::3]]
    del parts[2::3]
    markdown = "".join(parts).strip()
    return markdown if has_word(markdown) else None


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
        elif document.base and not address.startswith("http"):
            link.set("href", writable(document.absolute(address)))
    for image in body.iter("img"):
        address = image_address(image)
        if address and image.get("width") not in ("0", "1"):
            image.set("src", writable(document.absolute(address)))
        else:
            image.tag = "span"


def _settle_table(table: Element) -> None:
    """A table that only lays things out becomes blocks. In another, spanning cells are filled out."""
    if table.find("tr") is None and table.find("*/tr") is None:
        return
    rows = table.xpath("tr | */tr")
    cells = [[cell for cell in row if cell.tag in ("td", "th")] for row in rows]
    inner = [sum(1 for each in cell.iter("p", "div", "li", "br")) for row in cells for cell in row]
    holds_blocks = next(table.iterdescendants("table", "pre", "h1", "h2", "h3"), None) is not None
    if (
        holds_blocks
        or max(map(len, cells), default=0) < 2
        or (max(inner) > MAX_CELL_BLOCKS and table.find(".//th") is None)
    ):
        for part in (
            table,
            *table.iterchildren("tbody", "thead", "tfoot", "caption"),
            *rows,
            *(c for row in cells for c in row),
        ):
            part.tag = "div"
        return
    for cell in (cell for row in cells for cell in row if len(cell)):  # a pipe table's cell is one line
        for block in cell.iterdescendants(*BLOCKS):
            block.tag, block.tail = "span", writable(f" {block.tail or ''}")
    owed: dict[int, int] = {}  # by column, the rows that a cell above still reaches into
    for row, own in zip(rows, cells):
        column = 0
        for cell in own:
            while owed.get(column):
                owed[column] -= 1
                cell.addprevious(row.makeelement("td"))
                column += 1
            across, down = (_span(cell, name) for name in ("colspan", "rowspan"))
            owed.update(dict.fromkeys(range(column, column + across), down - 1))
            for _ in range(across - 1):
                cell.addnext(row.makeelement("td"))
            column += across
        owed = {at: left - (at >= column) for at, left in owed.items() if left}


def _span(cell: Element, name: str) -> int:
    text = str(cell.attrib.pop(name, "")).strip()
    return min(max(int(text), 1), MAX_SPAN) if text.isdecimal() and len(text) < 6 else 1
