"""Reading a list of records: each cell is decided, and then the list is checked as a whole."""

from collections.abc import Iterator, Sequence

from wrapper.extract import evidence
from wrapper.extract.candidates import FieldSearch
from wrapper.extract.decide import SHOWN_CHARS, decide
from wrapper.extract.evidence import Evidence
from wrapper.extract.locate import rows_of
from wrapper.extract.odd_rows import read_odd_row
from wrapper.extract.reading import ListReading, Problem, Reading, RowReading
from wrapper.extract.unread_rows import like_rows, unmatched_table, unread_row
from wrapper.match.exact_walk import Match, Matcher, Scope
from wrapper.match.gather_rows import RowPattern, path_of
from wrapper.match.match_tables import TableMatch, TableRow
from wrapper.match.tolerant_walk import TolerantMatch
from wrapper.model.rules import Field, Records
from wrapper.model.template import TABLES
from wrapper.page.items import GROUP, Item, Run, holder, pieces
from wrapper.page.parse import Document
from wrapper.page.table_grid import is_totals
from wrapper.page.trees import Element
from wrapper.page.visible_text import first_text, is_hidden, text_of
from wrapper.structure.outline import outline_of
from wrapper.structure.rows import find_lists, is_about_other_pages, list_with
from wrapper.values.form import NO_VALUE, Form, is_unlike

MIN_USUAL_CELLS = 1 / 3  # an advert among the rows has fewer of their cells
MIN_ROWS_WITH_TOTALS = 3  # a row of totals sums up two rows or more
SAME_LIST = 0.5  # the likelihood of telling of the subject, from which on unread rows are worth a warning
JUDGED_CELLS = 12  # of a column; if most of these are unlike the known values, the column is another
WHOLE_LIST = ""  # stands in place of a column's name, for a problem of the whole list


