"""Rows for the models that tell whether a page is an article, a product or a recipe."""

from collections.abc import Sequence

import numpy as np
from corpus import BARE, NAMELESS, WHOLE, Site, outline_of
from fit import Lesson, lesson_of
from sklearn.linear_model import LogisticRegression

from wrapper.meaning.find import MeaningSearch
from wrapper.meaning.kinds import kinds
from wrapper.meaning.page_kinds import fields_of, kind_features

# Sites that may well be of a kind, though they are not labelled so, count neither for it nor against it.
MAYBE = {
    "article": ("article", "recipe", "news", "wiki", "aozora", "hogarmania", "lekkerensimpel"),
    "product": ("product", "book", "camera", "auto", "ebay"),
    "recipe": ("recipe", "hogarmania", "lekkerensimpel"),
}


def lessons_of(site: Site, _: Sequence[Site]) -> list[Lesson]:
    page, lessons = site.pages[0], []
    for stripped in (WHOLE, BARE, NAMELESS):
        search = MeaningSearch(outline_of(page, stripped))
        for name, kind in kinds().items():
            is_maybe = any(word in f"{site.kind} {site.name}" for word in MAYBE.get(name, ()))
            if site.kind == name or page.is_listing or not is_maybe:
                features = kind_features(kind, search.outline, fields_of(kind, search))
                lessons += lesson_of(name, site.fold, [(features, site.kind == name, 1)])
    return lessons


def fit(lessons: Sequence[Lesson]) -> dict:
    return {"kinds": {name: _fit([lesson for lesson in lessons if lesson.model == name]) for name in kinds()}}


def _fit(lessons: Sequence[Lesson]) -> dict[str, float]:
    classifier = LogisticRegression(C=2, class_weight="balanced", max_iter=1000)
    classifier.fit(
        np.vstack([lesson.table for lesson in lessons]), np.hstack([lesson.is_right for lesson in lessons])
    )
    numbers = [*zip(lessons[0].features, classifier.coef_[0]), ("base", classifier.intercept_[0])]
    return {feature: round(float(number), 3) for feature, number in numbers}
