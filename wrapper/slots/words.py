"""The words that tell what a slot is: its classes, its icon, its markup, and the texts around it."""

import re
from collections import Counter
from itertools import islice
from typing import NamedTuple

from wrapper.page.class_words import words_in
from wrapper.page.items import Item, holder
from wrapper.page.labels import MAX_LABEL_CHARS, as_key
from wrapper.page.trees import Element
from wrapper.slots.slot import Slot, SlotTable
from wrapper.structure.cues import words_of
from wrapper.structure.outline import Box, Outline, common_box

JUDGED_UNITS = 6
OUTER_LEVELS = 3  # blocks around a value whose classes may still describe it
INNER_ELEMENTS = 6  # inside a value; the first few hold its icon and its parts
NEAR_TEXTS = 8  # a block with more holds other things beside a value and the words that go with it
HEADING_DISTANCE = 3  # texts between a heading and what it stands over
VALUE_CHARS = 60
HINT = re.compile(r"(?:data-[\w-]+|aria-label|title|alt|(?:xlink:)?href)=#?[^\W\d][^\d/:]{2,30}")


class Words(NamedTuple):
    """Each is a text, which may be empty."""

    classes: str = ""  # of its own element, and of the elements that hold nothing else
    icon: str = ""  # the classes and descriptions of the icon before it, and of what is inside it
    outer: str = ""  # the classes of the blocks around it
    before: str = ""  # the constant text before it
    after: str = ""
    heading: str = ""  # the constant heading over it
    values: str = ""  # the words that several of its values have; for a link, its text
    address: str = ""  # the words of its address, or of the link that it lies in
    properties: str = ""  # what the markup calls it or a copy of it


def words_around(table: SlotTable, slot: Slot) -> Words:
    properties = " ".join(word for same in (slot, *slot.copies) for word in words_in(same.markup_name)[-3:])
    placed = [
        (table.units[number].sample.outline, item)
        for number, item in islice(slot.first_items(), JUDGED_UNITS)
    ]
    boxes = [box for outline, item in placed if (box := _box_of(outline, item))]
    if not boxes or slot.source == "markup":
        return Words(values=_usual_words(slot.values), properties=properties)
    (outline, item), box = placed[0], boxes[0]
    classes, outer = _class_words(table, outline, item, box)
    befores, afters, headings = zip(*(_texts_around(outline, item) for outline, item in placed))
    if slot.is_from_the_end:  # its neighbours are other facts, however often one of them recurs
        befores = afters = ("",)
    is_address = slot.source in ("link", "picture")
    texts = [_text_in(outline, item) for outline, item in placed] if is_address else slot.values
    addresses = slot.values if is_address else [outline.link_of(box) for box in boxes]
    return Words(
        " ".join(classes),
        " ".join(_icon_words(outline, item, box)),
        " ".join(outer),
        slot.label or _usual(befores),
        _usual(afters),
        _usual(headings),
        _usual_words(texts),
        _usual_words([" ".join(words_in(address[:200])) for address in addresses], 200),
        properties,
    )


def _box_of(outline: Outline, item: Item) -> Box | None:
    inside = [] if isinstance(item, Element) else outline.inside(item)
    if inside:
        return common_box(outline.stretches[inside[0]].box, inside[-1])
    return outline.boxes.get(holder(item))


def _text_in(outline: Outline, item: Item) -> str:
    return " ".join(outline.stretches[at].text for at in outline.inside(item)[:3])


def _class_words(table: SlotTable, outline: Outline, item: Item, box: Box) -> tuple[list[str], list[str]]:
    """Return the words of the elements that hold just the item, and those of the blocks around them."""
    size = len(outline.inside(item))
    row_size = len(outline.inside(table.units[0].item)) if table.is_list else 0
    classes = [word for inner in _chain_inside(outline, box) for word in inner.names]
    outer: list[str] = []
    levels = 0
    around: Box | None = box
    while around and levels < OUTER_LEVELS:
        if around is box or (around.size <= size and around.size != row_size):
            classes += around.names
        else:
            outer += around.names
            levels += 1
        around = around.parent
    return classes, outer


def _chain_inside(outline: Outline, box: Box) -> list[Box]:
    """Return the elements inside a box that hold all its text."""
    chain = []
    inner = outline.stretches[box.start].box if box.size else None
    while inner and inner is not box:
        if inner.size == box.size:
            chain.append(inner)
        inner = inner.parent
    return chain


def _icon_words(outline: Outline, item: Item, box: Box) -> list[str]:
    size = len(outline.inside(item))
    while box.parent and box.parent.size <= max(size, 1) and box.element.getprevious() is None:
        box = box.parent
    elements = list(islice(box.element.iter(), INNER_ELEMENTS))
    before = outline.boxes.get(previous) if (previous := box.element.getprevious()) is not None else None
    if before and not before.size:
        elements += islice(before.element.iter(), INNER_ELEMENTS)
    words = []
    for element in elements:
        hints = [value for name, value in element.items() if HINT.fullmatch(f"{name}={value}")]
        picture = element.get("src", "").rpartition("/")[2][:30] if size else ""
        words += words_in(" ".join([element.get("class", ""), picture, *hints]))
    return words


def _texts_around(outline: Outline, item: Item) -> tuple[str, str, str]:
    """Return the short text before an item, the one after it, and the heading over it."""
    inside, box = outline.inside(item), _box_of(outline, item)
    if box is None:
        return "", "", ""
    start, end = (inside[0], inside[-1] + 1) if inside else (box.start, box.start)

    def near(at: int) -> str:
        is_near = 0 <= at < len(outline.stretches) and common_box(box, at).size <= NEAR_TEXTS + len(inside)
        return as_key(outline.stretches[at].text[: 2 * MAX_LABEL_CHARS]) if is_near else ""

    heading_end = start + 1 if len(inside) > 1 else start  # a block may start with its own heading
    above = reversed(outline.stretches[max(0, start - HEADING_DISTANCE) : heading_end])
    heading = next((stretch.text for stretch in above if stretch.box.heading > 1), "")
    return near(start - 1), near(end), as_key(heading)


def _usual(texts: tuple[str, ...]) -> str:
    """Return the text that most units have. One unit alone can't show that a text is constant."""
    text, count = Counter(texts).most_common(1)[0]
    return text if count > 1 and 2 * count > len(texts) else ""


def _usual_words(texts: list[str], chars: int = VALUE_CHARS) -> str:
    judged = texts[: 4 * JUDGED_UNITS]
    words = [[word for word in words_of(text[:chars]) if not word.isdigit()] for text in judged]
    counts = Counter(word for in_text in words for word in dict.fromkeys(in_text))
    least = min(len(judged), max(2, len(judged) / 3))
    return " ".join([word for word, count in counts.items() if count >= least][:12])
