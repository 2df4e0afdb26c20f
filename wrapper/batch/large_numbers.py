"""Integers that a format can't hold. They become doubles, and a further column keeps their digits as text."""

from collections.abc import Callable, Iterator, Sequence
from typing import Any

from wrapper.model.columns import Column, named

Rows = Iterator[list[Any]]


def within(limit: int, columns: Sequence[Column], rows: Callable[[], Rows]) -> tuple[Sequence[Column], Rows]:
    """Return the columns and the rows, with no integer beyond the limit."""
    numeric = [position for position, column in enumerate(columns) if column.kind == "number"]
    if not numeric:
        return columns, rows()
    large = sorted({at for row in rows() for at in numeric if _is_beyond(row[at], limit)})
    if not large:
        return columns, rows()

    def fitted(row: list[Any]) -> list[Any]:
        digits = [_converted(row[at], limit, str, keeps_small=False) for at in large]
        for at in large:
            row[at] = _converted(row[at], limit, float, keeps_small=True)
        return row + digits

    exact = [columns[at]._replace(name=f"{columns[at].name}.exact", kind="text") for at in large]
    return named([*columns, *exact]), map(fitted, rows())


def _is_beyond(value: Any, limit: int) -> bool:
    if isinstance(value, list):
        return any(_is_beyond(inner, limit) for inner in value)
    return isinstance(value, int) and abs(value) > limit


def _converted(value: Any, limit: int, convert: Callable[[int], object], keeps_small: bool) -> Any:
    if not _is_beyond(value, limit):
        return value if keeps_small else None
    if isinstance(value, list):
        return [_converted(inner, limit, convert, keeps_small) for inner in value]
    return convert(value)
