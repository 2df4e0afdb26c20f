"""The kinds of page and their standard fields, which two TOML files beside this one define."""

import re
import tomllib
from functools import cache
from importlib.resources import files
from typing import Any, NamedTuple

from wrapper.errors import LearnError
from wrapper.model.profile import Profile


class Kind(NamedTuple):
    name: str
    fields: dict[str, str]
    types: list[str]
    lists: list[str] = []
    has_content: bool = False

    def profile(self, name: str) -> Profile:
        return standard_profile(self.fields[name])


@cache
def _table(name: str) -> dict[str, Any]:
    return tomllib.loads((files("wrapper.meaning") / f"{name}.toml").read_text("utf-8"))


def kinds() -> dict[str, Kind]:
    return {name: Kind(name, **entry) for name, entry in _table("kinds").items()}


def kind_named(name: str) -> Kind:
    if not isinstance(name, str) or name.lower() not in kinds():
        raise LearnError(f"{name!r} is not a kind of page. The kinds are {', '.join(kinds())}.")
    return kinds()[name.lower()]


def standard_names() -> list[str]:
    return list(_table("fields"))


def _phrases(standard: str, key: str) -> list[str]:
    return list(filter(None, re.split(r"[|\n]", _table("fields")[standard].get(key, ""))))


def look_alike_properties(standard: str) -> list[str]:
    return _phrases(standard, "not_properties") if standard else []


def standard_called(name: str) -> str:
    """The standard field that a user most likely means by this name, or ""."""
    forms = {name.lower(), name.lower().removesuffix("s"), f"{name.lower()}s"}
    return next((name for name in standard_names() if forms & {name, *_phrases(name, "names")}), "")


@cache
def standard_profile(name: str) -> Profile:
    def against(key: str) -> list[str]:
        others = (phrase for other in _phrases(name, "unlike") for phrase in _phrases(other, key))
        return [*_phrases(name, f"not_{key}"), *others]

    return Profile(
        _table("fields")[name]["shape"],
        name,
        not_labels=against("labels"),
        not_classes=against("classes"),
        labels=_phrases(name, "labels"),
        classes=_phrases(name, "classes"),
        properties=_phrases(name, "properties"),
        words=_phrases(name, "words"),
    )
