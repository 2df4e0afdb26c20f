"""How alike two sets, sequences or sizes are, from 0 to 1. Every stage measures likeness here."""

from collections.abc import Hashable, Sequence, Set

from rapidfuzz.distance import Indel


def overlap(one: Set[Hashable], other: Set[Hashable]) -> float:
    """Return Dice's coefficient: the share of all members that both sets have. Two empty sets are alike.

    >>> overlap({"a", "b"}, {"b", "c"}), overlap(set(), set())
    (0.5, 1.0)
    """
    if not one and not other:
        return 1.0
    return 2 * len(one & other) / (len(one) + len(other))


def jaccard(one: Set[Hashable], other: Set[Hashable]) -> float:
    """Return the share of the union that both sets have. Two empty sets have nothing in common.

    >>> jaccard({"a", "b"}, {"b", "c", "d"}), jaccard(set(), set())
    (0.25, 0.0)
    """
    if not one and not other:
        return 0.0
    return len(one & other) / len(one | other)


def sequence_similarity(one: Sequence[Hashable], other: Sequence[Hashable]) -> float:
    """Return the share of all characters or members that the two have in the same order.

    >>> sequence_similarity("gray", "grey")
    0.75
    """
    return Indel.normalized_similarity(one, other)


def size_similarity(one: int, other: int, slack: int) -> float:
    """Return the smaller size over the larger. `slack` is added to both, so that small sizes count as alike.

    >>> size_similarity(1, 3, slack=0) < size_similarity(1, 3, slack=5) == 0.75
    True
    """
    return (min(one, other) + slack) / (max(one, other) + slack)
