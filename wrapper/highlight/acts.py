"""What each of the user's acts does to the marks."""

from collections.abc import Sequence
from dataclasses import dataclass
from typing import Any

import msgspec

from wrapper.errors import WrapperError
from wrapper.highlight.agreement import row_of
from wrapper.highlight.from_readings import EXAMPLE_ROWS, examples_of, row_example
from wrapper.highlight.marked import Marks, Values, without_empty_rows
from wrapper.highlight.picking import whole_list
from wrapper.highlight.pins import Pinned, located
from wrapper.highlight.rows import regrouped
from wrapper.learning.from_examples.examples import as_value, paths_in
from wrapper.learning.from_examples.occurrences import Finder
from wrapper.model.history import is_rows
from wrapper.model.rules import Field, Records, Step
from wrapper.report.panel import Entry, Panel


class Act(msgspec.Struct):
    action: str
    page: int
    name: str = ""
    to: str = ""
    values: list[Pinned] = []
    many: bool = False
    row: int | None = None  # of the list as it is shown, if the act concerns one cell
    replace: bool = False  # the user has answered a `Question` with yes


class Question(WrapperError):
    """The act would replace something else of the same name."""


def suggestions_of(panel: Panel | None) -> dict[str, Entry]:
    """By name. Of a field and a key with the same name, the field."""
    own = [each for each in panel.entries if each.parent is None and each.kind != "content"] if panel else []
    return {each.path: next(other for other in own if other.path == each.path) for each in own}


