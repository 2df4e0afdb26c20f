"""A page as the finders read it: its texts in reading order, its lines, and where its title stands."""

from bisect import bisect_left
from collections import Counter
from collections.abc import Callable
from dataclasses import dataclass
from functools import cached_property, lru_cache
from typing import Any, NamedTuple, TypeVar

from lxml import etree

from wrapper.page.class_words import words_in
from wrapper.page.items import BLOCKS, HEADINGS, Item, Text, has_word, pieces, spot
from wrapper.page.markup import Statement, statements_in
from wrapper.page.parse import Document
from wrapper.page.spelling import letters
from wrapper.page.trees import Element, select
from wrapper.page.visible_text import DIGIT, NOT_READ, clean, is_hidden
from wrapper.structure.cues import Cues, Words, words_of

NAMING = ("class", "id", "itemprop", "property", "rel", "role", "data-testid", "data-test", "data-qa", "name")
# A text is in a region if a block around it has one of these tags or words.
REGIONS = {
    "menu": "nav|navbar|navigation|menu|breadcrumb|dropdown|toc",
    "foot": "footer|foot|contentinfo|copyright",
    "side": "aside|sidebar|widget|complementary",
    "related": "related|recommend|recommended|recommendation|popular|trending|similar|teaser|carousel|slider"
    "|upsell|promo|more|latest|recent|next|prev|previous",
    "comments": "comment|commentlist|review|reply|respond",
    "form": "form|button|select|label|modal|dialog|popup|cookie|newsletter|cart|minicart",
    "caption": "figure|figcaption|caption|credit",
    "head": "header|masthead",
    "main": "main|article",
    "link": "a",
    "bold": "b|strong",
    "item": "li|dd|td",
    "struck": "del|s|strike",
}
# A box notes the regions that it lies in as the bits of one number, since a page has many thousand boxes.
REGION_BITS = {name: 1 << position for position, name in enumerate((*REGIONS, "hidden"))}
HIDDEN = REGION_BITS["hidden"]
BY_TAG_ONLY = ("link", "bold", "item", "struck")
_REGION_OF = {word: name for name, words in REGIONS.items() for word in words_of(words)}
MAX_STRETCHES = 20_000  # a page's subject comes long before; the rest would only cost time
PROSE_CHARS = 100  # a longer text is a paragraph, and no label or value
MAX_TITLE_CHARS = 250
MAX_ATTRIBUTE_CHARS = 40  # a longer attribute holds markup or JSON, and no single value
MAX_SCRIPT_CHARS = 300_000  # data comes before the programs
MAX_HEAD_CHARS = 3000
MIN_TITLE_SHARE = 0.3  # of the <title>, which has the site's name too
# What is added to that share when the page's heading is chosen, and what is taken off in a menu or a link.
IN_H1, IN_A_HEADING, OUT_OF_PLACE = 1 / 2, 1 / 4, 1 / 3
CELL_GAP = 2  # what the end of a cell and the start of the next add to the number of a line

View = TypeVar("View")


@dataclass(slots=True, eq=False)
class Box:
    """An element, with the range of the stretches inside it."""

    element: Element
    tag: str
    parent: "Box | None"
    names: Words  # of its class, id and other naming attributes
    regions: int  # a bit for each of REGIONS that it lies in, and HIDDEN
    depth: int
    heading: int  # the level of the heading that it lies in, or 0
    start: int
    end: int = 0

    @property
    def size(self) -> int:
        return self.end - self.start

    def is_in(self, region: str) -> bool:
        return bool(self.regions & REGION_BITS[region])


class Stretch(NamedTuple):
    """A text between two tags that has a letter or digit."""

    text: str
    item: Text
    box: Box
    line: int


@lru_cache(maxsize=2**14)
def _named(tag: str, names: str) -> tuple[Words, int]:
    """Return the words of an element's names, and the bits of the regions that it opens."""
    if tag in ("body", "html"):  # their classes name all the parts that the page has
        return (), 0
    words = words_of(" ".join(words_in(names)))
    regions = {_REGION_OF[word] for word in words if word in _REGION_OF}.difference(BY_TAG_ONLY)
    if tag in _REGION_OF:
        regions.add(_REGION_OF[tag])
    return words, sum(REGION_BITS[name] for name in regions)


