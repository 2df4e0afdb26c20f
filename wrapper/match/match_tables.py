"""Finding the template's tables on a page by their headers, and each column by its own."""

import re
from collections.abc import Iterable, Sequence
from typing import NamedTuple

from rapidfuzz import fuzz

from wrapper.match.features import overlap
from wrapper.model.template import ROW_HEADING, TRANSPOSED_TABLE, Node
from wrapper.page.items import GROUP, Item, Run
from wrapper.page.labels import label_of
from wrapper.page.parse import Document
from wrapper.page.spelling import letters, plain
from wrapper.page.table_grid import Grid
from wrapper.page.trees import Element

SAME_TABLE = 0.6  # the overlap of two headers; with less, it is another table
SAME_HEADER = 75  # out of 100: how alike a reworded header is spelled
ANY_HEADER = "*"  # stands for a header that was another on each sample


class TableRow(Run):
    """One row of a table, with its cells by the id of their column's place."""

    __slots__ = ("cells", "is_short")

    def __init__(self, cells: dict[int, Element], own: list[Item], is_short: bool) -> None:
        super().__init__(GROUP, own)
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
    """The named columns, spelled so that case, spaces and a sorting arrow make no difference."""
    return frozenset(letters(key) for key in keys if key != ANY_HEADER and not re.fullmatch(r"#\d+", key))


def heading_of(grid: Grid) -> str:
    return "" if grid.heading is None else label_of(grid.heading)


def match_tables(tables: Sequence[Node], document: Document) -> dict[int, list[TableMatch]]:
    """For each table of the template, the page's tables that fit it best, in the page's order.

    A table of the page goes to the place whose header is most like its own. So a look-alike that the
    samples had is never read in place of a table that is missing.
    """
    known = {table.id: header_set(column.header for column in columns_of(table)) for table in tables}
    offers: dict[int, list[tuple[float, Grid]]] = {table.id: [] for table in tables}
    directions = sorted({table.tag == TRANSPOSED_TABLE for table in tables})
    for element in document.body.iter("table"):
        scored = [
            (_header_score(grid, table, known[table.id]), table.id, grid)
            for grid in (Grid(element, transposed) for transposed in directions)
            for table in tables
            if grid.transposed == (table.tag == TRANSPOSED_TABLE) and grid.header
        ]
        score, number, grid = max(scored, key=lambda each: each[0], default=(0, 0, None))
        if grid is not None and score >= SAME_TABLE:
            offers[number].append((score, grid))
    matches = {}
    for table in tables:
        best = max((score for score, _ in offers[table.id]), default=0)
        matches[table.id] = [laid(grid, table) for score, grid in offers[table.id] if score == best]
    return matches


def _header_score(grid: Grid, table: Node, known: frozenset[str]) -> float:
    found = header_set(grid.keys)
    score = overlap(known, found)
    if known < found and len(found) <= len(columns_of(table)):  # the others are headers that vary
        score = max(score, SAME_TABLE)
    if table.label and (table.keyed or not (known <= found or found <= known)):
        return score * (heading_of(grid) == table.label)
    return score


def laid(grid: Grid, table: Node) -> TableMatch:
    columns = columns_of(table)
    positions, reworded = assign_columns([column.header for column in columns], grid.keys)
    heading = next((each.id for each in table.children[0].children if each.header == ROW_HEADING), None)
    rows = []
    for row in grid.rows:
        cells = {
            columns[own].id: cell for own, at in positions.items() if (cell := row.cells[at]) is not None
        }
        above = grid.heading if row.heading is None else row.heading
        if heading is not None and above is not None:
            cells[heading] = above
        if own_cells := [cell for cell in row.cells if cell is not None]:
            rows.append(TableRow(cells, [*own_cells], row.is_short))
    unknown = [path for at, path in enumerate(grid.header) if path and at not in positions.values()]
    return TableMatch(grid, rows, {columns[own].id for own in reworded}, unknown)


def assign_columns(known: Sequence[str], found: Sequence[str]) -> tuple[dict[int, int], set[int]]:
    """For each known header its position among those found, and which of them were reworded.

    >>> assign_columns(["Team", "Won", "Points"], ["Team", "Drawn", "Points total", "won"])
    ({0: 0, 1: 3, 2: 2}, {2})
    """
    positions: dict[int, int] = {}
    free = dict(enumerate(found))
    for spelled in (plain, letters):
        spellings = {spelled(key): at for at, key in reversed(free.items())}
        for own, key in enumerate(known):
            if own not in positions and (at := spellings.pop(spelled(key), None)) is not None:
                positions[own] = at
                del free[at]
    reworded = set()
    for own, key in enumerate(known):
        if own in positions:
            continue
        if key == ANY_HEADER:
            alike = [at for at in [positions.get(own - 1, -1) + 1] if at in free]
        else:
            alike = [at for at, other in free.items() if _is_reworded(letters(key), letters(other))]
        if len(alike) == 1:
            positions[own] = alike[0]
            del free[alike[0]]
            reworded |= {own} if key != ANY_HEADER else set()
    return positions, reworded


def _is_reworded(old: str, new: str) -> bool:
    """A header with other numbers, such as another year, is another column."""
    if re.findall(r"\d+", old) != re.findall(r"\d+", new) or min(len(old), len(new)) < 3:
        return False
    return new.startswith(old) or old.startswith(new) or fuzz.ratio(old, new) >= SAME_HEADER
