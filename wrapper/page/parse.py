"""From a page's bytes to an lxml tree, built by lxml's own parser or as a browser builds it.

lxml's parser is the quicker, and on well-formed pages the two trees agree. `learn` compares them on the
samples and records in the wrapper which one is needed.
"""

import re
import threading
from contextlib import suppress
from dataclasses import dataclass, field
from functools import cached_property
from typing import Any, Literal, NamedTuple

import turbohtml
from lxml import etree
from w3lib.encoding import html_to_unicode, resolve_encoding

from wrapper.errors import PageError
from wrapper.page import as_shown
from wrapper.page.containers import unwrapped
from wrapper.page.json_reply import reply_data
from wrapper.page.script_json import ScriptData
from wrapper.page.source import MAX_PAGE_BYTES, Page, too_large
from wrapper.page.trees import Element, select
from wrapper.page.urls import joined, usable_base

Parser = Literal["lxml", "browser"]

HEAD_TAGS = frozenset({"title", "meta", "link", "base", "script", "style", "noscript", "template"})
NOT_IN_DOCUMENT = ("template", "noscript", "svg")
LIST_ITEMS = ("li", "dt", "dd")
OTHER_FORMATS = {
    b"%PDF-": "a PDF",
    b"PK\x03\x04": "a zip archive or an Office file",
    b"\x89PNG": "an image",
    b"\xff\xd8\xff": "an image",
    b"GIF8": "an image",
    b"bplist": "a Safari web archive",
}
SAVED_FROM = re.compile(r"<!-- saved from url=\(\d+\)(https?://\S+)")
END_TAG = re.compile(r"(?i)</(?:body|html)\s*>(?![\"'\\])")  # and not in a script's string
NAMESPACE = re.compile(r' xmlns(?::[\w.-]+)?="[^"]*"(?=[^<>]*>)')  # inside a tag only
MAX_UNDECODED = 0.002  # of a page's characters; a few come from texts that a site cut short
PREAMBLE_CHARS = 512  # browsers write that comment straight after the doctype

_parsers = threading.local()  # a parser keeps its error log, so threads can't share one


class Source(NamedTuple):
    """A page as text."""

    page: Page
    name: str
    encoding: str
    html: str


@dataclass
class Document:
    page: Page
    html: str
    root: Element
    body: Element
    encoding: str = "utf-8"
    parser: Parser = "lxml"
    reply: Any = field(default=None, repr=False)  # its data, if the page is JSON
    views: dict[object, Any] = field(default_factory=dict, repr=False)  # what later stages have made of it
    texts: dict[Element, str] = field(default_factory=dict, repr=False)  # those that have been read
    is_moved: bool = False  # blocks that were streamed in have been put in their places
    shows_comments: bool = False
    _other: "Document | None" = field(default=None, repr=False)

    def parsed_by(self, parser: Parser) -> "Document":
        """The same page in that parser's tree."""
        if parser == self.parser or self.reply is not None:
            return self
        if self._other is None:
            self._other = _document(self.page, self.html, self.encoding, parser)
            self._other._other, self._other.shows_comments = self, self.shows_comments
        return self._other

    def as_sent(self) -> "Document":
        """With streamed blocks where they stand in the source."""
        return _document(self.page, self.html, self.encoding, self.parser, as_sent=True)

    def with_comments(self) -> "Document":
        """With the tables that stand in comments."""
        if self.shows_comments or (html := as_shown.with_commented_tables(self.html)) == self.html:
            return self
        document = _document(self.page, html, self.encoding, self.parser)
        document.shows_comments = True
        return document

    @property
    def is_garbled(self) -> bool:
        """Was much of it not of its encoding?"""
        return "\ufffd" in self.html and self.html.count("\ufffd") > MAX_UNDECODED * len(self.html)

    @cached_property
    def url(self) -> str | None:
        saved = SAVED_FROM.search(self.html, 0, PREAMBLE_CHARS)
        return self.page.url or (saved[1] if saved else None)

    @cached_property
    def base(self) -> str:
        """The first <base> with an address counts, wherever it stands, unless a browser would not see it."""
        for declared in self.root.iter("base"):
            address = declared.get("href")
            if address is not None and next(declared.iterancestors(*NOT_IN_DOCUMENT), None) is None:
                return usable_base(self.url or "", address.strip())
        return self.url or ""

    @cached_property
    def scripts(self) -> ScriptData:
        return ScriptData(self.root, self.reply)

    @cached_property
    def head_text(self) -> str:
        """What the <title> and the <meta> tags say."""
        return " ".join(
            [
                *select(self.root, "head/title/text()"),
                *filter(None, (element.get("content") for element in self.root.iter("meta"))),
            ]
        )

    @property
    def is_closed(self) -> bool:
        """Does its source have an end tag for <body> or <html>?"""
        return "</html>" in self.html[-PREAMBLE_CHARS:] or bool(END_TAG.search(self.html))

    def absolute(self, address: str) -> str:
        return joined(self.base, address) if self.base else address


def parse(page: Page, parser: Parser = "lxml") -> Document:
    return parse_source(source_of(page), parser)


def source_of(page: Page) -> Source:
    name = page.name or page.url or "The page"
    page = unwrapped(page, name)
    return Source(page, name, *_decode(page, name))


