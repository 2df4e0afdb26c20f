"""From pages and examples to a model."""

from collections.abc import Callable, Collection, Iterable, Mapping, Sequence
from itertools import takewhile
from typing import Any

from wrapper.errors import LearnError
from wrapper.extract.result import Notice
from wrapper.learning.describe_lists import find_odd_rows, note_other_lists
from wrapper.learning.describe_values import describe_values
from wrapper.learning.from_examples.candidates import MAX_OCCURRENCES, telling
from wrapper.learning.from_examples.cases import Case
from wrapper.learning.from_examples.examples import (
    Example,
    Examples,
    PageName,
    as_example,
    as_given,
    by_position,
)
from wrapper.learning.from_examples.occurrences import ExampleSearch
from wrapper.learning.from_examples.rows import listed_elements, row_cases
from wrapper.learning.from_examples.teach_rules import TaughtRules, brief, teach_rules
from wrapper.learning.learner import Lesson, read_samples, without_outliers
from wrapper.learning.note_meaning import note_meaning
from wrapper.learning.note_pair_paths import note_pair_paths
from wrapper.learning.provenance import taught_pages
from wrapper.learning.xpath.export import add_xpaths
from wrapper.model.locators import (
    AtNode,
)
from wrapper.model.rules import FORMAT, Model, Records
from wrapper.page.labels import as_label
from wrapper.page.source import PageLike
from wrapper.page.spelling import NEARLY_EQUAL, letters
from wrapper.page.trees import Element
from wrapper.page.visible_text import text_of
from wrapper.slots.main_text import find_body
from wrapper.template.merge_pages import induce
from wrapper.template.prune import prune
from wrapper.template.reach import found_at, widen
from wrapper.template.samples import Sample, compare
from wrapper.template.sort_samples import distinct, outliers
from wrapper.template.survey import Survey

# It adds examples of further names to the cases, and returns those names.
Guess = Callable[[Survey, Sequence[Case]], list[str]]


def teach_model(pages: Iterable[PageLike], examples: Examples, name: str, content: bool) -> Lesson:
    warnings: list[Notice] = []
    samples = read_samples(pages, warnings, examples)
    return teach_from(samples, examples_for(samples, examples, warnings), name, warnings, content=content)


def examples_for(
    samples: Sequence[Sample], examples: Examples, warnings: Sequence[Notice]
) -> dict[int, Mapping[str, Any]]:
    names = sorted(
        PageName(sample.position, sample.document.page.name, sample.document.url) for sample in samples
    )
    try:
        return by_position(examples, names)
    except LearnError as error:  # the page may be one that couldn't be read
        raise LearnError(" ".join([str(error), *(warning["message"] for warning in warnings)])) from None


def teach_from(
    samples: list[Sample],
    given: Mapping[int, Mapping[str, Any]],
    name: str,
    warnings: list[Notice],
    quick: bool = False,
    content: bool = False,
    stale: Collection[str] = (),
    guess: Guess | None = None,
) -> Lesson:
    """`quick` leaves out what only a saved wrapper needs. The examples of `stale` names may be outvoted."""
    samples = _of_one_template(samples, given, warnings)
    examples = {sample: as_example(given.get(sample.position, {}), sample.name) for sample in samples}
    searches = {sample: ExampleSearch(sample) for sample in samples}
    if reads_comments := any(searches[sample].has_in_comments(examples[sample]) for sample in samples):
        opened_samples = [
            Sample(sample.name, sample.position, sample.document.with_comments()) for sample in samples
        ]
        samples, examples = opened_samples, dict(zip(opened_samples, examples.values()))
        searches = {sample: ExampleSearch(sample) for sample in samples}
    for sample in samples:
        _respell(searches[sample], examples[sample], "")
    if not (guess or any(example.all_values() for example in examples.values())):
        raise LearnError("The examples hold no value. Give at least one as it stands on its page.")
    compare(
        samples,
        {
            sample: frozenset(letters(value.text) for _, value in examples[sample].all_values())
            for sample in samples
        },
    )
    names = list(dict.fromkeys(key for values in given.values() for key in values))
    survey, cases, taught = _aligned_and_taught(searches, examples, names, stale)
    recorded = {
        sample.position: _upheld(given[sample.position], examples[sample])
        for position in given
        for sample in samples
        if sample.position == position
    }
    if guess:
        guessed = guess(survey, cases)
        taught.add(teach_rules(survey, survey.template, cases, "", guessed, ()))
        for case in cases:
            if found := as_given(case.example, guessed):
                recorded[case.sample.position] = recorded.get(case.sample.position, {}) | found
    values = [value.text for example in examples.values() for _, value in example.all_values()]
    model = Model(
        format=FORMAT,
        name=name,
        sample_count=len(samples),
        taught=True,
        parser=samples[0].document.parser,
        reads_comments=reads_comments,
        examples=taught_pages(samples, recorded),
        fields=taught.fields,
        records=taught.lists,
        template=survey.template,
    )
    if content and (body := find_body(survey)):
        model.content = body.rule
    elif content:
        taught.warn("no-content", "content", "these pages have no main text.")
    for records in (records for records in model.records if records.node):
        _settle_groups(survey, cases, records, model.records, taught)
    _forget_values(survey, model, values)
    model.template = prune(survey, model.wanted_nodes(), values)
    describe_values(model, samples)
    find_odd_rows(model, samples)
    note_other_lists(model, samples)
    for records in (
        records for records in model.records if records.odd_rows
    ):  # that is the row which had no place
        taught.warnings = [warning for warning in taught.warnings if warning["field"] != records.name]
    if not quick:
        add_xpaths(model, samples)
        note_pair_paths(model, samples)
        note_meaning(model, sorted(samples, key=lambda sample: sample.position not in given))
    return Lesson(model, survey, warnings + taught.warnings)


