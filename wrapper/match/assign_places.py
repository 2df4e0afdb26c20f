"""The places under one node, made ready to be told apart quickly."""

from collections import Counter, defaultdict
from collections.abc import Callable, Container, Hashable, Sequence
from functools import cached_property
from operator import itemgetter
from typing import NamedTuple, TypeVar

from wrapper.match.align_sequence import NOWHERE, Candidates, Loop, in_order, lay
from wrapper.match.contests import ContestedPlace, find_contests
from wrapper.match.features import (
    EMPTY,
    RICH_SHAPE,
    SAME_SHAPE,
    SEMANTIC_ATTRIBUTES,
    SURE_SIMILARITY,
    Sketch,
    is_class,
    is_id,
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
LONE_TAGS = ("head", "body", "h1", "main")  # a page has one of each, so the tag alone names the place
# In the index of places: those that any item may take, and those that one with new class names may.
ANY_ITEM, RENAMED_ITEM = object(), object()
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


class _Assignment(NamedTuple):
    places: list[int]
    doubtful: Sequence[int] = ()  # the items whose shape could change their place
    contests: Sequence[ContestedPlace] = ()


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
            if child.tag == GROUP:
                self._add_group(child)
            elif child.tag not in TABLES:
                self._add_place(child)

        self.sketches = [sketch_of_place(place) for place in self.places]
        self.needed = set(range(len(self.places)))
        self.contestable: set[int] = set()
        if needed is not None:
            self._focus_on(needed)
        self.shapeless = [sketch._replace(shape=EMPTY) for sketch in self.sketches]
        self.priors = [0 if place.optional or place.repeats else EXPECTED for place in self.places]
        self.shape = frozenset(feature for place in self.places for feature in place.shape)
        self._index_marks()
        self._index_labels()

        self._sketches_by_markup: dict[tuple[object, ...], Sketch] = {}
        self._candidates = Memo(self._weigh)
        self._assignments = Memo(self._assignment)

    def _add_group(self, group: Node) -> None:
        first = len(self.places)
        required = [member for member in group.children if not member.optional]
        loop = Loop(first, first + len(group.children) - 1, NEW_ROW_COST * len(required))
        for member in group.children:
            self._add_place(member, group)
            self.loops[-1].append(loop)

    def _add_place(self, place: Node, group: Node | None = None) -> None:
        index = len(self.places)
        self.places.append(place)
        self.groups.append(group)
        self.loops.append([Loop(index, index)] if place.repeats else [])

    def _focus_on(self, needed: Container[int]) -> None:
        self.needed = set()
        for index, (place, group) in enumerate(zip(self.places, self.groups)):
            if place.id in needed or (group and group.id in needed):
                self.needed.add(index)
        # A place that repeats takes all its look-alikes, so none can contest it.
        self.contestable = {index for index in self.needed if not self.loops[index]}
        uses = Counter(mark for place in self.places for mark in place.marks)
        if self.needed and all(self._is_known_by_marks(index, uses) for index in self.needed):
            # No label has to be read then, which saves time on every page.
            self.sketches = [sketch._replace(label="", keyed=False, after="") for sketch in self.sketches]

    def _is_known_by_marks(self, index: int, uses: Counter[str]) -> bool:
        place = self.places[index]
        if place.is_labelled or self.groups[index]:
            return False
        if place.tag in LONE_TAGS and [other.tag for other in self.places].count(place.tag) == 1:
            return True
        return not place.marks_optional and all(uses[mark] == 1 for mark in place.marks)

    def _index_marks(self) -> None:
        self.marks = frozenset(mark for place in self.places for mark in place.marks)
        self.reads_class = any(map(is_class, self.marks))
        self.reads_id = any(map(is_id, self.marks))
        attributes = {mark.partition("=")[0] for mark in self.marks}
        self.semantic = [name for name in SEMANTIC_ATTRIBUTES if name in attributes]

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

    def starts_a_record(self, place: int, after: int) -> bool:
        """Return whether an item at this place of a group opens a record, given the group's last place."""
        if after == NOWHERE or self.groups[after] is not self.groups[place]:
            return True
        if place == after:
            return not self.places[place].repeats
        return place < after

    def items_of(self, parent: Item) -> list[Item]:
        """Return the children of an item, joined into lines or running text as they were on the samples."""
        items = children(parent)
        if self.breaks:
            return join_lines(items, self.breaks)
        if self.inline:
            return join_running_text(items, self.inline)
        return items

    def assign(self, items: Sequence[Item]) -> tuple[list[int], Sequence[ContestedPlace]]:
        """Return each item's place, and the places that are in doubt.

        What is inside an item is looked at only where it could matter.
        """
        sketches = self.sketches_of(items)
        assignment = self._remembered_assignment(sketches, has_shapes=False)
        if assignment.doubtful:
            for index in assignment.doubtful:
                sketches[index] = sketches[index]._replace(shape=self.shape & shape_of(items[index]))
            assignment = self._remembered_assignment(sketches, has_shapes=True)
        return assignment.places, assignment.contests

    def _remembered_assignment(self, sketches: Sequence[Sketch], has_shapes: bool) -> _Assignment:
        question = tuple(sketches), has_shapes
        if len(sketches) > MAX_REMEMBERED_ITEMS:
            return self._assignment(question)
        return self._assignments[question]

    def sketches_of(self, items: Sequence[Item]) -> list[Sketch]:
        """Return the items' sketches, without their shapes."""
        known = self._sketches_by_markup
        sketches = []
        for item in items:
            markup = (
                item.tag,
                self.reads_class and item.get("class"),
                self.reads_id and item.get("id"),
                tuple(map(item.get, self.semantic)) if self.semantic else None,
            )
            sketch = known.get(markup)
            if sketch is None:
                if len(known) >= MAX_REMEMBERED:
                    known.clear()
                sketch = known[markup] = Sketch(tag_of(item), self._known_marks(item))
            sketches.append(sketch)
        if self.labels:
            self._add_labels(items, sketches)
        return sketches

    def _known_marks(self, item: Item) -> frozenset[str]:
        # The sketch is remembered for all items with these attributes, so it can't depend on the text.
        marks = marks_of(item, self.semantic) | {f"title={item.get('title')}"}
        if known := marks & self.marks:
            return known
        # A class never seen may be another state of a known one, if its stem is that of one place only.
        related = frozenset(other for mark in marks for other in self._classes_by_stem.get(stem(mark), ()))
        places = {index for mark in related for index in self._index[mark]}
        return related if len(places) == 1 else EMPTY

    @cached_property
    def _classes_by_stem(self) -> dict[str, list[str]]:
        classes = defaultdict(list)
        for mark in filter(is_class, self.marks):
            classes[stem(mark)].append(mark)
        return classes

    @cached_property
    def _index(self) -> dict[object, list[int]]:
        """Return the places by what an item must have to take them."""
        index: dict[object, list[int]] = defaultdict(list)
        for number, place in enumerate(self.sketches):
            keys: list[object] = [*place.marks, ("label", place.label), ("after", place.after)]
            if not (place.keyed or place.after):
                keys.append(RENAMED_ITEM)
                if place.marks_optional or not place.marks:
                    keys.append(ANY_ITEM)
            for key in keys:
                index[key].append(number)
        return index

    def possible(self, sketch: Sketch, loose: bool) -> Sequence[int]:
        """Return the places that are worth weighing for an item. `loose` lets its class names be new."""
        if len(self.places) <= FEW_PLACES:
            return range(len(self.places))
        keys: list[object] = []
        if sketch.label:
            keys.append(("label", sketch.label))
        if sketch.after:
            keys.append(("after", sketch.after))
        elif not sketch.keyed:
            keys += sketch.marks
            keys.append(RENAMED_ITEM if loose else ANY_ITEM)
        return sorted({number for key in keys for number in self._index.get(key, ())})

    def _add_labels(self, items: Sequence[Item], sketches: list[Sketch]) -> None:
        labels = [label_of(item) if item.tag in self.label_tags else "" for item in items]
        afters = keys_before(items, labels, self.keys) if self.keys else [""] * len(items)
        for index, (label, after) in enumerate(zip(labels, afters)):
            if after:
                label = ""
            elif label not in self.labels:
                continue
            sketch = sketches[index]
            # A block with another place's id only happens to start with the label.
            is_keyed = label in self.keyed and not any(map(is_id, sketch.marks - self.label_marks[label]))
            sketches[index] = Sketch(sketch.tag, sketch.marks, label, is_keyed, after)

    def _weigh(self, question: tuple[Sketch, bool]) -> Candidates:
        sketch, has_shapes = question
        if sketch.tag == MARK:
            return []
        places = self.sketches if has_shapes else self.shapeless
        candidates = []
        for index in self.possible(sketch, loose=len(sketch.shape) >= RICH_SHAPE):
            if score := sketch_similarity(sketch, places[index]):
                candidates.append((index, score + self.priors[index]))
        return candidates

    def _assignment(self, question: tuple[tuple[Sketch, ...], bool]) -> _Assignment:
        sketches, has_shapes = question
        rows = [self._candidates[sketch, has_shapes] for sketch in sketches]
        if (places := in_order(rows, self.loops)) is not None:
            return _Assignment(places)
        places = self._arranged(rows)
        if not has_shapes and (doubtful := self._doubtful(rows, places)):
            return _Assignment(places, doubtful)
        if not self.contestable:
            return _Assignment(places)
        return _Assignment(places, contests=find_contests(rows, places, self.places, self.contestable, TIE))

    def _arranged(self, rows: Sequence[Candidates]) -> list[int]:
        """Lay the items in order. Then one that is out of order takes a place that plainly fits it better."""
        places = lay(rows, self.loops)
        filled = set(places)
        for index, row in enumerate(rows):
            if not row:
                continue
            best, best_score = max(row, key=_SCORE)
            if best == places[index] or self.groups[best]:
                continue
            present_score = dict(row).get(places[index], 0.0)
            gain = best_score - present_score
            if best not in filled:
                moves = gain >= SURE_SIMILARITY
            elif self.places[best].repeats:
                moves = gain >= SURE_SIMILARITY / 2 or not present_score
            else:
                moves = False
            if moves:
                places[index] = best
                filled.add(best)
        return places

    def _doubtful(self, rows: Sequence[Candidates], places: list[int]) -> list[int]:
        """Return the items that compete for a needed place so closely that their shapes could decide."""
        filled = set(places)
        close_places: list[list[int]] = []
        contested: set[int] = set()
        for row, place in zip(rows, places):
            if not row or (len(row) == 1 and place != NOWHERE):
                close_places.append([place])
                continue
            top_score = max(map(_SCORE, row))
            close = [other for other, score in row if score > top_score - SAME_SHAPE]
            close_places.append(close)
            has_room = any(other not in filled or self.loops[other] for other in close)
            if place == NOWHERE or (len(close) > 1 and has_room):
                contested.update(close)
        contested &= self.needed
        return [index for index, close in enumerate(close_places) if not contested.isdisjoint(close)]
