"""The words for magnitudes, months and units of time in many languages, from CLDR by way of Babel."""

import re
import unicodedata
from collections import defaultdict
from collections.abc import Iterator
from functools import cache
from typing import Any

# Those of most of the web, the commonest first.
LOCALES = """en en_IN es de ja fr pt pt_PT ru it nl pl tr zh zh_Hant fa vi cs id ko uk hu ar sv ro el da fi
he sk th bg hr nb lt sr sr_Latn sl ca et lv hi bn ms bs ur ta te mr gu ka hy az kk sw fil
is mk sq af""".split()


def folded(word: str) -> str:
    """Without case and accents."""
    parts = unicodedata.normalize("NFKD", word.casefold().rstrip("."))
    return unicodedata.normalize("NFC", "".join(part for part in parts if not "\u0300" <= part <= "\u036f"))


def _locales() -> Iterator[Any]:
    from babel import Locale

    return map(Locale.parse, LOCALES)


def _words_in(pattern: str) -> str:
    words = unicodedata.normalize("NFKC", re.sub(r"\{0\}|['0¤]", "", pattern))
    return " ".join("".join(word for word in words if unicodedata.category(word) != "Cf").split()).rstrip(".")


@cache
def magnitudes() -> tuple[dict[str, set[int]], set[str]]:
    """The powers of ten that each word after a number stands for, and the words that stand before one.

    >>> magnitudes()[0]["tis"], magnitudes()[0]["Md"]
    ({3}, {9})
    """
    after, before = defaultdict(set), set()
    for forms in (forms for locale in _locales() for forms in locale.compact_decimal_formats.values()):
        for size, form in (patterns for by_size in forms.values() for patterns in by_size.items()):
            pattern = form.pattern.partition(";")[0].lstrip("\u200f")
            if (word := _words_in(pattern)) and pattern.startswith("0"):
                after[word if len(word) < 3 else word.casefold()].add(len(size) - pattern.count("0"))
            elif word and "0" in pattern:
                before.add(word.casefold())
    return dict(after), before


@cache
def months() -> dict[str, dict[bool, set[int]]]:
    """The months that a word stands for, apart by whether its language writes a full stop after the day."""
    found: dict[str, dict[bool, set[int]]] = defaultdict(lambda: defaultdict(set))
    for locale in _locales():
        for context in ("format", "stand-alone"):
            for number, name in (
                name for width in ("wide", "abbreviated") for name in locale.months[context][width].items()
            ):
                found[folded(name)]["d." in locale.date_formats["long"].pattern].add(number)
    return dict(found)


@cache
def time_units(units: tuple[str, ...]) -> dict[str, set[str]]:
    found: dict[str, set[str]] = defaultdict(set)
    for locale in _locales():
        for unit in units:
            by_width = locale._data["unit_patterns"].get(
                f"duration-{unit}", {}
            )  # Babel has no public table of them
            for pattern in (
                form for forms in by_width.values() if hasattr(forms, "values") for form in forms.values()
            ):
                if pattern.startswith("{0}"):
                    found[folded(_words_in(pattern))].add(unit)
    return dict(found)


def has_thousandths(currency: str | None) -> bool:
    """Has it three decimals, as the dinars have?"""
    from babel.numbers import get_currency_precision

    return get_currency_precision(currency or "") == 3
