"""Keeping what was decided about a saved wrapper when it is taught anew, as the highlighter does."""

from collections import defaultdict
from collections.abc import Collection, Iterator, Mapping
from typing import Any

from msgspec.structs import replace

from wrapper.decisions.settings import RuleSettings, settings_of, with_settings
from wrapper.model import edit
from wrapper.model.history import current_examples, is_rows, later_path
from wrapper.model.rules import Key, Model, Records


def carried_over(saved: Model, taught: Model, marked: Collection[str] = ()) -> Model:
    """A copy of `taught` with the renames, drops, selectors, regexes, types, checks and required of `saved`.

    The examples behind `taught` may have the names that `saved` was taught under, or those that it has now.
    A field is known by its values, so its settings follow it to a new name. `marked` are the paths in
    `taught` that the user has marked or named since: they keep their name and their learned rule.

    Examples are not carried over. To keep those of an update, teach from `current_examples(saved)`.
    """
    old, new = _learned(saved), _learned(taught)
    origins = _origins(saved, taught)
    fates = {path: later_path(saved, path) for path in new if path not in marked}
    drops = [path for path, fate in fates.items() if fate is None and path not in origins]
    has_history = bool(saved.steps and saved.steps[0].pages)  # format 1 did not record its renames
    names = {}
    for path, origin in origins.items():
        if path in fates and (fates[path] == origin or not has_history):
            names[path] = old[origin].part.name
    kept = {entry.parent + entry.part.name for path, entry in new.items() if path not in (*names, *drops)}
    names = {path: name for path, name in names.items() if new[path].parent + name not in kept}
    model = edit.all_renamed(edit.dropped(taught, drops), names)

    def final(path: str) -> str:
        parent = new[path].parent
        return (parent and f"{final(parent[:-1])}.") + names.get(path, new[path].part.name)

    heirs = {origin: path for path, origin in origins.items()}
    present = {entry.path: entry.part for entry in edit.entries(model)}
    parts = {entry.path: entry for entry in reversed(list(edit.entries(saved)))}
    fields = {}
    for path, settings in settings_of(saved).items():
        entry, target = parts.get(path), final(heirs[path]) if path in heirs else None
        if entry and not entry.is_learned and (not entry.parent or entry.parent[:-1] in heirs):
            target = (entry.parent and f"{final(heirs[entry.parent[:-1]])}.") + entry.part.name
        if not (entry and target) or _is_list(present.get(target, entry.part)) != _is_list(entry.part):
            continue
        is_taught_anew = heirs.get(path) in marked or (not entry.is_learned and target in present)
        fields[target] = _without_selector(settings) if is_taught_anew else settings
    model = with_settings(model, fields, saved.decimal)
    model.kind = taught.kind or saved.kind
    return model


def _is_list(part: object) -> bool:
    return isinstance(part, Records)


def _without_selector(settings: RuleSettings) -> RuleSettings:
    has_selector = settings.xpath is not None or settings.css is not None
    return replace(settings, xpath=None, css=None, many=False, regex="") if has_selector else settings


def _learned(model: Model) -> dict[str, edit.Entry]:
    return {
        entry.path: entry
        for entry in edit.entries(model)
        if entry.is_learned and not isinstance(entry.part, Key)
    }


def _origins(saved: Model, taught: Model) -> dict[str, str]:
    """For each path in `taught`, the one in `saved` that it stands for: by its values, else by its name."""
    old, new = _learned(saved), _learned(taught)
    theirs, ours = _values(saved), _values(taught)
    ranked = []
    for path in new:
        fate = later_path(saved, path)
        for origin in (former for former in old if _is_list(old[former].part) == _is_list(new[path].part)):
            shared, is_named = len(ours[path] & theirs[origin]), origin in (fate, path)
            is_kin = saved.taught and shared and fate is not None  # a dropped field is no other's heir
            if (is_named or is_kin) and path.count(".") == origin.count("."):
                ranked.append(((bool(shared), is_named, shared, origin == fate), path, origin))
    origins: dict[str, str] = {}
    for _, path, origin in sorted(ranked, key=lambda ranking: ranking[0], reverse=True):
        if path not in origins and origin not in origins.values():
            origins[path] = origin
    return origins


def _values(model: Model) -> dict[str, set[str]]:
    """The texts that each path is known to have had. A list has those of its columns."""
    found = [
        (entry.path, text) for entry in edit.entries(model) for text in getattr(entry.part, "samples", ())
    ]
    found += [text for page in current_examples(model, with_guesses=True) for text in _texts(page.values, "")]
    values = defaultdict(set)
    for path, text in found:
        while path:
            values[path].add(text)
            path = path.rpartition(".")[0]
    return values


def _texts(values: Mapping[str, Any], parent: str) -> Iterator[tuple[str, str]]:
    for name, value in values.items():
        for item in value if isinstance(value, list) else [value]:
            if is_rows([item]):
                yield from _texts(item, f"{parent}{name}.")
            elif item is not None:
                yield parent + name, str(item["$text"] if isinstance(item, dict) else item)
