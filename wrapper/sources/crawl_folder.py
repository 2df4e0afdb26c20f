"""The pages of a crawl. Its index tells where each address's latest version lies in the WARC file."""

import sqlite3
from collections.abc import Collection, Iterator
from contextlib import closing, contextmanager
from dataclasses import replace
from datetime import UTC, datetime
from io import BytesIO
from pathlib import Path

from wrapper.errors import CrawlError
from wrapper.page.source import Page, Unreadable
from wrapper.sources.archives import Archive

INDEX, PAGES, FILES = "crawl.sqlite", "pages.warc.gz", "files"
SCRAPED_CRAWL = "crawl"  # its folder in that of a scrape
FORMAT = 1
KEPT = ("new", "changed", "unchanged")
ROWS_AT_A_TIME = 500  # a reader that held the index open would keep a crawl from starting
BUSY_SECONDS = 30


def connection(folder: Path, create: bool = False) -> sqlite3.Connection:
    uri = f"{(folder / INDEX).resolve().as_uri()}?mode={'rwc' if create else 'rw'}"
    database = sqlite3.connect(uri, BUSY_SECONDS, isolation_level=None, check_same_thread=False, uri=True)
    database.row_factory = sqlite3.Row
    if database.execute("PRAGMA user_version").fetchone()[0] > FORMAT:
        database.close()
        raise CrawlError(f"The crawl in {folder} was made by a newer version. Upgrade wrapper-induction.")
    return database


@contextmanager
def reading(folder: Path) -> Iterator[sqlite3.Connection]:
    try:
        with closing(connection(folder)) as database:
            yield database
    except sqlite3.Error as error:
        raise CrawlError(
            f"Can't read {folder / INDEX}: {error}. The pages can still be read from {folder / PAGES}."
        ) from error


def is_begun(folder: Path) -> bool:
    with reading(folder) as database:
        return bool(database.execute("SELECT 1 FROM sqlite_master").fetchone())


def rows(folder: Path, columns: str, condition: str = "1") -> Iterator[sqlite3.Row]:
    query = f"SELECT id, {columns} FROM addresses WHERE id > ? AND {condition} ORDER BY id LIMIT ?"
    last = 0
    while True:
        with reading(folder) as database:
            found = database.execute(query, [last, ROWS_AT_A_TIME]).fetchall()
        if not found:
            return
        yield from found
        last = found[-1]["id"]


def count_crawled(folder: Path) -> int:
    with reading(folder) as database:
        return int(database.execute("SELECT count(start) FROM addresses").fetchone()[0])


def crawled_pages(
    folder: Path, encoding: str | None = None, outcomes: Collection[str] | None = None, of_items: bool = False
) -> Iterator[Page | Unreadable]:
    """With `of_items`, it leaves out the pages of a scraped listing."""
    condition = "start IS NOT NULL AND role = 'link'" if of_items else "start IS NOT NULL"
    with reading(folder) as database:
        started = database.execute("SELECT json_extract(json, '$.started') FROM state").fetchone()[0] or 0
    for row in rows(folder, "url, start, size, outcome", condition):
        if outcomes is None or row["outcome"] in outcomes:
            page = stored_page(folder, row, encoding)
            # A copy that the site confirmed in the latest round is as fresh as that round.
            if isinstance(page, Page):
                page = _not_before(page, started if row["outcome"] in KEPT else 0)
            yield page


def _not_before(page: Page, seconds: float) -> Page:
    stored = datetime.fromisoformat(page.fetched_at).timestamp() if page.fetched_at else 0
    return replace(page, fetched_at=timestamp(max(stored, seconds)))


def timestamp(seconds: float) -> str:
    return datetime.fromtimestamp(seconds, UTC).isoformat(timespec="milliseconds").replace("+00:00", "Z")


def stored_page(folder: Path, row: sqlite3.Row, encoding: str | None = None) -> Page | Unreadable:
    try:
        with (folder / PAGES).open("rb") as file:
            file.seek(row["start"])
            record = file.read(row["size"])
    except OSError as error:
        return Unreadable(row["url"], f"Can't read {folder / PAGES}: {error.strerror}.")
    archive = Archive(row["url"], encoding, bool)
    archive.media_type = ""  # a scraped listing may be JSON
    page = next(archive.from_stream(BytesIO(record)))
    if isinstance(page, Page) and page.url:
        return page
    return Unreadable(row["url"], f"{row['url']} is damaged in {folder / PAGES}. Crawl into a new folder.")
