"""The one finder of pairs. Every text that could be a label is scored, and the labels cut the values apart.

>>> from wrapper.page.parse import Page, parse
>>> page = parse(Page("<p>Maker: Lee | Material: | Origin: Italy</p><dl><dt>Size<dd><a>S</a> <a>M</a></dl>"))
>>> {pair.key: pair.split() for pair in find_pairs(Outline(page))}
{'Maker': ['Lee'], 'Material': [], 'Origin': ['Italy'], 'Size': ['S', 'M']}
"""

from collections import Counter, deque
from collections.abc import Collection, Iterable, Iterator, Sequence
from dataclasses import dataclass
from typing import NamedTuple

from wrapper.page.items import GROUP, Item, Run, holder, spot
from wrapper.page.labels import MAX_LABEL_CHARS, TERMS, as_key, singular
from wrapper.page.table_grid import Grid
from wrapper.page.visible_text import DIGIT, text_of
from wrapper.structure.label_features import Proposed, label_features
from wrapper.structure.labels import CAPTION, ICON, INNER, LEADING, WHOLE, Label, Texts, proposals
from wrapper.structure.outline import Box, Outline, common_box
from wrapper.structure.trees import fitted
from wrapper.structure.value_extent import LINE_BREAK, Extents, Position, stretch_after
from wrapper.values.split import is_listed, is_prose, split_items

MIN_LABEL_LIKELIHOOD = 0.5
POSSIBLE = 0.1  # is enough before a taught value, where no other page shows what recurs
# What the odds of a label are multiplied by if the samples had a label with its words, or in its style.
# With both it is sure.
KNOWN_ODDS = 20
DECLARED = 0.95  # the likelihood of a new label in a known style, with a colon or in a <th> or <dt>
NEAR_TEXTS = 4  # from a known label; a label in another style that is farther away is of another block
MIN_SERIALS = 4  # "Address 1" to "Address 3" are still labels
LABELLED_PEERS = 1 / 3  # of the texts in one style and block; if so many are labels, the others may be too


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
        """Return its values. With `keeps_prose`, paragraphs and lines of prose are one value."""
        values = split_items(self.items, at_slash)
        if not keeps_prose or len(values) < 2:
            return values
        if any(map(self._is_prose, values)) and not is_listed(self.items):
            return [self.text]
        return values

    def _is_prose(self, value: str) -> bool:
        return is_prose(value) or (self.is_titled and len(value.encode()) > MAX_LABEL_CHARS)

    @property
    def is_parted_by_slashes(self) -> bool:
        """Return whether it shows that its site writes lists with slashes."""
        return " / " in self.text and len(self.split()) > 1 and ", " not in self.text

    @property
    def is_cut(self) -> bool:
        """Return whether its value starts in the same text as its label."""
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
    """Return the pairs of a page or block, in its order. A label that has no value is a pair with none.

    `others` are further pages of the template. What recurs on them and what varies is the strongest evidence.
    """
    if known.labels:
        return _pairs_like(outline, known, least)
    page = outline.view(Proposed)
    beside = tuple(others)
    if beside not in page.scores:
        features = label_features(page, [other.view(Proposed) for other in others])
        page.scores[beside] = fitted("labels").likelihoods(features)
    for label, likelihood in zip(page.labels, page.scores[beside]):
        label.likelihood, label.is_raised = likelihood, False
    _complete_blocks(page.labels)
    return _pairs(page.texts, [label for label in page.labels if label.likelihood >= least])


