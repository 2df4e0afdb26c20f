"""Learning the wrappers of a listing and of its items' pages, from the first of each."""

from collections import Counter
from collections.abc import Sequence
from contextlib import suppress
from dataclasses import replace
from typing import NamedTuple

from wrapper.crawling.addresses import Address
from wrapper.errors import LearnError
from wrapper.extract.page_kind import is_a_notice
from wrapper.judges.outside import Choose
from wrapper.judges.twins import MIN_TELLING_CHARS, Items
from wrapper.judges.verdict import Verdict
from wrapper.learning.draw_samples import most_varied
from wrapper.learning.from_guesses import set_rules
from wrapper.learning.learner import describe_rules, of_one_template, with_one_parser
from wrapper.learning.provenance import step_of
from wrapper.learning.without_examples import Judged, judge_replies, judge_samples, model_of
from wrapper.meaning.wanted import Wanted
from wrapper.model.rules import Model
from wrapper.page.labels import MAX_LABEL_CHARS
from wrapper.page.parse import Document
from wrapper.page.spelling import letters
from wrapper.page.visible_text import text_of
from wrapper.scraping.item_links import LinkedRow, link_column, linked_data, linked_row
from wrapper.scraping.item_pages import ItemPages, has_title, headlines_of
from wrapper.scraping.judge_items import (
    ColumnChoice,
    choices_of,
    judge_by_choice,
    judge_by_schema,
    judge_untaught,
)
from wrapper.slots.overlap import SAME_START
from wrapper.structure.outline import outline_of
from wrapper.structure.rows import find_lists
from wrapper.structure.stated_counts import says_no_results
from wrapper.template.page_build import structure_of
from wrapper.template.samples import Sample
from wrapper.template.sort_samples import distinct

FIRST_PAGES = 40  # of items, among which the samples are chosen
SAMPLES = 10
GIVE_A_LISTING = (
    "Give the address of a page that lists the items, such as a category or a search. "
    "To read this page itself, use `wrapper read`."
)


class Asked(NamedTuple):
    """Who judges the slots. With neither, the untaught judge does."""

    wanted: Sequence[Wanted] = ()
    choose: Choose | None = None


class Wrappers(NamedTuple):
    listing: Model
    detail: Model | None
    choice: ColumnChoice
    needs_no_details: bool  # the items have no pages, or the judge wanted nothing from them


def learn_wrappers(documents: Sequence[Document], pages: ItemPages, room: int, asked: Asked) -> Wrappers:
    """`room` is the number of items' pages that may be fetched."""
    listing, rows = _judged_listing(documents)
    assert rows.slot.rows
    units = rows.slot.rows.units
    if rows.slot.rule:
        cards = [linked_data(unit.scope.data, unit.sample.document) for unit in units]
    else:
        cards = [linked_row(unit.item, unit.sample.document) for unit in units]
    addresses = list(map(link_column(cards).address_in, cards))
    detail, items = None, Items(rows.cells, [], [])
    in_order = sorted(range(len(units)), key=lambda row: units[row].sample.position)
    linked = {}
    for row in in_order:
        address = addresses[row]
        if address and pages.is_a_page(address):
            linked[row] = address
    if samples := _item_samples(cards, linked, pages, min(room, FIRST_PAGES)):
        with suppress(LearnError):  # the rows then say that their pages were not read
            detail = judge_samples(of_one_template(samples, []))
            both = [(unit.sample.position, number) for number, unit in enumerate(detail.table.units)]
            items = Items(rows.cells, detail.verdicts, both)
    keys = [address.key if address else "" for address in addresses]
    twins = judge_untaught(items, keys, [card.title for card in cards])
    choice = ColumnChoice()
    if asked.wanted:
        choice = judge_by_schema(asked.wanted, items, twins)
    elif asked.choose:
        choice = judge_by_choice(asked.choose, rows, items, twins)
    if not any(cell.is_kept for cell in rows.cells):  # its cards are bare links
        rows.cells[0].is_kept, rows.cells[0].name = True, "link"
        choice = choice._replace(hidden=[*choice.hidden, "link"])
    wants_pages = any(verdict.is_kept for verdict in items.pages)
    wrappers = Wrappers(
        _model_of(listing._replace(verdicts=[rows]), "listing", choice),
        _model_of(detail, "detail", choice) if detail and wants_pages else None,
        choice,
        needs_no_details=pages.are_files(linked.values()) or (detail is not None and not wants_pages),
    )
    _set_schema(wrappers, asked.wanted)
    return wrappers


