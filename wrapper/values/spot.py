"""Spotting dates, durations, prices and counts in running text. Each has a key that its spellings share."""

import re
from collections.abc import Callable, Iterator
from contextlib import suppress
from datetime import date
from functools import lru_cache
from importlib import import_module
from typing import NamedTuple

from wrapper.page.spelling import CJK


class Spot(NamedTuple):
    start: int
    end: int
    key: str
    is_guess: bool = False  # the text can be read in another way too, and this is the less usual one


# Month names come from dateparser's data. The page's own language is asked first, since some clash.
LANGUAGES = "en de fr es it pt nl sv da no fi is pl cs sk hr hu ro tr ru uk bg el id ms vi sw af ar he hi th"
YEAR, DAY = r"(?P<y>(?:19|20)\d\d)", r"(?P<d>[0-3]?\d)"
MONTH_NAME = r"(?P<name>(?:[^\W\d_]|[\u0900-\u0e7f]){3,12})\.?"
DATES = [
    re.compile(rf"(?<![\d.]){pattern}(?!\d)")
    for pattern in (
        rf"{YEAR} ?[-/.年년] ?(?P<m>[01]?\d) ?[-/.月월] ?{DAY}(?: ?[日일])?",
        rf"{DAY}(?:\.|st|nd|rd|th|er|º)?[ -]?(?:de |of )?{MONTH_NAME}[ ,-]*(?:de )?{YEAR}",
        rf"{MONTH_NAME}[ -]{DAY}(?:st|nd|rd|th)?[ ,-]+{YEAR}",
        r"(?P<d>[0-3]?\d)(?P<sign>[-/.]) ?(?P<m>[0-3]?\d)(?P=sign) ?(?P<y>(?:19|20)?\d\d)",
        rf"(?<=/){YEAR}(?P<m>[01]\d)(?P<d>[0-3]\d)\d*",
    )
]
HOURS = (
    "hours?|hrs?|h|stunden?|std|heures?|horas?|or[ae]|uur|uren|u|timm?(?:ar|er|e)?|t|godz\\w*|hod\\w*"
    "|óra|saat|час\\w*|ч|時間|小时|小時|시간"
)
MINUTES = "min\\w*|mn|m|perc|dakika|dk|мин\\w*|分[钟鐘間]?|분|['’′]"
AMOUNT = r"\d+(?:[.,]\d)?(?: ?[-–~] ?\d+)?"
UNIT_END = rf"(?![^\W\d_{CJK}])"
DURATION = re.compile(
    rf"(?i)(?<![\d.,/])(?:(?P<h>{AMOUNT}) ?(?:{HOURS}){UNIT_END}\.?"
    rf"(?:(?:,| and| und| et| y| e)? ?(?P<rest>\d\d?)"
    rf"(?: ?(?:{MINUTES}){UNIT_END}|$))?|(?P<m>{AMOUNT}) ?(?:{MINUTES}){UNIT_END})"
)
ISO_DURATION = re.compile(r"P(?:0Y)?(?:0M)?(?:(\d+)D)?T?(?:([\d.]+)H)?(?:([\d.]+)M)?(?:([\d.]+)S)?")
CODES = (
    "USD|EUR|GBP|JPY|CNY|RMB|KRW|TWD|HKD|SGD|CHF|CAD|AUD|NZD|SEK|NOK|DKK|PLN|CZK|HUF|RON|BGN|RUB|UAH|BYN"
    "|TRY|ILS|AED|SAR|EGP|ZAR|NGN|KES|INR|PKR|IDR|MYR|THB|VND|PHP|BRL|MXN|ARS|CLP|COP|PEN"
)
CURRENCY = (
    rf"[A-Z]{{0,2}}\$|[£¥￥฿\u20a0-\u20bf]|(?<![A-Za-z])(?:{CODES}|Rs\.?|RM|Rp|[Kk]r\.?|Fr\.?)(?![A-Za-z])"
)
CURRENCY_AFTER = (
    rf"{CURRENCY}|[円元원]|(?:zł|Kč|Ft|lei|kn|TL|[Ee]uros?|руб|грн|р|б\.р|ر\.س|د\.إ)(?!\w)|[,.][-–]"
)
NUMBER = r"(?P<whole>\d{1,3}(?:[., '’]\d{3})+(?!\d)|\d+)(?:[.,] ?(?P<cents>\d\d?)(?!\d))?"
PRICE = re.compile(rf"(?P<sign>(?:{CURRENCY}) ?)?{NUMBER}(?P<unit> ?(?:{CURRENCY_AFTER}))?")
COUNT = re.compile(r"(?<![\d.,/:])(\d{1,3})(?![.,/:]?\d)(?: ?(?:[-–~]|to) ?\d+)?(?: ?[^\W\d_]+){0,2}")


