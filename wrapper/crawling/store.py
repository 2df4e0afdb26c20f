"""A crawl's folder, open for writing.

A page is on disk before the transaction that tells of it ends, and what lies past the last transaction is
cut off when the folder is next opened. So a crash at any moment loses no page and doubles none.
"""

import os
import re
import shutil
import sqlite3
from collections.abc import Iterator
from contextlib import ExitStack, closing, contextmanager, suppress
from email.message import Message
from hashlib import sha256
from io import BytesIO
from pathlib import Path
from typing import IO
from urllib.parse import unquote, urlsplit

import httpx
import msgspec
from filelock import FileLock, Timeout
from warcio.archiveiterator import ArchiveIterator
from warcio.exceptions import ArchiveLoadFailed
from warcio.statusandheaders import StatusAndHeaders
from warcio.warcwriter import WARCWriter

from wrapper.crawling.fetching import TRANSPORT_HEADERS, Reply
from wrapper.crawling.folder import state_of
from wrapper.crawling.settings import State
from wrapper.errors import CrawlError, PageError
from wrapper.sources.crawl_folder import FILES, FORMAT, INDEX, PAGES, connection
from wrapper.sources.streams import DAMAGE

LOCK, DRAFTS = ".lock", ".drafts"
SECRET_HEADERS = ("set-cookie", "set-cookie2", "authorization")
MAX_NAME_CHARS = 50  # of up to four bytes each; file systems take 255 bytes
SCHEMA = f"""
BEGIN;
CREATE TABLE state (json TEXT NOT NULL);
CREATE TABLE wordings (digest BLOB PRIMARY KEY) WITHOUT ROWID;
CREATE TABLE addresses (
    id INTEGER PRIMARY KEY, key TEXT NOT NULL UNIQUE, url TEXT NOT NULL, host TEXT NOT NULL,
    -- how this round came to it
    role TEXT, referrer TEXT, depth INTEGER, redirects INTEGER, barren INTEGER, tier INTEGER, rank REAL,
    -- what came of it
    outcome TEXT, reason TEXT, status INTEGER, visited INTEGER, target TEXT, links BLOB,
    -- its latest copy
    start INTEGER, size INTEGER, file TEXT, digest TEXT, etag TEXT, modified TEXT
);
CREATE INDEX queue ON addresses (host, tier, rank, id) WHERE outcome = 'queued';
INSERT INTO state VALUES ('{{}}');
PRAGMA user_version = {FORMAT};
COMMIT;
"""


class Store:
    def __init__(self, folder: Path, database: sqlite3.Connection, warc: IO[bytes], state: State) -> None:
        self.folder, self.database, self.warc, self.state = folder, database, warc, state

    @contextmanager
    def transaction(self) -> Iterator[None]:
        with self.database:
            self.database.execute("BEGIN IMMEDIATE")
            yield
            self.state.warc_size = self.warc.tell()
            self.database.execute("UPDATE state SET json = ?", [msgspec.json.encode(self.state).decode()])

    def add_page(self, url: str, reply: Reply, body: bytes) -> tuple[int, int]:
        """Where its record starts, and its size."""
        headers = [(name.decode("latin-1"), value.decode("latin-1")) for name, value in reply.headers.raw]
        secret = {*SECRET_HEADERS, *self.state.sent_headers} - {"content-type"}
        headers = [
            (f"X-Archive-Orig-{name}" if name.lower() in TRANSPORT_HEADERS else name, value)
            for name, value in headers
            if name.lower() not in secret
        ]
        http = StatusAndHeaders(
            f"{reply.status} {reply.phrase}", [*headers, ("Content-Length", str(len(body)))], "HTTP/1.1"
        )
        writer, start = WARCWriter(self.warc), self.warc.tell()
        writer.write_record(
            writer.create_warc_record(url, "response", BytesIO(body), len(body), http_headers=http)
        )
        os.fsync(self.warc.fileno())
        return start, self.warc.tell() - start

    def draft(self, number: int) -> Path:
        (self.folder / DRAFTS).mkdir(exist_ok=True)
        return self.folder / DRAFTS / str(number)

    def add_file(self, key: str, reply: Reply, draft: Path) -> str:
        """Its path in the folder. The site has a say only in the letters and digits of the name."""
        declared = Message()
        declared["Content-Disposition"] = reply.headers.get("content-disposition", "")
        name = declared.get_filename() or unquote(urlsplit(key).path)
        name = re.sub(r"[^\w.-]+", "_", re.split(r"[/\\]", name)[-1])[-MAX_NAME_CHARS:].strip(".")
        path = f"{FILES}/{sha256(key.encode()).hexdigest()[:12]}-{name or 'file'}"
        (self.folder / FILES).mkdir(exist_ok=True)
        with draft.open("rb+") as written:
            os.fsync(written.fileno())
        draft.replace(self.folder / path)
        return path


def stored_reply(folder: Path, row: sqlite3.Row) -> Reply:
    try:
        with (folder / PAGES).open("rb") as file:
            file.seek(row["start"])
            record = next(iter(ArchiveIterator(BytesIO(file.read(row["size"])))))
        headers = httpx.Headers(record.http_headers.headers, encoding="utf-8")
        return Reply(200, headers=headers, body=record.raw_stream.read())
    except (*DAMAGE, ArchiveLoadFailed, StopIteration) as error:
        raise PageError(f"{row['url']} is damaged in {folder / PAGES}. Delete {folder}.") from error


@contextmanager
def opened(folder: Path) -> Iterator[Store]:
    with ExitStack() as stack:
        try:
            folder.mkdir(parents=True, exist_ok=True)
            stack.enter_context(FileLock(folder / LOCK, blocking=False))
            yield _open(folder, stack)
        except Timeout:
            raise CrawlError(f"Another crawl is running in {folder}. Wait for it, or stop it.") from None
        except (BrokenPipeError, CrawlError):
            raise
        except (OSError, sqlite3.Error) as error:
            cause = getattr(error, "strerror", None) or error
            raise CrawlError(
                f"The crawl in {folder} stopped: {cause}. Mend that, and it can go on."
            ) from error


def _open(folder: Path, stack: ExitStack) -> Store:
    if (folder / PAGES).exists() and not (folder / INDEX).exists():
        raise CrawlError(
            f"{folder} holds {PAGES} without its {INDEX}. Put that back, or choose another folder."
        )
    database = stack.enter_context(closing(connection(folder, create=True)))
    if not database.execute("SELECT 1 FROM sqlite_master").fetchone():
        if (folder / PAGES).exists():
            raise CrawlError(f"{folder / INDEX} has been emptied. Put it back, or choose another folder.")
        database.executescript(SCHEMA)
    state = state_of(database)
    # Readers and the writer don't wait for each other in this mode. At rest, the index is one file again.
    database.execute("PRAGMA journal_mode = WAL")
    database.execute("PRAGMA synchronous = NORMAL")
    stack.callback(_come_to_rest, folder, database)
    warc = stack.enter_context((folder / PAGES).open("ab"))
    if warc.tell() < state.warc_size:
        raise CrawlError(f"{folder / PAGES} is cut short. Put it back whole, or choose another folder.")
    warc.truncate(state.warc_size)
    warc.seek(state.warc_size)
    return Store(folder, database, warc, state)


def _come_to_rest(folder: Path, database: sqlite3.Connection) -> None:
    shutil.rmtree(folder / DRAFTS, ignore_errors=True)
    with suppress(sqlite3.OperationalError):  # a reader has it open
        database.execute("PRAGMA busy_timeout = 0")
        database.execute("PRAGMA journal_mode = DELETE")
