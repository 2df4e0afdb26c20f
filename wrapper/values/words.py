"""The names of months and of units of time, from dateparser's data for each language."""

from functools import cache
from importlib import import_module

from wrapper.values.cldr import folded, months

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


def month_of(word: str, after_stop: bool | None = None) -> int | None:
    """`after_stop` says if its day is written "3.", which tells Croatian October from Polish November."""
    key = folded(word)
    if name := meanings(MONTHS, 1).get(key):
        return MONTHS.index(name) + 1
    by_style = months().get(key, {})
    numbers = set().union(*by_style.values())
    if len(numbers) > 1 and after_stop is not None:
        numbers = by_style.get(after_stop, numbers)
        if len(numbers) > 1:
            raise ValueError(f"{word!r} is one month in one language and another in another")
    name = meanings(MONTHS).get(key)
    if numbers:
        return min(numbers)
    return MONTHS.index(name) + 1 if name else None
