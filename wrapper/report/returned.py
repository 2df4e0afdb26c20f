"""Telling whether a part of a page has anything to do with a returned value."""

from wrapper.page.items import Item, holder, pieces, spot
from wrapper.page.trees import Element
from wrapper.report.panel import Panel


class Returned:
    """The parts of one page that values were read from."""

    def __init__(self, panel: Panel, page: int) -> None:
        items = [item for entry in panel.entries if entry.kind != "list" for item in entry.items(page)]
        pairs = (pair.chosen for pair in panel.readings[page].pairs.values() if pair.chosen)
        items += [pair.label for pair in pairs if pair.label is not None]
        parts = [piece for item in items for piece in pieces(item)]
        self.spots = set(map(spot, parts))
        self.around = {outer for part in parts for outer in (holder(part), *holder(part).iterancestors())}

    def overlaps(self, item: Item) -> bool:
        return any(
            (isinstance(part, Element) and part in self.around)
            or not self.spots.isdisjoint([spot(part), holder(part), *holder(part).iterancestors()])
            for part in pieces(item)
        )
