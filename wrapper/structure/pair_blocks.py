"""Pairs that stand together are a block, which is kept or left out as a whole."""

from collections import Counter, defaultdict
from collections.abc import Sequence
from statistics import fmean
from typing import TYPE_CHECKING

from wrapper.page.items import GROUP, Run
from wrapper.structure.outline import Box, common_box
from wrapper.structure.pairs import Pair

if TYPE_CHECKING:
    from wrapper.structure.subject import Subject

MAX_GAP = 2  # texts between two pairs of a block, such as a subheading and a link
MOST = 0.6  # of a block's labels; if so many come again in a block like it, the blocks are records

Block = list[Pair]


def blocks_of(pairs: Sequence[Pair]) -> list[Block]:
    """Without the rows of lists, which have the same labels again and again."""
    blocks: list[Block] = []
    for pair in (pair for pair in pairs if not pair.is_heading):
        last = blocks[-1][-1] if blocks else None
        is_near = last and pair.stretches.start - last.stretches.stop <= MAX_GAP + 1
        if not (last and is_near and pair.is_titled == last.is_titled):
            blocks.append([])
        blocks[-1].append(pair)
    repeated = _in_records([pair for block in blocks for pair in block])
    twins = Counter(frozenset(pair.key for pair in block) for block in blocks)

    def is_record(block: Block) -> bool:
        """Two blocks that share just some of their labels tell of two sides of one subject."""
        counts = sorted(repeated.get(pair, 0) for pair in block)
        keys = {pair.key for pair in block}
        is_twin = twins[frozenset(keys)] > 1 or 2 * len(keys) == len(block)
        return counts[int((1 - MOST) * len(block))] > 2 - is_twin

    kept = (
        [pair for pair in block if repeated.get(pair, 0) <= 2] for block in blocks if not is_record(block)
    )
    return list(filter(None, kept))


def _in_records(pairs: Sequence[Pair]) -> dict[Pair, int]:
    """Those whose label stands over another value in a sibling block that is built like theirs, and how
    often.
    """
    alike: dict[tuple[str, str], list[Pair]] = defaultdict(list)
    for pair in pairs:
        alike[pair.key, pair.style].append(pair)
    repeated: dict[Pair, int] = {}
    for same in alike.values():
        for one, other in zip(same, same[1:]):
            if (
                one.row
                and other.row
                and (len(same) > 2 or one.text != other.text)
                and _are_siblings(one.row, other.row)
            ):
                repeated[one] = repeated[other] = len(same)
    return repeated


def _are_siblings(one: Box, other: Box) -> bool:
    if one.depth != other.depth:
        return False
    while one.parent and other.parent and one.parent is not other.parent:
        one, other = one.parent, other.parent
    return (one.tag, one.names[:1]) == (other.tag, other.names[:1])


def box_of(block: Block) -> Box:
    assert block[0].row and block[-1].row
    return common_box(block[0].row, block[-1].row.end - 1)


def of_the_subject(block: Block, subject: "Subject") -> float:
    """How likely the block tells of the page's subject. One with no values does not."""
    return fmean([subject.of(Run(GROUP, pair.items)) for pair in block if pair.items] or [0])
