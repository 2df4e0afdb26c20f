"""Going along a listing's pager. A page that fails does not end the walk, if later ones are known."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass, field
from typing import NamedTuple

from wrapper.crawling.addresses import Address, address_of
from wrapper.errors import PageError
from wrapper.scraping.cards import Card, each_once
from wrapper.scraping.listing_pages import ListingPage, ListingPages
from wrapper.structure.pager import NUMBER

MAX_EMPTY_PAGES = 3  # in a row; a site may offer a next page for ever


class ListingVisit(NamedTuple):
    number: int
    address: Address
    page: ListingPage = ListingPage()
    problem: str = ""  # why it gave no new rows
    may_be_the_end: bool = False  # sites answer like this for a page past their last
    repeats_the_last: bool = False
    is_guessed: bool = False  # no page linked to it


@dataclass
class Walk:
    pages: ListingPages
    max_pages: int
    counts_items: bool  # the items' pages count towards the limit too
    visits: list[ListingVisit] = field(default_factory=list)
    linked: dict[int, Address] = field(default_factory=dict)  # the numbered pages that a pager showed
    is_cut_short: bool = False  # by the limit

    def __post_init__(self) -> None:
        self._asked: set[str] = set()
        self._by_rows: dict[bytes, ListingVisit] = {}
        self.good: list[ListingVisit] = []
        self.kept = 0  # the pages that count towards the limit
        step: ListingVisit | None = ListingVisit(1, self.pages.documents.start)
        while step and self.kept < self.max_pages:
            visit = self._visited(step)
            self.visits.append(visit)
            if not visit.problem:
                self._take(visit)
                self.kept += 1 + (visit.page.rows if self.counts_items else 0)
            step = (
                self._following(visit) or self._linked_page() or self._next_fragment() or self._guessed_page()
            )
        sitemap = self.pages.documents.sitemap
        self.is_cut_short = sitemap.is_cut_short if sitemap else step is not None

    def cards(self) -> Iterator[Card]:
        pages = [visit.page for visit in sorted(self.good, key=lambda visit: visit.number)]
        return each_once(map(self.pages.cards, pages), any(page.is_told_by_numbers for page in pages))

    def _visited(self, visit: ListingVisit) -> ListingVisit:
        answer = self.pages.documents.fetch(visit.address, visit.number)
        self._asked |= {visit.address.key, answer.address.key}
        if answer.problem:
            return visit._replace(problem=f"failed: {answer.problem}", may_be_the_end=answer.is_gone)
        try:
            page = self.pages.read(answer)
        except PageError as error:
            return visit._replace(problem=f"can't be read: {str(error).rstrip('.')}")
        if not self.visits:
            visit = visit._replace(number=page.numbers.current or 1)
        moved = f"leads to {answer.address.url}, which " if answer.address.key != visit.address.key else ""
        if earlier := self._by_rows.get(page.rows_digest):
            problem = f"{moved}has the rows of page {earlier.number}"
            return visit._replace(
                problem=problem, may_be_the_end=True, repeats_the_last=earlier is self.good[-1]
            )
        if not page.rows and (page.is_notice or page.is_broken_off):
            return visit._replace(problem=f"{moved}is an error or log-in page, or broke off")
        problem = "" if page.rows else f"{moved}shows no rows"
        return visit._replace(page=page, problem=problem, may_be_the_end=True)

    def _take(self, visit: ListingVisit) -> None:
        self.good.append(visit)
        self._by_rows[visit.page.rows_digest] = visit
        for number, url in visit.page.numbers.addresses.items():
            if number > self.visits[0].number:
                self.linked.setdefault(number, address_of(url))

    def _following(self, visit: ListingVisit) -> ListingVisit | None:
        address, latest = visit.page.following, self.visits[-MAX_EMPTY_PAGES:]
        if not address or address.key in self._asked or all(earlier.problem for earlier in latest):
            return None
        numbers = (number for number, linked in self.linked.items() if linked.key == address.key)
        return ListingVisit(next(numbers, visit.number + 1), address)

    def _linked_page(self) -> ListingVisit | None:
        visited = {visit.number for visit in self.visits}
        waiting = [
            n for n, address in self.linked.items() if n not in visited and address.key not in self._asked
        ]
        return ListingVisit(min(waiting), self.linked[min(waiting)]) if waiting else None

    def _next_fragment(self) -> ListingVisit | None:
        """Return the page after a full fragment that names none, since its button counts on by a script."""
        last = self.visits[-1]
        if last.problem or not last.page.is_fragment or last.page.rows < self.good[0].page.rows:
            return None
        address = _next_in_series(self.visits[-2].address.url, last.address.url)
        is_counted = len(self.visits) == 2 or not self.visits[-2].page.following
        return ListingVisit(last.number + 1, address) if address and is_counted else None

    def _guessed_page(self) -> ListingVisit | None:
        """Return the page after one that failed, if no pager shows numbers and the list may go on."""
        if len(self.visits) < 2 or self.linked:
            return None
        before, last = self.visits[-2:]
        has_failed = (last.problem and not last.repeats_the_last) or last.page.is_broken_off
        was_full = not before.problem and before.page.rows >= self.good[0].page.rows
        address = _next_in_series(before.address.url, last.address.url) if has_failed and was_full else None
        return ListingVisit(last.number + 1, address, is_guessed=True) if address else None

    @property
    def page_size(self) -> int:
        return max((visit.page.rows for visit in self.good), default=0)


def cards_of(walks: Sequence[Walk]) -> Iterator[Card]:
    """Yield the cards of several listings. An item that more than one links to stands with the first.

    Rows with no address are all kept, since two things may well read the same.
    """
    earlier: set[str] = set()
    for walk in walks:
        linked: set[str] = set()
        for card in walk.cards():
            if card.address and card.address.key in earlier:
                continue
            if card.address and walk is not walks[-1]:
                linked.add(card.address.key)
            card.listing = walk.pages.documents.start.url
            yield card
        earlier |= linked


def _next_in_series(before: str, url: str) -> Address | None:
    """Return the address with its page's number raised as it was from `before`, which may have none.

    >>> _next_in_series("http://a.test/2024/?from=20", "http://a.test/2024/?from=40").url
    'http://a.test/2024/?from=60'
    """
    for found in reversed(list(NUMBER.finditer(url))):
        start, number, end = url[: found.start()], int(found[1]), url[found.end() :]
        earlier = before.removeprefix(start).removesuffix(end)
        if earlier.isdecimal() and int(earlier) != number:
            return address_of(f"{start}{2 * number - int(earlier)}{end}")
        if found[1] not in NUMBER.findall(before):  # the first page has no number
            return address_of(f"{start}{number + 1 if number <= 2 else 2 * number}{end}")
    return None