class Outline:
    def __init__(self, document: Document, root: Element | None = None) -> None:
        """`root` limits it to a part of the page, such as one row of a list."""
        self.document = document
        self.is_whole = root is None
        self.stretches: list[Stretch] = []
        self.boxes: dict[Element, Box] = {}
        # The signs that follow a stretch on its line or in the next cell, such as a colon.
        self.marks: dict[int, str] = {}
        self._views: dict[object, Any] = {}
        self.texts: dict[Box, str] = {}  # those that have been asked for
        self._walk(document.body if root is None else root)
        self.top = next(iter(self.boxes.values()))
        self.is_cut = len(self.stretches) > MAX_STRETCHES

    def view(self, make: "Callable[[Outline], View]") -> View:
        """Return what a finder makes of the outline, which is made once."""
        if make not in self._views:
            self._views[make] = make(self)
        made: View = self._views[make]
        return made

    def _walk(self, root: Element) -> None:
        stretches, line = self.stretches, 0
        box: Box | None = None
        walk = etree.iterwalk(root, events=("start", "end"))
        for event, element in walk:
            tag = str(element.tag)
            if tag in BLOCKS:
                line += 1
            if event == "start":
                box = self.boxes[element] = self._box(element, tag, box)
                text = element.text
                if tag in NOT_READ or len(stretches) > MAX_STRETCHES:
                    walk.skip_subtree()
                    continue
            else:
                closed = self.boxes[element]
                closed.end = len(stretches)
                box, text = closed.parent, element.tail
            if not text or text.isspace():
                continue
            if box and has_word(text):
                stretches.append(Stretch(clean(text), Text(text, element, event == "end"), box, line))
            elif stretches:
                self._note_signs(text, line - CELL_GAP if tag == "td" else line)

    def _note_signs(self, signs: str, line: int) -> None:
        last = len(self.stretches) - 1
        if self.stretches[last].line >= line:
            self.marks[last] = self.marks.get(last, "") + signs.strip()

    def _box(self, element: Element, tag: str, parent: Box | None) -> Box:
        attributes = element.items()
        names, regions = _named(tag, " ".join([value for name, value in attributes if name in NAMING]))
        if attributes and is_hidden(element):
            regions |= HIDDEN
        depth = heading = 0
        if parent:
            regions |= parent.regions
            depth, heading = parent.depth + 1, parent.heading
        if tag in HEADINGS:
            heading = int(tag[1])
        return Box(element, tag, parent, names, regions, depth, heading, len(self.stretches))

    @cached_property
    def statements(self) -> list[Statement]:
        return statements_in(self.document) if self.is_whole else []

    @cached_property
    def head_title(self) -> str:
        return clean(select(self.document.root, "string(//title)")) if self.is_whole else ""

    @cached_property
    def address(self) -> str:
        """Return the page's address: the given one, or else the one that it states."""
        stated = select(
            self.document.root, "//link[@rel='canonical']/@href | //meta[@property='og:url']/@content"
        )
        return self.document.url or next((url.strip() for url in stated if "//" in url), "")

    @cached_property
    def language(self) -> str:
        return (self.document.root.get("lang") or "").replace("_", "-")

    @cached_property
    def spellings(self) -> list[str]:
        return list(map(letters, self._short_texts()))

    @cached_property
    def words(self) -> list[Words]:
        return list(map(words_of, self._short_texts()))

    def _short_texts(self) -> list[str]:
        return [stretch.text if len(stretch.text) <= MAX_TITLE_CHARS else "" for stretch in self.stretches]

    def having(self, cues: Cues) -> list[int]:
        """Return the stretches that have one of these phrases."""
        return [position for position, words in enumerate(self.words) if cues.count(words)]

    def named(self, cues: Cues) -> list[Box]:
        """Return the boxes whose class or id has one of these phrases."""
        return [box for box in self.boxes.values() if cues.count(box.names)]

    @cached_property
    def with_digits(self) -> set[int]:
        return {position for position, stretch in enumerate(self.stretches) if DIGIT.search(stretch.text)}

    @cached_property
    def _positions(self) -> dict[object, int]:
        return {spot(stretch.item): position for position, stretch in enumerate(self.stretches)}

    def inside(self, item: Item) -> list[int]:
        """Return the stretches that a part of the page covers."""
        found: list[int] = []
        for piece in pieces(item):
            if isinstance(piece, Text):
                if spot(piece) in self._positions:
                    found.append(self._positions[spot(piece)])
            elif box := self.boxes.get(piece):
                found += range(box.start, box.end)
        return found

    def start_of(self, item: Item) -> int:
        """Return the item's first stretch, or -1 if it has none."""
        if isinstance(item, Element) and (box := self.boxes.get(item)):
            return box.start if box.size else -1
        return next(iter(self.inside(item)), -1)

    def shared(self, box: Box, at: int) -> int:
        """Return how many stretches the smallest block has that holds both a box and another stretch."""
        return common_box(box, at).size

    def link_of(self, box: Box) -> str:
        """Return the address of the link that a box lies in."""
        while box.parent and box.tag != "a" and box.is_in("link"):
            box = box.parent
        return box.element.get("href", "") if box.tag == "a" else ""

    @cached_property
    def over(self) -> dict[int, int]:
        """Return for each cell of a table with a header and one row the stretch of the header over it."""
        over: dict[int, int] = {}
        for box in self.boxes.values():
            if box.tag != "tr" or (header := _only_row_above(box.element)) is None:
                continue
            heads = [self.boxes.get(head) for head in header]
            if all(head and head.start not in self.with_digits for head in heads):
                cells = map(self.boxes.get, box.element)
                over |= {cell.start: head.start for head, cell in zip(heads, cells) if head and cell}
        return over

    @cached_property
    def under(self) -> dict[int, list[int]]:
        return {head: [cell] for cell, head in self.over.items()}

    @cached_property
    def attributes(self) -> list[tuple[str, Words, str, Box]]:
        """Return the short attributes that may hold data, each with the words that say what it is."""
        found = []
        for box in self.boxes.values():
            for name, value in box.element.items():
                if not name.startswith(("data-", "datetime", "value")):
                    continue
                if 2 < len(value) <= MAX_ATTRIBUTE_CHARS:
                    words = box.names[:4] if name == "value" else _named("", name.removeprefix("data-"))[0]
                    found.append((name, words, value, box))
        return found

    @cached_property
    def script_text(self) -> str:
        scripts = [script.text or "" for script in self.document.root.iter("script")]
        return " ".join(scripts)[:MAX_SCRIPT_CHARS]

    @cached_property
    def head_letters(self) -> str:
        return letters(self.document.head_text[:MAX_HEAD_CHARS]) if self.is_whole else ""

    @cached_property
    def host_letters(self) -> str:
        """Return the longest part of its host's name, which is mostly what the site is called."""
        host = self.address.partition("//")[2].partition("/")[0]
        return letters(max(host.removeprefix("www.").split(".")[:-1], key=len, default=""))

    @cached_property
    def counts(self) -> Counter[str]:
        return Counter(self.spellings)

    @cached_property
    def whole_text(self) -> str:
        return "".join([stretch.text for stretch in self.stretches]).replace(" ", "").casefold()

    @cached_property
    def title(self) -> int:
        """Return the stretch that is most likely the page's heading. Other fields are placed by it."""
        stated = [said.values[0] for said in self.statements if said.property in ("og:title", "headline")]
        titles = list(filter(None, map(letters, (self.head_title, *stated))))
        best, best_score = 0, 0.0
        for position, (stretch, spelling) in enumerate(zip(self.stretches, self.spellings)):
            share = max([len(spelling) / len(title) for title in titles if spelling in title], default=0)
            if share < MIN_TITLE_SHARE and stretch.box.heading != 1:
                continue
            score = _title_score(share, stretch.box)
            if score > best_score:
                best, best_score = position, score
        return best

    @cached_property
    def prose(self) -> list[int]:
        """Return the long stretches outside links, menus, footers and comments."""
        left_out = sum(REGION_BITS[name] for name in ("link", "menu", "foot", "comments", "hidden"))
        return [
            position
            for position, stretch in enumerate(self.stretches)
            if len(stretch.text.encode()) >= PROSE_CHARS and not stretch.box.regions & left_out
        ]

    def prose_before(self, at: int) -> int:
        """Return how many paragraphs lie between the title and this stretch."""
        return bisect_left(self.prose, at) - bisect_left(self.prose, self.title)

    @cached_property
    def twins(self) -> Counter[tuple[object, ...]]:
        """Return how many boxes are marked up in each way. The cards of other pages come many times."""
        return Counter(slot_of(box) for box in self.boxes.values() if box.end > box.start or box.tag == "img")


