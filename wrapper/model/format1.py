"""Opening a wrapper file of format 1. Nothing else in the package knows that format.

Its places and names carry over as they are, and it keeps lxml's tree, on which it was learned.
"""

from typing import Any

import msgspec

from wrapper.page.labels import spelled_as_label
from wrapper.values.form import form_of

Json = dict[str, Any]
LOCATOR_KINDS = {"path": ("script", "path"), "select": ("selector", "xpath"), "key": ("label", "label")}


def migrated(old: Json) -> Json:
    """The same wrapper in format 2."""
    return old | {
        "format": 2,
        "parser": "lxml",
        "template": _node(old["template"]),
        "fields": list(map(_field, old.get("fields", []))),
        "records": list(map(_records, old.get("records", []))),
        "earlier": list(map(migrated, old.get("earlier", []))),
    }


def _node(old: Json) -> Json:
    """Format 1 kept the padding and the signs around a label."""
    return old | {
        "label": _label(old.get("label", "")),
        "after": _label(old.get("after", "")),
        "words": list(map(_label, old.get("words", []))),
        "shape": [
            f'"{_label(feature[1:])}' if feature[:1] == '"' else feature for feature in old.get("shape", [])
        ],
        "children": list(map(_node, old.get("children", []))),
    }


def _label(text: str) -> str:
    return spelled_as_label(text) or text


def _records(old: Json) -> Json:
    return old | {
        "columns": list(map(_field, old.get("columns", []))),
        "nested": list(map(_records, old.get("nested", []))),
    }


def _field(old: Json) -> Json:
    new = {key: value for key, value in old.items() if key not in ("slots", "label", "profile")}
    new["locators"] = list(map(_locator, old.get("slots", [])))
    if old.get("profile"):  # it was fitted to the values, of which `samples` still has a few
        texts = [text for sample in old.get("samples", []) for text in sample.split(" | ")]
        new["form"] = msgspec.to_builtins(form_of(text for text in texts if not text.endswith("…")))
    if label := old.get("label"):  # any constant text before the value, which need not be its label
        new["locators"][0]["context"] = {"before": {"text": _label(label)}}
    return new


def _locator(slot: Json) -> Json:
    for step, (kind, name) in LOCATOR_KINDS.items():
        if step in slot:
            return {"by": kind} | {name if key == step else key: value for key, value in slot.items()}
    return {"by": "node"} | slot
