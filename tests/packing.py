"""Bodies as servers pack them."""

import gzip
import sys
import zlib

import brotli

if sys.version_info >= (3, 14):
    from compression import zstd
else:
    from backports import zstd


def in_two(compress):
    return lambda data: compress(data[: len(data) // 2]) + compress(data[len(data) // 2 :])


# By a name for the case: the Content-Encoding, and how to pack.
PACKINGS = {
    "gzip": ("gzip", gzip.compress),
    "x-gzip": ("X-Gzip", gzip.compress),
    "gzip members": ("gzip", in_two(gzip.compress)),
    "gzip and a line end": ("gzip", lambda data: gzip.compress(data) + b"\n"),
    "deflate": ("deflate", zlib.compress),
    "raw deflate": ("deflate", lambda data: zlib.compress(data, wbits=-15)),
    "brotli": ("br", lambda data: brotli.compress(data, quality=1)),
    "zstd": ("zstd", zstd.compress),
    "zstd frames": ("zstd", in_two(zstd.compress)),
    "twice": ("gzip, zstd", lambda data: zstd.compress(gzip.compress(data))),
}
