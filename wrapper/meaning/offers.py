"""All that a few pages, or the rows of a list, have to offer as a field. Nothing is chosen here.

An offer is one slot, such as the `span.price` or the value under "ISBN", with its text on each page.

>>> from wrapper.page.parse import Page, parse
>>> pages = [Outline(parse(Page(f"<h1>{a}</h1><p>Pages: {b}"))) for a, b in (("Emma", 474), ("Dune", 412))]
>>> [each.texts for each in page_offers(pages) if "Pages" in each.labels]
[['474', '412']]
"""

import re
from collections import Counter, defaultdict
from collections.abc import Iterable, Iterator, Sequence
from dataclasses import dataclass, field
from itertools import islice
from typing import NamedTuple

from wrapper.meaning.spot_values import prices
from wrapper.page.class_words import words_in
from wrapper.page.items import GROUP, Item, Run, has_word
from wrapper.page.labels import COLON, MAX_LABEL_CHARS, as_key
from wrapper.page.spelling import letters
from wrapper.page.table_grid import Grid
from wrapper.page.trees import Element
from wrapper.page.visible_text import DIGIT, attribute_of, text_of
from wrapper.structure.outline import Box, Outline, common_box
from wrapper.structure.pairs import POSSIBLE, find_pairs
from wrapper.structure.row_proposals import kind_of
from wrapper.structure.subject import Subject
from wrapper.values.split import trim

OFF_SUBJECT = 0.02  # a text that is less likely of the page's subject is not offered
MAX_JOINED = 80  # texts in an element that is offered as one value
MAX_STYLES = 4  # of the texts in such an element, if it has several lines; with more it holds several things
MAX_BY_POSITION = 6  # of like elements that no label tells apart
MAX_LABEL_STEPS = 5  # up and down the tree, from a value to its label
MAX_SIGN_BYTES = 3  # a constant text as short as "RM" is part of a value
MAX_PARTS = 7
MAX_OFFERS = 400  # the pairs, and then those most likely of the subject
HINT = re.compile(r"(?:data-[\w-]+|aria-label|title|alt)=[A-Za-z_ -]{3,24}")  # it may name its element
BETWEEN_PARTS = re.compile(r"\s[-–—/]\s|\s?[|｜·•]\s?|(?<=[^\x00-\x7f])/|/(?=[^\x00-\x7f])")


class Unit(NamedTuple):
    """A page, or one row of a list."""

    outline: Outline
    start: int
    end: int


class Piece(NamedTuple):
    text: str
    item: Item | None = None
    box: Box | None = None
    start: int = 0  # its range of stretches
    end: int = 0


@dataclass(eq=False)
class Offer:
    pieces: dict[int, list[Piece]]  # by unit
    source: str  # "element", "text", "part", "pair", "markup", "meaning", or an attribute's name
    is_listed: bool = False  # it has all the values of its slot, for a field that is a list
    labels: set[str] = field(default_factory=set)  # that the finder of pairs or a table's header gives
    before: set[str] = field(default_factory=set)  # constant texts
    after: set[str] = field(default_factory=set)
    marks: set[str] = field(default_factory=set)  # the words of its own classes, and of an icon before it
    outer_marks: set[str] = field(default_factory=set)
    properties: set[str] = field(default_factory=set)
    subject: float = 0  # how likely it tells of the page's subject
    copies: int = 1  # so many slots have these values
    by_position: bool = False

    @property
    def texts(self) -> list[str]:
        return [" ".join([piece.text for piece in own]) for own in self.pieces.values()]

    @property
    def spelling(self) -> object:
        return tuple([(at, *[letters(piece.text) for piece in own]) for at, own in self.pieces.items()])

    def take_in(self, copy: "Offer") -> None:
        for name in ("labels", "before", "after", "marks", "outer_marks", "properties"):
            getattr(self, name).update(getattr(copy, name))
        self.subject, self.copies = max(self.subject, copy.subject), self.copies + 1
        self.by_position &= copy.by_position


