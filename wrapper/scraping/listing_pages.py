"""Reading each page of a listing once: its cards, and what it says of the other pages."""

import re
from collections.abc import Iterator, Sequence
from typing import NamedTuple

from wrapper.applying.extractor import NO_EXTRAS, Extractor
from wrapper.crawling.addresses import Address
from wrapper.crawling.more_rows import AT_THE_END, ending_of
from wrapper.crawling.on_request import Answer
from wrapper.extract.page_kind import FAILURE, is_a_notice
from wrapper.extract.reading import PageReading, RowReading
from wrapper.extract.result import Result
from wrapper.page.items import Item, pieces
from wrapper.page.parse import Document
from wrapper.page.script_json import leaves
from wrapper.page.trees import Element
from wrapper.page.visible_text import is_hidden
from wrapper.scraping.cards import Card, are_told_by_numbers, card_of, digest_of_page
from wrapper.scraping.item_links import LinkedRow, link_column, linked_data, linked_row
from wrapper.scraping.listing_documents import IS_FRAGMENT, PAGING, ListingDocuments, following
from wrapper.scraping.shelf import Shelf
from wrapper.slots.find_json import MAX_ROWS
from wrapper.structure.controls import Control, control_after, is_only_a_control
from wrapper.structure.outline import outline_of
from wrapper.structure.page_numbers import PageNumbers, page_numbers
from wrapper.structure.stated_counts import Stated, stated_counts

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
    promises_more: bool = False  # a reply of JSON says that it is not the last
    is_fragment: bool = False
    gaps: tuple[str, ...] = ()


class CardReader:
    """The wrapper of the listings, and what the samples showed of their rows."""

    def __init__(self, extractor: Extractor, samples: Sequence[Document]) -> None:
        self.extractor, self.list = extractor, extractor.model.records[0].name
        readings = [extractor.read(document) for document in samples]
        self._links = link_column([row for reading in readings for row in self._linked(reading)])
        # The wrapper has no column for what the samples lacked, nor for rows past those that were aligned.
        rows = (row for reading in readings for row in self.rows(reading)[:MAX_ROWS])
        self._keys = {key for row in rows for key in _by_key(row.data)}

    def rows(self, reading: PageReading) -> list[RowReading]:
        rows = reading.values.lists[self.list].rows
        last = rows[-1].item if rows else None
        is_a_control = last is not None and is_only_a_control(linked_row(last, reading.document).texts)
        return rows[:-1] if is_a_control else rows

    def _linked(self, reading: PageReading) -> list[LinkedRow]:
        document = reading.document
        return [
            linked_data(row.data, document) if row.item is None else linked_row(row.item, document)
            for row in self.rows(reading)
        ]

    def cards(self, reading: PageReading, result: Result) -> list[Card]:
        status = status_of(result).replace(f"{self.list}.", "", 1)
        rows = zip(result.records[self.list], self._linked(reading))
        cards = [card_of(values, row, self._links.address_in(row), status) for values, row in rows]
        for card, row in zip(cards, self.rows(reading)):
            card.others = {key: texts for key, texts in _by_key(row.data).items() if key not in self._keys}
        elements = [row.item for row in self.rows(reading) if isinstance(row.item, Element)]
        if len(elements) < len(cards):
            return cards
        return self._with_odd_cards(dict(zip(elements, cards)), reading.document)

    def _with_odd_cards(self, cards: dict[Element, Card], document: Document) -> list[Card]:
        """A block among the rows that links to an item as they do is a card too, though it can't be read."""
        known = {following(document), *(card.address for card in cards.values())}
        odd = {}
        for block in _blocks_among(list(cards)):
            row = linked_row(block, document)
            if (address := self._links.only_item_in(row)) and address not in known:
                odd[block] = card_of({}, row, address, IN_OTHER_MARKUP)
        if not odd:
            return list(cards.values())
        cards = cards | odd
        return [cards[element] for element in document.body.iter() if element in cards]


