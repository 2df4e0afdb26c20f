"""Fitting boosted trees with scikit-learn, and writing them as plain numbers."""

from collections.abc import Mapping, Sequence
from itertools import compress
from typing import NamedTuple

import numpy as np
from sklearn.ensemble import HistGradientBoostingClassifier

from wrapper.structure.trees import Trees

DIGITS = 5


class Lesson(NamedTuple):
    """Rows of features from one site, each marked right or wrong."""

    model: str
    fold: int
    features: list[str]
    table: np.ndarray
    is_right: np.ndarray
    weights: np.ndarray


class Recipe(NamedTuple):
    """With a few hundred sites to learn from, a direction for a feature keeps the trees from fitting
    accidents.
    """

    trees: int
    learning_rate: float
    leaves: int
    depth: int
    speak_for: Sequence[str] = ()
    speak_against: Sequence[str] = ()


def lesson_of(model: str, fold: int, rows: Sequence[tuple[Mapping[str, float], bool, float]]) -> list[Lesson]:
    """From rows of features, truth and weight. There is none if there are no rows."""
    if not rows:
        return []
    features, is_right, weights = zip(*rows)
    names = list(features[0])
    table = np.array([[row[name] for name in names] for row in features], np.float32)
    return [Lesson(model, fold, names, table, np.array(is_right), np.array(weights, np.float32))]


def fit(recipe: Recipe, lessons: Sequence[Lesson]) -> dict:
    features = lessons[0].features
    table = np.vstack(
        [lesson.table[:, [lesson.features.index(name) for name in features]] for lesson in lessons]
    )
    is_known = ~np.isnan(table).all(axis=0)  # scikit-learn refuses a feature that no row has
    features, table = list(compress(features, is_known)), table[:, is_known]
    signs = dict.fromkeys(recipe.speak_for, 1) | dict.fromkeys(recipe.speak_against, -1)
    directions = [signs.get(name, 0) for name in features]
    classifier = HistGradientBoostingClassifier(
        monotonic_cst=directions,
        min_samples_leaf=30,
        l2_regularization=5,
        max_features=0.3,
        max_bins=63,
        early_stopping=False,
        random_state=0,
        max_iter=recipe.trees,
        learning_rate=recipe.learning_rate,
        max_leaf_nodes=recipe.leaves,
        max_depth=recipe.depth,
    )
    is_right, weights = (
        np.hstack(part) for part in zip(*((lesson.is_right, lesson.weights) for lesson in lessons))
    )
    stored = _as_numbers(classifier.fit(table, is_right, weights), features)
    # The trees are read from scikit-learn's private attributes, so the copy is checked against the original.
    differences = Trees(stored).of_table(table[:2000]) - classifier.predict_proba(table[:2000])[:, 1]
    assert np.abs(differences).mean() < 0.001, "This version of scikit-learn stores its trees in another way."
    return stored


def _limit(threshold: float) -> float:
    """The greatest 32-bit number that is not above it. Rounding would send some rows the other way."""
    limit = np.float32(min(threshold, 1e30))
    return float(str(limit if float(limit) <= threshold else np.nextafter(limit, np.float32(-np.inf))))


def _as_numbers(classifier: HistGradientBoostingClassifier, features: list[str]) -> dict:
    columns: dict[str, list] = {
        key: [] for key in ("roots", "feature", "left", "right", "number", "unknown_left")
    }
    for (tree,) in classifier._predictors:
        root = len(columns["feature"])
        columns["roots"].append(root)
        for at, node in enumerate(tree.nodes):
            is_leaf = node["is_leaf"]
            columns["number"].append(
                round(node["value"], DIGITS) if is_leaf else _limit(node["num_threshold"])
            )
            columns["feature"].append(int(node["feature_idx"]))
            columns["unknown_left"].append(int(node["missing_go_to_left"]))
            for side in ("left", "right"):
                columns[side].append(root + (at if node["is_leaf"] else int(node[side])))
    depth = max(int(tree.nodes["depth"].max()) for (tree,) in classifier._predictors)
    base = round(float(classifier._baseline_prediction.item()), DIGITS)
    return {"features": features, "base": base, "depth": depth, **columns}
