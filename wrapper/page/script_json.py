"""The data that a page's scripts hold. It is parsed; nothing is executed."""

import json
import re
from collections import Counter
from collections.abc import Iterable, Iterator, Sequence
from contextlib import suppress
from functools import cached_property, lru_cache
from html import unescape
from html.entities import html5
from typing import Any

from lxml import etree

from wrapper.page.framework_json import (
    MAX_DEPTH,
    next_components,
    nuxt_2_state,
    nuxt_payload,
    with_apollo_references,
)
from wrapper.page.trees import select

# The steps of a path, beside keys and positions.
EVERY = "*"
EVERY_VALUE = "{*}"  # of an object whose keys are its items' names
HAVING = "?"  # "?key" and "?key=value" keep those items of an array
LITERAL = "\\"  # goes before a key that looks like one of these
# The sources, beside "#id" and a variable's name.
LINKED_DATA, REPLY, NUXT = "ld+json", "json-reply", "nuxt-data"
NEXT, UNNAMED, ATTRIBUTE = "next-components", "json-scripts", "@"  # each is an array of unlike objects
NUXT_2_START = "__NUXT__=(function("
JSON_TEXT = re.compile(r'\s*(?:\{\s*"|\[\s*["{\[])')
JSON_ATTRIBUTES = "//@*[contains(., '\"')]"
SAME_KIND = 0.5  # the share of their keys that two objects have in common
MAX_KINDS = 200  # of objects in one source
ASSIGNMENT = re.compile(r"""([\w$]{1,80})["']?\]?\s*=\s*(?=[{\[]\s*["'\w{\[]|JSON\.parse\(["'])""")
MAX_ASSIGNMENTS = 20  # tried in one script; more than that is a program, not data
DECODER = json.JSONDecoder(parse_float=str, parse_int=str, strict=False)  # numbers stay as they are written
STRING = r'"(?:[^"\\]++|\\.)*+"'
NOT_JSON = re.compile(rf"(?s)({STRING})|//[^\n]*|/\*.*?(?:\*/|\Z)|<!--(?:[^{{<]*?-->)?|-->|<!\[CDATA\[|\]\]>")
TRAILING_COMMA = re.compile(rf"(?s)({STRING})|,(?=\s*[}}\]])")
REFERENCE = re.compile(r"&(?:#\d{1,7};|#[xX][0-9a-fA-F]{1,6};|(\w{2,32};))")

Path = Sequence[str | int]


class ScriptData:
    """By source. docs/json.md lists them. `reply` is the data of a page that is all JSON."""

    def __init__(self, root: etree._Element, reply: Any = None) -> None:
        self._root, self._reply = root, reply
        self._scripts = [script for script in root.iter("script") if script.text]
        self._read: dict[str, Any] = {}

    @cached_property
    def names(self) -> list[str]:
        if self._reply is not None:
            return [REPLY]
        names = [LINKED_DATA]
        for script in self._scripts:
            kind, name, text = script.get("type", "").lower(), script.get("id"), script.text or ""
            if "json" not in kind:
                if NUXT_2_START in text:
                    names.append(NUXT)
                names += [NEXT] if "__next_f.push" in text else ASSIGNMENT.findall(text)[:MAX_ASSIGNMENTS]
            elif LINKED_DATA not in kind:
                if name == "__NUXT_DATA__":
                    names.append(NUXT)
                else:
                    names.append(f"#{name}" if name else UNNAMED)
        return list(dict.fromkeys([*names, *self._attributes]))

    def source(self, name: str) -> Any:
        if name not in self._read:
            self._read[name] = self._source(name)
        return self._read[name]

    def _source(self, name: str) -> Any:
        if name == REPLY:
            return self._reply
        if name == LINKED_DATA:
            return self._linked_data()
        if name == NUXT:
            for text in (text for script in self._scripts if NUXT_2_START in (text := script.text or "")):
                return nuxt_2_state(text[text.index(NUXT_2_START) + len("__NUXT__=") :], _parse)
            return nuxt_payload(self._first("#__NUXT_DATA__"))
        if name == NEXT:
            return next_components((script.text or "" for script in self._scripts), DECODER)
        if name == UNNAMED:
            plain = (script for script in self._scripts if script.get("type", "").lower().endswith("/json"))
            return _objects(_parse(script.text or "") for script in plain if not script.get("id"))
        if name.startswith(ATTRIBUTE):
            return _objects(map(opened, self._attributes.get(name, ())))
        return with_apollo_references(self._first(name))

    @cached_property
    def _attributes(self) -> dict[str, list[str]]:
        texts: dict[str, list[str]] = {}
        for value in select(self._root, JSON_ATTRIBUTES, smart_strings=True):
            if JSON_TEXT.match(value):
                texts.setdefault(ATTRIBUTE + value.attrname, []).append(str(value))
        return texts

    def values(self) -> Iterator[tuple[tuple[str | int, ...], str]]:
        """Every value with its path. An object of a collection is known by a key, not by its position."""
        for name in self.names:
            data = self.source(name)
            starts = [[step] for step in filters_for(data)] if is_collection(name) else [[]]
            for start in starts:
                for path, text in leaves(follow(data, start)[0]):
                    yield (name, *start, *path), text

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
        for data in map(_decoded, self.linked_blocks[0]):
            for top in data if isinstance(data, list) else [data]:
                for item in graph_of(top):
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