@lru_cache(maxsize=64)
def _months(language: str) -> dict[str, int]:
    names: dict[str, int] = {}
    english = "january february march april may june july august september october november december".split()
    for code in (language, *LANGUAGES.split()):
        with suppress(ImportError, AttributeError):
            words = import_module(f"dateparser.data.date_translation_data.{code}").info
            for number, month in enumerate(english, 1):
                for name in words[month]:
                    names.setdefault(name.rstrip("."), number)
    return names


def dates(text: str, language: str) -> Iterator[Spot]:
    """
    >>> [spot.key for spot in dates("Stand: 3. März 2021 | 04/05/2020", "de")]
    ['2021-03-03', '2020-05-04', '2020-04-05']
    """
    for found in (found for pattern in DATES for found in pattern.finditer(text)):
        parts = found.groupdict()
        year, day = int(parts["y"]), int(parts["d"])
        name = parts.get("name")
        month = _months(re.sub("[^a-z].*", "", language)).get(name.lower(), 0) if name else int(parts["m"])
        orders = [(month, day), (day, month)][: 2 if parts.get("sign") in ("/", "-") and day != month else 1]
        is_american = language.lower() in ("", "en", "en-us")
        valid = []
        for month, day in orders[:: -1 if is_american else 1]:
            with suppress(ValueError):
                valid.append(date(year if year > 99 else 2000 + year, month, day).isoformat())
        yield from (Spot(*found.span(), key, bool(at)) for at, key in enumerate(valid))


def durations(text: str, _: str = "") -> Iterator[Spot]:
    """The key is the number of minutes.

    >>> [spot.key for text in ("1 hr 15 mins", "约20分钟", "PT1H5M") for spot in durations(text)]
    ['75', '20', '65']
    """
    if stated := ISO_DURATION.fullmatch(text):
        minutes = sum(_first(part) * unit for part, unit in zip(stated.groups(), (1440, 60, 1, 1 / 60)))
        if minutes:
            yield Spot(0, len(text), str(round(minutes)))
        return
    for found in DURATION.finditer(text):
        yield Spot(*found.span(), str(round(60 * _first(found["h"]) + _first(found["rest"] or found["m"]))))
    if len(text) <= 3 and text.isdecimal():  # its label may have the unit
        yield Spot(0, len(text), str(int(text)), is_guess=True)


def _first(amount: str | None) -> float:
    found = re.match(r"\d{1,9}(?:[.,]\d+)?", amount or "")
    return float(found[0].replace(",", ".")) if found else 0


def prices(text: str, _: str = "") -> Iterator[Spot]:
    """
    >>> [spot.key for spot in prices("2 for 1.299,5 €, was $1,400")]
    ['1299.50', '1400.00']
    """
    text = re.sub(r"^(\d+\.\d\d)0{2,}$", r"\1", text)  # as a database writes it
    for found in PRICE.finditer(text):
        has_currency = bool(found["sign"] or found["unit"])
        if has_currency or found[0] == text or found["cents"]:
            whole = re.sub(r"\D", "", found["whole"]).lstrip("0")
            if whole or (found["cents"] or "").strip("0"):
                yield Spot(*found.span(), f"{whole or 0}.{found['cents'] or '':0<2}", not has_currency)


def counts(text: str, _: str = "") -> Iterator[Spot]:
    """
    >>> [spot[:3] for spot in counts("Makes 12-14 small rolls")]
    [(6, 23, '12')]
    """
    return (Spot(*found.span(), str(int(found[1]))) for found in COUNT.finditer(text))


SPOTTERS: dict[str, Callable[[str, str], Iterator[Spot]]] = {
    "date": dates,
    "duration": durations,
    "price": prices,
    "count": counts,
}
