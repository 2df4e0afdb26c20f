"""The standard fields of the samples' kind that comparing the pages has missed or split.

An author whom all samples share looks like template, and a recipe's steps may lie at several places.
"""

from collections.abc import Iterator

from wrapper.extract.locate import first_found
from wrapper.learning.from_examples.cases import Case
from wrapper.learning.from_examples.choose import Choice, Chooser
from wrapper.learning.from_examples.examples import Example, Value
from wrapper.learning.from_examples.occurrences import ExampleSearch
from wrapper.learning.rules.name_by_meaning import SURE_OF_A_NAME
from wrapper.learning.template.survey import Survey
from wrapper.meaning.agree import agreed, searches_for
from wrapper.meaning.clues import standard_clues
from wrapper.model.rules import USUAL_SHARE, Field, Model
from wrapper.page.spelling import letters

MAX_PAGES = 3  # that vote on each field
MIN_SCORE = 0.8  # how well a locator must give what was found by meaning


def missed_fields(survey: Survey, model: Model, labelled: set[str]) -> Iterator[tuple[Field, Choice]]:
    """`labelled` are the letters of the pairs' values."""
    if not (kind := survey.kind):
        return
    by_meaning = searches_for([sample.document for sample in survey.samples[:MAX_PAGES]])
    searches = list(map(ExampleSearch, survey.samples))
    returned = list(_returned(survey, model))
    for name, standard in kind.fields.items():
        clues = standard_clues(standard, kind.name)
        if clues.shape in ("title", "image"):  # comparing the pages finds these
            continue
        likelihood, findings = agreed(by_meaning, clues, name in kind.lists)
        values = [[text for text, _ in each.values] if each else [] for each in findings]
        spelled = [letters("".join(each)) for each in values]
        is_returned = set(filter(None, spelled)) <= labelled or any(
            all(own in theirs and len(theirs) < 2 * len(own) for own, theirs in zip(spelled, each) if own)
            for each in returned
        )
        if likelihood < SURE_OF_A_NAME or is_returned:
            continue
        many = max(map(len, values)) > 1
        examples = [Example({name: list(map(Value, each))} if each else {}) for each in values]
        examples += [Example() for _ in survey.samples[MAX_PAGES:]]
        pages = zip(survey.samples, searches, survey.matches, examples)
        choice = Chooser(survey, [Case(s, f, m.found, e) for s, f, m, e in pages], name, many).choose()
        if choice.score >= MIN_SCORE and (name in kind.lists or not _is_in_a_row(survey, model, choice)):
            usual = sum(map(bool, choice.values)) >= USUAL_SHARE * len(choice.values)
            yield Field(name, choice.locators, many=many, joined=choice.joined, usual=usual), choice


def _is_in_a_row(survey: Survey, model: Model, choice: Choice) -> bool:
    """A short listing can pass for a product, but its first row's price is not the page's."""
    around = {node.id for node in survey.lineage(survey.nodes[choice.locators[0].node])}
    return any(each.node in around for each in model.records)


def _returned(survey: Survey, model: Model) -> Iterator[list[str]]:
    """For each field, the letters of its values on each sample."""
    for field in model.fields:
        found = (first_found(field, match.found, match.document) for match in survey.matches)
        yield [letters("".join(text for text, _ in each)) for each in found]
