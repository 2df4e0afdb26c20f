"""Teaching by examples that the model of meaning finds: for a kind, or like other wrappers."""

from collections.abc import Iterable, Mapping, Sequence
from typing import NamedTuple

from wrapper.errors import LearnError
from wrapper.extract.evidence import LIKELY, SURE
from wrapper.extract.result import Notice
from wrapper.learning.from_examples.examples import Examples, Value
from wrapper.learning.from_examples.occurrences import Finder
from wrapper.learning.from_examples.teach import examples_for, teach_from
from wrapper.learning.learner import Lesson, read_samples, without_strays
from wrapper.learning.samples import Sample, distinct, strays
from wrapper.meaning.agree import agreed, seekers_for
from wrapper.meaning.clues import Clues, standard_clues
from wrapper.meaning.find import Finding, Seeker
from wrapper.meaning.kinds import Kind, standard_called
from wrapper.meaning.page_kinds import MIN_KIND, fields_of, kind_likelihood
from wrapper.meaning.profiles import merged, named
from wrapper.model.profile import Profile
from wrapper.model.rules import Field, Model
from wrapper.page.source import PageLike
from wrapper.structure.outline import Outline
from wrapper.values.form import ValueType

MAX_PAGES = 6  # that vote on each field
MAX_EXAMPLES = 3  # pages on which each field is taught


class Wanted(NamedTuple):
    clues: Clues
    many: bool
    type: ValueType


def teach_by_meaning(
    pages: Iterable[PageLike],
    examples: Examples | None,
    name: str,
    content: bool,
    kind: Kind | None,
    like: Sequence[Model],
) -> Lesson:
    """The user's `examples` settle the fields that they name."""
    warnings: list[Notice] = []
    wanted = (_of_kind(kind) if kind else {}) | _like(like, warnings)
    samples = read_samples(pages, warnings, examples)
    stated = {} if examples is None else examples_for(samples, examples, warnings)
    odd = [each for each in strays(distinct(samples)) if each.position not in stated]
    samples = without_strays(samples, odd, warnings)
    voters = distinct(samples)[:MAX_PAGES]
    seekers = seekers_for([sample.document for sample in voters])
    if kind and not stated:
        _refuse_other_kind(kind, [each.outline for each in seekers])
    given = {position: dict(values) for position, values in stated.items()}
    settled = {field for values in stated.values() for field in values}
    finders, confidence = list(map(Finder, voters)), {}
    for field, (clues, many, _) in ((field, each) for field, each in wanted.items() if field not in settled):
        likelihood, findings = _sought(seekers, clues, many)
        found = _as_examples(findings, finders, clues) if likelihood >= LIKELY else {}
        confidence[field] = round(likelihood, 2) if found else 0.0
        for sample, values in (found or {voters[0]: []}).items():
            given.setdefault(sample.position, {})[field] = values if many else next(iter(values), None)
    if not (settled or any(confidence.values())):
        raise LearnError(
            f"None of the fields {', '.join(wanted)} was found on these pages. Teach them by examples."
        )
    fullest_first = dict(sorted(given.items(), key=lambda each: -len(each[1])))
    lesson = teach_from(
        samples, fullest_first, name, warnings, content=content or bool(kind and kind.has_content)
    )
    return _finished(lesson, wanted, confidence, kind)


def _sought(seekers: Sequence[Seeker], clues: Clues, many: bool) -> tuple[float, Sequence[Finding | None]]:
    """In another language, the taught site's words and forms mislead, so the standard cues are tried too."""
    own = agreed(seekers, clues, many)
    if own[0] >= SURE or not (clues.profile.standard and clues.profile.form):
        return own
    standard = agreed(seekers, standard_clues(clues.profile.standard), many)
    return standard if standard[0] >= SURE else own


def _of_kind(kind: Kind) -> dict[str, Wanted]:
    return {
        name: Wanted(
            clues := standard_clues(standard, kind.name),
            name in kind.lists,
            "date" if clues.shape == "date" else "text",
        )
        for name, standard in kind.fields.items()
    }


def _like(models: Sequence[Model], warnings: list[Notice]) -> dict[str, Wanted]:
    by_name: dict[str, list[Field]] = {}
    for field in (field for model in models for field in model.fields):
        by_name.setdefault(field.name, []).append(field)
    for name in dict.fromkeys(records.name for model in models for records in model.records):
        message = f"{name}: a list of records is not looked for on another site. Teach it by its first rows."
        warnings.append({"code": "not-found", "field": name, "message": message})
    if models and not by_name:
        raise LearnError("These wrappers have no fields to look for. Give one that was taught by examples.")
    return {
        name: Wanted(
            Clues(
                merged([each.profile for each in fields if each.profile] or list(map(_plain_profile, fields)))
            ),
            any(each.many for each in fields),
            next((each.type for each in fields if each.type != "text"), "text"),
        )
        for name, fields in by_name.items()
    }


def _plain_profile(field: Field) -> Profile:
    """For a field that has none: one of format 1, an untaught one, or one with the user's own selector."""
    standard = standard_called(field.name)
    labels = [each.context.label for each in field.locators if each.context and each.context.label]
    shape = standard_clues(standard).shape if standard else "text"
    is_title = standard == "title"
    profile = Profile(shape, labels=labels, form=field.form, had_label=bool(labels), is_heading=is_title)
    return named(profile, field.name, standard)


def _refuse_other_kind(kind: Kind, outlines: Sequence[Outline]) -> None:
    if all(kind_likelihood(kind, each, fields_of(kind, Seeker(each))) < MIN_KIND for each in outlines):
        raise LearnError(
            f"These pages are not of the kind {kind.name!r}. Give another kind, or examples of the values."
        )


def _as_examples(
    findings: Sequence[Finding | None], finders: Sequence[Finder], clues: Clues
) -> dict[Sample, list[str]]:
    """The surest pages' values. A date is taught from the markup if it can be, where its form is certain."""
    examples = {}
    ranked = sorted(((a, b) for a, b in zip(findings, finders) if a), key=lambda each: -each[0].likelihood)
    for finding, finder in ranked:
        values = [text for text, _ in finding.values]
        if clues.shape == "date" and not clues.profile.form:
            values = [each.text for each in finding.mentions if each.text.startswith(each.key)][:1] or values
        if all(finder.occurrences(Value(each)) or finder.in_scripts(Value(each)) for each in values):
            examples[finder.sample] = values
        if len(examples) == MAX_EXAMPLES:
            break
    return examples


def _finished(
    lesson: Lesson, wanted: Mapping[str, Wanted], confidence: dict[str, float], kind: Kind | None
) -> Lesson:
    model, order = lesson.model, [*wanted]
    model.kind = kind.name if kind else ""
    model.fields.sort(key=lambda field: order.index(field.name) if field.name in order else len(order))
    for field in (field for field in model.fields if field.name in wanted):
        field.type = wanted[field.name].type
    # What teaching says of the examples would puzzle a user who gave none.
    doubted = {each["field"] for each in lesson.warnings if each["code"] == "contradiction"}
    lesson.warnings = [each for each in lesson.warnings if each["field"] not in confidence]
    notes = {
        "not-found": "it was not found on these pages, so it will be empty. Teach it by an example.",
        "unsure": "look at its values, since it may have been mistaken. An example corrects it.",
    }
    for name, likelihood in confidence.items():
        if likelihood < SURE or name in doubted:
            code = "unsure" if likelihood else "not-found"
            lesson.warnings.append({"code": code, "field": name, "message": f"{name}: {notes[code]}"})
    lesson.confidence = confidence
    return lesson
