"""Which of the texts that siblings start with are labels, and which are values that happen to recur."""

from collections import Counter, defaultdict
from collections.abc import Sequence
from itertools import islice
from typing import NamedTuple

from wrapper.extract.pairs import style_of
from wrapper.learning.samples import Sample
from wrapper.page.items import BLOCKS, HEADINGS, Item, Text, children, has_word, tag_of
from wrapper.page.labels import COLON, LABEL_TAGS, label_of, spelled_as_label
from wrapper.page.parse import Element
from wrapper.page.visible_text import first_text, text_of

NAMING_TAGS = HEADINGS | LABEL_TAGS
VALUE_CELLS = frozenset({"dd", "td"})
MOST = 0.6  # a label stands in at least this share of a place's instances; a frequent value seldom does
ONCE_EACH = 1.5  # times in one parent, on average, for a text that belongs there once
REFRAIN = 0.25  # of the items of its tag, in every parent: "more" after each title
MIN_TABLE_COLUMNS = 3  # two cells are a label and its value
MIN_TABLE_ROWS = 5
MAX_ROW_TEXTS = 12

Features = Sequence[Sequence[frozenset[str]]]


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

    def __init__(
        self, samples: Sequence[Sample], contents: Sequence[list[Item]], marks: Features, shapes: Features
    ) -> None:
        self.labels = [[label_of(item) for item in items] for items in contents]
        self.uses: dict[str, list[Use]] = defaultdict(list)
        styles: dict[tuple[str, str], list[str]] = defaultdict(list)
        for row, items in enumerate(contents):
            for index, (item, label) in enumerate(zip(items, self.labels[row])):
                if label:
                    self.uses[label].append(Use(row, items, index))
                if label or first_text(item):
                    styles[_style(item, marks[row][index])].append(label)
        self.recurring: set[str] = set()
        self.constant: set[str] = set()
        for label in self.uses:
            self._count(label, samples, contents)
        self.keyed = {label for label in self.recurring if self._is_declared(label)}
        self.keys = {label for label in self.keyed if self._stands_alone(label)}
        for members in styles.values():
            self._judge_style(members, shapes)
        self.keyed = {label for label in self.keyed if _is_row(self.uses[label][0].item)}
        self.keys = self._needed_keys() & self.keyed

    def _count(self, label: str, samples: Sequence[Sample], contents: Sequence[list[Item]]) -> None:
        uses = self.uses[label]
        rows = Counter(use.row for use in uses)
        if len(rows) < 2 or (len({samples[row] for row in rows}) < 2 and samples[0] is not samples[-1]):
            return
        in_most = len(rows) >= MOST * len(contents)
        if len(uses) <= ONCE_EACH * len(rows):
            self.recurring.add(label)
        else:
            tag = uses[0].item.tag
            peers = ((count, sum(item.tag == tag for item in contents[row])) for row, count in rows.items())
            in_most = len(rows) == len(contents) and all(
                REFRAIN * all_ <= count < all_ for count, all_ in peers
            )
        if in_most:
            self.constant.add(label)

    def _stands_alone(self, label: str) -> bool:
        item = self.uses[label][0].item
        return not (isinstance(item, Element) and len(item) > 2) and spelled_as_label(text_of(item)) == label

    def _is_declared(self, label: str) -> bool:
        """Does the markup say that this is a label? A colon inside a title doesn't."""
        use = self.uses[label][0]
        text = first_text(use.item).strip()
        if label in self.constant and (use.item.tag in NAMING_TAGS or COLON.search(text)):
            return not _is_record(use)
        if any(character.isdigit() for character in label) or use.item.tag in HEADINGS:
            return False
        inside = children(use.item)[1:2] if isinstance(use.item, Element) else []
        next_texts = [
            each.text for each in use.items[use.position + 1 :][:1] + inside if isinstance(each, Text)
        ]
        return (
            use.item.tag in NAMING_TAGS
            or text[-1] in ":："
            or any(t.lstrip()[:1] in ":：" for t in next_texts)
        )

    def _judge_style(self, members: list[str], shapes: Features) -> None:
        """Where siblings of one style mostly start with known labels, they all start with labels."""
        known = {label for label in members if label in self.keyed or label in self.constant & self.recurring}
        if len(known) < 2:
            return
        if 2 * sum(label in self.recurring for label in members) < len(members):
            if 3 * sum(label in known for label in members) < len(members):
                return
            members = [label for label in members if label in known]  # cells that alternate with their values
        if share_labels([shapes[use.row][use.position] for label in known for use in self.uses[label][:1]]):
            return
        present = [label for label in dict.fromkeys(members) if label and not _is_record(self.uses[label][0])]
        alone = {label for label in present if self._stands_alone(label)}
        self.keyed.update(
            label for label in present if label not in alone and len(self.uses[label]) <= len(self.labels)
        )
        naming = {label for label in alone & known if label in self.keys or self._names_a_value(label)}
        if len(naming) > 1:
            naming |= {label for label in alone if self._stands_like_a_key(label, naming)}
            self.keys |= naming
            self.keyed |= naming

    def _names_a_value(self, label: str) -> bool:
        followers = [use.neighbour(1) for use in self.uses[label]]
        values = {"" if follower is None else text_of(follower) for follower in followers}
        return len(values) > 1 and not values & self.constant and not self._is_listed(self.uses[label][0])

    def _is_listed(self, use: Use) -> bool:
        """Is it in a run of like words after a label, as a genre is that most of the samples have?"""
        if not isinstance(use.item, Element) or use.item.tag in BLOCKS:
            return False
        for item in filter(first_text, reversed(use.items[: use.position])):
            if not isinstance(item, Element) or style_of(item) != style_of(use.item):
                return label_of(item) in self.keys
        return False

    def _stands_like_a_key(self, label: str, keys: set[str]) -> bool:
        use = self.uses[label][0]
        before, after = use.neighbour(-1), use.neighbour(1)
        if after is None or (before is not None and label_of(before) in keys):
            return False
        return after.tag != use.item.tag and (label in self.recurring or self._is_declared(label))

    def _needed_keys(self) -> set[str]:
        """A heading names the block after it only where it takes that to tell two blocks apart."""
        following = {label: self.uses[label][0].neighbour(1) for label in self.keys}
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


