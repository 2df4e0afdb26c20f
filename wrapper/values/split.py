"""Cutting the text under one label into its values."""

import re
from collections.abc import Sequence

from wrapper.page.items import BLOCKS, GROUP, MARK, Item, Run, Text, children, has_blocks, has_word
from wrapper.page.spelling import CJK
from wrapper.page.trees import Element, whole_text
from wrapper.page.visible_text import MORE, NOT_READ, first_text, is_button, is_footnote, is_hidden, text_of
from wrapper.values.form import KINDS

# A slash parts values when it is set off by spaces or stands between CJK words; AC/DC and 2/15 stay.
SEPARATOR = re.compile(rf"\s[/|·•]\s|[｜、；]|\s?／\s?|(?<=[{CJK}])/(?=[{CJK}])")
BRACKETED = re.compile(r"[(（\[【「『《][^()（）\[\]【】「」『』《》]*[)）\]】」』》]")
STRAY = " /|·•,;、，；｜／\u200e\u200f"
SENTENCE_END = re.compile(r"[。！？]|[a-z]{3}[.!?] [A-Z]|[\u3041-\u3096]、.*[\u3041-\u3096]")
MAX_VALUE_CHARS = 120  # a longer piece is prose, in which these signs are punctuation
AND = r"(?:and|und|et|y|e|og|och|en|i|и|&|和|与|與|と|및)"
JOINING = re.compile(rf"[{STRAY}\s]*(?:{AND}\s*)?")  # all that stands between two links of a list
LISTED = re.compile(r"((?:[^,.:;]{1,40}, )+[^,.:;]{1,40}?),? (?:and|und|et|y|og|och|&) ([^,.:;]{1,40})")
BETWEEN_NAMES = re.compile(
    rf",? (?:and|und|et|y|og|och|&) |, (?![JS]r\b|Inc\b|Ltd\b)|，|(?<=[{CJK}]{{2}})[ 和](?=[{CJK}]{{2}})"
)
MAX_LISTED_WORDS = 4  # in each part of "A, B and C"; longer parts are clauses
MAX_LIST_DEPTH = 12


def split_text(text: str, at_every_slash: bool = True) -> list[str]:
    """Without `at_every_slash`, one slash between words is part of a name.

    >>> split_text("2014-06-27(美国/中国大陆) / AC/DC / 1,200")
    ['2014-06-27(美国/中国大陆)', 'AC/DC', '1,200']
    >>> split_text("2 / 5"), split_text("Research / Design", False), split_text("Ann, Bo and Cy")
    (['2 / 5'], ['Research / Design'], ['Ann', 'Bo', 'Cy'])
    """
    if not SEPARATOR.search(text):
        return _listed(value) if (value := trim(text)) else []
    masked = BRACKETED.sub(lambda found: "_" * len(found[0]), text)
    cuts = [0, *(edge for found in SEPARATOR.finditer(masked) for edge in found.span()), len(text)]
    values = [value for start, end in zip(cuts[::2], cuts[1::2]) if (value := trim(text[start:end]))]
    if len(values) == 2 and " / " in masked:
        is_name = ", " in masked or not (at_every_slash or re.search(f"[{CJK}]", masked))
        values = [text] if is_name or values[1].isdecimal() else values
    if len(values) > 1 and (SENTENCE_END.search(masked) or max(map(len, values)) > MAX_VALUE_CHARS):
        values = [text]
    return list(map(trim, values))


def _listed(text: str) -> list[str]:
    found = LISTED.fullmatch(text) if ", " in text else None
    parts = [*found[1].split(", "), found[2]] if found else [text]
    return parts if all(part.count(" ") < MAX_LISTED_WORDS for part in parts) else [text]


def split_names(text: str) -> list[str]:
    """For a text that is known to be a list.

    >>> split_names("Ann Lee and Bo Chen"), split_names("Cy Dunn, Jr.")
    (['Ann Lee', 'Bo Chen'], ['Cy Dunn, Jr.'])
    """
    parts = BETWEEN_NAMES.split(text)
    return parts if all(part and part.count(" ") < MAX_LISTED_WORDS for part in parts) else [text]


