"""The places of some units: what the template has aligned, and what one selector reaches in each."""

from collections import defaultdict
from collections.abc import Collection, Container, Iterable, Iterator, Sequence
from dataclasses import dataclass, field
from functools import cached_property
from itertools import chain

from wrapper.model.locators import AtNode, BySelector
from wrapper.model.template import ROW_HEADING, TABLES, Node
from wrapper.page.items import GROUP, LINE, Item, holder, pieces, spot
from wrapper.page.labels import as_key
from wrapper.page.trees import Element
from wrapper.slots.selectors import Index, Selector, as_xpath
from wrapper.slots.slot import SlotTable
from wrapper.structure.outline import Box, Outline
from wrapper.structure.subject import UNLIKELY
from wrapper.structure.subject_features import Parts
from wrapper.template.samples import Sample

MAX_ITEMS = 200  # at one place of one unit; more are the rows of a list, and no value of a column
WORDLESS_DATA = ("style", "title", "aria-label", "content")  # where an element with no text may hold data
MAX_SELECTORS = 5  # of one place; the others count more positions or take more steps
LABEL_SHARE = 0.1  # of the units have a text that may be a label; an optional fact is in few rows


@dataclass(eq=False)
class Place:
    items: Sequence[Sequence[Item]]  # by unit
    nodes: list[Node] = field(default_factory=list)
    selectors: list[tuple[Node, Selector]] = field(default_factory=list)  # each with the place it starts at

    @property
    def node(self) -> Node | None:
        return next(iter(self.nodes), None)

    @property
    def is_by_position(self) -> bool:
        return self.node is None and all(_counts(selector) for _, selector in self.selectors)

    def locators(self) -> list[AtNode | BySelector]:
        """Return the best selector and the place of the template, as far as it has them."""
        locators: list[AtNode | BySelector] = [AtNode(self.node.id)] if self.node else []
        if not self.selectors or (self.node and self.node.header):
            return locators
        start, selector = min(self.selectors, key=_rank)
        if locators and (_counts(selector) or selector[0].axis == "top"):
            return locators
        return [*locators, BySelector(start.id, *as_xpath(selector))]

    def all_locators(self) -> list[AtNode | BySelector]:
        """Return its places of the template and its best few selectors, for a judge to choose among."""
        selectors = sorted(self.selectors, key=_rank)[:MAX_SELECTORS]
        return [
            *(AtNode(node.id) for node in self.nodes),
            *(BySelector(start.id, *as_xpath(selector)) for start, selector in selectors),
        ]


def _rank(way: tuple[Node, Selector]) -> tuple[bool, int]:
    return _counts(way[1]), len(way[1])


def _counts(selector: Selector) -> bool:
    return any(step.position for step in selector)


