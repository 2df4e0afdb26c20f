"""Which slots of a site are the columns that users want: by its complete labels, or by a judgement."""

import re
from collections import Counter
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, field
from functools import cache, lru_cache
from math import inf
from urllib.parse import unquote

from corpus import JUDGED, LabelledPage, Site, digest

from wrapper.page.spelling import letters
from wrapper.slots.slot import Slot, SlotTable
from wrapper.structure.cues import words_of

RIGHT = 0.8  # the agreement of a slot with a wanted column; labels have some noise
NEARLY_BEST = 0.98
MAX_TIED = 3
LOOSELY = 0.9  # what a value is worth that has a word more or less than the label
LONG_CHARS = 80  # a text this long may differ a little at its ends
SIGNED_UNITS = 4  # of each page, whose digests stand for a column
EITHER = "?"  # the name of a judged column that may be kept or not
BY_LABEL = "+"  # the name of a judged column that the page's own label names
ADDRESS = re.compile(r"(?:https?:)?\.{0,2}/\S*$|\S+\.(?:html?|php|pdf|jpe?g|png|webp|gif)(?:\?\S*)?$")


@dataclass
class Wanted:
    kind: str  # "field", "pair", "list" or "cell"
    name: str
    values: dict[str, list[str]]  # by page: its texts or, in a judgement, their digests
    fair_names: list[str] = field(default_factory=list)
    is_judged: bool = False


def wanted_of(site: Site) -> list[Wanted]:
    return list(columns_in_truth(site)) if site.table else judged_columns().get(site.name, [])


def columns_in_truth(site: Site) -> Iterator[Wanted]:
    names = site.table.get("names", {})
    for kind, part in (("pair", "pairs"), ("field", "fields")):
        for key in dict.fromkeys(key for page in site.pages for key in page.truth.get(part, {})):
            values = {
                page.path.name: [" ".join(page.truth.get(part, {}).get(key) or [])] for page in site.pages
            }
            yield Wanted(kind, key, values, names.get(key, []))
    rows = {page.path.name: page.truth.get("records", []) for page in site.pages}
    for key in dict.fromkeys(key for on_page in rows.values() for row in on_page for key in row):
        cells = {page: [_as_text(row.get(key)) for row in on_page] for page, on_page in rows.items()}
        yield Wanted("cell", key, cells, names.get(key, []))
    if any(rows.values()):
        yield Wanted(
            "list",
            "",
            {page: [_as_text([*row.values()]) for row in of_column] for page, of_column in rows.items()},
        )


def _as_text(cell: object) -> str:
    if isinstance(cell, list):
        return " ".join(map(_as_text, cell))
    return "" if cell is None else str(cell)


@cache
def judged_columns() -> dict[str, list[Wanted]]:
    """Return the model-labelled columns of each site. A line has a site, a kind, a name, and each page's
    digests."""
    columns: dict[str, list[Wanted]] = {}
    for line in (JUDGED / "columns.tsv").read_text("utf-8").splitlines():
        site, kind, name, *pages = line.split("\t")
        values = {str(number): page.split() for number, page in enumerate(pages)}
        columns.setdefault(site, []).append(Wanted(kind, name, values, is_judged=True))
    return columns


@lru_cache(maxsize=2**12)
def by_page(table: SlotTable, slot: Slot) -> dict[int, list[str]]:
    """Return the slot's texts by the number of their page. A list has one for each row."""
    texts: dict[int, list[str]] = {}
    for unit, text, found in zip(table.units, slot.texts, slot.found):
        texts.setdefault(unit.sample.position, []).extend([row for row, _ in found] if slot.rows else [text])
    return texts


def signature(texts: Sequence[str]) -> list[str]:
    return [digest(letters(text))[:6] for text in texts if text][:SIGNED_UNITS]


