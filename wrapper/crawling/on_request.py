"""A crawl that follows no link: its caller names each address, and gets the answer."""

import sqlite3
import time
from collections.abc import Callable, Iterable, Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import NamedTuple

from wrapper.crawling.addresses import Address, address_of
from wrapper.crawling.crawler import OnProgress, finish_round, visiting, write_report
from wrapper.crawling.credentials import Credentials
from wrapper.crawling.fetching import Reply
from wrapper.crawling.folder import Crawl
from wrapper.crawling.frontier import Frontier
from wrapper.crawling.replies import EMPTY, GONE_STATUSES, NO_CONTENT, ReplyHandler
from wrapper.crawling.scope import MAX_REDIRECTS, CrawlScope, Link
from wrapper.crawling.settings import Settings
from wrapper.crawling.store import opened, stored_reply
from wrapper.errors import PageError
from wrapper.page.parse import Document, parse
from wrapper.page.source import as_page
from wrapper.sources.crawl_folder import KEPT, stored_page

OF_THE_LISTING = "role != 'link'"
NOT_ASKED_FOR = "not fetched, since the limit of pages was reached"


class Answer(NamedTuple):
    address: Address  # after the redirects
    problem: str = ""  # why there is no page
    digest: str = ""  # of the page
    is_gone: bool = False  # the site says that there is no such page
    is_file: bool = False


class Answers:
    """What a crawl's folder holds for each address. Asking fetches nothing."""

    def __init__(self, folder: Path, database: sqlite3.Connection) -> None:
        self.folder, self.database = folder, database

    def ask(self, links: Iterable[Link]) -> None:
        """Fetch those addresses that this round has not visited yet."""

    def forget_visits(self, addresses: Iterable[Address]) -> None:
        """Let these addresses, and those that they led to, be fetched anew."""

    def answer(self, address: Address) -> Answer:
        for _ in range(MAX_REDIRECTS + 1):
            row = self._row(address)
            if row is None or row["outcome"] in (None, "queued"):
                return Answer(address, NOT_ASKED_FOR)
            if row["outcome"] in KEPT:
                return Answer(address_of(row["url"])._replace(key=row["key"]), digest=row["digest"])
            if not row["target"]:
                is_file = row["reason"].endswith("not a page")
                is_gone = row["status"] in (*GONE_STATUSES, NO_CONTENT) or row["reason"] == EMPTY
                return Answer(address, row["reason"], is_gone=is_gone, is_file=is_file)
            address = address_of(row["target"])._replace(key=row["target"])
        return Answer(address, "the redirects go on without end")

    def document(self, answer: Answer) -> Document:
        """Return the page of an answer that has one, or raise a PageError if it can't be parsed."""
        if not (row := self._row(answer.address)):
            raise PageError(answer.problem)
        return parse(as_page(stored_page(self.folder, row)))

    def reply(self, answer: Answer) -> Reply:
        """Return the headers and the bytes of an answer that has a page."""
        if not (row := self._row(answer.address)):
            raise PageError(answer.problem)
        return stored_reply(self.folder, row)

    def _row(self, address: Address) -> sqlite3.Row | None:
        query = "SELECT * FROM addresses WHERE key = ?"
        row: sqlite3.Row | None = self.database.execute(query, [address.key]).fetchone()
        return row


class _FreshAnswers(Answers):
    def __init__(self, handler: ReplyHandler, visit_all: Callable[[], None]) -> None:
        super().__init__(handler.store.folder, handler.store.database)
        self._handler, self._visit_all = handler, visit_all

    def ask(self, links: Iterable[Link]) -> None:
        with self._handler.store.transaction():
            self._handler.frontier.add(links)
        self._visit_all()

    def forget_visits(self, addresses: Iterable[Address]) -> None:
        rows = (
            self._row(visited) for address in addresses for visited in (address, self.answer(address).address)
        )
        numbers = ", ".join(str(row["id"]) for row in rows if row)
        with self._handler.store.transaction():
            self._handler.frontier.forget_visits(f"id IN ({numbers})")


@contextmanager
def asking(
    folder: Path, settings: Settings, credentials: Credentials, goes_on: bool, on_progress: OnProgress | None
) -> Iterator[Answers]:
    """A round that was stopped goes on, and so does a finished one with `goes_on`.

    The listing's pages are always fetched anew, since rows may have moved between them meanwhile.
    """
    with opened(folder) as store:
        state, frontier = store.state, Frontier(store.database, settings, CrawlScope(settings))
        with store.transaction():
            state.sent_headers = credentials.sent_names
            if settings.covers_the_same(state.settings) and (goes_on or not state.is_finished):
                frontier.forget_visits(f"{OF_THE_LISTING} OR outcome IN ('queued', 'failed')")
            else:
                frontier.forget_visits()
                state.started = time.time()
            state.settings, state.is_finished, state.pages = settings, False, 0
        try:
            handler = ReplyHandler(store, frontier, follows_links=False)
            with visiting(handler, credentials, None, on_progress) as visit_all:
                yield _FreshAnswers(handler, visit_all)
            finish_round(handler)
            store.database.execute("DELETE FROM addresses WHERE outcome IS NULL")
        finally:
            write_report(Crawl(folder))
