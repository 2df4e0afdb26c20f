"""A wrapper's values as the columns of a flat table."""

from collections.abc import Iterable, Sequence
from typing import Any, NamedTuple

from wrapper.model.rules import Field, Key, Model, Records

JOINER = " | "  # between several values in one cell of text


class Column(NamedTuple):
    name: str
    part: str  # of a result: "fields", "pairs", "records", "row", or "" for the result itself
    key: str
    kind: str = "text"  # or "number", "boolean" or "json"
    many: bool = False
    member: str = ""  # of a price


def list_and_content_columns(models: Sequence[Model]) -> list[Column]:
    columns = [
        Column(records.name, "records", records.name, "json") for model in models for records in model.records
    ]
    if any(model.content for model in models):
        columns.append(Column("content", "", "content"))
    return columns


def flat_columns(models: Sequence[Model]) -> list[Column]:
    """Those of `Result.row`. A pair that had one value on all samples is not a list there."""
    columns = [
        column for model in models for field in model.fields for column in columns_of(field, field.part)
    ]
    columns += (column for key in keys_in(models) for column in _key_columns(key))
    return named(columns + list_and_content_columns(models))


def keys_in(models: Sequence[Model]) -> list[Key]:
    keys = [key for model in models for key in model.keys]
    return [key for key in keys if not (key.dropped or key.joins)]


def row_columns(records: Records) -> list[Column]:
    return [
        *(column for field in records.columns for column in columns_of(field, "row")),
        *(Column(inner.name, "row", inner.name, "json") for inner in records.nested),
    ]


def columns_in(rows: Sequence[dict[str, Any]]) -> list[Column]:
    """Those of rows of text that no saved wrapper describes."""
    columns = []
    for key in dict.fromkeys(key for row in rows for key in row):
        cells = [cell for row in rows if (cell := row.get(key))]
        many = all(isinstance(cell, list) and isinstance(cell[0], str) for cell in cells)
        is_text = many or all(isinstance(cell, str) for cell in cells)
        columns.append(Column(key, "row", key, "text" if is_text else "json", many))
    return named(columns, "row")


def _key_columns(key: Key) -> list[Column]:
    return columns_of(Field(key.name or key.label, many=key.many, type=key.type), "pairs")


def columns_of(field: Field, part: str) -> list[Column]:
    if field.type == "price" and not field.many:
        members = {"amount": "number", "currency": "text"}
        return [
            Column(f"{field.name}.{member}", part, field.name, kind, member=member)
            for member, kind in members.items()
        ]
    return [Column(field.name, part, field.name, kind_of(field.type), field.many)]


def kind_of(value_type: str) -> str:
    return {"number": "number", "boolean": "boolean", "price": "json"}.get(value_type, "text")


def cell_of(value: Any, column: Column) -> Any:
    takes_one_text = column.part == "pairs" and not column.many and column.kind != "json"
    if takes_one_text and value and isinstance(value, list):
        value = JOINER.join(value) if all(isinstance(item, str) for item in value) else value[0]
    if column.member and isinstance(value, dict):
        return value[column.member]
    return None if value in ([], {}) else value


def named(columns: Iterable[Column], records: str = "") -> list[Column]:
    """Each once. A name that is taken, even in another case, gets its part before it: "fields.url"."""
    merged: dict[tuple[str, str], Column] = {}
    for column in columns:
        other = merged.setdefault((column.part, column.name), column)
        if other != column:  # two wrappers differ on what it is
            merged[column.part, column.name] = other._replace(kind="json", many=False)
    by_name: dict[str, Column] = {}
    for column in merged.values():
        name = column.name
        while name.casefold() in by_name:
            name = f"{records if column.part == 'row' else column.part or 'page'}.{name}"
        by_name[name.casefold()] = column._replace(name=name)
    return list(by_name.values())
