"""Does a wrapper still give the values of saved examples?"""

from collections.abc import Callable, Iterable, Iterator, Mapping, Sequence
from contextlib import suppress
from typing import Any, NamedTuple

from wrapper.applying.extractor import Extractor
from wrapper.errors import PageError
from wrapper.extract.result import Result
from wrapper.extract.to_result import result_of
from wrapper.learning.from_examples.examples import Examples, PageName, as_value, by_position
from wrapper.learning.provenance import digest_of
from wrapper.model.history import current_examples
from wrapper.page.parse import Document, parse
from wrapper.page.source import PageLike, as_page, name_of
from wrapper.page.spelling import letters, plain
from wrapper.sources.files import several

FAILURES = ("mismatch", "required", "check")  # the warnings that count as differences


class Checked(NamedTuple):
    pages: int
    faults: list[str]
    untried: list[str]  # the pages with examples that were not among them


def check_pages(extractor: Extractor, pages: Iterable[PageLike], examples: Examples) -> Iterator[str]:
    """Pages without examples are passed over."""
    given = list(several(pages))
    names = [PageName(index, name_of(page), getattr(page, "url", None)) for index, page in enumerate(given)]
    for position, example in by_position(examples, names).items():
        for difference in _differences(extractor, given[position], example):
            yield f"{names[position].name or f'page {position}'}: {difference}"


def check_taught(extractor: Extractor, pages: Iterable[PageLike]) -> Checked:
    """Hold every page to the wrapper's checks, and those that it was taught on to their examples."""
    taught = {example.digest: example for example in current_examples(extractor.model, with_guesses=True)}
    untried, faults, count = dict(taught), [], 0
    for count, page in enumerate(several(pages), 1):
        example: Mapping[str, Any] = {}
        with suppress(PageError):  # it is reported below
            if known := taught.get(digest_of(parse(as_page(page)))):
                example = known.values
                untried.pop(known.digest, None)
        name = name_of(page) or f"page {count - 1}"
        faults += [f"{name}: {difference}" for difference in _differences(extractor, page, example)]
    return Checked(count, faults, [example.page or "a page with no name" for example in untried.values()])


def _differences(extractor: Extractor, page: PageLike, example: Mapping[str, Any]) -> Iterator[str]:
    """An example may be the page's text, as it was taught, or the typed value."""
    try:
        document = parse(as_page(page))
        reading = extractor.read(document)
        texts, typed = result_of(reading, typed=False), result_of(reading)
    except PageError as error:
        yield str(error)
        return
    yield from (warning["message"] for warning in typed.warnings if warning["code"] in FAILURES)
    if typed.status != "mismatch":
        yield from differences(example, [texts, typed], document)


def differences(example: Mapping[str, Any], results: Sequence[Result], document: Document) -> Iterator[str]:
    """A line for each value of the example that none of the page's results has."""
    found = [result.pairs | result.fields | result.records for result in results]
    return _in_row(example, found, "", document.absolute)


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
        elif not any(_is_same(wanted, value, absolute) for value in got):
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


def _filled_items(value: Any) -> list[Any]:
    items = value if isinstance(value, list) else [value]
    return [item for item in items if item not in (None, "")]


def _is_same(wanted: Any, got: Any, absolute: Callable[[str], str]) -> bool:
    mine, theirs = _filled_items(wanted), _filled_items(got)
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
