"""Finding a field on a page by what it means."""

import re
from collections import Counter
from collections.abc import Mapping, Sequence
from functools import cached_property
from itertools import islice
from statistics import fmean
from typing import NamedTuple

from wrapper.meaning.clues import Clues
from wrapper.meaning.lines import Line, best_run, line_features, lines_of, with_siblings, without_copies
from wrapper.meaning.mentions import Mention, mentions_of
from wrapper.meaning.value_features import Features, ValueFeatures
from wrapper.page.items import Item
from wrapper.page.visible_text import DIGIT
from wrapper.structure.cues import words_of
from wrapper.structure.outline import Outline, slot_of
from wrapper.structure.trees import fitted

MAX_NAME_WORDS = 6
MAX_CUT_AWAY = 40  # characters around a value; more are a sentence
IN_PASSING = 0.15  # what is left of its likelihood, which is then never enough
ALSO_LIKELY = 0.1  # of a further value of a list, beside the first and marked up like it
MAX_LIST_GAP = 12  # stretches
MIN_STATED_SHOWN = 0.6  # of the words of a list in the markup, which the page must show to bear it out
MIN_LIST_AGREEMENT = 0.93
MAX_MORE_LINES = 1.25  # times the markup's values; with more lines, the values are in pieces
STATED_LIST = 0.9  # how likely a list in the markup is right if the page bears it out
STATED_ONLY = 0.6  # the same if the page shows no such list
AND = re.compile(r",?\s(?:and|und|et|y|e|og|och|en|&)\s|、|\s?;\s")
TIME = re.compile(r"(?i)^[ ,]*\d\d?:\d\d(?::\d\d)?(?: ?[ap]m)?")
COMMA = re.compile(r"\s?,\s")

# What is said for a value when a feature is above 0.
REASONS = {
    "label_cue": "It stands under a label of this field.",
    "headed_by_label": "It stands under a heading of this field.",
    "is_marked_up": "The page's markup gives it for this field.",
    "is_stated": "The page's markup gives it for this field.",
    "title_share": "The page's title has it too.",
    "known_value": "The samples had the same value.",
    "value_words": "It has words that this field's values have.",
}


class Scored(NamedTuple):
    likelihood: float
    mention: Mention
    features: Features


class Finding(NamedTuple):
    values: Sequence[tuple[str, Item | None]]
    likelihood: float
    reasons: list[str]
    mentions: Sequence[Mention] = ()  # all that have its first value; the one that gave the text comes first
    keys: Sequence[str] = ()  # of its values
    attribute: str = ""
    is_stated: bool = False  # the page's markup or its title says the same


