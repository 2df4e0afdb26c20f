"""A length of time, in ISO 8601."""

import re
from fractions import Fraction

from wrapper.values.cldr import folded, time_units
from wrapper.values.numbers import magnitude, numerals, plain
from wrapper.values.words import UNITS, meanings

_PART = r"(?:(\d+(?:\.\d+)?){})?"
ISO_DURATION = re.compile(
    "P(?=.)" + "".join(map(_PART.format, "YMWD")) + "(?:T(?=.)" + "".join(map(_PART.format, "HMS")) + ")?"
)
MORE_UNITS = {"mn": "minute", "yrs": "year", "wks": "week", "mos": "month", "小時": "hour", "个小时": "hour"}
MORE_UNITS |= {"分鐘": "minute", "秒钟": "second", "개월": "month", "tim": "hour", "timmar": "hour"}
SECONDS = {"hour": 3600, "minute": 60, "second": 1}
MAX_YEARS = 999  # more is a year's number, as in 2020年5月
CLOCK = re.compile(r"(\d+):([0-5]\d)(?::([0-5]\d(?:\.\d+)?))?(?![\d:])\s?([^\W\d]*)")
AND = re.compile(r"[\s.,:+&]*(?:and|und|et|y|e|en|i|и|零)?\s?")
# A point in time, or a part that is not written in digits.
NO_DURATION = re.compile(
    r"\b(?:ago|hace|il y a|vor|назад|fa|há|geleden|[ap]\.?m|half|quarter|demie?|media|halbe?)\b"
    r"|[前전半반]|\d(?:시(?!간)|時(?!間))",
    re.IGNORECASE,
)


def read_duration(text: str, decimal: str) -> str:
    """Hours, minutes and seconds are carried over into each other, so that equal times are equal texts.

    >>> [read_duration(text, "") for text in ("1 hr 30 mins", "90 Minuten", "1:30:00", "2 days")]
    ['PT1H30M', 'PT1H30M', 'PT1H30M', 'P2D']
    """
    if NO_DURATION.search(text):
        raise ValueError("it is a point in time, or has a part that is not in digits")
    if iso := ISO_DURATION.fullmatch(text.upper()):
        return _iso({unit: Fraction(count or 0) for unit, count in zip(UNITS, iso.groups())})
    clock = CLOCK.search(text)
    return _iso(_on_a_clock(clock) if clock else _in_words(text, decimal))


def _on_a_clock(clock: re.Match[str]) -> dict[str, Fraction]:
    if re.search(r"\d", clock.string.replace(clock[0], "", 1)):
        raise ValueError("it holds several times")
    first = "hour" if clock[3] else _unit(clock[4])[0]
    if first not in ("hour", "minute"):
        raise ValueError("it could be hours and minutes, or minutes and seconds")
    return dict(zip(UNITS[UNITS.index(first) :], map(Fraction, filter(None, clock.groups()[:3]))))


def _in_words(text: str, decimal: str) -> dict[str, Fraction]:
    parts: dict[str, Fraction] = {}
    found = list(numerals(text))
    for numeral in found:
        unit, rest = _unit(numeral.after)
        if unit == "minute" and "year" in parts and re.match(r"\s?m\b", numeral.after):  # 3y 6m
            unit = "month"
        elif len(found) == 1 and re.match(r" m\b|\s?M\b|m\.", numeral.after):
            raise ValueError("its m could be minutes, months or metres")
        if unit and (again := _unit(rest))[0] == unit:  # "1 hour hr" has one spelling for screen readers
            rest = again[1]
        if not unit and not numeral.after and list(parts) == ["hour"]:  # 1h30
            unit = "minute"
        if not unit or (numeral is not found[-1] and not AND.fullmatch(rest)):
            raise ValueError("it holds several times" if found[1:] else "it has no unit of time")
        if any(UNITS.index(part) >= UNITS.index(unit) for part in parts):
            raise ValueError("it holds several times")
        parts[unit] = magnitude(numeral, decimal)
    if not parts or parts.get("year", 0) > MAX_YEARS:
        raise ValueError("it holds no length of time")
    return parts


def _unit(text: str) -> tuple[str | None, str]:
    """The unit that the text starts with, and the rest. East Asian words have no space after them."""
    found = re.match(r"[\s-]?((?:[^\W\d_]|[\u0900-\u0e4e])+)", text)
    word = found[1] if found else ""
    for length in range(len(word), 0, -1) if word >= "\u3040" else [len(word)]:
        if found and (unit := _unit_called(folded(word[:length]))):
            return unit, text[found.start(1) + length :]
    return None, text


def _unit_called(word: str) -> str | None:
    """A single letter of another language is more often another unit: "g" is Italian for a day."""
    unit = MORE_UNITS.get(word) or meanings(UNITS, 1).get(word)
    if unit or (len(word) == 1 and word.isascii()):
        return unit
    units = time_units(UNITS).get(word) or set(filter(None, [meanings(UNITS).get(word)]))
    if len(units) > 1:
        raise ValueError(f"{word!r} is one unit in one language and another in another")
    return next(iter(units), None)


def _iso(parts: dict[str, Fraction]) -> str:
    seconds = sum((parts.get(unit, 0) * size for unit, size in SECONDS.items()), Fraction())
    days = parts.get("day", 0) + 7 * parts.get("week", Fraction())
    long = {"Y": parts.get("year", 0), "M": parts.get("month", 0), "D": days}
    short = {"H": seconds // 3600, "M": seconds % 3600 // 60, "S": seconds % 60}
    dated, timed = (
        "".join(f"{plain(round(Fraction(count), 3))}{sign}" for sign, count in units.items() if count)
        for units in (long, short)
    )
    if timed:
        return f"P{dated}T{timed}"
    return f"P{dated}" if dated else "PT0S"
