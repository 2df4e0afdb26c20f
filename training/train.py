"""Train the fitted models, and write them to wrapper/weights. See docs/training.md.

    python training/train.py CORPUS... [--only NAME] [--folds FOLDER]

Each model is also trained once without each fold of sites. With those weights, a later model sees a site as
it will see a user's, and the benchmarks judge each site by models that have not seen it.
"""

import argparse
import json
import shutil
from collections.abc import Sequence
from importlib import import_module
from pathlib import Path

import numpy as np
from corpus import FOLDS, Site, load_sites, use_fold
from fit import Lesson, fit
from joblib import Parallel, delayed

from wrapper.structure.trees import WEIGHTS

# Each has a module NAME_lessons.py, and may use the models before it.
MODELS = ("label", "subject", "row", "pager", "slot", "rival", "meaning", "kind", "asked", "likelihood")


def lessons_of(name: str, site: Site, sites: Sequence[Site], folds: Path) -> list[Lesson]:
    if name not in ("slot", "rival", "asked") and not site.has_truth:
        return []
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


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("corpus", nargs="+", type=Path, help="folders of labelled sites")
    parser.add_argument("--only", choices=MODELS, action="append", help="train just this model")
    parser.add_argument(
        "--folds", type=Path, default=Path("build/folds"), help="for the weights of each fold"
    )
    args = parser.parse_args()
    if not (sites := load_sites(args.corpus)):
        parser.error("No site was found in these folders.")
    for folder in (args.folds / str(fold) for fold in range(FOLDS)):
        if not folder.exists():  # a model that is not trained in this run keeps its shipped weights
            shutil.copytree(WEIGHTS, folder)
    by_fold = sorted(sites, key=lambda site: site.fold)
    for name in args.only or MODELS:
        jobs = (delayed(lessons_of)(name, site, sites, args.folds) for site in by_fold)
        lessons = [lesson for of_site in Parallel(-1, batch_size=8)(jobs) for lesson in of_site]
        print(f"{name}: {sum(np.size(lesson.is_right) for lesson in lessons):,} rows", flush=True)
        write_weights(name, lessons, args.folds)
        for line in getattr(import_module(f"{name}_lessons"), "calibration", lambda _: ())(lessons):
            print(line)


if __name__ == "__main__":
    main()
