"""Finding the rows that the samples have away from a list's own place."""

from collections.abc import Collection

from wrapper.match.gather_rows import RowPattern
from wrapper.model.template import Node
from wrapper.page.items import TRANSPARENT
from wrapper.page.trees import Element
from wrapper.page.visible_text import is_hidden
from wrapper.structure.outline import Box
from wrapper.structure.row_proposals import Rows
from wrapper.structure.rows import list_with, outermost_boxes
from wrapper.template.survey import Survey


def found_at(survey: Survey, row: Node) -> list[Rows | None]:
    """Return for each sample the list that the finder sees in the rows at this place."""
    return [list_with(sample.outline, items) for sample, items in zip(survey.samples, survey.items(row))]


def widen(survey: Survey, row: Node, left_out: Collection[Element] = ()) -> set[Element]:
    """Set the `reach` that takes in the further containers of a list, and return what it gains.

    It ends below the first block that holds something `left_out`.
    """
    lineage = survey.lineage(row)
    if not row.is_element:  # rows that span siblings are gathered by their containers
        lineage = lineage[1:]
    if len(lineage) < 3 or not lineage[0].is_element:
        return set()
    pattern = RowPattern(lineage)
    others: set[Element] = set()
    for found, known in zip(found_at(survey, row), survey.items(lineage[0])):
        if found is None:
            continue
        listed = set(known)
        for box in _gathered_boxes(found, row):
            element = _with_tag(box.element, lineage[0].tag)
            if element is not None and element not in listed and pattern.fits(element):
                others.add(element)

    gained: set[Element] = set()
    for level, outer in enumerate(lineage[1:-1], 1):
        if gained == others:
            break
        blocks = [item for items in survey.items(outer) for item in items if isinstance(item, Element)]
        inside = {inner for block in blocks if not is_hidden(block) for inner in block.iter(pattern.row.tag)}
        if any(map(pattern.fits, inside.intersection(left_out))):
            break
        if inside & others > gained:
            lineage[0].reach, gained = level, inside & others
    return gained


def _gathered_boxes(found: Rows, row: Node) -> list[Box]:
    if row.is_element:
        return [proposed.box for proposed in found.rows] + outermost_boxes(found)
    return [proposed.parent for proposed in found.rows]


def _with_tag(element: Element, tag: str) -> Element | None:
    """Return the element itself if it has this tag, or else the table around a <tbody>."""
    if element.tag == tag:
        return element
    return element.getparent() if element.tag in TRANSPARENT else None
