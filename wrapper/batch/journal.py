"""The results so far, a line each, kept beside the output until the output is whole."""

import os
import pickle
import sys
import zlib
from array import array
from collections import defaultdict, deque
from collections.abc import Callable, Iterable, Iterator
from hashlib import sha256
from pathlib import Path
from tempfile import TemporaryFile
from typing import IO, Any

import msgspec

from wrapper.errors import WrapperError
from wrapper.files import BUFFER_BYTES, open_locked
from wrapper.model.file import Stored
from wrapper.page.source import Page, PageLike, name_of

FORMATS = (1, 2)  # the lines of format 1 have no stamps
# A line starts with the stamp of its page. If the page changes, the key is overwritten where it stands.
STAMPED, STALE = b'{"stamp":"', b'{"stale":"'
STAMP_END = b'",'


class _Source(msgspec.Struct):
    source: str | None
    stamp: str = ""


class Journal:
    """Its first line says which job it belongs to. A line that was cut short is done again."""

    def __init__(self, output: Path, job: str) -> None:
        self.path = output.with_name(f"{output.name}.partial")
        self.headers = [msgspec.json.encode({"format": version, "job": job}) + b"\n" for version in FORMATS]
        self._stamps: deque[str] = deque()  # of the pages that are under way
        # Where the first pages' lines start, in the order of the pages; the other lines follow from `_rest`.
        self._starts, self._rest = array("q"), len(self.headers[-1])
        self._unfilled: deque[int] = deque()  # the places in `_starts` of pages that are still to be done
        output.parent.mkdir(parents=True, exist_ok=True)
        try:
            self.file = open_locked(self.path, wait=False)
        except BlockingIOError:
            raise WrapperError(
                f"Another run is writing {output}. Wait for it, or choose another name."
            ) from None

    def start(self) -> None:
        self.file.truncate(0)
        self._write(self.headers[-1])

    def resume(self, pages: Iterable[PageLike], keep: Callable[[dict[str, Any]], None]) -> Iterator[PageLike]:
        """The pages that are new or have changed. `keep` is given the results of the others.

        Nothing is written until the page of every line has turned up, so a refused run changes nothing.
        Pages that are to be done wait in a file until then, since standard input can't be read twice.
        """
        pages = iter(pages)
        with self.path.open("r+b") as file, TemporaryFile(dir=self.path.parent) as held:
            done, stale = self._read(file), []
            while done and (page := next(pages, None)) is not None:
                start, stamp = _take(done, hash(name_of(page)))
                if start and stamp in ("", stamp_of(page)):
                    file.seek(start)
                    keep(msgspec.json.decode(_unstamped(file.readline())))
                else:
                    stale += [start] if start else []
                    self._unfilled.append(len(self._starts))
                    pickle.dump(page, held)
                self._starts.append(start)
            if done:
                raise WrapperError(
                    f"{self.path} holds {sum(map(len, done.values())):,} pages that are not among these. "
                    "Name the pages as in the first run, or start over without --resume."
                )
            for start in stale:
                file.seek(start)
                file.write(STALE)
            file.flush()
            self.file.truncate(self._rest)
            held.seek(0)
            for _ in range(len(self._unfilled)):
                yield pickle.load(held)
        yield from pages

    def _read(self, file: IO[bytes]) -> dict[int, list[tuple[int, str]]]:
        """The start and the stamp of each whole line, by the hash of its page's name, latest first."""
        header = file.readline()
        if not header.endswith(b"\n"):
            self.start()
            return {}
        if header not in self.headers:
            raise WrapperError(
                f"{self.path} was begun with another wrapper or other options. "
                "Use those again, or start over without --resume."
            )
        done = defaultdict(list)
        for line in file:
            try:
                line.decode()  # the fields that are skipped below are not checked for this
                page = msgspec.json.decode(line if line.endswith(b"\n") else b"", type=_Source)
            except ValueError:
                break
            if not line.startswith(STALE):
                done[hash(page.source)].append((self._rest, page.stamp))
            self._rest += len(line)
        for lines in done.values():
            lines.reverse()
        return done

    def stamped(self, pages: Iterable[PageLike]) -> Iterator[PageLike]:
        """A page is stamped before it is read. Its result must be added in its turn."""
        for page in pages:
            self._stamps.append(stamp_of(page))
            yield page

    def add(self, result: dict[str, Any]) -> None:
        line = b"".join(
            [STAMPED, self._stamps.popleft().encode(), STAMP_END, msgspec.json.encode(result)[1:], b"\n"]
        )
        self._write(line)
        if self._unfilled:
            self._starts[self._unfilled.popleft()] = self._rest
            self._rest += len(line)

    def _write(self, data: bytes) -> None:
        while data:
            data = data[os.write(self.file.fileno(), data) :]

    def lines(self) -> Iterator[bytes]:
        """The results, in the order of the pages."""
        with self.path.open("rb", BUFFER_BYTES) as file:
            for start in self._starts:
                file.seek(start)
                yield _unstamped(file.readline())
            file.seek(self._rest)
            yield from map(_unstamped, file)

    def remove(self) -> None:
        """Windows can't delete an open file. Elsewhere the lock is held until the file is gone."""
        if sys.platform == "win32":
            self.close()
        self.path.unlink()

    def close(self) -> None:
        self.file.close()


def run_identity(
    wrappers: Iterable[Stored], encoding: str | None, metadata: bool, markdown: Path | None, explain: bool
) -> str:
    """Return the digest of what shapes a run's results. Its parts belong to the journal's format."""
    options = [encoding, metadata, str(markdown)]
    if explain:
        options.append("explain")
    return sha256(msgspec.json.encode([[stored.plain for stored in wrappers], options])).hexdigest()


def stamp_of(page: PageLike) -> str:
    """It differs once the page has changed. A file's ctime moves even if a copy keeps the older mtime."""
    if isinstance(page, Page):
        html = page.html if isinstance(page.html, bytes) else page.html.encode(errors="replace")
        return f"{len(html):x}-{zlib.crc32(html):x}"
    try:
        facts = os.stat(page) if isinstance(page, os.PathLike) else None
    except OSError:
        facts = None
    return f"{facts.st_size:x}-{facts.st_mtime_ns:x}-{facts.st_ctime_ns:x}" if facts else "unread"


def _take(done: dict[int, list[tuple[int, str]]], key: int) -> tuple[int, str]:
    """The earliest line of a page that is left. A start of 0 stands for none."""
    if key not in done:
        return 0, ""
    return done[key].pop() if len(done[key]) > 1 else done.pop(key)[0]


def _unstamped(line: bytes) -> bytes:
    return b"{" + line[line.index(STAMP_END) + len(STAMP_END) :] if line.startswith(STAMPED) else line
