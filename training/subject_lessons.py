"""Rows for the model of the subject.

What a site's truth or a judgement names is of the subject. What all its pages say, and what stands outside
the block that holds the truth, is not. Little is known of the rest, which is left out.
"""

import random
from collections import Counter
from collections.abc import Sequence

import numpy as np
from corpus import NAMELESS, WHOLE, LabelledPage, Site, digest, judgements, outline_of
from fit import Lesson, Recipe
from made_pages import made_site

from wrapper import Page
from wrapper.page.parse import parse
from wrapper.page.spelling import letters
from wrapper.structure.outline import Outline, common_box
from wrapper.structure.subject_features import Parts, subject_features

RECIPES = {
    "subject": Recipe(
        200,
        0.08,
        24,
        7,
        """in_page_head in_linked_data has_property picture_in_head after_label cards_mass
    in_breadcrumb""".split(),
        """in_foot in_related in_side in_hidden is_control in_form_tag under_other_pages recurs is_decoration
    leads_nowhere in_3_recurs in_10_recurs is_call""".split(),
    )
}
PAGES = 4
KEPT_OF_A_SLOT = 2  # the other texts at one place are much alike
MAX_CONSTANT = 120  # rows of a page; a frame has thousands of texts
NEAR = 8  # texts; a constant one in so small a block with a true value may be its label, or a value too
MIN_PART_CHARS = 12  # of a text that is known by being part of a true one
GUESSED = 0.4  # the weight of a text that is only known to stand outside the block of the truth
MADE_SITES, MADE = 2, 0.7  # for each real site, and their weight
LABELS = ("th", "dt", "b")  # of a made-up site, which could be either
JUDGED = 2  # the weight of a judgement, since those are the hard cases


def lessons_of(site: Site, _: Sequence[Site]) -> list[Lesson]:
    chance, lessons = random.Random(site.name), []
    labelled = [page for page in site.pages if page.era != "before"][:PAGES]
    for stripped in (WHOLE, NAMELESS):
        pages = [Parts(outline_of(page, stripped)) for page in labelled[: 2 if stripped else PAGES]]
        for number, (page, known) in enumerate(zip(pages[: 1 if stripped else 2], labelled)):
            others = [other for other in pages if other is not page]
            rows = _chosen(page, truth_of(site, known, page, others), chance)
            companies = [others] if others else []
            if not others or not (number or stripped):
                companies.append([])
            for beside in companies if rows else ():
                lessons.append(_lesson(page, beside, rows, site.fold, 0.5 if stripped else 1))
    return lessons + [
        lesson for number in range(MADE_SITES) for lesson in _made(f"{site.name} {number}", site.fold, chance)
    ]


def _made(seed: str, fold: int, chance: random.Random) -> list[Lesson]:
    page, *others = (Parts(Outline(parse(Page(html)))) for html in made_site(seed))
    truth = {
        at: (bool(box.element.xpath("ancestor-or-self::*[@data-subject]")), 1)
        for at, box in enumerate(page.boxes)
        if box.tag not in LABELS
    }
    rows = _chosen(page, truth, chance)
    return [_lesson(page, beside, rows, fold, MADE) for beside in (others, []) if rows]


def _lesson(
    page: Parts, others: list[Parts], rows: list[tuple[int, bool, float]], fold: int, weight: float
) -> Lesson:
    features, (at, is_right, weights) = subject_features(page, others), map(np.array, zip(*rows))
    table = np.array([values[at] for values in features.values()], np.float32).T
    return Lesson("subject", fold, list(features), table, is_right, weights * weight)


def name_of(page: Parts, at: int) -> str:
    return digest(page.texts[at], page.boxes[at].tag, str(page.boxes[at].depth))


def truth_of(
    site: Site, known: LabelledPage, page: Parts, others: list[Parts]
) -> dict[int, tuple[bool, float]]:
    """For each part of which something is known: whether it is of the subject, and how much that counts."""
    true, stretches = _true_stretches(known, page), page.outline.stretches
    truth: dict[int, tuple[bool, float]] = {}
    if true:
        block = common_box(stretches[min(true)].box, max(true))
        for at, box in enumerate(page.boxes):
            position = at if at < len(stretches) else box.start
            nearest = min(true, key=lambda other: abs(other - position))
            is_near = abs(nearest - position) < NEAR and common_box(box, nearest).size <= NEAR
            if at in true or (
                is_near
                and at >= len(stretches)
                and "records" in known.truth
                and not any(page.texts[at] in other.said for other in others)
            ):
                truth[at] = True, 1
            elif not is_near and others and all(page.texts[at] in other.said for other in others):
                truth[at] = False, 1
            elif (
                not (is_near or block.start <= position <= block.end or box.heading == 1)
                and abs(position - page.outline.title) > NEAR
            ):
                truth[at] = False, GUESSED
    judged = judgements("subject").get(site.name, {})
    for at in (at for at in range(len(page.boxes)) if judged and name_of(page, at) in judged):
        truth.pop(at, None)
        if (verdict := judged[name_of(page, at)]) is not None:
            truth[at] = verdict, JUDGED
    return truth


def _true_stretches(known: LabelledPage, page: Parts) -> set[int]:
    """A short text counts where it stands once, or else nearest to the others."""
    truth = known.truth
    values = [
        value for kind in ("fields", "pairs") for values in truth.get(kind, {}).values() for value in values
    ]
    cells = [cell for row in truth.get("records", []) for cell in row.values()]
    values += [str(value) for cell in cells for value in (cell if isinstance(cell, list) else [cell])]
    whole = Counter(map(letters, values))
    prose = " ".join(
        spelling
        for spelling in (*whole, letters(truth.get("content") or ""))
        if len(spelling) > MIN_PART_CHARS
    )
    places: dict[str, list[int]] = {}
    for at, stretch in enumerate(page.outline.stretches):
        spelling = letters(stretch.text)
        if (
            spelling in whole or (len(spelling) > MIN_PART_CHARS and spelling in prose)
        ) and not stretch.box.is_in("hidden"):
            places.setdefault(spelling, []).append(at)
    single = sorted(positions[0] for positions in places.values() if len(positions) == 1) or [
        page.outline.title
    ]
    middle = single[len(single) // 2]
    return {
        at
        for spelling, positions in places.items()
        for at in sorted(positions, key=lambda at: (page.boxes[at].heading != 1, abs(at - middle)))[
            : whole.get(spelling, 1)
        ]
    }


def _chosen(
    page: Parts, truth: dict[int, tuple[bool, float]], chance: random.Random
) -> list[tuple[int, bool, float]]:
    rows, seen = [], Counter()
    for at, (is_right, weight) in chance.sample(list(truth.items()), len(truth)):
        seen[group := (page.slots[at], page.boxes[at].depth, is_right, weight)] += 1
        if seen[group] <= (KEPT_OF_A_SLOT + 1 if is_right else KEPT_OF_A_SLOT):
            seen[is_right, weight] += 1
            if seen[is_right, weight] <= MAX_CONSTANT:
                rows.append((at, is_right, weight))
    return rows
