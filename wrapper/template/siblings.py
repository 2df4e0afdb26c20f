"""The children of one place on every sample, sketched with the evidence that proves stable."""

from collections import Counter, defaultdict
from collections.abc import Collection, Iterator, Sequence, Set
from dataclasses import dataclass, field
from itertools import chain, islice
from typing import NamedTuple

from wrapper.majority import most
from wrapper.match.features import (
    ANY_NUMBER,
    FORM_SIGN,
    ID_SIGN,
    Sketch,
    is_text_feature,
    keys_before,
    marks_of,
    names_in,
    shape_of,
    structure_in,
)
from wrapper.page.items import BLOCKS, HEADINGS, Item, tag_of
from wrapper.page.labels import LABEL_TAGS, label_of, spelled_as_label
from wrapper.page.trees import Element
from wrapper.page.visible_text import first_text, text_of
from wrapper.similarity import overlap
from wrapper.template.samples import RowMark, Sample

MOST = 0.6  # a label stands in at least this share of a place's instances; a frequent value seldom does
ONCE_EACH = 1.5  # times in one parent, on average, for a text that belongs there once
REFRAIN = 0.25  # of the items of its tag, in every parent: "more" after each title
LIKE_A_ROW = 0.7  # the overlap of what lies inside, for a sibling with no class where no list was found
JUDGED_USES = 10  # of a text; further rows only repeat what these show
NO_KIND = -1  # of a sibling that is only a separator


class Instance(NamedTuple):
    """One occurrence of a place."""

    sample: Sample
    item: Item


@dataclass(eq=False)
class Sibling:
    sample: Sample
    item: Item
    sketch: Sketch
    is_key: bool = False
    listed: object = None  # stands for the list of which it is known to be a row
    opens_row: bool = False  # it is known to be the first of the siblings that make a row
    kind: int = NO_KIND
    size: int = field(init=False)  # elements inside
    width: int = field(init=False)  # cells, if it is a table's row

    def __post_init__(self) -> None:
        self.size = self.sample.sizes[self.item] if isinstance(self.item, Element) else 0
        self.width = len(self.item) if isinstance(self.item, Element) and self.item.tag == "tr" else 0

    @property
    def has_content(self) -> bool:
        return self.sketch.tag == "img" or "img" in self.sketch.shape or bool(first_text(self.item))

    def set_listed(self, within: object = True) -> None:
        self.listed, self.is_key = within, False
        self.sketch = self.sketch._replace(label="", keyed=False, after="")


def sketch_siblings(parents: Sequence[Instance], contents: Sequence[list[Item]]) -> list[list[Sibling]]:
    """Return the children of each parent, sketched with the marks, shapes and labels that recur."""
    samples = [parent.sample for parent in parents]
    marks = [list(map(marks_of, items)) for items in contents]
    shapes = [list(map(shape_of, items)) for items in contents]
    labels = [list(map(label_of, items)) for items in contents]
    kept_marks = _recurring(samples, marks) | _names_among(marks)
    kept_features = _recurring(samples, shapes)

    uses: dict[str, list[_Use]] = defaultdict(list)
    for parent, items in enumerate(contents):
        for position, label in enumerate(labels[parent]):
            if label:
                uses[label].append(_Use(parent, samples[parent], items, position))
    constant = {label for label in uses if _is_constant(uses[label], samples, contents)}
    keyed = {label for label in uses if _is_keyed(uses[label], label in constant)}
    keys = _keys({label: uses[label][0] for label in keyed})

    interned: dict[Sketch, Sketch] = {}  # equal sketches become one object, which is quicker to compare
    rows = []
    for parent, (sample, items) in enumerate(zip(samples, contents)):
        afters = keys_before(items, labels[parent], keys)
        siblings = []
        for position, item in enumerate(items):
            label, after = labels[parent][position], afters[position]
            if after or not (label in constant or label in keyed):
                label = ""
            stable_marks = marks[parent][position] & kept_marks
            shape = frozenset(shapes[parent][position] & kept_features)
            sketch = Sketch(tag_of(item), stable_marks, label, label in keyed, after, shape, not stable_marks)
            siblings.append(Sibling(sample, item, interned.setdefault(sketch, sketch), is_key=label in keys))
        rows.append(siblings)
    return rows


class _Use(NamedTuple):
    """A sibling that starts with a certain text."""

    parent: int
    sample: Sample
    siblings: list[Item]
    position: int

    @property
    def item(self) -> Item:
        return self.siblings[self.position]


def _is_constant(uses: Sequence[_Use], samples: Sequence[Sample], contents: Sequence[list[Item]]) -> bool:
    """Return whether most parents have the text once, or all have it again and again."""
    counts = Counter(use.parent for use in uses)
    has_several_samples = samples[0] is not samples[-1]
    if len(counts) < 2 or (has_several_samples and len({use.sample for use in uses}) < 2):
        return False
    if len(uses) <= ONCE_EACH * len(counts):
        return len(counts) >= MOST * len(contents)
    if len(counts) < len(contents):
        return False
    tag = uses[0].item.tag
    for parent, count in counts.items():
        with_its_tag = [item.tag for item in contents[parent]].count(tag)
        if not REFRAIN * with_its_tag <= count < with_its_tag:
            return False
    return True


