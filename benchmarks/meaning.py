"""How well fields are found by meaning, each site by weights that were trained without it.

usage: meaning.py FOLDS CORPUS... [--track NAME]

FOLDS is the folder that `training/train.py --folds` wrote. A labelled value is right, empty or wrong.
"""

import argparse
import json
import sys
import time
from collections import Counter
from collections.abc import Iterator, Sequence
from pathlib import Path

from metrics import as_list

import wrapper
from wrapper.meaning.clues import standard_clues
from wrapper.meaning.kinds import kinds, standard_called
from wrapper.meaning.mentions import key_of
from wrapper.page.spelling import letters
from wrapper.structure.cues import words_of

sys.path.append(str(Path(__file__).parent.parent / "training"))
from corpus import BARE, WHOLE, LabelledPage, Site, load_sites, use_fold  # noqa: E402

MIN_LIST_F1 = 0.9  # of its words
SET_ASIDE = 0  # the fold whose misses were not used to develop the method
ARTICLE_FIELDS = {"title": "title", "author": "author", "published": "date"}  # and trafilatura's names

Outcomes = Iterator[str]


def is_right(name: str, given: list[str], wanted: list[str], is_coarse: bool) -> bool:
    if is_coarse:  # SWDE labels whole text nodes, each place where the value stands
        spelling = letters("".join(given))
        return any(
            spelling in true and 2 * len(spelling) >= len(true)
            for true in map(letters, ["".join(wanted), *wanted])
        )
    clues = standard_clues(standard_called(name) or "title")
    if clues.shape == "lines":
        spelling, theirs = (Counter(words_of(" ".join(values))) for values in (given, wanted))
        return 2 * (spelling & theirs).total() >= MIN_LIST_F1 * (spelling.total() + theirs.total())
    return key_of("".join(given), clues) == key_of("".join(wanted), clues)


def judged(
    site: Site, page: LabelledPage, fields: dict, names: Sequence[str], is_ok: bool = False
) -> Outcomes:
    for name in (name for name in names if name in page.fields):
        given = [str(value) for value in as_list(fields.get(name))]
        right = bool(given) and is_right(name, given, page.fields[name], not site.kind)
        if right:
            yield "right"
        elif not given:
            yield "empty"
        else:
            yield "silent" if is_ok else "wrong"


def taught_on(pages: Sequence[LabelledPage], labelled: int = 2) -> wrapper.Wrapper:
    lists = {name for page in pages for name, values in page.fields.items() if len(values) > 1}
    examples = {
        at: {
            name: values if name in lists else values[0]
            for name, values in page.fields.items()
            if name != "published"  # it is labelled as an ISO date, which the page need not show
        }
        for at, page in enumerate(pages[:labelled])
    }
    return wrapper.learn([page.page() for page in pages], examples)


def applied(site: Site, learn, pages: Sequence[LabelledPage], names: Sequence[str]) -> Outcomes:
    try:
        learned = learn()
    except wrapper.WrapperError:
        learned = None
    for page in pages:
        result = learned.apply(page.page()) if learned else wrapper.Result()
        yield from judged(site, page, result.fields, names, result.status == "ok")


def _names(pages: Sequence[LabelledPage]) -> list[str]:
    return sorted({name for page in pages for name in page.fields} - {"published"})


def second(site: Site, _: Sequence[Site]) -> Outcomes:
    if site.kind and not site.is_redesign and site.pages[1:]:
        yield from applied(site, lambda: taught_on(site.pages[:1]), site.pages[1:], _names(site.pages[:1]))


def redesign(site: Site, _: Sequence[Site]) -> Outcomes:
    before, after = ([page for page in site.pages if page.era == era] for era in ("before", "after"))
    if before:
        yield from applied(site, lambda: taught_on(before), after, _names(before))


def kind(site: Site, _: Sequence[Site], is_bare: bool = False) -> Outcomes:
    for page in site.pages if site.kind and not site.is_redesign else ():
        result = wrapper.read(page.page(BARE if is_bare else WHOLE), kind=site.kind)
        yield from judged(site, page, result.fields, [*kinds()[site.kind].fields], result.status == "ok")


def bare(site: Site, sites: Sequence[Site]) -> Outcomes:
    return kind(site, sites, is_bare=True)


def like(site: Site, sites: Sequence[Site]) -> Outcomes:
    peers = [other for other in sites if other.subject == site.subject and other is not site][:3]
    if site.subject and not site.kind and peers:
        samples = [page.page() for page in site.pages[:3]]
        yield from applied(
            site,
            lambda: wrapper.learn(samples, like=[taught_on(peer.pages[:4]) for peer in peers]),
            site.pages[3:],
            _names([page for peer in peers for page in peer.pages[:2]]),
        )


def beside_trafilatura(sites: Sequence[Site], folds: Path) -> None:
    import trafilatura

    def peer(page: wrapper.Page) -> dict:
        found = trafilatura.extract(page.html, url=page.url, with_metadata=True, output_format="json")
        facts = json.loads(found or "{}")
        return {name: facts.get(theirs) for name, theirs in ARTICLE_FIELDS.items()}

    readers = {"wrapper": lambda page: wrapper.read(page, kind="article").fields, "trafilatura": peer}
    articles = [
        (site, page)
        for site in sites
        if site.kind == "article" and not site.is_redesign
        for page in site.pages
    ]
    seconds, right, labelled = Counter(), Counter(), Counter()
    for at, (site, page) in enumerate([*articles[:3], *articles]):
        use_fold(folds, site.name)
        for reader, read in readers.items():
            given, start = page.page(), time.process_time()
            fields = read(given)
            if at >= 3:  # the first few only load the libraries
                seconds[reader] += time.process_time() - start
                for name in ARTICLE_FIELDS:
                    outcomes = list(judged(site, page, fields, [name]))
                    right[reader, name] += outcomes.count("right")
                    labelled[reader, name] += len(outcomes)
    for reader in readers:
        shares = "  ".join(
            f"{name} {right[reader, name] / labelled[reader, name]:.2f}" for name in ARTICLE_FIELDS
        )
        print(f"{reader:12}{shares}  time {seconds[reader] / seconds['trafilatura']:.2f}")


TRACKS = {track.__name__: track for track in (second, redesign, kind, bare, like)}


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("folds", type=Path)
    parser.add_argument("corpus", nargs="+", type=Path)
    parser.add_argument("--track", action="append", choices=[*TRACKS, "trafilatura"])
    args = parser.parse_args()
    sites = load_sites(args.corpus)
    folds = args.folds
    for name in args.track or [*TRACKS, "trafilatura"]:
        if name == "trafilatura":
            beside_trafilatura(sites, folds)
            continue
        every, aside = Counter(), Counter()
        for site in sites:
            use_fold(folds, site.name)
            outcomes = Counter(TRACKS[name](site, sites))
            every += outcomes
            aside += outcomes if site.fold == SET_ASIDE else Counter()
        for title, counts in (("all", every), ("set aside", aside)):
            counts["wrong"] += counts["silent"]
            size = counts.total() - counts["silent"] or 1
            shares = "  ".join(
                f"{outcome} {counts[outcome] / size:.3f}" for outcome in ("right", "empty", "wrong", "silent")
            )
            print(f"{name:10}{title:10}{size:6} values  {shares}", flush=True)


if __name__ == "__main__":
    main()
