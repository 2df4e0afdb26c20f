"""One walk of template and page together, which gives both the values' places and the fit."""

from collections.abc import Collection, Sequence
from functools import cached_property

from wrapper.matching.align_sequence import NOWHERE
from wrapper.matching.assign_places import Layout
from wrapper.model.template import Node
from wrapper.page.items import GROUP, Item, Run
from wrapper.page.parse import Document


class Scope:
    """What was found in one page, or in one record."""

    __slots__ = ("data", "items", "lists", "rows")

    def __init__(self, lists: dict[int, int], data: object = None) -> None:
        self.items: dict[int, list[Item]] = {}
        self.rows: dict[int, list[Scope]] = {}
        self.lists = lists  # for a node inside a record, the record's node
        self.data = data  # the record's JSON, if it comes from a script

    def at(self, node: int) -> list[Item]:
        """The items at a place, those inside this scope's records too."""
        if node in self.items:
            return self.items[node]
        return [item for row in self.rows_around(node) for item in row.at(node)]

    def rows_around(self, node: int) -> "Sequence[Scope]":
        around: int | None = node
        while around is not None and around not in self.rows:
            around = self.lists.get(around)
        return () if around is None else self.rows[around]


class Matcher:
    """A template, with a layout for each node that some page has reached."""

    def __init__(
        self, template: Node, list_nodes: Collection[int] = (), wanted: Collection[int] | None = None
    ) -> None:
        self.template = template
        self.needed: set[int] = set()  # the places on the way to a wanted one
        for node in reversed(list(template.walk())):
            if wanted is None or node.id in wanted or any(child.id in self.needed for child in node.children):
                self.needed.add(node.id)
        self.is_focused = wanted is not None
        self.list_nodes = frozenset(list_nodes)
        self.layouts: dict[int, Layout] = {}
        self.lists: dict[int, int] = {}
        for node in template.walk():
            around = node.id if node.id in self.list_nodes else self.lists.get(node.id)
            if around is not None:
                self.lists.update((child.id, around) for child in node.children)

    def layout(self, node: Node) -> Layout:
        if node.id not in self.layouts:
            self.layouts[node.id] = Layout(node, self.needed if self.is_focused else None)
        return self.layouts[node.id]

    @cached_property
    def expected(self) -> list[Node]:
        return [node for node in self.template.walk() if node.weight]


class Match:
    """One page against a template."""

    def __init__(self, matcher: Matcher, document: Document) -> None:
        self.matcher = matcher
        self.document = document
        self.found = Scope(matcher.lists)
        self.seen: set[int] = set()
        self.passed: list[tuple[Node, Item]] = []  # places that hold nothing wanted
        self.unplaced: dict[int, list[Item]] = {}  # under each place, the items that have none
        self.enter(matcher.template, document.root, self.found)

    def enter(self, node: Node, item: Item, scope: Scope) -> None:
        if node.id in self.matcher.list_nodes:
            scope = self.open_row(node, scope)
        scope.items.setdefault(node.id, []).append(item)
        self.seen.add(node.id)
        if node.children:
            layout = self.matcher.layout(node)
            items, places = self.place(node, layout, item)
            if NOWHERE in places:
                self.unplaced[node.id] = [each for each, place in zip(items, places) if place == NOWHERE]
            self.spread(layout, items, places, scope)

    def place(self, node: Node, layout: Layout, item: Item) -> tuple[Sequence[Item], list[int]]:
        items = layout.items_of(item)
        return items, layout.assign(items)

    def inside(self, node: Node, item: Item) -> Scope:
        """What lies in this one item."""
        scope = Scope(self.matcher.lists)
        self.enter(node, item, scope)
        return scope

    def open_row(self, node: Node, scope: Scope) -> Scope:
        row = Scope(scope.lists)
        scope.rows.setdefault(node.id, []).append(row)
        return row

    def spread(self, layout: Layout, items: Sequence[Item], places: list[int], scope: Scope) -> None:
        """Enter each item at its place. A group starts a new record whenever its places start over."""
        needed = self.matcher.needed
        last, end, unit, row = NOWHERE, 0, Run(GROUP, []), scope
        for index, place in enumerate(places):
            if place == NOWHERE:
                continue
            node, group = layout.places[place], layout.groups[place]
            if group is None:
                if node.children or node.id in needed:
                    self.enter(node, items[index], scope)
                else:  # only its presence counts
                    self.seen.add(node.id)
                    self.passed.append((node, items[index]))
                continue
            goes_on = last != NOWHERE and layout.groups[last] is group
            if not goes_on or place < last or (place == last and not node.repeats):
                unit, end = Run(GROUP, []), index
                row = self.open_row(group, scope) if group.id in self.matcher.list_nodes else scope
                row.items.setdefault(group.id, []).append(unit)
                self.seen.add(group.id)
            unit.items += items[end : index + 1]
            last, end = place, index + 1
            self.enter(node, items[index], row)

    def quality(self, node: Node) -> float:
        return 1.0

    @cached_property
    def fit(self) -> float:
        """The share found of what every sample had: of the core, or of the whole if that is less."""
        have, total = [0.0, 0.0], [0.0, 0.0]
        for node in self.matcher.expected:
            total[node.core] += node.weight
            if node.id in self.seen:
                have[node.core] += node.weight * self.quality(node)
        shares = [part / whole for part, whole in ((have[1], total[1]), (sum(have), sum(total))) if whole]
        return min(shares, default=1.0)
