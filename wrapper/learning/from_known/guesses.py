"""From known rows to examples as the pages spell them, and afterwards to a report of how well they agree."""

import re
from collections import defaultdict
from collections.abc import Callable, Mapping, Sequence
from functools import partial
from typing import Any

from wrapper.applying.extractor import Extractor
from wrapper.errors import LearnError
from wrapper.extract.to_result import result_of
from wrapper.judges.shown import most_agreed
from wrapper.judges.verdict import Verdict
from wrapper.learning.from_examples.cases import Case
from wrapper.learning.from_examples.examples import Value
from wrapper.learning.from_examples.from_slots import show_field
from wrapper.learning.from_examples.occurrences import ExampleSearch
from wrapper.learning.from_known.cells import (
    KnownCell,
    Sort,
    Spellings,
    cell_of,
    items_of,
    readings_of,
    sort_of,
    stands_for,
)
from wrapper.learning.from_known.rows import FORMS, Row
from wrapper.learning.from_known.tie import by_key, by_values, key_column
from wrapper.learning.learner import Agreement, Disagreement
from wrapper.meaning.wanted import Wanted
from wrapper.model.columns import JOINER
from wrapper.model.history import is_rows
from wrapper.model.rules import DecimalSign, Field, Model
from wrapper.page.spelling import letters
from wrapper.page.visible_text import clean
from wrapper.template.samples import Sample
from wrapper.values.convert import convert
from wrapper.values.form import ValueType

ASKED_PAGES = 4  # for which a function is called; three can outvote one
MAX_TAUGHT = 12  # pages whose rows become examples
MAX_TAUGHT_ROWS = 5  # of a list
MIN_CODE_DIGITS = 5  # a year has fewer
CODE = re.compile(r"0\d+|[A-Z]+-\d+")
# Pages that showed bare digits may later show a code, such as B4821 or 0482, which no number stands for.
ONLY_A_NUMBER = r"/^-?(?!0\d)[\d.,\s]+$/"
MIN_TO_OUTVOTE = 3  # with so many rows, a value that just one page shows is there by chance


class KnownRows:
    """The known rows that are of these pages."""

    def __init__(
        self,
        given: "list[Row] | Callable[[str], object]",
        key: str | None,
        searches: Mapping[Sample, ExampleSearch],
    ) -> None:
        self.pages = {sample: Spellings(search) for sample, search in searches.items()}
        samples = list(searches)
        rows = [_asked(given, sample) for sample in samples[:ASKED_PAGES]] if callable(given) else given
        column = None if callable(given) else key_column(rows, samples, key)
        self.names = list(dict.fromkeys(name for row in rows for name in row if name != column))
        self.lists = {name for row in rows for name, value in row.items() if is_rows(value)}
        values = [
            {name: items_of(row.get(name)) for name in self.names if name not in self.lists} for row in rows
        ]
        self.sorts = {name: sort_of([value for row in values for value in row[name]]) for name in values[0]}
        self.many = {name for row in rows for name in self.sorts if _is_several(row.get(name))}
        cells = [_cells_of(row, self.sorts) for row in values]
        if callable(given):
            tied = dict(zip(samples, range(len(rows))))
        else:
            tied = by_key(rows, samples, column) if column else by_values(cells, self.sorts, self.pages)
        if not tied:
            how = f"Their {column} names none of them" if column else "No page shows the values of one"
            raise LearnError(
                f"No known row is of these pages. {how}. Give pages that the rows describe, and name the "
                "column with their addresses or file names as the key."
            )
        self.rows = {sample: rows[tied[sample]] for sample in samples if sample in tied}
        self.cells = {sample: cells[tied[sample]] for sample in self.rows}

    def wanted(self) -> list[Wanted]:
        return [Wanted(name, name in self.many) for name in self.names]

    def examples(self, name: str) -> dict[Sample, Any]:
        """The column's values that their pages show."""
        if name in self.lists:
            rows = {
                sample: self._shown_rows(sample, row.get(name) or ()) for sample, row in self.rows.items()
            }
            return {sample: row for sample, row in list(rows.items())[:ASKED_PAGES] if row}
        given = self._given(name)
        found = {sample: self._shown(sample, cells) for sample, cells in given.items()}
        shown = {sample: texts if name in self.many else texts[0] for sample, texts in found.items() if texts}
        return shown if _is_no_chance(len(shown), len(given)) else {}

    def _given(self, name: str) -> dict[Sample, list[KnownCell]]:
        given = [(sample, cells[name]) for sample, cells in self.cells.items() if name in cells]
        return dict(given[:MAX_TAUGHT])

    def is_typed(self, name: str) -> bool:
        """Return whether the column has one number, date or boolean in each row."""
        return self.sorts.get(name, "text") != "text" and name not in self.many

    def show(self, name: str, verdicts: Sequence[Verdict], cases: Sequence[Case]) -> bool:
        """Add examples of a typed column, and return whether it was found.

        A number stands in many places by chance, so the slot that most rows agree on is its own.
        """
        sort, given = self.sorts[name], self._given(name)
        by_position = {sample.position: (self.pages[sample], cells[0]) for sample, cells in given.items()}
        rows = {
            at: by_position[case.sample.position]
            for at, case in enumerate(cases)
            if case.sample.position in by_position
        }
        tests = {at: partial(stands_for, cell, sort) for at, (_, cell) in rows.items()}
        slot, count = most_agreed(verdicts, tests)
        # A number in a sentence, in an attribute or in a script may have no slot until it is taught.
        spelled = {at: text for at, (page, cell) in rows.items() if (text := page.spelling(cell, sort))}
        if slot and _is_no_chance(count, len(rows)) and 2 * count > len(spelled):
            show_field(cases, Wanted(name), slot)
        elif spelled and _is_no_chance(len(spelled), len(rows)):
            for at, text in spelled.items():
                cases[at].example.values[name] = [Value(text)]
        return any(name in case.example.values for case in cases)

    def _shown(self, sample: Sample, cells: Sequence[KnownCell]) -> list[str]:
        """In a column of text, some values may still have been made numbers."""
        page = self.pages[sample]
        texts = (page.as_shown(cell.text) or self._as_number(page, cell) for cell in cells)
        return list(filter(None, texts))

    def _as_number(self, page: Spellings, cell: KnownCell) -> str:
        return page.spelling(cell_of(cell.text, "number"), "number") if cell.text[-1].isdigit() else ""

    def _shown_rows(self, sample: Sample, rows: Sequence[Row]) -> list[dict[str, Any]]:
        shown = []
        for row in rows[:MAX_TAUGHT_ROWS]:
            texts_by_name = {
                name: self._shown(sample, [cell_of(item, "text") for item in items_of(row[name])])
                for name in row
            }
            shown.append(
                {
                    name: texts if _is_several(row[name]) else texts[0]
                    for name, texts in texts_by_name.items()
                    if texts
                }
            )
        return list(filter(None, shown))

    def agreement(self, model: Model) -> dict[str, Agreement]:
        """It also gives each field of numbers, dates or booleans the type under which most rows agree."""
        extractor = Extractor(model)
        read = {cell: result_of(extractor.read(cell.document), typed=False).fields for cell in self.cells}
        fields = [field for field in model.fields if field.name in self.sorts]
        decimals: Sequence[DecimalSign] = ("", ".", ",")
        model.decimal = max(
            decimals,
            key=lambda sign: sum(
                self._agreement(field, read, self.sorts[field.name], sign)["agree"] for field in fields
            ),
        )
        report = {}
        for field in fields:
            texts = [text for fields in read.values() for text in items_of(fields[field.name])]
            sort = (
                "text" if self.sorts[field.name] == "number" and _are_codes(texts) else self.sorts[field.name]
            )
            if sort == "number" and all(map(str.isdecimal, texts)):
                field.checks = [ONLY_A_NUMBER]
            kinds: Sequence[ValueType] = (sort, "date-dmy", "date-mdy") if sort == "date" else (sort,)
            tried = {kind: self._agreement(field, read, kind, model.decimal) for kind in kinds}
            field.type = max(tried, key=lambda kind: tried[kind]["agree"])
            report[field.name] = tried[field.type]
        return report

    def _agreement(
        self, field: Field, read: Mapping[Sample, Row], kind: ValueType, decimal: str
    ) -> Agreement:
        given = {sample: cells[field.name] for sample, cells in self.cells.items() if field.name in cells}
        others: list[Disagreement] = []
        for sample, cells in given.items():
            texts = items_of(read[sample][field.name])
            if len(texts) != len(cells) or not all(
                _agrees(*compared, kind, decimal) for compared in zip(texts, cells)
            ):
                others.append(
                    {
                        "page": sample.name,
                        "known": JOINER.join(cell.text for cell in cells),
                        "read": JOINER.join(texts),
                    }
                )
        return {"rows": len(given), "agree": len(given) - len(others), "others": others}


