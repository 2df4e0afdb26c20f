"""Examples as a user writes them, checked and tied to their pages."""

import json
import os
from collections.abc import Iterable, Mapping, Sequence
from dataclasses import dataclass, field
from pathlib import Path, PurePath
from typing import Any, NamedTuple
from urllib.parse import unquote

from wrapper.errors import LearnError
from wrapper.model.history import is_rows
from wrapper.model.rules import Records
from wrapper.page.items import Item
from wrapper.page.visible_text import clean
from wrapper.slots.slot import Slot

MAX_NESTING = 8
SHAPE = 'Examples look like {"1.html": {"title": "Dune", "tags": ["sf"], "isbn": null}}.'

Examples = Mapping[Any, Mapping[str, Any]]


class FoundAt(NamedTuple):
    """Where a judge found a value. Such a value needs no search."""

    slot: Slot
    item: Item | None


class Value(NamedTuple):
    text: str
    at: str = ""  # an XPath to the occurrence that is meant
    spellings: tuple[str, ...] = ()  # of a number: 12.5 may stand as "12.50"
    read_from: FoundAt | None = None


@dataclass
class Example:
    """The values of one page, or of one row. An empty list says that the field is absent."""

    values: dict[str, list[Value]] = field(default_factory=dict)
    rows: "dict[str, list[Example]]" = field(default_factory=dict)
    lists: set[str] = field(default_factory=set)  # the names that were written as lists
    names: list[str] = field(default_factory=list)
    chosen_lists: dict[str, Records] = field(default_factory=dict)  # where a judge found the rows

    def all_values(self, parent: str = "") -> list[tuple[str, Value]]:
        direct = [(parent + name, value) for name, values in self.values.items() for value in values]
        return direct + [
            value
            for name, rows in self.rows.items()
            for row in rows
            for value in row.all_values(f"{parent}{name}.")
        ]


class PageName(NamedTuple):
    position: int
    name: str | None
    url: str | None


def read_examples(path: Path) -> Examples:
    try:
        examples = json.loads(path.read_bytes(), parse_float=Written, object_pairs_hook=_once_each)
    except OSError as error:
        raise LearnError(f"Can't read the examples {path}: {error.strerror}.") from error
    except UnicodeDecodeError as error:
        raise LearnError(f"{path} is not in UTF-8. Save it again in that encoding.") from error
    except (ValueError, RecursionError) as error:
        raise LearnError(f"{path} is not valid JSON: {error}. {SHAPE}") from error
    if not isinstance(examples, dict):
        raise LearnError(f"{path} holds no object. {SHAPE}")
    return examples


class Written(float):
    """A number that remembers its digits."""

    def __init__(self, digits: str) -> None:
        self.digits = digits

    def __str__(self) -> str:
        return self.digits


def _once_each(pairs: list[tuple[str, Any]]) -> dict[str, Any]:
    seen: dict[str, Any] = {}
    for name, value in pairs:
        if seen.setdefault(name, value) != value:
            raise ValueError(f"{name!r} is given twice, with different values")
    return seen


def by_position(examples: Examples, pages: Sequence[PageName]) -> dict[int, Mapping[str, Any]]:
    if not isinstance(examples, Mapping) or not examples:
        raise LearnError(f"There are no examples. {SHAPE}")
    tied: dict[int, dict[str, Any]] = {}
    for key, given in examples.items():
        if not isinstance(given, Mapping):
            raise LearnError(f"The examples for {key!r} are not an object. {SHAPE}")
        known = tied.setdefault(_position(key, pages), {})
        for name, value in given.items():
            if known.setdefault(name, value) != value:
                raise LearnError(f"The examples contradict each other: {key!r} has two values for {name!r}.")
    return dict(tied)


def _position(key: object, pages: Sequence[PageName]) -> int:
    text = os.fspath(key) if isinstance(key, os.PathLike) else str(key)
    parts = PurePath(text.replace("\\", "/")).parts

    def ends_so(page: PageName, fold: bool) -> bool:
        ending = PurePath(page.name or "").parts[-len(parts) :]
        return [p.casefold() for p in ending] == [p.casefold() for p in parts] if fold else ending == parts

    def is_path_of(page: PageName) -> bool:
        return bool(page.name and _is_same_path(page.name, text))

    def is_address_of(page: PageName) -> bool:
        return page.url is not None and unquote(text) == unquote(page.url)

    tiers = [
        [page for page in pages if is_address_of(page) or is_path_of(page)],
        [page for page in pages if parts and ends_so(page, fold=False)],
        [page for page in pages if parts and ends_so(page, fold=True)],
        [page for page in pages if text == str(page.position)],
    ]
    if len(tiers[1]) > 1 and len(parts) == 1:
        tiers.pop(0)  # a bare file name that two folders have
    fitting = tiers[-1] if isinstance(key, int) else next(filter(None, tiers), [])
    names = [page.name or page.url or str(page.position) for page in fitting or pages]
    if not fitting:
        raise LearnError(f"The examples name the page {key!r}, but the pages are {', '.join(names[:8])}.")
    if len(set(names)) > 1:
        raise LearnError(
            f"The examples' key {key!r} fits both {names[0]} and {names[1]}. Give the whole path."
        )
    return fitting[0].position


def _is_same_path(one: str, other: str) -> bool:
    return os.path.abspath(one) == os.path.abspath(other)


def as_example(given: Mapping[str, Any], where: str, depth: int = 0) -> Example:
    example = Example(names=list(given))
    for name, value in given.items():
        if not isinstance(name, str) or not name.strip() or depth > MAX_NESTING:
            raise LearnError(f"{name!r} in the examples for {where} can't be a field's name.")
        items = value if isinstance(value, list | tuple) else [value]
        if items is value:
            example.lists.add(name)
        if is_rows(value):
            example.rows[name] = [as_example(row, where, depth + 1) for row in items]
        else:
            values = [as_value(item, f"{name!r} of {where}") for item in items if item is not None]
            example.values[name] = [value for value in values if value.text]
    return example


def as_given(example: Example, names: Iterable[str]) -> dict[str, Any]:
    """Return the values of these names, as a user would write them."""
    given: dict[str, Any] = {}
    for name in names:
        texts = [value.text for value in example.values.get(name, ())]
        if name in example.rows:
            given[name] = [as_given(row, row.names) for row in example.rows[name]]
        elif name in example.values:
            given[name] = texts if name in example.lists else next(iter(texts), None)
    return given


def as_value(given: object, where: str) -> Value:
    if isinstance(given, Mapping) and "$text" in given and set(given) <= {"$text", "$at"}:
        return as_value(given["$text"], where)._replace(at=str(given.get("$at") or ""))
    if isinstance(given, bool):
        return Value(str(given).lower())
    if isinstance(given, int | float):
        padded = [f"{given:.{places}f}" for places in range(4) if round(given, places) == given]
        return Value(str(given), spellings=tuple(padded))
    if isinstance(given, str):
        return Value(clean(given.encode(errors="replace").decode()))
    raise LearnError(
        f"The example for {where} must be a text, null, a list of texts, a list of objects, "
        'or {"$text": ..., "$at": ...}.'
    )
