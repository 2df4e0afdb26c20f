"""What speaks for and against a text being a label: its looks, its neighbours, its peers, other pages."""

import re
from collections import Counter, defaultdict
from collections.abc import Sequence
from functools import lru_cache
from math import isnan
from statistics import fmean
from typing import NamedTuple

from wrapper.page.items import BLOCKS
from wrapper.page.labels import COLON, NOT_IN_A_KEY
from wrapper.page.plain_words import is_label_word
from wrapper.page.spelling import CJK
from wrapper.structure.labels import (
    CAPTION,
    ICON,
    INNER,
    JOINED,
    LEADING,
    SECOND,
    WHOLE,
    Label,
    Texts,
    proposals,
)
from wrapper.structure.outline import Box, Outline, common_box
from wrapper.structure.trees import UNKNOWN
from wrapper.values.form import pattern_of

LABEL_CLASSES = frozenset("label lbl key term name caption attr attribute spec prop dt th tit".split())
VALUE_CLASSES = frozenset("value val data content desc description info detail text txt dd num".split())
ROW_TAGS = {"li": 1, "tr": 2, "dl": 3, "p": 4, "td": 5, "div": 6, "table": 7, "tbody": 7, "ul": 8, "ol": 8}
CELL_TAGS = ROW_TAGS | {"dd": 9}  # both number the tags, since a feature is a number
JUDGED_TEXTS = 12  # of a value
VALUE_CHARS = 60  # the start of a value tells it from another
PEER_LEVELS = 2  # above the row; labels farther apart are of another block
_is_label_word = lru_cache(maxsize=2**14)(is_label_word)
COLONS = (":", "：")
WIDE = re.compile(f"[{CJK}]")


class Proposed:
    """One page's proposals, with what other pages of its template need to know of it."""

    def __init__(
        self, outline: Outline, texts: Texts | None = None, labels: list[Label] | None = None
    ) -> None:
        self.texts = texts = texts or Texts(outline)
        self.labels = labels = labels or proposals(texts)
        self.values = list(map(self._value, labels))
        self.followers: dict[str, set[str]] = defaultdict(set)
        for label, value in zip(labels, self.values):
            self.followers[label.key].add(value)
        self.scores: dict[tuple[Outline, ...], list[float]] = {}  # by the pages that it was compared with
        self.styled = {(label.key, label.style) for label in labels}
        self.styles = {label.style for label in labels}
        self.said = {stretch.text[:VALUE_CHARS] for stretch in texts.stretches}

    def _value(self, label: Label) -> str:
        if label.is_cut:
            return " ".join(self.texts.stretches[label.first].item.text[label.rest :].split())[:VALUE_CHARS]
        at = self.texts.value_start(label)
        return "" if at is None else self.texts.stretches[at].text[:VALUE_CHARS]


def label_features(page: Proposed, others: Sequence[Proposed] = ()) -> list[dict[str, float]]:
    """Return the features of each proposal. `others` are further pages of the same template."""
    texts = page.texts
    counts = Counter(label.key for label in page.labels)
    rows, groups = [], defaultdict(list)
    for position, (label, value) in enumerate(zip(page.labels, page.values)):
        start = texts.value_start(label)
        row = common_box(label.box, label.first if start is None else start)
        features = _of_the_label(texts, label) | {"repeats": counts[label.key]}
        features |= _of_what_follows(texts, label, row, value)
        features |= _of_what_precedes(texts, label, row)
        rows.append(features | _recurrence(texts, label, value, others))
        label.peers = (
            _block_of_peers(label, row),
            label.style,
            label.kind == INNER and not label.after_separator,
        )
        groups[label.peers].append(position)
    for members in groups.values():
        keys = [page.labels[position].key for position in members]
        values = [page.values[position] for position in members]
        peers = _of_peers([rows[position] for position in members], keys, values)
        for position in members:
            rows[position] |= peers
    return rows


class _Looks(NamedTuple):
    chars: int  # a Chinese or Japanese character counts double
    words: int
    digits: float  # this and the next two are shares
    wide: float
    capitalised: float


@lru_cache(maxsize=2**14)
def _looks(text: str) -> _Looks:
    words, size = text.split() or [""], len(text) or 1
    wide = len(WIDE.findall(text))
    initials = [word[0] for word in words if word[:1].lower() != word[:1].upper()]
    capitalised = fmean(map(str.isupper, initials)) if initials else UNKNOWN
    return _Looks(len(text) + wide, len(words), sum(map(str.isdigit, text)) / size, wide / size, capitalised)


