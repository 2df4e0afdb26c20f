"""Which link of a row leads to the item's own page, and not to its author, company or category."""

import re
from collections import Counter, defaultdict
from collections.abc import Iterator, Sequence
from itertools import takewhile
from os.path import commonprefix
from statistics import fmean
from typing import NamedTuple

from wrapper.crawling.addresses import Address, address_of
from wrapper.page.items import HEADINGS, Item, Text, pieces
from wrapper.page.parse import Document
from wrapper.page.script_json import leaves
from wrapper.page.targets import may_lead_somewhere, target_of
from wrapper.page.trees import Element
from wrapper.page.visible_text import clean, is_button, shown_texts, text_of
from wrapper.structure.row_proposals import first_name
from wrapper.values.patterns import IN_TEXT

OWN = 0.9  # of the rows' different titles have an address of their own; two items may share a page
SOME_ROWS = 0.25  # have the link; the others may be items that have no page yet
# Fetching such a link would do something, and show no item.
ACTIONS = ("cart", "basket", "login", "signin", "wishlist", "favorite", "compare", "vote", "delete", "share")
OF_A_TITLE = re.compile(r"(?i)title|headline|subject|(?:product|item)\W?name|^name$")
OF_A_PERSON = re.compile(r"(?i)author|avatar|user|member|profile|seller|poster")
# The keys of JSON that hold an item's own address. Some tell that it is a page, and no further reply.
OF_ITS_PAGE = re.compile(
    r"(?i)(?:(?:node|attributes|_source|fields)\.)?"
    r"(?:(?:html|web|page|detail|item|product|canonical|absolute|perma)_?)?(?:url|link|href|path)"
)
FOR_PEOPLE = re.compile(r"(?i)html|web|page|canonical|perma")
DATE_OR_PRICE = re.compile("|".join(IN_TEXT[form] for form in ("date", "time", "price")))
MAX_TITLE_BYTES = 60  # a longer text of a link says no more that it is the title
# What speaks for a link being the item's own. One further link to its address counts 1.
AS_TITLE, AS_PERSON, FOR_LONGEST_TEXT, FOR_EACH_LINK_BEFORE = 3, -3, 2, -0.1


class RowLink(NamedTuple):
    column: str  # where it stands in its row
    address: Address
    prominence: float
    is_on_title: bool


class LinkedRow(NamedTuple):
    texts: list[str]
    title: str
    links: list[RowLink]


def linked_row(row: Item, document: Document) -> LinkedRow:
    parts = [part for part in pieces(row) if isinstance(part, Element)]
    texts: list[str] = []
    for part in pieces(row):
        inside = [part.text] if isinstance(part, Text) else _texts_in(part)
        texts += [clean(text) for text in inside if text.strip()]
    return LinkedRow(texts, _title_in(parts, texts), _links_in(parts, document))


def linked_data(data: object, document: Document) -> LinkedRow:
    """Return what a row of JSON says and links to. Its own values count for more than an inner object's."""
    values = {path: text for path, text in leaves(data) if text.strip()}
    named = {
        ".".join(map(str, path)): text for path, text in sorted(values.items(), key=lambda one: len(one[0]))
    }
    titles = (text for key, text in named.items() if OF_A_TITLE.search(key))
    links = []
    for key, text in named.items():
        address = address_of(document.absolute(text).partition("#")[0])
        if OF_ITS_PAGE.fullmatch(key) and re.match(r"https?://|/", text) and address.hostname:
            links.append(RowLink(key, address, AS_TITLE if FOR_PEOPLE.search(key) else 1, False))
    return LinkedRow(list(values.values()), next(titles, ""), links)


def _texts_in(element: Element) -> list[str]:
    return [text for text in shown_texts(element) if text != element.tail]


def _title_in(parts: Sequence[Element], texts: Sequence[str]) -> str:
    """Return the text of the row's heading, or else its longest link's, or else its first words."""
    elements = [element for part in parts for element in part.iter()]
    headings = (text_of(element) for element in elements if _is_a_title(element) and element not in parts)
    links = [text for element in elements if element.tag == "a" for text in _texts_in(element)[:1]]
    longest = clean(max(links, key=len, default=""))
    return next(filter(_is_words, (*headings, longest, *texts)), "")


def _is_a_title(element: Element) -> bool:
    return element.tag in HEADINGS or bool(OF_A_TITLE.search(element.get("class", "")))


def _is_words(text: str) -> bool:
    return any(map(str.isalpha, text)) and not DATE_OR_PRICE.fullmatch(text)


