"""What a wrapper extracts, as plain data for programs."""

from typing import Any

from wrapper.model.columns import flat_columns, keys_in
from wrapper.model.rules import Field, Key, Model, Records

SETTINGS = ("type", "many", "usual", "required", "regex", "checks", "samples", "xpath")


def as_data(model: Model) -> dict[str, Any]:
    return {
        "name": model.name,
        "samples": model.sample_count,
        "taught": model.taught,
        "fields": list(map(_value, model.fields)),
        "pairs": [
            _value(key) | {"name": key.name or key.label, "label": key.label} for key in keys_in([model])
        ],
        "records": list(map(_list, model.records)),
        "content": bool(model.content),
        "columns": [column.name for column in flat_columns([model])],
    }


def _value(rule: Field | Key) -> dict[str, Any]:
    return {"name": rule.name} | {name: getattr(rule, name) for name in SETTINGS}


def _list(records: Records) -> dict[str, Any]:
    return {
        "name": records.name,
        "required": records.required,
        "xpath": records.xpath,
        "columns": list(map(_value, records.columns)),
        "records": list(map(_list, records.nested)),
    }
