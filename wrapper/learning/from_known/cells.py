"""Known values, and how a page spells them. A value may have been cleaned: 1299.0 stands for "$1,299.00".

>>> cell_of(1299.0, "number").readings & readings_of("$1,299.00", "number")
{1299.0}
"""

import re
from collections import defaultdict
from collections.abc import Iterator, Sequence
from contextlib import suppress
from datetime import date
from decimal import Decimal
from functools import cached_property
from typing import Any, Literal, NamedTuple

from wrapper.learning.from_examples.examples import Value
from wrapper.learning.from_examples.occurrences import ExampleSearch
from wrapper.learning.from_known.rows import Untyped
from wrapper.model.columns import JOINER
from wrapper.page.spelling import letters, spans
from wrapper.page.visible_text import DIGIT, attribute_of, clean, text_of
from wrapper.values.convert import convert
from wrapper.values.spot import dates

Sort = Literal["text", "number", "date", "boolean"]

PLAIN_NUMBER = re.compile(r"-?(?:0|[1-9]\d{0,14}|[1-9]\d{0,2}(?:[., ]\d{3})+)(?:[.,]\d+)?")
PLAIN_DATE = re.compile(r"\d{4}-\d\d-\d\d(?:T[\d:.+Z-]+| 00:00:00)?")
# As a spreadsheet rewrites a date.
SHEET_DATE = re.compile(r"\d\d?([./])\d\d?\1\d{4}|\d{4}/\d\d?/\d\d?|\d\d?-[A-Z][a-z]{2}-\d\d(?:\d\d)?")
# How Python, pandas and spreadsheets write that a cell has no value.
MISSING = {
    "",
    *"None nan NaN NaT <NA> #N/A #NV #VALUE! #REF! #DIV/0! #NUM! #NAME? #NULL!".split(),
}
TRUTHS = {"true": True, "false": False, "wahr": True, "falsch": False, "vrai": True, "faux": False}
NUMERAL = re.compile(r"\d+(?:[.,'’]\d+|\s\d{3}(?!\d))*")
MAX_WHOLE_CHARS = 40  # a longer text around a number or a date is cut away
MAX_SEARCHED_CHARS = 300
MAX_PIECES = 3  # texts of one value: a currency, an amount and its cents


class KnownCell(NamedTuple):
    text: str
    readings: set[Any]  # what it may stand for: numbers, ISO days, a boolean, or the letters of a text


def items_of(value: Any) -> list[Any]:
    """The values in a cell. A price gives its amount, and what is missing gives none."""
    items = value if isinstance(value, list | tuple) else [value]
    items = [item.get("amount") if isinstance(item, dict) else item for item in items]
    if isinstance(value, Untyped):
        items = [Untyped(part.removeprefix("'")) for part in value.split(JOINER)]
    return [item for item in items if str(item).strip() not in MISSING]


def sort_of(values: Sequence[Any]) -> Sort:
    """That of a column. One with mixed values is text."""
    sorts = set(map(_sort_of, values))
    return sorts.pop() if len(sorts) == 1 else "text"


def _sort_of(value: Any) -> Sort:
    is_untyped, text = isinstance(value, Untyped), str(value)
    if isinstance(value, bool) or (is_untyped and text.lower() in TRUTHS):
        return "boolean"
    if isinstance(value, int | float | Decimal) or (is_untyped and PLAIN_NUMBER.fullmatch(text)):
        return "number"
    is_date = (
        isinstance(value, date) or PLAIN_DATE.fullmatch(text) or (is_untyped and SHEET_DATE.fullmatch(text))
    )
    return "date" if is_date else "text"


def cell_of(value: Any, sort: Sort) -> KnownCell:
    text = clean(str(value))
    if sort == "boolean":
        return KnownCell(text, {TRUTHS[text.lower()]})
    return KnownCell(
        text, {float(value)} if sort == "number" and not isinstance(value, str) else readings_of(text, sort)
    )


