"""How near a name is to the phrases that stand around each slot, in meaning and in spelling."""

import re
from collections.abc import Collection, Mapping, Sequence
from functools import lru_cache
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from wrapper.meaning.vectors import vector_of, vectors_of
from wrapper.page.class_words import words_in
from wrapper.structure.cues import words_of

Numbers = NDArray[np.float32]
STEM_CHARS = 5  # "published" and "publisher" count as half the same word


class Nearness(NamedTuple):
    """Each has a number up to 1 for each slot, which is that of the slot's best phrase."""

    near: Numbers  # in meaning, to the whole phrase
    part: Numbers  # in meaning, to one of its words
    words: Numbers  # the share of the name's words that the phrase has
    covered: Numbers  # the share of the phrase's words that the name has


class Phrases:
    """Some phrases for each slot, such as its labels. Slots share many, so each is compared only once."""

    def __init__(self, by_slot: Sequence[Collection[str]]) -> None:
        self.texts = list(dict.fromkeys(["", *(text for texts in by_slot for text in texts)]))
        numbers = {text: number for number, text in enumerate(self.texts)}
        self._of_slots = np.zeros((len(by_slot), max(map(len, by_slot)) or 1), int)
        for row, texts in zip(self._of_slots, by_slot):
            row[: len(texts)] = [numbers[text] for text in texts]
        vectors = [vectors_of(text) for text in self.texts]
        self._vectors = np.vstack(vectors)
        self._starts = np.cumsum([0, *map(len, vectors[:-1])])

    def best(self, by_phrase: Sequence[float] | Numbers) -> Numbers:
        """Return, for each slot, the greatest of the numbers of its phrases."""
        return np.asarray(np.asarray(by_phrase, np.float32)[self._of_slots].max(axis=1))

    def nearness(self, names: Mapping[str, float]) -> Nearness:
        """`names` are the ways to call one field, each with its worth."""
        vectors = np.array([vector_of(name) * worth for name, worth in names.items()])
        products = (vectors @ self._vectors.T).max(axis=0)
        shares = [
            np.array([_shared(name, text) for text in self.texts]) * worth for name, worth in names.items()
        ]
        words, covered = np.max(shares, axis=0).T
        # A word that has no vector is still as near as can be to itself.
        near = np.maximum(products[self._starts], words * covered)
        part = np.maximum(np.maximum.reduceat(products, self._starts), words)
        return Nearness(*map(self.best, (near, part, words, covered)))


@lru_cache(maxsize=2**13)
def name_words(text: str) -> tuple[str, ...]:
    """
    >>> name_words("pricePerUnits_2")
    ('price', 'per', 'unit', '2')
    """
    return words_of(" ".join(words_in(text) + re.findall(r"\d+", text)))


@lru_cache(maxsize=2**16)
def _shared(name: str, text: str) -> tuple[float, float]:
    """Return the share of the name's words that the text has, and of the text's words that the name has."""
    in_name, in_text = name_words(name), name_words(text)
    if not (in_name and in_text):
        return 0, 0
    if "".join(in_name) == "".join(in_text):
        return 1, 1
    stems = {word[:STEM_CHARS] for word in in_text}
    same = [word for word in in_name if word in in_text]
    alike = [word for word in in_name if word not in in_text and word[:STEM_CHARS] in stems]
    count = len(same) + len(alike) / 2
    return count / len(in_name), min(1, count / len(in_text))
