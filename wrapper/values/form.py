"""What a value looks like. Matching, the decision, teaching and names all judge forms through this module."""

import re
from collections.abc import Iterable, Sequence
from functools import lru_cache
from typing import Literal

from wrapper.page.labels import MAX_LABEL_CHARS, has_letter
from wrapper.page.spelling import CJK
from wrapper.part import Part
from wrapper.similarity import sequence_similarity, size_similarity
from wrapper.values.patterns import DATE

ValueType = Literal["text", "number", "price", "date", "date-dmy", "date-mdy", "duration", "boolean"]

KINDS = {
    name: re.compile(pattern)
    for name, pattern in {
        "url": r"(?:https?://|www\.)\S+",
        "email": r"[\w.+-]+@[\w.-]+",
        "price": r"\D{0,4}[$£¥￥\u20a0-\u20bf]\s?[\d.,]+|(?:RM|CHF|EUR|USD|Rp|kr)\.? ?[\d.,]+"
        r"|\d[\d., ]*(?:[£円元원\u20a0-\u20bf]|万[円元]|EUR|USD|zł|Kč|kr|руб\.?)",
        "date": rf"(?:{DATE})(?!\d).{{0,16}}",
        "time": r"\d\d?:\d\d(?::\d\d)?(?: ?[aApP][mM])?",
        "year": r"\(?(?:19|20)\d\d\)?",
        "percent": r"[\d.]+ ?%",
    }.items()
}
# How sites say that a label has no value.
NO_VALUE = re.compile(
    r"(?i)\W*(?:n/?a|none|unknown|tb[ad]|not \w+|k\. ?a|无|暂无|無し?|なし|不明|未定|未知|없음)?\W*"
)
ONE_AMOUNT = re.compile(r"\D{0,5}\d[\d.,'’ ]*\D{0,5}")
COUNT = re.compile(r"\D{0,16}\d[\d.,]*[kK+]?\D{0,20}")
STEM = re.compile(rf"[{CJK}]|[^\W\d_{CJK}]{{3,}}")
STEM_CHARS = 3
# The same thing is measured in other units from one value to the next.
MEASURE = re.compile(
    r"(?i)\b(?:sec|min|hou|hrs|day|wee|mon|yea|lbs|mil|bil|gra|kil|lit|byt|inc|fee|met|std|stu|tag|heu|jou|hor|ago)"
    r"|[秒分时時天日周週月年万萬亿千克斤米]"
)
TOKEN = re.compile(rf"(\d)|([{CJK}]+)|([^\W\d_]+)")
REPEATS = re.compile(r"(9{6}|(?:[Aa字]a? ){3})(?:9|[Aa字]a? )+")
PATTERN_CHARS = 40  # the start of a text shows its form
MAX_PATTERNS = 8
MIN_DIGIT_SHARE = 0.25  # of its letters and digits: "120 min" is a quantity, "Apollo 13 returns" is not
LENGTH_SLACK = 8  # characters; between short texts, a ratio of lengths means little
FAR_LONGER = 5  # times the longest known value
_has_digit = re.compile(r"\d").search


class Form(Part):
    """What the values of one field had in common."""

    patterns: list[str]  # see `pattern_of`
    shortest: int
    longest: int
    kind: str = ""  # that all of them had: a key of KINDS, "quantity" or "words"
    counts: list[str] = []  # how the words start that stood with the number in all of them, as in "12 bids"

    @property
    def is_telling(self) -> bool:
        """Return whether the values were of a kind that most texts are not, such as a price or a date."""
        return self.kind not in ("", "words")


def coarse_form(text: str) -> str:
    """One of four forms, by which matching tells places apart."""
    if len(text) > 2 * MAX_LABEL_CHARS:
        return "long"
    if not _has_digit(text):
        return "words"
    return "mixed" if has_letter(text) else "number"


def pattern_of(text: str) -> str:
    """The text with each digit as 9 and each word as Aa, A, a or 字.

    >>> pattern_of("£12.50 per Night"), pattern_of("2019年10月")
    ('£99.99 a Aa', '9999字99字')
    """
    return _pattern(text[:PATTERN_CHARS])