def _pairs_like(outline: Outline, known: KnownLabels, least: float) -> list[Pair]:
    """The model is asked only about what the known labels leave open, which on most pages is nothing."""
    texts = Texts(outline)
    labels = proposals(texts)
    worded = {label for label in labels if singular(label.key) in known.labels}
    styles = {label.kin for label in worded}  # after a restyle, these show what the style of labels now is
    if not styles or not styles.isdisjoint(known.styles):
        styles = set(known.styles)
    in_a_style = [label for label in labels if label.kin in styles]
    styled = {label for label in in_a_style if label.kind != INNER or label.after_separator}
    familiar = worded | styled
    near = {label.first + step for label in familiar for step in range(-NEAR_TEXTS, NEAR_TEXTS + 1)}

    unsure = []
    for label in labels:
        is_declared = label.has_colon or label.box.tag in TERMS
        stands_out = is_declared or label.kind == ICON
        if label in worded and (label.kin in styles or label.has_colon):
            label.likelihood = 1
        elif label in styled and is_declared and label.kind == WHOLE and label.box.size == 1:
            label.likelihood = DECLARED
        elif label in familiar or (stands_out and label.first in near):
            unsure.append(label)
    if unsure:
        _score(unsure, labels, texts)
        for label in familiar.intersection(unsure):
            _raise_odds(label)
    return _pairs(texts, [label for label in labels if label.likelihood >= least])


def _score(unsure: Sequence[Label], labels: Sequence[Label], texts: Texts) -> None:
    """Give the unsure labels their likelihood. The others of their styles are needed as their peers."""
    styles = {label.style for label in unsure}
    page = Proposed(texts.outline, texts, [label for label in labels if label.style in styles])
    scores = dict(zip(page.labels, fitted("labels").likelihoods(label_features(page))))
    for label in unsure:
        label.likelihood = scores[label]
    _complete_blocks(page.labels)


def _raise_odds(label: Label) -> None:
    if label.likelihood < MIN_LABEL_LIKELIHOOD:
        label.is_raised = True
    odds = KNOWN_ODDS * label.likelihood
    label.likelihood = odds / (odds + 1 - label.likelihood)


def _complete_blocks(labels: Sequence[Label]) -> None:
    """A text that is marked up like several labels around it is likely one too."""
    peers = Counter(label.peers for label in labels)
    likely_peers = Counter(label.peers for label in labels if label.likelihood >= MIN_LABEL_LIKELIHOOD)
    for label in labels:
        if label.likelihood >= MIN_LABEL_LIKELIHOOD or label.kind in (LEADING, INNER):
            continue
        count = likely_peers[label.peers]
        if count >= 2 and count / peers[label.peers] >= LABELLED_PEERS:
            _raise_odds(label)


def _pairs(texts: Texts, labels: Sequence[Label]) -> list[Pair]:
    """Give each label its value, which ends at the next label at the latest."""
    labels = _without_serials(_without_overlaps(labels))
    extents = Extents(texts, labels)
    waiting = deque(_without_values(extents, labels))
    pairs = []
    while waiting:
        label = waiting.popleft()
        row = extents.row(label)
        end = extents.end(label, is_alone=not waiting or waiting[0].first >= row.end)

        inside = _labels_inside(texts, label, row, end, waiting)
        heads_pairs = bool(inside) and not _are_remarks(inside, label, texts.value_start(label))
        if not heads_pairs:
            for _ in inside:
                waiting.popleft()

        stop = (end, 0)
        if waiting:
            stop = min(stop, (waiting[0].first, waiting[0].start))
        pairs.append(_pair(extents, label, stop, heads_pairs or _heads_several_things(texts, label, end)))
    return pairs


def _pair(extents: Extents, label: Label, stop: Position, is_heading: bool) -> Pair:
    texts = extents.texts
    start = texts.value_start(label)
    first_stretch = label.first if label.kind == CAPTION else label.after
    differs_from_value = start is not None and texts.markup(start) != label.style
    return Pair(
        label.key,
        label.item(texts.outline),
        items=[] if is_heading or start is None else extents.items(label, stop),
        row=extents.row(label),
        stretches=range(first_stretch, stretch_after(stop)),
        style=label.kin,
        likelihood=label.likelihood,
        is_heading=is_heading,
        is_titled=bool(label.box.heading),
        is_set_off=label.has_colon or differs_from_value,
    )


def _without_overlaps(labels: Sequence[Label]) -> list[Label]:
    """Of two that share a text, the likelier stays, and of equals the longer."""
    kept: list[Label] = []
    for label in labels:
        last = kept[-1] if kept else None
        if last and last.kind == ICON and last.first == label.first:
            kept[-1] = label  # the words beside an icon say more than it does
        elif not last or (label.first, label.start) >= _end_of(last):
            kept.append(label)
        elif (label.likelihood, len(label.key)) > (last.likelihood, len(last.key)):
            kept[-1] = label
    return kept


