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
from wrapper.similarity import overlap
from wrapper.values.form import coarse_form

SEMANTIC_ATTRIBUTES = ("itemprop", "property", "name", "data-testid", "data-test", "role", "title")
TITLED_TAGS = frozenset({"div", "span", "li", "p", "td", "dd"})  # on a link or a picture, a title is data
SHAPE_ELEMENTS = 40  # the start of a block tells it from its siblings; the rest only costs time
RICH_SHAPE = 5  # this many shared features are no accident
TEXT_LIKE = STYLING | {TEXT, "span", "a"}  # a value may be plain on one page, bold or a link on the next

CLASS_SIGN, ID_SIGN = ".", "#"  # what a mark starts with, unless it is an attribute such as "itemprop=name"
ANY_NUMBER = "*"  # stands for the digits in a mark
FORM_SIGN, TEXT_SIGN = "~", '"'  # what a shape's features start with, if they are no tag or class

# What each thing in common adds to the similarity of an item and a place.
SAME_TAG, KINDRED_TAG = 1.0, 0.45
SAME_LABEL, SAME_KEY, SAME_MARKS, SAME_SHAPE = 3.0, 2.0, 2.5, 1.5
OTHER_LABEL, MARKS_LACKING = 0.3, 0.3  # taken off; less than a tag is worth, so that a lone candidate stands
SURE_SIMILARITY = 2.5  # a similarity that needs no support from position
VOUCHING_SHAPE = 0.7  # rich shapes that overlap more than this are one place, whatever their classes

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
    """What an item or a place is compared by. The fields mean what they do in a `Node`."""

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


def is_class(mark: str) -> bool:
    return mark.startswith(CLASS_SIGN)


def is_id(mark: str) -> bool:
    return mark.startswith(ID_SIGN)


def is_text_feature(feature: str) -> bool:
    return feature.startswith(TEXT_SIGN)


@lru_cache(maxsize=8192)
def class_marks(classes: str) -> frozenset[str]:
    """Return each class as a mark, and a numbered one also without its number: ".stars40" and ".stars*"."""
    marks = [CLASS_SIGN + name for name in classes.split()]
    return frozenset(marks + [_DIGITS.sub(ANY_NUMBER, mark) for mark in marks])


def marks_of(item: Item, attributes: Iterable[str] = SEMANTIC_ATTRIBUTES) -> frozenset[str]:
    """Return the classes, the id and the semantic attributes of an item."""
    if not isinstance(item, Element):
        return EMPTY
    marks = []
    for name in attributes:
        value = item.get(name)
        if value and (name != "title" or tooltip_label(item)):
            marks.append(f"{name}={value}")
    if identifier := item.get("id"):
        marks += (ID_SIGN + identifier, ID_SIGN + _DIGITS.sub(ANY_NUMBER, identifier))
    return class_marks(item.get("class") or "").union(marks)


def tooltip_label(item: Item) -> str:
    """Return the title if it says what the element's text is, as in <span title="Mileage">9,000</span>."""
    title = item.get("title")
    if not title or item.tag not in TITLED_TAGS:
        return ""
    if as_key(title) != title or _DIGITS.search(title):
        return ""
    text = clean(first_text(item))
    if text in title or title in text:
        return ""
    return title


@lru_cache(maxsize=8192)
def is_generated(mark: str) -> bool:
    """Return whether a build tool made this class up, so that the next build may change it: ".PUxFE"."""
    return is_class(mark) and bool(_HASH.search(mark))


def names_in(marks: Iterable[str]) -> frozenset[str]:
    """Return the marks that say what an item is, and not where it stands or what state it is in."""
    return frozenset(filterfalse(_is_positional, marks))


_is_positional = lru_cache(maxsize=8192)(POSITIONAL.search)


def structure_in(shape: Iterable[str]) -> frozenset[str]:
    """Return the tags and classes of a shape, without its texts."""
    return frozenset(feature for feature in shape if feature[0] not in (FORM_SIGN, TEXT_SIGN))


