"""Finding records that span siblings: kinds that take turns, as in <dt><dd><dt><dd>."""

from collections import Counter
from collections.abc import Sequence
from dataclasses import dataclass
from itertools import groupby, pairwise

from wrapper.match.features import Sketch
from wrapper.page.items import GROUP
from wrapper.similarity import sequence_similarity
from wrapper.template.sibling_kinds import Kind
from wrapper.template.siblings import MOST, NO_KIND, Sibling

IN_MOST_GAPS = 0.4  # what stands between this share of a list's rows belongs to them
MIN_TURNS = 3  # so many of a kind may not make a list alone, but they do if other kinds take turns with them
MIN_REGULARITY = 0.55  # below it, kinds that take turns are only layout
AS_REGULAR = 0.1  # a kind that makes the records nearly as regular as the best may open them too

Turns = list[int]  # the kinds of one parent's children, with each run of a kind counted once


@dataclass
class Group:
    start: int  # the kind that opens each record
    members: set[int]

    @property
    def sketch(self) -> Sketch:
        return Sketch(GROUP, label=str(self.start))

    def spans_in(self, row: list[Sibling]) -> list[tuple[int, int]]:
        """Return where each record starts and ends among one parent's children."""
        kinds = [(index, sibling.kind) for index, sibling in enumerate(row) if sibling.kind != NO_KIND]
        starts = [index for index, kind in kinds if kind == self.start]
        if not starts:
            return []
        # A run of the starting kind opens one record, unless it is a record that lacks its other parts.
        runs = groupby(kinds, key=lambda entry: entry[1])
        run_starts = [next(run)[0] for kind, run in runs if kind == self.start]
        if len(run_starts) < MOST * len(starts):
            starts = run_starts

        longest = max((end - start for start, end in pairwise(starts)), default=len(row))
        end = starts[-1] + 1
        for index, kind in kinds:
            if index < end:
                continue
            is_too_long = index - starts[-1] >= longest and kind != row[end - 1].kind
            if kind not in self.members or is_too_long:
                break
            end = index + 1
        return list(pairwise([*starts, end]))


def find_groups(rows: Sequence[list[Sibling]], kinds: list[Kind], repeated: set[int]) -> list[Group]:
    """`rows` are the children of each parent, and `repeated` are the kinds that are lists by themselves."""
    all_turns = [_turns_of(row) for row in rows]
    with_content = {kind for kind, members in enumerate(kinds) if any(one.has_content for one in members)}
    groups: list[Group] = []
    taken: set[int] = set()
    for kind in _seeds(all_turns, kinds, repeated):
        if kind in taken or kind not in with_content:
            continue
        members = {kind} | (_taking_turns_with(kind, all_turns, kinds, repeated) - taken)
        if len(members & with_content) < 2:
            continue
        start = kind
        if not kinds[kind][0].opens_row:
            start, regularity = _likeliest_start(members, all_turns, with_content)
            if regularity < MIN_REGULARITY or not _are_of_a_size(rows, start, members):
                continue
        groups.append(Group(start, members))
        taken |= members
    return groups


def _turns_of(row: list[Sibling]) -> Turns:
    return [kind for kind, _ in groupby(sibling.kind for sibling in row if sibling.kind != NO_KIND)]


def _seeds(all_turns: Sequence[Turns], kinds: list[Kind], repeated: set[int]) -> list[int]:
    """Return the kinds that a group may form around: first those known to open a row, then the commonest."""
    seeds = set(repeated)
    for turns in all_turns:
        for kind, count in Counter(turns).items():
            if count >= MIN_TURNS and kinds[kind][0].sketch.tag not in ("td", "th", "table"):
                seeds.add(kind)
    return sorted(seeds, key=lambda kind: (not kinds[kind][0].opens_row, -len(kinds[kind]), kind))


def _taking_turns_with(
    kind: int, all_turns: Sequence[Turns], kinds: list[Kind], repeated: set[int]
) -> set[int]:
    gaps = [record[1:] for turns in all_turns for record in _records(turns, kind)[:-1]]
    gaps_with = Counter(other for gap in gaps for other in set(gap))
    others = set()
    for other, count in gaps_with.items():
        is_in_most_gaps = count >= IN_MOST_GAPS * len(gaps)
        lies_mostly_in_gaps = other in repeated and count >= len(kinds[other]) / 2
        if (is_in_most_gaps or lies_mostly_in_gaps) and any(turns.count(other) > 1 for turns in all_turns):
            others.add(other)
    return others


def _likeliest_start(
    members: set[int], all_turns: Sequence[Turns], with_content: set[int]
) -> tuple[int, float]:
    """Return the kind that opens each record, and how regular the records then are."""
    among_members = _only(members, all_turns)
    regularity = {kind: _regularity(among_members, kind) for kind in members & with_content}
    least = max(regularity.values()) - AS_REGULAR
    good = {kind for kind in regularity if regularity[kind] >= least}
    among_content = _only(with_content, all_turns)
    in_page_order = dict.fromkeys(kind for turns in among_content for kind in turns if kind in good)
    start = max(in_page_order, key=lambda kind: _whole_records(among_content, kind))
    return start, regularity[start]


def _only(kinds: set[int], all_turns: Sequence[Turns]) -> list[Turns]:
    return [[kind for kind in turns if kind in kinds] for turns in all_turns]


def _records(turns: Turns, start: int) -> list[Turns]:
    """Return the turns, cut before each one of the kind `start`."""
    starts = [index for index, kind in enumerate(turns) if kind == start]
    return [turns[begin:end] for begin, end in pairwise([*starts, len(turns)])]


def _regularity(all_turns: Sequence[Turns], start: int) -> float:
    """Return how alike the records are if each begins at `start`. More records are better than fewer."""
    by_parent = [_records(turns, start) for turns in all_turns]
    if all(len(records) < 2 for records in by_parent):
        return 0
    counts = Counter(tuple(record) for records in by_parent for record in records)
    usual = counts.most_common(1)[0][0]
    alike = sum(count * sequence_similarity(record, usual) for record, count in counts.items())
    return alike / (counts.total() + 1)


def _whole_records(all_turns: Sequence[Turns], start: int) -> int:
    """Return how many records have all the usual kinds. A wrong start breaks those at the list's ends."""
    records = [set(record) for turns in all_turns for record in _records(turns, start)]
    counts = Counter(kind for record in records for kind in record)
    usual = {kind for kind, count in counts.items() if count >= MOST * len(records)}
    return len([record for record in records if usual <= record])


def _are_of_a_size(rows: Sequence[list[Sibling]], start: int, members: set[int]) -> bool:
    """Between the rows of a list there is little else; between a page's layout tables lies the page."""
    inside = between = 0
    for row in rows:
        starts = [index for index, sibling in enumerate(row) if sibling.kind == start]
        if not starts:
            continue
        for sibling in row[starts[0] : starts[-1]]:
            if sibling.kind in members:
                inside += sibling.size + 1
            else:
                between += sibling.size + 1
    return between <= inside / 2