def _links_in(parts: Sequence[Element], document: Document) -> list[RowLink]:
    found = list(_addresses_in(parts, document))
    counts = Counter(address.key for _, address in found)
    seen: Counter[str] = Counter()
    links = []
    for position, (link, address) in enumerate(found):
        is_the_row = link in parts or link in parts[0].iterancestors()
        path = (
            [link]
            if is_the_row
            else [link, *takewhile(lambda outer: outer not in parts, link.iterancestors())]
        )
        column = "/".join(map(_step, path))
        seen[column] += 1
        prominence = counts[address.key] + FOR_EACH_LINK_BEFORE * position
        prominence += FOR_LONGEST_TEXT * min(1, len(text_of(link).encode()) / MAX_TITLE_BYTES)
        is_on_title = is_the_row or any(map(_is_a_title, (*path, *link.iter())))
        if is_on_title:
            prominence += AS_TITLE
        elif OF_A_PERSON.search(f"{column} {address.url.partition(address.host)[2]}"):
            prominence += AS_PERSON
        links.append(RowLink(f"{column} {seen[column]}", address, prominence, is_on_title))
    return links


def _addresses_in(parts: Sequence[Element], document: Document) -> Iterator[tuple[Element, Address]]:
    links = [link for part in parts for link in may_lead_somewhere(part)]
    links += [outer for part in parts[:1] for outer in part.iterancestors("a", "tr")]
    this_page = address_of(document.url or "").key
    for link in links:
        target = target_of(link)
        address = address_of(document.absolute(target).partition("#")[0], document.encoding)
        if target and address.hostname and address.key != this_page and not _is_an_action(link, target):
            yield link, address


def _is_an_action(link: Element, target: str) -> bool:
    may_act = is_button(link) or link.tag == "button" or "nofollow" in link.get("rel", "") or "?" in target
    return may_act and any(word in target.lower() for word in ACTIONS)


def _step(element: Element) -> str:
    parent = element.getparent()
    if element.tag == "td" and parent is not None:
        return f"td{parent.index(element)}"
    return f"{element.tag!s}.{first_name(element.get('class') or '')}"


class LinkColumn(NamedTuple):
    """Where the rows have their items' links."""

    column: str = ""
    start: str = ""  # that all its addresses have
    others: frozenset[str] = frozenset()  # the columns that lead elsewhere

    def address_in(self, row: LinkedRow) -> Address | None:
        """A row in other markup, such as a featured one, has its link in another column."""
        in_column = [link for link in row.links if link.column == self.column]
        if self.column and not in_column:
            in_column = [link for link in row.links if link.column not in self.others]
            in_column = [link for link in in_column if link.address.url.startswith(self.start)]
        return max(in_column, key=lambda link: link.prominence).address if in_column else None

    def only_item_in(self, block: LinkedRow) -> Address | None:
        """Return the address of a block that has words, and links to just one page that is like an item's."""
        like = {link.address for link in block.links if link.address.url.startswith(self.start)}
        is_telling = self.start.count("/") > 3 or "?" in self.start  # it says more than the site's name
        is_worded = len(block.texts) > 1 and not any(map(str.isdecimal, block.texts[:2]))  # unlike a pager
        return like.pop() if len(like) == 1 and is_telling and is_worded else None


def link_column(rows: Sequence[LinkedRow]) -> LinkColumn:
    """Return the most prominent column whose addresses tell its rows apart as well as their titles do."""
    columns: dict[str, list[tuple[LinkedRow, RowLink]]] = defaultdict(list)
    for row in rows:
        for link in row.links:
            columns[link.column].append((row, link))
    usual = {name: found for name, found in columns.items() if len(found) >= SOME_ROWS * len(rows)}
    keys = {name: {link.address.key for _, link in found} for name, found in usual.items()}
    telling = [name for name, found in usual.items() if len(keys[name]) >= OWN * _count_things(found)]
    if not telling:
        return LinkColumn()
    best = max(telling, key=lambda name: len(keys[name]) * fmean(link.prominence for _, link in usual[name]))
    start = commonprefix([link.address.url for _, link in usual[best]]).rstrip("0123456789")
    return LinkColumn(best, start, frozenset(name for name in keys if keys[name].isdisjoint(keys[best])))


def _count_things(found: Sequence[tuple[LinkedRow, RowLink]]) -> int:
    """Return how many things the rows name: by their titles if the link is on those, or else by any text."""
    counts = [min(2, len(found)), len({row.title for row, _ in found})]
    if not all(link.is_on_title for _, link in found):
        by_position = zip(*(filter(_is_words, row.texts) for row, _ in found))
        counts += (len(set(texts)) for texts in by_position)
    return max(counts)
