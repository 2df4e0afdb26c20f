"""The best way to lay a sequence of items on a sequence of places."""

from collections.abc import Sequence
from itertools import pairwise
from typing import NamedTuple

Candidates = Sequence[tuple[int, float]]  # (place, likeness), by place
NOWHERE = -1
EARLIER_IS_BETTER = 1e-6


class Loop(NamedTuple):
    """Places `first` to `last` may be gone through again and again."""

    first: int
    last: int
    cost: float = 0


class _Step(NamedTuple):
    score: float
    item: int
    place: int
    before: "_Step | None"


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
    start = _Step(0, NOWHERE, NOWHERE, None)
    best = {NOWHERE: start}  # the best way to have got as far as each place
    reached: list[int] = []
    for item, candidates in enumerate(rows):
        if not candidates:
            continue
        if len(reached) != len(best):
            reached = sorted(best)
        passed, earlier, steps = 0, start, []
        for place, likeness in candidates:
            while passed < len(reached) and reached[passed] < place:
                if best[reached[passed]].score > earlier.score:
                    earlier = best[reached[passed]]
                passed += 1
            before, score = earlier, earlier.score
            for loop in loops[place]:
                for later in range(place, loop.last + 1):
                    if (step := best.get(later)) and step.score - loop.cost > score:
                        before, score = step, step.score - loop.cost
            steps.append(_Step(score + likeness - EARLIER_IS_BETTER * place, item, place, before))
        for step in steps:
            if step.place not in best or step.score > best[step.place].score:
                best[step.place] = step
    places = [NOWHERE] * len(rows)
    last = max(best.values(), key=lambda step: step.score)
    while last.before is not None:
        places[last.item] = last.place
        last = last.before
    return places
