"""Results as the rows of a table, under columns that don't depend on the order of the pages."""

from collections import Counter
from collections.abc import Iterable, Iterator, Sequence
from typing import Any, NamedTuple

from wrapper.errors import WrapperError
from wrapper.model.rules import Field, Model

MAX_NEW_KEYS = 500  # SQLite allows 2,000 columns; rarer keys share the column below
ON_REQUEST = ("metadata", "evidence")
OTHER_PAIRS = "other_pairs"
ABOUT_THE_PAGE = ("source", "url", "wrapper", "status", "fit", "warnings", "error")


class Column(NamedTuple):
    name: str
    part: str  # of a result: "fields", "pairs", "records", "row", or "" for the result itself
    key: str
    kind: str = "text"  # or "number", "boolean" or "json"
    many: bool = False
    member: str = ""  # of a price
    exact: bool = False  # it has the digits of another column's integers that a double would round


def check_list(models: Sequence[Model], name: str) -> None:
    names = list(dict.fromkeys(records.name for model in models for records in model.records))
    if name not in names:
        known = f"Its lists are {', '.join(names)}." if names else "It has no lists."
        raise WrapperError(f"The wrapper has no list called {name!r}. {known}")


class Table:
    """One row a page or, with `records`, one row for each record of that list."""

    def __init__(
        self, models: Sequence[Model], records: str | None, results: Iterable[dict[str, Any]]
    ) -> None:
        self.records = records
        self.limit: int | None = None
        columns = [Column(key, "", key, "number" if key == "fit" else "text") for key in ABOUT_THE_PAGE]
        if records:
            for each in (each for model in models for each in model.records if each.name == records):
                columns += [column for field in each.columns for column in _columns(field, "row")]
                columns += [Column(inner.name, "row", inner.name, "json") for inner in each.nested]
        else:
            columns += _page_columns(models, results)
        self.columns = _named(columns, records or "")
        self.keys = {column.key for column in self.columns if column.part == "pairs"}

    def fit_numbers(self, results: Iterable[dict[str, Any]], limit: int) -> None:
        """Integers beyond `limit` become doubles, and a further column keeps their digits as text."""
        numeric = [(at, column) for at, column in enumerate(self.columns) if column.kind == "number"]
        large = {column for row in self.rows(results) for at, column in numeric if _is_beyond(row[at], limit)}
        exact = [
            each._replace(name=f"{each.name}.exact", kind="text", exact=True)
            for _, each in numeric
            if each in large
        ]
        self.columns, self.limit = (
            _named([*self.columns, *exact], self.records or ""),
            limit if large else None,
        )

    def rows(self, results: Iterable[dict[str, Any]]) -> Iterator[list[Any]]:
        for result in results:
            page = result | {"warnings": " ".join(each["message"] for each in result["warnings"]) or None}
            page[OTHER_PAIRS] = {
                key: values for key, values in result["pairs"].items() if key not in self.keys
            }
            rows = result["records"].get(self.records, []) if self.records else [{}]
            # A page that failed keeps a row, so that it isn't taken for one with an empty list.
            for row in rows or [{}] * (result["status"] != "ok"):
                parts: dict[str, Any] = page | {"": page, "row": row}
                cells = [_cell(parts[column.part].get(column.key), column) for column in self.columns]
                if self.limit:
                    cells = [_fitted(cell, column, self.limit) for cell, column in zip(cells, self.columns)]
                yield cells


def _is_beyond(value: Any, limit: int) -> bool:
    if isinstance(value, list):
        return any(_is_beyond(each, limit) for each in value)
    return isinstance(value, int) and abs(value) > limit


def _fitted(value: Any, column: Column, limit: int) -> Any:
    if not (column.exact or column.kind == "number"):
        return value
    if not _is_beyond(value, limit):
        return None if column.exact else value
    if isinstance(value, list):
        return [_fitted(each, column, limit) for each in value]
    return str(value) if column.exact else float(value)


def _cell(value: Any, column: Column) -> Any:
    if column.member and isinstance(value, dict):
        return value[column.member]
    return None if value in ([], {}) else value


def _columns(field: Field, part: str) -> list[Column]:
    if field.type == "price" and not field.many:
        members = {"amount": "number", "currency": "text"}
        return [
            Column(f"{field.name}.{each}", part, field.name, kind, member=each)
            for each, kind in members.items()
        ]
    return [Column(field.name, part, field.name, _kind(field.type), field.many)]


def _kind(value_type: str) -> str:
    return {"number": "number", "boolean": "boolean", "price": "json"}.get(value_type, "text")


def _page_columns(models: Sequence[Model], results: Iterable[dict[str, Any]]) -> list[Column]:
    known = {
        key.name or key.label: key.type
        for model in models
        for key in model.keys
        if not (key.dropped or key.joins)
    }
    new: Counter[str] = Counter()
    extras: set[str] = set()
    for result in results:
        new.update(key for key in result["pairs"] if key not in known)
        extras |= result.keys() & set(ON_REQUEST)
    common = sorted(sorted(new, key=lambda key: (-new[key], key))[:MAX_NEW_KEYS])
    return [
        *(column for model in models for field in model.fields for column in _columns(field, "fields")),
        *(Column(key, "pairs", key, _kind(known.get(key, "text")), many=True) for key in (*known, *common)),
        *[Column(OTHER_PAIRS, "", OTHER_PAIRS, "json")] * (len(new) > len(common)),
        *(Column(each.name, "records", each.name, "json") for model in models for each in model.records),
        *[Column("content", "", "content")] * any(model.content for model in models),
        *(Column(name, "", name, "json") for name in ON_REQUEST if name in extras),
    ]


def _named(columns: Iterable[Column], records: str) -> list[Column]:
    """Each once. A name that is taken, even in another case, gets its part before it: "fields.url"."""
    merged: dict[tuple[str, str], Column] = {}
    for column in columns:
        other = merged.setdefault((column.part, column.name), column)
        if other != column:  # two wrappers differ on what it is
            merged[column.part, column.name] = other._replace(kind="json", many=False)
    named: dict[str, Column] = {}
    for column in merged.values():
        name = column.name
        while name.casefold() in named:
            name = f"{records if column.part == 'row' else column.part or 'page'}.{name}"
        named[name.casefold()] = column._replace(name=name)
    return list(named.values())