def _aligned_and_taught(
    searches: Mapping[Sample, ExampleSearch],
    examples: Mapping[Sample, Example],
    names: list[str],
    stale: Collection[str],
) -> tuple[Survey, list[Case], TaughtRules]:
    """If the rules fall short, the samples are aligned again, knowing which elements the examples list."""
    samples = list(searches)
    opened = {element for sample in samples for element in _opened(searches[sample], examples[sample])}

    def attempt(listed: set[Element]) -> tuple[Survey, list[Case], TaughtRules]:
        survey = Survey(induce(samples, opened, listed, is_taught=True), samples)
        cases = [Case(s, searches[s], match.found, examples[s]) for s, match in zip(samples, survey.matches)]
        return survey, cases, teach_rules(survey, survey.template, cases, "", names, stale)

    survey, cases, taught = attempt(set())
    if min(taught.scores, default=1) < NEARLY_EQUAL or any(
        field.many and len(field.locators) > 1 for field in taught.fields
    ):
        listed = {
            element for sample in samples for element in listed_elements(searches[sample], examples[sample])
        }
        if listed and _standing((second := attempt(listed))[2]) >= _standing(taught):
            survey, cases, taught = second
    return survey, cases, taught


def _standing(taught: TaughtRules) -> tuple[float, int]:
    """A column that reads nothing at all still gives the examples in which it is absent."""
    return taught.score, sum(bool(column.samples) for records in taught.lists for column in records.columns)


def _upheld(given: Mapping[str, Any], example: Example) -> dict[str, Any]:
    """The given values, less those that were outvoted."""
    upheld = {}
    for name, value in given.items():
        if name in example.rows:
            upheld[name] = list(map(_upheld, value, example.rows[name]))
        elif name in example.values:
            upheld[name] = value
    return upheld


def _shown_rows(survey: Survey, cases: Sequence[Case], records: Records) -> list[Element]:
    """Return the rows of a list that the examples give values for."""
    rows = [case.row for case in row_cases(survey, cases, records)[0] if case.example.all_values()]
    return [row for row in rows if isinstance(row, Element)]


def _settle_groups(
    survey: Survey, cases: Sequence[Case], records: Records, lists: Sequence[Records], taught: TaughtRules
) -> None:
    """A few rows stand for all groups, unless the examples pass over a group or give it to another list."""
    node = survey.nodes[records.node]
    shown = {listed.name: _shown_rows(survey, cases, listed) for listed in lists if listed.node}
    shown_rows, placed = shown[records.name], {row for items in survey.items(node) for row in items}
    left_out = {row for name, rows in shown.items() if name != records.name for row in rows}
    for found in filter(None, found_at(survey, node)):
        earlier = list(takewhile(lambda row: row not in shown_rows, found.items))
        if len(earlier) < len(found.rows):
            left_out.update(row for row in earlier if isinstance(row, Element) and row not in placed)
    widen(survey, node, left_out)
    if len(lists) == 1 and len(left_out) > 1:
        first = brief([text_of(min(left_out, key=lambda row: row.sourceline or 0))])
        advice = "To read all groups, give the first rows of the page."
        taught.warn(
            "groups",
            records.name,
            f"the examples pass over the group of {first}, so it is left out. {advice}",
        )


def _of_one_template(
    samples: list[Sample], given: Mapping[int, object], warnings: list[Notice]
) -> list[Sample]:
    labelled = [sample for sample in samples if sample.position in given]
    kept = {*labelled, *distinct([*labelled, *samples])}
    samples = [sample for sample in samples if sample in kept]
    odd = outliers(samples)
    for sample in (sample for sample in odd if sample in labelled):
        message = f"{sample.name} has examples, but doesn't share the other pages' template."
        warnings.append({"code": "stray", "field": None, "message": message})
    return without_outliers(samples, [sample for sample in odd if sample not in labelled], warnings)


def _respell(search: ExampleSearch, example: Example, parent: str) -> None:
    for name, values in example.values.items():
        values[:] = [search.as_on_page(parent + name, value) for value in values]
    for name, rows in example.rows.items():
        for row in rows:
            _respell(search, row, f"{parent}{name}.")


def _opened(search: ExampleSearch, example: Example) -> set[Element]:
    values = [value for values in example.values.values() for value in telling(values)]
    elements = {
        occurrence.element for value in values for occurrence in search.occurrences(value)[:MAX_OCCURRENCES]
    }
    inner = (_opened(search, row) for rows in example.rows.values() for row in rows[:3])
    return elements.union(*(element.iterancestors() for element in elements), *inner)


def _forget_values(survey: Survey, model: Model, values: Sequence[str]) -> None:
    """A value that all samples share looked like a label. The next page will have another."""
    texts = {as_label(value) for value in values} - {""}
    for locator in (locator for field in model.all_fields() for locator in field.locators):
        for number in locator.without if isinstance(locator, AtNode) else ():
            survey.nodes[number].keyed = False  # it is left out whatever it says
        place = survey.nodes[locator.node]
        for node in (*place.walk(), *survey.ancestors(place)):
            is_cut_out = node is place and locator.pattern
            is_a_value = node.label in texts
            if is_cut_out and not is_a_value:
                is_a_value = any(text in node.label for text in texts)
            if is_a_value:
                for sibling in survey.parents[node.id].children:
                    sibling.after = "" if sibling.after == node.label else sibling.after
                node.label, node.keyed, node.is_key = "", False, False
            node.shape = [feature for feature in node.shape if feature[1:] not in texts or feature[0] != '"']
