"""What the panel shows of some pages: each name, its value as `apply` returns it, and how it was read."""

import re
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, field
from typing import Any, Literal

import msgspec

from wrapper.applying.extractor import Extractor
from wrapper.errors import PageError
from wrapper.extract.decide import ABSENT
from wrapper.extract.reading import Candidate, Found, ListReading, PageReading, Reading, RowReading
from wrapper.extract.result import Result
from wrapper.extract.to_result import cells_of, result_of
from wrapper.model.columns import keys_in
from wrapper.model.rules import Content, Field, Key, Model, Records
from wrapper.page.items import GROUP, Item, Run, holder
from wrapper.page.parse import Document
from wrapper.page.source import name_of

MAX_NOTES = 3  # of one name; a column can have a warning for each row

Kind = Literal["field", "pair", "list", "column", "content", "unknown", "varies", "optional"]
State = Literal["", "absent", "lost", "moved", "restyled", "new", "doubtful", "differs"]
Rule = Field | Key | Records | Content
Row = tuple[str, RowReading, dict[str, Any]]  # its number, such as "2" or "2.1", its readings and its values


class Account(msgspec.Struct, omit_defaults=True):
    """One name on one page. A list's value is the numbers of its rows, and a column's is its cells."""

    value: Any = None
    state: State = ""
    notes: list[str] = []  # warnings, and why it is empty; shown with the value
    reasons: list[str] = []  # the evidence; shown on request
    has_moved: bool = False  # `apply` says so, whatever else it says
    marked: bool = False  # it is what the user marked
    cells: "dict[int, Account]" = {}  # of a column: the rows of which there is more to say


@dataclass(eq=False)
class PanelEntry:
    """One name over all pages. Its position among the entries is its mark in the page view."""

    path: str
    kind: Kind
    rule: Rule | None = None
    parent: int | None = None  # the entry of the list that it belongs to
    accounts: list[Account] = field(default_factory=list)  # by page
    readings: list[list[Reading]] = field(default_factory=list)  # by page, and in a list by row
    copies: dict[int, list[Item]] = field(default_factory=dict)  # by page: where its value stands again
    unread: dict[int, list[Item]] = field(default_factory=dict)  # by page: rows that were not read
    shade: int = 2  # from 0, the same on every sample, to 4, different on each

    @property
    def is_in_rows(self) -> bool:
        return self.kind in ("list", "column")

    @property
    def has_own_selector(self) -> bool:
        return isinstance(self.rule, Field) and self.rule.own_rule

    def items(self, page: int) -> Iterator[Item]:
        for reading in self.readings[page]:
            yield from items_of(reading.chosen)

    def has_value(self, page: int) -> bool:
        return any(reading.chosen for reading in self.readings[page])


