"""The rows of a scraped table: each card with the values of its page, if that page is the item's own."""

from collections import Counter
from collections.abc import Iterator, Mapping
from typing import Any, NamedTuple

from wrapper.batch.columns import OTHER_PAIRS
from wrapper.batch.runs import INCOMPLETE
from wrapper.extract.to_result import UNCONFIRMED
from wrapper.judges.twins import say_the_same
from wrapper.model.columns import Column, cell_of
from wrapper.model.rules import Field, Key
from wrapper.page.spelling import is_cut_short, letters
from wrapper.scraping.cards import Card
from wrapper.scraping.item_pages import ItemPage, has_title
from wrapper.scraping.judge_items import URL
from wrapper.scraping.layout import CARD, ColumnSource, Joined, TableLayout, is_on_card

LISTING, STATUS = "listing", "status"
OUR_COLUMNS = (OTHER_PAIRS, INCOMPLETE, URL, STATUS)
SHOWN_CHARS = 60


class Item(NamedTuple):
    card: Card
    values: Mapping[str, Mapping[str, Any]]  # by the part of a result; its page's are here if that is its own
    status: str


class _Both(NamedTuple):
    """A column's value on a card and on its page."""

    column: Joined
    card: str
    page: str

    @property
    def differs(self) -> bool:
        return not say_the_same(self.card, self.page)


