"""The packed forms in which Next.js, Nuxt and Apollo hand a page its data, unpacked to plain JSON."""

import json
import re
from collections.abc import Callable, Iterable, Iterator
from contextlib import suppress
from typing import Any

# Both forms name one value from several places, so a small script could unpack to no end.
MAX_VALUES = 1_000_000
MAX_DEPTH = 100
PUSH = re.compile(r'__next_f\.push\(\s*(?=\[\s*1\s*,\s*")')
ROW_START = re.compile(rb"([0-9a-f]*):(?:([TAOoUSsLlGgMmV])([0-9a-f]+),)?")  # a text or bytes has a length
ROW_REFERENCE = re.compile(r"\$[L@]?([0-9a-f]+)((?::[^:]+)*)")
SHOWN_PROPS = ("children", "content", "href", "src")
NUXT_WRAPPERS = frozenset(
    {"Reactive", "ShallowReactive", "Ref", "ShallowRef", "URL", "skipHydrate", "NuxtError"}
)
NUXT_2 = re.compile(r"(?s)\(function\(([\w$,]*)\)\{.*?\breturn ?(?=\{)")
# A string, a key, a bracket, or a name that stands as a value.
JS_TOKEN = re.compile(r""""(?:[^"\\]++|\\.)*+"|[\w$]++:|[{}]|(?<![\w$.])[A-Za-z_$][\w$]*+(?: 0)?""")
MAX_UNPACKED_CHARS = 50_000_000
MAX_HOPS = 3  # references of Apollo's in a row: the query's book, its author, and the author's picture


def next_components(scripts: Iterable[str], decoder: json.JSONDecoder) -> list[dict[str, Any]]:
    """The properties of each component in the chunks given to `self.__next_f.push`.

    The chunks join to numbered rows. Their numbers change from page to page, so none is kept.

    >>> chunk = json.dumps('a:["$","$L1",null,{"stay":"$b"}]\\nb:{"price":"$$96"}\\n')
    >>> next_components([f"self.__next_f.push([1,{chunk}])"], json.JSONDecoder())
    [{'stay': {'price': '$96'}}]
    """
    chunks = []
    for script in scripts:
        for found in PUSH.finditer(script):
            with suppress(ValueError, RecursionError):
                chunks.append(decoder.raw_decode(script, found.end())[0][1])
    # A chunk may end between the halves of a surrogate pair.
    stream = "".join(chunks).encode("utf-16", "surrogatepass").decode("utf-16", "replace").encode()
    return _Rows(dict(_rows(stream, decoder))).components()


def _rows(stream: bytes, decoder: json.JSONDecoder) -> Iterator[tuple[str, Any]]:
    """Rows that are not JSON, such as the imports of modules, are passed over."""
    at = 0
    while at < len(stream):
        start = ROW_START.match(stream, at)
        if start and start[2]:
            at = start.end() + int(start[3], 16)
            if start[2] == b"T":
                text = stream[start.end() : at].decode(errors="replace")
                yield (
                    start[1].decode(),
                    f"${text}" if text.startswith("$") else text,
                )  # escaped like any other text
            continue
        at = stream.find(b"\n", at) + 1 or len(stream)
        if start:
            with suppress(ValueError, RecursionError):
                yield start[1].decode(), decoder.decode(stream[start.end() : at].decode(errors="replace"))


def _is_element(value: Any) -> bool:
    """React writes an element as ["$", its type, its key, its properties]."""
    return isinstance(value, list) and len(value) > 3 and value[0] == "$" and isinstance(value[3], dict)


def _elements(value: Any) -> Iterator[list[Any]]:
    pending = [value]
    while pending:
        if _is_element(value := pending.pop()):
            yield value
        if isinstance(value, dict | list):
            pending += reversed(value.values() if isinstance(value, dict) else value)


