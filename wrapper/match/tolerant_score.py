"""Filling the places under a node when classes, layers and order may have changed.

The exact walk decides each level from the outside of its items. Here an item is also judged by how well
the places inside can be filled from it.
"""

from collections import defaultdict
from collections.abc import Container, Sequence
from heapq import nlargest, nsmallest
from math import log2
from operator import attrgetter
from typing import NamedTuple

from wrapper.match.align_sequence import NOWHERE, lay, nearest
from wrapper.match.assign_places import Layout
from wrapper.match.features import Sketch, sketch_similarity
from wrapper.match.resemblance import Looks
from wrapper.model.template import Node
from wrapper.page.items import GROUP, MARK, Item, Run, children, spot

MIN_RESEMBLANCE = 0.33  # less is chance: the same tag and little else
FIRM = 2 * MIN_RESEMBLANCE  # an item with less may well belong elsewhere
GOOD = 0.9  # no layer is looked for around an item that has this much
PLAINLY = 0.12  # a lead by which an item takes a place out of order
OUT_OF_ORDER = 0.5  # what an item that order left out needs, to take an empty place
LAYER_COST = 0.97  # so that of two equal readings the plainer wins
MAX_NEW_LAYERS = 3
LAYER_TAGS = frozenset({"div", "section", "main", "article", "span", "header", "aside", "form"})
OTHERS_MARKS = 0.3  # what is left of a resemblance when the item has the marks of another place
UNSEEN_INSIDE = 0.7  # what is left of an outer score when the places inside don't bear it out
LOOKED_INTO = 3  # rivals for a place, and places for an item
MAX_OPTIONS = 30  # places that one item is compared with; real blocks have fewer that are alike
# The work on one page is bounded by its size. A step lays one item among the places of its parent.
STEPS_AN_ELEMENT, LEAST_STEPS = 0.5, 1000
AFTER_A_RESTYLE = 8  # times as many, since no place is settled by its class then

Options = dict[int, float]  # an item's score at each place that it could take


class Placement(NamedTuple):
    """Items on the places of a layout."""

    score: float
    items: Sequence[Item]
    places: list[int]
    scores: list[float]
    options: Sequence[Options] = ()


