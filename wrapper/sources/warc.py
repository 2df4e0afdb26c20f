"""The pages in a WARC file."""

import mimetypes
import pickle
import re
from collections.abc import Callable, Iterator
from contextlib import AbstractContextManager, ExitStack, suppress
from dataclasses import replace
from tempfile import TemporaryFile
from typing import IO, Any

from w3lib.encoding import http_content_type_encoding

from wrapper.page.source import MAX_PAGE_BYTES, Page, Unreadable, too_large
from wrapper.sources.content_coding import PIECE_BYTES, BadCoding, Decoder, TooLarge
from wrapper.sources.streams import DAMAGE, Allowance

CHUNK_START = re.compile(rb"(?:\r?\n)?([0-9a-fA-F]+)[ \t]*(?:;[^\n]*)?\r?\n")
WHOLE_RANGE = re.compile(r"(?i)\s*bytes[ =]0-(\d{1,18})/(\d{1,18})")
PLAIN_START = re.compile(rb"(?:\xef\xbb\xbf)?\s*[<{\[][^\x00-\x08]{0,200}+(?![\x00-\x08])")
EMPTY_STATUSES = ("204", "205")

Reopen = Callable[[], AbstractContextManager[IO[bytes]]]


class Warc:
    """Without `reopen`, the file can be read only once."""

    def __init__(
        self, name: str, encoding: str | None, media_type: str, allowance: Allowance, reopen: Reopen | None
    ) -> None:
        self.name, self.encoding, self.media_type = name, encoding, media_type
        self.allowance, self.spend, self.reopen = allowance, allowance.spend, reopen

    def pages(self, file: IO[bytes]) -> Iterator[Page | Unreadable]:
        with ExitStack() as stack:
            originals = None
            for record in _records(file, self.spend):
                if record.rec_type != "revisit":
                    if page := self.page_of(record):
                        yield page
                elif self._may_repeat_a_page(record):
                    originals = originals or _Originals(stack.enter_context(TemporaryFile()), self)
                    if page := self._revisited(record, originals):
                        yield page

    def _may_repeat_a_page(self, record: Any) -> bool:
        """A 304 names no type, so the address has to tell."""
        http = record.http_headers
        kind = http and http.get_header("Content-Type")
        kind = kind or mimetypes.guess_type(_url(record).partition("?")[0])[0] or self.media_type
        return self.media_type in kind.lower() and (
            not http or _is_success(http) or http.get_statuscode() == "304"
        )

    def _revisited(self, record: Any, originals: "_Originals") -> Page | Unreadable | None:
        url = _url(record)
        try:
            page = originals.find(record)
        except KeyError:
            why = f"is not in {self.name}" if self.reopen else "can't be looked up in a stream"
            return Unreadable(
                url,
                f"{url} is a revisit record: it repeats an earlier capture, which {why}. Read that capture.",
            )
        if isinstance(page, Page):
            self.spend(len(page.html))
            return replace(page, name=url, url=url, fetched_at=_date(record))
        return page and replace(page, name=url)

    def page_of(self, record: Any) -> Page | Unreadable | None:
        http, url = record.http_headers, _url(record)
        kind = (http or record.rec_headers).get_header("Content-Type") or "text/html"
        is_content = record.rec_type in ("response", "resource") and (not http or _is_success(http))
        if not is_content or self.media_type not in kind.lower():
            return None
        try:
            html = _body(record)
        except TooLarge:
            self.spend(MAX_PAGE_BYTES)
            return Unreadable(url, str(too_large(url)))
        except BadCoding as error:
            return Unreadable(url, f"{url} can't be read from {self.name}: {error}. Fetch it again.")
        self.spend(max(0, len(html) - record.length))
        encoding = self.encoding or http_content_type_encoding(kind)
        return Page(html, name=url, url=url, encoding=encoding, fetched_at=_date(record))


class _Originals:
    """The captures that revisit records repeat. Two more passes over the file copy them to `spool`."""

    def __init__(self, spool: IO[bytes], warc: Warc) -> None:
        self.spool = spool
        self.starts: dict[str, int] = {}
        revisits = (record for record in self._pass(warc) if record.rec_type == "revisit")
        wanted = {key for record in revisits for key in _keys(record)}
        for record in self._pass(warc):
            if record.rec_type in ("response", "resource") and (keys := wanted.intersection(_keys(record))):
                page = warc.page_of(record)
                # An error page may have the very bytes of a good one that comes later.
                wanted -= keys if page else set()
                self.starts |= dict.fromkeys(keys, spool.tell())
                pickle.dump(page, spool)

    @staticmethod
    def _pass(warc: Warc) -> Iterator[Any]:
        if warc.reopen:
            with suppress(*DAMAGE), warc.reopen() as file:  # the main pass reports damage in its turn
                yield from _records(file, Allowance(warc.allowance.size).spend)

    def find(self, revisit: Any) -> Page | Unreadable | None:
        """None if the original is not a page."""
        key = next((key for key in _keys(revisit) if key in self.starts), "")
        self.spool.seek(self.starts[key])
        page: Page | Unreadable | None = pickle.load(self.spool)
        return page


