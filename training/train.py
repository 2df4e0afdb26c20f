"""Train the fitted models, and write them to wrapper/weights. See docs/training.md.

    python training/train.py CORPUS... [--only NAME] [--folds FOLDER]

Each model is also trained once without each fold of sites. With those weights, a later model sees a site as
it will see a user's, and the benchmarks judge each site by models that have not seen it.
"""

import argparse
import json
import shutil
from collections import Counter
from collections.abc import Iterator, Sequence
from importlib import import_module
from pathlib import Path

import numpy as np
from corpus import FOLDS, Site, load_sites, use_fold
from fit import Lesson, fit
from joblib import Parallel, delayed
from sklearn.metrics import average_precision_score
from wanted_columns import judged_columns

from wrapper.structure.trees import WEIGHTS, fitted, use_weights

# Each has a module NAME_lessons.py, and may use the models before it.
MODELS = ("label", "subject", "row", "pager", "slot", "rival", "meaning", "kind", "asked", "likelihood")
FROM_JUDGED_COLUMNS = ("slot", "rival", "asked")  # the others learn from sites with a truth.json only
MIN_SITES = 4  # in each fold; a word must be on so many sites to get a weight


def sites_for(name: str, sites: Sequence[Site]) -> list[Site]:
    """Return the sites that have labels for this model. Those of one fold follow each other."""
    labelled = [site for site in sites if site.has_truth]
    if name in FROM_JUDGED_COLUMNS:
        labelled = [site for site in sites if site.has_truth or site.name in judged_columns()]
    return sorted(labelled, key=lambda site: site.fold)


def lessons_of(name: str, site: Site, sites: Sequence[Site], folds: Path) -> list[Lesson]:
    use_fold(folds, site.name)
    return import_module(f"{name}_lessons").lessons_of(site, sites)


def weights_of(name: str, lessons: Sequence[Lesson]) -> dict[str, dict]:
    """By the name of their file. A module has recipes for trees, or else fits its own model."""
    module = import_module(f"{name}_lessons")
    if hasattr(module, "fit"):
        return module.fit(lessons)
    return {
        model: fit(recipe, [lesson for lesson in lessons if lesson.model == model])
        for model, recipe in module.RECIPES.items()
    }


def write_weights(name: str, lessons: Sequence[Lesson], folds: Path) -> None:
    folders = {None: WEIGHTS} | {fold: folds / str(fold) for fold in range(FOLDS)}
    jobs = (
        delayed(weights_of)(name, [lesson for lesson in lessons if lesson.fold != fold]) for fold in folders
    )
    for folder, models in zip(folders.values(), Parallel(-1)(jobs)):
        for model, stored in models.items():
            (folder / f"{model}.json").write_text(json.dumps(stored, separators=(",", ":")) + "\n")


def quality_of(name: str, lessons: Sequence[Lesson], folds: Path) -> Iterator[str]:
    """Yield lines that say how good the new weights are, on sites that they were not trained on."""
    module = import_module(f"{name}_lessons")
    if hasattr(module, "calibration"):
        yield from module.calibration(lessons)
    elif not hasattr(module, "fit"):
        for model in module.RECIPES:
            of_model = [lesson for lesson in lessons if lesson.model == model]
            yield f"{model}: the average precision by folds is {precision_by_folds(of_model, folds):.3f}"


def precision_by_folds(lessons: Sequence[Lesson], folds: Path) -> float:
    likelihoods = []
    for lesson in lessons:
        use_weights(folds / str(lesson.fold))
        likelihoods += fitted(lesson.model).of_columns(dict(zip(lesson.features, lesson.table.T))).tolist()
    return average_precision_score(np.hstack([lesson.is_right for lesson in lessons]), likelihoods)


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("corpus", nargs="+", type=Path, help="folders of labelled sites")
    parser.add_argument("--only", choices=MODELS, action="append", help="train just this model")
    parser.add_argument(
        "--folds", type=Path, default=Path("build/folds"), help="for the weights of each fold"
    )
    args = parser.parse_args()
    sites, names = load_sites(args.corpus), args.only or MODELS
    for name in names:
        labelled = sites_for(name, sites)
        counts = Counter(site.fold for site in labelled)
        if any(counts[fold] < MIN_SITES for fold in range(FOLDS)):
            parser.error(
                f"{name} needs {MIN_SITES} sites with labels in each of {FOLDS} folds, or some 30 in all. "
                f"These folders have {len(labelled)}. Sites with no truth.json serve only for "
                f"{', '.join(FROM_JUDGED_COLUMNS)}. See docs/training.md."
            )
    for folder in (args.folds / str(fold) for fold in range(FOLDS)):
        if not folder.exists():  # a model that is not trained in this run keeps its shipped weights
            shutil.copytree(WEIGHTS, folder)
    for name in names:
        jobs = (delayed(lessons_of)(name, site, sites, args.folds) for site in sites_for(name, sites))
        lessons = [lesson for of_site in Parallel(-1, batch_size=8)(jobs) for lesson in of_site]
        print(f"{name}: {sum(np.size(lesson.is_right) for lesson in lessons):,} rows", flush=True)
        write_weights(name, lessons, args.folds)
        for line in quality_of(name, lessons, args.folds):
            print(line)


if __name__ == "__main__":
    main()
