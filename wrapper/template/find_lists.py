"""Folding the rows of each list into one cell, so that lists of any length align."""

from collections import Counter
from collections.abc import Sequence
from dataclasses import dataclass
from itertools import groupby

from rapidfuzz.distance import Indel

from wrapper.match.features import Sketch
from wrapper.page.items import GROUP
from wrapper.page.visible_text import first_text
from wrapper.template.sibling_kinds import LIST_ITEMS, sort_into_kinds, typical
from wrapper.template.siblings import MOST, Sibling

IN_MOST_GAPS = 0.4  # what stands between this share of a list's rows belongs to them
MAX_FIXED = 12  # no template has more places in a row that are built alike
CLOSE = 0.1
MIN_REGULARITY = 0.55  # below it, kinds that take turns are only layout


@dataclass(eq=False)
class Occupant:
    """What takes one place in one parent: an item, the rows of a list, or the records of a group."""

    sketch: Sketch
    units: list[list[Sibling]]
    repeats: bool = False


def fold(rows: Sequence[list[Sibling]], may_group: bool, list_tag: bool) -> list[list[Occupant]]:
    """Each parent's children, with every list folded into one cell."""
    kinds = sort_into_kinds(rows)
    repeated = {kind for kind, members in enumerate(kinds) if _repeats(members, rows, list_tag)}
    groups = _find_groups(rows, kinds, repeated) if may_group else []
    sketches = {kind: typical(kinds[kind]) for kind in repeated}
    blank = {
        kind
        for kind in repeated
        if kinds[kind][0].sketch.tag == "div" and not any(map(_has_content, kinds[kind]))
    }
    return [_fold_row(row, sketches, groups, blank) for row in rows]


def _repeats(members: list[Sibling], rows: Sequence[list[Sibling]], list_tag: bool) -> bool:
    """Return whether the finder or the markup calls these siblings a list, or their number varies."""
    first = members[0]
    if first.listed or first.sketch.keyed or first.sketch.tag in ("td", "th"):
        return bool(first.listed)
    if len(members) == 1 and not list_tag:
        return False
    counts = {sum(sibling.kind == first.kind for sibling in row) for row in rows} - {0}
    if counts == {1}:  # a list may happen to have one item on every sample
        return list_tag and all(sum(sibling.sketch.tag == "li" for sibling in row) <= 1 for row in rows)
    return first.sketch.tag in LIST_ITEMS or len(counts) > 1 or max(counts) > MAX_FIXED


@dataclass
class _Group:
    start: int
    members: set[int]
    sketch: Sketch


def _find_groups(
    rows: Sequence[list[Sibling]], kinds: list[list[Sibling]], repeated: set[int]
) -> list[_Group]:
    """Records that span siblings: kinds that take turns, as in <dt><dd><dt><dd>."""
    sequences = [[kind for kind, _ in groupby(s.kind for s in row if s.kind >= 0)] for row in rows]
    has_content = [any(map(_has_content, members)) for members in kinds]
    groups: list[_Group] = []
    taken: set[int] = set()
    # Three of a kind may not make a list alone, but they do if other kinds take turns with them.
    thrice = {kind for sequence in sequences for kind, count in Counter(sequence).items() if count > 2}
    seeds = repeated | {kind for kind in thrice if kinds[kind][0].sketch.tag not in ("td", "th", "table")}
    for kind in sorted(seeds, key=lambda kind: (not kinds[kind][0].opens_row, -len(kinds[kind]), kind)):
        if kind in taken or not has_content[kind]:
            continue
        members = {kind} | (_taking_turns_with(kind, sequences, kinds, repeated) - taken)
        if sum(has_content[member] for member in members) < 2:
            continue
        if kinds[kind][0].opens_row:
            groups.append(_Group(kind, members, Sketch(GROUP, label=str(kind))))
            taken |= members
            continue
        if any(isinstance(kinds[member][0].listed, Sibling) for member in members):
            continue  # those are known to be whole rows
        start, regularity = _likeliest_start(members, sequences, has_content)
        if regularity >= MIN_REGULARITY and _are_of_a_size(rows, start, members):
            groups.append(_Group(start, members, Sketch(GROUP, label=str(start))))
            taken |= members
    return groups


def _taking_turns_with(
    kind: int, sequences: list[list[int]], kinds: list[list[Sibling]], repeated: set[int]
) -> set[int]:
    gaps = [unit[1:] for sequence in sequences for unit in _cut(sequence, kind)[:-1]]
    return {
        other
        for other, count in Counter(other for gap in gaps for other in set(gap)).items()
        if (count >= IN_MOST_GAPS * len(gaps) or (other in repeated and count >= len(kinds[other]) / 2))
        and any(sequence.count(other) > 1 for sequence in sequences)
    }


