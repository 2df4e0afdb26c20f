"""What two wrappers read differently on the same pages."""

from collections.abc import Iterable, Iterator, Mapping
from difflib import SequenceMatcher
from itertools import zip_longest
from typing import Any

from wrapper.applying.extractor import Extractor
from wrapper.extract.result import Result
from wrapper.model.edit import entries
from wrapper.model.history import is_rows
from wrapper.model.rules import Model, Records
from wrapper.page.source import PageLike, checked
from wrapper.sources.files import several


def between_wrappers(old: Extractor, new: Extractor, pages: Iterable[PageLike]) -> Iterator[dict[str, Any]]:
    for position, page in enumerate(map(checked, several(pages))):
        before, after = old.apply(page), new.apply(page)
        for name, was, now in _differences(_values(before), _values(after), ""):
            yield {"source": after.source or f"page {position}", "name": name, "old": was, "new": now}


def _values(result: Result) -> dict[str, Any]:
    values = result.fields | result.records
    pairs = {f"pairs.{name}" if name in values else name: texts for name, texts in result.pairs.items()}
    about = {"content": result.content, "status": result.status}
    values |= pairs
    return values | {f"page.{name}" if name in values else name: value for name, value in about.items()}


def _differences(
    old: Mapping[str, Any], new: Mapping[str, Any], parent: str
) -> Iterator[tuple[str, Any, Any]]:
    for name in {**old, **new}:
        was, now = old.get(name), new.get(name)
        if is_same(was, now):
            continue
        if not (_are_records(was) and _are_records(now)):
            yield parent + name, was, now
            continue
        for number, one, other in _aligned(was or [], now or []):
            if one is None or other is None:
                yield f"{parent}{name}[{number}]", one, other
            else:
                yield from _differences(one, other, f"{parent}{name}[{number}].")


def is_same(one: Any, other: Any) -> bool:
    """A name that is missing, null or an empty list has no value."""
    return bool(one == other or (one in (None, []) and other in (None, [])))


def _are_records(value: Any) -> bool:
    return value in (None, []) or (is_rows(value) and set(value[0]) != {"amount", "currency"})


def _aligned(old: list[Any], new: list[Any]) -> Iterator[tuple[int, Any, Any]]:
    """A row that is new is one difference, and does not make all the rows after it differ."""
    matcher = SequenceMatcher(None, list(map(repr, old)), list(map(repr, new)))
    for _, start, end, new_start, new_end in matcher.get_opcodes():
        for offset, (one, other) in enumerate(zip_longest(old[start:end], new[new_start:new_end]), 1):
            yield (start if other is None else new_start) + offset, one, other


def settings_by_name(model: Model) -> dict[tuple[str, str], str]:
    """The checks, regexes, shared names and decimal separator, each under a name and what it is."""
    settings: dict[tuple[str, str], str] = {("numbers", "decimal"): model.decimal}
    for entry in entries(model):
        if not isinstance(part := entry.part, Records):
            labels = [key.label for key in model.keys if key.joins == getattr(part, "label", None)]
            settings[entry.path, "regex"] = part.regex
            settings[entry.path, "check"] = " and ".join(part.checks)
            settings[entry.path, "also under"] = ", ".join(labels)
    return {key: value for key, value in settings.items() if value}


def setting_differences(old: Model, new: Model) -> Iterator[tuple[str, str, str]]:
    before, after = settings_by_name(old), settings_by_name(new)
    for key in before | after:
        if before.get(key) != after.get(key):
            yield *key, f"{before.get(key, 'none')} -> {after.get(key, 'none')}"
    counts = {entry.path: len(getattr(entry.part, "locators", ())) for entry in entries(old)}
    for entry in entries(new):
        count = len(getattr(entry.part, "locators", ()))
        if counts.get(entry.path, count) != count:
            yield entry.path, "locators", f"{counts[entry.path]} -> {count}"
