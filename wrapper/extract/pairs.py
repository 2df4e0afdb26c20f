"""Reading labelled values. Keys and values alternate, so the keys cut the values apart."""

import re
from collections.abc import Collection, Iterator, Sequence
from itertools import islice
from typing import NamedTuple

from lxml import etree

from wrapper.model.template import MAX_TEMPLATE_DEPTH
from wrapper.page.items import BLOCKS, HEADINGS, MARK, Item, Text, children, has_word, holder
from wrapper.page.labels import COLON, MAX_LABEL_CHARS, as_key, as_label, ends_in_colon, is_same_label
from wrapper.page.parse import Document, Element
from wrapper.page.spelling import CJK
from wrapper.page.table_grid import Grid
from wrapper.page.visible_text import NOT_READ, first_text, is_hidden, text_of, whole_text
from wrapper.values.split import split_items

MAX_HEADING_KEY_WORDS = 3
CELLS = frozenset({"td", "th", "dt"})
ROWS = HEADINGS | {"dl", "li", "tr"}  # a label in one of these never has its value in another
TITLES = frozenset({"a", "h1", "h2", "h3"})
MAX_KEY_DESCENDANTS = 7
MAX_KEY_ELEMENTS = 3  # children of a label: a link, a footnote sign, a colon
# In "Colour: red Size: L", where the second key starts: after a separator or a wide gap, else one word.
KEY_START = re.compile(r"(?s).*(?:\s[/|·•]\s|[,;，；｜|。]|\s\s|[\u3000\n])")
LAST_WORD = re.compile(rf"(?:(?<![{CJK}])(?:[{CJK}]\s+)+[{CJK}]|\S+)\s*$")
LABEL_DEPTH = 3  # how many elements may lie around a label, inside the one that also holds its value
_TEXTS_WITH = etree.XPath(".//text()[contains(., $part)]")


class Pair(NamedTuple):
    key: str
    values: list[str]
    label: Item
    items: list[Item]
    bare: bool = False  # its label has no colon


class _Label(NamedTuple):
    key: str
    item: Item
    bare: bool = False


def style_of(element: Element) -> str:
    """How a label is marked up, such as "tr > td.name"."""
    parent = element.getparent()
    classes = "".join(f".{name}" for name in element.get("class", "").split())
    return f"{'' if parent is None else parent.tag} > {element.tag}{classes}"  # type: ignore[str-bytes-safe]


