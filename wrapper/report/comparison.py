"""What differs between two wrappers."""

from collections.abc import Iterator

from msgspec.structs import asdict

from wrapper.model.edit import Entry, entries
from wrapper.model.rules import Field, Key, Model


def differences(old: Model, new: Model) -> Iterator[tuple[str, str, str]]:
    """A name, what happened to it, and the details."""
    before, after = ({entry.path: _traits(model, entry) for entry in entries(model)} for model in (old, new))
    added = [name for name in after if name not in before]
    for name, traits in before.items():
        if name in after:
            changed = [key for key in traits if traits[key] != after[name][key]]
            yield from ((name, key, f"{traits[key]} -> {after[name][key]}") for key in changed)
        elif successor := next((other for other in added if after[other]["place"] == traits["place"]), None):
            added.remove(successor)
            yield name, "renamed", successor
        else:
            yield name, "removed", traits["place"]
    yield from ((name, "added", after[name]["place"]) for name in added)


def _traits(model: Model, entry: Entry) -> dict[str, str]:
    part = entry.part
    kind = getattr(part, "type", "records") + " list" * getattr(part, "many", False)
    return {"place": _place(model, entry), "type": kind, "need": "required" if part.required else "optional"}


def _place(model: Model, entry: Entry) -> str:
    part = entry.part
    if isinstance(part, Key):
        return f"under the label {part.label}"
    locator = part.locators[0] if isinstance(part, Field) and part.locators else None
    number = locator.node if locator else getattr(part, "node", 0)
    parents = model.template.parents()
    steps: list[str] = []
    while number in parents and len(steps) < 2:
        node = next(child for child in parents[number].children if child.id == number)
        step = node.tag + "".join(node.marks[:1])
        if node.after:
            step += f" after {node.after}"
        steps.insert(0, node.header or step)
        number = parents[number].id
    details = (
        [value for key, value in asdict(locator).items() if key not in ("node", "without", "context")]
        if locator
        else []
    )
    return " ".join([" > ".join(steps), *map(str, filter(None, details))]).strip() or "nowhere"