def _judged_listing(documents: Sequence[Document]) -> tuple[Judged, Verdict]:
    """Return the judged pages and their main list. They may show it only if the first is taken alone."""
    has_a_list = bool(find_lists(outline_of(documents[0])))
    for count in dict.fromkeys((len(documents), 1)):
        samples = [Sample(page.url or "", number, page) for number, page in enumerate(documents[:count])]
        with suppress(LearnError):
            if documents[0].reply is None:
                samples = of_one_template(with_one_parser(samples), [])
                judgement = judge_samples(samples, needs_a_list=has_a_list)
            else:
                judgement = judge_replies(samples)
            lists = [verdict for verdict in judgement.verdicts if verdict.slot.rows]
            if rows := next((verdict for verdict in lists if verdict.is_kept), None):
                return judgement, rows
    raise no_list_on(documents[0])


class NoListing(LearnError):
    """A page has no list, and nothing on it says why. It may link to pages that have one."""


def no_list_on(document: Document) -> LearnError:
    """Return the error for a page that shows no list, with the likeliest cause."""
    start = f"{document.url} shows no list"
    if cause := _cause_of_no_list(document):
        return LearnError(start + cause)
    return NoListing(f"{start}. {GIVE_A_LISTING}")


def _cause_of_no_list(document: Document) -> str:
    if document.reply is not None:
        return ": its JSON has no array of objects. Give an address whose reply lists the items."
    if document.body.xpath(".//input[@type='password']") and is_a_notice(document):
        return ", but asks for a log-in. Give a valid session with --cookies or --header."
    if says_no_results(outline_of(document)):
        return ", and says that there are no results. Give a search or a category that has some."
    if is_a_notice(document):
        return ", but an error or log-in page. Check the address in a browser."
    if _is_a_shell(document):
        return ", and looks like a shell that a script fills in. Add --render, and perhaps --wait-for."
    return ""


def _is_a_shell(document: Document) -> bool:
    """Its frame may be in the HTML, around an empty element that the list is put into."""
    places = document.body.xpath(".//*[self::div or self::main or self::ul or self::tbody][@id][not(*)]")
    is_empty = any(len((place.text or "").strip()) < MAX_LABEL_CHARS for place in places)
    return "<script" in document.html and (is_empty or not text_of(document.body))


def _item_samples(
    cards: Sequence[LinkedRow], addresses: dict[int, Address], pages: ItemPages, count: int
) -> list[Sample]:
    """Return varied pages that are their cards' own, each with the number of its card as its position."""
    first: dict[Address, int] = {}
    for row, address in addresses.items():
        if len(first) < count:
            first.setdefault(address, row)
    pages.fetch(first)
    documents = {row: document for address, row in first.items() if (document := pages.document(address))}
    headed = {row: page for row, page in documents.items() if has_title(headlines_of(page), cards[row].title)}
    if len(headed) < 2:  # the site does not head its pages with the cards' titles
        counts = Counter(text for card in cards for text in set(card.texts))
        headed = {row: page for row, page in documents.items() if _shows_its_card(page, cards[row], counts)}
    rows = most_varied({row: structure_of(page) for row, page in headed.items()}, SAMPLES)
    samples = with_one_parser([Sample(headed[row].url or "", row, headed[row]) for row in rows])
    are_copies = len(samples) > 1 and len(distinct(samples)) == 1
    return [] if are_copies else samples


def _shows_its_card(document: Document, card: LinkedRow, counts: Counter[str]) -> bool:
    """Return whether a page has one of the texts that no other card has, and is no notice."""
    telling = [text for text in card.texts if counts[text] == 1 or text == card.title]
    shown = letters(f"{document.head_text} {outline_of(document).whole_text}")
    starts = (letters(text)[:SAME_START] for text in telling if len(letters(text)) >= MIN_TELLING_CHARS)
    is_bare = len(card.texts) == 1 and not card.title  # a sitemap gives nothing but the address
    return not is_a_notice(document) and (is_bare or any(start in shown for start in starts))


def _model_of(judgement: Judged, name: str, choice: ColumnChoice) -> Model:
    model = model_of(judgement, name, choices_of(judgement.verdicts) if choice.is_closed else {})
    describe_rules(model, judgement.survey.samples)
    model.steps = [step_of(judgement.survey.samples)]
    return model


def _set_schema(wrappers: Wrappers, wanted: Sequence[Wanted]) -> None:
    """Give the wrappers the schema's types and limits. A required field need be on only one side."""
    rows = wrappers.listing.records[0]
    on_cards = {column.name for column in rows.columns}
    set_rules(wrappers.listing, [Wanted(rows.name, columns=list(wanted))])
    if wrappers.detail:
        set_rules(
            wrappers.detail,
            [replace(one, required=one.required and one.name not in on_cards) for one in wanted],
        )
