"""An amount that a table spreads over several cells, so that its digits line up: "$", "(1,204" and ")"."""

import re
from itertools import takewhile

from wrapper.extract.locate import locate
from wrapper.model.locators import BySelector
from wrapper.model.template import Node
from wrapper.page.visible_text import DIGIT, text_of
from wrapper.slots.slot import Slot, SlotTable

CENTS = re.compile(r"[.,]\d+\W*")
MAX_CELLS = 4  # a currency, the digits, a bracket and a footnote's sign
MAX_SIGN_CHARS = 3  # "US$" and "EUR"


def split_amount(table: SlotTable, column: Node) -> Slot | None:
    """Return the text of all the cells under a column's header, if they are one amount in each row."""
    later = table.columns[table.columns.index(column) + 1 :]
    group = [column, *takewhile(lambda other: other.header.startswith(f"{column.header} #"), later)]
    if not 1 < len(group) <= MAX_CELLS:
        return None
    rows = [[text_of(cell) for node in group for cell in unit.scope.at(node.id)] for unit in table.units]
    parts = [[text for text in row if not CENTS.fullmatch(text)] for row in rows]
    signs = [text for row in parts for text in row if not DIGIT.search(text)]
    has_one_number = all(sum(1 for text in row if DIGIT.search(text)) <= 1 for row in parts)
    if (
        not (has_one_number and (any(signs) or parts != rows))
        or max(map(len, signs), default=0) > MAX_SIGN_CHARS
    ):
        return None
    locator = BySelector(column.id, _joined_cells(len(group)))
    return Slot(
        "text", [locator], [locate(locator, unit.scope, unit.sample.document) for unit in table.units]
    )


def is_in_split_amount(table: SlotTable, column: Node) -> bool:
    """Return whether a column holds a later part of such an amount."""
    header, mark, _ = column.header.rpartition(" #")
    return bool(mark) and any(split_amount(table, first) for first in table.columns if first.header == header)


def _joined_cells(width: int) -> str:
    """Return an XPath that joins a cell with those after it, until they span so many columns."""
    parts = ["normalize-space()"]
    for count in range(1, width):
        before = f"preceding-sibling::*[position() <= {count}]"
        spanned = f"sum({before}/@colspan) + count({before}[not(@colspan)])"
        parts.append(f"normalize-space(following-sibling::*[{count}][{spanned} < {width}])")
    return f"concat({', '.join(parts)})"
