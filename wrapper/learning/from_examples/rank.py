"""Ranking a field's options by how well they give the examples, and by what they give on the other pages."""

from collections import Counter
from collections.abc import Sequence
from statistics import fmean

from wrapper.learning.from_examples.options import FILLED, Option, Options, spelling_of
from wrapper.model.locators import USUAL_SEPARATORS, UnderLabel, is_plain
from wrapper.page.spelling import NEARLY_EQUAL, letters
from wrapper.values.form import coarse_form, form_of, form_similarity

LIKE_THE_VALUES = 0.6  # in form: a year is less like a rating
NEARLY_AS_GOOD = 1 - NEARLY_EQUAL  # a score that is so much lower differs only in case or punctuation
ROUNDING = 1e-9
# What a locator gains on top of its prior and of FILLED, which counts most.
CONSENSUS, LOOKS_ALIKE, VARIES = 1.0, 1.5, 1.3
NEEDLESS_SEARCH = 0.75  # enough to put a search for a label behind the place that gives the same
GLUED = 2.5  # for giving as one value what another locator gives as several
MISSPELT = 35  # for each unit of agreement lost: punctuation that differs costs as much as a pattern does


class Ranking:
    def __init__(self, options: Options) -> None:
        self.options = options
        self.survey, self.priors, self.unlabelled = options.survey, options.priors, options.unlabelled
        examples = [value.text for values in options.wanted.values() for value in values]
        self.looks = set(map(coarse_form, examples))
        self.form = form_of(examples)

    def ranked(self) -> list[Option]:
        """Return the options that are worth keeping, the best first. Their merits are changed on the way."""
        options = [option for option in self.options.tried.values() if option.score]
        options = [option for option in options if _fills_any(option, self.options.shown)] or options
        best_score = max((option.score for option in options), default=0)
        leading = [option for option in options if option.score >= best_score - NEARLY_AS_GOOD - ROUNDING]
        right = [option for option in leading if option.score == best_score]

        options = self._without_neighbours(options, right)
        self._reward_other_pages(options, leading, right)
        if self.options.many:
            _discourage_gluing(leading)
        else:
            self._discourage_searches(options, right)

        is_leading = set(leading).__contains__

        def standing(option: Option) -> tuple[float, float]:
            if is_leading(option):
                return best_score, option.merit - MISSPELT * (best_score - option.score)
            return option.score, option.merit

        return sorted(options, key=standing, reverse=True)

    def _without_neighbours(self, options: list[Option], right: Sequence[Option]) -> list[Option]:
        """Where a value's element is empty or its label is missing, what others read there is a neighbour."""
        emptied = self._emptied(right)
        options = [option for option in options if not _fills_any(option, emptied)] or options
        lacking = self._lacking([option for option in right if self.priors.is_under_label(option.locator)])
        return [
            option
            for option in options
            if self.priors.is_known(option.locator) or not _fills_any(option, lacking)
        ]

    def _lacking(self, options: Sequence[Option]) -> list[int]:
        """Return the unlabelled cases in which none of these options gives a value, if there are options."""
        if not options:
            return []
        return [index for index in self.unlabelled if not any(option.values[index] for option in options)]

    def _emptied(self, right: Sequence[Option]) -> list[int]:
        """Return the unlabelled cases in which the value's named element stands empty."""
        named = [
            option for option in right if is_plain(option.locator) and self.priors.is_known(option.locator)
        ]
        if not named:
            return []
        best = max(named, key=lambda option: option.merit)
        return [index for index in self._lacking([best]) if self.options.cases[index].items(best.locator)]

    def _reward_other_pages(self, options: list[Option], leading: list[Option], right: list[Option]) -> None:
        """An option gains for filling the pages without examples with like values, which others give too."""
        votes = {index: _votes(leading, index) for index in self.unlabelled}
        # Where its own element is missing, a hidden or cut-out value is no more than a fallback.
        known = [option for option in right if self.priors.is_known(option.locator)]
        unfilled = self._lacking([option for option in known if self.priors.is_shown(option.locator)])
        for option in options:
            filled = [index for index in self.unlabelled if option.values[index]]
            if unfilled and not self.priors.is_shown(option.locator):
                filled = [index for index in filled if index not in unfilled]
            alike = [index for index in filled if self._looks_alike(option, option.values[index][0])]
            # What a pattern cuts out of another kind of text, such as "No votes yet", fills nothing.
            if alike or (filled and not option.locator.pattern):
                option.merit += FILLED * len(filled) / len(self.unlabelled)
                option.merit += LOOKS_ALIKE * len(alike) / len(filled)
                option.merit += CONSENSUS * fmean(
                    _backing(option.values[index], votes[index]) for index in filled
                )
            if len({spelling_of(values) for values in option.values if values}) > 1:
                option.merit += VARIES

    def _looks_alike(self, option: Option, text: str) -> bool:
        """A pattern that cuts out a number finds one in most texts, so that must be like the examples."""
        if coarse_form(text) not in self.looks:
            return False
        if option.locator.pattern and self.form and self.form.kind == "quantity":
            return form_similarity(text, self.form) >= LIKE_THE_VALUES
        return True

    def _discourage_searches(self, options: list[Option], right: list[Option]) -> None:
        """The place after a label gives the same value as a search for that label, and is much quicker."""
        plain = [option for option in right if is_plain(option.locator)]
        after = {self.survey.nodes[option.locator.node].after: option.values for option in plain}
        for option in options:
            if isinstance(option.locator, UnderLabel) and after.get(option.locator.label) == option.values:
                option.merit -= NEEDLESS_SEARCH


def _fills_any(option: Option, cases: Sequence[int]) -> bool:
    return any(option.values[index] for index in cases)


def _votes(options: Sequence[Option], index: int) -> Counter[str]:
    """Return how many places give each value in one case."""
    readings = {(option.locator.node, spelling_of(option.values[index])) for option in options}
    return Counter(spelling for _, spelling in readings if spelling)


def _backing(values: Sequence[str], votes: Counter[str]) -> float:
    return votes[spelling_of(values)] / max(votes.values(), default=1)


def _discourage_gluing(options: Sequence[Option]) -> None:
    """Where the examples have one item each, only other pages show what keeps a list's items apart."""
    texts = {option: letters("".join(map("".join, option.values))) for option in options}
    counts = {option: sum(map(len, option.values)) for option in options}
    most_values: Counter[str] = Counter()
    for option, text in texts.items():
        if option.locator.split in ("", USUAL_SEPARATORS):
            most_values[text] = max(most_values[text], counts[option])
    for option, text in texts.items():
        if counts[option] < most_values[text]:
            option.merit -= GLUED
