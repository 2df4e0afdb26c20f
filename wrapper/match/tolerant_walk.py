"""The second, slower walk, for a page on which the exact one lost places that it needs."""

from collections.abc import Collection, Iterator, Sequence
from functools import cached_property
from itertools import islice
from operator import itemgetter
from statistics import fmean

from wrapper.majority import most
from wrapper.match.align_sequence import NOWHERE
from wrapper.match.assign_places import Layout
from wrapper.match.contests import ContestedPlace, find_contests
from wrapper.match.exact_walk import Laid, Match, Matcher
from wrapper.match.features import ANY_NUMBER, SEMANTIC_ATTRIBUTES, class_marks, is_class, is_id, marks_of
from wrapper.match.resemblance import Looks, Subtrees
from wrapper.match.tolerant_score import LAYER_TAGS, PLAINLY, Placement, Scorer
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
MOVED_LEAD = PLAINLY / 4  # and its lead over the next look-alike
KNOWN_BY_NAME = 0.8  # an id or an itemprop that the page has once says more than what lies inside
ELSEWHERE = 0.7  # what a place counts for in the fit if only its marks are on the page
GOOD_FIT = 0.8  # with this much, a lost place that leads to no expected value is not looked for
MAX_MOVED_CANDIDATES = 50
MAX_LANDMARKS = 3  # of a lost block, that are looked for before the whole page is


class TolerantMatcher:
    """Knows which places matter, and so when a second walk could pay."""

    def __init__(self, matcher: Matcher, expected: Collection[int], alternatives: Sequence[set[int]]) -> None:
        self.matcher = matcher
        self.parents = matcher.parents
        self.needed = matcher.needed
        self.expected = sorted(expected)
        self.alternatives = alternatives  # sets of places, any of which gives one and the same value
        self.marks = frozenset(mark for node in matcher.nodes.values() for mark in node.marks)

        in_tables = {node.id for table in matcher.tables for node in table.walk()}  # their headers find them
        walked = sorted((self.needed & self.parents.keys()) - in_tables)
        self.awaited = set(expected)  # the expected places, and those on the way to them
        for number in reversed(walked):
            if number in self.awaited:
                self.awaited.add(self.parents[number].id)
        nodes = [matcher.nodes[number] for number in walked]
        self.watched = [node for node in nodes if node.id in self.awaited or node.weight]

    @cached_property
    def subtrees(self) -> Subtrees:
        return Subtrees(Matcher(self.matcher.template))  # its layouts pass over no label

    def lost(self, match: Match) -> list[Node]:
        """Return the outermost places that are missing."""
        seen = match.seen
        return [node for node in self.watched if node.id not in seen and self.parents[node.id].id in seen]

    def is_worth_trying(self, match: Match) -> bool:
        """An absent part leaves a gap. A changed one leaves something unknown, or turns up elsewhere."""
        for node in self.lost(match):
            if node.id not in self.awaited and match.fit >= GOOD_FIT:
                continue
            if not node.weight and self._is_replaced(node, match):
                continue
            if any(self._may_be(node, item) for item in self._unplaced_beside(node, match)):
                return True
            if any(_is_elsewhere(landmark, match.document) for landmark in self._landmarks(node)):
                return True
        return False

    def _unplaced_beside(self, node: Node, match: Match) -> Sequence[Item]:
        parent = self.parents[node.id]
        if parent.tag == GROUP:
            parent = self.parents[parent.id]
        return match.unplaced.get(parent.id, ())

    def _is_replaced(self, node: Node, match: Match) -> bool:
        """Return whether every expected value under the place was found at another of its places."""
        served: set[int] = set()
        for places in self.alternatives:
            if not places.isdisjoint(match.seen):
                served |= places
        if not served:
            return False
        return all(inner.id in served for inner in node.walk() if inner.id in self.expected)

    def _may_be(self, node: Node, item: Item) -> bool:
        """Return whether the item may be the place under another name, in a new layer, or without its own."""
        if not isinstance(item, Element):
            return False
        if node.keyed and plain(node.label) not in plain(text_of(item)):
            return False

        marks = marks_of(item)
        if not marks.isdisjoint(mark for inner in node.walk() for mark in inner.marks):
            return True
        if not marks and node.id not in self.awaited:
            return False
        if not marks.isdisjoint(self.marks):  # it is some other place
            return False
        if bool(first_text(item)) != bool(node.extent):
            return False

        if item.tag == node.tag and not node.after:
            return True
        if item.tag not in LAYER_TAGS:
            return False
        if node.tag in LAYER_TAGS and node.children:
            return True
        tag = node.children[0].tag if node.tag == GROUP else node.tag
        return tag == TEXT or next(item.iterdescendants(tag), None) is not None

    def _landmarks(self, node: Node) -> Iterator[Node]:
        unique = (inner for inner in node.walk() if inner.unique and inner.id in self.needed)
        return islice(unique, MAX_LANDMARKS)

    def match(self, exact: Match, trusted: bool) -> "TolerantMatch | None":
        """Return the second walk, or None if the page has too few of the template's classes and words."""
        root = exact.document.root
        page_marks = _marks_in(exact.document)
        marked = [node for node in self.matcher.expected if node.steady_marks]
        kept = [node for node in marked if not page_marks.isdisjoint(node.marks)]
        looks = Looks(self.subtrees, page_marks, restyled=len(kept) < MIN_KEPT_MARKS * len(marked))

        if looks.restyled or not (trusted or len(kept) >= MANY_MARKS):
            words = self.subtrees.steady_words
            if len(words & looks.counter.of(root).words) < MIN_KNOWN_WORDS * len(words):
                return None

        scorer = Scorer(looks, elements=int(select(root, "count(//*)")))
        if not looks.restyled:
            self._settle(exact, scorer)
        return TolerantMatch(self, scorer, exact)

    def _settle(self, exact: Match, scorer: Scorer) -> None:
        """What the exact walk found whole stays as it is."""
        broken = {outer.id for node in self.lost(exact) for outer in self.matcher.lineage(node.id)[1:]}
        for node in self.matcher.nodes.values():
            if node.id in broken or node.tag == GROUP:
                continue
            if node.steady_marks or node.keyed or node.id in self.needed:
                for item in exact.found.at(node.id):
                    scorer.settle(node, item)
        for node, item in exact.passed:
            if node.steady_marks or node.keyed:
                scorer.settle(node, item)


