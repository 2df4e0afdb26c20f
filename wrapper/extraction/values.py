"""From the items at a place to the value of a field or a list of records."""

import re
from typing import Any

from wrapper.extraction.matching import Scope
from wrapper.extraction.splitting import trim
from wrapper.page.document import Document
from wrapper.page.items import Item
from wrapper.page.text import attribute_of, text_of
from wrapper.template.rules import Field, Records, Slot


def read_item(item: Item, slot: Slot, document: Document) -> str:
    if slot.attribute:
        text = attribute_of(item, slot.attribute, document)
    else:
        text = text_of(item) if hasattr(item, "attrib") else trim(text_of(item))
    if slot.pattern and text:
        found = re.search(slot.pattern, text)
        return (found[1] or "").strip().removesuffix(":") if found else ""
    return text


def read_slot(slot: Slot, scope: Scope, document: Document) -> list[str]:
    return [text for item in scope.at(slot.node) if (text := read_item(item, slot, document))]


def read_field(field: Field, scope: Scope, document: Document) -> Any:
    for slot in field.slots:
        if values := read_slot(slot, scope, document):
            return values if field.many else values[0]
    return [] if field.many else None


def read_records(records: Records, scope: Scope, document: Document) -> list[dict[str, Any]]:
    rows = []
    for row in rows_of(records, scope):
        cells = {column.name: read_field(column, row, document) for column in records.columns}
        for inner in records.nested:
            cells[inner.name] = read_records(inner, row, document)
        usual = [bool(cells[column.name]) for column in records.columns if column.usual]
        if any(cells.values()) and 3 * sum(usual) >= len(
            usual
        ):  # an advert among the rows has few of their cells
            rows.append(cells)
    return rows


def rows_of(records: Records, scope: Scope) -> list[Scope]:
    return scope.rows.get(records.node, [])
