"""From readings to a result: the values in their types, a warning for each problem, and the status."""

from collections.abc import Iterator
from typing import Any

from wrapper.content.metadata import metadata_of
from wrapper.extract.decide import ABSENT, SHOWN_CHARS
from wrapper.extract.evidence import SURE_GUESS
from wrapper.extract.locate import cut
from wrapper.extract.reading import ListReading, PageReading, Problem, RowReading
from wrapper.extract.result import Result
from wrapper.model.rules import Field, Key, Model, Records
from wrapper.model.value_checks import fault, list_fault
from wrapper.page.parse import Document
from wrapper.page.source import name_of
from wrapper.values.convert import convert

REQUIRED = Problem("required", "It is required, but the page doesn't have it.")
UNCONFIRMED = "It is a guess that nobody has confirmed."


def blank_result(model: Model, source: str | None, url: str | None) -> Result:
    """Every name is there, so that a program can read any result in the same way."""
    result = Result(source, url, model.name)
    result.fields = {field.name: [] if field.many else None for field in model.fields if not field.is_pair}
    result.records = {records.name: [] for records in model.records}
    return result


def result_of(reading: PageReading, typed: bool = True) -> Result:
    """Without `typed`, the values are the page's text: not cut, typed, checked or required."""
    model, document = reading.model, reading.document
    result = blank_result(model, name_of(document.page) or document.url, document.url)
    writer = _ValueWriter(reading.problems(), typed, model.decimal)
    if not reading.is_mismatch:
        result.fields = writer.row(reading.values, model.fields, [], "")
        result.records = writer.row(reading.values, [], model.records, "")
        result.pairs = writer.pairs(reading, model.keys)
        _move_to_pairs(result, model.fields)
        result._set_content(next(iter(reading.content.values), None))
    for name, problem in dict.fromkeys(writer.problems):
        result.warn(problem.code, f"{name}: {problem.message}" if name else problem.message, name)
    result.fit = round(reading.fit, 3)
    if reading.is_mismatch:
        result.status = "mismatch"
    elif result.warnings:
        result.status = "drifted"
    else:
        result.status = "ok"
    if typed:  # the page is not at fault for a guess, so its status stays
        for path in _guessed(model.fields, model.records, [result.fields | result.records], ""):
            result.warn("unsure", f"{path}: {UNCONFIRMED}", path)
    return result


def _move_to_pairs(result: Result, fields: list[Field]) -> None:
    """A field that stands under a label of the page is given among the pairs, whose values are lists."""
    for field in fields:
        if not field.is_pair:
            continue
        value = result.fields.pop(field.name)
        if value not in (None, []):
            result.pairs[field.name] = value if field.many else [value]


def _as_cell(values: list[Any], field: Field) -> Any:
    if field.many:
        return values
    return values[0] if values else None


def _is_checked(rule: Field | Key) -> bool:
    return rule.required or rule.type != "text" or bool(rule.regex or rule.checks)


def _guessed(
    fields: list[Field], lists: list[Records], rows: list[dict[str, Any]], parent: str
) -> Iterator[str]:
    """Yield the path of each field that is in doubt and has a value."""
    for field in fields:
        if field.confidence < SURE_GUESS and any(row.get(field.name) not in (None, []) for row in rows):
            yield parent + field.name
    for records in lists:
        inner = [inner for row in rows for inner in row[records.name]]
        yield from _guessed(records.columns, records.nested, inner, f"{parent}{records.name}.")


def cells_of(model: Model, result: Result) -> dict[str, Any]:
    """Return the value of each of the model's fields and lists, also of a field that is given as a pair."""
    cells = result.fields | result.records
    for field in model.fields:
        if field.is_pair:
            cells[field.name] = _as_cell(result.pairs.get(field.name, []), field)
    return cells


def add_metadata(result: Result, document: Document) -> Result:
    result.metadata = metadata_of(document, lambda message: result.warn("metadata", message))
    return result


class _ValueWriter:
    """Writes values as plain data, and adds the problems that the user's types and checks show."""

    def __init__(self, problems: list[tuple[str | None, Problem]], typed: bool, decimal: str) -> None:
        self.problems = problems
        self.typed = typed
        self.decimal = decimal

    def row(self, row: RowReading, fields: list[Field], lists: list[Records], parent: str) -> dict[str, Any]:
        cells: dict[str, Any] = {}
        for field in fields:
            values = row.fields.get(field.name, ABSENT).values
            if _is_checked(field):
                values = self._checked(values, field, parent + field.name)
            cells[field.name] = _as_cell(values, field)
        for records in lists:
            path = parent + records.name
            rows = row.lists.get(records.name, ListReading([])).rows
            cells[records.name] = [
                self.row(inner, records.columns, records.nested, f"{path}.") for inner in rows
            ]
            if records.required and self.typed and not rows:
                self.problems.append((path, REQUIRED))
        return cells

    def pairs(self, reading: PageReading, keys: list[Key]) -> dict[str, Any]:
        pairs = {name: value.values for name, value in reading.pairs.items() if value.chosen}
        for key in keys:
            if key.joins:
                name = next((other.name for other in keys if other.label == key.joins), "")
                self._join(pairs, key.label, into=name or key.joins)
        for key in keys:
            if key.dropped or not _is_checked(key):
                continue
            name = key.name or key.label
            if values := self._checked(pairs.get(name, []), key, name):
                pairs[name] = values
            else:
                pairs.pop(name, None)
        return pairs

    def _join(self, pairs: dict[str, list[str]], label: str, into: str) -> None:
        """Give the values and the problems of one label under another's name."""
        if values := pairs.pop(label, None):
            known = pairs.get(into, [])
            pairs[into] = known + [value for value in values if value not in known]
        self.problems = [(into if path == label else path, problem) for path, problem in self.problems]

    def _checked(self, texts: list[str], rule: Field | Key, path: str) -> list[Any]:
        if not self.typed:
            return texts
        if rule.regex:
            texts = [part for text in texts if (part := cut(text, rule.regex))]
        values = texts if rule.type == "text" else [self._converted(text, rule, path) for text in texts]
        for check in rule.checks:
            for text, value in zip(texts, values):
                if value is not None and (reason := fault(text, check, rule.type, self.decimal)):
                    self.problems.append((path, Problem("check", f"{text[:SHOWN_CHARS]!r} {reason}.")))
            if reason := list_fault(values, check):
                self.problems.append((path, Problem("check", f"The list {reason}.")))
        if rule.required and values in ([], [None]):
            self.problems.append((path, REQUIRED))
        return values

    def _converted(self, text: str, rule: Field | Key, path: str) -> Any:
        try:
            return convert(text, rule.type, self.decimal)
        except ValueError as reason:
            message = f"{text!r} was not read as a {rule.type}: {reason}."
            self.problems.append((path, Problem("unparsed", message)))
            return None
