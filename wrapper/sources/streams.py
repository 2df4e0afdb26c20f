"""The bytes of a file or pipe that may be compressed, and how many there may be."""

import bz2
import gzip
import lzma
import re
import tarfile
import zipfile
import zlib
from io import BufferedReader, RawIOBase
from typing import IO, Any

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
START_BYTES = 512  # enough to tell a tar file, whose mark comes latest
# These read on when one compressed stream follows another, as pigz, pbzip2 and `cat` write them.
OPENERS: dict[bytes, Any] = {
    rb"\x1f\x8b": gzip.open,
    rb"BZh[1-9]": bz2.open,
    rb"\xfd7zXZ\x00": lzma.open,
    rb"\x5d\x00\x00": lzma.open,
}


class Allowance:
    """How much an archive of this size may still unpack to."""

    def __init__(self, size: float) -> None:
        self.size, self.left = size, max(ALWAYS_UNPACKED, MAX_UNPACKED_RATIO * size)

    def spend(self, size: int) -> None:
        self.left -= size
        if self.left < 0:
            raise ValueError(
                f"it unpacks to more than {MAX_UNPACKED_RATIO} times its size, which is the limit"
            )


def unpacked(stream: IO[bytes]) -> tuple[bytes, IO[bytes]]:
    """Its first bytes, which tell its format, and all of it."""
    plain = _Started(stream)
    for magic, opener in OPENERS.items():
        if re.match(magic, plain.start):
            plain = _Started(opener(BufferedReader(plain)))
            break
    return plain.start, BufferedReader(plain)


class _Started(RawIOBase):
    """A stream whose start has been read ahead. It hands on what it has before a damaged end is met."""

    def __init__(self, stream: Any) -> None:
        self.stream, self.start, self._rest = stream, b"", b""
        while len(self.start) < START_BYTES and (more := self.read(START_BYTES - len(self.start))):
            self.start += more
        self._rest = self.start

    def readable(self) -> bool:
        return True

    def readinto(self, buffer: Any) -> int:
        if size := min(len(buffer), len(self._rest)):
            buffer[:size], self._rest = self._rest[:size], self._rest[size:]
            return size
        try:
            data = self.stream.read1(len(buffer))
        except EOFError as error:  # which warcio would take for the proper end
            raise OSError("it is cut short") from error
        buffer[: len(data)] = data
        return len(data)