class PairReader:
    """Labels with a colon, <dt> and <th> are always read; others if they are known, or styled like those."""

    def __init__(
        self,
        bare_keys: Collection[str] = (),
        key_styles: Collection[str] = (),
        depth: int = MAX_TEMPLATE_DEPTH,
    ) -> None:
        self.depth = min(depth, MAX_TEMPLATE_DEPTH)
        self.bare_keys = frozenset(bare_keys)
        self.key_styles = frozenset(key_styles)
        self.key_starts = {re.split(rf"\s|(?<=[{CJK}])", key)[0] for key in bare_keys}

    def read(self, block: Item) -> list[Pair]:
        return self._read(block, 0)

    def _read(self, block: Item, depth: int) -> list[Pair]:
        pairs: list[Pair] = []
        tokens = self._tokens(block)
        index = 0
        while index < len(tokens):
            token = tokens[index]
            index += 1
            if isinstance(token, _Label):
                items, end = self._value(token, tokens, index)
                inner = [pair for item in items if item.tag in BLOCKS for pair in self._inside(item, depth)]
                marked_up = inner and any(isinstance(pair.label, Element) for pair in inner)
                titled = any(isinstance(each, Element) and _has_heading(each) for each in items)
                if items and self._is_another_row(token, items[0], tokens[index], depth):
                    continue
                if titled or marked_up and (len(inner) > 1 or token.item.tag not in ("dt", "th")):
                    continue  # a heading over pairs, not a key
                if values := split_items(items):
                    pairs.append(Pair(token.key, values, token.item, items, token.bare))
                index = end
            elif isinstance(token, Element):
                pairs += self._inside(token, depth)
        return pairs

    def _is_another_row(self, label: _Label, value: Item, follower: Item | _Label, depth: int) -> bool:
        """Has the label lost its value, so that what follows is the next row, with a label of its own?"""
        own = label.item
        if not isinstance(value, Element) or (own.tag in CELLS and value.tag in ("td", "dd")):
            return False
        is_below = value.tag in BLOCKS or (not isinstance(follower, _Label) and follower.tag == "br")
        is_twin = is_below and isinstance(own, Element) and style_of(own) == style_of(value)
        if is_twin and (own.tag in ROWS or _starts_alike(own, value)):
            return True
        start = first_text(value) if is_below and depth < MAX_TEMPLATE_DEPTH else ""
        inner = self._read(value, depth + 1)[:1] if start else []
        return any(
            (is_twin or isinstance(each.label, Element)) and first_text(each.label) == start for each in inner
        )

    def _inside(self, item: Item, depth: int) -> list[Pair]:
        if depth >= self.depth or not isinstance(item, Element) or item.tag in NOT_READ:
            return []
        return self._read(item, depth + 1) if self._may_hold_pair(item) else []

    def _may_hold_pair(self, element: Element) -> bool:
        if not len(element):
            return _has_colon(element.text or "") and element.tag not in TITLES
        if (
            element.tag in TITLES
            and next(element.iterdescendants("span", "b", "strong", "div"), None) is None
        ):
            return False  # "Pain: A Guide"
        if self.key_styles:
            return True
        text = whole_text(element)
        return (
            _has_colon(text)
            or any(start in text for start in self.key_starts)
            or next(element.iterdescendants("dt", "th"), None) is not None
        )

    def _tokens(self, block: Item) -> list[Item | _Label]:
        """The block's items, with labels picked out and colons removed."""
        items = [item for item in children(block) if not (isinstance(item, Element) and is_hidden(item))]
        tokens: list[Item | _Label] = []
        awaiting, first, index = False, True, 0  # awaiting: the last label has no value yet
        reads_bare_keys = bool(self.bare_keys or self.key_styles)
        while index < len(items):
            item = items[index]
            index += 1
            if isinstance(item, Text):
                cut = self._cut(item, awaiting)
                tokens += cut
                if item.tag != MARK and cut:
                    awaiting, first = isinstance(cut[-1], _Label), False
                continue
            follower = items[index] if index < len(items) else None
            if follower is None or item.tag == "br":  # nothing that it could name
                tokens.append(item)
                first = True
                awaiting = awaiting and not (follower is not None and ends_in_colon(first_text(follower)))
                continue
            # A row with a cell for its label is no label itself, and most items are such rows.
            text = "" if item.tag == "tr" and len(item) > 1 else self._short_text(item)  # type: ignore[arg-type]
            label = None
            if text and isinstance(follower, Text) and follower.text.lstrip()[:1] in (":", "："):
                if key := as_key(text):
                    label = _Label(key, item)
                    items[index] = Text(follower.text.lstrip()[1:], follower.owner, follower.is_tail)
            elif text and (reads_bare_keys or text[-1] in ":：" or item.tag in ("dt", "th")):
                label = self._as_label(item, text, items, awaiting, first)
            tokens.append(label or item)
            if label or ((awaiting or first) and (text or first_text(item))):
                awaiting, first = label is not None, False
            first = first or item.tag == "br"
        return tokens

    def _short_text(self, item: Item) -> str:
        if not isinstance(item, Element) or (count := len(item)) > MAX_KEY_ELEMENTS:
            return ""
        for index, inner in enumerate(item.iterdescendants()) if count else ():
            if index >= MAX_KEY_DESCENDANTS or inner.tag in ("table", "ul", "dl") or len(inner) > 2:
                return ""
        text = text_of(item)
        return text if len(text) <= MAX_LABEL_CHARS + 2 else ""

    def _as_label(
        self, item: Item, text: str, siblings: Sequence[Item], awaiting: bool, first: bool
    ) -> _Label | None:
        key = as_key(text)
        if not key or COLON.search(key):
            return None
        if item.tag == "tr" and any(isinstance(row, Element) and len(row) > 1 for row in siblings):
            return None  # among rows of label and value, one that has lost its value
        if text[-1] in ":：":
            return _Label(key, item)
        if item.tag == "dt" or (item.tag == "th" and _heads_one_cell(siblings)):
            return _Label(key, item, bare=True)
        if item.tag in ("tr", "li"):  # a row with only its label left has no value
            return None
        if awaiting:  # a heading of the same rank is no value
            return _Label(key, item, bare=True) if item.tag in HEADINGS and key in self.bare_keys else None
        assert isinstance(item, Element)
        styled = first and self.key_styles and style_of(item) in self.key_styles
        if styled and item.tag in BLOCKS:
            styled = sum(bool(first_text(sibling)) for sibling in siblings) == 2
        return _Label(key, item, bare=True) if key in self.bare_keys or styled else None

    def _cut(self, item: Text, awaiting: bool) -> list[Item | _Label]:
        """Loose text, which may hold several pairs: "天候 : 晴 / 芝 : 良"."""
        if not _has_colon(item.text):
            bare = not awaiting and self.bare_keys and (key := as_key(item.text)) in self.bare_keys
            return [_Label(key, item, bare=True)] if bare else [item]
        tokens: list[Item | _Label] = []
        stretches = COLON.split(item.text)
        colons = COLON.findall(item.text)
        pending = ""
        for index, stretch in enumerate(stretches[:-1]):
            value, key = _part_before_key(pending + stretch, awaiting, bool(index) or awaiting)
            if awaiting and stretches[index + 1].strip() and not _goes_on_in_pairs(value, item, index):
                key = ""
            if not key:
                pending += stretch + colons[index]
                continue
            if value.strip():
                tokens.append(Text(value, item.owner, item.is_tail))
            tokens.append(_Label(key, item))
            pending, awaiting = "", True
        if not tokens:
            return [item]
        if (rest := pending + stretches[-1]).strip():
            tokens.append(Text(rest, item.owner, item.is_tail))
        return tokens

    def _value(self, label: _Label, tokens: Sequence[Item | _Label], start: int) -> tuple[list[Item], int]:
        """What follows a label: the rest of its line, or else the next block (for <dt>, each <dd>)."""
        items: list[Item] = []
        filled, end = False, start
        for token in tokens[start:]:
            if isinstance(token, _Label):
                break
            if token.tag == "br" or token.tag == "hr":
                is_emptied = any(isinstance(each, Element) and each.tag != "img" for each in items)
                if filled or is_emptied or not _continues_below(tokens, end):
                    break
            elif token.tag in BLOCKS:
                if filled and not (token.tag == "dd" == items[-1].tag):
                    break
                if not filled and label.item.tag not in CELLS and _is_heading(label, token):
                    break
                if token.tag == "dd" or first_text(token) or text_of(token):
                    items.append(token)
                    filled = True
            elif filled and items[-1].tag in BLOCKS:
                break
            else:
                items.append(token)
                filled = filled or bool(first_text(token))
            end += 1
        return items, end


