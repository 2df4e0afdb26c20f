"""Teaching a wrapper some fields anew, while its template and its other rules stay as they are.

The named fields are taught on the given pages, and their places are merged into the wrapper's template.
There are a few ways to combine a new rule with the old one. Of those that change no other value on the given
pages, the one that gives most examples is taken.
"""

from collections.abc import Collection, Iterator, Mapping, Sequence
from dataclasses import dataclass
from itertools import product
from typing import Any, NamedTuple

from wrapper.applying.extractor import Extractor
from wrapper.errors import LearnError
from wrapper.extract.result import Notice, Result
from wrapper.extract.to_result import result_of
from wrapper.learning.check import differences
from wrapper.learning.from_examples.teach import teach_from
from wrapper.learning.learner import Lesson
from wrapper.learning.note_meaning import note_meaning
from wrapper.learning.update.combine_rules import Attempt, Order, Standing
from wrapper.learning.xpath.export import add_xpaths
from wrapper.model import edit
from wrapper.model.history import merged, paths_in, unconfirmed, with_paths
from wrapper.model.locators import UnderLabel
from wrapper.model.rules import Field, Key, Model, TaughtPage
from wrapper.page.labels import as_label
from wrapper.page.parse import Parser
from wrapper.template.samples import Sample

Given = Mapping[int, Mapping[str, Any]]
MOVED = ("moved", "missing")  # the warnings that a redesign gives


class Shortfall(NamedTuple):
    examples: int  # that a wrapper does not give
    doubts: int  # its warnings on the named fields, on the pages with examples


