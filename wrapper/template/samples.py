"""A sample page, with what the finders see on it beside the other samples."""

from collections import Counter
from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from functools import cached_property
from typing import NamedTuple

from wrapper.page.items import (
    GROUP,
    UNSEEN,
    Item,
    Run,
    holder,
    pieces,
    spot,
    tag_of,
)
from wrapper.page.labels import COLON, TERMS, ends_in_colon
from wrapper.page.parse import Document
from wrapper.page.spelling import letters
from wrapper.page.trees import Element, self_and_ancestors
from wrapper.page.visible_text import first_text, text_of
from wrapper.structure.outline import Outline, Stretch, outline_of
from wrapper.structure.pairs import MIN_LABEL_LIKELIHOOD, POSSIBLE, Pair, find_pairs
from wrapper.structure.row_proposals import Rows, kind_of
from wrapper.structure.rows import SURELY_MAIN, find_lists, outermost_boxes
from wrapper.structure.subject import UNLIKELY, Subject
from wrapper.template.page_build import PASSED_OVER, structure_of

DATA_ATTRIBUTES = frozenset("href src data-src data-original srcset content datetime title alt".split())
MAX_COMPARED = 4  # pages that show what recurs on a sample; the finders were fitted with no more
LEAST_LISTED = 0.1  # the likelihood of being the main list, from which on like rows are aligned as a list
RECURRING_LABELS = 0.2  # of the rows of a block of pairs, even if each page has other labels
MAX_REMARKS = 8  # texts after a value in its row, such as a link and a note


class RowMark(NamedTuple):
    """It is the same for the rows of one list on all samples."""

    tag: str
    name: str
    spans_siblings: bool = False
    breaks: int = 0  # so many <br> end each row


