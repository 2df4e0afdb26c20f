"""Reading a user's schema, and filling their class. Every form of schema is read as JSON Schema.

>>> [(each.name, each.type, each.checks) for each in wanted_in(
...     {"properties": {"title": {"type": "string"}, "pages": {"type": "integer", "minimum": 1}}}
... )]
[('title', 'text', []), ('pages', 'number', ['1..', '{"type": "integer"}'])]
"""

import json
import os
from collections.abc import Iterator, Mapping
from pathlib import Path
from typing import Any, TypeVar

import msgspec

from wrapper.errors import LearnError, WrapperError
from wrapper.meaning.references import inlined
from wrapper.meaning.wanted import Wanted
from wrapper.model.checks import parse_check
from wrapper.model.schema_checks import OF_LISTS, as_listed, rules_in
from wrapper.values.form import ValueType

MAX_FIELDS = 200
MAX_DEPTH = 6  # of objects in objects; a schema may refer to itself
LIST_NAME = "items"  # of a schema that is an array
FORMS = "Give a JSON Schema, a pydantic model, a dataclass, a TypedDict, or a list of names."
TYPES: dict[str, ValueType] = {"integer": "number", "number": "number", "boolean": "boolean"}
TYPE_NAMES = {int: "integer", float: "number", bool: "boolean", type(None): "null"}
FORMATS: dict[str, ValueType] = {
    "date": "date",
    "date-time": "date",
    "duration": "duration",
    "decimal": "number",
}

Schema = Mapping[str, Any]
Instance = TypeVar("Instance")


def json_schema(given: object) -> Schema:
    if isinstance(given, str | os.PathLike):
        return json_schema(_from_file(Path(given)))
    if isinstance(given, list | tuple):
        if not all(isinstance(name, str) for name in given):
            raise LearnError(f"A schema that is a list must hold names only. {FORMS}")
        return {"properties": {name: {} for name in given}}
    if isinstance(given, Mapping):
        return given
    try:
        schema: Schema = getattr(given, "model_json_schema", lambda: msgspec.json.schema(given))()
    except (TypeError, NameError) as error:
        raise LearnError(f"{given!r:.80} can't be read as a schema: {error}. {FORMS}") from error
    return schema


def _from_file(path: Path) -> object:
    try:
        found = json.loads(path.read_bytes())
    except OSError as error:
        raise LearnError(f"Can't read the schema {path}: {error.strerror}. {FORMS}") from error
    except (ValueError, RecursionError) as error:
        raise LearnError(f"{path} is not valid JSON in UTF-8: {error}.") from error
    if not isinstance(found, dict | list):
        raise LearnError(f"{path} holds no schema. Write a JSON Schema, or a list of names.")
    return found


def wanted_in(given: object) -> list[Wanted]:
    try:
        top = _flat(inlined(json_schema(given)))
        top = {"properties": {LIST_NAME: top}} if "items" in top else top
        wanted = list(_fields(top, "", 0, is_row=False))
    except (TypeError, AttributeError, KeyError, ValueError, RecursionError) as error:
        raise LearnError(f"The schema is not a valid JSON Schema: {error!r}.") from error
    names = [field.name for field in wanted]
    if not names or not all(name.strip() for name in names):
        raise LearnError(f'The schema has no fields under "properties", or one without a name. {FORMS}')
    if twice := next((name for name in names if names.count(name) > 1), None):
        raise LearnError(f"The schema has two fields that are both called {twice}. Rename one.")
    return wanted


def _flat(schema: Any) -> dict[str, Any]:
    """Return the shape of a value: all its `allOf` parts as one, and one of its choices that is not null."""
    flat = dict(schema) if isinstance(schema, Mapping) else {}
    for part in map(_flat, flat.pop("allOf", ())):
        properties = part.get("properties", {}) | flat.get("properties", {})
        required = [*part.get("required", ()), *flat.get("required", ())]
        flat = (
            part | flat | ({"properties": properties, "required": required} if properties or required else {})
        )
    choices = list(map(_flat, flat.pop("anyOf", None) or flat.pop("oneOf", ())))
    if isinstance(flat.get("type"), list):
        choices += ({"type": kind} for kind in flat.pop("type"))
    elif "type" not in flat:
        choices += ({"type": TYPE_NAMES.get(type(value), "string")} for value in _listed_in(flat))
    if not (real := [choice for choice in choices if choice.get("type") != "null"]):
        return flat
    types = {choice.get("type") for choice in real}
    if types == {"integer", "string"}:  # as a number, SK-1011 would lose its letters
        return {"type": "string"} | flat | {"nullable": real != choices}
    chosen = min(real, key=lambda choice: choice.get("type") not in TYPES)  # a decimal is a number or a text
    return chosen | flat | {"nullable": real != choices}


