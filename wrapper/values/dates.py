"""A text's one date, in ISO 8601.

dateparser fills in what a text leaves open and passes over what it doesn't know. So the usual forms are read
here, with its names of months, and it gets only the others. What it makes of them has to show in the text.
"""

import re
from collections.abc import Iterator
from datetime import date, datetime
from functools import cache
from typing import Any, NamedTuple

from wrapper.values.cldr import folded
from wrapper.values.times import without_time
from wrapper.values.words import MONTHS, meanings, month_of

MAX_YEAR = 2400  # a later one is of another calendar, such as Thailand's
MIN_YEAR = 1500  # the same for an earlier one in a date of digits alone, such as Iran's
ERA = re.compile(r"(?:\b[HRST]\.?|平成|令和|昭和|民[國国])\s?$")
_YEAR = r"(?P<year>[12]\d{3})(?!\d)"
_DAY = r"(?P<day>\d\d?)(?:st|nd|rd|th|er|o|°)?"
_LETTER = r"(?:[^\W\d_]|[\u0900-\u0e4e])"  # the vowel signs of Indic scripts and Thai are no letters to `re`
_NAME = rf"(?<![\u0900-\u0e4e])(?P<name>(?:[\u0e01-\u0e4e]{{1,3}}\.[\u0e01-\u0e4e])|{_LETTER}{{3,}}+)\.?"
_OF = r"(?:(?:of|de|del) )?"
_ALONE = r"(?<!\d)(?<!\d[./])"
FORMS = [
    re.compile(pattern, re.IGNORECASE)
    for pattern in (
        rf"{_ALONE}{_YEAR}\s?(?P<by>[-/. ])\s?(?P<month>\d\d?)\s?(?P=by)\s?(?P<day>\d\d?)(?!\d)",
        rf"{_ALONE}{_YEAR}\s?[年년]\s?(?P<month>\d\d?)\s?[月월]\s?(?P<day>\d\d?)(?!\d)\s?[日일号]?",
        r"^(?P<year>[12]\d{3})(?P<month>\d\d)(?P<day>\d\d)$",
        rf"{_ALONE}(?P<first>\d\d?)\s?(?P<by>[-/. ])\s?(?P<second>\d\d?)\s?(?P=by)\s?{_YEAR}",
        rf"{_ALONE}(?P<first>\d\d?)(?P<by>[-/.])(?P<second>\d\d?)(?P=by)(?P<year>\d\d)(?![./]?\d)",
        rf"{_ALONE}{_DAY}[\s./-]*{_OF}{_NAME}[\s,/-]*{_OF}{_YEAR}",
        rf"\b{_NAME}[\s/-]*(?:the )?{_DAY}[\s,/-]+{_YEAR}",
        rf"{_ALONE}{_YEAR}[\s,./-]+{_NAME}[\s/-]*{_DAY}(?!\d)",
    )
]
MONTH_FORMS = [
    re.compile(pattern, re.IGNORECASE)
    for pattern in (
        rf"\b{_NAME}[\s,/-]*{_OF}{_YEAR}",
        rf"{_ALONE}{_YEAR}[\s,./-]+{_NAME}",
        rf"{_ALONE}{_YEAR}\s?(?:[年년]\s?(?=\d+\s?[月월])|[-/.](?=\d\d))(?P<month>\d\d?)(?!\d)\s?[月월]?",
        rf"{_ALONE}(?P<month>\d\d?)[/.-]{_YEAR}",
    )
]
_TO = r"(?:[-~〜&/+至到]|\b(?:to|and|or|through|until|till|bis|und|au|et|al|a|y|tot|по)\b)"
_ENDS_A_RANGE = r"(?:(?<!\d)\d\d?(?:st|nd|rd|th|\.)?|(?P<name>[^\W\d_]{{3,}})\.?)\s?(?:{})\s?$"
STARTS_A_RANGE = re.compile(
    rf"\s?{_TO}\s?(?:\d+(?:st|nd|rd|th)?(?!\s?[a-z\d])|(?:\d+ )?(?P<name>[^\W\d_]{{3,}}))"
)


class Day(NamedTuple):
    year: int
    month: int
    day: int | None


def read_date(text: str, order: str) -> str:
    """`order` is "dmy", "mdy" or ""."""
    try:
        rest, clock = without_time(text)
    except ValueError as error:
        raise ValueError(f"there is no such time: {error}") from error
    year, month, day = _one_day(rest, order)
    try:
        whole = date(year, month, 1 if day is None else day)
    except ValueError as error:
        in_order = f" in the order {order}" if order else ""
        raise ValueError(f"there is no such date{in_order}") from error
    if year > MAX_YEAR:
        raise ValueError("its year is of another calendar")
    if day is None:
        return whole.isoformat()[: len("2020-05")]
    return (whole if clock is None else datetime.combine(whole, clock)).isoformat()


