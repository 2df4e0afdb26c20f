"""Teaching from examples that are only mostly right.

A schema, a kind and other sites' wrappers say what is wanted, and a fitted model chooses a slot for it. Known
rows give values that may be stale: what a page lacks is dropped, and the pages outvote the rest.
"""

from collections.abc import Iterable, Mapping, Sequence
from contextlib import suppress
from typing import NamedTuple

from wrapper.errors import LearnError
from wrapper.extract.evidence import SURE_GUESS
from wrapper.extract.result import Notice
from wrapper.judges.asked import FieldAnswer, answers_for
from wrapper.learning.draw_samples import DRAWN_SAMPLES
from wrapper.learning.from_examples.cases import Case
from wrapper.learning.from_examples.examples import Examples
from wrapper.learning.from_examples.from_slots import show_absent, show_field, show_list
from wrapper.learning.from_examples.occurrences import ExampleSearch
from wrapper.learning.from_examples.teach import examples_for, teach_from
from wrapper.learning.from_known.guesses import KnownRows
from wrapper.learning.from_known.rows import known_rows
from wrapper.learning.learner import Lesson, read_samples, without_outliers
from wrapper.learning.without_examples import judge_survey
from wrapper.meaning.find import MeaningSearch
from wrapper.meaning.kinds import Kind
from wrapper.meaning.page_kinds import MIN_KIND, fields_of, kind_likelihood
from wrapper.meaning.schema import wanted_in
from wrapper.meaning.wanted import Wanted, like, of_kind
from wrapper.model import edit
from wrapper.model.history import last_step
from wrapper.model.rules import Field, Key, Model, Records
from wrapper.page.source import PageLike
from wrapper.structure.outline import Outline
from wrapper.template.sort_samples import distinct, outliers
from wrapper.template.survey import Survey
from wrapper.values.convert import convert
from wrapper.values.form import ValueType

MAX_PAGES = 5  # that are asked whether they are of a kind
BEST_GUESS = 0.99  # only the user's word makes a field certain
NOTES = {
    "not-found": "it was not found on these pages, so it will be empty. Teach it by an example.",
    "unsure": "it may have been mistaken. Correct it by an example, or confirm it with edit --confirm.",
}


class Wish(NamedTuple):
    """What `learn` was asked for, beside examples."""

    wanted: Sequence[Wanted] = ()
    kind: Kind | None = None
    known: object = None
    key: str | None = None


def wish_of(
    kind: Kind | None, teachers: Sequence[Model], schema: object, known: object, key: str | None
) -> Wish:
    """Where several describe one field, a schema gives its type, and the others how pages show it."""
    if key is not None and known is None:
        raise LearnError("A key names a column of the known rows. Give those too.")
    if teachers and not like(teachers):
        raise LearnError("These wrappers have no fields to look for. Give one that was taught by examples.")
    wanted = {field.name: field for field in (*(of_kind(kind) if kind else ()), *like(teachers))}
    for field in () if schema is None else wanted_in(schema):
        field.profile = wanted[field.name].profile if field.name in wanted else None
        wanted[field.name] = field
    return Wish(list(wanted.values()), kind, known, key)


