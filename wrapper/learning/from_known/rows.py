"""Reading known rows: from a list, or from a CSV, .xlsx or JSON file as people save it."""

import csv
import io
import json
import os
import re
from collections import Counter
from collections.abc import Iterable, Mapping
from itertools import islice
from pathlib import Path
from typing import Any

from w3lib.encoding import read_bom

from wrapper.errors import LearnError

MAX_FILE_BYTES = 200 * 2**20
DELIMITERS = ",;\t|"
MAX_SHEET_ROWS = 200_000  # a small workbook may unpack to far more, and a few hundred rows are enough
JUDGED_LINES = 50
FORMS = "Give a list of dicts, a CSV, .xlsx or JSON file, or a function from a page's text to a dict."
RESULT_PARTS = ("fields", "pairs", "records")

Row = Mapping[str, Any]


class Untyped(str):
    """A cell of a CSV file, which may stand for a number or a boolean."""


def known_rows(given: object) -> list[Row]:
    if isinstance(given, str | os.PathLike):
        given = _from_file(Path(given))
    elif hasattr(given, "to_dict"):  # a DataFrame
        given = given.to_dict("records")
    rows = list(given) if isinstance(given, Iterable) and not isinstance(given, Mapping) else []
    if not rows or not all(isinstance(row, Mapping) for row in rows):
        raise LearnError(f"There are no known rows, or some are not objects. {FORMS}")
    return list(map(_flat, rows))


def _flat(row: Row) -> Row:
    """A result of `apply` gives its values and where they are from."""
    if "status" in row and all(isinstance(row.get(part), Mapping) for part in RESULT_PARTS):
        values = {name: value for part in RESULT_PARTS for name, value in row[part].items()}
        if row.get("source"):
            return {"source": row["source"]} | values
        return values
    return {str(name).strip(): value for name, value in row.items() if str(name).strip()}


def _from_file(path: Path) -> Any:
    try:
        if path.stat().st_size > MAX_FILE_BYTES:
            raise LearnError(
                f"{path} is over {MAX_FILE_BYTES >> 20} MB. A few hundred of its rows are enough."
            )
        data = path.read_bytes()
        if data.startswith((b"PK\x03\x04", b"\xd0\xcf\x11\xe0")):
            return _under_header(_fullest_sheet(data, path), path)
        encoding, bom = read_bom(data)
        text = data[len(bom or b"") :].decode(encoding or "utf-8")
    except OSError as error:
        raise LearnError(f"Can't read the known rows {path}: {error.strerror}.") from error
    except UnicodeDecodeError as error:
        raise LearnError(
            f'{path} is not in UTF-8, and does not say its encoding. Save it as "CSV UTF-8".'
        ) from error
    try:
        is_json = path.suffix.lower() in (".json", ".jsonl", ".ndjson") or re.match(r'\s*\[?\s*\{\s*"', text)
        return _from_json(text) if is_json else _from_csv(text, path)
    except (ValueError, RecursionError, csv.Error) as error:
        raise LearnError(f"{path} is not valid CSV, JSON or JSON Lines: {error}.") from error


def _from_json(text: str) -> Any:
    try:
        found = json.loads(text)
    except ValueError:
        return [json.loads(line) for line in text.split("\n") if line.strip()]
    return [found] if isinstance(found, dict) else found


def _from_csv(text: str, path: Path) -> list[Row]:
    def lines(delimiter: str) -> Iterable[list[str]]:
        rows = csv.reader(io.StringIO(text, newline=""), delimiter=delimiter)
        stripped = ([cell.strip() for cell in row] for row in rows)
        return filter(any, stripped)

    def evenness(delimiter: str) -> tuple[int, int]:
        """How many lines have the usual number of cells, and that number. Decimal commas make it vary."""
        widths = Counter(len(row) for row in islice(lines(delimiter), JUDGED_LINES) if len(row) > 1)
        return max(((count, width) for width, count in widths.items()), default=(0, 0))

    text = re.sub(r"\Asep=.\r?\n", "", text)  # Excel's hint
    return _under_header(list(lines(max(DELIMITERS, key=evenness))), path)


def _fullest_sheet(data: bytes, path: Path) -> list[list[Any]]:
    """Return the rows that have a value. A formula gives the value that was last worked out for it."""
    from openpyxl import load_workbook

    try:
        book = load_workbook(io.BytesIO(data), read_only=True, data_only=True)
        sheets = [_rows_of(sheet) for sheet in book.worksheets if sheet.sheet_state == "visible"]
    except Exception as error:  # openpyxl has no one error for a file that it can't read
        raise LearnError(
            f'{path} is no workbook that can be read. Save it as .xlsx or as "CSV UTF-8".'
        ) from error
    return max(sheets, key=lambda rows: sum(map(len, rows)), default=[])


def _rows_of(sheet: Any) -> list[list[Any]]:
    sheet.reset_dimensions()  # some programs state a wrong size
    rows = (["" if cell is None else cell for cell in row] for row in islice(sheet.values, MAX_SHEET_ROWS))
    return [row for row in rows if any(cell != "" for cell in row)]


def _under_header(rows: list[list[Any]], path: Path) -> list[Row]:
    filled = [sum(cell != "" for cell in row) for row in rows[:JUDGED_LINES]]
    start = next((at for at, count in enumerate(filled) if 2 * count > max(filled)), 0)  # below any title
    first, *body = rows[start:] or [[]]
    header = list(map(str, first))
    counts = Counter(filter(None, header))
    if twice := [name for name, count in counts.items() if count > 1]:
        raise LearnError(f"{path} has two columns called {twice[0]!r}. Rename one, or add a header row.")
    if numbers := [name for name in header if re.fullmatch(r"\d+[.,]\d+", name)]:
        raise LearnError(f"{path} starts with values such as {numbers[0]}. Add a first row of column names.")
    if long := next((row for row in body if any(row[len(header) :])), None):
        raise LearnError(
            f"In {path}, the row that starts {str(long[0])[:40]!r} has more cells than the header. "
            "In a CSV file, a value with the separator in it needs quotes."
        )
    return [
        {name: Untyped(cell) if isinstance(cell, str) else cell for name, cell in zip(header, row)}
        for row in body
    ]
