"""One run of `scrape`: crawl, learn what is not saved yet, read every item, and settle the columns."""

import sqlite3
from collections import Counter
from collections.abc import Callable, Iterator, Mapping
from dataclasses import dataclass, field
from pathlib import Path
from typing import Any

import msgspec

from wrapper.crawling import crawler
from wrapper.crawling.addresses import Address
from wrapper.crawling.folder import Crawl
from wrapper.crawling.scope import MAX_REDIRECTS
from wrapper.errors import LearnError, WrapperError
from wrapper.extract.extractor import Extractor
from wrapper.files import BUFFER_BYTES, replacing, write_atomically
from wrapper.model import file
from wrapper.model.columns import Column
from wrapper.model.rules import Model
from wrapper.page.parse import Document
from wrapper.page.source import Page
from wrapper.scraping.adapt import OddPages, first_samples, learned
from wrapper.scraping.join import Layout, Row, layout_for, layout_of, new_labels, offered_by
from wrapper.scraping.listing import Item, Listing, status_of
from wrapper.sources import crawl_folder
from wrapper.sources.crawl_folder import KEPT, stored_page

CRAWL, LISTING, DETAIL, COLUMNS, ROWS = "crawl", "listing.json", "detail.json", "columns.json", ".rows"
SAMPLES = 10
SHOWN_LABELS = 5


@dataclass
class Spool:
    """The items on disk, so that memory stays flat."""

    path: Path

    def __iter__(self) -> Iterator[Row]:
        with self.path.open("rb") as lines:
            yield from map(msgspec.json.Decoder(Row).decode, lines)


@dataclass
class Scrape:
    url: str
    folder: Path
    given: Mapping[str, Any]  # the crawl's settings
    details: bool = True
    schema: object = None
    on_first: Callable[[Document], object] = lambda _: None
    on_progress: crawler.OnProgress | None = None
    warnings: list[str] = field(default_factory=list)
    statuses: Counter[str] = field(default_factory=Counter)
    is_whole: bool = True  # no page of the listing failed

    def __post_init__(self) -> None:
        self.by_schema = None
        if self.schema is not None:
            from wrapper.scraping.by_schema import BySchema

            self.by_schema = BySchema(self.schema)

    def run(self) -> tuple[Layout, Spool]:
        given = {**self.given, "start": [self.url], "robots_sitemaps": False}
        settings = crawler.settings_for(self.folder / CRAWL, given, reset=False)
        listing = Listing(self.folder / CRAWL, self.folder / LISTING, settings, self.details, self.on_first)
        listing.learn = self.by_schema.listing if self.by_schema else learned
        crawler.run(self.folder / CRAWL, settings, on_progress=self.on_progress, guide=listing)
        offered = offered_by(listing.model, detail := self._read_items(listing))
        if self.by_schema:
            self.warnings += self.by_schema.doubts(listing.model, detail)
            offered = [each for each in offered if listing.model.taught or each.part != "row"]
        self._note_gaps(listing)
        rows = Spool(self.folder / ROWS)
        return self._layout(offered, rows), rows

    def _read_items(self, listing: Listing) -> Model | None:
        """The wrapper of the detail pages, if there are any. A saved one stays as it is."""
        saved, samples, model = self.folder / DETAIL, [], None
        if self.details and saved.exists():
            model = file.load(saved).model
        elif samples := first_samples(
            (page for _, page in self._with_pages(listing) if isinstance(page, Page)), SAMPLES
        ):
            try:
                model = (self.by_schema.detail if self.by_schema else learned)(samples, saved.stem)
            except LearnError as error:
                self.warnings.append(f"The detail pages were not read. {error}")
        if self.by_schema and model and samples:
            self.by_schema.settle(listing.model, model)
            file.save(listing.model, listing.saved)
        odd = self._spool(listing, model)
        if model and samples:
            if not model.taught and (better := odd.taken_in(model, samples)):
                self._spool(listing, model := better)
            file.save(model, saved)
        return model

    def _spool(self, listing: Listing, model: Model | None) -> OddPages:
        odd, extractor = OddPages(), model and Extractor(model)
        self.statuses.clear()
        with replacing(self.folder / ROWS) as draft, draft.open("wb", BUFFER_BYTES) as lines:
            for item, page in self._with_pages(listing):
                row = Row(item.card, item.address and item.address.url, item.status)
                if isinstance(page, str):
                    row.status = f"error: {page}"
                elif page and extractor:
                    odd.watch(page, result := extractor.apply(page))
                    row.status = row.status if result.status == "ok" else status_of(result)
                    row.detail = {
                        part: getattr(result, part) for part in ("fields", "pairs", "records", "content")
                    }
                self.statuses[row.status.partition(":")[0]] += 1
                lines.write(msgspec.json.encode(row) + b"\n")
        return odd

    def _with_pages(self, listing: Listing) -> Iterator[tuple[Item, Page | str | None]]:
        """Each item with its page, or with the reason that this is missing."""
        with crawl_folder.reading(listing.folder) as database:
            for item in listing.items():
                wanted = self.details and item.address
                yield item, _page_at(wanted, listing.folder, database) if wanted else None

    def _note_gaps(self, listing: Listing) -> None:
        # The last page may say that there is no more.
        unread = [each for each in list(listing.unread.values())[: max(1, len(listing.unread) - 1)] if each]
        gaps = [*listing.failures(), *(f"{each}." for each in unread[:SHOWN_LABELS])]
        self.is_whole = not gaps
        self.warnings += (f"{each} The table may lack rows." for each in gaps)
        if listing.is_cut_short or Crawl(listing.folder).counts()["queued"]:
            self.warnings.append(
                f"The limit of {listing.settings.max_pages:,} pages is reached. Raise it to go on."
            )

    def _layout(self, offered: list[Column], rows: Spool) -> Layout:
        path = self.folder / COLUMNS
        try:
            saved = msgspec.json.decode(path.read_bytes(), type=Layout) if path.exists() else None
        except msgspec.DecodeError as error:
            raise WrapperError(f"{path} is damaged. Delete it, and the columns are settled anew.") from error
        if self.by_schema or not saved or saved.offered != offered:
            layout = (
                layout_for(self.by_schema.names, offered, rows)
                if self.by_schema
                else layout_of(offered, rows)
            )
            write_atomically(path, msgspec.json.encode(layout).decode() + "\n")
            return layout
        if labels := new_labels((each.detail for each in saved.columns), rows):
            names = ", ".join(each.name for each in labels[:SHOWN_LABELS])
            self.warnings.append(f"Some pages have new labels, such as {names}. To add them, delete {path}.")
        return saved


def _page_at(address: Address, folder: Path, database: sqlite3.Connection) -> Page | str:
    key = address.key
    for _ in range(MAX_REDIRECTS + 1):
        row = database.execute("SELECT * FROM addresses WHERE key = ?", [key]).fetchone()
        if row is None or row["outcome"] == "queued":
            return "not fetched, since the limit of pages was reached"
        if row["outcome"] in KEPT:
            page = stored_page(folder, row)
            return page if isinstance(page, Page) else page.message
        if not (key := row["target"]):
            break
    return str(row["reason"])
