"""Like facts in a row, such as a job's salary, type and town, of which the first may be absent."""

import dataclasses
from collections.abc import Iterator, Sequence

from msgspec.structs import replace

from wrapper.model.locators import AtNode, BySelector, Locator
from wrapper.page.items import spot
from wrapper.page.visible_text import DIGIT
from wrapper.slots.slot import Slot
from wrapper.values.form import pattern_of

MAX_FACTS = 6  # more are a list, in which a position means nothing
MIN_UNITS = 4
TIDIER = 0.8  # times as many kinds of value in the columns; a smaller gain comes by chance


def counted_from_the_end(whole: Slot) -> Iterator[Slot]:
    """Yield a slot for each position from the end, if that sorts the values better than from the start."""
    if not whole.is_aligned:
        return
    rows = [[text for text, _ in found] for found in whole.found if found]
    counts = set(map(len, rows))
    if len(rows) < MIN_UNITS or len(counts) < 2 or max(counts) > MAX_FACTS:
        return
    if _kinds_in_columns([row[::-1] for row in rows]) > TIDIER * _kinds_in_columns(rows):
        return
    ways = [way for way in whole.locators if isinstance(way, AtNode | BySelector) and way.pick is None]
    for back in range(1, max(counts) + 1) if ways else ():
        found = [found[-back:][:1] if back <= len(found) else [] for found in whole.found]
        locators: list[Locator] = [replace(way, pick=-back) for way in ways]
        yield dataclasses.replace(whole, locators=locators, found=found, is_from_the_end=True)


def without_shifted(slots: Sequence[Slot]) -> list[Slot]:
    """Return the slots, less those that count such facts from the start, and so mix two of them."""
    columns = {
        spot(item): number
        for number, slot in enumerate(slots)
        if slot.is_from_the_end
        for _, item in slot.first_items()
    }

    def mixes(slot: Slot) -> bool:
        counted = {columns.get(spot(item)) for _, item in slot.first_items()}
        is_positional = slot.source == "text" and (slot.is_by_position or slot.is_first)
        return is_positional and not slot.is_from_the_end and len(counted - {None}) > 1

    return [slot for slot in slots if not (columns and mixes(slot))]


def _kinds_in_columns(rows: Sequence[Sequence[str]]) -> int:
    """Texts with digits are of one kind if they have one form, and other texts if they are the same."""
    kinds = {
        (column, pattern_of(text) if DIGIT.search(text) else text)
        for row in rows
        for column, text in enumerate(row)
    }
    return len(kinds)
