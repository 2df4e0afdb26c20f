"""Renaming and dropping what a wrapper extracts."""

from collections.abc import Iterable, Iterator
from copy import deepcopy
from difflib import get_close_matches
from typing import Any, NamedTuple

from wrapper.errors import WrapperError
from wrapper.template.rules import Field, Key, Model, Records


class Entry(NamedTuple):
    """Something with a name in the output."""

    path: str
    part: Field | Key | Records
    home: list[Any]
    parent: str = ""


def entries(model: Model) -> Iterator[Entry]:
    for field in model.fields:
        yield Entry(field.name, field, model.fields)
    for key in model.keys:
        if not key.dropped:
            yield Entry(key.name or key.label, key, model.keys)
    yield from _list_entries(model.records, "")


def _list_entries(lists: list[Records], parent: str) -> Iterator[Entry]:
    for records in lists:
        path = f"{parent}{records.name}"
        yield Entry(path, records, lists, parent)
        for column in records.columns:
            yield Entry(f"{path}.{column.name}", column, records.columns, f"{path}.")
        yield from _list_entries(records.nested, f"{path}.")


def find(model: Model, path: str) -> Entry:
    """By its name; "pairs.NAME" picks a key that shares its name with a field."""
    known = list(entries(model))
    for entry in known:
        if path == entry.path or (isinstance(entry.part, Key) and path == f"pairs.{entry.path}"):
            return entry
    close = get_close_matches(path, [entry.path for entry in known], 1)
    hint = f"Did you mean {close[0]!r}?" if close else "`wrapper show` lists the names."
    raise WrapperError(f"The wrapper has nothing called {path!r}. {hint}")


def renamed(model: Model, old: str, new: str) -> Model:
    model = deepcopy(model)
    entry = find(model, old)
    new = new.strip().removeprefix(entry.parent)
    if not new:
        raise WrapperError(f"Give {old!r} a name that is not empty.")
    if any(other.path == entry.parent + new and other.part is not entry.part for other in entries(model)):
        raise WrapperError(f"The name {new!r} is taken. Rename or drop that one first.")
    entry.part.name = new
    return model


def dropped(model: Model, paths: Iterable[str]) -> Model:
    model = deepcopy(model)
    for entry in [find(model, path) for path in dict.fromkeys(paths)]:
        if isinstance(entry.part, Key):
            entry.part.dropped = True  # keys are open, so it has to be remembered
        else:
            entry.home.remove(entry.part)
    return model
