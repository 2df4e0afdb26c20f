"""The columns of a scraped table, and which rules of the two wrappers fill each."""

from collections import Counter
from collections.abc import Iterator, Mapping
from pathlib import Path
from typing import Any, NamedTuple

import msgspec

from wrapper.errors import WrapperError
from wrapper.files import write_atomically
from wrapper.model.columns import Column, columns_of, keys_in
from wrapper.model.history import learned_path
from wrapper.model.rules import Field, Key, Model, Records, Step
from wrapper.page.labels import singular
from wrapper.scraping.judge_items import ColumnChoice

FORMAT = 2
CARD = "row"
FEW_ITEMS = 0.1  # a label that no more of the items have gets no column of its own
MAX_LABELS = 100  # columns for labels; a table with more can't be looked through


class ColumnSource(NamedTuple):
    """A rule of one of the wrappers, or a label that the pages have."""

    part: str  # of a result; CARD is a column of the listing
    name: str
    rule: Field | Key | Records | None = None

    @property
    def columns(self) -> list[Column]:
        if isinstance(self.rule, Records):
            return [Column(self.name, self.part, self.name, "json")]
        field = Field(self.name, many=self.rule.many, type=self.rule.type) if self.rule else Field(self.name)
        return columns_of(field, self.part)


def sources_of(listing: Model, detail: Model | None) -> dict[str, ColumnSource]:
    """Return the wrappers' rules by ids that stay the same when a rule is renamed."""
    rows = listing.records[0]
    sources = {}
    cells: list[Field | Records] = [*rows.columns, *rows.nested]
    for cell in cells:
        learned = _learned(listing, [rows.name, cell.name]).removeprefix(f"{_learned(listing, [rows.name])}.")
        sources[f"{CARD}:{learned}"] = ColumnSource(CARD, cell.name, cell)
    for page in filter(None, [detail]):
        sources |= {
            f"{one.part}:{_learned(page, [one.name])}": ColumnSource(one.part, one.name, one)
            for one in page.fields
        }
        sources |= {
            f"pairs:{key.label}": ColumnSource("pairs", key.name or key.label, key) for key in keys_in([page])
        }
        sources |= {
            f"records:{_learned(page, [one.name])}": ColumnSource("records", one.name, one)
            for one in page.records
        }
        sources |= {":content": ColumnSource("", "content")} if page.content else {}
    return sources


def _learned(model: Model, names: list[str]) -> str:
    return learned_path(model.steps[-1] if model.steps else Step(), names)


def is_on_card(source: str) -> bool:
    return source.startswith(f"{CARD}:")


class Joined(msgspec.Struct, omit_defaults=True):
    """One column of the table."""

    name: str
    sources: list[str] = []
    is_dropped: bool = False
    members: dict[str, str] = {}  # the user's name for a price's amount or currency; "" if it is dropped
    doubt: str = ""


class TableLayout(msgspec.Struct):
    format: int = FORMAT
    columns: list[Joined] = []
    known: dict[str, str] = {}  # the name that each rule had in its wrapper, by its id
    is_closed: bool = False  # a schema or a judge chose the columns, so no label is added
    is_settled: bool = False  # a complete run has shown which labels are common
    has_urls: bool = False
    has_other_pairs: bool = False

    def save(self, path: Path) -> None:
        write_atomically(path, msgspec.json.format(msgspec.json.encode(self)).decode() + "\n")

    def _stays_empty(self, column: Joined) -> bool:
        """A column that was asked for stays in the table when nothing fills it."""
        return self.is_closed and not column.is_dropped

    def follow(self, sources: Mapping[str, ColumnSource]) -> None:
        """Take in what has changed in the wrappers. A rule joins the column that has its name."""
        for column in self.columns:
            for source in filter(sources.__contains__, column.sources):
                if sources[source].name != self.known.get(source, sources[source].name):
                    column.name = sources[source].name
        filled = [column for column in self.columns if column.sources]
        for column in filled:
            column.sources = [one for one in column.sources if one in sources or one not in self.known]
        taken = {source for column in self.columns for source in column.sources}
        for source in (source for source in sources if source not in self.known and source not in taken):
            self._add(source, sources[source].name)
        self.columns = [column for column in self.columns if column.sources or self._stays_empty(column)]
        self.known = {source: rule.name for source, rule in sources.items()}

    def _add(self, source: str, name: str) -> None:
        for column in (column for column in self.columns if column.name.casefold() == name.casefold()):
            if is_on_card(source) not in map(is_on_card, column.sources):
                column.doubt = column.doubt if not self.known else ""
                column.sources.append(source)
                return
        self.columns.append(Joined(name, [source]))

    def settle_labels(self, counts: Counter[str], pages: int, sources: Mapping[str, ColumnSource]) -> None:
        """Give a column to each label that many pages have, and to no other. `counts` are by source."""
        movable = [column for column in self.columns if _is_a_label(column, sources)]
        fixed = {source for column in self.columns if column not in movable for source in column.sources}
        groups: dict[str, list[str]] = {}
        for source in dict.fromkeys([*(one for column in movable for one in column.sources), *counts]):
            if source not in fixed and _may_be_rare(source, sources):
                groups.setdefault(_stem(source.partition(":")[2]), []).append(source)
        self.columns = [column for column in self.columns if column not in movable]
        for column in (column for column in self.columns if any(map(_is_a_pair, column.sources))):
            column.sources += groups.pop(_stem(column.name), [])
        totals = Counter({stem: sum(counts[source] for source in group) for stem, group in groups.items()})
        common = {stem for stem, total in totals.most_common(MAX_LABELS) if total > FEW_ITEMS * pages}
        labels = [
            Joined(max(group, key=counts.__getitem__).partition(":")[2], group)
            for stem, group in groups.items()
            if stem in common
        ]
        self.columns = sorted([*self.columns, *labels], key=_is_long)


