"""The texts of a page that could be labels. They are proposed freely, and a fitted model scores them."""

import re
from collections.abc import Iterator
from dataclasses import dataclass
from functools import lru_cache
from itertools import filterfalse

from wrapper.page.items import BLOCKS, Item, Text, has_word
from wrapper.page.labels import COLON, MAX_LABEL_CHARS, ends_in_colon, spelled_as_label
from wrapper.page.spelling import CJK
from wrapper.page.trees import Element, select
from wrapper.page.visible_text import DIGIT, clean, is_button, text_of
from wrapper.structure.outline import Box, Outline, common_box
from wrapper.values.form import shared_kind

# How a label stands in the page's texts.
WHOLE = 0  # it is a whole text: <dt>Size</dt>
LEADING = 1  # it starts a text: "Size: M"
INNER = 2  # it stands in the middle of a text: "Size: M | Colour: red"
JOINED = 3  # it is made of several texts: "Area (m<sup>2</sup>)"
ICON = 4  # it is the description of a picture before the value
CAPTION = 5  # it follows its value: <b>120</b> <i>followers</i>

# The endings of a style, after the tags and classes.
SECOND = ":even"  # it is the second of two like siblings
AFTER_TEXT, AMONG_TEXTS, CUT = "~", "+", "/"  # its element has text before it, other texts, or the value too

MAX_JOINED = 4  # texts in one label, as in "Area (m<sup>2</sup>)"
MAX_INNER_WORDS = 4  # of a label in the middle of a text, where no sign shows its start
MAX_FIGURE_CHARS = 16  # of the value over a caption
MAX_SPACED_CHARS = 2 * MAX_LABEL_CHARS  # of a label with its padding
MAX_SEPARATOR_CHARS = 4
STYLE_CLASSES = 3  # of an element; later ones tell of its state
MAX_CLIMB = 4  # elements around a label that hold nothing else
ICON_TAGS = frozenset({"img", "svg", "i", "span", "abbr"})
ICON_CELLS = ("td", "th", "dt", "div")  # the blocks in which an icon may stand apart from its value
AFTER_A_FIGURE = re.compile(rf"[\d{CJK}]\S*\s")  # a value may end there, with no sign to show it
BEFORE_A_LABEL = re.compile(r"\s[/|·•▪]\s|[,;，；｜|。]|\s\s|[\u3000\n]|\.\s")
IN_A_REMARK = re.compile(r"\w ?[(（][^()（）]*$")  # as the colon in "2s (Group: 2s)" is
ENDS_IN_SEPARATOR = re.compile(r"[/|·•▪,;，；｜\u3000\n]\s*$|\s\s$")
WORD_START = re.compile(r"(?<=\s)\S")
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
        """Return whether its value starts in the same text."""
        return self.after == self.first and self.kind != ICON

    @property
    def kin(self) -> str:
        """Return its style, whether or not a value follows in the same text."""
        if self.has_colon:
            return self.style.rstrip(CUT).replace(SECOND, "") + ":"
        return self.style

    def item(self, outline: Outline) -> Item:
        """Return the part of the page that it covers."""
        is_all_of_its_box = self.kind == WHOLE and self.box.size == 1 and self.box is not outline.top
        if is_all_of_its_box or self.kind in (JOINED, ICON, CAPTION):
            return self.box.element
        text = outline.stretches[self.first].item
        return Text(text.text[self.start : self.rest or None], text.owner, text.is_tail)


