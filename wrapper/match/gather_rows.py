"""The rows of a list that stand away from its place: in further groups, or inside other rows."""

from collections.abc import Collection, Iterable, Iterator, Sequence
from itertools import islice

from wrapper.match.features import (
    RICH_SHAPE,
    class_marks,
    is_class,
    marks_of,
    names_in,
    shape_of,
    structure_in,
)
from wrapper.model.template import Node
from wrapper.page.items import HEADINGS, Item
from wrapper.page.trees import Element, select
from wrapper.page.visible_text import first_text, is_hidden, text_of
from wrapper.similarity import overlap

PATH_STEPS = 5  # blocks around a row; those further out are the same for all lists of a page
NEAR_LEVELS = 3  # above a list, where an unknown block may hold more of its rows
MIN_SHARED_NAMES = 0.5  # the overlap of a row's classes with those of the known rows must be more than this
# The overlap of what lies inside, with and without a class in common.
LIKE_NAMED_ROW, LIKE_PLAIN_ROW = 0.4, 0.7


class RowPattern:
    """What a row of one list is known by."""

    def __init__(self, lineage: Sequence[Node]) -> None:
        self.lineage = lineage
        self.row, self.parent = lineage[:2]
        self.names = names_in(self.row.steady_marks)
        self.parent_names = names_in(self.parent.steady_marks)
        self.structure = structure_in(self.row.shape)
        self._is_rich = len(self.structure) >= RICH_SHAPE
        self.is_distinct = bool(self.names) or self._is_rich  # it can be told from other blocks by itself
        self._has_only_classes = bool(self.names) and all(map(is_class, self.names))

    def fits(self, element: Element) -> bool:
        """Return whether an element with the row's tag is built like a row."""
        if not self._has_the_names(element):
            return False
        if not self.names and self._is_rich and len(element) == 0:
            return False
        if not (self.is_distinct or self._is_in_a_like_list(element)):
            return False
        if not first_text(element) and "img" not in self.structure:
            return False
        if self.names and not self._is_rich:
            return True
        structure = structure_in(shape_of(element))
        if self.names:
            return overlap(self.structure, structure) >= LIKE_NAMED_ROW
        if self._is_rich:
            return overlap(self.structure, structure) >= LIKE_PLAIN_ROW
        return len(structure ^ self.structure) < RICH_SHAPE

    def _has_the_names(self, element: Element) -> bool:
        # Most elements are ruled out by their classes, which are quicker to get than all their marks.
        if self._has_only_classes and self.names.isdisjoint(class_marks(element.get("class") or "")):
            return False
        return overlap(self.names, names_in(marks_of(element))) > MIN_SHARED_NAMES

    def _is_in_a_like_list(self, element: Element) -> bool:
        if not self.row.repeats:  # it is the container of rows that span siblings
            return element.tag in ("dl", "table")
        if element.tag not in ("li", "tr"):
            return False
        parent = element.getparent()
        if parent is None or parent.tag != self.parent.tag:
            return False
        return self.parent_names == names_in(marks_of(parent))

    def rows_in(self, blocks: Iterable[Item]) -> Iterator[Element]:
        for block in blocks:
            if isinstance(block, Element) and not is_hidden(block):
                yield from filter(self.fits, block.iter(self.row.tag))

    def in_order(self, region: Element, known: set[Element], others: set[Element]) -> list[Element]:
        """Return the known rows and the others, in the page's order.

        Plain rows before the known ones, or under the next heading of the list's rank, are another list.
        """
        rows: list[Element] = []
        list_heading = ""  # its tag; "h2" outranks "h3", and sorts before it
        has_ended = False
        for element in region.iter(self.row.tag, *HEADINGS):
            tag = str(element.tag)
            has_begun = bool(rows) or not known
            takes_others = self.is_distinct or (has_begun and not has_ended)
            if element in known or (takes_others and element in others):
                rows.append(element)
            elif tag not in HEADINGS:
                continue
            elif rows:
                has_ended = has_ended or tag <= list_heading
            elif list_heading and _is_first_group(element):
                list_heading = min(list_heading, tag)
            else:
                list_heading = tag
        return rows


def _is_first_group(heading: Element) -> bool:
    """Return whether a heading follows a higher one at once, as "For the dough" follows "Ingredients"."""
    before = select(heading, "preceding::text()[normalize-space()][1]/parent::*")
    if not before:
        return False
    tags = [str(outer.tag) for outer in (before[0], *before[0].iterancestors())]
    return any(tag in HEADINGS and tag < str(heading.tag) for tag in tags)


def path_of(element: Element) -> str:
    """Return the tags and names of the blocks around a row. They tell its list from a like one."""
    blocks = (outer for outer in element.iterancestors() if outer.tag not in ("html", "body"))
    return " < ".join(map(_step_to, islice(blocks, PATH_STEPS)))


def _step_to(block: Element) -> str:
    first_name = sorted(names_in(marks_of(block)))[:1]
    return ".".join([str(block.tag), *first_name])


def without_copies(others: Collection[Element], known: Collection[Element]) -> set[Element]:
    """Return the other rows, without lists that only repeat the known one, as for smaller screens."""
    if not others:
        return set()
    known_texts = set(map(text_of, known))
    lists_with_news = {row.getparent() for row in others if text_of(row) not in known_texts}
    return {row for row in others if row.getparent() in lists_with_news}
