"""The texts of a page that could be labels. They are proposed freely, and a fitted model scores them."""

import re
from collections.abc import Iterator
from dataclasses import dataclass
from functools import lru_cache

from wrapper.page.items import BLOCKS, Item, Text, has_word
from wrapper.page.labels import COLON, MAX_LABEL_CHARS, spelled_as_label
from wrapper.page.spelling import CJK
from wrapper.page.trees import Element, select
from wrapper.page.visible_text import DIGIT, clean, is_button, text_of
from wrapper.structure.outline import Box, Outline, common_box
from wrapper.values.form import shared_kind

WHOLE, LEADING, INNER, JOINED, ICON, CAPTION = range(6)  # how a label stands in the page's texts
MAX_JOINED = 4  # texts in one label, as in "Area (m<sup>2</sup>)"
MAX_INNER_WORDS = 4  # of a label in the middle of a text, where no sign shows its start
MAX_FIGURE_CHARS = 16
MAX_CLIMB = 4  # elements around a label that hold nothing else
ICON_TAGS = frozenset({"img", "svg", "i", "span", "abbr"})
BEFORE_A_LABEL = re.compile(r"\s[/|·•▪]\s|[,;，；｜|。]|\s\s|[\u3000\n]|\.\s")
IN_A_REMARK = re.compile(r"\w ?[(（][^()（）]*$")  # as the colon in "2s (Group: 2s)" is
ENDS_IN_SEPARATOR = re.compile(r"[/|·•▪,;，；｜\u3000\n]\s*$|\s\s$")
WORD_START = re.compile(r"(?<=\s)\S")
PADDED_LABEL = re.compile(rf"(?<![{CJK}])(?:[{CJK}]\s+)+[{CJK}]\s*$")
NO_DIGITS = str.maketrans("", "", "0123456789")


@dataclass(slots=True, eq=False)
class Label:
    """A proposal. It covers the stretches from `first` up to `after`, or a part of the first."""

    key: str
    kind: int
    box: Box  # the innermost that holds it
    first: int
    after: int  # the stretch in which its value would start
    has_colon: bool
    start: int = 0  # where it starts in the first stretch's text
    rest: int = 0  # where that text goes on after the colon, if it does
    style: str = ""
    after_separator: bool = False
    likelihood: float = 0
    is_raised: bool = False  # it is likely only because of the labels around it, or those of the samples
    peers: object = None  # the same for the proposals of one style in one block

    @property
    def is_cut(self) -> bool:
        """Does its value start in the same text?"""
        return self.after == self.first and self.kind != ICON

    @property
    def kin(self) -> str:
        """Its style, whether or not a value follows in the same text."""
        return self.style.rstrip("/").replace(":even", "") + ":" if self.has_colon else self.style

    def item(self, outline: Outline) -> Item:
        if self.kind in (JOINED, ICON, CAPTION):
            return self.box.element
        text = outline.stretches[self.first].item
        is_all = self.kind == WHOLE and self.box.size == 1 and self.box is not outline.top
        return (
            self.box.element
            if is_all
            else Text(text.text[self.start : self.rest or None], text.owner, text.is_tail)
        )


class Texts:
    """The stretches that a reader sees, and how each is marked up."""

    def __init__(self, outline: Outline) -> None:
        self.outline = outline
        self.stretches = outline.stretches
        hides = not outline.top.is_in("hidden")
        self.is_shown = [not (hides and each.box.is_in("hidden")) for each in self.stretches]
        self._turns: dict[Element, int] = {}
        self._styles: dict[int, str] = {}

    def shown_from(self, at: int, step: int = 1) -> int | None:
        while 0 <= at < len(self.stretches):
            if self.is_shown[at]:
                return at
            at += step
        return None

    def value_start(self, label: Label) -> int | None:
        return label.first if label.kind == CAPTION else self.shown_from(label.after)

    def style(self, at: int) -> str:
        """The same for the labels of one block, and another for their values."""
        if at not in self._styles:
            box = self.stretches[at].box
            self._styles[at] = self.style_of(box) + "~" * (at > box.start) + "+" * (box.size > 1)
        return self._styles[at]

    def style_of(self, box: Box) -> str:
        own, parent = _name(box.tag, box.element.get("class")), box.element.getparent()
        if parent is None:
            return own
        around = _name(str(parent.tag), None if "." in own or parent.tag == "tr" else parent.get("class"))
        return f"{around} > {own}{':even' * self._is_second(box)}"

    def _is_second(self, box: Box) -> bool:
        """Where labels and values are marked up alike, they take turns."""
        outer: Box | None = box
        for _ in range(MAX_CLIMB):
            if outer is None or outer.size != box.size or outer.tag in ("tr", "li", "dt", "dd", "th"):
                break
            if (turn := self._turn(outer.element)) >= 0:
                return bool(turn % 2)
            outer = outer.parent
        return False

    def _turn(self, element: Element) -> int:
        """Its position in a run of siblings with its tag and class, or -1 if it stands alone."""
        if element not in self._turns and (parent := element.getparent()) is not None:
            last, turn, before = None, 0, element
            for each in parent:
                name = each.tag, each.get("class")
                turn = turn + 1 if name == last and not has_word(before.tail or "") else 0
                self._turns[each] = turn or -1
                if turn == 1:
                    self._turns[before] = 0
                last, before = name, each
        return self._turns.get(element, -1)


@lru_cache(maxsize=4096)
def _name(tag: str, classes: str | None) -> str:
    return ".".join([tag, *(classes or "").translate(NO_DIGITS).split()[:3]])


