"""The best way to lay a sequence of items on a sequence of places."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from operator import attrgetter
from typing import NamedTuple

Candidates = Sequence[tuple[int, float]]  # (place, likeness), by place
NOWHERE = -1
EARLIER_IS_BETTER = 1e-6  # only breaks ties


class Loop(NamedTuple):
    """Places `first` to `last` may be gone through again and again."""

    first: int
    last: int
    cost: float = 0


@dataclass(slots=True)
class _Step:
    """One item at one place, with the steps that led there and their total score."""

    score: float
    item: int
    place: int
    before: "_Step | None"


_START = _Step(0, NOWHERE, NOWHERE, None)


def nearest(places: Sequence[int], share: float, count: int) -> Sequence[int]:
    """Return the `count` places that are about as far along as an item is. `share` says how far that is."""
    centred_start = round(share * len(places)) - count // 2
    start = max(0, min(centred_start, len(places) - count))
    return places[start : start + count]


def in_order(rows: Sequence[Candidates], loops: Sequence[Sequence[Loop]]) -> list[int] | None:
    """Return the places if no item has a choice and all stand in order, as is usual, or else None."""
    places, last = [], NOWHERE
    for row in rows:
        if not row:
            places.append(NOWHERE)
            continue
        place = row[0][0]
        if len(row) > 1 or place < last:
            return None
        if place == last and all(loop.cost for loop in loops[place]):
            return None
        places.append(place)
        last = place
    return places


def lay(rows: Sequence[Candidates], loops: Sequence[Sequence[Loop]]) -> list[int]:
    """Return each item's place or NOWHERE, so that order is kept and total likeness is greatest.

    `loops` gives, for each place, the loops that it lies in. Here the second place repeats:

    >>> lay([[(0, 1), (1, 1)], [], [(1, 1)], [(1, 1)]], [[], [Loop(1, 1)]])
    [0, -1, 1, 1]
    """
    if (places := in_order(rows, loops)) is not None:
        return places

    best = {NOWHERE: _START}  # the best way to have got as far as each place
    reached: list[int] = []
    for item, candidates in enumerate(rows):
        if not candidates:
            continue
        if len(reached) != len(best):
            reached = sorted(best)
        for step in _steps_for(item, candidates, best, reached, loops):
            if step.place not in best or step.score > best[step.place].score:
                best[step.place] = step

    places = [NOWHERE] * len(rows)
    step = max(best.values(), key=attrgetter("score"))
    while step.before is not None:
        places[step.item] = step.place
        step = step.before
    return places


def _steps_for(
    item: int,
    candidates: Candidates,
    best: Mapping[int, _Step],
    reached: Sequence[int],
    loops: Sequence[Sequence[Loop]],
) -> list[_Step]:
    """Return the best way to put the item at each of its places: onwards, or back along a loop."""
    steps = []
    passed, best_earlier = 0, _START
    for place, likeness in candidates:
        while passed < len(reached) and reached[passed] < place:
            earlier = best[reached[passed]]
            if earlier.score > best_earlier.score:
                best_earlier = earlier
            passed += 1
        before, score = best_earlier, best_earlier.score
        for loop in loops[place]:
            for later in range(place, loop.last + 1):
                if later in best and best[later].score - loop.cost > score:
                    before, score = best[later], best[later].score - loop.cost
        steps.append(_Step(score + likeness - EARLIER_IS_BETTER * place, item, place, before))
    return steps
