"""The `status` and `complete` tracks: the share of pages whose status tells the truth."""

from collections.abc import Callable
from dataclasses import replace
from statistics import mean

import track_rows
import tracks
from sites import Site
from tracks import Note, Run

CLEARLY_WRONG = 0.5  # between this and a perfect score, either status can be defended


def status(site: Site, run: Run, note: Note) -> float | None:
    names = {name for example in site.examples().values() for name in example}

    def worst_field(one: Site, result: dict) -> float:
        fields = result.get("fields") or {}
        return min(tracks.score_field(one, name, {one.test[0]: fields.get(name)}, _ignore) for name in names)

    return _truthful(site, run, note, worst_field)


def complete(site: Site, run: Run, note: Note) -> float | None:
    return _truthful(site, run, note, lambda one, result: track_rows.rows(one, lambda _: result, _ignore))


def _truthful(site: Site, run: Run, note: Note, score_of: Callable[[Site, dict], float]) -> float | None:
    verdicts = []
    for page in site.test:
        result = run(page)
        score = score_of(replace(site, test=[page]), result)
        if not CLEARLY_WRONG <= score < 1:
            verdicts.append((result["status"] == "ok") == (score == 1))
            if not verdicts[-1]:
                note(f"{page.name} is {result['status']}, with a score of {score:.2f}")
    return mean(verdicts) if verdicts else None


def _ignore(_: str) -> None:
    pass
