"""The user's marks, which are the examples that the wrapper is taught from."""

from collections.abc import Iterable, Iterator, Mapping
from typing import Any

from msgspec import Struct

from wrapper.model.history import edited, is_rows, paths_in
from wrapper.model.rules import Step

Values = dict[str, Any]  # the examples of one page, or of one row


class Marks(Struct, omit_defaults=True):
    """Pages are named by their keys, and values by their paths, such as "title" or "offers.price"."""

    examples: dict[str, Values] = {}
    dismissed: list[str] = []  # suggestions
    accepted: dict[str, str] = {}  # the name that each suggestion was accepted under
    # By page: what a wrapper read or guessed there. It is no mark, and gives way to the user's.
    assumed: dict[str, list[str]] = {}
    aside: dict[str, Values] = {}  # examples that can't be used, since their page is gone or has changed
    # Since the wrapper that was started from:
    marked: list[str] = []
    edits: list[tuple[str, str | None]] = []  # each path that was renamed, with its name, or dropped

    def homes(self, path: str, page: str | None = None) -> list[tuple[Values, str]]:
        """The objects that hold this path, each with its key there."""
        pages = [values for name, values in self.examples.items() if page in (None, name)]
        return [home for values in pages for home in _homes(values, path)]

    def values(self, path: str) -> list[Any]:
        return [home[key] for home, key in self.homes(path)]

    def guessed(self) -> list[str]:
        """Return the paths that the user has marked on no page."""
        shown = [(page, path) for page, values in self.examples.items() for path in paths_in(values)]
        stated = {path for page, path in shown if not self.is_assumed(path, page)}
        return sorted({path for _, path in shown} - stated)

    def is_assumed(self, path: str, page: str) -> bool:
        return path in self.assumed.get(page, ())

    def assume(self, name: str, examples: Mapping[str, Any]) -> None:
        """Take these values, by page, as examples until the user's own marks contradict them."""
        for page, value in examples.items():
            self.examples.setdefault(page, {})[name] = value
            self.assumed[page] = [*self.assumed.get(page, ()), *paths_in({name: value})]

    def claim(self, path: str, page: str) -> None:
        """From now on, only the user's marks count for this path on this page."""
        if self.is_assumed(path, page):
            self.unmark(path, page)
        self.marked = [*dict.fromkeys([*self.marked, path])]
        self.aside.get(page, {}).pop(path.partition(".")[0], None)
        self.aside = {key: values for key, values in self.aside.items() if values}

    def follow(self, step: Step) -> None:
        """Rename and drop what the step does."""

        def later(paths: Iterable[str]) -> list[str]:
            return [later_path for path in paths if (later_path := _after(step, path))]

        self.examples = {page: edited(values, step) for page, values in self.examples.items()}
        self.aside = {page: kept for page, values in self.aside.items() if (kept := edited(values, step))}
        self.marked = later(self.marked)
        self.assumed = {page: later(paths) for page, paths in self.assumed.items()}
        self.accepted = {key: name for key, path in self.accepted.items() for name in later([path])}
        for values in self.examples.values():
            without_empty_rows(values)

    def edit(self, path: str, name: str | None) -> None:
        """Give the path's last part another name, or with None drop it."""
        self.follow(Step(drop=[path]) if name is None else Step(rename={path: name}))
        self.edits.append((path, name))

    def unmark(self, path: str, page: str) -> None:
        for home, key in self.homes(path, page):
            del home[key]
        without_empty_rows(self.examples.get(page, {}))
        self.assumed[page] = [other for other in self.assumed.get(page, ()) if other != path]


def _after(step: Step, path: str) -> str | None:
    names = path.split(".")
    paths = [".".join(names[:count]) for count in range(1, len(names) + 1)]
    if any(path in step.drop for path in paths):
        return None
    return ".".join(step.rename.get(path, name) for path, name in zip(paths, names))


def _homes(values: Values, path: str) -> Iterator[tuple[Values, str]]:
    for name, value in values.items():
        if name == path:
            yield values, name
        elif path.startswith(f"{name}.") and is_rows(value):
            yield from (home for row in value for home in _homes(row, path.removeprefix(f"{name}.")))


def without_empty_rows(values: Values) -> None:
    """A row that has no value left can't be found on its page."""
    for name, rows in [(name, value) for name, value in values.items() if is_rows(value)]:
        for row in rows:
            without_empty_rows(row)
        values[name] = [row for row in rows if any(row.values())]
        if not values[name]:
            del values[name]
