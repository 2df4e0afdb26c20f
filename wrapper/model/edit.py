"""Changing what a wrapper extracts, and under which names."""

import re
from collections.abc import Callable, Iterable, Iterator, Mapping
from copy import deepcopy
from difflib import get_close_matches
from sys import intern
from typing import Any, NamedTuple, cast, get_args

from lxml import etree

from wrapper.errors import WrapperError
from wrapper.model.checks import Range, parse_check
from wrapper.model.history import later_path, note_drop, note_rename
from wrapper.model.locators import BySelector, Locator
from wrapper.model.rules import DecimalSign, Field, Key, Model, Records
from wrapper.model.schema_checks import SchemaCheck
from wrapper.page.trees import compiled
from wrapper.values.form import ValueType


class Entry(NamedTuple):
    """Something with a name in the output."""

    path: str
    part: Field | Key | Records
    home: list[Any]
    parent: str = ""

    @property
    def is_learned(self) -> bool:
        return not isinstance(self.part, Field) or not self.part.own_rule or self.part.overrides


def entries(model: Model) -> Iterator[Entry]:
    for field in model.fields:
        yield Entry(field.name, field, model.fields)
    for key in model.keys:
        if not (key.dropped or key.joins):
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
    named = (entry for entry in entries(model) if path == entry.path)
    keyed = (
        entry for entry in entries(model) if isinstance(entry.part, Key) and path == f"pairs.{entry.path}"
    )
    # These keys are called by their label too, since the user gave them no name.
    unnamed = (key for key in model.keys if key.joins or key.name in model.choices.values())
    joined = (Entry(key.label, key, model.keys) for key in unnamed if not key.dropped)
    labelled = (entry for entry in joined if path in (entry.path, f"pairs.{entry.path}"))
    return next(named, None) or next(keyed, None) or next(labelled, None)


def _names(entry: Entry) -> list[str]:
    return [*filter(None, entry.parent.split(".")), entry.part.name]


def has(model: Model, path: str) -> bool:
    return bool(_lookup(model, path) or (path == "content" and model.content))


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
    """A key may take another key's name, which then gives the values under both labels."""
    new = new.strip()
    keys = {entry.path: entry.part for entry in entries(model) if isinstance(entry.part, Key)}
    if new in keys and old.startswith("pairs.") and not _lookup(model, old):
        model = with_key(model, old.removeprefix("pairs."))
    elif new in keys and not _lookup(model, old):
        raise WrapperError(
            f"The wrapper has nothing called {old!r}. For a label that no sample had, write pairs.{old}."
        )
    entry = find(model, old)
    new = new.removeprefix(entry.parent)
    if not new:
        raise WrapperError(f"Give {old!r} a name that is not empty.")
    if isinstance(entry.part, Key) and keys.get(new, entry.part).label != entry.part.label:
        return _joined(model, old, keys[new].label)
    others = [
        other.part
        for other in entries(model)
        if other.path == entry.parent + new and other.part is not entry.part
    ]
    if others and not _can_merge(entry.part, others[0]):
        raise WrapperError(f"The name {new!r} is taken. Rename or drop that one first.")

    def rename(_: Model, entry: Entry) -> None:
        if isinstance(entry.part, Key):
            entry.part.name = "" if new == entry.part.label else new
            entry.part.joins = ""
            return
        twin = next((other for other in entry.home if other.name == new and other is not entry.part), None)
        entry.part.name = new
        if isinstance(twin, Field) and isinstance(entry.part, Field):
            twin.locators, twin.xpath = twin.locators + entry.part.locators, ""
            twin.form = twin.form if twin.form == entry.part.form else None
            entry.home[:] = [other for other in entry.home if other is not entry.part]

    model = _changed(model, [old], rename)
    if entry.is_learned and not isinstance(entry.part, Key):
        note_rename(model, _names(entry), new)
    return model


def _can_merge(one: object, other: object) -> bool:
    """Two values that no sample always had, such as a price with and without a sale, can be one."""
    if not (isinstance(one, Field) and isinstance(other, Field)):
        return False
    if any(field.own_rule or field.joined for field in (one, other)):
        return False
    return one.many == other.many and not (one.usual and other.usual)


