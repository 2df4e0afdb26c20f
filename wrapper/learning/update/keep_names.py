"""Giving rules that were learned again the names, the order and the settings of the old ones."""

from collections import Counter
from collections.abc import Iterable, Iterator, Mapping, Sequence
from typing import Any, TypeVar

from msgspec.structs import replace

from wrapper.applying.extractor import Extractor
from wrapper.extract.result import Notice, Result
from wrapper.extract.to_result import cells_of, result_of
from wrapper.learning.learner import Lesson
from wrapper.model.rules import Field, Model, Records
from wrapper.page.spelling import letters
from wrapper.template.samples import Sample

EXAMPLE_ROWS = 4
SAME_VALUES = 0.6  # the share of values in which a new rule must agree with an old one to take its name

Part = TypeVar("Part", Field, Records)
Rows = list[dict[str, Any]]


def as_examples(model: Model, result: Result) -> dict[str, Any]:
    return _as_example(model.fields, model.records, cells_of(model, result))


def values_read(results: Iterable[Result]) -> list[str]:
    """Return every text of these results' fields, pairs and lists."""

    def texts(value: Any) -> Iterator[str]:
        if isinstance(value, dict | list):
            for inner in value.values() if isinstance(value, dict) else value:
                yield from texts(inner)
        elif value:
            yield value

    return [text for result in results for text in texts([result.fields, result.pairs, result.records])]


def _as_example(
    fields: Sequence[Field], lists: Sequence[Records], cells: Mapping[str, Any]
) -> dict[str, Any]:
    """What the old wrapper found. What it didn't find may still be there, so nothing is said of it."""
    example = {field.name: cells[field.name] for field in fields if cells[field.name] and not field.own_rule}
    for records in lists:
        if rows := [
            _as_example(records.columns, records.nested, row) for row in cells[records.name][:EXAMPLE_ROWS]
        ]:
            example[records.name] = rows
    return example


def take_names(lesson: Lesson, old: Model, known: Mapping[Sample, Result]) -> None:
    """A new rule that reads what an old one did gets its name. The others stay out."""
    new, samples = lesson.model, lesson.survey.samples
    extractor = Extractor(new)
    before = [cells_of(old, known[sample]) for sample in samples]
    after = [cells_of(new, result_of(extractor.read(sample.document), typed=False)) for sample in samples]
    new.fields, new.records = _renamed((old.fields, old.records), (new.fields, new.records), before, after)


def _renamed(
    old: tuple[list[Field], list[Records]], new: tuple[list[Field], list[Records]], before: Rows, after: Rows
) -> tuple[list[Field], list[Records]]:
    fields = []
    for name, field in _counterparts(old[0], new[0], before, after):
        fields.append(replace(field, name=name))
    lists = []
    for name, records in _counterparts(old[1], new[1], before, after):
        previous = next(other for other in old[1] if other.name == name)
        rows = [
            [row for cells in pages for row in cells[key]]
            for pages, key in ((before, name), (after, records.name))
        ]
        columns, nested = _renamed(
            (previous.columns, previous.nested), (records.columns, records.nested), *rows
        )
        lists.append(replace(records, name=name, columns=columns, nested=nested))
    return fields, lists


def _counterparts(
    old: Sequence[Part], new: Sequence[Part], before: Rows, after: Rows
) -> list[tuple[str, Part]]:
    theirs = {part: _texts([cells[part.name] for cells in after]) for part in new}
    found = []
    for previous in (part for part in old if not getattr(part, "own_rule", False)):
        mine = _texts([cells[previous.name] for cells in before])
        # A list may have columns that the user dropped, so only what the old one read has to be there.
        shares = {
            part: (mine & texts).total() / (mine if isinstance(part, Records) else mine | texts).total()
            for part, texts in theirs.items()
            if mine
        }
        best = max(shares, key=lambda part: (shares[part], part.name == previous.name), default=None)
        if best is not None and shares[best] >= SAME_VALUES:
            found.append((previous.name, best))
            del theirs[best]
    return found


def _texts(value: Any) -> Counter[str]:
    if isinstance(value, dict | list):
        return Counter(
            text
            for inner in (value.values() if isinstance(value, dict) else value)
            for text in _texts(inner).elements()
        )
    return Counter([letters(value)] if value else [])


def in_old_order(
    old: Sequence[Field], new: Sequence[Field], warnings: list[Notice], node: int
) -> list[Field]:
    fresh = {field.name: field for field in new}
    fields = []
    for previous in old:
        field = fresh.pop(previous.name, None)
        if field is None and previous.own_rule:
            field = replace(previous, locators=[replace(locator, node=node) for locator in previous.locators])
        elif field is None:
            field = replace(previous, locators=[], usual=False, form=None, xpath="")
            warnings.append(_unseen(previous.name))
        settings = {
            name: getattr(previous, name)
            for name in ("many", "is_pair", "type", "required", "regex", "checks", "confidence")
        }
        fields.append(replace(field, **settings))
    return sorted([*fields, *fresh.values()], key=lambda field: field.own_rule and not field.overrides)


def lists_in_old_order(
    old: Sequence[Records], new: Sequence[Records], warnings: list[Notice]
) -> list[Records]:
    fresh = {records.name: records for records in new}
    lists = []
    for previous in old:
        if previous.name not in fresh:
            warnings.append(_unseen(previous.name))
        records = fresh.pop(previous.name, Records(previous.name, 0))
        inner = warnings if records.node else []
        records.columns = in_old_order(previous.columns, records.columns, inner, records.node)
        records.nested = lists_in_old_order(previous.nested, records.nested, inner)
        lists.append(replace(records, required=previous.required))
    return [*lists, *fresh.values()]


def _unseen(name: str) -> Notice:
    message = (
        f"{name} was not found on the new pages. It keeps its name, and its old rule where that still fits."
    )
    return {"code": "unseen", "field": name, "message": message}
