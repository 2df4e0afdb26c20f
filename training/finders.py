"""Train the finders of wrapper/structure, and write their weights. See docs/training.md.

    python training/finders.py CORPUS... [--only NAME] [--folds FOLDER]

The model for each fold of sites is trained on the other folds. With --folds, those are saved too, so that
the benchmarks can judge each site by a model that has not seen it.
"""

import argparse
import json
from collections.abc import Sequence
from pathlib import Path

import label_lessons
import pager_lessons
import row_lessons
import subject_lessons
from corpus import FOLDS, load_sites
from fit import Lesson, Recipe, fit
from joblib import Parallel, delayed

from wrapper.structure import trees

FINDERS = {"labels": label_lessons, "subject": subject_lessons, "rows": row_lessons, "pager": pager_lessons}


def write_weights(name: str, recipe: Recipe, lessons: Sequence[Lesson], folds: Path | None) -> None:
    targets = {None: trees.WEIGHTS} | {fold: folds / str(fold) for fold in range(FOLDS) if folds}
    without = ([each for each in lessons if each.fold != fold] for fold in targets)
    for folder, stored in zip(targets.values(), Parallel(-1)(delayed(fit)(recipe, each) for each in without)):
        folder.mkdir(parents=True, exist_ok=True)
        (folder / f"{name}.json").write_text(json.dumps(stored, separators=(",", ":")) + "\n")


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("corpus", nargs="+", type=Path, help="folders of labelled sites")
    parser.add_argument("--only", choices=FINDERS, action="append", help="train just this finder")
    parser.add_argument("--folds", type=Path, help="a folder for the weights of each fold")
    args = parser.parse_args()
    if not (sites := load_sites(args.corpus)):
        parser.error("No truth.json was found in these folders.")
    for name in args.only or FINDERS:
        finder = FINDERS[name]
        lessons = [each for own in Parallel(-1)(map(delayed(finder.lessons_of), sites)) for each in own]
        print(f"{name}: {sum(len(each.table) for each in lessons):,} rows from {len(sites)} sites")
        write_weights(name, finder.RECIPE, lessons, args.folds)


if __name__ == "__main__":
    main()