def _of_the_label(texts: Texts, label: Label) -> dict[str, float]:
    box, key = label.box, label.key
    chars, words, digits, wide, capitalised = _looks(key)
    outer = _outermost(box, label)
    tags = {box.tag, outer.tag}
    if outer is not box and box.parent:
        tags.add(box.parent.tag)
    before = texts.stretches[label.first].item.text[: label.start] if label.start else ""
    return {
        "is_leading": label.kind == LEADING,
        "is_inner": label.kind == INNER,
        "is_joined": label.kind == JOINED,
        "is_caption": label.kind == CAPTION,
        "is_icon": label.kind == ICON,
        "has_colon": label.has_colon,
        "chars": chars,
        "words": words,
        "digits": digits,
        "wide": wide,
        "capitalised": capitalised,
        "is_label_word": _is_label_word(key),
        "starts_low": key[0].islower(),
        "starts_odd": not key[0].isalpha(),
        "ends_odd": not key[-1].isalnum() and key[-1] not in ")）",
        "is_sentence": bool(NOT_IN_A_KEY.search(key)) or " | " in key or " / " in key,
        "is_unbalanced": key.count("(") + key.count("（") != key.count(")") + key.count("）"),
        "after_separator": label.after_separator,
        "after_digit": before.rstrip()[-1:].isdigit(),
        "after_colon": before.rstrip()[-1:] in COLONS,
        "colons_in_text": len(COLON.findall(texts.stretches[label.first].text)),
        "is_link": box.is_in("link"),
        "is_bold": box.is_in("bold"),
        "heading": box.heading,
        "is_term": not tags.isdisjoint(("dt", "th")),
        "is_label_tag": not tags.isdisjoint(("label", "legend")),
        "is_cell": "td" in tags,
        "is_definition": "dd" in tags,
        "is_row": not tags.isdisjoint(("li", "tr")),
        "is_block": outer.tag in BLOCKS,
        "is_loose": label.kind == WHOLE and box.size > 1,
        "is_second": SECOND in label.style,
        "label_class": not LABEL_CLASSES.isdisjoint((*box.names, *outer.names)),
        "called_label": "label" in box.names or "label" in outer.names,
        "value_class": not VALUE_CLASSES.isdisjoint(box.names[-2:]),
    }


def _outermost(box: Box, label: Label) -> Box:
    """Return the largest box that holds nothing but the label."""
    if label.kind == ICON:
        size = 0
    elif label.kind == JOINED:
        size = label.after - label.first
    else:
        size = 1
    while box.size <= size and box.parent and box.parent.size <= size:
        box = box.parent
    return box


def _block_of_peers(label: Label, row: Box) -> Box:
    """Return the block around a label's row in which the labels of the same style are its peers."""
    block, levels = row, 0
    while block.parent and levels < PEER_LEVELS and (block.start == label.first or not levels):
        if block.parent.size > block.size:
            levels += 1
        block = block.parent
        if block.size > 2 * row.size and row.start < label.first:
            break
    return block


