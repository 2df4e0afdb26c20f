"""Fetching the pages of one listing. JSON, a fragment and a sitemap each become a document too."""

from functools import cached_property

from wrapper.crawling.addresses import Address, address_of
from wrapper.crawling.fetching import Reply
from wrapper.crawling.more_rows import ending_of, linked_next_page
from wrapper.crawling.on_request import Answer, Answers
from wrapper.crawling.reading import is_sitemap
from wrapper.crawling.replies import DISALLOWED, page_in
from wrapper.crawling.scope import CrawlScope, Link, Role
from wrapper.errors import CrawlError, PageError
from wrapper.page.parse import Document, parse
from wrapper.page.source import as_page
from wrapper.scraping.api_pager import Paging, paging_of
from wrapper.scraping.fragments import fragment_in, set_into
from wrapper.scraping.item_links import linked_row
from wrapper.scraping.sitemaps import Sitemap, read_sitemap
from wrapper.slots.find_json import main_array
from wrapper.structure.controls import address_of_more
from wrapper.structure.outline import outline_of
from wrapper.structure.pager import next_page
from wrapper.structure.row_proposals import kind_of
from wrapper.structure.rows import ANY_LIST, find_lists, main_list_of

SAMPLES = 5  # each has many rows
# What is noted in a document's views.
PAGING, IS_FRAGMENT, FOLLOWING = "paging", "is fragment", "next page"


class ListingDocuments:
    def __init__(self, answers: Answers, scope: CrawlScope, start: Address, limit: int) -> None:
        """`limit` is that on pages, of which the listing's and its items' count."""
        self.answers, self.start, self._scope, self._limit = answers, start, scope, limit
        self.sitemap: Sitemap | None = None
        self._parsed: dict[str, Document] = {}  # by digest, until they are taken

    def fetch(self, address: Address, number: int = 2) -> Answer:
        role: Role = "start" if address == self.start else "listing"
        self.answers.ask([Link(address, role, "", self.start.url, number - 1)])
        return self.answers.answer(address)

    @cached_property
    def first(self) -> Document:
        answer = self.fetch(self.start, 1)
        if answer.problem:
            hint = " Ask the site's owner for access." if answer.problem == DISALLOWED else ""
            raise CrawlError(f"Can't fetch {self.start.url}: {answer.problem}.{hint}")
        reply = self.answers.reply(answer)
        if is_sitemap(reply.body or b""):
            room = max(1, self._limit - 1)
            self.sitemap = read_sitemap(self.start, self.fetch, self.answers, self._scope, room)
            self._parsed[answer.digest] = self.sitemap.document
        else:
            self._parsed[answer.digest] = self._as_sent(answer, reply)
        return self._parsed[answer.digest]

    @cached_property
    def samples(self) -> list[Document]:
        """The first pages, as far as they are whole and have rows like the very first."""
        samples = [self.first]
        rows = len(_told_by(self.first))
        while rows and len(samples) < min(SAMPLES, self._limit / (1 + rows)):
            if not (address := following(samples[-1])):
                break
            answer = self.fetch(address, len(samples) + 1)
            if answer.problem or answer.digest in self._parsed:
                break
            try:
                document = self._document(answer)
            except PageError:
                break
            is_repeated = any(_told_by(document) == _told_by(sample) for sample in samples)
            if is_repeated or not are_alike(self.first, document) or self.is_broken_off(document):
                break
            samples.append(document)
        return samples

    def take(self, answer: Answer) -> Document:
        """Return a fetched page and forget it, or raise a PageError if it can't be parsed."""
        self._document(answer)
        return self._parsed.pop(answer.digest)

    def is_broken_off(self, document: Document) -> bool:
        return self.first.is_closed and not (document.is_closed or IS_FRAGMENT in document.views)

    def _document(self, answer: Answer) -> Document:
        if answer.digest not in self._parsed:
            self._parsed[answer.digest] = self._whole(self._as_sent(answer, self.answers.reply(answer)))
        return self._parsed[answer.digest]

    def _as_sent(self, answer: Answer, reply: Reply) -> Document:
        document = parse(as_page(page_in(reply, answer.address.url)))
        if document.reply is not None:
            _, rows = main_array(document.reply)
            document.views[PAGING] = paging_of(
                answer.address.url, document.reply, reply, len(rows), self.start.url
            )
        return document

    def _whole(self, document: Document) -> Document:
        found = main_list_of(self.first)
        if not (found and (fragment := fragment_in(document, self.first))):
            return document
        paging: Paging | None = document.views.get(PAGING)
        offered = (paging and paging.following) or next_page(fragment)
        whole = set_into(self.first, found, fragment)
        if whole is None:
            fragment.views[IS_FRAGMENT] = False
            return fragment
        whole.views |= {IS_FRAGMENT: True, FOLLOWING: offered or _more_in(whole)}
        return whole


def following(document: Document) -> Address | None:
    if FOLLOWING not in document.views:
        document.views[FOLLOWING] = _next_url(document)
    url = document.views[FOLLOWING]
    return address_of(url, document.encoding) if url else None


def _next_url(document: Document) -> str:
    if PAGING in document.views:
        return str(document.views[PAGING].following)
    if ending_of(document):  # the browser has loaded the further rows already
        return linked_next_page(document)
    return next_page(document) or _more_in(document)


def _more_in(document: Document) -> str:
    found = main_list_of(document)
    target = found and address_of_more(outline_of(document), found.rows[-1])
    return document.absolute(target) if target else ""


def are_alike(first: Document, other: Document) -> bool:
    """Return whether the other page has rows of the kind that the first one's main list has."""
    if first.reply is not None or other.reply is not None:
        path, rows = main_array(other.reply)
        return bool(rows) and path == main_array(first.reply)[0]
    kinds = [kind_of(found.rows[-1].box) for found in find_lists(outline_of(other), ANY_LIST)]
    found = main_list_of(first)
    return found is not None and kind_of(found.rows[-1].box) in kinds


def _told_by(document: Document) -> list[object]:
    """Return what tells each row from others: its data, its links, or else its texts."""
    if document.reply is not None:
        return main_array(document.reply)[1]
    found = main_list_of(document)
    rows = [linked_row(item, document) for item in (found.items if found else ())]
    return [[link.address.key for link in row.links] or row.texts for row in rows]
