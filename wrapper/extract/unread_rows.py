"""Finding what looks like a list's rows and was not read."""

from collections.abc import Collection, Iterator, Sequence
from itertools import islice

from wrapper.match.exact_walk import Match
from wrapper.match.features import marks_of, shape_of
from wrapper.match.gather_rows import NEAR_LEVELS, RowPattern, without_copies
from wrapper.model.template import Node
from wrapper.page.items import GROUP, Item
from wrapper.page.parse import Document
from wrapper.page.trees import Element, self_and_ancestors
from wrapper.page.visible_text import first_text, is_hidden
from wrapper.similarity import overlap

LIKE_A_ROW = 0.6  # the overlap of what lies inside; an advert or a pager among the rows has less
MIN_TELLING_SHAPE = 3  # features; a row with fewer looks like most blocks
MAX_SEARCHED = 200  # elements of an unplaced block, for rows inside it


def like_rows(pattern: RowPattern, document: Document, read: Sequence[Item]) -> list[Element]:
    """Return what is built like a row anywhere on the page, and is not in, around or among the read rows."""
    if not (pattern.is_distinct or pattern.parent_names):
        return []
    rows = {item for item in read if isinstance(item, Element)}
    tag = pattern.row.tag
    inside_rows = {inner for row in rows for inner in row.iter(tag)}
    alike = [
        element for element in document.body.iter(tag) if element not in inside_rows and pattern.fits(element)
    ]
    new = without_copies(alike, rows)
    if not new:
        return []
    new -= {outer for row in rows for outer in row.iterancestors()}
    return [
        element
        for element in alike
        if element in new and not any(map(is_hidden, self_and_ancestors(element)))
    ]


def unmatched_table(table: Node, match: Match) -> Item | None:
    """Return a table that has this one's marks or else its width, and a header that the template lacks."""
    taken = {matched.grid.table for matches in match.tables.values() for matched in matches}
    width = len(table.children[0].children) - 1  # the last column holds the rows' headings
    for element in match.document.body.iter("table"):
        if table.marks:
            is_alike = marks_of(element).issuperset(table.marks)
        else:
            first_row = element.find(".//tr")
            is_alike = first_row is not None and len(first_row) == width
        if is_alike and element not in taken and first_text(element):
            return element
    return None


def unread_row(lineage: Sequence[Node], match: Match, read: Collection[Item | None]) -> Item | None:
    """Return something built like a row, which the walk found no place for in or around the list."""
    row = lineage[0].children[0] if lineage[0].tag == GROUP else lineage[0]
    shape, marks = frozenset(row.shape), row.steady_marks
    goes_by_shape = len(shape) >= MIN_TELLING_SHAPE or not (read or marks)
    for element in _unplaced_near(lineage, row.tag, match, read):
        if marks and marks <= marks_of(element):
            return element
        if goes_by_shape and overlap(shape, shape_of(element)) >= LIKE_A_ROW:
            return element
    return None


def _unplaced_near(
    lineage: Sequence[Node], tag: str, match: Match, read: Collection[Item | None]
) -> Iterator[Element]:
    """Yield the unplaced elements near a list that have text, and the rows' tag or a place among them."""
    levels = NEAR_LEVELS if read else 1
    around = [node for node in lineage[1:] if node.id in match.seen][:levels]
    for node in (*around, *lineage[0].walk()):
        for block in match.unplaced.get(node.id, ()):
            if not isinstance(block, Element) or block in read or is_hidden(block):
                continue
            for element in islice(block.iter(), MAX_SEARCHED + 1):
                is_among_rows = element is block and node is lineage[1]
                if (element.tag == tag or is_among_rows) and first_text(element):
                    yield element
