"""A page as it stands after its scripts have run."""

import time
from collections.abc import AsyncIterator
from contextlib import asynccontextmanager, suppress
from dataclasses import replace
from importlib.resources import files

import anyio
import httpx
from playwright.async_api import Browser, BrowserContext, Error, Page

from wrapper.crawling import guard
from wrapper.crawling.addresses import address_of
from wrapper.crawling.browser import CLOSE_SECONDS, Chromium, first_line
from wrapper.crawling.fetching import Reply
from wrapper.crawling.more_rows import (
    AT_THE_END,
    ENDING,
    MAX_CONTROLS,
    MAX_STEPS,
    PressPlan,
    load_all,
    plan_for,
)
from wrapper.crawling.page_requests import PageRequests, SharedFiles
from wrapper.crawling.politeness import Visitor
from wrapper.crawling.scope import CrawlScope
from wrapper.errors import CrawlError
from wrapper.page.source import MAX_PAGE_BYTES

WATCH, SNAPSHOT, MORE_ROWS = (
    (files("wrapper.crawling") / "static" / name).read_text("utf-8")
    for name in ("watch.js", "snapshot.js", "more_rows.js")
)
ROWS = "window[Symbol.for('wrapper.rows')]"  # what more_rows.js leaves in the page
POLL_SECONDS = 0.1
QUIET_SECONDS = 0.5  # with no request, no change and no short timer, after which a page has settled
MAX_RESTLESS_SECONDS = 3  # after its last request; a page that still changes shows a clock or a slide show
SNAPSHOT_SECONDS = 5  # past the time limit; a page that can't be read by then hangs
# These describe the source. An unchanged source says nothing of the data that its scripts fetch.
SOURCE_HEADERS = (b"content-type", b"etag", b"last-modified")


class _BrowserLost(Exception):
    pass


