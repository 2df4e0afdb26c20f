"""The best way to lay a sequence of items on a sequence of places."""

from collections.abc import Sequence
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


def in_order(rows: Sequence[Candidates], loops: Sequence[Sequence[Loop]]) -> list[int] | None:
    """The places in the usual case, in which no item has a choice and all stand in order."""
    places, last = [], NOWHERE
    for row in rows:
        if not row:
            places.append(NOWHERE)
            continue
        place = row[0][0]
        if len(row) > 1 or place < last or (place == last and all(loop.cost for loop in loops[place])):
            return None
        places.append(last := place)
    return places


def lay(rows: Sequence[Candidates], loops: Sequence[Sequence[Loop]]) -> list[int]:
    """For each item its place or NOWHERE, so that order is kept and total likeness is greatest.

    `loops` gives, for each place, the loops that it lies in. Here the second place repeats:

    >>> lay([[(0, 1), (1, 1)], [], [(1, 1)], [(1, 1)]], [[], [Loop(1, 1)]])
    [0, -1, 1, 1]
    """
    if (plain := in_order(rows, loops)) is not None:
        return plain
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
