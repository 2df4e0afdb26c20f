"""A table as a grid: its spans resolved, and a header path for each column.

Records, pairs, names and Markdown all read tables through this module.
"""

import re
from collections import Counter
from collections.abc import Iterator
from functools import cached_property
from itertools import islice
from typing import NamedTuple

from wrapper.page.items import HEADINGS, Item
from wrapper.page.labels import MAX_LABEL_CHARS, has_letter
from wrapper.page.reading_order import texts_beside
from wrapper.page.spelling import plain
from wrapper.page.trees import Element
from wrapper.page.visible_text import NOT_READ, first_text, is_hidden, text_of

MAX_COLSPAN = 50  # colspan="100" means "to the end"
MAX_SLOTS_A_CELL = 20  # a table whose spans and gaps outnumber its cells by more is no grid
MAX_HEADER_ROWS = 4
MAX_HEADER_CHARS = 2 * MAX_LABEL_CHARS
HEADING_DISTANCE = 3  # texts; a note or a few tabs may stand between a table and its heading
SPAN = re.compile(r"\s*\+?([0-9]{1,5})")
TOTALS = re.compile(
    r"(?i)\W*(?:(?:\w+ )?(?:sub)?totals?|totaux|totale|totaal|summe|gesamt|итого|всего|razem"
    r"|[合总總小][计計]|합계)\W*"
)
SECTIONS = {"thead": 0, "tfoot": 2}  # a browser draws them first and last, wherever they stand
PATH_SEPARATOR = " / "

Line = list[Element | None]


class GridRow(NamedTuple):
    cells: Line  # by column; a cell that spans columns stands in the first of them only
    heading: Element | None  # the row across the whole table that this one stands under
    is_short: bool  # it lacks cells, so those that it has may stand under the wrong header


