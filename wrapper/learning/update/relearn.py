"""Taking in new pages while every name stays as it is."""

from collections.abc import Iterable, Mapping
from copy import deepcopy

from msgspec.structs import replace

from wrapper.applying.extractor import Extractor
from wrapper.errors import LearnError
from wrapper.extract.result import Notice, Result
from wrapper.extract.to_result import result_of
from wrapper.learning.from_examples.examples import Examples
from wrapper.learning.from_examples.teach import examples_for, teach_from
from wrapper.learning.learner import Lesson, learn_from, read_samples
from wrapper.learning.provenance import digest_of, step_of, taught_pages
from wrapper.learning.update.fix import Fix, Given
from wrapper.learning.update.keep_names import (
    as_examples,
    in_old_order,
    lists_in_old_order,
    take_names,
    values_read,
)
from wrapper.model.edit import entries
from wrapper.model.history import current_examples, merged, paths_in, with_paths
from wrapper.model.rules import Field, Model, Step
from wrapper.page.source import PageLike
from wrapper.template.samples import Sample

MAX_EARLIER = 3  # layouts that a wrapper still knows; each costs time on a page that fits none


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
    named = {path for values in stated.values() for path in paths_in(values)}
    earlier = {example.digest: example for example in current_examples(old)}
    at_hand = {
        sample.position: page.values
        for sample in samples
        if (page := earlier.pop(digest_of(sample.document), None))
    }
    fix = Fix(old, samples, known, stated, at_hand, list(earlier.values()))
    new = fix.fixed(warnings) if stated else None
    if new is None:
        if stated and not old.taught:
            raise LearnError(
                "These examples don't fit the wrapper's template, and it was learned without examples. "
                "Update it without them, set the value with edit --css, or teach a new wrapper."
            )
        lesson = _relearned(old, known, stated, at_hand, warnings)
        new, warnings = lesson.model, lesson.warnings
        for field in (entry.part for entry in entries(new) if entry.path in named):
            if isinstance(field, Field):
                field.confidence = 1
        if stated:
            fix.accept_relearned(new, warnings)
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
            entry.path for entry in entries(old) if isinstance(entry.part, Field) and not entry.part.own_rule
        }
        given = {}
        for sample, result in known.items():
            read = as_examples(old, result)
            unchanged = {name: value for name, value in read.items() if name not in restated}
            earlier = with_paths(at_hand.get(sample.position, {}), learned)
            if values := unchanged | merged(earlier, stated.get(sample.position, {})):
                given[sample.position] = values
        lesson = teach_from(samples, given, old.name, warnings, content=bool(old.content))
    else:
        lesson = learn_from(samples, old.name, warnings, known=values_read(known.values()))
        take_names(lesson, old, known)
    new = lesson.model
    new.content = new.content if old.content else None
    new.fields = in_old_order(old.fields, new.fields, lesson.warnings, new.template.id)
    new.records = lists_in_old_order(old.records, new.records, lesson.warnings)
    for block in new.pair_blocks if old.pair_blocks else ():  # its values are split as they were
        block.splits_at_slash = any(block.splits_at_slash for block in old.pair_blocks)
        block.keeps_prose = any(block.keeps_prose for block in old.pair_blocks)
    labels = {key.label for key in old.keys}
    new.keys = deepcopy(old.keys) + [key for key in new.keys if not (key.label in labels or old.choices)]
    new.choices = old.choices
    new.earlier = [replace(old, earlier=[], examples=[], steps=[], decimal=""), *old.earlier][:MAX_EARLIER]
    return lesson
