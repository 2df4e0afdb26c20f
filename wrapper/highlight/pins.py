"""Values that are pinned to where they stand, as an examples file writes them."""

from typing import Any

from wrapper.page.parse import Document
from wrapper.page.paths import PathWriter
from wrapper.page.trees import Element, compiled

Pinned = dict[str, str]  # {"$text": ..., "$at": ...}


def pinned(text: str, element: Element) -> Pinned:
    return {"$text": text, "$at": PathWriter().of_element(element)}


def _first(value: Any) -> Any:
    return value[0] if isinstance(value, list) and value else value


def text_in(value: Any) -> str:
    """Of a list, its first value's."""
    value = _first(value)
    return str(value["$text"] if isinstance(value, dict) else value)


def located(document: Document, value: Any) -> Element | None:
    """Of a list, where its first value stands."""
    value = _first(value)
    hits = compiled(value["$at"])(document.root) if isinstance(value, dict) and value.get("$at") else []
    return hits[0] if isinstance(hits, list) and hits and isinstance(hits[0], Element) else None
