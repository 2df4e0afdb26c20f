"""Examples that teach what a wrapper has read: for an accepted suggestion, or a wrapper to start from."""

from collections.abc import Callable, Iterable, Sequence
from typing import Any, TypeVar

from wrapper.extract.decide import ABSENT
from wrapper.extract.reading import Reading, RowReading
from wrapper.highlight.marked import Values
from wrapper.highlight.pins import pinned
from wrapper.learning.from_examples.examples import as_value
from wrapper.learning.from_examples.occurrences import ExampleSearch
from wrapper.model.rules import Field, Records
from wrapper.page.items import holder
from wrapper.report.panel import Panel, PanelEntry

EXAMPLE_PAGES, EXAMPLE_ROWS = 2, 3  # and any further one that shows a column which those lack

T = TypeVar("T")


def examples_of(
    panel: Panel, entry: PanelEntry, searches: Sequence[ExampleSearch], first: int = 0
) -> dict[int, Any]:
    """The entry's value on a few pages that have it, from the page `first` on."""
    rule = entry.rule
    pages = sorted(filter(entry.has_value, range(len(searches))), key=lambda page: page != first)

    def rows_on(page: int) -> list[RowReading]:
        return panel.readings[page].values.lists[entry.path].rows if isinstance(rule, Records) else []

    def example(page: int) -> Any:
        if isinstance(rule, Records):
            return rows_example(rule, rows_on(page), searches[page])
        is_plural = any(len(reading[0].values) > 1 for reading in entry.readings)
        many = rule.many if isinstance(rule, Field) else is_plural
        return value_example(entry.readings[page][0], many, searches[page])

    shown = _covering(pages, EXAMPLE_PAGES, lambda page: set().union(*map(_filled, rows_on(page))))
    return {page: value for page in shown if (value := example(page))}


def _covering(candidates: Iterable[T], count: int, columns_of: Callable[[T], set[str]]) -> list[T]:
    """The first `count`, and each further one that fills a new column."""
    chosen: list[T] = []
    covered: set[str] = set()
    for candidate in candidates:
        if len(chosen) < count or not columns_of(candidate) <= covered:
            chosen.append(candidate)
            covered |= columns_of(candidate)
    return chosen


def _filled(row: RowReading) -> set[str]:
    inner = (
        f"{name}.{path}" for name, listed in row.lists.items() for row in listed.rows for path in _filled(row)
    )
    return {name for name, cell in row.fields.items() if cell.chosen}.union(inner)


def rows_example(records: Records, rows: Sequence[RowReading], search: ExampleSearch) -> list[Values]:
    examples = (row_example(records, row, search) for row in _covering(rows, EXAMPLE_ROWS, _filled))
    return [example for example in examples if any(example.values())]


def row_example(records: Records, row: RowReading, search: ExampleSearch) -> Values:
    cells: Values = {}
    for column in (column for column in records.columns if not column.own_rule or column.overrides):
        reading = row.fields.get(column.name, ABSENT)
        if (value := value_example(reading, column.many, search)) or not reading.chosen:
            cells[column.name] = value
    for inner in (inner for inner in records.nested if inner.name in row.lists):
        if rows := rows_example(inner, row.lists[inner.name].rows, search):
            cells[inner.name] = rows
    return cells


def value_example(reading: Reading, many: bool, search: ExampleSearch) -> Any:
    """Empty if the page doesn't spell the value in one piece, since no example could teach that."""
    values = []
    for text, item in reading.chosen.found if reading.chosen else ():
        ways = [text] if item is None else [pinned(text, holder(item)), text]
        values.append(next((way for way in ways if _is_on_page(way, search)), None))
    values = values if all(values) else []
    return values if many else next(iter(values), None)


def _is_on_page(given: object, search: ExampleSearch) -> bool:
    value = as_value(given, "a suggestion")
    return bool(search.occurrences(value) or (not value.at and search.in_scripts(value)))
