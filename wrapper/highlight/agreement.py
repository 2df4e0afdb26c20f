"""Does the wrapper give what the user marked? The panel's accounts are told where it does and where not."""

from collections.abc import Sequence
from itertools import combinations
from typing import Any

from wrapper.extract.reading import Reading
from wrapper.highlight.marked import Marks, Values
from wrapper.highlight.pins import located
from wrapper.learning.from_examples.examples import as_value
from wrapper.model.history import is_rows
from wrapper.model.rules import Field
from wrapper.page.items import pieces
from wrapper.page.parse import Document
from wrapper.page.spelling import letters, plain
from wrapper.report.panel import Account, Panel, PanelEntry

SHOWN_CHARS = 200  # of a mark
UNCHECKED = "Nothing was found here. Mark it, or say that it is absent."


def compare_with_marks(panel: Panel, marks: Marks, keys: Sequence[str]) -> None:
    for page, key in enumerate(keys):
        examples = marks.examples.get(key, {})
        for name, entry in panel.outermost().items():
            account, is_assumed = entry.accounts[page], marks.is_assumed(name, key)
            if entry.has_own_selector:
                continue
            if name not in examples or (is_assumed and not examples[name]):
                _doubt_if_empty(account)
            elif entry.kind == "list":
                _compare_list(panel, entry, page, examples[name], marks.assumed.get(key, []))
            else:
                document = panel.readings[page].document
                _compare(account, examples[name], entry.readings[page][0], document, is_assumed)
        for entry in (entry for entry in panel.entries if entry.kind == "list" and entry.has_value(page)):
            _doubt_split_rows(panel, entry, page)
            for column in panel.columns(entry).values():
                if isinstance(column.rule, Field) and column.rule.usual and not marks.homes(column.path, key):
                    _doubt_if_empty(column.accounts[page])


def _doubt_if_empty(account: Account) -> None:
    if account.state == "absent":
        account.state, account.reasons, account.notes = "doubtful", account.notes, [UNCHECKED]


def _texts(example: Any) -> list[list[str]]:
    """For each value, the ways to spell it."""
    given = example if isinstance(example, list) else [example]
    values = [as_value(value, "a mark") for value in given if value not in (None, "")]
    return [[value.text, *value.spellings] for value in values]


def _is_given(example: Any, reading: Reading, document: Document) -> bool:
    wanted = [
        {plain(way) for text in ways for way in (text, document.absolute(text))} for ways in _texts(example)
    ]
    return len(wanted) == len(reading.values) and all(plain(a) in b for a, b in zip(reading.values, wanted))


def _compare(account: Account, example: Any, reading: Reading, document: Document, is_assumed: bool) -> None:
    if _is_given(example, reading, document):
        account.marked = not is_assumed
        return
    shown = " | ".join(text[0] for text in _texts(example))[:SHOWN_CHARS]
    who = "It was read before" if is_assumed else "You marked it"
    account.state = "differs"
    account.notes = [f"{who} as “{shown}”." if shown else f"{who} as absent.", *account.notes]


def row_of(panel: Panel, entry: PanelEntry, page: int, example: Values) -> int | None:
    """The row of the result that an example row stands for: by where it is pinned, and else by its texts."""
    columns = panel.columns(entry)
    document = panel.readings[page].document
    cells = {name: value for name, value in example.items() if name in columns and value}
    elements = (located(document, value) for value in cells.values())
    lineages = [{element, *element.iterancestors()} for element in elements if element is not None]

    def evidence(row: int) -> tuple[int, int]:
        chosen = entry.readings[page][row].chosen
        found = chosen.found if chosen else []
        parts = [part for _, item in found if item is not None for part in pieces(item)]
        texts = ((columns[name].readings[page][row].values, _texts(value)) for name, value in cells.items())
        marks_inside = sum(not lineage.isdisjoint(parts) for lineage in lineages)
        filled = [(got[0], wanted[0][0]) for got, wanted in texts if got and wanted]
        same_texts = sum(letters(got) == letters(wanted) for got, wanted in filled)
        return marks_inside, same_texts

    best = max(range(len(entry.readings[page])), key=evidence, default=None)
    return best if best is not None and any(evidence(best)) else None


def _compare_list(panel: Panel, entry: PanelEntry, page: int, examples: Any, assumed: Sequence[str]) -> None:
    account, columns = entry.accounts[page], panel.columns(entry)
    document = panel.readings[page].document
    if not is_rows(examples):
        account.marked = not entry.has_value(page)
        if entry.has_value(page):
            account.state, account.notes = "differs", ["You marked it as absent.", *account.notes]
        return
    for example in examples:
        row = row_of(panel, entry, page, example)
        if row is None:
            shown = ", ".join(
                text[0] for column in example.values() if not is_rows(column) for text in _texts(column)
            )
            account.state = "differs"
            account.notes.insert(0, f"The marked row “{shown[:SHOWN_CHARS]}” is not among them.")
            continue
        for name, column in ((name, column) for name, column in columns.items() if name in example):
            if column.has_own_selector:
                continue
            of_page = column.accounts[page]
            cell = of_page.cells.setdefault(row, Account())
            _compare(cell, example[name], column.readings[page][row], document, column.path in assumed)
            if cell.state == "differs":
                of_page.state = "differs"
                of_page.notes.append(f"Row {account.value[row]}: {cell.notes[0]}")


def _doubt_split_rows(panel: Panel, entry: PanelEntry, page: int) -> None:
    """Two columns that share out the rows between them are likely halves of the same rows."""
    filled = {
        name: {row for row, reading in enumerate(column.readings[page]) if reading.chosen}
        for name, column in panel.columns(entry).items()
    }
    account = entry.accounts[page]
    if any(len(rows) == len(account.value) for rows in filled.values()):
        return
    for one, other in combinations(filter(filled.get, filled), 2):
        if filled[one].isdisjoint(filled[other]):
            account.state = account.state or "doubtful"
            account.notes.append(f"No row has both {one} and {other}. Mark the two in one row.")
            return
