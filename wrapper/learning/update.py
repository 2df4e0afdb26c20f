"""Taking in new pages while every name stays as it is."""

from collections import Counter
from collections.abc import Iterable, Mapping, Sequence
from copy import deepcopy
from typing import Any, TypeVar

from msgspec.structs import replace

from wrapper.errors import LearnError
from wrapper.extraction.extractor import Extractor
from wrapper.extraction.result import Notice, Result
from wrapper.extraction.to_result import result_of
from wrapper.learning.fix import Fix, Given
from wrapper.learning.from_examples.examples import Examples, with_paths
from wrapper.learning.from_examples.teach import examples_for, teach_from
from wrapper.learning.learner import Lesson, learn_from, read_samples
from wrapper.learning.record import digest_of, step_of, taught_pages
from wrapper.learning.samples import Sample
from wrapper.model.edit import entries
from wrapper.model.history import current_examples, merged
from wrapper.model.rules import Field, Model, Records, Step
from wrapper.page.source import PageLike
from wrapper.page.spelling import letters

MAX_EARLIER = 3  # layouts that a wrapper still knows; each costs time on a page that fits none
EXAMPLE_ROWS = 4
SAME_VALUES = 0.6  # the share of values in which a new rule must agree with an old one to take its name

Part = TypeVar("Part", Field, Records)
Rows = list[dict[str, Any]]


def update_model(
    old: Model, pages: Iterable[PageLike], examples: Examples | None
) -> tuple[Model, list[Notice]]:
    """Examples fix the fields that they name. Without any, or on a new layout, all is learned anew."""
    warnings: list[Notice] = []
    samples = read_samples(pages, warnings, examples)
    extractor = Extractor(old)
    known = {sample: result_of(extractor.read(sample.document), typed=False) for sample in samples}
    if examples is None and all(result.status == "mismatch" for result in known.values()):
        raise LearnError(
            "The wrapper fits none of these pages, so it can't tell which value is which. Add examples."
        )
    stated = {} if examples is None else examples_for(samples, examples, warnings)
    if examples is not None and not any(stated.values()):
        raise LearnError("The examples hold no value. Give at least one as it stands on its page.")
    earlier = {each.digest: each for each in current_examples(old)}
    at_hand = {
        sample.position: page.values
        for sample in samples
        if (page := earlier.pop(digest_of(sample.document), None))
    }
    new = (
        Fix(old, samples, known, stated, at_hand, list(earlier.values())).fixed(warnings) if stated else None
    )
    if new is None:
        if stated and not old.taught:
            raise LearnError(
                "These examples don't fit the wrapper's template, and it was learned without examples. "
                "Update it without them, set the value with edit --css, or teach a new wrapper."
            )
        lesson = _relearned(old, known, stated, at_hand, warnings)
        new, warnings = lesson.model, lesson.warnings
    steps = deepcopy(old.steps) or [Step()]
    new.examples = deepcopy(old.examples) + taught_pages(samples, stated, len(steps))
    new.steps, new.kind, new.decimal = [*steps, step_of(samples)], old.kind, old.decimal
    return new, warnings


def _relearned(
    old: Model, known: Mapping[Sample, Result], stated: Given, at_hand: Given, warnings: list[Notice]
) -> Lesson:
    samples = list(known)
    if old.taught:
        restated = {name for values in stated.values() for name in values}  # its old rule is not trusted
        learned = {
            each.path for each in entries(old) if isinstance(each.part, Field) and not each.part.own_rule
        }
        given = {}
        for sample, result in known.items():
            read = as_examples(old, result)
            own = {name: value for name, value in read.items() if name not in restated}
            earlier = with_paths(at_hand.get(sample.position, {}), learned)
            if values := own | merged(earlier, stated.get(sample.position, {})):
                given[sample.position] = values
        lesson = teach_from(samples, given, old.name, warnings, content=bool(old.content))
    else:
        lesson = learn_from(samples, old.name, warnings)
        take_names(lesson, old, known)
    new = lesson.model
    new.content = new.content if old.content else None
    new.fields = _in_old_order(old.fields, new.fields, lesson.warnings, new.template.id)
    new.records = _lists_in_old_order(old.records, new.records, lesson.warnings)
    new.keys = deepcopy(old.keys) + [
        key for key in new.keys if all(key.label != each.label for each in old.keys)
    ]
    new.earlier = [replace(old, earlier=[], examples=[], steps=[], decimal=""), *old.earlier][:MAX_EARLIER]
    return lesson


