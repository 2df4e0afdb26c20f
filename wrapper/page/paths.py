"""The XPath that leads from a page's root to one of its parts, by position."""

import re
from collections import Counter
from collections.abc import Iterator

from wrapper.page.items import Item, Text, holder, pieces
from wrapper.page.trees import Element
from wrapper.page.visible_text import LAZY_SOURCES

PLAIN_NAME = re.compile(r"[A-Za-z][\w-]*", re.A)  # XPath would read the "o" of <o:p> as a namespace


class PathWriter:
    """Numbers the children of each element once, so that the paths of a long list take linear time."""

    def __init__(self) -> None:
        self._steps: dict[Element, str] = {}

    def of_element(self, element: Element) -> str:
        return "".join(map(self._step, reversed([element, *element.iterancestors()])))

    def of(self, item: Item, attribute: str = "") -> Iterator[str]:
        for piece in pieces(item):
            if not isinstance(piece, Text):
                names = [*LAZY_SOURCES, "src", "srcset"] if attribute == "src" else [attribute]
                name = next((name for name in names if name and piece.get(name)), "")
                yield f"{self.of_element(piece)}/@{name}" if name else self.of_element(piece)
            elif piece.is_tail:
                yield f"{self.of_element(piece.owner)}/following-sibling::text()[1]"
            else:
                path = self.of_element(holder(piece))
                yield f"{path}/text()[1]" if piece.text in (piece.owner.text or "") else path

    def _step(self, element: Element) -> str:
        if element not in self._steps:
            parent, seen = element.getparent(), Counter[str]()
            for position, child in enumerate([element] if parent is None else parent, 1):
                seen[tag := str(child.tag)] += 1
                self._steps[child] = (
                    f"/{tag}[{seen[tag]}]" if PLAIN_NAME.fullmatch(tag) else f"/*[{position}]"
                )
        return self._steps[element]
