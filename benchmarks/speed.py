"""The CPU time of `apply` beside hand-written XPath and peers, over that of parsing. usage: speed.py CORPUS"""

import sys
from pathlib import Path
from statistics import median

import sites
import systems
from lxml import etree
from score import applies, cpu_seconds, parse_only
from w3lib.encoding import html_to_unicode

HAND_WRITTEN = [
    etree.XPath(each) for each in ("string(//title)", "string(//h1)", "string(//*[@class='price'])")
]


def by_hand(page: Path) -> list[str]:
    html = html_to_unicode(None, page.read_bytes())[1]
    root = etree.fromstring(html.encode(), etree.HTMLParser(encoding="utf-8", huge_tree=True))
    return [xpath(root) for xpath in HAND_WRITTEN]


def main() -> None:
    ratios: dict[str, list[float]] = {}
    for site in (site for site in sites.load_all(Path(sys.argv[1])) if applies("taught", site)):
        runs = {
            "three hand-written XPaths": by_hand,
            "wrapper, taught": systems.wrapper(site.train, site.examples()),
            "wrapper, untaught": systems.wrapper(site.train, None),
            "autoscraper": systems.autoscraper(site.train, site.examples()),
        }
        for name, run in runs.items():
            run(site.train[0])
            cost = cpu_seconds(run, site.test)
            ratios.setdefault(name, []).append(
                cost / min(cpu_seconds(parse_only, site.test) for _ in range(3))
            )
    for name, values in ratios.items():
        print(f"{name:28}{median(values):6.1f} x parse")
    shares = []
    for site in (site for site in sites.load_all(Path(sys.argv[1])) if applies("content", site)):
        own, peer = systems.wrapper(site.train, None), systems.trafilatura(site.train, None)
        for run in (own, peer):
            run(site.train[0])
        shares.append(cpu_seconds(own, site.test) / cpu_seconds(peer, site.test))
    print(f"content takes {median(shares):.2f} of trafilatura's time")


if __name__ == "__main__":
    main()
