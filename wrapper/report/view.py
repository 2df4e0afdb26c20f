"""A sample page made safe to show, with marks laid on it.

Three things keep it harmless, each enough by itself for scripts: the sanitiser, the content security
policy, and the sandbox of the frame that it is shown in.
"""

import re
from collections import defaultdict
from collections.abc import Iterable
from copy import deepcopy
from typing import NamedTuple

import nh3
from lxml import etree
from markupsafe import Markup

from wrapper.page.items import Item, Text, pieces
from wrapper.page.parse import Document, Element, writable
from wrapper.page.visible_text import attribute_of
from wrapper.report.rendering import fetch_policy, render

TAGS = nh3.ALLOWED_TAGS - {"area", "map"} | set(
    "address big button fieldset font label legend main section style tfoot".split()
)
DROPPED = {"script", "noscript", "template", "iframe", "object", "svg", "title", "select", "textarea"}
ATTRIBUTES = set(
    """align alt border cellpadding cellspacing class colspan dir height hidden id lang open rowspan size
    start style valign width data-n data-marks data-kind data-shade""".split()
)
CSS_FETCH = re.compile(r"(?i)@import[^;]*;?|(?:url|image-set)\((?!\s*['\"]?data:)[^)]*\)?")
KINDS = ("missing", "new", "moved", "key", "value", "field", "varies", "record", "content", "optional")


class Placed(NamedTuple):
    item: Item
    mark: int
    kind: str
    shade: int = 3  # from 0, the same on every page, to 4, different on each


def page_view(document: Document, placed: Iterable[Placed], remote: bool = False) -> str:
    """Each element has its position among the document's as `data-n`."""
    root = deepcopy(document.root)
    copies = dict(zip(document.root.iter(), root.iter()))
    for number, (original, copy) in enumerate(copies.items()):
        _prepare(original, copy, number, document, remote)
    _lay_marks(placed, copies)
    body = copies[document.body]
    body[:0] = list(root.iterfind("head/style"))
    allowed = {"*": ATTRIBUTES, "img": {"src"}}
    inner = nh3.clean(
        etree.tostring(body, method="html", encoding="unicode"),
        tags=TAGS,
        clean_content_tags=DROPPED,
        attributes=allowed,
        url_schemes={"data", "http", "https"} if remote else {"data"},
        url_relative="deny",
    )
    sheets = [
        attribute_of(each, "href", document)
        for each in document.root.iter("link")
        if "stylesheet" in each.get("rel", "").lower()
    ]
    return render(
        "frame.html",
        policy=fetch_policy(remote),
        sheets=[sheet for sheet in sheets if remote and sheet.startswith(("http://", "https://"))],
        body={name: body.get(name) for name in ("class", "id", "data-n")},
        language=root.get("lang", ""),
        inner=Markup(inner),
    )


def _prepare(original: Element, copy: Element, number: int, document: Document, remote: bool) -> None:
    for name in (
        "data-marks",
        "data-kind",
        "data-shade",
        "tabindex",
    ):  # a page must not bring marks of its own
        copy.attrib.pop(name, None)
    copy.set("data-n", str(number))
    if copy.tag == "img":
        copy.set("src", writable(attribute_of(original, "src", document)))
        copy.set("alt", writable(copy.get("alt") or "image"))
    if not remote and copy.tag == "style":
        copy.text = writable(CSS_FETCH.sub("", copy.text or ""))
    if not remote and "(" in copy.get("style", ""):
        copy.set("style", writable(CSS_FETCH.sub("", copy.get("style", ""))))


def _lay_marks(placed: Iterable[Placed], copies: dict[Element, Element]) -> None:
    on_elements: dict[Element, list[Placed]] = defaultdict(list)
    on_texts: dict[tuple[Element, bool], dict[str, list[Placed]]] = defaultdict(lambda: defaultdict(list))
    for each in placed:
        for piece in pieces(each.item):
            if isinstance(piece, Text):
                on_texts[piece.owner, piece.is_tail][piece.text.strip()].append(each)
            elif piece in copies:
                on_elements[piece].append(each)
    for element, marks in on_elements.items():
        _set(copies[element], marks)
    for (owner, is_tail), parts in on_texts.items():
        if owner in copies:
            _wrap(copies[owner], is_tail, parts)


def _set(element: Element, marks: list[Placed]) -> None:
    marks.sort(key=lambda each: KINDS.index(each.kind))
    element.set("data-marks", " ".join(dict.fromkeys(str(each.mark) for each in marks)))
    element.set("data-kind", " ".join(dict.fromkeys(each.kind for each in marks)))
    element.set("data-shade", str(marks[0].shade))


def _wrap(owner: Element, is_tail: bool, parts: dict[str, list[Placed]]) -> None:
    """Give each marked stretch of a loose text an element of its own."""
    text = (owner.tail if is_tail else owner.text) or ""
    spans: list[tuple[int, int, list[Placed]]] = []
    for part in sorted(filter(None, parts), key=len):
        start = text.find(part)
        if start >= 0 and all(end <= start or begin >= start + len(part) for begin, end, _ in spans):
            spans.append((start, start + len(part), parts[part]))
    made = []
    for start, end, marks in sorted(spans, key=lambda span: -span[0]):
        span = etree.Element("span")
        span.text, span.tail, text = writable(text[start:end]), writable(text[end:]), text[:start]
        _set(span, marks)
        made.append(span)
    parent = owner.getparent() if is_tail else owner
    if made and parent is not None:
        setattr(owner, "tail" if is_tail else "text", writable(text))
        at = parent.index(owner) + 1 if is_tail else 0
        parent[at:at] = made[::-1]
