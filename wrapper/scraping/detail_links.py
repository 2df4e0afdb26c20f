"""Which link of a row leads to the item's own page, and not to its company or category."""

from collections import Counter, defaultdict
from collections.abc import Callable, Sequence
from itertools import takewhile
from os.path import commonprefix
from statistics import fmean
from typing import NamedTuple

from wrapper.crawling.addresses import Address, address_of
from wrapper.page.items import HEADINGS, Item, pieces
from wrapper.page.parse import Document
from wrapper.page.trees import Element
from wrapper.page.visible_text import is_button, text_of
from wrapper.structure.row_proposals import first_name

OWN = 0.9  # of the rows have an address that no other row has; a pinned item may stand twice
MOST_ROWS = 0.5
# Fetching such a link would do something, and show no item.
ACTIONS = ("cart", "basket", "login", "signin", "wishlist", "favorite", "compare", "vote", "delete", "share")


class RowLink(NamedTuple):
    column: str  # where it stands in its row
    address: Address
    prominence: float  # an item's own link is its title, and often its picture too


def links_in(row: Item, document: Document, may_visit: Callable[[Address], bool]) -> list[RowLink]:
    parts = [part for part in pieces(row) if isinstance(part, Element)]
    links = [link for part in parts for link in part.iter("a")]
    links += [outer for part in parts[:1] for outer in part.iterancestors("a")]
    found = []
    for link in links:
        target = (link.get("href") or "#").strip()
        address = address_of(document.absolute(target).partition("#")[0], document.encoding)
        is_action = (is_button(link) or "nofollow" in link.get("rel", "") or "?" in target) and any(
            word in target.lower() for word in ACTIONS
        )
        if target[:1] != "#" and not is_action and may_visit(address):
            path = [link, *takewhile(lambda each: each not in parts, link.iterancestors())]
            found.append((link, [link] if link in parts else path, address))
    counts = Counter(address.key for _, _, address in found)
    seen: Counter[str] = Counter()
    own = []
    for at, (link, path, address) in enumerate(found):
        column = "/".join(map(_step, path))
        seen[column] += 1
        is_heading = any(each.tag in HEADINGS for each in (*path, *link.iter()))
        prominence = (
            2 * is_heading + counts[address.key] + min(len(text_of(link).encode()), 60) / 30 - at / 10
        )
        own.append(RowLink(f"{column} {seen[column]}", address, prominence))
    return own


def _step(element: Element) -> str:
    parent = element.getparent()
    return f"td{parent.index(element)}" if element.tag == "td" and parent is not None else _kind(element)


def _kind(element: Element) -> str:
    return f"{element.tag!s}.{first_name(element.get('class') or '')}"


class DetailColumn(NamedTuple):
    column: str
    start: str  # that all its addresses have
    others: frozenset[str]  # the columns that lead elsewhere

    def address_in(self, links: Sequence[RowLink]) -> Address | None:
        """A row in other markup, such as a featured one, has its link elsewhere."""
        like = [
            each
            for each in links
            if each.column not in self.others and each.address.url.startswith(self.start)
        ]
        own = [each for each in links if each.column == self.column] or like
        return max(own, key=lambda each: each.prominence).address if own else None


def detail_column(rows: Sequence[Sequence[RowLink]]) -> DetailColumn | None:
    """From the links of a listing's rows, which have no copies among them."""
    columns: dict[str, list[RowLink]] = defaultdict(list)
    for link in (link for row in rows for link in row):
        columns[link.column].append(link)
    keys = {name: {each.address.key for each in links} for name, links in columns.items()}
    own = [
        name
        for name, links in columns.items()
        if len(links) >= MOST_ROWS * len(rows) and len(keys[name]) >= OWN * len(links)
    ]
    if not own:
        return None
    best = max(own, key=lambda name: len(keys[name]) * fmean(each.prominence for each in columns[name]))
    start = commonprefix([each.address.url for each in columns[best]]).rstrip("0123456789")
    others = (name for name in keys if len(keys[name]) > 1 and keys[name].isdisjoint(keys[best]))
    usual = (name for name in others if len(columns[name]) >= MOST_ROWS * len(rows))
    return DetailColumn(best, start, frozenset(usual))
