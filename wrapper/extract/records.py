"""Reading a list of records: each cell is decided, and then the list is checked as a whole."""

from collections.abc import Iterator, Sequence

from wrapper.extract import evidence
from wrapper.extract.candidates import FieldLocator
from wrapper.extract.decide import decide
from wrapper.extract.locate import rows_of
from wrapper.extract.odd_rows import read_odd_row
from wrapper.extract.reading import ListReading, Problem, Reading, RowReading
from wrapper.match.exact_walk import Match, Matcher, Scope
from wrapper.match.features import marks_of, overlap, shape_of
from wrapper.match.gather_rows import RowPattern, path_of, without_copies
from wrapper.match.match_tables import TableRow
from wrapper.match.tolerant_walk import TolerantMatch
from wrapper.model.rules import Records
from wrapper.model.template import TABLES, Node
from wrapper.page.items import GROUP, Item, Run, holder, pieces
from wrapper.page.parse import Document
from wrapper.page.table_grid import is_totals
from wrapper.page.trees import Element
from wrapper.page.visible_text import first_text, is_hidden, text_of
from wrapper.structure.outline import outline_of
from wrapper.structure.rows import find_lists, is_about_other_pages, list_with
from wrapper.values.form import NO_VALUE, is_unlike

MIN_USUAL_CELLS = 1 / 3  # an advert among the rows has fewer of their cells
LIKE_A_ROW = 0.6  # the overlap of what lies inside; an advert or a pager among the rows has less
SAME_LIST = 0.5  # the likelihood of telling of the subject, from which on unread rows are worth a warning
JUDGED_CELLS = 12  # of a column; if most of these are unlike the known values, the column is another
MAX_SEARCHED = 200  # elements of an unplaced block, for rows inside it


