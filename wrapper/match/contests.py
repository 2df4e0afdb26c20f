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


class ContestedPlace(NamedTuple):
    """A contest, by positions in a layout and in the items that were laid on it."""

    place: int
    items: list[int]
    has_gap: bool  # this place or a look-alike of it is empty, though every sample filled it


def find_contests(
    rows: Sequence[Candidates],
    chosen: Sequence[int],
    places: Sequence[Node],
    wanted: Collection[int],
    tie: float,
) -> list[ContestedPlace]:
    """Return the wanted places that another item could have taken, or whose item could stand elsewhere.

    `rows` are each item's scores by place. Two scores are tied if they differ by less than `tie`.
    """
    holders = {place: index for index, place in enumerate(chosen)}
    scores = [dict(row) for row in rows]

    def tied_places(index: int) -> list[int]:
        least = scores[index].get(chosen[index], 0) - tie
        return [place for place, score in scores[index].items() if score > least]

    def could_take(index: int, place: int) -> bool:
        if chosen[index] != NOWHERE:
            return True
        if place not in holders:
            return False
        return scores[index][place] > scores[holders[place]].get(place, 0) - tie

    def look_alikes_of(place: int) -> list[int]:
        if place not in holders:
            return []
        has_text = bool(places[place].extent)
        others = [other for other in tied_places(holders[place]) if other != place]
        return [other for other in others if bool(places[other].extent) == has_text]

    def is_lacking(place: int) -> bool:
        return place not in holders and not (places[place].optional or places[place].repeats)

    contenders: dict[int, list[int]] = defaultdict(list)
    for index in range(len(chosen)):
        for place in tied_places(index):
            if could_take(index, place):
                contenders[place].append(index)

    contests = []
    for place in sorted(contenders.keys() & wanted):
        look_alikes = look_alikes_of(place)
        has_extra_item = any(chosen[index] == NOWHERE for index in contenders[place])
        has_gap = any(map(is_lacking, [place, *look_alikes]))
        has_open_look_alike = any(other not in holders or places[other].repeats for other in look_alikes)
        if has_extra_item or has_gap or has_open_look_alike:
            contests.append(ContestedPlace(place, contenders[place], has_gap))
    return contests
