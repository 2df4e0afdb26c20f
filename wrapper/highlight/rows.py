"""Sorting the marked cells of a list into rows. Where they stand decides it, not the order of marking."""

from collections import defaultdict
from collections.abc import Iterator, Sequence
from itertools import combinations
from typing import Any, NamedTuple

from wrapper.highlight.pins import located, text_in
from wrapper.model.history import is_rows
from wrapper.model.template import Node
from wrapper.page.items import Item, holder, pieces
from wrapper.page.spelling import letters, spans
from wrapper.page.trees import Element
from wrapper.page.visible_text import text_of
from wrapper.template.merge_pages import induce
from wrapper.template.samples import Sample
from wrapper.template.survey import Survey

COMPARED_PAGES = 3  # a list that is short on one page shows on others

Cells = dict[str, Any]  # one example row


class MarkedCell(NamedTuple):
    column: str
    text: str
    element: Element
    example: int  # the example row that it came in; a later one corrects an earlier


def regrouped(sample: Sample, samples: Sequence[Sample], examples: Sequence[Cells]) -> list[Cells]:
    """One example for each row of `sample` that has marked cells, in the page's order."""
    cells = []
    for number, example in enumerate(examples):
        for column, value in example.items():
            element = None if is_rows(value) else located(sample.document, value)
            if element is not None:
                cells.append(MarkedCell(column, text_in(value), element, number))
    position = _positions(sample, cells)
    cells.sort(key=lambda cell: (position[cell], cell.column))
    rows: dict[int, list[MarkedCell]] = defaultdict(list)
    repeats = _in_repeats(sample, samples, cells) if len(cells) > 1 else {}
    for cell in (cell for cell in cells if cell in repeats):
        rows[repeats[cell]].append(cell)
    groups = [*map(rows.__getitem__, sorted(rows)), *_by_nearness([c for c in cells if c not in repeats])]
    groups.sort(key=lambda group: position[group[0]])
    # What has no place of its own, such as an absent cell, stays with the first cell that it came with.
    placed = {(cell.example, cell.column) for cell in cells}
    unplaced = {
        number: {column: value for column, value in example.items() if (number, column) not in placed}
        for number, example in enumerate(examples)
    }
    made = []
    for group in groups:
        latest = {cell.column: cell for cell in sorted(group, key=lambda cell: cell.example)}
        row = {
            cell.column: examples[cell.example][cell.column] for cell in group if latest[cell.column] is cell
        }
        rest = [other for cell in group for other in unplaced.pop(cell.example, {}).items()]
        made.append(row | {column: value for column, value in rest if column not in row})
    return [*unplaced.values(), *made]


def _positions(sample: Sample, cells: Sequence[MarkedCell]) -> dict[MarkedCell, float]:
    """A loose text stands behind the element whose tail it is."""
    order = {element: at for at, element in enumerate(sample.document.root.iter())}

    def position(cell: MarkedCell) -> float:
        is_first = spans(cell.element.text or "", cell.text)
        before = next((child for child in cell.element if spans(child.tail or "", cell.text)), None)
        return order[cell.element] if is_first or before is None else order[list(before.iter())[-1]] + 0.5

    return {cell: position(cell) for cell in cells}


def _in_repeats(
    sample: Sample, samples: Sequence[Sample], cells: Sequence[MarkedCell]
) -> dict[MarkedCell, int]:
    """Each cell's row, in the innermost repeat of the page that can be the list of most of them."""
    opened = {outer for cell in cells for outer in (cell.element, *cell.element.iterancestors())}
    pages = [sample, *(other for other in samples if other is not sample)][:COMPARED_PAGES]
    survey = Survey(induce(pages, opened, is_taught=True), [sample])
    around = (place for cell in cells for _, place in survey.nearest_nodes(cell.element))
    nodes = {node.id: node for place in around for node in (*place.children, *survey.lineage(place))}
    lists = []
    for node in (node for node in nodes.values() if node.repeats):
        items = survey.items(node)[0]
        rows = {cell: row for cell in cells if (row := _row_of(cell, items, cells)) is not None}
        if len(rows) > 1 and _has_all_columns(survey, node, list(rows)) and not _has_twins(rows):
            lists.append((len(rows), len(items), rows))
    return max(lists, key=lambda records: records[:2], default=(0, 0, {}))[2]


