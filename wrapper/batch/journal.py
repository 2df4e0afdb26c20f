"""The results so far, a line each, kept beside the output until the output is whole."""

import os
import sys
from collections import Counter
from collections.abc import Iterable, Iterator
from pathlib import Path
from typing import Any

import msgspec

from wrapper.errors import WrapperError
from wrapper.files import BUFFER_BYTES
from wrapper.page.source import PageLike, name_of

FORMAT = 1


class Journal:
    """Its first line says which job it belongs to. A line that was cut short is done again."""

    def __init__(self, output: Path, job: str) -> None:
        self.path = output.with_name(f"{output.name}.partial")
        self.header = msgspec.json.encode({"format": FORMAT, "job": job}) + b"\n"
        self.done: Counter[int] = Counter()
        output.parent.mkdir(parents=True, exist_ok=True)
        self.file = self.path.open("a+b", buffering=0)
        if sys.platform != "win32":
            import fcntl

            try:
                fcntl.flock(self.file, fcntl.LOCK_EX | fcntl.LOCK_NB)
            except BlockingIOError:
                self.file.close()
                raise WrapperError(
                    f"Another run is writing {output}. Wait for it, or choose another name."
                ) from None

    def start(self) -> None:
        self.file.truncate(0)
        self._write(self.header)

    def resume(self) -> Iterator[dict[str, Any]]:
        """The results that are there already."""
        with self.path.open("rb") as file:
            header = file.readline()
            if not header.endswith(b"\n"):
                self.start()
                return
            if header != self.header:
                raise WrapperError(
                    f"{self.path} was begun with another wrapper or other options. "
                    "Use those again, or start over without --resume."
                )
            whole = file.tell()
            for line in file:
                try:
                    result = msgspec.json.decode(line if line.endswith(b"\n") else b"")
                except ValueError:
                    break
                whole += len(line)
                self.done[hash(result["source"])] += 1
                yield result
        self.file.truncate(whole)

    def remaining(self, pages: Iterable[PageLike]) -> Iterator[PageLike]:
        for page in pages:
            if self.done and self.done[key := hash(name_of(page))] > 0:
                self.done[key] -= 1
            else:
                yield page
        if self.done.total():
            raise WrapperError(
                f"{self.path} holds {self.done.total()} pages that are not among these. "
                "Name the pages as in the first run, or start over without --resume."
            )

    def add(self, result: dict[str, Any]) -> None:
        self._write(msgspec.json.encode(result) + b"\n")

    def _write(self, data: bytes) -> None:
        while data:
            data = data[os.write(self.file.fileno(), data) :]

    def lines(self) -> Iterator[bytes]:
        with self.path.open("rb", BUFFER_BYTES) as file:
            file.readline()
            yield from file

    def close(self) -> None:
        self.file.close()
