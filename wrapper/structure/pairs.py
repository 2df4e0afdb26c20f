"""The one finder of pairs. Every text that could be a label is scored, and the labels cut the values apart.

>>> from wrapper.page.parse import Page, parse
>>> page = parse(Page("<p>Maker: Lee | Material: | Origin: Italy</p><dl><dt>Size<dd><a>S</a> <a>M</a></dl>"))
>>> {pair.key: pair.split() for pair in find_pairs(Outline(page))}
{'Maker': ['Lee'], 'Material': [], 'Origin': ['Italy'], 'Size': ['S', 'M']}
"""

from collections import Counter
from collections.abc import Collection, Iterator, Sequence
from dataclasses import dataclass
from functools import partial
from itertools import takewhile
from typing import NamedTuple

from wrapper.page.items import GROUP, Item, Run, holder, spot
from wrapper.page.labels import MAX_LABEL_CHARS, TERMS, as_key, singular
from wrapper.page.table_grid import Grid
from wrapper.page.visible_text import DIGIT, text_of
from wrapper.structure.label_features import Proposed, label_features
from wrapper.structure.labels import CAPTION, ICON, INNER, LEADING, WHOLE, Label, Texts, proposals
from wrapper.structure.outline import Box, Outline, common_box
from wrapper.structure.trees import fitted
from wrapper.structure.value_extent import LINE_BREAK, Extents
from wrapper.values.split import is_listed, is_prose, split_items

MIN_LABEL_LIKELIHOOD = 0.5
POSSIBLE = 0.1  # is enough before a taught value, where no other page shows what recurs
# What the odds of a label are multiplied by if the samples had a label with its words, or in its style.
# With both it is sure.
KNOWN_ODDS = 20
DECLARED = 0.95  # the likelihood of a new label in a known style, with a colon or in a <th> or <dt>
NEAR_TEXTS = 4  # from a known label; a label in another style that is farther away is of another block
MIN_SERIALS = 4  # "Address 1" to "Address 3" are still labels


@dataclass(eq=False)
class Pair:
    key: str
    label: Item
    items: list[Item]
    row: Box | None = None  # the smallest box that holds the label and the start of its value
    stretches: range = range(0)  # of its value
    style: str = ""
    likelihood: float = 1
    is_heading: bool = False  # other pairs stand where its value would
    is_titled: bool = False  # its label is a heading
    is_set_off: bool = False  # by a colon, or by markup that its value lacks
    block: "Sequence[Pair]" = ()  # the pairs that it stands among, once they have been grouped

    def split(self, at_slash: bool = False, keeps_prose: bool = True) -> list[str]:
        """Its values. Paragraphs and lines of prose are one value."""
        values = split_items(self.items, at_slash)
        if (
            keeps_prose
            and len(values) > 1
            and any(
                is_prose(each) or (self.is_titled and len(each.encode()) > MAX_LABEL_CHARS) for each in values
            )
            and not is_listed(self.items)
        ):
            return [self.text]
        return values

    @property
    def is_parted_by_slashes(self) -> bool:
        """Does it show that its site writes lists with slashes?"""
        return " / " in self.text and len(self.split()) > 1 and ", " not in self.text

    @property
    def is_cut(self) -> bool:
        """Does its value start in the same text as its label?"""
        return bool(self.items) and spot(self.items[0]) == spot(self.label)

    @property
    def text(self) -> str:
        return text_of(Run(GROUP, self.items))


class KnownLabels(NamedTuple):
    """The labels that the samples had. Without styles, a text with a label's words is surely that label."""

    labels: Collection[str] = ()  # each as `singular` gives it
    styles: Collection[str] = ()


NOTHING_KNOWN = KnownLabels()


def find_pairs(
    outline: Outline,
    known: KnownLabels = NOTHING_KNOWN,
    others: Sequence[Outline] = (),
    least: float = MIN_LABEL_LIKELIHOOD,
) -> list[Pair]:
    """The pairs of a page or block, in its order. A label that has no value is a pair with none.

    `others` are further pages of the template. What recurs on them and what varies is the strongest evidence.
    """
    if known.labels:
        return _pairs_like(outline, known, least)
    page = outline.view(Proposed)
    if (beside := tuple(others)) not in page.scores:
        features = label_features(page, [each.view(Proposed) for each in others])
        page.scores[beside] = fitted("labels").likelihoods(features)
    for label, likelihood in zip(page.labels, page.scores[beside]):
        label.likelihood, label.is_raised = likelihood, False
    _complete_blocks(page.labels)
    return _pairs(page.texts, [each for each in page.labels if each.likelihood >= least])


