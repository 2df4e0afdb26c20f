"""When two texts are the same value, though one was typed or pasted a little differently."""

import re
import unicodedata
from functools import lru_cache

CJK = "\u3040-\u30ff\u3400-\u9fff\uac00-\ud7af"
LOOK_ALIKES = str.maketrans("‘’‚‛′“”„‟″‐‑‒–—−", "'''''\"\"\"\"\"------")
UNSEEN = re.compile(r"[\s\u200b-\u200f\u202a-\u202e\u2060\ufeff\u00ad\ufe0f]+")
LETTERS = re.compile(r"[^\W_]|(?<=\d)\.(?=\d)")
NOT_LETTERS = re.compile(r"[^\w.]+|_|(?<!\d)\.|\.(?!\d)")
ONE_WORD = re.compile(rf"\d\d|[^\W\d_{CJK}]{{2}}")
NEARLY_EQUAL = 0.97  # what a value is worth that differs in case or punctuation


@lru_cache(maxsize=2**14)
def plain(text: str) -> str:
    """Without what a reader can't tell apart: spaces, widths, kinds of quote and dash."""
    return UNSEEN.sub("", unicodedata.normalize("NFKD", text.translate(LOOK_ALIKES)))


@lru_cache(maxsize=2**14)
def letters(text: str) -> str:
    """Also without case and punctuation, unless there is nothing else."""
    composed = unicodedata.normalize("NFKC", text)
    return NOT_LETTERS.sub("", composed).casefold() or plain(text)


def sameness(one: str, other: str) -> float:
    if letters(one) != letters(other):
        return 0.0
    return 1.0 if plain(one) == plain(other) else NEARLY_EQUAL


def is_cut_short(text: str) -> bool:
    """Return whether a text ends in an ellipsis, which may stand in brackets."""
    return text.rstrip(" ])").endswith(("…", "..."))


def spans(text: str, value: str) -> list[tuple[int, int]]:
    """Where `value` stands in `text`. "17" is not in "2017".

    >>> spans("2017: １７ votes", "17")
    [(6, 8)]
    """
    if letters(value) not in letters(text) and plain(value) not in plain(text):
        return []
    strict = [plain(character) for character in text]
    if found := _spans(text, strict, plain(value)):
        return found
    kept = {found.start() for found in LETTERS.finditer(text)}
    loose = [letters(character) if index in kept else "" for index, character in enumerate(text)]
    return _spans(text, loose, letters(value))


def _spans(text: str, folded: list[str], needle: str) -> list[tuple[int, int]]:
    origin = [index for index, part in enumerate(folded) for _ in part]
    found = []
    for hit in re.finditer(re.escape(needle), "".join(folded)) if needle else ():
        start, end = origin[hit.start()], origin[hit.end() - 1] + 1
        if not any(ONE_WORD.fullmatch(text[edge - 1 : edge + 1]) for edge in (start, end) if edge):
            found.append((start, end))
    return found
