"""How much an item resembles a place when its classes, its layers and its order may have changed.

The quick walk decides each level from the outside of its items. Here a place is judged by all that
lies under it: the constant words, the amount of text, and how well its own places can be filled.
"""

from collections import defaultdict
from collections.abc import Sequence
from functools import cached_property
from math import log2
from typing import NamedTuple

from wrapper.extraction.census import Census
from wrapper.extraction.evidence import Sketch, likeness, marks_of, overlap, shape_of
from wrapper.extraction.layout import Layout
from wrapper.extraction.matching import Matcher
from wrapper.extraction.sequence import lay
from wrapper.page.document import Element
from wrapper.page.items import GROUP, MARK, Item, Run, Text, children
from wrapper.template.nodes import Node

MIN_RESEMBLANCE = 0.3  # less is chance: the same tag and little else
PLAINLY = 0.12  # a lead by which an item takes a place out of order
GOOD = 0.9  # no layer is looked for around this
LAYER_COST = 0.97  # so that of two equal readings the plainer wins
MAX_NEW_LAYERS = 3
LAYER_TAGS = frozenset({"div", "section", "main", "article", "span", "header", "aside", "form"})
WORDS_WEIGHT = 3.0  # against 1 each for the amount of text and for the tags inside
# What is left of a resemblance when the item's marks are not the place's:
RENAMED, NEW_MARKS, OTHERS_MARKS, MARKS_DIFFER_IN_KIND = 0.95, 0.8, 0.3, 0.8
MAX_PLANS = 20_000  # bounds the time spent on one page; real redesigns need a few thousand


class Plan(NamedTuple):
    score: float
    items: Sequence[Item]
    places: list[int]
    scores: list[float]


class Anatomy:
    """What is known of each place's whole subtree."""

    def __init__(self, matcher: Matcher) -> None:
        self.matcher = matcher
        self.words: dict[int, frozenset[str]] = {}
        self.worth: dict[int, float] = {}
        for node in reversed(list(matcher.template.walk())):
            steady = [child for child in node.children if not child.optional]
            self.words[node.id] = frozenset(node.words).union(*(self.words[child.id] for child in steady))
            own = 1 + len(node.words) / 2 if node.extent or node.tag == "img" else 0.2
            self.worth[node.id] = own + sum(map(self.due, node.children))

    def due(self, node: Node) -> float:
        return self.worth[node.id] / (4 if node.optional else 1)

    @cached_property
    def vocabulary(self) -> frozenset[str]:
        return frozenset(word for node in self.matcher.template.walk() for word in node.words)


