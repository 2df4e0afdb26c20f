"""Changing what a wrapper extracts, and under which names."""

import re
from collections.abc import Callable, Iterable, Iterator
from copy import deepcopy
from difflib import get_close_matches
from typing import Any, NamedTuple, get_args

from lxml import etree

from wrapper.errors import WrapperError
from wrapper.model.locators import BySelector, Locator, compiled
from wrapper.model.rules import Field, Key, Model, Records, ValueType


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


def _lookup(model: Model, path: str) -> Entry | None:
    """By its name; "pairs.NAME" picks a key that shares its name with a field."""
    named = (each for each in entries(model) if path == each.path)
    keyed = (each for each in entries(model) if isinstance(each.part, Key) and path == f"pairs.{each.path}")
    return next(named, None) or next(keyed, None)


def find(model: Model, path: str) -> Entry:
    if entry := _lookup(model, path):
        return entry
    close = get_close_matches(path, [entry.path for entry in entries(model)], 1)
    hint = f"Did you mean {close[0]!r}?" if close else "`wrapper show` lists the names."
    raise WrapperError(f"The wrapper has nothing called {path!r}. {hint}")


def _changed(model: Model, paths: Iterable[str], change: Callable[[Model, Entry], None]) -> Model:
    """A copy with the change made, also in what the wrapper was before its updates."""
    model, paths = deepcopy(model), list(dict.fromkeys(paths))
    for path in paths:
        find(model, path)
    for version in (model, *model.earlier):
        for entry in list(filter(None, (_lookup(version, path) for path in paths))):
            change(version, entry)
    return model


def renamed(model: Model, old: str, new: str) -> Model:
    entry = find(model, old)
    new = new.strip().removeprefix(entry.parent)
    if not new:
        raise WrapperError(f"Give {old!r} a name that is not empty.")
    if any(other.path == entry.parent + new and other.part is not entry.part for other in entries(model)):
        raise WrapperError(f"The name {new!r} is taken. Rename or drop that one first.")

    def rename(version: Model, entry: Entry) -> None:
        _rename_examples(version, entry, new)
        entry.part.name = new

    return _changed(model, [old], rename)


def _rename_examples(model: Model, entry: Entry, new: str | None) -> None:
    """The stored examples follow a field's name, and go with it if `new` is None."""

    def visit(values: dict[str, Any], parent: str) -> dict[str, Any]:
        kept = {}
        for name, value in values.items():
            if isinstance(value, list) and entry.parent.startswith(f"{parent}{name}."):
                value = [visit(row, f"{parent}{name}.") if isinstance(row, dict) else row for row in value]
            if (key := new if parent + name == entry.path else name) is not None:
                kept[key] = value
        return kept

    for page in model.examples:
        page.values = visit(page.values, "")


def dropped(model: Model, paths: Iterable[str]) -> Model:
    def drop(version: Model, entry: Entry) -> None:
        _rename_examples(version, entry, None)
        if isinstance(entry.part, Key):
            entry.part.dropped = True  # keys are open, so it has to be remembered
        else:
            entry.home.remove(entry.part)

    paths = list(paths)
    if "content" in paths and model.content and not _lookup(model, "content"):
        model, paths = deepcopy(model), [path for path in paths if path != "content"]
        for version in (model, *model.earlier):
            version.content = None
    return _changed(model, paths, drop)


def required(model: Model, paths: Iterable[str], is_required: bool) -> Model:
    return _changed(model, paths, lambda _, each: setattr(each.part, "required", is_required))


def typed(model: Model, path: str, kind: str) -> Model:
    if kind not in get_args(ValueType):
        raise WrapperError(f"{kind!r} is no type. The types are {', '.join(get_args(ValueType))}.")
    if isinstance(find(model, path).part, Records):
        raise WrapperError(f"{path} is a list of records. Give one of its columns a type: {path}.COLUMN.")
    return _changed(model, [path], lambda _, each: setattr(each.part, "type", kind))


def defined(
    model: Model, path: str, xpath: str | None, css: str | None, regex: str | None, many: bool
) -> Model:
    """With a field, or a column of a list, that the user's own selector gives."""
    if (xpath is None) == (css is None) or not path.strip():
        raise WrapperError(f"Give the field {path!r} a name and either an XPath or a CSS selector.")
    select = _checked(xpath if xpath is not None else _from_css(css or ""), regex)
    # A browser adds <tbody> to tables, so a selector copied from one may have a step too many.
    selects = list(dict.fromkeys([select, re.sub(r"/tbody(?:\[1\])?(?=/)", "", select)]))
    model = deepcopy(model)
    for version in (model, *model.earlier):
        outer, _, name = path.rpartition(".")
        around = _lookup(version, outer)
        if around and isinstance(around.part, Records):
            node, home = around.part.node, around.part.columns
            selects = [f".{each}" if each.startswith("//") else each for each in selects]
        elif version is model or not outer:
            node, home, name = version.template.id, version.fields, path
        else:
            continue
        old = _lookup(version, path)
        if old and isinstance(old.part, Records):
            raise WrapperError(f"{path} is a list of records. Choose another name, or set {path}.COLUMN.")
        locators: list[Locator] = [BySelector(node, each, pattern=regex or "") for each in selects]
        field = Field(name, locators, many=many, own_rule=True, xpath=selects[0])
        if old and isinstance(old.part, Field):
            field.type, field.required = old.part.type, old.part.required
            home[home.index(old.part)] = field
        else:
            home.append(field)
    return model


def _from_css(css: str) -> str:
    from cssselect import SelectorError
    from parsel import css2xpath

    try:
        return css2xpath(css)
    except SelectorError as error:
        raise WrapperError(f"{css!r} is not a CSS selector that can be used here: {error}.") from error


def _checked(xpath: str, regex: str | None) -> str:
    try:
        compiled(xpath)(etree.Element("html"))
        re.compile(regex or "")
    except (etree.XPathError, ValueError) as error:
        raise WrapperError(f"{xpath!r} is not a valid XPath: {error}.") from error
    except re.error as error:
        raise WrapperError(f"{regex!r} is not a valid regular expression: {error}.") from error
    return xpath
