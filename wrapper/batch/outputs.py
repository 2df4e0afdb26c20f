"""Writing finished results in the format that the output's name asks for."""

import json
import sqlite3
from collections.abc import Callable, Iterable, Iterator, Sequence
from contextlib import closing, nullcontext
from importlib.util import find_spec
from itertools import islice
from pathlib import Path
from typing import Any

import msgspec

from wrapper.batch.columns import Shape, Table
from wrapper.batch.large_numbers import Rows, within
from wrapper.errors import WrapperError
from wrapper.files import BUFFER_BYTES, replacing, write_csv
from wrapper.model.columns import JOINER, Column
from wrapper.model.rules import Model

JSON_SUFFIXES = (".jsonl", ".ndjson", ".json")
SQLITE_SUFFIXES = (".sqlite", ".sqlite3", ".db")
SUFFIXES = (*JSON_SUFFIXES, ".csv", *SQLITE_SUFFIXES, ".parquet")
PARQUET_ROWS = 2000  # held in memory at a time
MAX_INTEGER = dict.fromkeys(SQLITE_SUFFIXES, 2**63 - 1) | {".parquet": 2**53}  # Parquet's numbers are doubles


def check_output(path: Path) -> None:
    """Before the work is done, not after."""
    suffix = path.suffix.lower()
    if suffix not in SUFFIXES:
        raise WrapperError(f"The output's name must end in one of {', '.join(SUFFIXES)}.")
    if suffix == ".parquet" and not find_spec("pyarrow"):
        raise WrapperError("Parquet needs an extra: pip install 'wrapper-induction[parquet]'.")


def as_lines(lines: Iterable[bytes], models: Sequence[Model], shape: Shape) -> Iterable[bytes]:
    if not shape.is_flat:
        return lines
    table = Table(models, shape, [])
    return json_lines(table.columns, table.rows(map(msgspec.json.decode, lines)))


def json_lines(columns: Sequence[Column], rows: Rows) -> Iterator[bytes]:
    names = [column.name for column in columns]
    return (msgspec.json.encode(dict(zip(names, row))) + b"\n" for row in rows)


def write(path: Path, lines: Callable[[], Iterable[bytes]], models: Sequence[Model], shape: Shape) -> None:
    """`lines` gives the results anew each time: a table's columns are known only after the last page."""
    suffix = path.suffix.lower()
    if suffix in JSON_SUFFIXES:
        with replacing(path) as draft:
            _write_json(draft, as_lines(lines(), models, shape), as_array=suffix == ".json")
        return
    table = Table(models, shape, map(msgspec.json.decode, lines()))
    write_table(
        path, shape.records or "pages", table.columns, lambda: table.rows(map(msgspec.json.decode, lines()))
    )


def write_table(path: Path, name: str, columns: Sequence[Column], get_rows: Callable[[], Rows]) -> None:
    """`name` is that of the table in a database. `get_rows` gives the rows anew each time."""
    suffix = path.suffix.lower()
    columns, rows = (
        within(MAX_INTEGER[suffix], columns, get_rows) if suffix in MAX_INTEGER else (columns, get_rows())
    )
    # A database that is there keeps its other tables, and its own transaction makes the change atomic.
    with nullcontext(path) if suffix in SQLITE_SUFFIXES and path.exists() else replacing(path) as draft:
        if suffix in JSON_SUFFIXES:
            _write_json(draft, json_lines(columns, rows), as_array=suffix == ".json")
        elif suffix in SQLITE_SUFFIXES:
            _write_sqlite(draft, path, name, columns, rows)
        else:
            (_write_csv if suffix == ".csv" else _write_parquet)(draft, columns, rows)


def _write_json(path: Path, lines: Iterable[bytes], as_array: bool) -> None:
    with path.open("wb", BUFFER_BYTES) as file:
        if as_array:
            file.write(b"[")
            for index, line in enumerate(lines):
                file.write(b",\n" if index else b"\n")
                file.write(line.rstrip())
            file.write(b"\n]\n")
        else:
            file.writelines(lines)


def _json(value: Any) -> str | None:
    return None if value is None else json.dumps(value, ensure_ascii=False)


def _write_csv(path: Path, columns: Sequence[Column], rows: Rows) -> None:
    def cell(value: Any, column: Column) -> Any:
        if column.kind == "json":
            return _json(value)
        if isinstance(value, list):
            return JOINER.join("" if item is None else str(cell(item, column)) for item in value)
        return _json(value) if isinstance(value, bool) else value

    write_csv(path, (column.name for column in columns), (map(cell, row, columns) for row in rows))


def _write_sqlite(draft: Path, path: Path, table: str, columns: Sequence[Column], rows: Rows) -> None:
    def quoted(name: str) -> str:
        return '"' + name.replace('"', '""') + '"'

    packed = [column.many or column.kind == "json" for column in columns]
    kinds = [
        {"number": "NUMERIC", "boolean": "BOOLEAN"}.get("text" if column.many else column.kind, "TEXT")
        for column in columns
    ]
    declared = ", ".join(f"{quoted(column.name)} {kind}" for column, kind in zip(columns, kinds))
    try:
        with closing(sqlite3.connect(draft, isolation_level=None)) as database:
            database.execute("BEGIN")
            database.execute(f"DROP TABLE IF EXISTS {quoted(table)}")
            database.execute(f"CREATE TABLE {quoted(table)} ({declared})")
            database.executemany(
                f"INSERT INTO {quoted(table)} VALUES ({', '.join('?' * len(columns))})",
                ([_json(cell) if pack else cell for cell, pack in zip(row, packed)] for row in rows),
            )
            database.execute("COMMIT")
    except (sqlite3.Error, OverflowError) as error:
        raise WrapperError(f"Can't write {path}: {error}.") from error


def _write_parquet(path: Path, columns: Sequence[Column], rows: Rows) -> None:
    import pyarrow
    import pyarrow.parquet

    def kind(column: Column) -> Any:
        plain = {"number": pyarrow.float64(), "boolean": pyarrow.bool_()}.get(column.kind, pyarrow.string())
        return pyarrow.list_(plain) if column.many and column.kind != "json" else plain

    schema = pyarrow.schema([(column.name, kind(column)) for column in columns])
    with pyarrow.parquet.ParquetWriter(path, schema) as writer:
        while batch := list(islice(rows, PARQUET_ROWS)):
            cells = [
                list(map(_json, cells)) if column.kind == "json" else cells
                for column, cells in zip(columns, zip(*batch))
            ]
            writer.write_table(pyarrow.table(cells, schema=schema))