def readings_of(text: str, sort: Sort) -> set[Any]:
    if sort == "text":
        return {letters(text)}
    readings: set[Any] = {spotted.key for spotted in dates(text, "")} if sort == "date" else set()
    if readings:
        return readings
    for decimal in (".", ",") if sort == "number" else ("",):
        with suppress(ValueError):
            value = convert(text, sort, decimal)
            if sort == "number":
                value = float(value)
            elif sort == "date":
                value = value[: len("2020-05-03")]
            readings.add(value)
    return readings


class Spellings:
    """The texts of one page, by what they stand for."""

    def __init__(self, search: ExampleSearch) -> None:
        self.search, self.outline = search, search.sample.outline
        self._typed: dict[Sort, dict[Any, list[str]]] = {}

    @cached_property
    def _letters(self) -> str:
        stated = (value for statement in self.outline.statements for value in statement.values)
        texts = (*(stretch.text for stretch in self.outline.stretches), self.outline.head_title, *stated)
        return "".join(map(letters, (*texts, *(text for _, text in self.search.document.scripts.values()))))

    def has(self, cell: KnownCell, sort: Sort) -> bool:
        """A quick test, for telling which page a row is of."""
        return letters(cell.text) in self._letters if sort == "text" else bool(self._spellings(cell, sort))

    def as_shown(self, text: str) -> str:
        """A text in the page's own case and punctuation, or "" if the page lacks it."""
        found = self.search.occurrences(Value(text))
        for element, attribute, _, inside in found[:1]:
            whole = (
                attribute_of(element, attribute, self.search.document)
                if attribute
                else self.search.text(element)
            )
            if found[0].whole and not inside:
                return whole
            return next((whole[start:end] for start, end in spans(whole, text) if not inside), text)
        return text if self.search.in_scripts(Value(text)) else ""

    def spelling(self, cell: KnownCell, sort: Sort) -> str:
        """Return how the page writes a number, a date or a boolean, or "" if it has no such value."""
        return next(filter(None, map(self.as_shown, self._spellings(cell, sort))), "")

    def _spellings(self, cell: KnownCell, sort: Sort) -> list[str]:
        if sort not in self._typed:
            self._typed[sort] = defaultdict(list)
            for part in dict.fromkeys(part for text in self._texts() for part in _parts(text, sort)):
                for reading in readings_of(part, sort):
                    self._typed[sort][reading].append(part)
        return [text for reading in sorted(cell.readings) for text in self._typed[sort].get(reading, ())]

    def _texts(self) -> Iterator[str]:
        """Yield those nearest to the title first, and the markup's last. A price may lie in several tags."""
        stretches, title = self.outline.stretches, self.outline.title
        for at in sorted(range(len(stretches)), key=lambda at: abs(at - title)):
            boxes = filter(None, (stretches[at].box, stretches[at].box.parent))
            yield from (text_of(box.element) for box in boxes if box.start == at and box.size <= MAX_PIECES)
            yield stretches[at].text
        yield from (statement.values[0] for statement in self.outline.statements)
        yield from (value for _, _, value, _ in self.outline.attributes)
        yield from (text for _, text in self.search.document.scripts.values())


def stands_for(cell: KnownCell, sort: Sort, text: str) -> bool:
    """Return whether the whole text is the cell's number, date or boolean."""
    return _parts(text, sort) == [text] and not cell.readings.isdisjoint(readings_of(text, sort))


def _parts(text: str, sort: Sort) -> list[str]:
    """The whole of a short text with one value, since its type reads that. Else each value in it."""
    if sort == "boolean":
        return [text.rpartition(":")[2].strip()] if len(text) <= MAX_WHOLE_CHARS else []
    if len(text) > MAX_SEARCHED_CHARS or not DIGIT.search(text):
        return []
    found = (
        [spotted[:2] for spotted in dates(text, "")]
        if sort == "date"
        else [match.span() for match in NUMERAL.finditer(text)]
    )
    parts = [text[start:end] for start, end in dict.fromkeys(found)]
    is_whole = len(parts) == 1 and len(text) <= MAX_WHOLE_CHARS and readings_of(text, sort)
    return [text] if is_whole else parts