def _end_of(label: Label) -> Position:
    return (label.first, label.rest) if label.is_cut else (label.after, 0)


def _without_serials(labels: Sequence[Label]) -> list[Label]:
    """Texts that differ only in their numbers, as "Case 17:" and "Case 18:" do, name the rows of a list."""
    stems = {label: DIGIT.sub("", label.key) for label in labels if DIGIT.search(label.key)}
    counts = Counter(stems.values())
    serials = {label for label, stem in stems.items() if counts[stem] >= MIN_SERIALS}
    return [label for label in labels if label not in serials or label.likelihood == 1]


def _without_values(extents: Extents, labels: Sequence[Label]) -> list[Label]:
    kept: list[Label] = []
    for label, later in zip(labels, [*labels[1:], None]):
        if not kept or not _is_the_value_of(kept[-1], label, later, extents):
            kept.append(label)
    return kept


def _is_the_value_of(last: Label, label: Label, later: Label | None, extents: Extents) -> bool:
    """A text where a label's value belongs is that value, unless it is sure to be a label with its own."""
    texts = extents.texts
    if not _follows(texts, last, label) or extents.end(last, is_alone=False) <= last.after:
        return False
    if label.has_colon and (label.kin == last.kin or not label.is_cut):
        return False
    if label.likelihood < last.likelihood and (label.is_raised or label.is_cut):
        return True
    ends_the_page = texts.shown_from(label.after) is None
    has_no_value = ends_the_page or (later is not None and _follows(texts, label, later))
    return has_no_value and label.kin != last.kin


def _follows(texts: Texts, label: Label, other: Label) -> bool:
    """Return whether the other starts just where the label's value would."""
    if label.is_cut or label.kind == CAPTION or other.start:
        return False
    return other.first == texts.shown_from(label.after)


def _heads_several_things(texts: Texts, label: Label, end: int) -> bool:
    """Return whether it stands over subheadings, or over short lines that are marked up in several ways."""
    value = texts.stretches[label.after : end]
    if label.has_colon or label.likelihood == 1 or label.kind == CAPTION or len(value) < 2:
        return False
    if any(stretch.box.heading for stretch in value):
        return True
    if any(len(stretch.text) > MAX_LABEL_CHARS for stretch in value):
        return False
    block_starts = [label.after]
    for position in range(label.after + 1, end):
        if texts.stretches[position].line > texts.stretches[position - 1].line + LINE_BREAK:
            block_starts.append(position)
    return len({texts.markup(position) for position in block_starts if texts.is_shown[position]}) > 1


def _labels_inside(texts: Texts, label: Label, row: Box, end: int, later: Iterable[Label]) -> list[Label]:
    """Return the next labels that stand in the block after the label, and not just further along its line."""
    inside = []
    for other in later:
        is_below = texts.stretches[other.first].line != texts.stretches[label.first].line
        if other.first >= end or not is_below or common_box(other.box, label.after) is row:
            break
        inside.append(other)
    return inside


def _are_remarks(inside: Sequence[Label], label: Label, start: int | None) -> bool:
    """Labels inside a value are part of it, unless they are so sure or so many that its label heads them."""
    first = inside[0]
    are_passing = all(other.is_cut and other.likelihood < 1 for other in inside)
    if (first.first, first.start) == (start, 0):
        return len(inside) == 1 and are_passing and first.kin != label.kin
    return are_passing or (len(inside) == 1 and first.likelihood < label.likelihood)


def pairs_under_header(table: Item) -> Iterator[Pair]:
    """Yield the pairs of a table of one row. If it has gained rows, each header gets all their values."""
    grid = Grid(holder(table))
    for column, path in enumerate(grid.header):
        cells: list[Item] = [cell for row in grid.rows if (cell := row.cells[column]) is not None]
        if key := as_key(path):
            yield Pair(key, grid.header_cells[column][-1], cells)