def _listed_in(schema: Schema) -> list[Any]:
    return [schema["const"]] if "const" in schema else list(schema.get("enum", ()))


def _fields(schema: Schema, prefix: str, depth: int, is_row: bool) -> Iterator[Wanted]:
    """An object inside an object gives fields such as `address_city`."""
    if depth > MAX_DEPTH or len(schema.get("properties", ())) > MAX_FIELDS:
        raise LearnError(f"A schema may have {MAX_FIELDS} fields in an object, and {MAX_DEPTH} levels.")
    for name, part in schema.get("properties", {}).items():
        flat = _flat(part)
        many = flat.get("type") == "array" or "items" in flat
        value = _flat(flat.get("items")) if many else flat
        is_required = name in schema.get("required", ()) and not (many or flat.get("nullable"))
        if "properties" in value and not many:
            inner = value if is_required else value | {"required": ()}
            yield from _fields(inner, f"{prefix}{name}_", depth + 1, is_row)
        elif "properties" in value and is_row:
            raise LearnError(f"{name} is a list of objects inside another. Teach such a list by examples.")
        elif "properties" in value:
            yield Wanted(prefix + name, columns=list(_fields(value, "", depth + 1, is_row=True)))
        else:
            kind = FORMATS.get(value.get("format", "")) or TYPES.get(value.get("type", ""), "text")
            title = flat.get("title", "") if flat.get("title", "").lower() != name.replace("_", " ") else ""
            checks = _checks(name, flat.get("items") if many else part, flat if many else {})
            yield Wanted(prefix + name, many, flat.get("description") or title, kind, checks, is_required)


def _checks(name: str, of_value: Any, of_list: Schema) -> list[str]:
    """A range and a pattern become checks of their own, which `edit` can replace. The rest stays a schema."""
    rules = rules_in(of_value)
    low, high = rules.pop("minimum", ""), rules.pop("maximum", "")
    checks = [f"{low}..{high}"] if (low, high) != ("", "") else []
    if pattern := rules.pop("pattern", ""):
        checks.append(f"/{pattern}/")
    if rules.get("type") != "integer":  # the field's type sees to the others
        rules.pop("type", None)
    if rules := rules | {key: of_list[key] for key in OF_LISTS if key in of_list}:
        checks.append(json.dumps(rules, ensure_ascii=False))
    try:
        list(map(parse_check, checks))
    except WrapperError as error:
        raise LearnError(f"The schema's {name}: {error}") from error
    return checks


def instance_of(kind: type[Instance], values: Mapping[str, Any]) -> Instance:
    """`values` are a result's, by name. An empty one takes the class's default."""
    top = inlined(json_schema(kind))
    data = _shaped(top, values.get(LIST_NAME) if "items" in top else values)
    try:
        if validate := getattr(kind, "model_validate_json", None):  # a strict model takes a date only so
            made: Instance = validate(json.dumps(data))
            return made
        return msgspec.convert(data, kind, strict=False)
    except ValueError as error:
        raise WrapperError(f"The result doesn't fit {getattr(kind, '__name__', kind)}: {error}") from error


def _shaped(given: Any, value: Any, prefix: str = "") -> Any:
    schema = _flat(given)
    if "properties" in schema:
        return _as_object(schema, value, prefix)
    if "items" in schema or schema.get("type") == "array":
        items = value if isinstance(value, list) else [value]
        return [_shaped(schema.get("items"), item) for item in items if item is not None]
    if isinstance(value, list) and len(value) < 2:
        value = next(iter(value), None)
    if schema.get("format") == "date" and isinstance(value, str):
        return value[: len("2020-05-03")]
    if schema.get("format") == "date-time" and isinstance(value, str):
        return value if "T" in value else f"{value}T00:00:00"
    if isinstance(value, dict) and "amount" in value and schema.get("type") in TYPES:
        return value["amount"]
    return as_listed(value, given)


def _as_object(schema: Schema, values: Mapping[str, Any], prefix: str) -> dict[str, Any]:
    data = {}
    for name, part in schema["properties"].items():
        flat, shaped = _flat(part), None
        if "properties" in flat and any(key.startswith(f"{prefix}{name}_") for key in values):
            inner = _as_object(flat, values, f"{prefix}{name}_")
            shaped = inner if any(value is not None for value in inner.values()) else None
        elif values.get(prefix + name) is not None:
            shaped = _shaped(part, values[prefix + name])
        if shaped is not None or (flat.get("nullable") and name in schema.get("required", ())):
            data[name] = shaped
    return data
