"""Fields and lists for the data in the samples' JSON, named after its keys."""

import re
from collections import Counter
from collections.abc import Iterable, Iterator, Mapping, Sequence
from itertools import count

from wrapper.extract.locate import first_found, rows_of
from wrapper.model.locators import InScript
from wrapper.model.rules import USUAL_SHARE, Field, Records
from wrapper.model.template import Node
from wrapper.page.items import GROUP
from wrapper.page.script_json import EVERY, HAVING, follow
from wrapper.slots.find_json import JsonColumn, JsonTable, Path, align_json, main_list, snake_case
from wrapper.slots.lists import MAX_ROWS
from wrapper.slots.slot import Slot, SlotTable
from wrapper.slots.to_rules import shown
from wrapper.template.sort_samples import own_chars

MAX_FIELDS, MAX_LISTS = 60, 12  # of a page or a row; an application's whole state can have thousands
MIN_COPY_CHARS = 6  # shorter values, such as "true" or "12", are the same by chance
# Keys that only wrap what they hold.
MUTE_KEYS = re.compile(
    r"(?:initial_|page_|preloaded_)?(?:props|state|data)|attributes|fields|edges|nodes?|children|queries"
    r"|payload|response|result|source|rendered|apollo_state|dehydrated_state"
)

JSON_OVER_SHOWN = 1.5  # times as much text; a copy of the shown values has a little more than they


def json_slots(page: SlotTable, shown_slots: Mapping[str, Slot]) -> list[Slot]:
    """Return what the pages' JSON adds to these named slots. Small pages often repeat their data there."""
    table = align_json([sample.document for sample in page.samples])
    if sum(map(len, set(table.texts()))) <= JSON_OVER_SHOWN * sum(own_chars(page.samples)):
        return []
    fields, lists = json_rules(table, shown_slots)
    said = {slot.spellings for slot in shown_slots.values()}
    slots = [slot for field in fields if (slot := _field_slot(page, field)).spellings not in said]
    return slots + [_list_slot(page, records) for records in lists]


def reply_slot(page: SlotTable) -> Slot | None:
    """Return the main array of pages that are replies of an API. One reply is enough to show its columns."""
    replies = [sample.document.reply for sample in page.samples]
    if not (rows := main_list(replies)):
        return None
    fields, nested = json_rules(rows, (), max_fields=len(rows.columns))
    headers = _headers_beside(replies[0], rows.path)
    for field, column in zip(fields, rows.columns):
        position = column.path[0]
        if len(column.path) == 1 and isinstance(position, int) and position < len(headers):
            field.name = headers[position]
    return _list_slot(page, Records("items", 0, fields, nested, path=rows.path, usual=True))


def _headers_beside(reply: object, path: Path) -> list[str]:
    """Rows that are arrays may have their names in an array beside them."""
    headers = follow(reply, [*path[1:-2], "columns", EVERY])
    are_names = all(isinstance(header, str) and header for header in headers)
    return headers if are_names and len(set(headers)) == len(headers) else []


def _field_slot(table: SlotTable, field: Field) -> Slot:
    found = [first_found(field, unit.scope, unit.sample.document) for unit in table.units]
    return Slot("markup", field.locators, found, field.many, rule=field)


def _list_slot(page: SlotTable, records: Records) -> Slot:
    units = [
        unit._replace(scope=row)
        for unit in page.units
        for row in rows_of(records, unit.scope, unit.sample.document)[:MAX_ROWS]
    ]
    rows = SlotTable(Node(0, GROUP, repeats=True), lambda: units)
    rows.slots = [_field_slot(rows, column) for column in records.columns]
    return Slot("markup", [], [[] for _ in page.units], rows=rows, rule=records)


