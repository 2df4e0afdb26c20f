"""Which siblings are rows of one list, and which only look alike."""

import re
from collections import Counter, defaultdict
from collections.abc import Sequence
from dataclasses import dataclass
from itertools import groupby
from statistics import mean

from rapidfuzz.distance import Indel

from wrapper.extraction.evidence import RICH_SHAPE, Sketch, overlap
from wrapper.learning.siblings import MOST, Sibling, share_labels
from wrapper.page.items import GROUP, MARK

LIST_ITEMS = frozenset({"li", "option", "article"})
MAX_FIXED = 12  # more look-alikes than this are a list, whatever else speaks against it
MAX_KINDS = 40  # of one tag under one parent; bounds the comparisons
ALIKE, VERY_ALIKE = 0.55, 0.75  # shapes of rows differ by their optional cells
IN_MOST_GAPS = 0.4  # what stands between this share of a list's rows belongs to them
# Classes that tell an item's position or state, not what it is.
POSITIONAL = re.compile(r"first|last|odd|even|alt|active|current|selected|open|\bon\b|\d|\*", re.I)


@dataclass(eq=False)
class Cell:
    """What takes one place in one parent: an item, the rows of a list, or the records of a group."""

    sketch: Sketch
    units: list[list[Sibling]]
    repeats: bool = False


def fold(rows: Sequence[list[Sibling]], may_group: bool, list_tag: bool) -> list[list[Cell]]:
    """Each parent's children, with every list folded into one cell."""
    kinds = _sort_into_kinds(rows)
    repeated = {kind for kind, members in enumerate(kinds) if _is_list(members, rows, list_tag)}
    groups = _find_groups(rows, kinds, repeated) if may_group else []
    sketches = {kind: _typical(kinds[kind]) for kind in repeated}
    return [_fold_row(row, sketches, groups) for row in rows]


def _structure(sketch: Sketch) -> frozenset[str]:
    return frozenset(feature for feature in sketch.shape if feature[0] != "~")


def _same_kind(one: Sketch, other: Sketch) -> float:
    shapes = _structure(one), _structure(other)
    alike = overlap(*shapes)
    own = [frozenset(mark for mark in each.marks if not POSITIONAL.search(mark)) for each in (one, other)]
    if own[0] and own[0] == own[1]:
        return 1 + alike
    if one.marks & other.marks or own[0] == own[1]:
        plain = one.tag in ("li", "p", "a", "dd") and min(map(len, shapes)) <= 2 and max(map(len, shapes)) < RICH_SHAPE
        bar = ALIKE / 2 if own[0] & own[1] else ALIKE
        return 0.5 + alike if alike >= bar or plain else 0
    rich = len(shapes[0] & shapes[1]) >= RICH_SHAPE
    return alike if alike >= VERY_ALIKE and (rich or one.tag in ("li", "tr")) else 0


def _sort_into_kinds(rows: Sequence[list[Sibling]]) -> list[list[Sibling]]:
    counts = Counter(sibling.sketch for row in rows for sibling in row if sibling.sketch.tag != MARK)
    leaders: dict[tuple[str, str, str], list[tuple[Sketch, int]]] = defaultdict(list)
    kind_of: dict[Sketch, int] = {}
    total = 0
    for sketch, _ in counts.most_common():
        family = leaders[sketch.tag, sketch.after, sketch.label if sketch.keyed else ""]
        score, kind = max(((_same_kind(sketch, leader), -kind) for leader, kind in family), default=(0, 0))
        if score or len(family) >= MAX_KINDS:
            kind_of[sketch] = -kind
            if score and len(family) < MAX_KINDS / 2:  # a variant leads on to its own variants
                family.append((sketch, -kind))
        else:
            family.append((sketch, total))
            kind_of[sketch] = total
            total += 1
    kinds: list[list[Sibling]] = [[] for _ in range(total)]
    for row in rows:
        for sibling in row:
            if sibling.sketch.tag != MARK:
                sibling.kind = kind_of[sibling.sketch]
                kinds[sibling.kind].append(sibling)
    return kinds


def _typical(members: Sequence[Sibling]) -> Sketch:
    marks = Counter(mark for member in members for mark in member.sketch.marks)
    shape = Counter(feature for member in members for feature in member.sketch.shape)
    first = members[0].sketch
    return first._replace(
        marks=frozenset(mark for mark, count in marks.items() if 3 * count >= len(members)),
        shape=frozenset(feature for feature, count in shape.items() if 2 * count >= len(members)),
        label=first.label if first.keyed else "",
        marks_optional=any(not member.sketch.marks for member in members),
    )


