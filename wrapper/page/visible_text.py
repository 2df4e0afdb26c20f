"""The text that a reader sees, and the data that attributes carry."""

import re
from collections.abc import Callable, Iterator
from functools import lru_cache
from itertools import islice

from lxml import etree

from wrapper.page.items import BLOCKS, UNSEEN, Item, Run, Text, has_word, pieces
from wrapper.page.parse import Document
from wrapper.page.trees import Element, whole_text

# Joiners (U+200C, U+200D) stay: they change how Persian, Indic scripts and emoji read.
INVISIBLE = re.compile("[\u200b\u2060\ufeff\u00ad\x00-\x08\x0e-\x1b\x7f-\x9f]")
HIDING_STYLE = re.compile(r"display\s*:\s*none|visibility\s*:\s*hidden", re.I)
# Class names that CSS frameworks and site generators agree on. With a breakpoint beside it
# ("hidden md:block", "d-none d-md-block") the element is shown on a desktop.
HIDING_CLASS = re.compile(
    r"(?:^|\s)(?:hidden|hide|d-none|sr-only|visually-?hidden|screen-reader-text|headerlink)(?:\s|$)"
)
SHOWN_WHEN_WIDE = re.compile(r"\b(?:sm|md|lg|xl)[:-](?:block|flex|inline|grid|table)")
NOT_READ = UNSEEN | {"select", "textarea"}
MAY_BE_APPENDED = frozenset({"sup", "button", "a", "span"})
LAZY_SOURCES = ("data-src", "data-original", "data-lazy-src", "data-lazy", "data-actualsrc", "data-url")
BACKGROUND = re.compile(r"""(?i)background(?:-image)?\s*:[^;]*?url\(\s*(["']?)(.+?)\1\s*\)""")
PLACEHOLDER = re.compile(r"^data:|(?:blank|spacer|placeholder|loading|pixel|transparent|lazy)[^/]*$", re.I)
MAX_PRICE_CHARS = 60  # an old and a new price with a few words; a longer text is left as it stands
DIGIT, SEVERAL_DIGITS = re.compile(r"\d"), re.compile(r"\d\D*\d")
STRUCK_STYLE = re.compile(r"(?i)line-?through|strike|(?:old|was)[-_]?price|price[-_]*(?:old|was)")
CENTS_CLASS = re.compile(r"(?i)(?<![a-z])(?:cents?|pence|fraction|decimals?)(?![a-z])")
PRICE_SIGN = re.compile(r"(?i)[$€£¥￥₹]|price|\b(?:eur|usd|chf|kr|zł)\b")
FOOTNOTE_MARK = re.compile(r"[\[［][^\[\]]{1,20}[\]］]|[*†‡※]+\d{0,2}|注\d{0,2}")
MORE = re.compile(
    r"(?i)\W*(?:(?:(?:see|show|read|view) )?(?:\d+ )?(?:more|all|less)"
    r"|mehr(?: lesen| anzeigen)?|weiterlesen|lire la suite|(?:voir )?plus"
    r"|(?:ver )?m(?:ás|ais)|ещ[её]"
    r"|(?:查看|显示|展开|阅读)?(?:更多|全部|详情|全文)|展开|收起|もっと見る|続きを読む|詳細|더보기)\W*"
)
ELLIPSIS = re.compile(r"\s*(?:…+|\.{3,})\s*$")
MAX_CONTROL_CHARS = 24
BUTTON_CLASS = re.compile(r"(?i)(?<![a-z])(?:btn|button|follow)(?![a-z])")
# An address runs to the next white space, commas and all. If it ends in a comma, it has no descriptors.
SRCSET_ENTRY = re.compile(r"([^\s,]\S*+)(?:(?<=,)|([^,]*))", re.ASCII)
SRCSET_SIZE = re.compile(r"(?<!\S)((?:\d+(?:\.\d+)?|\.\d+)(?:[eE][-+]?\d+)?)([wx])(?!\S)")


def clean(text: str) -> str:
    text = " ".join(text.split())
    return text if text.isprintable() else " ".join(INVISIBLE.sub("", text).split())


@lru_cache(maxsize=4096)
def is_hiding_class(classes: str) -> bool:
    return bool(HIDING_CLASS.search(classes)) and not SHOWN_WHEN_WIDE.search(classes)


def is_hidden(element: Element) -> bool:
    for name in element.keys():  # noqa: SIM118 (an element is no dict)
        if name == "class":
            if is_hiding_class(element.get(name)):
                return True
        elif name == "hidden" or (name == "style" and HIDING_STYLE.search(element.get("style", ""))):
            return True
    return False