def with_key(model: Model, label: str) -> Model:
    model = deepcopy(model)
    if known := next((key for key in model.keys if key.label == label), None):
        raise WrapperError(
            f"The key {label!r} was {'dropped' if known.dropped else f'renamed {known.name!r}'}."
        )
    model.keys.append(Key(label))
    return model


def _joined(model: Model, path: str, label: str) -> Model:
    def join(version: Model, entry: Entry) -> None:
        assert isinstance(entry.part, Key)
        for key in (key for key in version.keys if entry.part.label in (key.label, key.joins)):
            key.joins, key.name, key.type, key.required = label, "", "text", False
            key.regex, key.checks = "", []

    return _changed(model, [path], join)


def all_renamed(model: Model, names: Mapping[str, str]) -> Model:
    """Each path is the one before any renaming, so that two names can be swapped."""
    if empty := [path for path, name in names.items() if not name.strip()]:
        raise WrapperError(f"Give {empty[0]!r} a name that is not empty.")
    parents = {path: entry.parent if (entry := _lookup(model, path)) else "" for path in names}
    for parent in sorted(set(parents.values()), key=len, reverse=True):
        siblings = [path for path in names if parents[path] == parent]
        interim = {path: f"\0{number}" for number, path in enumerate(siblings) if _lookup(model, path)}
        for path, name in interim.items():
            model = renamed(model, path, name)
        for path in siblings:
            model = renamed(model, parent + interim[path] if path in interim else path, names[path])
    return model


def dropped(model: Model, paths: Iterable[str]) -> Model:
    def drop(version: Model, entry: Entry) -> None:
        if isinstance(entry.part, Key):  # keys are open, so it has to be remembered
            for key in (key for key in version.keys if entry.part.label in (key.label, key.joins)):
                key.dropped, key.name, key.joins, key.type, key.required = True, "", "", "text", False
                key.regex, key.checks = "", []
            return
        entry.home.remove(entry.part)

    paths = list(paths)
    if "content" in paths and model.content and not _lookup(model, "content"):
        model, paths = deepcopy(model), [path for path in paths if path != "content"]
        note_drop(model, ["content"])
        for version in (model, *model.earlier):
            version.content = None
    gone = sorted(
        (find(model, path) for path in paths), key=lambda entry: -len(entry.parent)
    )  # columns first
    model = _changed(model, paths, drop)
    for entry in (entry for entry in gone if entry.is_learned and not isinstance(entry.part, Key)):
        note_drop(model, _names(entry))
    return model


def required(model: Model, paths: Iterable[str], is_required: bool) -> Model:
    paths = [_own_path(model, path) for path in paths]
    return _changed(model, paths, lambda _, entry: setattr(entry.part, "required", is_required))


def confirmed(model: Model, paths: Iterable[str]) -> Model:
    """Return the model with these guesses taken as right. A list stands for all its columns."""
    named = [find(model, path).path for path in paths]
    fields = [entry for entry in entries(model) if isinstance(entry.part, Field)]
    covered = [
        entry.path for entry in fields if any(f"{entry.path}.".startswith(f"{path}.") for path in named)
    ]
    model = _changed(model, covered, lambda _, entry: setattr(entry.part, "confidence", 1))
    for step in model.steps:
        step.guessed = [path for path in step.guessed if later_path(model, path) not in covered]
    return model


def _own_path(model: Model, path: str) -> str:
    """A label that shares another's name has no settings of its own."""
    part = find(model, path).part
    if isinstance(part, Key) and part.joins:
        return next(f"pairs.{key.name or key.label}" for key in model.keys if key.label == part.joins)
    return path


def _value_rule(model: Model, path: str, what: str) -> Field | Key:
    part = find(model, _own_path(model, path)).part
    if isinstance(part, Records):
        raise WrapperError(f"{path} is a list of records. Give one of its columns {what}: {path}.COLUMN.")
    return part


def _with_setting(model: Model, path: str, name: str, value: object) -> Model:
    return _changed(model, [_own_path(model, path)], lambda _, entry: setattr(entry.part, name, value))


