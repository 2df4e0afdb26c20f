"""A text's one number, or its one price."""

import re
from typing import Any, NamedTuple

from wrapper.values.cldr import has_thousandths
from wrapper.values.numbers import (
    WORD_AFTER,
    Numeral,
    could_be_thousands,
    magnitude,
    numerals,
    plain,
    scale,
    sign,
)

# price-parser lacks the yuan's sign, and knows Arabic abbreviations only with a direction mark after them.
MORE_CURRENCIES = re.compile(r"元|[\u0621-\u064a]\.[\u0621-\u064a]\b")
# Wherever these are used a full stop is a decimal point, so £1.459 is the price of a litre.
POINT_CURRENCIES = {*"£ GBP US$ USD CHF ₹ INR ₿ BTC KD BD JD DT".split()}
CENTS, PENCE = re.compile(r"\s?(?:¢|cents?\b)"), re.compile(r"p\b|\s?pence\b")
RANGE_SIGN = re.compile(r"[\s~〜,;|+&-]*(?:to|or|and|bis|à|a|al|tot|до|至|到|から)?[\s.]*", re.IGNORECASE)


class Priced(NamedTuple):
    """A number, and the currency that stands beside it."""

    numeral: Numeral
    currency: str | None
    before: str  # without the currency


def read_number(text: str, decimal: str) -> int | float:
    found = [_priced(numeral) for numeral in numerals(text)]
    if len(found) != 1:
        raise ValueError("it holds several numbers" if found else "it holds no number")
    numeral, currency, before = found[0]
    if CENTS.match(numeral.after):
        return plain(sign(before, "") * magnitude(numeral, decimal) / 100)
    if PENCE.match(numeral.after):
        raise ValueError("the p after it could be pence, pages or a unit")
    times, after = scale(numeral, bool(currency))
    return plain(sign(before, after) * magnitude(numeral, decimal) * times)


def read_price(text: str, decimal: str) -> dict[str, Any]:
    """Other numbers may qualify it, as in "$5 per 100 g" and "$8 (20% off)"."""
    if text.strip("!. ").lower() == "free":
        return {"amount": 0, "currency": None}
    text = re.sub(r"(?<=\d)\^(\d\d)\b", rf"{decimal or '.'}\1", text)  # raised cents
    text = re.sub(r"(?<=\d)\s?€\s?(\d\d)$", rf"{decimal or ','}\1€", text) if text.count("€") == 1 else text
    text = re.sub(r"(?<=\d)[.,]-+\s?", " ", text)  # 5,- has no cents
    found = [_priced(numeral) for numeral in numerals(text) if not numeral.after.lstrip().startswith("%")]
    if not found:
        raise ValueError("it holds no amount")
    first, *others = found
    if re.fullmatch(r"\([^()]*\)", text) and len(text.split()) < 3:
        raise ValueError("its brackets could make it negative")
    after = first.numeral.after
    is_in_hundredths = CENTS.match(after) or PENCE.match(after)
    if is_in_hundredths and not (others or first.currency):
        hundredths = sign(first.before, "") * magnitude(first.numeral, decimal)
        return {"amount": plain(hundredths / 100), "currency": "£" if PENCE.match(after) else None}
    amount = _amount(first, decimal)
    for other in others:
        is_repeated = other.currency and text.count(other.currency) > 1 and _amount(other, decimal) == amount
        if not (is_repeated or (first.currency and _qualifies(other))):
            raise ValueError("it holds several amounts")
    if not first.currency and _is_a_phrase(first.numeral):
        raise ValueError("it has words, but no currency")
    return {"amount": amount, "currency": first.currency}


def _qualifies(later: Priced) -> bool:
    """Does it count something else, and is it not the end of a range?"""
    _, currency, before = later
    is_joined = RANGE_SIGN.fullmatch(before.replace(_symbol(before) or " ", " "))
    return not (currency or is_joined) and bool(WORD_AFTER.match(later.numeral.after))


def _is_a_phrase(numeral: Numeral) -> bool:
    """As "Only 3 left" is, and "Price: 1200" and "12.50 per night" are not."""
    words = re.findall(r"[^\W\d]+", f"{numeral.before.rpartition(':')[2]} {scale(numeral, True)[1]}")
    return len(words) > 1 and not re.search(r"[.,]\d\d$", numeral.match[0])


def _amount(priced: Priced, decimal: str) -> int | float:
    numeral, currency, before = priced
    times, after = scale(numeral, True)
    is_unclear = could_be_thousands(numeral.match[0]) and "." in numeral.match[0]
    if is_unclear and currency == "$" and times == 1 and not decimal:
        raise ValueError("its full stop could be a decimal point or not; state the decimal separator")
    is_dinar = could_be_thousands(numeral.match[0]) and has_thousandths(currency)
    if is_dinar and not (is_unclear or decimal):
        raise ValueError("its comma could be a decimal separator or not; state the decimal separator")
    usual = "." if times > 1 or is_dinar or currency in POINT_CURRENCIES else ""
    return plain(sign(before, after) * magnitude(numeral, decimal, usual) * times)


def _priced(numeral: Numeral) -> Priced:
    left = re.search(r"((?:[A-Z]{2,3} )?[^\s:(/-]+?)([\s.:]*-?\s?)$", numeral.before)
    if left and (currency := _symbol(f"{left[1]}." if left[2].startswith(".") else left[1])):
        rest = numeral.before[: left.start()]
        return Priced(numeral, currency, "-" if "-" in left[2] else rest)
    try:
        after = scale(numeral, True)[1]
    except ValueError:
        after = numeral.after
    right = re.match(r"\s?([^\s(/,;-]+)", after)
    return Priced(numeral, _symbol(right[1]) if right else None, numeral.before)


def _symbol(word: str) -> str | None:
    """The parser also finds a symbol inside a word, such as "eur" in "Amateur"."""
    from price_parser.parser import extract_currency_symbol

    more = MORE_CURRENCIES.search(word)
    symbol = (extract_currency_symbol(word, None) or (more[0] if more else "")).strip()
    letter = "[A-Za-zА-я]"
    start = f"(?<!{letter})" * symbol[:1].isalpha()
    end = f"(?!{letter})" * (symbol[-1:].isalpha() and symbol not in ("euro", "руб"))  # these take endings
    return symbol if symbol and re.search(start + re.escape(symbol) + end, word) else None
