"""The children of one place on every sample, sketched with the evidence that proves stable."""

from collections import Counter, defaultdict
from collections.abc import Iterable, Sequence
from dataclasses import dataclass
from typing import NamedTuple

from wrapper.extraction.evidence import (
    COLON,
    MAX_LABEL_CHARS,
    Sketch,
    keys_before,
    label_of,
    marks_of,
    shape_of,
)
from wrapper.learning.samples import Sample
from wrapper.page.document import Element
from wrapper.page.items import BLOCKS, HEADINGS, MARK, STYLING, TEXT, Item, Text, children, tag_of
from wrapper.page.text import first_text, text_of

LABEL_TAGS = HEADINGS | {"dt", "th", "label", "legend"}
PHRASE_TAGS = STYLING | {"a", "span", "code", "sup", "sub", "abbr", "q", "cite", "ruby", "kbd", "var", "s"}
MOST = 0.6  # a label stands in at least this share of a place's instances; a frequent value seldom does
REGULAR = 0.8  # markup that is this regular is structure; below it, emphasis
MIN_TABLE_COLUMNS = 3  # two cells are a label and its value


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
    kind: int = -1


def running_text_tags(lines: Sequence[list[Item]]) -> list[str]:
    """The inline tags that come and go inside sentences, as links and search highlights do."""
    seen: Counter[str] = Counter()
    flanked: Counter[str] = Counter()
    patterns: dict[str, Counter[tuple[str, ...]]] = defaultdict(Counter)
    texts = Counter(text_of(item) for line in lines for item in line if item.tag == TEXT)
    for items in lines:
        for line in _lines(items):
            tags = tuple(tag_of(item) for item in line)
            for index, tag in enumerate(tags):
                if tag not in PHRASE_TAGS:
                    continue
                seen[tag] += 1
                beside = [item for item in line[max(0, index - 1) : index + 2] if item.tag == TEXT]
                free = [text for text in map(text_of, beside) if texts[text] == 1 or len(text) > MAX_LABEL_CHARS]
                if any(text[:1] in ":：" or text[-1:] in ":：" for text in [text_of(line[index]), *free]):
                    continue
                sentence = len(free) == 2 or any(len(text) > MAX_LABEL_CHARS for text in free)
                flanked[tag] += sentence or (bool(free) and tag in STYLING and not line[index].get("class"))
            if TEXT in tags:
                for tag in PHRASE_TAGS:
                    if tag in tags or tag in STYLING:
                        patterns[tag][tags] += 1
    for tag in seen.keys() - STYLING:  # a line of plain text is the pattern that lacks the tag
        patterns[tag][TEXT,] += sum(1 for items in lines if [item.tag for item in items] == [TEXT])
    running = [
        tag
        for tag, count in seen.items()
        if flanked[tag] * 3 >= count
        and (max(patterns[tag].values()) < REGULAR * patterns[tag].total() or patterns[tag].total() == 1)
    ]
    if running:  # emphasis comes in any tag
        running += [tag for tag in ("b", "strong", "em", "i", "mark") if not seen[tag]]
    return sorted(running)


def _lines(items: list[Item]) -> Iterable[list[Item]]:
    line: list[Item] = []
    for item in items:
        if item.tag in BLOCKS:
            yield line
            line = []
        elif item.tag != MARK:
            line.append(item)
    yield line


def sketch_siblings(parents: Sequence[Instance], contents: Sequence[list[Item]]) -> list[list[Sibling]]:
    samples = [parent.sample for parent in parents]
    marks = _recurring(samples, [[marks_of(item) for item in items] for items in contents], across=False)
    shapes = _recurring(samples, [[shape_of(item) for item in items] for items in contents], across=True)
    labels = [[label_of(item) for item in items] for items in contents]
    constant, keyed, keys = _judge_labels(samples, contents, labels, marks, shapes)
    interned: dict[Sketch, Sketch] = {}
    rows = []
    for row, (sample, items) in enumerate(zip(samples, contents)):
        afters = keys_before(items, labels[row], keys)
        siblings = []
        for item, label, after, own, shape in zip(items, labels[row], afters, marks[row], shapes[row]):
            label = label if not after and (label in constant or label in keyed) else ""
            sketch = Sketch(tag_of(item), own, label, label in keyed, after, shape, not own)
            siblings.append(Sibling(sample, item, interned.setdefault(sketch, sketch), label in keys))
        rows.append(siblings)
    return rows


def _recurring(
    samples: Sequence[Sample], features: Sequence[Sequence[set[str] | frozenset[str]]], across: bool
) -> list[list[frozenset[str]]]:
    """Drop what occurs once, as data does. With `across`, a text must also be on two pages."""
    counts: Counter[str] = Counter()
    pages: dict[Sample, set[str]] = defaultdict(set)
    for sample, row in zip(samples, features):
        for each in row:
            counts.update(each)
            pages[sample] |= each
    spread = Counter(feature for each in pages.values() for feature in each)
    kept = {f for f, count in counts.items() if (spread[f] > 1 if f[0] == '"' else count > 1 or f[0] == "~")}
    if not across:  # a class without digits is a name, though only one page has it
        kept |= {f for f in counts if f[0] != "#" and not any(c.isdigit() or c == "*" for c in f)}
    return [[frozenset(each & kept) for each in row] for row in features]


