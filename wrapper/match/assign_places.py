"""The places under one node, made ready to be told apart quickly."""

from collections import Counter, defaultdict
from collections.abc import Callable, Container, Hashable, Sequence
from functools import cached_property
from operator import itemgetter
from typing import TypeVar

from wrapper.match.align_sequence import NOWHERE, Candidates, Loop, in_order, lay
from wrapper.match.contests import Contests, find_contests
from wrapper.match.features import (
    EMPTY,
    RICH_SHAPE,
    SAME_SHAPE,
    SEMANTIC_ATTRIBUTES,
    SURE_SIMILARITY,
    Sketch,
    keys_before,
    marks_of,
    shape_of,
    sketch_of_place,
    sketch_similarity,
    stem,
)
from wrapper.model.template import TABLES, Node
from wrapper.page.items import GROUP, MARK, STYLING, Item, children, join_lines, join_running_text, tag_of
from wrapper.page.labels import label_of

MAX_REMEMBERED = 256  # per node; ids that vary with the data would otherwise fill memory
MAX_REMEMBERED_ITEMS = 64  # longer sequences hardly ever come twice
FEW_PLACES = 8  # are quicker to weigh than to look up
LOOSE = object()
_SCORE = itemgetter(1)
EXPECTED = 0.3  # in favour of a place that every sample filled
TIE = SAME_SHAPE / 2  # a difference in score that a few samples can give by chance
NEW_ROW_COST = 0.5  # for each place that a record must have, so that a lone item starts none

Key = TypeVar("Key", bound=Hashable)
Value = TypeVar("Value")


class Memo(dict[Key, Value]):
    """A function's results, up to a bound."""

    def __init__(self, function: Callable[[Key], Value]) -> None:
        self.function = function

    def __missing__(self, key: Key) -> Value:
        if len(self) >= MAX_REMEMBERED:
            self.clear()
        value = self[key] = self.function(key)
        return value


