"""The lists of the samples as slots, each with its rows as the units of a table."""

from collections.abc import Iterator, Sequence
from functools import partial

from wrapper.extract.locate import locate
from wrapper.extract.reading import Found
from wrapper.match.exact_walk import Scope
from wrapper.match.match_tables import TableRow
from wrapper.model.locators import AtNode, heading_over
from wrapper.model.template import TABLES, Node
from wrapper.page.items import Item, spot
from wrapper.page.visible_text import first_text, text_of
from wrapper.slots.slot import Slot, SlotTable, Unit
from wrapper.structure.row_proposals import kind_of
from wrapper.structure.rows import group_headings, list_with
from wrapper.template.reach import widen
from wrapper.template.samples import Sample
from wrapper.template.survey import Survey

MAX_ROWS = 80  # of all the samples together; a column that none of so many has is rarely filled
DESCRIBED_ROWS = 30  # of one page, for judging the list as a whole


def list_slots(survey: Survey) -> Iterator[Slot]:
    """Yield a slot for each place that repeats. A list in several containers is read from the first on."""
    seen: set[object] = set()
    for node in (node for node in survey.template.walk() if node.repeats):
        is_table = survey.parents[node.id].tag in TABLES
        if not (is_table or max(map(len, survey.items(node))) > 1):
            continue
        pages = _with_further_rows(survey, node)
        rows = tuple(spot(row) for on_page in pages for row in on_page)
        if rows not in seen and any(first_text(row) for on_page in pages for row in on_page):
            seen.add(rows)
            yield list_slot(SlotTable(node, partial(_aligned_rows, survey, node)), pages)


def _with_further_rows(survey: Survey, node: Node) -> list[list[Item]]:
    """Return each page's rows, with those of the list that stand in further containers."""
    pages = survey.items(node)
    if not (gained := widen(survey, node)):
        return pages
    return [
        sorted([*rows, *gained.intersection(sample.outline.boxes)], key=sample.outline.start_of)
        for sample, rows in zip(survey.samples, pages)
    ]


def list_slot(table: SlotTable, pages: Sequence[Sequence[Item]]) -> Slot:
    found = [[Found(text_of(row), row) for row in spread(rows, DESCRIBED_ROWS)] for rows in pages]
    return Slot("list", [AtNode(table.node.id)], found, many=True, rows=table, row_items=pages)


def spread(rows: Sequence[Item], count: int) -> Sequence[Item]:
    """Return at most so many rows: half from the start, and the others from all over the list."""
    if len(rows) <= count:
        return rows
    first, rest = rows[: count // 2], rows[count // 2 :]
    return [*first, *rest[:: -(-2 * len(rest) // count)]]


def _aligned_rows(survey: Survey, node: Node) -> list[Unit]:
    pages = survey.items(node)
    count = max(2, MAX_ROWS // sum(map(bool, pages)))
    return [
        Unit(sample, row, match.inside(node, row).found)
        for sample, match, rows in zip(survey.samples, survey.matches, pages)
        for row in spread(rows, count)
    ]


def lone_rows(sample: Sample, node: Node, rows: Sequence[Item]) -> list[Unit]:
    return [unit_of(sample, node, row) for row in spread(rows, MAX_ROWS // 2)]


def unit_of(sample: Sample, node: Node, row: Item) -> Unit:
    """Return a row that no template has aligned. That of a data table has its cells at their columns."""
    scope = Scope({})
    scope.items = {number: [cell] for number, cell in row.cells.items()} if isinstance(row, TableRow) else {}
    scope.items[node.id] = [row]
    return Unit(sample, row, scope)


def heading_slots(table: SlotTable) -> Iterator[Slot]:
    """Yield the heading of each level of the groups that the rows stand in."""
    kinds: dict[tuple[str, str], None] = {}
    for sample in table.samples:
        found = list_with(sample.outline, [unit.item for unit in table.units if unit.sample is sample])
        if found and not table.columns:
            kinds |= dict.fromkeys(map(kind_of, group_headings(sample.outline, found)))
    for kind in kinds:
        locator = heading_over(table.node.id, *kind)
        yield Slot("heading", [locator], [locate(locator, u.scope, u.sample.document) for u in table.units])
