"""A JSON Schema without references: each stands replaced by what it names."""

from collections.abc import Mapping
from itertools import count
from typing import Any

from referencing import Registry
from referencing.exceptions import Unresolvable
from referencing.jsonschema import DRAFT202012

from wrapper.errors import LearnError

MAX_PARTS = 20_000  # a few references that name each other twice would else fill the memory
MAX_REFERENCES = 20  # inside one another; a schema may refer to itself
DATA = ("const", "enum", "default", "examples")  # these hold values, in which "$ref" is just a key
DEFINITIONS = ("$defs", "definitions")


def inlined(root: Mapping[str, Any]) -> Any:
    parts = count()

    def expanded(schema: Any, resolver: Any, depth: int) -> Any:
        if next(parts) > MAX_PARTS or depth > MAX_REFERENCES:
            raise LearnError(
                "The schema refers to itself, or has too many levels. Give just the fields to find."
            )
        if isinstance(schema, list):
            return [expanded(part, resolver, depth) for part in schema]
        if not isinstance(schema, Mapping):
            return schema
        if "$id" in schema:
            resolver = resolver.in_subresource(DRAFT202012.create_resource(schema))
        resolved: dict[str, Any] = {}
        for key, part in schema.items():
            if key == "properties":
                resolved[key] = {name: expanded(field, resolver, depth) for name, field in part.items()}
            elif key not in ("$ref", *DEFINITIONS):
                resolved[key] = part if key in DATA else expanded(part, resolver, depth)
        if "$ref" in schema:
            target = _looked_up(schema["$ref"], resolver)
            resolved["allOf"] = [
                expanded(target.contents, target.resolver, depth + 1),
                *resolved.get("allOf", ()),
            ]
        return resolved

    return expanded(root, Registry().resolver_with_root(DRAFT202012.create_resource(root)), 0)


def _looked_up(reference: str, resolver: Any) -> Any:
    try:
        return resolver.lookup(reference)
    except Unresolvable as error:
        if reference.startswith("#"):
            raise LearnError(f"The schema is not a valid JSON Schema: it has no {reference}.") from error
        raise LearnError(
            f"The schema refers to {reference}, which is not fetched. Copy that part in."
        ) from error
