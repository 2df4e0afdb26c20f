"""What the user asked of the values: that they have a type, and that they are there."""

from typing import Any

from wrapper.extraction.result import Result
from wrapper.extraction.value_types import convert
from wrapper.model.edit import entries
from wrapper.model.rules import Model, Records, ValueType


class Rules:
    def __init__(self, model: Model) -> None:
        self.model = model
        self.is_idle = not any(
            entry.part.required or getattr(entry.part, "type", "text") != "text" for entry in entries(model)
        )

    def enforce(self, result: Result) -> None:
        if self.is_idle:
            return
        for field in self.model.fields:
            _enforce(result.fields, field.name, field.type, field.required, field.name, result)
        for key in (key for key in self.model.keys if not key.dropped):
            name = key.name or key.label
            _enforce(result.pairs, name, key.type, key.required, name, result)
        for records in self.model.records:
            _enforce_list(records, result.records, "", result)


def _enforce_list(records: Records, cells: dict[str, Any], parent: str, result: Result) -> None:
    path = parent + records.name
    _enforce(cells, records.name, "text", records.required, path, result)
    for row in cells[records.name]:
        for column in records.columns:
            _enforce(row, column.name, column.type, column.required, f"{path}.{column.name}", result)
        for inner in records.nested:
            _enforce_list(inner, row, f"{path}.", result)


def _enforce(
    cells: dict[str, Any], name: str, kind: ValueType, required: bool, path: str, result: Result
) -> None:
    def typed(text: str) -> Any:
        try:
            return convert(text, kind)
        except ValueError as reason:
            result.warn("unparsed", f"{path}: {text!r} was not read as a {kind}: {reason}.", path)
            return None

    if kind != "text" and (value := cells.get(name)):
        cells[name] = list(map(typed, value)) if isinstance(value, list) else typed(value)
    if required and cells.get(name) in (None, [], [None]):
        result.status = "drifted"
        if not any(each["code"] == "required" and each["field"] == path for each in result.warnings):
            result.warn("required", f"{path} is required, but the page doesn't have it.", path)
