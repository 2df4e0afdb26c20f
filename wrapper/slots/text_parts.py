"""The parts of a text that could be columns: between constant words, of a known form, or before a word."""

import re
from collections import Counter
from collections.abc import Iterator, Sequence
from typing import NamedTuple

from wrapper.page.labels import COLON, as_key
from wrapper.page.spelling import CJK
from wrapper.slots.text_frames import find_parts
from wrapper.values.form import MEASURE
from wrapper.values.patterns import CURRENCY, IN_TEXT, NUMBER

COUNTED = re.compile(rf"(?<![\d.,:/-]){NUMBER}[kK+]? ?([{CJK}]{{1,3}}|[^\W\d_{CJK}]+[²³]?)")
BETWEEN_FACTS = r"\s?[|｜·•・]\s?|\s[-–—/]\s|,\s"
STRAY_SIGNS = r"^[\s:：|｜/·•,;–-]*(.*?)[\s|｜/·•,;–-]*$"
MAX_TEXT_CHARS = 160  # a longer text is prose, whose numbers and dates are no facts of their own
MAX_FRAMED_CHARS = 400  # comparing longer texts word by word is slow, and finds no frame
JUDGED_TEXTS = 40
MAX_FACTS = 6
MAX_WORDS = 12  # that are counted or used as labels at one place
MIN_SHARE = 0.1  # of the texts have a word, for it to give a column
STEM_CHARS = 5  # the singular and the plural of a word start alike
MAX_UNIT_CHARS = 3  # "km" and "m²" belong to their number, where "rooms" says what it counts


class TextPart(NamedTuple):
    pattern: str  # its first group is the value
    label: str = ""
    form: str = ""


def text_parts(texts: Sequence[str], is_several: bool, is_title: bool) -> Iterator[TextPart]:
    """`is_several` says that a unit has several of these texts, so that only a part's looks can find it.

    >>> [part.label for part in text_parts(["2 bathrooms, 4 beds", "3 beds, 1 bathroom"], True, False)]
    ['bathrooms', 'beds', '']
    """
    texts = list(dict.fromkeys(texts))
    short = [text for text in texts if len(text) <= MAX_TEXT_CHARS]
    if not is_several and max(map(len, texts), default=0) <= MAX_FRAMED_CHARS:
        for part in find_parts(texts, title=is_title):
            is_declared = bool(re.search("[:：]", part.pattern.replace("(?:", "")))
            if not re.fullmatch(CURRENCY, part.label):  # a price keeps its currency
                yield TextPart(part.pattern, part.label, "" if is_declared else "framed")
    if 2 * len(short) <= len(texts):
        return
    yield from _counts(short)
    yield from _labelled(short)
    for form, pattern in IN_TEXT.items():
        found = [(match[0], text) for text in short[:JUDGED_TEXTS] if (match := re.search(pattern, text))]
        is_a_part = any(value != text for value, text in found)
        if found and (is_several or (is_a_part and 2 * len(found) >= len(short[:JUDGED_TEXTS]))):
            yield TextPart(f"({pattern})", form=form)
        second = f"(?:{pattern})\\D+?({pattern})"  # the end of a range, or a price beside another
        if form in ("price", "date", "time") and any(re.search(second, text) for _, text in found):
            yield TextPart(second, form=form)
    if not is_several:
        yield from _facts(short)


def _recurring(words: Counter[str], text_count: int) -> list[str]:
    least = max(min(2, text_count), MIN_SHARE * text_count / MAX_FACTS)
    return [word for word, count in words.most_common(MAX_WORDS) if count >= least]


def _counts(texts: Sequence[str]) -> Iterator[TextPart]:
    words = [word for text in texts for word in COUNTED.findall(text)]
    stems = [word.lower().removesuffix("s")[:STEM_CHARS] if word[3:] else word for word in words]
    longest = dict(sorted(zip(stems, words), key=lambda entry: len(entry[1])))
    for stem in _recurring(Counter(stems), len(texts)):
        word, number = longest[stem], rf"(?<![\d.,:/-]){NUMBER}[kK+]?"
        if re.fullmatch(CURRENCY, word):
            continue
        if len(word) <= MAX_UNIT_CHARS or MEASURE.match(word):
            yield TextPart(rf"(?i)({number} ?{re.escape(stem)}[a-z]*)", form="measure")
        else:
            yield TextPart(rf"(?i)({number}) ?{re.escape(stem)}", word, "count")


def _labelled(texts: Sequence[str]) -> Iterator[TextPart]:
    starts = [COLON.split(text, 1)[0].strip() for text in texts if COLON.search(text)]
    for start in _recurring(Counter(filter(as_key, starts)), len(texts)):
        yield TextPart(rf"^{re.escape(start)} ?[:：](.+)", as_key(start))


def _facts(texts: Sequence[str]) -> Iterator[TextPart]:
    """Yield each part of "3 rooms | 80 m² | south" by its position."""
    counts = sorted(len(re.split(BETWEEN_FACTS, text)) for text in texts)
    count = counts[len(counts) // 2]
    for position in range(count) if 1 < count <= MAX_FACTS else ():
        yield TextPart(rf"^(?>.*?(?:{BETWEEN_FACTS})){{{position}}}(.*?)(?:{BETWEEN_FACTS}|$)", form="fact")
