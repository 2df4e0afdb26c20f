"""Rows for the model of lists. A proposal is right if its rows are the true ones, as nearly as any proposal's
are.
"""

from collections.abc import Sequence

from corpus import NAMELESS, WHOLE, Site, outline_of
from fit import Lesson, Recipe, lesson_of
from made_pages import made_site

from wrapper import Page
from wrapper.page.parse import parse
from wrapper.page.spelling import letters
from wrapper.structure.outline import Outline
from wrapper.structure.row_features import row_features
from wrapper.structure.row_proposals import Proposer, Rows

RECIPES = {
    "rows": Recipe(
        250,
        0.06,
        16,
        6,
        "worth mass is_called_item starts_differ density".split(),
        "in_menu in_foot in_side other_pages alike_beside longer_alike fuller holds_title".split(),
    )
}
PAGES = 3
MADE_SITES, MADE = 4, 0.3  # for each real site, and their weight
MIN_BEST = 0.7  # the agreement of the best proposal; with less, the truth or the proposals are at fault
NEARLY_BEST = 0.98
RIGHT = 4  # the weight of a right proposal, since a page has one


def lessons_of(site: Site, _: Sequence[Site]) -> list[Lesson]:
    rows = []
    pages = [page for page in site.pages if len(page.truth.get("records", ())) > 1][:PAGES]
    for number, page in enumerate(pages):
        truth = [
            [letters(str(cell)) for cell in row.values() if not isinstance(cell, list)]
            for row in page.truth["records"]
        ]
        for stripped in (WHOLE,) if number else (WHOLE, NAMELESS):
            rows += _rows(outline_of(page, stripped), truth, 1 / len(pages) ** 0.5)
    for number in range(MADE_SITES):
        outline = Outline(parse(Page(made_site(f"{site.name} rows {number}")[0])))
        rows += _rows(outline, _made_truth(outline), MADE)
    return lesson_of("rows", site.fold, rows)


def _made_truth(outline: Outline) -> list[list[str]]:
    """A row runs from an element with its number to the next row, or to the end of the list."""
    starts = {
        box.element.get("data-row"): box
        for box in reversed(outline.boxes.values())
        if box.element.get("data-row")
    }
    boxes = sorted(starts.values(), key=lambda box: box.start)
    ends = [
        min(box.parent.end, following.start if following else box.parent.end)
        for box, following in zip(boxes, [*boxes[1:], None])
    ]
    return [
        [letters(stretch.text) for stretch in outline.stretches[box.start : end]]
        for box, end in zip(boxes, ends)
    ]


def _rows(
    outline: Outline, truth: Sequence[list[str]], weight: float
) -> list[tuple[dict[str, float], bool, float]]:
    proposer = Proposer(outline)
    proposals = proposer.proposals()
    spellings = [letters(stretch.text) for stretch in outline.stretches]
    scores = [agreement(proposal, spellings, truth) for proposal in proposals]
    best = max(scores, default=0)
    if len(truth) > 1 and best < MIN_BEST:
        return []
    verdicts = [len(truth) > 1 and score >= NEARLY_BEST * best for score in scores]
    return [
        (row, is_right, weight * (RIGHT if is_right else 1))
        for row, is_right in zip(row_features(proposer, proposals), verdicts)
    ]


def agreement(proposal: Rows, spellings: Sequence[str], truth: Sequence[list[str]]) -> float:
    """The F1 of the cells, when each true row is paired with the next proposed row that has most of it."""
    texts = ["".join(spellings[row.start : row.end]) for row in proposal.rows]
    hits, at = 0.0, 0
    for cells in filter(None, truth):
        for number in range(at, min(len(texts), at + 8)):
            held = [len(cell) ** 0.5 if cell in texts[number] else 0 for cell in cells]
            if (share := sum(held) / (sum(len(cell) ** 0.5 for cell in cells) or 1)) > 0.5:
                hits, at = hits + share, number + 1
                break
    return 2 * hits / (len(texts) + len(truth))
