"""One walk of template and page together, which gives both the values' places and the fit."""

from collections.abc import Collection, Sequence
from copy import copy
from functools import cached_property
from itertools import accumulate
from typing import Self

from wrapper.match.align_sequence import NOWHERE
from wrapper.match.assign_places import Layout
from wrapper.match.contests import Contest, Contests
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
        """The items at a place, those inside this scope's records too."""
        if node in self.items:
            return self.items[node]
        return [item for row in self.rows_around(node) for item in row.at(node)] if self.rows else []

    def rows_around(self, node: int) -> "Sequence[Scope]":
        around: int | None = node
        while around is not None and around not in self.rows:
            around = self.lists.get(around)
        return () if around is None else self.rows[around]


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
        self.needed: set[int] = set()  # the places on the way to a wanted one
        for node in reversed(self.nodes.values()):
            if wanted is None or node.id in wanted or any(child.id in self.needed for child in node.children):
                self.needed.add(node.id)
        self.is_focused = wanted is not None
        self.list_nodes = frozenset(list_nodes)
        self.layouts: dict[int, Layout] = {}
        self.lists: dict[int, int] = {}
        for node in self.nodes.values():
            around = node.id if node.id in self.list_nodes else self.lists.get(node.id)
            if around is not None:
                self.lists.update((child.id, around) for child in node.children)
        self.row_patterns = [RowPattern(self.lineage(number)) for number in sorted(gathered)]

    def layout(self, node: Node) -> Layout:
        if node.id not in self.layouts:
            self.layouts[node.id] = Layout(node, self.needed if self.is_focused else None)
        return self.layouts[node.id]

    def lineage(self, number: int) -> list[Node]:
        """A place and its ancestors, the root last."""
        lineage = [self.nodes[number]]
        while lineage[-1].id in self.parents:
            lineage.append(self.parents[lineage[-1].id])
        return lineage

    @cached_property
    def expected(self) -> list[Node]:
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
        self.tables = tables or (match_tables(matcher.tables, document) if matcher.tables else {})
        for table in (table for table in matcher.tables if table.id in matcher.needed):
            for each in self.tables[table.id]:
                self.seen.add(table.id)
                self.found.items.setdefault(table.id, []).append(each.grid.table)
                for row in each.rows:
                    self.enter(table.children[0], row, self.found)

    def _start(self) -> None:
        self.found = Scope(self.matcher.lists)
        self.seen: set[int] = set()
        self.passed: list[tuple[Node, Item]] = []  # places that hold nothing wanted
        self.unplaced: dict[int, list[Item]] = {}  # under each place, the items that have none

    def enter(self, node: Node, item: Item, scope: Scope) -> None:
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
        items, places, contests = self.place(node, layout, item)
        if NOWHERE in places:
            unplaced = self.unplaced.setdefault(node.id, [])
            unplaced += [each for each, place in zip(items, places) if place == NOWHERE]
        for place, indexes, has_gap in contests:
            wanted = layout.places[place]
            alike = [at for at in indexes if bool(first_text(items[at])) == bool(wanted.extent)]
            has_extra = self.is_exact and any(places[at] == NOWHERE for at in alike)
            scope.contests[wanted.id] = Contest([items[at] for at in alike], has_gap or has_extra)
        self.spread(layout, items, places, scope)

    def _gather(self, pattern: RowPattern) -> None:
        """Enter the list again, with the rows that stand away from its place."""
        row, found = pattern.row, self.found
        around = [node for node in pattern.lineage[1:] if node.id in found.items]
        near = around[: 1 if row.id not in self.seen else NEAR_LEVELS]
        inside = list(row.walk()) if pattern.is_distinct else []
        blocks = [item for node in (*near, *inside) for item in self.unplaced.get(node.id, ())]
        blocks += found.items.get(pattern.lineage[row.reach].id, ()) if row.reach else ()
        known = {item for item in found.at(row.id) if isinstance(item, Element)} if blocks else set()
        if not (others := without_copies(set(pattern.rows_in(blocks)) - known, known)):
            return
        rows = pattern.in_order(self.document.body, known, others)
        for node in row.walk():
            found.rows.pop(node.id, None)
            found.items.pop(node.id, None)
            self.unplaced.pop(node.id, None)
        for each in rows:
            self.enter(row, each, found)
        read = {outer for each in rows for outer in (each, *each.iterancestors())}
        for node in (*near, *inside):
            self.unplaced[node.id] = [item for item in self.unplaced.get(node.id, ()) if item not in read]
        for node in pattern.lineage:
            found.contests.pop(node.id, None)
        self.seen.update(node.id for node in pattern.lineage)

    def _enter_cells(self, node: Node, row: TableRow, scope: Scope) -> None:
        for column in node.children:
            if column.id in row.cells and column.id in self.matcher.needed:
                self.enter(column, row.cells[column.id], scope)
                if row.is_short and not node.optional:
                    scope.contests[column.id] = Contest((), is_disturbed=True)

    def place(self, node: Node, layout: Layout, item: Item) -> tuple[Sequence[Item], list[int], Contests]:
        items = layout.items_of(item)
        if (
            node.tag == "tr"
            and node.repeats
            and len(items) != len(layout.places)
            and (laid := _by_columns(items, layout))
        ):
            return *laid, []
        return items, *layout.assign(items)

    def inside(self, node: Node, item: Item) -> Self:
        """The match of this one item with this one place."""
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
        return float(node.id in self.seen)

    @cached_property
    def fit(self) -> float:
        """The share found of what every sample had: of the core, or of the whole if that is less."""
        if self.is_exact and self.seen >= self.matcher.expected_ids:
            return 1.0
        have, total = [0.0, 0.0], [0.0, 0.0]
        for node in self.matcher.expected:
            total[node.core] += node.weight
            have[node.core] += node.weight * self.quality(node)
        shares = [part / whole for part, whole in ((have[1], total[1]), (sum(have), sum(total))) if whole]
        return min(shares, default=1.0)


def _by_columns(cells: Sequence[Item], layout: Layout) -> tuple[list[Item], list[int]] | None:
    """A row with hidden cells or with cells that span columns, if it then has just the usual columns."""
    shown = [cell for cell in cells if isinstance(cell, Element) and not is_hidden(cell)]
    ends = list(accumulate((span_of(cell, "colspan") or 1 for cell in shown), initial=0))
    is_grid = all(
        place.tag in ("td", "th") and not (place.repeats or place.optional) for place in layout.places
    )
    return ([*shown], ends[:-1]) if is_grid and len(shown) > 1 and ends[-1] == len(layout.places) else None
