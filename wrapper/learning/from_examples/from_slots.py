"""Slots that a judge has chosen, as examples. Each value keeps its place, so none is looked for again."""

from collections import Counter
from collections.abc import Mapping, Sequence

from msgspec.structs import replace

from wrapper.extract.locate import read_items
from wrapper.extract.reading import Found
from wrapper.learning.from_examples.cases import Case
from wrapper.learning.from_examples.examples import Example, FoundAt, Value
from wrapper.meaning.wanted import Wanted
from wrapper.model.locators import LIST_SEPARATORS, USUAL_SEPARATORS, AtNode
from wrapper.model.rules import Records
from wrapper.page.parse import Document
from wrapper.slots.slot import Slot
from wrapper.values.split import split_names, split_text

MAX_PAGES = 5  # whose values are taught and stored
MAX_LISTINGS = 2  # whose first rows are
FIRST_ROWS = 6
ROWS_OF_A_COLUMN = 2  # a later row is taught too if it shows a column that fewer rows have shown


def show_field(cases: Sequence[Case], field: Wanted, slot: Slot) -> None:
    """Add the slot's values to the examples of the first pages that have any."""
    filled = [number for number, found in enumerate(slot.found) if found]
    for number in filled[:MAX_PAGES]:
        _show(cases[number].example, field, _values(slot, number, field.many, cases[number].sample.document))


def show_absent(example: Example, field: Wanted) -> None:
    """A field that was not found stays in the wrapper by this, also when that is built again."""
    _show(example, field, [])


def show_list(cases: Sequence[Case], wanted: Wanted, rows: Slot, columns: Mapping[str, Slot]) -> None:
    """Add the first rows of the first pages, and later ones that show a column which those lack."""
    assert rows.rows
    units = rows.rows.units
    path = rows.rule.path if isinstance(rows.rule, Records) else []
    with_rows = [case for case in cases if any(unit.sample is case.sample for unit in units)]
    for case in with_rows[:MAX_LISTINGS]:
        shown: list[Example] = []
        counts: Counter[str] = Counter()
        for number in (number for number, unit in enumerate(units) if unit.sample is case.sample):
            row = _row(wanted, columns, number, case.sample.document)
            if row.names and (
                len(shown) < FIRST_ROWS or min(map(counts.__getitem__, row.names)) < ROWS_OF_A_COLUMN
            ):
                shown.append(row)
                counts.update(row.names)
        if shown:
            for column in (column for column in wanted.columns if column.name not in columns):
                show_absent(shown[0], column)
            case.example.rows[wanted.name] = shown
            case.example.chosen_lists[wanted.name] = Records(wanted.name, rows.rows.node.id, path=path)


def _row(wanted: Wanted, columns: Mapping[str, Slot], number: int, document: Document) -> Example:
    row = Example()
    for column in wanted.columns:
        if (slot := columns.get(column.name)) and slot.found[number]:
            _show(row, column, _values(slot, number, column.many, document))
    return row


def _show(example: Example, field: Wanted, values: list[Value]) -> None:
    example.values[field.name] = values
    example.names.append(field.name)
    if field.many:
        example.lists.add(field.name)


def _values(slot: Slot, number: int, many: bool, document: Document) -> list[Value]:
    """A slot and its copies have the same text, as one value or as several."""
    if many:
        listed = [one for one in (slot, *slot.copies) if one.many and one.source != "markup"]
        slot = min(listed, key=lambda one: len(one.values), default=slot)  # the others cut items into pieces
        found = _split(slot, number, document)
    else:
        slot = next((one for one in (slot, *slot.copies) if one.pairs or not one.many), slot)
        found = slot.found[number]
        if slot.pairs and len(found) > 1 and (pair := slot.pairs[number]):
            found = [Found(pair.text, found[0].item)]
    return [Value(text, read_from=FoundAt(slot, item)) for text, item in found]


def _split(slot: Slot, number: int, document: Document) -> Sequence[Found]:
    """Return the values of a field that is known to be a list, of which the slot may have several in one."""
    found = slot.found[number]
    if slot.source in ("link", "picture") or (slot.many and not slot.pairs):
        return found
    items = list(dict.fromkeys(item for _, item in found if item is not None))
    if items and slot.source in ("text", "pair"):
        whole = slot.locators[0] if slot.locators else AtNode(0)
        lines = read_items(items, replace(whole, split=USUAL_SEPARATORS), document)
        if len(lines) > 1:  # a comma in one of several lines is no separator
            return lines
        return read_items(items, replace(whole, split=LIST_SEPARATORS), document) or found
    return [
        Found(name, item) for text, item in found for part in split_text(text) for name in split_names(part)
    ]
