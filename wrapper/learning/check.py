"""Does a wrapper still give the values of saved examples?"""

from collections.abc import Callable, Iterable, Iterator, Mapping, Sequence
from typing import Any

from wrapper.errors import PageError
from wrapper.extraction.extractor import Extractor
from wrapper.extraction.to_result import result_of
from wrapper.learning.from_examples.examples import Examples, PageName, as_value, by_position
from wrapper.page.parse import parse
from wrapper.page.source import PageLike, as_page, name_of
from wrapper.page.spelling import letters, plain
from wrapper.sources.files import several


def check_pages(extractor: Extractor, pages: Iterable[PageLike], examples: Examples) -> Iterator[str]:
    given = list(several(pages))
    names = [PageName(index, name_of(page), getattr(page, "url", None)) for index, page in enumerate(given)]
    for position, example in by_position(examples, names).items():
        for difference in _differences(extractor, given[position], example):
            yield f"{names[position].name or f'page {position}'}: {difference}"


def _differences(extractor: Extractor, page: PageLike, example: Mapping[str, Any]) -> Iterator[str]:
    """An example may be the page's text, as it was taught, or the typed value."""
    try:
        document = parse(as_page(page))
        reading = extractor.read(document)
        texts, typed = result_of(reading, typed=False), result_of(reading)
    except PageError as error:
        yield str(error)
        return
    yield from (each["message"] for each in typed.warnings if each["code"] in ("mismatch", "required"))
    if typed.status != "mismatch":
        found = [each.pairs | each.fields | each.records for each in (texts, typed)]
        yield from _in_row(example, found, "", document.absolute)


def _in_row(
    example: Mapping[str, Any],
    found: Sequence[Mapping[str, Any]],
    parent: str,
    absolute: Callable[[str], str],
) -> Iterator[str]:
    for name, wanted in example.items():
        got = [cells.get(name) for cells in found]
        is_rows = isinstance(wanted, list) and any(
            isinstance(row, dict) and not _is_value(row) for row in wanted
        )
        if is_rows and all(isinstance(row, dict) for row in [*wanted, *(got[0] or [])]):
            yield from _in_rows(wanted, [rows or [] for rows in got], parent + name, absolute)
        elif not any(_is_same(wanted, each, absolute) for each in got):
            yield f"{parent}{name}: expected {_shown(wanted)}, got {_shown(got[-1])}"


def _in_rows(
    wanted: Sequence[Mapping[str, Any]],
    got: Sequence[Sequence[Any]],
    path: str,
    absolute: Callable[[str], str],
) -> Iterator[str]:
    """The example's rows must be there in order; the page may have more."""
    start = 0
    for number, row in enumerate(wanted, 1):
        faults = [
            list(_in_row(row, cells, f"{path}[{number}].", absolute)) for cells in list(zip(*got))[start:]
        ]
        if not faults:
            yield f"{path}: expected {len(wanted)} rows or more, got {len(got[0])}"
            return
        nearest = min(faults, key=len)
        start += faults.index(nearest) + 1
        yield from nearest


def _is_value(given: Mapping[str, Any]) -> bool:
    return "$text" in given or set(given) == {"amount", "currency"}


def _is_same(wanted: Any, got: Any, absolute: Callable[[str], str]) -> bool:
    mine, theirs = (
        [each for each in (v if isinstance(v, list) else [v]) if each not in (None, "")]
        for v in (wanted, got)
    )
    return len(mine) == len(theirs) and all(
        a == b or _is_spelled(a, b, absolute) for a, b in zip(mine, theirs)
    )


def _is_spelled(wanted: Any, got: Any, absolute: Callable[[str], str]) -> bool:
    if not isinstance(got, str) or (isinstance(wanted, dict) and "$text" not in wanted):
        return False
    value = as_value(wanted, "the check")
    return plain(got) in map(plain, (value.text, absolute(value.text), *value.spellings)) or (
        bool(value.spellings)
        and letters(got) in map(letters, value.spellings)
        and ("-" in got) == ("-" in value.text)
    )


def _shown(value: Any) -> str:
    if isinstance(value, dict) and "$text" in value:
        return _shown(value["$text"])
    return "nothing" if value in (None, []) else repr(value)