class Layout:
    """Assigns items to places. A group's members count as places here, tied by a loop.

    With `needed`, no time is spent on telling apart places that lead to no value.
    """

    def __init__(self, node: Node, needed: Container[int] | None = None) -> None:
        self.inline, self.breaks = frozenset(node.inline), node.breaks
        self.places: list[Node] = []
        self.groups: list[Node | None] = []
        self.loops: list[list[Loop]] = []
        for child in node.children:
            if child.tag not in TABLES:
                self._add(child)
        self.sketches = [sketch_of_place(place) for place in self.places]
        self.needed = {
            index
            for index, (place, group) in enumerate(zip(self.places, self.groups))
            if needed is None or place.id in needed or (group and group.id in needed)
        }
        self.single = {  # a place that repeats takes all its look-alikes, so none can contest it
            index for index in self.needed if needed is not None and not self.loops[index]
        }
        uses = Counter(mark for place in self.places for mark in place.marks)
        if (
            needed is not None
            and self.needed
            and all(self._is_known_by_marks(at, uses) for at in self.needed)
        ):
            self.sketches = [each._replace(label="", keyed=False, after="") for each in self.sketches]
        self.priors = [0 if place.optional or place.repeats else EXPECTED for place in self.places]
        self.bare = [sketch._replace(shape=EMPTY) for sketch in self.sketches]
        self.marks = frozenset(mark for place in self.places for mark in place.marks)
        self.shape = frozenset(feature for place in self.places for feature in place.shape)
        self._index_labels()
        self.semantic = [n for n in SEMANTIC_ATTRIBUTES if any(m.startswith(f"{n}=") for m in self.marks)]
        self.reads_class, self.reads_id = (any(mark[0] == sign for mark in self.marks) for sign in ".#")
        self._outlines: dict[tuple[object, ...], Sketch] = {}
        self._candidates = Memo(self._weigh)
        self._plans = Memo(self._plan)

    def _index_labels(self) -> None:
        self.labels = {sketch.label for sketch in self.sketches if sketch.label}
        self.keys = {place.label for place in self.places if place.is_key}
        self.keyed = self.keys | {place.label for place in self.places if place.keyed}
        self.label_tags = {place.tag for place in self.places if place.label}
        if not self.label_tags.isdisjoint(STYLING):
            self.label_tags |= STYLING
        self.label_marks: dict[str, set[str]] = defaultdict(set)
        for place in self.places:
            self.label_marks[place.label].update(place.marks)

    def _add(self, child: Node) -> None:
        first = len(self.places)
        members = child.children if child.tag == GROUP else [child]
        cost = NEW_ROW_COST * sum(not member.optional for member in members)
        around = [Loop(first, first + len(members) - 1, cost)] if child.tag == GROUP else []
        for index, member in enumerate(members, first):
            self.places.append(member)
            self.groups.append(child if around else None)
            self.loops.append([Loop(index, index)] * member.repeats + around)

    def _is_known_by_marks(self, index: int, uses: Counter[str]) -> bool:
        own = self.places[index]
        if own.keyed or own.after or self.groups[index]:
            return False
        if (
            own.tag in ("head", "body", "h1", "main")
            and sum(each.tag == own.tag for each in self.places) == 1
        ):
            return True
        return not own.marks_optional and all(uses[mark] == 1 for mark in own.marks)

    def items_of(self, parent: Item) -> list[Item]:
        items = children(parent)
        if self.breaks:
            return join_lines(items, self.breaks)
        return join_running_text(items, self.inline) if self.inline else items

    def assign(self, items: Sequence[Item]) -> tuple[list[int], Contests]:
        """Each item's place, and the places that are in doubt.

        What is inside an item is looked at only where it could matter.
        """
        sketches = self.outlines(items)
        plans = self._plans.__getitem__ if len(items) <= MAX_REMEMBERED_ITEMS else self._plan
        places, doubtful, contests = plans((tuple(sketches), False))
        if doubtful:
            for index in doubtful:
                sketches[index] = sketches[index]._replace(shape=self.shape & shape_of(items[index]))
            places, _, contests = plans((tuple(sketches), True))
        return places, contests

    def outlines(self, items: Sequence[Item]) -> list[Sketch]:
        """Sketches without shapes."""
        known, semantic, reads_class, reads_id = (
            self._outlines,
            self.semantic,
            self.reads_class,
            self.reads_id,
        )
        sketches = []
        for item in items:
            token = (
                item.tag,
                reads_class and item.get("class"),
                reads_id and item.get("id"),
                tuple(map(item.get, semantic)) if semantic else None,
            )
            sketch = known.get(token)
            if sketch is None:
                if len(known) >= MAX_REMEMBERED:
                    known.clear()
                sketch = known[token] = Sketch(tag_of(item), self._known_marks(item))
            sketches.append(sketch)
        if self.labels:
            self._add_labels(items, sketches)
        return sketches

    def _known_marks(self, item: Item) -> frozenset[str]:
        # The sketch is remembered for all items with these attributes, so it can't depend on the text.
        marks = marks_of(item, self.semantic) | {f"title={item.get('title')}"}
        if known := marks & self.marks:
            return known
        # A class never seen may be another state of a known one, unless that stem says nothing.
        kin = frozenset(mark for own in marks for mark in self._by_stem.get(stem(own), ()))
        return kin if len({index for mark in kin for index in self._index[mark]}) == 1 else EMPTY

    @cached_property
    def _by_stem(self) -> dict[str, list[str]]:
        marks = defaultdict(list)
        for mark in (mark for mark in self.marks if mark[0] == "."):
            marks[stem(mark)].append(mark)
        return marks

    @cached_property
    def _index(self) -> dict[object, list[int]]:
        """The places by what an item must have to take them. Under None are those that any item may take."""
        index: dict[object, list[int]] = defaultdict(list)
        for number, place in enumerate(self.sketches):
            is_free = not (place.keyed or place.after)
            keys: list[object] = [*place.marks, ("label", place.label), ("after", place.after)]
            keys += [LOOSE] * is_free + [None] * (is_free and (place.marks_optional or not place.marks))
            for key in keys:
                index[key].append(number)
        return index

    def possible(self, sketch: Sketch, loose: bool) -> Sequence[int]:
        """The places that are worth weighing for an item. `loose` lets its class names be new."""
        if len(self.places) <= FEW_PLACES:
            return range(len(self.places))
        keys: list[object] = [("label", sketch.label)] * bool(sketch.label)
        if sketch.after:
            keys.append(("after", sketch.after))
        elif not sketch.keyed:
            keys += [*sketch.marks, LOOSE if loose else None]
        return sorted({number for key in keys for number in self._index.get(key, ())})

    def _add_labels(self, items: Sequence[Item], sketches: list[Sketch]) -> None:
        tags = self.label_tags
        labels = [label_of(item) if sketch.tag in tags else "" for item, sketch in zip(items, sketches)]
        afters = keys_before(items, labels, self.keys) if self.keys else [""] * len(items)
        for index, (label, after) in enumerate(zip(labels, afters)):
            if after or label in self.labels:
                sketch, label = sketches[index], "" if after else label
                # A block with another place's id only happens to start with the label.
                named = any(mark[0] == "#" for mark in sketch.marks - self.label_marks[label])
                sketches[index] = Sketch(
                    sketch.tag, sketch.marks, label, label in self.keyed and not named, after
                )

    def _weigh(self, question: tuple[Sketch, bool]) -> Candidates:
        sketch, shaped = question
        if sketch.tag == MARK:
            return []
        places = self.sketches if shaped else self.bare
        possible = self.possible(sketch, len(sketch.shape) >= RICH_SHAPE)
        scores = ((index, sketch_similarity(sketch, places[index])) for index in possible)
        return [(index, score + self.priors[index]) for index, score in scores if score]

    def _plan(self, question: tuple[tuple[Sketch, ...], bool]) -> tuple[list[int], list[int], Contests]:
        """The places, the items whose place their shape could change, and else the contests."""
        sketches, shaped = question
        rows = [self._candidates[sketch, shaped] for sketch in sketches]
        if (plain := in_order(rows, self.loops)) is not None:
            return plain, [], []
        places = self.arrange(rows)
        if not shaped and (doubtful := self._doubtful(rows, places)):
            return places, doubtful, []
        return places, [], find_contests(rows, places, self.places, self.single, TIE) if self.single else []

    def arrange(self, rows: Sequence[Candidates]) -> list[int]:
        """Lay the items in order; then one that is out of order takes a place that is plainly its own."""
        places = lay(rows, self.loops)
        filled = set(places)
        for index, row in enumerate(rows):
            if not row:
                continue
            best, score = max(row, key=_SCORE)
            if best == places[index] or self.groups[best]:
                continue
            present = next((score for place, score in row if place == places[index]), 0.0)
            is_open = self.places[best].repeats if best in filled else score - present >= SURE_SIMILARITY
            if is_open and (score - present >= SURE_SIMILARITY / 2 or not present):
                places[index] = best
                filled.add(best)
        return places

    def _doubtful(self, rows: Sequence[Candidates], places: list[int]) -> list[int]:
        filled = set(places)
        rivals, contested = [], set()
        for row, place in zip(rows, places):
            if len(row) < 2 and (place != NOWHERE or not row):
                rivals.append([place])
                continue
            top = max(row, key=_SCORE)[1]
            close = [other for other, score in row if score > top - SAME_SHAPE]
            rivals.append(close)
            open_ended = any(other not in filled or self.loops[other] for other in close)
            if place == NOWHERE or (len(close) > 1 and open_ended):
                contested.update(close)
        contested &= self.needed
        return [index for index, close in enumerate(rivals) if not contested.isdisjoint(close)]