def typed(model: Model, path: str, kind: str) -> Model:
    if kind not in get_args(ValueType):
        raise WrapperError(f"{kind!r} is no type. The types are {', '.join(get_args(ValueType))}.")
    rule = _value_rule(model, path, "a type")
    _check_ranges(path, kind, rule.checks)
    if kind != rule.type:  # a JSON Schema is about values of the type that it gave
        kept = [check for check in rule.checks if not isinstance(parse_check(check), SchemaCheck)]
        model = _with_setting(model, path, "checks", kept)
    return _with_setting(model, path, "type", intern(kind))  # msgspec knows a default by its identity


def with_checks(model: Model, path: str, checks: Iterable[str]) -> Model:
    """A check replaces the one of its kind: range, pattern or schema. An empty one removes all."""
    rule = _value_rule(model, path, "a check")
    kept = {type(parse_check(check)): check for check in rule.checks}
    for check in map(str.strip, checks):
        kept = kept | {type(parse_check(check)): check} if check else {}
    _check_ranges(path, rule.type, kept.values())
    return _with_setting(model, path, "checks", sorted(kept.values()))


def _check_ranges(path: str, kind: str, checks: Iterable[str]) -> None:
    for check in checks:
        rule = parse_check(check)
        if isinstance(rule, Range) and kind.replace("price", "number").split("-")[0] not in ("text", rule.of):
            raise WrapperError(
                f"{path} can't be a {kind} and lie in {check}, which is a range of {rule.of}s. "
                "Change one of them."
            )


def with_regex(model: Model, path: str, regex: str) -> Model:
    def cut(_: Model, entry: Entry) -> None:
        assert not isinstance(entry.part, Records)
        if isinstance(entry.part, Field) and entry.part.own_rule:
            for locator in entry.part.locators:
                locator.pattern = regex
        else:
            entry.part.regex = regex

    _value_rule(model, path, "a regex")
    _check_regex(regex)
    return _changed(model, [_own_path(model, path)], cut)


def with_decimal(model: Model, sign: str) -> Model:
    if sign not in get_args(DecimalSign):
        raise WrapperError(f"{sign!r} is no decimal separator. Give '.' or ','.")
    model = deepcopy(model)
    model.decimal = cast(DecimalSign, sign)
    return model


def defined(
    model: Model, path: str, xpath: str | None, css: str | None, regex: str | None, many: bool
) -> Model:
    """With a field, or a column of a list, that the user's own selector gives."""
    if (xpath is None) == (css is None) or not path.strip():
        raise WrapperError(f"Give the field {path!r} a name and either an XPath or a CSS selector.")
    select = _checked(xpath if xpath is not None else _from_css(css or ""))
    _check_regex(regex or "")
    # A browser adds <tbody> to tables, so a selector copied from one may have a step too many.
    selects = list(dict.fromkeys([select, re.sub(r"/tbody(?:\[1\])?(?=/)", "", select)]))
    model = deepcopy(model)
    for version in (model, *model.earlier):
        outer, _, name = path.rpartition(".")
        around = _lookup(version, outer)
        if around and isinstance(around.part, Records):
            node, home = around.part.node, around.part.columns
            selects = [f".{selector}" if selector.startswith("//") else selector for selector in selects]
        elif version is model or not outer:
            node, home, name = version.template.id, version.fields, path
        else:
            continue
        old = _lookup(version, path)
        if old and isinstance(old.part, Records):
            raise WrapperError(f"{path} is a list of records. Choose another name, or set {path}.COLUMN.")
        locators: list[Locator] = [BySelector(node, selector, pattern=regex or "") for selector in selects]
        field = Field(name, locators, many=many, own_rule=True, css=css or "", xpath=selects[0])
        if old and isinstance(old.part, Field):
            field.type, field.required, field.checks = old.part.type, old.part.required, old.part.checks
            field.overrides = old.is_learned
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


def _checked(xpath: str) -> str:
    try:
        compiled(xpath)(etree.Element("html"))
    except (etree.XPathError, ValueError) as error:
        raise WrapperError(f"{xpath!r} is not a valid XPath: {error}.") from error
    return xpath


def _check_regex(regex: str) -> None:
    try:
        re.compile(regex)
    except (re.error, OverflowError, RecursionError) as error:
        raise WrapperError(f"{regex!r} is not a valid regular expression: {error}.") from error
