"""A sample page made safe to show, with marks laid on it.

Three things keep it harmless, each enough by itself for scripts: the sanitiser, the content security
policy, and the sandbox of the frame that it is shown in.
"""

import re
from collections.abc import Iterable
from copy import deepcopy

import nh3
from lxml import etree
from markupsafe import Markup

from wrapper.page.items import BLOCKS
from wrapper.page.parse import Document, writable
from wrapper.page.trees import Element
from wrapper.page.visible_text import attribute_of
from wrapper.report.overlay import Mark, lay_marks
from wrapper.report.rendering import fetch_policy, render

TAGS = nh3.ALLOWED_TAGS - {"area", "map"} | set(
    "address big button fieldset font label legend main section style tfoot".split()
)
DROPPED = {"script", "noscript", "template", "iframe", "object", "svg", "title", "select", "textarea"}
KEPT_AS_THEY_ARE = TAGS | DROPPED | set("html head body base link meta input source".split())
ATTRIBUTES = set(
    """align alt border cellpadding cellspacing class colspan dir height hidden id lang open rowspan size
    start style valign width""".split()
)
CSS_FETCH = re.compile(r"(?i)@import[^;]*;?|(?:url|image-set)\((?!\s*['\"]?data:)[^)]*\)?")
OWN_ATTRIBUTES = ("data-n", "data-marks", "data-kind", "data-shade", "data-caption")


def page_view(document: Document, marks: Iterable[Mark], remote: bool, numbered: bool = False) -> str:
    """If `numbered`, each element has its position among the document's as `data-n`."""
    root = deepcopy(document.root)
    copies = dict(zip(document.root.iter(), root.iter()))
    for number, (original, copy) in enumerate(copies.items()):
        _prepare(original, copy, document, remote)
        if numbered:
            copy.set("data-n", str(number))
    lay_marks(marks, document, copies)
    body = copies[document.body]
    body[:0] = list(root.iterfind("head/style"))
    allowed = {"*": {*ATTRIBUTES, *OWN_ATTRIBUTES}, "img": {"src"}}
    inner = nh3.clean(
        etree.tostring(body, method="html", encoding="unicode"),
        tags=TAGS,
        clean_content_tags=DROPPED,
        attributes=allowed,
        url_schemes={"data", "http", "https"} if remote else {"data"},
        url_relative="deny",
    )
    sheets = [
        attribute_of(element, "href", document)
        for element in document.root.iter("link")
        if "stylesheet" in element.get("rel", "").lower()
    ]
    return render(
        "frame.html",
        policy=fetch_policy(remote),
        sheets=[sheet for sheet in sheets if remote and sheet.startswith(("http://", "https://"))],
        body={name: body.get(name) for name in ("class", "id", *OWN_ATTRIBUTES)},
        language=root.get("lang", ""),
        inner=Markup(inner),
    )


def _prepare(original: Element, copy: Element, document: Document, remote: bool) -> None:
    for name in OWN_ATTRIBUTES:  # a page must not bring marks of its own
        copy.attrib.pop(name, None)
    if copy.tag not in KEPT_AS_THEY_ARE:  # the sanitiser would remove the tag, and its marks with it
        copy.tag = "div" if copy.tag in BLOCKS else "span"
    if copy.tag == "img":
        copy.set("src", writable(attribute_of(original, "src", document)))
    if not remote and copy.tag == "style":
        copy.text = writable(CSS_FETCH.sub("", copy.text or ""))
    if not remote and "(" in copy.get("style", ""):
        copy.set("style", writable(CSS_FETCH.sub("", copy.get("style", ""))))
