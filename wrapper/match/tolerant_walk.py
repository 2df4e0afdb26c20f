"""The second, slower walk, for a page on which the quick one lost places that it needs."""

from collections.abc import Collection, Iterator, Sequence
from functools import cached_property
from itertools import islice
from statistics import fmean

from wrapper.match.align_sequence import NOWHERE
from wrapper.match.assign_places import Layout
from wrapper.match.contests import Contests, find_contests
from wrapper.match.exact_walk import Match, Matcher
from wrapper.match.features import SEMANTIC_ATTRIBUTES, class_marks, marks_of
from wrapper.match.tolerant_score import LAYER_TAGS, PLAINLY, Scorer, Subtrees
from wrapper.model.template import Node
from wrapper.page.items import GROUP, TEXT, Item, spot
from wrapper.page.labels import label_of
from wrapper.page.parse import Document
from wrapper.page.spelling import plain
from wrapper.page.trees import Element, select
from wrapper.page.visible_text import first_text, text_of

MIN_KNOWN_WORDS = 0.3  # of the template's constant texts; another site has a few, such as "Home"
MANY_WORDS = MANY_MARKS = 6  # so many in common are no chance
MIN_KEPT_MARKS = 0.6  # with fewer of its classes left, the site has been restyled
MIN_MOVED = 0.7  # the resemblance that it takes to be found away from its parent
KNOWN_BY_NAME = 0.8  # an id or an itemprop that the page has once says more than what lies inside
ELSEWHERE = 0.7  # what a place counts for in the fit if only its marks are on the page
GOOD_FIT = 0.8  # with this much, a lost place that leads to no expected value is not looked for
MAX_MOVED_CANDIDATES = 50
MAX_LANDMARKS = 3  # of a lost block, that are looked for before the whole page is