class Renderer:
    def __init__(self, chromium: Chromium, visitor: Visitor, scope: CrawlScope) -> None:
        self.chromium, self.visitor, self.settings = chromium, visitor, visitor.settings
        self.guard = guard.Guard(scope, self.settings.start, guard.is_public)
        visitor.client.event_hooks["request"].append(self.guard.check)
        self._shared = SharedFiles()
        self._second_try = anyio.Lock()

    async def render(self, url: str, reply: Reply, loads_more: bool) -> Reply:
        """`reply` with the rendered page as its body, or with a problem."""
        try:
            with suppress(_BrowserLost):
                return await self._in_browser(url, reply, loads_more)
            # Second tries take turns, so that the page which ended the browser fails alone.
            async with self._second_try:
                return await self._in_browser(url, reply, loads_more)
        except _BrowserLost:
            return replace(reply, problem="the browser died on it twice")
        finally:
            self.visitor.pause_after(url)

    async def _in_browser(self, url: str, reply: Reply, loads_more: bool) -> Reply:
        browser = await self.chromium.running()
        requests = PageRequests(url, reply, self.visitor, self.guard, self._shared)
        problem = f"the page hangs: it did not answer in {self.settings.timeout:g} s"
        try:
            async with self._tab(browser, requests) as tab:
                with anyio.move_on_after(self.settings.timeout + SNAPSHOT_SECONDS) as clock:
                    rendered = await self._read(tab, requests, reply)
                    if not loads_more or rendered.problem or rendered.moved_to:
                        return rendered
                    return await self._with_all_rows(tab, requests, rendered, clock)
        except Exception as error:  # Playwright raises a plain Exception when its driver is gone
            problem = f"the browser failed on it: {first_line(error)}"
        if self.chromium.has_lost(browser):
            raise _BrowserLost
        return replace(reply, problem=problem)

    @asynccontextmanager
    async def _tab(self, browser: Browser, requests: PageRequests) -> AsyncIterator[Page]:
        """Each page has a context of its own, so that none leaves anything behind for the next."""
        context: BrowserContext | None = None
        is_closed = False
        try:
            with anyio.fail_after(max(self.settings.timeout, CLOSE_SECONDS)):
                context = await browser.new_context(
                    user_agent=self.visitor.client.headers["user-agent"],
                    service_workers="block",
                    accept_downloads=False,
                    bypass_csp=True,  # a page's policy could forbid what the snapshot does
                )
                await context.route(lambda _: True, requests.answer)
                await context.add_init_script(WATCH)
                requests.tab = await context.new_page()
            yield requests.tab
        finally:
            requests.stop()
            with suppress(Exception), anyio.fail_after(CLOSE_SECONDS):
                if context:
                    await context.close()
                    is_closed = True
            if not is_closed:
                self.chromium.give_up(browser)

    async def _read(self, tab: Page, requests: PageRequests, reply: Reply) -> Reply:
        await tab.goto(requests.url, wait_until="commit", timeout=0)
        is_ready = await self._waited(tab, requests, self.settings.wait_for)
        if requests.moved_to or not tab.url.startswith("http"):
            return replace(reply, moved_to=requests.moved_to or tab.url)
        html, encoding = await tab.evaluate(SNAPSHOT, [requests.url, MAX_PAGE_BYTES])
        if html is None:
            return replace(reply, problem=f"larger than the limit of {MAX_PAGE_BYTES >> 20} MB")
        awaited = (
            f"{self.settings.wait_for} did not appear" if self.settings.wait_for else "it did not settle"
        )
        headers = [
            (b"X-Archive-Orig-" + name if name.lower() in SOURCE_HEADERS else name, value)
            for name, value in reply.headers.raw
        ]
        notes = ["" if is_ready else f"{awaited} in {self.settings.timeout:g} s", requests.problem]
        return replace(
            reply,
            headers=httpx.Headers([*headers, (b"Content-Type", b"text/html; charset=utf-8")]),
            body=html.encode(errors="replace"),
            source_encoding=str(encoding),
            note="; ".join(filter(None, notes)),
        )

    async def _with_all_rows(
        self, tab: Page, requests: PageRequests, rendered: Reply, clock: anyio.CancelScope
    ) -> Reply:
        """Return the page after pressing or scrolling until its list ends. Each step has its own time."""
        host = self.visitor.hosts[address_of(requests.url).host]

        def renew_clock(pause: float = 0) -> None:
            clock.deadline = anyio.current_time() + pause + self.settings.timeout + SNAPSHOT_SECONDS

        async def step(action: str) -> int:
            pause = max(host.delay - requests.quiet_seconds, host.ready - time.monotonic(), 0)
            renew_clock(pause)
            await anyio.sleep(pause)
            requests.begin_step()
            if await tab.evaluate(f"{ROWS}.{action}()") and not await self._waited(tab, requests, ""):
                requests.lost_data = requests.lost_data or "the page did not settle"
            return int(await tab.evaluate(f"{ROWS}.collect()"))

        renew_clock()
        await tab.evaluate(MORE_ROWS)
        ending, tried = "", set[str]()
        limit = min(MAX_STEPS, self.settings.max_pages)
        while ending in ("", AT_THE_END) and (plan := await self._plan(tab, requests.url)):
            if plan["words"] in tried or (tried and not plan["words"]):
                break
            tried.add(plan["words"])
            count = await tab.evaluate(f"plan => {ROWS}.begin(plan)", plan)
            ended = await load_all(step, count, bool(plan["words"]), limit, lambda: requests.lost_data)
            if not (ended or ending):
                break
            ending = ended or f"{plan['words']} brought no rows"
            if len(tried) > MAX_CONTROLS:
                ending = "its controls keep changing"
            renew_clock()
        if not ending:
            return rendered
        renew_clock()
        finish = f"([ending, args]) => ({ROWS}.finish('{ENDING}', ending), ({SNAPSHOT}\n)(args))"
        html, _ = await tab.evaluate(finish, [ending, [requests.url, MAX_PAGE_BYTES]])
        if html is None:
            return replace(rendered, problem=f"with all its rows, larger than {MAX_PAGE_BYTES >> 20} MB")
        return replace(rendered, body=html.encode(errors="replace"))

    async def _plan(self, tab: Page, url: str) -> PressPlan | None:
        script = f"args => {ROWS}.numbered(() => ({SNAPSHOT}\n)(args))"
        numbered, _ = await tab.evaluate(script, [url, MAX_PAGE_BYTES])
        return plan_for(numbered, url) if numbered else None

    async def _waited(self, tab: Page, requests: PageRequests, selector: str) -> bool:
        """Wait for the selector, or else until the page has settled. Return whether that came in time."""
        deadline = time.monotonic() + self.settings.timeout
        while not (is_ready := await self._is_ready(tab, requests, selector)) and time.monotonic() < deadline:
            await anyio.sleep(POLL_SECONDS)
        return is_ready

    async def _is_ready(self, tab: Page, requests: PageRequests, selector: str) -> bool:
        if requests.moved_to or not tab.url.startswith("http"):
            return True
        if selector:
            return bool(await tab.locator(f"css={selector}").count())
        if requests.quiet_seconds < QUIET_SECONDS:
            return False
        try:
            unchanged, loaded = await tab.evaluate("window[Symbol.for('wrapper.quietSeconds')]()")
        except Error as error:
            if "navigation" not in error.message:  # else it is loading itself again
                raise
            return False
        quiet = min(loaded, requests.quiet_seconds)
        return bool(min(unchanged, quiet) >= QUIET_SECONDS or quiet >= MAX_RESTLESS_SECONDS)


@asynccontextmanager
async def renderer_for(visitor: Visitor, scope: CrawlScope) -> AsyncIterator[Renderer]:
    """A missing browser or a wrong selector shows before any page is asked for."""
    chromium = Chromium()
    try:
        browser = await chromium.running()
        if selector := visitor.settings.wait_for:
            async with await browser.new_page() as tab:
                try:
                    await tab.locator(f"css={selector}").count()
                except Error as error:
                    raise CrawlError(
                        f"{selector!r} is not a CSS selector. Write it like '.price'."
                    ) from error
        yield Renderer(chromium, visitor, scope)
    finally:
        await chromium.aclose()