def _is_elsewhere(node: Node, document: Document) -> bool:
    """Return whether some element has the place's label or marks. A search of the source rules most out."""
    if node.keyed:
        names = [node.label]
    else:
        names = [mark[1:] for mark in _identity(node) if is_class(mark) or is_id(mark)]
    if any(name not in document.html for name in names if ANY_NUMBER not in name):
        return False
    return any(_has_identity(element, node) for element in document.root.iter(node.tag))


def _has_identity(element: Element, node: Node) -> bool:
    if node.keyed:
        return label_of(element) == node.label
    return marks_of(element).issuperset(_identity(node))


def _identity(node: Node) -> list[str]:
    """Return the marks that a place is known by. An id is enough, whatever has become of the classes."""
    ids = [mark for mark in node.marks if is_id(mark) and ANY_NUMBER not in mark]
    return ids or node.marks


def _marks_in(document: Document) -> frozenset[str]:
    marks: set[str] = set()
    for classes in set(select(document.root, "//@class")):
        marks |= class_marks(classes)
    is_named = " or ".join(f"@{name}" for name in ("id", *SEMANTIC_ATTRIBUTES))
    for element in select(document.root, f"//*[{is_named}]"):
        marks |= marks_of(element)
    return frozenset(marks)


class TolerantMatch(Match):
    is_exact = False

    def __init__(self, tolerant: TolerantMatcher, scorer: Scorer, exact: Match) -> None:
        self.tolerant = tolerant
        self.scorer = scorer
        self.restyled = scorer.looks.restyled
        self.page_marks = scorer.looks.page_marks
        super().__init__(tolerant.matcher, exact.document, exact.tables)
        for node in tolerant.lost(self):
            self._find_moved(node)

    def _start(self) -> None:
        super()._start()
        self.scores: dict[int, float] = {}
        self.taken: set[object] = set()

    def place(self, node: Node, layout: Layout, item: Item) -> Laid:
        if self.scorer.settled.get(spot(item)) is node:
            return super().place(node, layout, item)
        placement = self.scorer.placement(node, item)
        for child, place, score in zip(placement.items, placement.places, placement.scores):
            if not score:
                continue
            number = layout.places[place].id
            self.scores[number] = max(score, self.scores.get(number, 0))
            if number in self.tolerant.needed:
                self.taken.add(spot(child))
        return Laid(placement.items, placement.places, _contests(layout, placement))

    def quality(self, node: Node) -> float:
        if node.id in self.seen:
            return self.scores.get(node.id, 1.0)
        if most(mark in self.page_marks for mark in node.marks):
            return ELSEWHERE
        return 0.0

    def quality_of(self, number: int) -> float:
        """Return how sure a place is: no more than halfway from its resemblance to its parent's."""
        if number not in self.seen:
            return 0
        score = self.scores.get(number, 1.0)
        parent = self.tolerant.parents.get(number)
        if parent is None:
            return score
        return min(score, (score + self.scores.get(parent.id, score)) / 2)

    def words_in(self, item: Item) -> frozenset[str]:
        """Return the constant words of the template that the item shows."""
        return self.scorer.looks.counter.of(item).words

    @property
    def is_same_site(self) -> bool:
        words = self.tolerant.subtrees.steady_words
        shown = words & self.words_in(self.document.root)
        return len(shown) >= max(MANY_WORDS, len(words) / 2)

    @property
    def coverage(self) -> float:
        """Return how surely, on average, the places of the expected values were found."""
        return fmean([self.quality_of(node) for node in self.tolerant.expected] or [0])

    def _find_moved(self, node: Node) -> None:
        """A block is looked for all over the page, but only by what no other block had."""
        if node.repeats or node.id in self.matcher.lists or node.id not in self.tolerant.needed:
            return
        if moved := self._plainly_best(node):
            self.scores[node.id], item = moved
            self.enter(node, item, self.found)
            return
        for child in node.children:
            self._find_moved(child)

    def _plainly_best(self, node: Node) -> tuple[float, Item] | None:
        """Return the resemblance and the item, if one look-alike is good enough and leads the others."""
        look_alikes = islice(self._look_alikes(node), MAX_MOVED_CANDIDATES)
        scored = [(self.scorer.resemblance(node, item), item) for item in look_alikes]
        if not scored:
            return None
        (score, item), *others = sorted(scored, key=itemgetter(0), reverse=True)
        if others and score < others[0][0] + MOVED_LEAD:
            return None
        if not others and node.unique and not all(map(is_class, node.marks)):
            score = max(score, KNOWN_BY_NAME)
        return (score, item) if score >= MIN_MOVED else None

    def _look_alikes(self, node: Node) -> Iterator[Item]:
        if not node.is_element or node.after:
            return
        words = self.tolerant.subtrees.words[node.id]
        if not (node.unique or (len(words) > 1 and node.children)):
            return
        # Any page may have a second <h1>, so it counts only when the block around the first is gone.
        is_title = node.tag == "h1" and self.tolerant.parents[node.id].id not in self.seen
        is_known_by_name = node.unique and bool(node.keyed or node.marks or is_title)
        is_known_by_words = len(words) > 1 and not node.keyed
        for element in self.document.root.iter(node.tag):
            if element in self.taken:
                continue
            has_the_name = is_known_by_name and _has_identity(element, node)
            if has_the_name or (is_known_by_words and words <= self.words_in(element)):
                yield element


def _contests(layout: Layout, placement: Placement) -> list[ContestedPlace]:
    """This walk expects that things have changed, so only an item that found no place is a rival."""
    if not placement.options:
        return []
    rows = [list(options.items()) for options in placement.options]
    wanted = layout.contestable.intersection(placement.places)
    contests = []
    for contested in find_contests(rows, placement.places, layout.places, wanted, PLAINLY / 2):
        if rivals := [index for index in contested.items if placement.places[index] == NOWHERE]:
            contests.append(ContestedPlace(contested.place, rivals, has_gap=False))
    return contests
