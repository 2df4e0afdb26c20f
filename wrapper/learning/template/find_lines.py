"""Knowing a list whose rows have no element of their own, and are ended by line breaks."""

from collections import Counter
from collections.abc import Sequence

from wrapper.page.items import LINE, Item, Run, join_lines
from wrapper.page.labels import COLON, label_of
from wrapper.page.parse import Element
from wrapper.page.visible_text import first_text, text_of

MIN_LINES = 3
REGULAR = 0.75  # of the lines, that have the usual markup; in prose, a link or an emphasis comes and goes
MAX_LABEL_START = 30  # characters before the colon of a line that is a labelled value


def breaks_between_rows(contents: Sequence[list[Item]]) -> int:
    """How many <br> in a row end a record: 1 or 2. 0 if the lines are no records."""
    if max(sum(item.tag == "br" for item in items) for items in contents) < MIN_LINES - 1:
        return 0
    for breaks in (2, 1):
        lines = [
            [each for each in join_lines(items, breaks) if isinstance(each, Run) and each.tag == LINE]
            for items in contents
        ]
        if max(map(len, lines)) >= MIN_LINES and _are_records(lines):
            return breaks
    return 0


def _are_records(parents: Sequence[list[Run]]) -> bool:
    lines = [line for own in parents for line in own]
    worded = [[item for item in line.items if first_text(item)] for line in lines]
    tags = Counter(
        tag for items in worded for tag in {item.tag for item in items if isinstance(item, Element)}
    )
    has_cells = sum(len(items) > 1 for items in worded) >= REGULAR * len(lines)
    if not has_cells or max(tags.values(), default=0) < REGULAR * len(lines):
        return False
    spread = Counter(label for own in parents for label in set(map(label_of, own)) if label)
    labelled = [
        bool(COLON.search(text_of(line)[:MAX_LABEL_START]))
        or spread[label_of(line)] >= max(2, len(parents) / 2)
        for line in lines
    ]
    return 2 * sum(labelled) < len(lines)
