"""Sorting siblings into kinds by how they are built."""

from collections import Counter, defaultdict
from collections.abc import Callable, Sequence, Set
from itertools import chain
from statistics import fmean, median

from wrapper.match.features import RICH_SHAPE, Sketch, is_text_feature, names_in, structure_in
from wrapper.page.items import MARK, holder
from wrapper.page.trees import Element
from wrapper.similarity import overlap
from wrapper.template.siblings import MOST, ONCE_EACH, Sibling

LIST_ITEMS = frozenset({"li", "option", "article"})
MAX_KINDS = 40  # of one tag under one parent; bounds the comparisons
MIN_UNIFORM = 4  # this many rows of one build are a list, though every sample has the same rows
ALIKE, VERY_ALIKE = 0.55, 0.75  # shapes of rows differ by their optional cells
UNIFORM_SHARE = 0.85  # of the siblings; a header or an advert may stand among the rows
SIZE_RATIO = 3  # nameless blocks that differ this much in size are layout, not rows
SIZE_SLACK = 2  # elements that are added to a size, so that small blocks count as alike
POOR_SHAPE = 2  # features; a shape with no more says nothing about its block
WIDTH_SPREAD = 0.25  # rows of one table differ by no greater share of their cells
ANY_SIZE = LIST_ITEMS | {"p", "ul", "dd"}  # these are of one kind, however much they hold
# What is added to the likeness of two shapes, so that a sibling first joins the kind with its names.
SAME_NAMES, SAME_MARKUP = 1, 0.5
TYPICAL_MARK, TYPICAL_FEATURE = 1 / 3, 1 / 2  # the shares of a kind's members that have them

Kind = list[Sibling]


def _structure(sketch: Sketch) -> frozenset[str]:
    return structure_in(sketch.shape)


def _names(sketch: Sketch) -> frozenset[str]:
    return names_in(sketch.marks)


def _kinship(one: Sibling, other: Sibling) -> float:
    """Return how strongly two siblings with one tag seem of one kind, or 0 if they are not."""
    if one.listed or other.listed:
        return 1.0 if one.listed == other.listed else 0.0
    names, other_names = _names(one.sketch), _names(other.sketch)
    structure, other_structure = _structure(one.sketch), _structure(other.sketch)
    alike = overlap(structure, other_structure)
    if names and names == other_names:
        return SAME_NAMES + alike
    if bool(one.sketch.shape) != bool(other.sketch.shape):
        return 0
    if names & other_names:
        are_poor = max(len(structure), len(other_structure)) <= POOR_SHAPE
        return SAME_MARKUP + alike if alike >= ALIKE / 2 or are_poor else 0
    if _differ_in_size(one, other):
        return 0

    are_nameless = not names and not other_names
    is_a_grid = one.width == other.width > 2 and "table" not in structure | other_structure
    if are_nameless and is_a_grid:  # its cells may differ in their markup, but a header is no row
        return SAME_MARKUP + alike if ("th" in structure) == ("th" in other_structure) else 0
    if are_nameless or one.sketch.marks & other.sketch.marks:
        return SAME_MARKUP + alike if alike >= ALIKE or _are_plain_items(one, other) else 0
    is_telling = len(structure & other_structure) >= RICH_SHAPE or one.sketch.tag in ("li", "tr")
    return alike if alike >= VERY_ALIKE and is_telling else 0


def _differ_in_size(one: Sibling, other: Sibling) -> bool:
    smaller, larger = sorted((one.size, other.size))
    if one.sketch.tag not in ANY_SIZE and larger > SIZE_RATIO * (smaller + SIZE_SLACK):
        return True
    return abs(one.width - other.width) > WIDTH_SPREAD * max(one.width, other.width)


def _are_plain_items(one: Sibling, other: Sibling) -> bool:
    """Return whether both are items with next to no markup, and both are pictures or neither is."""
    if one.sketch.tag not in ("li", "p", "a", "dd"):
        return False
    fewer, more = sorted((len(_structure(one.sketch)), len(_structure(other.sketch))))
    if fewer > POOR_SHAPE or more >= RICH_SHAPE:
        return False
    return (one.sketch.shape == {"img"}) == (other.sketch.shape == {"img"})


def sort_into_kinds(rows: Sequence[list[Sibling]]) -> list[Kind]:
    """Return the kinds among the children of all parents, and set each sibling's `kind` to its index."""
    kind_of = _by_build(rows)
    runs: dict[int, dict[int, Kind]] = defaultdict(lambda: defaultdict(list))  # by kind, and then by parent
    for parent, row in enumerate(rows):
        for sibling in row:
            if sibling in kind_of:
                runs[kind_of[sibling]][parent].append(sibling)
    kinds = []
    for by_parent in runs.values():
        kinds += _without_individuals(list(by_parent.values()))
    for number, members in enumerate(kinds):
        for member in members:
            member.kind = number
    return kinds