def is_footnote(element: Element) -> bool:
    """A raised [3] or *, or a raised number that leads to a note on the same page."""
    if element.tag != "sup":
        return False
    link = next(element.iter("a"), element.getparent())
    leads_down = link is not None and link.get("href", "").startswith("#")
    return leads_down or bool(FOOTNOTE_MARK.fullmatch(whole_text(element).strip()))


def is_button(element: Element) -> bool:
    """One that shows a number is data too, and so is a tag that is drawn as a button but leads to a page."""
    if element.tag != "button" and element.get("role") != "button":
        leads_on = not element.get("href", "#").startswith(("#", "javascript:"))
        if leads_on or not _is_button_class(element.get("class") or ""):
            return False
    return not DIGIT.search(whole_text(element))


@lru_cache(maxsize=4096)
def _is_button_class(classes: str) -> bool:
    return bool(BUTTON_CLASS.search(classes))


def _is_more_link(element: Element) -> bool:
    """Is it a "Read more" that unfolds text on this page?"""
    if (
        element.tag == "span"
        and not element.attrib
        or not element.get("href", "#").startswith(("#", "javascript:"))
    ):
        return False
    text = element.text or ""
    return len(text) <= MAX_CONTROL_CHARS and not len(element) and bool(MORE.fullmatch(text.strip()))


def is_folded(hidden: Element) -> bool:
    """Is it the rest of a text, behind "Read more"? A whole copy of that text is not."""
    parent = hidden.getparent()
    if parent is None or hidden.tag not in ("span", "p", "div"):
        return False
    beside = [
        *islice(hidden.itersiblings(), 2),
        *islice(hidden.itersiblings(preceding=True), 1),
        *islice(parent.itersiblings(), 1),
    ]
    if not any(
        element.tag in MAY_BE_APPENDED and MORE.fullmatch(whole_text(element).strip()) for element in beside
    ):
        return False
    start, whole = whole_text(hidden).strip()[:MAX_CONTROL_CHARS], whole_text(parent)
    return (
        bool(has_word(start))
        and not MORE.fullmatch(start)
        and whole.count(start) == 1
        and not whole.lstrip().startswith(start)
    )


def _is_appended(element: Element, before: list[str]) -> bool:
    """Is it a footnote mark or a button that follows other text?"""
    if element.tag not in MAY_BE_APPENDED:
        return False
    leads_to_a_page = element.get("href", "#")[:1] not in "#j" and element.get("role") is None
    if leads_to_a_page:
        return False
    is_a_control = is_footnote(element) or is_button(element) or _is_more_link(element)
    return is_a_control and any(map(has_word, before))


def text_of(item: Item) -> str:
    """Hidden descendants, footnote marks and buttons after the text are left out.

    An item that is itself hidden still has its text.
    """
    parts: list[str] = []
    if isinstance(item, Run):
        _write_run(item, parts)
    elif isinstance(item, Text) or not len(item):
        return clean(item.text or "")
    else:
        _write(item, parts)
    text = clean("".join(parts))
    if not text and item.tag in ("td", "th") and isinstance(item, Element):
        return _said_by_icon(item)
    may_be_price = len(text) <= MAX_PRICE_CHARS and SEVERAL_DIGITS.search(text)
    # Cents and an old price stand in texts of their own.
    return _as_price(item, text) if may_be_price and sum(1 for _ in filter(DIGIT.search, parts)) > 1 else text


def _said_by_icon(cell: Element) -> str:
    """A cell with nothing but an icon says what the icon's description does."""
    for inner in cell.iterdescendants():
        said = inner.get("alt") or inner.get("aria-label") or inner.get("title")
        if not said and inner.tag == "title":
            said = inner.text
        if said:
            return clean(said)
    return ""


def _as_price(item: Item, text: str) -> str:
    """A reader sees 27<sup>80</sup> as 27.80, and passes over an old price that is struck out."""
    for piece in pieces(item):
        for inner in piece.iter() if isinstance(piece, Element) else ():
            if inner is item:
                continue
            if is_struck(inner) and DIGIT.search(old := text_of(inner)):
                rest = clean(text.replace(old, "", 1))
                text = rest if DIGIT.search(rest) else text
            elif is_raised_cents(inner):
                cents = (inner.text or "").strip()
                text = re.sub(
                    rf"(?<![\d.,])(\d+(?:[.,]\d{{3}})*) ?{cents}(?![\d.,])", _with_point(cents), text
                )
    return text


