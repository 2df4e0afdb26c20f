"""One walk of template and page together, which gives both the values' places and the fit."""

from collections.abc import Collection, Sequence
from copy import copy
from functools import cached_property
from itertools import accumulate
from typing import NamedTuple, Self

from wrapper.match.align_sequence import NOWHERE
from wrapper.match.assign_places import Layout
from wrapper.match.contests import Contest, ContestedPlace
from wrapper.match.gather_rows import NEAR_LEVELS, RowPattern, without_copies
from wrapper.match.match_tables import TableMatch, TableRow, match_tables
from wrapper.model.template import TABLES, Node
from wrapper.page.items import GROUP, Item, Run
from wrapper.page.parse import Document
from wrapper.page.table_grid import span_of
from wrapper.page.trees import Element
from wrapper.page.visible_text import first_text, is_hidden


class Scope:
    """What was found in one page, or in one record."""

    __slots__ = ("contests", "data", "items", "lists", "rows")

    def __init__(self, lists: dict[int, int], data: object = None) -> None:
        self.items: dict[int, list[Item]] = {}
        self.rows: dict[int, list[Scope]] = {}
        self.contests: dict[int, Contest] = {}
        self.lists = lists  # for a node inside a record, the record's node
        self.data = data  # the record's JSON, if it comes from a script

    def at(self, node: int) -> list[Item]:
        """Return the items at a place, also those inside this scope's records."""
        if node in self.items:
            return self.items[node]
        if not self.rows:
            return []
        return [item for row in self.rows_around(node) for item in row.at(node)]

    def rows_around(self, node: int) -> "Sequence[Scope]":
        """Return this scope's records that the place lies in."""
        while node not in self.rows:
            if node not in self.lists:
                return ()
            node = self.lists[node]
        return self.rows[node]


class Laid(NamedTuple):
    """The children of one item, laid on the places under its node."""

    items: Sequence[Item]
    places: list[int]
    contests: Sequence[ContestedPlace] = ()


class Matcher:
    """A template, with a layout for each node that some page has reached."""

    def __init__(
        self,
        template: Node,
        list_nodes: Collection[int] = (),
        wanted: Collection[int] | None = None,
        gathered: Collection[int] = (),
    ) -> None:
        """`gathered` are the repeating places whose rows are also looked for around them."""
        self.template = template
        self.nodes = {node.id: node for node in template.walk()}
        self.parents = template.parents()
        self.tables = [node for node in template.children if node.tag in TABLES]
        self.is_focused = wanted is not None
        self.needed = set(self.nodes) if wanted is None else self._on_the_way_to(wanted)
        self.list_nodes = frozenset(list_nodes)
        self.lists = self._lists_around()
        self.layouts: dict[int, Layout] = {}
        self.row_patterns = [RowPattern(self.lineage(number)) for number in sorted(gathered)]

    def _on_the_way_to(self, wanted: Collection[int]) -> set[int]:
        needed: set[int] = set()
        for node in reversed(self.nodes.values()):
            if node.id in wanted or any(child.id in needed for child in node.children):
                needed.add(node.id)
        return needed

    def _lists_around(self) -> dict[int, int]:
        """Return for each place inside a record the place of the innermost such record."""
        lists: dict[int, int] = {}
        for node in self.nodes.values():
            around = node.id if node.id in self.list_nodes else lists.get(node.id)
            if around is not None:
                lists.update((child.id, around) for child in node.children)
        return lists

    def layout(self, node: Node) -> Layout:
        if node.id not in self.layouts:
            self.layouts[node.id] = Layout(node, self.needed if self.is_focused else None)
        return self.layouts[node.id]

    def lineage(self, number: int) -> list[Node]:
        """Return a place and its ancestors, the root last."""
        lineage = [self.nodes[number]]
        while lineage[-1].id in self.parents:
            lineage.append(self.parents[lineage[-1].id])
        return lineage

    @cached_property
    def expected(self) -> list[Node]:
        """Return the places that count for a page's fit."""
        return [node for node in self.nodes.values() if node.weight]

    @cached_property
    def expected_ids(self) -> set[int]:
        return {node.id for node in self.expected}