def _likeliest_start(
    members: set[int], sequences: list[list[int]], has_content: list[bool]
) -> tuple[int, float]:
    """The kind that opens each record, and how regular the records then are."""
    own = [[each for each in sequence if each in members] for sequence in sequences]
    regularity = {member: _regularity(own, member) for member in sorted(members) if has_content[member]}
    good = {member for member, value in regularity.items() if value >= max(regularity.values()) - CLOSE}
    worded = [[each for each in sequence if has_content[each]] for sequence in sequences]
    order = list(dict.fromkeys(each for sequence in worded for each in sequence if each in good))
    start = max(order, key=lambda member: _whole_units(worded, member))
    return start, regularity[start]


def _has_content(sibling: Sibling) -> bool:
    return sibling.sketch.tag == "img" or "img" in sibling.sketch.shape or bool(first_text(sibling.item))


def _whole_units(sequences: Sequence[list[int]], start: int) -> int:
    """A unit that begins in the wrong place is broken at the ends of the list."""
    units = [tuple(unit) for sequence in sequences for unit in _cut(sequence, start)]
    counts = Counter(kind for unit in units for kind in set(unit))
    usual = {kind for kind, count in counts.items() if count >= MOST * len(units)}
    return sum(usual.issubset(unit) for unit in units)


def _are_of_a_size(rows: Sequence[list[Sibling]], start: int, members: set[int]) -> bool:
    """Between the rows of a list there is little else; between a page's layout tables lies the page."""
    inside = between = 0
    for row in rows:
        starts = [index for index, sibling in enumerate(row) if sibling.kind == start]
        for sibling in row[starts[0] : starts[-1]] if starts else ():
            inside += (sibling.size + 1) * (sibling.kind in members)
            between += (sibling.size + 1) * (sibling.kind not in members)
    return between <= inside / 2


def _cut(sequence: list[int], start: int) -> list[list[int]]:
    starts = [index for index, kind in enumerate(sequence) if kind == start]
    return [sequence[a:b] for a, b in zip(starts, [*starts[1:], len(sequence)])]


def _regularity(sequences: Sequence[list[int]], start: int) -> float:
    """How alike the units are if each begins at `start`; more units are better than fewer."""
    cuts = [_cut(sequence, start) for sequence in sequences]
    units = Counter(tuple(unit) for cut in cuts for unit in cut)
    if all(len(cut) < 2 for cut in cuts):
        return 0
    usual = units.most_common(1)[0][0]
    alike = sum(count * Indel.normalized_similarity(unit, usual) for unit, count in units.items())
    return alike / (units.total() + 1)


def _fold_row(
    row: list[Sibling], repeated: dict[int, Sketch], groups: Sequence[_Group], blank: set[int]
) -> list[Occupant]:
    """Scripts scatter `blank` blocks over a page. As one list, they would draw in all between them."""
    cells: list[Occupant] = []
    lists: dict[int, Occupant] = {}
    spans = {span[0][0]: (group, span) for group in groups if (span := _units(row, group))}
    index = 0
    while index < len(row):
        sibling = row[index]
        if index in spans:
            group, span = spans[index]
            cells.append(Occupant(group.sketch, [row[start:end] for start, end in span], repeats=True))
            index = span[-1][1]
            continue
        if sibling.kind in lists and (sibling.kind not in blank or lists[sibling.kind] is cells[-1]):
            lists[sibling.kind].units.append([sibling])
        elif sibling.kind in repeated and not any(sibling.kind in group.members for group in groups):
            lists[sibling.kind] = Occupant(repeated[sibling.kind], [[sibling]], repeats=True)
            cells.append(lists[sibling.kind])
        elif sibling.kind >= 0:
            cells.append(Occupant(sibling.sketch, [[sibling]]))
        index += 1
    return cells


def _units(row: list[Sibling], group: _Group) -> list[tuple[int, int]]:
    kinds = [(index, sibling.kind) for index, sibling in enumerate(row) if sibling.kind >= 0]
    # A run of the starting kind opens one record, unless it is a record that lacks its other parts.
    starts = [index for index, kind in kinds if kind == group.start]
    opening = [i for (i, kind), (_, last) in zip(kinds, [(0, -1), *kinds]) if kind == group.start != last]
    if len(opening) < MOST * len(starts):
        starts = opening
    if not starts:
        return []
    longest = max((b - a for a, b in zip(starts, starts[1:])), default=len(row))
    end = starts[-1] + 1
    for index, kind in kinds:
        if index >= end:
            if kind not in group.members or (index - starts[-1] >= longest and kind != row[end - 1].kind):
                break
            end = index + 1
    return list(zip(starts, [*starts[1:], end]))