class Places:
    """Finds the places of one table. Each set of items stands once, with all the ways to it."""

    def __init__(self, table: SlotTable) -> None:
        self.table = table

    def with_data(self) -> list[Place]:
        """Return all the places that hold more than template."""
        wanted = {box for sample in self.table.samples for box in _boxes_with_data(self.table, sample)}
        places = self._places(_aligned_nodes(self.table), wanted, wanted)
        return [place for place in places if max(map(len, place.items)) <= MAX_ITEMS]

    def at(self, elements: Collection[Element]) -> list[Place]:
        """Return the places of these elements, and of the loose texts in them."""
        nodes = dict.fromkeys(node for element in elements for node in self.nodes_at(element))
        ends = {box for element in elements if (box := self._box_of(element))}
        ancestors = [element for end in ends for element in end.element.iterancestors()]
        around = set(filter(None, map(self._box_of, ancestors)))
        return self._places(nodes, ends | around, ends)

    def nodes_at(self, element: Element) -> Sequence[Node]:
        """Return the template's places that have the element, or a loose text in it."""
        return self._nodes_by_element.get(element, ())

    def _box_of(self, element: Element) -> Box | None:
        return self._outlines[element.getroottree().getroot()].boxes.get(element)

    @cached_property
    def _outlines(self) -> dict[Element, Outline]:
        return {sample.document.root: sample.outline for sample in self.table.samples}

    @cached_property
    def _nodes_by_element(self) -> dict[Element, list[Node]]:
        nodes = defaultdict(list)
        for node in (node for node in self.table.node.walk() if node.tag not in ("html", *TABLES)):
            items = (item for unit in self.table.units for item in unit.scope.at(node.id))
            for element in {holder(piece) for item in items for piece in pieces(item)}:
                nodes[element].append(node)
        return dict(nodes)

    @cached_property
    def _indexes(self) -> list[tuple[Node, list[Index]]]:
        """For each place that selectors start at, an index of each unit. A data table's cells are apart."""
        table, labels = self.table, _possible_labels(self.table)
        cells = [column for column in table.columns if column.header != ROW_HEADING]
        indexes = []
        for start in cells or [table.node]:
            tops = [unit.scope.at(start.id) if table.columns else [unit.item] for unit in table.units]
            indexes.append(
                (start, [Index(unit.sample.outline, top, labels) for unit, top in zip(table.units, tops)])
            )
        return indexes

    def _places(self, nodes: Iterable[Node], wanted: set[Box], ends: set[Box]) -> list[Place]:
        """`ends` are the boxes to reach, and `wanted` has those around them too."""
        places: dict[object, Place] = {}

        def place_with(items: Sequence[Sequence[Item]]) -> Place:
            key = tuple([tuple(map(spot, in_unit)) for in_unit in items])
            return places.setdefault(key, Place(items))

        for node in nodes:
            place_with([unit.scope.at(node.id) for unit in self.table.units]).nodes.append(node)
        body = [child for child in self.table.node.children if child.tag == "body"]
        for start, indexes in self._indexes:
            for selector in dict.fromkeys(one for index in indexes for one in index.selectors(wanted, ends)):
                # A path from the top of a page starts at its body. Other selectors search the whole page.
                origin = body[0] if body and selector[0].axis != "anywhere" else start
                place_with([index.select(selector) for index in indexes]).selectors.append((origin, selector))
        return [place for place in places.values() if any(place.items)]


def _aligned_nodes(table: SlotTable) -> Iterator[Node]:
    if table.is_list:
        tops = table.node.children if table.node.tag in (GROUP, LINE) else [table.node]
    else:
        tops = [top for top in table.node.children if top.tag not in ("head", *TABLES)]
    whole = [top for top in tops if top.header == ROW_HEADING]  # its parts are no columns
    inner = (node for top in tops if top not in whole for node in top.walk())
    return chain(whole, (node for node in inner if node.tag != "body"))


def _possible_labels(table: SlotTable) -> frozenset[str]:
    least = max(2, LABEL_SHARE * len(table.units))
    return frozenset(text for text, count in table.text_counts.items() if count >= least and as_key(text))


def _boxes_with_data(table: SlotTable, sample: Sample) -> set[Box]:
    """Return the elements that hold more than template: what all the other samples have, far from data."""
    boxes, parts = sample.outline.boxes.values(), sample.subject.parts
    if table.is_list:
        return set(boxes)
    others = [other.outline.view(Parts).said for other in sample.others]
    with_data = []
    for box, text, likelihood in zip(parts.boxes, parts.texts, sample.subject.likelihoods):
        if likelihood >= UNLIKELY or not _is_said_by_all(text, others):
            with_data.append(box)
    addresses = [{link.get("href") for link in other.document.body.iter("a")} for other in sample.others]
    for box in boxes:
        is_own_link = box.tag == "a" and not all(box.element.get("href") in known for known in addresses)
        may_show_data = box.tag == "select" or any(map(box.element.get, WORDLESS_DATA))
        if is_own_link or (may_show_data and not box.size):
            with_data.append(box)
    wanted: set[Box] = set()
    for inner in with_data:
        outer: Box | None = inner
        while outer and outer not in wanted:
            wanted.add(outer)
            outer = outer.parent
    return wanted


def _is_said_by_all(text: str, pages: Sequence[Container[str]]) -> bool:
    return bool(pages) and all(text in texts for texts in pages)
