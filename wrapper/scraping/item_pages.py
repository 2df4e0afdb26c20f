"""Fetching the items' own pages, and reading each of them once."""

from collections.abc import Iterable, Iterator, Sequence
from contextlib import suppress
from typing import Any

import msgspec
from msgspec.structs import replace

from wrapper.applying.extractor import NO_EXTRAS, Extractor
from wrapper.crawling.addresses import Address, address_of
from wrapper.crawling.on_request import NOT_ASKED_FOR, Answer, Answers
from wrapper.crawling.scope import CrawlScope, Link
from wrapper.errors import LearnError, PageError
from wrapper.extract.page_kind import is_a_notice
from wrapper.extract.result import Notice, Result
from wrapper.learning.learner import learn_from, with_one_parser
from wrapper.model.rules import Field, Model, Records
from wrapper.page.parse import Document
from wrapper.page.spelling import is_cut_short, spans
from wrapper.page.trees import select
from wrapper.page.visible_text import clean, text_of
from wrapper.scraping.cards import Card
from wrapper.scraping.shelf import Shelf
from wrapper.template.samples import Sample

ODD_PAGES = 6  # that the wrapper reads badly; so many are held back, to learn a further layout from
MAX_LAYOUTS = 3  # further ones; each makes an odd page slower to read
MAX_HEADLINE_CHARS = 300
STATED_ADDRESS = "//link[@rel='canonical']/@href"


class ItemPage(msgspec.Struct):
    """What a page gave. Whether it is a given card's own is decided later."""

    status: str = "ok"
    warnings: list[Notice] = []
    values: dict[str, dict[str, Any]] = {}  # by the part of its result, and by name
    key: str = ""  # of its address, after the redirects
    is_moved: bool = False  # it was redirected, or says that its address is another
    is_notice: bool = False
    headlines: list[str] = []


def headlines_of(document: Document) -> list[str]:
    stated = select(document.root, "//meta[@property='og:title']/@content")
    shown = map(text_of, select(document.root, "(//h1)[position() < 4] | head/title"))
    return [text[:MAX_HEADLINE_CHARS] for text in (*shown, *map(clean, stated)) if text]


def has_title(headlines: Iterable[str], title: str) -> bool:
    """Return whether one of a page's headlines has a card's title, which may be cut short."""
    start = title.rpartition(" ")[0] if is_cut_short(title) else ""
    return bool(title) and any(spans(headline, start or title) for headline in headlines)


