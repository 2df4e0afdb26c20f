"""Asking politely: robots.txt, a pause between requests, and patience with a busy host."""

import time
from collections import defaultdict
from dataclasses import dataclass, field
from email.utils import mktime_tz, parsedate_tz

import anyio
import httpx
from protego import Protego

from wrapper.crawling.addresses import address_of
from wrapper.crawling.fetching import AGENT, Reply, Request, fetch
from wrapper.crawling.robots import rules_in
from wrapper.crawling.settings import DAY, Settings
from wrapper.page.urls import joined

# RFC 9309 asks for at least 500 KiB and five redirects, and for a copy no older than a day.
MAX_ROBOTS_BYTES = 2**20
MAX_ROBOTS_REDIRECTS = 5
RETRY_PAUSES = (1.0, 3.0)  # seconds before the second and the third try
MAX_WAIT = 900  # seconds; a host that asks for more is left for another run


@dataclass
class Host:
    delay: float
    ready: float = 0.0
    closed: str = ""  # why nothing more is asked of it
    has_answered: bool = False

    def wait(self, seconds: float) -> None:
        if seconds > max(MAX_WAIT, self.delay):
            self.closed = f"the host asks for a wait of {seconds:,.0f} s"
        else:
            self.ready = max(self.ready, time.monotonic() + seconds)

    @property
    def takes_several(self) -> bool:
        return self.has_answered and not self.delay


@dataclass
class Robots:
    rules: Protego = field(default_factory=lambda: Protego.parse(""))
    problem: str = ""  # if it is unreachable, which forbids everything
    sitemaps: list[str] = field(default_factory=list)
    expires: float = field(default_factory=lambda: time.monotonic() + DAY)


class Visitor:
    def __init__(self, client: httpx.AsyncClient, settings: Settings) -> None:
        self.client, self.settings = client, settings
        self.hosts: dict[str, Host] = defaultdict(lambda: Host(settings.delay))
        self.sitemaps: list[str] = []  # named in robots.txt, and not yet taken from here
        self._robots: dict[str, Robots] = {}
        self._reading: dict[str, anyio.Lock] = defaultdict(anyio.Lock)

    async def visit(self, request: Request) -> Reply:
        robots = await self._robots_for(request.url)
        self.sitemaps += robots.sitemaps
        robots.sitemaps.clear()
        return await self.refusal(request.url) or await self._patiently(request)

    async def refusal(self, url: str) -> Reply | None:
        """What stands for the reply, if the address may not be asked for."""
        robots = await self._robots_for(url)
        if robots.problem:
            return Reply(problem=f"robots.txt can't be read, so nothing may be fetched ({robots.problem})")
        if not robots.rules.can_fetch(url, AGENT):
            return Reply(is_disallowed=True)
        closed = self.hosts[address_of(url).host].closed
        return Reply(problem=closed) if closed else None

    def pause_after(self, url: str) -> None:
        host = self.hosts[address_of(url).host]
        host.wait(host.delay)

    def heed(self, url: str, reply: Reply) -> None:
        """A busy host may say when to come back."""
        self.hosts[address_of(url).host].wait(_retry_after(reply) if reply.may_pass else 0)

    async def _robots_for(self, url: str) -> Robots:
        host, location = self.hosts[address_of(url).host], joined(url, "/robots.txt")
        async with self._reading[location]:
            if location not in self._robots or self._robots[location].expires < time.monotonic():
                self._robots[location] = await self._read_robots(location, host)
        return self._robots[location]

    async def _read_robots(self, url: str, host: Host) -> Robots:
        for _ in range(MAX_ROBOTS_REDIRECTS + 1):
            reply = await self._patiently(Request(url, any_type=True, limit=MAX_ROBOTS_BYTES))
            if not (target := address_of(reply.target(url))).hostname:
                break
            url = target.url
        # A 429 is a 4xx, but a host that says so is not inviting a crawl.
        if (reply.problem and not reply.is_too_large) or reply.status >= 500 or reply.status == 429:
            return Robots(problem=reply.problem or f"{reply.status} {reply.phrase}")
        robots = Robots(rules_in((reply.body or b"").decode("utf-8-sig", "replace")))
        delay = robots.rules.crawl_delay(AGENT) or 0
        host.wait(delay)
        host.delay, host.has_answered = max(host.delay, delay), True
        robots.sitemaps += (joined(url, sitemap) for sitemap in robots.rules.sitemaps)
        return robots

    async def _patiently(self, request: Request) -> Reply:
        host = self.hosts[address_of(request.url).host]
        for pause in (*RETRY_PAUSES, 0):
            while not host.closed and (left := host.ready - time.monotonic()) > 0:
                await anyio.sleep(left)
            if host.closed:
                return Reply(problem=host.closed)
            host.wait(host.delay)
            reply = await fetch(self.client, request, self.settings.timeout)
            host.wait(host.delay)
            self.heed(request.url, reply)
            if not reply.may_pass:
                break
            await anyio.sleep(0 if host.closed else pause)
        return reply


def _retry_after(reply: Reply) -> float:
    asked = reply.header("retry-after").strip()
    if asked.isdecimal():
        return float(asked)
    try:
        return mktime_tz(date) - time.time() if (date := parsedate_tz(asked)) else 0
    except (ValueError, OverflowError):
        return 0
