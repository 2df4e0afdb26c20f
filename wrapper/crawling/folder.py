"""A crawl as its users see it: pages, outcomes and dates."""

import os
import sqlite3
from collections import Counter
from collections.abc import Iterator
from datetime import UTC, datetime
from pathlib import Path
from typing import Any, TypedDict

import msgspec

from wrapper.crawling.advice import advice
from wrapper.crawling.settings import DAY, State
from wrapper.errors import CrawlError
from wrapper.page.source import PageLike
from wrapper.sources.crawl_folder import INDEX, KEPT, crawled_pages, reading, rows

REPORT = "report.csv"
OUTCOMES = (*KEPT, "gone", "followed", "redirected", "skipped", "failed", "queued")
# A run that cron starts a second sooner than yesterday must not wait another day.
EARLY_SHARE = 0.01


class Visit(TypedDict):
    url: str
    outcome: str
    reason: str
    status: int | None
    depth: int
    referrer: str
    file: str | None


def state_of(database: sqlite3.Connection) -> State:
    try:
        return msgspec.json.decode(database.execute("SELECT json FROM state").fetchone()[0], type=State)
    except (msgspec.DecodeError, TypeError) as error:
        raise CrawlError(f"The settings in {INDEX} are damaged. Crawl into another folder.") from error


class Crawl:
    """A folder that `crawl` has filled. Iterating over it gives each address's latest page."""

    def __init__(self, folder: str | os.PathLike[str]) -> None:
        self.folder = Path(folder)
        if not (self.folder / INDEX).is_file():
            raise CrawlError(f"{folder} holds no crawl. Give an address to start one.")

    def __iter__(self) -> Iterator[PageLike]:
        return crawled_pages(self.folder)

    @property
    def _state(self) -> State:
        with reading(self.folder) as database:
            return state_of(database)

    @property
    def settings(self) -> dict[str, Any]:
        """Those that differ from the defaults."""
        return dict(msgspec.to_builtins(self._state.settings))

    @property
    def next_date(self) -> datetime | None:
        state = self._state
        if not state.settings.every:
            return None
        seconds = state.succeeded + state.settings.every * DAY if state.succeeded else state.started
        return datetime.fromtimestamp(seconds, UTC)

    @property
    def is_due(self) -> bool:
        """One with no schedule, or that was stopped midway, always is."""
        state, date = self._state, self.next_date
        early = EARLY_SHARE * min(state.settings.every, 1) * DAY
        return not (date and state.is_finished) or (date - datetime.now(UTC)).total_seconds() <= early

    def visits(self) -> Iterator[Visit]:
        """Every address that the latest round met, and what came of it."""
        for row in rows(self.folder, ", ".join(Visit.__annotations__), "outcome IS NOT NULL"):
            yield {name: row[name] for name in Visit.__annotations__}  # type: ignore[misc]

    def counts(self) -> Counter[str]:
        """Addresses by outcome."""
        with reading(self.folder) as database:
            found = dict(database.execute("SELECT outcome, count(*) FROM addresses GROUP BY outcome"))
        return Counter({outcome: found[outcome] for outcome in OUTCOMES if outcome in found})

    @property
    def warnings(self) -> list[str]:
        """Why the folder may hold less than was hoped for."""
        with reading(self.folder) as database:
            return list(advice(database, state_of(database)))

    def __repr__(self) -> str:
        return f"<Crawl {str(self.folder)!r}: {dict(self.counts())}>"
