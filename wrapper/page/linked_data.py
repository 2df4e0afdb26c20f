"""JSON-LD as items, with the references between them filled in."""

import re
from collections.abc import Iterator
from typing import Any
from urllib.parse import urldefrag

from wrapper.page.script_json import EVERY, as_text, follow, graph_of, without_references
from wrapper.page.urls import joined
from wrapper.page.visible_text import clean

MAX_HOPS = 3  # references in a row: a page's main entity, its author, and the author's image
MAX_FILLED = 20_000  # values that references may add to a page; items that all name each other would add more
MAX_DEPTH = 100
# Properties whose text may be another item's id. Elsewhere such a text is an address, as under "url".
TAKE_ITEMS = frozenset(
    {"author", "creator", "publisher", "image", "brand", "mainEntity", "primaryImageOfPage"}
)

Node = dict[str, Any]


def short_name(name: str) -> str:
    return re.split(r"[/#:]", name.rstrip("/"))[-1]


class LinkedData:
    """The blocks of one page, whose address is `base`."""

    def __init__(self, blocks: list[Any], base: str) -> None:
        self._page = urldefrag(base).url if "#" in base else base
        tops = (top for block in blocks for top in follow(block, [EVERY]))
        found = (item for top in tops for item in graph_of(top))
        self._tops = [item for item in found if isinstance(item, dict) and set(item) - {"@id", "@value"}]
        self._by_id: dict[str, Node] = {}
        pending: list[Any] = list(self._tops)
        for node in pending:
            if isinstance(node, dict) and "@id" in node and len(node) > 1:
                name = self._id(node["@id"])  # one item may be declared in several parts
                self._by_id[name] = node | self._by_id.get(name, {})
            if isinstance(node, dict):
                pending += node.values()
            elif isinstance(node, list):
                pending += node
        self._room = MAX_FILLED

    def _id(self, written: Any) -> str:
        """An id may be written whole, or relative to the page. If that has no address, hosts don't count."""
        text = as_text(written)
        return joined(self._page, text) if self._page else re.sub(r"^(?:https?:)?//[^/#]*/?", "/", text)

    def items(self) -> Iterator[Node]:
        return (item for top in self._tops if isinstance(item := self._value(top, (), 0, 0), dict))

    def _value(self, value: Any, around: tuple[str, ...], hops: int, depth: int) -> Any:
        """`around` are the ids of the items that the value lies in; a reference to one stays a text."""
        if hops:
            self._room -= 1
        if not isinstance(value, dict) or depth > MAX_DEPTH:
            return clean(without_references(as_text(value)))
        if "@value" in value:
            return self._value(as_text(value["@value"]), around, hops, depth)
        if "@id" in value:
            name = self._id(value["@id"])
            whole = self._by_id.get(name, value)
            if whole.keys() - value.keys() and name not in around and hops < MAX_HOPS and self._room > 0:
                # Sites give one id to items of several types, which are then not one item.
                types, theirs = ({*map(as_text, follow(node, ["@type", EVERY]))} for node in (value, whole))
                is_same = not types or not types.isdisjoint(theirs)
                value, hops = (whole | value, hops + 1) if is_same else (value, hops)
            if len(value) == 1:
                return as_text(value["@id"])
            around = (*around, name)
        properties = {
            short_name(key): [
                self._value(inner, around, hops, depth + 1) for inner in self._listed(key, values)
            ]
            for key, values in value.items()
            if not key.startswith("@")
        }
        return {
            "type": [short_name(as_text(kind)) for kind in follow(value.get("@type"), [EVERY])],
            "properties": properties,
        }

    def _is_a_reference(self, key: str, text: str) -> bool:
        """An image's plain address is its value, though an item may have that as its id."""
        is_an_address = key == "image" and "#" not in text
        return key in TAKE_ITEMS and not is_an_address and self._id(text) in self._by_id

    def _listed(self, key: str, values: Any) -> Iterator[Any]:
        for value in follow(values, [EVERY]):
            if isinstance(value, dict) and ("@list" in value or "@set" in value):
                yield from follow(value.get("@list") or value.get("@set"), [EVERY])
            elif isinstance(value, str) and self._is_a_reference(key, value):
                yield {"@id": value}
            else:
                yield value
