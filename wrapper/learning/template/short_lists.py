"""Knowing a short list by the build of its rows.

With a few rows a page, an author or a "Sold out" that recurs looks like the mark of a fixed place.
"""

from collections import Counter, defaultdict
from collections.abc import Iterator, Sequence
from itertools import combinations

from wrapper.learning.template.siblings import Sibling
from wrapper.page.items import has_word
from wrapper.page.labels import COLON, label_of
from wrapper.page.parse import Element
from wrapper.page.visible_text import first_text

MAX_ROWS = 6  # a longer list is told by its length
MIN_CELLS = 3  # two texts may be a label and its value
MAX_ROW_ELEMENTS = 40  # larger blocks are hardly ever built just alike, and cost time

Style = tuple[object, frozenset[str]]  # a tag and its classes


def mark_short_lists(parents: Sequence[list[Sibling]]) -> None:
    if any(each.listed for siblings in parents for each in siblings):
        return  # the examples have spoken
    for runs in _runs_of_one_build(parents):
        lengths = set(map(len, runs))
        if len(lengths) > 1 and max(lengths) <= MAX_ROWS and not _are_labelled(runs):
            for row in (row for run in runs for row in run):
                row.set_listed(runs[0][0])


def _runs_of_one_build(parents: Sequence[list[Sibling]]) -> Iterator[list[list[Sibling]]]:
    """Only where no other sibling shares a class with them: they may be a few rows of a long list."""
    styles: dict[Style, dict[int, list[Sibling]]] = defaultdict(lambda: defaultdict(list))
    for number, siblings in enumerate(parents):
        for each in siblings:
            if isinstance(each.item, Element) and each.size and each.item.find("th") is None:
                styles[each.item.tag, frozenset(each.item.get("class", "").split())][number].append(each)
    uses = Counter((tag, name) for tag, names in styles for name in names)
    for (tag, names), runs in styles.items():
        rows = [row for run in runs.values() for row in run]
        if len(rows) == len(runs) or any(uses[tag, name] > 1 for name in names):
            continue
        if all(row.size <= MAX_ROW_ELEMENTS for row in rows):
            builds = set(map(_build, rows))
            if len(builds) == 1 and None not in builds:
                yield list(runs.values())


def _build(row: Sibling) -> object:
    item = row.item
    if not isinstance(item, Element) or sum(1 for text in item.itertext() if has_word(text)) < MIN_CELLS:
        return None
    return tuple((each.tag, each.get("class")) for each in item.iterdescendants())


def _are_labelled(runs: Sequence[list[Sibling]]) -> bool:
    """Labels come once in a parent and keep their order, and some are on every page or have a colon."""
    leads = [[label_of(row.item) for row in run] for run in runs]
    orders = {pair for run in leads for pair in combinations(filter(None, run), 2)}
    if any(pair[::-1] in orders for pair in orders):
        return False
    seen = Counter(label for run in leads for label in run if label)
    return len(runs) in seen.values() or any(COLON.search(first_text(run[0].item)) for run in runs)
