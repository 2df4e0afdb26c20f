"""Which known row is of which page: by a column that names the page, or else by the row's values."""

from collections import Counter, defaultdict
from collections.abc import Mapping, Sequence
from pathlib import PureWindowsPath
from urllib.parse import unquote, urlsplit

from wrapper.errors import LearnError
from wrapper.learning.from_known.cells import KnownCell, Sort, Spellings
from wrapper.learning.from_known.rows import Row
from wrapper.page.spelling import letters
from wrapper.template.samples import Sample

MAX_TRIED_ROWS = 30  # for one page: those that share most whole texts with it
TELLING_CHARS = 8  # a shorter value stands on a page by chance more often
MIN_SHARE = 0.4  # of a row's values that its page must show; the others may be stale

Cells = Mapping[str, list[KnownCell]]


def _names(text: str) -> list[str]:
    """The ways to write an address or a path, the fullest first."""
    text = unquote(text.strip()).casefold()
    if "://" in text:
        parts = urlsplit(text.replace("[", "").replace("]", ""))
        path = parts.path.rstrip("/")
        if parts.query:
            path += f"?{parts.query}"
        names = [parts.netloc.removeprefix("www.") + path, path, path.rpartition("/")[2]]
    else:
        as_path = PureWindowsPath(text)  # it takes either kind of slash
        names = [as_path.as_posix(), "/".join(as_path.parts[-2:]), as_path.name, as_path.stem]
    return list(filter(None, names))


def by_key(rows: Sequence[Row], samples: Sequence[Sample], key: str) -> dict[Sample, int]:
    """The number of each page's row. A name that several rows or pages have says nothing."""
    named: dict[str, set[int]] = defaultdict(set)
    for number, row in enumerate(rows):
        for name in _names(str(row.get(key) or "")):
            named[name].add(number)
    names = {}
    for sample in samples:
        address, file = sample.outline.address or "", sample.document.page.name or ""
        names[sample] = [*_names(address), *_names(file)]
    counts = Counter(name for of_sample in names.values() for name in set(of_sample))
    tied: dict[Sample, int] = {}
    for sample, of_sample in names.items():
        for name in (name for name in of_sample if counts[name] == 1 and name in named):
            if len({str(rows[number][key]) for number in named[name]}) == 1:
                tied.setdefault(sample, max(named[name]))  # of two rows for one page, the later is newer
    return tied


def key_column(rows: Sequence[Row], samples: Sequence[Sample], key: str | None) -> str | None:
    """The given one, or else one whose values are the addresses or file names of these pages."""
    columns = list(dict.fromkeys(name for row in rows for name in row))
    if key is None:
        paths = (name for name in columns if any(_is_a_path(row.get(name)) for row in rows[:MAX_TRIED_ROWS]))
        return next((name for name in paths if 2 * len(by_key(rows, samples, name)) > len(samples)), None)
    if key in columns:
        return key
    found = next((name for name in columns if name.casefold() == key.casefold()), None)
    if not found:
        raise LearnError(f"The known rows have no column {key!r}. Theirs are {', '.join(columns)}.")
    return found


def _is_a_path(value: object) -> bool:
    return isinstance(value, str) and ("://" in value or value.lower().endswith((".html", ".htm")))


def by_values(
    rows: Sequence[Cells], sorts: Mapping[str, Sort], pages: Mapping[Sample, Spellings]
) -> dict[Sample, int]:
    """The pairing whose values tell most is settled first. A value tells more the fewer pages show it."""
    having: dict[str, list[int]] = defaultdict(list)
    for number, row in enumerate(rows):
        for text in {letters(cells[0].text) for cells in row.values()}:
            having[text].append(number)
    shown: dict[tuple[Sample, int], set[str]] = {}
    for sample, page in pages.items():
        votes: dict[int, float] = defaultdict(float, dict.fromkeys(range(min(len(rows), MAX_TRIED_ROWS)), 0))
        for numbers in (having.get(text, ()) for text in sample.outline.counts):
            for number in numbers if len(numbers) <= MAX_TRIED_ROWS else ():
                votes[number] += 1 / len(numbers)
        for number in sorted(votes, key=lambda number: -votes[number])[:MAX_TRIED_ROWS]:
            shown[sample, number] = {
                name for name, cells in rows[number].items() if page.has(cells[0], sorts[name])
            }
    counts = Counter((number, name) for (_, number), names in shown.items() for name in names)
    anywhere = {name for _, name in counts}

    def worth(pairing: tuple[Sample, int]) -> float:
        cells, heading = rows[pairing[1]], letters(pairing[0].outline.head_title)
        return sum(
            min(1, len(cells[name][0].text.encode()) / TELLING_CHARS)
            * (1 / counts[pairing[1], name] + (letters(cells[name][0].text) in heading) / 2)
            for name in shown[pairing]
        )

    tied: dict[Sample, int] = {}
    for sample, number in sorted(shown, key=worth, reverse=True):
        is_enough = len(shown[sample, number]) >= max(1, MIN_SHARE * len(anywhere.intersection(rows[number])))
        is_telling = worth((sample, number)) > 1 / 2
        if is_enough and is_telling and sample not in tied and number not in tied.values():
            tied[sample] = number
    return tied
