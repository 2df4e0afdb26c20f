"""Rows for the model that says which slot is a field that is asked for.

Each site is asked for its columns by their names alone, as a schema asks, and by what other sites of its
subject show, as `like` does. Names that it lacks teach what an absent field is.
"""

import random
from collections.abc import Iterator, Sequence
from typing import NamedTuple

import numpy as np
from asked_tables import Column, Offered, offered_by
from corpus import Site
from fit_network import Contest, fit_network
from meaning_lessons import MAX_TEACHERS, taught_on

from wrapper.judges.asked import may_be
from wrapper.judges.asked_features import asked_features
from wrapper.judges.standard_names import NONE, affinities, standard
from wrapper.meaning.kinds import kinds
from wrapper.meaning.wanted import Wanted, of_kind
from wrapper.model.profile import Profile
from wrapper.values.form import form_of

RIGHT, WRONG = 0.7, 0.3  # a slot's agreement with a column; what lies between teaches nothing
MAX_BY_LABEL = 6  # columns of one table that are asked for by the English name of their label
NEARLY_BEST = 0.15
KEPT_WRONG, KEPT_BY_SIGN = (
    0.1,
    4,
)  # the share of the wrong slots that is drawn grows with what speaks for them
UNRELATED = 0.3  # a name is so near to some word around nearly any slot
DESCRIBED = 0.2  # of the schemas with other names have those in descriptions
COMMON_NAME = 0.4  # the weight of `title` and `image`, which nearly every site has
ABSENT_NAMES = """isbn voltage runtime bedrooms calories horsepower warranty altitude founder nationality
latitude dosage tuition wingspan vintage material resolution population tags genres authors awards
allergens sponsors""".split()
# A user who asks for one of these names may well mean the column that has another of them.
ALIKE = [
    set(names.split())
    for names in (
        "description summary content note features subtitle requirements caption",
        "location address venue",
        "category type tags breadcrumbs job_type",
        "company brand seller source author team cast",
        "reviews comments likes quantity",
        "date time year updated",
        "badge status availability condition discount",
        "image logo avatar",
        "url website file_url",
        "size area",
    )
]


class Question(NamedTuple):
    field: Wanted
    scores: Sequence[float]  # of each slot; NaN where nobody knows


def lessons_of(site: Site, sites: Sequence[Site]) -> list[Contest]:
    chance = random.Random(site.name)
    peers = [other for other in sites if site.subject and other.subject == site.subject and other is not site]
    return [
        contest
        for offered in offered_by(site)
        for questions, weight in _ways_to_ask(site, peers, offered, chance)
        for contest in _contests(site, offered, questions, weight, chance)
    ]


def fit(contests: Sequence[Contest]) -> dict[str, dict]:
    return {"asked": fit_network(contests)}


