"""The microformats of a page, read by mf2py."""

import re
from collections.abc import Iterator
from functools import cache
from typing import Any

from wrapper.page.parse import Document

# Only these count, since CSS frameworks have classes such as "h-full", which set a height.
ROOT_CLASS = re.compile(
    r"(?:^|\s)(?:h-(?:adr|card|cite|entry|event|feed|geo|item|listing|org|product|recipe|resume|review"
    r"|review-aggregate|(?:x|as)-[a-z-]+)|adr|geo|hentry|hfeed|hproduct|hrecipe|hresume|hreview"
    r"|hreview-aggregate|vcard|vevent)(?:\s|$)"
)


def microformats_in(document: Document) -> Iterator[dict[str, Any]]:
    """Each item in mf2py's form, those inside others too."""
    if not any(map(ROOT_CLASS.search, set(document.root.xpath("//@class", smart_strings=False)))):
        return
    import bs4
    import mf2py

    soup = bs4.BeautifulSoup(
        document.html.removeprefix("<?xml"),
        "lxml",
        parse_only=bs4.SoupStrainer(class_=ROOT_CLASS),  # type: ignore[attr-defined]
        element_classes={bs4.Tag: _uncopied_tag()},
    )
    pending = list(mf2py.parse(soup, url=document.base or None, html_parser="lxml")["items"])
    for item in pending:
        pending += item.get("children", [])
        if ROOT_CLASS.search(" ".join(item["type"])):
            yield item


@cache
def _uncopied_tag() -> Any:
    """mf2py copies each element once for every rule, unless it has an `original`. That took seconds a page.

    The copies only serve a property's HTML, and we take its text.
    """
    import bs4

    return type("Tag", (bs4.Tag,), {"original": property(lambda tag: tag)})
