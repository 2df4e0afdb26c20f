"""Choosing a field's locators: those that give the examples, and of those the likeliest to go on doing so."""

from collections import Counter
from collections.abc import Container, Iterable, Sequence
from dataclasses import dataclass
from itertools import product
from statistics import fmean

from msgspec.json import encode
from msgspec.structs import replace

from wrapper.learning.from_examples import narrow
from wrapper.learning.from_examples.candidates import Candidates
from wrapper.learning.from_examples.cases import Case, agreement
from wrapper.learning.from_examples.examples import Value
from wrapper.learning.from_examples.priors import Priors
from wrapper.model.locators import (
    LIST_SEPARATORS,
    USUAL_SEPARATORS,
    AtNode,
    BySelector,
    InScript,
    Locator,
    UnderLabel,
    is_page_wide,
    is_plain,
    pick_of,
)
from wrapper.page.items import TEXT, pieces, spot
from wrapper.page.spelling import NEARLY_EQUAL, letters
from wrapper.page.trees import Element
from wrapper.slots.around import SlotsAround
from wrapper.template.survey import Survey
from wrapper.values.form import coarse_form, form_of, form_similarity

MAX_PATTERNS, ENOUGH_PATTERNS = 60, 6  # for one place, the likeliest first
MAX_CUT_PLACES = 10  # places in whose text a pattern is looked for
MAX_LOCATORS = 4
FALLBACK_LIKENESS = 0.6  # in form: a year is less like a rating
CLOSE = 0.25  # in merit; a rival this near is reported if it reads something else
# What a locator gains on top of its prior. Filling the unlabelled pages counts most.
FILLED, CONSENSUS, LOOKS_ALIKE, VARIES = 3.0, 1.0, 1.5, 1.3
NEEDLESS_SEARCH = 0.75  # enough to put a search for a label behind the place that gives the same
GLUED = 2.5  # for giving as one value what another locator gives as several
MISSPELT = 35  # for each unit of agreement lost: punctuation that differs costs as much as a pattern does


@dataclass(eq=False)
class Option:
    locator: Locator
    values: list[list[str]]  # by case
    score: float
    merit: float


@dataclass
class LocatorChoice:
    locators: list[Locator]
    values: list[list[str]]
    score: float
    joined: bool = False


