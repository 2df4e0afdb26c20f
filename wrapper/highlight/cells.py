"""Marking and unmarking the cells of one list on one page."""

from collections.abc import Sequence
from dataclasses import dataclass
from typing import Any

from wrapper.errors import WrapperError
from wrapper.highlight.agreement import row_of
from wrapper.highlight.from_readings import EXAMPLE_ROWS, row_example
from wrapper.highlight.marked import Values, without_empty_rows
from wrapper.highlight.pins import located
from wrapper.highlight.rows import regrouped
from wrapper.learning.from_examples.occurrences import ExampleSearch
from wrapper.model.history import is_rows
from wrapper.model.rules import Records
from wrapper.report.panel import Panel


@dataclass
class ListMarks:
    """A `row` is a position in the list as the panel shows it."""

    name: str
    examples: Values  # of the page; they are changed in place
    page: int
    searches: Sequence[ExampleSearch]
    panel: Panel | None

    def put(self, cells: Values) -> None:
        samples = [search.sample for search in self.searches]
        known = [self._pinned(example) for example in self._examples_at(None)]
        self.examples[self.name] = regrouped(samples[self.page], samples, [*known, cells])

    def remove(self, column: str, row: int) -> None:
        for example in self._examples_at(row):
            example.pop(column, None)
        without_empty_rows(self.examples)

    def say_absent(self, column: str, rows: Sequence[int], everywhere: bool) -> None:
        """A row is known by the cells that it does have, so those become examples too."""

        def others(example: Values) -> dict[str, Any]:
            return {name: value for name, value in example.items() if value and name != column}

        for row in rows[:EXAMPLE_ROWS]:
            if not any(map(others, self._examples_at(row))) and (cells := others(self._as_read(row))):
                self.put(cells)
        examples = self._examples_at(None if everywhere else rows[0])
        if not any(map(others, examples)):
            raise WrapperError(f"Mark another column of {self.name} first, or say that the list is absent.")
        for example in examples:
            example[column] = None
        without_empty_rows(self.examples)

    def _examples_at(self, row: int | None) -> list[Values]:
        """The example rows that stand for this row, or with None all of them."""
        examples = self.examples[self.name] if is_rows(self.examples.get(self.name)) else []
        return [example for example in examples if row is None or self._row_of(example) == row]

    def _row_of(self, example: Values) -> int | None:
        entry = self.panel and self.panel.entry(self.name)
        return row_of(self.panel, entry, self.page, example) if self.panel and entry else None

    def _as_read(self, row: int) -> Values:
        entry = self.panel and self.panel.entry(self.name)
        assert self.panel and entry and isinstance(entry.rule, Records)
        rows = self.panel.readings[self.page].values.lists[self.name].rows
        return row_example(entry.rule, rows[row], self.searches[self.page])

    def _pinned(self, example: Values) -> Values:
        """An example row that was typed doesn't say where it stands, but the row that it taught does."""
        document = self.searches[self.page].document
        is_pinned = any(located(document, value) is not None for value in example.values())
        row = None if is_pinned else self._row_of(example)
        read = {} if row is None else self._as_read(row)
        return {column: value and (read.get(column) or value) for column, value in example.items()}