def _pairs_like(outline: Outline, known: KnownLabels, least: float) -> list[Pair]:
    """The model is asked only about what the known labels leave open, which on most pages is nothing."""
    texts = Texts(outline)
    labels = proposals(texts)
    worded = {each for each in labels if singular(each.key) in known.labels}
    # After a restyle, the known labels show what the style of labels now is.
    styles = {each.kin for each in worded}
    if not styles or not styles.isdisjoint(known.styles):
        styles = {*known.styles}
    styled = {each for each in labels if each.kin in styles and (each.kind != INNER or each.after_separator)}
    near = {each.first + step for each in worded | styled for step in range(-NEAR_TEXTS, NEAR_TEXTS + 1)}
    unsure = []
    for label in labels:
        is_declared = label.has_colon or label.box.tag in TERMS
        if label in worded and (label.kin in styles or label.has_colon):
            label.likelihood = 1
        elif label in styled and is_declared and label.kind == WHOLE and label.box.size == 1:
            label.likelihood = DECLARED
        elif (
            label in worded
            or label in styled
            or (label.first in near and (is_declared or label.kind == ICON))
        ):
            unsure.append(label)
    if unsure:
        asked = {each.style for each in unsure}
        page = Proposed(outline, texts, [each for each in labels if each.style in asked])
        scores = dict(zip(page.labels, fitted("labels").likelihoods(label_features(page))))
        for label in unsure:
            label.likelihood = scores[label]
        _complete_blocks(page.labels)
        for label in (each for each in unsure if each in worded or each in styled):
            _raise_odds(label)
    return _pairs(texts, [each for each in labels if each.likelihood >= least])


def _raise_odds(label: Label) -> None:
    odds, label.is_raised = (
        KNOWN_ODDS * label.likelihood,
        label.is_raised or label.likelihood < MIN_LABEL_LIKELIHOOD,
    )
    label.likelihood = odds / (odds + 1 - label.likelihood)


def _complete_blocks(labels: Sequence[Label]) -> None:
    """A text that is marked up like several labels around it is likely one too."""
    counts = Counter(each.peers for each in labels)
    found = Counter(each.peers for each in labels if each.likelihood >= MIN_LABEL_LIKELIHOOD)
    for label in (
        each
        for each in labels
        if each.likelihood < MIN_LABEL_LIKELIHOOD and each.kind not in (LEADING, INNER)
    ):
        if found[label.peers] >= max(2, counts[label.peers] / 3):
            _raise_odds(label)


def _pairs(texts: Texts, labels: Sequence[Label]) -> list[Pair]:
    labels = _without_serials(_without_overlaps(labels))
    extents = Extents(texts, labels)
    labels = _without_values(extents, labels)
    pairs, at = [], 0
    while at < len(labels):
        label, start = labels[at], texts.value_start(labels[at])
        at += 1
        row = extents.row(label)
        end = extents.end(label, is_alone=at == len(labels) or labels[at].first >= row.end)
        later = map(labels.__getitem__, range(at, len(labels)))
        inside = list(takewhile(partial(_lies_in_value, texts, label, row, end), later))
        if inside and _are_remarks(inside, label, start):
            at, inside = at + len(inside), []
        is_heading = bool(inside) or _heads_several_things(texts, label, end)
        stop = min((end, 0), (labels[at].first, labels[at].start)) if at < len(labels) else (end, 0)
        is_plain = start is None or texts.style(start).replace(":even", "") == label.style
        pair = Pair(
            label.key,
            label.item(texts.outline),
            [] if is_heading or start is None else extents.items(label, stop),
        )
        pair.row, pair.style, pair.likelihood = row, label.kin, label.likelihood
        pair.stretches = range(label.first if label.kind == CAPTION else label.after, stop[0] + bool(stop[1]))
        pair.is_heading, pair.is_titled = is_heading, bool(label.box.heading)
        pair.is_set_off = label.has_colon or not is_plain
        pairs.append(pair)
    return pairs