def as_examples(model: Model, result: Result) -> dict[str, Any]:
    return _as_example(model.fields, model.records, _cells(result))


def _cells(result: Result) -> dict[str, Any]:
    return result.fields | result.records


def _as_example(
    fields: Sequence[Field], lists: Sequence[Records], cells: Mapping[str, Any]
) -> dict[str, Any]:
    """What the old wrapper found. What it didn't find may still be there, so nothing is said of it."""
    example = {field.name: cells[field.name] for field in fields if cells[field.name] and not field.own_rule}
    for each in lists:
        if rows := [_as_example(each.columns, each.nested, row) for row in cells[each.name][:EXAMPLE_ROWS]]:
            example[each.name] = rows
    return example


def take_names(lesson: Lesson, old: Model, known: Mapping[Sample, Result]) -> None:
    """A new rule that reads what an old one did gets its name. The others stay out."""
    new, samples = lesson.model, lesson.survey.samples
    extractor = Extractor(new)
    before = [_cells(known[sample]) for sample in samples]
    after = [_cells(result_of(extractor.read(sample.document), typed=False)) for sample in samples]
    new.fields, new.records = _renamed((old.fields, old.records), (new.fields, new.records), before, after)


def _renamed(
    old: tuple[list[Field], list[Records]], new: tuple[list[Field], list[Records]], before: Rows, after: Rows
) -> tuple[list[Field], list[Records]]:
    fields = []
    for name, field in _counterparts(old[0], new[0], before, after):
        fields.append(replace(field, name=name))
    lists = []
    for name, records in _counterparts(old[1], new[1], before, after):
        previous = next(each for each in old[1] if each.name == name)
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
            for each in (value.values() if isinstance(value, dict) else value)
            for text in _texts(each).elements()
        )
    return Counter([letters(value)] if value else [])


def _in_old_order(
    old: Sequence[Field], new: Sequence[Field], warnings: list[Notice], node: int
) -> list[Field]:
    fresh = {field.name: field for field in new}
    fields = []
    for previous in old:
        field = fresh.pop(previous.name, None)
        if field is None and previous.own_rule:
            field = replace(previous, locators=[replace(each, node=node) for each in previous.locators])
        elif field is None:
            field = replace(previous, locators=[], usual=False, form=None, xpath="")
            warnings.append(_unseen(previous.name))
        settings = {name: getattr(previous, name) for name in ("many", "type", "required", "regex", "checks")}
        fields.append(replace(field, **settings))
    return sorted([*fields, *fresh.values()], key=lambda field: field.own_rule and not field.overrides)


def _lists_in_old_order(
    old: Sequence[Records], new: Sequence[Records], warnings: list[Notice]
) -> list[Records]:
    fresh = {records.name: records for records in new}
    lists = []
    for previous in old:
        if previous.name not in fresh:
            warnings.append(_unseen(previous.name))
        records = fresh.pop(previous.name, Records(previous.name, 0))
        inner = warnings if records.node else []
        records.columns = _in_old_order(previous.columns, records.columns, inner, records.node)
        records.nested = _lists_in_old_order(previous.nested, records.nested, inner)
        lists.append(replace(records, required=previous.required))
    return [*lists, *fresh.values()]


def _unseen(name: str) -> Notice:
    message = (
        f"{name} was not found on the new pages. It keeps its name, and its old rule where that still fits."
    )
    return {"code": "unseen", "field": name, "message": message}
