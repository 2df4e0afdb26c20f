"""How near two names are in meaning, in any language, by the mean of their words' vectors.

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
MIN_PART_CHARS = 4  # a shorter word stands inside another by chance
MAX_TOKEN_CHARS = 20
JUDGED_CHARS = 120  # the start of a text shows what it is about


@cache
def _table() -> tuple[dict[str, int], NDArray[Any], NDArray[Any]]:
    with np.load(WEIGHTS / "token_vectors.npz") as stored:
        tokens = stored["tokens"].tobytes().decode().split("\n")
        return {token: at for at, token in enumerate(tokens)}, stored["signs"], stored["lengths"]


def _tokens(word: str) -> Iterator[int]:
    """The word itself if it is known, and else its known parts, the longest first."""
    known, start = _table()[0], 0
    least = 1 if word > UNSPACED else min(len(word), MIN_PART_CHARS)
    while start < len(word):
        ends = range(min(len(word), start + MAX_TOKEN_CHARS), start + least - 1, -1)
        if end := next((end for end in ends if word[start:end] in known), 0):
            yield known[word[start:end]]
        start = end or start + 1


@lru_cache(maxsize=8192)
def vectors_of(text: str) -> NDArray[np.float32]:
    """That of the whole text, and then that of each of its words."""
    _, signs, lengths = _table()
    words = WORD.findall(CAMEL_HUMP.sub(" ", text[:JUDGED_CHARS]).lower())
    pieces = [list(_tokens(word)) for word in words]
    parts = [[number] for piece in pieces for number in piece]
    vectors = np.array(
        [
            lengths[numbers].astype(np.float32) ** 2
            @ (np.unpackbits(signs[numbers], axis=1) - np.float32(0.5))
            for numbers in ([number for piece in pieces for number in piece], *parts[:MAX_PARTS])
        ]
    )
    return np.asarray(vectors / np.linalg.norm(vectors, axis=1, keepdims=True).clip(1e-9), np.float32)


def vector_of(text: str) -> NDArray[np.float32]:
    """Of length 1, or all zeros for a text with no known token."""
    return np.asarray(vectors_of(text)[0])


def nearness(one: str, other: str) -> float:
    """From -1 to 1. Unrelated words are near 0."""
    return float(vector_of(one) @ vector_of(other))
