"""Editing a scraped table by the names in its header. Both wrappers follow where they have to."""

from collections.abc import Callable
from difflib import get_close_matches

from wrapper.errors import WrapperError
from wrapper.model import edit, file
from wrapper.model.rules import Key, Model
from wrapper.scraping.folder import Folder
from wrapper.scraping.item_table import OUR_COLUMNS, ItemTable
from wrapper.scraping.layout import Joined, is_on_card, sources_of
from wrapper.scraping.prepare import saved

Change = Callable[[Model, str], Model]  # from a wrapper and the path of one of its rules


class TableEditor:
    def __init__(self, folder: Folder) -> None:
        if not folder.listing.exists():
            raise WrapperError(f"{folder.path} holds no table. Run `wrapper scrape` first.")
        self._folder = folder
        self._listing, self._detail, self._layout, *_ = saved(folder, details=True)

    def _header(self) -> dict[str, tuple[Joined, str]]:
        """Return each name's column, with "amount" or "currency" if it is one half of a price."""
        table = ItemTable(self._layout, sources_of(self._listing, self._detail))
        columns = table.names()
        halves = {
            column.name: (columns[column.key], column.member) for column in table.header() if column.member
        }
        return {name: (column, "") for name, column in columns.items()} | halves

    def _column(self, name: str) -> tuple[Joined, str]:
        header = self._header()
        if name in header:
            return header[name]
        if name in OUR_COLUMNS:
            raise WrapperError(f"{name} is not read from the pages. To leave it out, use `scrape --columns`.")
        close = get_close_matches(name, header, 1)
        hint = f"Did you mean {close[0]!r}?" if close else f"Its columns are {', '.join(header)}."
        raise WrapperError(f"The table has no column {name!r}. {hint}")

    def drop(self, name: str) -> None:
        column, member = self._column(name)
        if member:
            column.members[member] = ""
        else:
            column.is_dropped = True
        self._folder.record.columns = [other for other in self._folder.record.columns if other != name]

    def rename(self, old: str, new: str) -> None:
        column, member = self._column(old)
        if not new:
            raise WrapperError(f"Give {old!r} a name that is not empty.")
        others = {
            name.casefold() for name, (other, half) in self._header().items() if other is not column or half
        }
        if new.casefold() in others or new.casefold() in OUR_COLUMNS:
            raise WrapperError(f"The name {new!r} is taken. Rename or drop that column first.")
        if member:
            column.members[member] = new
        else:
            column.name = new
        self._folder.record.columns = [new if name == old else name for name in self._folder.record.columns]

    def change(self, name: str, change: Change, one_side: bool = False) -> None:
        """Make a change to each rule that fills a column, or with `one_side` to the first."""
        column, _ = self._column(name)
        if not column.sources:
            raise WrapperError(f"No wrapper reads {name!r} yet. Teach it to {self._folder.detail}.")
        for key in column.sources[:1] if one_side else column.sources:
            source = sources_of(self._listing, self._detail).get(key)
            if source and is_on_card(key):
                self._listing = change(self._listing, f"{self._listing.records[0].name}.{source.name}")
            elif self._detail and source:
                self._detail = change(
                    self._detail, f"pairs.{source.name}" if isinstance(source.rule, Key) else source.name
                )
            elif self._detail:  # no sample had this label
                label = key.partition(":")[2]
                self._detail = change(edit.with_key(self._detail, label), f"pairs.{label}")

    def set_decimal(self, sign: str) -> None:
        self._listing = edit.with_decimal(self._listing, sign)
        self._detail = self._detail and edit.with_decimal(self._detail, sign)

    def save(self) -> None:
        file.save(self._listing, self._folder.listing)
        if self._detail:
            file.save(self._detail, self._folder.detail)
        self._layout.save(self._folder.columns)
        self._folder.record.learned_listing = ""
        self._folder.save_record()