class Scorer:
    def __init__(self, looks: Looks, elements: int) -> None:
        self.looks = looks
        self.subtrees = looks.subtrees
        self._steps_left = LEAST_STEPS + STEPS_AN_ELEMENT * elements
        if looks.restyled:
            self._steps_left *= AFTER_A_RESTYLE
        self.settled: dict[object, Node] = {}  # items whose place the exact walk left in no doubt
        self.settled_places: set[int] = set()
        self._placements: dict[tuple[int, object], Placement] = {}
        self._outer_scores: dict[tuple[int, object], float] = {}

    def settle(self, node: Node, item: Item) -> None:
        self.settled[spot(item)] = node
        self.settled_places.add(node.id)

    def resemblance(self, node: Node, item: Item) -> float:
        """Return how much the item resembles the place, from 0 to 1."""
        outer_score = self.outer_score(node, item)
        if not node.children:
            return outer_score
        if self._steps_left < 0 and (node.id, spot(item)) not in self._placements:
            return outer_score * UNSEEN_INSIDE
        if outer_score < MIN_RESEMBLANCE / 2 or outer_score == 1:
            return outer_score
        inner_score = self.placement(node, item).score * self.looks.marks_factor(node, item)
        return max((outer_score + 2 * inner_score) / 3, UNSEEN_INSIDE * outer_score)

    def outer_score(self, node: Node, item: Item) -> float:
        """Return the resemblance, without trying to fill the places inside."""
        key = node.id, spot(item)
        if key not in self._outer_scores:
            self._outer_scores[key] = self._outer_score(node, item)
        return self._outer_scores[key]

    def _outer_score(self, node: Node, item: Item) -> float:
        settled_at = self.settled.get(spot(item))
        if settled_at is node:
            return 1.0
        if settled_at is not None or node.id in self.settled_places:
            return 0.0
        if node.tag in ("head", "body"):
            return 1.0
        return self.looks.contents_score(node, item) * self.looks.marks_factor(node, item)

    def placement(self, node: Node, item: Item) -> Placement:
        """Return the best way to fill the places under `node` from what lies in `item`."""
        key = node.id, spot(item)
        if key not in self._placements:
            layout = self.subtrees.matcher.layout(node)
            best = self._lay(layout, layout.items_of(item))
            for _ in range(MAX_NEW_LAYERS):
                better = max(self._peeled(layout, best), key=attrgetter("score"), default=best)
                if better.score * LAYER_COST <= best.score:
                    break
                best = better
            self._placements[key] = self._with_lost_layer(layout, best)
        return self._placements[key]

    def _peeled(self, layout: Layout, placement: Placement) -> list[Placement]:
        """Return the placements in which a doubtful item is taken for a new layer around others."""
        items = placement.items
        if self._steps_left < 0 or (placement.score >= GOOD and len(items) > 1):
            return []
        doubtful = []
        for index, (item, score) in enumerate(zip(items, placement.scores)):
            may_be_a_layer = item.tag in LAYER_TAGS and spot(item) not in self.settled
            if may_be_a_layer and (score < GOOD or len(items) == 1):
                doubtful.append(index)
        doubtful.sort(key=lambda index: -self.looks.counter.of(items[index]).chars)

        choices = [{index} for index in doubtful[:MAX_NEW_LAYERS]]
        if len(doubtful) > 1:  # there may be a layer around each row
            choices.append({index for index in doubtful if len(children(items[index])) == 1})
        return [self._lay(layout, _opened(layout, items, layers)) for layers in choices if layers]

    def _with_lost_layer(self, layout: Layout, placement: Placement) -> Placement:
        """A place's own element may be gone, with what it held left among its siblings."""
        loose = [index for index, score in enumerate(placement.scores) if score < FIRM]
        if not loose:
            return placement
        entries = zip(placement.items, placement.places, placement.scores)
        firm = [(item, place, score) for item, place, score in entries if score >= FIRM]
        firmly_held = {place for _, place, _ in firm}
        stand_in = Run(GROUP, [placement.items[index] for index in loose])

        for number, node in enumerate(layout.places):
            is_a_layer = node.tag in LAYER_TAGS and bool(node.children)
            if not is_a_layer or node.repeats or node.optional or number in firmly_held:
                continue
            score = self.resemblance(node, stand_in)
            if score >= FIRM:
                firm.insert(loose[0], (stand_in, number, score))
                items, places, scores = map(list, zip(*firm))
                return Placement(self._score(layout, places, scores), items, places, scores)
        return placement

    def _lay(self, layout: Layout, items: Sequence[Item]) -> Placement:
        """Give the items their plain choices, lay the others in order, and then fill what is left."""
        self._steps_left -= len(items)
        options = self._options(layout, items)
        plain = _plain_choices(layout, options)
        taken = {place for place in plain.values() if not layout.loops[place]}
        gains = []
        for index, row in enumerate(options):
            open_places = [plain[index]] if index in plain else [place for place in row if place not in taken]
            gains.append([(place, self._gain(layout.places[place], row[place])) for place in open_places])

        places = lay(gains, layout.loops)
        for index, place in plain.items():
            places[index] = place
        _take_leftovers(layout, options, places)
        scores = [row.get(place, 0.0) for row, place in zip(options, places)]
        return Placement(self._score(layout, places, scores), items, places, scores, options)

    def _gain(self, node: Node, score: float) -> float:
        """One good match counts for more than two poor ones, and a large place a little more than a small."""
        return score**2 * (1 + log2(1 + self.subtrees.expected_worth(node)) / 4)

    def _options(self, layout: Layout, items: Sequence[Item]) -> list[Options]:
        """Return each item's possible places. Only the leading pairs of item and place are looked into."""
        sketches = layout.sketches_of(items)
        allowed = {sketch: _allowed(layout, sketch) for sketch in set(sketches)}
        outer_scores = []
        for index, (item, sketch) in enumerate(zip(items, sketches)):
            near = nearest(allowed[sketch], index / len(items), MAX_OPTIONS)
            outer_scores.append({place: self.outer_score(layout.places[place], item) for place in near})

        leading = _leading_pairs(outer_scores)
        all_options = []
        for index, (item, sketch) in enumerate(zip(items, sketches)):
            options = {}
            for place, score in outer_scores[index].items():
                node = layout.places[place]
                if (index, place) in leading:
                    score = self.resemblance(node, item)
                elif node.children and not node.repeats:
                    score *= UNSEEN_INSIDE
                if sketch.marks and sketch.marks.isdisjoint(node.marks):
                    score *= OTHERS_MARKS
                if score and node.is_labelled:
                    score = (1 + score) / 2  # its label vouches for it
                if score >= MIN_RESEMBLANCE:
                    options[place] = score
            all_options.append(options)
        return all_options

    def _score(self, layout: Layout, places: Sequence[int], scores: Sequence[float]) -> float:
        """Return the share of the layout's worth that the items fill."""
        scores_at: dict[int, list[float]] = defaultdict(list)
        for place, score in zip(places, scores):
            scores_at[place].append(score)
        filled = expected = 0.0
        for place, node in enumerate(layout.places):
            worth = self.subtrees.expected_worth(node)
            if place in scores_at:
                filled += worth * sum(scores_at[place]) / len(scores_at[place])
                expected += worth
            elif not node.optional:
                expected += worth
        return filled / expected if expected else MIN_RESEMBLANCE


