"""Does a value pass the user's checks?"""

from calendar import monthrange
from collections.abc import Sequence
from datetime import date
from decimal import Decimal

from wrapper.model.checks import Range, parse_check, seconds_in
from wrapper.model.schema_checks import SchemaCheck
from wrapper.values.convert import convert
from wrapper.values.form import ValueType


def fault(text: str, check: str, kind: ValueType, decimal: str) -> str:
    """Why the page's text fails the check, or ""."""
    rule = parse_check(check)
    if isinstance(rule, SchemaCheck):
        return rule.fault(convert(text, kind, decimal))
    if not isinstance(rule, Range):
        return "" if rule.search(text) else f"doesn't match {check}"
    try:
        low, high = _extent(text, rule.of, kind, decimal)
    except ValueError as reason:
        return f"can't be held to the range {check}: {reason}"
    is_outside = (rule.low is not None and high < rule.low) or (rule.high is not None and low > rule.high)
    return f"is outside the range {check}" if is_outside else ""


def list_fault(values: Sequence[object], check: str) -> str:
    """Return why the values together fail the check, or ""."""
    rule = parse_check(check)
    return rule.fault(values) if values and isinstance(rule, SchemaCheck) else ""


def _extent(text: str, of: str, kind: ValueType, decimal: str) -> tuple[Decimal, Decimal]:
    """The least and the most that the text stands for. They differ for a month."""
    if of == "date":
        iso = convert(text, kind if kind.startswith("date") else "date")
        year, month, *day = map(int, iso[:10].split("-"))
        days = day * 2 or [1, monthrange(year, month)[1]]
        first, last = (Decimal(date(year, month, day).toordinal()) for day in days)
        return first, last
    if of == "duration":
        value = seconds_in(convert(text, "duration", decimal))
    else:
        value = Decimal(str(_amount(text, kind, decimal)))
    return value, value


def _amount(text: str, kind: ValueType, decimal: str) -> object:
    """Text with no type is read as a price if it has a currency."""
    if kind != "number":
        try:
            price = convert(text, "price", decimal)
            if kind == "price" or price["currency"]:
                return price["amount"]
        except ValueError:
            if kind == "price":
                raise
    return convert(text, "number", decimal)
