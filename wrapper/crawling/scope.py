"""Which addresses a crawl visits, and which pages it keeps."""

import re
from collections import Counter
from functools import cache
from typing import Literal, NamedTuple
from urllib.parse import urlsplit

from publicsuffixlist import PublicSuffixList

from wrapper.crawling.addresses import Address, address_of
from wrapper.crawling.settings import Settings
from wrapper.errors import CrawlError
from wrapper.sources.patterns import Patterns, spellings

MAX_ADDRESS_CHARS = 2048  # the sitemap protocol's limit
MAX_SEGMENT_REPEATS = 3  # more come from a relative link that adds itself at each step
MAX_REDIRECTS = 10
# These two end what has no end, unless the user has set a depth. Long paged lists must pass both.
MAX_DEPTH = 1000
MAX_BARREN_CHAIN = 100  # pages in a row that say nothing new but for their digits
ENDLESS = "seems to have no end, like a calendar"
OUTSIDE = "outside the domains"
FILE_NAME = re.compile(
    r"(?i)\.(?:jpe?g|png|gif|webp|avif|svg|ico|bmp|tiff?|mp[34]|m4[av]|mov|avi|mkv|webm|wav|ogg|flac|pdf|epub"
    r"|docx?|xlsx?|pptx?|od[tsp]|csv|zip|gz|tgz|bz2|xz|7z|rar|tar|exe|msi|dmg|apk|iso|css|woff2?|ttf)$"
)

Role = Literal["start", "listing", "link", "sitemap", "image"]


class Link(NamedTuple):
    address: Address
    role: Role = "link"
    text: str = ""
    referrer: str = ""
    depth: int = 0
    redirects: int = 0
    barren: int = 0


class Domain(NamedTuple):
    name: str
    port: int | Literal["any"] | None

    def holds(self, address: Address) -> bool:
        return f".{address.hostname}".endswith(f".{self.name}") and self.port in ("any", address.port)


class CrawlScope:
    def __init__(self, settings: Settings) -> None:
        self.max_depth = settings.max_depth
        starts = [address_of(url) for url in settings.start]
        self.start_hosts = {address.host for address in starts}
        self.domains = [named_domain(name) for name in settings.domains] or _roots(starts)
        self.crawled = Patterns(settings.patterns, settings.regex)
        self.processed = Patterns(settings.process, settings.process_regex)
        self.sources = Patterns(settings.html_patterns)
        self.downloaded = Patterns(settings.download, flags=re.IGNORECASE) if settings.download else None

    def downloads(self, url: str) -> bool:
        return bool(self.downloaded and self.downloaded.allow(*spellings(url)))

    def holds(self, address: Address) -> bool:
        return address.host in self.start_hosts or any(domain.holds(address) for domain in self.domains)

    def why_not_visit(self, link: Link) -> str:
        address, url = link.address, link.address.url
        if not address.hostname:
            return "not an http or https address"
        if not self.holds(address):
            return OUTSIDE
        if link.redirects > MAX_REDIRECTS:
            return f"more than {MAX_REDIRECTS} redirects"
        if link.role in ("start", "listing"):
            return ""
        if link.role != "sitemap":
            is_file = link.role == "image" or bool(FILE_NAME.search(urlsplit(url).path))
            if self.crawled.exclude(*spellings(url)):
                return "excluded by a crawl pattern"
            if is_file:
                return "" if self.downloads(url) else "a file, not a page"
            if not self.crawled.allow(*spellings(url)):
                return "fits no crawl pattern"
        if len(url) > MAX_ADDRESS_CHARS or _repeats_itself(url):
            return ENDLESS
        if self.max_depth is not None and link.role != "sitemap":
            return f"deeper than {self.max_depth}" if link.depth > self.max_depth else ""
        return ENDLESS if link.depth > MAX_DEPTH or link.barren > MAX_BARREN_CHAIN else ""

    def why_not_keep(self, url: str, html: str) -> str:
        if not self.processed.allow(*spellings(url)):
            return "not chosen by the process patterns"
        return "" if self.sources.allow(html) else "not chosen by the HTML patterns"


def named_domain(name: str) -> Domain:
    address = address_of(name if "://" in name else f"http://{name.lstrip('*.')}")
    if not address.hostname:
        raise CrawlError(f"{name!r} is not a domain. Write it like example.com.")
    return Domain(address.hostname, address.port or "any")


def _roots(starts: list[Address]) -> list[Domain]:
    """That of www.shop.co.jp is shop.co.jp. An IP address has none."""
    named = (start for start in starts if not re.fullmatch(r"[\d.]+|.*:.*", start.hostname))
    return [
        Domain(_suffixes().privatesuffix(start.hostname) or start.hostname, start.port) for start in named
    ]


@cache
def _suffixes() -> PublicSuffixList:
    """The list takes a tenth of a second to read, and one scrape has several scopes."""
    return PublicSuffixList()


def _repeats_itself(url: str) -> bool:
    """Short numbers are passed over: /1/1/1/1 is how some sites file their pages."""
    segments = Counter(
        segment for segment in urlsplit(url).path.split("/") if segment and not segment.isdigit()
    )
    return max(segments.values(), default=0) > MAX_SEGMENT_REPEATS
