"""The main list and the next page, from one page and no wrapper. usage: lone.py FOLDS CORPUS...

Each site is read by the models that were trained without it.
"""

import sys
from pathlib import Path
from statistics import mean
from urllib.parse import unquote, urldefrag

import sites
import tracks

import wrapper

sys.path.append(str(Path(__file__).parent.parent / "training"))
from corpus import LabelledPage, load_sites, use_fold  # noqa: E402

MIN_ROWS = 3


def list_score(name: str, page: LabelledPage) -> float:
    lists = wrapper.read(page.page(), records=True).to_dict()["records"]
    main_list = {"records": {key: lists[key] for key in list(lists)[:1]}}
    site = sites.Site(name, [page.path], [page.path], {page.path.name: page.truth})
    return tracks.records(site, lambda _: main_list, lambda _: None)


def finds_next(page: LabelledPage) -> bool:
    found = wrapper.read(page.page(), records=True).next_page
    wanted = list(map(unquote, page.truth["next_page"]))
    return unquote(urldefrag(found).url) in wanted if found else not wanted


def main() -> None:
    folds, *corpora = map(Path, sys.argv[1:])
    lists, pagers = [], []
    for site in load_sites(corpora):
        use_fold(folds, site.name)
        longest = max(site.pages, key=lambda page: len(page.truth.get("records", [])))
        if len(longest.truth.get("records", [])) >= MIN_ROWS:
            lists.append(list_score(site.name, longest))
        pagers += (finds_next(page) for page in site.pages if "next_page" in page.truth)
    print(f"main list {len(lists):4} sites  F1 {mean(lists):.3f}")
    print(f"next page {len(pagers):4} pages  right {mean(pagers):.3f}")


if __name__ == "__main__":
    main()