def agreement(table: SlotTable, slot: Slot, wanted: Wanted, pages: Sequence[LabelledPage]) -> float:
    """Return the F1 of the slot's values against the wanted ones."""
    hits = given = expected = 0.0
    for number, texts in by_page(table, slot).items():
        if wanted.is_judged:
            offered, theirs = signature(texts), wanted.values.get(str(number), [])
            hits += (Counter(offered) & Counter(theirs)).total()
            given, expected = given + len(offered), expected + len(theirs)
            continue
        theirs = wanted.values[pages[number].path.name]
        filled = tuple(filter(None, theirs))
        if slot.rows:
            count = next(
                len(rows) for unit, rows in zip(table.units, slot.row_items) if unit.sample.position == number
            )
            share = sum(map(_holds_a_row(filled), texts)) / (len(texts) or 1)
            hits, given, expected = (
                hits + min(len(filled), share * count),
                given + count,
                expected + len(filled),
            )
            continue
        if (
            table.is_list
            and not hits
            and not any(_worth(text, filled) for text in [*filter(None, texts)][:5])
        ):
            given += sum(map(bool, texts))
            continue
        due = len(texts) * len(filled) / (len(theirs) or 1)  # the units are only some of the rows
        hits += min(1.2 * due, sum(_worth(text, filled) for text in texts if text))
        given, expected = given + sum(map(bool, texts)), expected + due
    return min(1, 2 * hits / ((given + expected) or 1))


def _holds_a_row(rows: Sequence[str]):
    """Return a test of whether most words of a text are those of one of these rows."""
    known = [set(words_of(row)) for row in rows]

    def holds(text: str) -> float:
        words = set(words_of(text[:2000]))
        return max((len(words & row) / len(words) > 0.3 for row in known if words), default=False)

    return holds


@cache
def _spellings(wanted: tuple[str, ...]) -> tuple[set[str], set[str]]:
    return set(map(letters, wanted)), set(filter(None, map(_core, wanted)))


@cache
def _core(text: str) -> str:
    """Return an address's file, or a short text's one number: what is left without the words around it."""
    if ADDRESS.match(text):
        return letters(unquote(re.sub(r"^(?:https?:)?//[^/]+", "", text)))[-16:]
    numbers = re.findall(r"\d[\d.,: ]*\d|\d", text)
    return letters(numbers[0]) if len(numbers) == 1 and len(text) < len(numbers[0]) + 14 else ""


@cache
def _worth(text: str, wanted: tuple[str, ...]) -> float:
    spellings, cores = _spellings(wanted)
    if letters(text) in spellings:
        return 1
    if _core(text) in cores:
        return 1 if ADDRESS.match(text) else LOOSELY
    if len(text) < LONG_CHARS:
        return 0
    near = [
        one
        for one in wanted
        if len(one) > len(text) / 2 and (len(wanted) < 3 or letters(one)[:20] in letters(text))
    ]
    best = max((_shared_runs(text, one) for one in near), default=0)
    return best if best >= RIGHT else 0


def _shared_runs(one: str, other: str) -> float:
    runs = [Counter(zip(words, words[1:], words[2:])) for words in (words_of(one), words_of(other))]
    return 2 * (runs[0] & runs[1]).total() / ((runs[0].total() + runs[1].total()) or 1)


def matches(
    table: SlotTable, wanted: Sequence[Wanted], pages: Sequence[LabelledPage]
) -> dict[Slot, Wanted | None]:
    """Return the best slots for each wanted column. One that is right, but not the best, has None."""
    found: dict[Slot, Wanted | None] = {}
    for column in wanted:
        if (column.kind == "cell") != table.is_list:
            continue
        slots = [slot for slot in table.slots if bool(slot.rows) == (column.kind == "list")]
        scores = {slot: agreement(table, slot, column, pages) for slot in slots}
        if column.kind == "pair":  # its label is right too, and the finder may have cut its value otherwise
            named = [slot for slot in slots if slot.pairs and _is_label(slot, column)]
            scores |= {slot: 1 + scores[slot] for slot in named if scores[slot] > 0.5 or not column.is_judged}
        best = max(scores.values(), default=0)
        if column.kind != "list" and sum(score >= NEARLY_BEST * best for score in scores.values()) > MAX_TIED:
            best = inf  # so many slots agree with it by chance that none is taken for it
        for slot, score in scores.items():
            if score >= max(RIGHT, NEARLY_BEST * best) and column.name != EITHER:
                found[slot] = found.get(slot) or column
            elif score >= RIGHT:
                found.setdefault(slot, None)
    return found


def _is_label(slot: Slot, column: Wanted) -> bool:
    return (
        column.name == digest(slot.label) if column.is_judged else letters(slot.label) == letters(column.name)
    )
