"""Values inside one text: "Posted 4 May by Ann" is a date and an author in a frame of constant words."""

import re
from collections import Counter
from collections.abc import Sequence
from typing import NamedTuple

from rapidfuzz.distance import LCSseq

from wrapper.page.labels import COLON, has_letter
from wrapper.values.split import MAX_VALUE_CHARS

TOKEN = re.compile(r"[^\s：｜]*：|｜|[^\s：｜]+")
SEPARATORS = frozenset("|｜/·•–—-»›>")
# Words that open a value, where any other word after a number is its unit.
LEAD_INS = frozenset({"by", "on", "at", "from", "via", "von", "par", "por", "door"})
FRAMED_SHARE = 0.9  # one odd row in ten doesn't undo a frame
MIN_FOR_PLAIN_WORDS = 3  # two values share a first word by chance
MAX_COMPARED = 60
CALENDAR = re.compile(
    r"(?i)(?:jan|feb|mar|apr|may|jun|jul|aug|sep|oct|nov|dec|mon|tue|wed|thu|fri|sat|sun)[a-z]*\W*|[ap]\.?m\.?"
)


class FramedPart(NamedTuple):
    pattern: str  # its first group is the value
    label: str


def find_parts(values: Sequence[str], whole: bool = False, title: bool = False) -> list[FramedPart]:
    """The parts that all these texts have; none if they are best left as they are.

    A name (`whole`) is left whole; a page's `title` keeps its start.

    >>> [re.search(part.pattern, "Posted 9 July by Cy")[1]
    ...  for part in find_parts(["Posted 4 May by Ann", "Posted 21 June by Bo Li"])]
    ['9 July', 'Cy']
    """
    distinct = list(dict.fromkeys(values))[:MAX_COMPARED]
    if len(distinct) < 2:
        return []
    texts = [TOKEN.findall(value) for value in distinct]
    frame = _common_tokens(texts)
    spans = [span for tokens in texts if (span := _locate(frame, tokens))]
    if not frame or len(spans) < FRAMED_SHARE * len(texts):
        return []
    prose = whole or sum(map(len, distinct)) > MAX_VALUE_CHARS * len(distinct)
    runs = _runs(frame, spans)
    opens, closes = not any(span[0] for span in spans), not any(span[-1] for span in spans)
    cuts: list[list[str]] = []
    prefix: list[str] = []
    for start, run in runs:
        is_last = closes and start + len(run) == len(frame)
        if opens and not start:
            prefix = run
        elif not prose and (cut := _cut(run, is_last, spans, start)):
            cuts.append(cut)
        elif not prose and any(token in SEPARATORS or token in LEAD_INS for token in run):
            break  # a later cut could be mistaken for this one
    declared = bool(prefix) and (_ends_label(prefix[-1]) or prefix[-1].lower() in LEAD_INS)
    enough = len(distinct) >= MIN_FOR_PLAIN_WORDS
    numbered = enough and all(re.search(r"\d", "".join(span[len(prefix)][:2])) for span in spans)
    framing = bool(cuts) and (enough or len(prefix) == 1)
    is_a_label = declared or (not title and (numbered or framing))
    if whole or not is_a_label:
        prefix = []
    return _patterns(prefix, cuts, closed=bool(cuts) and closes and cuts[-1] == runs[-1][1][-len(cuts[-1]) :])


def _common_tokens(texts: list[list[str]]) -> list[str]:
    counts = Counter(token for tokens in texts for token in set(tokens))
    frequent = [token for token, count in counts.items() if count >= FRAMED_SHARE * len(texts)]
    usual = {token for token in frequent if not (re.search(r"\d", token) or CALENDAR.fullmatch(token))}
    kept = [[token for token in tokens if token in usual] for tokens in texts]
    complete = [tokens for tokens in kept if len(set(tokens)) == len(usual)]
    frame = min(complete, key=len, default=[])
    for tokens in complete:
        blocks = LCSseq.opcodes(frame, tokens).as_matching_blocks()
        frame = [token for block in blocks for token in frame[block.a : block.a + block.size]]
    # A separator that comes a varying number of times parts a list or belongs to the values.
    unsteady = {
        token
        for token in frame
        if sum(tokens.count(token) != frame.count(token) for tokens in kept) > (1 - FRAMED_SHARE) * len(kept)
    }
    return [token for token in frame if token not in unsteady]


def _locate(frame: list[str], tokens: list[str]) -> list[list[str]]:
    """What stands before, between and after the frame's tokens; nothing if one is missing."""
    gaps, position = [], 0
    for token in frame:
        if token not in tokens[position:]:
            return []
        found = tokens.index(token, position)
        gaps.append(tokens[position:found])
        position = found + 1
    return [*gaps, tokens[position:]]


def _runs(frame: list[str], spans: list[list[list[str]]]) -> list[tuple[int, list[str]]]:
    runs: list[tuple[int, list[str]]] = []
    for index, token in enumerate(frame):
        if runs and not any(span[index] for span in spans):
            runs[-1][1].append(token)
        else:
            runs.append((index, [token]))
    return runs


def _ends_label(token: str) -> bool:
    return bool(COLON.fullmatch(token[-1]))


def _cut(run: list[str], is_last: bool, spans: list[list[list[str]]], start: int) -> list[str]:
    """The tokens of a constant run that stand between two values; a unit before them stays."""
    separator = next((index for index, token in enumerate(run) if token in SEPARATORS), None)
    if separator is not None:
        is_range = run == ["-"] and all(_are_ends_of_a_range(span[start], span[start + 1]) for span in spans)
        is_label = is_last or _ends_label(run[-1]) or run[-1].lower() in LEAD_INS
        if is_range:
            return []
        return run[separator:] if is_label else [run[separator]]
    if _ends_label(run[-1]):
        after_number = all(span[start] and span[start][-1][-1].isdigit() for span in spans)
        if after_number and len(run) > 2:
            return run[1:]
        return run[-2:] if run[-1] == ":" else run
    return run[-1:] if run[-1] in LEAD_INS and not is_last else []


def _patterns(prefix: list[str], cuts: list[list[str]], closed: bool) -> list[FramedPart]:
    if not prefix and not cuts:
        return []
    parts = []
    start, label = (f"^(?:{_literal(prefix, '')})?" if prefix else "^"), prefix
    for cut in cuts:
        parts.append(FramedPart(f"{start}(.*?)(?:{_literal(cut, ' ')}|$)", _words(label)))
        start, label = f"{start}(?>.*?{_literal(cut, ' ')})", cut  # atomic: no second try
    return parts if closed else [*parts, FramedPart(f"{start}(.*)", _words(label))]


def _literal(tokens: list[str], before: str) -> str:
    """CJK labels and bars need no space around them; other tokens are whole words."""
    body = " ?".join(map(re.escape, tokens)).replace("\\-", "-")
    return ("" if tokens[0] == "｜" else before) + body + ("" if tokens[-1][-1] in "：｜" else "(?: |$)")


def _words(tokens: list[str]) -> str:
    return " ".join(token.rstrip(":：") for token in tokens if has_letter(token))


def _are_ends_of_a_range(low: list[str], high: list[str]) -> bool:
    """Return whether both have as many tokens, and end in a digit."""
    if not low or len(low) != len(high):
        return False
    return low[-1][-1].isdigit() and high[-1][-1].isdigit()
