"""An element's content as a flat list of items, with presentation made transparent."""

import re
from collections.abc import Container, Iterator
from typing import TypeAlias

from wrapper.page.trees import Element

TEXT = "#text"
MARK = "#mark"  # text with no letter or digit, such as a separator
GROUP = "#group"  # siblings that make one record
LINE = "#line"  # the inline items between two line breaks, where each line is a record

UNSEEN = frozenset({"script", "style", "template", "noscript", "link", "base", "iframe", "svg", "rt", "rp"})
# Browsers add <tbody>; lxml takes the void <source>, <track> and <embed> for containers.
TRANSPARENT = frozenset({"tbody", "source", "track", "embed", "picture", "center", "nobr"})
STYLING = frozenset({"font", "b", "strong", "i", "em", "u", "small", "big", "mark", "tt"})
HEADINGS = frozenset({"h1", "h2", "h3", "h4", "h5", "h6"})
BLOCKS = HEADINGS | frozenset(
    """address article aside blockquote body br caption center dd details dialog div dl dt fieldset
    figcaption figure footer form head header hr legend li main menu nav ol option p pre section select
    summary table tbody td tfoot th thead title tr ul""".split()
)
_NOT_PLAIN = UNSEEN | TRANSPARENT | STYLING
MAX_FLATTENED = 200  # unclosed <font>s nest without end; Python's stack does not

has_word = re.compile(r"[^\W_]").search


class Text:
    """Loose text: the `text` of `owner`, or its `tail`."""

    __slots__ = ("is_tail", "owner", "tag", "text")

    def __init__(self, text: str, owner: Element, is_tail: bool) -> None:
        self.tag = TEXT if has_word(text) else MARK
        self.text = text
        self.owner = owner
        self.is_tail = is_tail

    def get(self, _attribute: str) -> None:
        return None


class Run:
    """Neighbours taken as one item: running text with its inline markup, or the parts of a record."""

    __slots__ = ("items", "tag")

    def __init__(self, tag: str, items: "list[Item]") -> None:
        self.tag = tag
        self.items = items

    def get(self, _attribute: str) -> None:
        return None


Item: TypeAlias = Element | Text | Run


def tag_of(item: Item) -> str:
    return item.tag  # type: ignore[return-value]  # only comments, which parsing removes, have other tags


def children(item: Item) -> list[Item]:
    if not isinstance(item, Element):
        return item.items if isinstance(item, Run) else [item]
    items: list[Item] = []
    _collect(item, items, 0)
    while len(items) == 1 and (only := items[0]).tag in STYLING and not only.get("class"):
        assert isinstance(only, Element)
        items = []
        _collect(only, items, 0)
    return items


def _collect(element: Element, items: list[Item], depth: int) -> None:
    text = element.text
    if text and not text.isspace():
        items.append(Text(text, element, False))
    for child in element[:]:  # a slice takes half the time of lxml's iterator
        tag = child.tag
        if tag not in _NOT_PLAIN:
            items.append(child)
        elif tag not in UNSEEN:
            if depth < MAX_FLATTENED and (tag in TRANSPARENT or _only_wraps(child)):
                _collect(child, items, depth + 1)
            else:
                items.append(child)
        text = child.tail
        if text and not text.isspace():
            items.append(Text(text, child, True))


def has_blocks(element: Element) -> bool:
    # To be given this many tags takes lxml longer than to go through a small element.
    return len(element) > 0 and any(inner.tag in BLOCKS for inner in element.iterdescendants())


def _only_wraps(styling: Element) -> bool:
    """Is it laid over other elements or over lines, rather than over a phrase of its own?"""
    if not len(styling) or styling.get("class"):
        return False
    has_phrase = has_word(styling.text or "")
    for child in styling[:]:
        if child.tag in BLOCKS:
            return True
        has_phrase = has_phrase or has_word(child.tail or "")
    return not has_phrase


def join_running_text(items: list[Item], inline: Container[str]) -> list[Item]:
    """Make one item of each stretch of text and `inline` elements."""
    joined: list[Item] = []
    run: Run | None = None
    for item in items:
        tag = item.tag
        if tag == TEXT or tag in inline or (tag == MARK and run):
            if run is None:
                joined.append(run := Run(TEXT, []))
            run.items.append(item)
        else:
            joined.append(item)
            run = None
    return joined


def join_lines(items: list[Item], breaks: int) -> list[Item]:
    """Make one item of each stretch of inline items that ends at so many <br> in a row, or at a block."""
    joined: list[Item] = []
    line: list[Item] = []
    for item in [*items, None]:
        if item is not None and (item.tag == "br" or item.tag not in BLOCKS):
            if line or item.tag != "br":
                line.append(item)
            if len(line) <= breaks or any(part.tag != "br" for part in line[-breaks:]):
                continue
        while line and line[-1].tag == "br":
            line.pop()
        if any(part.tag != MARK for part in line):
            joined.append(Run(LINE, line))
        joined += [] if item is None or item.tag == "br" else [item]
        line = []
    return joined


def pieces(item: Item) -> Iterator[Element | Text]:
    """The elements and loose texts that an item stands for."""
    if isinstance(item, Run):
        for part in item.items:
            yield from pieces(part)
    else:
        yield item


def spot(item: Item) -> object:
    """The same for two items that stand for the same part of the page."""
    if isinstance(item, Element):
        return item
    return (item.owner, item.is_tail) if isinstance(item, Text) else tuple(map(spot, item.items))


def holder(item: Item) -> Element:
    """The item itself if it is an element; otherwise the element that it lies in."""
    first = next(pieces(item))
    if isinstance(first, Text):
        element, outside = first.owner, first.is_tail
    else:
        element, outside = first, first is not item
    parent = element.getparent()
    return parent if outside and parent is not None else element