class ItemTable:
    def __init__(self, layout: TableLayout, sources: Mapping[str, ColumnSource]) -> None:
        self.layout, self.sources = layout, sources
        self._ids = {(source.part, source.name): key for key, source in sources.items()}
        self.gaps: list[str] = []  # why rows may be lacking
        self.has_listings = False  # the rows come from several
        self.is_headed = False  # the site heads an item's page with its card's title
        for column in layout.columns:
            self._share_type(column)

    def _source(self, key: str) -> ColumnSource:
        part, _, label = key.partition(":")
        return self.sources.get(key) or ColumnSource(part, label)

    def _share_type(self, column: Joined) -> None:
        """A type that one wrapper gives a column holds for the other too."""
        rules = [rule for key in column.sources if isinstance(rule := self._source(key).rule, Field | Key)]
        for typed in [rule for rule in rules if rule.type != "text"][:1]:
            for rule in rules:
                rule.type = typed.type

    def _shown(self) -> list[Joined]:
        return [column for column in self.layout.columns if not column.is_dropped]

    def _columns_of(self, column: Joined) -> list[Column]:
        """Return one column, or a price's two. If any of its sources is a list, so is the column."""
        shapes = [self._source(key).columns for key in column.sources] or [[Column("", "", "")]]
        shape = max(shapes, key=lambda shape: shape[0].many)
        return [part for part in shape if column.members.get(part.member) != ""]

    def names(self) -> dict[str, Joined]:
        """Return the shown columns by their names in the header, where none may be taken twice."""
        taken, names = {OTHER_PAIRS, INCOMPLETE, *self._last_names()}, {}
        for column in self._shown():
            name = column.name
            while name.casefold() in taken:
                name = f"item_{name}"
            taken.add(name.casefold())
            names[name] = column
        return names

    def header(self) -> list[Column]:
        header = [
            part._replace(
                name=column.members.get(part.member, f"{name}.{part.member}") if part.member else name,
                key=name,
            )
            for name, column in self.names().items()
            for part in self._columns_of(column)
        ]
        if self.layout.has_other_pairs:
            header.append(Column(OTHER_PAIRS, "", OTHER_PAIRS, "json"))
        return header + [Column(name, "", name) for name in self._last_names()]

    def _last_names(self) -> list[str]:
        shown = {INCOMPLETE: self.gaps, LISTING: self.has_listings, URL: self.layout.has_urls, STATUS: True}
        return [name for name, is_shown in shown.items() if is_shown]

    def cells(self, item: Item) -> list[Any]:
        cells = []
        for column in self._shown():
            value = self._value(column, item.values)
            for part in self._columns_of(column):
                if part.member:
                    cells.append(value and value[part.member])
                else:
                    cells.append([value] if part.many and not isinstance(value, list | None) else value)
        if self.layout.has_other_pairs:
            cells.append(self.other_pairs(item) or None)
        last = {
            INCOMPLETE: next(iter(self.gaps), None),
            LISTING: item.card.listing,
            URL: item.card.address and item.card.address.url,
            STATUS: item.status,
        }
        return cells + [last[name] for name in self._last_names()]

    def _filled(self, column: Joined, values: Mapping[str, Mapping[str, Any]]) -> Iterator[tuple[str, Any]]:
        """Yield each of the column's sources that has a value, with that value."""
        for key in column.sources:
            source = self._source(key)
            whole = source.columns[0]._replace(member="")
            if (value := cell_of(values.get(source.part, {}).get(source.name), whole)) is not None:
                yield key, value

    def _sides(self, column: Joined, values: Mapping[str, Mapping[str, Any]]) -> tuple[Any, Any]:
        filled = list(self._filled(column, values))
        card = next((value for key, value in filled if is_on_card(key)), None)
        return card, next((value for key, value in filled if not is_on_card(key)), None)

    def _value(self, column: Joined, values: Mapping[str, Mapping[str, Any]]) -> Any:
        """The page has a text whole, and a picture large. Where the two disagree, the row is the card's."""
        card, page = self._sides(column, values)
        if card is None or page is None:
            return page if card is None else card
        start, whole = _as_text(card), _as_text(page)
        is_fuller = say_the_same(start, whole) and (is_cut_short(start) or len(start) > SHOWN_CHARS)
        is_split = isinstance(page, list) and start == whole
        if _is_an_address(card) or is_fuller or is_split:
            return page
        return card

    def sources_in(self, item: Item) -> Iterator[tuple[str, str, Any]]:
        """Yield the id, the name and the value of all that an item's page gave."""
        for part, values in item.values.items():
            for name, value in values.items():
                if part != CARD and value not in (None, []):
                    yield self._ids.get((part, name), f"{part}:{name}"), name, value

    def other_pairs(self, item: Item) -> dict[str, Any]:
        """Return the page's values that stand in no column."""
        placed = set()
        for column in self.layout.columns:
            on_page = [key for key, _ in self._filled(column, item.values) if not is_on_card(key)]
            placed.update(on_page if column.is_dropped else on_page[:1])
        of_page = {name: value for key, name, value in self.sources_in(item) if key not in placed}
        return item.card.others | of_page

    def item(self, card: Card, page: ItemPage | None, listed: Counter[str]) -> Item:
        """`listed` counts the cards by the keys of their addresses."""
        on_card = {CARD: card.values}
        if page is None:
            return Item(card, on_card, card.status)
        values = on_card | page.values
        both = list(self._on_both(values))
        if page.status != "error" and (reason := self._why_not_its_own(card, page, both, listed)):
            return Item(card, on_card, f"mismatch: {reason}, so the row has only the card's values.")
        dropped = (key for column in self.layout.columns if column.is_dropped for key in column.sources)
        hidden = {self._source(key).name for key in dropped if not is_on_card(key)}
        shown = [warning for warning in page.warnings if warning["field"] not in hidden]
        # A guess that nobody has confirmed is told once for the table, and is no fault of this page.
        warnings = [warning for warning in shown if not warning["message"].endswith(UNCONFIRMED)]
        if warnings and page.status != "ok":
            return Item(card, values, f"{page.status}: {warnings[0]['message']}")
        for one in (one for one in both if one.differs and not one.column.is_dropped):
            said = (
                f"{one.card[:SHOWN_CHARS]!r} on the card, and {one.page[:SHOWN_CHARS]!r} on the item's page"
            )
            return Item(card, values, f"drifted: {one.column.name} is {said}.")
        return Item(card, values, card.status)

    def _on_both(self, values: Mapping[str, Mapping[str, Any]]) -> Iterator[_Both]:
        for column in self.layout.columns:
            card, page = self._sides(column, values)
            if card is not None and page is not None and not _is_an_address(card):
                yield _Both(column, _as_text(card), _as_text(page))

    def _why_not_its_own(self, card: Card, page: ItemPage, both: list[_Both], listed: Counter[str]) -> str:
        shows_title = has_title(page.headlines, card.title)
        if page.is_notice and not shows_title:
            return "The item's page is an error or log-in page"
        title = next((one for one in both if letters(one.card) == letters(card.title)), None)
        others = [one.differs for one in both if one is not title]
        if card.address and page.key != card.address.key and listed[page.key]:
            return "The item's address leads to another item's page"
        if page.status == "mismatch":
            return "The item's page is of another template"
        has_other_title = title.differs if title else self.is_headed and not shows_title
        # A card may word its title otherwise. The page is then known by the card's other values.
        is_confirmed = shows_title or (others and page.status == "ok")
        is_known = is_confirmed and not (page.is_moved or any(others))
        if not has_other_title or is_known:
            return ""
        shown = title.page if title else next(iter(page.headlines), "")
        return f"The item's page shows {shown[:SHOWN_CHARS]!r} in its place"


def _as_text(value: Any) -> str:
    if isinstance(value, dict):
        return _as_text(list(value.values()))
    return " ".join(map(_as_text, value)) if isinstance(value, list) else str(value)


def _is_an_address(value: Any) -> bool:
    return _as_text(value).startswith(("http://", "https://"))