def json_rules(
    table: JsonTable, taken: Iterable[str], max_fields: int = MAX_FIELDS
) -> tuple[list[Field], list[Records]]:
    """The largest list comes first. No name is among those that are `taken`."""
    columns = _chosen_columns(table, max_fields)
    lists = _chosen_lists(table)
    parents = Counter(tuple(_keys(column.path, table)[:-1]) for column in columns)
    subject = [] if table.path else list(max(parents, key=parents.__getitem__, default=()))
    names, used = {}, set(taken)
    parts: list[JsonColumn | JsonTable] = [*columns, *lists]
    for part in sorted(parts, key=lambda part: _keys(part.path, table)[:-1] != subject):
        options = _names(_keys(part.path, table), subject, isinstance(part, JsonTable), part.path)
        names[part] = next(name for name in options if name not in used)
        used.add(names[part])
    fields = [_field_of(column, names[column]) for column in columns]
    records = [Records(names[records], 0, *json_rules(records, ()), path=records.path) for records in lists]
    for first_list, first in zip(records, lists[:1]):
        first_list.usual = not table.path and all(first.counts)
    return fields, records


def _chosen_columns(table: JsonTable, max_fields: int) -> list[JsonColumn]:
    """A value that the page holds at several paths is given once. The object with most data goes first."""
    varying = Counter(tuple(column.path[:-1]) for column in table.columns if column.varies)
    kept: dict[object, JsonColumn] = {}
    for column in sorted(
        table.columns, key=lambda column: (not column.varies, -varying[tuple(column.path[:-1])])
    ):
        texts = [text for values in column.values for text in values]
        is_telling = column.varies and sum(map(len, texts)) >= MIN_COPY_CHARS * len(texts)
        key = tuple(map(tuple, column.values)) if is_telling and not table.path else column
        first = kept.setdefault(key, column)
        # Two values of one object, such as a price and the price before a sale, may differ on the next page.
        if first is not column and first.path[:-1] == column.path[:-1]:
            kept[column] = column
    chosen = set(list(kept.values())[:max_fields])
    return [column for column in table.columns if column in chosen]


def _chosen_lists(table: JsonTable) -> list[JsonTable]:
    kept: list[tuple[JsonTable, set[str]]] = []
    for inner in sorted(table.nested, key=lambda inner: -sum(map(len, inner.texts()))):
        texts = set(inner.texts())
        if len(kept) < MAX_LISTS and not any(
            texts <= known and inner.counts == o.counts for o, known in kept
        ):
            kept.append((inner, texts))
    return [inner for inner, _ in kept]


def _keys(path: Path, table: JsonTable) -> list[str]:
    """The words on the way to a value. A page's paths start with a source, which says nothing of it."""
    inside_source = path if table.path else path[1:]
    steps = [step for step in inside_source if isinstance(step, str) and not step.startswith(HAVING)]
    keys = list(filter(None, map(snake_case, steps)))
    last = keys[-1:] if keys[-1:] != ["children"] else []  # React's name for an element's text
    return [key for key in keys[:-1] if not MUTE_KEYS.fullmatch(key)] + last


def _names(keys: Sequence[str], subject: list[str], is_list: bool, path: Path) -> Iterator[str]:
    """The subject's values have their own keys. Others say whose they are, as "author_name" does."""
    if is_list and len(keys) > 1 and MUTE_KEYS.fullmatch(keys[-1]):
        keys = keys[:-1]
    inner_keys = (
        keys[len(subject) :] if list(keys[: len(subject)]) == subject and len(keys) > len(subject) else keys
    )
    if not keys:
        is_position = bool(path) and isinstance(path[-1], int)
        if is_list:
            keys = inner_keys = ["items"]
        else:
            keys = inner_keys = [f"column_{int(path[-1]) + 1}" if is_position else "value"]
    shortest = 1 if is_list else min(2, len(inner_keys))
    yield from ("_".join(keys[-length:]) for length in range(shortest, len(keys) + 1))
    yield from (f"{'_'.join(keys[-shortest:])}_{number}" for number in count(2))


def _field_of(column: JsonColumn, name: str) -> Field:
    filled = list(filter(None, column.values))
    is_usual = not column.many and len(filled) >= USUAL_SHARE * len(column.values)
    samples = shown(" ".join(" | ".join(values).split()) for values in filled)
    return Field(name, [InScript(column.path)], many=column.many, usual=is_usual, samples=samples)