def teach_from_guesses(
    pages: Iterable[PageLike], wish: Wish, name: str, examples: Examples | None = None, content: bool = False
) -> Lesson:
    """The user's `examples` settle the fields that they name, and known rows come before the model."""
    warnings: list[Notice] = []
    rows = wish.known if wish.known is None or callable(wish.known) else known_rows(wish.known)
    keys = [row.get(wish.key) for row in rows[:DRAWN_SAMPLES]] if wish.key and isinstance(rows, list) else []
    samples = read_samples(pages, warnings, examples or keys)
    stated = {} if examples is None else examples_for(samples, examples, warnings)
    odd = [sample for sample in outliers(distinct(samples)) if sample.position not in stated]
    samples = without_outliers(samples, odd, warnings)
    searches = {sample: ExampleSearch(sample) for sample in distinct(samples)}
    if wish.kind and not stated:
        _refuse_other_kind(wish.kind, [sample.outline for sample in list(searches)[:MAX_PAGES]])
    known = None if rows is None else KnownRows(rows, wish.key, searches)
    wanted = {field.name: field for field in (*(known.wanted() if known else ()), *wish.wanted)}
    guesser = _Guesser(wanted, wish.wanted, known, {field for values in stated.values() for field in values})
    given = {position: dict(values) for position, values in stated.items()}
    for field, shown in guesser.from_rows.items():
        for sample, value in shown.items():
            given.setdefault(sample.position, {})[field] = value
    has_content = content or bool(wish.kind and wish.kind.has_content)
    lesson = teach_from(
        samples,
        given,
        name,
        warnings,
        content=has_content,
        stale=guesser.from_rows.keys(),
        guess=guesser.guess,
    )
    lesson.model.kind = wish.kind.name if wish.kind else ""
    _add_the_rest(lesson.model, list(wanted.values()))
    confidence = guesser.confidence
    if known:
        lesson.agreement = known.agreement(lesson.model)
        for field in guesser.known_names & lesson.agreement.keys():
            confidence[field] = _from_agreement(
                lesson.agreement[field]["agree"], lesson.agreement[field]["rows"]
            )
    set_rules(lesson.model, wish.wanted)
    last_step(lesson.model).guessed = sorted(guesser.guessed)
    return _with_doubts(lesson, confidence)


class _Guesser:
    """Chooses a slot for each field that no example settles: by the known rows, or else by its name."""

    def __init__(
        self,
        wanted: Mapping[str, Wanted],
        described: Sequence[Wanted],
        known: KnownRows | None,
        settled: set[str],
    ) -> None:
        self.wanted, self.described, self.known, self.settled = wanted, described, known, settled
        in_rows = [name for name in known.names if name not in settled] if known else []
        self.typed = [name for name in in_rows if known and known.is_typed(name)]
        shown = {name: known.examples(name) for name in in_rows if known and name not in self.typed}
        self.from_rows = {name: examples for name, examples in shown.items() if examples}
        self.known_names = set(self.from_rows)
        self.confidence = {name: float(name in self.from_rows) for name in wanted if name not in settled}
        self.guessed: list[str] = []

    def guess(self, survey: Survey, cases: Sequence[Case]) -> list[str]:
        names = [name for name in self.confidence if name not in self.from_rows]
        asked = [field for field in self.described if field.name in names]
        verdicts = judge_survey(survey).verdicts if asked or self.typed else []
        for name in self.typed:
            if self.known and self.known.show(name, verdicts, cases):
                self.known_names.add(name)
        # A field that is settled takes part too, so that no other field gets its value.
        answers = answers_for(self.described, verdicts) if asked else {}
        for field in (field for field in asked if field.name in answers.keys() - self.known_names):
            answer = answers[field.name]
            if field.columns:
                columns = {name: column.verdict.slot for name, column in answer.columns.items()}
                show_list(cases, field, answer.verdict.slot, columns)
            else:
                show_field(cases, field, answer.verdict.slot)
            self._note(field, answer)
        if not (self.settled or self.known_names or self.guessed):
            raise LearnError(
                f"None of the fields {', '.join(self.wanted)} was found on these pages. "
                "Teach them by examples."
            )
        shown = {name for case in cases for name in (*case.example.values, *case.example.rows)}
        for name in (name for name in names if name not in shown and not self.wanted[name].columns):
            show_absent(cases[0].example, self.wanted[name])
            self.guessed.append(name)
        return [name for name in names if name in shown or not self.wanted[name].columns]

    def _note(self, field: Wanted, answer: FieldAnswer) -> None:
        self.confidence[field.name] = 1 if field.columns else min(answer.likelihood, BEST_GUESS)
        paths = [f"{field.name}.{column.name}" for column in field.columns]
        for path, column in zip(paths, field.columns):
            found = answer.columns.get(column.name)
            self.confidence[path] = min(found.likelihood, BEST_GUESS) if found else 0
        self.guessed += paths or [field.name]


