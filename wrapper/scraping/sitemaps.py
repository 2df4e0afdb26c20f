"""A sitemap as a listing. Its addresses are handed on as one reply of JSON, with a row for each."""

from collections.abc import Callable
from typing import NamedTuple

import msgspec

from wrapper.crawling.addresses import Address
from wrapper.crawling.on_request import Answer, Answers
from wrapper.crawling.reading import is_sitemap, sitemap_links
from wrapper.crawling.scope import CrawlScope, Link
from wrapper.errors import PageError
from wrapper.page.parse import Document, parse
from wrapper.page.source import Page
from wrapper.sources.patterns import spellings

MAX_SITEMAPS = 50_000  # the protocol's limit for an index


class Sitemap(NamedTuple):
    document: Document
    gaps: list[str]
    is_cut_short: bool


def read_sitemap(
    start: Address, fetch: Callable[[Address], Answer], answers: Answers, scope: CrawlScope, limit: int
) -> Sitemap:
    """Return the first `limit` addresses that fit the patterns, of the sitemap and of those that it names."""
    sitemaps, seen, gaps = [start], {start.key}, []
    urls: dict[str, str] = {}
    for sitemap in sitemaps:
        if len(urls) > limit or len(sitemaps) > MAX_SITEMAPS:
            gaps += [] if len(urls) > limit else [f"{start.url} names too many sitemaps."]
            break
        try:
            links = _links_in(fetch(sitemap), answers)
        except PageError as error:
            gaps.append(f"The sitemap {sitemap.url} failed: {str(error).rstrip('.')}.")
            continue
        for link in links:
            if link.role != "sitemap":
                if scope.crawled.allow(*spellings(link.address.url)):
                    urls.setdefault(link.address.key, link.address.url)
            elif link.address.key not in seen:
                seen.add(link.address.key)
                sitemaps.append(link.address)
    if not urls:
        reason = gaps[0] if gaps else "Check --pattern, or give another sitemap."
        raise PageError(f"The sitemap {start.url} gives no address. {reason}")
    rows = [{"url": url} for url in list(urls.values())[:limit]]
    page = Page(msgspec.json.encode(rows), name=start.url, url=start.url)
    return Sitemap(parse(page), gaps, len(urls) > limit)


def _links_in(answer: Answer, answers: Answers) -> list[Link]:
    body = answers.reply(answer).body if not answer.problem else None
    if not (body and is_sitemap(body)):
        raise PageError(answer.problem or "it is no sitemap")
    return list(sitemap_links(body, answer.address.url))