def proposals(texts: Texts) -> list[Label]:
    """In the order of the page.

    >>> from wrapper.page.parse import Page, parse
    >>> page = parse(Page("<p><b>Maker</b> Lee | Place of origin: Italy"))
    >>> [each.key for each in proposals(Texts(Outline(page)))]
    ['Maker', 'Lee | Place of origin', 'Place of origin']
    """
    labels = [
        label for at, is_shown in enumerate(texts.is_shown) if is_shown for label in _in_text(texts, at)
    ]
    for box in texts.outline.boxes.values():
        size = box.end - box.start
        if 1 < size <= MAX_JOINED and (label := _caption(texts, box)):
            labels.append(label)
        if size <= MAX_JOINED and size != 1 and (label := (_joined if size else _icon)(texts, box)):
            labels.append(label)
    return sorted(labels, key=lambda each: (each.first, each.kind != ICON, each.start))


def _in_text(texts: Texts, at: int) -> Iterator[Label]:
    text, item, box, _ = texts.stretches[at]
    if box.tag in ("button", "option", "title"):
        return
    colons = list(COLON.finditer(item.text)) if ":" in text or "：" in text else []
    colons = [
        colon
        for colon in colons
        if not IN_A_REMARK.search(item.text, max(0, colon.start() - 2 * MAX_LABEL_CHARS), colon.start())
    ]
    begin = 0
    for colon in colons:
        after = at + (not has_word(item.text, colon.end()))
        for start in _starts(item.text, begin, colon.start()):
            if key := spelled_as_label(item.text[start : colon.start()]):
                kind = INNER if start else WHOLE if after > at else LEADING
                style = texts.style(at) + "/" * (kind != WHOLE)
                is_parted = bool(start and ENDS_IN_SEPARATOR.search(item.text, max(0, start - 4), start))
                yield Label(key, kind, box, at, after, True, start, colon.end(), style, is_parted)
        begin = colon.end()
    if not colons and len(text) <= 2 * MAX_LABEL_CHARS and (key := spelled_as_label(text)):
        yield Label(key, WHOLE, box, at, at + 1, _is_before_colon(texts, at), style=texts.style(at))


def _is_before_colon(texts: Texts, at: int) -> bool:
    following = texts.stretches[at + 1].text if at + 1 < len(texts.stretches) else ""
    return (texts.outline.marks.get(at) or following).startswith((":", "："))


def _starts(text: str, begin: int, end: int) -> list[int]:
    """Where the label before a colon may start: at the last separator, or else at one of the last words."""
    end = len(text[:end].rstrip())
    near = max(begin, end - 2 * MAX_LABEL_CHARS)
    starts = [0] if not begin else []
    if padded := PADDED_LABEL.search(text, near, end):
        starts.append(padded.start())
    elif gaps := [
        gap.end() for gap in BEFORE_A_LABEL.finditer(text, near, end) if begin or gap[0].strip(" \n\t\r")
    ]:
        starts.append(gaps[-1])
    if begin or re.search(rf"[\d{CJK}]\S*\s", text[near:end]):
        starts += [word.start() for word in WORD_START.finditer(text, near, end)][-MAX_INNER_WORDS:]
    starts += [begin] * bool(begin)
    # Spaces and signs before a label make no other label.
    by_word = {word.start(): start for start in sorted(starts) if (word := has_word(text, start, end))}
    return sorted(start if has_word(text, 0, start) else 0 for start in by_word.values())


def _joined(texts: Texts, box: Box) -> Label | None:
    inside = texts.stretches[box.start : box.end]
    is_phrase = inside[0].line == inside[-1].line and box in (inside[0].box, inside[-1].box)
    is_set_off = box.tag in ("th", "dt", "td", "label", "b", "strong") or inside[-1].text[-1] in ":："
    if (
        not (is_phrase and is_set_off and texts.is_shown[box.start])
        or sum(len(each.text) for each in inside) > MAX_LABEL_CHARS
    ):
        return None
    text = text_of(box.element)
    key = spelled_as_label(text)
    if not key or COLON.search(key) or _is_before_colon(texts, box.start):
        return None
    has_colon = text[-1] in ":：" or _is_before_colon(texts, box.end - 1)
    return Label(key, JOINED, box, box.start, box.end, has_colon, style=texts.style_of(box))


def _caption(texts: Texts, box: Box) -> Label | None:
    """Words under or after a figure, in a block with nothing else. It covers the figure too."""
    first, last = texts.stretches[box.start], texts.stretches[box.end - 1]
    is_innermost = common_box(last.box, box.start) is box and last.box.size == 1
    if not (
        is_innermost
        and DIGIT.search(first.text)
        and len(first.text) <= MAX_FIGURE_CHARS
        and texts.is_shown[box.end - 1]
    ):
        return None
    key = (
        ""
        if last.text[-1] in ":："
        or last.box.tag == "a"
        or is_button(last.box.element)
        or shared_kind([f"{first.text} {last.text}"]) in ("price", "date")
        else spelled_as_label(last.text)
    )
    return (
        Label(key, CAPTION, last.box, box.start, box.end, False, style="^" + texts.style(box.end - 1))
        if key
        else None
    )


def _icon(texts: Texts, box: Box) -> Label | None:
    """A picture that says in words what the text after it is."""
    if box.tag not in ICON_TAGS or box.is_in("hidden") or box.start >= len(texts.stretches):
        return None
    element = box.element
    said = (
        element.get("alt")
        or element.get("title")
        or element.get("aria-label")
        or select(element, "string(*[local-name() = 'title'])")
    )
    outer = box
    while (
        said
        and outer.parent
        and not outer.size
        and (outer.tag not in BLOCKS or outer.tag in ("td", "th", "dt", "div"))
    ):
        outer = outer.parent
    if not said or not outer.size or outer.start != box.start or not (key := spelled_as_label(clean(said))):
        return None
    return Label(key, ICON, box, box.start, box.start, False, style=texts.style_of(box))