class Texts:
    """The stretches that a reader sees, and how each is marked up."""

    def __init__(self, outline: Outline) -> None:
        self.outline = outline
        self.stretches = outline.stretches
        is_all_hidden = outline.top.is_in("hidden")  # a hidden block that is asked for is read
        self.is_shown = [is_all_hidden or not stretch.box.is_in("hidden") for stretch in self.stretches]
        self._turns: dict[Element, int | None] = {}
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
        """Return a text that is the same for the labels of one block, and another for their values."""
        if at not in self._styles:
            box = self.stretches[at].box
            style = self.style_of(box)
            if at > box.start:
                style += AFTER_TEXT
            if box.size > 1:
                style += AMONG_TEXTS
            self._styles[at] = style
        return self._styles[at]

    def markup(self, at: int) -> str:
        """Return the style, without whether the text is the first or the second of its kind."""
        return self.style(at).replace(SECOND, "")

    def style_of(self, box: Box) -> str:
        name, parent = _name(box.tag, box.element.get("class")), box.element.getparent()
        if parent is None:
            return name
        # A row's class tells of its position, and an element with a class needs no other.
        outer_classes = None if "." in name or parent.tag == "tr" else parent.get("class")
        style = f"{_name(str(parent.tag), outer_classes)} > {name}"
        return style + SECOND if self._is_second(box) else style

    def _is_second(self, box: Box) -> bool:
        """Where labels and values are marked up alike, they take turns."""
        outer: Box | None = box
        for _ in range(MAX_CLIMB):
            if outer is None or outer.size != box.size or outer.tag in ("tr", "li", "dt", "dd", "th"):
                break
            if (turn := self._turn(outer.element)) is not None:
                return turn % 2 == 1
            outer = outer.parent
        return False

    def _turn(self, element: Element) -> int | None:
        """Return its position in a run of siblings with its tag and class, or None if it stands alone."""
        if element not in self._turns and (parent := element.getparent()) is not None:
            for run in _runs_in(parent):
                if len(run) == 1:
                    self._turns[run[0]] = None
                else:
                    self._turns.update({sibling: turn for turn, sibling in enumerate(run)})
        return self._turns.get(element)


def _runs_in(parent: Element) -> list[list[Element]]:
    """Return the children, in runs that have one tag and class and no words between them."""
    runs: list[list[Element]] = []
    last_name = None
    for child in parent:
        name = child.tag, child.get("class")
        if name == last_name and not has_word(runs[-1][-1].tail or ""):
            runs[-1].append(child)
        else:
            runs.append([child])
        last_name = name
    return runs


@lru_cache(maxsize=4096)
def _name(tag: str, classes: str | None) -> str:
    return ".".join([tag, *(classes or "").translate(NO_DIGITS).split()[:STYLE_CLASSES]])


def proposals(texts: Texts) -> list[Label]:
    """Return every text that could be a label, in the order of the page.

    >>> from wrapper.page.parse import Page, parse
    >>> page = parse(Page("<p><b>Maker</b> Lee | Place of origin: Italy"))
    >>> [label.key for label in proposals(Texts(Outline(page)))]
    ['Maker', 'Lee | Place of origin', 'Place of origin']
    """
    labels: list[Label] = []
    for position, is_shown in enumerate(texts.is_shown):
        if is_shown:
            labels += _in_text(texts, position)
    for box in texts.outline.boxes.values():
        if not box.size:
            labels += filter(None, [_icon(texts, box)])
        elif 1 < box.size <= MAX_JOINED:
            labels += filter(None, [_caption(texts, box), _joined(texts, box)])
    return sorted(labels, key=lambda label: (label.first, label.kind != ICON, label.start))


def _in_text(texts: Texts, at: int) -> Iterator[Label]:
    """Yield what stands before each colon of a text or, if it has none, the whole text."""
    text, item, box, _ = texts.stretches[at]
    if box.tag in ("button", "option", "title"):
        return
    colons = _colons_in(item.text) if ":" in text or "：" in text else []
    if not colons:
        if len(text) <= MAX_SPACED_CHARS and (key := spelled_as_label(text)):
            yield Label(key, WHOLE, box, at, at + 1, _is_before_colon(texts, at), style=texts.style(at))
        return
    begin = 0
    for colon in colons:
        for start in _starts(item.text, begin, colon.start()):
            if label := _before_colon(texts, at, start, colon):
                yield label
        begin = colon.end()


def _colons_in(text: str) -> list[re.Match[str]]:
    def is_in_a_remark(colon: re.Match[str]) -> bool:
        return bool(IN_A_REMARK.search(text, max(0, colon.start() - MAX_SPACED_CHARS), colon.start()))

    return list(filterfalse(is_in_a_remark, COLON.finditer(text)))


