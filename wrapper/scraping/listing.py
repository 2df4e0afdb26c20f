"""The pages of a listing: following its pager, and reading each item's card once."""

import sqlite3
from collections.abc import Callable, Iterator, Sequence
from functools import cached_property
from hashlib import blake2b
from itertools import groupby, islice
from pathlib import Path
from typing import Any, NamedTuple

from msgspec.json import encode

from wrapper.crawling import reading
from wrapper.crawling.addresses import Address, address_of
from wrapper.crawling.frontier import Frontier
from wrapper.crawling.replies import DISALLOWED
from wrapper.crawling.scope import Link, Scope
from wrapper.crawling.settings import Settings
from wrapper.errors import CrawlError, LearnError
from wrapper.extract.extractor import NO_EXTRAS, Extractor
from wrapper.extract.result import Result
from wrapper.model import file
from wrapper.model.rules import Model
from wrapper.page.labels import MAX_LABEL_CHARS
from wrapper.page.parse import Document, parse
from wrapper.page.source import Page, as_page
from wrapper.scraping.adapt import OddPages, first_samples, learned
from wrapper.scraping.detail_links import RowLink, detail_column, links_in
from wrapper.sources import crawl_folder
from wrapper.sources.crawl_folder import KEPT, stored_page
from wrapper.structure.outline import outline_of
from wrapper.structure.pager import next_page
from wrapper.structure.rows import find_lists

SAMPLES = 5  # each has many rows
JUDGED_ROWS = 200  # show which link is an item's own
ANY_LIST = 0.03  # a page with no list as likely as this lies past the end
ENDS = ("404", "410")  # the last page's "next" may lead nowhere
PAGES = (
    "SELECT * FROM addresses WHERE role IN ('start', 'listing') AND outcome IS NOT NULL ORDER BY depth, id"
)


class Card(NamedTuple):
    values: dict[str, Any]
    links: list[RowLink]
    status: str
    page: int


class Item(NamedTuple):
    card: dict[str, Any]
    address: Address | None
    status: str  # of the listing's page


def status_of(result: Result) -> str:
    """With its first reason, since the table has no other column for that."""
    reasons = [result.error, *(each["message"] for each in result.warnings)]
    return ": ".join([result.status, *islice(filter(None, reasons), result.status != "ok")])


