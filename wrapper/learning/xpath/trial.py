"""Trying XPaths on the samples, and finding the regex that cuts the wanted values out of what one selects."""

import re
from collections.abc import Iterable, Iterator, Sequence
from itertools import islice, product, takewhile
from typing import NamedTuple

from lxml import etree

from wrapper.extract.locate import cut
from wrapper.page.parse import Document
from wrapper.page.trees import Element, compiled
from wrapper.page.visible_text import LAZY_SOURCES, clean

MAX_CUT_CHARS = 1000  # around a value; a regex that cuts it out of more text is no rule to rely on
MAX_CUT_VALUES = 50  # of a list that a regex is to cut out of its text
MAX_VALUE_CHARS = 1000  # a longer value is prose, for which a regex is slow to try and seldom right
MAX_TRIED = 80  # XPaths for one rule
MAX_EDGE_TOKENS = 6  # of the constant text before a value
TOKEN = re.compile(r"\w+|[^\w\s]")


class Check(NamedTuple):
    """From this element, an XPath must give these values."""

    context: Element
    document: Document
    wanted: list[str]


class Exported(NamedTuple):
    xpath: str = ""
    regex: str = ""


def first_right(paths: Iterable[str], checks: Sequence[Check], pattern: str, many: bool) -> Exported:
    """One that needs no regex but `pattern` comes before one that needs another."""
    checks = sorted(checks, key=lambda check: not check.wanted)  # most XPaths fail on the first
    holding = []
    for path in islice(_each_once(paths), MAX_TRIED):
        try:
            texts = list(
                takewhile(lambda held: held is not None, (_holding(path, check, many) for check in checks))
            )
        except (etree.XPathError, ValueError):  # a name or a label that XPath can't spell
            continue
        if len(texts) == len(checks):
            found = [(of_check or [], check.wanted) for of_check, check in zip(texts, checks)]
            if _gives(found, pattern, many):
                return Exported(path, pattern)
            if all(
                len(text) <= MAX_CUT_CHARS + len("".join(wanted))
                for selected, wanted in found
                for text in selected
            ):
                holding.append((path, found))
    right = (
        Exported(path, regex)
        for path, found in holding
        for regex in _regexes(found)
        if _gives(found, regex, many)
    )
    return next(right, Exported())


def _each_once(paths: Iterable[str]) -> Iterator[str]:
    seen = set()
    for path in paths:
        if path not in seen:
            seen.add(path)
            yield path


def _holding(path: str, check: Check, many: bool) -> list[str] | None:
    """The texts that it selects, or None if they lack a wanted value."""
    texts = [_as_read(hit, check.document) for hit in compiled(path)(check.context)[: None if many else 1]]
    whole = _squeezed("".join(texts))
    return texts if all(_squeezed(value) in whole for value in check.wanted) else None


def _as_read(hit: Element | str, document: Document) -> str:
    """As a spider would: the string value with its white space collapsed, and an address made absolute."""
    text = clean(hit if isinstance(hit, str) else "".join(hit.itertext()))
    is_address = getattr(hit, "attrname", None) in ("href", "src", *LAZY_SOURCES)
    return document.absolute(text) if is_address and text else text


def _squeezed(text: str) -> str:
    """XPath puts no space between paragraphs, so white space is not compared."""
    return "".join(text.split())


Found = Sequence[tuple[list[str], list[str]]]  # for each page or row: the selected texts, and the values


def _gives(found: Found, regex: str, many: bool) -> bool:
    def values(text: str) -> list[str]:
        if not regex:
            return [text]
        return (
            [match[bool(match.re.groups)] or "" for match in re.finditer(regex, text)]
            if many
            else [cut(text, regex)]
        )

    for texts, wanted in found:
        read = [_squeezed(value) for text in texts for value in values(text)]
        if list(filter(None, read)) != list(map(_squeezed, wanted)):
            return False
    return True


def _regexes(found: Found) -> Iterator[str]:
    """From the texts that stand before, between and after the values wherever there are any."""
    yield ""
    if any(len(wanted) > MAX_CUT_VALUES for _, wanted in found):
        return
    if any(len(value) > MAX_VALUE_CHARS for _, wanted in found for value in wanted):
        return
    gaps = [gap for texts, wanted in found for gap in _gaps(texts, wanted)]
    values = [value for _, wanted in found for value in wanted]
    if not gaps:
        return
    separators = sorted({_literal(TOKEN.findall(between)) for gap in gaps for between in gap[1:-1]})
    if len(separators) > 1 or separators == [""]:
        return
    before = _shared([TOKEN.findall(gap[0])[::-1] for gap in gaps])[:MAX_EDGE_TOKENS][::-1]
    after = _shared([TOKEN.findall(gap[-1]) for gap in gaps if gap[-1].strip()])[:1]
    # With one value, all that stands before it is shared, though only its end may be constant.
    starts = [_literal(before[-2:])] if before else ["^"]
    if before and len(set(values)) > 1:
        starts.insert(0, _literal(before))
    ends = [*separators, _literal(after), "$"] if after else [*separators, "$"]
    shapes = {_shape(value) for value in values}
    bodies = [rf"(.+?)(?=\s*(?:{'|'.join(ends)}))" if ends[1:] else "(.+)"]
    bodies += [f"({shape})" for shape in shapes if len(shapes) == 1 and r"\d" in shape]
    for start, body in product(starts, bodies):
        yield rf"(?:{start}|{separators[0]})\s*{body}" if separators else rf"{start}\s*{body}"
    yield from bodies[1:]
    yield r"^\W*(.+)"  # a bullet that only some values have


def _gaps(texts: Sequence[str], wanted: Sequence[str]) -> Iterator[list[str]]:
    """For each text that holds values, its parts around them."""
    pending = list(wanted)
    for text in texts:
        parts = []
        while pending and (hit := re.search(r"\s*".join(map(re.escape, _squeezed(pending[0]))), text)):
            parts.append(text[: hit.start()])
            text, pending = text[hit.end() :], pending[1:]
        if parts:
            yield [*parts, text]


def _shared(rows: Sequence[list[str]]) -> list[str]:
    return [tokens[0] for tokens in takewhile(lambda tokens: len(set(tokens)) == 1, zip(*rows))]


def _escaped(text: str) -> str:
    """`re.escape` also escapes signs that other languages' regexes allow no backslash before."""
    return re.sub(r"[\\^$.|?*+()\[\]{}]", r"\\\g<0>", text)


def _shape(value: str) -> str:
    """A regex for the value with any other numbers and Latin words in it."""
    return re.sub(r"(\d+)|[A-Za-z]+", lambda run: r"\d+" if run[1] else "[A-Za-z]+", _escaped(value))


def _literal(tokens: Sequence[str]) -> str:
    return r"\s*".join(map(_escaped, tokens))