def _is_list(members: Sequence[Sibling], rows: Sequence[list[Sibling]], list_tag: bool) -> bool:
    first = members[0]
    tag = first.sketch.tag
    if len(members) == 1 and not list_tag:
        return False
    runs = [run for row in rows if (run := [s.sketch for s in row if s.kind == first.kind])]
    longest, counts = max(map(len, runs)), {len(run) for run in runs}
    if longest == 1:  # a list that happens to have one item on every sample
        sole = all(sum(sibling.sketch.tag == "li" for sibling in row) <= 1 for row in rows)
        return list_tag and tag == "li" and sole and not first.sketch.label
    typical = _typical(members)
    rich = len(_structure(typical)) >= 3
    if tag in ("td", "th"):
        alike = mean(overlap(member.sketch.shape, typical.shape) for member in members)
        cells = sum(sibling.sketch.tag == tag and bool(sibling.sketch.shape) for row in rows for sibling in row)
        is_grid = rich and alike >= VERY_ALIKE and len(members) >= 0.9 * cells and "img" in typical.shape
        return is_grid or len(counts) > MAX_FIXED / 2
    if longest > MAX_FIXED or share_labels([member.sketch.shape for member in members]):
        return True
    if _told_apart(runs):
        return False
    if tag in LIST_ITEMS or first.sketch.after:
        return True
    if not any(member.sketch.shape for member in members):
        return tag == "img" and (longest > 2 or len(counts) > 1)
    named = any(not POSITIONAL.search(mark) for mark in typical.marks)
    if len(counts) > 1:
        return longest > 2 or named or tag in ("a", "p", "tr", "dd")
    return longest > (1 if rich and named else 2 if rich or named or tag in ("a", "p", "tr") else 4)


def _told_apart(runs: Sequence[list[Sketch]]) -> bool:
    """Do most of the look-alikes have something that no sibling of theirs has, in parent after parent?"""
    if len(runs) < 2:
        return False
    same_length = len({len(run) for run in runs}) == 1

    def features(sketch: Sketch) -> set[str]:
        own = {mark for mark in sketch.marks if not POSITIONAL.search(mark)}
        # The inside counts only where the samples agree on the number: rows differ inside by chance.
        return own | {f">{f}" for f in sketch.shape if f[0] == '"' or (same_length and not POSITIONAL.search(f))}

    described = [[features(sketch) for sketch in run] for run in runs]
    alone: dict[str, list[int]] = defaultdict(list)
    shared = set()
    for run in described:
        counts = Counter(feature for each in run for feature in each)
        shared |= {feature for feature, count in counts.items() if count > 1}
        for position, each in enumerate(run):
            for feature in each:
                alone[feature].append(position)
    telling = {
        feature
        for feature, positions in alone.items()
        if feature not in shared
        and len(positions) >= max(2, MOST * len(runs))
        and (not same_length or len(set(positions)) == 1)
        and (feature[:2] != ">~" or len(positions) == len(runs) > 2)
        and (feature[:2] != '>"' or len(_structure(runs[0][0])) > 1 or same_length)
    }
    return 2 * sum(not telling.isdisjoint(each) for run in described for each in run) >= sum(map(len, runs))


@dataclass
class _Group:
    start: int
    members: set[int]
    sketch: Sketch


def _find_groups(rows: Sequence[list[Sibling]], kinds: list[list[Sibling]], repeated: set[int]) -> list[_Group]:
    """Records that span siblings: kinds that take turns, as in <dt><dd><dt><dd>."""
    sequences = [[kind for kind, _ in groupby(s.kind for s in row if s.kind >= 0)] for row in rows]
    has_content = [any(m.sketch.shape or m.sketch.tag == "img" for m in members) for members in kinds]
    groups: list[_Group] = []
    taken: set[int] = set()
    for kind in sorted(repeated, key=lambda kind: (-len(kinds[kind]), kind)):
        if kind in taken or not has_content[kind]:
            continue
        gaps = [unit[1:] for sequence in sequences for unit in _cut(sequence, kind)[:-1]]
        between = Counter(other for gap in gaps for other in set(gap))
        members = {kind} | {
            other
            for other, count in between.items()
            if other not in taken
            and (count >= IN_MOST_GAPS * len(gaps) or (other in repeated and count >= len(kinds[other]) / 2))
            and any(sequence.count(other) > 1 for sequence in sequences)
        }
        if sum(has_content[member] for member in members) < 2:
            continue
        own = [[each for each in sequence if each in members] for sequence in sequences]
        regularity = {member: _regularity(own, member) for member in sorted(members)}
        good = {m for m in members if regularity[m] >= max(regularity.values()) - 0.1}
        worded = {member for member in good if has_content[member]} or good
        start = Counter(next(each for each in s if each in worded) for s in own if worded & set(s)).most_common(1)[0][0]
        covered = sum(len(kinds[member]) for member in members)
        if regularity[start] > 0 and covered >= 2 * len(members):
            leader = _typical(kinds[start])
            groups.append(_Group(start, members, Sketch(GROUP, after="", shape=frozenset({leader.tag, str(start)}))))
            taken |= members
    return groups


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


def _fold_row(row: list[Sibling], repeated: dict[int, Sketch], groups: Sequence[_Group]) -> list[Cell]:
    cells: list[Cell] = []
    lists: dict[int, Cell] = {}
    spans = {span[0][0]: (group, span) for group in groups if (span := _units(row, group))}
    index = 0
    while index < len(row):
        sibling = row[index]
        if index in spans:
            group, span = spans[index]
            cells.append(Cell(group.sketch, [row[start:end] for start, end in span], repeats=True))
            index = span[-1][1]
            continue
        if sibling.kind in lists:
            lists[sibling.kind].units.append([sibling])
        elif sibling.kind in repeated and not any(sibling.kind in group.members for group in groups):
            lists[sibling.kind] = Cell(repeated[sibling.kind], [[sibling]], repeats=True)
            cells.append(lists[sibling.kind])
        elif sibling.kind >= 0:
            cells.append(Cell(sibling.sketch, [[sibling]]))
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
