"""Deciding by majority."""

from collections.abc import Iterable


def most(answers: Iterable[object]) -> bool:
    """Return whether more than half of the answers are true.

    >>> most([True, True, False]), most([True, False]), most([])
    (True, False, False)
    """
    votes = list(map(bool, answers))
    return votes.count(True) > votes.count(False)
