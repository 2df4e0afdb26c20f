"""Asking the finder of pairs for the labelled values that a block's saved paths leave over."""

import re
from collections.abc import Callable, Iterable, Iterator, Sequence
from functools import cache
from itertools import islice

from wrapper.majority import most
from wrapper.model.rules import PairBlock
from wrapper.page.items import holder
from wrapper.page.labels import TERMS, as_label, singular
from wrapper.page.parse import Document
from wrapper.page.trees import Element, select, whole_text
from wrapper.structure.outline import Outline
from wrapper.structure.pair_blocks import Block, blocks_of
from wrapper.structure.pairs import KnownLabels, Pair, find_pairs

LARGE_BLOCK = 250  # elements; reading all of a larger one would cost several times the page's parse
NAMED_STYLE = re.compile(r"> (\w+)\.([^.:~+/]+)")  # the tag and the first class of a label's element
BEFORE_LABELS = " \t\r\n\xa0\u3000\u200e\u200f:：·•|/-–*,;"
SURE_LABEL = 0.9  # that a text is a label, for a block that has none of the samples' labels


class PairSearch:
    """Finds the blocks of pairs that have the samples' labels, or are marked up as theirs were."""

    def __init__(self, labels: Iterable[str]) -> None:
        self.labels = frozenset(map(singular, labels))
        self._initials = {label[:1] for label in self.labels}

    def known_in(self, block: Block) -> list[Pair]:
        return [pair for pair in block if singular(pair.key) in self.labels]

    def in_block(self, element: Element, rule: PairBlock, document: Document) -> Iterator[Block]:
        for part in self._parts(element, rule):
            yield from self._wanted(Outline(document, part), rule, rule.styles)

    def anywhere(self, rule: PairBlock, styles: Sequence[str], document: Document) -> Iterator[Block]:
        """Yield the blocks of the whole page in which most labels are known."""
        for part in self._parts(document.body, rule):
            for block in self._wanted(Outline(document, part), rule, styles):
                if most(singular(pair.key) in self.labels for pair in block):
                    yield block

    def _parts(self, block: Element, rule: PairBlock) -> list[Element]:
        """Return the block or, if it is large, just its parts that may hold a label."""
        if not rule.styles or not _is_large(block):
            return [block]
        is_large = cache(_is_large)
        parts = {_part_around(label, block, is_large) for label in self._possible_labels(block, rule)}
        outermost = {part for part in parts if parts.isdisjoint(part.iterancestors())}
        if not outermost:
            return []
        tags = {str(part.tag) for part in outermost}
        return [element for element in block.iter(*tags) if element in outermost]

    def _possible_labels(self, block: Element, rule: PairBlock) -> Iterator[Element]:
        """Yield the elements that have the class of a label, or the words of a known one."""
        styles = filter(None, map(NAMED_STYLE.search, rule.styles))
        for tag, name in {style.groups() for style in styles}:
            yield from (element for element in block.iter(tag) if name in element.get("class", ""))
        for text in select(block, "descendant::text()[normalize-space()]", smart_strings=True):
            initial = text.lstrip(BEFORE_LABELS)[:1].casefold()  # it rules most texts out quickly
            if initial in self._initials and singular(as_label(text)) in self.labels:
                yield text.getparent()

    def _wanted(self, outline: Outline, rule: PairBlock, styles: Sequence[str]) -> Iterator[Block]:
        for found in blocks_of(find_pairs(outline, KnownLabels(self.labels, frozenset(styles)))):
            known = self.known_in(found)
            block = [pair for pair in _belonging(found, known, styles) if pair.key not in rule.ignored]
            if known or _is_marked_up_so(block, styles):
                yield block


def _belonging(block: Block, known: Sequence[Pair], styles: Sequence[str]) -> Block:
    """Return the pairs that are marked up as the known ones are, or stand beside them."""
    if not styles and not known:
        return block
    known_styles = {*styles, *(pair.style for pair in known)}
    rows = [pair.row for pair in known if pair.row]
    near = {*rows, *(row.parent for row in rows)}

    def is_near(pair: Pair) -> bool:
        return pair.row is not None and (pair.row in near or pair.row.parent in near)

    return [pair for pair in block if pair.style in known_styles or is_near(pair)]


def _is_marked_up_so(block: Block, styles: Sequence[str]) -> bool:
    """Return whether a block with no known label has a sure one in the samples' markup, and none twice."""
    if len({pair.key for pair in block}) < len(block):
        return False
    for pair in block:
        has_the_style = not styles or (pair.style in styles and pair.is_set_off)
        if has_the_style and (pair.likelihood >= SURE_LABEL or holder(pair.label).tag in TERMS):
            return True
    return False


def _is_large(element: Element) -> bool:
    return next(islice(element.iter(), LARGE_BLOCK, None), None) is not None


def _part_around(label: Element, block: Element, is_large: Callable[[Element], bool]) -> Element:
    """Return the largest element around a label that is not large, if that can hold the value too."""
    part = label
    while part is not block and (outer := part.getparent()) is not None:
        if is_large(outer):
            has_value = len(whole_text(part).strip()) > len(whole_text(label).strip()) + 1
            is_a_row = len(part) > 1 or part.tag in ("tr", "li", "p")
            return part if has_value or is_a_row else outer
        part = outer
    return part