class Panel:
    def __init__(self, model: Model, documents: Sequence[Document]) -> None:
        self.model = model
        extractor = Extractor(model)
        pages = [_applied(extractor, document) for document in documents]
        self.readings = [reading for reading, _ in pages]
        self.results = [result for _, result in pages]
        self.entries: list[PanelEntry] = []
        self.advice: dict[int, list[str]] = {}  # by page: what to do next
        tops = [[("", reading.values, cells_of(model, result))] for reading, result in pages]
        for rule in model.fields:
            self._add_field(rule, None, tops)
        self._add_pairs()
        for records in model.records:
            self._add_list(records, None, tops)
        if model.content:
            readings = [[_whole_content(reading)] for reading in self.readings]
            self._add(
                PanelEntry("content", "content", model.content), [r.content for r in self.results], readings
            )

    def _add(self, entry: PanelEntry, values: Sequence[Any], readings: list[list[Reading]]) -> int:
        entry.readings = readings
        entry.accounts = [_account(entry, *of_page) for of_page in zip(values, readings, self.results)]
        self.entries.append(entry)
        return len(self.entries) - 1

    def _path(self, parent: int | None, name: str) -> str:
        return name if parent is None else f"{self.entries[parent].path}.{name}"

    def _add_field(self, rule: Field, parent: int | None, pages: Sequence[Sequence[Row]]) -> None:
        values = [[cells[rule.name] for _, _, cells in rows] for rows in pages]
        entry = PanelEntry(
            self._path(parent, rule.name), "field" if parent is None else "column", rule, parent
        )
        readings = [[row.fields.get(rule.name, ABSENT) for _, row, _ in rows] for rows in pages]
        if parent is None:  # a page is its own one row
            self._add(entry, [value[0] for value in values], readings)
        else:
            self._add(entry, values, readings)

    def _add_pairs(self) -> None:
        keys = {key.name or key.label: key for key in keys_in([self.model])}
        read = (name for result in self.results for name in result.pairs)
        by_place = {rule.name for rule in self.model.fields if rule.is_pair}
        for name in dict.fromkeys([*keys, *(name for name in read if name not in by_place)]):
            joined = [key.label for key in self.model.keys if name in keys and key.joins == keys[name].label]
            readings = [
                [reading.pairs[label] for label in (name, *joined) if label in reading.pairs]
                for reading in self.readings
            ]
            self._add(
                PanelEntry(name, "pair", keys.get(name)),
                [result.pairs.get(name) for result in self.results],
                [reading or [ABSENT] for reading in readings],
            )

    def _add_list(self, records: Records, parent: int | None, pages: Sequence[Sequence[Row]]) -> None:
        inner = [[inner_row for row in rows for inner_row in _rows_in(row, records.name)] for rows in pages]
        numbers = [[number for number, _, _ in rows] for rows in inner]
        readings = [[Reading(Candidate([Found("", row.item)], [])) for _, row, _ in rows] for rows in inner]
        listed = self._add(
            PanelEntry(self._path(parent, records.name), "list", records, parent), numbers, readings
        )
        for column in records.columns:
            self._add_field(column, listed, inner)
        for nested in records.nested:
            self._add_list(nested, listed, inner)

    def entry(self, path: str) -> PanelEntry | None:
        return next((entry for entry in self.entries if entry.path == path), None)

    def outermost(self) -> dict[str, PanelEntry]:
        """The fields, pairs and lists. Of a field and a pair with the same name, the field."""
        named: dict[str, PanelEntry] = {}
        for entry in (entry for entry in self.entries if entry.parent is None and entry.kind != "content"):
            named.setdefault(entry.path, entry)
        return named

    def columns(self, records: PanelEntry) -> dict[str, PanelEntry]:
        """Of a list, by their names in a row."""
        mark = self.entries.index(records)
        columns = (entry for entry in self.entries if entry.kind == "column" and entry.parent == mark)
        return {entry.path.removeprefix(f"{records.path}."): entry for entry in columns}

    def add_parts(self, name: str, kind: Kind, accounts: list[Account], items: Sequence[list[Item]]) -> None:
        """Parts of the pages that are marked although the wrapper doesn't return them."""
        found = [[Found("", item) for item in of_page] for of_page in items]
        readings = [[Reading(Candidate(parts, []))] if parts else [] for parts in found]
        self.entries.append(PanelEntry(name, kind, accounts=accounts, readings=readings))

    def to_data(self, names: Sequence[str]) -> dict[str, Any]:
        """What panel.js draws. `names` are those of the pages."""
        sheets = [
            {
                "name": name,
                "label": label,
                "status": result.status,
                "fit": result.fit,
                "notes": [
                    *filter(None, [result.error]),
                    *_warnings(result, None),
                    *self.advice.get(page, ()),
                ],
                "accounts": msgspec.to_builtins([entry.accounts[page] for entry in self.entries]),
            }
            for page, (name, label, result) in enumerate(zip(names, short_names(names), self.results))
        ]
        entries = [
            {
                "path": entry.path,
                "kind": entry.kind,
                "parent": entry.parent,
                "many": isinstance(entry.rule, Field) and entry.rule.many,
            }
            for entry in self.entries
        ]
        return {"entries": entries, "sheets": sheets}