def _before_colon(texts: Texts, at: int, start: int, colon: re.Match[str]) -> Label | None:
    text = colon.string
    key = spelled_as_label(text[start : colon.start()])
    if not key:
        return None
    ends_the_text = not has_word(text, colon.end())
    after = at + 1 if ends_the_text else at
    label = Label(key, WHOLE, texts.stretches[at].box, at, after, True, start, colon.end(), texts.style(at))
    if start:
        label.kind = INNER
        label.after_separator = bool(
            ENDS_IN_SEPARATOR.search(text, max(0, start - MAX_SEPARATOR_CHARS), start)
        )
    elif not ends_the_text:
        label.kind = LEADING
    if label.kind != WHOLE:
        label.style += CUT
    return label


def _is_before_colon(texts: Texts, at: int) -> bool:
    following = texts.stretches[at + 1].text if at + 1 < len(texts.stretches) else ""
    return (texts.outline.marks.get(at) or following).startswith((":", "："))


def _starts(text: str, begin: int, end: int) -> list[int]:
    """Return where the label before a colon may start: at `begin`, the last separator, or a last word.

    `begin` is the start of the text, or the end of the colon before.
    """
    end = len(text[:end].rstrip())
    near = max(begin, end - MAX_SPACED_CHARS)
    follows_a_value = begin > 0
    starts = [begin]

    gaps = list(BEFORE_A_LABEL.finditer(text, near, end))
    if not follows_a_value:  # spaces alone part no label from the start of a text
        gaps = [gap for gap in gaps if gap[0].strip(" \n\t\r")]
    if gaps:
        starts.append(gaps[-1].end())
    if follows_a_value or AFTER_A_FIGURE.search(text, near, end):
        starts += [word.start() for word in WORD_START.finditer(text, near, end)][-MAX_INNER_WORDS:]

    # Spaces and signs before a label make no other label.
    by_word = {word.start(): start for start in sorted(starts) if (word := has_word(text, start, end))}
    return sorted(start if has_word(text, 0, start) else 0 for start in by_word.values())


def _joined(texts: Texts, box: Box) -> Label | None:
    inside = texts.stretches[box.start : box.end]
    first, last = inside[0], inside[-1]
    is_phrase = first.line == last.line and box in (first.box, last.box)
    is_set_off = box.tag in ("th", "dt", "td", "label", "b", "strong") or ends_in_colon(last.text)
    if not (is_phrase and is_set_off and texts.is_shown[box.start]):
        return None
    if sum(len(stretch.text) for stretch in inside) > MAX_LABEL_CHARS:
        return None
    text = text_of(box.element)
    key = spelled_as_label(text)
    if not key or COLON.search(key) or _is_before_colon(texts, box.start):
        return None
    has_colon = ends_in_colon(text) or _is_before_colon(texts, box.end - 1)
    return Label(key, JOINED, box, box.start, box.end, has_colon, style=texts.style_of(box))


def _caption(texts: Texts, box: Box) -> Label | None:
    """Return the words under or after a figure, in a block with nothing else. They cover the figure too."""
    figure, words = texts.stretches[box.start], texts.stretches[box.end - 1]
    if len(figure.text) > MAX_FIGURE_CHARS or not DIGIT.search(figure.text):
        return None
    if words.box.size != 1 or common_box(words.box, box.start) is not box or not texts.is_shown[box.end - 1]:
        return None
    if ends_in_colon(words.text) or words.box.tag == "a" or is_button(words.box.element):
        return None
    if shared_kind([f"{figure.text} {words.text}"]) in ("price", "date"):  # the words are its unit or month
        return None
    key = spelled_as_label(words.text)
    if not key:
        return None
    return Label(key, CAPTION, words.box, box.start, box.end, False, style="^" + texts.style(box.end - 1))


def _icon(texts: Texts, box: Box) -> Label | None:
    """Return a picture that says in words what the text after it is."""
    if box.tag not in ICON_TAGS or box.is_in("hidden") or box.start >= len(texts.stretches):
        return None
    key = spelled_as_label(clean(_description_of(box.element)))
    if not key:
        return None
    outer = box
    while outer.parent and not outer.size and (outer.tag not in BLOCKS or outer.tag in ICON_CELLS):
        outer = outer.parent
    if not outer.size or outer.start != box.start:
        return None
    return Label(key, ICON, box, box.start, box.start, False, style=texts.style_of(box))


def _description_of(picture: Element) -> str:
    said = picture.get("alt") or picture.get("title") or picture.get("aria-label")
    return said or str(select(picture, "string(*[local-name() = 'title'])"))
