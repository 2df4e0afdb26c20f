"""What a wrapper remembers of how it was made, so that it can be fixed and built again.

Examples are stored as they were given. Each step notes what was dropped and renamed after it.
"""

from collections.abc import Collection, Iterator, Mapping
from typing import Any

from msgspec.structs import replace

from wrapper.model.rules import Model, Step, TaughtPage


def last_step(model: Model) -> Step:
    """A wrapper of format 1 has no steps, and gets one that names no pages."""
    if not model.steps:
        model.steps.append(Step())
    return model.steps[-1]


def learned_path(step: Step, names: list[str]) -> str:
    """The path that this step gave to what is now called `names`: a list's name, then its column's."""
    path = ""
    for name in names:
        parent = f"{path}." if path else ""
        renamed = (old for old, new in step.rename.items() if new == name and _is_child(old, parent))
        path = next(renamed, parent + name)
    return path


def _is_child(path: str, parent: str) -> bool:
    return path.startswith(parent) and "." not in path[len(parent) :]


def note_rename(model: Model, names: list[str], new: str) -> None:
    step = last_step(model)
    path = learned_path(step, names)
    pairs = (step.rename | {path: new}).items()
    step.rename = {old: name for old, name in sorted(pairs) if old.rpartition(".")[2] != name}


def note_drop(model: Model, names: list[str]) -> None:
    step = last_step(model)
    path = learned_path(step, names)
    step.rename = {old: new for old, new in step.rename.items() if not f"{old}.".startswith(f"{path}.")}
    step.drop = sorted({path, *(dropped for dropped in step.drop if not dropped.startswith(f"{path}."))})


def later_path(model: Model, path: str) -> str | None:
    """What became of a path that an example named. None if it was dropped."""
    names = path.split(".")
    for step in model.steps:
        paths = [".".join(names[:count]) for count in range(1, len(names) + 1)]
        if any(path in step.drop for path in paths):
            return None
        names = [step.rename.get(path, name) for path, name in zip(paths, names)]
    return ".".join(names)


def edited(values: Mapping[str, Any], step: Step, parent: str = "") -> dict[str, Any]:
    """One page's examples under the names that they have after the step."""
    kept = {}
    for name, value in values.items():
        if parent + name in step.drop:
            continue
        if is_rows(value):
            value = [row for given in value if (row := edited(given, step, f"{parent}{name}."))]
            if not value:
                continue
        kept[step.rename.get(parent + name, name)] = value
    return kept


def is_rows(value: Any) -> bool:
    if not (isinstance(value, list | tuple) and value):
        return False
    return all(isinstance(item, Mapping) and "$text" not in item for item in value)


def merged(old: Mapping[str, Any], new: Mapping[str, Any]) -> dict[str, Any]:
    """The examples of one page. A later value replaces an earlier; rows keep the columns it leaves out."""
    values = {**old, **new}
    for name in old.keys() & new.keys():
        if is_rows(old[name]) and is_rows(new[name]):
            named = {column for row in new[name] for column in row}
            others = [{key: cell for key, cell in row.items() if key not in named} for row in old[name]]
            if any(others) and _start_alike(old[name][0], new[name][0]):
                rows = [mine | dict(theirs) for mine, theirs in zip(others, new[name])]
                values[name] = rows + list(new[name][len(rows) :])
    return values


def _start_alike(old: Mapping[str, Any], new: Mapping[str, Any]) -> bool:
    shared = old.keys() & new.keys()
    return len(shared) < 2 or any(old[key] == new[key] for key in shared)


def current_examples(model: Model, with_guesses: bool = False) -> list[TaughtPage]:
    """Return all that was taught, one entry a page, under today's names.

    A guess is no example. `with_guesses` includes those that no later example has displaced.
    """
    pages: dict[str, TaughtPage] = {}
    guesses: dict[str, TaughtPage] = {}
    for number, step in enumerate(model.steps or [Step()]):
        for page in (page for page in model.examples if page.step == number):
            stated = without_paths(page.values, step.guessed)
            guesses = {
                digest: replace(other, values=without_paths(other.values, list(paths_in(stated))))
                for digest, other in guesses.items()
            }
            guesses.setdefault(page.digest, replace(page, values=with_paths(page.values, step.guessed)))
            known = pages.get(page.digest)
            pages[page.digest] = replace(page, values=merged(known.values if known else {}, stated))
        for kept in (pages, guesses):
            kept |= {digest: replace(page, values=edited(page.values, step)) for digest, page in kept.items()}
    for digest, page in guesses.items() if with_guesses else ():
        pages[digest].values = merged(page.values, pages[digest].values)
    return [page for page in pages.values() if page.values]


def unconfirmed(model: Model) -> set[str]:
    """Return today's paths of the guessed fields and columns that have no example."""
    guessed = {later_path(model, path) for step in model.steps for path in step.guessed}
    shown = {path for page in current_examples(model) for path in paths_in(page.values)}
    return {path for path in guessed - shown if path}


def without_paths(values: Mapping[str, Any], paths: Collection[str]) -> dict[str, Any]:
    return with_paths(values, [path for path in paths_in(values) if path not in paths])


def paths_in(values: Mapping[str, Any], parent: str = "") -> Iterator[str]:
    """The fields and columns that an example or a result names, such as "title" and "offers.price"."""
    for name, value in values.items():
        if is_rows(value):
            yield from dict.fromkeys(path for row in value for path in paths_in(row, f"{parent}{name}."))
        else:
            yield f"{parent}{name}"


def with_paths(values: Mapping[str, Any], paths: Collection[str], parent: str = "") -> dict[str, Any]:
    """Only these fields and columns."""
    kept = {}
    for name, value in values.items():
        path = f"{parent}{name}"
        if path in paths:
            kept[name] = value
        elif is_rows(value) and (
            rows := [reduced for row in value if (reduced := with_paths(row, paths, f"{path}."))]
        ):
            kept[name] = rows
    return kept