def _one_day(text: str, order: str) -> Day:
    found = list(_matches(text, FORMS))
    if not found:
        months = _matches(text, MONTH_FORMS)
        found = [
            month for month in months if not re.search(r"\d", text.replace(month[0], "")) and _is_clear(month)
        ]
    if not found:
        return _by_dateparser(text)
    days = {_day(match, order) for match in found}
    if any(map(_is_of_another_calendar, found)):
        raise ValueError("its year is of another calendar")
    if len(days) > 1 or any(map(_is_in_a_range, found)):
        raise ValueError("it holds several dates")
    return days.pop()


def _is_of_another_calendar(found: re.Match[str]) -> bool:
    """As the Japanese H28.10.15 and the Persian 1403/02/14 are."""
    year, is_in_digits = found["year"], "name" not in found.groupdict()
    has_era = len(year) == 2 and ERA.search(found.string, 0, found.start())
    return bool(has_era) or (is_in_digits and len(year) == 4 and int(year) < MIN_YEAR)


def _matches(text: str, forms: list[re.Pattern[str]]) -> Iterator[re.Match[str]]:
    """Of two that overlap, that of the earlier form."""
    taken: set[int] = set()
    for found in (match for form in forms for match in form.finditer(text)):
        name, span = found.groupdict().get("name"), range(*found.span())
        if (name is None or month_of(name)) and taken.isdisjoint(span):
            taken.update(span)
            yield found


def _is_clear(month: re.Match[str]) -> bool:
    """With no day beside it, "Set 2020" is hardly Italian, and "2010-11" may be a season."""
    if name := month.groupdict().get("name"):
        return (
            len(name) > 3
            or f"{name}." in month[0]
            or folded(name) in {*meanings(MONTHS, 1), "mai", "mei", "maj", "май"}
        )
    return not ("-" in month[0] or "/" in month[0]) or int(month["month"]) != (int(month["year"]) + 1) % 100


def _is_in_a_range(found: re.Match[str]) -> bool:
    is_day_first = found[0][0].isdigit() and found.groupdict().get("name")
    ends_a_range = _ENDS_A_RANGE.format(f"{_TO}|," if is_day_first else _TO)  # 3, 4 May 2020
    neighbours = (
        re.search(ends_a_range, found.string[: found.start()]),
        STARTS_A_RANGE.match(found.string, found.end()),
    )
    return any(
        neighbour and (not neighbour["name"] or month_of(neighbour["name"])) for neighbour in neighbours
    )


def _day(found: re.Match[str], order: str) -> Day:
    parts = found.groupdict()
    is_short = len(parts["year"]) == 2
    year = datetime.strptime(f"{int(parts['year']):02}", "%y").year if is_short else int(parts["year"])
    if "first" not in parts:
        after_stop = bool(re.match(r"\d+\.", found[0])) or "day" not in parts
        month = month_of(parts["name"], after_stop) if "name" in parts else int(parts["month"])
        return Day(year, month or 0, int(parts["day"]) if "day" in parts else None)
    first, second = int(parts["first"]), int(parts["second"])
    if not order and first != second and max(first, second) <= 12:
        raise ValueError("day and month could be either way round; use date-dmy or date-mdy")
    if not order and is_short and second <= 12 and first != int(parts["year"]) <= 31:
        raise ValueError("day and year could be either way round; use date-dmy")
    is_day_first = order == "dmy" if order else first > 12
    return Day(year, second, first) if is_day_first else Day(year, first, second)


@cache
def _parser() -> Any:
    from dateparser.date import DateDataParser

    # "3 days ago" means nothing without the day on which the page was saved.
    settings: Any = {"STRICT_PARSING": True, "PARSERS": ["absolute-time"]}
    return DateDataParser(settings=settings)


def _by_dateparser(text: str) -> Day:
    """For the forms of other languages, and for "3 May 20"."""
    numbers = re.findall(r"\d+", text)
    has_month_name = any(map(month_of, re.findall(r"[^\W\d_]{3,}", text)))
    is_worded = len(numbers) == 3 and not has_month_name and re.search(r"\d\W*[^\W\d]+\W*\d", text)
    has_era = ERA.search(re.split(r"\d", text)[0])
    is_worth_trying = (len(numbers) == 2 or is_worded) and not has_era
    if is_worth_trying and (moment := _parser().get_date_data(text).date_obj):
        shown = [int(number) for number in numbers]
        if moment.year in shown:
            expected = sorted(
                [moment.day, moment.month, moment.year] if is_worded else [moment.day, moment.year]
            )
            is_shown = sorted(shown) == expected and moment.year >= 1000
        else:
            is_shown = shown == [moment.day, moment.year % 100] and len(numbers[1]) == 2
        if is_shown and not re.search(rf"\d\s?{_TO}\s?\d", text):
            return Day(moment.year, moment.month, moment.day)
    raise ValueError("it is no whole date")
