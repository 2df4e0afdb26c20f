"""How alike an item and a place are. Learning and applying weigh the same evidence.

Strongest first: a label, then class, id and semantic attributes ("marks"), then what is inside.
"""

import re
from collections.abc import Container, Iterable, Sequence
from functools import lru_cache
from itertools import filterfalse, islice
from typing import NamedTuple

from wrapper.model.template import Node
from wrapper.page.items import (
    BLOCKS,
    HEADINGS,
    LINE,
    MARK,
    STYLING,
    TEXT,
    UNSEEN,
    Item,
    Run,
    has_word,
    tag_of,
)
from wrapper.page.labels import as_key, as_label
from wrapper.page.trees import Element
from wrapper.page.visible_text import clean, first_text, text_of
from wrapper.values.form import coarse_form

SEMANTIC_ATTRIBUTES = ("itemprop", "property", "name", "data-testid", "data-test", "role", "title")
TITLED_TAGS = frozenset({"div", "span", "li", "p", "td", "dd"})  # on a link or a picture, a title is data
SHAPE_ELEMENTS = 40  # the start of a block tells it from its siblings; the rest only costs time
RICH_SHAPE = 5  # this many shared features are no accident
TEXT_LIKE = STYLING | {TEXT, "span", "a"}  # a value may be plain on one page, bold or a link on the next

FORM_SIGN, TEXT_SIGN = "~", '"'  # what a shape's features start with, if they are no tag or class

SAME_TAG, KINDRED_TAG = 1.0, 0.45
SAME_LABEL, SAME_KEY, SAME_MARKS, SAME_SHAPE = 3.0, 2.0, 2.5, 1.5
OTHER_LABEL, MARKS_LACKING = 0.3, 0.3  # taken off; less than a tag is worth, so that a lone candidate stands
SURE_SIMILARITY = 2.5  # a likeness that needs no support from position

_DIGITS = re.compile(r"\d+")
_LAST_PART = re.compile(r"(?<=.)(?:[-_]+[^-_]*|\d+)$")
_HASH = re.compile(
    r"^\.(?:css|sc|jsx)-|(?<![A-Za-z])[a-z]{0,3}[\d*]+[a-zA-Z]{1,3}[\d*]|^\.(?=.*[a-z])(?!.*[a-z]{4})[A-Za-z]{5,7}$"
)
# Classes that tell an item's position or state, not what it is.
POSITIONAL = re.compile(
    r"(?:(?<![a-z])|(?=[A-Z]))(?i:first|last|odd|even|alt|alternate|active|current|selected|open|on)"
    r"(?:row|item)?(?![a-z])|\d|\*"
)
EMPTY: frozenset[str] = frozenset()


class Sketch(NamedTuple):
    tag: str
    marks: frozenset[str] = EMPTY
    label: str = ""
    keyed: bool = False
    after: str = ""
    shape: frozenset[str] = EMPTY
    marks_optional: bool = True


def sketch_of_place(node: Node) -> Sketch:
    marks, shape = frozenset(node.marks), frozenset(node.shape)
    return Sketch(node.tag, marks, node.label, node.keyed, node.after, shape, node.marks_optional)


@lru_cache(maxsize=8192)
def class_marks(classes: str) -> frozenset[str]:
    """Each class, and a numbered one also without its number: "stars40" is one of the "stars*"."""
    names = classes.split()
    return frozenset([f".{name}" for name in names] + [f".{_DIGITS.sub('*', name)}" for name in names])


def marks_of(item: Item, attributes: Iterable[str] = SEMANTIC_ATTRIBUTES) -> frozenset[str]:
    if not isinstance(item, Element):
        return EMPTY
    marks = [
        f"{name}={value}"
        for name in attributes
        if (value := item.get(name)) and (name != "title" or tooltip_label(item))
    ]
    if identifier := item.get("id"):
        marks += (f"#{identifier}", f"#{_DIGITS.sub('*', identifier)}")
    return class_marks(item.get("class") or "").union(marks)


def tooltip_label(item: Item) -> str:
    """Return the title if it says what the element's text is, as in <span title="Mileage">9,000</span>."""
    title = item.get("title") or ""
    is_label = item.tag in TITLED_TAGS and title and as_key(title) == title and not _DIGITS.search(title)
    text = clean(first_text(item)) if is_label else ""
    return title if text and text not in title and title not in text else ""


@lru_cache(maxsize=8192)
def is_generated(mark: str) -> bool:
    """A class that a build tool made up, and that the next build may change: "sc-1f50b7c-0", "PUxFE"."""
    return mark[0] == "." and bool(_HASH.search(mark))


