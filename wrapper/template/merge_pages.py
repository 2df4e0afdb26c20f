"""Merging pages top-down into one template.

A place is learned from all its instances at once: one from each page or, inside a list, one from
each row. Their children are sketched, lists are folded, what remains is aligned, and each column
of the alignment is a place to be learned in the same way.
"""

from collections import Counter
from collections.abc import Collection, Sequence
from itertools import chain

from wrapper.match.features import ANY_NUMBER, Sketch, is_class, is_id
from wrapper.match.match_tables import assign_columns, columns_of
from wrapper.model.template import MAX_TEMPLATE_DEPTH, Node
from wrapper.page.items import GROUP, LINE, MARK, TEXT, Item, Run, children, join_lines, join_running_text
from wrapper.page.trees import Element
from wrapper.page.visible_text import NOT_READ, text_of
from wrapper.template.align_children import AlignedColumn, align
from wrapper.template.find_lists import fold
from wrapper.template.find_tables import TableFamily, find_tables, table_place
from wrapper.template.running_text import running_text_tags
from wrapper.template.samples import Sample, compare
from wrapper.template.siblings import (
    Instance,
    Sibling,
    mark_found_rows,
    mark_listed,
    sketch_siblings,
)

MAX_SHAPE = 24  # features kept of a place
MAX_INSTANCES = 400  # rows that a list is learned from; more only repeat what these show
ALWAYS_OPENED = 2  # levels: <html>, and <head> and <body>, have places inside even if nothing varies
STABLE_SHARE = 0.25  # of a place's members have a mark that is kept


def induce(
    samples: Sequence[Sample],
    opened: Collection[Element] = (),
    listed: Collection[Item] = (),
    is_taught: bool = False,
) -> Node:
    """Return the template of the samples.

    A constant block stays one place unless it is among `opened`. What is `listed` is known to repeat.
    """
    compare(samples)
    root = Node(0, "html")
    induction = _Induction(opened, listed)
    induction.grow(root, [Instance(sample, sample.document.root) for sample in samples], 0)
    root.children += map(induction.table, find_tables(samples, by_heading=is_taught))
    for number, node in enumerate(root.walk()):
        node.id = number
    return root


class _Induction:
    def __init__(self, opened: Collection[Element], listed: Collection[Item]) -> None:
        self.opened = opened
        self.listed = listed

    def table(self, family: TableFamily) -> Node:
        """Return the table's place. Each column is a place too, which is learned from its cells."""
        table = table_place(family)
        columns = columns_of(table)
        cells: list[list[Instance]] = [[] for _ in columns]
        for sample, grid in family.grids:
            positions, _ = assign_columns(family.headers, grid.keys)
            for number, position in positions.items():
                in_column = (row.cells[position] for row in grid.rows)
                cells[number] += (Instance(sample, cell) for cell in in_column if cell is not None)
        for column, instances in zip(columns, cells):
            self.grow(column, list(dict.fromkeys(instances)), depth=ALWAYS_OPENED)
        return table

    def grow(self, node: Node, instances: Sequence[Instance], depth: int) -> None:
        """Learn the places inside a place, from its instances."""
        node.varies = len({_digest(instance) for instance in instances}) > 1
        if not self._is_worth_opening(node, instances, depth):
            return
        instances = self._at_most(MAX_INSTANCES, instances)
        contents = _contents(node, instances)
        if contents is None:
            return

        siblings = sketch_siblings(instances, contents)
        mark_listed(siblings, self.listed)
        for sibling in chain.from_iterable(siblings):
            if sibling.item.tag == LINE:
                sibling.set_listed(LINE)
        mark_found_rows(siblings, in_a_row=node.tag in (GROUP, LINE))

        occupants = fold(siblings, may_group=node.tag != GROUP, list_tag=node.tag in ("ul", "ol"))
        for column in align(occupants):
            child, members = _place(column, len(instances))
            node.children.append(child)
            self.grow(child, members, depth + 1)
            if child.keyed and not child.is_key and _only_starts_with_label(child):
                child.keyed = False

    def _is_worth_opening(self, node: Node, instances: Sequence[Instance], depth: int) -> bool:
        if depth >= MAX_TEMPLATE_DEPTH or node.tag == TEXT or node.tag in NOT_READ:
            return False
        if node.varies or depth < ALWAYS_OPENED or node.tag in (GROUP, LINE):
            return True
        if len({instance.sample for instance in instances}) == 1:  # one page can't show what is constant
            return True
        return any(instance.item in self.opened for instance in instances)

    def _at_most(self, count: int, instances: Sequence[Instance]) -> Sequence[Instance]:
        """Return evenly spread instances, and also all that must be opened."""
        if len(instances) <= count:
            return instances
        step = len(instances) // count + 1
        return [
            instance
            for position, instance in enumerate(instances)
            if position % step == 0 or instance.item in self.opened
        ]


