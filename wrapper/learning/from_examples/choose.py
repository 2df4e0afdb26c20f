"""Choosing a field's slots: those that give the examples, and of those the likeliest to go on doing so."""

from collections import Counter
from collections.abc import Container, Iterable, Sequence
from dataclasses import dataclass
from statistics import fmean

from msgspec.json import encode

from wrapper.extraction.values import items_of
from wrapper.learning.from_examples import propose
from wrapper.learning.from_examples.cases import Case, agreement
from wrapper.learning.survey import Survey, words_in
from wrapper.matching.features import look
from wrapper.model.rules import USUAL_SEPARATORS, Slot
from wrapper.page.items import HEADINGS, TEXT, pieces, spot
from wrapper.page.parse import Element
from wrapper.page.spelling import NEARLY_EQUAL, letters
from wrapper.page.visible_text import is_hidden

MAX_PATTERNS, ENOUGH_PATTERNS = 60, 6  # for one place, the likeliest first
MAX_CUT_SLOTS = 10  # places in whose text a pattern is looked for
MAX_SLOTS = 4
CLOSE = 0.25  # in merit; a rival this near is reported if it reads something else
# What a slot gains or loses. Filling the unlabelled pages counts most, then a label.
FILLED, CONSENSUS, LOOKS_ALIKE, VARIES = 3.0, 1.0, 1.5, 1.3
LABELLED, NAMED, MARKED, HEADING = 1.1, 0.6, 0.4, 0.5
BY_POSITION, IN_FRAME, UNSHOWN, CUT, SEARCHED = -1.0, -0.7, -0.6, -0.6, -0.35


@dataclass(eq=False)
class Option:
    slot: Slot
    values: list[list[str]]  # by case
    score: float
    merit: float


@dataclass
class Choice:
    slots: list[Slot]
    values: list[list[str]]
    score: float
    joined: bool = False


