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
_REGION_BITS = {word: 1 << at for at, words in enumerate(REGIONS.values()) for word in words_of(words)}
BY_TAG_ONLY = sum(1 << list(REGIONS).index(name) for name in ("link", "bold", "item", "struck"))
HIDDEN = 1 << len(REGIONS)
MAX_STRETCHES = 20_000  # a page's subject comes long before; the rest would only cost time
PROSE_CHARS = 100
MAX_TITLE_CHARS = 250
MAX_ATTRIBUTE_CHARS = 40
MAX_SCRIPT_CHARS = 300_000  # data comes before the programs
MAX_HEAD_CHARS = 3000
MIN_TITLE_SHARE = 0.3  # of the <title>, which has the site's name too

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
        return bool(self.regions & _BITS[region])


_BITS = {name: 1 << at for at, name in enumerate((*REGIONS, "hidden"))}


class Stretch(NamedTuple):
    """A text between two tags that has a letter or digit."""

    text: str
    item: Text
    box: Box
    line: int


@lru_cache(maxsize=2**14)
def _named(tag: str, names: str) -> tuple[Words, int]:
    words = words_of(" ".join(words_in(names)))
    by_name, by_tag = sum({_REGION_BITS.get(word, 0) for word in words}), _REGION_BITS.get(tag, 0)
    # The classes of <body> name all the parts that the page has.
    return ((), 0) if tag in ("body", "html") else (words, by_tag | by_name & ~BY_TAG_ONLY)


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
        """What a finder makes of it, which is made once."""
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
            line += tag in BLOCKS
            if event == "start":
                box = self.boxes[element] = self._box(element, tag, box)
                text = element.text
                if tag in NOT_READ or len(stretches) > MAX_STRETCHES:
                    walk.skip_subtree()
                    continue
            else:
                closed = self.boxes[element]
                closed.end, box, text = len(stretches), closed.parent, element.tail
            if text and box and has_word(text):
                stretches.append(Stretch(clean(text), Text(text, element, event == "end"), box, line))
            elif text and stretches and stretches[-1].line + 2 * (tag == "td") >= line and not text.isspace():
                self.marks[len(stretches) - 1] = self.marks.get(len(stretches) - 1, "") + text.strip()

    def _box(self, element: Element, tag: str, parent: Box | None) -> Box:
        attributes = element.items()
        names, regions = _named(tag, " ".join([value for name, value in attributes if name in NAMING]))
        regions |= HIDDEN if attributes and is_hidden(element) else 0
        heading = int(tag[1]) if tag in HEADINGS else parent.heading if parent else 0
        regions, depth = (regions | parent.regions, parent.depth + 1) if parent else (regions, 0)
        return Box(element, tag, parent, names, regions, depth, heading, len(self.stretches))

    @cached_property
    def statements(self) -> list[Statement]:
        return statements_in(self.document) if self.is_whole else []

    @cached_property
    def head_title(self) -> str:
        return clean(select(self.document.root, "string(//title)")) if self.is_whole else ""

    @cached_property
    def address(self) -> str:
        """Its own address: the given one, or else the one that it states."""
        stated = select(
            self.document.root, "//link[@rel='canonical']/@href | //meta[@property='og:url']/@content"
        )
        return self.document.url or next((each.strip() for each in stated if "//" in each), "")

    @cached_property
    def language(self) -> str:
        return (self.document.root.get("lang") or "").replace("_", "-")

    @cached_property
    def spellings(self) -> list[str]:
        return [letters(each.text) if len(each.text) <= MAX_TITLE_CHARS else "" for each in self.stretches]

    @cached_property
    def words(self) -> list[Words]:
        return [words_of(each.text) if len(each.text) <= MAX_TITLE_CHARS else () for each in self.stretches]

    def having(self, cues: Cues) -> list[int]:
        """The stretches that have one of these phrases."""
        apart = cues.firsts.isdisjoint
        return [at for at, words in enumerate(self.words) if not apart(words) and cues.count(words)]

    def named(self, cues: Cues) -> list[Box]:
        apart = cues.firsts.isdisjoint
        return [box for box in self.boxes.values() if not apart(box.names) and cues.count(box.names)]

    @cached_property
    def with_digits(self) -> set[int]:
        return {at for at, each in enumerate(self.stretches) if DIGIT.search(each.text)}

    @cached_property
    def _positions(self) -> dict[object, int]:
        return {spot(each.item): at for at, each in enumerate(self.stretches)}

    def inside(self, item: Item) -> list[int]:
        """The stretches that a part of the page covers."""
        found: list[int] = []
        for piece in pieces(item):
            if not isinstance(piece, Text):
                found += range(box.start, box.end) if (box := self.boxes.get(piece)) else ()
            elif (at := self._positions.get(spot(piece))) is not None:
                found.append(at)
        return found

    def start_of(self, item: Item) -> int:
        """Its first stretch, or -1 if it has none."""
        box = self.boxes.get(item) if isinstance(item, Element) else None
        return next(iter(range(box.start, box.end) if box else self.inside(item)), -1)

    def shared(self, box: Box, at: int) -> int:
        """How many stretches the smallest block has that holds both a box and another stretch."""
        return common_box(box, at).size

    def link_of(self, box: Box) -> str:
        """The address of the link that a box lies in."""
        while box.parent and box.tag != "a" and box.is_in("link"):
            box = box.parent
        return box.element.get("href", "") if box.tag == "a" else ""

    @cached_property
    def over(self) -> dict[int, int]:
        """For the stretches of a table's second row, the stretch of the header over each."""
        over: dict[int, int] = {}
        for row in (box.element for box in self.boxes.values() if box.tag == "tr" and len(box.element) > 1):
            rows = (
                row.xpath("ancestor::table[1]/descendant::tr[position() < 4]")
                if row.getnext() is None
                else []
            )
            if len(rows) == 2 and rows[1] is row and len(rows[0]) == len(row) and row.find("th") is None:
                cells = [(self.boxes.get(head), self.boxes.get(cell)) for head, cell in zip(*rows)]
                is_header = all(head and head.start not in self.with_digits for head, _ in cells)
                over |= {cell.start: head.start for head, cell in cells if is_header and head and cell}
        return over

    @cached_property
    def under(self) -> dict[int, list[int]]:
        return {head: [cell] for cell, head in self.over.items()}

    @cached_property
    def attributes(self) -> list[tuple[str, Words, str, Box]]:
        """The short attributes that may hold data: the name, the words that say what it is, the value."""
        return [
            (
                name,
                box.names[:4] if name == "value" else _named("", name.removeprefix("data-"))[0],
                value,
                box,
            )
            for box in self.boxes.values()
            for name, value in box.element.items()
            if name.startswith(("data-", "datetime", "value")) and 2 < len(value) <= MAX_ATTRIBUTE_CHARS
        ]

    @cached_property
    def script_text(self) -> str:
        return " ".join([each.text or "" for each in self.document.root.iter("script")])[:MAX_SCRIPT_CHARS]

    @cached_property
    def head_letters(self) -> str:
        return letters(self.document.head_text[:MAX_HEAD_CHARS]) if self.is_whole else ""

    @cached_property
    def host_letters(self) -> str:
        """The longest part of its host's name, which is mostly what the site is called."""
        host = self.address.partition("//")[2].partition("/")[0]
        return letters(max(host.removeprefix("www.").split(".")[:-1], key=len, default=""))

    @cached_property
    def counts(self) -> Counter[str]:
        return Counter(self.spellings)

    @cached_property
    def whole_text(self) -> str:
        return "".join([each.text for each in self.stretches]).replace(" ", "").casefold()

    @cached_property
    def title(self) -> int:
        """The stretch that is most likely the page's heading. Other fields are placed by it."""
        stated = [each.values[0] for each in self.statements if each.property in ("og:title", "headline")]
        titles = [title for title in map(letters, (self.head_title, *stated)) if title]
        best = 0.0, 0
        for at, (stretch, spelling) in enumerate(zip(self.stretches, self.spellings)):
            box = stretch.box
            share = max([len(spelling) / len(title) for title in titles if spelling in title], default=0)
            if share >= MIN_TITLE_SHARE or box.heading == 1:
                is_off = box.is_in("menu") or box.is_in("hidden") or box.is_in("link")
                best = max(best, (share + (box.heading == 1) / 2 + bool(box.heading) / 4 - is_off / 3, -at))
        return -best[1]

    @cached_property
    def prose(self) -> list[int]:
        """The long stretches outside links, side boxes and comments."""
        off = sum(_BITS[name] for name in ("link", "menu", "foot", "comments", "hidden"))
        return [
            at
            for at, each in enumerate(self.stretches)
            if len(each.text.encode()) >= PROSE_CHARS and not each.box.regions & off
        ]

    def prose_before(self, at: int) -> int:
        """How many paragraphs lie between the title and this stretch."""
        return bisect_left(self.prose, at) - bisect_left(self.prose, self.title)

    @cached_property
    def twins(self) -> Counter[tuple[object, ...]]:
        """How many boxes are marked up in each way. The cards of other pages come many times."""
        return Counter(slot_of(box) for box in self.boxes.values() if box.end > box.start or box.tag == "img")


def outline_of(document: Document) -> Outline:
    """That of the whole page, which is made once."""
    if "outline" not in document.views:
        document.views["outline"] = Outline(document)
    outline: Outline = document.views["outline"]
    return outline


def common_box(box: Box, at: int) -> Box:
    """The smallest box that holds both this one and a stretch."""
    while box.parent and not box.start <= at < box.end:
        box = box.parent
    return box


def slot_of(box: Box) -> tuple[object, ...]:
    """The same for the elements at one place of a template, on any of its pages."""
    parent = box.parent or box
    outer = parent.parent or parent
    return box.tag, box.names, parent.tag, parent.names, outer.tag, outer.names[:2]


def steps_between(one: Box, other: Box) -> tuple[int, int]:
    """How many levels each of two boxes lies below the nearest box that holds both."""
    outer = one
    while outer.parent and not (outer.start <= other.start < outer.end and outer.depth <= other.depth):
        outer = outer.parent
    return one.depth - outer.depth, other.depth - outer.depth
