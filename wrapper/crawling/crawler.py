"""One run: settling the settings, then visiting until nothing waits or enough is kept."""

import asyncio
import time
from collections import Counter
from collections.abc import Awaitable, Callable, Iterator, Mapping
from contextlib import ExitStack, contextmanager
from importlib.util import find_spec
from pathlib import Path
from typing import Any

from anyio.from_thread import BlockingPortal, start_blocking_portal

from wrapper.crawling.addresses import address_of, start_address
from wrapper.crawling.credentials import NONE, Credentials
from wrapper.crawling.fetching import Reply, client_for
from wrapper.crawling.folder import REPORT, Crawl, Visit
from wrapper.crawling.frontier import FROM_ROBOTS, Frontier, Row
from wrapper.crawling.politeness import Visitor
from wrapper.crawling.replies import ReplyHandler, is_page
from wrapper.crawling.scope import CrawlScope, Link, named_domain
from wrapper.crawling.settings import Settings, merged
from wrapper.crawling.store import Store, opened
from wrapper.errors import CrawlError
from wrapper.files import replacing, write_csv
from wrapper.page.source import Page, PageLike
from wrapper.sources.crawl_folder import INDEX, KEPT, crawled_pages, is_begun

OnPage = Callable[[PageLike], object]
Render = Callable[[str, Reply, bool], Awaitable[Reply]]  # the last says whether to load all its rows
OnProgress = Callable[[Counter[str], str], object]  # this run's outcomes, and the latest address


def settings_for(folder: Path, given: Mapping[str, Any], reset: bool) -> Settings:
    saved = Crawl(folder)._state.settings if (folder / INDEX).is_file() and is_begun(folder) else Settings()
    settings = merged(Settings(start=saved.start) if reset else saved, given)
    settings = merged(settings, {"start": list(dict.fromkeys(map(start_address, settings.start)))})
    if not settings.start:
        raise CrawlError(f"{folder} holds no crawl. Give an address to start one.")
    if not (reset or set(saved.start) <= set(settings.start)):
        raise CrawlError(
            f"{folder} holds a crawl from {', '.join(saved.start)}. Give that too, choose another folder, "
            "or reset the settings."
        )
    return checked(settings)


def checked(settings: Settings) -> Settings:
    for name in settings.domains:
        named_domain(name)
    if settings.render and not find_spec("playwright"):
        raise CrawlError("Rendering needs an extra: pip install 'wrapper-induction[render]'.")
    return settings


def run(
    folder: Path,
    settings: Settings,
    if_due: bool = False,
    on_page: OnPage | None = None,
    on_progress: OnProgress | None = None,
    credentials: Credentials = NONE,
) -> bool:
    """Whether it was due."""
    with opened(folder) as store:
        state = store.state
        frontier = Frontier(store.database, settings, CrawlScope(settings))
        credentials.refuse_if_lacking(state.sent_headers)
        with store.transaction():
            state.sent_headers = credentials.sent_names
            earlier, state.settings = state.settings, settings
            is_alike = settings.covers_the_same(earlier)
            has_room = bool(frontier.hosts) and earlier.max_pages <= state.pages < settings.max_pages
            goes_on = is_alike and (has_room or not state.is_finished)
            if goes_on:
                state.is_finished = False
            elif not is_alike:
                _begin_round(store, frontier)
        if if_due and not Crawl(folder).is_due:
            return False
        if is_alike and not goes_on:
            with store.transaction():
                _begin_round(store, frontier)
        try:
            if on_page and goes_on:  # so that each run tells of the whole round
                for page in crawled_pages(folder, outcomes=KEPT):
                    on_page(page)
            handler = ReplyHandler(store, frontier)
            with visiting(handler, credentials, on_page, on_progress) as visit_all:
                visit_all()
            finish_round(handler)
        finally:
            write_report(Crawl(folder))
    return True


def _begin_round(store: Store, frontier: Frontier) -> None:
    state = store.state
    state.started, state.is_finished = time.time(), False
    state.pages = state.parsed = state.shells = 0
    frontier.begin_round()


