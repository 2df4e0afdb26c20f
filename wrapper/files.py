"""Writing files. A crash leaves the old one or the new one, never half of either."""

import csv
import os
import re
import shutil
import sys
from collections.abc import Iterable, Iterator
from contextlib import ExitStack, contextmanager
from pathlib import Path
from typing import IO

from wrapper.errors import WrapperError

BUFFER_BYTES = 2**20  # a result is often longer than the default buffer
FORMULA = re.compile(r"\s*[=+\-@＝＋－＠]|[\t\r]")
PLAIN_NUMBER = re.compile(r"-\d+(?:\.\d+)?")


def open_locked(path: Path, wait: bool) -> IO[bytes]:
    """Open a file for appending, and keep other writers out until it is closed. Windows has no such lock."""
    while True:
        file = path.open("a+b", buffering=0)
        if sys.platform == "win32":
            return file
        import fcntl

        try:
            fcntl.flock(file, fcntl.LOCK_EX | (0 if wait else fcntl.LOCK_NB))
        except BlockingIOError:
            file.close()
            raise
        except OSError:  # some network file systems have no locks
            return file
        if os.fstat(file.fileno()).st_nlink:
            return file
        file.close()  # the last holder has deleted it


@contextmanager
def _draft_for(target: Path) -> Iterator[Path]:
    """Its name is always the same, so what a killed writer has left is cleared away by the next."""
    draft, lock = (target.with_name(f".{target.name}.{end}") for end in ("tmp", "lock"))
    with ExitStack() as stack:
        if sys.platform != "win32":
            stack.enter_context(open_locked(lock, wait=True))
            stack.callback(lock.unlink, missing_ok=True)
        stack.callback(draft.unlink, missing_ok=True)
        draft.unlink(missing_ok=True)
        yield draft


@contextmanager
def replacing(path: Path) -> Iterator[Path]:
    """Give a draft to write; it takes the place of `path` when the block ends without an error."""
    if path.is_char_device() or path.is_fifo():  # /dev/null and pipes are written to, not replaced
        yield path
        return
    target = path.resolve()
    try:
        target.parent.mkdir(parents=True, exist_ok=True)
        with _draft_for(target) as draft:
            yield draft
            with draft.open("rb+") as written:
                os.fsync(written.fileno())
            if target.exists():
                shutil.copymode(target, draft)
            draft.replace(target)
    except OSError as error:
        raise WrapperError(f"Can't write {path}: {error.strerror or error}.") from error


def write_atomically(path: Path, text: str) -> None:
    with replacing(path) as draft:
        draft.write_bytes(text.encode())


def write_csv(draft: Path, names: Iterable[str], rows: Iterable[Iterable[object]]) -> None:
    """For Excel: the BOM tells it that this is UTF-8, and no text becomes a formula."""
    with draft.open("w", encoding="utf-8-sig", newline="") as file:
        writer = csv.writer(file)
        writer.writerow(map(_inert, names))
        writer.writerows(map(_inert, row) for row in rows)


def _inert(cell: object) -> object:
    is_formula = isinstance(cell, str) and FORMULA.match(cell) and not PLAIN_NUMBER.fullmatch(cell)
    return f"'{cell}" if is_formula else cell