class ListReader:
    def __init__(self, records: Records, matcher: Matcher, is_expected: bool) -> None:
        """An expected list must not come back empty or cut without a warning."""
        self.records = records
        self.is_expected = is_expected
        self.columns = [FieldSearch(column, matcher, records.node) for column in records.columns]
        self.nested = [ListReader(inner, matcher, is_expected=False) for inner in records.nested]
        self.usual = [column.name for column in records.columns if column.usual]
        # What has this cell is a row, whatever else it lacks.
        self.title = next((column.name for column in records.columns if _is_title(column)), "")

        self.lineage = matcher.lineage(records.node)
        self.table = next((node for node in self.lineage[1:2] if node.tag in TABLES), None)
        self._is_walked = not (self.table or records.path)  # its rows are found by a walk of the template
        has_row_elements = not records.path and len(self.lineage) > 2 and self.lineage[0].is_element
        self.pattern = RowPattern(self.lineage) if has_row_elements else None

    def read(self, matches: Sequence[Match]) -> ListReading:
        reading, match = self._best_reading(matches)
        first_row = reading.rows[0].item if reading.rows else None
        if self.records.is_own and first_row is not None and is_about_other_pages(first_row):
            return ListReading([])
        if self.records.elsewhere is not None:
            self._add_rows_elsewhere(reading, match)
        if self.is_expected and self._is_walked and reading.rows:
            self._add_odd_rows(reading, match)
        if self.is_expected and self.records.node:
            self._note_unread(reading, match)
        return reading

    def _best_reading(self, matches: Sequence[Match]) -> tuple[ListReading, Match]:
        """A later match serves if the first gave no rows or lost a column, and it gives more cells."""
        match, *later = matches
        reading = self._read(match.found, match)
        is_whole = bool(reading.rows) and not self._empty_columns(reading)
        if is_whole or self.table or not self.is_expected:
            return reading, match
        for other in later:
            again = self._read(other.found, other)
            if _cell_count(again) > _cell_count(reading):
                reading, match = again, other
        return reading, match

    def _read(self, scope: Scope, match: Match) -> ListReading:
        scopes = rows_of(self.records, scope, match.document)
        if not (isinstance(match, TolerantMatch) and scopes and self._is_walked):
            return self._read_rows(scopes, match)
        moved = evidence.moved(match.quality_of(self.records.node), match.restyled)
        if moved.weight <= 0:
            return ListReading([])
        reading = self._read_rows(scopes, match, told=moved.warning)
        reading.problems.insert(0, (WHOLE_LIST, _problem_of(moved)))
        return reading

    def _read_rows(self, scopes: Sequence[Scope], match: Match, told: str = "") -> ListReading:
        """A column has each kind of problem once, and none with the code `told`, which the whole list has."""
        rows = [row for scope in scopes if self._is_a_record(row := self._row(scope, match))]
        problems: dict[tuple[str, str], tuple[str, Problem]] = {}
        for row in rows:
            for name, problem in row.problems():
                if problem.code != told:
                    problems.setdefault((name, problem.code), (name, problem))
        if len(rows) >= MIN_ROWS_WITH_TOTALS and not self.table and is_totals(rows[-1].item):
            rows.pop()
        return ListReading(rows, [*problems.values(), *self._changed_columns(rows, match)])

    def _row(self, scope: Scope, match: Match) -> RowReading:
        cells = {column.field.name: self._cell(column, scope, match) for column in self.columns}
        lists = {reader.records.name: reader._read(scope, match) for reader in self.nested}
        items = scope.items.get(self.records.node)
        return RowReading(cells, lists, items[0] if items else None, scope.data)

    def _cell(self, column: FieldSearch, row: Scope, match: Match) -> Reading:
        if candidate := column.undoubted(row, match):
            return Reading(candidate)
        return decide(column.candidates(row, match), column.field.usual and self.is_expected)

    def _is_a_record(self, row: RowReading) -> bool:
        has_a_cell = any(cell.chosen for cell in row.fields.values())
        if not has_a_cell and not any(inner.rows for inner in row.lists.values()):
            return False
        if self.records.elsewhere is not None and isinstance(row.item, Element) and is_hidden(row.item):
            return False
        if isinstance(row.item, TableRow):
            return True
        filled = [name for name in self.usual if row.fields[name].chosen]
        return self.title in filled or len(filled) >= MIN_USUAL_CELLS * len(self.usual)

    def _empty_columns(self, reading: ListReading) -> list[str]:
        """Return the usual columns that no row has."""
        return [name for name in self.usual if not any(row.fields[name].chosen for row in reading.rows)]

    def like_rows(self, document: Document, read: Sequence[Item]) -> list[Element]:
        return like_rows(self.pattern, document, read) if self.pattern else []

    def _add_rows_elsewhere(self, reading: ListReading, match: Match) -> None:
        """Like rows that no sample explains are read if the finder counts them in, or else reported."""
        read = _items_of(reading)
        more = self._rows_elsewhere(match, read)
        if not more:
            return
        from wrapper.structure.subject import Subject  # it loads numpy

        outline = outline_of(match.document)
        found = list_with(outline, read) if read else next(iter(find_lists(outline)), None)
        starts = {row.start for row in found.rows} if found else set()
        left = []
        for item, row in more.items():
            if outline.start_of(item) in starts:
                reading.rows.append(row)
            else:
                left.append(item)
        reading.rows.sort(key=lambda row: 0 if row.item is None else outline.start_of(row.item))

        if reading.rows and not read:
            reading.problems.append((WHOLE_LIST, Problem("moved", "Its rows were found in another block.")))
        if left and Subject(outline).of(Run(GROUP, left)) >= SAME_LIST:
            message = f"It may be cut short: like rows stand elsewhere too, as {_shown(left[0])} does."
            reading.problems.append((WHOLE_LIST, Problem("unread", message)))
            reading.unread += left

    def _rows_elsewhere(self, match: Match, read: Sequence[Item]) -> dict[Item, RowReading]:
        """Return the records in blocks where no sample had like rows, unless they tell of other pages."""
        scopes = []
        for element in self.like_rows(match.document, read):
            if path_of(element) not in (self.records.elsewhere or ()):
                scopes.append(match.inside(self.lineage[0], element).found.rows[self.records.node][0])
        rows = self._read_rows(scopes, match).rows
        return {row.item: row for row in rows if row.item is not None and not is_about_other_pages(row.item)}

    def _add_odd_rows(self, reading: ListReading, match: Match) -> None:
        """One that the samples did not have is read too, but with a warning."""
        known = [item for node in self.records.odd_rows for item in match.found.at(node)]
        beside = match.unplaced.get(self.lineage[1].id, [])
        odd_rows = []
        for item in (*known, *beside):
            if not isinstance(item, Element) or is_hidden(item):
                continue
            if row := read_odd_row(item, self.columns, match.document):
                odd_rows.append(row)
                if item not in known:
                    problem = Problem("moved", "A row in other markup was read by its looks.")
                    reading.problems.append((WHOLE_LIST, problem))
        if odd_rows:
            order = {element: position for position, element in enumerate(match.document.body.iter())}
            reading.rows += odd_rows
            reading.rows.sort(
                key=lambda row: 0 if row.item is None else order[holder(next(pieces(row.item)))]
            )

    def _changed_columns(self, rows: Sequence[RowReading], match: Match) -> Iterator[tuple[str, Problem]]:
        tables = match.tables[self.table.id] if self.table else []
        for column in self.columns:
            field = column.field
            for problem in _header_problems(column, tables):
                yield field.name, problem
            if self.is_expected and field.usual and field.form and field.form.kind:
                texts = [text for row in rows[:JUDGED_CELLS] for text in row.fields[field.name].values[:1]]
                if _is_another_column(texts, field.form):
                    yield field.name, _problem_of(evidence.UNLIKE)

    def _note_unread(self, reading: ListReading, match: Match) -> None:
        """Add a problem if something like the list's rows or cells was left unread."""
        if self.table:
            table = None if reading.rows else unmatched_table(self.table, match)
            if table is not None:
                _note_rows_left(reading, table, [table])
        elif isinstance(match, TolerantMatch) and not reading.rows:
            reading.unread += self.like_rows(match.document, [])
            reading.problems.append((WHOLE_LIST, Problem("missing", "It was not found on the changed page.")))
        elif (first := unread_row(self.lineage, match, {row.item for row in reading.rows})) is not None:
            block = holder(first).getparent()
            alike = self.like_rows(match.document, _items_of(reading))
            beside = [element for element in alike if block in list(element.iterancestors())]
            _note_rows_left(reading, first, beside or [first])
        elif reading.rows:
            self._note_unread_cells(reading, match)

    def _note_unread_cells(self, reading: ListReading, match: Match) -> None:
        empty_columns = self._empty_columns(reading)
        if not empty_columns:
            return
        unplaced = [item for node in self.lineage[0].walk() for item in match.unplaced.get(node.id, ())]
        if len(list(filter(first_text, unplaced))) >= len(reading.rows):
            problem = Problem("unread", "It is empty in every row, but the rows hold unread text.")
            reading.problems += [(name, problem) for name in empty_columns]


