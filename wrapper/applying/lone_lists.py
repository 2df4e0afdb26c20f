"""The lists and pairs of a page alone. Its rows are the units, and no template is learned."""

from collections.abc import Iterator, Sequence
from functools import partial
from itertools import count

from wrapper.extract import evidence
from wrapper.extract.explain import accounts, list_accounts
from wrapper.extract.locate import first_found
from wrapper.extract.reading import Candidate, Found, ListReading, Reading, RowReading
from wrapper.extract.result import Result
from wrapper.judges.namer import name_kept
from wrapper.judges.untaught import in_reading_order, judged
from wrapper.judges.verdict import Verdict
from wrapper.match.exact_walk import Scope
from wrapper.match.match_tables import laid
from wrapper.model.template import Node
from wrapper.page.items import Item, tag_of
from wrapper.page.parse import Document
from wrapper.page.source import name_of
from wrapper.slots.lists import list_slot, lone_rows, unit_of
from wrapper.slots.pairs import pair_slots
from wrapper.slots.slot import SlotTable, Unit
from wrapper.slots.to_rules import field_of
from wrapper.structure.pager import next_page
from wrapper.structure.rows import all_rows, find_lists
from wrapper.template.find_tables import find_tables, table_place
from wrapper.template.page_build import needs_browser_tree
from wrapper.template.samples import Sample

ANY_LIST = 0.02  # a list that is less likely the main one is not worth judging


def read_records(document: Document, explain: bool = False) -> Result:
    document = document.parsed_by("browser") if needs_browser_tree(document) else document
    page = lone_table(Sample("", 0, document))
    verdicts = judged(page, needs_a_list=True)
    name_kept(verdicts)
    lists = {
        verdict.name: _read_rows(page.units[0], verdict)
        for verdict in verdicts
        if verdict.is_kept and verdict.cells
    }
    pairs = {
        verdict.name: _reading(verdict.slot.found[0], evidence.UNDER_LABEL)
        for verdict in in_reading_order(page, verdicts)
        if verdict.slot.pairs
    }
    result = Result(name_of(document.page) or document.url, document.url, fit=1.0)
    result.pairs = {label: reading.values for label, reading in pairs.items()}
    result.records = {name: rows for name, (rows, _) in lists.items()}
    if explain:
        readings = RowReading({}, {name: reading for name, (_, reading) in lists.items()})
        result.evidence = {"fields": {}, "pairs": accounts(pairs), "records": list_accounts(readings)}
    result.next_page, result._has_pager = next_page(document), True
    return result


def lone_table(sample: Sample) -> SlotTable:
    """Return the page as the one unit of a table, with a slot for each of its lists and pairs."""
    unit = Unit(sample, sample.document.body, Scope({}))
    page = SlotTable(Node(0, "html"), lambda: [unit])
    for node, rows in _lists(sample):
        unit.scope.items[node.id] = rows
        page.slots.append(list_slot(SlotTable(node, partial(lone_rows, sample, node, rows)), [rows]))
    page.slots += (slot for slot in pair_slots(page.units) if slot.values)
    return page


def _lists(sample: Sample) -> Iterator[tuple[Node, list[Item]]]:
    """Yield a place for the rows of each data table and of each other list, with those rows."""
    numbers = count(1)
    in_tables: set[int] = set()
    for family in find_tables([sample], by_heading=False):
        table = table_place(family)
        for node in table.walk():
            node.id = next(numbers)
        rows: list[Item] = [row for _, grid in family.grids for row in laid(grid, table).rows]
        in_tables.update(at for _, grid in family.grids for at in sample.outline.inside(grid.table))
        if rows:
            yield table.children[0], rows
    for found in find_lists(sample.outline, ANY_LIST):
        if not in_tables.issuperset(row.start for row in found.rows):
            yield (
                Node(next(numbers), tag_of(found.rows[0].item), repeats=True),
                all_rows(sample.outline, found),
            )


def _read_rows(page: Unit, verdict: Verdict) -> tuple[list[dict[str, object]], ListReading]:
    """Return the rows as plain data, and how they were read."""
    table = verdict.slot.rows
    assert table
    fields = [field_of(table, cell.slot, cell.name) for cell in in_reading_order(table, verdict.cells)]
    rows, readings = [], []
    for item in page.scope.at(table.node.id):
        scope = unit_of(page.sample, table.node, item).scope
        cells = {
            field.name: _reading(first_found(field, scope, page.sample.document), evidence.SELECTED)
            for field in fields
        }
        if any(cell.chosen for cell in cells.values()):
            readings.append(RowReading(cells, {}, item))
            rows.append({field.name: _cell(cells[field.name], field.many) for field in fields})
    return rows, ListReading(readings)


def _reading(found: Sequence[Found], reason: evidence.Evidence) -> Reading:
    return Reading(Candidate(found, [reason])) if found else Reading(why_empty="The row has nothing there.")


def _cell(reading: Reading, many: bool) -> object:
    return reading.values if many else next(iter(reading.values), None)