def stem(mark: str) -> str:
    """Return a mark without its last part. "status-open" and "status-sold" have the same stem."""
    return _LAST_PART.sub("", mark)


def shape_of(item: Item) -> set[str]:
    """Return the tags, classes and short texts near the start of an item."""
    if isinstance(item, Run) and item.tag == LINE:
        return {tag_of(part) for part in item.items if isinstance(part, Element)}
    if not isinstance(item, Element) or not len(item):
        text = text_of(item)
        return {FORM_SIGN + coarse_form(text)} if text else set()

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

    worded = [text for text in filter(None, texts) if not text.isspace() and has_word(text)]
    if len(worded) == 1:
        shape.add(FORM_SIGN + coarse_form(clean(worded[0])))
    else:
        shape.update(TEXT_SIGN + label for label in map(as_label, worded) if label)
    return shape


def sketch_similarity(item: Sketch, place: Sketch, loose: bool = False) -> float:
    """Return how well an item fits a place, or 0 if it can't stand there. `loose` lets class names be new."""
    has_same_label = bool(item.label) and item.label == place.label
    if item.after != place.after:
        return 0
    if (item.keyed or place.keyed) and not has_same_label:
        return 0
    score = _tag_score(item, place)
    if not score:
        return 0

    if has_same_label:
        score += SAME_LABEL
    elif place.label:
        score -= OTHER_LABEL
    if item.after:
        score += SAME_KEY

    if item.marks & place.marks:
        score += SAME_MARKS * overlap(item.marks, place.marks)
    elif item.marks or not place.marks_optional:
        needs_marks = bool(place.marks) and not place.marks_optional
        is_vouched_for = loose or has_same_label or bool(item.after) or _have_one_rich_shape(item, place)
        if (needs_marks or item.tag != place.tag) and not is_vouched_for:
            return 0
        score -= MARKS_LACKING
    return max(0, score + SAME_SHAPE * overlap(item.shape, place.shape))


def _tag_score(item: Sketch, place: Sketch) -> float:
    if item.tag == place.tag:
        return SAME_TAG
    if _are_kindred(item.tag, place.tag):
        return KINDRED_TAG
    if item.marks and item.marks == place.marks:
        return KINDRED_TAG
    return 0


def _have_one_rich_shape(item: Sketch, place: Sketch) -> bool:
    if len(item.shape & place.shape) < RICH_SHAPE:
        return False
    return overlap(item.shape, place.shape) > VOUCHING_SHAPE


def _are_kindred(one: str, other: str) -> bool:
    """Return whether a site may use either tag for the same thing."""
    tags = {one, other}
    if tags <= TEXT_LIKE:
        return TEXT in tags or tags <= STYLING
    return tags <= HEADINGS or tags in ({"ul", "ol"}, {"td", "th"})


def keys_before(items: Sequence[Item], labels: Sequence[str], keys: Container[str]) -> list[str]:
    """Return for each item the key that it is a value of, or "".

    A key reaches to the end of its line or, if its value is a block, over the blocks of that tag.
    """
    found = [""] * len(items)
    key, key_style, value_tag = "", ("", ""), ""
    for index, (item, label) in enumerate(zip(items, labels)):
        tag = tag_of(item)
        if label in keys:
            key, key_style, value_tag = label, _style_of(item), ""
        elif not key or tag == MARK:
            continue
        elif not value_tag:
            # An empty <dd> is the value too, so that the key does not reach past it.
            if tag in ("img", "dd") or first_text(item):
                found[index], value_tag = key, tag
        elif tag != TEXT and _style_of(item) == key_style:
            key = ""
        elif tag == value_tag or BLOCKS.isdisjoint((tag, value_tag)):
            found[index] = key
        else:
            key = ""
    return found


def _style_of(item: Item) -> tuple[str, str]:
    return tag_of(item), item.get("class") or ""
