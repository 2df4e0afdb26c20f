"""Laying marks on a copy of a page, as attributes that the style sheet and the panel know."""

import re
from collections import defaultdict
from collections.abc import Iterable, Iterator
from itertools import pairwise
from typing import NamedTuple, cast

from lxml import etree

from wrapper.page.items import Item, Text, pieces
from wrapper.page.parse import Document, writable
from wrapper.page.trees import Element
from wrapper.values.split import trim

TABLE_PARTS = ("thead", "tbody", "tfoot", "tr", "td", "th")
# Where marks share an element, a click means the one that comes first here.
KINDS = ("lost", "key", "value", "field", "doubtful", "new", "varies", "record", "content", "optional")


class Mark(NamedTuple):
    item: Item
    names: str  # the words of `data-marks`, by which the panel finds it
    kinds: str  # the words of `data-kind`, by which it is drawn
    shade: int = 2
    side: str = ""  # "before", "after" or "inside" for a gap, which is drawn beside the item
    caption: str = ""  # of a gap


class _Copies:
    """The copy of each element. A value may have been read from the other parser's tree of the same page."""

    def __init__(self, document: Document, copies: dict[Element, Element]) -> None:
        self.document = document
        self.copies = copies

    def of(self, element: Element) -> Element | None:
        if element not in self.copies:  # both parsers keep elements in the order of their start tags
            theirs, ours = (root.iter(str(element.tag)) for root in (_root(element), self.document.root))
            self.copies |= {other: self.copies[copy] for other, copy in zip(theirs, ours)}
        return self.copies.get(element)


def _root(element: Element) -> Element:
    return element.getroottree().getroot()


def lay_marks(marks: Iterable[Mark], document: Document, copied: dict[Element, Element]) -> None:
    """`copied` gives the copy of each of the document's elements. Only the copies change."""
    copies = _Copies(document, copied)
    on_elements: dict[Element, list[Mark]] = defaultdict(list)
    on_texts: dict[tuple[Element, bool], list[Mark]] = defaultdict(list)
    gaps = []
    for mark in marks:
        if mark.side:
            gaps.append(mark)
        for piece in () if mark.side else pieces(mark.item):
            copy = copies.of(piece.owner if isinstance(piece, Text) else piece)
            if copy is not None and isinstance(piece, Text):
                on_texts[copy, piece.is_tail].append(mark._replace(item=piece))
            elif copy is not None:
                on_elements[copy].append(mark)
    for element, element_marks in on_elements.items():
        _set(element, element_marks)
    for mark in gaps:
        _insert_gap(mark, copies)
    for (owner, is_tail), element_marks in on_texts.items():
        _wrap(owner, is_tail, element_marks)


def _set(element: Element, marks: list[Mark]) -> None:
    marks.sort(key=lambda mark: KINDS.index(mark.kinds.split()[0]))
    element.set("data-marks", " ".join(dict.fromkeys(mark.names for mark in marks)))
    element.set("data-kind", " ".join(dict.fromkeys(mark.kinds for mark in marks)))
    element.set("data-shade", str(marks[0].shade))


def _insert_gap(mark: Mark, copies: _Copies) -> None:
    copied = [(one, copies.of(one.owner if isinstance(one, Text) else one)) for one in pieces(mark.item)]
    # A row with no cells, such as a spacer, can't hold the gap.
    usable = [(one, copy) for one, copy in copied if copy is not None and _can_hold_a_gap(copy)]
    if not usable:
        return
    piece, element = usable[-1 if mark.side == "after" else 0]
    gap = etree.Element("span", {"data-caption": writable(mark.caption)})
    _set(gap, [mark])
    if element.tag in TABLE_PARTS:  # a browser would move the gap out of the table
        cells = list(element.iter("td", "th"))
        cells[-1 if mark.side == "after" else 0].append(gap)
    elif mark.side == "inside" or (isinstance(piece, Text) and not piece.is_tail):
        element.insert(0, gap)
    elif mark.side == "after":
        element.addnext(gap)
    else:
        element.addprevious(gap)


def _can_hold_a_gap(element: Element) -> bool:
    return element.tag not in TABLE_PARTS or next(element.iter("td", "th"), None) is not None


def _wrap(owner: Element, is_tail: bool, marks: list[Mark]) -> None:
    """Give each marked stretch of a loose text an element of its own. Stretches may overlap."""
    text = writable((owner.tail if is_tail else owner.text) or "")
    stretches = list(_stretches(text, marks))
    edges = sorted({len(text), *(edge for start, end, _ in stretches for edge in (start, end))})
    made: list[Element] = []
    for start, end in pairwise(edges):
        covering = [mark for first, last, mark in stretches if first <= start and end <= last]
        if covering:
            made.append(etree.Element("span"))
            made[-1].text = text[start:end]
            _set(made[-1], covering)
        else:
            made[-1].tail = text[start:end]
    parent = owner.getparent() if is_tail else owner
    if made and parent is not None:
        setattr(owner, "tail" if is_tail else "text", text[: edges[0]])
        at = parent.index(owner) + 1 if is_tail else 0
        parent[at:at] = made


def _stretches(text: str, marks: list[Mark]) -> Iterator[tuple[int, int, Mark]]:
    """Where a text has the words twice, a label is the one before a colon, and its value comes after it."""
    starts: dict[str, int] = {}
    for mark in sorted(marks, key=lambda mark: mark.kinds != "key"):
        words = re.escape(trim(cast(Text, mark.item).text))
        likeliest = re.compile(rf"{words}(?=\s*[:：])" if mark.kinds == "key" else words)
        found = likeliest.search(text, starts.get(mark.names, 0)) or re.search(words, text)
        if words and found:
            starts[mark.names] = found.end()
            yield found.start(), found.end(), mark
