"""Judging an item as one unit: a value that its card and its page both show is one column."""

import re
from collections.abc import Sequence
from contextlib import suppress
from itertools import product
from typing import NamedTuple

from wrapper.judges.namer import name_of
from wrapper.judges.untaught import HOPELESS
from wrapper.judges.verdict import Verdict
from wrapper.page.spelling import is_cut_short, letters, plain
from wrapper.slots.overlap import MAX_AROUND, Taken
from wrapper.values.convert import convert
from wrapper.values.form import ValueType
from wrapper.values.patterns import IN_TEXT

MOST_ITEMS = 0.8  # of those that have both values; a price may have changed since the card was made
MIN_CUT_LETTERS = 12  # of a text that the card cuts short
MIN_EXCERPT_LETTERS = 40  # a longer text may be cut short with no sign of it
MIN_TELLING_CHARS = 3  # shorter values, such as counts, agree by chance unless they vary
PLAUSIBLE = 0.1  # a slot that is so likely is wanted if the other side shows its values too
CURRENCY_CODE = re.compile("[A-Z]{3}")
ORDERS_OF_A_DATE: tuple[ValueType, ...] = ("date-dmy", "date-mdy")


def say_the_same(card: str, page: str) -> bool:
    """Return whether a card's text is its page's, or the start of it, or the same price or date.

    >>> [say_the_same("$1,200", page) for page in ("1200.00 USD", "€1,200", "$1,300")]
    [True, False, False]
    """
    if re.fullmatch(IN_TEXT["price"], card) and re.fullmatch(IN_TEXT["price"], page):
        return _are_one_price(card, page)
    start, whole = letters(card), letters(page)
    if start == whole:
        return True
    if is_cut_short(card) and len(start) >= MIN_CUT_LETTERS:
        return whole.startswith(start[:-1][:MIN_EXCERPT_LETTERS])
    if len(start) >= MIN_EXCERPT_LETTERS and len(whole) < MAX_AROUND * len(start):
        return whole.startswith(start)
    return not _days(card).isdisjoint(_days(page))


def _are_one_price(card: str, page: str) -> bool:
    """One may have a sign and the other a code, but two signs or two codes are two currencies."""
    try:
        one, other = convert(card, "price"), convert(page, "price")
    except ValueError:
        return letters(card) == letters(page)
    currencies = {plain(price["currency"] or "") for price in (one, other)}
    are_two_codes = all(map(CURRENCY_CODE.fullmatch, currencies))
    are_two_signs = all(len(currency) == 1 and not currency.isalpha() for currency in currencies)
    differ_in_currency = len(currencies) > 1 and (are_two_codes or are_two_signs)
    has_one_amount = one["amount"] == other["amount"] or letters(card) == letters(page)
    return has_one_amount and not differ_in_currency


def _days(text: str) -> set[str]:
    """Return the days that a text may be."""
    days = set()
    for order in ORDERS_OF_A_DATE if re.fullmatch(IN_TEXT["date"], text) else ():
        with suppress(ValueError):
            days.add(convert(text, order))
    return days


class Items(NamedTuple):
    """The verdicts on the cards' slots and on those of the items' pages."""

    cards: list[Verdict]
    pages: list[Verdict]
    units: list[tuple[int, int]]  # for each item that has both, the numbers of its card and of its page

    def texts(self, card: Verdict, page: Verdict) -> list[tuple[str, str]]:
        both = ((card.slot.texts[row], page.slot.texts[number]) for row, number in self.units)
        return [pair for pair in both if all(pair)]

    def agreeing(self, card: Verdict, page: Verdict) -> int:
        """Return on how many items the two slots agree, or 0 if they are not one column."""
        if page.slot.rows or page.slot.rule:
            return 0
        texts = self.texts(card, page)
        same = [text for text, other in texts if say_the_same(text, other)]
        if len(same) < max(MOST_ITEMS * len(texts), min(2, len(self.units))):
            return 0
        if len(set(same)) > 1:
            return len(same)
        is_telling = card.is_kept and page.is_kept and len(same[0]) >= MIN_TELLING_CHARS
        return len(same) if is_telling else 0


def twins_of_kept(items: Items) -> dict[Verdict, Verdict]:
    """Return the card's slot for each of the page's that has one. Both are kept if either was."""
    cards, pages = _with_a_chance(items.cards), _with_a_chance(items.pages)
    counted = [(items.agreeing(card, page), card, page) for card, page in product(cards, pages)]
    pairings = [(count, card, page) for count, card, page in counted if count]
    pairings.sort(key=_strength, reverse=True)
    twins: dict[Verdict, Verdict] = {}
    for count, card, page in pairings:
        if page in twins and card not in twins.values():
            _drop_copy(card, count == len(items.texts(card, page)))
        elif card in twins.values() and page not in twins:
            _drop_copy(page, count == len(items.texts(card, page)))
        elif (
            page not in twins
            and (card.is_kept or page.is_kept)
            and _can_be_kept(card, cards)
            and _can_be_kept(page, pages)
        ):
            card.is_kept = page.is_kept = True
            twins[page] = card
    return twins


def _strength(pairing: tuple[int, Verdict, Verdict]) -> tuple[object, ...]:
    """Of a card's several twins, the page's heading gives the best name, and after it a label."""
    count, card, page = pairing
    is_title = page.features["is_title"] > 0.5
    return (
        page.is_kept,
        card.is_kept,
        is_title,
        count,
        page.slot.is_labelled,
        card.likelihood + page.likelihood,
    )


def _drop_copy(verdict: Verdict, always_agrees: bool) -> None:
    """Two labels may have the same values by chance, as bedrooms and bathrooms may."""
    is_telling = always_agrees and max(map(len, verdict.slot.spellings)) >= MIN_TELLING_CHARS
    if not verdict.slot.is_column and (is_telling or not verdict.slot.is_labelled):
        verdict.is_kept, verdict.likelihood = False, 0


def _can_be_kept(verdict: Verdict, side: Sequence[Verdict]) -> bool:
    if verdict.is_kept or verdict.likelihood < PLAUSIBLE:
        return verdict.is_kept
    taken = Taken(verdict.table)
    for other in side:
        if other.is_kept:
            taken.add(other.slot)
    return not taken.repeats(verdict.slot)


def settle_namesakes(items: Items, twins: dict[Verdict, Verdict]) -> None:
    """Make one column of a card's slot and a page's that have one name and show one thing in two ways."""
    for card in (card for card in items.cards if card.is_kept and card not in twins.values()):
        for page in (page for page in items.pages if page.is_kept and page not in twins):
            if name_of(card).casefold() != name_of(page).casefold() or not card.is_kept:
                continue
            if card.slot.source == "picture" and not page.slot.many:  # the page's is the larger one
                twins[page] = card
            elif _one_holds_the_other(items.texts(card, page)):
                min(card, page, key=lambda verdict: verdict.likelihood).is_kept = False


def _one_holds_the_other(texts: Sequence[tuple[str, str]]) -> bool:
    spellings = [sorted(map(letters, pair), key=len) for pair in texts]
    held = [short for short, long in spellings if short in long and len(long) < MAX_AROUND * len(short)]
    return bool(held) and len(held) >= MOST_ITEMS * len(texts)


def _with_a_chance(verdicts: Sequence[Verdict]) -> list[Verdict]:
    return [verdict for verdict in verdicts if verdict.is_kept or verdict.likelihood >= HOPELESS]