class Grid:
    """With `transposed`, the header is the first column and each further column is a row.

    A footer and a last row of totals are no rows of data, and count only `with_footer`.
    """

    def __init__(self, table: Element, transposed: bool = False, with_footer: bool = False) -> None:
        self.with_footer = with_footer
        self.table = table
        self.transposed = transposed
        rows = list(_parts(table, ("tr",)))
        self.row_elements = sorted(rows, key=lambda row: SECTIONS.get(_section_of(row), 1))

    @cached_property
    def slots(self) -> list[Line]:
        """The cell that covers each position, by the HTML table model. Empty if the table is no grid."""
        cells = [_shown(list(_parts(row, ("td", "th")))) for row in self.row_elements]
        room = MAX_SLOTS_A_CELL * sum(map(len, cells))
        lines: list[Line] = []
        reaching: dict[int, tuple[Element, int]] = {}  # by column, a cell from above and its last row
        for number, (row, row_cells) in enumerate(zip(self.row_elements, cells)):
            if reaching:  # no cell reaches out of its <thead> or <tbody>
                goes_on = row.getparent() is self.row_elements[number - 1].getparent()
                reaching = {at: span for at, span in reaching.items() if goes_on and span[1] >= number}
            line: Line = []
            for cell in row_cells:
                while len(line) in reaching:
                    line.append(reaching[len(line)][0])
                across, down = min(span_of(cell, "colspan") or 1, MAX_COLSPAN), span_of(cell, "rowspan")
                if down != 1:
                    last = number + down - 1 if down else len(cells)
                    reaching.update(dict.fromkeys(range(len(line), len(line) + across), (cell, last)))
                line += [cell] * across
            if reaching:
                line += [reaching.get(at, (None,))[0] for at in range(len(line), max(reaching) + 1)]
            lines.append(line)
            if len(line) * len(cells) > room:
                return []
        width = max(map(len, lines), default=0)
        return [line + [None] * (width - len(line)) for line in lines]

    @cached_property
    def _lines(self) -> list[Line]:
        lines = [line for row, line in zip(self.row_elements, self.slots) if line and not is_hidden(row)]
        if not self.with_footer:
            above_footer = [line for line in lines if _section_of(line[0]) != "tfoot"]
            lines = above_footer or lines
        if self.transposed:
            return list(map(list, zip(*(line for line in lines if not _is_one_cell(line)))))
        # A title that spans more columns than the table has makes none.
        width = max((len(line) - line.count(None) for line in lines if not _is_one_cell(line)), default=1)
        return [line[:width] for line in lines]

    @cached_property
    def _header_lines(self) -> range:
        """The first rows of <th> or of <thead>, or else the first row, below any title."""
        lines = self._lines
        start = next((at for at, line in enumerate(lines) if not _is_one_cell(line)), len(lines))
        end = min(start + 1, len(lines))
        first_lines = [] if self.transposed else lines[: start + MAX_HEADER_ROWS + 1]
        in_head = sum(_section_of(line[0]) == "thead" for line in first_lines)
        if start < in_head < len(lines):
            return range(start, in_head)
        while end < min(len(lines) - 1, start + MAX_HEADER_ROWS) and not _is_one_cell(lines[end]):
            above = [cell for cell in lines[end - 1] if cell is not None]
            divides = len(set(above)) < len(above) and (
                not set(above).isdisjoint(lines[end]) or _is_worded(lines[end]) > _is_worded(lines[end + 1])
            )
            if not (divides or (self._is_marked(lines[start]) and self._is_marked(lines[end]))):
                break
            end += 1
        return range(start, end)

    def _is_marked(self, line: Line) -> bool:
        present = [cell for cell in line if cell is not None]
        cells = [cell for cell in present if cell.tag == "th" or first_text(cell)]
        if cells and not self.transposed and next(cells[0].iterancestors("thead", "table")).tag == "thead":
            return True
        return bool(cells) and all(cell.tag == "th" for cell in cells)

    @property
    def has_marked_header(self) -> bool:
        return bool(self.header) and self._is_marked(self._lines[self._header_lines[0]])

    @cached_property
    def header_cells(self) -> list[list[Element]]:
        """The cells above each column, from the top."""
        columns = zip(*(self._lines[at] for at in self._header_lines))
        return [[cell for cell in dict.fromkeys(column) if cell is not None] for column in columns]

    @cached_property
    def header(self) -> list[str]:
        """Each column's header path, such as "2024 / Q1". Empty if the first row can't be a header."""
        cells = {cell for column in self.header_cells for cell in column}
        if len(cells) < 2:
            return []
        texts = {cell: text_of(cell) for cell in cells}
        if sum(map(bool, texts.values())) < 2 or max(map(len, texts.values())) > MAX_HEADER_CHARS:
            return []
        paths = (dict.fromkeys(filter(None, map(texts.get, column))) for column in self.header_cells)
        return list(map(PATH_SEPARATOR.join, paths))

    @cached_property
    def keys(self) -> list[str]:
        """The header, with a number on each path that is empty or repeated: "Team", "Team #2", "#1"."""
        seen: Counter[str] = Counter()
        keys = []
        for path in self.header:
            seen[path] += 1
            keys.append(path if path and seen[path] == 1 else f"{path} #{seen[path]}".strip())
        return keys

    @cached_property
    def rows(self) -> list[GridRow]:
        """The rows of data. A row that is one cell heads those below it, and a repeated header is no row."""
        rows, heading = [], None
        width = max((at + 1 for at, cells in enumerate(self.header_cells) if cells), default=0)
        header = [self._lines[at] for at in self._header_lines]
        for line in self._lines[self._header_lines.stop :]:
            if _is_one_cell(line):
                heading = line[0] if line[0] is not None and first_text(line[0]) else heading
            elif not any(_reads_alike(line, header_line) for header_line in header):
                cells = [None if cell is before else cell for before, cell in zip([None, *line], line)]
                rows.append(GridRow(cells, heading, line[width - 1] is None))
        if self.with_footer or len(rows) < 3 or self.transposed:
            return rows
        return [row for row in rows if not is_totals(row.cells[0])]

    @property
    def full_width_rows(self) -> int:
        """How many rows below the header are one cell with text."""
        lines = self._lines[self._header_lines.stop :]
        return sum(_is_one_cell(line) and line[0] is not None and bool(first_text(line[0])) for line in lines)

    @cached_property
    def heading(self) -> Element | None:
        """The table's caption, its title row, or the heading that stands shortly before it."""
        titles = [self.table.find("caption"), *(line[0] for line in self._lines[: self._header_lines.start])]
        for title in titles:
            if title is not None and first_text(title):
                return title
        for text, _ in islice(texts_beside(self.table, backwards=True), HEADING_DISTANCE):
            around = list(islice(text.owner.iterancestors(), 3))
            if not text.is_tail:
                around.insert(0, text.owner)
            if (
                heading := next((element for element in around if element.tag in HEADINGS), None)
            ) is not None:
                return heading
        return None


def _parts(outer: Element, tags: tuple[str, ...]) -> Iterator[Element]:
    """Rows or cells, through <tbody> and through the <form> or <font> that old pages put between."""
    pending = outer[::-1]
    while pending:
        element = pending.pop()
        if element.tag in tags:
            yield element
        elif element.tag not in ("table", "tr", "td", "th") and element.tag not in NOT_READ:
            pending += element[::-1]


def _section_of(part: Element | None) -> str:
    """Whether a row or cell lies in the <thead>, in the <tfoot>, or in neither."""
    return "" if part is None else str(next(part.iterancestors("thead", "tfoot", "table"), part).tag)


def _shown(cells: list[Element]) -> list[Element]:
    return [cell for cell in cells if not is_hidden(cell)]


def is_totals(row: Item | None) -> bool:
    return row is not None and bool(TOTALS.fullmatch(first_text(row)[:MAX_LABEL_CHARS]))


def span_of(cell: Element, name: str) -> int:
    """The HTML standard reads the digits at its start, so "2;" is 2."""
    digits = SPAN.match(cell.get(name) or "")
    return int(digits[1]) if digits else 1


def _is_worded(line: Line) -> bool:
    starts = [first_text(cell) for cell in line if cell is not None]
    texts = list(filter(None, starts))
    return len(texts) > 1 and all(map(has_letter, texts))


def _is_one_cell(line: Line) -> bool:
    if len(line) == 2:  # a second cell that is absent is a missing value
        return line[0] is line[1]
    return all(cell is None or cell is line[0] for cell in line)


def _reads_alike(line: Line, header: Line) -> bool:
    return all(
        plain("" if one is None else first_text(one)) == plain("" if other is None else first_text(other))
        for one, other in zip(line, header)
    )