@dataclass
class Editor:
    """Changes `marks` for one act."""

    marks: Marks
    keys: Sequence[str]
    finders: Sequence[Finder]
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

    def _entry(self, path: str) -> Entry | None:
        return (
            next((each for each in self.taught.entries if each.path == path), None) if self.taught else None
        )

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

    def _claim(self, path: str) -> None:
        """From now on, the user's marks count for this path on this page."""
        if self.marks.is_assumed(path, self._key):
            self.marks.unmark(path, self._key)
        self.marks.marked = [*dict.fromkeys([*self.marks.marked, path])]
        self.marks.aside.get(self._key, {}).pop(path.partition(".")[0], None)
        self.marks.aside = {key: values for key, values in self.marks.aside.items() if values}

    def _set(self) -> None:
        act, (outer, column) = self.act, self._split(self.act.name)
        if not act.values:
            raise WrapperError("Pick a value on the page first.")
        for each in act.values:
            self.finders[act.page].as_on_page(act.name, as_value(each, act.name))
        known, own = self._entry(outer), self._entry(act.name)
        if known and (known.kind == "list") != bool(column):
            self._replace(outer, "a list of rows" if known.kind == "list" else "a field, not a list of rows")
        elif own and isinstance(own.rule, Field) and own.rule.own_rule and not act.replace:
            raise Question(f"{act.name} is given by your own selector. Replace that by what is marked?")
        self._claim(act.name)
        value = act.values if act.many else act.values[0]
        if column:
            self._put_in_rows(outer, [{column: value}])
        elif act.action == "add":
            before = self._examples.get(outer) or []
            values = [*(before if isinstance(before, list) else [before]), *act.values]
            self._examples[outer] = whole_list(self.finders[act.page].document, values)
        else:
            self._examples[outer] = value

    def _put_in_rows(self, name: str, rows: list[Values]) -> None:
        before, samples = self._examples.get(name), [finder.sample for finder in self.finders]
        known = [self._pinned(name, row) for row in before] if before and is_rows(before) else []
        self._examples[name] = regrouped(samples[self.act.page], samples, [*known, *rows])

    def _pinned(self, name: str, example: Values) -> Values:
        """An example row that was typed doesn't say where it stands, but the row that it taught does."""
        document, entry = self.finders[self.act.page].document, self._entry(name)
        if not (self.taught and entry) or any(
            located(document, v) is not None for v in example.values() if not is_rows(v)
        ):
            return example
        row = row_of(self.taught, entry, self.act.page, example)
        read = {} if row is None else self._row_as_read(entry, row)
        return {column: value and (read.get(column) or value) for column, value in example.items()}

    def _row_as_read(self, entry: Entry, row: int) -> Values:
        assert self.taught and isinstance(entry.rule, Records)
        rows = self.taught.readings[self.act.page].values.lists[entry.path].rows
        return row_example(entry.rule, rows[row], self.finders[self.act.page])

    def _rows_at(self, entry: Entry, row: int | None) -> list[Values]:
        """The example rows that stand for this row of the result, or all of them."""
        assert self.taught
        examples = self._examples.get(entry.path)
        own = examples if examples and is_rows(examples) else []
        return [each for each in own if row is None or row_of(self.taught, entry, self.act.page, each) == row]

    def _absent(self) -> None:
        outer, column = self._split(self.act.name)
        entry, cells = self._entry(outer), self._entry(self.act.name)
        if not (column and entry and cells):
            if column:
                raise WrapperError(f"There is no column {self.act.name} yet. Mark one of its cells first.")
            self._claim(outer)
            self._examples[outer] = None
            return
        readings = cells.readings[self.act.page]
        filled = sorted(range(len(readings)), key=lambda row: not readings[row].chosen)[:EXAMPLE_ROWS]
        rows = [
            row for row in (filled if self.act.row is None else [self.act.row]) if 0 <= row < len(readings)
        ]
        self._claim(self.act.name)
        for row in (
            row for row in rows if not any(_has_others(e, column) for e in self._rows_at(entry, row))
        ):
            others = {name: value for name, value in self._row_as_read(entry, row).items() if name != column}
            if any(others.values()):  # a row is known by the cells that it does have
                self._put_in_rows(outer, [{name: value for name, value in others.items() if value}])
        examples = self._rows_at(entry, self.act.row)
        if not any(_has_others(each, column) for each in examples):
            raise WrapperError(f"Mark another column of {outer} first, or say that the whole list is absent.")
        for example in examples:
            example[column] = None
        without_empty_rows(self._examples)

    def _unmark(self) -> None:
        outer, column = self._split(self.act.name)
        entry = self._entry(outer)
        if entry and column and self.act.row is not None:
            for example in self._rows_at(entry, self.act.row):
                example.pop(column, None)
            without_empty_rows(self._examples)
        else:
            self.marks.unmark(self.act.name, self._key)

    def _rename(self) -> None:
        """A column's new path may give its list another name too."""
        old, new = self.act.name, self.act.to
        entry = self._entry(old)
        if entry is None or self.taught is None:
            raise WrapperError(f"There is nothing called {old!r}.")
        outer = "" if entry.parent is None else self.taught.entries[entry.parent].path
        new_outer, _, name = new.rpartition(".")
        new_outer = new_outer or outer
        if not name or new_outer.rpartition(".")[0] != outer.rpartition(".")[0] or (new_outer and not outer):
            raise WrapperError(f"{new!r} is not a name of the same form as {old!r}.")
        renames = [(old, outer, name), (outer, *new_outer.rpartition(".")[::2])]
        for path, parent, own in renames:
            renamed = f"{parent}.{own}".lstrip(".")
            if renamed != path and self._entry(renamed):
                raise WrapperError(f"The name {renamed!r} is taken. Rename or drop that one first.")
            if renamed != path:
                self.marks.edit(path, own)

    def _accept(self) -> None:
        name, new = self.act.name, self.act.to
        entry = suggestions_of(self.suggested).get(name)
        if name in self.marks.accepted and self._entry(self.marks.accepted[name]):
            return  # a double click
        if entry is None or self.suggested is None:
            raise WrapperError(f"There is no suggestion {name!r}.")
        if not new or "." in new:
            raise WrapperError("Give the suggestion a name without a full stop.")
        examples = examples_of(self.suggested, entry, self.finders, self.act.page)
        if not examples:
            raise WrapperError(f"No example can teach {name}. Mark it on the page instead.")
        if self._entry(new):
            self._replace(new, "taken")
        assume(self.marks, new, {self.keys[page]: value for page, value in examples.items()})
        self.marks.accepted[name] = new
        paths = [path for value in examples.values() for path in paths_in({new: value})]
        self.marks.marked = [*dict.fromkeys([*self.marks.marked, new, *paths])]
        empty = [path for path in paths if not any(home[key] for home, key in self.marks.homes(path))]
        self.marks.follow(Step(drop=empty))

    def _dismiss(self) -> None:
        self.marks.dismissed = [*dict.fromkeys([*self.marks.dismissed, self.act.name])]

    def _restore(self) -> None:
        self.marks.dismissed = [each for each in self.marks.dismissed if each != self.act.name]


def _has_others(example: Values, column: str) -> bool:
    return any(value for name, value in example.items() if name != column)


def assume(marks: Marks, name: str, examples: dict[str, Any]) -> None:
    """Take these values, by page, as examples until the user's own marks contradict them."""
    for key, value in examples.items():
        marks.examples.setdefault(key, {})[name] = value
        marks.assumed[key] = [*marks.assumed.get(key, ()), *paths_in({name: value})]
