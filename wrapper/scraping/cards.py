"""The cards of a listing, and which of them are the same card seen twice."""

import re
from collections.abc import Iterable, Iterator, Sequence
from hashlib import blake2b
from typing import Any

import msgspec

from wrapper.crawling.addresses import Address
from wrapper.scraping.item_links import DATE_OR_PRICE, LinkedRow


class Card(msgspec.Struct):
    values: dict[str, Any]
    title: str
    address: Address | None
    status: str  # of the listing's page
    exact: bytes  # a digest of its address and its texts
    steady: bytes  # the same without the counts that change from one request to the next
    others: dict[str, list[str]] = {}  # the values of JSON under keys that no sample had
    listing: str = ""  # the start address that led to it


def card_of(values: dict[str, Any], row: LinkedRow, address: Address | None, status: str) -> Card:
    texts = row.texts or list(map(str, values.values()))
    steady = [_without_count(text, bool(address)) for text in texts]
    key = address and address.key
    return Card(values, row.title, address, status, _digest([key, texts]), _digest([key, steady]))


def _without_count(text: str, has_address: bool) -> str:
    """A date or a price tells two cards apart. So does a bare number, in a row that has no address."""
    if DATE_OR_PRICE.search(text) or not (has_address or any(map(str.isalpha, text))):
        return text
    return re.sub(r"\d+", "", text)


def _digest(value: object) -> bytes:
    return blake2b(msgspec.json.encode(value), digest_size=8).digest()


def are_told_by_numbers(cards: Sequence[Card]) -> bool:
    """Return whether some of one page's cards differ only in numbers, as "Lot 1" and "Lot 2" do."""
    return len({card.steady for card in cards}) < len({card.exact for card in cards})


def digest_of_page(cards: Sequence[Card]) -> bytes:
    is_exact = are_told_by_numbers(cards)
    return _digest([card.exact if is_exact else card.steady for card in cards])


def each_once(pages: Iterable[Sequence[Card]], is_exact: bool) -> Iterator[Card]:
    """Yield the cards in order. One that is pinned, or that slid onto the next page, stands once."""
    linked: set[bytes] = set()
    before: set[bytes] = set()
    for cards in pages:
        is_at_top = True
        for card in cards:
            # A row with no address is an earlier one only at the top, where a pinned or a slid one stands.
            is_at_top = is_at_top and card.exact in before
            key = card.exact if is_exact else card.steady
            is_known = key in linked if card.address else is_at_top
            if card.address:
                linked.add(key)
            if not is_known:
                yield card
        before = {card.exact for card in cards}
