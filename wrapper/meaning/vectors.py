"""How near two names are in meaning, in any language, by the mean of their tokens' vectors.

The vectors are made from sentence-transformers/paraphrase-multilingual-MiniLM-L12-v2 (Apache 2.0), by Nils
Reimers and Iryna Gurevych. See docs/training.md.

>>> max(["作者", "出版社", "价格"], key=lambda label: nearness("publisher", label))
'出版社'
"""

import re
from collections.abc import Iterator
from functools import cache, lru_cache
from typing import Any

import numpy as np
from numpy.typing import NDArray

from wrapper.structure.trees import WEIGHTS

WORD = re.compile(r"[^\W\d_]+")
CAMEL_HUMP = re.compile(r"(?<=[a-z])(?=[A-Z])")
UNSPACED = "\u2fff"  # the scripts after it have no spaces between words
MAX_PARTS = 6
MAX_TOKEN_CHARS = 16
JUDGED_CHARS = 120  # the start of a text shows what it is about


@cache
def _table() -> tuple[dict[str, int], NDArray[Any], NDArray[Any]]:
    with np.load(WEIGHTS / "token_vectors.npz") as stored:
        tokens = stored["tokens"].tobytes().decode().split("\n")
        return {token: at for at, token in enumerate(tokens)}, stored["signs"], stored["lengths"]


def _tokens(word: str) -> Iterator[int]:
    """The longest known piece first. ▁ marks the start of a word, and is left off where that is longer."""
    known, rest = _table()[0], f"▁{word}"
    while rest.strip("▁"):
        starts = [rest] if rest[0] != "▁" else [rest, rest[1:]] if rest[1] > UNSPACED else [rest]
        pieces = [
            each[:end] for each in starts for end in range(1, MAX_TOKEN_CHARS + 1) if each[:end] in known
        ]
        piece = max(pieces, key=lambda each: len(each.lstrip("▁")), default="")
        yield from [known[piece]] if piece else ()
        rest = rest.lstrip("▁")[len(piece.lstrip("▁")) :] if piece else rest[1:]


@lru_cache(maxsize=8192)
def vectors_of(text: str) -> NDArray[np.float32]:
    """That of the whole text, and then that of each of its tokens that is a word by itself."""
    _, signs, lengths = _table()
    words = WORD.findall(CAMEL_HUMP.sub(" ", text[:JUDGED_CHARS]).lower())
    pieces = [list(_tokens(word)) for word in words]
    parts = [
        part
        for word, own in zip(words, pieces)
        for part in ([[n] for n in own] if word > UNSPACED else [own])
    ]
    vectors = np.array(
        [
            lengths[numbers].astype(np.float32) ** 2
            @ (np.unpackbits(signs[numbers], axis=1) - np.float32(0.5))
            for numbers in ([number for own in pieces for number in own], *parts[:MAX_PARTS])
        ]
    )
    return np.asarray(vectors / np.linalg.norm(vectors, axis=1, keepdims=True).clip(1e-9), np.float32)


def vector_of(text: str) -> NDArray[np.float32]:
    """Of length 1, or all zeros for a text with no known token."""
    return np.asarray(vectors_of(text)[0])


def nearness(one: str, other: str) -> float:
    """From -1 to 1. Unrelated words are near 0."""
    return float(vector_of(one) @ vector_of(other))
