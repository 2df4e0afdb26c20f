"""The best way to lay a sequence of items on a sequence of places."""

from collections.abc import Sequence
from itertools import pairwise
from operator import itemgetter
from typing import NamedTuple, TypeAlias

Candidates = Sequence[tuple[int, float]]  # (place, likeness), by place
NOWHERE = -1
EARLIER_IS_BETTER = 1e-6


class Loop(NamedTuple):
    """Places `first` to `last` may be gone through again and again."""

    first: int
    last: int
    cost: float = 0


_Step: TypeAlias = "tuple[float, int, int, _Step | None]"  # score, item, place, and the step before


def nearest(places: Sequence[int], share: float, count: int) -> Sequence[int]:
    """Of very many places that an item could take, those about as far along as it is."""
    start = max(0, min(len(places) - count, round(share * len(places)) - count // 2))
    return places[start : start + count]


def lay(rows: Sequence[Candidates], loops: Sequence[Sequence[Loop]]) -> list[int]:
    """For each item its place or NOWHERE, so that order is kept and total likeness is greatest.

    `loops` gives, for each place, the loops that it lies in. Here the second place repeats:

    >>> lay([[(0, 1), (1, 1)], [], [(1, 1)], [(1, 1)]], [[], [Loop(1, 1)]])
    [0, -1, 1, 1]
    """
    if all(len(row) < 2 for row in rows):  # the usual case: nothing to choose, and all in order
        places = [row[0][0] if row else NOWHERE for row in rows]
        taken = [place for place in places if place != NOWHERE]
        if all(a < b or (a == b and any(not loop.cost for loop in loops[a])) for a, b in pairwise(taken)):
            return places
    start: _Step = (0, NOWHERE, NOWHERE, None)
    best = {NOWHERE: start}  # the best way to have got as far as each place
    reached: list[int] = []
    for item, candidates in enumerate(rows):
        if not candidates:
            continue
        if len(reached) != len(best):
            reached = sorted(best)
        passed, count, earlier = 0, len(reached), start
        steps: list[_Step] = []
        for place, likeness in candidates:
            while passed < count and (other := reached[passed]) < place:
                if best[other][0] > earlier[0]:
                    earlier = best[other]
                passed += 1
            before, score = earlier, earlier[0]
            for _, end, cost in loops[place]:
                for later in range(place, end + 1):
                    if (step := best.get(later)) and step[0] - cost > score:
                        before, score = step, step[0] - cost
            steps.append((score + likeness - EARLIER_IS_BETTER * place, item, place, before))
        for step in steps:
            if (known := best.get(step[2])) is None or step[0] > known[0]:
                best[step[2]] = step
    places = [NOWHERE] * len(rows)
    _, item, place, last = max(best.values(), key=itemgetter(0))
    while last is not None:
        places[item] = place
        _, item, place, last = last
    return places