def page_offers(outlines: Sequence[Outline]) -> list[Offer]:
    others = [[other for other in outlines if other is not each] for each in outlines]
    subjects = [Subject(*each).likelihoods.tolist() for each in zip(outlines, others)]
    collector = _Collector([Unit(each, 0, len(each.stretches)) for each in outlines], subjects)
    offers = [*collector.shown(), *collector.pairs(others)]
    offers = sorted(offers, key=lambda each: -each.subject - (each.source == "pair"))[:MAX_OFFERS]
    offers.sort(key=lambda each: -each.subject)
    amounts = {_amounts(each): each for each in reversed(offers)}
    for stated in _stated(outlines):
        if (
            _amounts(stated) and _amounts(stated) in amounts
        ):  # "1299.00" in the markup names "$1,299" on the page
            amounts[_amounts(stated)].take_in(stated)
        else:
            offers.append(stated)
    return without_copies(offers)


def _amounts(offer: Offer) -> object:
    found = [
        [each.key for each in prices(text)] if len(text) < MAX_LABEL_CHARS else [] for text in offer.texts
    ]
    return all(len(each) == 1 for each in found) and tuple(zip(offer.pieces, map(tuple, found)))


def cell_offers(rows: Sequence[Unit]) -> list[Offer]:
    collector = _Collector(rows)
    return without_copies([*islice(collector.shown(), MAX_OFFERS), *collector.addresses()])


def without_copies(offers: Iterable[Offer]) -> list[Offer]:
    """Of slots with the same values the first stays, with all that names the others."""
    kept: dict[object, Offer] = {}
    for offer in offers:
        if (first := kept.setdefault(offer.spelling, offer)) is not offer:
            first.take_in(offer)
    return list(kept.values())


