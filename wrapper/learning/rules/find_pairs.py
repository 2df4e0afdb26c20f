"""Finding the places that hold labelled values."""

from collections import Counter, defaultdict
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, field
from functools import cache

from lxml import etree

from wrapper.extract.pairs import CELLS, Pair, PairReader, read_header_row, style_of
from wrapper.learning.template.survey import Survey
from wrapper.model.rules import PairBlock
from wrapper.model.template import Node
from wrapper.page.class_words import words_in
from wrapper.page.items import BLOCKS, HEADINGS, STYLING, TEXT, Item, Text, children, holder
from wrapper.page.labels import MAX_LABEL_CHARS, as_key, spelled_as_label
from wrapper.page.parse import Element
from wrapper.page.table_grid import Grid
from wrapper.page.visible_text import first_text, text_of
from wrapper.values.split import MAX_VALUE_CHARS

LABEL_WORDS = frozenset({"label", "lbl", "key", "name", "title", "term", "caption", "head", "header", "hd"})
MIN_RECURRING = 0.4  # of a block's labels; colons in prose and in titles don't recur
MIN_PAIR_SHARE = 0.3  # of a block's text, for it to be read for labels that no sample had
SPARE_DEPTH = 1  # a later page may wrap a row once more
_MAY_BE_CALLED_LABEL = etree.XPath(".//*[contains(@class, 'label') or contains(@class, 'Label')]")


@dataclass
class _Found:
    node: Node
    pairs: list[list[Pair]]  # by page
    depth: int = 0
    styles: set[str] = field(default_factory=set)


def find_pair_blocks(survey: Survey) -> list[PairBlock]:
    tables = list(_one_row_tables(survey))
    headers = {node.id for table in tables for node in survey.nodes[table.node].walk()}
    key_nodes = _bare_keys(survey, headers)
    styled = {
        (key, _style(item)) for node, key in key_nodes for items in survey.items(node) for item in items
    }
    called = _called_labels(survey)
    styled |= called
    reader = PairReader({key for _, key in key_nodes} | {key for key, _ in called})
    found: dict[int, _Found] = {}
    for page, sample in enumerate(survey.samples):
        pairs = [
            pair
            for pair in reader.read(sample.document.body)
            if not pair.bare or pair.label.tag in ("dt", "th") or (pair.key, _style(pair.label)) in styled
        ]
        for pair, container in zip(pairs, _containers(pairs)):
            element, node = survey.nearest_node(container)
            while survey.in_list(node):
                element, node = survey.nearest_node(element.getparent())  # type: ignore[arg-type]
            if survey.in_list(survey.nearest_node(container)[1]) and _distance(container, element) > 1:
                continue  # a cell of a record
            block = found.setdefault(node.id, _Found(node, [[] for _ in survey.samples]))
            block.pairs[page].append(pair)
            block.depth = max(block.depth, _distance(_around(pair.label), element))
            if pair.bare and isinstance(pair.label, Element) and pair.label.tag not in ("dt", "th"):
                block.styles.add(style_of(pair.label))
    chosen = _without_twins([block for block in found.values() if _is_block(survey, block)])
    chosen.sort(key=lambda block: (-_recurring_keys(block), block.node.id))  # of two, the first gives a key
    blocks = [
        PairBlock(
            block.node.id,
            block.depth + SPARE_DEPTH,
            sorted({pair.key for pairs in block.pairs for pair in pairs if pair.bare} & reader.bare_keys),
            sorted(block.styles),
        )
        for block in chosen
    ]
    return [*(block for block in blocks if not _reads_records(survey, block)), *tables]


def read_block(survey: Survey, block: PairBlock) -> list[list[Pair]]:
    """Its pairs on each sample."""
    read = (
        read_header_row
        if block.header_row
        else PairReader(block.bare_keys, block.key_styles, block.depth).read
    )
    return [
        [pair for item in items for pair in read(item)] for items in survey.items(survey.nodes[block.node])
    ]