def names_in(marks: Iterable[str]) -> frozenset[str]:
    """The marks that say what an item is."""
    return frozenset(filterfalse(_is_positional, marks))


_is_positional = lru_cache(maxsize=8192)(POSITIONAL.search)


def structure_in(shape: Iterable[str]) -> frozenset[str]:
    """The tags and classes of a shape, without its texts."""
    return frozenset(feature for feature in shape if feature[0] not in (FORM_SIGN, TEXT_SIGN))


def stem(mark: str) -> str:
    """What "status-open" and "status-sold" share."""
    return _LAST_PART.sub("", mark)


def shape_of(item: Item) -> set[str]:
    """Tags, classes and short texts near the start of an item."""
    if isinstance(item, Run) and item.tag == LINE:
        return {tag_of(part) for part in item.items if isinstance(part, Element)}
    if not isinstance(item, Element) or not len(item):
        text = text_of(item)
        return {f"~{coarse_form(text)}"} if text else set()
    shape: set[str] = set()
    texts = [item.text]
    for inner in islice(item.iterdescendants(), SHAPE_ELEMENTS):
        tag = tag_of(inner)
        texts.append(inner.tail)
        if tag in UNSEEN:
            continue
        texts.append(inner.text)
        if classes := inner.get("class"):
            shape |= class_marks(classes)
        if tag not in STYLING and tag != "tbody":
            shape.add(tag)
    worded = [text for text in texts if text and not text.isspace() and has_word(text)]
    if len(worded) == 1:
        shape.add(f"~{coarse_form(clean(worded[0]))}")
    else:
        shape.update(f'"{label}' for text in worded if (label := as_label(text)))
    return shape


def overlap(one: frozenset[str] | set[str], other: frozenset[str] | set[str]) -> float:
    """Dice's coefficient; two empty sets are alike."""
    return 2 * len(one & other) / (len(one) + len(other)) if one or other else 1.0


def sketch_similarity(item: Sketch, place: Sketch, loose: bool = False) -> float:
    """0 if the item can't be that place. `loose` lets class names be new."""
    same_label = bool(item.label) and item.label == place.label
    if item.after != place.after or (not same_label and (item.keyed or place.keyed)):
        return 0
    shared = item.marks & place.marks
    if item.tag == place.tag:
        score = SAME_TAG
    elif _kindred(item.tag, place.tag) or (shared and item.marks == place.marks):
        score = KINDRED_TAG
    else:
        return 0
    if same_label:
        score += SAME_LABEL
    elif place.label:
        score -= OTHER_LABEL
    if item.after:
        score += SAME_KEY
    alike = overlap(item.shape, place.shape)
    if shared:
        score += SAME_MARKS * overlap(item.marks, place.marks)
    elif item.marks or not place.marks_optional:
        conflict = bool(place.marks) and not place.marks_optional
        vouched = same_label or item.after or (alike > 0.7 and len(item.shape & place.shape) >= RICH_SHAPE)
        if (conflict or item.tag != place.tag) and not (loose or vouched):
            return 0
        score -= MARKS_LACKING
    return max(0, score + SAME_SHAPE * alike)


def _kindred(one: str, other: str) -> bool:
    if one in TEXT_LIKE and other in TEXT_LIKE:
        return TEXT in (one, other) or (one in STYLING and other in STYLING)
    return (one in HEADINGS and other in HEADINGS) or {one, other} in ({"ul", "ol"}, {"td", "th"})


def keys_before(items: Sequence[Item], labels: Sequence[str], keys: Container[str]) -> list[str]:
    """For each item, the key that it is a value of, or "".

    A key reaches to the end of its line or, if its value is a block, over the blocks of that tag.
    """
    found = [""] * len(items)
    key, key_style, value_tag = "", ("", ""), ""
    for index, (item, label) in enumerate(zip(items, labels)):
        tag = tag_of(item)
        if label in keys:
            key, key_style, value_tag = label, (tag, item.get("class") or ""), ""
        elif not key or tag == MARK:
            continue
        elif not value_tag:
            if tag in ("img", "dd") or first_text(
                item
            ):  # an empty <dd> is the value, and ends the key's reach
                found[index], value_tag = key, tag
        elif tag != TEXT and (tag, item.get("class") or "") == key_style:
            key = ""
        elif tag == value_tag or (tag not in BLOCKS and value_tag not in BLOCKS):
            found[index] = key
        else:
            key = ""
    return found
