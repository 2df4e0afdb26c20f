"""The two kinds of element that a page may be read in, and the few steps in which they differ.

Learning and every doubtful page use lxml's tree. A wrapper's plan runs the same code on turbohtml's, which
is built in a third of the time.
"""

from collections.abc import Iterator
from functools import lru_cache
from typing import TYPE_CHECKING, Any, TypeAlias

from lxml import etree
from turbohtml import Element as QuickNode
from turbohtml.etree import ElementView, tostring

if TYPE_CHECKING:
    Element: TypeAlias = etree._Element
else:
    Element = etree._Element | ElementView


@lru_cache(maxsize=1024)
def compiled(xpath: str, smart_strings: bool = True) -> etree.XPath:
    return etree.XPath(
        xpath, namespaces={"re": "http://exslt.org/regular-expressions"}, smart_strings=smart_strings
    )


def select(element: Any, xpath: str, smart_strings: bool = False) -> Any:
    """With `smart_strings`, a text knows whether it is a tail, and an attribute knows its name."""
    if type(element) is not ElementView:
        return compiled(xpath, smart_strings)(element)
    found = element.node.xpath(xpath, smart_strings=smart_strings)
    return (
        [ElementView(each) if isinstance(each, QuickNode) else each for each in found]
        if isinstance(found, list)
        else found
    )


def owner_of(text: Any) -> Any:
    """Return the element whose text or tail an XPath has selected."""
    owner = text.getparent()
    return ElementView(owner) if isinstance(owner, QuickNode) else owner


def whole_text(element: Any) -> str:
    """As it stands in the source, with what is hidden. It is many times quicker to get than `text_of`."""
    if type(element) is ElementView:
        return tostring(element, "unicode", "text", with_tail=False)
    return etree.tostring(element, method="text", encoding="unicode", with_tail=False)


class Walk:
    """Each element's start and end, as lxml's `iterwalk` gives them."""

    def __init__(self, root: Any) -> None:
        self._pending = [("start", root)]
        self._opened: Any = None

    def __iter__(self) -> Iterator[tuple[str, Element]]:
        pending = self._pending
        while pending:
            event, element = step = pending.pop()
            self._opened = element
            yield step
            if event == "start":
                pending.append(("end", element))
                if self._opened is not None and len(element):
                    pending += [("start", child) for child in element[::-1]]

    def skip_subtree(self) -> None:
        self._opened = None


def walk_of(root: Any) -> Any:
    return Walk(root) if type(root) is ElementView else etree.iterwalk(root, events=("start", "end"))