def _of_what_follows(texts: Texts, label: Label, row: Box, value: str) -> dict[str, float]:
    """Return the features of the text that would start its value, of the one after that, and of its row."""
    first, marks = label.first, texts.outline.marks
    start = texts.value_start(label)
    after = texts.stretches[first if start is None else start]
    later = None if start is None else texts.shown_from(start + 1)
    cell = after.box
    while cell is not row and cell.parent and cell.parent is not row:
        cell = cell.parent
    in_cell = range(0) if cell is row else range(cell.start, cell.end)[:JUDGED_TEXTS]
    looks = _looks(value)
    ends_in_colon = value[-1:] in COLONS or marks.get(start or 0) in COLONS
    return {
        "has_next": start is not None,
        "next_chars": looks.chars,
        "next_words": looks.words,
        "next_digits": looks.digits,
        "next_capitalised": looks.capitalised,
        "next_is_label_word": _is_label_word(value),
        "next_on_line": after.line == texts.stretches[first].line,
        "next_has_colon": ends_in_colon and not label.is_cut,
        "next_is_link": after.box.is_in("link"),
        "next_is_bold": after.box.is_in("bold"),
        "next_is_control": after.box.tag in ("button", "label"),
        "next_heading": after.box.heading,
        "next_is_alike": start != first and _have_one_style(texts, start, first),
        "next_is_loose": cell is row,
        "next_tag": CELL_TAGS.get(cell.tag, 0),
        "next_value_class": not VALUE_CLASSES.isdisjoint((*cell.names[-2:], *after.box.names[-2:])),
        "next_label_class": not LABEL_CLASSES.isdisjoint(after.box.names),
        "next_size": 1 if cell is row else cell.size,
        "next_styles": len(set(map(texts.markup, in_cell))),
        "next_depth": after.box.depth - row.depth,
        "later_is_alike": _have_one_style(texts, later, first),
        "later_on_line": later is not None and texts.stretches[later].line == after.line,
        "sign_after": marks.get(label.after - 1, ":")[0] not in COLONS and not label.is_cut,
        "row_size": row.size,
        "row_tag": ROW_TAGS.get(row.tag, 0),
        "in_row": first - row.start,
        "depth": label.box.depth - row.depth,
    }


def _of_what_precedes(texts: Texts, label: Label, row: Box) -> dict[str, float]:
    earlier = texts.shown_from(label.first - 1, step=-1)
    if earlier is None:
        return _NOTHING_BEFORE
    before = texts.stretches[earlier]
    return {
        "before_on_line": before.line == texts.stretches[label.first].line,
        "before_has_colon": before.text[-1] in COLONS or texts.outline.marks.get(earlier) in COLONS,
        "before_is_alike": _have_one_style(texts, earlier, label.first),
        "before_is_like_next": _have_one_style(texts, texts.value_start(label), earlier),
        "before_is_term": before.box.tag in ("dt", "th"),
        "before_is_nearer": row.size / common_box(label.box, earlier).size,
        "before_chars": _looks(before.text[:VALUE_CHARS]).chars,
    }


def _have_one_style(texts: Texts, one: int | None, other: int) -> bool:
    return one is not None and texts.style(one) == texts.style(other)


def _recurrence(texts: Texts, label: Label, value: str, others: Sequence[Proposed]) -> dict[str, float]:
    """A label comes again on other pages, and its value does not."""
    if not others:
        return _NO_RECURRENCE
    values_elsewhere = [page.followers[label.key] for page in others if label.key in page.followers]
    keeps_value = [value in values for values in values_elsewhere]
    before = texts.stretches[max(0, label.first - 1)].text[:VALUE_CHARS]
    return {
        "recurs": len(values_elsewhere) / len(others),
        "recurs_in_style": fmean([(label.key, label.style) in page.styled for page in others]),
        "style_recurs": fmean([label.style in page.styles for page in others]),
        "keeps_value": fmean(keeps_value) if keeps_value else UNKNOWN,
        "next_recurs": fmean([value in page.said for page in others]),
        "before_recurs": fmean([before in page.said for page in others]),
    }


_NOTHING_BEFORE = dict.fromkeys(
    """before_on_line before_has_colon before_is_alike before_is_like_next before_is_term before_is_nearer
    before_chars""".split(),
    0.0,
)
_NO_RECURRENCE = dict.fromkeys(
    "recurs recurs_in_style style_recurs keeps_value next_recurs before_recurs".split(), UNKNOWN
)
OF_PEERS = """has_colon chars words digits capitalised is_sentence next_digits next_chars next_is_alike
next_on_line next_is_link row_size before_is_nearer before_chars repeats recurs_in_style keeps_value
next_recurs before_recurs is_label_word next_is_label_word""".split()


def _of_peers(
    rows: Sequence[dict[str, float]], keys: Sequence[str], values: Sequence[str]
) -> dict[str, float]:
    """Texts of one style in one block are all labels, or none is. Values of one form are a list's column."""
    features = {
        "peers": float(len(rows)),
        "peers_distinct": len(set(keys)) / len(rows),
        "peers_starts": len({key[:3] for key in keys}) / len(rows),
        "peers_forms": len({pattern_of(value).replace("99", "9") for value in values}) / len(rows),
    }
    for name in OF_PEERS:
        known = [row[name] for row in rows if not isnan(row[name])]
        features[f"peers_{name}"] = fmean(known) if known else UNKNOWN
    return features