class MeaningSearch:
    """Looks for fields on one page. `others` are further pages of the same template."""

    def __init__(self, outline: Outline, others: Sequence[Outline] = ()) -> None:
        self.outline, self.others = outline, others
        self._scored: dict[Clues, list[Scored]] = {}

    @cached_property
    def lines(self) -> list[Line]:
        return lines_of(self.outline)

    def scored(self, clues: Clues) -> list[Scored]:
        """The most likely first."""
        if clues not in self._scored:
            mentions = mentions_of(self.outline, clues)
            rows = ValueFeatures(self.outline, clues, mentions, self.others).rows()
            likelihoods = map(_unless_in_passing, fitted("value").likelihoods(rows), rows)
            scored = map(Scored, likelihoods, mentions, rows)
            self._scored[clues] = sorted(scored, key=lambda candidate: -candidate.likelihood)
        return self._scored[clues]

    def find_all(self, wanted: Mapping[str, tuple[Clues, bool]]) -> dict[str, list[Finding]]:
        """A text is the value of one field, unless the markup gives it for both. The likelier one gets it."""
        found = {name: self.find(*asked) for name, asked in wanted.items()}
        taken = set()
        for name in sorted(filter(found.get, found), key=lambda name: -found[name][0].likelihood):
            for mention in (first := found[name][0]).mentions[:1]:
                if (place := (mention.start, mention.key)) in taken and not first.is_stated:
                    found[name] = found[name][1:]
                taken.add(place)
        return found

    def find(self, clues: Clues, many: bool = False) -> list[Finding]:
        """The most likely value, and the next most likely other one."""
        if clues.shape == "lines":
            return self._lines(clues)
        if not (scored := self.scored(clues)):
            return []
        first = self.finding(scored[0], scored, clues, many)
        # A part of the first value, or a text around it, is no other value.
        is_same = str.__eq__ if clues.spot else _overlap
        others = (
            candidate
            for candidate in scored
            if not any(is_same(key, candidate.mention.key) for key in first.keys)
        )
        return [first, *(self.finding(other, scored, clues, many) for other in islice(others, 1))]

    def finding(self, best: Scored, scored: Sequence[Scored], clues: Clues, many: bool) -> Finding:
        group = [
            _as_shown(mention, scored)
            for mention in (_listed_with(best.mention, scored) if many else [best.mention])
        ]
        are_names = many and clues.shape == "name"
        values = []
        for mention in group:
            texts = _names_in(mention.text) if are_names else [mention.text]
            values += [(text, self._item_of(mention)) for text in texts]
        has_time = any(":" in value for value in clues.profile.values)
        if clues.shape == "date" and has_time:
            values = [
                (mention.text + "".join(TIME.findall(mention.after)), self._item_of(mention))
                for mention in group
            ]
        same = [
            group[0],
            *(candidate.mention for candidate in scored if candidate.mention.key == group[0].key),
        ]
        attribute = group[0].name if group[0].box else ""
        is_stated = bool(best.features["is_marked_up"] or best.features["title_share"])
        keys = [mention.key for mention in group]
        return Finding(values, best.likelihood, _reasons(best.features), same, keys, attribute, is_stated)

    def _item_of(self, mention: Mention) -> Item | None:
        """The one text that holds a value, if it was cut from an element with several."""
        inside = (
            self.outline.stretches[mention.start : mention.end] if mention.before or mention.after else []
        )
        return next((stretch.item for stretch in inside if mention.text in stretch.text), mention.item)

    def _lines(self, clues: Clues) -> list[Finding]:
        rows = line_features(self.outline, clues, self.lines)
        likelihoods = with_siblings(fitted("line").likelihoods(rows), self.lines)
        run = without_copies(best_run(likelihoods), self.lines)
        values: list[tuple[str, Item | None]] = [(self.lines[at].text, self.lines[at].item) for at in run]
        shown = [Finding(values, fmean(likelihoods[at] for at in run), _reasons(rows[run[0]]))] if run else []
        stated = next(
            (statement for statement in self.outline.statements if statement.property in clues.properties),
            None,
        )
        if not stated or (run and len(stated.values) == 1):
            return shown
        words = Counter(word for value in stated.values for word in words_of(value))
        found = Counter(word for text, _ in values for word in words_of(text))
        agreement = 2 * (words & found).total() / max(1, words.total() + found.total())
        if agreement >= MIN_LIST_AGREEMENT and len(values) <= MAX_MORE_LINES * len(stated.values):
            return shown
        is_borne_out = sum(word in self.outline.whole_text for word in words) >= MIN_STATED_SHOWN * len(words)
        if run and not is_borne_out:
            return shown
        likelihood = STATED_LIST if is_borne_out else STATED_ONLY
        return [Finding([(value, None) for value in stated.values], likelihood, [REASONS["is_stated"]])]


def _unless_in_passing(likelihood: float, features: Features) -> float:
    """A number inside a sentence, with nothing to say what it is, is seldom the page's own."""
    is_cued = any(features[name] > 0 for name in ("label_cue", "after_cue", "is_marked_up", "class_share"))
    is_in_prose = features["cut_before"] + features["cut_after"] > MAX_CUT_AWAY and not features["is_date"]
    return likelihood * (IN_PASSING if is_in_prose and not is_cued else 1)


def _names_in(text: str) -> list[str]:
    """One word after a comma is a title or a place, not another name."""
    names = [name for part in AND.split(text) for name in COMMA.split(part)]
    return names if all(1 < len(words_of(name)) < MAX_NAME_WORDS for name in names) else [text]


def _overlap(one: str, other: str) -> bool:
    return one in other or other in one


def _listed_with(first: Mention, scored: Sequence[Scored]) -> list[Mention]:
    stated = [candidate.mention for candidate in scored if candidate.mention.source == "json-ld"]
    stated = [mention for mention in stated if not (mention.before or mention.after)]
    stated.sort(key=lambda mention: mention.order)
    for same in (mention for mention in stated if mention.key == first.key):
        listed = {
            mention.key: mention
            for mention in stated
            if (mention.name, mention.type) == (same.name, same.type)
        }
        if len(listed) > 1:
            return list(listed.values())
    group = [first]
    for likelihood, other, _ in scored:
        if any(_overlap(other.key, mention.key) for mention in group):
            continue
        if first.box and other.box:
            is_near = abs(other.start - first.start) <= MAX_LIST_GAP and likelihood >= ALSO_LIKELY
            is_alike = slot_of(other.box) == slot_of(first.box) and not DIGIT.search(other.text)
            if is_near and is_alike:
                group.append(other)
    return sorted(group, key=lambda mention: mention.order)


def _as_shown(mention: Mention, scored: Sequence[Scored]) -> Mention:
    """The same value as a reader sees it, if the page shows it."""
    same = (other for _, other, _ in scored if other.key == mention.key and other.is_shown)
    return mention if mention.is_shown else next(same, mention)


def _reasons(features: Features) -> list[str]:
    reasons = [says for name, says in REASONS.items() if features.get(name, 0) > 0]
    is_named = features["class_cue"] > 1 / 5
    return [*reasons, "A class around it names this field."] if is_named else reasons
