"""Choosing samples from more pages than are worth aligning, such as a whole crawl."""

from collections.abc import Iterable, Iterator
from contextlib import suppress
from hashlib import sha256
from heapq import nsmallest
from itertools import chain, islice
from pathlib import PureWindowsPath
from urllib.parse import unquote

from wrapper.errors import PageError
from wrapper.extract.result import Notice
from wrapper.page.source import PageLike, as_page, name_of

MAX_SAMPLES = 200  # more teach nothing new
DRAWN_SAMPLES = 20  # enough to show what is optional, and few enough to look through


def drawn(given: Iterable[PageLike], named: object, warnings: list[Notice]) -> list[tuple[int, PageLike]]:
    """With their positions. Of too many, those that are named, and some drawn by their content alone."""
    pages = enumerate(given)
    first = list(islice(pages, MAX_SAMPLES + 1))
    if len(first) <= MAX_SAMPLES:
        return first
    keys = {str(key) for key in named} if isinstance(named, Iterable) else set()
    names = {_last_part(key) for key in keys}
    chosen: dict[int, PageLike] = {}

    def lots() -> Iterator[tuple[bytes, int, PageLike]]:
        for position, each in chain(first, pages):
            if str(position) in keys or _last_part(name_of(each) or "") in names:
                chosen[position] = each
            with suppress(PageError):
                html = as_page(each).html
                yield (
                    sha256(html.encode(errors="replace") if isinstance(html, str) else html).digest(),
                    position,
                    each,
                )

    chosen.update([(position, each) for _, position, each in nsmallest(DRAWN_SAMPLES, lots())])
    message = f"There are over {MAX_SAMPLES} pages, so {len(chosen)} of them were taken as samples."
    warnings.append({"code": "sampled", "field": None, "message": message})
    return sorted(chosen.items())[:MAX_SAMPLES]


def _last_part(name: str) -> str:
    return unquote(PureWindowsPath(name).name).casefold()  # it takes either kind of slash