@dataclass(eq=False)
class Sample:
    name: str
    position: int
    document: Document
    others: "Sequence[Sample]" = ()  # further pages of its template
    taught: frozenset[str] = frozenset()  # the letters of its examples; a value is never a label

    @property
    def outline(self) -> Outline:
        return outline_of(self.document)

    def _found_pairs(self, least: float) -> list[Pair]:
        pairs = find_pairs(self.outline, others=[other.outline for other in self.others], least=least)
        return [pair for pair in pairs if letters(pair.key) not in self.taught and not _is_title(pair.label)]

    @cached_property
    def pairs(self) -> list[Pair]:
        """If a list's rows start with texts that no other sample has, those are names and not labels."""
        pairs = self._found_pairs(MIN_LABEL_LIKELIHOOD)
        by_start = {self.outline.start_of(pair.label): pair for pair in pairs}
        names: set[Pair] = set()
        for found in find_lists(self.outline):
            starts = [row.start for row in found.rows if row.start in by_start]
            if starts and (found.has_cells or self.others) and not self._start_with_labels(found, starts):
                names.update(by_start[start] for start in starts)
        return [pair for pair in pairs if pair not in names]

    def _start_with_labels(self, found: Rows, starts: Sequence[int]) -> bool:
        on_other_pages = {stretch.text for other in self.others for stretch in other.outline.stretches}

        def is_label(stretch: Stretch) -> bool:
            is_term = stretch.box.tag in TERMS and not found.has_cells
            return is_term or stretch.text in on_other_pages or bool(COLON.search(stretch.text))

        labels = [start for start in starts if is_label(self.outline.stretches[start])]
        return len(labels) > len(starts) * RECURRING_LABELS

    @cached_property
    def possible_pairs(self) -> list[Pair]:
        return self._found_pairs(POSSIBLE)

    @cached_property
    def _pair_by_stretch(self) -> dict[int, Pair]:
        pairs = self._found_pairs(MIN_LABEL_LIKELIHOOD) if self.others else self.possible_pairs
        return {at: pair for pair in (*pairs, *self.pairs) if pair.items for at in pair.stretches}

    @cached_property
    def _pair_by_start(self) -> dict[int, Pair]:
        return {self.outline.start_of(pair.label): pair for pair in reversed(self.pairs)}

    @cached_property
    def _possible_labels(self) -> set[int]:
        return {self.outline.start_of(pair.label) for pair in self.possible_pairs if not pair.is_cut}

    def may_be_label(self, stretch: int) -> bool:
        return stretch in self._possible_labels

    def pair_starting(self, item: Item) -> Pair | None:
        """Return the pair whose label the item starts with."""
        start = self.outline.start_of(item)
        return self._pair_by_start.get(start) if start >= 0 else None

    def pair_filling(self, item: Item) -> Pair | None:
        """Return the pair that it is the label or the row of. A larger block may only start with one."""
        pair = self.pair_starting(item)
        if pair is None or item.tag in ("body", "table", "ul", "dl"):
            return None
        beyond = [at for at in self.outline.inside(item) if at >= pair.stretches.stop]
        has_more_pairs = any(at in self._pair_by_start for at in beyond)
        is_row = item.tag in ("tr", "li") or (len(beyond) <= MAX_REMARKS and not has_more_pairs)
        return pair if is_row or pair.is_titled else None

    def pairs_over(self, value: Item) -> list[Pair]:
        """Return the pairs whose values the item is a part of."""
        return list(dict.fromkeys(filter(None, map(self._pair_by_stretch.get, self.outline.inside(value)))))

    def label_of(self, value: Item) -> str:
        """Return the label that stands straight before the item."""
        first = self.outline.start_of(value)
        pair = self._pair_by_stretch.get(first)
        return pair.key if pair and pair.stretches.start == first and not pair.is_cut else ""

    @cached_property
    def lists(self) -> list[Rows]:
        """Return the lists that tell of its subject."""
        return list(filter(self._is_a_list, find_lists(self.outline, LEAST_LISTED)))

    def row_mark(self, item: Item) -> RowMark | None:
        """Return the mark of the list whose row it is, or whose row it opens."""
        return self._row_marks.get(spot(item)) if self._row_marks else None

    @cached_property
    def _row_marks(self) -> dict[object, RowMark]:
        marks: dict[object, RowMark] = {}
        for found in self.lists:
            boxes = outermost_boxes(found)
            tag, name = Counter(map(kind_of, boxes)).most_common(1)[0][0]
            for row, box in zip(found.items, boxes):
                if isinstance(row, Run):
                    start = next(filter(first_text, pieces(row)), row)
                    marks[spot(start)] = RowMark(tag_of(start), "", True, found.breaks)
                elif box.tag == tag:  # a place has one tag, so a row with another is read by its looks
                    marks[box.element] = RowMark(tag, name)
        return marks

    def starts_with_a_cell(self, item: Item) -> bool:
        """Return whether its first text opens a record. A name there may recur as a label does."""
        return self.outline.start_of(item) in self._first_cells

    @cached_property
    def _first_cells(self) -> set[int]:
        cells: set[int] = set()
        for found in self.lists:
            texts = {row.start: self.outline.stretches[row.start].text for row in found.rows}
            if found.has_cells and len(set(texts.values())) > 1:
                cells.update(start for start, text in texts.items() if not ends_in_colon(text))
        return cells

    def _is_a_list(self, found: Rows) -> bool:
        """Rows that each start with another label are pairs."""
        rows = found.items
        if len(set(map(text_of, rows))) == 1:  # they are copies for small and large screens
            return False
        pairs = list(filter(None, map(self.pair_starting, rows)))
        if found.has_cells and found.likelihood >= SURELY_MAIN:  # a title may have a colon in it
            pairs = [pair for pair in pairs if not pair.is_cut]
        if len({pair.key for pair in pairs}) > len(rows) / 2:
            return False
        return self.subject.of(Run(GROUP, rows)) >= UNLIKELY

    @cached_property
    def subject(self) -> Subject:
        return Subject(self.outline, [other.outline for other in self.others])

    @cached_property
    def digests(self) -> dict[Element, int]:
        """Return a number that is equal for elements with the same content, and 0 for unseen ones."""
        digests: dict[Element, int] = {}
        for element in reversed(list(self.document.root.iter())):
            if element.tag in UNSEEN:
                digests[element] = 0
                continue
            children = [(digests[child], _squeezed(child.tail)) for child in element]
            shown = filter(any, children)
            data = [value for name, value in element.items() if name in DATA_ATTRIBUTES]
            digests[element] = hash((element.tag, _squeezed(element.text), *data, *shown)) or 1
        return digests

    @cached_property
    def sizes(self) -> dict[Element, int]:
        """Return how many elements each one holds, styling aside."""
        sizes: dict[Element, int] = {}
        for element in reversed(list(self.document.root.iter())):
            counted = [child for child in element if child.tag not in PASSED_OVER]
            sizes[element] = len(counted) + sum(sizes[child] for child in element)
        return sizes

    @cached_property
    def json_digest(self) -> int:
        return hash(tuple(self.document.scripts.values()))

    @cached_property
    def structure(self) -> set[str]:
        return structure_of(self.document)


# What a sample has worked out beside the others.
_COMPARED = """pairs possible_pairs lists subject _row_marks _first_cells _possible_labels _pair_by_stretch
_pair_by_start""".split()


def _is_title(label: Item) -> bool:
    return any(outer.tag == "h1" for outer in self_and_ancestors(holder(label)))


def compare(samples: Sequence[Sample], taught: Mapping[Sample, frozenset[str]] | None = None) -> None:
    """Let the finders see each sample beside the others."""
    for position, sample in enumerate(samples):
        others = [*samples[position + 1 :], *samples[:position]][:MAX_COMPARED]
        values = taught[sample] if taught else sample.taught
        if (others, values) != (sample.others, sample.taught):
            sample.others, sample.taught = others, values
            for name in _COMPARED:
                vars(sample).pop(name, None)


def _squeezed(text: str | None) -> str:
    return " ".join(text.split()) if text else ""