class Match:
    """One page against a template."""

    is_exact = True

    def __init__(
        self, matcher: Matcher, document: Document, tables: dict[int, list[TableMatch]] | None = None
    ) -> None:
        self.matcher = matcher
        self.document = document
        self._start()
        self.enter(matcher.template, document.root, self.found)
        for pattern in matcher.row_patterns:
            self._gather(pattern)
        self.tables = tables or match_tables(matcher.tables, document)
        for table in matcher.tables:
            if table.id in matcher.needed:
                self._enter_tables(table)

    def _start(self) -> None:
        self.found = Scope(self.matcher.lists)
        self.seen: set[int] = set()
        self.passed: list[tuple[Node, Item]] = []  # places that hold nothing wanted
        self.unplaced: dict[int, list[Item]] = {}  # under each place, the items that have none

    def enter(self, node: Node, item: Item, scope: Scope) -> None:
        """Note the item at its place, and go on with what lies in it."""
        if node.id in self.matcher.list_nodes:
            scope = self.open_row(node, scope)
        scope.items.setdefault(node.id, []).append(item)
        self.seen.add(node.id)
        if not node.children:
            return
        if isinstance(item, TableRow):
            self._enter_cells(node, item, scope)
            return

        layout = self.matcher.layout(node)
        laid = self.place(node, layout, item)
        if NOWHERE in laid.places:
            unplaced = self.unplaced.setdefault(node.id, [])
            unplaced += [child for child, place in zip(laid.items, laid.places) if place == NOWHERE]
        for contested in laid.contests:
            wanted = layout.places[contested.place]
            scope.contests[wanted.id] = self._contest(wanted, contested, laid)
        self.spread(layout, laid.items, laid.places, scope)

    def _contest(self, wanted: Node, contested: ContestedPlace, laid: Laid) -> Contest:
        """An item with no text is no rival for a place that had some, and the other way round."""
        has_text = bool(wanted.extent)
        rivals = [index for index in contested.items if bool(first_text(laid.items[index])) == has_text]
        has_extra = self.is_exact and any(laid.places[index] == NOWHERE for index in rivals)
        return Contest([laid.items[index] for index in rivals], contested.has_gap or has_extra)

    def _enter_tables(self, table: Node) -> None:
        for matched in self.tables[table.id]:
            self.seen.add(table.id)
            self.found.items.setdefault(table.id, []).append(matched.grid.table)
            for row in matched.rows:
                self.enter(table.children[0], row, self.found)

    def _enter_cells(self, node: Node, row: TableRow, scope: Scope) -> None:
        for column in node.children:
            if column.id not in row.cells or column.id not in self.matcher.needed:
                continue
            self.enter(column, row.cells[column.id], scope)
            if row.is_short and not node.optional:
                scope.contests[column.id] = Contest((), is_disturbed=True)

    def _gather(self, pattern: RowPattern) -> None:
        """Enter the list again, with the rows that stand away from its place."""
        searched = self._places_near(pattern)
        blocks = [item for node in searched for item in self.unplaced.get(node.id, ())]
        if pattern.row.reach:
            blocks += self.found.items.get(pattern.lineage[pattern.row.reach].id, ())
        if not blocks:
            return
        known = {item for item in self.found.at(pattern.row.id) if isinstance(item, Element)}
        others = without_copies(set(pattern.rows_in(blocks)) - known, known)
        if not others:
            return

        rows = pattern.in_order(self.document.body, known, others)
        self._forget(pattern.row)
        for row in rows:
            self.enter(pattern.row, row, self.found)

        read = {outer for row in rows for outer in (row, *row.iterancestors())}
        for node in searched:
            self.unplaced[node.id] = [item for item in self.unplaced.get(node.id, ()) if item not in read]
        for node in pattern.lineage:
            self.found.contests.pop(node.id, None)
            self.seen.add(node.id)

    def _places_near(self, pattern: RowPattern) -> list[Node]:
        """Return the places around and inside a row, under which further rows are looked for."""
        levels = NEAR_LEVELS if pattern.row.id in self.seen else 1
        places = [node for node in pattern.lineage[1:] if node.id in self.found.items][:levels]
        if pattern.is_distinct:
            places += pattern.row.walk()
        return places

    def _forget(self, top: Node) -> None:
        for node in top.walk():
            self.found.rows.pop(node.id, None)
            self.found.items.pop(node.id, None)
            self.unplaced.pop(node.id, None)

    def place(self, node: Node, layout: Layout, item: Item) -> Laid:
        """Return the item's children, each with its place in the layout."""
        items = layout.items_of(item)
        is_uneven_row = node.tag == "tr" and node.repeats and len(items) != len(layout.places)
        if is_uneven_row and (laid := _by_columns(items, layout)):
            return laid
        return Laid(items, *layout.assign(items))

    def inside(self, node: Node, item: Item) -> Self:
        """Return the match of this one item with this one place."""
        part = copy(self)
        part._start()
        part.enter(node, item, part.found)
        return part

    def open_row(self, node: Node, scope: Scope) -> Scope:
        row = Scope(scope.lists)
        scope.rows.setdefault(node.id, []).append(row)
        return row

    def spread(self, layout: Layout, items: Sequence[Item], places: list[int], scope: Scope) -> None:
        """Enter each item at its place. A group starts a new record whenever its places start over."""
        needed = self.matcher.needed
        record, record_scope = Run(GROUP, []), scope
        last_place, record_end = NOWHERE, 0
        for index, place in enumerate(places):
            if place == NOWHERE:
                continue
            node, group = layout.places[place], layout.groups[place]
            if group is not None:
                if layout.starts_a_record(place, after=last_place):
                    record, record_end = Run(GROUP, []), index
                    record_scope = self._open_record(group, record, scope)
                record.items += items[record_end : index + 1]
                last_place, record_end = place, index + 1
                self.enter(node, items[index], record_scope)
            elif node.children or node.id in needed:
                self.enter(node, items[index], scope)
            else:  # only its presence counts
                self.seen.add(node.id)
                self.passed.append((node, items[index]))

    def _open_record(self, group: Node, record: Run, scope: Scope) -> Scope:
        if group.id in self.matcher.list_nodes:
            scope = self.open_row(group, scope)
        scope.items.setdefault(group.id, []).append(record)
        self.seen.add(group.id)
        return scope

    def quality(self, node: Node) -> float:
        """Return how surely the page has this place, from 0 to 1."""
        return 1.0 if node.id in self.seen else 0.0

    @cached_property
    def fit(self) -> float:
        """Return the share found of what every sample had: of the core, or of the whole if that is less."""
        if self.is_exact and self.seen >= self.matcher.expected_ids:
            return 1.0
        expected = self.matcher.expected
        core = [node for node in expected if node.core]
        return min(self._share_found(core), self._share_found(expected))

    def _share_found(self, nodes: Sequence[Node]) -> float:
        if not nodes:
            return 1.0
        found = sum(node.weight * self.quality(node) for node in nodes)
        return found / sum(node.weight for node in nodes)


def _by_columns(cells: Sequence[Item], layout: Layout) -> Laid | None:
    """Lay a row with hidden or spanning cells by its columns, if it then has just the usual ones."""
    for place in layout.places:
        if place.tag not in ("td", "th") or place.repeats or place.optional:
            return None
    shown = [cell for cell in cells if isinstance(cell, Element) and not is_hidden(cell)]
    *starts, width = accumulate((span_of(cell, "colspan") or 1 for cell in shown), initial=0)
    if len(shown) < 2 or width != len(layout.places):
        return None
    return Laid(shown, starts)