def _by_key(data: object) -> dict[str, list[str]]:
    """Return the values of a row of JSON by their keys. The items of an inner array share theirs."""
    values: dict[str, list[str]] = {}
    for (first, *inner), text in (leaf for leaf in leaves(data) if leaf[0] and leaf[1].strip()):
        key = "_".join([str(first), *(step for step in inner if isinstance(step, str))])
        values.setdefault(key, []).append(text)
    return values


class ListingPages:
    def __init__(self, documents: ListingDocuments, reader: CardReader, cards: Shelf[list[Card]]) -> None:
        self.documents, self._reader, self._cards = documents, reader, cards
        self._read: dict[str, ListingPage] = {}

    def read(self, answer: Answer) -> ListingPage:
        """Return what is known of a fetched page, or raise a PageError if it can't be parsed."""
        if answer.digest not in self._read:
            self._read[answer.digest] = self._page(answer.digest, self.documents.take(answer))
        return self._read[answer.digest]

    def cards(self, page: ListingPage) -> list[Card]:
        return self._cards.get(page.digest) or []

    def _page(self, digest: str, document: Document) -> ListingPage:
        reading = self._reader.extractor.read(document)
        result = self._reader.extractor.result(reading, NO_EXTRAS)
        cards = self._reader.cards(reading, result)
        is_broken_off = self.documents.is_broken_off(document)
        if is_broken_off:
            del cards[-1:]  # it may be only the start of a card
        self._cards.put(digest, cards)
        of_the_list = ("unread", self._reader.list)
        unread = (one["message"] for one in result.warnings if (one["code"], one["field"]) == of_the_list)
        page = ListingPage(
            digest,
            rows=len(cards),
            rows_digest=digest_of_page(cards),
            is_told_by_numbers=are_told_by_numbers(cards),
            following=following(document),
            is_broken_off=is_broken_off,
            unread=next(unread, ""),
            is_fragment=bool(document.views.get(IS_FRAGMENT)),
        )
        if sitemap := self.documents.sitemap:
            return page._replace(following=None, gaps=tuple(sitemap.gaps))
        if document.reply is not None:
            paging = document.views[PAGING]
            says_error = isinstance(document.reply, dict) and any(
                map(document.reply.get, ("error", "errors"))
            )
            return page._replace(
                stated=paging.stated, promises_more=paging.promises_more, is_notice=says_error
            )
        rows = [row.item for row in self._reader.rows(reading) if row.item is not None]
        return _with_surroundings(page, reading.document, rows)


def _with_surroundings(page: ListingPage, document: Document, rows: Sequence[Item]) -> ListingPage:
    """Return the page with what stands around its rows: a pager, a control, a count, or word of a failure."""
    outline = outline_of(document)
    texts = [at for row in rows for at in outline.inside(row)] or [0]
    elements = {part for row in rows for part in pieces(row) if isinstance(part, Element)}
    end = max(texts) + 1
    after = outline.stretches[end : end + NEAR_TEXTS] if rows else []
    says_failure = any(re.search(FAILURE, text.text, re.I) and not text.box.is_in("hidden") for text in after)
    found = control_after(outline, end)
    page = page._replace(
        numbers=page_numbers(document, page.following and page.following.url, elements),
        control=found and found[1],
        stated=stated_counts(outline, range(min(texts), end)),
        is_notice=is_a_notice(document),
        is_broken_off=page.is_broken_off or says_failure,
    )
    if not (ending := ending_of(document)):
        return page
    gaps = () if ending == AT_THE_END else (f"Loading more rows on {document.url} stopped, since {ending}.",)
    return page._replace(control=None, gaps=gaps, stated=page.stated._replace(pages=None))


def _blocks_among(rows: list[Element]) -> Iterator[Element]:
    """Yield the rows' other siblings, as far as they are shown and hold no row."""
    around = {outer for row in rows for outer in (row, *row.iterancestors())}
    for parent in dict.fromkeys(row.getparent() for row in rows):
        if parent is not None:
            yield from (block for block in parent if not (block in around or is_hidden(block)))


def status_of(result: Result) -> str:
    """Return the status with its first reason, since the table has no other column for that."""
    reasons = [result.error, *(warning["message"] for warning in result.warnings)]
    return result.status if result.status == "ok" else f"{result.status}: {next(filter(None, reasons), '')}"