def parse_source(source: Source, parser: Parser) -> Document:
    page, name, encoding, html = source
    if (reply := reply_data(html, name)) is not None:
        root = etree.Element("html")
        script = etree.SubElement(etree.SubElement(root, "head"), "script", type="text/plain")
        script.text = writable(html.encode(errors="replace").decode())
        return Document(page, html, root, _gather_body(root), encoding, reply=reply)
    if "<" not in html:
        raise PageError(
            f"{name} {'holds no HTML' if html.strip() else 'is empty'}. Save the page again as HTML."
        )
    return _document(page, html, encoding, parser)


def _document(page: Page, html: str, encoding: str, parser: Parser, as_sent: bool = False) -> Document:
    root, parser = _tree(html, parser)
    body, is_moved = _gather_body(root), False
    if not as_sent and next(root.iter("template"), None) is not None:
        if is_moved := as_shown.is_streamed(html):
            root, parser = _tree(as_shown.without_stand_ins(html), parser)
            body = _gather_body(root)
            as_shown.move_streamed_blocks(root, html)
        as_shown.open_shadow_roots(root)
    return Document(page, html, root, body, encoding, parser, is_moved=is_moved)


def _tree(html: str, parser: Parser) -> tuple[Element, Parser]:
    root = _lxml_tree(html) if parser == "lxml" else None
    if root is None:
        root, parser = _browser_tree(html), "browser"
    etree.strip_tags(root, "wbr")
    return root, parser


def _lxml_tree(html: str) -> Element | None:
    """None if the parser gives up, as it does when unclosed tags nest over 2,048 deep."""
    if not hasattr(_parsers, "html"):
        _parsers.html = etree.HTMLParser(
            encoding="utf-8", huge_tree=True, remove_comments=True, remove_pis=True, collect_ids=False
        )
    root: Element | None = etree.fromstring(html.encode("utf-8", "replace"), _parsers.html)
    error = _parsers.html.error_log.last_error
    if root is None or (error is not None and "depth" in error.message):
        return None
    if next(root.iter("font"), None) is not None:
        _close_list_items(root)
    return root


def _browser_tree(html: str) -> Element:
    """The HTML standard's tree. It reaches lxml as XML, since lxml's HTML parser would nest it anew."""
    tree = turbohtml.parse(html, positions=False, scripting=True, allow_declarative_shadow_roots=False)
    xml = NAMESPACE.sub("", tree.select("html")[0].serialize(turbohtml.Html(xml=True)))
    lenient = etree.XMLParser(  # `recover` lets names such as <o:p> pass
        recover=True, huge_tree=True, remove_comments=True, remove_pis=True, collect_ids=False
    )
    root = etree.fromstring(xml.encode("utf-8", "replace"), lenient)
    if "<tbody" not in html.lower():  # XPaths that were written for the page's source have no such step
        etree.strip_tags(root, "tbody")
    return root


def _decode(page: Page, name: str) -> tuple[str, str]:
    if len(page.html) > MAX_PAGE_BYTES:
        raise too_large(name)
    if isinstance(page.html, str):
        return "utf-8", page.html.removeprefix("\ufeff")
    for signature, kind in OTHER_FORMATS.items():
        if page.html.startswith(signature):
            raise PageError(f"{name} is {kind}, not HTML. Give the page's HTML instead.")
    if page.encoding and not resolve_encoding(page.encoding):
        raise PageError(f"{page.encoding!r} is not an encoding. Try a name such as utf-8, gbk or shift_jis.")
    # A script that saves a page writes UTF-8, and leaves the old declaration in it.
    if not (page.encoding or page.html.isascii()):
        with suppress(UnicodeDecodeError):
            return "utf-8", page.html.decode("utf-8-sig")
    content_type = f"text/html; charset={page.encoding}" if page.encoding else None
    return html_to_unicode(content_type, page.html, url=page.url)


def _gather_body(root: Element) -> Element:
    """Put all content into one <body>: lxml leaves some in <head>, after </body> and after </html>."""
    body = root.find("body")
    if body is None:
        body = etree.SubElement(root, "body")
    head = root.find("head")
    if head is not None:
        body[:0] = [child for child in head if child.tag not in HEAD_TAGS]
    late = [*body.itersiblings(), *root.itersiblings()]
    if body.tail and body.tail.strip():
        late.insert(0, etree.Element("body"))
        late[0].text, body.tail = writable(body.tail), None
    if late:
        body.extend(late)
        etree.strip_tags(body, "html", "body")
    return body


def _close_list_items(root: Element) -> None:
    """After an unclosed <font>, lxml puts the next list item inside the last; a browser doesn't."""
    for item in reversed(list(root.iter(*LIST_ITEMS))):
        outer = font = item.getparent()
        while outer is not None and outer.tag == "font":
            outer = outer.getparent()
        if outer is not font and outer is not None and outer.tag in LIST_ITEMS:
            for moved in reversed([item, *item.itersiblings()]):
                outer.addnext(moved)


def writable(text: str) -> str:
    """lxml reads control characters but refuses to be given them."""
    return re.sub("[\x00-\x08\x0b\x0c\x0e-\x1f\ufffe\uffff]", " ", text)