class ItemPages:
    def __init__(self, answers: Answers, scope: CrawlScope, start: Address, shelf: Shelf[ItemPage]) -> None:
        self.answers, self._scope, self._start, self._shelf = answers, scope, start, shelf
        self._parsed: dict[str, Document] = {}  # by key, until they are read

    def is_a_page(self, address: Address | None) -> bool:
        """Return whether it is to be fetched. A file, or a page of another site, is only an address."""
        return address is not None and not self._scope.why_not_visit(Link(address))

    def fetch(self, addresses: Iterable[Address]) -> None:
        self.answers.ask(Link(address, "link", "", self._start.url, 1) for address in addresses)

    def are_files(self, addresses: Iterable[Address]) -> bool:
        """Return whether no page stands at any of them, as far as they were fetched."""
        answers = [self.answers.answer(address) for address in addresses]
        fetched = [answer for answer in answers if answer.problem != NOT_ASKED_FOR]
        return not answers or (bool(fetched) and all(answer.is_file for answer in fetched))

    def document(self, address: Address) -> Document | None:
        """Return a fetched page, and keep it until it is read."""
        answer = self.answers.answer(address)
        if not answer.problem and answer.address.key not in self._parsed:
            with suppress(PageError):
                self._parsed[answer.address.key] = self.answers.document(answer)
        return self._parsed.get(answer.address.key)

    def of(self, card: Card) -> ItemPage | None:
        """Return what the page gave that a card links to, or None if there is none to read."""
        if not (card.address and self.is_a_page(card.address)):
            return None
        answer = self.answers.answer(card.address)
        if answer.problem:
            return None if answer.is_file else _failed(answer.problem)
        page = self._shelf.get(answer.address.key)
        if page and answer.address.key != card.address.key:
            page.is_moved = True
        return page

    def read(self, cards: Iterable[Card], model: Model | None, may_adapt: bool) -> Model | None:
        """Read the cards' pages. Return the wrapper, which with `may_adapt` may have gained layouts."""
        extractor = Extractor(model) if model else None
        odd: list[tuple[Answer, Document]] = []
        for card, answer, document in self._unread(cards):
            page = self._read(answer, document, extractor)
            is_an_item = has_title(page.headlines, card.title) and not page.is_notice
            if extractor and may_adapt and page.status != "ok" and is_an_item:
                odd.append((answer, document))
            if extractor and len(odd) == ODD_PAGES:
                better, odd = self._adapted(extractor, odd), []
                may_adapt = better is not extractor and len(better.model.earlier) < MAX_LAYOUTS
                extractor = better
        self._parsed.clear()
        return self._adapted(extractor, odd).model if extractor else None

    def _unread(self, cards: Iterable[Card]) -> Iterator[tuple[Card, Answer, Document]]:
        for card in cards:
            if not (card.address and self.is_a_page(card.address)):
                continue
            answer = self.answers.answer(card.address)
            if answer.problem or self._shelf.get(answer.address.key):
                continue
            key = answer.address.key
            try:
                document = self._parsed.pop(key) if key in self._parsed else self.answers.document(answer)
            except PageError as error:
                self._shelf.put(key, _failed(str(error)))
            else:
                yield card, answer, document

    def _read(self, answer: Answer, document: Document, extractor: Extractor | None) -> ItemPage:
        result = _result_of(document, extractor)
        stated = [address_of(document.absolute(url.strip())) for url in select(document.root, STATED_ADDRESS)]
        asks_for_password = document.body.find(".//input[@type='password']") is not None
        page = ItemPage(
            result.status,
            result.warnings,
            {"fields": result.fields, "pairs": result.pairs, "records": result.records},
            key=answer.address.key,
            is_moved=any(_path_of(address) != _path_of(answer.address) for address in stated),
            is_notice=is_a_notice(document) or (result.status == "mismatch" and asks_for_password),
            headlines=headlines_of(document),
        )
        page.values[""] = {"content": result.content}
        self._shelf.put(answer.address.key, page)
        return page

    def _adapted(self, extractor: Extractor, odd: Sequence[tuple[Answer, Document]]) -> Extractor:
        """Return a wrapper with a layout for these pages, if that reads them better, and reread them."""
        if not odd:
            return extractor
        samples = [
            Sample(answer.address.url, number, document) for number, (answer, document) in enumerate(odd)
        ]
        try:
            layout = learn_from(with_one_parser(samples), extractor.model.name, []).model
        except LearnError:
            return extractor
        better = Extractor(_with_layout(extractor.model, layout))
        if not any(_result_of(document, better).status == "ok" for _, document in odd):
            return extractor
        for answer, document in odd:
            self._read(answer, document, better)
        return better


def _result_of(document: Document, extractor: Extractor | None) -> Result:
    if not extractor:
        return Result(None, None)
    try:
        return extractor.result(extractor.read(document), NO_EXTRAS)
    except Exception as error:  # no page stops a run
        result = extractor.failure(None, "")
        result.warn("error", f"This page met a fault in wrapper: {error!r}.")
        return result


def _failed(problem: str) -> ItemPage:
    return ItemPage("error", [{"code": "error", "field": None, "message": problem}])


def _path_of(address: Address) -> str:
    """A page may state its address with another host, and without its query."""
    return address.key.partition(address.host)[2].partition("?")[0].rstrip("/")


def _with_layout(model: Model, other: Model) -> Model:
    """A field that only the other layout has is a field of the wrapper too, with no place of its own."""
    names = {field.name for field in model.fields} | {records.name for records in model.records}
    labels = {key.label for key in model.keys}
    fields = [
        Field(one.name, many=one.many, is_pair=one.is_pair) for one in other.fields if one.name not in names
    ]
    lists = [Records(records.name, 0) for records in other.records if records.name not in names]
    keys = [replace(key, usual=False) for key in other.keys if key.label not in labels]
    return replace(
        model,
        fields=model.fields + fields,
        records=model.records + lists,
        keys=model.keys + keys,
        earlier=[*model.earlier, other],
    )
