"""What the texts that siblings start with do in alignment. The finder of pairs says which are labels."""

from collections import Counter, defaultdict
from collections.abc import Sequence
from itertools import islice
from typing import NamedTuple

from wrapper.learning.samples import Sample
from wrapper.page.items import BLOCKS, HEADINGS, Item, has_word
from wrapper.page.labels import LABEL_TAGS, label_of, spelled_as_label
from wrapper.page.trees import Element
from wrapper.page.visible_text import first_text, text_of

NAMING_TAGS = HEADINGS | LABEL_TAGS
VALUE_CELLS = frozenset({"dd", "td"})
MOST = 0.6  # a label stands in at least this share of a place's instances; a frequent value seldom does
ONCE_EACH = 1.5  # times in one parent, on average, for a text that belongs there once
REFRAIN = 0.25  # of the items of its tag, in every parent: "more" after each title
MAX_ROW_TEXTS = 12
JUDGED_USES = 10


class Use(NamedTuple):
    """A sibling that starts with a label."""

    row: int
    items: list[Item]
    position: int

    @property
    def item(self) -> Item:
        return self.items[self.position]

    def neighbour(self, step: int) -> Item | None:
        """The nearest sibling with text, after it (1) or before it (-1)."""
        others = range(self.position + step, len(self.items) if step > 0 else -1, step)
        return next((self.items[other] for other in others if first_text(self.items[other])), None)


class Labels:
    """`constant` texts are evidence; `keyed` ones identify their item; `keys` name the items after them."""

    def __init__(self, samples: Sequence[Sample], contents: Sequence[list[Item]]) -> None:
        self.labels = [[label_of(item) for item in items] for items in contents]
        self.uses: dict[str, list[Use]] = defaultdict(list)
        for row, items in enumerate(contents):
            for index, label in enumerate(self.labels[row]):
                if label:
                    self.uses[label].append(Use(row, items, index))
        self.constant = {label for label in self.uses if self._is_constant(label, samples, contents)}
        self.keyed = {label for label in self.uses if self._identifies(label, samples)}
        self.keys = self._needed_keys({label for label in self.keyed if self._stands_alone(label)})

    def _is_constant(self, label: str, samples: Sequence[Sample], contents: Sequence[list[Item]]) -> bool:
        uses = self.uses[label]
        rows = Counter(use.row for use in uses)
        if len(rows) < 2 or (len({samples[row] for row in rows}) < 2 and samples[0] is not samples[-1]):
            return False
        if len(uses) <= ONCE_EACH * len(rows):
            return len(rows) >= MOST * len(contents)
        tag = uses[0].item.tag
        peers = ((count, sum(item.tag == tag for item in contents[row])) for row, count in rows.items())
        return len(rows) == len(contents) and all(REFRAIN * all_ <= count < all_ for count, all_ in peers)

    def _identifies(self, label: str, samples: Sequence[Sample]) -> bool:
        """Is it the label of a row, or a constant heading, that a parent has once?"""
        uses = self.uses[label]
        if len(uses) > ONCE_EACH * len({use.row for use in uses}):
            return False
        if any(samples[use.row].starts_with_a_cell(use.item) for use in uses[:JUDGED_USES]):
            return False
        is_heading = label in self.constant and uses[0].item.tag in NAMING_TAGS
        pairs = filter(None, (samples[use.row].pair_starting(use.item) for use in uses[:JUDGED_USES]))
        found = sum(pair.is_set_off or label in self.constant for pair in pairs)
        return (is_heading or 2 * found > len(uses[:JUDGED_USES])) and _is_row(uses[0].item)

    def _stands_alone(self, label: str) -> bool:
        item = self.uses[label][0].item
        return not (isinstance(item, Element) and len(item) > 2) and spelled_as_label(text_of(item)) == label

    def _needed_keys(self, keys: set[str]) -> set[str]:
        """A heading names the block after it only where it takes that to tell two blocks apart."""
        following = {label: self.uses[label][0].neighbour(1) for label in keys}
        tags = Counter(item.tag for item in following.values() if item is not None)
        return {
            label
            for label, item in following.items()
            if item is None
            or item.tag in VALUE_CELLS
            or (item.tag not in HEADINGS and tags[item.tag] > 1)
            or BLOCKS.isdisjoint((item.tag, self.uses[label][0].item.tag))
        }


def share_labels(shapes: Sequence[frozenset[str]]) -> bool:
    """Blocks that hold the same labels are records, whatever heading each has."""
    common = frozenset.intersection(*shapes)
    texts = sum(feature[0] == '"' for feature in common)
    return texts > 1 and all(len(common) >= MOST * len(shape) for shape in shapes)


def _path_to_lead(row: Element) -> list[Element]:
    """From the element with the first text up to the row."""
    start = first_text(row)
    lead = next((inner for inner in row.iter() if inner.text == start), row)
    path = [lead, *lead.iterancestors()]
    return path[: path.index(row) + 1]


def _is_row(item: Item) -> bool:
    """A label identifies its row or section. A larger block only happens to start with it."""
    if not isinstance(item, Element):
        return True
    path = _path_to_lead(item)
    if item.tag in ("head", "body", "table", "ul", "dl") or any(
        each.tag in ("tr", "li", "dl") for each in path[:-1]
    ):
        return False
    if any(each.tag in NAMING_TAGS for each in path[-3:]) or item.tag in ("tr", "li"):
        return True
    texts = list(islice(filter(has_word, item.itertext()), MAX_ROW_TEXTS + 1))
    return len(texts) <= MAX_ROW_TEXTS and not any(text.rstrip().endswith((":", "：")) for text in texts[1:])