class TolerantMatcher:
    """Knows which places matter, and so when a second walk could pay."""

    def __init__(self, matcher: Matcher, expected: Collection[int], alternatives: Sequence[set[int]]) -> None:
        self.alternatives = alternatives  # sets of places, any of which gives one and the same value
        self.matcher = matcher
        self.parents = matcher.parents
        self.needed = matcher.needed
        in_tables = {node.id for table in matcher.tables for node in table.walk()}  # their headers find them
        needed = [matcher.nodes[each] for each in sorted(self.needed & self.parents.keys() - in_tables)]
        self.marks = frozenset(mark for node in matcher.template.walk() for mark in node.marks)
        self.expected = sorted(expected)
        self.awaited = awaited = set(expected)
        for node in reversed(needed):
            if node.id in awaited:
                awaited.add(self.parents[node.id].id)
        self.watched = [node for node in needed if node.id in awaited or node.weight]

    @cached_property
    def subtrees(self) -> Subtrees:
        return Subtrees(Matcher(self.matcher.template))  # its layouts pass over no label

    def lost(self, match: Match) -> list[Node]:
        """The outermost places that are missing."""
        seen = match.seen
        return [node for node in self.watched if node.id not in seen and self.parents[node.id].id in seen]

    def is_worth_trying(self, match: Match) -> bool:
        """An absent part leaves a gap. A changed one leaves something unknown, or turns up elsewhere."""
        for node in self.lost(match):
            if node.id not in self.awaited and match.fit >= GOOD_FIT:
                continue
            if not node.weight and self._is_replaced(node, match):
                continue
            parent = self.parents[node.id]
            unplaced = match.unplaced.get((self.parents[parent.id] if parent.tag == GROUP else parent).id, ())
            if any(self._may_be(node, item) for item in unplaced):
                return True
            if any(_is_elsewhere(inner, match.document) for inner in self._landmarks(node)):
                return True
        return False

    def _is_replaced(self, node: Node, match: Match) -> bool:
        found = set().union(*(places for places in self.alternatives if not places.isdisjoint(match.seen)))
        return bool(found) and all(each.id in found for each in node.walk() if each.id in self.expected)

    def _may_be(self, node: Node, item: Item) -> bool:
        """Is it the place under another name, in a new layer, or without its own layer?"""
        if not isinstance(item, Element) or node.keyed and plain(node.label) not in plain(text_of(item)):
            return False
        marks = marks_of(item)
        if not marks.isdisjoint(mark for inner in node.walk() for mark in inner.marks):
            return True
        if node.id not in self.awaited and not marks:
            return False
        if not self.marks.isdisjoint(marks) or bool(first_text(item)) != bool(node.extent):
            return False
        if (item.tag == node.tag and not node.after) or (
            item.tag in LAYER_TAGS and node.tag in LAYER_TAGS and bool(node.children)
        ):
            return True
        tag = node.children[0].tag if node.tag == GROUP else node.tag
        return item.tag in LAYER_TAGS and (tag == TEXT or next(item.iterdescendants(tag), None) is not None)

    def _landmarks(self, node: Node) -> Iterator[Node]:
        return islice(
            (inner for inner in node.walk() if inner.unique and inner.id in self.needed), MAX_LANDMARKS
        )

    def match(self, quick: Match, trusted: bool) -> "TolerantMatch | None":
        page_marks = _marks_in(quick.document)
        marked = [node for node in self.matcher.expected if node.marks and not node.marks_optional]
        kept = sum(not page_marks.isdisjoint(node.marks) for node in marked)
        elements = int(select(quick.document.root, "count(//*)"))
        scorer = Scorer(self.subtrees, page_marks, kept < MIN_KEPT_MARKS * len(marked), elements)
        if scorer.restyled or not (trusted or kept >= MANY_MARKS):
            words = self.subtrees.words[self.matcher.template.id]
            if len(words & scorer.counter.of(quick.document.root).words) < MIN_KNOWN_WORDS * len(words):
                return None
        if not scorer.restyled:
            self._settle(quick, scorer)
        return TolerantMatch(self, scorer, quick)

    def _settle(self, quick: Match, scorer: Scorer) -> None:
        """What the quick walk found whole stays as it is."""
        broken = set()
        for node in self.lost(quick):
            while node.id in self.parents:
                node = self.parents[node.id]
                broken.add(node.id)
        for node in self.matcher.template.walk():
            known = (node.marks and not node.marks_optional) or node.keyed or node.id in self.needed
            if known and node.id not in broken and node.tag != GROUP:
                for item in quick.found.at(node.id):
                    scorer.settle(node, item)
        for node, item in quick.passed:
            if node.keyed or (node.marks and not node.marks_optional):
                scorer.settle(node, item)


def _is_elsewhere(node: Node, document: Document) -> bool:
    names = [node.label] if node.keyed else [mark[1:] for mark in _identity(node) if mark[0] in ".#"]
    if not all(name in document.html for name in names if "*" not in name):
        return False
    return any(_has_identity(element, node) for element in document.root.iter(node.tag))


def _has_identity(element: Element, node: Node) -> bool:
    return label_of(element) == node.label if node.keyed else marks_of(element).issuperset(_identity(node))


def _identity(node: Node) -> list[str]:
    """An id is enough, whatever has become of the classes beside it."""
    return [mark for mark in node.marks if mark[0] == "#" and "*" not in mark] or list(node.marks)


def _marks_in(document: Document) -> frozenset[str]:
    root = document.root
    marks = {
        mark for names in set(root.xpath("//@class", smart_strings=False)) for mark in class_marks(names)
    }
    named = " or ".join(f"@{name}" for name in ("id", *SEMANTIC_ATTRIBUTES))
    return frozenset(marks.union(*map(marks_of, root.xpath(f"//*[{named}]"))))


