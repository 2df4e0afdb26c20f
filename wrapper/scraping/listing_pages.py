"""Fetching the pages of a listing, and reading each of them once."""

import re
from collections.abc import Iterator
from functools import cached_property
from typing import Any, NamedTuple

from wrapper.applying.extractor import NO_EXTRAS, Extractor
from wrapper.crawling.addresses import Address, address_of
from wrapper.crawling.on_request import Answer, Answers
from wrapper.crawling.replies import DISALLOWED
from wrapper.crawling.scope import Link, Role
from wrapper.errors import CrawlError, PageError
from wrapper.extract.page_kind import FAILURE, is_a_notice
from wrapper.extract.reading import PageReading
from wrapper.extract.result import Result
from wrapper.page.items import Item, pieces
from wrapper.page.parse import Document
from wrapper.page.trees import Element
from wrapper.page.visible_text import is_hidden
from wrapper.scraping.cards import Card, are_told_by_numbers, card_of, digest_of_page
from wrapper.scraping.item_links import LinkColumn, LinkedRow, link_column, linked_row
from wrapper.scraping.shelf import Shelf
from wrapper.structure.outline import outline_of
from wrapper.structure.page_numbers import Control, PageNumbers, page_numbers, unfollowed_control
from wrapper.structure.pager import next_page
from wrapper.structure.row_proposals import kind_of
from wrapper.structure.rows import find_lists
from wrapper.structure.stated_counts import Stated, stated_counts

SAMPLES = 5  # each has many rows
ANY_LIST = 0.03  # a page with no list as likely as this is no sample
NEAR_TEXTS = 3  # after the last row, among which a site says that it could not give the others
IN_OTHER_MARKUP = "drifted: Its card is marked up unlike the others, so only its address was read from it."


class ListingPage(NamedTuple):
    """What is remembered of a page. Its cards wait on a shelf."""

    digest: str = ""
    rows: int = 0
    rows_digest: bytes = b""
    is_told_by_numbers: bool = False
    following: Address | None = None
    numbers: PageNumbers = PageNumbers(None, {})
    control: Control | None = None
    stated: Stated = Stated(None, None)
    is_notice: bool = False
    is_broken_off: bool = False
    unread: str = ""  # why some of its rows may not have been read