def _judge_labels(
    samples: Sequence[Sample],
    contents: Sequence[list[Item]],
    labels: Sequence[list[str]],
    marks: Sequence[list[frozenset[str]]],
    shapes: Sequence[list[frozenset[str]]],
) -> tuple[set[str], set[str], set[str]]:
    """Leading texts that are constant; those that identify their item; those that are a key by themselves."""
    uses: dict[str, list[tuple[int, int]]] = defaultdict(list)
    styles: dict[tuple[str, str], list[str]] = defaultdict(list)
    for row, items in enumerate(contents):
        for index, (item, label) in enumerate(zip(items, labels[row])):
            if label:
                uses[label].append((row, index))
            if label or first_text(item):
                styles[_style(item, marks[row][index])].append(label)
    recurring, constant = set(), set()
    page_count = len(set(samples))
    for label, places in uses.items():
        rows = {row for row, _ in places}
        if len(places) <= 1.5 * len(rows) and len({samples[row] for row in rows}) >= min(2, page_count):
            if len(rows) > 1:
                recurring.add(label)
            if len(rows) >= max(2, MOST * len(contents)):
                constant.add(label)

    def at(label: str) -> tuple[list[Item], int]:
        row, index = uses[label][0]
        return contents[row], index

    def labels_a_value(label: str) -> bool:
        values = {_following_text(contents[row], index) for row, index in uses[label]}
        return len(values) > 1 and not values & constant

    keyed, keys = set(), set()
    for label, places in uses.items():
        items, index = at(label)
        alone = _is_only(items[index], label)
        if label in recurring and _is_declared(items, index) and (label in constant or not _is_heading(items[index])):
            keyed.add(label)
            if alone:
                keys.add(label)
    for members in styles.values():
        known = {label for label in members if label in constant or label in keyed}
        if len(known) < 2 or 2 * sum(label in recurring for label in members) < len(members):
            # Neighbouring cells of one style may still alternate as label and value.
            if len(known) < 2 or 3 * sum(label in constant for label in members) < len(members):
                continue
            members = [label for label in members if label in known]
        if share_labels([shapes[row][index] for label in known for row, index in uses[label][:1]]):
            continue
        present = [label for label in dict.fromkeys(members) if label and not _is_table_row(*at(label))]
        alone = {label for label in present if _is_only(at(label)[0][at(label)[1]], label)}
        keyed.update(label for label in present if label not in alone and len(uses[label]) <= len(contents))
        naming = {label for label in alone & known if label in keys or labels_a_value(label)}
        if len(naming) > 1:
            naming |= {label for label in alone if not _follows(*at(label), labels[uses[label][0][0]], known)
                       and (label in recurring or _is_declared(*at(label)))
                       and _following_tag(*at(label)) != at(label)[0][at(label)[1]].tag}
            keys |= naming
    return constant, keyed | keys, keys


def share_labels(shapes: Sequence[frozenset[str]]) -> bool:
    """Blocks that hold the same labels are records, whatever heading each has."""
    common = frozenset.intersection(*shapes)
    texts = sum(feature[0] == '"' for feature in common)
    return texts > 1 and all(len(common) >= MOST * len(shape) for shape in shapes)


def _style(item: Item, marks: frozenset[str]) -> tuple[str, str]:
    """Rows are of one style whatever their classes; words and cells only if their classes agree."""
    return tag_of(item), "" if item.tag in ("tr", "li") else min(marks, default="")


def _is_only(item: Item, label: str) -> bool:
    if isinstance(item, Element) and len(item) > 2:
        return False
    return text_of(item).rstrip(" :：") == label


def _is_heading(item: Item) -> bool:
    return item.tag in HEADINGS or not COLON.search(first_text(item))


def _is_declared(items: list[Item], index: int) -> bool:
    """Does the markup say that the item starts with a label?"""
    item = items[index]
    if item.tag in LABEL_TAGS or COLON.search(first_text(item)):
        return True
    after = items[index + 1 : index + 2] + (children(item)[1:2] if isinstance(item, Element) else [])
    return any(isinstance(other, Text) and other.text.lstrip()[:1] in ":：" for other in after)


def _following(items: list[Item], index: int) -> Item | None:
    return next((items[later] for later in range(index + 1, len(items)) if first_text(items[later])), None)


def _following_text(items: list[Item], index: int) -> str:
    following = _following(items, index)
    return "" if following is None else text_of(following)


def _following_tag(items: list[Item], index: int) -> str:
    following = _following(items, index)
    return tag_of(items[index] if following is None else following)


def _follows(items: list[Item], index: int, labels: list[str], known: set[str]) -> bool:
    before = next((earlier for earlier in reversed(range(index)) if first_text(items[earlier])), None)
    return before is not None and labels[before] in known and _is_only(items[before], labels[before])


def _is_table_row(items: list[Item], index: int) -> bool:
    """A row of a table with columns is a record, though its first cell is the same on every page."""
    row = items[index]
    if not isinstance(row, Element) or row.tag != "tr" or len(row) < MIN_TABLE_COLUMNS:
        return False
    cells = [text for cell in row if (text := first_text(cell))]
    numbers = sum(any(c.isdigit() for c in text) for text in cells[1:])
    if len(cells) >= MIN_TABLE_COLUMNS and numbers == len(cells) - 1:
        return True
    table = next(row.iterancestors("table"), None)
    header = None if table is None else next(table.iter("tr"))
    return header is not None and header is not row and len(header.findall("th")) >= MIN_TABLE_COLUMNS
