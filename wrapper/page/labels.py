"""What a label is. Matching, pairs, names and teaching all spell and recognise labels through this module."""

import re
from functools import lru_cache

from wrapper.page.items import Item, Text, has_word
from wrapper.page.spelling import CJK
from wrapper.page.trees import Element
from wrapper.page.visible_text import clean, first_text

MAX_LABEL_CHARS = 48  # longer text is a sentence
MAX_KEY_WORDS = 7
TERMS = ("th", "dt")  # the tags that declare a label
LABEL_TAGS = frozenset({"dt", "th", "label", "legend"})
COLON = re.compile(r"：|:(?!//)(?:(?<!\d:)|(?!\d))")  # not the one in 09:50 or https://
PADDING = re.compile(rf"(?<=[{CJK}]) (?=[{CJK}])")
NOT_IN_A_KEY = re.compile(r"[。，！!“”\"«»=@{}<>]|[a-z]{3}[.,;] |://")

has_letter = re.compile(r"[^\W\d_]").search


def spelled_as_label(text: str) -> str:
    """The text without its colon and padding, or "" if it is too long or has no letter.

    >>> spelled_as_label(" 本　社： "), spelled_as_label("· Price:"), spelled_as_label("1,200")
    ('本社', 'Price', '')
    """
    return _remembered(text) if len(text) <= 4 * MAX_LABEL_CHARS else _spelled(text)


def _spelled(text: str) -> str:
    text = PADDING.sub("", clean(text)).strip(" :：·•|/-–*,;")
    return text if len(text) <= MAX_LABEL_CHARS and has_letter(text) else ""


_remembered = lru_cache(maxsize=8192)(_spelled)  # a template's texts come on every page


def as_label(text: str) -> str:
    """What a text starts with, up to its first colon, if that could be a label."""
    return spelled_as_label(COLON.split(text, 1)[0] if ":" in text or "：" in text else text)


def as_key(text: str) -> str:
    """The whole text as a label, unless it reads as a sentence."""
    label = spelled_as_label(text)
    return "" if label.count(" ") >= MAX_KEY_WORDS or NOT_IN_A_KEY.search(label) else label


def label_of(item: Item) -> str:
    return as_label(first_text(item))


def is_same_label(one: str, other: str) -> bool:
    """Sites write "Author", "Authors" or "Author(s)" by the number of values."""
    return one == other or singular(one) == singular(other)


def singular(label: str) -> str:
    return label.casefold().removesuffix("(s)").removesuffix("s")


def ends_in_colon(text: str) -> bool:
    return text.rstrip().endswith((":", "："))


def is_declared_label(text: Text) -> bool:
    """Does the page say that this text is a label, by a colon after it or by the element around it?"""
    if ends_in_colon(text.text):
        return True
    element: Element | None = None if text.is_tail else text.owner
    while element is not None and element.tag not in LABEL_TAGS:
        if (tail := (element.tail or "").lstrip()) or element.getnext() is not None:
            return tail.startswith((":", "："))
        parent = element.getparent()
        is_alone = parent is not None and len(parent) == 1 and not has_word(parent.text or "")
        element = parent if is_alone else None
    return element is not None
