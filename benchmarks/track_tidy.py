"""The `tidy` track: whether a person would keep the names in untaught output."""

import re
from collections import Counter
from pathlib import Path

from redesign import parse
from sites import Site
from tracks import Note, Run, columns

PAGES = 5
MIN_SITES = 2
NUMBERED = re.compile(r"_\d$")
# These are good names for data, though pages seldom show them.
TRADE_WORDS = frozenset(
    """breadcrumb breadcrumbs byline caption heading headline isbn keywords navigation pagination rows sku
    snippet subtitle thumbnail url""".split()
)


def words_in(text: str) -> set[str]:
    """Only runs of three or more Latin letters are judged."""
    return set(re.findall("[a-z]{3,}", text.lower()))


def words_of(page: Path) -> set[str]:
    return words_in(" ".join(parse(page).xpath("body//text()[not(parent::style | parent::script)]")))


def common_words(everyone: list[Site]) -> frozenset[str]:
    """The corpus serves as the dictionary."""
    sites_with: Counter[str] = Counter()
    for site in everyone:
        sites_with.update(words_of(site.train[0]))
    return TRADE_WORDS | {word for word in sites_with if sites_with[word] >= MIN_SITES}


def complaint(name: str, dictionary: frozenset[str]) -> str | None:
    if NUMBERED.search(name):
        return f"{name}: ends in a number"
    if unknown := words_in(name) - dictionary:
        return f"{name}: not in the dictionary: {' '.join(sorted(unknown))}"
    return None


def tidy(site: Site, run: Run, note: Note, dictionary: frozenset[str]) -> float | None:
    """No labels: the share of names with no complaint. A pair's key is the page's own, so any words do."""
    dictionary |= words_of(site.train[0])
    pages = [columns(run(page)) for page in site.train + site.test[:PAGES]]
    values = {key: [page.get(key, []) for page in pages] for page in pages for key in page if page[key]}
    lists = sorted({holder for holder, _ in values} - {"fields", "pairs"})
    complaints = [complaint(path.rpartition("/")[2], dictionary) for path in lists]
    earlier: dict[str, str] = {}
    for (holder, name), column in values.items():
        if repr(column) in earlier:
            complaints.append(f"{name}: has the values of {earlier[repr(column)]}")
            continue
        earlier[repr(column)] = name
        complaints.append(
            None if holder == "pairs" else complaint(name.removeprefix(f"{holder}/"), dictionary)
        )
    for found in filter(None, complaints):
        note(found)
    return complaints.count(None) / len(complaints) if complaints else None