class ListReader:
    def __init__(self, records: Records, matcher: Matcher, is_expected: bool) -> None:
        """An expected list must not come back empty or cut without a warning."""
        self.records = records
        self.is_expected = is_expected
        self.columns = [FieldLocator(column, matcher, records.node) for column in records.columns]
        self.nested = [ListReader(inner, matcher, False) for inner in records.nested]
        self.usual = [column.name for column in records.columns if column.usual]
        worded = [
            each
            for each in records.columns
            if each.usual
            and each.form
            and each.form.kind in ("", "words")
            and not any(own.attribute for own in each.locators)
        ]
        self.title = worded[0].name if worded else ""  # what has this cell is a row, whatever else it lacks
        self.lineage = matcher.lineage(records.node)
        is_listed = (
            records.node and not records.path and len(self.lineage) > 2 and self.lineage[0].tag[0] != "#"
        )
        self.pattern = RowPattern(self.lineage) if is_listed else None
        self.table = next((node for node in self.lineage[1:2] if node.tag in TABLES), None)

    def read(self, matches: Sequence[Match]) -> ListReading:
        """A later match serves if the first gave no rows or lost a column, and it gives more."""
        match, *later = matches
        reading = self._read(match.found, match)
        is_whole = bool(reading.rows) and all(self._filled(reading, name) for name in self.usual)
        for other in () if is_whole or self.table or not self.is_expected else later:
            again = self._read(other.found, other)
            if _cell_count(again) > _cell_count(reading):
                reading, match = again, other
        if (
            self.records.is_own
            and reading.rows
            and (first := reading.rows[0].item) is not None
            and is_about_other_pages(first)
        ):
            return ListReading([])
        if self.records.elsewhere is not None:
            self._add_rows_elsewhere(reading, match)
        if self.is_expected and reading.rows and not (self.table or self.records.path):
            self._add_odd_rows(reading, match)
        if self.is_expected and self.records.node:
            reading.problems += self._unread(reading, match)
        return reading

    def _read(self, scope: Scope, match: Match) -> ListReading:
        scopes = rows_of(self.records, scope, match.document)
        problems: dict[tuple[str, str], Problem] = {}
        if isinstance(match, TolerantMatch) and scopes and not (self.table or self.records.path):
            moved = evidence.moved(match.quality_of(self.records.node), match.scorer.restyled)
            if moved.weight <= 0:
                return ListReading([])
            problems["", moved.warning] = Problem(moved.warning, moved.says)
        return self._read_rows(scopes, match, problems)

    def _read_rows(
        self, scopes: Sequence[Scope], match: Match, problems: dict[tuple[str, str], Problem]
    ) -> ListReading:
        rows = []
        for each in scopes:
            cells = {column.field.name: self._cell(column, each, match) for column in self.columns}
            inner = {reader.records.name: reader._read(each, match) for reader in self.nested}
            row = RowReading(cells, inner, each.items.get(self.records.node, [None])[0], each.data)
            if self._is_a_record(row):
                rows.append(row)
                for name, problem in row.problems():
                    if ("", problem.code) not in problems:
                        problems.setdefault((name, problem.code), problem)
        if len(rows) > 2 and not self.table and is_totals(rows[-1].item):
            rows.pop()
        reading = ListReading(rows, [(name, problem) for (name, _), problem in problems.items()])
        reading.problems += self._changed_columns(reading, match)
        return reading

    def _cell(self, column: FieldLocator, row: Scope, match: Match) -> Reading:
        if candidate := column.undoubted(row, match):
            return Reading(candidate)
        return decide(column.candidates(row, match), column.field.usual and self.is_expected)

    def like_rows(self, document: Document, read: Sequence[Item]) -> list[Element]:
        """What is built like a row anywhere on the page, and is neither read nor around or inside what is."""
        if self.pattern is None or not (self.pattern.is_distinct or self.pattern.parent_names):
            return []
        own = {each for each in read if isinstance(each, Element)}
        tag = self.pattern.row.tag
        inside = {inner for row in own for inner in row.iter(tag)}
        others = [each for each in document.body.iter(tag) if each not in inside and self.pattern.fits(each)]
        others = list(filter(without_copies(others, own).__contains__, others))
        around = {outer for each in own for outer in each.iterancestors()} if others else set()
        return [
            each
            for each in others
            if each not in around
            and not any(outer in own or is_hidden(outer) for outer in (each, *each.iterancestors()))
        ]

    def _add_rows_elsewhere(self, reading: ListReading, match: Match) -> None:
        """Like rows that no sample explains are read if the finder of lists counts them in, and else
        reported.
        """
        read = [row.item for row in reading.rows if row.item is not None]
        known = self.records.elsewhere or ()
        others = [each for each in self.like_rows(match.document, read) if path_of(each) not in known]
        scopes = [match.inside(self.lineage[0], each).found.rows[self.records.node][0] for each in others]
        more = [
            row
            for row in self._read_rows(scopes, match, {}).rows
            if row.item is not None and not is_about_other_pages(row.item)
        ]
        if not more:
            return
        from wrapper.structure.subject import Subject  # it loads numpy

        outline = outline_of(match.document)
        found = list_with(outline, read) if read else next(iter(find_lists(outline)), None)
        starts = {row.start for row in found.rows} if found else set()
        reading.rows += (row for row in more if row.item is not None and outline.start_of(row.item) in starts)
        reading.rows.sort(key=lambda row: 0 if row.item is None else outline.start_of(row.item))
        if reading.rows and not read:
            reading.problems.append(("", Problem("moved", "Its rows were found in another block.")))
        left = [row.item for row in more if row.item is not None and outline.start_of(row.item) not in starts]
        if left and Subject(outline).of(Run(GROUP, left)) >= SAME_LIST:
            message = (
                f"It may be cut short: like rows stand elsewhere too, as {text_of(left[0])[:60]!r} does."
            )
            reading.problems.append(("", Problem("unread", message)))
            reading.unread += left

    def _add_odd_rows(self, reading: ListReading, match: Match) -> None:
        """One that the samples did not have is read too, but with a warning."""
        known = [item for node in self.records.odd_rows for item in match.found.at(node)]
        beside = match.unplaced.get(self.lineage[1].id, [])
        count = len(reading.rows)
        for item in (each for each in (*known, *beside) if isinstance(each, Element) and not is_hidden(each)):
            if row := read_odd_row(item, self.columns, match.document):
                reading.rows.append(row)
                if item not in known:
                    reading.problems.append(
                        ("", Problem("moved", "A row in other markup was read by its looks."))
                    )
        if len(reading.rows) > count:
            order = {element: at for at, element in enumerate(match.document.body.iter())}
            reading.rows.sort(
                key=lambda row: 0 if row.item is None else order[holder(next(pieces(row.item)))]
            )

    def _is_a_record(self, row: RowReading) -> bool:
        if not (
            any(each.chosen for each in row.fields.values()) or any(each.rows for each in row.lists.values())
        ):
            return False
        if isinstance(row.item, Element) and is_hidden(row.item) and self.records.elsewhere is not None:
            return False
        filled = [name for name in self.usual if row.fields[name].chosen]
        return (
            isinstance(row.item, TableRow)
            or self.title in filled
            or len(filled) >= MIN_USUAL_CELLS * len(self.usual)
        )

    def _filled(self, reading: ListReading, name: str) -> bool:
        return any(row.fields[name].chosen for row in reading.rows)

    def _changed_columns(self, reading: ListReading, match: Match) -> Iterator[tuple[str, Problem]]:
        tables = match.tables[self.table.id] if self.table else []
        for column in self.columns:
            name, form = column.field.name, column.field.form
            own = {place.column for place in column.places}
            if any(own & table.reworded for table in tables):
                yield name, Problem(evidence.REWORDED_HEADER.warning, evidence.REWORDED_HEADER.says)
            for table in tables:
                if (
                    column.field.usual
                    and table.unknown
                    and table.rows
                    and not any(own & row.cells.keys() for row in table.rows)
                ):
                    yield name, Problem("unread", f"Its header is gone, and {table.unknown[0]!r} is new.")
                    break
            if form and form.kind and column.field.usual and self.is_expected:
                texts = [text for row in reading.rows[:JUDGED_CELLS] for text in row.fields[name].values[:1]]
                if 2 * sum(is_unlike(text, form) and not NO_VALUE.fullmatch(text) for text in texts) > max(
                    len(texts), 2
                ) or (texts and all(is_unlike(text, form) for text in texts)):
                    yield name, Problem(evidence.UNLIKE.warning, evidence.UNLIKE.says)

    def _unread(self, reading: ListReading, match: Match) -> Iterator[tuple[str, Problem]]:
        if self.table:
            unread = None if reading.rows else _unmatched_table(self.table, match)
        elif isinstance(match, TolerantMatch) and not reading.rows:
            reading.unread += self.like_rows(match.document, [])
            yield "", Problem("missing", "It was not found on the changed page.")
            return
        else:
            unread = _unread_row(self.lineage, match, {row.item for row in reading.rows})
        if unread is not None:
            beside = (
                []
                if self.table
                else self.like_rows(
                    match.document, [row.item for row in reading.rows if row.item is not None]
                )
            )
            reading.unread += [
                each for each in beside if holder(unread).getparent() in list(each.iterancestors())
            ] or [unread]
            state = "It may be cut short" if reading.rows else "It is empty"
            yield "", Problem("unread", f"{state}: its place also holds {text_of(unread)[:60]!r}.")
        elif reading.rows and not self.table:
            for name in (name for name in self.usual if not self._filled(reading, name)):
                inside = (match.unplaced.get(node.id, ()) for node in self.lineage[0].walk())
                if sum(bool(first_text(item)) for items in inside for item in items) >= len(reading.rows):
                    yield name, Problem("unread", "It is empty in every row, but the rows hold unread text.")