def graph_of(top: Any) -> list[Any]:
    """The items of a JSON-LD block. One that has a graph may be an item itself."""
    inner = follow(top, ["@graph", EVERY])
    return [top, *inner] if not inner or "@type" in top else inner


def is_collection(name: str) -> bool:
    return name in (NEXT, UNNAMED) or name.startswith(ATTRIBUTE)


def _objects(values: Iterable[Any]) -> list[dict[str, Any]]:
    return [
        value if isinstance(value, dict) else {"items": value}
        for value in values
        if isinstance(value, dict | list)
    ]


def filters_for(objects: Sequence[dict[str, Any]]) -> list[str]:
    """For each kind of object among these, the step that tells it best from the others.

    >>> filters_for([{"id": 1, "menu": 2}, {"id": 3, "name": 4}, {"id": 5, "name": 6, "sale": 7}])
    ['?menu', '?name']
    """
    kinds: list[list[str]] = []  # the keys that all objects of a kind have
    for keys in dict.fromkeys(tuple(item) for item in objects if item):
        for kind in kinds:
            shared = set(kind).intersection(keys)
            if len(shared) >= SAME_KIND * len({*kind, *keys}):
                kind[:] = (key for key in kind if key in shared)
                break
        else:
            if len(kinds) < MAX_KINDS:
                kinds.append(list(keys))
    counts = Counter(key for item in objects for key in item)
    return list(dict.fromkeys(HAVING + min(kind, key=counts.__getitem__) for kind in kinds))


def opened(value: Any) -> Any:
    """The data of a text that is itself JSON. Any other value stays as it is."""
    return _opened(value) if isinstance(value, str) and JSON_TEXT.match(value) else value


@lru_cache(maxsize=8)  # each field of a page asks for the same few
def _opened(text: str) -> Any:
    with suppress(ValueError, RecursionError):
        return DECODER.decode(text)
    return text


def _linked_block(text: str) -> list[Any]:
    """Sites put comments and trailing commas into it, and some escape all of it as HTML."""
    text = unescape(text) if '"' not in text else text
    with suppress(ValueError):
        return [DECODER.decode(text)]
    text = NOT_JSON.sub(r"\1", text)
    text = TRAILING_COMMA.sub(r"\1", text).strip().rstrip(";")
    return [DECODER.decode(text)] if text else []


def _decoded(data: Any, depth: int = 0) -> Any:
    if isinstance(data, str):
        return without_references(data) if "&" in data else data
    if isinstance(data, list) and depth < MAX_DEPTH:
        return [_decoded(inner, depth + 1) for inner in data]
    if isinstance(data, dict) and depth < MAX_DEPTH:
        return {key: _decoded(inner, depth + 1) for key, inner in data.items()}
    return data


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
        found = [inner for value in found for inner in _step(value, step) if inner not in (None, "undefined")]
    return found


def _step(data: Any, step: str | int) -> list[Any]:
    """Sites write a list of one as the item itself, so an item stands for such a list."""
    data = opened(data)
    if isinstance(step, int) or step == EVERY:
        items = data if isinstance(data, list) else [data]
        return items[step : step + 1] if isinstance(step, int) else items
    if step.startswith(HAVING):
        key, sign, text = step[1:].partition("=")
        items = [item for item in follow(data, [EVERY]) if isinstance(item, dict)]
        if not sign:
            return [[item for item in items if key in item]]
        return [[item for item in items if step[1:] in item or as_text(item.get(key)) == text]]
    if isinstance(data, list):
        return [item.get(step.removeprefix(LITERAL)) for item in data if isinstance(item, dict)]
    if not isinstance(data, dict):
        return []
    if step.startswith(LITERAL):
        return [data.get(step[1:])]
    if step == EVERY_VALUE:
        return list(data.values())
    if "#" in step and step not in data:  # "Product:#" is a key that holds the page's own number
        return [value for key, value in data.items() if unnumbered(key) == step]
    return [data.get(step)]


def step_to(key: str) -> str:
    """
    >>> follow({"*": "a", "b": "c"}, [step_to("*")])
    ['a']
    """
    return LITERAL + key if key in (EVERY, EVERY_VALUE) or key.startswith((HAVING, LITERAL)) else key


def is_own_key(step: str) -> bool:
    """May it be an item's id, slug or address, and so be another on the next page?"""
    return not step.startswith(HAVING) and bool(re.search(r"[-/ (\d]", step))


def unnumbered(key: str) -> str:
    return re.sub(r"[0-9a-f-]*\d[0-9a-f-]*", "#", key)


def leaves(data: Any) -> Iterator[tuple[tuple[str | int, ...], str]]:
    pending: list[tuple[tuple[str | int, ...], Any]] = [((), data)]
    while pending:
        path, value = pending.pop()
        if isinstance(value := opened(value), dict | list):
            steps = zip(map(step_to, value), value.values()) if isinstance(value, dict) else enumerate(value)
            pending += reversed([((*path, step), inner) for step, inner in steps])
        elif value is not None:
            yield path, as_text(value)


def as_text(value: Any) -> str:
    if isinstance(value, dict | list):
        return ""
    text = str(value).lower() if isinstance(value, bool) else str(value)
    return text.encode(errors="replace").decode()  # JSON can spell half a surrogate pair
