"""The columns of a scraped table. A value that both the card and the detail page show is one column."""

from collections import Counter
from collections.abc import Iterable, Sequence
from itertools import islice
from typing import Any

import msgspec

from wrapper.batch.columns import MAX_NEW_KEYS
from wrapper.crawling.addresses import address_of
from wrapper.model.columns import Column, cell_of, flat_columns, row_columns
from wrapper.model.rules import Model
from wrapper.page.spelling import letters

JUDGED_ROWS = 200
SAME = 0.8  # of the rows that have both values
MIN_START = 12  # letters of a text that the card cuts short
URL, STATUS = "url", "status"


class Row(msgspec.Struct):
    """One item, as it waits on disk until the columns are known."""

    card: dict[str, Any]
    url: str | None
    status: str
    detail: dict[str, Any] = {}  # the parts of its result


class Joined(msgspec.Struct):
    name: str
    card: Column | None = None
    detail: Column | None = None

    @property
    def column(self) -> Column:
        own = self.detail or self.card
        assert own
        return own._replace(name=self.name)

    def cell(self, row: Row) -> Any:
        value = _on_page(row, self.detail) if self.detail else None
        if value is None and self.card and (value := _on_card(row, self.card)) is not None:
            return [value] if self.column.many and not self.card.many else value
        return value


class Layout(msgspec.Struct):
    """It is saved, so that a later run has the same columns while the wrappers have."""

    offered: list[Column]
    columns: list[Joined]
    has_urls: bool

    def header(self) -> list[Column]:
        last = [URL] * self.has_urls + [STATUS]
        return [*(each.column for each in self.columns), *(Column(name, "", name) for name in last)]

    def cells(self, row: Row) -> list[Any]:
        return [*(each.cell(row) for each in self.columns), *[row.url] * self.has_urls, row.status]


def _on_card(row: Row, column: Column) -> Any:
    return cell_of(row.card.get(column.key), column)


def _on_page(row: Row, column: Column) -> Any:
    return cell_of((row.detail.get(column.part, {}) if column.part else row.detail).get(column.key), column)


def offered_by(listing: Model, detail: Model | None) -> list[Column]:
    return [*row_columns(listing.records[0]), *flat_columns([detail] if detail else [])]


def new_labels(columns: Iterable[Column | None], rows: Iterable[Row]) -> list[Column]:
    """Those that only pages outside the samples have, the commonest first."""
    known, counts, several = (
        {each.key for each in columns if each and each.part == "pairs"},
        Counter[str](),
        set(),
    )
    for row in rows:
        for label, values in row.detail.get("pairs", {}).items():
            if label not in known:
                counts[label] += 1
                several |= {label} if len(values) > 1 else set()
    return [
        Column(label, "pairs", label, many=label in several) for label, _ in counts.most_common(MAX_NEW_KEYS)
    ]


def layout_of(offered: Sequence[Column], rows: Iterable[Row]) -> Layout:
    """`rows` can be gone through several times."""
    judged = list(islice((row for row in rows if row.detail), JUDGED_ROWS)) or list(islice(rows, JUDGED_ROWS))
    details = [each for each in offered if each.part != "row"] + new_labels(offered, rows)
    columns: list[Joined] = []
    for card in (each for each in offered if each.part == "row"):
        cells = [_on_card(row, card) for row in judged]
        if _agree([_address(each) for each in cells], [_address(row.url) for row in judged]):
            continue
        twins = [
            each
            for each in details
            if (each.kind, each.many or card.many) == (card.kind, each.many)
            and _agree(cells, [_on_page(row, each) for row in judged])
        ]
        twin = max(twins, key=lambda each: (each.name == card.name, each.part == "pairs"), default=None)
        details = [each for each in details if each != twin]
        columns.append(Joined((twin or card).name, card, twin))
    columns += (Joined(each.name, detail=each) for each in details)
    taken = {URL, STATUS}
    for each in sorted(columns, key=lambda each: not each.detail):
        while each.name.casefold() in taken:
            each.name = f"{'detail' if each.detail else 'card'}.{each.name}"
        taken.add(each.name.casefold())
    return Layout(list(offered), columns, any(row.url for row in judged))


def layout_for(names: Sequence[str], offered: Sequence[Column], rows: Iterable[Row]) -> Layout:
    """A column for each of a schema's names, whether or not a wrapper has it."""
    cards, details = (
        {each.key: each for each in offered if (each.part == "row") == side} for side in (True, False)
    )
    columns = [
        Joined(
            name, cards.get(name) or (None if name in details else Column(name, "", "")), details.get(name)
        )
        for name in names
    ]
    for each in (each for each in columns if each.name.casefold() in (URL, STATUS)):
        each.name = f"item.{each.name}"
    return Layout(list(offered), columns, any(row.url for row in islice(rows, JUDGED_ROWS)))


def _address(cell: object) -> str | None:
    return address_of(cell.partition("#")[0]).key if isinstance(cell, str) else None


def _agree(cards: Sequence[Any], pages: Sequence[Any]) -> bool:
    both = [(one, other) for one, other in zip(cards, pages) if one is not None and other is not None]
    return bool(both) and sum(_is_same(*each) for each in both) >= SAME * len(both)


def _is_same(card: Any, page: Any) -> bool:
    one, other = letters(str(card)), letters(str(page))
    is_cut = len(one) >= MIN_START and str(card).endswith(("…", "..."))
    return one == other or (is_cut and other.startswith(one))