def _holds(item: Item, cell: MarkedCell) -> bool:
    around = {cell.element, *cell.element.iterancestors()}
    if any(piece in around for piece in pieces(item)):
        return True
    return (
        not isinstance(item, Element)
        and holder(item) is cell.element
        and bool(spans(text_of(item), cell.text))
    )


def _row_of(cell: MarkedCell, items: Sequence[Item], cells: Sequence[MarkedCell]) -> int | None:
    """Loose text may be the same in several rows. Then it stays with the cells that it came with."""
    rows = [row for row, item in enumerate(items) if _holds(item, cell)]
    mates = [other for other in cells if other.example == cell.example] if len(rows) > 1 else []
    return max(rows, key=lambda row: sum(_holds(items[row], mate) for mate in mates), default=None)


def _has_all_columns(survey: Survey, node: Node, cells: Sequence[MarkedCell]) -> bool:
    """Has some row a place for each column? The cells of one row, or its lines, may repeat too."""
    places: dict[str, Node] = {}
    for cell in sorted(cells, key=lambda cell: cell.example):
        inside = [
            inner for inner in node.walk() if any(_holds(item, cell) for item in survey.items(inner)[0])
        ]
        places[cell.column] = inside[-1]
    whole = {cell.column for cell in cells if letters(cell.text) == letters(text_of(cell.element))}
    for one, other in combinations(whole, 2):
        lineage = survey.lineage(places[one])
        if places[one] is places[other] and not any(
            outer.repeats for outer in lineage[: lineage.index(node)]
        ):
            return False
    wanted = {place.id for place in places.values()}
    return any(wanted <= survey.matches[0].inside(node, item).seen for item in survey.items(node)[0])


def _has_twins(rows: dict[MarkedCell, int]) -> bool:
    """Would two rows of a short list be taken for one?"""
    pairs = ((one, other) for one, other in combinations(rows, 2) if rows[one] == rows[other])
    return any(one.column == other.column and _are_in_twins(one, other) for one, other in pairs)


def _branches(one: MarkedCell, other: MarkedCell) -> list[list[Element]]:
    """The ways down to two cells, from where they part."""
    paths = [[cell.element, *cell.element.iterancestors()][::-1] for cell in (one, other)]
    shared = sum(mine is theirs for mine, theirs in zip(*paths))
    return [path[shared:] for path in paths]


def _markup(element: Element) -> tuple[object, ...]:
    return element.tag, *element.get("class", "").split()[:1]


def _are_in_twins(one: MarkedCell, other: MarkedCell) -> bool:
    """Do they lie in two siblings that are built alike, as rows are?"""
    tops = [branch[0] for branch in _branches(one, other) if branch]
    if len(tops) < 2 or tops[0].tag == "td" or (tops[0].tag in ("a", "span") and not len(tops[0])):
        return False  # these are the cells of one row
    builds = [list(map(_markup, (top, *top))) for top in tops]
    return builds[0] == builds[1] and (len(tops[0]) > 1 or one.column == other.column)


def _by_nearness(cells: Sequence[MarkedCell]) -> Iterator[list[MarkedCell]]:
    """For a list that is too short to show as a repeat. A row ends where a column comes again."""
    row: list[MarkedCell] = []
    for cell in cells:
        if row and (_are_in_twins(row[-1], cell) or any(_comes_again(element, cell) for element in row)):
            yield row
            row = []
        row.append(cell)
    if row:
        yield row


def _comes_again(one: MarkedCell, other: MarkedCell) -> bool:
    """A cell of the same column in other markup is no further row, but a correction."""
    mine, theirs = _branches(one, other)
    if one.column != other.column or (mine and theirs and mine[0].tag == "td"):
        return False
    is_alike = [step.tag for step in mine] == [step.tag for step in theirs]
    if not (mine or theirs):  # two loose texts of one element
        return not (spans(one.text, other.text) or spans(other.text, one.text))
    return is_alike and _markup(one.element) == _markup(other.element)