def _style(item: Item, marks: frozenset[str]) -> tuple[str, str]:
    """Rows are of one style whatever their classes; words and cells only if their classes agree."""
    return tag_of(item), "" if item.tag in ("tr", "li") else min(marks, default="")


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


def _is_record(use: Use) -> bool:
    """A row that starts with a link or lies in a table with columns, though every sample may have it."""
    row = use.item
    if not isinstance(row, Element):
        return False
    start, path = first_text(row), _path_to_lead(row)
    if any(each.tag == "a" for each in path) and not any(each.tag in ("th", "dt") for each in path):
        is_label = "label" in path[0].get("class", "") or start.rstrip().endswith((":", "："))
        return not is_label or any(character.isdigit() for character in start)
    if row.tag != "tr" or len(row) < MIN_TABLE_COLUMNS:
        return False
    cells = [text for cell in row if (text := first_text(cell))]
    if len(cells) < MIN_TABLE_COLUMNS or any(COLON.search(text.strip()[-1]) for text in cells):
        return False
    if all(any(character.isdigit() for character in text) for text in cells[1:]):
        return True
    peers = [len(item) for item in use.items if isinstance(item, Element) and item.tag == "tr"]
    if peers.count(len(row)) >= max(MIN_TABLE_ROWS, 0.9 * len(peers)) and len(cells) > 4:
        return True
    table = next(row.iterancestors("table"), None)
    header = None if table is None else next(table.iter("tr"))
    return header is not None and header is not row and len(header.findall("th")) >= MIN_TABLE_COLUMNS