class _Collector:
    def __init__(self, units: Sequence[Unit], subjects: Sequence[Sequence[float]] = ()) -> None:
        self.units, self.subjects = units, subjects
        counts = Counter(
            text for unit in units for text in set(unit.outline.spellings[unit.start : unit.end])
        )
        self.constant = {text for text, count in counts.items() if text and count >= max(2, len(units) / 2)}

    def shown(self) -> Iterator[Offer]:
        slots: dict[tuple[object, str], dict[int, list[Piece]]] = defaultdict(dict)
        for number, unit in enumerate(self.units):
            for source, piece in self._pieces(number, unit):
                slots[_slot(unit, piece.box), source].setdefault(number, []).append(piece)
        for (_, source), pieces in slots.items():
            for offer in self._told_apart(Offer(pieces, source)):
                parts = [] if offer.is_listed else list(_parts(self._described(offer)))
                if not (self._starts_with_label(offer) or any(each.labels for each in parts)):
                    yield self._described(offer) if offer.is_listed else offer
                yield from parts

    def _pieces(self, number: int, unit: Unit) -> Iterator[tuple[str, Piece]]:
        stretches = unit.outline.stretches
        for at in range(unit.start, unit.end):
            stretch, size = stretches[at], 0
            if self.subjects and self.subjects[number][at] < OFF_SUBJECT:
                continue
            box: Box | None = stretch.box
            if stretch.box.size > 1:
                yield "text", Piece(trim(stretch.text.lstrip(":： ")), stretch.item, box, at, at + 1)
            while box and box.start == at and box.end <= unit.end and box.size <= MAX_JOINED:
                if box.size > size and _is_one_thing(unit, box):
                    box = _whole_of(box) if box.size == 1 else box
                    if text := text_of(box.element):
                        yield "element", Piece(text, box.element, box, at, box.end)
                size, box = box.size, box.parent

    def _told_apart(self, offer: Offer) -> Iterator[Offer]:
        """A slot that a page has several times is a list, or else is told apart by labels or by position."""
        if all(len(own) == 1 for own in offer.pieces.values()):
            yield offer
            return
        yield Offer(offer.pieces, offer.source, is_listed=True)
        groups: dict[str | int, dict[int, list[Piece]]] = defaultdict(dict)
        for number, own in offer.pieces.items():
            varying = [each for each in own if letters(each.text) not in self.constant] or own
            for piece in own:
                if label := self._constant_at(number, piece.start - 1):
                    groups[label].setdefault(number, [piece])
            for at, piece in (*enumerate(varying[:MAX_BY_POSITION]), (-1, varying[-1])):
                groups[at][number] = [piece]
        for key, pieces in groups.items():
            yield Offer(pieces, offer.source, by_position=isinstance(key, int))

    def _starts_with_label(self, offer: Offer) -> bool:
        """Its value is then offered by itself."""
        firsts = [(at, own[0]) for at, own in offer.pieces.items()]
        labels = [self._constant_at(at, each.start) * (each.end - each.start > 1) for at, each in firsts]
        return any(len(each.encode()) > MAX_SIGN_BYTES for each in _usual(labels))

    def _label_at(self, number: int, piece: Piece, at: int) -> str:
        """A constant text beside a piece, if the two are near each other in the tree."""
        outline = self.units[number].outline
        if not (label := self._constant_at(number, at)) or not piece.box:
            return ""
        between = outline.stretches[at].box.depth + piece.box.depth - 2 * common_box(piece.box, at).depth
        return label if between <= MAX_LABEL_STEPS else ""

    def _constant_at(self, number: int, at: int) -> str:
        outline, start, end = self.units[number]
        is_constant = start <= at < end and outline.spellings[at] in self.constant
        return as_key(outline.stretches[at].text) if is_constant else ""

    def _described(self, offer: Offer) -> Offer:
        firsts = [(number, own[0], own[-1]) for number, own in offer.pieces.items()]
        offer.before = _usual([self._label_at(number, first, first.start - 1) for number, first, _ in firsts])
        offer.after = _usual([self._label_at(number, last, last.end) for number, _, last in firsts])
        if self.subjects:
            own = [each for at, first, _ in firsts for each in self.subjects[at][first.start : first.end]]
            offer.subject = sum(own) / (len(own) or 1)
        number, first, _ = firsts[0]
        note_marks(offer, self.units[number].outline, first)
        offer.labels |= set(_header(self.units[number].outline, first.box))
        return offer

    def pairs(self, others: Sequence[Sequence[Outline]]) -> Iterator[Offer]:
        found: dict[tuple[str, bool], dict[int, list[Piece]]] = defaultdict(dict)
        for number, (outline, _, _) in enumerate(self.units):
            for pair in find_pairs(outline, others=others[number], least=POSSIBLE):
                if pair.items and (text := trim(pair.text)):
                    inside = outline.inside(Run(GROUP, pair.items)) or [outline.start_of(pair.label)]
                    text = self._without_constant_link(number, text, inside)
                    piece = Piece(
                        text, pair.items[0], outline.stretches[inside[0]].box, inside[0], inside[-1] + 1
                    )
                    found[pair.key, False].setdefault(number, [piece])
                    listed = [piece._replace(text=each) for each in pair.split()]
                    found[pair.key, True].setdefault(number, listed or [piece])
        for (label, is_listed), pieces in found.items():
            if not is_listed or any(len(own) > 1 for own in pieces.values()):
                yield self._described(Offer(pieces, "pair", is_listed, {label}))

    def _without_constant_link(self, number: int, text: str, inside: Sequence[int]) -> str:
        """A link such as "Show on the map" may follow the value on every page."""
        stretches = self.units[number].outline.stretches
        first, last = stretches[inside[0]], stretches[inside[-1]]
        is_control = last.box.is_in("link") and kind_of(last.box) != kind_of(first.box)
        return (
            is_control and self._constant_at(number, inside[-1]) and trim(text.removesuffix(last.text))
        ) or text

    def addresses(self) -> Iterator[Offer]:
        """Those of each row's links and pictures."""
        slots: dict[tuple[object, str], dict[int, list[Piece]]] = defaultdict(dict)
        for number, unit in enumerate(self.units):
            for box in (box for at in range(unit.start, unit.end) for box in unit.outline.view(_starts)[at]):
                name = {"a": "href", "img": "src"}.get(box.tag)
                if name and (address := attribute_of(box.element, name, unit.outline.document)):
                    piece = Piece(address, box.element, box, box.start, box.end)
                    slots[_slot(unit, box), name].setdefault(number, [piece])
        return (self._described(Offer(pieces, name)) for (_, name), pieces in slots.items())


def _usual(texts: Sequence[str]) -> set[str]:
    return {text for text, count in Counter(texts).items() if text and 2 * count >= len(texts)}


def _is_one_thing(unit: Unit, box: Box) -> bool:
    """Several lines are one value if they are marked up alike, or are prose."""
    inside = unit.outline.stretches[box.start : box.end]
    if box.size == unit.end - unit.start > 1 or inside[0].line == inside[-1].line:
        return box.size < unit.end - unit.start or box.size == 1
    styles = len({kind_of(each.box) for each in inside})
    return styles == 1 or (
        styles <= MAX_STYLES and any(len(each.text.encode()) > MAX_LABEL_CHARS for each in inside)
    )