class TolerantMatch(Match):
    is_exact = False

    def __init__(self, tolerant: TolerantMatcher, scorer: Scorer, quick: Match) -> None:
        self.tolerant = tolerant
        self.scorer = scorer
        super().__init__(tolerant.matcher, quick.document, quick.tables)
        for node in tolerant.lost(self):
            self._find_moved(node)

    def _start(self) -> None:
        super()._start()
        self.scores: dict[int, float] = {}
        self.taken: set[object] = set()

    def place(self, node: Node, layout: Layout, item: Item) -> tuple[Sequence[Item], list[int], Contests]:
        if self.scorer.settled.get(spot(item)) is node:
            return super().place(node, layout, item)
        plan = self.scorer.plan(node, item)
        for each, place, score in zip(plan.items, plan.places, plan.scores):
            if score:
                number = layout.places[place].id
                self.scores[number] = max(score, self.scores.get(number, 0))
                if number in self.tolerant.needed:
                    self.taken.add(spot(each))
        rows = [list(options.items()) for options in plan.options]
        single = {at for at in layout.single if at in plan.places}
        contests = find_contests(rows, plan.places, layout.places, single, PLAINLY / 2) if rows else []
        # This walk expects that things have changed, so only an item that found no place is a rival.
        rivals = ((place, [at for at in able if plan.places[at] == NOWHERE]) for place, able, _ in contests)
        return plan.items, plan.places, [(place, able, False) for place, able in rivals if able]

    def quality(self, node: Node) -> float:
        if node.id in self.seen:
            return self.scores.get(node.id, 1.0)
        return ELSEWHERE * (2 * len(self.scorer.page_marks.intersection(node.marks)) > len(node.marks))

    def quality_of(self, number: int) -> float:
        """How sure a place is: no more than halfway from its own resemblance to its parent's."""
        if number not in self.seen:
            return 0
        parent = self.tolerant.parents.get(number)
        own = self.scores.get(number, 1.0)
        return min(own, (own + self.scores.get(parent.id, own)) / 2) if parent else own

    @property
    def is_same_site(self) -> bool:
        words = self.tolerant.subtrees.words[self.matcher.template.id]
        return len(words & self.scorer.counter.of(self.document.root).words) >= max(
            MANY_WORDS, len(words) / 2
        )

    @property
    def coverage(self) -> float:
        """How surely, on average, the places of the expected values were found."""
        return fmean([self.quality_of(node) for node in self.tolerant.expected] or [0])

    def _find_moved(self, node: Node) -> None:
        """A block is looked for all over the page, but only by what no other block had."""
        if node.repeats or node.id in self.matcher.lists or node.id not in self.tolerant.needed:
            return
        scored = [(self.scorer.resemblance(node, item), item) for item in self._look_alikes(node)]
        if len(scored) == 1 and node.unique and any(mark[0] != "." for mark in node.marks):
            scored = [(max(scored[0][0], KNOWN_BY_NAME), scored[0][1])]
        scored.sort(key=lambda each: -each[0])
        if scored and scored[0][0] >= max([MIN_MOVED, *(score + PLAINLY / 4 for score, _ in scored[1:2])]):
            self.scores[node.id], item = scored[0]
            self.enter(node, item, self.found)
            return
        for child in node.children:
            self._find_moved(child)

    def _look_alikes(self, node: Node) -> Iterator[Item]:
        words = self.tolerant.subtrees.words[node.id]
        if node.tag[0] == "#" or node.after or not (node.unique or (len(words) > 1 and node.children)):
            return
        # Any page may have a second <h1>, so it counts only when the block around the first is gone.
        is_title = node.tag == "h1" and self.tolerant.parents[node.id].id not in self.seen
        count = 0
        for element in self.document.root.iter(node.tag):
            if element in self.taken or count >= MAX_MOVED_CANDIDATES:
                continue
            alike = (
                node.unique and bool(node.keyed or node.marks or is_title) and _has_identity(element, node)
            )
            if not (alike or node.keyed) and len(words) > 1:
                alike = words <= self.scorer.counter.of(element).words
            if alike:
                count += 1
                yield element