class ListingPages:
    def __init__(self, answers: Answers, start: Address, cards: Shelf[list[Card]], limit: int) -> None:
        """`limit` is that on pages, of which the listing's and its items' count."""
        self._limit = limit
        self.answers, self.start, self._cards = answers, start, cards
        self._parsed: dict[str, Document] = {}  # by digest, until they are read
        self._read: dict[str, ListingPage] = {}

    def fetch(self, address: Address, number: int) -> Answer:
        role: Role = "start" if address == self.start else "listing"
        self.answers.ask([Link(address, role, "", self.start.url, number - 1)])
        return self.answers.answer(address)

    @cached_property
    def first(self) -> Document:
        answer = self.fetch(self.start, 1)
        if answer.problem:
            hint = " Ask the site's owner for access." if answer.problem == DISALLOWED else ""
            raise CrawlError(f"Can't fetch {self.start.url}: {answer.problem}.{hint}")
        return self._document(answer)

    @cached_property
    def samples(self) -> list[Document]:
        """The first pages, as far as they are whole and have rows like the very first."""
        samples = [self.first]
        kinds = list(_kinds_of_row(self.first))[:1]
        rows = len(find_lists(outline_of(self.first), ANY_LIST)[0].rows) if kinds else 0
        while (
            kinds
            and len(samples) < min(SAMPLES, self._limit / (1 + rows))
            and (following := _following(samples[-1]))
        ):
            answer = self.fetch(following, len(samples) + 1)
            if answer.problem or answer.digest in self._parsed:
                break
            try:
                document = self._document(answer)
            except PageError:
                break
            if kinds[0] not in _kinds_of_row(document) or self._is_broken_off(document):
                break
            if any(_links_of_rows(document) == _links_of_rows(sample) != [] for sample in samples):
                break
            samples.append(document)
        return samples

    def _document(self, answer: Answer) -> Document:
        if answer.digest not in self._parsed:
            self._parsed[answer.digest] = self.answers.document(answer)
        return self._parsed[answer.digest]

    def _is_broken_off(self, document: Document) -> bool:
        return self.first.is_closed and not document.is_closed

    def read_with(self, extractor: Extractor) -> None:
        """Take the wrapper that reads the pages, and see on the samples where their rows have their links."""
        self._extractor, self._list = extractor, extractor.model.records[0].name
        readings = [extractor.read(document) for document in self.samples]
        self._links: LinkColumn = link_column([row for reading in readings for row in self._rows(reading)])

    def _items(self, reading: PageReading) -> list[Item | None]:
        return [row.item for row in reading.values.lists[self._list].rows]

    def _rows(self, reading: PageReading) -> list[LinkedRow]:
        nothing = LinkedRow([], "", [])
        return [nothing if row is None else linked_row(row, reading.document) for row in self._items(reading)]

    def read(self, answer: Answer) -> ListingPage:
        """Return what is known of a fetched page, or raise a PageError if it can't be parsed."""
        if answer.digest not in self._read:
            self._read[answer.digest] = self._page(answer.digest, self._document(answer))
            del self._parsed[answer.digest]
        return self._read[answer.digest]

    def cards(self, page: ListingPage) -> list[Card]:
        return self._cards.get(page.digest) or []

    def _page(self, digest: str, document: Document) -> ListingPage:
        reading = self._extractor.read(document)
        result = self._extractor.result(reading, NO_EXTRAS)
        document, outline = reading.document, outline_of(reading.document)
        rows = [row for row in self._items(reading) if row is not None]
        texts = [at for row in rows for at in outline.inside(row)] or [0]
        elements = {part for row in rows for part in pieces(row) if isinstance(part, Element)}
        cards = self._cards_of(
            reading, status_of(result).replace(f"{self._list}.", "", 1), result.records[self._list]
        )
        if self._is_broken_off(document):
            del cards[-1:]  # it may be only the start of a card
        self._cards.put(digest, cards)
        following = _following(document)
        after = outline.stretches[max(texts) + 1 : max(texts) + 1 + NEAR_TEXTS] if rows else []
        says_failure = any(
            re.search(FAILURE, text.text, re.I) and not text.box.is_in("hidden") for text in after
        )
        unread = (
            one["message"] for one in result.warnings if (one["code"], one["field"]) == ("unread", self._list)
        )
        return ListingPage(
            digest,
            rows=len(cards),
            rows_digest=digest_of_page(cards),
            is_told_by_numbers=are_told_by_numbers(cards),
            following=following,
            numbers=page_numbers(document, following and following.url, elements),
            control=unfollowed_control(outline, max(texts) + 1),
            stated=stated_counts(outline, range(min(texts), max(texts) + 1)),
            is_notice=is_a_notice(document),
            is_broken_off=self._is_broken_off(document) or says_failure,
            unread=next(unread, ""),
        )

    def _cards_of(self, reading: PageReading, status: str, values: list[dict[str, Any]]) -> list[Card]:
        """A block among the rows that links to an item as they do is a card too, though it can't be read."""
        rows = zip(values, self._rows(reading))
        cards = [card_of(own, row, self._links.address_in(row), status) for own, row in rows]
        elements = [item for item in self._items(reading) if isinstance(item, Element)]
        if len(elements) < len(cards):
            return cards
        by_element, known = dict(zip(elements, cards)), {card.address for card in cards}
        known.add(_following(reading.document))
        for block in _blocks_among(elements):
            row = linked_row(block, reading.document)
            if (address := self._links.only_item_in(row)) and address not in known:
                by_element[block] = card_of({}, row, address, IN_OTHER_MARKUP)
        if len(by_element) == len(cards):
            return cards
        return [by_element[element] for element in reading.document.body.iter() if element in by_element]


def _blocks_among(rows: list[Element]) -> Iterator[Element]:
    """Yield the rows' other siblings, as far as they are shown and hold no row."""
    around = {outer for row in rows for outer in (row, *row.iterancestors())}
    for parent in dict.fromkeys(row.getparent() for row in rows):
        yield from (
            block for block in (() if parent is None else parent) if not (block in around or is_hidden(block))
        )


def status_of(result: Result) -> str:
    """Return the status with its first reason, since the table has no other column for that."""
    reasons = [result.error, *(warning["message"] for warning in result.warnings)]
    return result.status if result.status == "ok" else f"{result.status}: {next(filter(None, reasons), '')}"


def _following(document: Document) -> Address | None:
    if "next page" not in document.views:
        document.views["next page"] = next_page(document)
    url = document.views["next page"]
    return address_of(url, document.encoding) if url else None


def _kinds_of_row(document: Document) -> Iterator[tuple[str, str]]:
    return (kind_of(found.rows[-1].box) for found in find_lists(outline_of(document), ANY_LIST))


def _links_of_rows(document: Document) -> list[str]:
    rows = find_lists(outline_of(document), ANY_LIST)[0].items
    return [link.address.key for row in rows for link in linked_row(row, document).links]