def _opened(layout: Layout, items: Sequence[Item], layers: Container[int]) -> list[Item]:
    """Return the items, with each of the `layers` replaced by what lies in it."""
    opened = []
    for index, item in enumerate(items):
        if index in layers:
            opened += layout.items_of(item)
        else:
            opened.append(item)
    return opened


def _allowed(layout: Layout, sketch: Sketch) -> list[int]:
    """Return the places that an item's tag and label don't rule out."""
    if sketch.tag == MARK:
        return []
    allowed = []
    for number in layout.possible(sketch, loose=True):
        place = layout.shapeless[number]
        compared = sketch
        if sketch.tag in LAYER_TAGS and place.tag in LAYER_TAGS:  # one kind of container may become another
            compared = sketch._replace(tag=place.tag)
        if sketch_similarity(compared, place, loose=True):
            allowed.append(number)
    return allowed


def _leading_pairs(options: Sequence[Options]) -> set[tuple[int, int]]:
    """Return the pairs of item and place in which each is among the best for the other."""
    rivals: dict[int, list[tuple[float, int]]] = defaultdict(list)
    best_for_items = set()
    for index, row in enumerate(options):
        best_for_items |= {(index, place) for place in nlargest(LOOKED_INTO, row, key=row.__getitem__)}
        for place, score in row.items():
            rivals[place].append((-score, index))
    best_for_places = set()
    for place, ranked in rivals.items():
        best_for_places |= {(index, place) for _, index in nsmallest(LOOKED_INTO, ranked)}
    return best_for_items & best_for_places


def _plain_choices(layout: Layout, options: Sequence[Options]) -> dict[int, int]:
    """Return the place of each item that fits one clearly best, where no other item fits that one as well."""
    scores_at: dict[int, list[float]] = defaultdict(list)
    for row in options:
        for place, score in row.items():
            scores_at[place].append(score)
    runners_up = {place: nlargest(2, scores)[1:] for place, scores in scores_at.items()}
    plain = {}
    for index, row in enumerate(options):
        if not row:
            continue
        place = max(row, key=row.__getitem__)
        if layout.groups[place]:
            continue
        rival_scores = [score for other, score in row.items() if other != place]
        if not layout.loops[place]:
            rival_scores += runners_up[place]
        if row[place] - PLAINLY >= max([FIRM - PLAINLY, *rival_scores]):
            plain[index] = place
    return plain


def _take_leftovers(layout: Layout, options: Sequence[Options], places: list[int]) -> None:
    """An item that order left out takes a place that stayed empty, if it fits that well."""
    filled = set(places)
    offers = []
    for index, row in enumerate(options):
        offers += [(score, index, place) for place, score in row.items() if score >= OUT_OF_ORDER]
    # The best offer comes first. Of equal ones, the earlier item and then the later place win.
    offers.sort(key=lambda offer: (-offer[0], offer[1], -offer[2]))
    for _, index, place in offers:
        if places[index] == NOWHERE and place not in filled and not layout.groups[place]:
            places[index] = place
            filled.add(place)
