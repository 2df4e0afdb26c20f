"""Text as a number, a price or a date. What could mean two things is refused."""

import re
import unicodedata
from datetime import datetime
from decimal import Decimal
from functools import cache
from typing import Any

from wrapper.model.rules import ValueType

NUMBER = re.compile(r"([-−]?)\s?(\.?\d(?:[\d.,'’]|\s(?=\d{3}\b))*)")
MULTIPLIER = re.compile(r"\d\s?(?:[万萬億亿千百]|[kKMB]\b|(?i:thousand|million|billion)\b)")
NUMERIC_DATE = re.compile(r"(?<![\d./-])(\d\d?)[./-](\d\d?)[./-]\d{2,4}(?!\d)")
DATE_IN_TEXT = re.compile(r"\d{4}\s?[-/.年]\s?\d\d?\s?[-/.月]\s?\d\d?日?(?:[ T]?\d\d?:\d\d(?::\d\d)?)?")
MAX_TYPED_CHARS = 200


def convert(text: str, kind: ValueType, decimal: str = "") -> Any:
    """Raises ValueError, with the reason, if the text is not one such value."""
    text = unicodedata.normalize("NFKC", text)
    if len(text) > MAX_TYPED_CHARS:
        raise ValueError("it is too long")
    if kind in ("number", "price") and MULTIPLIER.search(text):
        raise ValueError("it is abbreviated")
    return _number(text) if kind == "number" else _price(text) if kind == "price" else _date(text, kind)


def _plain(amount: Decimal | None) -> int | float:
    if amount is None:
        raise ValueError("it holds no number")
    return int(amount) if amount == amount.to_integral_value() else float(amount)


def _number(text: str) -> int | float:
    from price_parser.parser import parse_number

    found = list(NUMBER.finditer(text))
    if len(found) != 1:
        raise ValueError("it holds several numbers" if found else "it holds no number")
    sign, digits = found[0][1], re.sub(r"[\s'’]", "", found[0][2]).rstrip(".,")
    # One full stop is a decimal point, as in 3.142; the price parser would take it for a thousands sign.
    number = _plain(parse_number(digits, "." if digits.count(".") == 1 and "," not in digits else None))
    return -number if sign and not text[: found[0].start()][-1:].isalnum() else number


def _price(text: str) -> dict[str, Any]:
    from price_parser import Price

    price = Price.fromstring(text)
    sign = -1 if re.match(r"\D{0,3}[-−]\D{0,3}\d", text) else 1
    return {"amount": sign * _plain(price.amount), "currency": price.currency}


@cache
def _date_parser(order: str) -> Any:
    from dateparser.date import DateDataParser

    # "3 days ago" means nothing without the day on which the page was saved.
    settings: Any = {"STRICT_PARSING": True, "PARSERS": ["absolute-time"], "RETURN_TIME_AS_PERIOD": True}
    return DateDataParser(settings=settings | ({"DATE_ORDER": order} if order else {}))


def _date(text: str, kind: ValueType) -> str:
    order = kind.removeprefix("date").lstrip("-").upper()
    if numeric := NUMERIC_DATE.search(text):
        first, second = int(numeric[1]), int(numeric[2])
        if not order and first != second and max(first, second) <= 12:
            raise ValueError("day and month could be either way round; use date-dmy or date-mdy")
        order = order or ("DMY" if first > 12 else "MDY")
    inner = DATE_IN_TEXT.findall(text)
    for attempt in (text, *inner * (len(inner) == 1)):
        found = _date_parser("YMD" if inner else order).get_date_data(attempt)
        moment: datetime | None = found.date_obj
        if moment:
            return (
                moment.isoformat()
                if found.period == "time" or re.search(r"\d:\d\d", attempt)
                else moment.date().isoformat()
            )
    raise ValueError("it is no whole date")