def _is_title(column: Field) -> bool:
    if not column.usual or column.form is None or column.form.is_telling:
        return False
    return not any(locator.attribute for locator in column.locators)


def _items_of(reading: ListReading) -> list[Item]:
    return [row.item for row in reading.rows if row.item is not None]


def _cell_count(reading: ListReading) -> int:
    return len([cell for row in reading.rows for cell in row.fields.values() if cell.chosen])


def _problem_of(piece: Evidence) -> Problem:
    return Problem(piece.warning, piece.says)


def _shown(item: Item) -> str:
    return repr(text_of(item)[:SHOWN_CHARS])


def _note_rows_left(reading: ListReading, first: Item, rows: Sequence[Item]) -> None:
    reading.unread += rows
    state = "It may be cut short" if reading.rows else "It is empty"
    reading.problems.append(
        (WHOLE_LIST, Problem("unread", f"{state}: its place also holds {_shown(first)}."))
    )


def _header_problems(column: FieldSearch, tables: Sequence[TableMatch]) -> Iterator[Problem]:
    places = {place.column for place in column.places}
    if any(places & table.reworded for table in tables):
        yield _problem_of(evidence.REWORDED_HEADER)
    if not column.field.usual:
        return
    for table in tables:
        if table.unknown and table.rows and all(places.isdisjoint(row.cells) for row in table.rows):
            yield Problem("unread", f"Its header is gone, and {table.unknown[0]!r} is new.")
            return


def _is_another_column(texts: Sequence[str], form: Form) -> bool:
    """Return whether all cells are unlike the known values, or most are and say more than "n/a"."""
    unlike = [text for text in texts if is_unlike(text, form)]
    if unlike and len(unlike) == len(texts):
        return True
    telling = [text for text in unlike if not NO_VALUE.fullmatch(text)]
    return len(telling) > max(1, len(texts) / 2)
