"""Learning from the first pages, and taking in the later ones that the wrapper does not read well."""

from collections.abc import Iterable, Sequence
from contextlib import suppress
from functools import partial
from itertools import islice

from msgspec.structs import replace

from wrapper.errors import LearnError
from wrapper.extract.extractor import Extractor
from wrapper.extract.result import Result
from wrapper.learning.draw_samples import varied
from wrapper.learning.learner import learn_model
from wrapper.learning.provenance import step_of
from wrapper.model.rules import Field, Model, Records
from wrapper.page.source import Page

FIRST_PAGES = 40  # among which the samples are chosen
ODD_PAGES = 3  # that are taken in for each kind of trouble
MAX_ODD_KINDS = 4
GOOD_FIT = 0.9  # a page with less of the template may show values at other places


def learned(pages: Sequence[Page], name: str) -> Model:
    lesson = learn_model(pages, name)
    lesson.model.steps = [step_of(lesson.survey.samples)]
    return lesson.model


def first_samples(pages: Iterable[Page], count: int) -> list[Page]:
    return varied(list(islice(pages, FIRST_PAGES)), count)


class OddPages:
    """It watches the results of a first reading, and keeps a few pages for each kind of trouble."""

    def __init__(self) -> None:
        self._kinds: dict[object, list[Page]] = {}

    def watch(self, page: Page, result: Result) -> None:
        if result.status != "error" and (result.status != "ok" or result.fit < GOOD_FIT):
            kind = result.status, *((each["code"], each["field"]) for each in result.warnings[:1])
            if kind in self._kinds or len(self._kinds) < MAX_ODD_KINDS:
                own = self._kinds.setdefault(kind, [])
                own += [page] * (len(own) < ODD_PAGES)

    def taken_in(self, model: Model, samples: Sequence[Page]) -> Model | None:
        """A wrapper that reads more of them, if there is one. Pages of another template become a layout."""
        odd = [page for pages in self._kinds.values() for page in pages]
        if not odd:
            return None
        attempts, standing = [model], partial(_standing, pages=[*samples, *odd])
        with suppress(LearnError):
            attempts.append(learned([*samples, *odd], model.name))
        apply = Extractor(best := max(attempts, key=standing)).apply
        if rest := [page for page in odd if apply(page).status != "ok"]:
            with suppress(LearnError):
                best = max((best, _with_layout(best, learned(rest, model.name))), key=standing)
        return None if best is model else best


def _with_layout(model: Model, other: Model) -> Model:
    """A field that only the other layout has is a field of the wrapper too, with no place of its own."""
    fields = [Field(each.name, many=each.many) for each in other.fields]
    lists = [Records(each.name, 0) for each in other.records]
    return replace(
        model,
        fields=model.fields + [each for each in fields if all(each.name != own.name for own in model.fields)],
        records=model.records
        + [each for each in lists if all(each.name != own.name for own in model.records)],
        keys=model.keys
        + [
            replace(key, usual=False)
            for key in other.keys
            if all(key.label != own.label for own in model.keys)
        ],
        earlier=[other],
    )


def _standing(model: Model, pages: Sequence[Page]) -> tuple[int, int]:
    """How many of the pages are read without a warning, and how many values they give."""
    results = list(map(Extractor(model).apply, pages))
    values = sum(len(each.pairs) + sum(map(bool, each.fields.values())) for each in results)
    return sum(each.status == "ok" for each in results), values
