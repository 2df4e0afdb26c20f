"""The pages in a zip, tar or WARC file, read one at a time."""

import gzip
import lzma
import os
import re
import tarfile
import zipfile
import zlib
from collections.abc import Callable, Iterator
from io import BufferedReader
from typing import IO, Any

from w3lib.encoding import http_content_type_encoding

from wrapper.page.source import MAX_PAGE_BYTES, Page, Unreadable, too_large

WARC_NAME = re.compile(r"(?i)\.warc(?:\.gz)?$")
ARCHIVE_NAME = re.compile(r"(?i)\.(?:zip|tar|tgz|tbz2?|txz|tar\.(?:gz|bz2|xz)|warc|warc\.gz)$")
# Pages of one template pack about 10 to 1 in a zip, and up to a few hundred to 1 in a .tar.xz.
MAX_UNPACKED_RATIO = 1000
ALWAYS_UNPACKED = 2**30
DAMAGE = (
    OSError,
    EOFError,
    ValueError,
    RuntimeError,
    tarfile.TarError,
    zipfile.BadZipFile,
    zlib.error,
    lzma.LZMAError,
)
TAR_MAGIC = slice(257, 262)

Found = Iterator[Page | Unreadable]


class Archive:
    """`is_page` judges a member by its path."""

    def __init__(self, name: str, encoding: str | None, is_page: Callable[[str], bool]) -> None:
        self.name, self.encoding, self.is_page = name, encoding, is_page
        self.room = float("inf")
        self.media_type = "html"  # of a WARC file's pages

    def from_file(self, or_else: Callable[[str], bool]) -> Found:
        """One with no HTML pages is read again for its JSON replies, which `or_else` knows by their paths."""

        def read() -> Found:
            self.room = max(ALWAYS_UNPACKED, MAX_UNPACKED_RATIO * os.path.getsize(self.name))
            with open(self.name, "rb") as file:
                if self.name.lower().endswith(".zip"):
                    yield from self._zip(file)
                else:
                    yield from self._warc(_unzipped(file)) if WARC_NAME.search(self.name) else self._tar(file)

        def pages_or_replies() -> Found:
            page = None
            for page in read():
                yield page
            if page is None:
                self.is_page, self.media_type = or_else, "json"
                yield from read()

        return self._guarded(pages_or_replies())

    def from_stream(self, stream: IO[bytes]) -> Found:
        """One page, or a tar or WARC file; either may be gzipped."""

        def read() -> Found:
            plain = _unzipped(stream)
            start = plain.peek(TAR_MAGIC.stop)
            if start.startswith(b"WARC/"):
                yield from self._warc(plain)
            elif start[TAR_MAGIC] == b"ustar":
                yield from self._tar(plain)
            else:
                yield Page(plain.read(MAX_PAGE_BYTES + 1), name=self.name, encoding=self.encoding)

        return self._guarded(read())

    def _guarded(self, pages: Found) -> Found:
        """What was read before the damage counts; the damage is one more, unreadable, page."""
        count = 0
        try:
            for page in pages:
                count += 1
                yield page
        except DAMAGE as error:
            yield Unreadable(self.name, f"{self.name} can't be read past its first {count} pages: {error}.")
        else:
            if not count:
                yield Unreadable(self.name, f"{self.name} holds no HTML pages.")

    def _spend(self, size: int) -> None:
        self.room -= size
        if self.room < 0:
            raise ValueError(
                f"it unpacks to more than {MAX_UNPACKED_RATIO} times its size, which is the limit"
            )

    def _zip(self, file: IO[bytes]) -> Found:
        with zipfile.ZipFile(file) as archive:
            for member in (each for each in archive.infolist() if self.is_page(each.filename)):
                name = f"{self.name}/{member.filename}"
                if member.file_size > MAX_PAGE_BYTES:
                    yield Unreadable(name, str(too_large(name)))
                    continue
                self._spend(member.file_size)
                try:
                    with archive.open(member) as opened:
                        yield Page(opened.read(member.file_size + 1), name=name, encoding=self.encoding)
                except DAMAGE as error:
                    reason = "it needs a password" if member.flag_bits & 1 else error
                    yield Unreadable(name, f"{name} can't be unpacked: {reason}.")

    def _tar(self, file: IO[bytes]) -> Found:
        with tarfile.open(fileobj=file, mode="r|*") as archive:
            while (member := archive.next()) is not None:
                archive.members.clear()  # type: ignore[attr-defined]  # or it keeps every header
                self._spend(member.size)
                name = f"{self.name}/{member.name.removeprefix('./')}"
                if member.isfile() and self.is_page(member.name):
                    if member.size > MAX_PAGE_BYTES:
                        yield Unreadable(name, str(too_large(name)))
                    elif opened := archive.extractfile(member):
                        yield Page(opened.read(), name=name, encoding=self.encoding)

    def _warc(self, file: IO[bytes]) -> Found:
        from warcio.archiveiterator import ArchiveIterator
        from warcio.exceptions import ArchiveLoadFailed

        try:
            for record in ArchiveIterator(file):
                self._spend(record.length or 0)
                if page := self._response(record):
                    yield page
        except (ArchiveLoadFailed, AttributeError) as error:  # warcio trips over a header that is cut short
            raise ValueError("what follows is not WARC") from error

    def _response(self, record: Any) -> Page | Unreadable | None:
        headers = record.http_headers or record.rec_headers
        kind = headers.get_header("Content-Type") or "text/html"
        is_success = not record.http_headers or headers.get_statuscode().startswith("2")
        if (
            record.rec_type not in ("response", "resource")
            or self.media_type not in kind.lower()
            or not is_success
        ):
            return None
        url = record.rec_headers.get_header("WARC-Target-URI")
        html = record.content_stream().read(MAX_PAGE_BYTES + 1)
        if len(html) <= MAX_PAGE_BYTES:
            record.raw_stream.read(MAX_PAGE_BYTES)
            if record.raw_stream.limit or record.rec_headers.get_header("WARC-Truncated"):
                return Unreadable(url, f"{url} is cut short in {self.name}. Fetch it again.")
        return Page(html, name=url, url=url, encoding=self.encoding or http_content_type_encoding(kind))


def _unzipped(stream: Any) -> "BufferedReader[Any]":
    buffered = stream if hasattr(stream, "peek") else BufferedReader(stream)
    return BufferedReader(_Gunzip(fileobj=buffered)) if buffered.peek(2).startswith(b"\x1f\x8b") else buffered


class _Gunzip(gzip.GzipFile):
    """Hands on what it has before a damaged end is met, and raises an error that warcio doesn't swallow."""

    def readinto(self, buffer: Any) -> int:
        try:
            return self.readinto1(buffer)
        except EOFError as error:
            raise OSError("it is cut short") from error
