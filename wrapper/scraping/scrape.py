"""One run of `scrape`: learn what is not saved yet, walk the listing, and read every item's page."""

from collections.abc import Callable, Iterable, Iterator, Mapping, Sequence
from contextlib import ExitStack, contextmanager
from dataclasses import dataclass
from functools import partial
from pathlib import Path
from typing import Any

import msgspec

from wrapper.applying.extractor import Extractor
from wrapper.crawling import crawler
from wrapper.crawling.addresses import address_of, start_address
from wrapper.crawling.credentials import NONE, Credentials
from wrapper.crawling.folder import Crawl
from wrapper.crawling.on_request import Answers, asking
from wrapper.crawling.scope import CrawlScope
from wrapper.crawling.settings import Settings, State, merged
from wrapper.errors import CrawlError
from wrapper.judges.outside import Choose
from wrapper.model import file
from wrapper.page.parse import Document
from wrapper.scraping.cards import Card
from wrapper.scraping.folder import Folder, locked
from wrapper.scraping.item_pages import ItemPages
from wrapper.scraping.item_table import ItemTable
from wrapper.scraping.layout import TableLayout, is_on_card, sources_of
from wrapper.scraping.learn_wrappers import learn_wrappers
from wrapper.scraping.listings import Listings
from wrapper.scraping.prepare import Moved, Prepared, asked_for, prepared, saved
from wrapper.scraping.scraped import Scraped
from wrapper.scraping.walk import cards_of
from wrapper.sources.crawl_folder import INDEX, PAGES, is_begun, reading


@dataclass
class ScrapeRequest:
    urls: Sequence[str]
    settings: Mapping[str, Any]  # of the crawl
    details: bool = True
    schema: object = None
    choose: Choose | None = None
    credentials: Credentials = NONE
    on_first: Callable[[Document], object] = lambda _: None
    on_progress: crawler.OnProgress | None = None


@contextmanager
def scraping(path: Path, request: ScrapeRequest) -> Iterator[Scraped]:
    """Give the table. The folder stays locked until the block ends, so that writing it is covered too."""
    starts = {address.key: address.url for address in map(address_of, map(start_address, request.urls))}
    if not starts:
        raise CrawlError("Give the address of a listing.")
    asked = asked_for(request.schema, request.choose)
    with locked(path) as folder, ExitStack() as stack:
        with _advice_on_damage(folder):
            state = _earlier_state(folder)
        request.credentials.refuse_if_lacking(state.sent_headers)
        earlier = state.settings
        settings = _settings_for(list(starts.values()), earlier, request.settings)
        goes_on = folder.record.was_cut_short and settings.max_pages > earlier.max_pages
        if not earlier.start:
            folder.record.extents = {}
        with ExitStack() as crawl:
            with _advice_on_damage(folder):
                answers = crawl.enter_context(
                    asking(folder.crawl, settings, request.credentials, goes_on, request.on_progress)
                )
            listings = Listings(answers, settings, stack)
            request.on_first(listings.first)
            room = settings.max_pages - len(listings.samples) if request.details else 0
            learn = partial(learn_wrappers, listings.samples, listings.items, room, asked)
            moved = None
            if earlier.start and earlier.start[0] != settings.start[0]:
                is_known_site = CrawlScope(earlier).holds(address_of(settings.start[0]))
                moved = Moved(listings.first, is_another_site=not is_known_site)
            with listings.naming_others():
                ready = prepared(folder, asked, request.details, moved, learn)
                scraped = _read(folder, ready, listings, request.details, may_fetch=True)
            scraped.warnings += listings.advice_on_a_home_page(scraped.walks[0])
        listings.items.answers = Answers(folder.crawl, stack.enter_context(reading(folder.crawl)))
        scraped.settle()
        _save(scraped, ready, request.details)
        yield scraped


