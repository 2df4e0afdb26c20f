"""Fitting the namer: a softmax over the standard names, with weights that all names share and their own."""

from collections import Counter
from collections.abc import Sequence
from typing import NamedTuple

import numpy as np
from scipy import optimize, sparse, special
from wanted_columns import Wanted

from wrapper.judges.standard_names import NONE, NameFeatures, name_features, standard
from wrapper.judges.verdict import Verdict

PENALTY = 1.0  # on the square of each weight of one name
SHARED_PENALTY = 0.1
MIN_SITES = 4  # that have a word, for it to get weights; a rarer one is some site's own
LEAST_WEIGHT = 0.03  # a smaller one is not stored
# What the complete labels call some standard names.
ALIASES = dict(
    pair.split(":")
    for pair in """link:url text:content votes:reviews labels:badge sku:code number:code published:date
    dates:date start_time:time abstract:description authors:author topics:tags keywords:tags genres:tags
    colour:color notes:note notice:note replies:comments steps:instructions pdf_url:file_url
    video_link:video_url website_url:website avatar_url:avatar author_image:avatar image_credit:caption
    organizer:company studio:company publisher:company affiliation:company speaker:author services:features
    benefits:features last_activity:updated post_number:rank english_title:original_title
    alternative_title:original_title reading:original_title price_per_m2:unit_price start_date:date
    ingredient:ingredients isbn:code""".split()
)


class NameLesson(NamedTuple):
    model: str
    fold: int
    features: NameFeatures
    is_right: np.ndarray  # for each standard name
    weight: float


def name_lesson(fold: int, verdict: Verdict, column: Wanted, weight: float) -> NameLesson:
    names = standard().names
    name = column.name if column.name in names else ALIASES.get(column.name, column.name)
    fair = [name] if name in names else [name for name in column.fair_names[:2] if name in names]
    is_right = np.isin(names, fair or [NONE])
    return NameLesson("names", fold, name_features(verdict.features, verdict.words), is_right, weight)


def fit_names(lessons: Sequence[NameLesson]) -> dict:
    names = standard().names
    counts = Counter(term for lesson in lessons if lesson.weight > 0.5 for term in lesson.features.terms)
    terms = {term: at for at, term in enumerate(term for term, n in sorted(counts.items()) if n >= MIN_SITES)}
    table = sparse.lil_matrix((len(lessons), len(terms)))
    for row, lesson in enumerate(lessons):
        for term in lesson.features.terms.keys() & terms.keys():
            table[row, terms[term]] = lesson.features.terms[term]
    table = table.tocsr()
    shared = np.array([lesson.features.shared.T for lesson in lessons], np.float64)
    is_right = np.array([lesson.is_right for lesson in lessons])
    weights = np.array([lesson.weight for lesson in lessons])
    count = shared.shape[2]
    penalties = np.r_[np.full(count, SHARED_PENALTY), np.full(len(terms) * len(names), PENALTY)]

    def loss(numbers: np.ndarray) -> tuple[float, np.ndarray]:
        scores = shared @ numbers[:count] + table @ numbers[count:].reshape(len(terms), -1)
        right = np.where(is_right, scores, -np.inf)
        errors = (special.softmax(scores, axis=1) - special.softmax(right, axis=1)) * weights[:, None]
        value = weights @ (special.logsumexp(scores, axis=1) - special.logsumexp(right, axis=1))
        slope = np.r_[np.tensordot(errors, shared, 2), (table.T @ errors).ravel()]
        return value + penalties @ numbers**2 / 2, slope + penalties * numbers

    start = np.zeros(len(penalties))
    numbers = optimize.minimize(loss, start, jac=True, method="L-BFGS-B", options={"maxiter": 150}).x.round(2)
    by_term = numbers[count:].reshape(len(terms), -1).tolist()
    return {
        "shared": numbers[:count].tolist(),
        "terms": {
            term: {name: weight for name, weight in zip(names, row) if abs(weight) >= LEAST_WEIGHT}
            for term, row in zip(terms, by_term)
        },
    }
