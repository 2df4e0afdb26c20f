"""The rows of a list that stand away from its place: in further groups, or inside other rows."""

from collections.abc import Collection, Iterable, Iterator, Sequence
from itertools import islice

from wrapper.match.features import (
    RICH_SHAPE,
    class_marks,
    marks_of,
    names_in,
    overlap,
    shape_of,
    structure_in,
)
from wrapper.model.template import Node
from wrapper.page.items import HEADINGS, Item
from wrapper.page.trees import Element, select
from wrapper.page.visible_text import first_text, is_hidden, text_of

PATH_STEPS = 5
NEAR_LEVELS = 3  # above a list, where an unknown block may hold more of its rows
# The overlap of what lies inside, with and without a class in common.
LIKE_NAMED_ROW, LIKE_PLAIN_ROW = 0.4, 0.7


class RowPattern:
    """What a row of one list is known by."""

    def __init__(self, lineage: Sequence[Node]) -> None:
        self.lineage = lineage
        self.row, self.parent = row, parent = lineage[:2]
        self.names = names_in(() if row.marks_optional else row.marks)
        self.parent_names = names_in(() if parent.marks_optional else parent.marks)
        self._are_classes = bool(self.names) and all(name[0] == "." for name in self.names)
        self.structure = structure_in(row.shape)
        self.is_distinct = bool(self.names) or len(self.structure) >= RICH_SHAPE

    def fits(self, element: Element) -> bool:
        if self._are_classes and self.names.isdisjoint(class_marks(element.get("class") or "")):
            return False
        if not self.names and len(element) == 0 and len(self.structure) >= RICH_SHAPE:
            return False
        if overlap(self.names, names_in(marks_of(element))) <= 0.5:
            return False
        if not (self.is_distinct or self._is_listed(element)):
            return False
        if not first_text(element) and "img" not in self.structure:
            return False
        if self.names and len(self.structure) < RICH_SHAPE:
            return True
        structure = structure_in(shape_of(element))
        if self.is_distinct:
            return overlap(self.structure, structure) >= (LIKE_NAMED_ROW if self.names else LIKE_PLAIN_ROW)
        return len(structure ^ self.structure) < RICH_SHAPE

    def _is_listed(self, element: Element) -> bool:
        parent = element.getparent()
        if not self.row.repeats:  # it is the container of rows that span siblings
            return element.tag in ("dl", "table")
        if element.tag not in ("li", "tr") or parent is None or parent.tag != self.parent.tag:
            return False
        return self.parent_names == names_in(marks_of(parent))

    def rows_in(self, blocks: Iterable[Item]) -> Iterator[Element]:
        for block in blocks:
            if isinstance(block, Element) and not is_hidden(block):
                yield from filter(self.fits, block.iter(self.row.tag))

    def in_order(self, region: Element, known: set[Element], others: set[Element]) -> list[Element]:
        """The known rows and the others. Plain rows under the next heading are another list."""
        rows: list[Element] = []
        own_rank, has_ended = "", False
        for element in region.iter(self.row.tag, *HEADINGS):
            if element in known or (
                element in others and (self.is_distinct or ((rows or not known) and not has_ended))
            ):
                rows.append(element)
            elif element.tag in HEADINGS and not rows:
                own_rank = (
                    min(own_rank or "h6", str(element.tag)) if _is_first_group(element) else str(element.tag)
                )
            elif element.tag in HEADINGS and own_rank:
                has_ended = has_ended or str(element.tag) <= own_rank
        return rows


def _is_first_group(heading: Element) -> bool:
    """Does it follow a higher heading at once, as "For the dough" follows "Ingredients"?"""
    before = select(heading, "preceding::text()[normalize-space()][1]/parent::*")
    return bool(before) and any(
        each.tag in HEADINGS and str(each.tag) < str(heading.tag)
        for each in (before[0], *before[0].iterancestors())
    )


def path_of(element: Element) -> str:
    """The tags and names of the blocks around it, by which its list is told from another with like rows."""
    steps = (
        ".".join([str(each.tag), *sorted(names_in(marks_of(each)))[:1]])
        for each in element.iterancestors()
        if each.tag not in ("html", "body")
    )
    return " < ".join(islice(steps, PATH_STEPS))


def without_copies(others: Collection[Element], known: Collection[Element]) -> set[Element]:
    """A page may have a whole list twice, for small screens and for large ones."""
    said = set(map(text_of, known)) if others else set()
    fresh = {each.getparent() for each in others if text_of(each) not in said}
    return {each for each in others if each.getparent() in fresh}
