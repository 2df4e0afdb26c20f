"""Cutting the text under one label into its values."""

import re
from collections.abc import Sequence

from wrapper.page.items import BLOCKS, GROUP, MARK, Item, Run, Text, children, has_word
from wrapper.page.parse import Element
from wrapper.page.spelling import CJK
from wrapper.page.visible_text import is_hidden, text_of

# A slash parts values when it is set off by spaces or stands between CJK words; AC/DC and 2/15 stay.
SEPARATOR = re.compile(rf"\s[/|·•]\s|[｜、；]|\s?／\s?|(?<=[{CJK}])/(?=[{CJK}])")
BRACKETED = re.compile(r"[(（\[【「『《][^()（）\[\]【】「」『』《》]*[)）\]】」』》]")
STRAY = " /|·•,;、，；｜／"
SENTENCE_END = re.compile(r"[。！？]|[a-z]{3}[.!?] [A-Z]|[\u3041-\u3096]、.*[\u3041-\u3096]")
MAX_VALUE_CHARS = 120  # a longer piece is prose, in which these signs are punctuation
BUTTON_CLASS = re.compile(r"(?i)(?<![a-z])(?:btn|button|follow)(?![a-z])")
MAX_LIST_DEPTH = 12


def split_text(text: str) -> list[str]:
    """
    >>> split_text("2014-06-27(美国/中国大陆) / AC/DC / 1,200")
    ['2014-06-27(美国/中国大陆)', 'AC/DC', '1,200']
    """
    if not SEPARATOR.search(text):
        return [value] if (value := trim(text)) else []
    masked = BRACKETED.sub(lambda found: "_" * len(found[0]), text)
    cuts = [0, *(edge for found in SEPARATOR.finditer(masked) for edge in found.span()), len(text)]
    values = [text[start:end] for start, end in zip(cuts[::2], cuts[1::2])]
    if len(values) > 1 and (SENTENCE_END.search(masked) or max(map(len, values)) > MAX_VALUE_CHARS):
        values = [text]
    return [value for value in map(trim, values) if value]


def trim(text: str) -> str:
    """Without separators at its ends. An address keeps its slashes."""
    text = text.strip()
    if "://" in text or text[:1] == "/" != text[1:2].replace(" ", "/"):
        return text.strip(STRAY.replace("/", "")).removesuffix(" /").removeprefix("/ ")
    return text.strip(STRAY)


def split_items(items: Sequence[Item], depth: int = 0) -> list[str]:
    """Lines, list items and neighbouring links are values of their own; running text is one."""
    values: list[str] = []
    for part in _parts([item for item in items if not (isinstance(item, Element) and _is_control(item))]):
        if part[0].tag == "br":
            continue
        only = part[0] if len(part) == 1 else None
        if isinstance(only, Element) and len(only) and depth < MAX_LIST_DEPTH:
            values += split_items(children(only), depth + 1)
        elif isinstance(only, Element) and only.tag == "a":
            values += filter(None, [text_of(only)])
        else:
            values += split_text(text_of(Run(GROUP, part) if only is None else only))
    return values


def _is_control(element: Element) -> bool:
    tag = element.tag
    is_scripted = tag == "a" and element.get("href", "").startswith("javascript:")
    return is_scripted or tag in ("button", "select") or is_hidden(element) or _is_styled_as_button(element)


def _is_styled_as_button(element: Element) -> bool:
    """Tags and genres are often drawn as buttons too, but they stand alone or lead to a page."""
    is_called = bool(BUTTON_CLASS.search(f"{element.get('class', '')} {element.get('role', '')}"))
    return is_called and element.get("href", "#") == "#" and element.getprevious() is not None


def _parts(items: Sequence[Item]) -> list[list[Item]]:
    if len(items) == 1:
        return [[*items]]
    worded = [item for item in items if item.tag != MARK and item.tag != "br"]
    is_list = len({item.tag for item in worded}) == 1 and not isinstance(worded[0], Text)
    parts: list[list[Item]] = [[]]
    for index, item in enumerate(items):
        if item.tag in BLOCKS:
            parts += [[item], []]
        elif is_list and isinstance(item, Text) and not trim(item.text):
            parts.append([])
        else:
            if is_list and index and _are_listed(items[index - 1], item):
                parts.append([])
            parts[-1].append(item)
    return [part for part in parts if part]


def _are_listed(one: Item, other: Item) -> bool:
    """Two links, or two words marked up alike, with nothing but space between them."""
    if not isinstance(one, Element) or not isinstance(other, Element):
        return False
    alike = one.get("class") == other.get("class") and (one.get("class") or one.get("itemprop"))
    return (one.tag == "a" or bool(alike)) and bool(has_word(text_of(one)) and has_word(text_of(other)))
