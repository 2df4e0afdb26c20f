"""What each of the user's acts does to the marks."""

from collections.abc import Sequence
from dataclasses import dataclass

import msgspec

from wrapper.errors import WrapperError
from wrapper.highlight.cells import ListMarks
from wrapper.highlight.from_readings import examples_of
from wrapper.highlight.marked import Marks, Values
from wrapper.highlight.picking import whole_list
from wrapper.highlight.pins import Pinned
from wrapper.learning.from_examples.examples import as_value
from wrapper.learning.from_examples.occurrences import ExampleSearch
from wrapper.model.history import paths_in
from wrapper.model.rules import Step
from wrapper.report.panel import Panel, PanelEntry


class Act(msgspec.Struct):
    action: str
    page: int
    name: str = ""
    to: str = ""
    values: list[Pinned] = []
    many: bool = False
    row: int | None = None  # of the list as it is shown, if the act concerns one cell
    revision: int | None = None  # of the state that the user was looking at
    replace: bool = False  # the user has answered a `Question` with yes


class Question(WrapperError):
    """The act would replace something else of the same name."""


@dataclass
class Editor:
    """Changes `marks` for one act."""

    marks: Marks
    keys: Sequence[str]
    searches: Sequence[ExampleSearch]
    taught: Panel | None
    suggested: Panel | None
    act: Act

    def run(self) -> None:
        actions = {
            "set": self._set,
            "add": self._set,
            "absent": self._absent,
            "unmark": self._unmark,
            "rename": self._rename,
            "drop": lambda: self.marks.edit(self.act.name, None),
            "accept": self._accept,
            "dismiss": self._dismiss,
            "restore": self._restore,
        }
        if self.act.action not in actions:
            raise WrapperError(f"There is no action {self.act.action!r}.")
        actions[self.act.action]()

    @property
    def _key(self) -> str:
        return self.keys[self.act.page]

    @property
    def _examples(self) -> Values:
        return self.marks.examples.setdefault(self._key, {})

    def _entry(self, path: str) -> PanelEntry | None:
        return self.taught.entry(path) if self.taught else None

    def _list(self, name: str) -> ListMarks:
        return ListMarks(name, self._examples, self.act.page, self.searches, self.taught)

    def _split(self, path: str) -> tuple[str, str]:
        """A name and a column, or a name alone. A field that exists may have a full stop in its name."""
        entry = self._entry(path)
        outer, dot, column = (path, "", "") if entry and entry.parent is None else path.partition(".")
        if not outer or (dot and not column):
            raise WrapperError("Give a name, such as price, or a list and its column, such as offers.price.")
        inner = self._entry(f"{outer}.{column.partition('.')[0]}")
        if inner and inner.kind == "list":
            raise WrapperError(f"{inner.path} is a list inside a list. Teach it in an examples file.")
        return outer, column

    def _replace(self, path: str, what: str) -> None:
        if not self.act.replace:
            raise Question(f"{path} is {what}. Replace it on all pages?")
        self.marks.edit(path, None)

    def _set(self) -> None:
        act, (outer, column) = self.act, self._split(self.act.name)
        if not act.values:
            raise WrapperError("Pick a value on the page first.")
        for given in act.values:
            self.searches[act.page].as_on_page(act.name, as_value(given, act.name))
        known, existing = self._entry(outer), self._entry(act.name)
        if known and (known.kind == "list") != bool(column):
            self._replace(outer, "a list of rows" if known.kind == "list" else "a field, not a list of rows")
        elif existing and existing.has_own_selector and not act.replace:
            raise Question(f"{act.name} is given by your own selector. Replace that by what is marked?")
        self.marks.claim(act.name, self._key)
        value = act.values if act.many else act.values[0]
        if column:
            self._list(outer).put({column: value})
        elif act.action == "add":
            before = self._examples.get(outer) or []
            values = [*(before if isinstance(before, list) else [before]), *act.values]
            self._examples[outer] = whole_list(self.searches[act.page].document, values)
        else:
            self._examples[outer] = value

    def _absent(self) -> None:
        """A column is absent in one row, or else in all rows of the page."""
        act, (outer, column) = self.act, self._split(self.act.name)
        records, entry = self._entry(outer), self._entry(act.name)
        if column and not entry:
            raise WrapperError(f"There is no column {act.name} yet. Mark one of its cells first.")
        cells = entry.readings[act.page] if entry and column else []
        rows = [row for row in range(len(cells)) if act.row in (None, row)]
        if act.row is not None and column and not rows:
            raise WrapperError("That row is not on the page. Reload, and try again.")
        self.marks.claim(act.name, self._key)
        has_other_columns = self.taught and records and len(self.taught.columns(records)) > 1
        if rows and (has_other_columns or act.row is not None):
            filled_first = sorted(rows, key=lambda row: not cells[row].chosen)
            self._list(outer).say_absent(column, filled_first, everywhere=act.row is None)
        else:
            self._examples[outer] = None

    def _unmark(self) -> None:
        outer, column = self._split(self.act.name)
        if column and self.act.row is not None:
            self._list(outer).remove(column, self.act.row)
        else:
            self.marks.unmark(self.act.name, self._key)

    def _rename(self) -> None:
        """A column's new path may give its list another name too."""
        old, new = self.act.name, self.act.to
        entry = self._entry(old)
        if entry is None:
            raise WrapperError(f"There is nothing called {old!r}.")
        before, after = [old] if entry.parent is None else old.split("."), new.split(".")
        after = before[:-1] + after if len(after) == 1 else after
        if len(after) != len(before) or not all(after):
            raise WrapperError(f"{new!r} is not a name of the same form as {old!r}.")
        for depth in reversed(range(len(before))):
            if after[depth] == before[depth]:
                continue
            if self._entry(taken := ".".join([*before[:depth], after[depth]])):
                raise WrapperError(f"The name {taken!r} is taken. Rename or drop that one first.")
            self.marks.edit(".".join(before[: depth + 1]), after[depth])

    def _accept(self) -> None:
        name, new = self.act.name, self.act.to
        entry = self.suggested.outermost().get(name) if self.suggested else None
        if name in self.marks.accepted and self._entry(self.marks.accepted[name]):
            return  # a double click
        if entry is None or self.suggested is None:
            raise WrapperError(f"There is no suggestion {name!r}.")
        if not new or "." in new:
            raise WrapperError("Give the suggestion a name without a full stop.")
        examples = examples_of(self.suggested, entry, self.searches, self.act.page)
        if not examples:
            raise WrapperError(f"No example can teach {name}. Mark it on the page instead.")
        if self._entry(new):
            self._replace(new, "taken")
        self.marks.assume(new, {self.keys[page]: value for page, value in examples.items()})
        self.marks.accepted[name] = new
        paths = [path for value in examples.values() for path in paths_in({new: value})]
        self.marks.marked = [*dict.fromkeys([*self.marks.marked, new, *paths])]
        empty = [path for path in paths if not any(home[key] for home, key in self.marks.homes(path))]
        self.marks.follow(Step(drop=empty))

    def _dismiss(self) -> None:
        self.marks.dismissed = [*dict.fromkeys([*self.marks.dismissed, self.act.name])]

    def _restore(self) -> None:
        self.marks.dismissed = [name for name in self.marks.dismissed if name != self.act.name]