def _shown_children(children: Any) -> Iterator[Any]:
    """React draws nothing for null, true and false, and flattens arrays."""
    if isinstance(children, list):
        yield from (inner for child in children for inner in _shown_children(child))
    elif children and children is not True:
        yield children


class _Rows:
    def __init__(self, rows: dict[str, Any]) -> None:
        self._rows, self._named, self._room = rows, set[str](), MAX_VALUES

    def components(self) -> list[dict[str, Any]]:
        found: list[dict[str, Any]] = []
        loose = {}
        for number, row in self._rows.items():
            elements = list(_elements(row))
            found += filter(None, map(self._component, elements))
            if not elements and isinstance(row, dict | list) and not (number == "0" and "b" in row):
                loose[number] = self._resolved(row, (number,))  # row 0 holds the build and the router's state
        unnamed = (row for number, row in loose.items() if number not in self._named)
        return found + [row if isinstance(row, dict) else {"items": row} for row in unnamed if row]

    def _component(self, element: list[Any]) -> dict[str, Any]:
        """An HTML element has no names of its own for its text, so it stands under its tag and class."""
        tag, props = str(element[1]), self._resolved(element[3], ()) or {}
        children = props.pop("children", None)
        texts = list(_shown_children(children))
        if texts and all(isinstance(text, str) for text in texts):
            props["children"] = "".join(texts)
        if tag.startswith("$"):
            return props
        mark = str(props.get("name") or props.get("property") or props.get("className") or "").split()[:1]
        shown = {name: props[name] for name in SHOWN_PROPS if props.get(name)}
        return {".".join([tag, *mark]): shown} if shown else {}

    def _resolved(self, value: Any, around: tuple[str, ...], depth: int = 0) -> Any:
        """Elements inside it are left out, since each is a component of its own."""
        if around:
            self._room -= 1
        if _is_element(value) or depth > MAX_DEPTH or (around and self._room < 0):
            return None
        if isinstance(value, dict):
            return {key: self._resolved(inner, around, depth + 1) for key, inner in value.items()}
        if isinstance(value, list):
            return [self._resolved(inner, around, depth + 1) for inner in value]
        if not (isinstance(value, str) and value.startswith("$")):
            return value
        if (reference := ROW_REFERENCE.fullmatch(value)) and reference[1] in self._rows:
            self._named.add(reference[1])
            named = self._rows[reference[1]]
            for step in reference[2].split(":")[1:]:
                named = _inside(named, step)
            return None if value in around else self._resolved(named, (*around, value), depth + 1)
        if value.startswith(("$D", "$n")):  # a date, or a large integer
            return value[2:]
        if value.startswith("$$"):
            return value[1:]
        return None if value[1:2].isalpha() else value


def _inside(value: Any, step: str) -> Any:
    if isinstance(value, list):
        if step == "props":
            index = 3
        elif step.isdecimal() and len(step) < 10:
            index = int(step)
        else:
            return None
        return value[index] if index < len(value) else None
    return value.get(step) if isinstance(value, dict) else None


def nuxt_payload(table: Any) -> Any:
    """Nuxt writes one flat array, in which objects and arrays hold the positions of their values.

    >>> nuxt_payload([["Reactive", 1], {"name": 2, "tags": 3}, "Kale", [2]])
    {'name': 'Kale', 'tags': ['Kale']}
    """
    room = MAX_VALUES

    def at(position: Any, around: tuple[str, ...]) -> Any:
        nonlocal room
        room, position = room - 1, str(position)
        if room < 0 or len(around) > MAX_DEPTH or position in around:
            return None
        value, around = _inside(table, position), (*around, position)
        if isinstance(value, dict):
            return {key: at(inner, around) for key, inner in value.items()}
        if not isinstance(value, list):
            return value
        kind = str(value[0]) if value else ""
        if not kind[:1].isalpha():
            return [at(inner, around) for inner in value]
        match kind, value[1:]:
            case "Date" | "BigInt" | "URL" | "URLSearchParams" | "Object", [text] if not str(
                text
            ).isdecimal() or kind in ("BigInt", "Object"):
                return text
            case "EmptyRef" | "EmptyShallowRef", [
                inner
            ]:  # it holds 0, false or "" as JSON, or "_" for undefined
                return {"0": "0", "0n": "0", "false": False, '""': ""}.get(str(at(inner, around)))
            case "Map", items:
                return {str(at(key, around)): at(item, around) for key, item in zip(items[::2], items[1::2])}
            case "Set", items:
                return [at(item, around) for item in items]
            case "null", items:  # an object with no prototype
                return {str(key): at(item, around) for key, item in zip(items[::2], items[1::2])}
            case _, [inner] if kind in NUXT_WRAPPERS:
                return at(inner, around)
        return None

    return at(0, ()) if isinstance(table, list) else None


