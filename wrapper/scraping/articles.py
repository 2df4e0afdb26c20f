"""An article that a site has spread over several pages, as one text."""

import re
from collections.abc import Callable, Iterator, Sequence
from dataclasses import replace
from functools import partial
from itertools import dropwhile

from wrapper.crawling.credentials import Credentials
from wrapper.crawling.single import Fetch, fetching
from wrapper.errors import CrawlError
from wrapper.extract.result import Result
from wrapper.page.parse import parse
from wrapper.page.source import Page, PageLike, Unreadable
from wrapper.structure.outline import outline_of
from wrapper.structure.pager import next_page
from wrapper.structure.rows import find_lists

MAX_PARTS = 50
SURELY_A_LISTING = 0.8
ENDING = re.compile(r"(?:[-_/]\d{1,2})?(?:\.\w+|/)?$")  # of an address, which its further pages replace


def whole_articles(
    urls: Sequence[str], read: Callable[[PageLike], Result], encoding: str | None, credentials: Credentials
) -> Iterator[Result]:
    with fetching(urls, {}, credentials) as fetch:

        def get(url: str) -> Page:
            page = fetch(url)
            return replace(page, encoding=encoding or page.encoding)

        for url in urls:
            try:
                page = get(url)
            except CrawlError as error:
                yield read(Unreadable(url, str(error)))
            else:
                yield _joined(page, get, read)


def _joined(page: Page, fetch: Fetch, read: Callable[[PageLike], Result]) -> Result:
    """The next page of a blog or a manual is another text, and its address does not go on from this one's."""
    result, stem, seen = read(page), ENDING.sub("", page.url or "", 1), {page.url}
    if not result.content or _is_a_listing(page):
        return result
    blocks = result.content.split("\n\n")
    while (url := next_page(parse(page))) and url not in seen and re.match(rf"{re.escape(stem)}[\W_]", url):
        try:
            if len(seen) >= MAX_PARTS:
                raise CrawlError(f"Only the first {MAX_PARTS} pages were read.")
            seen.add(url)
            part = read(page := fetch(url))
            if not part.content:
                raise CrawlError(part.error or f"{url} has no main text.")
        except CrawlError as error:
            result.warn("next-page", f"The text may be cut short. {error}")
            result.status = "drifted"
            break
        paragraphs = part.content.split("\n\n")
        if not (fresh := list(dropwhile(partial(_is_repeated, blocks), paragraphs))):
            break
        blocks += fresh
    result.content = "\n\n".join(blocks)
    return result


def _is_repeated(before: Sequence[str], block: str) -> bool:
    """Each page may repeat the title with its number."""
    return block in before or (before[0].startswith("#") and block.startswith(before[0]))


def _is_a_listing(page: Page) -> bool:
    outline = outline_of(parse(page))
    return any(
        found.likelihood >= SURELY_A_LISTING
        and all(outline.stretches[row.start].box.is_in("link") for row in found.rows)
        for found in find_lists(outline)[:1]
    )
