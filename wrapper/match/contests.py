"""Noting the places that a walk could have filled in another way."""

from collections import defaultdict
from collections.abc import Collection, Sequence
from typing import NamedTuple

from wrapper.match.align_sequence import NOWHERE, Candidates
from wrapper.model.template import Node
from wrapper.page.items import Item


class Contest(NamedTuple):
    items: Sequence[Item]  # all that could stand at the place
    is_disturbed: bool  # they are more or fewer than on the samples, so position proves nothing


Contests = list[
    tuple[int, list[int], bool]
]  # the same by indexes: a place, its items, and if a look-alike is missing


def find_contests(
    rows: Sequence[Candidates],
    chosen: Sequence[int],
    places: Sequence[Node],
    wanted: Collection[int],
    tie: float,
) -> Contests:
    """`rows` are each item's scores by place. Two scores are tied if they differ by less than `tie`."""
    holders = {place: index for index, place in enumerate(chosen)}
    scores = [dict(row) for row in rows]
    ties = []
    able: dict[int, list[int]] = defaultdict(list)
    for index, (row, own) in enumerate(zip(scores, chosen)):
        ties.append([place for place, score in row.items() if score > row.get(own, 0) - tie])
        for place in ties[-1]:
            holder = holders.get(place)
            if own != NOWHERE or (holder is not None and row[place] > scores[holder].get(place, 0) - tie):
                able[place].append(index)

    def is_lacking(place: int) -> bool:
        return place not in holders and not (places[place].optional or places[place].repeats)

    contests = []
    for place in sorted(able.keys() & wanted):
        others = [each for each in ties[holders[place]] if each != place] if place in holders else []
        others = [each for each in others if bool(places[each].extent) == bool(places[place].extent)]
        has_extra = any(chosen[index] == NOWHERE for index in able[place])
        has_gap = is_lacking(place) or any(map(is_lacking, others))
        if has_extra or has_gap or any(each not in holders or places[each].repeats for each in others):
            contests.append((place, able[place], has_gap))
    return contests
