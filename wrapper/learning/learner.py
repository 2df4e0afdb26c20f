"""From what the caller gave to a model, with a word on each page that was left out."""

import os
from collections.abc import Collection, Iterable, Sequence
from dataclasses import dataclass, field
from typing import TypedDict

from wrapper.errors import LearnError, PageError
from wrapper.extract.result import Notice
from wrapper.judges.outside import Choose
from wrapper.learning.describe_lists import find_odd_rows, note_other_lists
from wrapper.learning.describe_values import describe_values
from wrapper.learning.draw_samples import drawn
from wrapper.learning.note_pair_paths import note_pair_paths
from wrapper.learning.without_examples import discover
from wrapper.learning.xpath.export import add_xpaths
from wrapper.model.rules import Model
from wrapper.page.parse import parse
from wrapper.page.source import PageLike, as_page, checked
from wrapper.slots.slot import Slot
from wrapper.sources.files import several
from wrapper.template.page_build import needs_browser_tree
from wrapper.template.samples import Sample
from wrapper.template.sort_samples import distinct, in_fixed_order, outliers
from wrapper.template.survey import Survey

MIXED_SHARE = 0.8  # of the varying text, in blocks that only some samples have
NAMED_STRAYS = 5  # more are no slip, but a mixed folder


class Disagreement(TypedDict):
    page: str
    known: str
    read: str


class Agreement(TypedDict):
    """How well a column of known rows agrees with what is read."""

    rows: int  # that have a value in it, and a page
    agree: int
    others: list[Disagreement]


@dataclass
class Lesson:
    model: Model
    survey: Survey
    warnings: list[Notice]
    confidence: dict[str, float] = field(default_factory=dict)  # for the fields that no example settled
    agreement: dict[str, Agreement] = field(default_factory=dict)
    left_out: list[Slot] = field(default_factory=list)  # what an untaught wrapper could have read too


def learn_model(pages: Iterable[PageLike], name: str, choose: Choose | None = None) -> Lesson:
    warnings: list[Notice] = []
    return learn_from(read_samples(pages, warnings), name, warnings, choose)


def learn_from(
    samples: list[Sample],
    name: str,
    warnings: list[Notice],
    choose: Choose | None = None,
    known: Collection[str] = (),
) -> Lesson:
    model, survey, left_out = discover(of_one_template(samples, warnings), name, choose, known)
    if len(samples) == 1:
        message = "One page can't show what varies, so looks alone decided. More pages would show more."
        warnings.append({"code": "one-page", "field": None, "message": message})
    if not (model.fields or model.pair_blocks or model.records or model.content):
        if len(samples) == 1:
            reasons = "".join(f" {warning['message']}" for warning in warnings[:-1])
            raise LearnError(
                "Nothing on this page looks like data. Give more pages of its template, "
                f"or examples of the values that you want.{reasons}"
            )
        raise LearnError(
            "These pages differ in nothing that a reader sees, and their JSON holds no data. "
            "If a script fills them in, fetch them with crawl --render."
        )
    _warn_if_mixed(survey, warnings)
    describe_rules(model, survey.samples)
    return Lesson(model, survey, warnings, left_out=left_out)


def describe_rules(model: Model, samples: Sequence[Sample]) -> None:
    """Note in the model what its values and lists look like on the samples, and an XPath for each."""
    describe_values(model, samples)
    find_odd_rows(model, samples)
    note_other_lists(model, samples)
    add_xpaths(model, samples)
    note_pair_paths(model, samples)


def _warn_if_mixed(survey: Survey, warnings: list[Notice]) -> None:
    """Templates of one site share its frame, so none is a stray; but their data lies in blocks apart."""
    steady = [node for node in survey.body.walk() if node.id in survey.required]
    blocks = [child for node in steady for child in node.children if not all(survey.items(child))]
    blocks.sort(key=lambda node: -survey.varying_text[node.id])
    apart = sum(survey.varying_text[node.id] for node in blocks)
    if len(blocks) < 2 or apart <= MIXED_SHARE * survey.varying_text[survey.body.id]:
        return
    one, other = ([s.name for s, items in zip(survey.samples, survey.items(b)) if items] for b in blocks[:2])
    if one and other and set(one).isdisjoint(other):
        message = (
            f"The samples may be of several templates: {one[0]} and {other[0]} have their data at different "
            "places. To sort mixed pages by template, use cluster."
        )
        warnings.append({"code": "mixed", "field": None, "message": message})


def read_samples(pages: Iterable[PageLike], warnings: list[Notice], named: object = ()) -> list[Sample]:
    """`named` are the examples' keys."""
    samples = []
    for position, given in drawn(map(checked, several(pages)), named, warnings):
        if isinstance(given, os.PathLike) and not os.path.exists(given):
            raise PageError(f"There is no file {os.fspath(given)}.")
        try:
            page = as_page(given)
            samples.append(Sample(page.name or page.url or f"page {position}", position, parse(page)))
        except PageError as error:
            warnings.append({"code": "unreadable", "field": None, "message": f"{error} It was left out."})
    if not samples:
        reasons = " ".join(warning["message"].removesuffix(" It was left out.") for warning in warnings[:5])
        raise LearnError(reasons or "There are no pages to learn from.")
    return with_one_parser(samples)


def with_one_parser(samples: list[Sample]) -> list[Sample]:
    """Return the samples in their fixed order, in the browser's tree if any of them needs it."""
    if any(needs_browser_tree(sample.document) for sample in samples):
        for sample in samples:
            sample.document = sample.document.parsed_by("browser")
    return in_fixed_order(samples)


def of_one_template(samples: list[Sample], warnings: list[Notice]) -> list[Sample]:
    """The samples, less copies and those of another template."""
    different = distinct(samples)
    if len(different) == 1 < len(samples):
        raise LearnError("These pages are identical, so nothing varies. Give pages with different data.")
    return without_outliers(different, outliers(different), warnings)


def without_outliers(samples: list[Sample], odd: list[Sample], warnings: list[Notice]) -> list[Sample]:
    messages = [f"{sample.name} doesn't share the other pages' template. It was left out." for sample in odd]
    if len(odd) > NAMED_STRAYS + 1:
        messages[NAMED_STRAYS:] = [
            f"{len(odd) - NAMED_STRAYS} more were left out. To sort mixed pages by template, use cluster."
        ]
    warnings += [{"code": "stray", "field": None, "message": message} for message in messages]
    return [sample for sample in samples if sample not in odd]
