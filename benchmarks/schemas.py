"""Learning from a schema, with its names alone and with descriptions. usage: schemas.py FOLDS CORPUS...

Each site is read by the models that were trained without it. The descriptions are in descriptions.toml.
"""

import re
import sys
import time
import tomllib
from collections import defaultdict
from collections.abc import Callable
from pathlib import Path
from statistics import mean, median

import sites
import track_rows
import tracks
from score import applies

import wrapper

sys.path.append(str(Path(__file__).parent.parent / "training"))
from corpus import use_fold  # noqa: E402

DESCRIPTIONS = tomllib.loads(Path(__file__).with_name("descriptions.toml").read_text("utf-8"))
MAX_TEST = 10  # pages of a site


def schema_of(site: sites.Site, descriptions: dict[str, str]) -> dict:
    fields = {}
    for name, value in next(iter(site.examples().values())).items():
        shape = (
            {"type": "array", "items": {"type": "string"}} if isinstance(value, list) else {"type": "string"}
        )
        fields[name] = shape | {"description": descriptions.get(name, "")}
    return {"type": "object", "properties": fields}


def list_schema(site: sites.Site) -> dict | None:
    """The columns of the `rows` track, if there are several and they have real names."""
    (example,) = (track_rows.lesson(site) or {"": {track_rows.NAME: [{}]}}).values()
    names = list(example[track_rows.NAME][0])
    if len(names) < 2 or any(re.fullmatch(r"col\d+", name) for name in names):
        return None
    row = {"type": "object", "properties": {name: {"type": "string"} for name in names}}
    return {"type": "object", "properties": {track_rows.NAME: {"type": "array", "items": row}}}


def scored(
    site: sites.Site, judge: Callable[..., float] = tracks.taught, **lesson: dict
) -> tuple[float, float]:
    """F1, and the CPU seconds of learning."""
    start = time.process_time()
    try:
        learned = wrapper.learn(site.train, **lesson)
    except wrapper.WrapperError:
        return 0.0, time.process_time() - start
    seconds = time.process_time() - start
    return judge(site, lambda page: learned.apply(page).to_dict(), lambda _: None), seconds


def main() -> None:
    folds, *corpora = map(Path, sys.argv[1:])
    scores, ratios = defaultdict(list), []
    for site in (site for corpus in corpora for site in sites.load_all(corpus)):
        use_fold(folds, site.name)
        del site.test[MAX_TEST:]
        if schema := list_schema(site):
            scores["lists, names alone"].append(scored(site, track_rows.rows, schema=schema)[0])
        if not applies("taught", site):
            continue
        score, seconds = scored(site, schema=schema_of(site, {}))
        ratios.append(seconds / scored(site, examples=site.examples())[1])
        if site.name.startswith("swde-"):
            described = schema_of(site, DESCRIPTIONS[site.name.split("-")[1]])
            scores["SWDE, names alone"].append(score)
            scores["SWDE, with descriptions"].append(scored(site, schema=described)[0])
        else:
            scores["other sites, names alone"].append(score)
    for name, values in scores.items():
        print(f"{name:28}{len(values):4} sites  F1 {mean(values):.3f}")
    print(f"learning takes {median(ratios):.1f} times as long as teaching the same fields")


if __name__ == "__main__":
    main()