def _keys(record: Any) -> list[str]:
    """A revisit names its original by record id, by digest, or by address and date."""
    header = record.rec_headers.get_header
    if record.rec_type == "revisit":
        record_id, date = header("WARC-Refers-To"), header("WARC-Refers-To-Date")
        url = header("WARC-Refers-To-Target-URI") or _url(record)
    else:
        record_id, date, url = header("WARC-Record-ID"), header("WARC-Date"), _url(record)
    return list(filter(None, [record_id, date and f"{url} {date}", header("WARC-Payload-Digest")]))


def _url(record: Any) -> str:
    return str(record.rec_headers.get_header("WARC-Target-URI") or "")


def _date(record: Any) -> str | None:
    return str(record.rec_headers.get_header("WARC-Date") or "") or None


def _is_success(http: Any) -> bool:
    return http.get_statuscode().startswith("2") and http.get_statuscode() not in EMPTY_STATUSES


def _records(file: IO[bytes], spend: Callable[[int], None]) -> Iterator[Any]:
    """warcio would end without a word at a record that is cut short, or whose length is wrong."""
    from warcio.archiveiterator import ArchiveIterator
    from warcio.exceptions import ArchiveLoadFailed

    records = ArchiveIterator(file, arc2warc=True, no_record_parse=True)
    try:
        for record in records:
            if not (record.rec_headers.get_header("Content-Length") or "").isdecimal():
                raise ValueError("a record's header is damaged or cut short")
            spend(record.length)
            while True:  # a 100 or a 103 comes before the reply, in the same record
                http = record.http_headers = records.loader.load_http_headers(
                    record.rec_type, _url(record), record.raw_stream, record.raw_stream.limit
                )
                if not (http and http.get_statuscode().startswith("1") and record.raw_stream.limit):
                    break
            yield record
            while record.raw_stream.read(PIECE_BYTES):
                pass
            if record.raw_stream.limit:
                raise EOFError
    except EOFError:
        raise ValueError("it is cut short") from None
    except ArchiveLoadFailed as error:
        raise ValueError("what follows is not WARC") from error


def _body(record: Any) -> bytes:
    if record.raw_stream.limit > MAX_PAGE_BYTES:
        raise TooLarge
    data: bytes = record.raw_stream.read()
    if record.raw_stream.limit:
        raise ValueError("it is cut short")
    if any(map(record.rec_headers.get_header, ("WARC-Truncated", "WARC-Segment-Number"))):
        raise BadCoding("it is cut short")
    if not (http := record.http_headers):
        return data
    if http.get_statuscode() == "206" and not is_whole_range(http.get_header("Content-Range") or ""):
        raise BadCoding("it is only a part of the page (206 Partial Content)")
    # Some archivers undo a coding and leave its header, so the body has the last word.
    transfer, length = http.get_header("Transfer-Encoding") or "", http.get_header("Content-Length") or ""
    if "chunked" in transfer.lower():
        data = _dechunked(data) if CHUNK_START.match(data) else data
    elif length.isdecimal() and len(data) < float(length) and not http.get_header("Content-Encoding"):
        raise BadCoding("it is cut short")
    codings = [value for name, value in http.headers if name.lower() == "content-encoding"]
    try:
        decoder = Decoder(",".join([*codings, transfer]), MAX_PAGE_BYTES)
        pieces = (data[at : at + PIECE_BYTES] for at in range(0, len(data), PIECE_BYTES))
        html = b"".join(decoded for piece in pieces for decoded in decoder.feed(piece))
        decoder.finish()
    except BadCoding:
        if not PLAIN_START.match(data):
            raise
        return data
    return html


def is_whole_range(content_range: str) -> bool:
    given = WHOLE_RANGE.match(content_range)
    return given is not None and int(given[1]) + 1 == int(given[2])


def _dechunked(data: bytes) -> bytes:
    chunks: list[bytes] = []
    at = 0
    while start := CHUNK_START.match(data, at):
        if not (size := int(start[1], 16)):
            return b"".join(chunks)
        at = min(start.end() + size, len(data))
        chunks.append(data[start.end() : at])
    raise BadCoding("it is cut short")
