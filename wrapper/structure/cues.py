"""Finding a field's cue words in a label, a class or a value, in any language."""

import re
import unicodedata
from collections.abc import Iterable, Iterator
from functools import lru_cache

from wrapper.page.spelling import CJK

# Chinese and Japanese have no spaces, so each character is a word. Indic vowel signs are no letters to `re`.
WORD = re.compile(rf"[{CJK}]|\d+|(?:[^\W\d_{CJK}]|[\u0900-\u0dff])+")
MAX_LABEL_WORDS = 14

Words = tuple[str, ...]


@lru_cache(maxsize=2**15)
def words_of(text: str) -> Words:
    """Return the words in lower case, and without a plural s.

    >>> words_of("Prep Times: 15 分钟")
    ('prep', 'time', '15', '分', '钟')
    """
    found = WORD.findall(unicodedata.normalize("NFKC", text).lower())
    return tuple([word[:-1] if word[-1] == "s" and len(word) > 3 else word for word in found])


class Cues:
    """Phrases of one or more words."""

    def __init__(self, phrases: Iterable[str]) -> None:
        self._by_first: dict[str, list[Words]] = {}
        for phrase in sorted(
            set(filter(None, map(words_of, phrases))), key=lambda words: (-len(words), words)
        ):
            self._by_first.setdefault(phrase[0], []).append(phrase)
        self.firsts = frozenset(self._by_first)

    def __bool__(self) -> bool:
        return bool(self.firsts)

    def found_in(self, words: Words) -> Iterator[tuple[int, int]]:
        """Yield where each phrase starts and ends. Of two that overlap, the first and longer wins."""
        if self.firsts.isdisjoint(words):
            return
        end = 0
        for start, word in enumerate(words):
            if start < end:
                continue
            for phrase in self._by_first.get(word, ()):
                if words[start : start + len(phrase)] == phrase:
                    end = start + len(phrase)
                    yield start, end
                    break

    def count(self, words: Words) -> int:
        """Return how many of the words belong to a phrase."""
        if self.firsts.isdisjoint(words):
            return 0
        return sum(end - start for start, end in self.found_in(words))

    def share(self, words: Words) -> float:
        """Return the share of the words that belong to a phrase.

        >>> Cues(["prep time", "准备"]).share(words_of("Prep time (approx.)"))
        0.6666666666666666
        """
        return self.count(words) / len(words) if words else 0
