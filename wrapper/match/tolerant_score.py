"""How much an item resembles a place when its classes, its layers and its order may have changed.

The quick walk decides each level from the outside of its items. Here a place is judged by all that
lies under it: the constant words, the amount of text, and how well its own places can be filled.
"""

from collections import defaultdict
from collections.abc import Iterable, Sequence
from functools import cache
from heapq import nlargest, nsmallest
from math import log2
from typing import NamedTuple

from wrapper.match.align_sequence import NOWHERE, lay, nearest
from wrapper.match.assign_places import Layout
from wrapper.match.exact_walk import Matcher
from wrapper.match.features import Sketch, marks_of, overlap, shape_of, sketch_similarity
from wrapper.match.text_counts import TextCounter
from wrapper.model.template import Node
from wrapper.page.items import GROUP, MARK, Item, Run, children, spot

MIN_RESEMBLANCE = 0.33  # less is chance: the same tag and little else
PLAINLY = 0.12  # a lead by which an item takes a place out of order
OUT_OF_ORDER = 0.5
GOOD = 0.9  # no layer is looked for around this
LAYER_COST = 0.97  # so that of two equal readings the plainer wins
MAX_NEW_LAYERS = 3
LAYER_TAGS = frozenset({"div", "section", "main", "article", "span", "header", "aside", "form"})
WORDS_WEIGHT = 4.0  # more than the amount of text, the tags inside and the tag itself together
# What is left of a resemblance when the item's marks are not the place's:
RENAMED, NEW_MARKS, OTHERS_MARKS, MARKS_DIFFER_IN_KIND = 0.95, 0.8, 0.3, 0.8
LOOKED_INTO = 3  # rivals for a place, and places for an item
UNSEEN_INSIDE = 0.7  # what is left of a outer_score when the places inside don't bear it out
MAX_OPTIONS = 30  # places that one item is compared with; real blocks have fewer that are alike
# The work on one page is bounded by its size. A step lays one item among the places of its parent.
STEPS_AN_ELEMENT, LEAST_STEPS = 0.5, 1000
AFTER_A_RESTYLE = 8  # times as many, since no place is settled by its class then


class Placement(NamedTuple):
    score: float
    items: Sequence[Item]
    places: list[int]
    scores: list[float]
    options: Sequence[dict[int, float]] = ()  # each item's score at each place that it could take


class Subtrees:
    """What is known of each place's whole subtree."""

    def __init__(self, matcher: Matcher) -> None:
        self.matcher = matcher
        self.words: dict[int, frozenset[str]] = {}
        self.all_words: dict[int, frozenset[str]] = {}  # those of optional parts too
        self.tags = {node.id: _unstyled(node.shape) for node in matcher.template.walk()}
        self.worth: dict[int, float] = {}
        for node in reversed(list(matcher.template.walk())):
            steady = [child for child in node.children if not child.optional]
            self.words[node.id] = frozenset(node.words).union(*(self.words[child.id] for child in steady))
            self.all_words[node.id] = frozenset(node.words).union(
                *(self.all_words[c.id] for c in node.children)
            )
            own = 1 + len(node.words) / 2 if node.extent or node.tag == "img" else 0.2
            self.worth[node.id] = own + sum(map(self.expected_worth, node.children))

    def expected_worth(self, node: Node) -> float:
        return self.worth[node.id] / (4 if node.optional else 1)

    @property
    def vocabulary(self) -> frozenset[str]:
        return self.all_words[self.matcher.template.id]


