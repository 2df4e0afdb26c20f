"""The data that a page's scripts hold. It is parsed; nothing is executed."""

import json
import re
from collections.abc import Iterator, Sequence
from contextlib import suppress
from functools import cached_property
from typing import Any

from lxml import etree

EVERY = "*"
LINKED_DATA = "ld+json"
ASSIGNMENT = re.compile(r"""([\w$]{1,80})["']?\]?\s*=\s*(?=[{\[]\s*["'\w{\[]|JSON\.parse\(["'])""")
MAX_ASSIGNMENTS = 20  # tried in one script; more than that is a program, not data

Path = Sequence[str | int]


class ScriptData:
    """By source: "ld+json" (items by their type), a JSON script's "#id", or an assigned variable's name."""

    def __init__(self, root: etree._Element) -> None:
        self._scripts = [script for script in root.iter("script") if script.text]
        self._read: dict[str, Any] = {}

    @cached_property
    def names(self) -> list[str]:
        names = [LINKED_DATA]
        for script in self._scripts:
            if "json" in script.get("type", "").lower():
                names.append(f"#{script.get('id', '')}")
            else:
                names += ASSIGNMENT.findall(script.text or "")[:MAX_ASSIGNMENTS]
        return list(dict.fromkeys(names))

    def source(self, name: str) -> Any:
        if name not in self._read:
            self._read[name] = self._linked_data() if name == LINKED_DATA else self._first(name)
        return self._read[name]

    def _linked_data(self) -> dict[str, list[Any]]:
        typed: dict[str, list[Any]] = {}
        for script in self._scripts:
            data = _parse(script.text or "") if LINKED_DATA in script.get("type", "").lower() else None
            for top in data if isinstance(data, list) else [data]:
                for item in follow(top, ["@graph", EVERY]) or [top]:
                    for kind in follow(item, ["@type", EVERY])[:1]:
                        typed.setdefault(str(kind), []).append(item)
        return typed

    def _first(self, name: str) -> Any:
        for script in self._scripts:
            text, kind = script.text or "", script.get("type", "").lower()
            if "json" in kind:
                if name == f"#{script.get('id', '')}" and LINKED_DATA not in kind:
                    return _parse(text)
            elif name in text:
                for found in ASSIGNMENT.finditer(text, text.index(name)):
                    if found[1] == name:
                        return _parse(text[found.end() :])
        return None


def _parse(text: str) -> Any:
    """Numbers stay as they are written."""
    from chompjs import parse_js_object

    decoder = json.JSONDecoder(parse_float=str, parse_int=str, strict=False)
    with suppress(ValueError, RecursionError, TypeError):
        if text.startswith("JSON.parse("):
            text = parse_js_object(
                f"[{text.removeprefix('JSON.parse(')}".replace('")', '"]').replace("')", "']")
            )[0]
        with suppress(ValueError):
            return decoder.raw_decode(text.lstrip())[0]
        return parse_js_object(text, loader=decoder.decode)
    return None


def follow(data: Any, path: Path) -> list[Any]:
    """
    >>> follow({"tags": [{"name": "a"}, {"name": "b"}]}, ["tags", "*", "name"])
    ['a', 'b']
    """
    found = [data]
    for step in path:
        found = [inner for each in found for inner in _step(each, step) if inner not in (None, "undefined")]
    return found


def _step(data: Any, step: str | int) -> list[Any]:
    """Sites write a list of one as the item itself, so an item stands for such a list."""
    if isinstance(step, int) or step == EVERY:
        items = data if isinstance(data, list) else [data]
        return items[step : step + 1] if isinstance(step, int) else items
    if isinstance(data, list):
        return [each.get(step) for each in data if isinstance(each, dict)]
    if not isinstance(data, dict):
        return []
    if "#" in step and step not in data:  # "Product:#" is a key that holds the page's own number
        return [value for key, value in data.items() if unnumbered(key) == step]
    return [data.get(step)]


def unnumbered(key: str) -> str:
    return re.sub(r"[0-9a-f-]*\d[0-9a-f-]*", "#", key)


def leaves(data: Any) -> Iterator[tuple[tuple[str | int, ...], str]]:
    pending: list[tuple[tuple[str | int, ...], Any]] = [((), data)]
    while pending:
        path, value = pending.pop()
        if isinstance(value, dict | list):
            steps = value.items() if isinstance(value, dict) else enumerate(value)
            pending += reversed([((*path, step), inner) for step, inner in steps])
        elif value is not None:
            yield path, as_text(value)


def as_text(value: Any) -> str:
    if isinstance(value, dict | list):
        return ""
    text = str(value).lower() if isinstance(value, bool) else str(value)
    return text.encode(errors="replace").decode()  # JSON can spell half a surrogate pair
