"""Fetching single addresses as the crawler would, with no folder."""

import re
from collections.abc import Callable, Iterator, Mapping, Sequence
from contextlib import contextmanager
from dataclasses import replace
from typing import Any

from wrapper.crawling.addresses import address_of, start_address
from wrapper.crawling.crawler import connected
from wrapper.crawling.credentials import Credentials
from wrapper.crawling.fetching import Request
from wrapper.crawling.replies import page_in, refusal_in
from wrapper.crawling.scope import MAX_REDIRECTS, CrawlScope
from wrapper.crawling.settings import Settings, merged
from wrapper.errors import CrawlError
from wrapper.page.source import Page, Unreadable

Fetch = Callable[[str], Page]
READABLE = re.compile("html|json|^$")  # media types


@contextmanager
def fetching(urls: Sequence[str], given: Mapping[str, Any], credentials: Credentials) -> Iterator[Fetch]:
    """Gives a function that fetches one address. Its calls share their cookies, robots.txt and pauses."""
    settings = merged(Settings(start=tuple(map(start_address, urls))), given)
    with connected(settings, CrawlScope(settings), credentials) as (portal, visitor, render):

        def fetch(asked: str) -> Page:
            url = start_address(asked)
            for _ in range(MAX_REDIRECTS + 1):
                reply = portal.call(visitor.visit, Request(url, any_type=True))
                if render and reply.body and reply.is_html and not reply.problem:
                    reply = portal.call(render, url, reply, False)
                if reason := refusal_in(reply):
                    raise CrawlError(f"Can't fetch {asked}: {reason}.")
                if not (target := reply.target(url)):
                    if reply.body is None or not READABLE.search(reply.media_type):
                        raise CrawlError(f"{asked} is {reply.media_type or 'empty'}, not a page.")
                    return page_in(reply, url)
                if not address_of(target).hostname:
                    raise CrawlError(f"{asked} leads to {target}, which is not an http or https address.")
                url = address_of(target).url
            raise CrawlError(f"Can't fetch {asked}: the redirects go on without end.")

        yield fetch


def fetched(
    urls: Sequence[str], encoding: str | None, credentials: Credentials
) -> Iterator[Page | Unreadable]:
    """An address that fails keeps its turn, so that it stops no batch."""
    with fetching(urls, {}, credentials) as fetch:
        for url in urls:
            try:
                page = fetch(url)
                yield replace(page, encoding=encoding or page.encoding)
            except CrawlError as error:
                yield Unreadable(url, str(error))
