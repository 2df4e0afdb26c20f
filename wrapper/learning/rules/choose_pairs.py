"""Which of the samples' pairs a wrapper returns, and at which places it looks for them."""

import re
from collections import Counter, defaultdict
from collections.abc import Collection, Iterator, Sequence
from functools import partial
from statistics import fmean

from wrapper.learning.template.survey import Survey
from wrapper.model.rules import Key, PairBlock
from wrapper.model.template import Node
from wrapper.page.items import holder
from wrapper.page.labels import as_key
from wrapper.page.table_grid import Grid
from wrapper.page.trees import Element
from wrapper.page.visible_text import first_text, text_of
from wrapper.structure.outline import Outline
from wrapper.structure.pair_blocks import Block, blocks_of, box_of, of_the_subject
from wrapper.structure.pairs import Pair, pairs_under_header
from wrapper.structure.subject import CONSTANT_LIKELY, LIKELY

FACET_COUNT = re.compile(r"[(（]\s*[\d,. ]+[)）]")  # after each choice of a search filter
MIN_MARKED = 3  # labels in elements of their own make a block, though no other sample has them

VARYING_ODDS = 2.5  # for each of the first labels whose values vary; the finder of the subject sees no labels
Pages = list[list[Block]]  # the blocks of each sample


def chosen_blocks(survey: Survey, taken: Collection[Element], main_text: Sequence[int] = ()) -> Pages:
    """The blocks that tell of the subject. A pair that lies in or around what is `taken` by a list is none.

    Each label is judged over all the samples, so that a block is kept on all of them or on none.
    `main_text` are the places of the content, whose author may write labels of their own.
    """
    prose = {item for node in main_text for items in survey.items(survey.nodes[node]) for item in items}
    pages = _blocks_outside(survey, taken)
    scores: dict[tuple[str, str], list[float]] = defaultdict(list)
    for sample, blocks in zip(survey.samples, pages):
        for block in blocks:
            likelihood = of_the_subject(block, sample.subject)
            for pair in block:
                scores[pair.key, pair.style].append(likelihood)
    spread = Counter(key for blocks in pages for key in {pair.key for block in blocks for pair in block})

    texts: dict[str, set[str]] = defaultdict(set)
    for pair in (pair for blocks in pages for block in blocks for pair in block):
        texts[pair.key].add(pair.text)

    def is_kept(block: Block) -> bool:
        """Colons in prose make labels too, but those are neither marked up nor on most samples."""
        if all(FACET_COUNT.fullmatch(pair.text) for pair in block):
            return False
        is_usual = any(2 * spread[pair.key] > len(pages) for pair in block)
        label = holder(block[0].label)
        if not (is_usual or prose.isdisjoint(label.iterancestors()) or _is_row_header(label)):
            return False
        marked = sum(
            isinstance(pair.label, Element) and pair.is_set_off and not pair.is_titled for pair in block
        )
        recurs = is_usual or any(spread[pair.key] > 1 and not pair.is_cut for pair in block)
        is_constant = all(len(texts[pair.key]) == 1 < spread[pair.key] for pair in block)
        if not (marked >= MIN_MARKED or recurs) or (
            is_constant and not any(pair.is_set_off for pair in block)
        ):
            return False
        likelihood = fmean(fmean(scores[pair.key, pair.style]) for pair in block)
        varying = sum(pair.is_set_off and not pair.is_titled and len(texts[pair.key]) > 1 for pair in block)
        return likelihood * VARYING_ODDS ** min(varying, MIN_MARKED) >= (
            CONSTANT_LIKELY if is_constant else LIKELY
        )

    without_prose = partial(_without_prose, spread=spread, page_count=len(pages))
    return [list(filter(None, map(without_prose, filter(is_kept, blocks)))) for blocks in pages]


def _is_row_header(label: Element) -> bool:
    return any(each.tag == "th" for each in (label, *label.iterancestors()))


def _blocks_outside(survey: Survey, taken: Collection[Element]) -> Pages:
    around = {outer for each in taken for outer in each.iterancestors()}

    def is_free(pair: Pair) -> bool:
        inside = any(each in taken for each in (holder(pair.label), *holder(pair.label).iterancestors()))
        return not (inside or any(item in around or item in taken for item in pair.items))

    return [blocks_of(list(filter(is_free, sample.pairs))) for sample in survey.samples]


