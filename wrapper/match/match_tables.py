"""Finding the template's tables on a page by their headers, and each column by its own."""

import re
from collections.abc import Iterable, Iterator, Sequence
from operator import attrgetter
from typing import NamedTuple

from wrapper.model.template import ROW_HEADING, TABLE, TRANSPOSED_TABLE, Node
from wrapper.page.items import GROUP, Item, Run
from wrapper.page.labels import label_of
from wrapper.page.parse import Document
from wrapper.page.spelling import letters, plain
from wrapper.page.table_grid import Grid
from wrapper.page.trees import Element
from wrapper.similarity import overlap, sequence_similarity

SAME_TABLE = 0.6  # the overlap of two headers; with less, it is another table
SAME_HEADER = 0.75  # how alike a reworded header is spelled
MIN_REWORDED_CHARS = 3  # shorter headers are alike by chance
NUMBERED_COLUMN = re.compile(r"#\d+")  # the key that a `Grid` gives to a column with no header
ANY_HEADER = "*"  # stands for a header that was another on each sample


class TableRow(Run):
    """One row of a table, with its cells by the id of their column's place."""

    __slots__ = ("cells", "is_short")

    def __init__(self, cells: dict[int, Element], items: list[Item], is_short: bool) -> None:
        super().__init__(GROUP, items)
        self.cells = cells
        self.is_short = is_short


class TableMatch(NamedTuple):
    grid: Grid
    rows: list[TableRow]
    reworded: set[int]  # the columns whose header is spelled otherwise now
    unknown: list[str]  # the headers that the template lacks


def columns_of(table: Node) -> list[Node]:
    return [column for column in table.children[0].children if column.header != ROW_HEADING]


def header_set(keys: Iterable[str]) -> frozenset[str]:
    """Return the named columns, spelled so that case, spaces and a sorting arrow make no difference."""
    named = (key for key in keys if key != ANY_HEADER and not NUMBERED_COLUMN.fullmatch(key))
    return frozenset(map(letters, named))


def heading_of(grid: Grid) -> str:
    return "" if grid.heading is None else label_of(grid.heading)


class _Fit(NamedTuple):
    score: float
    table: Node
    grid: Grid


def match_tables(tables: Sequence[Node], document: Document) -> dict[int, list[TableMatch]]:
    """Return for each table of the template the page's tables that fit it best, in the page's order.

    A table of the page goes to the place whose header is most like its own. So a look-alike that the
    samples had is never read in place of a table that is missing.
    """
    if not tables:
        return {}
    headers = {table.id: header_set(column.header for column in columns_of(table)) for table in tables}
    fits: dict[int, list[_Fit]] = {table.id: [] for table in tables}
    for element in document.body.iter("table"):
        best = max(_fits_of(element, tables, headers), key=attrgetter("score"), default=None)
        if best and best.score >= SAME_TABLE:
            fits[best.table.id].append(best)

    matches = {}
    for number, found in fits.items():
        top_score = max((fit.score for fit in found), default=0)
        matches[number] = [laid(fit.grid, fit.table) for fit in found if fit.score == top_score]
    return matches


def _fits_of(element: Element, tables: Sequence[Node], headers: dict[int, frozenset[str]]) -> Iterator[_Fit]:
    for tag in (TABLE, TRANSPOSED_TABLE):
        places = [table for table in tables if table.tag == tag]
        if not places:
            continue
        grid = Grid(element, transposed=tag == TRANSPOSED_TABLE)
        if grid.header:
            yield from (_Fit(_header_score(grid, table, headers[table.id]), table, grid) for table in places)


def _header_score(grid: Grid, table: Node, known: frozenset[str]) -> float:
    found = header_set(grid.keys)
    one_has_the_other = known <= found or found <= known
    needs_its_heading = table.label and (table.keyed or not one_has_the_other)
    if needs_its_heading and heading_of(grid) != table.label:
        return 0
    score = overlap(known, found)
    if known < found and len(found) <= len(columns_of(table)):  # the others are headers that vary
        return max(score, SAME_TABLE)
    return score


def laid(grid: Grid, table: Node) -> TableMatch:
    """Return the grid's rows, with each cell under the place of its column."""
    columns = columns_of(table)
    positions, reworded = assign_columns([column.header for column in columns], grid.keys)
    heading_places = [place for place in table.children[0].children if place.header == ROW_HEADING]
    rows = []
    for row in grid.rows:
        cells = {}
        for number, position in positions.items():
            if (cell := row.cells[position]) is not None:
                cells[columns[number].id] = cell
        heading = grid.heading if row.heading is None else row.heading
        if heading_places and heading is not None:
            cells[heading_places[0].id] = heading
        items: list[Item] = [cell for cell in row.cells if cell is not None]
        if items:
            rows.append(TableRow(cells, items, row.is_short))
    unknown = [
        path for position, path in enumerate(grid.header) if path and position not in positions.values()
    ]
    return TableMatch(grid, rows, {columns[number].id for number in reworded}, unknown)


def assign_columns(known: Sequence[str], found: Sequence[str]) -> tuple[dict[int, int], set[int]]:
    """Return for each known header its position among those found, and which of them were reworded.

    >>> assign_columns(["Team", "Won", "Points"], ["Team", "Drawn", "Points total", "won"])
    ({0: 0, 1: 3, 2: 2}, {2})
    """
    positions: dict[int, int] = {}
    free = dict(enumerate(found))
    for spelled in (plain, letters):
        first_with = {spelled(header): position for position, header in reversed(free.items())}
        for number, header in enumerate(known):
            if number not in positions and spelled(header) in first_with:
                positions[number] = first_with.pop(spelled(header))
                del free[positions[number]]

    reworded = set()
    for number, header in enumerate(known):
        if number in positions:
            continue
        if header == ANY_HEADER:
            following = positions.get(number - 1, -1) + 1
            alike = [following] if following in free else []
        else:
            alike = [position for position, other in free.items() if _is_reworded(header, other)]
        if len(alike) != 1:
            continue
        positions[number] = alike[0]
        del free[alike[0]]
        if header != ANY_HEADER:
            reworded.add(number)
    return positions, reworded


def _is_reworded(old: str, new: str) -> bool:
    """A header with other numbers, such as another year, is another column."""
    old, new = letters(old), letters(new)
    if re.findall(r"\d+", old) != re.findall(r"\d+", new):
        return False
    if min(len(old), len(new)) < MIN_REWORDED_CHARS:
        return False
    if new.startswith(old) or old.startswith(new):
        return True
    return sequence_similarity(old, new) >= SAME_HEADER
