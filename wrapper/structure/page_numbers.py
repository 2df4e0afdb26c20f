"""The numbers of the further pages that a pager shows beside its next page."""

import re
from collections import Counter, defaultdict
from itertools import islice
from typing import NamedTuple

from wrapper.page.parse import Document
from wrapper.page.targets import may_lead_somewhere, target_of
from wrapper.page.trees import Element, whole_text
from wrapper.page.visible_text import clean
from wrapper.structure.pager import (
    PAGE_NUMBER,
    PAGER_LEVELS,
    cuts,
    is_page_number,
    numbers_beside,
)

RANGE = re.compile(r"\W*(\d{1,5})\s*[-–~〜]\s*\d{1,5}\W*")

Series = tuple[str, str]  # what stands before and after the number in the addresses of a listing's pages


class PageNumbers(NamedTuple):
    current: int | None
    addresses: dict[int, str]


def page_numbers(document: Document, following: str | None, rows: set[Element]) -> PageNumbers:
    """Return the numbered pages whose addresses differ from the next page's, or this one's, in one number.

    Links inside the `rows` lead to the pages of one item.
    """
    this_page = document.url or ""
    links = _links_by_series(document, rows)
    known = [series for address in (following, this_page) for series, _ in cuts(address or "")]
    series = max(known, key=lambda one: (len(links[one]), is_page_number(one)), default=None)
    shown = links[series] if series else []
    labelled = [(int(label[1]), value, link) for value, link in shown if (label := _label_of(link))]
    if not labelled:
        return PageNumbers(None, {})
    addresses = {number: document.absolute(target_of(link)) for number, _, link in labelled}
    # A link such as "…" or "Last" has the number in its address, if the numbered links have.
    offsets = Counter(value - number for number, value, _ in labelled)
    if len(offsets) == 1 and abs(offset := min(offsets)) <= 1:
        others = {value - offset: document.absolute(target_of(link)) for value, link in shown}
        # A last page may offer a next one that does not exist, so that link shows no page.
        addresses = {number: url for number, url in others.items() if url != following} | addresses
    around = list(islice(labelled[-1][2].iterancestors(), PAGER_LEVELS))
    _, current = numbers_beside(around, document, this_page)
    return PageNumbers(current[0] if len(current) == 1 else None, addresses)


def _links_by_series(document: Document, rows: set[Element]) -> dict[Series, list[tuple[int, Element]]]:
    links: dict[Series, list[tuple[int, Element]]] = defaultdict(list)
    for link in may_lead_somewhere(document.body):
        if (target := target_of(link)) and rows.isdisjoint((link, *link.iterancestors())):
            for series, value in cuts(document.absolute(target).partition("#")[0]):
                links[series].append((value, link))
    return links


def _label_of(link: Element) -> re.Match[str] | None:
    text = clean(whole_text(link))
    return PAGE_NUMBER.fullmatch(text) or RANGE.fullmatch(text)
