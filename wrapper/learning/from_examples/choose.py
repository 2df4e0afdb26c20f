"""Choosing a field's locators: the best option, and those that serve where that one gives nothing."""

from collections.abc import Container, Sequence
from dataclasses import dataclass

from msgspec.json import encode
from msgspec.structs import replace

from wrapper.learning.from_examples.cases import Case
from wrapper.learning.from_examples.examples import Value
from wrapper.learning.from_examples.options import Option, Options, spelling_of
from wrapper.learning.from_examples.rank import LIKE_THE_VALUES, NEARLY_AS_GOOD, Ranking
from wrapper.model.locators import LIST_SEPARATORS, AtNode, InScript, Locator, is_page_wide, is_plain, pick_of
from wrapper.page.items import pieces, spot
from wrapper.page.spelling import NEARLY_EQUAL
from wrapper.page.trees import Element
from wrapper.slots.around import SlotsAround
from wrapper.template.survey import Survey
from wrapper.values.form import form_of, form_similarity

MAX_LOCATORS = 4
MAX_COMBINED = 200  # options that are tried beside the best; later ones hardly give any example
MIN_GAIN = 0.02  # in score, for which a further locator is worth having
CLOSE = 0.25  # in merit; a rival this near is reported if it reads something else


@dataclass
class LocatorChoice:
    locators: list[Locator]
    values: list[list[str]]  # by case
    score: float
    joined: bool = False


