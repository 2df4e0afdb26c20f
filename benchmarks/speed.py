"""The CPU time of `apply` beside hand-written XPath and peers, over that of parsing.

usage: speed.py CORPUS [PAGES_A_SITE]
"""

import sys
from collections import defaultdict
from pathlib import Path
from statistics import mean, median

import parsel
import sites
from lxml import etree
from score import applies, cpu_seconds, parse_only
from w3lib.encoding import html_to_unicode

import wrapper

PATHS = ("string(//title)", "string(//h1)", "string(//*[@class='price'])")
COMPILED = [etree.XPath(path) for path in PATHS]


def by_lxml(page: Path) -> list[str]:
    html = html_to_unicode(None, page.read_bytes())[1]
    root = etree.fromstring(html.encode(), etree.HTMLParser(encoding="utf-8", huge_tree=True))
    return [xpath(root) for xpath in COMPILED]


def by_parsel(page: Path) -> list[str | None]:
    selector = parsel.Selector(html_to_unicode(None, page.read_bytes())[1])
    return [selector.xpath(path).get() for path in PATHS]


def main() -> None:
    ratios: dict[str, list[float]] = defaultdict(list)
    slowest: dict[str, tuple[float, str]] = defaultdict(lambda: (0, ""))
    for site in (site for site in sites.load_all(Path(sys.argv[1])) if applies("taught", site)):
        pages = site.test[: int(sys.argv[2]) if sys.argv[2:] else None]
        taught = wrapper.learn(site.train, site.examples())
        runs = {
            "three XPaths, lxml": by_lxml,
            "three XPaths, parsel": by_parsel,
            "wrapper, taught": taught.apply,
            "wrapper, untaught": wrapper.learn(site.train).apply,
        }
        parses = [min(cpu_seconds(parse_only, [page]) for _ in range(3)) for page in pages]
        for name, run in runs.items():
            run(site.train[0])
            costs = [cpu_seconds(run, [page]) for page in pages]
            ratios[name].append(sum(costs) / sum(parses))
            of_pages = (
                (cost / parse, f"{site.name}/{page.name}") for cost, parse, page in zip(costs, parses, pages)
            )
            slowest[name] = max(slowest[name], *of_pages)
    print(f"{'times the parse':24}median   mean  slowest page")
    for name, values in ratios.items():
        ratio, page = slowest[name]
        print(f"{name:24}{median(values):6.1f}{mean(values):7.1f}  {ratio:.0f} ({page})")


if __name__ == "__main__":
    main()
