"""Folding the rows of each list into one occupant of a place, so that lists of any length align."""

from collections.abc import Sequence
from dataclasses import dataclass

from wrapper.match.features import Sketch
from wrapper.template.find_groups import Group, find_groups
from wrapper.template.sibling_kinds import LIST_ITEMS, Kind, sort_into_kinds, typical
from wrapper.template.siblings import NO_KIND, Sibling

MAX_FIXED = 12  # no template has more places in a row that are built alike


@dataclass(eq=False)
class Occupant:
    """What takes one place in one parent: an item, the rows of a list, or the records of a group."""

    sketch: Sketch
    units: list[list[Sibling]]
    repeats: bool = False


def fold(rows: Sequence[list[Sibling]], may_group: bool, list_tag: bool) -> list[list[Occupant]]:
    """Return each parent's children, with every list folded. With `list_tag`, it is <ul> or <ol>."""
    kinds = sort_into_kinds(rows)
    repeated = {kind for kind, members in enumerate(kinds) if _repeats(members, rows, list_tag)}
    groups = find_groups(rows, kinds, repeated) if may_group else []
    grouped = {kind for group in groups for kind in group.members}
    lists = {kind: typical(kinds[kind]) for kind in repeated - grouped}
    blank = {kind for kind in lists if _is_blank(kinds[kind])}
    return [_fold_row(row, lists, groups, blank) for row in rows]


def _repeats(members: Kind, rows: Sequence[list[Sibling]], list_tag: bool) -> bool:
    """Return whether the finder or the markup calls these siblings a list, or their number varies."""
    first = members[0]
    if first.listed:
        return True
    if first.sketch.keyed or first.sketch.tag in ("td", "th"):
        return False
    if len(members) == 1 and not list_tag:
        return False
    counts = {[sibling.kind for sibling in row].count(first.kind) for row in rows} - {0}
    if counts == {1}:  # a list may happen to have one item on every sample
        return list_tag and all([sibling.sketch.tag for sibling in row].count("li") <= 1 for row in rows)
    return first.sketch.tag in LIST_ITEMS or len(counts) > 1 or max(counts) > MAX_FIXED


def _is_blank(members: Kind) -> bool:
    return members[0].sketch.tag == "div" and not any(member.has_content for member in members)


def _fold_row(
    row: list[Sibling], lists: dict[int, Sketch], groups: Sequence[Group], blank: set[int]
) -> list[Occupant]:
    """Scripts scatter `blank` blocks over a page. As one list, they would draw in all between them."""
    groups_at = {spans[0][0]: (group, spans) for group in groups if (spans := group.spans_in(row))}
    occupants: list[Occupant] = []
    open_lists: dict[int, Occupant] = {}
    index = 0
    while index < len(row):
        if index in groups_at:
            group, spans = groups_at[index]
            occupants.append(Occupant(group.sketch, [row[start:end] for start, end in spans], repeats=True))
            index = spans[-1][1]
            continue
        sibling = row[index]
        index += 1
        begun = open_lists.get(sibling.kind)
        if begun and (sibling.kind not in blank or begun is occupants[-1]):
            begun.units.append([sibling])
        elif sibling.kind in lists:
            open_lists[sibling.kind] = Occupant(lists[sibling.kind], [[sibling]], repeats=True)
            occupants.append(open_lists[sibling.kind])
        elif sibling.kind != NO_KIND:
            occupants.append(Occupant(sibling.sketch, [[sibling]]))
    return occupants