def _reads_records(survey: Survey, block: PairBlock) -> bool:
    """Colons in the titles and snippets of a list's rows make no keys."""

    @cache
    def is_wide(row: int) -> bool:
        """More varies side by side, in the row or a box inside it, than a label and its value."""
        return any(sum(child.varies for child in box.children) > 2 for box in survey.nodes[row].walk())

    def is_in_a_record(label: Item) -> bool:
        lineage = survey.lineage(survey.nearest_node(holder(label))[1])
        return any(node.repeats and is_wide(node.id) for node in lineage)

    stray = [
        isinstance(pair.label, Text) and is_in_a_record(pair.label)
        for pairs in read_block(survey, block)
        for pair in pairs
    ]
    return 3 * sum(stray) > len(stray)


def _recurring_keys(block: _Found) -> int:
    keys = Counter(key for pairs in block.pairs for key in {pair.key for pair in pairs})
    return sum(count > 1 for count in keys.values())


def _bare_keys(survey: Survey, passed_over: set[int]) -> list[tuple[Node, str]]:
    """Constant words that stand before a value as a label does, though they have no colon."""
    keys = []
    for parent in (node for node in survey.body.walk() if node.id not in passed_over):
        worded = [child for child in parent.children if child.children or any(survey.texts(child))]
        for node, value in zip(worded, worded[1:]):
            if not node.label or (node.varies and not node.is_key) or node.tag in ("a", "button", "li", "tr"):
                continue
            texts = [text for texts in survey.texts(node) for text in texts]
            if (
                not texts
                or spelled_as_label(texts[0]) != node.label
                or not (value.varies or node.is_key or parent.keyed)
                or value.keyed
            ):
                continue
            alone = len(worded) == 2
            called = any(not LABEL_WORDS.isdisjoint(words_in(mark)) for mark in node.marks)
            if node.tag in BLOCKS and node.tag not in CELLS:
                is_key = (alone or node.is_key) and _is_short(survey, value)
                if node.tag in HEADINGS | {"header"}:
                    is_key = is_key and not any(each.repeats for each in value.walk())
                    is_key = is_key and not _is_sentence(survey, value)
                else:
                    is_key = is_key and (called or node.is_key or parent.keyed)
            elif node.tag == TEXT:
                is_key = alone and parent.keyed
            else:
                styled = called or node.tag in STYLING or node.tag in ("td", "label")
                styled = styled and (value.varies or node is worded[0])
                is_key = node.is_key or (alone and parent.keyed) or (styled and _is_short(survey, value))
            if is_key and as_key(node.label):
                keys.append((node, as_key(node.label)))
    return keys


def _called_labels(survey: Survey) -> set[tuple[str, str]]:
    """The keys, with their styles, that a class calls a label and that several samples have before a value.

    They are taken from the pages, since the template keeps no parts of a row that is the same on all samples.
    """
    pages: dict[str, set[int]] = defaultdict(set)
    styled = set()
    for page, sample in enumerate(survey.samples):
        labels = {
            element
            for element in _MAY_BE_CALLED_LABEL(sample.document.body)
            if any(words_in(name)[-1:] == ["label"] for name in element.get("class").split())
        }
        for row in {label.getparent() for label in labels}:
            worded = [item for item in children(row) if first_text(item)]
            first = worded[0] if len(worded) == 2 else None
            if isinstance(first, Element) and first in labels and (key := as_key(text_of(first))):
                pages[key].add(page)
                styled.add((key, _style(first)))
    return {(key, style) for key, style in styled if len(pages[key]) > 1}


def _style(label: Item) -> str:
    return style_of(label) if isinstance(label, Element) else ""


def _is_short(survey: Survey, node: Node) -> bool:
    texts = [text for texts in survey.texts(node) for text in texts]
    return bool(texts) and max(map(len, texts)) <= MAX_VALUE_CHARS


def _is_sentence(survey: Survey, node: Node) -> bool:
    texts = [text for texts in survey.texts(node) for text in texts]
    return all(text[-1] in ".!?。！？…" and len(text) > MAX_LABEL_CHARS / 3 for text in texts)


