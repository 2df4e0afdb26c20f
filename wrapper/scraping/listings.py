"""The listings of one run. One wrapper reads them all, and they share the limit on pages."""

from collections.abc import Iterator
from contextlib import ExitStack, closing, contextmanager, suppress
from functools import cached_property, partial
from urllib.parse import urlsplit

from wrapper.applying.extractor import Extractor
from wrapper.crawling.addresses import address_of
from wrapper.crawling.on_request import Answers
from wrapper.crawling.scope import CrawlScope
from wrapper.crawling.settings import Settings
from wrapper.errors import CrawlError, LearnError, PageError
from wrapper.page.parse import Document
from wrapper.scraping.cards import Card
from wrapper.scraping.completeness import limit_reached, lost_pager, steady_walk
from wrapper.scraping.folder import Extent
from wrapper.scraping.item_pages import ItemPage, ItemPages
from wrapper.scraping.learn_wrappers import NoListing, no_list_on
from wrapper.scraping.likely_listings import likely_listings
from wrapper.scraping.listing_documents import SAMPLES, ListingDocuments, are_alike
from wrapper.scraping.listing_pages import CardReader, ListingPages
from wrapper.scraping.shelf import Shelf
from wrapper.scraping.walk import Walk
from wrapper.structure.outline import outline_of
from wrapper.structure.stated_counts import says_no_results


class Listings:
    def __init__(self, answers: Answers, settings: Settings, stack: ExitStack) -> None:
        self.settings, self._answers, self._scope = settings, answers, CrawlScope(settings)
        starts = [address_of(url) for url in settings.start]
        self._all = [ListingDocuments(answers, self._scope, start, settings.max_pages) for start in starts]
        self._cards = stack.enter_context(closing(Shelf(list[Card])))
        self.items = ItemPages(answers, self._scope, starts[0], stack.enter_context(closing(Shelf(ItemPage))))
        self.is_cut_short = False  # by the limit on pages

    @property
    def first(self) -> Document:
        return self._all[0].first

    @cached_property
    def samples(self) -> list[Document]:
        """The first pages of the first listing, and the first page of others that are like it."""
        samples = list(self._all[0].samples)
        for other in self._all[1:SAMPLES]:
            with suppress(CrawlError, PageError):  # the walk tells of it
                if are_alike(self.first, other.first):
                    samples.append(other.first)
        return samples

    def walk(
        self, extractor: Extractor, counts_items: bool, extents: dict[str, Extent] | None
    ) -> tuple[list[Walk], list[str]]:
        """Return a walk for each listing that has rows, and why rows may be lacking.

        `extents` are those of earlier runs, and are brought up to date. Without them nothing is checked.
        """
        reader, room = CardReader(extractor, self.samples), self.settings.max_pages
        walks: list[Walk] = []
        gaps: list[str] = []
        for documents in self._all:
            if room <= 0:
                self.is_cut_short = True
                break
            try:
                first = documents.first
            except (CrawlError, PageError) as error:
                gaps.append(str(error))
                continue
            walk = Walk(ListingPages(documents, reader, self._cards), room, counts_items)
            if not (walk.good or walks):
                raise no_list_on(first)
            if not walk.good:
                gaps += _why_unread(first)
                continue
            if extents is not None:
                walk, its_gaps = self._checked(walk, extents)
                gaps += its_gaps
            walks.append(walk)
            room -= walk.kept
            self.is_cut_short |= walk.is_cut_short
        if self.is_cut_short:
            gaps.append(limit_reached(self.settings.max_pages))
        return walks, gaps

    def _checked(self, walk: Walk, extents: dict[str, Extent]) -> tuple[Walk, list[str]]:
        walk, gaps = steady_walk(partial(self._anew, walk), walk)
        url = walk.pages.documents.start.url
        gaps = gaps or lost_pager(walk, extents.get(url, Extent()))
        if not (gaps or walk.is_cut_short):
            extents[url] = Extent(len(walk.good), walk.page_size)
        return walk, gaps

    def _anew(self, walk: Walk) -> Walk:
        self._answers.forget_visits(visit.address for visit in walk.visits)
        return Walk(walk.pages, walk.max_pages, walk.counts_items)

    @contextmanager
    def naming_others(self) -> Iterator[None]:
        """If the first page turns out to have no list, let the error name the listings that it links to."""
        try:
            yield
        except NoListing as error:
            raise LearnError(f"{error} {self._named_listings()}".rstrip()) from None

    def advice_on_a_home_page(self, walk: Walk) -> list[str]:
        """The list of a home page with no pager is mostly a selection."""
        start = urlsplit(self.first.url or "")
        is_alone = len(walk.visits) == 1 and self.first.reply is None
        named = self._named_listings() if is_alone and start.path == "/" and not start.query else ""
        return [f"This is a home page, so its list may be only a selection. {named}"] if named else []

    def _named_listings(self) -> str:
        return likely_listings(self.first, self._answers, self._scope)


def _why_unread(first: Document) -> list[str]:
    """A listing that says that it is empty lacks nothing."""
    if first.reply is None and says_no_results(outline_of(first)):
        return []
    return [f"{first.url} shows no rows like those of the first listing. Scrape it on its own."]
