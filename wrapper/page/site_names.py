"""What a site calls itself, by which its pages are known when nothing of their template is left."""

import re
from collections import Counter
from collections.abc import Sequence

from wrapper.page.parse import Document
from wrapper.page.spelling import letters

TITLE_PARTS = re.compile(r"\s+[-–—·•»:]+\s+|\s*[|｜_]\s*")
HOST = re.compile(r"(?i)\s*(?:https?:)?//(?:www\d?\.|m\.|amp\.)?([\w.-]+)")
MIN_OWN_LINKS = 0.5  # of a page's links to any host
MIN_NAME_BYTES = 4


def names_of(document: Document) -> set[str]:
    """Its host, the name in its meta tags, and the end of its <title>."""
    root = document.root
    hosts = hosts_of(document)
    if not hosts and (linked := Counter(_hosts(root.xpath("//a/@href")))):
        hosts = [host for host, count in linked.items() if count > MIN_OWN_LINKS * linked.total() + 1]
    called = root.xpath("//meta[@property='og:site_name' or @name='application-name']/@content")
    ending = TITLE_PARTS.split(root.findtext(".//title") or "")[1:][-1:]
    names = (letters(name) for name in (*called, *ending))
    return {*hosts, *(name for name in names if len(name.encode()) >= MIN_NAME_BYTES)}


def hosts_of(document: Document) -> list[str]:
    """Those of its address and its canonical link."""
    stated = document.root.xpath("//link[@rel='canonical']/@href | //meta[@property='og:url']/@content")
    return _hosts([document.url or "", *stated])


def _hosts(addresses: Sequence[str]) -> list[str]:
    return [found[1].lower() for address in addresses if (found := HOST.match(address))]