def _ways_to_ask(
    site: Site, peers: Sequence[Site], offered: Offered, chance: random.Random
) -> Iterator[tuple[list[Question], float]]:
    """Yield the fields of one schema at a time, with its weight."""
    columns = _distinct(offered.columns, chance)
    by_name = [Question(Wanted(column.names[0], column.many), column.scores) for column in columns]
    yield by_name + _absent(offered, chance, 2), 1 / 2 if site.kind else 1
    if some := chance.sample(columns, len(columns) // 2):
        renamed = [Question(Wanted(_other_name(one, chance), one.many), one.scores) for one in some]
        renamed += _absent(offered, chance, 2)
        yield list(map(_by_description, renamed)) if chance.random() < DESCRIBED else renamed, 1 / 3
    scores = {column.names[0]: column.scores for column in columns}
    if offered.verdicts[0].table.is_list:  # after a redesign, and on a like site, each column's form is known
        yield [_with_a_value(question, offered) for question in by_name], 1 / 8
        return
    unknown = [np.nan] * len(offered.verdicts)
    if site.kind in kinds():
        yield (
            [Question(field, scores.get(field.name, unknown)) for field in of_kind(kinds()[site.kind])],
            1 / 2,
        )
    if peers:
        many = {column.names[0] for column in columns if column.many}
        taught = taught_on(chance.sample(peers, min(chance.randint(1, MAX_TEACHERS), len(peers))))
        fields = [Wanted(name, name in many, profile=profile) for name, profile in taught.items()]
        yield (
            [Question(field, scores.get(field.name, unknown)) for field in fields],
            1 / 4 if site.kind else 1,
        )


def _distinct(columns: Sequence[Column], chance: random.Random) -> list[Column]:
    """Return the columns whose name no other has, and whose slot no earlier one has."""
    by_label = [
        column._replace(names=[chance.choice(column.names)]) for column in columns if column.is_by_label
    ]
    by_label = chance.sample(by_label, min(len(by_label), MAX_BY_LABEL))
    kept: dict[str, Column] = {}
    for column in (*(column for column in columns if not column.is_by_label), *by_label):
        best = np.argmax(column.scores)
        if first := kept.get(column.names[0]):
            kept[column.names[0]] = first._replace(scores=np.maximum(first.scores, column.scores))
        elif column.scores[best] < RIGHT or all(other.scores[best] < RIGHT for other in kept.values()):
            kept[column.names[0]] = column
    return list(kept.values())


def _other_name(column: Column, chance: random.Random) -> str:
    """The first fair names are synonyms, and the later ones only tolerable."""
    name = column.names[0]
    cues = [
        word for word, names in standard().cues.items() if name in map(standard().names.__getitem__, names)
    ]
    telling = [word for word in cues if len(word) > len("desc")][:4]
    return chance.choice([*column.names[:4], *telling])


def _absent(offered: Offered, chance: random.Random, count: int) -> list[Question]:
    """Labels and short columns are not all named, so some of the slots can't be called wrong."""
    names = {name for column in offered.columns for name in column.names}
    names.update(*(group for group in ALIKE if group & names))
    cued = np.max([affinities(name).last for name in ("", *names) if name not in standard().names], axis=0)
    lacking = [
        name for name, is_cued in zip(standard().names, cued) if not is_cued and name not in names | {NONE}
    ]
    pool = ABSENT_NAMES + lacking if offered.is_complete else ABSENT_NAMES
    is_named = (
        np.max([[0] * len(offered.verdicts), *(column.scores for column in offered.columns)], axis=0) > WRONG
    )
    questions = []
    for name in chance.sample([name for name in pool if name not in names], count):
        is_open = [
            verdict.slot.is_labelled or verdict.names.get(name, 0) > 1 / 2 for verdict in offered.verdicts
        ]
        questions.append(
            Question(
                Wanted(name, many=name.endswith("s") and chance.random() < 2 / 3),
                np.where(is_open & ~is_named, np.nan, -1),
            )
        )
    return questions


def _by_description(question: Question) -> Question:
    described = Wanted("x", question.field.many, f"the {question.field.name.replace('_', ' ')}")
    return question._replace(field=described)


def _with_a_value(question: Question, offered: Offered) -> Question:
    values = offered.verdicts[np.argmax(question.scores)].slot.values[-1:]
    field = Wanted(
        question.field.name, question.field.many, profile=Profile(form=form_of(values), values=values)
    )
    return question._replace(field=field)


def _contests(
    site: Site, offered: Offered, questions: Sequence[Question], weight: float, chance: random.Random
) -> Iterator[Contest]:
    features = asked_features([question.field for question in questions], offered.verdicts)
    for (field, scores), columns in zip(questions, features):
        scores = np.where([may_be(field, verdict.slot) for verdict in offered.verdicts], scores, np.nan)
        best = np.nanmax([-1, *scores])
        is_right = scores >= max(RIGHT, best - NEARLY_BEST)
        if not (is_right.any() or (scores < 0).any()):
            continue
        signs = np.max([columns["named"] - UNRELATED, columns["standard"], columns["untaught"]], axis=0)
        kept_share = np.where(is_right, 1, (signs * KEPT_BY_SIGN).clip(KEPT_WRONG, 1))
        is_drawn = np.array([chance.random() for _ in scores]) < kept_share
        is_kept = is_right | (is_drawn & (scores <= max(WRONG, best - 1 / 2)))
        if is_kept.any():
            table = np.array(list(columns.values()), np.float32).T[is_kept]
            row_weight = weight * (COMMON_NAME if field.name in ("title", "image") else 1)
            yield Contest(
                site.fold, list(columns), table, is_right[is_kept], 1 / kept_share[is_kept], row_weight
            )