class Judge:
    def __init__(self, anatomy: Anatomy, page_marks: frozenset[str], restyled: bool) -> None:
        self.anatomy = anatomy
        self.page_marks = page_marks
        self.restyled = restyled
        self.census = Census(anatomy.vocabulary)
        self.settled: dict[object, Node] = {}  # items whose place the quick walk left in no doubt
        self.settled_places: set[int] = set()
        self._plans: dict[tuple[int, object], Plan] = {}
        self._shapes: dict[object, set[str]] = {}

    def settle(self, node: Node, item: Item) -> None:
        self.settled[spot(item)] = node
        self.settled_places.add(node.id)

    def resemblance(self, node: Node, item: Item) -> float:
        """From 0 to 1."""
        if spot(item) in self.settled or node.id in self.settled_places:
            return float(self.settled.get(spot(item)) is node)
        outside = self._outside(node, item)
        if node.children and outside >= MIN_RESEMBLANCE / 2:
            outside = (outside + 2 * self.plan(node, item).score) / 3
        return outside * self._marks_factor(node, item)

    def _outside(self, node: Node, item: Item) -> float:
        contents, words = self.census.of(item), self.anatomy.words[node.id]
        texts, chars = node.extent or (0, 0)
        amount: float = (_ratio(texts, contents.texts, 1) * _ratio(chars, contents.chars, 12)) ** 0.4
        if bool(texts) != bool(contents.texts):
            amount /= 2
        shape = {feature for feature in node.shape if feature[0] not in '."' and feature != "div"}
        total, weight = amount + (overlap(shape, self._shape(item)) if shape else amount), 2.0
        if words:
            share = min(1, len(words) / 2) * WORDS_WEIGHT
            total, weight = total + share * len(words & contents.words) / len(words), weight + share
        foreign = len(contents.words - words - self._optional_words(node))
        return total / weight * (1 - 0.5 * foreign / (contents.texts or 1))

    def _optional_words(self, node: Node) -> set[str]:
        return {word for inner in node.walk() for word in inner.words} if node.children else set()

    def _shape(self, item: Item) -> set[str]:
        if spot(item) not in self._shapes:
            self._shapes[spot(item)] = {each for each in shape_of(item) if each[0] not in '."'} - {"div"}
        return self._shapes[spot(item)]

    def _marks_factor(self, node: Node, item: Item) -> float:
        if isinstance(item, Run) and node.tag != item.tag:
            return NEW_MARKS  # it stands for a layer that is gone
        marks = marks_of(item)
        factor = 1.0 if item.tag == node.tag else NEW_MARKS
        if not marks.isdisjoint(node.marks):
            return factor
        if not node.marks or node.marks_optional:
            return factor * (RENAMED if node.marks or not marks else MARKS_DIFFER_IN_KIND)
        if not self.page_marks.isdisjoint(node.marks) and not self.restyled:
            factor *= NEW_MARKS  # the class is still in use, only not here
        lost_name = any("=" in mark for mark in node.marks)  # style sheets don't rename an itemprop
        factor *= MARKS_DIFFER_IN_KIND if lost_name or not marks else 1
        return factor * (RENAMED if self.restyled else NEW_MARKS)

    def plan(self, node: Node, item: Item) -> Plan:
        """The best way to fill the places under `node` from what lies in `item`."""
        key = node.id, spot(item)
        if key not in self._plans:
            if len(self._plans) >= MAX_PLANS:
                return Plan(0, [], [], [])
            layout = self.anatomy.matcher.layout(node)
            best = self._lay(layout, layout.items_of(item))
            for _ in range(MAX_NEW_LAYERS):
                better = max(self._peeled(layout, best), key=lambda plan: plan.score, default=best)
                if better.score * LAYER_COST <= best.score:
                    break
                best = better
            self._plans[key] = self._with_lost_layer(layout, best)
        return self._plans[key]

    def _peeled(self, layout: Layout, plan: Plan) -> list[Plan]:
        """The plans in which a doubtful item is a new layer around others."""
        if plan.score >= GOOD and len(plan.items) > 1:
            return []
        doubtful = [
            index
            for index, (item, score) in enumerate(zip(plan.items, plan.scores))
            if (score < GOOD or len(plan.items) == 1)
            and item.tag in LAYER_TAGS
            and spot(item) not in self.settled
        ]
        doubtful.sort(key=lambda index: -self.census.of(plan.items[index]).chars)
        choices = [{index} for index in doubtful[:MAX_NEW_LAYERS]]
        if len(doubtful) > 1:  # a layer around each row
            choices.append({index for index in doubtful if len(children(plan.items[index])) == 1})
        return [
            self._lay(
                layout,
                [
                    inner
                    for at, item in enumerate(plan.items)
                    for inner in (layout.items_of(item) if at in chosen else [item])
                ],
            )
            for chosen in choices
            if chosen
        ]

    def _with_lost_layer(self, layout: Layout, plan: Plan) -> Plan:
        """A place's own element may be gone, with what it held left among its siblings."""
        loose = [index for index, score in enumerate(plan.scores) if score < 2 * MIN_RESEMBLANCE]
        for number, place in enumerate(layout.places if loose else ()):
            held = [score for score, at in zip(plan.scores, plan.places) if at == number]
            if place.tag not in LAYER_TAGS or not place.children or place.repeats or place.optional:
                continue
            if max(held, default=0) >= 2 * MIN_RESEMBLANCE:
                continue
            stand_in = Run(GROUP, [plan.items[index] for index in loose])
            score = self.resemblance(place, stand_in)
            if score >= 2 * MIN_RESEMBLANCE:
                entries = [
                    (plan.items[i], plan.places[i], plan.scores[i])
                    for i in range(len(plan.items))
                    if i not in loose
                ]
                entries.insert(loose[0], (stand_in, number, score))
                items, places, scores = map(list, zip(*entries))
                return Plan(self._score(layout, places, scores), items, places, scores)
        return plan

    def _lay(self, layout: Layout, items: Sequence[Item]) -> Plan:
        rows = [self._options(layout, item, sketch) for item, sketch in zip(items, layout.outlines(items))]
        plain = _plain_choices(layout, rows)
        taken = {place for place in plain.values() if not layout.loops[place]}
        gains = [
            [
                (place, score**2 * (1 + log2(1 + self.anatomy.due(layout.places[place])) / 4))
                for place, score in row.items()
                if (place == plain[index] if index in plain else place not in taken)
            ]
            for index, row in enumerate(rows)
        ]
        places = lay(gains, layout.loops)
        for index, place in plain.items():
            places[index] = place
        scores = [row.get(place, 0.0) for row, place in zip(rows, places)]
        return Plan(self._score(layout, places, scores), items, places, scores)

    def _options(self, layout: Layout, item: Item, sketch: Sketch) -> dict[int, float]:
        options = {}
        for number, (node, place) in enumerate(zip(layout.places, layout.bare) if sketch.tag != MARK else ()):
            retagged = {sketch.tag, place.tag} <= LAYER_TAGS
            if not likeness(sketch._replace(tag=place.tag) if retagged else sketch, place, loose=True):
                continue
            score = self.resemblance(node, item)
            if sketch.marks and sketch.marks.isdisjoint(place.marks):
                score *= OTHERS_MARKS
            if score and (place.after or place.keyed):
                score = (1 + score) / 2  # its label vouches for it
            if score >= MIN_RESEMBLANCE:
                options[number] = score
        return options

    def _score(self, layout: Layout, places: Sequence[int], scores: Sequence[float]) -> float:
        held: dict[int, list[float]] = defaultdict(list)
        for place, score in zip(places, scores):
            held[place].append(score)
        have = due = 0.0
        for number, node in enumerate(layout.places):
            if number in held:
                have += self.anatomy.due(node) * sum(held[number]) / len(held[number])
            if number in held or not node.optional:
                due += self.anatomy.due(node)
        return have / due if due else MIN_RESEMBLANCE


def _plain_choices(layout: Layout, rows: Sequence[dict[int, float]]) -> dict[int, int]:
    """The items that fit one place clearly best, where no other item fits that place as well."""
    rivals: dict[int, list[float]] = defaultdict(list)
    for row in rows:
        for place, score in row.items():
            rivals[place].append(score)
    plain = {}
    for index, row in enumerate(rows):
        if row:
            place = max(row, key=row.__getitem__)
            others = [score for other, score in row.items() if other != place]
            scores = others + sorted(rivals[place])[-2:-1] * (not layout.loops[place])
            if not layout.groups[place] and row[place] - PLAINLY >= max(
                [2 * MIN_RESEMBLANCE - PLAINLY, *scores]
            ):
                plain[index] = place
    return plain


def _ratio(one: int, other: int, slack: int) -> float:
    return (min(one, other) + slack) / (max(one, other) + slack)


def spot(item: Item) -> object:
    """The same for two items that stand for the same part of the page."""
    if isinstance(item, Element):
        return item
    return (item.owner, item.is_tail) if isinstance(item, Text) else tuple(map(spot, item.items))
