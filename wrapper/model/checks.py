"""The checks on a value: a range such as `1..100`, a pattern such as `/^\\d{13}$/`, or a JSON Schema."""

import re
from datetime import date
from decimal import Decimal
from functools import lru_cache
from typing import TYPE_CHECKING, NamedTuple

from wrapper.errors import WrapperError
from wrapper.model.schema_checks import SchemaCheck, compiled_pattern
from wrapper.values.durations import ISO_DURATION

if TYPE_CHECKING:
    from regex import Pattern

NUMBER = re.compile(r"[-+]?\d+(?:\.\d+)?(?:[eE][-+]?\d{1,3})?")
DATE = re.compile(r"\d{4}-\d\d-\d\d")
UNIT_SECONDS = (365 * 86400, 30 * 86400, 7 * 86400, 86400, 3600, 60, 1)
FORMS = "Write a range such as 1..100, 0.., ..2030-12-31 or PT5M..PT3H, or a pattern such as /^\\d{13}$/."


class Range(NamedTuple):
    """Both ends belong to it. A date counts in days, and a duration in seconds."""

    of: str  # "number", "date" or "duration"
    low: Decimal | None
    high: Decimal | None


@lru_cache(maxsize=1024)
def parse_check(text: str) -> "Range | Pattern[str] | SchemaCheck":
    if text.startswith("{"):
        return SchemaCheck(text)
    if pattern := re.fullmatch(r"(?s)/(.+)/(i?)", text):
        compiled: Pattern[str] = compiled_pattern(pattern[1], ignores_case=bool(pattern[2]))
        return compiled
    ends = [_end(end.strip(), text) for end in text.split("..")]
    kinds = {kind for kind, _ in ends if kind}
    if len(ends) != 2 or len(kinds) != 1:
        raise WrapperError(f"{text!r} is not a check. {FORMS}")
    (_, low), (_, high) = ends
    if low is not None and high is not None and low > high:
        raise WrapperError(f"Nothing lies in the range {text}. Put the lower end first.")
    return Range(kinds.pop(), low, high)


def _end(end: str, check: str) -> tuple[str, Decimal | None]:
    if not end:
        return "", None
    if NUMBER.fullmatch(end):
        return "number", Decimal(end)
    if ISO_DURATION.fullmatch(end):
        return "duration", seconds_in(end)
    if DATE.fullmatch(end):
        try:
            return "date", Decimal(date.fromisoformat(end).toordinal())
        except ValueError as error:
            raise WrapperError(f"There is no date {end}: {error}.") from error
    raise WrapperError(f"{check!r} is not a check. {FORMS}")


def seconds_in(duration: str) -> Decimal:
    """A month counts as 30 days, and a year as 365.

    >>> int(seconds_in("PT1H30M"))
    5400
    """
    parts = ISO_DURATION.fullmatch(duration)
    assert parts
    return sum((Decimal(count or 0) * unit for count, unit in zip(parts.groups(), UNIT_SECONDS)), Decimal())