def _is_keyed(uses: Sequence[_Use], is_constant: bool) -> bool:
    """Return whether the text tells its sibling from the others, as a constant heading or a label."""
    if len(uses) > ONCE_EACH * len({use.parent for use in uses}):
        return False
    judged = uses[:JUDGED_USES]
    if any(use.sample.starts_with_a_cell(use.item) for use in judged):
        return False
    if is_constant and judged[0].item.tag in HEADINGS | LABEL_TAGS:
        return True
    pairs = [use.sample.pair_filling(use.item) for use in judged]
    return most(pair and (pair.is_set_off or is_constant) for pair in pairs)


def _keys(keyed: dict[str, _Use]) -> set[str]:
    """Return the labels that stand alone and name the next sibling, where that needs a name."""
    following = {}
    for label, use in keyed.items():
        if spelled_as_label(text_of(use.item)) == label:
            later = islice(use.siblings, use.position + 1, None)
            following[label] = next(filter(first_text, later), None)
    tags = Counter(value.tag for value in following.values() if value is not None)

    def needs_a_name(label: str, value: Item | None) -> bool:
        if value is None or value.tag in ("dd", "td"):
            return True
        is_like_other_values = value.tag not in HEADINGS and tags[value.tag] > 1
        is_on_its_line = BLOCKS.isdisjoint((value.tag, keyed[label].item.tag))
        return is_like_other_values or is_on_its_line

    return {label for label, value in following.items() if needs_a_name(label, value)}


def mark_found_rows(parents: Sequence[list[Sibling]], in_a_row: bool) -> None:
    """Mark what the finder of lists takes for rows, and its like in parents where it found none."""
    siblings = list(chain.from_iterable(parents))
    if any(sibling.listed for sibling in siblings):
        return  # the examples have spoken
    found: dict[RowMark, list[Sibling]] = defaultdict(list)
    for sibling in siblings:
        mark = sibling.sample.row_mark(sibling.item)
        if mark and not mark.breaks and not (in_a_row and mark.spans_siblings):
            found[mark].append(sibling)
    for mark, rows in found.items():
        if len(rows) < 2:
            continue
        for sibling in _with_their_like(parents, rows):
            sibling.set_listed(mark)
            sibling.opens_row = mark.spans_siblings


def _with_their_like(parents: Sequence[list[Sibling]], rows: Sequence[Sibling]) -> Iterator[Sibling]:
    known = set(rows)
    structures: dict[tuple[str, frozenset[str]], set[frozenset[str]]] = defaultdict(set)
    for row in rows:
        structures[row.sketch.tag, names_in(row.sketch.marks)].add(structure_in(row.sketch.shape))

    def is_alike(sibling: Sibling) -> bool:
        tag, names = sibling.sketch.tag, names_in(sibling.sketch.marks)
        if (tag, names) not in structures:
            return False
        if names:
            return True
        structure = structure_in(sibling.sketch.shape)
        return any(overlap(structure, other) >= LIKE_A_ROW for other in structures[tag, names])

    for siblings in parents:
        found_here = [sibling for sibling in siblings if sibling in known]
        yield from found_here or filter(is_alike, siblings)


def mark_listed(parents: Sequence[list[Sibling]], listed: Collection[Item]) -> None:
    """Known rows, and the siblings that are marked up as they are, lose what would tell them apart."""
    if not listed:
        return
    siblings = list(chain.from_iterable(parents))
    styles = {(sibling.sketch.tag, sibling.sketch.marks) for sibling in siblings if sibling.item in listed}
    for sibling in siblings:
        if (sibling.sketch.tag, sibling.sketch.marks) in styles:
            sibling.set_listed((sibling.sketch.tag, names_in(sibling.sketch.marks)))


def _recurring(samples: Sequence[Sample], features: Sequence[Sequence[Set[str]]]) -> set[str]:
    """Return the features that don't occur just once, as data does. A text must be on two pages."""
    counts: Counter[str] = Counter()
    on_page: dict[Sample, set[str]] = defaultdict(set)
    for sample, row in zip(samples, features):
        for of_item in row:
            counts.update(of_item)
            on_page[sample] |= of_item
    pages_with = Counter(chain.from_iterable(on_page.values()))

    def recurs(feature: str) -> bool:
        if is_text_feature(feature):
            return pages_with[feature] > 1
        return counts[feature] > 1 or feature.startswith(FORM_SIGN)

    return set(filter(recurs, counts))


def _names_among(marks: Sequence[Sequence[Set[str]]]) -> set[str]:
    """Return the marks that are names even if only one page has them: classes and roles without digits."""
    every_mark = {mark for row in marks for of_item in row for mark in of_item}
    without_digits = (
        mark for mark in every_mark if ANY_NUMBER not in mark and not any(map(str.isdigit, mark))
    )
    return {mark for mark in without_digits if not mark.startswith((ID_SIGN, "title="))}
