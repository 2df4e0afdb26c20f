"""What speaks for and against a text being a label: its own looks, its neighbours, its peers, and other
pages.
"""

import re
from collections import Counter, defaultdict
from collections.abc import Sequence
from functools import lru_cache
from statistics import fmean

from wrapper.page.items import BLOCKS
from wrapper.page.labels import COLON, NOT_IN_A_KEY
from wrapper.page.plain_words import is_label_word
from wrapper.page.spelling import CJK
from wrapper.structure.labels import CAPTION, ICON, INNER, JOINED, LEADING, WHOLE, Label, Texts, proposals
from wrapper.structure.outline import Box, Outline, common_box
from wrapper.structure.trees import UNKNOWN
from wrapper.values.form import pattern_of

LABEL_CLASSES = frozenset("label lbl key term name caption attr attribute spec prop dt th tit".split())
VALUE_CLASSES = frozenset("value val data content desc description info detail text txt dd num".split())
ROW_TAGS = {"li": 1, "tr": 2, "dl": 3, "p": 4, "td": 5, "div": 6, "table": 7, "tbody": 7, "ul": 8, "ol": 8}
VALUE_CHARS = 60  # the start of a value tells it from another
PEER_LEVELS = 2  # above the row; labels farther apart are of another block
_is_label_word = lru_cache(maxsize=2**14)(is_label_word)
WIDE = re.compile(f"[{CJK}]")


class Proposed:
    """One page's proposals, with what other pages of its template need to know of it."""

    def __init__(
        self, outline: Outline, texts: Texts | None = None, labels: list[Label] | None = None
    ) -> None:
        self.texts = texts = texts or Texts(outline)
        self.labels = labels = labels or proposals(texts)
        self.values = [self._value(each) for each in labels]
        self.followers: dict[str, set[str]] = defaultdict(set)
        for label, value in zip(labels, self.values):
            self.followers[label.key].add(value)
        self.scores: dict[tuple[Outline, ...], list[float]] = {}  # by the pages that it was compared with
        self.styled = {(each.key, each.style) for each in labels}
        self.styles = {each.style for each in labels}
        self.said = {each.text[:VALUE_CHARS] for each in texts.stretches}

    def _value(self, label: Label) -> str:
        if label.is_cut:
            return " ".join(self.texts.stretches[label.first].item.text[label.rest :].split())[:VALUE_CHARS]
        at = self.texts.value_start(label)
        return "" if at is None else self.texts.stretches[at].text[:VALUE_CHARS]


def label_features(page: Proposed, others: Sequence[Proposed] = ()) -> list[dict[str, float]]:
    """`others` are further pages of the same template."""
    counts = Counter(each.key for each in page.labels)
    rows, groups = [], defaultdict(list)
    for label, value in zip(page.labels, page.values):
        row, block = _around(page.texts, label, value)
        row["repeats"] = counts[label.key]
        rows.append(row | _own(page.texts, label) | _recurrence(page.texts, label, value, others))
        label.peers = block, label.style, label.kind == INNER and not label.after_separator
        groups[label.peers].append(len(rows) - 1)
    for members in groups.values():
        keys, values = [page.labels[at].key for at in members], [page.values[at] for at in members]
        peers = _of_peers([rows[at] for at in members], keys, values)
        for at in members:
            rows[at] |= peers
    return rows


@lru_cache(maxsize=2**14)
def _looks(text: str) -> tuple[float, float, float, float, float]:
    """Its length, a Chinese or Japanese character counting double; its words; its shares of digits, of
    such characters and of capitalised words."""
    wide, words = len(WIDE.findall(text)), text.split() or [""]
    size, cased = len(text) or 1, [word for word in words if word[:1].lower() != word[:1].upper()]
    capitalised = sum(word[0].isupper() for word in cased) / len(cased) if cased else UNKNOWN
    return len(text) + wide, len(words), sum(map(str.isdigit, text)) / size, wide / size, capitalised


def _own(texts: Texts, label: Label) -> dict[str, float]:
    box, key = label.box, label.key
    chars, words, digits, wide, capitalised = _looks(key)
    outer = _outermost(box, label)
    tags = {box.tag, outer.tag, (box.parent or box).tag if outer is not box else ""}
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
        "after_colon": before.rstrip()[-1:] in (":", "："),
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
        "is_second": ":even" in label.style,
        "label_class": not LABEL_CLASSES.isdisjoint((*box.names, *outer.names)),
        "called_label": "label" in box.names or "label" in outer.names,
        "value_class": not VALUE_CLASSES.isdisjoint(box.names[-2:]),
    }