def trim(text: str) -> str:
    """Without separators at its ends. An address keeps its slashes."""
    text = text.strip()
    if "://" in text or text[:1] == "/" != text[1:2].replace(" ", "/"):
        return text.strip(STRAY.replace("/", "")).removesuffix(" /").removeprefix("/ ")
    return text.strip(STRAY)


def split_items(items: Sequence[Item], at_every_slash: bool = True, depth: int = 0) -> list[str]:
    """Lines, list items and neighbouring links are values of their own; running text is one."""
    values: list[str] = []
    shown = [item for item in items if not _is_unread(item)]
    without_controls = [item for item in shown if not (isinstance(item, Element) and _is_control(item))]
    for part in _parts(without_controls if depth or any(map(first_text, without_controls)) else shown):
        if part[0].tag == "br":
            continue
        only = part[0] if len(part) == 1 else None
        if isinstance(only, Element) and len(only) and depth < MAX_LIST_DEPTH and not _is_one_value(only):
            inner = split_items(children(only), at_every_slash, depth + 1)
            values += inner or ([] if values or depth else filter(has_word, [text_of(only)]))
        elif isinstance(only, Element) and only.tag == "a":
            values += filter(None, [text_of(only)])
        else:
            values += split_text(text_of(Run(GROUP, part) if only is None else only), at_every_slash)
    return values


def is_prose(text: str) -> bool:
    return (
        len(text) > MAX_VALUE_CHARS
        or bool(SENTENCE_END.search(f"{text} A"))
        and (" " in text or not text.isascii())
    )


def is_listed(items: Sequence[Item]) -> bool:
    """Is most of their text in list items or links?"""
    elements = [item for item in items if isinstance(item, Element)]
    whole = len(text_of(Run(GROUP, list(items))))
    return any(
        2 * sum(len(text_of(inner)) for element in elements for inner in element.iter(tag)) > whole
        for tag in ("li", "a")
    )


def _is_one_value(element: Element) -> bool:
    """A link, or a date whose day and year are links."""
    return not has_blocks(element) and (element.tag == "a" or bool(KINDS["date"].fullmatch(text_of(element))))


def _is_control(element: Element) -> bool:
    if element.tag == "select" or is_footnote(element) or is_button(element):
        return True
    if element.tag != "a":
        return False
    return element.get("href", "").startswith("javascript:") or bool(
        MORE.fullmatch(whole_text(element).strip())
    )


def _parts(items: Sequence[Item]) -> list[list[Item]]:
    if len(items) == 1:
        return [[*items]]
    worded = [item for item in items if item.tag not in (MARK, "br") and not _is_joining(item)]
    is_list = len({item.tag for item in worded}) == 1 and not isinstance(worded[0], Text)
    parts: list[list[Item]] = [[]]
    for index, item in enumerate(items):
        if item.tag in BLOCKS:
            parts += [[item], []]
        elif is_list and _is_joining(item):
            parts.append([])
        else:
            if is_list and index and _are_listed(items[index - 1], item):
                parts.append([])
            parts[-1].append(item)
    return [part for part in parts if part]


def _is_joining(item: Item) -> bool:
    """Is it only a separator or an "and", perhaps in an element of its own?"""
    is_plain = isinstance(item, Text) or (isinstance(item, Element) and item.tag == "span" and not len(item))
    return is_plain and bool(item.text) and bool(JOINING.fullmatch(item.text))  # type: ignore[union-attr, arg-type]


def _are_listed(one: Item, other: Item) -> bool:
    """Two links, or two words marked up alike, with nothing but space between them."""
    if not isinstance(one, Element) or not isinstance(other, Element):
        return False
    classes, others = (set(element.get("class", "").split()) for element in (one, other))
    alike = 2 * len(classes & others) > len(classes | others) or (
        one.get("itemprop") and one.get("itemprop") == other.get("itemprop")
    )
    return (one.tag == "a" or bool(alike)) and bool(has_word(text_of(one)) and has_word(text_of(other)))


def _is_unread(item: Item) -> bool:
    return isinstance(item, Element) and (is_hidden(item) or item.tag in NOT_READ)