def _around(label: Item) -> Element:
    element = holder(label)
    parent = element.getparent()
    return parent if element is label and parent is not None else element


def _distance(inner: Element, outer: Element) -> int:
    return next(steps for steps, each in enumerate((inner, *inner.iterancestors())) if each is outer)


def _containers(pairs: Sequence[Pair]) -> Iterator[Element]:
    """For each pair, the innermost element that it shares with others, unless that is mostly other text."""
    counts: Counter[Element] = Counter()
    sizes: Counter[Element] = Counter()
    for pair in pairs:
        inner = _around(pair.label)
        size = len(pair.key) + sum(map(len, pair.values))
        for element in (inner, *inner.iterancestors()):
            counts[element] += 1
            sizes[element] += size
    lengths: dict[Element, int] = {}
    for pair in pairs:
        element = _around(pair.label)
        for outer in element.iterancestors():
            if counts[element] > 1 or outer.tag == "html":
                break
            if outer not in lengths:
                lengths[outer] = len(text_of(outer))
            if sizes[outer] < MIN_PAIR_SHARE * lengths[outer] and element.tag not in ("li", "tr"):
                break
            element = outer
        yield element


def _is_block(survey: Survey, block: _Found) -> bool:
    if any(survey.is_frame(node) for node in survey.lineage(block.node)):
        return False
    pages = [pairs for pairs in block.pairs if pairs]
    total = sum(map(len, pages))
    keys = Counter(key for pairs in pages for key in {pair.key for pair in pairs})
    if any(len({pair.key for pair in pairs}) <= len(pairs) / 2 and len(pairs) > 2 for pairs in pages):
        return False  # the same labels down the page: records
    if keys.total() <= total * 0.6:
        return False
    marked_up = sum(isinstance(pair.label, Element) for pairs in pages for pair in pairs)
    if len(pages) == 1:
        own_place = sum(map(bool, survey.items(block.node))) == 1
        return own_place and marked_up == total > 1 and survey.lies_in_core(block.node)
    if sum(count for count in keys.values() if count > 1) < MIN_RECURRING * total:
        tabular = all(
            pair.label.tag in ("th", "dt") and len(pair.key) <= MAX_LABEL_CHARS / 2 for pair in pages[0]
        )
        return (
            tabular
            and max(keys.values()) > 1
            and len(pages) == len(block.pairs)
            and survey.lies_in_core(block.node)
        )
    values = {(pair.key, *pair.values) for pairs in pages for pair in pairs}
    if len(values) > len(keys):
        return True
    # No value varies: data if it stands among data, as "Language: English" does; else a notice.
    in_frame = any(survey.is_aside(node) for node in survey.lineage(block.node))
    return survey.lies_in_core(block.node) and not in_frame and _has_varying_neighbour(survey, block.node)


def _has_varying_neighbour(survey: Survey, node: Node) -> bool:
    return any(survey.mass[each.id] for each in survey.lineage(node)[:3])


def _without_twins(blocks: list[_Found]) -> list[_Found]:
    """Blocks side by side with the same labels and other values would give one pair for two things."""
    values: dict[frozenset[str], set[object]] = defaultdict(set)

    def fullest(block: _Found) -> tuple[frozenset[str], object]:
        page, pairs = max(enumerate(block.pairs), key=lambda each: len(each[1]))
        return frozenset(pair.key for pair in pairs), (page, *(tuple(pair.values) for pair in pairs))

    for keys, content in map(fullest, blocks):
        values[keys].add(content)
    return [block for block in blocks if len(values[fullest(block)[0]]) == 1]


def _one_row_tables(survey: Survey) -> Iterator[PairBlock]:
    for node in survey.body.walk():
        if node.tag != "table" or not survey.mass[node.id] or survey.in_list(node):
            continue
        tables = [holder(item) for items in survey.items(node) for item in items]
        if len(tables) > 1 and all(map(_is_header_and_row, tables)):
            keys = {tuple(pair.key for pair in read_header_row(table)) for table in tables}
            if len(keys) < len(tables) and not any(map(survey.is_frame, survey.lineage(node))):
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