class Listing:
    """It guides the crawl: first along the pager, and then to the items."""

    def __init__(
        self,
        folder: Path,
        saved: Path,
        settings: Settings,
        details: bool,
        on_first: Callable[[Document], object],
    ) -> None:
        self.folder, self.saved, self.settings, self.details = folder, saved, settings, details
        self.on_first, self.scope = on_first, Scope(settings)
        self.learn: Callable[[Sequence[Page], str], Model] = learned
        self.is_cut_short = False  # by the limit on pages
        self.unread: dict[int, str] = {}  # by the page's number, why it gave no rows

    def links_on(self, document: Document, row: sqlite3.Row, frontier: Frontier) -> list[Link]:
        if not row["depth"]:
            self.on_first(document)
        outline, following = outline_of(document), next_page(document)
        rows = next((each.rows for each in find_lists(outline, ANY_LIST)), []) if following else []
        texts = [each.text for own in rows for each in outline.stretches[own.start : own.end]]
        if not (following and rows and frontier.is_new_wording(_digest(texts))):
            return []
        if self.details and (row["depth"] + 1) * (len(rows) + 1) >= self.settings.max_pages:
            self.is_cut_short = True  # what is left of the limit is for the items
            return []
        return [Link(address_of(following, document.encoding), "listing", "", row["url"], row["depth"] + 1)]

    def links_at_the_end(self) -> Iterator[Link]:
        items = self.items() if self.details and self.model else ()
        return (Link(each.address, "link", "", self.settings.start[0], 1) for each in items if each.address)

    def _visits(self) -> list[sqlite3.Row]:
        with crawl_folder.reading(self.folder) as database:
            return [row for row in database.execute(PAGES) if not row["target"]]

    def pages(self) -> Iterator[Page]:
        return (as_page(stored_page(self.folder, row)) for row in self._visits() if row["outcome"] in KEPT)

    def failures(self) -> Iterator[str]:
        """Why the listing may go on past the pages that were read."""
        for row in self._visits():
            if row["outcome"] not in (*KEPT, "queued") and not (
                row["depth"] and row["reason"].startswith(ENDS)
            ):
                hint = " Ask the site's owner for access." * (row["reason"] == DISALLOWED)
                yield f"Can't fetch {row['url']}: {row['reason']}.{hint}"

    @cached_property
    def model(self) -> Model:
        if not (first := next(self.pages(), None)):
            raise CrawlError(next(self.failures(), f"{self.settings.start[0]} is not a page."))
        if not self.saved.exists():
            file.save(self._learned(first), self.saved)
        model = file.load(self.saved).model
        if not model.records:
            raise LearnError(
                f"{self.saved} reads no list. Teach it one, or delete it to have it learned anew."
            )
        return model

    def _learned(self, first: Page) -> Model:
        samples = first_samples(self._listed(), SAMPLES)
        for pages in (
            samples,
            [first],
        ):  # the pages may be copies of each other, or show their list only alone
            try:
                model = self.learn(pages, self.saved.stem)
            except LearnError:
                continue
            if model.taught:
                return model
            if model.records:
                odd, apply = OddPages(), Extractor(model).apply
                for page in self._listed():
                    odd.watch(page, apply(page))
                better = odd.taken_in(model, pages)
                return better if better and better.records and better.records[0].columns else model
        document = parse(first)
        if reading.is_script_shell(document, reading.shown_text(document)) or _is_mostly_script(document):
            advice = "Name what to wait for with --wait-for." if self.settings.render else "Add --render."
            raise LearnError(
                f"{first.url} shows no list, and looks like a shell that a script fills in. {advice}"
            )
        raise LearnError(
            f"{first.url} shows no list. Give the address of a page that lists the items, such as a category "
            "or a search. To read this page itself, use `wrapper read`."
        )

    def _listed(self) -> Iterator[Page]:
        """The last page may be one that says that there is no more."""
        count = sum(row["outcome"] in KEPT for row in self._visits())
        for number, page in enumerate(self.pages(), 1):
            if number < count or count == 1 or find_lists(outline_of(parse(page))):
                yield page

    def _cards(self) -> Iterator[Card]:
        extractor, name = Extractor(self.model), self.model.records[0].name
        for number, page in enumerate(self.pages()):
            found = extractor.read(parse(page, self.model.parser))
            result, own = extractor.result(found, NO_EXTRAS), address_of(page.url or "").key
            self.unread[number] = (
                "" if result.records[name] else f"{page.url} gave no rows ({status_of(result)})"
            )

            def may_visit(address: Address, own: str = own) -> bool:
                return address.key != own and not self.scope.why_not_visit(Link(address))

            for values, row in zip(result.records[name], found.values.lists[name].rows):
                links = [] if row.item is None else links_in(row.item, found.document, may_visit)
                yield Card(values, links, status_of(result), number)

    def items(self) -> Iterator[Item]:
        """In the listing's order. One that is pinned on every page, or on a repeated page, stands once."""
        first = {_digest(each.values): each.links for each in islice(self._cards(), JUDGED_ROWS)}
        column, seen, before = detail_column(list(first.values())), set[bytes](), set[bytes]()
        for _, cards in groupby(self._cards(), key=lambda each: each.page):
            here = set()
            for card in cards:
                address = column.address_in(card.links) if column else None
                here.add(key := _digest(address.key if address else card.values))
                # Equal rows with no address are different things on one page, and on pages far apart.
                if key not in (seen if address else before):
                    seen.add(key)
                    yield Item(card.values, address, card.status)
            before = here


def _digest(value: object) -> bytes:
    return blake2b(encode(value), digest_size=8).digest()


def _is_mostly_script(document: Document) -> bool:
    """Its frame may be in the HTML, around an empty element that the list is put into."""
    empty = document.body.xpath(".//*[self::div or self::main or self::ul or self::tbody][@id][not(*)]")
    return "<script" in document.html and any(
        len((each.text or "").strip()) < MAX_LABEL_CHARS for each in empty
    )
