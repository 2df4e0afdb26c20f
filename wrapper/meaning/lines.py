"""A page as lines, for the fields that are lists: what the model knows of each line, and the best run."""

import re
from collections import defaultdict
from collections.abc import Sequence
from itertools import groupby
from math import copysign, nan, sqrt
from statistics import fmean, median
from typing import NamedTuple

from wrapper.meaning.clues import Clues
from wrapper.meaning.value_features import FAR, Features, cued_above, marks_around, regions_of
from wrapper.page.items import BLOCKS, Item
from wrapper.page.spelling import letters
from wrapper.page.visible_text import clean, text_of
from wrapper.structure.cues import Words, words_of
from wrapper.structure.outline import Box, Outline, slot_of
from wrapper.values.form import form_similarity

MAX_LINES = 1500
MAX_ROW_CHARS = 160  # an amount, a unit and a name; the blocks of a longer item are lines of their own
MAX_ROW_LINES = 4
MAX_HEADING_WORDS = 9
MAX_CLIMB = 10
COPIED_LINES = 3  # in a row
MIN_LIKELY = 0.4  # of a line that is taken inside the run
GAP_COST = 0.5  # of a line between two parts of a run, such as a subheading or an advertisement
AMOUNT = re.compile(r"[\d¼-¾⅐-⅞]")
BULLET = " ▢☐□•●◦▪*-–"


class Line(NamedTuple):
    text: str
    box: Box  # the block that holds it
    first: Box  # the element of its first text
    start: int
    end: int
    item: Item


def lines_of(outline: Outline) -> list[Line]:
    lines: list[Line] = []
    stretches = outline.stretches
    rows: dict[Box, Box | None] = {}

    def unit(at: int) -> Box | int:
        box = stretches[at].box
        if box not in rows:
            rows[box] = _row_around(outline, box)
        return rows[box] or stretches[at].line

    for row, group in groupby(range(len(stretches)), unit):
        places = list(group)
        start, end, first = places[0], places[-1] + 1, stretches[places[0]]
        box = row if isinstance(row, Box) else first.box
        while box.parent and (box.tag not in BLOCKS or box.end < end) and not isinstance(row, Box):
            box = box.parent
        is_whole = (box.start, box.end) == (start, end)
        text = text_of(box.element) if is_whole else clean(" ".join(stretches[at].text for at in places))
        if text := text.lstrip(BULLET):
            lines.append(Line(text, box, first.box, start, end, box.element if is_whole else first.item))
        if len(lines) == MAX_LINES:
            break
    return lines


def _row_around(outline: Outline, box: Box) -> Box | None:
    """The short item that a box lies in, if its blocks are the parts of one value."""
    row, outer, stretches = None, box, outline.stretches
    while outer.parent and outer.end - outer.start <= 2 * MAX_ROW_LINES:
        inside = stretches[outer.start : outer.end]
        starts = [next(group) for _, group in groupby(inside, lambda stretch: stretch.line)]
        if len(starts) > MAX_ROW_LINES or sum(len(stretch.text) for stretch in inside) > MAX_ROW_CHARS:
            break
        if outer.tag in ("ul", "ol", "table", "tbody"):
            break
        if outer.tag in ("li", "tr"):
            return outer
        are_parts = len({slot_of(start.box) for start in starts}) == len(starts)
        has_amount = any(AMOUNT.match(start.text) and len(start.text) < 15 for start in starts)
        is_made_of_parts = len(starts) == 2 or (len(starts) > 2 and are_parts)
        if not row and is_made_of_parts and has_amount:
            row = outer if outline.twins[slot_of(outer)] > 1 else None
        outer = outer.parent
    return row


