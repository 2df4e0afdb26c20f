"""What a crawl is told to do. It is saved with the crawl."""

import re
from collections.abc import Mapping
from typing import Annotated, Any, Literal

import msgspec
from msgspec import Meta

from wrapper.errors import CrawlError

DAY = 24 * 3600
MAX_CONCURRENCY = 64  # more would be an attack on most sites
MAX_EVERY_DAYS = 3650
# A change to any other setting changes which addresses count, so the crawl begins a new round.
PACE = frozenset({"max_pages", "delay", "concurrency", "timeout", "contact", "every"})
LISTS = ("start", "domains", "patterns", "process", "html_patterns", "download")


class Settings(msgspec.Struct, frozen=True, omit_defaults=True, forbid_unknown_fields=True):
    start: tuple[str, ...] = ()
    domains: tuple[str, ...] = ()
    robots_sitemaps: bool | None = None
    max_pages: Annotated[int, Meta(ge=1)] = 100_000  # more than a day's work at the default delay
    max_depth: Annotated[int, Meta(ge=0)] | None = None
    patterns: tuple[str, ...] = ()
    regex: str = ""
    process: tuple[str, ...] = ()
    process_regex: str = ""
    html_patterns: tuple[str, ...] = ()
    download: tuple[str, ...] = ()
    order: Literal["breadth", "depth", "best"] | None = None
    keywords: dict[str, Annotated[float, Meta(ge=-1e9, le=1e9)]] = {}
    delay: Annotated[float, Meta(ge=0, le=DAY)] = 1.0
    concurrency: Annotated[int, Meta(ge=1, le=MAX_CONCURRENCY)] = 4
    timeout: Annotated[float, Meta(gt=0, le=DAY)] = 30.0
    contact: str = ""
    every: Annotated[float, Meta(ge=0, le=MAX_EVERY_DAYS)] = 0.0
    render: bool = False
    wait_for: str = ""

    @property
    def reads_robots_sitemaps(self) -> bool:
        """A sitemap's pages have no depth, so they would defeat a limit on it."""
        return self.max_depth is None if self.robots_sitemaps is None else self.robots_sitemaps

    def covers_the_same(self, other: "Settings") -> bool:
        return all(getattr(self, name) == getattr(other, name) for name in set(self.__struct_fields__) - PACE)


def merged(saved: Settings, given: Mapping[str, Any]) -> Settings:
    """The saved settings, with those that are given in their place."""
    changes = {name: value for name, value in given.items() if value is not None}
    for name, value in changes.items():
        if name in LISTS and isinstance(value, str):
            changes[name] = [value]
    try:
        settings = msgspec.convert(msgspec.to_builtins(saved) | changes, Settings)
        for regex in (settings.regex, settings.process_regex):
            re.compile(regex)
    except msgspec.ValidationError as error:
        raise CrawlError(f"A setting is wrong: {error}.") from error
    except (re.error, OverflowError, RecursionError) as error:
        raise CrawlError(f"{regex!r} is not a regular expression: {error}.") from error
    if not (settings.contact.isascii() and settings.contact.isprintable()):
        raise CrawlError("The contact is sent in a header, so write it in ASCII.")
    if changes.get("wait_for") and not settings.render:
        raise CrawlError("Only a browser can wait for a selector, so turn rendering on as well.")
    if settings.order == "best" and not settings.keywords:
        raise CrawlError("The order 'best' needs at least one keyword.")
    if settings.keywords and settings.order not in (None, "best"):
        raise CrawlError(f"Keywords set the order, so leave out the order {settings.order!r}.")
    return settings


class State(msgspec.Struct):
    settings: Settings = Settings()
    warc_size: int = 0
    started: float = 0  # this round
    is_finished: bool = False
    succeeded: float = 0  # when the latest round that kept something started
    pages: int = 0  # kept in this round
    parsed: int = 0
    shells: int = 0
    sent_headers: list[str] = []  # the names of those that the user gave
