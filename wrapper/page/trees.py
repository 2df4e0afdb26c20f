"""The elements of a page, and the questions that every stage asks of them."""

from functools import lru_cache
from typing import Any, TypeAlias

from lxml import etree

Element: TypeAlias = etree._Element


@lru_cache(maxsize=1024)
def compiled(xpath: str, smart_strings: bool = True) -> etree.XPath:
    return etree.XPath(
        xpath, namespaces={"re": "http://exslt.org/regular-expressions"}, smart_strings=smart_strings
    )


def select(element: Element, xpath: str, smart_strings: bool = False) -> Any:
    """With `smart_strings`, a text knows whether it is a tail, and an attribute knows its name."""
    return compiled(xpath, smart_strings)(element)


def whole_text(element: Any) -> str:
    """Return its text as the source has it, with what is hidden. That is much quicker than `text_of`."""
    return etree.tostring(element, method="text", encoding="unicode", with_tail=False)


def self_and_ancestors(element: Element) -> tuple[Element, ...]:
    return element, *element.iterancestors()