@contextmanager
def read_again(folder: Folder) -> Iterator[Scraped]:
    """Give the last run's table anew, from the pages that it kept."""
    settings, details = _earlier_state(folder).settings, folder.record.has_details
    with reading(folder.crawl) as database, ExitStack() as stack:
        listings = Listings(Answers(folder.crawl, database), settings, stack)
        scraped = _read(folder, saved(folder, details), listings, details, may_fetch=False)
        scraped.settle()
        yield scraped


@contextmanager
def _advice_on_damage(folder: Folder) -> Iterator[None]:
    try:
        yield
    except CrawlError as error:
        if not (folder.crawl / INDEX).exists() and not (folder.crawl / PAGES).exists():
            raise
        raise CrawlError(f"{error} Deleting {folder.crawl} has the pages fetched anew.") from error


def _earlier_state(folder: Folder) -> State:
    has_crawl = (folder.crawl / INDEX).is_file() and is_begun(folder.crawl)
    return Crawl(folder.crawl)._state if has_crawl else State()


def _settings_for(starts: Sequence[str], earlier: Settings, given: Mapping[str, Any]) -> Settings:
    """The pace of the last run stays. Its addresses, its patterns and its limit on pages do not."""
    fresh = {"start": starts, "patterns": (), "robots_sitemaps": False, "max_pages": Settings().max_pages}
    return crawler.checked(merged(merged(earlier, fresh), given))


def _read(folder: Folder, ready: Prepared, listings: Listings, details: bool, may_fetch: bool) -> Scraped:
    record, pages = folder.record, listings.items
    layout = ready.layout if details else _of_the_cards(ready.layout)
    table = ItemTable(layout, sources_of(ready.listing, ready.detail))
    reads_pages = details and (ready.detail is not None or not record.needs_no_details)
    walks, gaps = listings.walk(Extractor(ready.listing), reads_pages, record.extents if may_fetch else None)
    record.was_cut_short = listings.is_cut_short
    detail = ready.detail
    if reads_pages:
        room = listings.settings.max_pages - sum(len(walk.good) for walk in walks)
        record.was_cut_short |= _fetch_items(cards_of(walks), pages, room)
        detail = pages.read(cards_of(walks), ready.detail, ready.may_adapt)
    if detail and detail is not ready.detail:
        file.save(detail, folder.detail)
        layout.follow(sources := sources_of(ready.listing, detail))
        table = ItemTable(layout, sources)
    table.gaps = gaps if may_fetch else record.gaps
    table.has_listings = len(listings.settings.start) > 1
    return Scraped(folder, table, walks, pages if reads_pages else None, lacks_a_wrapper=detail is None)


def _fetch_items(cards: Iterable[Card], pages: ItemPages, room: int) -> bool:
    """Fetch the first so many items' pages, and return whether any were left."""
    addresses = dict.fromkeys(card.address for card in cards if pages.is_a_page(card.address))
    pages.fetch(filter(None, list(addresses)[: max(0, room)]))
    return len(addresses) > room


def _of_the_cards(layout: TableLayout) -> TableLayout:
    """Return a copy without the columns that only the items' pages fill."""
    columns = [
        msgspec.structs.replace(column, sources=list(filter(is_on_card, column.sources)))
        for column in layout.columns
        if layout.is_closed or any(map(is_on_card, column.sources))
    ]
    return msgspec.structs.replace(layout, columns=columns, has_other_pairs=False)


def _save(scraped: Scraped, ready: Prepared, details: bool) -> None:
    folder, layout = scraped.folder, ready.layout
    layout.has_urls = scraped.table.layout.has_urls
    layout.save(folder.columns)
    folder.record.has_details, folder.record.gaps = details, scraped.table.gaps
    folder.save_record()
    doubted = [column for column in layout.columns if column.doubt and not column.is_dropped]
    scraped.warnings += filter(None, [ready.note])
    scraped.warnings += (f"{one.name} {one.doubt}. Teach it to one of the wrappers." for one in doubted)
