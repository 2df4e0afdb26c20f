"""Making an HTML table into what a Markdown table can hold: a full grid of one-line cells."""

from lxml import etree

from wrapper.page.items import BLOCKS
from wrapper.page.parse import writable
from wrapper.page.table_grid import Grid
from wrapper.page.trees import Element

MAX_CELL_BLOCKS = 12  # a table with more in one cell lays out the page
INSIDE_CELLS = BLOCKS - {"thead", "tbody", "tfoot", "tr", "td", "th"}


def settle_table(table: Element) -> None:
    """A table that only lays things out becomes blocks."""
    grid = Grid(table, with_footer=True)
    rows = grid.row_elements
    flat = [cell for row in rows for cell in row.iterchildren("td", "th")]
    if not grid.slots or max(map(len, rows)) < 2 or _lays_out(table, flat):
        for part in (table, *table.iterchildren("tbody", "thead", "tfoot", "caption"), *rows, *flat):
            part.tag = "div"
        return
    for block in list(table.iterdescendants(*INSIDE_CELLS)):
        if next(block.iterancestors("td", "th", "table")) is not table:
            block.tag, block.tail = "span", writable(f" {block.tail or ''}")
    _fill_out(grid)


def _lays_out(table: Element, cells: list[Element]) -> bool:
    if next(table.iterdescendants("table", "pre", "h1", "h2", "h3"), None) is not None:
        return True
    return next(table.iter("th"), None) is None and any(
        len(list(cell.iter("p", "div", "li", "br"))) > MAX_CELL_BLOCKS for cell in filter(len, cells)
    )


def _fill_out(grid: Grid) -> None:
    """Empty cells stand where one spans, and at the end of short rows."""
    placed: set[Element | None] = {None}
    for row, line in zip(grid.row_elements, grid.slots):
        cells = []
        for cell in line:
            cells.append(row.makeelement("td") if cell is None or cell in placed else cell)
            placed.add(cell)
        row[:] = cells
    etree.strip_attributes(grid.table, "colspan", "rowspan")