def _is_no_chance(agreeing: int, rows: int) -> bool:
    return agreeing > 1 or rows < MIN_TO_OUTVOTE


def _are_codes(texts: Sequence[str]) -> bool:
    """Return whether reading them as numbers would lose a zero or a letter, now or on a later page."""
    are_of_one_length = len({len(text) for text in texts}) == 1 and len(texts[0]) >= MIN_CODE_DIGITS
    are_serial = are_of_one_length and all(map(str.isdecimal, texts))
    return are_serial or any(CODE.fullmatch(text) for text in texts)


def _agrees(text: str, cell: KnownCell, kind: ValueType, decimal: str) -> bool:
    if kind == "text":
        is_number = cell.text.replace(".", "", 1).isdecimal()
        return letters(text) in (letters(cell.text), *cell.readings) or (
            is_number and float(cell.text) in readings_of(text, "number")
        )
    try:
        value = convert(text, kind, decimal)
    except ValueError:
        return False
    return (value[:10] if kind.startswith("date") else value) in cell.readings


def _is_several(value: object) -> bool:
    return isinstance(value, list | tuple) or len(items_of(value)) > 1


def _asked(function: Any, sample: Sample) -> Row:
    """The page's text has a line for each of its blocks."""
    lines: dict[int, str] = defaultdict(str)
    for at, stretch in enumerate(sample.outline.stretches):
        lines[stretch.line] += stretch.item.text + sample.outline.marks.get(at, "") + " "
    text = "\n".join(map(clean, lines.values()))
    answer = function(text)
    answer = answer.model_dump() if hasattr(answer, "model_dump") else answer or {}
    if not isinstance(answer, Mapping):
        raise LearnError(f"The function for known values gave a {type(answer).__name__}. {FORMS}")
    return answer


def _cells_of(row: Mapping[str, list[Any]], sorts: Mapping[str, Sort]) -> dict[str, list[KnownCell]]:
    """Return the cells of the columns that the row fills."""
    filled = [name for name in row if row[name]]
    return {name: [cell_of(value, sorts[name]) for value in row[name]] for name in filled}
