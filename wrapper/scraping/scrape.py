"""One run of `scrape`: learn what is not saved yet, walk the listing, and read every item's page."""

from collections.abc import Callable, Iterator, Mapping
from contextlib import ExitStack, closing, contextmanager
from dataclasses import dataclass
from functools import partial
from pathlib import Path
from typing import Any

import msgspec

from wrapper.applying.extractor import Extractor
from wrapper.crawling import crawler
from wrapper.crawling.addresses import Address, address_of, start_address
from wrapper.crawling.credentials import NONE, Credentials
from wrapper.crawling.folder import Crawl
from wrapper.crawling.on_request import Answers, asking
from wrapper.crawling.scope import Scope
from wrapper.crawling.settings import Settings, State, merged
from wrapper.errors import CrawlError, LearnError
from wrapper.judges.outside import Choose
from wrapper.model import file
from wrapper.page.parse import Document
from wrapper.scraping.cards import Card
from wrapper.scraping.completeness import lost_pager, steady_walk
from wrapper.scraping.folder import Folder, locked
from wrapper.scraping.item_pages import ItemPage, ItemPages
from wrapper.scraping.item_table import ItemTable
from wrapper.scraping.layout import Layout, is_on_card, sources_of
from wrapper.scraping.learn_wrappers import learn_wrappers, why_no_list
from wrapper.scraping.listing_pages import ListingPages
from wrapper.scraping.prepare import Moved, Prepared, asked_for, prepared, saved
from wrapper.scraping.scraped import Scraped
from wrapper.scraping.shelf import Shelf
from wrapper.scraping.walk import Walk
from wrapper.sources.crawl_folder import INDEX, PAGES, is_begun, reading


@dataclass
class Request:
    url: str
    settings: Mapping[str, Any]  # of the crawl
    details: bool = True
    schema: object = None
    choose: Choose | None = None
    credentials: Credentials = NONE
    on_first: Callable[[Document], object] = lambda _: None
    on_progress: crawler.OnProgress | None = None


@contextmanager
def scraping(path: Path, request: Request) -> Iterator[Scraped]:
    """Give the table. The folder stays locked until the block ends, so that writing it is covered too."""
    start, asked = address_of(start_address(request.url)), asked_for(request.schema, request.choose)
    with locked(path) as folder, ExitStack() as stack:
        with _advice_on_damage(folder):
            state = _earlier_state(folder)
        request.credentials.refuse_if_lacking(state.sent_headers)
        earlier = state.settings
        settings = _settings_for(start, earlier, request.settings)
        goes_on = folder.record.was_cut_short and settings.max_pages > earlier.max_pages
        with ExitStack() as crawl:
            with _advice_on_damage(folder):
                answers = crawl.enter_context(
                    asking(folder.crawl, settings, request.credentials, goes_on, request.on_progress)
                )
            listing, pages = _pages_in(answers, settings, stack)
            request.on_first(listing.first)
            room = settings.max_pages - len(listing.samples) if request.details else 0
            learn = partial(learn_wrappers, listing.samples, pages, room, asked)
            moved = None
            if earlier.start and earlier.start != settings.start:
                moved = Moved(listing.first, is_another_site=not Scope(earlier).holds(start))
                folder.record.pages = 0
            ready = prepared(folder, asked, request.details, moved, learn)
            scraped = _read(folder, ready, listing, pages, settings, request.details, may_fetch=True)
        listing.answers = pages.answers = Answers(folder.crawl, stack.enter_context(reading(folder.crawl)))
        scraped.settle()
        _save(scraped, ready, request.details)
        yield scraped


@contextmanager
def read_again(folder: Folder) -> Iterator[Scraped]:
    """Give the last run's table anew, from the pages that it kept."""
    settings, details = _earlier_state(folder).settings, folder.record.has_details
    with reading(folder.crawl) as database, ExitStack() as stack:
        listing, pages = _pages_in(Answers(folder.crawl, database), settings, stack)
        scraped = _read(folder, saved(folder, details), listing, pages, settings, details, may_fetch=False)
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


def _settings_for(start: Address, earlier: Settings, given: Mapping[str, Any]) -> Settings:
    """The pace of the last run stays. Its address and its limit on pages do not."""
    fresh = {"start": [start.url], "robots_sitemaps": False, "max_pages": Settings().max_pages}
    return crawler.checked(merged(merged(earlier, fresh), given))


def _pages_in(answers: Answers, settings: Settings, stack: ExitStack) -> tuple[ListingPages, ItemPages]:
    start = address_of(settings.start[0])
    cards = stack.enter_context(closing(Shelf(list[Card])))
    pages = stack.enter_context(closing(Shelf(ItemPage)))
    listing = ListingPages(answers, start, cards, settings.max_pages)
    return listing, ItemPages(answers, Scope(settings), start, pages)


def _read(
    folder: Folder,
    ready: Prepared,
    listing: ListingPages,
    pages: ItemPages,
    settings: Settings,
    details: bool,
    may_fetch: bool,
) -> Scraped:
    layout = ready.layout if details else _of_the_cards(ready.layout)
    table = ItemTable(layout, sources_of(ready.listing, ready.detail))
    listing.read_with(Extractor(ready.listing))
    reads_pages = details and (ready.detail is not None or not folder.record.needs_no_details)
    walk = Walk(listing, settings.max_pages, reads_pages)
    if not walk.good:
        raise LearnError(why_no_list(listing.first))

    def walk_anew() -> Walk:
        listing.answers.forget_the_listing()
        return Walk(listing, settings.max_pages, reads_pages)

    table.gaps = folder.record.gaps
    if may_fetch:
        walk, gaps = steady_walk(walk_anew, walk)
        table.gaps = gaps or lost_pager(walk, folder.record.pages)
    folder.record.pages, folder.record.was_cut_short = len(walk.good), walk.is_cut_short
    if not reads_pages:
        return Scraped(folder, table, walk, None)
    folder.record.was_cut_short |= _fetch_items(walk, pages, settings.max_pages - len(walk.good))
    detail = pages.read(walk.cards(), ready.detail, ready.may_adapt)
    if detail and detail is not ready.detail:
        file.save(detail, folder.detail)
        layout.follow(sources := sources_of(ready.listing, detail))
        table, gaps = ItemTable(layout, sources), table.gaps
        table.gaps = gaps
    return Scraped(folder, table, walk, pages, lacks_a_wrapper=detail is None)


def _fetch_items(walk: Walk, pages: ItemPages, room: int) -> bool:
    """Fetch the first so many items' pages, and return whether any were left."""
    addresses = dict.fromkeys(card.address for card in walk.cards() if pages.is_a_page(card.address))
    pages.fetch(filter(None, list(addresses)[: max(0, room)]))
    return len(addresses) > room


def _of_the_cards(layout: Layout) -> Layout:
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
