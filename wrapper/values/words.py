"""The names of months and of units of time, from dateparser's data for each language."""

import unicodedata
from functools import cache
from importlib import import_module

MONTHS = tuple(
    "january february march april may june july august september october november december".split()
)
UNITS = ("year", "month", "week", "day", "hour", "minute", "second")
COMMON_LANGUAGES = 40  # by their share of the web; a short word of a rarer one is more often something else


@cache
def meanings(names: tuple[str, ...], languages: int | None = COMMON_LANGUAGES) -> dict[str, str]:
    """For each word, which of `names` it stands for. Where languages differ, the commoner one decides."""
    from dateparser.data import language_order

    found: dict[str, str] = {}
    for language in language_order[:languages]:
        info = import_module(f"dateparser.data.date_translation_data.{language}").info
        for name in names:
            for word in info.get(name, ()):
                found.setdefault(folded(word), name)
    return found


def folded(word: str) -> str:
    """Without case and accents."""
    parts = unicodedata.normalize("NFKD", word.casefold().rstrip("."))
    return unicodedata.normalize("NFC", "".join(each for each in parts if not "\u0300" <= each <= "\u036f"))


def month_of(word: str) -> int | None:
    name = meanings(MONTHS).get(folded(word))
    return MONTHS.index(name) + 1 if name else None
