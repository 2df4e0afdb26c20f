"""A locator, with what the template says of the place that it starts at."""

from itertools import takewhile

from wrapper.extract import evidence
from wrapper.extract.evidence import Evidence
from wrapper.match.exact_walk import Matcher
from wrapper.match.features import class_marks, marks_of
from wrapper.model.locators import AtNode, Context, InColumn, InScript, Locator, is_page_wide
from wrapper.model.template import Node
from wrapper.page.items import BLOCKS, Item


class PlacedLocator:
    """`within` is the place of the page or of the row that the value belongs to."""

    def __init__(self, locator: Locator, matcher: Matcher, within: int) -> None:
        self.locator = locator
        self.context = locator.context or Context()
        self._to_root = matcher.lineage(locator.node)
        self.node = self._to_root[0]
        self.lineage: list[Node] = []  # its place, and those around it inside `within`
        if any(node.id == within for node in self._to_root):
            self.lineage = list(takewhile(lambda node: node.id != within, self._to_root))
        self.column = next((node.id for node in self._to_root if node.header), None)

        parent = matcher.parents.get(self.node.id)
        siblings = [node for node in parent.children if node is not self.node] if parent else []
        self.marks = self.node.steady_marks
        self.has_distinct_marks = bool(self.marks.difference(*(node.marks for node in siblings)))
        self.is_named = self._is_named(is_cell=within != matcher.template.id)
        self.evidence = self._evidence()
        # The place of its parent, if it is the only text of that and stands in a list.
        self.sole_in = parent.id if parent and self._is_sole_text(siblings, within) else None

    def _is_named(self, is_cell: bool) -> bool:
        """Return whether its markup alone says that an element is this value."""
        if is_page_wide(self.locator) or self.node.unique or self.node.tag == "title":
            return True
        is_once_in_its_row = is_cell and not any(node.repeats for node in self.lineage)
        return is_once_in_its_row and self.has_distinct_marks

    def _evidence(self) -> list[Evidence]:
        """Return what speaks for any value that the locator finds."""
        if isinstance(self.locator, InScript):
            weighed = [evidence.IN_SCRIPT]
        elif is_page_wide(self.locator):
            weighed = [evidence.SELECTED]
        else:
            weighed = [evidence.AT_PLACE]
        if self.column is not None:
            weighed.append(evidence.UNDER_HEADER)
        if isinstance(self.locator, InColumn):
            weighed.append(evidence.UNDER_LABEL)
        return weighed

    def _is_sole_text(self, siblings: list[Node], within: int) -> bool:
        if not isinstance(self.locator, AtNode) or self.locator.attribute or self.locator.without:
            return False
        if self.node.tag in BLOCKS or self.node.repeats or self.node.id == within:
            return False
        if any(node.extent for node in siblings):
            return False
        return any(node.repeats for node in self._to_root)

    def has_usual_markup(self, item: Item | None) -> bool:
        """Return whether the item has the place's tag and one of its marks."""
        if not isinstance(self.locator, AtNode) or self.node.header or item is None:
            return True
        if item.tag != self.node.tag:
            return False
        return not self.marks or not self.marks.isdisjoint(self._marks_of(item))

    def has_all_marks(self, item: Item | None) -> bool:
        if not isinstance(self.locator, AtNode) or item is None:
            return True
        return self.marks <= self._marks_of(item)

    def _marks_of(self, item: Item) -> frozenset[str]:
        """Return just the classes, which are quick to get, if they are all that the place has."""
        classes = class_marks(item.get("class") or "")
        return classes if self.marks <= classes else marks_of(item)
