"""The data that a page's scripts hold. It is parsed; nothing is executed."""

import json
import re
from collections.abc import Iterator, Sequence
from contextlib import suppress
from functools import cached_property
from html import unescape
from html.entities import html5
from typing import Any

from lxml import etree

EVERY = "*"
LINKED_DATA = "ld+json"
ASSIGNMENT = re.compile(r"""([\w$]{1,80})["']?\]?\s*=\s*(?=[{\[]\s*["'\w{\[]|JSON\.parse\(["'])""")
MAX_ASSIGNMENTS = 20  # tried in one script; more than that is a program, not data
DECODER = json.JSONDecoder(parse_float=str, parse_int=str, strict=False)  # numbers stay as they are written
STRING = r'"(?:[^"\\]++|\\.)*+"'
NOT_JSON = re.compile(rf"(?s)({STRING})|//[^\n]*|/\*.*?(?:\*/|\Z)|<!--(?:[^{{<]*?-->)?|-->|<!\[CDATA\[|\]\]>")
TRAILING_COMMA = re.compile(rf"(?s)({STRING})|,(?=\s*[}}\]])")
REFERENCE = re.compile(r"&(?:#\d{1,7};|#[xX][0-9a-fA-F]{1,6};|(\w{2,32};))")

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

    @cached_property
    def linked_blocks(self) -> tuple[list[Any], list[str]]:
        """The JSON-LD blocks, and the error of each that is malformed."""
        blocks, errors = [], []
        for script in self._scripts:
            if LINKED_DATA in script.get("type", "").lower():
                try:
                    blocks += _linked_block(script.text or "")
                except (ValueError, RecursionError) as error:
                    if (lenient := _parse(script.text or "")) is not None:  # such as a script's own notation
                        blocks.append(lenient)
                    else:
                        errors.append(str(error))
        return blocks, errors

    def _linked_data(self) -> dict[str, list[Any]]:
        typed: dict[str, list[Any]] = {}
        for data in self.linked_blocks[0]:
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


def _linked_block(text: str) -> list[Any]:
    """Sites put comments and trailing commas into it, and some escape all of it as HTML."""
    text = unescape(text) if '"' not in text else text
    with suppress(ValueError):
        return [DECODER.decode(text)]
    text = NOT_JSON.sub(r"\1", text)
    text = TRAILING_COMMA.sub(r"\1", text).strip().rstrip(";")
    return [DECODER.decode(text)] if text else []


def without_references(text: str) -> str:
    """For JSON-LD, which templates write with their HTML escaping on. Only whole references count.

    >>> without_references("Salt &amp; Rye&#8217;s /a?w=9&region=us&copyright;")
    'Salt & Rye’s /a?w=9&region=us&copyright;'
    """
    return REFERENCE.sub(
        lambda found: html5.get(found[1]) or (found[0] if found[1] else unescape(found[0])), text
    )


def _parse(text: str) -> Any:
    from chompjs import parse_js_object

    with suppress(ValueError, RecursionError, TypeError):
        if text.startswith("JSON.parse("):
            text = parse_js_object(
                f"[{text.removeprefix('JSON.parse(')}".replace('")', '"]').replace("')", "']")
            )[0]
        with suppress(ValueError):
            return DECODER.raw_decode(text.lstrip())[0]
        return parse_js_object(text, loader=DECODER.decode)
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