class Scorer:
    def __init__(self, subtrees: Subtrees, page_marks: frozenset[str], restyled: bool, elements: int) -> None:
        self._steps_left = (LEAST_STEPS + STEPS_AN_ELEMENT * elements) * (AFTER_A_RESTYLE if restyled else 1)
        self.subtrees = subtrees
        self.page_marks = page_marks
        self.restyled = restyled
        self.counter = TextCounter(subtrees.vocabulary)
        self.settled: dict[object, Node] = {}  # items whose place the quick walk left in no doubt
        self.settled_places: set[int] = set()
        self._plans: dict[tuple[int, object], Placement] = {}
        self._outer_scores: dict[tuple[int, object], float] = {}
        self._marks = cache(marks_of)
        self._shapes: dict[object, set[str]] = {}

    def settle(self, node: Node, item: Item) -> None:
        self.settled[spot(item)] = node
        self.settled_places.add(node.id)

    def resemblance(self, node: Node, item: Item) -> float:
        """From 0 to 1."""
        outer_score = self.outer_score(node, item)
        if self._steps_left < 0 and (node.id, spot(item)) not in self._plans:
            return outer_score * UNSEEN_INSIDE if node.children else outer_score
        if not node.children or outer_score < MIN_RESEMBLANCE / 2 or outer_score == 1:
            return outer_score
        inside = self.plan(node, item).score * self._marks_factor(node, item)
        return max((outer_score + 2 * inside) / 3, UNSEEN_INSIDE * outer_score)

    def outer_score(self, node: Node, item: Item) -> float:
        """The resemblance, without trying to fill the places inside."""
        key = node.id, spot(item)
        if key not in self._outer_scores:
            if key[1] in self.settled or node.id in self.settled_places:
                self._outer_scores[key] = float(self.settled.get(key[1]) is node)
            elif node.tag in ("head", "body"):
                self._outer_scores[key] = 1.0
            else:
                self._outer_scores[key] = self._outside(node, item) * self._marks_factor(node, item)
        return self._outer_scores[key]

    def _outside(self, node: Node, item: Item) -> float:
        contents, words = self.counter.of(item), self.subtrees.words[node.id]
        texts, chars = node.extent or (0, 0)
        amount: float = (_ratio(texts, contents.texts, 1) * _ratio(chars, contents.chars, 12)) ** 0.3
        if bool(texts) != bool(contents.texts):
            return amount / 2 if node.tag == item.tag else 0
        shape = self.subtrees.tags[node.id]
        inside = overlap(shape, self._shape(item)) if shape else amount
        # A tag says the more, the fewer purposes it serves.
        tag = 0 if node.tag != item.tag else 0.5 if node.tag == "div" else 2 if node.tag == "h1" else 1
        total, weight = 1.5 * amount + inside + tag, 2.5 + tag
        if words:
            share = min(1, len(words) / 2) * WORDS_WEIGHT
            total, weight = total + share * len(words & contents.words) / len(words), weight + share
        foreign = len(contents.words - self.subtrees.all_words[node.id])
        return total / weight * (1 - 0.5 * foreign / (contents.texts or 1))

    def _shape(self, item: Item) -> set[str]:
        if spot(item) not in self._shapes:
            self._shapes[spot(item)] = _unstyled(shape_of(item))
        return self._shapes[spot(item)]

    def _marks_factor(self, node: Node, item: Item) -> float:
        if isinstance(item, Run) and node.tag != item.tag:
            return NEW_MARKS  # it stands for a layer that is gone
        marks = self._marks(item)
        factor = 1.0 if item.tag == node.tag else NEW_MARKS**2
        if not marks.isdisjoint(node.marks):
            return factor
        if not node.marks or node.marks_optional:
            return factor * (RENAMED if node.marks or not marks else MARKS_DIFFER_IN_KIND)
        if not self.page_marks.isdisjoint(node.marks) and not self.restyled:
            factor *= NEW_MARKS  # the class is still in use, only not here
        lost_name = any("=" in mark for mark in node.marks)  # style sheets don't rename an itemprop
        factor *= MARKS_DIFFER_IN_KIND if lost_name or not marks else 1
        return factor * (RENAMED if self.restyled else NEW_MARKS)

    def plan(self, node: Node, item: Item) -> Placement:
        """The best way to fill the places under `node` from what lies in `item`."""
        key = node.id, spot(item)
        if key not in self._plans:
            layout = self.subtrees.matcher.layout(node)
            best = self._lay(layout, layout.items_of(item))
            for _ in range(MAX_NEW_LAYERS):
                better = max(self._peeled(layout, best), key=lambda plan: plan.score, default=best)
                if better.score * LAYER_COST <= best.score:
                    break
                best = better
            self._plans[key] = self._with_lost_layer(layout, best)
        return self._plans[key]

    def _peeled(self, layout: Layout, plan: Placement) -> list[Placement]:
        """The plans in which a doubtful item is a new layer around others."""
        if self._steps_left < 0 or (plan.score >= GOOD and len(plan.items) > 1):
            return []
        doubtful = [
            index
            for index, (item, score) in enumerate(zip(plan.items, plan.scores))
            if (score < GOOD or len(plan.items) == 1)
            and item.tag in LAYER_TAGS
            and spot(item) not in self.settled
        ]
        doubtful.sort(key=lambda index: -self.counter.of(plan.items[index]).chars)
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

    def _with_lost_layer(self, layout: Layout, plan: Placement) -> Placement:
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
                return Placement(self._score(layout, places, scores), items, places, scores)
        return plan

    def _lay(self, layout: Layout, items: Sequence[Item]) -> Placement:
        self._steps_left -= len(items)
        rows = self._options(layout, items)
        plain = _plain_choices(layout, rows)
        taken = {place for place in plain.values() if not layout.loops[place]}
        gains = [
            [
                (place, score**2 * (1 + log2(1 + self.subtrees.expected_worth(layout.places[place])) / 4))
                for place, score in row.items()
                if (place == plain[index] if index in plain else place not in taken)
            ]
            for index, row in enumerate(rows)
        ]
        places = lay(gains, layout.loops)
        for index, place in plain.items():
            places[index] = place
        _take_leftovers(layout, rows, places)
        scores = [row.get(place, 0.0) for row, place in zip(rows, places)]
        return Placement(self._score(layout, places, scores), items, places, scores, rows)

    def _options(self, layout: Layout, items: Sequence[Item]) -> list[dict[int, float]]:
        """Each item's possible places. Only the leading pairs are looked into."""
        sketches = layout.outlines(items)
        allowed = {sketch: _allowed(layout, sketch) for sketch in set(sketches)}
        outer_scores = [
            {
                number: self.outer_score(layout.places[number], item)
                for number in nearest(allowed[sketch], at / len(items), MAX_OPTIONS)
            }
            for at, (item, sketch) in enumerate(zip(items, sketches))
        ]
        rivals: dict[int, list[tuple[float, int]]] = defaultdict(list)
        for index, row in enumerate(outer_scores):
            for number, score in row.items():
                rivals[number].append((-score, index))
        leading = {
            (index, number) for number, each in rivals.items() for _, index in nsmallest(LOOKED_INTO, each)
        }
        rows = []
        for index, (item, sketch, row) in enumerate(zip(items, sketches, outer_scores)):
            options, best = {}, nlargest(LOOKED_INTO, row, key=row.__getitem__)
            for number, score in row.items():
                node = layout.places[number]
                if (index, number) in leading and number in best:
                    score = self.resemblance(node, item)
                elif node.children and not node.repeats:
                    score *= UNSEEN_INSIDE
                if sketch.marks and sketch.marks.isdisjoint(node.marks):
                    score *= OTHERS_MARKS
                if score and (node.after or node.keyed):
                    score = (1 + score) / 2  # its label vouches for it
                if score >= MIN_RESEMBLANCE:
                    options[number] = score
            rows.append(options)
        return rows

    def _score(self, layout: Layout, places: Sequence[int], scores: Sequence[float]) -> float:
        held: dict[int, list[float]] = defaultdict(list)
        for place, score in zip(places, scores):
            held[place].append(score)
        have = expected_worth = 0.0
        for number, node in enumerate(layout.places):
            if number in held:
                have += self.subtrees.expected_worth(node) * sum(held[number]) / len(held[number])
            if number in held or not node.optional:
                expected_worth += self.subtrees.expected_worth(node)
        return have / expected_worth if expected_worth else MIN_RESEMBLANCE


