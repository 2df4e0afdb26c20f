"""Cutting Markdown into pieces of a limited length, each of which can be read by itself."""

import re
from bisect import bisect_left, bisect_right
from collections.abc import Iterator
from functools import cache
from itertools import accumulate
from typing import Any, NamedTuple

# The places to cut at, from the best to the worst. Where there is none, any character will do.
BLOCK, INNER_BLOCK, LINE, SENTENCE, CLAUSE, WORD, AROUND_SPAN, IN_SPAN = range(8)
CLOSERS = r"""["'”’»)\]」』）】》*_]*+"""
BREAKS = {
    SENTENCE: re.compile(rf"[.!?…؟।]{CLOSERS} +(?![a-z ])|[。！？．｡]++(?![0-9０-９]){CLOSERS} *| (?=\| )"),
    CLAUSE: re.compile(r"[;:,] +|[、，；：] *"),
    WORD: re.compile(r" +"),
}
# Links, images, code, formulas and escapes lose their meaning when they are cut.
SPAN = re.compile(
    r"\\.|!?\[(?:\\.|[^\[\]\\\n])*+\]\([^\s)]*+\)|`[^`\n]++`|\$\$?(?! )[^$\n]++(?<! )\$\$?(?!\d)"
)
MARKERS = re.compile(r"(?:[ >]|[-*+] |\d+[.)] )*")  # of the quotes and lists that a line stands in
CODE_SPAN = re.compile(r"\\.|(?<!`)(`++)(.+?)(?<!`)\1(?!`)")
# What makes a heading, a quote, a list, a rule or a fence of a line that starts with it, up to the sign.
BLOCK_START = re.compile(
    r"\A(?:(?=#{1,6}(?: |$)|>|[-+*](?: |$)|[-=_*]{3,}\s*$|~~~)|\d{1,9}(?=[.)](?: |$)))", re.M
)
MIN_ROOM = 8  # characters; a shorter piece has no room for signs that are added to it
CELL_BORDER = re.compile(r"(?<!\\)\|")
MAX_FRAME_SHARE = 0.75  # of a piece; a longer header is repeated only if whole rows fit under it


class Frame(NamedTuple):
    """A code block or a table. `start` and `end` enclose its lines of code or its rows."""

    outer_start: int
    start: int
    end: int
    outer_end: int
    opening: str  # the fence, or the header
    closing: str
    margin: str  # what its lines start with, in a quote or a list
    is_table: bool


@cache
def markdown_parser() -> Any:
    from markdown_it import MarkdownIt

    parser = MarkdownIt("commonmark").enable("table")
    parser.normalizeLink = lambda url: url  # type: ignore[method-assign]  # addresses stay as the page has them
    return parser


def cut_markdown(text: str, max_chars: int) -> list[str]:
    """Each piece ends at the last of the best places that lie within the limit.

    >>> cut_markdown("One. Two and more.\\n\\n三。四。", 14)
    ['One.', 'Two and more.', '三。四。']
    """
    return [text] if len(text) <= max_chars else list(_Cutter(text, max_chars).pieces()) or [""]


