"""The finder of lists. Every run of like parts is scored by how likely it is just the main list's rows.

>>> from wrapper.page.parse import Page, parse
>>> cards = "".join(f"<li><a href=/{n}>Stool no. {n}</a> <b>£{n}0</b> <i>Oak</i></li>" for n in range(5))
>>> page = parse(Page(f"<nav><a href=/>Home</a> <a href=/x>Help</a></nav><h1>Stools</h1><ul>{cards}</ul>"))
>>> [row.tag for row in find_lists(Outline(page))[0].items]
['li', 'li', 'li', 'li', 'li']
"""

from collections import defaultdict
from collections.abc import Collection, Iterator
from itertools import islice

from wrapper.page.items import HEADINGS, Item, Run, holder
from wrapper.page.labels import MAX_LABEL_CHARS
from wrapper.page.parse import Document
from wrapper.page.reading_order import texts_beside
from wrapper.structure.outline import Box, Outline, outline_of
from wrapper.structure.row_features import row_features
from wrapper.structure.row_proposals import Proposer, Rows, kind_of
from wrapper.structure.sections import OTHER_PAGES
from wrapper.structure.trees import fitted

MIN_LIST_LIKELIHOOD = 0.2  # several proposals for one list share its likelihood
ANY_LIST = 0.03  # enough where the user has said that the page is a listing
SURELY_MAIN = 0.8  # a list as likely as this is read as one, though it may look like pairs or prose
MAX_HEADING_DISTANCE = 4  # texts between a group's heading and its first row
MIN_CELLS = 3  # two texts may be a label and its value
SAME_ROWS = 0.85  # a header or an advert may have been taken for a row


def _scored(outline: Outline) -> list[Rows]:
    proposer = Proposer(outline)
    proposals = proposer.proposals()
    all_features = row_features(proposer, proposals)
    likelihoods = fitted("rows").likelihoods(all_features)
    for proposal, features, likelihood in zip(proposals, all_features, likelihoods):
        proposal.likelihood = likelihood
        proposal.has_cells = features["texts"] >= MIN_CELLS
        are_built_the_same = features["least_alike"] == 1 and features["kinds"] == 1
        proposal.is_uniform = proposal.has_cells and bool(features["is_named"]) and are_built_the_same
    return sorted(proposals, key=lambda proposal: -proposal.likelihood)


def find_lists(outline: Outline, least: float = MIN_LIST_LIKELIHOOD) -> list[Rows]:
    """Return the lists, the likeliest first. No two share a text. Uniform rows are always a list."""
    found: list[Rows] = []
    taken: set[int] = set()
    for proposal in outline.view(_scored):
        if proposal.likelihood < least and not proposal.is_uniform:
            continue
        stretches = [position for row in proposal.rows for position in range(row.start, row.end)]
        if taken.isdisjoint(stretches):
            found.append(proposal)
            taken.update(stretches)
    return found


def main_list_of(document: Document) -> Rows | None:
    """Return the likeliest list of a page that is known to be a listing."""
    return next(iter(find_lists(outline_of(document), ANY_LIST)), None)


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
    """Return the likeliest list that has nearly all of these among its rows."""
    starts = {outline.start_of(row) for row in rows} - {-1}
    if not starts:
        return None
    ends = {inside[-1] + 1 for inside in map(outline.inside, rows) if inside}
    for proposal in outline.view(_scored):
        starting_so = [row for row in proposal.rows if row.start in starts]
        same = [row for row in starting_so if row.end in ends or isinstance(row.item, Run)]
        if len(same) >= SAME_ROWS * len(starts):
            return proposal
    return None


def group_headings(outline: Outline, found: Rows) -> list[Box]:
    """Return one heading of each kind that stands before and between the list's rows, the outermost first."""
    by_kind: dict[tuple[str, str], list[Box]] = defaultdict(list)
    for box in _lone_texts_before_rows(outline, found):
        by_kind[kind_of(box)].append(box)

    first_row = found.rows[0]
    headings = []
    for (tag, name), boxes in by_kind.items():
        stands_out = tag in HEADINGS or (name and (tag, name) != kind_of(first_row.box))
        varies = len({outline.stretches[box.start].text for box in boxes}) > 1
        if stands_out and varies and boxes[0].start < first_row.start and len(boxes) < len(found.rows):
            headings.append(boxes[0])
    return headings


def _lone_texts_before_rows(outline: Outline, found: Rows) -> Iterator[Box]:
    """Yield the boxes shortly before a row that hold one shown text, which is no plain link."""
    last_end = 0
    for row in found.rows:
        for stretch in outline.stretches[max(last_end, row.start - MAX_HEADING_DISTANCE) : row.start]:
            box = stretch.box
            while box.parent and box.parent.size == box.size and box.tag not in HEADINGS:
                box = box.parent
            if box.size == 1 and not box.is_in("hidden") and (box.heading or not stretch.box.is_in("link")):
                yield box
        last_end = row.end


def is_about_other_pages(row: Item) -> bool:
    """Return whether the nearest heading before a row is one such as "You may also like"."""
    for text, _ in islice(texts_beside(row, backwards=True), MAX_HEADING_DISTANCE):
        tags_around = {outer.tag for outer in (holder(text), *islice(holder(text).iterancestors(), 2))}
        announces = bool(OTHER_PAGES.search(text.text))
        if tags_around & HEADINGS or (announces and "a" not in tags_around):
            return announces and "h1" not in tags_around and len(text.text.strip()) <= MAX_LABEL_CHARS
    return False
