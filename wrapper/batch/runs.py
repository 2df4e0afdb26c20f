"""Reading the results of an earlier run, one at a time."""

import csv
import io
import json
import os
from collections.abc import Iterable, Iterator, Mapping
from typing import Any, TypeAlias

import msgspec

from wrapper.batch.columns import ABOUT_THE_PAGE
from wrapper.errors import WrapperError
from wrapper.extract.result import Result

Run: TypeAlias = str | os.PathLike[str] | Iterable[Result | Mapping[str, Any]]
SCRAPED = "\0scraped"  # marks the rows of a scraped table; no column has this name
INCOMPLETE = "incomplete"  # the column of a scraped table that says why it may lack rows
REMEDY = "Give the JSON Lines that `wrapper apply` wrote, or a table of `wrapper scrape` with its status."


def results_in(run: Run) -> Iterator[Mapping[str, Any]]:
    """Whole results, or the rows that `apply --records` wrote."""
    if isinstance(run, str | os.PathLike):
        yield from _read(os.fspath(run))
        return
    for number, result in enumerate(run, 1):
        yield _checked(result.to_dict() if isinstance(result, Result) else result, f"Item {number}")


def _read(path: str) -> Iterator[Mapping[str, Any]]:
    try:
        with open(path, "rb") as file:
            encoding = json.detect_encoding(file.peek(4)[:4])  # PowerShell's > writes UTF-16
            if path.lower().endswith(".csv"):
                for row in csv.DictReader(io.TextIOWrapper(file, encoding, newline="")):
                    yield _checked(
                        {str(name): cell or None for name, cell in row.items()}, f"A row of {path}"
                    )
                return
            for number, line in enumerate(io.TextIOWrapper(file, encoding), 1):
                line = line.strip().removesuffix(",")  # a .json output has a result a line too
                if line not in ("", "[", "]"):
                    yield _decoded(line, f"Line {number} of {path}")
    except OSError as error:
        raise WrapperError(f"Can't read {path}: {error.strerror}.") from error
    except (UnicodeError, csv.Error) as error:
        raise WrapperError(f"{path} is not text in UTF-8. {REMEDY}") from error


def _decoded(line: str, where: str) -> Mapping[str, Any]:
    try:
        return _checked(msgspec.json.decode(line), where)
    except (ValueError, RecursionError) as error:
        raise WrapperError(f"{where} is not a whole line of JSON. {REMEDY}") from error


class _Shape(msgspec.Struct):
    status: str
    source: str | None = None
    url: str | None = None
    fields: dict[str, Any] = {}
    pairs: dict[str, Any] = {}
    records: dict[str, list[dict[str, Any]]] = {}
    warnings: list[dict[str, Any]] | str | None = None


def _checked(result: Any, where: str) -> Mapping[str, Any]:
    if (
        isinstance(result, Mapping)
        and isinstance(result.get("status"), str)
        and "source" not in result
        and not is_page(result)
    ):
        status, _, reason = result["status"].partition(": ")  # it is a row of a scraped table
        result = {**result, "status": status, "warnings": reason, SCRAPED: True}
    try:
        is_row = isinstance(result, Mapping) and not is_page(result)
        msgspec.convert(
            {key: result[key] for key in ABOUT_THE_PAGE if key in result} if is_row else result, _Shape
        )
    except msgspec.ValidationError as error:
        raise WrapperError(f"{where} is not a result ({error}). {REMEDY}") from error
    return result  # type: ignore[no-any-return]


def is_page(result: Mapping[str, Any]) -> bool:
    """Is it a whole result, and not one row of a list?"""
    return isinstance(result.get("fields"), dict) or isinstance(result.get("records"), dict)