@dataclass
class Fix:
    old: Model
    samples: list[Sample]
    known: Mapping[Sample, Result]  # what the old wrapper reads
    stated: Given  # the new examples
    at_hand: Given  # the earlier examples of the given pages
    absent: Sequence[TaughtPage]  # the earlier examples of other pages

    def __post_init__(self) -> None:
        self.named = list(dict.fromkeys(path for values in self.stated.values() for path in paths_in(values)))
        shown = {path for path in self.named if any(_shows(values, path) for values in self.stated.values())}
        # An example displaces a guess on all pages, so nothing of the old rule is kept.
        self._guesses = shown & unconfirmed(self.old)
        self.given = {
            position: values
            for position in {**self.stated, **self.at_hand}
            if (values := with_paths(self._all_examples(position), self.named))
        }

    def _all_examples(self, position: int) -> dict[str, Any]:
        return merged(self.at_hand.get(position, {}), self.stated.get(position, {}))

    def fixed(self, warnings: list[Notice]) -> Model | None:
        """None if the wrapper has to be learned again, as for pages of another layout."""
        self._refuse_other_names()
        if self._is_redesigned(self.named):
            return None
        best: tuple[Shortfall, Attempt] | None = None
        for attempt in self._attempts():
            after = self._read(attempt.model)
            if not self._changed_others(after) and (not best or self._shortfall(after) < best[0]):
                best = self._shortfall(after), attempt
                if not any(best[0]):
                    break
        if best is None or (any(best[0]) and self._is_redesigned(())):
            return None
        shortfall, attempt = best
        if shortfall.examples:  # that is no fault of the merge if the examples contradict each other
            lesson = self._lesson(self.given, self.samples, self.old.parser)
            if shortfall.examples > self._shortfall(self._read(lesson.model)).examples:
                return None
            attempt.lesson.warnings = lesson.warnings
        add_xpaths(attempt.target, attempt.lesson.survey.samples, only=attempt.changed)
        self._renew_profiles(attempt)
        for field in (entry.part for entry in edit.entries(attempt.model) if entry.path in self.named):
            if isinstance(field, Field):
                field.confidence = 1  # an example has confirmed it
        warnings += attempt.lesson.warnings + attempt.warnings
        return attempt.model

    def _renew_profiles(self, attempt: Attempt) -> None:
        """A field that is new, or was read wrongly, has to be known by its new values after a redesign."""
        taught = attempt.lesson.model
        fields = [field for field in attempt.target.fields if field in attempt.changed]
        fields = [field for field in fields if not field.profile or self._standing(field.name).is_wrong]
        if fields and attempt.target.site:
            note_meaning(
                taught, sorted(attempt.lesson.survey.samples, key=lambda s: s.position not in self.given)
            )
            for field in fields:
                field.profile = next(other.profile for other in taught.fields if other.name == field.name)

    def _attempts(self) -> Iterator[Attempt]:
        """A rule from all examples, then from the new ones alone, for each layout that the wrapper knows."""
        choices: list[tuple[Given, list[Sample]]] = [(self.given, self.samples)]
        if any(value for values in self.stated.values() for value in values.values()):
            with_examples = [sample for sample in self.samples if sample.position in self.stated]
            if self.given != self.stated:
                choices.append((self.stated, self.samples))
            if with_examples != self.samples:
                choices.append((self.stated, with_examples))
        for (given, samples), (number, version) in product(choices, enumerate((self.old, *self.old.earlier))):
            lesson = self._lesson(given, samples, version.parser)
            if self._takes_a_value_for_a_label(lesson.model):
                continue
            for order, strict in product(Order, (True, False)):
                attempt = Attempt(self.old, number, lesson, self._standing, order, strict)
                if attempt.merge(attempt.target, lesson.model, ""):
                    yield attempt

    def _takes_a_value_for_a_label(self, taught: Model) -> bool:
        """In two versions of one page, or in a single page, a title looks as constant as a label."""
        fields = (result.fields for result in self.known.values())
        values = {as_label(value) for field in fields for value in field.values() if isinstance(value, str)}
        locators = (locator for field in taught.all_fields() for locator in field.locators)
        return any(isinstance(locator, UnderLabel) and locator.label in values for locator in locators)

    def _lesson(self, given: Given, pages: Sequence[Sample], parser: Parser) -> Lesson:
        samples = [Sample(page.name, page.position, page.document.parsed_by(parser)) for page in pages]
        return teach_from(samples, self._with_a_value(given), self.old.name, [], quick=True)

    def accept_relearned(self, model: Model, warnings: list[Notice]) -> None:
        """Unless the layout is new, a wrapper that was learned again must read the other values as it did."""
        if self._is_redesigned(()):
            return
        names = ", ".join(self.named)
        if changed := self._changed_others(self._read(model), with_warnings=False):
            raise LearnError(
                f"No rule gives the examples for {names} and leaves the other values on {changed.name} as "
                "they are. Add one of the earlier samples, give example rows with all their columns, "
                "or set the value with edit --css."
            )
        message = (
            f"{names} could not be changed alone, so every field was learned again from these pages. "
            "Run diff with the old and the new wrapper on some other pages."
        )
        warnings.append({"code": "relearned", "field": None, "message": message})

    def _refuse_other_names(self) -> None:
        for entry in (entry for entry in edit.entries(self.old) if entry.path in self.named):
            if (
                isinstance(entry.part, Field)
                and entry.part.own_rule
                and not self._standing(entry.path).is_right
            ):
                raise LearnError(
                    f"{entry.path} is set by your own selector. "
                    "Change it with edit, or drop it and then teach it."
                )
            if isinstance(entry.part, Key) and all(field.name != entry.path for field in self.old.fields):
                raise LearnError(
                    f"{entry.path} is read under its label, not from examples. To add a label, use "
                    f"edit --rename pairs.LABEL={entry.path}; or teach the value under another name."
                )

    def _is_redesigned(self, apart_from: Collection[str]) -> bool:
        """Is a page with examples of another template, or have most values on a page moved?"""
        aside = {path.partition(".")[0] for path in apart_from}
        written = {field.name for field in self.old.fields if field.own_rule}
        for sample, result in self.known.items():
            codes = {warning["code"] for warning in result.warnings}
            if codes & {"mismatch", "redesigned"} and sample.position in self.stated:
                return True
            read = {name for name, value in (result.fields | result.records).items() if value}
            moved = {warning["field"] for warning in result.warnings if warning["code"] in MOVED} - aside
            if len(moved) > len(read - moved - aside - written):
                return True
        return False

    def _with_a_value(self, given: Given) -> Given:
        """If the examples only say where a field is absent, the old rule shows it on the other pages."""
        shown = {name for values in given.values() for name, value in values.items() if value}
        lacking = [name for values in given.values() for name in values if name not in shown]
        teaching = {position: values for position, values in given.items() if values}
        for sample, result in self.known.items():
            if read := {name: result.fields[name] for name in lacking if result.fields.get(name)}:
                teaching[sample.position] = read | dict(given.get(sample.position, {}))
        if not any(value for values in teaching.values() for value in values.values()):
            raise LearnError(
                f"The examples only say where {lacking[0]} is absent. Give a page that has it too, "
                "so that the two can be told apart."
            )
        return teaching

    def faults(self, result: Result, sample: Sample, path: str) -> list[str]:
        example = with_paths(self.given.get(sample.position, {}), [path])
        return list(differences(example, [result], sample.document))

    def _read(self, model: Model) -> dict[Sample, Result]:
        extractor = Extractor(model)
        return {sample: result_of(extractor.read(sample.document), typed=False) for sample in self.known}

    def _shortfall(self, results: Mapping[Sample, Result]) -> Shortfall:
        shown = [(sample, result) for sample, result in results.items() if sample.position in self.given]
        faults = [self.faults(result, sample, path) for sample, result in shown for path in self.named]
        warned = [warning["field"] or "" for _, result in shown for warning in result.warnings]
        return Shortfall(sum(map(len, faults)), sum(map(self._is_named, warned)))

    def _is_named(self, path: str) -> bool:
        return any(f"{name}.".startswith(f"{path}.") for name in self.named)

    def _changed_others(self, results: Mapping[Sample, Result], with_warnings: bool = True) -> Sample | None:
        """The first page on which a value that the examples don't name has changed, or has a new warning."""
        for sample, before in self.known.items():
            after = results[sample]
            known = {(warning["field"], warning["code"]) for warning in before.warnings}
            new = {(warning["field"], warning["code"]) for warning in after.warnings} - known
            warns_of_others = not all(self._is_named(path or "") for path, _ in new)
            if self._others(before) != self._others(after) or (with_warnings and warns_of_others):
                return sample
        return None

    def _others(self, result: Result) -> object:
        values = result.fields | result.records
        paths = [path for path in paths_in(values) if not self._is_named(path)]
        return with_paths(values, paths), result.pairs, result.content

    def _standing(self, path: str) -> Standing:
        if path in self._guesses:
            return Standing(is_right=False, is_wrong=True, is_settled=True, untried=[])
        failed = [result for sample, result in self.known.items() if self.faults(result, sample, path)]
        untried = [example for example in self.absent if _shows(example.values, path)]
        return Standing(
            is_right=not failed,
            is_wrong=any(result.fields.get(path) for result in failed),  # a column may only have gaps
            is_settled=not untried and sum(_shows(values, path) for values in self.given.values()) > 1,
            untried=untried,
        )


def _shows(values: Mapping[str, Any], path: str) -> bool:
    return any(with_paths(values, [path]).values())