def _with_point(cents: str) -> Callable[[re.Match[str]], str]:
    return lambda whole: f"{whole[1]}{',' if '.' in whole[1] else '.'}{cents}"


def is_struck(element: Element) -> bool:
    if element.tag in ("del", "s", "strike"):
        return True
    return bool(STRUCK_STYLE.search(f"{element.get('class', '')} {element.get('style', '')}"))


def is_raised_cents(element: Element) -> bool:
    """Two digits in <sup> may also be a power or a footnote, as in 10¹² and 1995¹²."""
    parent, digits = element.getparent(), (element.text or "").strip()
    if parent is None or len(element) or len(digits) != 2 or not digits.isdecimal():
        return False
    if element.tag != "sup":
        return bool(CENTS_CLASS.search(element.get("class", "")))
    whole = whole_text(parent)
    is_bare = re.fullmatch(rf"\s*(?!(?:2|10|(?:1[5-9]|20)\d\d){digits})[\d.,]+\s*", whole)
    return bool(is_bare or PRICE_SIGN.search(f"{whole} {parent.get('class', '')}"))


def _write_run(run: Run, parts: list[str]) -> None:
    for item in run.items:
        if isinstance(item, Text):
            parts.append(item.text)
        elif isinstance(item, Run):
            _write_run(item, parts)
        elif not (is_hidden(item) or _is_appended(item, parts)):
            gap = " " if item.tag in BLOCKS else ""
            parts.append(gap)
            _write(item, parts)
            parts.append(item.tail if item.tail and item.tail.isspace() else gap)


def _write(element: Element, parts: list[str]) -> None:
    pending: list[Element | str] = [*element[:]]
    pending.reverse()
    parts.append(element.text or "")
    while pending:
        child = pending.pop()
        if isinstance(child, str):
            parts.append(child)
            continue
        tag, tail = child.tag, child.tail or ""
        if (
            tag in NOT_READ
            or ((is_unseen := is_hidden(child)) and not is_folded(child))
            or _is_appended(child, parts)
        ):
            parts.append(tail)
            continue
        if is_unseen:
            parts[:] = [ELLIPSIS.sub("", "".join(parts))]
        if tag in BLOCKS:
            parts.append(" ")
            tail = " " + tail
        parts.append(child.text or "")
        if len(child):
            pending.append(tail)
            pending += reversed(child[:])
        else:
            parts.append(tail)


def shown_texts(root: Element) -> Iterator[str]:
    """Each stretch of text that has a letter or digit, in the page's order."""
    for event, element in etree.iterwalk(root, events=("start", "end")):
        if event == "end":
            text = element.tail
        else:
            text = None if element.tag in ("script", "style") else element.text
        if text and has_word(text):
            yield text


def first_text(item: Item) -> str:
    """The first stretch of text in an item that has a letter or digit, as it stands in the source."""
    if isinstance(item, Run):
        return next(filter(None, map(first_text, item.items)), "")
    text = item.text
    if text and has_word(text):
        return text
    if isinstance(item, Text) or not len(item):
        return ""
    for inner in item.iterdescendants():
        text = inner.text
        if text and inner.tag not in NOT_READ and has_word(text):
            return text
        text = inner.tail
        if text and not len(inner) and has_word(text):
            return text
    return next(filter(has_word, (child.tail or "" for child in item)), "")


def attribute_of(item: Item, name: str, document: Document) -> str:
    if not isinstance(item, Element):
        return ""
    if name == "src":
        address = image_address(item)
    elif name == "href":
        address = item.get("href", "").strip()
    else:
        return clean(item.get(name, ""))
    return address and document.absolute(address)


def image_address(image: Element) -> str:
    """The real address of an image, though `src` may hold a stand-in until a script runs."""
    for name in LAZY_SOURCES:
        if address := image.get(name, "").strip():
            return address
    address = image.get("src", "").strip()
    if address and not PLACEHOLDER.search(address):
        return address
    if not address and (background := BACKGROUND.search(image.get("style", ""))):
        return "" if background[2].startswith("data:") else background[2]
    choices = SRCSET_ENTRY.findall(image.get("data-srcset") or image.get("srcset") or "")
    if choices:
        return str(max(choices, key=lambda choice: _image_size(choice[1]))[0].rstrip(","))
    return "" if address.startswith("data:") else address


def _image_size(descriptors: str) -> tuple[bool, float]:
    """No descriptor means 1x. A width can't be compared with a density, and counts as the larger."""
    size = SRCSET_SIZE.search(descriptors)
    return (size[2] == "w", float(size[1])) if size else (False, 1.0)
