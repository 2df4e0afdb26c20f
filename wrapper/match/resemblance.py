"""How much an item resembles a place from the outside, when its classes and its layers may have changed.

A place is judged by all that lies under it: the constant words, the amount of text and the tags.
"""

from collections.abc import Iterable
from functools import cache

from wrapper.match.exact_walk import Matcher
from wrapper.match.features import CLASS_SIGN, TEXT_SIGN, marks_of, shape_of
from wrapper.match.text_counts import TextCounter
from wrapper.model.template import Node
from wrapper.page.items import Item, Run, spot
from wrapper.similarity import overlap, size_similarity

# What each likeness counts for. Two constant words count for more than all the rest.
AMOUNT_WEIGHT, INNER_TAGS_WEIGHT, WORDS_WEIGHT = 1.5, 1.0, 4.0
TELLING_WORDS = 2
TAG_WEIGHTS = {"div": 0.5, "h1": 2}  # the fewer purposes a tag serves, the more it says; others count 1
TEXTS_SLACK, CHARS_SLACK = 1, 12  # so that short blocks count as alike in size
SIZE_DAMPING = 0.3  # the amount of text at one place varies much from page to page
FOREIGN_WORDS_COST = 0.5  # for an item all of whose texts are constant words of other places
# What is left of a resemblance when the item's marks are not the place's.
RENAMED, NEW_MARKS, MARKS_DIFFER_IN_KIND = 0.95, 0.8, 0.8
# What a place is worth to its parent: 1 if it shows something, and more for its constant words.
EMPTY_WORTH, WORD_WORTH, OPTIONAL_SHARE = 0.2, 0.5, 0.25


class Subtrees:
    """What is known of each place's whole subtree."""

    def __init__(self, matcher: Matcher) -> None:
        self.matcher = matcher
        self.words: dict[int, frozenset[str]] = {}
        self.all_words: dict[int, frozenset[str]] = {}  # those of optional parts too
        self.tags: dict[int, set[str]] = {}
        self.worth: dict[int, float] = {}
        for node in reversed(matcher.nodes.values()):
            steady = [child for child in node.children if not child.optional]
            words = frozenset(node.words)
            self.words[node.id] = words.union(*(self.words[child.id] for child in steady))
            self.all_words[node.id] = words.union(*(self.all_words[child.id] for child in node.children))
            self.tags[node.id] = _unstyled(node.shape)
            self.worth[node.id] = _worth_alone(node) + sum(map(self.expected_worth, node.children))

    def expected_worth(self, node: Node) -> float:
        if node.optional:
            return OPTIONAL_SHARE * self.worth[node.id]
        return self.worth[node.id]

    @property
    def vocabulary(self) -> frozenset[str]:
        """Return the constant words of the whole template."""
        return self.all_words[self.matcher.template.id]

    @property
    def steady_words(self) -> frozenset[str]:
        """Return the constant words that every sample had."""
        return self.words[self.matcher.template.id]


class Looks:
    """Compares the items of one page with places, without filling the places inside."""

    def __init__(self, subtrees: Subtrees, page_marks: frozenset[str], restyled: bool) -> None:
        self.subtrees = subtrees
        self.page_marks = page_marks
        self.restyled = restyled
        self.counter = TextCounter(subtrees.vocabulary)
        self._marks_of = cache(marks_of)
        self._tags: dict[object, set[str]] = {}

    def contents_score(self, node: Node, item: Item) -> float:
        """Return how much the item's text and tags are like the place's, from 0 to 1."""
        contents = self.counter.of(item)
        texts, chars = node.extent or (0, 0)
        texts_alike = size_similarity(texts, contents.texts, TEXTS_SLACK)
        chars_alike = size_similarity(chars, contents.chars, CHARS_SLACK)
        amount: float = (texts_alike * chars_alike) ** SIZE_DAMPING
        if bool(texts) != bool(contents.texts):
            return amount / 2 if node.tag == item.tag else 0

        tags = self.subtrees.tags[node.id]
        inner_tags = overlap(tags, self._tags_in(item)) if tags else amount
        total = AMOUNT_WEIGHT * amount + INNER_TAGS_WEIGHT * inner_tags
        weight = AMOUNT_WEIGHT + INNER_TAGS_WEIGHT
        if node.tag == item.tag:
            total += TAG_WEIGHTS.get(node.tag, 1)
            weight += TAG_WEIGHTS.get(node.tag, 1)
        if words := self.subtrees.words[node.id]:
            words_weight = min(1, len(words) / TELLING_WORDS) * WORDS_WEIGHT
            total += words_weight * len(words & contents.words) / len(words)
            weight += words_weight

        foreign_words = len(contents.words - self.subtrees.all_words[node.id])
        return total / weight * (1 - FOREIGN_WORDS_COST * foreign_words / (contents.texts or 1))

    def _tags_in(self, item: Item) -> set[str]:
        key = spot(item)
        if key not in self._tags:
            self._tags[key] = _unstyled(shape_of(item))
        return self._tags[key]

    def marks_factor(self, node: Node, item: Item) -> float:
        """Return what is left of a resemblance, given the item's tag and marks."""
        factor = 1.0
        if item.tag != node.tag:
            if isinstance(item, Run):  # it stands for a layer that is gone
                return NEW_MARKS
            factor = NEW_MARKS**2
        marks = self._marks_of(item)
        if not marks.isdisjoint(node.marks):
            return factor
        if marks and not node.marks:
            return factor * MARKS_DIFFER_IN_KIND
        if not node.steady_marks:
            return factor * RENAMED

        if not self.restyled and not self.page_marks.isdisjoint(node.marks):
            factor *= NEW_MARKS  # the class is still in use, only not here
        has_lost_attribute = any("=" in mark for mark in node.marks)  # style sheets don't rename an itemprop
        if has_lost_attribute or not marks:
            factor *= MARKS_DIFFER_IN_KIND
        return factor * (RENAMED if self.restyled else NEW_MARKS)


def _worth_alone(node: Node) -> float:
    if node.extent or node.tag == "img":
        return 1 + WORD_WORTH * len(node.words)
    return EMPTY_WORTH


def _unstyled(shape: Iterable[str]) -> set[str]:
    """Return the features of a shape that a restyle leaves as they are."""
    return {feature for feature in shape if feature[0] not in (CLASS_SIGN, TEXT_SIGN) and feature != "div"}