def _contents(node: Node, instances: Sequence[Instance]) -> list[list[Item]] | None:
    """Return the children of each instance, or None if each holds just one text.

    Children are joined into lines or running text where that fits, which is noted in the node.
    """
    contents = [children(instance.item) for instance in instances]
    if node.tag == GROUP:
        return contents
    if _is_text(contents):
        return None
    if node.tag != LINE and (breaks := _breaks_in(instances, contents)):
        node.breaks = breaks
        return [join_lines(items, breaks) for items in contents]
    if inline := running_text_tags(contents):
        contents = [join_running_text(items, inline) for items in contents]
        if _is_text(contents):
            return None
        node.inline = inline
    return contents


def _breaks_in(instances: Sequence[Instance], contents: Sequence[list[Item]]) -> int:
    """Return how many <br> in a row end each record among these children, or 0 if none do."""
    marks = (instance.sample.row_mark(item) for instance, items in zip(instances, contents) for item in items)
    return next((mark.breaks for mark in marks if mark and mark.breaks), 0)


def _only_starts_with_label(node: Node) -> bool:
    """Return whether its label is just the first of several inside it, which the next page may lack."""
    label = node.label
    while len([child for child in node.children if child.keyed]) < 2:
        starting = [child for child in node.children if child.label == label]
        if not starting:
            return False
        node = starting[0]
    return True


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
    """Return the place that a column of the alignment stands for, and its instances."""
    occupants = [occupant for _, occupant in sorted(column.occupants.items())]
    units = [unit for occupant in occupants for unit in occupant.units]
    repeats = any(occupant.repeats for occupant in occupants)
    node = Node(0, GROUP, optional=len(occupants) < parents, repeats=repeats)
    if occupants[0].sketch.tag == GROUP:
        return node, [Instance(unit[0].sample, Run(GROUP, [part.item for part in unit])) for unit in units]
    members = [unit[0] for unit in units]
    _describe(node, members)
    return node, [Instance(member.sample, member.item) for member in members]


def _describe(node: Node, members: Sequence[Sibling]) -> None:
    """Keep the evidence that the members agree on."""
    sketches = [member.sketch for member in members]
    first = sketches[0]
    node.tag = Counter(sketch.tag for sketch in sketches).most_common(1)[0][0]
    marks = _stable_marks(sketches)
    node.marks = sorted(marks)
    node.marks_optional = any(marks.isdisjoint(sketch.marks) for sketch in sketches)
    node.after = first.after
    if all(sketch.label == first.label for sketch in sketches):
        node.label, node.keyed, node.is_key = first.label, first.keyed, members[0].is_key
    node.shape = _usual_shape(sketches)


def _stable_marks(sketches: Sequence[Sketch]) -> set[str]:
    counts = Counter(mark for sketch in sketches for mark in sketch.marks)
    needed = max(2, STABLE_SHARE * len(sketches)) if len(sketches) > 1 else 1
    marks = {mark for mark, count in counts.items() if count >= needed}
    if any(map(is_class, marks)):  # a numbered id adds nothing to a class, and is slow to look up
        return {mark for mark in marks if not (is_id(mark) and ANY_NUMBER in mark)}
    return marks


def _usual_shape(sketches: Sequence[Sketch]) -> list[str]:
    """Return the commonest of the features that half of the members have. Of two members, both must."""
    counts = Counter(feature for sketch in sketches for feature in sketch.shape)
    needed = 2 if len(sketches) == 2 else len(sketches) / 2
    usual = [feature for feature, count in counts.items() if count >= needed]
    # Ties are broken by the features' ends, since by their starts one kind would crowd out the others.
    usual.sort(key=lambda feature: (-counts[feature], feature[::-1]))
    return sorted(usual[:MAX_SHAPE])