def _without_overlaps(labels: Sequence[Label]) -> list[Label]:
    """Of two that share a text, the likelier stays, and of equals the longer."""
    kept: list[Label] = []
    for label in labels:
        last = kept[-1] if kept else None
        if last and last.kind == ICON and last.first == label.first:
            kept.pop()  # the words beside an icon say more than it does
        elif last and (label.first, label.start) < (
            (last.first, last.rest) if last.is_cut else (last.after, 0)
        ):
            if (label.likelihood, len(label.key)) <= (last.likelihood, len(last.key)):
                continue
            kept.pop()
        kept.append(label)
    return kept


def _without_serials(labels: Sequence[Label]) -> list[Label]:
    """Texts that differ in nothing but their numbers, as "Case 17:" and "Case 18:" do, name the rows of a
    list.
    """
    stems = [DIGIT.sub("", each.key) for each in labels]
    counts = Counter(stem for stem, each in zip(stems, labels) if stem != each.key)
    return [
        each
        for stem, each in zip(stems, labels)
        if stem == each.key or counts[stem] < MIN_SERIALS or each.likelihood == 1
    ]


def _without_values(extents: Extents, labels: Sequence[Label]) -> list[Label]:
    """A text where a label's value belongs is that value, unless it is sure to be a label with its own."""
    kept: list[Label] = []
    texts = extents.texts
    for label, later in zip(labels, [*labels[1:], None]):
        last = kept[-1] if kept else None
        if last and _follows(texts, last, label) and extents.end(last, is_alone=False) > last.after:
            is_empty = texts.shown_from(label.after) is None or (
                later is not None and _follows(texts, label, later)
            )
            is_declared = label.has_colon and (label.kin == last.kin or not label.is_cut)
            is_weaker = label.likelihood < last.likelihood and (label.is_raised or label.is_cut)
            if not is_declared and (is_weaker or (is_empty and label.kin != last.kin)):
                continue
        kept.append(label)
    return kept


def _follows(texts: Texts, label: Label, other: Label) -> bool:
    return not (label.is_cut or other.start or label.kind == CAPTION) and other.first == texts.shown_from(
        label.after
    )


def _heads_several_things(texts: Texts, label: Label, end: int) -> bool:
    """Does it stand over subheadings, or over short lines that are each marked up in another way?"""
    value = texts.stretches[label.after : end]
    if label.has_colon or label.likelihood == 1 or label.kind == CAPTION or len(value) < 2:
        return False
    starts = [
        at
        for at in range(label.after, end)
        if at == label.after or texts.stretches[at].line > texts.stretches[at - 1].line + LINE_BREAK
    ]
    is_mixed = len({texts.style(at).replace(":even", "") for at in starts if texts.is_shown[at]}) > 1
    return any(each.box.heading for each in value) or (
        is_mixed and max(len(each.text) for each in value) <= MAX_LABEL_CHARS
    )


def _lies_in_value(texts: Texts, label: Label, row: Box, end: int, other: Label) -> bool:
    """Is it inside the block that follows the label, and not just further along the same line?"""
    is_below = texts.stretches[other.first].line != texts.stretches[label.first].line
    return other.first < end and is_below and common_box(other.box, label.after) is not row


def _are_remarks(inside: Sequence[Label], label: Label, start: int | None) -> bool:
    """Labels inside a value are part of it, unless they are so sure or so many that its label heads them."""
    first = inside[0]
    if (first.first, first.start) == (start, 0):
        return len(inside) == 1 and first.is_cut and first.likelihood < 1 and first.kin != label.kin
    return all(each.is_cut and each.likelihood < 1 for each in inside) or (
        len(inside) == 1 and first.likelihood < label.likelihood
    )


def pairs_under_header(table: Item) -> Iterator[Pair]:
    """A table of one row. If it has gained rows, each header gets all their values."""
    grid = Grid(holder(table))
    for column, path in enumerate(grid.header):
        cells: list[Item] = [cell for row in grid.rows if (cell := row.cells[column]) is not None]
        if key := as_key(path):
            yield Pair(key, grid.header_cells[column][-1], cells)
