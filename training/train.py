"""Train the model of meaning, and write its weights. See docs/meaning.md.

    python training/train.py CORPUS...

The model for each fold of sites is trained on the other folds. With --folds, those are saved too, so that
benchmarks/meaning.py can judge each site by a model that has not seen it.
"""

import argparse
import json
from collections.abc import Iterator, Sequence
from pathlib import Path

from corpus import BARE, FOLDS, NAMELESS, WHOLE, Site, load_sites, outline_of
from fit import Lesson, fit
from joblib import Parallel, delayed
from meaning_lessons import RECIPES, lessons_of
from sklearn.linear_model import LogisticRegression

from wrapper.meaning import trees
from wrapper.meaning.find import Seeker
from wrapper.meaning.kinds import kinds
from wrapper.meaning.page_kinds import fields_of, kind_features

SHIPPED = Path(__file__).parent.parent / "wrapper/meaning/weights.json"
KIND_PAGES = 1  # of each site
# Sites that may well be of a kind, though they are not labelled so, count neither for it nor against it.
MAYBE = {
    "article": ("recipe", "news", "wiki", "aozora", "hogarmania", "lekkerensimpel"),
    "product": ("book", "camera", "auto", "ebay"),
    "recipe": ("hogarmania", "lekkerensimpel"),
}

KindRow = tuple[str, int, dict[str, float], bool]


def tree_weights(lessons: Sequence[Lesson], without_fold: int | None) -> dict:
    kept = [each for each in lessons if each.fold != without_fold]
    return {
        model: fit(recipe, [each for each in kept if each.model == model])
        for model, recipe in RECIPES.items()
    }


def kind_rows(sites: Sequence[Site], weights: dict) -> list[KindRow]:
    """`weights` have not seen these sites, as the shipped ones will not have seen a user's."""
    loaded = trees.Weights(weights)
    trees.shipped_weights = lambda: loaded
    return [row for site in sites for row in _rows_of(site)]


def _rows_of(site: Site) -> Iterator[KindRow]:
    for page in site.pages[:KIND_PAGES]:
        for stripped in (WHOLE, BARE, NAMELESS):
            seeker = Seeker(outline_of(page, stripped))
            for name, kind in kinds().items():
                is_maybe = any(word in f"{site.kind} {site.name}" for word in MAYBE.get(name, ()))
                if site.kind == name or page.is_listing or not is_maybe:
                    features = kind_features(kind, seeker.outline, fields_of(kind, seeker))
                    yield name, site.fold, features, site.kind == name


def kind_weights(rows: Sequence[KindRow], without_fold: int | None) -> dict[str, dict[str, float]]:
    weights = {}
    for name in kinds():
        own = [
            (features, is_of) for kind, fold, features, is_of in rows if kind == name and fold != without_fold
        ]
        classifier = LogisticRegression(C=2, class_weight="balanced", max_iter=1000)
        classifier.fit([list(features.values()) for features, _ in own], [is_of for _, is_of in own])
        numbers = [*zip(own[0][0], classifier.coef_[0]), ("base", classifier.intercept_[0])]
        weights[name] = {feature: round(float(number), 3) for feature, number in numbers}
    return weights


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("corpus", nargs="+", type=Path, help="folders of labelled sites")
    parser.add_argument("--folds", type=Path, help="a folder for the weights of each fold")
    args = parser.parse_args()
    sites, run = load_sites(args.corpus), Parallel(-1)
    if not sites:
        parser.error("No truth.json was found in these folders.")
    lessons = [each for own in run(delayed(lessons_of)(site, sites) for site in sites) for each in own]
    folds = [*range(FOLDS), None]
    weights = run(delayed(tree_weights)(lessons, fold) for fold in folds)
    held_out = ([site for site in sites if site.fold == fold] for fold in range(FOLDS))
    rows = [row for own in run(map(delayed(kind_rows), held_out, weights)) for row in own]
    for fold, stored in zip(folds, weights):
        if fold is None or args.folds:
            path = SHIPPED if fold is None else args.folds / f"{fold}.json"
            path.parent.mkdir(parents=True, exist_ok=True)
            path.write_text(
                json.dumps(stored | {"kinds": kind_weights(rows, fold)}, separators=(",", ":")) + "\n"
            )


if __name__ == "__main__":
    main()
