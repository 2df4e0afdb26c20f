"""Checks that are a JSON Schema, such as `{"enum": [1, 2, 3]}`. Only these load the library."""

import json
from collections.abc import Iterator, Mapping
from decimal import Decimal
from typing import Any

from wrapper.errors import WrapperError

OF_LISTS = ("minItems", "maxItems", "uniqueItems")
OF_VALUES = """type enum const minimum maximum exclusiveMinimum exclusiveMaximum multipleOf minLength
maxLength pattern""".split()
ONE_INSIDE, SEVERAL_INSIDE = ("not", "if", "then", "else"), ("allOf", "anyOf", "oneOf")


class SchemaCheck:
    """It holds for each of a field's values, and its keywords for lists hold for all of them together."""

    def __init__(self, text: str) -> None:
        from jsonschema import Draft202012Validator, FormatChecker, SchemaError, validators

        try:
            self.rules = json.loads(text)
            # An empty checker leaves patterns alone: `re` would refuse `\p{L}`.
            Draft202012Validator.check_schema(self.rules, format_checker=FormatChecker(()))
        except (ValueError, SchemaError) as error:
            raise WrapperError(
                f"{text} is not a valid JSON Schema: {getattr(error, 'message', error)}."
            ) from error
        if '"$ref"' in text or '"$dynamicRef"' in text:
            raise WrapperError(f"{text} refers to another schema. Write that one out.")
        for pattern in _values_of("pattern", self.rules):
            compiled_pattern(pattern)
        extended = validators.extend(Draft202012Validator, {"pattern": _pattern, "multipleOf": _multiple_of})  # type: ignore[no-untyped-call]
        self._of_value = extended(self.rules)
        self._of_list = extended({key: self.rules[key] for key in OF_LISTS if key in self.rules})

    def fault(self, value: Any) -> str:
        """Return why the value, or the list of values, fails. Return "" if it passes."""
        validator = self._of_list if isinstance(value, list) else self._of_value
        error = next(validator.iter_errors(as_listed(value, self.rules)), None)
        if error is None:
            return ""
        return f"fails {json.dumps({error.validator: error.validator_value}, ensure_ascii=False)}"


def compiled_pattern(pattern: str, ignores_case: bool = False) -> Any:
    """Python's own module lacks classes such as \\p{L}, which schemas use."""
    import regex

    try:
        return regex.compile(pattern, regex.IGNORECASE if ignores_case else 0)
    except (regex.error, OverflowError, RecursionError) as error:
        raise WrapperError(f"{pattern!r} is not a valid regular expression: {error}.") from error


def _pattern(_: object, pattern: str, value: object, __: object) -> Iterator[Exception]:
    from jsonschema import ValidationError

    if isinstance(value, str) and not compiled_pattern(pattern).search(value):
        yield ValidationError("")


def _multiple_of(_: object, step: float, value: object, __: object) -> Iterator[Exception]:
    """The library divides binary fractions, for which 19.99 is no multiple of 0.01."""
    from jsonschema import ValidationError

    if type(value) in (int, float) and (Decimal(str(value)) / Decimal(str(step))) % 1:
        yield ValidationError("")


def rules_in(schema: Any) -> dict[str, Any]:
    """Return the keywords that say which values pass, without titles and without the choice of null."""
    if not isinstance(schema, Mapping):
        return {}
    rules = {key: schema[key] for key in OF_VALUES if key in schema}
    rules |= {key: rules_in(schema[key]) for key in ONE_INSIDE if key in schema}
    for key in (key for key in SEVERAL_INSIDE if key in schema):
        parts = [part for part in map(rules_in, schema[key]) if part.get("type") != "null"]
        if len(parts) == 1 and parts[0].keys().isdisjoint(rules):
            rules |= parts[0]
        elif parts:
            rules[key] = parts
    return rules


def as_listed(value: Any, schema: Any) -> Any:
    """Return the schema's constant that the value spells. A page writes "New" for "new", and "7" for 7."""
    constants = [*_values_of("const", schema), *(one for enum in _values_of("enum", schema) for one in enum)]
    if value in constants or not isinstance(value, str):
        return value
    return next((constant for constant in constants if str(constant).casefold() == value.casefold()), value)


def _values_of(keyword: str, schema: Any) -> Iterator[Any]:
    if isinstance(schema, Mapping):
        if keyword in schema:
            yield schema[keyword]
        inner = [
            *map(schema.get, ONE_INSIDE),
            *(part for key in SEVERAL_INSIDE for part in schema.get(key, ())),
        ]
        yield from (value for part in inner for value in _values_of(keyword, part))
