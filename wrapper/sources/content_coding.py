"""Undoing an HTTP Content-Encoding piece by piece, in bounded memory.

The decoders of httpx and warcio take a body that is cut short for a whole one, and stop after the first
gzip member.
"""

import sys
import zlib
from collections.abc import Callable, Iterator
from typing import Any, Protocol

PIECE_BYTES = 2**16
MAX_CODINGS = 3  # a proxy may pack again what the server has packed
UNREADABLE_CODINGS = ("compress", "x-compress", "dcb", "dcz", "sdch")


class BadCoding(ValueError):
    """The message says what is wrong with the body."""


class TooLarge(Exception):
    """The body unpacks to more than the limit."""


class _Layer(Protocol):
    @property
    def is_whole(self) -> bool: ...

    def feed(self, data: bytes) -> Iterator[bytes]: ...


class _Gzip:
    """Members follow each other. As in a browser, other bytes after the last one are ignored."""

    def __init__(self) -> None:
        self.stream: Any = None
        self.is_over = False

    @property
    def is_whole(self) -> bool:
        return bool(self.stream and self.stream.eof)

    def next_stream(self, first_byte: int) -> Any:
        return zlib.decompressobj(16 + zlib.MAX_WBITS) if not self.stream or first_byte == 0x1F else None

    def feed(self, data: bytes) -> Iterator[bytes]:
        while data and not self.is_over:
            if not self.stream or self.stream.eof:
                if not (stream := self.next_stream(data[0])):
                    self.is_over = True
                    return
                self.stream = stream
            try:
                while not self.stream.eof and (piece := self.stream.decompress(data, PIECE_BYTES)):
                    yield piece
                    data = self.stream.unconsumed_tail
            except zlib.error as error:
                raise BadCoding("its compressed data is damaged") from error
            data = self.stream.unused_data


class _Deflate(_Gzip):
    def next_stream(self, first_byte: int) -> Any:
        """Some servers leave out the zlib header, whose first byte ends in 8."""
        if self.stream:
            return None
        has_header = first_byte % 16 == 8
        return zlib.decompressobj(zlib.MAX_WBITS if has_header else -zlib.MAX_WBITS)


class _Brotli:
    def __init__(self) -> None:
        import brotli

        self.stream, self.damage = brotli.Decompressor(), brotli.error

    @property
    def is_whole(self) -> bool:
        return bool(self.stream.is_finished())

    def feed(self, data: bytes) -> Iterator[bytes]:
        try:
            while not self.is_whole and (piece := self.stream.process(data, output_buffer_limit=PIECE_BYTES)):
                yield piece
                data = b""
        except self.damage as error:
            raise BadCoding("its compressed data is damaged") from error


class _Zstd:
    def __init__(self) -> None:
        if sys.version_info >= (3, 14):
            from compression import zstd
        else:
            from backports import zstd

        self.new_stream, self.damage = zstd.ZstdDecompressor, zstd.ZstdError
        self.stream = self.new_stream()

    @property
    def is_whole(self) -> bool:
        return bool(self.stream.eof)

    def feed(self, data: bytes) -> Iterator[bytes]:
        while data or not (self.stream.eof or self.stream.needs_input):
            if self.stream.eof:  # another frame follows
                self.stream = self.new_stream()
            try:
                yield self.stream.decompress(data, PIECE_BYTES)
            except self.damage as error:
                raise BadCoding("its compressed data is damaged") from error
            data = self.stream.unused_data if self.stream.eof else b""


LAYERS: dict[str, Callable[[], _Layer]] = {
    "gzip": _Gzip,
    "x-gzip": _Gzip,
    "deflate": _Deflate,
    "br": _Brotli,
    "zstd": _Zstd,
}


class Decoder:
    """As in a browser, a name that is no coding, such as "none" or "utf-8", changes nothing."""

    def __init__(self, content_encoding: str, limit: int) -> None:
        names = [name.strip() for name in reversed(content_encoding.lower().split(","))]
        known = [name for name in names if name in LAYERS]
        if len(known) > MAX_CODINGS or any(name in UNREADABLE_CODINGS for name in names):
            raise BadCoding(f"it is packed as {content_encoding}, which can't be unpacked")
        self.layers = [LAYERS[name]() for name in known]
        self.limit, self.sizes = limit, [0] * (len(known) + 1)

    def feed(self, data: bytes, depth: int = 0) -> Iterator[bytes]:
        self.sizes[depth] += len(data)
        if depth == len(self.layers):
            yield data
        elif data:
            for piece in self.layers[depth].feed(data):
                yield from self.feed(piece, depth + 1)
        if self.sizes[depth] > self.limit:
            raise TooLarge

    def finish(self) -> None:
        """A reply with no body at all may still name a coding."""
        if self.sizes[0] and not all(layer.is_whole for layer in self.layers):
            raise BadCoding("its compressed data is cut short")
