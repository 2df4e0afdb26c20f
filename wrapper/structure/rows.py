"""The one finder of lists. Every run of like parts is scored by how likely it is just the rows of the main
list.

>>> from wrapper.page.parse import Page, parse
>>> cards = "".join(f"<li><a href=/{n}>Stool no. {n}</a> <b>£{n}0</b> <i>Oak</i></li>" for n in range(5))
>>> page = parse(Page(f"<nav><a href=/>Home</a> <a href=/x>Help</a></nav><h1>Stools</h1><ul>{cards}</ul>"))
>>> [row.tag for row in find_lists(Outline(page))[0].items]
['li', 'li', 'li', 'li', 'li']
"""

from collections import defaultdict
from collections.abc import Collection
from itertools import islice

from wrapper.page.items import HEADINGS, Item, Run, holder
from wrapper.page.labels import MAX_LABEL_CHARS
from wrapper.page.reading_order import texts_beside
from wrapper.structure.outline import Box, Outline
from wrapper.structure.row_features import row_features
from wrapper.structure.row_proposals import Proposer, Rows, kind_of
from wrapper.structure.sections import OTHER_PAGES
from wrapper.structure.trees import fitted

MIN_LIST_LIKELIHOOD = 0.2  # several proposals for one list share its likelihood
SURELY_MAIN = 0.8  # a list as likely as this is read as one, though it may look like pairs or prose
MAX_HEADING_DISTANCE = 4  # texts between a group's heading and its first row
MIN_CELLS = 3  # two texts may be a label and its value
SAME_ROWS = 0.85  # a header or an advert may have been taken for a row


def _scored(outline: Outline) -> list[Rows]:
    proposer = Proposer(outline)
    proposals = proposer.proposals()
    features = row_features(proposer, proposals)
    for each, own, likelihood in zip(proposals, features, fitted("rows").likelihoods(features)):
        each.likelihood = likelihood
        each.has_cells = own["texts"] >= MIN_CELLS
        each.is_uniform = each.has_cells and bool(own["is_named"]) and own["least_alike"] == own["kinds"] == 1
    return sorted(proposals, key=lambda each: -each.likelihood)


def find_lists(outline: Outline, least: float = MIN_LIST_LIKELIHOOD) -> list[Rows]:
    """The likeliest first. No two share a text. Uniform rows are a list, though not the main one."""
    found: list[Rows] = []
    taken: set[int] = set()
    for each in outline.view(_scored):
        if each.likelihood < least and not each.is_uniform:
            continue
        if taken.isdisjoint(own := [at for row in each.rows for at in range(row.start, row.end)]):
            found.append(each)
            taken.update(own)
    return found


def outermost_boxes(found: Rows) -> list[Box]:
    """Return the box of each row or, if every row has a wrapper that holds nothing else, the wrappers."""
    boxes = [row.box for row in found.rows]
    while all(box.parent and box.parent.size == box.size for box in boxes):
        boxes = [box.parent for box in boxes if box.parent]
    return boxes


def all_rows(outline: Outline, found: Rows) -> list[Item]:
    """Return the list's rows, with those that lie past the texts which the outline holds."""
    last = found.rows[-1]
    if not outline.is_cut or last.end < len(outline.stretches) or isinstance(last.item, Run):
        return found.items
    later = (outline.boxes.get(sibling) for sibling in last.box.element.itersiblings())
    return found.items + [box.element for box in later if box and kind_of(box) == kind_of(last.box)]


def list_with(outline: Outline, rows: Collection[Item]) -> Rows | None:
    """The likeliest list that has nearly all of these among its rows."""
    starts = {outline.start_of(row) for row in rows} - {-1}
    ends = {inside[-1] + 1 for row in rows if (inside := outline.inside(row))}
    for each in outline.view(_scored) if starts else ():
        same = sum(
            row.start in starts and (row.end in ends or isinstance(row.item, Run)) for row in each.rows
        )
        if same >= SAME_ROWS * len(starts):
            return each
    return None


def group_headings(outline: Outline, found: Rows) -> list[Box]:
    """One heading of each kind that stands between the list's rows and before them, the outermost first."""
    headings: dict[tuple[str, str], list[Box]] = defaultdict(list)
    ends = [max(0, found.rows[0].start - MAX_HEADING_DISTANCE), *(row.end for row in found.rows)]
    for end, row in zip(ends, found.rows):
        for each in outline.stretches[max(end, row.start - MAX_HEADING_DISTANCE) : row.start]:
            box = each.box
            while box.parent and box.parent.size == box.size and box.tag not in HEADINGS:
                box = box.parent
            if box.size == 1 and not box.is_in("hidden") and (box.heading or not each.box.is_in("link")):
                headings[kind_of(box)].append(box)
    return [
        boxes[0]
        for (tag, name), boxes in headings.items()
        if boxes[0].start < found.rows[0].start
        and (tag in HEADINGS or (name and (tag, name) != kind_of(found.rows[0].box)))
        and len({outline.stretches[box.start].text for box in boxes}) > 1
        and len(boxes) < len(found.rows)
    ]


def is_about_other_pages(row: Item) -> bool:
    """Is the nearest heading before it one such as "You may also like"?"""
    for text, _ in islice(texts_beside(row, backwards=True), MAX_HEADING_DISTANCE):
        around = {each.tag for each in (holder(text), *islice(holder(text).iterancestors(), 2))}
        if not around.isdisjoint(HEADINGS) or (OTHER_PAGES.search(text.text) and "a" not in around):
            return (
                "h1" not in around
                and len(text.text.strip()) <= MAX_LABEL_CHARS
                and bool(OTHER_PAGES.search(text.text))
            )
    return False