class _Cutter:
    def __init__(self, text: str, max_chars: int) -> None:
        self.text, self.max_chars = text, max_chars
        self.lines = text.split("\n")
        self.starts = [0, *accumulate(len(line) + 1 for line in self.lines)]
        tokens = [token for token in markdown_parser().parse(text) if token.map]
        self.frames = [frame for token in tokens if (frame := self._frame(token))]
        fenced = {at for token in tokens if token.type == "fence" for at in range(*token.map)}
        self.code: list[tuple[int, int, str]] = []
        for at, (start, line) in enumerate(zip(self.starts, self.lines)):
            if at in fenced:
                continue
            for span in CODE_SPAN.finditer(line):
                if span[1] and max_chars >= max(MIN_ROOM, 2 * len(span[1]) + 3):
                    self.code.append((start + span.start(2), start + span.end(2), span[1]))
        self.fenced = fenced
        self.ranks = dict(self._breaks())
        for token in reversed(tokens):
            self.ranks[self.starts[token.map[0]]] = INNER_BLOCK if token.level else BLOCK
        for frame in self.frames:  # neither a fence nor a header is parted from what it frames
            for at in (*range(frame.outer_start + 1, frame.start + 1), *range(frame.end, frame.outer_end)):
                self.ranks.pop(at, None)
        self.places = sorted(self.ranks)

    def _frame(self, token: Any) -> Frame | None:
        if token.type not in ("fence", "table_open"):
            return None
        first, last = token.map
        is_table = token.type == "table_open"
        body = range(first + 2, last) if is_table else range(first + 1, last - 1)
        if not body:
            return None
        sign = "|" if is_table else token.markup
        margin = self.lines[first + 1 if is_table else last - 1].partition(sign)[0]
        head = "\n".join(self.lines[first : body.start])
        opening, closing = f"{margin}{head[len(margin) :]}\n", "" if is_table else f"\n{margin}{sign}"
        size = len(opening) + len(closing)
        lines_fit = size + max(len(self.lines[at]) for at in body) <= self.max_chars
        if not lines_fit and size + 2 * len(margin) + head.count("|") > MAX_FRAME_SHARE * self.max_chars:
            return None
        start, end = self.starts[body.start], self.starts[body.stop] - 1
        return Frame(
            self.starts[first], start, end, self.starts[last] - 1, opening, closing, margin, is_table
        )

    def _breaks(self) -> Iterator[tuple[int, int]]:
        """Places with their ranks. Of two ranks for one place, the later holds."""
        for start, line in zip(self.starts, self.lines):
            first = MARKERS.match(line).end()  # type: ignore[union-attr]  # it matches any text
            last = len(line.rstrip("| "))
            found = {
                match.end(): rank
                for rank in (WORD, CLAUSE, SENTENCE)
                for match in BREAKS[rank].finditer(line, first)
            }
            for span in SPAN.finditer(line):
                found |= {at: IN_SPAN for at in range(span.start() + 1, span.end()) if at in found}
                for at in span.span():
                    found.setdefault(at, AROUND_SPAN)
            yield from ((start + at, rank) for at, rank in found.items() if first + 2 < at < last)
            if line.strip("> "):
                yield start, LINE

    def pieces(self) -> Iterator[str]:
        start = 0
        while start < len(self.text):
            end = self._end(start)
            if (piece := self._piece(start, end)).strip():
                yield piece
            start = end

    def _end(self, start: int) -> int:
        reach = start + self.max_chars
        # The blank line before a place does not count, so a place just out of reach may serve.
        near = self.places[bisect_right(self.places, start) : bisect_left(self.places, reach) + 1]
        ends = sorted(near, key=lambda at: (self.ranks[at], -at))
        if len(self.text) <= reach:
            ends.insert(0, len(self.text))
        for end in ends:
            if len(self._piece(start, end)) <= self.max_chars and not self._splits_a_sign(end):
                return end
        end = min(reach, len(self.text))
        while end > start + 1 and (
            len(self._piece(start, end)) > self.max_chars or self._is_in_edge(end) or self._splits_a_sign(end)
        ):
            end -= 1
        return end

    def _fence_at(self, at: int) -> str:
        """The backticks around the code span that a place lies in."""
        index = bisect_right(self.code, at, key=lambda span: span[0] - len(span[2]) + 1) - 1
        return (
            self.code[index][2] if index >= 0 and at < self.code[index][1] + len(self.code[index][2]) else ""
        )

    def _splits_a_sign(self, at: int) -> bool:
        """Is the place beside a backtick of a code span, or between an escape and its character?"""
        if self._fence_at(at):
            return "`" in self.text[at - 1 : at + 1]
        before = self.text[max(0, at - self.max_chars) : at]
        return (
            self.max_chars >= MIN_ROOM
            and at < len(self.text)
            and (len(before) - len(before.rstrip("\\"))) % 2 == 1
        )

    def _frame_at(self, at: int) -> Frame | None:
        index = bisect_left(self.frames, at, key=lambda frame: frame.outer_start) - 1
        return self.frames[index] if index >= 0 and at < self.frames[index].outer_end else None

    def _is_in_edge(self, at: int) -> bool:
        """Is the place in a fence, a header, or the margin or last border of a framed line?"""
        if (frame := self._frame_at(at)) is None:
            return False
        line = bisect_right(self.starts, at) - 1
        column, length = at - self.starts[line], len(self.lines[line])
        border = len("| ") if frame.is_table else 0
        is_at_an_end = column <= len(frame.margin) + border or column >= length - border
        return not frame.start < at < frame.end or (column > 0 and is_at_an_end)

    def _piece(self, start: int, end: int) -> str:
        piece = self._fence_at(start) + self.text[start:end] + self._fence_at(end)
        line_start = self.starts[line := bisect_right(self.starts, start) - 1]
        if (
            start > line_start
            and self.max_chars >= MIN_ROOM
            and not (self._frame_at(start) or line in self.fenced)
        ):
            piece = BLOCK_START.sub(r"\g<0>\\", piece.lstrip(" "))
        if (frame := self._frame_at(end)) and not frame.is_table:
            piece = piece.removesuffix("\n") + frame.closing
        elif frame and not piece.endswith("\n"):
            piece = piece.rstrip() + " |"
        if frame := self._frame_at(start):
            lead = frame.margin if start > line_start else ""
            if frame.is_table and start > line_start:  # the rest of a row stays under its own headers
                lead += "| " * len(CELL_BORDER.findall(self.text, line_start, start))
            piece, line_start = frame.opening + lead + piece, -1
        first_line = piece if line_start in (-1, start) else self.text[line_start:start]
        return _dedented(piece, len(first_line) - len(first_line.lstrip(" "))).strip("\n").rstrip()


def _dedented(piece: str, indent: int) -> str:
    """Without the list that it stood in, an indented line would be read as code."""
    if not indent:
        return piece
    first, *lines = piece.split("\n")
    for at, line in enumerate(lines):
        if line.strip():
            indent = min(indent, len(line) - len(line.lstrip(" ")))
        lines[at] = line[indent:]
    return "\n".join([first.lstrip(" "), *lines])