def _cell_count(reading: ListReading) -> int:
    return sum(cell.chosen is not None for row in reading.rows for cell in row.fields.values())


def _unmatched_table(table: Node, match: Match) -> Item | None:
    """A table that is marked up like this one, and as wide, but has a header that the template lacks."""
    taken = {each.grid.table for matches in match.tables.values() for each in matches}
    for element in match.document.body.iter("table"):
        row = element.find(".//tr")
        is_as_wide = row is not None and len(row) == len(table.children[0].children) - 1
        is_alike = marks_of(element).issuperset(table.marks) and (table.marks or is_as_wide)
        if is_alike and element not in taken and first_text(element):
            return element
    return None


def _unread_row(lineage: Sequence[Node], match: Match, read: set[Item | None]) -> Item | None:
    """Something built like a row, which the walk found no place for in or around the list."""
    row = lineage[0].children[0] if lineage[0].tag == GROUP else lineage[0]
    is_empty = not read
    shape, marks = frozenset(row.shape), frozenset(() if row.marks_optional else row.marks)
    around = [node for node in lineage[1:] if node.id in match.seen][: 1 if is_empty else 3]
    for node in (*around, *lineage[0].walk()):
        for item in match.unplaced.get(node.id, ()):
            if not isinstance(item, Element) or item in read or is_hidden(item):
                continue
            is_sibling = node is lineage[1]
            for index, inner in enumerate(item.iter()):
                if index > MAX_SEARCHED:
                    break
                if not first_text(inner) or (inner.tag != row.tag and not (is_sibling and inner is item)):
                    continue
                if marks and marks <= marks_of(inner):
                    return inner
                is_telling = len(shape) > 2 or (is_empty and not marks)
                if is_telling and overlap(shape, shape_of(inner)) >= LIKE_A_ROW:
                    return inner
    return None
