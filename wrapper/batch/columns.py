"""Results as the rows of a table, under columns that don't depend on the order of the pages."""

from collections import Counter
from collections.abc import Iterable, Iterator, Sequence
from typing import Any, NamedTuple

from wrapper.errors import WrapperError
from wrapper.model.columns import (
    Column,
    cell_of,
    columns_of,
    flat_columns,
    keys_in,
    kind_of,
    list_and_content_columns,
    named,
    row_columns,
)
from wrapper.model.rules import Model

MAX_NEW_KEYS = 500  # SQLite allows 2,000 columns; rarer keys share the column below
FETCHED_AT = "fetched_at"
ON_REQUEST = {"metadata": "json", "evidence": "json", FETCHED_AT: "text"}
OTHER_PAIRS = "other_pairs"
ABOUT_THE_PAGE = ("source", "url", "wrapper", "status", "fit", "warnings", "error")


class Shape(NamedTuple):
    """Which table is wanted."""

    records: str | None = None  # a row for each record of this list, and not for each page
    columns: Sequence[str] = ()  # only these, in this order
    is_bare: bool = False

    @property
    def is_flat(self) -> bool:
        return bool(self.records or self.columns or self.is_bare)


def check_list(models: Sequence[Model], name: str) -> None:
    names = list(dict.fromkeys(records.name for model in models for records in model.records))
    if name not in names:
        known = f"Its lists are {', '.join(names)}." if names else "It has no lists."
        raise WrapperError(f"The wrapper has no list called {name!r}. {known}")


class Table:
    """One row a page or, with `records`, one row for each record of that list."""

    def __init__(self, models: Sequence[Model], shape: Shape, results: Iterable[dict[str, Any]]) -> None:
        self.records = records = shape.records
        about = [Column(key, "", key, "number" if key == "fit" else "text") for key in ABOUT_THE_PAGE]
        lists = (listed for model in models for listed in model.records if listed.name == records)
        row_names = [column for listed in lists for column in row_columns(listed)]
        if shape.is_bare or shape.columns:
            self.columns = named(row_names, records) if records else flat_columns(models)
        else:
            self.columns = named(
                about + (row_names if records else _page_columns(models, results)), records or ""
            )
        if shape.columns:
            self.columns = picked([*about, Column(FETCHED_AT, "", FETCHED_AT), *self.columns], shape.columns)
        self.keeps_failures = not shape.is_bare and any(column.key == "status" for column in self.columns)
        self.keys = {column.key for column in self.columns if column.part == "pairs"}

    def rows(self, results: Iterable[dict[str, Any]]) -> Iterator[list[Any]]:
        for result in results:
            page = result | {
                "warnings": " ".join(warning["message"] for warning in result["warnings"]) or None
            }
            page[OTHER_PAIRS] = {
                key: values for key, values in result["pairs"].items() if key not in self.keys
            }
            rows = result["records"].get(self.records, []) if self.records else [{}]
            # A page that failed keeps a row, so that it isn't taken for one with an empty list.
            if not rows and self.keeps_failures and result["status"] != "ok":
                rows = [{}]
            for row in rows:
                parts: dict[str, Any] = page | {"": page, "row": row}
                yield [cell_of(parts[column.part].get(column.key), column) for column in self.columns]


def picked(columns: Sequence[Column], names: Sequence[str]) -> list[Column]:
    """A price stands for its amount and its currency. A value's name wins over a bookkeeping column's."""
    by_name, chosen = {column.name: column for column in columns}, []
    for name in names:
        members = [column for column in columns if column.member and column.key == name]
        if not (members or name in by_name):
            raise WrapperError(f"There is no column {name!r}. The columns are {', '.join(by_name)}.")
        chosen += members or [by_name[name]]
    return list(dict.fromkeys(chosen))


def _page_columns(models: Sequence[Model], results: Iterable[dict[str, Any]]) -> list[Column]:
    known = {key.name or key.label: key.type for key in keys_in(models)}
    labelled = {field.name for model in models for field in model.fields if field.is_pair}
    new: Counter[str] = Counter()
    extras: set[str] = set()
    for result in results:
        new.update(key for key in result["pairs"] if key not in known and key not in labelled)
        extras |= result.keys() & set(ON_REQUEST)
    common = sorted(sorted(new, key=lambda key: (-new[key], key))[:MAX_NEW_KEYS])
    columns = [
        column for model in models for field in model.fields for column in columns_of(field, field.part)
    ]
    columns += (
        Column(key, "pairs", key, kind_of(known.get(key, "text")), many=True) for key in (*known, *common)
    )
    if len(new) > len(common):
        columns.append(Column(OTHER_PAIRS, "", OTHER_PAIRS, "json"))
    columns += list_and_content_columns(models)
    return columns + [Column(name, "", name, kind) for name, kind in ON_REQUEST.items() if name in extras]