def _is_long(column: Joined) -> bool:
    return any(source.startswith(("records:", ":")) for source in column.sources)


def _is_a_pair(source: str) -> bool:
    return source.startswith("pairs:")


def _may_be_rare(source: str, sources: Mapping[str, ColumnSource]) -> bool:
    """Return whether it is a label, a list on the page, or a field that only a further layout has."""
    rule = sources[source].rule if source in sources else None
    has_no_place = isinstance(rule, Field) and not rule.locators
    return not is_on_card(source) and (_is_a_pair(source) or isinstance(rule, Records) or has_no_place)


def _is_a_label(column: Joined, sources: Mapping[str, ColumnSource]) -> bool:
    """Return whether only the pages fill it, under the label that it is still named after."""
    rare = [one for one in column.sources if _may_be_rare(one, sources)]
    is_unedited = not column.is_dropped and any(one.partition(":")[2] == column.name for one in rare)
    return is_unedited and rare == column.sources


def _stem(label: str) -> str:
    """Return what is the same in a label's singular and its plural.

    >>> {_stem(label) for label in ("Category", "categories", "Category(s)")}
    {'categori'}
    """
    return singular(label).removesuffix("e").replace("y", "i")


def first_layout(sources: Mapping[str, ColumnSource], choice: ColumnChoice) -> TableLayout:
    layout = TableLayout(columns=[Joined(name, doubt=choice.doubts.get(name, "")) for name in choice.names])
    layout.is_closed = choice.is_closed
    layout.follow(sources)
    for column in layout.columns:
        column.is_dropped = column.name in choice.hidden
    return layout


def load_layout(path: Path, sources: Mapping[str, ColumnSource]) -> TableLayout:
    try:
        plain = msgspec.json.decode(path.read_bytes(), type=dict[str, Any])
        if plain.get("format", 1) > FORMAT:
            raise WrapperError(f"{path} was written by a newer version. Upgrade wrapper-induction.")
        return msgspec.convert(plain, TableLayout) if "format" in plain else _from_format_1(plain, sources)
    except (msgspec.DecodeError, LookupError, TypeError, OSError) as error:
        raise WrapperError(f"{path} is damaged. Delete it, and the columns are settled anew.") from error


def _from_format_1(plain: dict[str, Any], sources: Mapping[str, ColumnSource]) -> TableLayout:
    """It had each rule as a column of its wrapper, and a price as two."""
    ids = {(source.part, source.name): key for key, source in sources.items()}

    def ids_of(*stored: list[Any] | None) -> Iterator[tuple[str, str]]:
        for column in (Column(*one[:6]) for one in stored if one and one[2]):
            yield ids.get((column.part, column.key), f"{column.part}:{column.key}"), column.key

    columns: dict[str, Joined] = {}
    for column in plain["columns"]:
        member = Column(*(column["detail"] or column["card"])[:6]).member
        name = column["name"].removesuffix(f".{member}") if member else column["name"]
        columns.setdefault(name, Joined(name, list(dict(ids_of(column["card"], column["detail"])))))
    known, shown = (
        dict(ids_of(*plain["offered"])),
        {one for column in columns.values() for one in column.sources},
    )
    left_out = [
        Joined(name, [source], is_dropped=True) for source, name in known.items() if source not in shown
    ]
    is_closed = not all(column.sources for column in columns.values())
    return TableLayout(FORMAT, [*columns.values(), *left_out], known, is_closed, True, plain["has_urls"])