def _whole_of(box: Box) -> Box:
    """With the signs around it, such as a currency's, that stand outside its own element."""
    parent = box.parent
    is_signed = parent and parent.size == 1 and not any(map(str.isalpha, text_of(box.element)))
    return parent if parent and is_signed and text_of(parent.element) != text_of(box.element) else box


def _slot(unit: Unit, box: Box | None) -> object:
    """A cell's header, or else the markup of three levels. A row's own may differ from the next row's."""
    steps: list[object] = [*_header(unit.outline, box)[:1]]
    while box and len(steps) < 3 and (not steps or box.size < unit.end - unit.start):
        steps.append((*kind_of(box), box.element.get("itemprop"), *words_in(box.element.get("id", ""))[:2]))
        box = box.parent
    return tuple(steps)


def _headers(outline: Outline) -> dict[Element, list[str]]:
    """For each cell its header, and what that is short for."""
    grids = (Grid(box.element) for box in outline.boxes.values() if box.tag == "table")
    return {
        cell: [
            header,
            *filter(
                None, (each.get("aria-label") or each.get("title") for top in tops for each in top.iter())
            ),
        ]
        for grid in grids
        if len(grid.header) > 2
        and (grid.has_marked_header or (len(grid.rows) > 2 and not DIGIT.search("".join(grid.header))))
        for row in grid.rows
        for cell, header, tops in zip(row.cells, grid.header, grid.header_cells)
        if cell is not None and header
    }


def _header(outline: Outline, box: Box | None) -> list[str]:
    while box and box.tag not in ("td", "th"):
        box = box.parent
    return outline.view(_headers).get(box.element, []) if box else []


def _starts(outline: Outline) -> dict[int, list[Box]]:
    """The boxes that start at each stretch, or stand empty before it."""
    boxes = defaultdict(list)
    for box in outline.boxes.values():
        boxes[box.start].append(box)
    return boxes


def note_marks(offer: Offer, outline: Outline, piece: Piece) -> None:
    box, outer = piece.box, 0
    while box and outer < 2:
        is_own = box.size <= piece.end - piece.start or box is piece.box
        (offer.marks if is_own else offer.outer_marks).update(box.names)
        box, outer = box.parent, outer + (not is_own)
    around = (each for each in outline.view(_starts)[piece.start] if each.parent and each.size <= 1)
    for each in around if piece.box else ():
        if each.size or (each.parent and each.parent.size <= piece.end - piece.start + 1):  # or it is an icon
            hints = (value for name, value in each.element.items() if HINT.fullmatch(f"{name}={value}"))
            offer.marks.update(each.names, *map(words_in, hints))


def _parts(offer: Offer) -> Iterator[Offer]:
    """What follows a label in the same text, and each part of "3 rooms | 80 m² | south"."""

    def cut(texts: Iterable[str], labels: set[str]) -> Offer:
        cuts = zip(offer.pieces.items(), map(trim, texts))
        pieces = {at: [own[0]._replace(text=text)] for (at, own), text in cuts if has_word(text)}
        return Offer(
            pieces, "part", False, labels, outer_marks=offer.marks | offer.outer_marks, subject=offer.subject
        )

    halves = [COLON.split(text, 1) for text in offer.texts]
    if label := _usual([as_key(each[0]) * (len(each) > 1) for each in halves]):
        yield from (each for each in [cut((each[-1] for each in halves), label)] if each.pieces)
    parts = [BETWEEN_PARTS.split(text) for text in offer.texts]
    if 1 < (count := sorted(map(len, parts))[len(parts) // 2]) <= MAX_PARTS:
        for at in range(count):
            if (part := cut(("".join(each[at : at + 1]) for each in parts), set())).pieces:
                yield part


def _stated(outlines: Sequence[Outline]) -> Iterator[Offer]:
    found: dict[str, dict[int, list[Piece]]] = defaultdict(dict)
    for number, outline in enumerate(outlines):
        for each in outline.statements:
            found[each.property].setdefault(number, [Piece(text, each.element) for text in each.values])
    for name, pieces in found.items():
        is_listed = any(len(own) > 1 for own in pieces.values())
        yield Offer(pieces, "markup", is_listed, properties={name})
