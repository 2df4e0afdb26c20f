"""What a crawl learns from a page or a sitemap."""

import gzip
import re
from collections.abc import Iterator
from hashlib import blake2b
from io import BytesIO

from lxml import etree

from wrapper.crawling.addresses import address_of
from wrapper.crawling.scope import Link, Role
from wrapper.errors import PageError
from wrapper.page.parse import Document
from wrapper.page.source import MAX_PAGE_BYTES, too_large
from wrapper.page.trees import Element, whole_text
from wrapper.page.urls import joined
from wrapper.page.visible_text import attribute_of
from wrapper.sources.streams import DAMAGE

LINKING = {"a": "href", "area": "href", "frame": "src", "iframe": "src", "link": "href", "meta": "content"}
NO_ADDRESS = re.compile(r"(?i)#|javascript:|data:|about:|$")
REFRESH = re.compile(r"""(?i)url\s*=\s*['"]?([^'"]+)""")
SITEMAP_START = re.compile(rb"\x1f\x8b|(?s:.{0,2000}?)<(?:\w+:)?(?:urlset|sitemapindex)\b|\W*https?://")
# RSS and Atom are told by the root element, since a page may hold a <feed> of its own.
FEED_START = re.compile(
    rb"(?s)(?:[^<]++|<\?[^>]*+>|(?><!--.*?-->)|<!DOCTYPE[^>]*+>)*+<(?:\w+:)?(?:rss|feed|RDF)[\s>]"
)
ENTRIES = ("{*}url", "{*}sitemap", "{*}item", "{*}entry")
MAX_SHELL_BYTES = 100  # a title and "Loading…"
DIGITS = b"0123456789"


def links_of(document: Document, with_texts: bool, with_images: bool) -> Iterator[Link]:
    tags = (*LINKING, "img") if with_images else LINKING
    for element in document.root.iter(*tags):
        is_image = element.tag == "img"
        target = (
            attribute_of(element, "src", document) if is_image else element.get(LINKING[str(element.tag)], "")
        )
        if element.tag == "meta":
            refresh = element.get("http-equiv", "").lower() == "refresh" and REFRESH.search(target)
            target = refresh[1] if refresh else ""
        if NO_ADDRESS.match(target := target.strip()):
            continue
        if element.tag != "link" or element.get("rel", "").lower() in ("next", "prev"):
            address = address_of(document.absolute(target).partition("#")[0], document.encoding)
            text = "".join(element.itertext()) if with_texts else ""
            yield Link(address, "image" if is_image else "link", text)


def shown_text(document: Document) -> bytes:
    """Without white space. `document` loses its body's scripts."""
    etree.strip_elements(document.body, "script", "style", "noscript", with_tail=False)
    return b"".join(whole_text(document.body).encode().split())


def wording(text: bytes) -> bytes:
    """The same for pages that differ only in their numbers, as the months of a calendar do."""
    return blake2b(text.translate(None, DIGITS), digest_size=8).digest()


def is_script_shell(document: Document, text: bytes) -> bool:
    is_empty = len(text) <= MAX_SHELL_BYTES and document.body.find(".//a[@href]") is None
    return is_empty and "<script" in document.html


def is_sitemap(body: bytes) -> bool:
    return bool(SITEMAP_START.match(body) or FEED_START.match(body))


def sitemap_links(body: bytes, url: str) -> Iterator[Link]:
    """Of a sitemap in XML or as lines, an index of sitemaps, or an RSS or Atom feed; gzipped or not."""
    try:
        if body.startswith(b"\x1f\x8b"):
            body = gzip.GzipFile(fileobj=BytesIO(body)).read(MAX_PAGE_BYTES + 1)
        if len(body) > MAX_PAGE_BYTES:
            raise too_large("The sitemap")
        if b"<" not in body:
            yield from (Link(address_of(line)) for line in body.decode("utf-8-sig", "replace").split())
            return
        xml = BytesIO(body[body.index(b"<") :])  # many begin with a blank line, which XML forbids
        for _, entry in etree.iterparse(xml, tag=ENTRIES, resolve_entities=False):
            role: Role = "sitemap" if etree.QName(entry).localname == "sitemap" else "link"
            if address := _entry_address(entry, url):
                yield Link(address_of(address), role)
            entry.clear()
    except (*DAMAGE, etree.XMLSyntaxError) as error:
        raise PageError(f"The sitemap is damaged: {error}") from error


def _entry_address(entry: Element, url: str) -> str:
    """A sitemap has a <loc>, RSS a <link> or a permanent <guid>, and Atom a <link href>."""
    for child in (child for tag in ("{*}loc", "{*}link", "guid") for child in entry.iterchildren(tag)):
        address = (child.get("href") or child.text or "").strip()
        is_page = child.get("rel", "alternate") == "alternate" and child.get("isPermaLink") != "false"
        if address and is_page and (child.tag != "guid" or "://" in address):
            for base in child.xpath("ancestor-or-self::*/@xml:base"):
                url = joined(url, base)
            return joined(url, address)
    return ""