def _without_prose(block: Block, spread: Counter[str], page_count: int) -> Block:
    """A picture's label must be on several pages. One cut out of a text may also stand among such labels."""
    rows = {pair.row.parent for pair in block if pair.row and 2 * spread[pair.key] > page_count}
    return [
        pair
        for pair in block
        if (not pair.is_cut and (page_count == 1 or first_text(pair.label)))
        or spread[pair.key] > 1
        or (pair.row and pair.row.parent in rows and pair.is_cut)
    ]


def pair_rules(survey: Survey, pages: Pages) -> list[PairBlock]:
    """One for each place that every sample has and that holds blocks. What is below it may align badly."""
    placed: dict[int, list[Pair]] = defaultdict(list)
    for block in (block for blocks in pages for block in blocks):
        placed[_steady_place(survey, box_of(block).element).id] += block
    for number in list(placed):
        outer = [each.id for each in survey.ancestors(survey.nodes[number]) if each.id in placed]
        if outer:
            placed[outer[-1]] += placed.pop(number)
    kept = {pair.key for pairs in placed.values() for pair in pairs}
    others = [
        (pair.key, _steady_place(survey, holder(pair.label)))
        for sample in survey.samples
        for pair in sample.pairs
        if pair.key not in kept
    ]
    return [
        PairBlock(
            number,
            styles=sorted({pair.style for pair in pairs}),
            ignored=sorted({key for key, node in others if survey.nodes[number] in survey.lineage(node)}),
            splits_at_slash=any(pair.is_parted_by_slashes for pair in pairs),
            keeps_prose=True,
        )
        for number, pairs in sorted(placed.items())
    ]


def _steady_place(survey: Survey, element: Element) -> Node:
    return next(
        each for each in survey.lineage(survey.nearest_node(element)[1]) if each.id in survey.required
    )


def keys_of(survey: Survey, pages: Sequence[Sequence[Pair]]) -> list[Key]:
    by_label: dict[str, list[tuple[Outline, Pair]]] = defaultdict(list)
    for sample, pairs in zip(survey.samples, pages):
        for pair in {pair.key: pair for pair in pairs if pair.items}.values():
            by_label[pair.key].append((sample.outline, pair))
    return [
        Key(label, usual=len(own) == len(pages), ends_with=_constant_link(own))
        for label, own in by_label.items()
    ]


def _constant_link(pairs: Sequence[tuple[Outline, Pair]]) -> str:
    """A link such as "Show on the map", which follows the value on every sample in markup of its own."""
    values = [outline.stretches[pair.stretches.start : pair.stretches.stop] for outline, pair in pairs]
    ends = Counter(each[-1].text for each in values if len(each) > 1).most_common(1)
    if not ends or ends[0][1] < max(2, len(values) / 2):
        return ""
    values = [each for each in values if len(each) > 1 and each[-1].text == ends[0][0]]
    first, last = values[0][0], values[0][-1]
    is_set_off = (first.box.tag, first.box.names) != (last.box.tag, last.box.names)
    return (
        last.text
        if last.box.is_in("link") and is_set_off and len({each[0].text for each in values}) > 1
        else ""
    )


def one_row_tables(survey: Survey) -> Iterator[PairBlock]:
    """A table that has one row on every sample holds pairs, with its header as their labels."""
    for node in survey.body.walk():
        if node.tag != "table" or not survey.varying_text[node.id] or survey.in_list(node):
            continue
        tables = [holder(item) for items in survey.items(node) for item in items]
        if len(tables) > 1 and all(map(_is_header_and_row, tables)):
            keys = {tuple(pair.key for pair in pairs_under_header(table)) for table in tables}
            if len(keys) < len(tables) and not survey.is_frame(node):
                yield PairBlock(node.id, header_row=True)


def _is_header_and_row(table: Element) -> bool:
    """A table with a <thead> is a list that happens to have one row."""
    grid = Grid(table)
    if not grid.header or len(grid.rows) != 1 or grid.rows[0].is_short or table.find("thead") is not None:
        return False
    cells = [cell for cell in grid.rows[0].cells if cell is not None]
    labels = all(as_key(path) and ":" not in path for path in grid.header)
    numbers = not any(as_key(text_of(cell)) for cell in cells)
    return (grid.has_marked_header or (labels and numbers)) and all(cell.tag != "th" for cell in cells[1:])