def _outermost(box: Box, label: Label) -> Box:
    """The largest box that holds nothing but the label."""
    size = 1 if label.kind == CAPTION else max(label.after - label.first, label.kind != ICON)
    while box.size <= size and box.parent and box.parent.size <= size:
        box = box.parent
    return box


def _around(texts: Texts, label: Label, value: str) -> tuple[dict[str, float], Box]:
    """The features of the texts after and before it, and the block in which its peers stand."""
    stretches, first = texts.stretches, label.first
    at, earlier = texts.value_start(label), texts.shown_from(first - 1, -1)
    after, before = stretches[first if at is None else at], stretches[first if earlier is None else earlier]
    row, line = common_box(label.box, first if at is None else at), stretches[first].line
    block, levels = row, 0
    while block.parent and levels < PEER_LEVELS and (block.start == first or not levels):
        levels += block.parent.size > block.size
        block = block.parent
        if block.size > 2 * row.size and row.start < first:
            break
    cell = after.box
    while cell is not row and cell.parent and cell.parent is not row:
        cell = cell.parent
    chars, words, digits, _, capitalised = _looks(value)
    later = None if at is None else texts.shown_from(at + 1)
    inside = range(cell.start, min(cell.end, cell.start + 12)) if cell is not row else range(0)
    features = {
        "has_next": at is not None,
        "next_chars": chars,
        "next_words": words,
        "next_digits": digits,
        "next_capitalised": capitalised,
        "next_is_label_word": _is_label_word(value),
        "next_on_line": after.line == line,
        "next_has_colon": not label.is_cut
        and (value[-1:] in (":", "：") or texts.outline.marks.get(at or 0) in (":", "：")),
        "next_is_link": after.box.is_in("link"),
        "next_is_bold": after.box.is_in("bold"),
        "next_is_control": after.box.tag in ("button", "label"),
        "next_heading": after.box.heading,
        "next_is_alike": at is not None and texts.style(at) == texts.style(first) and at != first,
        "next_is_loose": cell is row,
        "next_tag": ROW_TAGS.get(cell.tag, 9 * (cell.tag == "dd")),
        "next_value_class": not VALUE_CLASSES.isdisjoint((*cell.names[-2:], *after.box.names[-2:])),
        "next_label_class": not LABEL_CLASSES.isdisjoint(after.box.names),
        "next_size": cell.size if cell is not row else 1,
        "next_styles": len({texts.style(each).replace(":even", "") for each in inside}),
        "next_depth": after.box.depth - row.depth,
        "later_is_alike": later is not None and texts.style(later) == texts.style(first),
        "later_on_line": later is not None and stretches[later].line == after.line,
        "sign_after": texts.outline.marks.get(label.after - 1, ":")[0] not in ":：" and not label.is_cut,
        "row_size": row.size,
        "row_tag": ROW_TAGS.get(row.tag, 0),
        "in_row": first - row.start,
        "depth": label.box.depth - row.depth,
        "before_on_line": earlier is not None and before.line == line,
        "before_has_colon": earlier is not None
        and (before.text[-1] in ":：" or texts.outline.marks.get(earlier) in (":", "：")),
        "before_is_alike": earlier is not None and texts.style(earlier) == texts.style(first),
        "before_is_like_next": earlier is not None
        and at is not None
        and texts.style(earlier) == texts.style(at),
        "before_is_term": earlier is not None and before.box.tag in ("dt", "th"),
        "before_is_nearer": 0 if earlier is None else row.size / common_box(label.box, earlier).size,
        "before_chars": _looks(before.text[:VALUE_CHARS])[0] if earlier is not None else 0,
    }
    return features, block


def _recurrence(texts: Texts, label: Label, value: str, others: Sequence[Proposed]) -> dict[str, float]:
    """A label comes again on other pages, and its value does not."""
    if not others:
        return _NO_RECURRENCE
    having = [each for each in others if label.key in each.followers]
    before = texts.stretches[max(0, label.first - 1)].text[:VALUE_CHARS]
    return {
        "recurs": len(having) / len(others),
        "recurs_in_style": sum((label.key, label.style) in each.styled for each in others) / len(others),
        "style_recurs": sum(label.style in each.styles for each in others) / len(others),
        "keeps_value": sum(value in each.followers[label.key] for each in having) / len(having)
        if having
        else UNKNOWN,
        "next_recurs": sum(value in each.said for each in others) / len(others),
        "before_recurs": sum(before in each.said for each in others) / len(others),
    }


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
        known = [row[name] for row in rows if row[name] == row[name]]
        features[f"peers_{name}"] = fmean(known) if known else UNKNOWN
    return features
