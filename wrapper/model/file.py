"""The wrapper file: readable JSON, checked when it is loaded."""

import json
import re
from collections.abc import Iterable
from pathlib import Path
from typing import Any, NamedTuple

import msgspec
from lxml import etree

from wrapper.errors import WrapperError, WrapperFileError
from wrapper.files import write_atomically
from wrapper.model import format1, format2, format3
from wrapper.model.checks import parse_check
from wrapper.model.locators import BySelector
from wrapper.model.rules import FORMAT, Field, Key, Model
from wrapper.model.template import MAX_TEMPLATE_DEPTH, TABLES, Node
from wrapper.page.trees import compiled

MAX_FILE_BYTES = 64 * 2**20  # wrappers of the largest real pages are under 1 MB
LINE_WIDTH = 160
MIGRATIONS = (format1.migrated, format2.migrated, format3.migrated)  # each gives the next format
REMEDY = "Restore it, or make it again with `wrapper learn`."


class Stored(NamedTuple):
    model: Model
    plain: dict[str, Any]  # the JSON as the file has it, in its own format


class _NoWrapper(WrapperFileError):
    """JSON of some other kind."""


def dumps(model: Model) -> str:
    return _layout(msgspec.to_builtins(model), "") + "\n"


def _layout(value: object, indent: str) -> str:
    """JSON with whatever fits on a line on one line, so that a place reads as a row."""
    deep = isinstance(value, dict) and "children" in value
    if not deep:
        line = json.dumps(value, ensure_ascii=False)
        flat = not isinstance(value, dict | list) or (
            isinstance(value, list) and all(isinstance(v, str) for v in value)
        )
        if flat or len(line) <= LINE_WIDTH:
            return line
    inner = indent + " "
    if isinstance(value, dict):
        lines = [
            f"{inner}{json.dumps(key, ensure_ascii=False)}: {_layout(inner_value, inner)}"
            for key, inner_value in value.items()
        ]
        return "{\n" + ",\n".join(lines) + f"\n{indent}}}"
    assert isinstance(value, list)
    return "[\n" + ",\n".join(inner + _layout(item, inner) for item in value) + f"\n{indent}]"


def save(model: Model, path: Path) -> None:
    write_atomically(path, dumps(model))


def load(path: Path) -> Stored:
    try:
        if path.stat().st_size > MAX_FILE_BYTES:
            raise WrapperFileError(
                f"{path} is too large to be a wrapper: the limit is {MAX_FILE_BYTES >> 20} MB."
            )
        return loads(path.read_bytes(), str(path))
    except OSError as error:
        raise WrapperFileError(f"Can't read the wrapper {path}: {error.strerror}.") from error


def load_folder(folder: Path) -> list[Stored]:
    """Examples and other JSON may lie beside the wrappers; a damaged wrapper is an error."""
    models = []
    for path in sorted(path for path in folder.glob("*") if path.suffix.lower() == ".json"):
        try:
            models.append(load(path))
        except _NoWrapper:
            continue
        if [stored.model.name for stored in models].count(models[-1].model.name) > 1:
            models[-1].model.name = models[-1].plain["name"] = path.stem
    if not models:
        raise WrapperFileError(f"{folder} holds no wrappers. The wrapper comes first, then the pages.")
    return models


def loads(data: bytes, name: str) -> Stored:
    try:
        plain = json.loads(data)
    except (ValueError, RecursionError) as error:
        if data.lstrip()[:1] == b"<":
            raise WrapperFileError(f"{name} is a page, not a wrapper. The wrapper comes first.") from error
        raise WrapperFileError(f"{name} is not valid JSON ({error}). {REMEDY}") from error
    version = plain.get("format") if isinstance(plain, dict) else None
    if not isinstance(version, int) or version < 1:
        raise _NoWrapper(f"{name} is not a wrapper file. `wrapper learn` makes one.")
    if version > FORMAT:
        raise WrapperFileError(
            f"{name} has format {version}, but this release reads up to {FORMAT}. Upgrade wrapper-induction."
        )
    try:
        current = plain
        for migrated in MIGRATIONS[version - 1 :]:
            current = migrated(current)
        model = msgspec.convert(current, Model)
        _check(model)
        _check_joins(model)
    except (
        ValueError,
        LookupError,
        TypeError,
        AttributeError,
        re.error,
        OverflowError,
        etree.XPathError,
        RecursionError,
        WrapperError,
    ) as error:
        raise WrapperFileError(f"{name} is damaged: {str(error).rstrip('.')}. {REMEDY}") from error
    return Stored(model, plain)


def _check(model: Model) -> None:
    _check_tree(model.template, 0)
    numbers = [node.id for node in model.template.walk()]
    _check_unique(numbers, "the place")
    if missing := model.wanted_nodes() - set(numbers):
        raise ValueError(f"a rule reads place {min(missing)}, which the template lacks")
    _check_unique(
        [field.name for field in model.fields] + [records.name for records in model.records], "the name"
    )
    for records in model.lists():
        _check_unique(
            [column.name for column in records.columns] + [inner.name for inner in records.nested], "the name"
        )
    for field in model.all_fields():
        for locator in field.locators:
            if locator.attribute and not re.fullmatch(r"[^\s{}\x00-\x1f]+", locator.attribute):
                raise ValueError(f"{locator.attribute!r} is no attribute's name")
            re.compile(locator.pattern)
            re.compile(locator.split)
            if isinstance(locator, BySelector):
                compiled(locator.xpath)
    rules: list[Field | Key] = [*model.all_fields(), *model.keys]
    for rule in rules:
        re.compile(rule.regex)
        for check in rule.checks:
            parse_check(check)
    for earlier in model.earlier:
        _check(earlier)


def _check_joins(model: Model) -> None:
    named = {key.label for key in model.keys if not key.joins}
    joining = [key for key in model.keys if key.joins]
    if lost := next((key for key in joining if key.joins not in named), None):
        raise ValueError(f"the key {lost.label!r} joins {lost.joins!r}, which has no name of its own")


def _check_tree(node: Node, depth: int) -> None:
    if depth > MAX_TEMPLATE_DEPTH:
        raise ValueError(f"the template is deeper than {MAX_TEMPLATE_DEPTH}")
    if not all(node.marks) or not all(node.shape):
        raise ValueError(f"place {node.id} has an empty mark")
    has_bad_extent = len(node.extent) not in (0, 2) or min(node.extent, default=0) < 0
    is_empty_group = node.tag == "#group" and not node.children
    is_table_without_row = node.tag in TABLES and len(node.children) != 1
    if has_bad_extent or is_empty_group or is_table_without_row:
        raise ValueError(f"place {node.id} is incomplete")
    for child in node.children:
        _check_tree(child, depth + 1)


def _check_unique(values: Iterable[object], what: str) -> None:
    seen = set()
    for value in values:
        if value in seen:
            raise ValueError(f"{what} {value!r} is used twice")
        seen.add(value)
