"""The samples matched against their own template: what stands at each place, and how much of it varies."""

from collections import defaultdict
from collections.abc import Iterator, Sequence
from functools import cached_property
from math import sqrt
from statistics import fmean

from wrapper.match.exact_walk import Match, Matcher
from wrapper.match.features import marks_of
from wrapper.model.template import ROW_HEADING, TABLES, Node
from wrapper.page.items import Item, holder
from wrapper.page.labels import label_of
from wrapper.page.trees import Element, self_and_ancestors
from wrapper.page.visible_text import text_of
from wrapper.structure.subject import UNLIKELY
from wrapper.template.samples import Sample

CORE_SHARE = 0.8  # of the varying text: the block that holds this much is the page without its frame
MIN_CORE_PLACES = 4  # with fewer, one absent part would decide the fit
JUDGED_ITEMS = 12  # of a place on one sample
LINK_SHARE = 0.5  # what the text of a link counts for, since menus and teasers are links


class Survey:
    def __init__(self, template: Node, samples: Sequence[Sample]) -> None:
        self.template = template
        self.samples = samples
        matcher = Matcher(template)
        self.matches = [Match(matcher, sample.document) for sample in samples]
        self.parents = template.parents()
        self.nodes = {node.id: node for node in template.walk()}
        self.body = next(child for child in template.children if child.tag == "body")
        self._likelihoods: dict[int, float] = {}
        self._texts: dict[int, list[list[str]]] = {}

    def items(self, node: Node) -> list[list[Item]]:
        """Return for each page the items at this place."""
        return [match.found.items.get(node.id, []) for match in self.matches]

    def first_item(self, node: Node) -> Item | None:
        return next((item for items in self.items(node) for item in items), None)

    def texts(self, node: Node) -> list[list[str]]:
        if node.id not in self._texts:
            self._texts[node.id] = [list(filter(None, map(text_of, items))) for items in self.items(node)]
        return self._texts[node.id]

    def ancestors(self, node: Node) -> Iterator[Node]:
        while node.id in self.parents:
            node = self.parents[node.id]
            yield node

    def lineage(self, node: Node) -> list[Node]:
        return [node, *self.ancestors(node)]

    def in_list(self, node: Node) -> bool:
        return any(outer.repeats for outer in self.lineage(node))

    @cached_property
    def tables(self) -> list[Node]:
        return [node for node in self.template.children if node.tag in TABLES]

    def _places_of(self, tops: Sequence[Node]) -> dict[Element, Node]:
        places = {}
        for node in (node for top in tops for node in top.walk() if node.header != ROW_HEADING):
            for items in self.items(node):
                places.update({item: node for item in items if isinstance(item, Element)})
        return places

    @cached_property
    def node_of(self) -> dict[Element, Node]:
        pages = {sample.document.root: self.template for sample in self.samples}
        return pages | self._places_of([node for node in self.template.children if node.tag not in TABLES])

    @cached_property
    def _table_node_of(self) -> dict[Element, Node]:
        return self._places_of([table.children[0] for table in self.tables])

    def nearest_node(self, element: Element) -> tuple[Element, Node]:
        """Return the innermost place that an element lies in, after the element that stands at it."""
        outer = next(outer for outer in self_and_ancestors(element) if outer in self.node_of)
        return outer, self.node_of[outer]

    def nearest_nodes(self, element: Element) -> list[tuple[Element, Node]]:
        """What lies in a data table has two places: first one in its column, then one by position."""
        by_position = self.nearest_node(element)
        for outer in self_and_ancestors(element):
            if outer in self._table_node_of:
                return [(outer, self._table_node_of[outer]), by_position]
        return [by_position]

    @cached_property
    def varying_text(self) -> dict[int, float]:
        """Return how much varying text lies under each place."""
        amounts: dict[int, float] = {}
        for node in reversed(self.nodes.values()):
            if node.children:
                amounts[node.id] = sum(amounts[child.id] for child in node.children)
            else:
                amounts[node.id] = self._varying_text_at(node)
        return amounts

    def _varying_text_at(self, leaf: Node) -> float:
        """Long texts, links and what few pages have count for less."""
        present = [set(texts) for texts in self.texts(leaf) if texts]
        constant = set.intersection(*present) if len(present) > 1 else set()
        amount = sum(sqrt(len(text)) for texts in present for text in texts - constant)
        amount = amount * len(present) / len(self.samples)
        return amount * LINK_SHARE if leaf.tag == "a" else amount

    @cached_property
    def heading(self) -> Node | None:
        """Return the place of the page's own heading: the varying <h1> that fewest samples lack."""
        varying = [node for node in self.body.walk() if node.tag == "h1" and self.varying_text[node.id]]
        single = [
            node for node in varying if not self.in_list(node) or set(map(len, self.items(node))) == {1}
        ]
        return min(single, key=lambda node: self.items(node).count([]), default=None)

    @cached_property
    def required(self) -> set[int]:
        """Return the places, outside lists, that every sample has."""
        on_all = [node for node in self.template.walk() if all(self.items(node))]
        return {node.id for node in on_all if not self.in_list(node) and node.tag not in TABLES}

    def count_required(self, top: Node) -> int:
        return len([node for node in top.walk() if node.id in self.required])

    @cached_property
    def core(self) -> Node:
        """Return the innermost place that holds the heading and most of the varying text."""
        enough = CORE_SHARE * self.varying_text[self.body.id]
        around_heading = {node.id for node in self.lineage(self.heading)} if self.heading else None
        core = self.body
        while core.children:
            inner = max(core.children, key=lambda child: self.varying_text[child.id])
            if self.varying_text[inner.id] < enough or self.count_required(inner) <= MIN_CORE_PLACES:
                break
            if around_heading and inner.id not in around_heading:
                break
            core = inner
        return core

    @cached_property
    def _by_tag(self) -> list[dict[object, list[tuple[Element, frozenset[str]]]]]:
        pages = []
        for sample in self.samples:
            elements: dict[object, list[tuple[Element, frozenset[str]]]] = defaultdict(list)
            for element in sample.document.root.iter():
                elements[element.tag].append((element, marks_of(element)))
            pages.append(dict(elements))
        return pages

    def is_unique(self, node: Node) -> bool:
        """Return whether nothing else on any sample has the place's label, or else its marks."""
        has_a_name = node.keyed or node.tag == "h1" or node.marks
        if not has_a_name or self.in_list(node) or node.tag in TABLES:
            return False
        for page in self._by_tag:
            with_its_tag = page.get(node.tag, [])
            if node.keyed:
                alike = [element for element, _ in with_its_tag if label_of(element) == node.label]
            else:
                alike = [element for element, marks in with_its_tag if marks.issuperset(node.marks)]
            if len(alike) > 1:
                return False
        return True

    def variants(self, node: Node) -> list[Node]:
        """Return the other places of the same block, if no sample has it at two of them."""
        alike = self._alike.get((node.tag, *node.marks), [])
        for match in self.matches:
            if len([other for other in alike if match.found.items.get(other.id)]) > 1:
                return []
        return [other for other in alike if other is not node]

    @cached_property
    def _alike(self) -> dict[tuple[str, ...], list[Node]]:
        alike = defaultdict(list)
        for node in self.body.walk():
            if node.marks:
                alike[node.tag, *node.marks].append(node)
        return alike

    def likelihood(self, node: Node) -> float:
        """Return how likely what stands at a place tells of the page's subject."""
        if node.id not in self._likelihoods:
            pages = zip(self.samples, self.items(node))
            by_page = [
                fmean(map(sample.subject.of, items[:JUDGED_ITEMS])) for sample, items in pages if items
            ]
            self._likelihoods[node.id] = fmean(by_page or [0])
        return self._likelihoods[node.id]

    def is_frame(self, node: Node) -> bool:
        """Return whether nothing at a place is likely to tell of the subject, on any sample."""
        return all(
            sample.subject.best_in(item) < UNLIKELY
            for sample, items in zip(self.samples, self.items(node))
            for item in items[:JUDGED_ITEMS]
        )

    def element(self, node: Node) -> Element | None:
        item = self.first_item(node)
        return None if item is None else holder(item)