class Chooser:
    """One field over all pages, or one column over all rows."""

    def __init__(
        self, survey: Survey, cases: Sequence[Case], slots: SlotsAround, name: str, many: bool
    ) -> None:
        self.survey, self.cases, self.slots, self.name, self.many = survey, cases, slots, name, many
        self._tried = Options(survey, cases, slots, name, many)
        self.wanted, self.unlabelled = self._tried.wanted, self._tried.unlabelled
        self.options = Ranking(self._tried).ranked()

    def choose(self, first: Option | None = None) -> LocatorChoice:
        if not self.options:
            return LocatorChoice([], [[] for _ in self.cases], 0)
        best = first or self.options[0]
        choice = self._with_variants(best)
        if best.locator.pattern and (uncut := self._uncut(best, choice)):
            return uncut
        choice = self._giving_more_examples(choice)
        for option in self.options:
            if option.locator.node != best.locator.node and self._is_a_fallback(option, choice):
                choice = self._combinations(choice, option)[0]
        return self._open_to_more(self._with_places(choice))

    def _with_variants(self, option: Option) -> LocatorChoice:
        """Some pages have the same element at another place."""
        choice = LocatorChoice([option.locator], option.values, option.score)
        node = self.survey.nodes[option.locator.node]
        has_label = any(outer.is_labelled for outer in self.survey.lineage(node)[:3])
        if has_label or not is_plain(option.locator) or self.cases[0].row is not None:
            return choice
        for variant in self.survey.variants(node)[: MAX_LOCATORS - 1]:
            wider = self._combinations(choice, self._tried.of(AtNode(variant.id)))[0]
            if wider.score >= choice.score:
                choice = wider
        return choice

    def _uncut(self, best: Option, cut: LocatorChoice) -> LocatorChoice | None:
        """Return elements that hold just the value, which are surer than a text that it is cut out of."""
        for whole in map(self._with_variants, self.options):
            has_its_elements = len(whole.locators) > 1 or self._is_marked_inside(
                whole.locators[0], best.locator
            )
            if (
                has_its_elements
                and whole.score >= cut.score
                and not _gaps_filled_by(cut.values, whole.values)
            ):
                return whole
        return None

    def _is_marked_inside(self, inner: Locator, outer: Locator) -> bool:
        node = self.survey.nodes[inner.node]
        is_inside = any(ancestor.id == outer.node for ancestor in self.survey.ancestors(node))
        return is_inside and is_plain(inner) and bool(node.steady_marks)

    def _giving_more_examples(self, choice: LocatorChoice) -> LocatorChoice:
        while choice.score < NEARLY_EQUAL and len(choice.locators) < MAX_LOCATORS:
            ways = (
                way for option in self.options[:MAX_COMBINED] for way in self._combinations(choice, option)
            )
            better = max(ways, key=lambda way: way.score)
            if better.score <= choice.score + MIN_GAIN:
                break
            choice = better
        return choice

    def _combinations(self, choice: LocatorChoice, option: Option) -> list[LocatorChoice]:
        """Return the ways to add an option: as a fallback, as the first, or joined to a list's values."""
        appended, prepended = [*choice.locators, option.locator], [option.locator, *choice.locators]
        pairs = list(zip(choice.values, option.values))
        ways = []

        def add(locators: list[Locator], values: list[list[str]], joined: bool) -> None:
            ways.append(LocatorChoice(locators, values, self._tried.score(values), joined))

        if not choice.joined:
            add(appended, [present or added for present, added in pairs], joined=False)
            add(prepended, [added or present for present, added in pairs], joined=False)
        if self.many and (choice.joined or len(choice.locators) == 1):
            add(appended, [present + added for present, added in pairs], joined=True)
            add(prepended, [added + present for present, added in pairs], joined=True)
        return ways

    def _is_a_fallback(self, option: Option, choice: LocatorChoice) -> bool:
        """Return whether the option agrees with the choice, and has a fitting value where that has none."""
        if choice.joined or len(choice.locators) >= MAX_LOCATORS:
            return False
        if not option.is_right or pick_of(option.locator) is not None:
            return False
        for present, added in zip(choice.values, option.values):
            if present and added and spelling_of(present) != spelling_of(added):
                return False
        gaps = _gaps_filled_by(option.values, choice.values)
        is_cut_from_markup = option.locator.attribute and option.locator.pattern
        form = form_of(text for values in choice.values for text in values)
        if not gaps or form is None or is_cut_from_markup:
            return False
        if all(values == option.values[0] for values in option.values):
            return False
        for index in gaps:
            text = option.values[index][0]
            if form_similarity(text, form) < LIKE_THE_VALUES or not self._is_shown(option, index, text):
                return False
        return True

    def _is_shown(self, option: Option, index: int, text: str) -> bool:
        if isinstance(option.locator, InScript) or self._tried.priors.is_shown(option.locator):
            return True
        occurrences = self.cases[index].occurrences(Value(text))
        return any(occurrence.whole and not occurrence.attribute for occurrence in occurrences)

    def _with_places(self, choice: LocatorChoice) -> LocatorChoice:
        """A selector is lost when classes are renamed, so places of the template stand behind it."""
        if choice.joined or not all(map(is_page_wide, choice.locators)):
            return choice
        placed = [
            option for option in self.options if option.locator.node and _can_stand_behind(option, choice)
        ]
        open_cases = {index for index, values in enumerate(choice.values) if values}

        def open_cases_of(option: Option) -> set[int]:
            return {index for index in open_cases if option.values[index]}

        while placed and len(choice.locators) < MAX_LOCATORS:
            fullest = max(placed, key=lambda option: len(open_cases_of(option)))
            if not open_cases_of(fullest):
                break
            choice.locators.append(fullest.locator)
            open_cases -= open_cases_of(fullest)
        return choice

    def _open_to_more(self, choice: LocatorChoice) -> LocatorChoice:
        """A list that has one value on every sample may have several in one text on the next page."""
        if not self.many or any(len(values) > 1 for values in choice.values):
            return choice
        for position, locator in enumerate(choice.locators):
            if locator.attribute or isinstance(locator, InScript) or self.survey.nodes[locator.node].repeats:
                continue
            listed = replace(locator, split=LIST_SEPARATORS)
            if all(case.read(listed) == case.read(locator) for case in self.cases):
                choice.locators[position] = listed
        return choice

    def equals(self, taken: Container[object] = ()) -> list[Option]:
        """Return the best option and those that are as good, one for each part of the page."""
        kept: dict[object, Option] = {}
        for option in self.options:
            best = next(iter(kept.values()), option)
            if option.score < self.options[0].score - NEARLY_AS_GOOD or option.merit < best.merit - CLOSE:
                break
            location = self.location(option.locator)
            if location not in taken:
                kept.setdefault(location, option)
        return list(kept.values())

    def location(self, locator: Locator) -> object:
        """Return a key that is the same for all locators that read the same words of the first example."""
        index = self._tried.shown[0]
        case, value = self.cases[index], self.wanted[index][0]
        parts = [part for item in case.items(locator)[:1] for part in pieces(item)]
        inside = {inner for part in parts if isinstance(part, Element) for inner in part.iter()}
        for occurrence in case.occurrences(value):
            if occurrence.element in inside and occurrence.attribute == locator.attribute:
                return occurrence
        return spot(parts[0]) if parts else encode(locator)


def _gaps_filled_by(values: Sequence[list[str]], other_values: Sequence[list[str]]) -> list[int]:
    """Return the cases in which the first has a value and the other has none."""
    return [index for index, (one, other) in enumerate(zip(values, other_values)) if one and not other]


def _can_stand_behind(option: Option, choice: LocatorChoice) -> bool:
    first = choice.locators[0]
    if option.locator.attribute != first.attribute or (option.locator.pattern and not first.pattern):
        return False
    return all(given in ([], values) for given, values in zip(option.values, choice.values))
