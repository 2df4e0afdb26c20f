"""The slots that a site offers to fields that are asked for by name, and which of them each field has."""

import random
import re
from collections import defaultdict
from collections.abc import Iterator, Sequence
from functools import cache
from os.path import commonprefix
from statistics import fmean
from typing import NamedTuple

from corpus import BARE, JUDGED, WHOLE, LabelledPage, Site, digest
from slot_tables import MAX_LISTS, SAMPLES, survey_of
from wanted_columns import BY_LABEL, EITHER, RIGHT, agreement, by_page, columns_in_truth, judged_columns

from wrapper.errors import WrapperError
from wrapper.judges.asked import possible_answers
from wrapper.judges.untaught import judge_cells, judged
from wrapper.judges.verdict import Verdict
from wrapper.page.spelling import letters
from wrapper.slots.propose import page_table

STRIPPED = 0.3  # of the articles, products and recipes are seen without their markup for machines
NUMBERED = re.compile(r"col\d+")


class Column(NamedTuple):
    names: list[str]  # its own name, and then others that are fair
    many: bool
    scores: list[float]  # from 0 to 1, for each verdict
    is_by_label: bool = False


class Offered(NamedTuple):
    verdicts: list[Verdict]
    columns: list[Column]
    is_complete: bool  # a name that no column has is absent


def offered_by(site: Site) -> Iterator[Offered]:
    judgement = [] if site.table else judged_columns().get(site.name, [])
    columns = [*columns_in_truth(site), *judgement]
    named = [
        one for one in columns if one.name not in (EITHER, BY_LABEL) and not NUMBERED.fullmatch(one.name)
    ]
    if site.is_redesign or not any(column.kind != "list" for column in named):
        return
    is_stripped = site.kind and random.Random(site.name).random() < STRIPPED
    try:
        table = page_table(survey_of(site.pages[:SAMPLES], BARE if is_stripped else WHOLE))
    except WrapperError:
        return
    verdicts, is_complete = judged(table), bool(site.table or judgement)
    if possible := possible_answers(verdicts):
        fields = [*_of_fields(site, possible), *_of_labels(possible)]
        fields += _of_columns(site, possible, [one for one in judgement if one in named], "field")
        yield Offered(possible, fields, is_complete)
    for rows in _wanted_lists(site, verdicts, [column for column in columns if column.kind == "list"]):
        judge_cells(rows)
        if possible := possible_answers(rows.cells):
            yield Offered(possible, _of_columns(site, possible, named, "cell"), is_complete)


def _wanted_lists(site: Site, verdicts: Sequence[Verdict], columns: Sequence) -> list[Verdict]:
    lists = [verdict for verdict in verdicts if verdict.slot.rows]
    best = []
    for column in columns[:MAX_LISTS] if lists else ():
        scores = [agreement(rows.table, rows.slot, column, site.pages) for rows in lists]
        if max(scores) >= RIGHT:
            best.append(lists[scores.index(max(scores))])
    return list(dict.fromkeys(best))


def _of_columns(site: Site, verdicts: Sequence[Verdict], columns: Sequence, kind: str) -> list[Column]:
    found = []
    for column in (column for column in columns if column.kind == kind):
        scores = [agreement(verdict.table, verdict.slot, column, site.pages) for verdict in verdicts]
        best = verdicts[scores.index(max(scores))].slot
        found.append(Column([column.name, *column.fair_names], best.many, scores))
    return found


def _of_fields(site: Site, verdicts: Sequence[Verdict]) -> Iterator[Column]:
    pages: Sequence[LabelledPage] = site.pages[:SAMPLES]
    texts = [by_page(verdict.table, verdict.slot) for verdict in verdicts]
    for name in dict.fromkeys(name for page in pages for name in page.fields):
        truth = {number: page.fields[name] for number, page in enumerate(pages) if name in page.fields}
        is_coarse = site.name.startswith("swde-")
        many = any(len(values) > 1 for values in truth.values())
        scores = [_agreement(text, truth, is_coarse) for text in texts]
        yield Column([name, *site.table.get("names", {}).get(name, [])], many, scores)


def _agreement(texts: dict[int, list[str]], truth: dict[int, list[str]], is_coarse: bool) -> float:
    """Words that all labelled values start or end with may be left off. A near miss counts as half right.

    A coarse label is a whole text of the page, which may have a label in it.
    """
    labels = ["".join(map(letters, values)) for values in truth.values()]
    start = re.match(r"\D*", commonprefix(labels))[0]
    end = re.match(r"\D*", commonprefix([label[::-1] for label in labels]))[0][::-1]

    def core(text: str) -> str:
        return (text.removeprefix(start).removesuffix(end) or text) if len(set(labels)) > 1 else text

    def score(given: str, label: str) -> float:
        short, long = sorted((core(given), core(label)), key=len)
        is_near = short in long and 2 * len(short) >= len(long)
        if short == long or (is_near and is_coarse and given in label):
            return 1
        return 1 / 2 if is_near else 0

    scores = []
    for number, page_texts in texts.items():
        given, values = letters(page_texts[0]), truth.get(number, [])
        spellings = ["".join(map(letters, values)), *(map(letters, values) if is_coarse else ())]
        if given or values:
            scores.append(max(score(given, label) for label in spellings) if given and values else 0)
    return fmean(scores or [0])


@cache
def _english_names() -> dict[str, list[str]]:
    """Return the model-labelled names that a schema might use, by the digests of labels in many languages."""
    names = defaultdict(list)
    for line in (JUDGED / "names.tsv").read_text("utf-8").splitlines():
        name, digests = line.split("\t")
        for label in digests.split():
            names[label].append(name)
    return dict(names)


def _of_labels(verdicts: Sequence[Verdict]) -> Iterator[Column]:
    """The value under a kept label is that of the field with the label's English name."""
    for verdict in (verdict for verdict in verdicts if verdict.is_kept and verdict.slot.is_labelled):
        if names := _english_names().get(digest(verdict.slot.label)):
            truth = {
                number: texts for number, texts in by_page(verdict.table, verdict.slot).items() if texts[0]
            }
            scores = [_agreement(by_page(other.table, other.slot), truth, False) for other in verdicts]
            yield Column(names, verdict.slot.many, scores, is_by_label=True)
