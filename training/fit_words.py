"""Fitting the model of words, which says how much the words around a slot speak for keeping it."""

from collections import defaultdict
from collections.abc import Sequence
from typing import NamedTuple

import numpy as np
from fit import Lesson
from sklearn.feature_extraction import DictVectorizer
from sklearn.linear_model import LogisticRegression

from wrapper.judges.untaught import BY_WORDS

MIN_SITES = 4  # that have a word, for it to get a weight; a rarer one is some site's own
LOOSENESS = 0.1  # scikit-learn's C
LEAST_WEIGHT = 0.02  # a smaller one is not stored


class SlotLesson(NamedTuple):
    model: str
    fold: int
    features: list[str]
    table: np.ndarray
    is_right: np.ndarray
    weights: np.ndarray
    site: str
    terms: list[set[str]]  # by row


def with_words(lessons: Sequence[SlotLesson]) -> tuple[dict[str, float], list[Lesson]]:
    """Return the words' weights, and the lessons with their sum as a further feature.

    That sum comes from weights that were fitted without the lesson's fold, as it will on a user's site.
    """
    folds = {lesson.fold for lesson in lessons}
    without = {fold: _fit([lesson for lesson in lessons if lesson.fold != fold]) for fold in folds}
    rows = []
    for model, fold, features, table, is_right, weights, _, terms in lessons:
        sums = np.array([sum(without[fold].get(term, 0) for term in row) for row in terms], np.float32)
        rows.append(Lesson(model, fold, [*features, BY_WORDS], np.c_[table, sums], is_right, weights))
    return _fit(lessons), rows


def _fit(lessons: Sequence[SlotLesson]) -> dict[str, float]:
    sites = defaultdict(set)
    for lesson in lessons:
        for term in set().union(*lesson.terms):
            sites[term].add(lesson.site)
    common = {term for term in sites if len(sites[term]) >= MIN_SITES}
    vectorizer = DictVectorizer()
    table = vectorizer.fit_transform(
        dict.fromkeys(row & common, 1) for lesson in lessons for row in lesson.terms
    )
    is_right, weights = (
        np.hstack([getattr(lesson, part) for lesson in lessons]) for part in ("is_right", "weights")
    )
    classifier = LogisticRegression(C=LOOSENESS, max_iter=200).fit(table, is_right, weights)
    fitted = zip(vectorizer.feature_names_, classifier.coef_[0].round(2).tolist())
    return {term: weight for term, weight in fitted if abs(weight) >= LEAST_WEIGHT}
