"""Gathering a field's options: the locators that give its examples, wholly or in part."""

from collections.abc import Iterable, Sequence
from dataclasses import dataclass
from itertools import product
from statistics import fmean
from typing import NamedTuple

from msgspec.json import encode

from wrapper.learning.from_examples import narrow
from wrapper.learning.from_examples.candidates import Candidates
from wrapper.learning.from_examples.cases import Case, agreement
from wrapper.learning.from_examples.priors import Priors
from wrapper.model.locators import BySelector, Locator
from wrapper.page.spelling import NEARLY_EQUAL, letters
from wrapper.slots.around import SlotsAround
from wrapper.template.survey import Survey

MAX_SEARCHED_CASES = 4  # whose examples propose locators; the others only check them
MAX_CUT_PLACES = 10  # places in whose text a pattern is looked for
MAX_PATTERNS, ENOUGH_PATTERNS = 60, 6  # for one place, the likeliest first
FILLED = 3.0  # the merit of a locator that gives a value on every page


@dataclass(eq=False)
class Option:
    locator: Locator
    values: list[list[str]]  # by case
    score: float  # how well it gives the examples, from 0 to 1
    merit: float  # how likely it is to go on doing so

    @property
    def is_right(self) -> bool:
        return self.score >= NEARLY_EQUAL

    @property
    def filled(self) -> list[bool]:
        return list(map(bool, self.values))


class _Proposal(NamedTuple):
    case: int  # whose example led to it
    option: Option


class Options:
    """The locators that were tried for one field over all pages, or for one column over all rows."""

    def __init__(
        self, survey: Survey, cases: Sequence[Case], slots: SlotsAround, name: str, many: bool
    ) -> None:
        self.survey, self.cases, self.slots, self.many = survey, cases, slots, many
        self.priors = Priors(survey, cases, name, many)
        examples = [case.example.values for case in cases]
        self.wanted = {index: values[name] for index, values in enumerate(examples) if name in values}
        self.shown = [index for index, values in self.wanted.items() if values]
        self.unlabelled = [index for index in range(len(cases)) if index not in self.wanted]
        self.tried: dict[bytes, Option] = {}

        pinned = [index for index in self.shown if any(value.at for value in self.wanted[index])]
        self._gather(pinned or self.shown)
        if pinned and not any(option.is_right for option in self.tried.values()):
            self._gather(self.shown)

    def of(self, locator: Locator, cost: float = 0) -> Option:
        """Return the locator as an option. `cost` is what speaks against its pattern."""
        key = encode(locator)
        if key not in self.tried:
            values = [case.read(locator)[: None if self.many else 1] for case in self.cases]
            score = self.score(values)
            is_a_failed_pattern = cost and not score  # there are many, and their merit is never asked for
            merit = 0 if is_a_failed_pattern else self.priors.of(locator) - cost
            self.tried[key] = Option(locator, values, score, merit)
        return self.tried[key]

    def score(self, values: Sequence[list[str]]) -> float:
        return fmean(agreement(values[index], wanted) for index, wanted in self.wanted.items())

    def _gather(self, shown: Sequence[int]) -> None:
        """Try the places that hold just an example, then those that hold more, and then patterns in those."""
        proposals: dict[bytes, _Proposal] = {}
        candidates = Candidates(self.survey, self.cases, self.slots, self.many)
        for whole, index in product((True, False), shown[:MAX_SEARCHED_CASES]):
            self._propose(index, candidates.for_values(index, self.wanted[index], whole), proposals)
            if any(_is_enough(proposal.option) for proposal in proposals.values()):
                return
        for index, option in self._worth_cutting(proposals.values()):
            self._try_patterns(option, sources=dict.fromkeys([index, *shown[:2]]))

    def _propose(self, index: int, locators: Iterable[Locator], proposals: dict[bytes, _Proposal]) -> None:
        for locator in locators:
            if encode(locator) in proposals:
                continue
            option = self.of(locator)
            proposals[encode(locator)] = _Proposal(index, option)
            is_list_of_items = option.score == 1 and len(self.wanted[index]) > 1
            if self.many and not is_list_of_items:
                for split in narrow.splits(self.cases[index], locator, self.wanted[index]):
                    proposals.setdefault(encode(split), _Proposal(index, self.of(split)))

    def _worth_cutting(self, proposals: Iterable[_Proposal]) -> list[_Proposal]:
        """Return the best proposals whose texts hold an example and more."""

        def promise(proposal: _Proposal) -> tuple[int, float]:
            option = proposal.option
            return self._examples_inside(option), option.merit + FILLED * fmean(option.filled)

        loose = [proposal for proposal in proposals if proposal.option.score < 1 and promise(proposal)[0]]
        # Many locators read one text, and would leave no turn for others. One of each kind is enough.
        by_text: dict[object, _Proposal] = {}
        for proposal in sorted(loose, key=promise, reverse=True):
            option = proposal.option
            by_text.setdefault((repr(option.values), isinstance(option.locator, BySelector)), proposal)
        return list(by_text.values())[:MAX_CUT_PLACES]

    def _examples_inside(self, option: Option) -> int:
        texts = {index: letters("".join(option.values[index])) for index in self.shown}
        return len([index for index, text in texts.items() if letters(self.wanted[index][0].text) in text])

    def _try_patterns(self, whole: Option, sources: Iterable[int]) -> None:
        cuts: list[tuple[Locator, float]] = []
        for index in sources:
            cuts += narrow.parts(self.cases[index], whole.locator, self.wanted[index], self.cases)
        good = 0
        for locator, cost in sorted(cuts, key=lambda cut: cut[1])[:MAX_PATTERNS]:
            option = self.of(locator, cost)
            if option.is_right and option.filled == whole.filled:
                good += 1
            if good >= ENOUGH_PATTERNS:
                return


def _is_enough(option: Option) -> bool:
    return option.score == 1 and all(option.values) and option.merit >= 0


def spelling_of(values: Sequence[str]) -> str:
    """Return a text that is the same for values that differ only in case and punctuation."""
    return "|".join(map(letters, values))
