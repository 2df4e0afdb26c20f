"""Rows for the model of labels.

A text is a label if the site's truth or a judgement says so, or if its markup does: a colon, <dt> or <th>.
Each page is then shown again with that markup hidden, and its pairs are written out anew in made-up sites.
"""

import random
import re
from collections import Counter
from collections.abc import Iterator, Sequence

import made_pages
from corpus import Site, digest, judgements
from fit import Lesson, Recipe, lesson_of
from made_pairs import made_site

from wrapper import Page
from wrapper.page.labels import as_key
from wrapper.page.parse import Document, parse, writable
from wrapper.page.spelling import letters
from wrapper.structure.label_features import Proposed, label_features
from wrapper.structure.labels import CAPTION, ICON, INNER, JOINED, LEADING, WHOLE, Label
from wrapper.structure.outline import Outline

RECIPES = {
    "labels": Recipe(
        240,
        0.12,
        28,
        7,
        """has_colon is_term called_label recurs recurs_in_style peers_recurs_in_style peers_has_colon
    after_separator is_label_word peers_is_label_word""".split(),
        """is_sentence is_unbalanced next_has_colon before_has_colon before_is_term next_is_control
    keeps_value""".split(),
    )
}
PAGES = 3
KEPT_OF_A_STYLE = {True: 6, False: 2}  # labels and other texts on one page; the rest are much alike
MIN_PAIRS = 4  # of a site, for it to be shown without its markup and written out anew
MADE_SITES = 14  # for each such site

Row = tuple[dict[str, float], bool, float]


def lessons_of(site: Site, _: Sequence[Site]) -> list[Lesson]:
    chance = random.Random(site.name)
    documents = [parse(page.page()) for page in site.pages if page.era != "before"][:PAGES]
    pages = list(map(proposed, documents))
    truths = [truth_of(site, page, pages) for page in pages]
    rows = list(_rows(pages, truths, chance))
    words = [_facts(page, truth) for page, truth in zip(pages, truths)]
    if len({key for facts in words for key, _ in facts}) >= MIN_PAIRS:
        keys = [
            {label.key for label, is_label in zip(page.labels, truth) if is_label}
            for page, truth in zip(pages, truths)
        ]
        hidden = [proposed(_without_markup(*labelled)) for labelled in zip(documents, pages, truths)]
        rows += _rows(
            hidden, [_by_key(*labelled) for labelled in zip(hidden, keys)], chance, others_too=False
        )
        for _ in range(MADE_SITES):
            made = made_site(chance, words)
            pages = [proposed(parse(Page(html))) for html, _ in made]
            rows += _rows(
                pages, [_by_key(page, keys) for page, (_, keys) in zip(pages, made)], chance, shown=1
            )
    pages = [proposed(parse(Page(html))) for html in made_pages.made_site(site.name)]
    rows += _rows(pages, list(map(_in_made_lists, pages)), chance, shown=1, alone=False)
    return lesson_of("labels", site.fold, rows)


def _in_made_lists(page: Proposed) -> list[bool | None]:
    """What a row starts with is no label, though it may look like one."""
    return [
        False if label.box.element.xpath("ancestor-or-self::*[@data-row]") else None for label in page.labels
    ]


def proposed(document: Document) -> Proposed:
    return Proposed(Outline(document))


def _rows(
    pages: Sequence[Proposed],
    truths: Sequence[list],
    chance: random.Random,
    shown: int = 2,
    others_too: bool = True,
    alone: bool = True,
) -> Iterator[Row]:
    """A page is seen beside the others, and alone."""
    for number, (page, truth) in enumerate(zip(pages[:shown], truths)):
        others = [other for other in pages if other is not page]
        near = {at + step for at, is_label in enumerate(truth) if is_label for step in range(-1, 3)}
        companies = [others] if others else []
        if alone and number == 0:
            companies.append([])
        for beside in companies:
            rows, seen = list(enumerate(label_features(page, beside))), Counter()
            chance.shuffle(rows)
            for at, features in rows:
                group = page.labels[at].style, truth[at], at in near
                seen[group] += 1
                if (
                    truth[at] is not None
                    and (others_too or at in near)
                    and seen[group] <= KEPT_OF_A_STYLE[truth[at] or at in near]
                ):
                    yield features, truth[at], 1


def truth_of(site: Site, page: Proposed, pages: Sequence[Proposed]) -> list[bool | None]:
    """None stands for a text before a colon or after a figure of which nothing is known."""
    judged = judgements("labels").get(site.name, {})
    stated = {letters(key) for page in site.pages for key in page.truth.get("pairs", {})}
    truth: list[bool | None] = []
    for label, value in zip(page.labels, page.values):
        recurs = sum(label.key in page.followers for page in pages) > 1
        by_markup = _by_markup(page, label, recurs)
        is_stated = (
            letters(label.key) in stated
            and label.kind not in (ICON, CAPTION)
            and (by_markup is not False or not label.box.is_in("menu"))
        )
        truth.append(judged.get(digest(label.key, label.style), is_stated or by_markup) if value else None)
    spans = {(label.first, label.rest) for label, is_label in zip(page.labels, truth) if is_label}
    return [
        False if is_label is None and (label.first, label.rest) in spans else is_label
        for label, is_label in zip(page.labels, truth)
    ]


def _by_markup(page: Proposed, label: Label, recurs: bool) -> bool | None:
    box = label.box
    if label.kind in (LEADING, INNER):
        if (box.is_in("link") or box.heading) and not recurs or not as_key(label.key):
            return False
        return (
            True
            if label.kind == LEADING
            and recurs
            and label.key.count(" ") < 2
            and not re.search(r"\d", label.key)
            else None
        )
    if label.kind == CAPTION:
        return None if recurs and as_key(label.key) and label.key.count(" ") < 2 else False
    if label.kind == ICON or not as_key(label.key):
        return False
    if label.has_colon:
        return True if label.key.count(" ") < 3 else None
    cell = next(
        (
            outer
            for outer in (box, box.parent or box)
            if outer.tag in ("dt", "th") and outer.size == label.after - label.first
        ),
        None,
    )
    following = None if cell is None else cell.element.getnext()
    if following is None or following.tag not in ("dd", "td"):
        return False
    return (
        True
        if not box.is_in("link") and (cell.tag == "dt" or len(cell.element.getparent()) in (2, 4))
        else None
    )


def _by_key(page: Proposed, keys: set[str]) -> list[bool]:
    """A caption is known by its key with ^ before it."""
    return [(f"^{label.key}" if label.kind == CAPTION else label.key) in keys for label in page.labels]


def _facts(page: Proposed, truth: Sequence[bool | None]) -> list[tuple[str, str]]:
    keys = {label.key for label, is_label in zip(page.labels, truth) if is_label}
    return [
        (label.key, value)
        for label, value, is_label in zip(page.labels, page.values, truth)
        if is_label
        and not re.search("[:：]", value)
        and value not in keys
        and (label.kind == WHOLE or page.labels[0] is label)
    ]


def _without_markup(document: Document, page: Proposed, truth: Sequence[bool | None]) -> Document:
    """The document is changed."""
    for label, is_label in zip(page.labels, truth):
        if is_label and label.kind in (WHOLE, JOINED):
            for text in (stretch.item for stretch in page.texts.stretches[label.after - 1 : label.after + 1]):
                setattr(
                    text.owner,
                    "tail" if text.is_tail else "text",
                    writable(text.text.strip().strip(":：")) + " ",
                )
    for element in document.body.iter("dl", "dt", "dd", "th"):
        element.tag = "td" if element.tag == "th" else "div"
    return document