def _from_agreement(agree: int, rows: int) -> float:
    """Three rows that agree show the place, however many others are stale."""
    return max(agree / (rows or 1), 1 - 0.5**agree, 0.01)


def _refuse_other_kind(kind: Kind, outlines: Sequence[Outline]) -> None:
    if all(
        kind_likelihood(kind, outline, fields_of(kind, MeaningSearch(outline))) < MIN_KIND
        for outline in outlines
    ):
        raise LearnError(
            f"These pages are not of the kind {kind.name!r}. Give another kind, or examples of the values."
        )


def _add_the_rest(model: Model, wanted: Sequence[Wanted]) -> None:
    """What was not found is there too, and all is in the order that it was asked for."""

    def completed(fields: Sequence[Field], asked: Sequence[Wanted]) -> list[Field]:
        by_name = {field.name: field for field in fields}
        first = [
            by_name.pop(field.name) if field.name in by_name else Field(field.name, many=field.many)
            for field in asked
        ]
        return [*first, *by_name.values()]

    lists = {records.name: records for records in model.records}
    model.fields = completed(
        model.fields, [field for field in wanted if not (field.columns or field.name in lists)]
    )
    for field in (field for field in wanted if field.columns):
        if field.name not in lists:
            model.records.append(lists.setdefault(field.name, Records(field.name, 0)))
        lists[field.name].columns = completed(lists[field.name].columns, field.columns)


def set_rules(model: Model, wanted: Sequence[Wanted]) -> None:
    """The schema's types and limits become the wrapper's."""
    by_path = {field.name: field for field in wanted} | {
        f"{listed.name}.{column.name}": column for listed in wanted for column in listed.columns
    }
    for entry in edit.entries(model):
        if isinstance(field := entry.part, Field | Key) and (asked := by_path.get(entry.path)):
            if asked.type != "text" and not (asked.type == "date" and field.type.startswith("date")):
                field.type = _date_type(field.samples) if asked.type == "date" else asked.type
            is_found = isinstance(field, Key) or bool(field.locators)
            field.checks, field.required = asked.checks, asked.required and is_found
            field.many = asked.many if not model.taught else field.many


def _date_type(texts: Sequence[str]) -> ValueType:
    """One date such as 25/03/2020 shows the order of all."""

    def failures(kind: ValueType) -> int:
        count = len(texts)
        for text in texts:
            with suppress(ValueError):
                convert(text, kind)
                count -= 1
        return count

    day_first, month_first = failures("date-dmy"), failures("date-mdy")
    if day_first == month_first:
        return "date"
    return "date-dmy" if day_first < month_first else "date-mdy"


def _with_doubts(lesson: Lesson, confidence: dict[str, float]) -> Lesson:
    # What teaching says of the examples would puzzle a user who gave none.
    doubted = {warning["field"] for warning in lesson.warnings if warning["code"] == "contradiction"}
    lesson.warnings = [warning for warning in lesson.warnings if warning["field"] not in confidence]
    for entry in (entry for entry in edit.entries(lesson.model) if entry.path in confidence):
        likelihood = round(min(confidence[entry.path], SURE_GUESS - 0.1 if entry.path in doubted else 1), 2)
        if isinstance(entry.part, Field):
            likelihood = likelihood if entry.part.locators else 0
            entry.part.confidence = likelihood or 1
        lesson.confidence[entry.path] = likelihood
        if likelihood < SURE_GUESS:
            code = "unsure" if likelihood else "not-found"
            lesson.warnings.append(
                {"code": code, "field": entry.path, "message": f"{entry.path}: {NOTES[code]}"}
            )
    return lesson