def nuxt_2_state(script: str, parse: Callable[[str], Any]) -> Any:
    """Nuxt 2 writes a function that returns the data, and passes the values that recur as its arguments.

    >>> from chompjs import parse_js_object
    >>> nuxt_2_state('(function(a,b){return {name:a,tags:[a,"b"],sale:b}}("Kale",false));', parse_js_object)
    {'name': 'Kale', 'tags': ['Kale', 'b'], 'sale': False}
    """
    if not (start := NUXT_2.match(script)):
        return None
    depth, end = 0, len(script)
    for token in JS_TOKEN.finditer(script, start.end()):
        depth += {"{": 1, "}": -1}.get(token[0], 0)
        if not depth:
            end = token.end()
            break
    passed = script[end:].partition("(")[2].rstrip("; \n").removesuffix(")").removesuffix(")")
    passed = JS_TOKEN.sub(lambda token: "null" if token[0] == "void 0" else token[0], passed)
    values = dict(zip(start[1].split(","), map(json.dumps, parse(f"[{passed}]") or ()))) | {"void 0": "null"}
    body = script[start.end() : end]
    if sum(len(values.get(token, "")) for token in JS_TOKEN.findall(body)) > MAX_UNPACKED_CHARS:
        return None
    return parse(JS_TOKEN.sub(lambda token: values.get(token[0], token[0]), body))


def with_apollo_references(data: Any, depth: int = 0) -> Any:
    """Apollo's cache has each item once under its id, and {"__ref": id} wherever it is used.

    >>> cache = {"ROOT_QUERY": {"book": {"__ref": "Book:1"}}, "Book:1": {"title": "Emma"}}
    >>> with_apollo_references(cache)["ROOT_QUERY"]["book"]["title"]
    'Emma'
    """
    if not isinstance(data, dict) or depth > MAX_HOPS + 2:
        return data
    if "ROOT_QUERY" not in data:
        return {key: with_apollo_references(value, depth + 1) for key, value in data.items()}
    items: dict[str, tuple[Any, int]] = {}
    for _ in range(MAX_HOPS + 1):
        deeper = {key: _filled(value, items, 0) for key, value in data.items()}
        if items and sum(size for _, size in deeper.values()) > MAX_VALUES:
            break
        items = deeper
    return {key: item for key, (item, _) in items.items()}


def _filled(value: Any, items: dict[str, tuple[Any, int]], depth: int) -> tuple[Any, int]:
    """With the referenced items put in, and how many values it then has."""
    if isinstance(value, dict) and isinstance(
        (referred := items.get(str(value.get("__ref")), (None, 0)))[0], dict
    ):
        return value | referred[0], referred[1]
    if not isinstance(value, dict | list) or depth > MAX_DEPTH:
        return value, 1
    inner = [
        _filled(part, items, depth + 1) for part in (value.values() if isinstance(value, dict) else value)
    ]
    filled = [filled for filled, _ in inner]
    return dict(zip(value, filled)) if isinstance(value, dict) else filled, sum(size for _, size in inner)