def _starts_alike(row: Item, other: Element) -> bool:
    """Does the other row start with a label marked up like this one's, and go on after it?"""
    if not isinstance(row, Element) or not len(row) or not len(other):
        return False
    return style_of(row[0]) == style_of(other[0]) and text_of(other[0]) not in ("", text_of(other))


def _has_colon(text: str) -> bool:
    return ":" in text or "：" in text


def _is_heading(label: _Label, block: Item) -> bool:
    """ "These results were found:" introduces a list; it doesn't name a value."""
    if label.item.tag in HEADINGS and isinstance(block, Element) and block.tag in ("ul", "ol", "table"):
        return any(len(row) > 1 for row in block)  # records
    if block.tag in HEADINGS:
        return label.item.tag not in BLOCKS
    return label.key.count(" ") >= MAX_HEADING_KEY_WORDS and block.tag in ("ul", "ol", "dl", "table", "pre")


def _has_heading(element: Element) -> bool:
    return len(element) > 0 and next(element.iterdescendants("h1", "h2", "h3", "h4"), None) is not None


def _heads_one_cell(cells: Sequence[Item]) -> bool:
    tags = [cell.tag for cell in cells if cell.tag == "th" or first_text(cell)]
    return "td" in tags and all(one != other for one, other in zip(tags, tags[1:]))