def line_features(outline: Outline, clues: Clues, lines: Sequence[Line]) -> list[Features]:
    stated = [
        value
        for statement in outline.statements
        if statement.property in clues.properties
        for value in statement.values
    ]
    stated_pairs = {pair for value in stated for pair in _pairs(words_of(value))}
    rows: list[Features] = []
    heading: Line | None = None
    since_label = since_other = since_heading = FAR * FAR
    seen: set[tuple[str, str]] = set()
    for at, line in enumerate(lines):
        text, box, words = line.text, line.box, words_of(line.text[:400])
        is_short = len(words) <= MAX_HEADING_WORDS and not line.first.is_in("link")
        cue = clues.labels.share(words) if is_short else 0
        against = clues.not_labels.share(words) if is_short else 0
        depth, size = cued_above(line.first, clues.classes, MAX_CLIMB)
        other_depth = cued_above(line.first, clues.not_classes, MAX_CLIMB)[0]
        pairs, form = _pairs(words), clues.profile.form
        context = letters(text[:80]), letters(lines[at + 1].text[:80]) if at + 1 < len(lines) else ""
        rows.append(
            regions_of(line.first)
            | {
                "own_cue": cue,
                "own_against": against,
                "since_label": since_label,
                "since_other": since_other,
                "label_is_last": since_label < since_other,
                "since_heading": since_heading,
                "headed_by_label": since_heading >= since_label,
                "shared_with_label": outline.shared(box, heading.start) if heading else nan,
                "label_level": (heading.first.heading or 7) if heading else nan,
                "class_cue": 1 / (1 + depth),
                "class_size": size,
                "class_against": 1 / (1 + other_depth),
                "class_lead": _sign(other_depth - depth),
                "own_marks": len(clues.marks & marks_around(box)) / len(clues.marks) if clues.marks else 0,
                "is_stated": sum(map(stated_pairs.__contains__, pairs)) / len(pairs) if stated else nan,
                "heading": line.first.heading or 7,
                "is_bold": line.first.is_in("bold") and line.end - line.start == 1,
                "is_paragraph": box.tag == "p",
                "list_tag": _list_tag(box),
                "bytes": len(text.encode()),
                "has_amount": bool(AMOUNT.search(text)),
                "starts_with_amount": bool(AMOUNT.match(text)),
                "ends_sentence": text[-1] in ".。!",
                "ends_in_colon": text[-1] in ":：",
                "value_words": clues.words.share(words),
                "has_value_word": bool(clues.words.count(words)),
                "like_form": form_similarity(text, form) if form else nan,
                "from_title": line.start - outline.title,
                "is_copy": context in seen,
                "is_prose_field": clues.profile.is_prose or clues.profile.standard == "instructions",
                "is_standard": bool(clues.profile.standard),
            }
        )
        seen.add(context)
        is_title = bool(line.first.heading) or line.first.is_in("bold") or text[-1] in ":："
        is_label = cue >= (0.1 if is_title else 0.5) and cue >= against
        heading = line if is_label else heading
        since_label = 0 if is_label else since_label + 1
        is_other_label = not is_label and against >= (0.1 if is_title else 0.5)
        since_other = 0 if is_other_label else since_other + 1
        since_heading = 0 if line.first.heading else since_heading + 1
    _add_neighbours(rows, lines)
    return rows


def _sign(number: float) -> float:
    return copysign(1, number) if number else 0


def _pairs(words: Words) -> list[tuple[str, ...]]:
    return [*zip(words, words[1:])] or [words]


def _list_tag(box: Box) -> int:
    """1 in a table, 2 in a plain list and 3 in a numbered one."""
    outer: Box | None = box
    for _ in range(4):
        if outer and (number := {"tr": 1, "ul": 2, "ol": 3}.get(outer.tag)):
            return number
        outer = outer and outer.parent
    return 0


def _add_neighbours(rows: list[Features], lines: Sequence[Line]) -> None:
    """A line is judged with those that are marked up like it, unless a heading has come between."""
    groups: dict[object, list[Features]] = defaultdict(list)
    section = 0
    for row, line in zip(rows, lines):
        if row["heading"] < 3 or (row["heading"] < 7 and (row["own_cue"] or row["own_against"])):
            section += 1
        groups[section, slot_of(line.box), line.box.depth].append(row)
    names = "has_amount starts_with_amount ends_sentence has_value_word value_words is_stated bytes in_link"
    for group in groups.values():
        shared = {f"group_{name}": fmean([row[name] for row in group]) for name in names.split()}
        shared |= {"group_size": len(group), "group_since_label": group[0]["since_label"]}
        for row in group:
            row |= shared
    for at, row in enumerate(rows):
        near = rows[max(0, at - 2) : at + 3]
        row |= {
            f"near_{name}": sum([features[name] for features in near])
            for name in ("has_value_word", "is_stated")
        }


def with_siblings(likelihoods: Sequence[float], lines: Sequence[Line]) -> list[float]:
    """A doubtful item gains from the likely items of its list. One with nothing for it gains little."""
    lists: dict[object, list[float]] = defaultdict(list)
    keys = [(line.box.parent, slot_of(line.box)) for line in lines]
    for key, likelihood in zip(keys, likelihoods):
        lists[key].append(likelihood)
    usual = {key: median(listed) for key, listed in lists.items()}
    return [
        max(likelihood, sqrt(likelihood * usual[key])) if line.box.tag == "li" else likelihood
        for likelihood, key, line in zip(likelihoods, keys, lines)
    ]


def best_run(likelihoods: Sequence[float]) -> list[int]:
    """The likely lines of the stretch of the page in which most of them stand close together.

    >>> best_run([0.6, 0, 0, 0, 0, 0.9, 0.9, 0.1, 0.8, 0.2])
    [5, 6, 8]
    """
    enough = min(MIN_LIKELY, max(likelihoods, default=0) / 2)  # on a page with no cues, none is likely
    best, total, start = (0.0, 0, 0), 0.0, 0
    for at, likelihood in enumerate(likelihoods):
        if total <= 0:
            total, start = 0.0, at
        total += max(likelihood / (enough or 1) - 1, -GAP_COST)
        if total > best[0]:
            best = total, start, at + 1
    return [at for at in range(*best[1:]) if likelihoods[at] >= enough]


def without_copies(run: Sequence[int], lines: Sequence[Line]) -> list[int]:
    """A page may have a list twice, as for two widths of screen. One line may rightly come again."""
    texts = [letters(lines[at].text) for at in run]
    firsts: dict[tuple[str, ...], int] = {}
    copies: set[int] = set()
    for place in range(len(texts) - COPIED_LINES + 1):
        if firsts.setdefault(tuple(texts[place : place + COPIED_LINES]), place) + COPIED_LINES <= place:
            copies.update(range(place, place + COPIED_LINES))
    return [at for place, at in enumerate(run) if place not in copies]