def _by_build(rows: Sequence[list[Sibling]]) -> dict[Sibling, int]:
    """Return a number for each sibling, the same for those that are built alike.

    Equal siblings are one variant. From the commonest on, each joins its nearest leader, or leads a kind.
    """
    siblings = list(chain.from_iterable(rows))
    variants: dict[object, Kind] = defaultdict(list)
    for sibling in siblings:
        if sibling.sketch.tag != MARK:
            variants[sibling.sketch, sibling.size.bit_length(), sibling.width].append(sibling)
    times_said = Counter(sibling.sketch.label for sibling in siblings)

    families: dict[object, list[tuple[Sibling, int]]] = defaultdict(list)
    kind_of: dict[Sibling, int] = {}
    for number, members in enumerate(sorted(variants.values(), key=len, reverse=True)):
        first, sketch = members[0], members[0].sketch
        is_refrain = not first.size and times_said[sketch.label] > ONCE_EACH * len(rows)
        telling_label = sketch.label if sketch.keyed or is_refrain else ""
        leaders = families[sketch.tag, sketch.after, telling_label]

        scored = [(_kinship(first, leader), kind) for leader, kind in leaders]
        score, kind = min(scored, key=lambda entry: (-entry[0], entry[1]), default=(0, number))
        if not score and len(leaders) < MAX_KINDS:
            kind = number
        if kind == number or len(leaders) < MAX_KINDS / 2:  # a variant leads on to its own variants
            leaders.append((first, kind))
        kind_of.update(dict.fromkeys(members, kind))
    return kind_of


def _without_individuals(runs: list[Kind]) -> list[Kind]:
    """A block with a name or words of its own, the same on page after page, is a place and not a row."""
    members = [member for run in runs for member in run]
    if len(runs) < 2 or len(members) == len(runs) or not any(member.size for member in members):
        return [members]
    if members[0].listed:
        return [members]
    individuals = _told_by(runs, lambda member: _names(member.sketch), MOST)
    if len(individuals) < len(members) / 2:
        if _is_uniform(runs):
            return [members]
        individuals |= _told_by(runs, _wording, 1 - MOST)
    kinds = [[member] for member in members if member in individuals]
    if rest := [member for member in members if member not in individuals]:
        kinds.append(rest)
    return kinds


def _wording(member: Sibling) -> set[object]:
    words: set[object] = {feature for feature in member.sketch.shape if is_text_feature(feature)}
    if member.size and isinstance(member.item, Element):
        words.add(member.sample.digests[member.item])
    return words


def _told_by(runs: list[Kind], features: Callable[[Sibling], Set[object]], share: float) -> set[Sibling]:
    """Return the members with a feature that this share of the parents have, and none has twice."""
    described = {member: features(member) for run in runs for member in run}
    seen: Counter[object] = Counter()
    shared = set()
    for run in runs:
        counts = Counter(feature for member in run for feature in described[member])
        shared |= {feature for feature, count in counts.items() if count > 1}
        seen.update(counts.keys())
    telling = {feature for feature, count in seen.items() if count >= max(2, share * len(runs))} - shared
    return {member for member in described if not telling.isdisjoint(described[member])}


def _is_uniform(runs: list[Kind]) -> bool:
    members = [member for run in runs for member in run]
    if max(map(len, runs)) < MIN_UNIFORM and members[0].sketch.tag not in LIST_ITEMS:
        return False
    named = members[0].sketch.tag in LIST_ITEMS | {"p", "a"} or bool(_names(typical(members)))
    if named:
        return _share_alike(members) >= MOST
    contents = {member.sample.digests.get(holder(member.item)) for member in members}
    return _share_alike(members) >= UNIFORM_SHARE and len(contents) >= len(members) / 2


def _share_alike(members: Kind) -> float:
    """Return the share of the members that have the usual build and size."""
    usual_structure = _structure(typical(members))
    usual_size = median(member.size for member in members) + SIZE_SLACK

    def is_usual(member: Sibling) -> bool:
        is_of_the_size = usual_size / 2 <= member.size + SIZE_SLACK <= usual_size * 2
        return is_of_the_size and overlap(_structure(member.sketch), usual_structure) >= VERY_ALIKE

    return fmean(map(is_usual, members))


def typical(members: Sequence[Sibling]) -> Sketch:
    """Return the sketch that stands for all members of a kind."""
    sketches = [member.sketch for member in members]
    first = sketches[0]
    return first._replace(
        marks=_in_a_share_of([sketch.marks for sketch in sketches], TYPICAL_MARK),
        shape=_in_a_share_of([sketch.shape for sketch in sketches], TYPICAL_FEATURE),
        label=first.label if all(sketch.label == first.label for sketch in sketches) else "",
        marks_optional=not all(sketch.marks for sketch in sketches),
    )


def _in_a_share_of(sets: Sequence[frozenset[str]], share: float) -> frozenset[str]:
    counts = Counter(chain.from_iterable(sets))
    return frozenset(feature for feature, count in counts.items() if count / len(sets) >= share)
