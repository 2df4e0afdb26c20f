"""The slots around some elements. Teaching by example needs only these, and all of a page's would be slow."""

from collections import defaultdict
from collections.abc import Collection, Iterable, Iterator, Sequence
from itertools import islice
from typing import NamedTuple

from msgspec.structs import replace

from wrapper.extract.locate import locate, read_items
from wrapper.model.locators import BySelector, Locator, UnderLabel, heading_over
from wrapper.page.items import Item
from wrapper.page.paths import PLAIN_NAME
from wrapper.page.trees import Element
from wrapper.slots.places import Places
from wrapper.slots.slot import Slot, SlotTable
from wrapper.structure.pairs import Pair
from wrapper.structure.row_proposals import kind_of
from wrapper.template.samples import Sample

LIST_LEVELS = 3  # blocks around a value, of which one may hold the rest of its list
LABEL_LEVELS = 4  # places around a value, in which its label may be looked for
MAX_PAIR_BLOCK = 150  # elements; reading a larger block for one label would slow every page


class ValuePosition(NamedTuple):
    """Where a value stands."""

    sample: Sample
    element: Element
    attribute: str = ""


class SlotsAround:
    """Each slot has all the ways to its items as its locators, for the judge of examples to choose among."""

    def __init__(self, table: SlotTable) -> None:
        self.table, self.places = table, Places(table)

    def at(self, spots: Collection[ValuePosition], many: bool) -> Iterator[Slot]:
        elements: defaultdict[str, list[Element]] = defaultdict(list)
        for spot in spots:
            elements[spot.attribute] += [spot.element] if spot.attribute else self._holders(spot, many)
        for attribute, element in elements.items():
            for place in self.places.at(element):
                ways: list[Locator] = [replace(way, attribute=attribute) for way in place.all_locators()]
                documents = (unit.sample.document for unit in self.table.units)
                found = [read_items(items, ways[0], page) for items, page in zip(place.items, documents)]
                yield Slot("attribute" if attribute else "text", ways, found, items=place.items)
        others = (way for spot in spots for way in (*self._under_label(spot), *self._unlisted(spot)))
        yield from self._slots_of(others)

    def over_rows(self, spots: Iterable[ValuePosition]) -> Iterator[Slot]:
        """Yield the slots in which these elements outside the rows are the headings of their groups."""
        boxes = (
            spot.sample.outline.boxes.get(element)
            for spot in spots
            for element in (spot.element, *islice(spot.element.iterancestors(), 2))
        )
        return self._slots_of(heading_over(self.table.node.id, *kind_of(box)) for box in boxes if box)

    def _slots_of(self, locators: Iterable[Locator]) -> Iterator[Slot]:
        for locator in {repr(locator): locator for locator in locators}.values():
            found = [locate(locator, unit.scope, unit.sample.document) for unit in self.table.units]
            yield Slot("text", [locator], found)

    def _holders(self, spot: ValuePosition, many: bool) -> list[Element]:
        """Return the element and its ancestors: up to its place, and while they add no text but its list."""
        boxes = spot.sample.outline.boxes
        holders = [spot.element]
        growths = 0
        for outer in spot.element.iterancestors():
            inner = holders[-1]
            if outer in boxes and (inner not in boxes or boxes[outer].size > boxes[inner].size):
                growths += 1
            is_placed = any(map(self.places.nodes_at, holders))
            if outer.tag in ("head", "html") or (is_placed and growths > (LIST_LEVELS if many else 0)):
                break
            holders.append(outer)
        return holders

    def _under_label(self, spot: ValuePosition) -> Iterator[Locator]:
        pairs = [] if spot.attribute else spot.sample.pairs_over(spot.element)
        around = (spot.element, *spot.element.iterancestors()) if pairs else ()
        blocks = (node for outer in around for node in self.places.nodes_at(outer) if node.tag[0] != "#")
        for node in islice(blocks, LABEL_LEVELS):
            for unit in (unit for unit in self.table.units if unit.sample is spot.sample):
                items = unit.scope.at(node.id)
                yield from (
                    UnderLabel(node.id, pair.key) for pair in pairs if _has_just(spot.sample, items, pair)
                )

    def _unlisted(self, spot: ValuePosition) -> Iterator[Locator]:
        """Selectors reach only what is in the outline, which lacks a <meta>, an <option> and their like."""
        element, tag = spot.element, str(spot.element.tag)
        if element in spot.sample.outline.boxes or not PLAIN_NAME.fullmatch(tag):
            return
        for node in islice(
            (node for outer in element.iterancestors() for node in self.places.nodes_at(outer)), 1
        ):
            yield BySelector(node.id, f".//{tag}", attribute=spot.attribute)


def _has_just(sample: Sample, block: Sequence[Item], pair: Pair) -> bool:
    """Return whether the block is small, and this is the only pair with its label there."""
    elements = [item for item in block if isinstance(item, Element)]
    if sum(sample.sizes[element] for element in elements) > MAX_PAIR_BLOCK:
        return False
    return [other for item in elements for other in sample.pairs_over(item) if other.key == pair.key] == [
        pair
    ]
