"""Pairs that stand together are a block, which is kept or left out as a whole."""

from collections import Counter, defaultdict
from collections.abc import Sequence
from itertools import pairwise

from wrapper.structure.outline import Box
from wrapper.structure.pairs import Pair

MAX_GAP = 2  # texts between two pairs of a block, such as a subheading and a link
MOST = 0.6  # of a block's labels; if so many come again in a block like it, the blocks are records
MIN_RECORDS = 3  # two blocks that share just some of their labels tell of two sides of one subject

Block = list[Pair]


def blocks_of(pairs: Sequence[Pair]) -> list[Block]:
    """Return the blocks, without the rows of lists, which have the same labels again and again."""
    pairs = [pair for pair in pairs if not pair.is_heading]
    blocks: list[Block] = []
    for pair in pairs:
        if blocks and _continues(blocks[-1][-1], pair):
            blocks[-1].append(pair)
        else:
            blocks.append([pair])
    repeats = _repeats_in_records(pairs)
    blocks_with = Counter(frozenset(pair.key for pair in block) for block in blocks)

    def is_record(block: Block) -> bool:
        labels = frozenset(pair.key for pair in block)
        has_a_twin = blocks_with[labels] > 1 or len(block) == 2 * len(labels)
        counts = sorted(repeats[pair] for pair in block)
        repeats_of_most = counts[int((1 - MOST) * len(block))]
        return repeats_of_most >= (2 if has_a_twin else MIN_RECORDS)

    plain = [block for block in blocks if not is_record(block)]
    kept = [[pair for pair in block if repeats[pair] < MIN_RECORDS] for block in plain]
    return list(filter(None, kept))


def _continues(last: Pair, pair: Pair) -> bool:
    texts_between = pair.stretches.start - last.stretches.stop - 1  # one is the pair's label
    return texts_between <= MAX_GAP and pair.is_titled == last.is_titled


def _repeats_in_records(pairs: Sequence[Pair]) -> Counter[Pair]:
    """Return how often a pair's label comes, if it stands over another value in a like sibling block."""
    alike: dict[tuple[str, str], list[Pair]] = defaultdict(list)
    for pair in pairs:
        alike[pair.key, pair.style].append(pair)
    repeats: Counter[Pair] = Counter()
    for same in alike.values():
        is_a_copy = len(same) == 2 and same[0].text == same[1].text
        if is_a_copy:
            continue
        for one, other in pairwise(same):
            if one.row and other.row and _are_siblings(one.row, other.row):
                repeats[one] = repeats[other] = len(same)
    return repeats


def _are_siblings(one: Box, other: Box) -> bool:
    if one.depth != other.depth:
        return False
    while one.parent and other.parent and one.parent is not other.parent:
        one, other = one.parent, other.parent
    return (one.tag, one.names[:1]) == (other.tag, other.names[:1])