def _title_score(share: float, box: Box) -> float:
    score = share
    if box.heading == 1:
        score += IN_H1
    if box.heading:
        score += IN_A_HEADING
    if any(map(box.is_in, ("menu", "hidden", "link"))):
        score -= OUT_OF_PLACE
    return score


def _only_row_above(row: Element) -> Element | None:
    """Return the first row of a table whose second and last row this is, if the two are equally wide."""
    if len(row) < 2 or row.getnext() is not None or row.find("th") is not None:
        return None
    rows: list[Element] = select(row, "ancestor::table[1]/descendant::tr[position() < 4]")
    if len(rows) == 2 and rows[1] is row and len(rows[0]) == len(row):
        return rows[0]
    return None


def outline_of(document: Document) -> Outline:
    """Return the outline of the whole page, which is made once."""
    if "outline" not in document.views:
        document.views["outline"] = Outline(document)
    outline: Outline = document.views["outline"]
    return outline


def common_box(box: Box, at: int) -> Box:
    """Return the smallest box that holds both this one and a stretch."""
    while box.parent and not box.start <= at < box.end:
        box = box.parent
    return box


def slot_of(box: Box) -> tuple[object, ...]:
    """Return a key that is the same for the elements at one place of a template, on any of its pages."""
    parent = box.parent or box
    outer = parent.parent or parent
    return box.tag, box.names, parent.tag, parent.names, outer.tag, outer.names[:2]


def steps_between(one: Box, other: Box) -> tuple[int, int]:
    """Return how many levels each of two boxes lies below the nearest box that holds both."""
    outer = one
    while outer.parent and not (outer.start <= other.start < outer.end and outer.depth <= other.depth):
        outer = outer.parent
    return one.depth - outer.depth, other.depth - outer.depth