def _unstyled(shape: Iterable[str]) -> set[str]:
    return {feature for feature in shape if feature[0] not in '."' and feature != "div"}


def _allowed(layout: Layout, sketch: Sketch) -> list[int]:
    """The places that an item's tag and label don't rule out. One kind of container may become another."""
    places = ((number, layout.bare[number]) for number in layout.possible(sketch, loose=True))
    return [
        number
        for number, place in (places if sketch.tag != MARK else ())
        if sketch_similarity(
            sketch._replace(tag=place.tag) if {sketch.tag, place.tag} <= LAYER_TAGS else sketch,
            place,
            loose=True,
        )
    ]


def _plain_choices(layout: Layout, rows: Sequence[dict[int, float]]) -> dict[int, int]:
    """The items that fit one place clearly best, where no other item fits that place as well."""
    rivals: dict[int, list[float]] = defaultdict(list)
    for row in rows:
        for place, score in row.items():
            rivals[place].append(score)
    second = {place: nlargest(2, scores)[1:] for place, scores in rivals.items() if not layout.loops[place]}
    plain = {}
    for index, row in enumerate(rows):
        if row:
            place = max(row, key=row.__getitem__)
            others = [score for other, score in row.items() if other != place]
            scores = others + second.get(place, [])
            if not layout.groups[place] and row[place] - PLAINLY >= max(
                [2 * MIN_RESEMBLANCE - PLAINLY, *scores]
            ):
                plain[index] = place
    return plain


def _take_leftovers(layout: Layout, rows: Sequence[dict[int, float]], places: list[int]) -> None:
    """An item that order left out takes a place that stayed empty, if it fits that well."""
    filled = set(places)
    offers = [(score, -index, place) for index, row in enumerate(rows) for place, score in row.items()]
    for _, index, place in sorted((offer for offer in offers if offer[0] >= OUT_OF_ORDER), reverse=True):
        if places[-index] == NOWHERE and place not in filled and not layout.groups[place]:
            places[-index] = place
            filled.add(place)


def _ratio(one: int, other: int, slack: int) -> float:
    return (min(one, other) + slack) / (max(one, other) + slack)
