"""Making an HTML table into what a Markdown table can hold: a full grid of one-line cells."""

from wrapper.page.items import BLOCKS
from wrapper.page.parse import Element, writable

MAX_SPAN = 50  # colspan="100" means "to the end"
MAX_CELL_BLOCKS = 12  # a table with more in one cell lays out the page
MAX_EMPTY_CELLS = 20  # for each real one; so uneven a table is no grid


def settle_table(table: Element) -> None:
    """A table that only lays things out becomes blocks."""
    rows = table.xpath("tr | */tr")
    cells = [[cell for cell in row[:] if cell.tag in ("td", "th")] for row in rows]
    flat = [cell for row in cells for cell in row]
    width = max(map(len, cells), default=0)
    if width < 2 or width * len(rows) > MAX_EMPTY_CELLS * len(flat) or _lays_out(table, flat):
        for part in (table, *table.iterchildren("tbody", "thead", "tfoot", "caption"), *rows, *flat):
            part.tag = "div"
        return
    for cell in filter(len, flat):
        for block in cell.iterdescendants(*BLOCKS):
            block.tag, block.tail = "span", writable(f" {block.tail or ''}")
    _fill_out(rows, cells)


def _lays_out(table: Element, cells: list[Element]) -> bool:
    if next(table.iterdescendants("table", "pre", "h1", "h2", "h3"), None) is not None:
        return True
    return next(table.iter("th"), None) is None and any(
        len(list(cell.iter("p", "div", "li", "br"))) > MAX_CELL_BLOCKS for cell in filter(len, cells)
    )


def _fill_out(rows: list[Element], cells: list[list[Element]]) -> None:
    """Empty cells stand where one spans, and at the end of short rows."""
    owed: dict[int, int] = {}  # by column, the rows that a cell above still reaches into
    widths = []
    for row, own in zip(rows, cells):
        column = 0
        for cell in own:
            while owed.get(column):
                owed[column] -= 1
                cell.addprevious(row.makeelement("td"))
                column += 1
            across, down = _span(cell, "colspan"), _span(cell, "rowspan")
            if down > 1:
                owed.update(dict.fromkeys(range(column, column + across), down - 1))
            for _ in range(across - 1):
                cell.addnext(row.makeelement("td"))
            column += across
        owed = {at: left - (at >= column) for at, left in owed.items() if left}
        widths.append(column)
    widest = max(widths)
    for row, width in zip(rows, widths):
        row.extend(row.makeelement("td") for _ in range(widest - width))


def _span(cell: Element, name: str) -> int:
    if cell.get(name) is None:
        return 1
    text = str(cell.attrib.pop(name)).strip()
    return min(max(int(text), 1), MAX_SPAN) if text.isdecimal() and len(text) < 6 else 1
