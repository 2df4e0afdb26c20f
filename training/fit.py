"""Fitting boosted trees with scikit-learn, and writing them as plain numbers."""

from collections.abc import Sequence

import numpy as np
from lessons import Lesson
from sklearn.ensemble import HistGradientBoostingClassifier

from wrapper.meaning.trees import Trees

# With a few hundred sites to learn from, these directions keep the trees from fitting accidents.
SPEAK_FOR = """label_cue before_cue after_cue previous_cue next_cue label_lead own_label label_stems class_cue
class_share class_size icon_cue link_cue own_marks value_words known_value like_value like_form is_marked_up
stated_elsewhere in_own_item cut_as_taught in_linked_data is_stated group_is_stated near_is_stated
label_is_last headed_by_label class_lead group_has_value_word""".split()
SPEAK_AGAINST = """label_against before_against inside_against inside_cue class_against is_contradicted
is_guess in_menu in_foot in_related in_comments in_struck in_hidden title_distance shared_with_title
is_constant label_cue_behind class_cue_behind class_share_behind own_against own_cue is_copy""".split()
SETTINGS = {
    "value": {"max_iter": 250, "learning_rate": 0.07, "max_leaf_nodes": 24, "max_depth": 7},
    "line": {"max_iter": 120, "learning_rate": 0.1, "max_leaf_nodes": 20, "max_depth": 6},
}
DIGITS = 5


def fit(model: str, lessons: Sequence[Lesson]) -> dict:
    lessons = [each for each in lessons if each.model == model]
    features = lessons[0].features
    table = np.vstack([each.table[:, [each.features.index(name) for name in features]] for each in lessons])
    directions = [(name in SPEAK_FOR) - (name in SPEAK_AGAINST) for name in features]
    if model == "line":
        directions[features.index("class_size")] = 0  # there it is a count
    classifier = HistGradientBoostingClassifier(
        monotonic_cst=directions,
        min_samples_leaf=30,
        l2_regularization=5,
        max_features=0.3,
        max_bins=63,
        early_stopping=False,
        random_state=0,
        **SETTINGS[model],
    )
    is_right, weights = (
        np.hstack(part) for part in zip(*((each.is_right, each.weights) for each in lessons))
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