@lru_cache(maxsize=4096)
def _pattern(start: str) -> str:
    return REPEATS.sub(r"\1", TOKEN.sub(_symbol, start))


def _symbol(token: re.Match[str]) -> str:
    word = token[3]
    if not word:
        return "9" if token[1] else "字"
    if word.isupper():
        return "A"
    return "Aa" if word[0].isupper() else "a"


def shared_kind(values: Iterable[str]) -> str:
    """The key of KINDS that all the values are of, or ""."""
    values = list(values)
    return next((name for name, kind in KINDS.items() if all(map(kind.fullmatch, values))), "")


def _is_quantity(text: str) -> bool:
    digits = sum(map(str.isdigit, text))
    return len(text) <= MAX_LABEL_CHARS and digits >= max(1, MIN_DIGIT_SHARE * sum(map(str.isalnum, text)))


def form_of(values: Iterable[str]) -> Form | None:
    values = sorted(set(values))
    if not values:
        return None
    kind = shared_kind(values) or ("quantity" if all(map(_is_quantity, values)) else "")
    if not kind and all(has_letter(value) and not _is_quantity(value) for value in values):
        kind = "words"
    patterns = sorted({pattern_of(value) for value in values}, key=lambda pattern: (len(pattern), pattern))
    spread = patterns[:: -(-len(patterns) // MAX_PATTERNS)]
    return Form(spread, min(map(len, values)), max(map(len, values)), kind, _counted(values))


def _stems(text: str) -> set[str]:
    return {word[:STEM_CHARS].lower() for word in STEM.findall(text)}


def _counted(values: Sequence[str]) -> list[str]:
    if len(values) < 2 or not all(COUNT.fullmatch(value) and not MEASURE.search(value) for value in values):
        return []
    stems = [_stems(value) for value in values]
    return sorted(stems[0]) if all(other == stems[0] for other in stems) else []


def counts_another_thing(text: str, form: Form) -> bool:
    """
    >>> bids = form_of(["12 bids", "1 bid"])
    >>> [counts_another_thing(text, bids) for text in ("28 watchers", "3 bids", "No bids", "4")]
    [True, False, False, False]
    """
    stems = _stems(text) if form.counts and COUNT.fullmatch(text) else set()
    if not stems:
        return False
    shared = len(stems.intersection(form.counts))
    half = min(len(stems), len(form.counts)) / 2
    return shared <= half if len(form.counts) > 1 else shared < half


def form_similarity(text: str, form: Form) -> float:
    """Return how near the text is to the nearest known value in pattern and length, from 0 to 1."""
    pattern = pattern_of(text)
    alike = max((sequence_similarity(pattern, known) for known in form.patterns), default=0.0)
    nearest_length = min(max(len(text), form.shortest), form.longest)
    return float(alike * size_similarity(len(text), nearest_length, LENGTH_SLACK) ** 0.5)


def is_unlike(text: str, form: Form) -> bool:
    """Is it of another kind than all the known values? A few samples can't show smaller differences.

    >>> prices = form_of(["£50.50", "£9.00"])
    >>> [is_unlike(text, prices) for text in ("£1,200", "Sign in to see our 3 offers", "3 May 2020")]
    [False, True, True]
    """
    if not form.kind:
        return False
    if form.kind == "words":
        return not has_letter(text)
    if form.kind in KINDS and KINDS[form.kind].fullmatch(text):
        return False
    if form.kind in ("url", "email"):
        return not text.startswith("http") and (" " in text or not ("/" in text or "@" in text))
    if not _has_digit(text) or len(text) > FAR_LONGER * (form.longest + LENGTH_SLACK):
        return True
    if form.kind == "price" and not ONE_AMOUNT.fullmatch(text):
        return True
    if form.kind != "quantity" and shared_kind([text]) not in ("", "year", "date", "time"):
        return True
    return len(text) > 2 * form.longest + LENGTH_SLACK and not _is_quantity(text)
