"""Merging pages top-down into one template.

A place is learned from all its instances at once: one from each page or, inside a list, one from
each row. Their children are sketched, lists are folded, what remains is aligned, and each column
of the alignment is a place to be learned in the same way.
"""

from collections import Counter
from collections.abc import Collection, Sequence
from itertools import count

from wrapper.match.match_tables import assign_columns, columns_of
from wrapper.model.template import MAX_TEMPLATE_DEPTH, Node
from wrapper.page.items import GROUP, LINE, MARK, TEXT, Item, Run, children, join_lines, join_running_text
from wrapper.page.trees import Element
from wrapper.page.visible_text import NOT_READ, text_of
from wrapper.template.align_children import AlignedColumn, align
from wrapper.template.find_lists import fold
from wrapper.template.find_tables import TableFamily, find_tables, table_place
from wrapper.template.samples import Sample, compare
from wrapper.template.siblings import (
    Instance,
    Sibling,
    mark_found_rows,
    mark_listed,
    running_text_tags,
    sketch_siblings,
)

MAX_SHAPE = 24  # features kept of a place
MAX_INSTANCES = 400  # rows that a list is learned from; more only repeat what these show


def induce(
    samples: Sequence[Sample],
    opened: Collection[Element] = (),
    listed: Collection[Item] = (),
    is_taught: bool = False,
) -> Node:
    """The template of the samples.

    A constant block stays one place unless it is among `opened`. What is `listed` is known to repeat.
    """
    compare(samples)
    root = Node(0, "html")
    induction = _Induction(opened, listed)
    induction.grow(root, [Instance(sample, sample.document.root) for sample in samples], 0)
    root.children += map(induction.table, find_tables(samples, by_heading=is_taught))
    for number, node in zip(count(), root.walk()):
        node.id = number
    return root


class _Induction:
    def __init__(self, opened: Collection[Element], listed: Collection[Item]) -> None:
        self.opened = opened
        self.listed = listed

    def table(self, family: TableFamily) -> Node:
        """Each column is a place, learned from its cells."""
        table = table_place(family)
        laid = [(sample, grid, assign_columns(family.headers, grid.keys)[0]) for sample, grid in family.grids]
        for number, column in enumerate(columns_of(table)):
            cells = dict.fromkeys(
                Instance(sample, cell)
                for sample, grid, positions in laid
                for each in grid.rows
                if number in positions and (cell := each.cells[positions[number]]) is not None
            )
            self.grow(column, list(cells), 2)
        return table

    def grow(self, node: Node, instances: Sequence[Instance], depth: int) -> None:
        node.varies = len({_digest(instance) for instance in instances}) > 1
        # What one page alone has can't be called constant.
        alone = len({instance.sample for instance in instances}) == 1
        wanted = any(instance.item in self.opened for instance in instances)
        if depth >= MAX_TEMPLATE_DEPTH or node.tag == TEXT or node.tag in NOT_READ:
            return
        if not (node.varies or alone or wanted or depth < 2 or node.tag in (GROUP, LINE)):
            return
        if len(instances) > MAX_INSTANCES:
            step = len(instances) // MAX_INSTANCES + 1
            instances = [each for n, each in enumerate(instances) if not n % step or each.item in self.opened]
        contents = [children(instance.item) for instance in instances]
        if node.tag != GROUP and _is_text(contents):
            return
        node.breaks = 0 if node.tag in (GROUP, LINE) else _breaks_in(instances, contents)
        if node.breaks:
            contents = [join_lines(items, node.breaks) for items in contents]
        if inline := [] if node.tag == GROUP or node.breaks else running_text_tags(contents):
            contents = [join_running_text(items, inline) for items in contents]
            if _is_text(contents):
                return
        node.inline = inline
        rows = sketch_siblings(instances, contents)
        mark_listed(rows, self.listed)
        for line in (each for row in rows for each in row if each.item.tag == LINE):
            line.set_listed(LINE)
        mark_found_rows(rows, in_a_row=node.tag in (GROUP, LINE))
        cells = fold(rows, may_group=node.tag != GROUP, list_tag=node.tag in ("ul", "ol"))
        for column in align(cells):
            child, members = _place(column, len(instances))
            node.children.append(child)
            self.grow(child, members, depth + 1)
            if child.keyed and not child.is_key and _only_starts_with_label(child):
                child.keyed = False


def _breaks_in(instances: Sequence[Instance], contents: Sequence[list[Item]]) -> int:
    """Return how many <br> in a row end each record among these children, or 0 if none do."""
    marks = (instance.sample.row_mark(item) for instance, items in zip(instances, contents) for item in items)
    return next((mark.breaks for mark in marks if mark and mark.breaks), 0)


def _only_starts_with_label(node: Node) -> bool:
    """Is its label just the first of several inside it? That one may be absent from the next page."""
    label = node.label
    while len(inner := [child for child in node.children if child.keyed]) < 2:
        if not (starts := [child for child in node.children if child.label == label]):
            return False
        node = starts[0]
    return bool(inner)


def _is_text(contents: Sequence[list[Item]]) -> bool:
    return all(len(items) <= 1 and item.tag in (TEXT, MARK) for items in contents for item in items)


def _digest(instance: Instance) -> object:
    item = instance.item
    if isinstance(item, Element):
        return instance.sample.digests[item]
    if item.tag in (GROUP, LINE):
        return tuple(_digest(Instance(instance.sample, part)) for part in children(item))
    return text_of(item)


def _place(column: AlignedColumn, parents: int) -> tuple[Node, list[Instance]]:
    cells = [cell for _, cell in sorted(column.cells.items())]
    units = [unit for cell in cells for unit in cell.units]
    node = Node(0, GROUP, optional=len(cells) < parents, repeats=any(cell.repeats for cell in cells))
    if cells[0].sketch.tag == GROUP:
        return node, [Instance(unit[0].sample, Run(GROUP, [each.item for each in unit])) for unit in units]
    members = [unit[0] for unit in units]
    _describe(node, members)
    return node, [Instance(member.sample, member.item) for member in members]


def _describe(node: Node, members: Sequence[Sibling]) -> None:
    """Keep the evidence that the members agree on."""
    sketches = [member.sketch for member in members]
    first = sketches[0]
    node.tag = Counter(sketch.tag for sketch in sketches).most_common(1)[0][0]
    marks = Counter(mark for sketch in sketches for mark in sketch.marks)
    stable = {mark for mark, seen in marks.items() if seen >= min(len(members), max(2, len(members) / 4))}
    if any(
        mark[0] == "." for mark in stable
    ):  # a numbered id adds nothing to a class, and is slow to look up
        stable = {mark for mark in stable if mark[0] != "#" or "*" not in mark}
    node.marks = sorted(stable)
    node.marks_optional = any(stable.isdisjoint(sketch.marks) for sketch in sketches)
    node.after = first.after
    if all(sketch.label == first.label for sketch in sketches):
        node.label, node.keyed, node.is_key = first.label, first.keyed, members[0].is_key
    shape = Counter(feature for sketch in sketches for feature in sketch.shape)
    usual = [
        feature for feature, seen in shape.items() if 2 * seen > len(members) or 2 * seen == len(members) > 2
    ]
    node.shape = sorted(sorted(usual, key=lambda feature: (-shape[feature], feature[::-1]))[:MAX_SHAPE])
