"""Rows for the model that says which of a site's offers is a wanted field.

Each site is asked for its labelled fields and columns by their names alone, as a schema asks, and by what
other sites of its subject show, as `like` does. A few names of other subjects teach what an absent field is.
"""

import random
import re
from collections import defaultdict
from collections.abc import Iterator, Sequence
from functools import cache
from os.path import commonprefix
from statistics import fmean

from corpus import BARE, JUDGED, LabelledPage, Site, digest, outline_of
from fit import Lesson, Recipe, lesson_of
from meaning_lessons import MAX_TEACHERS, taught_on

from wrapper.meaning.assign import JUDGED_ROWS, Questions, cell_questions, may_be, page_questions
from wrapper.meaning.find import MeaningSearch
from wrapper.meaning.kinds import kinds
from wrapper.meaning.mentions import key_of
from wrapper.meaning.offer_features import NAMERS
from wrapper.meaning.offers import Offer, Unit
from wrapper.meaning.wanted import Wanted, of_kind
from wrapper.model.profile import Profile
from wrapper.page.spelling import letters
from wrapper.structure.pairs import find_pairs
from wrapper.structure.rows import find_lists
from wrapper.values.form import form_of

SPEAK_FOR = [f"{namer}_{each}" for namer in NAMERS for each in ("near", "part", "words", "covered")] + (
    "near words is_exact is_own_label named label_cue mark_cue property_cue sort_fit digits_fit value_near "
    "like_values like_form "
    "title_fit prose_fit meant is_meant subject filled variety copies"
).split()
SPEAK_AGAINST = [
    f"{name}_{each}"
    for name in ("named", "near", "words", "value_near", "like_values", "like_form")
    for each in ("behind", "claimed")
] + (
    "title_miss prose_miss constant_on lines styles from_markup label_against mark_against sort_miss "
    "meant_behind by_position distance colons in_menu in_foot in_side "
    "in_related in_form in_hidden"
).split()
RECIPES = {"offers": Recipe(300, 0.05, 8, 4, SPEAK_FOR, SPEAK_AGAINST)}
RIGHT, WRONG = 0.7, 0.3  # an offer's mean agreement with the labels; what lies between teaches nothing
MAX_NAMED = 10  # labels of one site
KEPT_WRONG = 40  # offers of one question
KEPT_KINDS, OF_A_KIND = (
    0.4,
    0.3,
)  # the share and weight of such sites; there are hundreds, with the same fields
ABSENT_NAMES = """isbn voltage runtime bedrooms calories horsepower warranty altitude founder nationality
latitude dosage tuition wingspan vintage material resolution population""".split()

Truth = dict[int, list[str]]  # a field's values by page or row


def lessons_of(site: Site, sites: Sequence[Site]) -> list[Lesson]:
    chance = random.Random(site.name)
    rows = [
        row
        for questions, truths, weight in (
            *_of_fields(site, sites, chance),
            *_of_labels(site, chance),
            *_of_columns(site, chance),
        )
        for row in _rows(questions, truths, weight, site.name.startswith("swde-"), chance)
    ]
    return lesson_of("offers", site.fold, rows)


def _of_fields(site: Site, sites: Sequence[Site], chance: random.Random) -> Iterator[tuple]:
    labelled = [page for page in site.pages if page.fields and page.era != "before"]
    draws = [labelled[:3] * (chance.random() < KEPT_KINDS)] if site.kind else [labelled[:4], labelled[-1:]]
    peers = [
        each for each in sites if site.subject and each.subject == site.subject and each.name != site.name
    ]
    for pages in filter(None, draws):
        stripped = BARE if site.kind and chance.random() < 0.4 else 0
        outlines = [outline_of(page, stripped) for page in pages]
        searches = [
            MeaningSearch(each, [other for other in outlines if other is not each]) for each in outlines
        ]
        truths = _truths([page.fields for page in pages])
        many = {name for page in labelled for name, values in page.fields.items() if len(values) > 1}
        asked = [[Wanted(name, name in many) for name in (*truths, chance.choice(ABSENT_NAMES))]]
        if site.kind in kinds() and chance.random() < 0.5:
            asked = [of_kind(kinds()[site.kind])]
        for count in [MAX_TEACHERS, 1][: 2 - bool(site.kind)] if peers else ():
            taught = taught_on(chance.sample(peers, min(count, len(peers))))
            asked.append([Wanted(name, name in many, profile=each) for name, each in taught.items()])
        for wanted in filter(None, asked):
            yield page_questions(wanted, searches), truths, OF_A_KIND if site.kind else 1 / 2


@cache
def _english_names() -> dict[str, list[str]]:
    """For the digests of some labels in many languages, the model-labelled names that a schema might use."""
    names = defaultdict(list)
    for name, digests in (
        line.split("\t") for line in (JUDGED / "names.tsv").read_text("utf-8").splitlines()
    ):
        for each in digests.split():
            names[each].append(name)
    return dict(names)


