"""The pages in a zip, tar, WARC or WACZ file, read one at a time."""

import math
import os
import re
import tarfile
import zipfile
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from functools import partial
from typing import IO, Any, Self

from wrapper.page.source import MAX_PAGE_BYTES, Page, Unreadable, too_large
from wrapper.sources.streams import DAMAGE, Allowance, unpacked
from wrapper.sources.warc import Reopen, Warc

WARC_NAME = re.compile(r"(?i)\.warc(?:\.gz)?$")
ARCHIVE_NAME = re.compile(r"(?i)\.(?:zip|wacz|tar|tgz|tbz2?|txz|tar\.(?:gz|bz2|xz)|warc|warc\.gz)$")
TAR_MAGIC = slice(257, 262)

Found = Iterator[Page | Unreadable]


class UnreadPages(Unreadable):
    """Stands for pages whose names are not known, so no choice by name may hide it."""


class Archive:
    """`is_page` judges a member by its path."""

    def __init__(self, name: str, encoding: str | None, is_page: Callable[[str], bool]) -> None:
        self.name, self.encoding, self.is_page = name, encoding, is_page
        self.allowance = Allowance(math.inf)
        self.media_type = "html"  # of a WARC file's pages

    def from_file(self, or_else: Callable[[str], bool]) -> Found:
        """One with no HTML pages is read again for its JSON replies, which `or_else` knows by their paths."""

        def read() -> Found:
            self.allowance = Allowance(os.path.getsize(self.name))
            with open(self.name, "rb") as file:
                if self.name.lower().endswith(".zip"):
                    yield from self._zip(file)
                elif self.name.lower().endswith(".wacz"):
                    yield from self._wacz(file)
                elif WARC_NAME.search(self.name):
                    yield from self._warc(unpacked(file)[1], self._reopened)
                else:
                    yield from self._tar(unpacked(file)[1])

        def pages_or_replies() -> Found:
            page = None
            for page in read():
                yield page
            if page is None:
                self.is_page, self.media_type = or_else, "json"
                yield from read()

        return self._guarded(pages_or_replies())

    def from_stream(self, stream: IO[bytes]) -> Found:
        """One page, or a tar or WARC file; any may be compressed."""

        def read() -> Found:
            start, plain = unpacked(stream)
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
            yield UnreadPages(self.name, f"{self.name} can't be read past its first {count} pages: {error}.")
        else:
            if not count:
                yield Unreadable(self.name, f"{self.name} holds no HTML pages.")

    def _zip(self, file: IO[bytes]) -> Found:
        with zipfile.ZipFile(file) as archive:
            for member in (member for member in archive.infolist() if self.is_page(member.filename)):
                name = f"{self.name}/{member.filename}"
                if member.file_size > MAX_PAGE_BYTES:
                    yield Unreadable(name, str(too_large(name)))
                    continue
                self.allowance.spend(member.file_size)
                try:
                    with archive.open(member) as opened:
                        yield Page(opened.read(member.file_size + 1), name=name, encoding=self.encoding)
                except DAMAGE as error:
                    reason = "it needs a password" if member.flag_bits & 1 else error
                    yield Unreadable(name, f"{name} can't be unpacked: {reason}.")

    def _wacz(self, file: IO[bytes]) -> Found:
        """A zip file of WARC files, beside indexes that are not needed to read them all."""
        with zipfile.ZipFile(file) as archive:

            @contextmanager
            def opened(name: str) -> Iterator[IO[bytes]]:
                with archive.open(name) as member:
                    yield unpacked(member)[1]

            for name in filter(WARC_NAME.search, archive.namelist()):
                with opened(name) as member:
                    yield from self._warc(member, partial(opened, name))

    def _tar(self, file: IO[bytes]) -> Found:
        header = _strict_header(self.allowance)
        # Blocks of zeros are read past, since another tar file may follow, or a header may have been wiped.
        with tarfile.open(fileobj=file, mode="r|", tarinfo=header, ignore_zeros=True) as archive:
            while (member := archive.next()) is not None:
                archive.members.clear()  # type: ignore[attr-defined]  # or it keeps every header
                self.allowance.spend(member.size)
                name = f"{self.name}/{member.name.removeprefix('./')}"
                if not self.is_page(member.name):
                    continue
                if member.islnk() or member.issym():
                    yield Unreadable(
                        name, f"{name} is a link to {member.linkname}. Unpack the archive to read it."
                    )
                elif member.size > MAX_PAGE_BYTES:
                    yield Unreadable(name, str(too_large(name)))
                elif opened := archive.extractfile(member):
                    yield Page(opened.read(), name=name, encoding=self.encoding)

    def _warc(self, file: IO[bytes], reopen: Reopen | None = None) -> Found:
        return Warc(self.name, self.encoding, self.media_type, self.allowance, reopen).pages(file)

    @contextmanager
    def _reopened(self) -> Iterator[IO[bytes]]:
        with open(self.name, "rb") as file:
            yield unpacked(file)[1]


def _strict_header(allowance: Allowance) -> type[tarfile.TarInfo]:
    """tarfile takes a damaged or missing header for the end. The true end is a block of zeros."""
    is_after_end = False

    class Header(tarfile.TarInfo):
        @classmethod
        def fromtarfile(cls, archive: Any) -> Self:
            nonlocal is_after_end
            allowance.spend(tarfile.BLOCKSIZE)
            try:
                member = super().fromtarfile(archive)
            except tarfile.HeaderError as error:
                kind = type(error).__name__  # tarfile doesn't export these classes
                if kind == "EOFHeaderError":
                    is_after_end = True
                elif kind not in ("EmptyHeaderError", "TruncatedHeaderError"):
                    raise ValueError("a header is damaged, or this is not a tar file") from error
                elif not is_after_end:
                    raise ValueError("it is cut short") from error
                raise
            is_after_end = False
            return member

    return Header