class Chooser:
    """One field over all pages, or one column over all rows."""

    def __init__(self, survey: Survey, cases: Sequence[Case], name: str, many: bool) -> None:
        self.survey, self.cases, self.name, self.many = survey, cases, name, many
        self.wanted = {
            i: case.example.values[name] for i, case in enumerate(cases) if name in case.example.values
        }
        shown = [index for index, values in self.wanted.items() if values]
        pinned = [index for index in shown if any(value.at for value in self.wanted[index])]
        self.unlabelled = [index for index in range(len(cases)) if index not in self.wanted]
        self.looks = {look(value.text) for values in self.wanted.values() for value in values}
        self._options: dict[bytes, Option] = {}
        self._gather(pinned or shown)
        if pinned and not any(map(self._is_right, self._options.values())):
            self._gather(shown)
        self.options = self._ranked()

    def _gather(self, shown: Sequence[int]) -> None:
        found: dict[bytes, tuple[int, Option]] = {}
        for index in shown[:MAX_SLOTS]:
            case, values = self.cases[index], self.wanted[index]
            for slot in propose.places(self.survey, case, values, self.many):
                for each in (slot, *(propose.splits(case, slot, values) if self.many else ())):
                    found.setdefault(encode(each), (index, self._try(each)))
        whole = [option for option in self._options.values() if option.score == 1]
        if any(all(option.values) and option.merit >= 0 for option in whole):
            return
        loose = [
            (index, option) for index, option in found.values() if option.score < 1 and self._may_hold(option)
        ]
        loose.sort(
            key=lambda each: (-self._may_hold(each[1]), -each[1].merit - 3 * fmean(map(bool, each[1].values)))
        )
        for index, option in loose[:MAX_CUT_SLOTS]:
            sources = dict.fromkeys([index, *shown[:2]])
            cuts = [
                cut
                for at in sources
                for cut in propose.parts(self.cases[at], option.slot, self.wanted[at], self.cases)
            ]
            right = 0
            for slot, cost in sorted(cuts, key=lambda cut: cut[1])[:MAX_PATTERNS]:
                tried = self._try(slot, cost)
                right += self._is_right(tried) and list(map(bool, tried.values)) == list(
                    map(bool, option.values)
                )
                if right >= ENOUGH_PATTERNS:
                    break

    def _may_hold(self, option: Option) -> int:
        """On how many labelled pages its text has the value in it."""
        return sum(
            letters(values[0].text) in letters("".join(option.values[index]))
            for index, values in self.wanted.items()
            if values
        )

    def _is_right(self, option: Option) -> bool:
        return option.score >= NEARLY_EQUAL

    def _try(self, slot: Slot, cost: float = 0) -> Option:
        key = encode(slot)
        if key not in self._options:
            values = [case.read(slot)[: None if self.many else 1] for case in self.cases]
            score = self._score(values)
            self._options[key] = Option(
                slot, values, score, self._prior(slot) - cost if score or not cost else 0
            )
        return self._options[key]

    def _score(self, values: Sequence[list[str]]) -> float:
        return fmean(agreement(values[index], wanted) for index, wanted in self.wanted.items())

    def _prior(self, slot: Slot) -> float:
        if slot.path:
            return (
                2 * UNSHOWN
                + CUT * bool(slot.pattern)
                + NAMED * self._is_named(map(str, slot.path[-2:]))
                - len(slot.path) / 100
            )
        survey = self.survey
        node = survey.nodes[slot.node]
        scope = self.cases[0].row
        lineage = survey.lineage(node)
        near = lineage[:3]
        rows = [
            each
            for each in lineage
            if each.repeats and any(len(case.scope.items.get(each.id, ())) > 1 for case in self.cases)
        ]
        item = survey.first_item(node)
        labels = [slot.key, *(each.after or each.label * each.keyed for each in near), slot.pattern]
        merit = LABELLED * any(labels[:-1]) + NAMED * self._is_named(
            [*labels, *(m for each in near[:2] for m in each.marks)]
        )
        merit += MARKED * bool(node.marks and not node.marks_optional) + HEADING * any(
            each.tag == "h1" for each in near
        )
        merit += HEADING / 3 * any(each.tag in HEADINGS for each in near)
        merit += BY_POSITION * (slot.pick is not None or (bool(rows) and not self.many))
        merit += IN_FRAME * (
            scope is None and any(survey.is_frame(each) or survey.is_aside(each) for each in lineage)
        )
        unshown = (
            slot.attribute
            or any(each.tag == "head" for each in lineage)
            or (isinstance(item, Element) and is_hidden(item))
        )
        merit += UNSHOWN * bool(unshown) + CUT * bool(slot.pattern) + CUT / 2 * bool(slot.without)
        merit += SEARCHED * (
            bool(slot.select)
            + bool(slot.key)
            + ("@class" in slot.select)
            + (slot.split not in ("", USUAL_SEPARATORS)) / 2
        )
        merit += (
            SEARCHED / 3 * (bool(slot.split) + (node.tag == TEXT) + (slot.pick is not None and slot.pick < 0))
        )
        # A list of one on every sample may be longer on the next page.
        merit -= SEARCHED * (slot.split == USUAL_SEPARATORS and self._has_label(slot) and not node.repeats)
        # An outer element still has the value when a page leaves its link off; a block is slow to search.
        return merit + len(lineage) / 200 * (1 if slot.key or slot.select or self.many else -1)

    def _has_label(self, slot: Slot) -> bool:
        return bool(slot.key or self.survey.nodes[slot.node].after)

    def _is_known(self, slot: Slot) -> bool:
        node = self.survey.nodes[slot.node]
        is_marked = node.marks and not node.marks_optional and not (slot.pattern and node.children)
        return self._has_label(slot) or bool(slot.path or is_marked)

    def _is_named(self, texts: Iterable[str]) -> bool:
        own = {word.rstrip("s") for word in words_in(self.name)}
        return any(word.rstrip("s") in own for text in texts for word in words_in(text))

    def _ranked(self) -> list[Option]:
        options = [option for option in self._options.values() if option.score]
        best = max((option.score for option in options), default=0)
        rivals = [option for option in options if option.score >= best - (1 - NEARLY_EQUAL) - 1e-9]
        votes = {
            index: Counter(
                text for _, text in {(each.slot.node, _digest(each.values[index])) for each in rivals} if text
            )
            for index in self.unlabelled
        }
        # Where the value's label is missing, so is the value: what only its position picks is a neighbour.
        under_label = [each for each in rivals if self._has_label(each.slot) and each.score == best]
        lacking = [
            i for i in self.unlabelled if under_label and not any(each.values[i] for each in under_label)
        ]
        options = [
            each for each in options if self._is_known(each.slot) or not any(each.values[i] for i in lacking)
        ]
        for option in options:
            filled = [index for index in self.unlabelled if option.values[index]]
            alike = [index for index in filled if look(option.values[index][0]) in self.looks]
            # What a pattern cuts out of another kind of text, such as "No votes yet", fills nothing.
            if alike or (filled and not option.slot.pattern):
                option.merit += FILLED * len(filled) / len(self.unlabelled)
                option.merit += LOOKS_ALIKE * len(alike) / len(filled)
                option.merit += CONSENSUS * fmean(
                    votes[index][_digest(option.values[index])] / max(votes[index].values(), default=1)
                    for index in filled
                )
            option.merit += VARIES * (len({_digest(values) for values in option.values if values}) > 1)
        # Punctuation that differs costs as much as a pattern does, so that the page's own text can win.
        leading = set(rivals)
        return sorted(
            options,
            key=lambda each: (
                -(best if each in leading else each.score),
                -each.merit + 35 * (best - each.score) * (each in leading),
            ),
        )

    def choose(self, first: Option | None = None) -> Choice:
        if not self.options:
            return Choice([], [[] for _ in self.cases], 0)
        best = first or self.options[0]
        choice = self._with_variants(best)
        for whole in map(self._with_variants, self.options if best.slot.pattern else ()):
            fills = all(mine or not theirs for mine, theirs in zip(whole.values, choice.values))
            is_own = len(whole.slots) > 1 or self._is_marked_inside(whole.slots[0], best.slot)
            if is_own and fills and whole.score >= choice.score:
                return whole  # surer than a text that the value has to be cut out of
        while choice.score < NEARLY_EQUAL and len(choice.slots) < MAX_SLOTS:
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
            plausible = all(look(values[0]) in self.looks for values in option.values if values)
            elsewhere = option.slot.node != best.slot.node and option.slot.pick is None
            if (
                fills
                and agrees
                and plausible
                and elsewhere
                and self._is_right(option)
                and not choice.joined
                and len(choice.slots) < MAX_SLOTS
            ):
                choice = self._with(choice, option)[0]
        return choice

    def _is_marked_inside(self, inner: Slot, outer: Slot) -> bool:
        node = self.survey.nodes[inner.node]
        is_inside = any(each.id == outer.node for each in self.survey.ancestors(node))
        return (
            inner.is_plain and is_inside and bool(node.marks) and not node.marks_optional and not outer.path
        )

    def _with_variants(self, option: Option) -> Choice:
        """Some pages have the same element at another place."""
        choice, node = Choice([option.slot], option.values, option.score), self.survey.nodes[option.slot.node]
        has_label = any(each.keyed or each.after for each in self.survey.lineage(node)[:3])
        if option.slot.is_plain and self.cases[0].row is None and not has_label:
            for variant in self.survey.variants(node)[: MAX_SLOTS - 1]:
                wider = self._with(choice, self._try(Slot(variant.id)))[0]
                choice = wider if wider.score >= choice.score else choice
        return choice

    def _with(self, choice: Choice, option: Option) -> list[Choice]:
        pairs = list(zip(choice.values, option.values))
        ways = []
        if not choice.joined:
            ways.append(([*choice.slots, option.slot], [mine or theirs for mine, theirs in pairs], False))
            ways.append(([option.slot, *choice.slots], [theirs or mine for mine, theirs in pairs], False))
        if self.many and (choice.joined or len(choice.slots) == 1):
            ways.append(([*choice.slots, option.slot], [mine + theirs for mine, theirs in pairs], True))
            ways.append(([option.slot, *choice.slots], [theirs + mine for mine, theirs in pairs], True))
        return [Choice(slots, values, self._score(values), joined) for slots, values, joined in ways]

    def equals(self, taken: Container[object] = ()) -> list[Option]:
        """The best option and those that the examples speak for as well, one for each part of the page."""
        kept: dict[object, Option] = {}
        for option in self.options:
            best = next(iter(kept.values()), option)
            if option.score < self.options[0].score - (1 - NEARLY_EQUAL) or option.merit < best.merit - CLOSE:
                break
            if (location := self.location(option.slot)) not in taken:
                kept.setdefault(location, option)
        return list(kept.values())

    def location(self, slot: Slot) -> object:
        """The same for all slots that read the same words of the first example."""
        index = next(index for index, values in self.wanted.items() if values)
        case, value = self.cases[index], self.wanted[index][0]
        items = [] if slot.path else items_of(slot, case.scope, case.sample.document)[:1]
        parts = [part for item in items for part in pieces(item)]
        inside = {inner for part in parts if isinstance(part, Element) for inner in part.iter()}
        found = (
            each
            for each in case.occurrences(value)
            if each.element in inside and each.attribute == slot.attribute
        )
        return next(found, None) or (spot(parts[0]) if parts else tuple(slot.path))


def _digest(values: Sequence[str]) -> str:
    return "|".join(map(letters, values))