def _of_labels(site: Site, chance: random.Random) -> Iterator[tuple]:
    """The value under a label is that of the field with the label's English name."""
    if site.is_redesign or not site.pages[0].fields and not site.pages[0].truth.get("pairs"):
        return
    outlines = [outline_of(page) for page in site.pages[: chance.choice([2, 4])]]
    truths: dict[str, Truth] = defaultdict(dict)
    chosen: dict[str, str] = {}
    for at, outline in enumerate(outlines):
        for pair in (
            pair for pair in find_pairs(outline) if pair.items and digest(pair.key) in _english_names()
        ):
            name = chance.choice(_english_names()[digest(pair.key)])
            if pair.key in chosen or name not in chosen.values():
                truths[chosen.setdefault(pair.key, name)].setdefault(at, [pair.text])
    if truths:
        searches = [
            MeaningSearch(each, [other for other in outlines if other is not each]) for each in outlines
        ]
        names = [*chance.sample(sorted(truths), min(len(truths), MAX_NAMED)), chance.choice(ABSENT_NAMES)]
        yield page_questions(list(map(Wanted, dict.fromkeys(names))), searches), truths, 1


def _truths(units: Sequence[dict]) -> dict[str, Truth]:
    names = dict.fromkeys(name for unit in units for name in unit if not re.fullmatch(r"col\d+", name))
    listed = [
        {name: each if isinstance(each, list) else [each] for name, each in unit.items()} for unit in units
    ]
    return {name: {at: unit[name] for at, unit in enumerate(listed) if unit.get(name)} for name in names}


def _of_columns(site: Site, chance: random.Random) -> Iterator[tuple]:
    listings = [page for page in site.pages if _truths(page.truth.get("records") or [])]
    for pages in filter(None, (listings[:2], listings[2:4])):
        laid = [each for page in pages for each in _laid_rows(page)]
        if truths := _truths([cells for _, cells in laid]):
            rows, names = [row for row, _ in laid], [name for name in truths if truths[name]]
            wanted = [Wanted(name) for name in (*names, chance.choice(ABSENT_NAMES))]
            yield cell_questions(wanted, rows), truths, 1
            # After a redesign, and on a like site, the form of each column is known too.
            known = {name: truths[name][max(truths[name])][:1] for name in names}
            like = [Wanted(n, profile=Profile(form=form_of(each), values=each)) for n, each in known.items()]
            yield cell_questions(like, rows[: max(2, len(rows) // 2)]), truths, 1 / 8


def _laid_rows(page: LabelledPage) -> list[tuple[Unit, dict]]:
    """The rows of the list that holds most of the labelled cells, each with its cells."""
    outline, records = outline_of(page), page.truth["records"][: 2 * JUDGED_ROWS]
    cells = [[letters("".join(each)) for each in record.values() if each] for record in records]
    best: list[tuple[Unit, dict]] = []
    for found in find_lists(outline, 0.01):
        laid = []
        for row in found.rows[:JUDGED_ROWS]:
            text = letters("".join(each.text for each in outline.stretches[row.start : row.end]))
            shares = [
                sum(len(each) for each in own if each in text) / (len("".join(own)) or 1) for own in cells
            ]
            if max(shares) > RIGHT:
                laid.append((Unit(outline, row.start, row.end), records[shares.index(max(shares))]))
        best = max(best, laid, key=len)
    return best


def agreement(wanted: Wanted, offer: Offer, truth: Truth, is_coarse: bool) -> float:
    """Words that all labelled values start or end with may be left off. A near miss counts as half right."""
    labels = ["".join(map(letters, values)) for values in truth.values()]
    start, end = (re.match(r"\D*", commonprefix([each[::step] for each in labels]))[0] for step in (1, -1))

    def core(text: str) -> str:
        return (text.removeprefix(start).removesuffix(end[::-1]) or text) if len(set(labels)) > 1 else text

    def score(values: list[str], pieces: Sequence) -> float:
        given = "".join(letters(each.text) for each in pieces)
        if (
            given
            and wanted.clues.spot
            and key_of(values[0], wanted.clues) == key_of(pieces[0].text, wanted.clues) != ""
        ):
            return 1 if len(pieces[0].text) < len(values[0]) + 20 else 1 / 2
        best = 0.0
        for label in ["".join(map(letters, values)), *map(letters, values * is_coarse)] * bool(given):
            short, long = sorted((core(given), core(label)), key=len)
            is_near = short in long and 2 * len(short) >= len(long)
            best = max(
                best, 1 if short == long or (is_near and is_coarse and given in label) else is_near / 2
            )
        return best

    return fmean(score(values, offer.pieces.get(at, ())) for at, values in truth.items())


def _rows(
    questions: Questions, truths: dict, weight: float, is_coarse: bool, chance: random.Random
) -> Iterator:
    asked = {at for offer in questions.offers for at in offer.pieces}
    for wanted, table in zip(questions.wanted, questions.table):
        truth = {at: values for at, values in truths.get(wanted.name, {}).items() if at in asked}
        own = [(offer, row) for offer, row in zip(questions.offers, table) if may_be(wanted, offer)]
        scores = [agreement(wanted, offer, truth, is_coarse) if truth else 0 for offer, _ in own]
        if max(scores, default=0) < RIGHT and wanted.name not in ABSENT_NAMES:
            continue
        kept = min(1, KEPT_WRONG / (len(own) or 1))
        for (_, row), score in zip(own, scores):
            is_telling = row["named_behind"] < 0.15 or row["meant"] > 0.05 or row["subject"] > 0.7
            if score >= RIGHT:
                yield row, True, weight / sum(each >= RIGHT for each in scores) ** 0.5
            elif score <= WRONG and (is_telling or chance.random() < kept):
                yield row, False, weight / (1 if is_telling else kept)