class Chooser:
    """One field over all pages, or one column over all rows."""

    def __init__(
        self, survey: Survey, cases: Sequence[Case], slots: SlotsAround, name: str, many: bool
    ) -> None:
        self.survey, self.cases, self.slots, self.name, self.many = survey, cases, slots, name, many
        self.wanted = {
            i: case.example.values[name] for i, case in enumerate(cases) if name in case.example.values
        }
        shown = [index for index, values in self.wanted.items() if values]
        pinned = [index for index in shown if any(value.at for value in self.wanted[index])]
        self.unlabelled = [index for index in range(len(cases)) if index not in self.wanted]
        self.looks = {coarse_form(value.text) for values in self.wanted.values() for value in values}
        self.form = form_of(value.text for values in self.wanted.values() for value in values)
        self.priors = Priors(survey, cases, name, many)
        self._options: dict[bytes, Option] = {}
        self._gather(pinned or shown)
        if pinned and not any(map(self._is_right, self._options.values())):
            self._gather(shown)
        self.options = self._ranked()

    def _gather(self, shown: Sequence[int]) -> None:
        found: dict[bytes, tuple[int, Option]] = {}
        candidates = Candidates(self.survey, self.cases, self.slots, self.many)
        for whole, index in product((True, False), shown[:MAX_LOCATORS]):
            self._propose(index, candidates.for_values(index, self.wanted[index], whole), found)
            if any(
                option.score == 1 and all(option.values) and option.merit >= 0 for _, option in found.values()
            ):
                return
        loose = [
            (index, option) for index, option in found.values() if option.score < 1 and self._may_hold(option)
        ]
        loose.sort(
            key=lambda each: (-self._may_hold(each[1]), -each[1].merit - 3 * fmean(map(bool, each[1].values)))
        )
        for index, option in _best_for_each_text(loose)[:MAX_CUT_PLACES]:
            sources = dict.fromkeys([index, *shown[:2]])
            cuts = [
                cut
                for at in sources
                for cut in narrow.parts(self.cases[at], option.locator, self.wanted[at], self.cases)
            ]
            right = 0
            for locator, cost in sorted(cuts, key=lambda cut: cut[1])[:MAX_PATTERNS]:
                tried = self._try(locator, cost)
                right += self._is_right(tried) and list(map(bool, tried.values)) == list(
                    map(bool, option.values)
                )
                if right >= ENOUGH_PATTERNS:
                    break

    def _propose(
        self, index: int, locators: Iterable[Locator], found: dict[bytes, tuple[int, Option]]
    ) -> None:
        for locator in locators:
            if (key := encode(locator)) in found:
                continue
            found[key] = index, self._try(locator)
            is_list_of_items = found[key][1].score == 1 and len(self.wanted[index]) > 1
            if self.many and not is_list_of_items:
                for split in narrow.splits(self.cases[index], locator, self.wanted[index]):
                    found.setdefault(encode(split), (index, self._try(split)))

    def _may_hold(self, option: Option) -> int:
        """On how many labelled pages its text has the value in it."""
        return sum(
            letters(values[0].text) in letters("".join(option.values[index]))
            for index, values in self.wanted.items()
            if values
        )

    def _is_right(self, option: Option) -> bool:
        return option.score >= NEARLY_EQUAL

    def _try(self, locator: Locator, cost: float = 0) -> Option:
        key = encode(locator)
        if key not in self._options:
            values = [case.read(locator)[: None if self.many else 1] for case in self.cases]
            score = self._score(values)
            self._options[key] = Option(
                locator, values, score, self.priors.of(locator) - cost if score or not cost else 0
            )
        return self._options[key]

    def _score(self, values: Sequence[list[str]]) -> float:
        return fmean(agreement(values[index], wanted) for index, wanted in self.wanted.items())

    def _is_one_line_of(self, option: Option) -> bool:
        """Is it a loose text that is all of its element in the examples? Other pages may have more there."""
        node = self.survey.nodes[option.locator.node]
        if node.tag != TEXT or not is_plain(option.locator) or self.many:
            return False
        whole = self._options.get(encode(AtNode(self.survey.parents[node.id].id)))
        return whole is not None and whole.score >= option.score

    def _lacking(self, options: Sequence[Option]) -> list[int]:
        """The unlabelled pages on which none of these options gives a value."""
        return [i for i in self.unlabelled if options and not any(each.values[i] for each in options)]

    def _emptied(self, right: Sequence[Option]) -> list[int]:
        """Return the unlabelled cases in which the value's own, named element stands empty."""
        named = [each for each in right if is_plain(each.locator) and self.priors.is_known(each.locator)]
        best = max(named, key=lambda each: each.merit, default=None)
        return [
            at
            for at in self.unlabelled
            if best and not best.values[at] and self.cases[at].items(best.locator)
        ]

    def _earns_its_value(self, option: Option, choice: LocatorChoice) -> bool:
        """What a fallback adds must be of the same form as the other values, and shown on its page."""
        form = form_of(text for values in choice.values for text in values)
        is_constant = all(values == option.values[0] for values in option.values)
        is_cut_from_markup = option.locator.attribute and option.locator.pattern
        return (
            form is not None
            and not (is_constant or is_cut_from_markup)
            and all(
                form_similarity(theirs[0], form) >= FALLBACK_LIKENESS
                and (
                    self.priors.is_shown(option.locator)
                    or any(each.whole and not each.attribute for each in case.occurrences(Value(theirs[0])))
                    or isinstance(option.locator, InScript)
                )
                for case, mine, theirs in zip(self.cases, choice.values, option.values)
                if theirs and not mine
            )
        )

    def _looks_alike(self, text: str, locator: Locator) -> bool:
        """A pattern that cuts out a number finds one in most texts, so that must be like the examples."""
        form = self.form
        is_cut_number = locator.pattern and form and form.kind == "quantity"
        if form and is_cut_number and form_similarity(text, form) < FALLBACK_LIKENESS:
            return False
        return coarse_form(text) in self.looks

    def _ranked(self) -> list[Option]:
        options = [each for each in self._options.values() if each.score and not self._is_one_line_of(each)]
        giving = [
            each for each in options if any(each.values[at] for at, values in self.wanted.items() if values)
        ]
        options = giving or options
        best = max((option.score for option in options), default=0)
        rivals = [option for option in options if option.score >= best - (1 - NEARLY_EQUAL) - 1e-9]
        # Where the value's label is missing, so is the value: what only its position picks is a neighbour.
        right = [each for each in rivals if each.score == best]
        lacking = self._lacking([each for each in right if self.priors.is_under_label(each.locator)])
        emptied = self._emptied(right)
        options = [each for each in options if not any(each.values[at] for at in emptied)] or options
        options = [
            each
            for each in options
            if self.priors.is_known(each.locator) or not any(each.values[i] for i in lacking)
        ]
        self._reward_other_pages(options, rivals, right)
        self._discourage_searches(options, right)
        self._discourage_gluing(rivals)
        leading = set(rivals)
        return sorted(
            options,
            key=lambda each: (
                -(best if each in leading else each.score),
                -each.merit + MISSPELT * (best - each.score) * (each in leading),
            ),
        )

    def _reward_other_pages(self, options: list[Option], rivals: list[Option], right: list[Option]) -> None:
        """For filling the pages without examples with like values, which the rivals give too."""
        votes = {
            index: Counter(
                text
                for _, text in {(each.locator.node, _digest(each.values[index])) for each in rivals}
                if text
            )
            for index in self.unlabelled
        }
        # Where its own element is missing, a hidden or cut-out value is no more than a fallback.
        unfilled = self._lacking(
            [
                each
                for each in right
                if self.priors.is_known(each.locator) and self.priors.is_shown(each.locator)
            ]
        )
        for option in options:
            filled = [index for index in self.unlabelled if option.values[index]]
            filled = [
                index for index in filled if index not in unfilled or self.priors.is_shown(option.locator)
            ]
            alike = [index for index in filled if self._looks_alike(option.values[index][0], option.locator)]
            # What a pattern cuts out of another kind of text, such as "No votes yet", fills nothing.
            if alike or (filled and not option.locator.pattern):
                option.merit += FILLED * len(filled) / len(self.unlabelled)
                option.merit += LOOKS_ALIKE * len(alike) / len(filled)
                option.merit += CONSENSUS * fmean(
                    votes[index][_digest(option.values[index])] / max(votes[index].values(), default=1)
                    for index in filled
                )
            option.merit += VARIES * (len({_digest(values) for values in option.values if values}) > 1)

    def _discourage_gluing(self, rivals: Sequence[Option]) -> None:
        """Where the examples have one item each, only other pages show what keeps a list's items apart."""
        most: Counter[str] = Counter()
        texts = {option: letters("".join(map("".join, option.values))) for option in rivals if self.many}
        for option, text in texts.items():
            if option.locator.split in ("", USUAL_SEPARATORS):
                most[text] = max(most[text], sum(map(len, option.values)))
        for option, text in texts.items():
            if sum(map(len, option.values)) < most[text]:
                option.merit -= GLUED

    def _discourage_searches(self, options: list[Option], right: list[Option]) -> None:
        # The place after a label gives the same value as a search for that label, in a fraction of the time.
        after = {
            self.survey.nodes[each.locator.node].after: each.values
            for each in right
            if is_plain(each.locator)
        }
        for option in () if self.many else options:
            if isinstance(option.locator, UnderLabel) and after.get(option.locator.label) == option.values:
                option.merit -= NEEDLESS_SEARCH

    def choose(self, first: Option | None = None) -> LocatorChoice:
        if not self.options:
            return LocatorChoice([], [[] for _ in self.cases], 0)
        best = first or self.options[0]
        choice = self._with_variants(best)
        for whole in map(self._with_variants, self.options if best.locator.pattern else ()):
            fills = all(mine or not theirs for mine, theirs in zip(whole.values, choice.values))
            is_own = len(whole.locators) > 1 or self._is_marked_inside(whole.locators[0], best.locator)
            if is_own and fills and whole.score >= choice.score:
                return whole  # surer than a text that the value has to be cut out of
        while choice.score < NEARLY_EQUAL and len(choice.locators) < MAX_LOCATORS:
            better = max(
                (each for option in self.options[:200] for each in self._with(choice, option)),
                key=lambda each: each.score,
            )
            if better.score <= choice.score + 0.02:
                break
            choice = better
        for option in self.options:  # a second place, for a page that lacks the first
            fills = any(theirs and not mine for mine, theirs in zip(choice.values, option.values))
            agrees = all(
                _digest(mine) == _digest(theirs)
                for mine, theirs in zip(choice.values, option.values)
                if mine and theirs
            )
            elsewhere = option.locator.node != best.locator.node and pick_of(option.locator) is None
            if (
                fills
                and agrees
                and elsewhere
                and self._is_right(option)
                and self._earns_its_value(option, choice)
                and not choice.joined
                and len(choice.locators) < MAX_LOCATORS
            ):
                choice = self._with(choice, option)[0]
        return self._open_to_more(self._with_place(choice))

    def _open_to_more(self, choice: LocatorChoice) -> LocatorChoice:
        """A list that has one value on every sample may have several in one text on the next page."""
        if self.many and all(len(values) < 2 for values in choice.values):
            for at, locator in enumerate(choice.locators):
                listed = replace(locator, split=LIST_SEPARATORS)
                is_text = not (
                    locator.attribute
                    or isinstance(locator, InScript)
                    or self.survey.nodes[locator.node].repeats
                )
                if is_text and all(case.read(listed) == case.read(locator) for case in self.cases):
                    choice.locators[at] = listed
        return choice

    def _with_place(self, choice: LocatorChoice) -> LocatorChoice:
        """A selector is lost when classes are renamed, so places of the template stand behind it."""
        if choice.joined or not all(map(is_page_wide, choice.locators)):
            return choice
        open_cases = {index for index, values in enumerate(choice.values) if values}
        placed = [
            each
            for each in self.options
            if each.locator.node
            and each.locator.attribute == choice.locators[0].attribute
            and bool(each.locator.pattern) <= bool(choice.locators[0].pattern)
            and all(own in ([], values) for own, values in zip(each.values, choice.values))
        ]
        while placed and len(choice.locators) < MAX_LOCATORS:
            option = max(placed, key=lambda each: sum(bool(each.values[index]) for index in open_cases))
            if not (filled := {index for index in open_cases if option.values[index]}):
                break
            choice.locators.append(option.locator)
            open_cases -= filled
        return choice

    def _is_marked_inside(self, inner: Locator, outer: Locator) -> bool:
        node = self.survey.nodes[inner.node]
        is_inside = any(each.id == outer.node for each in self.survey.ancestors(node))
        return is_plain(inner) and is_inside and bool(node.marks) and not node.marks_optional

    def _with_variants(self, option: Option) -> LocatorChoice:
        """Some pages have the same element at another place."""
        choice, node = (
            LocatorChoice([option.locator], option.values, option.score),
            self.survey.nodes[option.locator.node],
        )
        has_label = any(each.keyed or each.after for each in self.survey.lineage(node)[:3])
        if is_plain(option.locator) and self.cases[0].row is None and not has_label:
            for variant in self.survey.variants(node)[: MAX_LOCATORS - 1]:
                wider = self._with(choice, self._try(AtNode(variant.id)))[0]
                choice = wider if wider.score >= choice.score else choice
        return choice

    def _with(self, choice: LocatorChoice, option: Option) -> list[LocatorChoice]:
        pairs = list(zip(choice.values, option.values))
        ways = []
        if not choice.joined:
            ways.append(
                ([*choice.locators, option.locator], [mine or theirs for mine, theirs in pairs], False)
            )
            ways.append(
                ([option.locator, *choice.locators], [theirs or mine for mine, theirs in pairs], False)
            )
        if self.many and (choice.joined or len(choice.locators) == 1):
            ways.append(([*choice.locators, option.locator], [mine + theirs for mine, theirs in pairs], True))
            ways.append(([option.locator, *choice.locators], [theirs + mine for mine, theirs in pairs], True))
        return [
            LocatorChoice(locators, values, self._score(values), joined) for locators, values, joined in ways
        ]

    def equals(self, taken: Container[object] = ()) -> list[Option]:
        """The best option and those that the examples speak for as well, one for each part of the page."""
        kept: dict[object, Option] = {}
        for option in self.options:
            best = next(iter(kept.values()), option)
            if option.score < self.options[0].score - (1 - NEARLY_EQUAL) or option.merit < best.merit - CLOSE:
                break
            if (location := self.location(option.locator)) not in taken:
                kept.setdefault(location, option)
        return list(kept.values())

    def location(self, locator: Locator) -> object:
        """The same for all locators that read the same words of the first example."""
        index = next(index for index, values in self.wanted.items() if values)
        case, value = self.cases[index], self.wanted[index][0]
        items = case.items(locator)[:1]
        parts = [part for item in items for part in pieces(item)]
        inside = {inner for part in parts if isinstance(part, Element) for inner in part.iter()}
        found = (
            each
            for each in case.occurrences(value)
            if each.element in inside and each.attribute == locator.attribute
        )
        return next(found, None) or (spot(parts[0]) if parts else encode(locator))


def _best_for_each_text(loose: Sequence[tuple[int, Option]]) -> list[tuple[int, Option]]:
    """Many locators read one text, and would leave no turn for others. One of each kind is enough."""
    kept: dict[object, tuple[int, Option]] = {}
    for index, option in loose:
        kept.setdefault((repr(option.values), isinstance(option.locator, BySelector)), (index, option))
    return list(kept.values())


def _digest(values: Sequence[str]) -> str:
    return "|".join(map(letters, values))