def _continues_below(tokens: Sequence[Item | _Label], line_break: int) -> bool:
    following = tokens[line_break + 1 : line_break + 2]
    return bool(following) and not isinstance(following[0], _Label) and following[0].tag not in ("br", "hr")


def _part_before_key(text: str, awaiting: bool, has_value: bool) -> tuple[str, str]:
    """Split what stands before a colon into the end of a value and the next key."""
    body = text.rstrip()
    start = KEY_START.match(body, len(body) - len(body.lstrip()))
    word = LAST_WORD.search(body, max(0, len(body) - MAX_LABEL_CHARS))
    cut = start.end() if start else 0
    if word and (
        cut > word.start() or (not cut and (has_value or not as_key(body) or body.lstrip()[:1].isdigit()))
    ):
        spaced = word.start() and body[word.start() - 1].isspace()
        if has_value or re.search(f"[{CJK}]", word[0]) or cut:
            cut = word.start() if spaced or not body[: word.start()].strip() else cut
    if awaiting and not has_word(body[:cut]):
        return text, ""  # "Title: Dune: Part Two"
    return body[:cut], as_key(body[cut:])


def _goes_on_in_pairs(value: str, item: Text, index: int) -> bool:
    """Is a colon inside a value a new key's? Not in "Star Wars: A New Hope", which has no gap to show it."""
    set_off = KEY_START.fullmatch(value.lstrip()) is not None and not value.rstrip().endswith((",", "，"))
    if not index:  # the value of a label element, where only a second label element would be in style
        return set_off and not value.rstrip().endswith("/")
    return set_off or "：" in item.text or len(COLON.findall(item.text)) > 2 or value.strip()[-1:].isdigit()


class KeyReader(PairReader):
    """Looks for one label, and enters nothing that lacks it."""

    def __init__(self, key: str) -> None:
        super().__init__([key])
        self.key = key
        # A Chinese or Japanese label may be padded, and a word may gain or lose its plural ending.
        self.start = min(self.key_starts).removesuffix("(s)").removesuffix("s")

    def _may_hold_pair(self, element: Element) -> bool:
        return self.start in whole_text(element)

    def find(self, block: Item) -> Pair | None:
        return next((pair for pair in self.read(block) if is_same_label(pair.key, self.key)), None)


def texts_labelled(label: str, document: Document) -> Iterator[Text]:
    """The texts of the page that start with this label."""
    start = KeyReader(label).start
    for text in _TEXTS_WITH(document.body, part=start) if start in document.html else ():
        owner = text.getparent()
        if is_same_label(as_label(text), label) and (text.is_tail or owner.tag not in NOT_READ):
            yield Text(str(text), owner, text.is_tail)


def pairs_labelled(label: str, document: Document) -> Iterator[Pair]:
    """The pairs with this label, wherever they stand."""
    reader = KeyReader(label)
    for text in texts_labelled(label, document):
        around = [holder(text), *islice(holder(text).iterancestors(), LABEL_DEPTH)]
        if not any(map(is_hidden, around)):
            yield from islice(filter(None, map(reader.find, around)), 1)


def read_header_row(table: Item) -> Iterator[Pair]:
    """A table that had one row on every sample. If it has gained rows, each header gets all their values."""
    grid = Grid(holder(table))
    for column, path in enumerate(grid.header):
        cells: list[Item] = [cell for row in grid.rows if (cell := row.cells[column]) is not None]
        if (key := as_key(path)) and (values := split_items(cells)):
            yield Pair(key, values, grid.header_cells[column][-1], cells, bare=True)
