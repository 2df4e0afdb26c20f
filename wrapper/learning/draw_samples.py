"""Choosing samples from more pages than are worth aligning, such as a whole crawl."""

from collections import Counter
from collections.abc import Iterable, Iterator, Sequence
from contextlib import suppress
from hashlib import sha256
from heapq import nsmallest
from itertools import chain, islice
from pathlib import PureWindowsPath
from urllib.parse import unquote

from wrapper.errors import PageError
from wrapper.extract.result import Notice
from wrapper.page.parse import parse
from wrapper.page.source import Page, PageLike, as_page, name_of
from wrapper.template.page_build import structure_of

MAX_SAMPLES = 200  # more teach nothing new
DRAWN_SAMPLES = 20  # enough to show what is optional, and few enough to look through


def drawn(given: Iterable[PageLike], named: object, warnings: list[Notice]) -> list[tuple[int, PageLike]]:
    """With their positions. Of too many, those that are named, and varied ones of a draw by content alone."""
    pages = enumerate(given)
    first = list(islice(pages, MAX_SAMPLES + 1))
    if len(first) <= MAX_SAMPLES:
        return first
    keys = {str(key) for key in named} if isinstance(named, Iterable) else set()
    names = {_last_part(key) for key in keys}
    chosen: dict[int, PageLike] = {}

    def lots() -> Iterator[tuple[bytes, int, PageLike]]:
        for position, page in chain(first, pages):
            if str(position) in keys or _last_part(name_of(page) or "") in names:
                chosen[position] = page
            with suppress(PageError):
                html = as_page(page).html
                yield (
                    sha256(html.encode(errors="replace") if isinstance(html, str) else html).digest(),
                    position,
                    page,
                )

    pool = [(position, as_page(page)) for _, position, page in nsmallest(MAX_SAMPLES, lots())]
    taken = set(map(id, varied([page for _, page in pool], DRAWN_SAMPLES)))
    chosen.update((position, page) for position, page in pool if id(page) in taken)
    message = f"There are over {MAX_SAMPLES} pages, so {len(chosen)} of them were taken as samples."
    warnings.append({"code": "sampled", "field": None, "message": message})
    return sorted(chosen.items())[:MAX_SAMPLES]


def varied(pages: Sequence[Page], count: int) -> list[Page]:
    structures = {}
    for at, page in enumerate(pages):
        with suppress(PageError):
            structures[at] = structure_of(parse(page))
    return [pages[at] for at in most_varied(structures, count)]


def most_varied(structures: dict[int, set[str]], count: int) -> list[int]:
    """Return the numbers of so many pages, in order.

    Half are the first ones, for what is usual. Each further one shows most that none before it has.
    """
    structures = dict(structures)
    counts = Counter(nesting for structure in structures.values() for nesting in structure)
    usual = {nesting for nesting, seen in counts.items() if 2 * seen > len(structures)}
    chosen = list(structures)[: -(-count // 2)]
    known = set().union(*(structures.pop(at) for at in chosen))
    while structures and len(chosen) < count:
        # A page of another template has most that is new, but is no sample.
        at = max(
            structures,
            key=lambda at: (
                2 * len(structures[at] & usual) >= len(usual),
                sum(map(counts.__getitem__, structures[at] - known)),
            ),
        )
        chosen.append(at)
        known |= structures.pop(at)
    return sorted(chosen)


def _last_part(name: str) -> str:
    return unquote(PureWindowsPath(name).name).casefold()  # it takes either kind of slash