def _applied(extractor: Extractor, document: Document) -> tuple[PageReading, Result]:
    try:
        reading = extractor.read(document)
    except PageError as error:  # one of the user's own selectors may fail on a page
        nothing = PageReading(extractor.model, extractor.match(document), 0, RowReading({}, {}))
        return nothing, extractor.failure(name_of(document.page), str(error))
    return reading, result_of(reading)


def _rows_in(outer: Row, name: str) -> Iterator[Row]:
    number, row, cells = outer
    for index, (inner, values) in enumerate(zip(row.lists.get(name, ListReading([])).rows, cells[name]), 1):
        yield f"{number}.{index}".lstrip("."), inner, values


def layout_of(reading: PageReading) -> Model:
    """The wrapper itself, or the earlier layout that read this page."""
    layouts = (reading.model, *reading.model.earlier)
    return next(layout for layout in layouts if layout.template is reading.match.matcher.template)


def _whole_content(reading: PageReading) -> Reading:
    """The reading names only the first of the blocks that the main text comes from."""
    chosen, rule = reading.content.chosen, layout_of(reading).content
    blocks: list[Item] = (
        [holder(item) for node in rule.nodes for item in reading.match.found.at(node)] if rule else []
    )
    if not (chosen and blocks):
        return reading.content
    return reading.content._replace(chosen=Candidate([Found("", Run(GROUP, blocks))], chosen.evidence))


def items_of(candidate: Candidate | None) -> list[Item]:
    found = candidate.found if candidate else ()
    return list(dict.fromkeys(item for _, item in found if item is not None))


def _warnings(result: Result, path: str | None) -> list[str]:
    notes = [
        warning["message"].removeprefix(f"{path}: ")
        for warning in result.warnings
        if warning["field"] == path
    ]
    if len(notes) <= MAX_NOTES:
        return notes
    return [*notes[:MAX_NOTES], f"There are {len(notes) - MAX_NOTES} more warnings."]


def _account(entry: PanelEntry, value: Any, readings: list[Reading], result: Result) -> Account:
    account = Account(value, notes=_warnings(result, entry.path))
    chosen = [reading.chosen for reading in readings if reading.chosen]
    if account.notes:
        account.state = "doubtful"
    else:
        account.state = "" if chosen else "absent"
    for candidate in chosen[:1]:
        account.reasons = [piece.says for piece in candidate.evidence if piece.says not in account.notes]
        if candidate.attribute:
            account.reasons.append(f"It is the attribute {candidate.attribute}.")
    if entry.kind == "column":
        account.cells = {
            row: Account(state="doubtful", notes=notes)
            for row, reading in enumerate(readings)
            if (notes := _doubts_of_cell(reading, value[row]))
        }
    elif not chosen:
        why = readings[0].why_empty if readings else "No rows were read at its place."
        why = "No value was read under this label." if entry.kind == "pair" and readings[0] is ABSENT else why
        why = "Nothing was read from this page." if result.status in ("mismatch", "error") else why
        if why and why not in account.notes:
            account.notes = [why, *account.notes]
    return account


def _doubts_of_cell(reading: Reading, value: Any) -> list[str]:
    doubts = [problem.message for problem in reading.problems if problem.code != "moved"]
    if reading.chosen and value is None:
        doubts.append(f"The page has {reading.values[0]!r}, which is not of the column's type.")
    return doubts


def short_names(names: Sequence[str]) -> list[str]:
    """Of each path or address, as much of its end as tells it from the others.

    >>> short_names(["old/films/1.html", "new/films/1.html", "https://shop.test/p/2/"])
    ['old/films/1.html', 'new/films/1.html', '2']
    """
    paths = [list(filter(None, re.split(r"[\\/]", name))) for name in names]

    def short(path: list[str]) -> str:
        others = [other for other in paths if other != path]
        ends = (path[-count:] for count in range(1, len(path) + 1))
        return "/".join(next((end for end in ends if all(o[-len(end) :] != end for o in others)), path))

    return list(map(short, paths))
