"""Carrying places over from one template to another, which keeps all the places that it has."""

from collections.abc import Sequence
from itertools import count

from msgspec.structs import replace

from wrapper.match.exact_walk import Match, Matcher
from wrapper.model.locators import AtNode, Locator
from wrapper.model.rules import Field, Records
from wrapper.model.template import TABLES, Node
from wrapper.page.items import spot
from wrapper.page.parse import Document


class TemplateMerge:
    """Changes `target`. Two places are the same if they hold the same part of some page.

    With `strict` they must also have the same marks and parts,
    so that `.price.sale` does not pass for `.price`.
    """

    def __init__(self, target: Node, scion: Node, documents: Sequence[Document], strict: bool) -> None:
        self.strict = strict
        self.nodes = {node.id: node for node in scion.walk()}
        self.parents = scion.parents()
        self.counterparts = {scion.id: target}
        self.ours, self.theirs = _spots(target, documents), _spots(scion, documents)
        self.numbers = count(max(node.id for node in target.walk()) + 1)

    def field(self, field: Field) -> Field:
        return replace(field, locators=[self._locator(locator) for locator in field.locators])

    def records(self, records: Records) -> Records:
        return replace(
            records,
            node=self.place(records.node).id,
            odd_rows=[self.place(row).id for row in records.odd_rows],
            columns=[self.field(column) for column in records.columns],
            nested=[self.records(inner) for inner in records.nested],
        )

    def _locator(self, locator: Locator) -> Locator:
        moved = replace(locator, node=self.place(locator.node).id)
        if isinstance(moved, AtNode):
            moved.without = [self.place(node).id for node in moved.without]
        return moved

    def place(self, number: int) -> Node:
        """The stock's place for one of the scion's. It is added if there is none."""
        if number not in self.counterparts:
            node, parent = self.nodes[number], self.parents[number]
            around = self.place(parent.id)
            if number in self.counterparts:  # it came with its parent
                pass
            elif not around.children:
                around.children = [self._copy(child) for child in parent.children]
                around.inline, around.breaks = parent.inline, parent.breaks
            elif same := self._same(node, around):
                self.counterparts[number] = same
            else:
                around.children.insert(self._position(node, parent, around), self._copy(node, optional=True))
        return self.counterparts[number]

    def _same(self, node: Node, around: Node) -> Node | None:
        alike = (
            child for child in around.children if self._share_a_part(child, node) and child.tag == node.tag
        )
        return next(
            (candidate for candidate in alike if not self.strict or self._stands_for(candidate, node)), None
        )

    def _stands_for(self, ours: Node, theirs: Node) -> bool:
        """A place with children is shared by the other fields, and is known by those."""
        has_its_marks = set(theirs.marks) <= set(ours.marks) and bool(theirs.marks) == bool(ours.marks)
        return bool(ours.children) or (has_its_marks and self.theirs[theirs.id] <= self.ours[ours.id])

    def _share_a_part(self, ours: Node, theirs: Node) -> bool:
        return not self.ours.get(ours.id, set()).isdisjoint(self.theirs[theirs.id])

    def _position(self, node: Node, parent: Node, around: Node) -> int:
        """After the last place that holds one of its earlier siblings."""
        if node.tag in TABLES:
            return len(around.children)
        before = parent.children[: parent.children.index(node)]
        held = (
            at
            for at, ours in enumerate(around.children, 1)
            if any(self._share_a_part(ours, other) for other in before)
        )
        return max(held, default=0)

    def _copy(self, node: Node, optional: bool = False) -> Node:
        """It has no weight, since the earlier samples fitted without it."""
        copy = replace(node, id=next(self.numbers), weight=0, core=False, optional=optional or node.optional)
        self.counterparts[node.id] = copy
        copy.children = [self._copy(child) for child in node.children]
        return copy


def _spots(template: Node, documents: Sequence[Document]) -> dict[int, set[object]]:
    matcher = Matcher(template)
    scopes = [Match(matcher, document).found for document in documents]
    return {
        node.id: {spot(item) for scope in scopes for item in scope.at(node.id)} for node in template.walk()
    }