class _Round:
    """Its steps run beside the requests, on one thread: two busy threads would mostly wait for each other."""

    def __init__(self, handler: ReplyHandler, visitor: Visitor, render: Render | None) -> None:
        self.handler, self.visitor, self.render = handler, visitor, render
        self.store, self.frontier = handler.store, handler.frontier
        self.running: dict[asyncio.Task[Reply], Row] = {}
        self.outcomes: Counter[str] = Counter()

    def _is_free(self, host: str) -> bool:
        is_idle = all(row["host"] != host for row in self.running.values())
        return is_idle or self.visitor.hosts[host].takes_several

    async def _visit(self, row: Row) -> Reply:
        reply = await self.visitor.visit(self.handler.request_for(row))
        if self.render and is_page(row, reply):
            return await self.render(row["url"], reply, self.handler.is_of_a_listing(row))
        return reply

    async def step(self) -> tuple[str, Page | None] | None:
        """The next address that is done, with its page if that is kept."""
        state, running = self.store.state, self.running
        room = min(state.settings.concurrency, state.settings.max_pages - state.pages)
        while len(running) < room and (row := self.frontier.next(self._is_free, running.values())):
            running[asyncio.create_task(self._visit(row))] = row
        if not running:
            return None
        await asyncio.wait(running, return_when=asyncio.FIRST_COMPLETED)
        task = next(task for task in running if task.done())
        row = running.pop(task)
        with self.store.transaction():
            page = self.handler.file(row, task.result())
            self.frontier.add(_named_sitemaps(self.visitor), FROM_ROBOTS)
        self.outcomes[(self.frontier.find(row["key"]) or row)["outcome"]] += 1
        return row["url"], page

    async def stop(self) -> None:
        for task in self.running:
            task.cancel()
        await asyncio.gather(*self.running, return_exceptions=True)


@contextmanager
def connected(
    settings: Settings, scope: CrawlScope, credentials: Credentials
) -> Iterator[tuple[BlockingPortal, Visitor, Render | None]]:
    with ExitStack() as stack:
        # The event loop has a thread of its own, so that this works where one runs already, as in Jupyter.
        portal = stack.enter_context(start_blocking_portal())
        client = stack.enter_context(portal.wrap_async_context_manager(client_for(settings, credentials)))
        visitor = Visitor(client, settings)
        render = None
        if settings.render:
            from wrapper.crawling.rendering import renderer_for  # it needs the extra

            render = stack.enter_context(
                portal.wrap_async_context_manager(renderer_for(visitor, scope))
            ).render
        yield portal, visitor, render


@contextmanager
def visiting(
    handler: ReplyHandler, credentials: Credentials, on_page: OnPage | None, on_progress: OnProgress | None
) -> Iterator[Callable[[], None]]:
    """Give a function that visits addresses until none waits."""
    with connected(handler.store.state.settings, handler.scope, credentials) as (portal, visitor, render):
        work = _Round(handler, visitor, render)

        def visit_all() -> None:
            while done := portal.call(work.step):
                url, page = done
                if page and on_page:
                    on_page(page)
                if on_progress:
                    on_progress(work.outcomes, url)

        try:
            yield visit_all
        finally:
            portal.call(work.stop)


def finish_round(handler: ReplyHandler) -> None:
    store, state = handler.store, handler.store.state
    with store.transaction():
        state.is_finished = True
        handler.drop_moved_copies()
        if any(outcome in KEPT for outcome in Crawl(store.folder).counts()):
            state.succeeded = state.started


def _named_sitemaps(visitor: Visitor) -> Iterator[Link]:
    while visitor.sitemaps:
        url = visitor.sitemaps.pop(0)
        if visitor.settings.reads_robots_sitemaps:
            yield Link(address_of(url), "sitemap", referrer="robots.txt")


def write_report(crawl: Crawl) -> None:
    with replacing(crawl.folder / REPORT) as draft:
        write_csv(draft, Visit.__annotations__, (visit.values() for visit in crawl.visits()))
