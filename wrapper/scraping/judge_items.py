"""Choosing a scraped table's columns. Each judge sees the slots of the cards and of their pages together."""

from collections.abc import Mapping, Sequence
from typing import NamedTuple

from wrapper.crawling.addresses import address_of
from wrapper.errors import LearnError
from wrapper.extract.evidence import SURE_GUESS
from wrapper.judges.asked import FieldAnswer, answers_for
from wrapper.judges.namer import name_kept, name_of
from wrapper.judges.outside import Choose, choose_with, id_of
from wrapper.judges.twins import Items, settle_namesakes, twins_of_kept
from wrapper.judges.verdict import Verdict
from wrapper.meaning.wanted import Wanted
from wrapper.page.spelling import letters

URL = "url"  # the column that holds an item's address
MOST = 0.6  # of a slot's values, for it to be the items' addresses or other items' titles


class ColumnChoice(NamedTuple):
    """The verdicts say what is kept. This is what else a judge has to tell."""

    is_closed: bool = False  # the table has just the chosen columns
    names: Sequence[str] = ()  # in the order that was asked for, with those that were not found
    hidden: Sequence[str] = ()  # they are read only to tell rows and to check the items' pages
    doubts: Mapping[str, str] = {}


def judge_untaught(items: Items, addresses: Sequence[str], titles: Sequence[str]) -> dict[Verdict, Verdict]:
    """Keep and name each value once. Return the twins. The addresses' keys and titles are by card."""
    _leave_out_addresses(items, addresses)
    _leave_out_other_items(items, addresses, titles)
    renamed = [verdict for verdict in (*items.pages, *items.cards) if not verdict.slot.rule]
    twins = twins_of_kept(items)
    settle_namesakes(items, twins)
    for verdict in renamed:
        verdict.name = ""
    name_kept([verdict for verdict in renamed if not verdict.slot.rows], twins, [URL])
    _name_lists([*items.pages, *items.cards])
    return twins


def _name_lists(verdicts: Sequence[Verdict]) -> None:
    taken = {verdict.name.casefold() for verdict in verdicts}
    for verdict in (verdict for verdict in verdicts if verdict.is_kept and not verdict.name):
        verdict.name = name_of(verdict)
        while verdict.name.casefold() in taken:
            verdict.name += "_rows"
        taken.add(verdict.name.casefold())


def _leave_out(verdict: Verdict, matches: Sequence[bool]) -> None:
    if matches and sum(matches) >= MOST * len(matches):
        verdict.is_kept, verdict.likelihood = False, 0


def _key_of(text: str) -> str:
    return address_of(text.partition("#")[0]).key if text.startswith("http") else letters(text)


def _leave_out_addresses(items: Items, addresses: Sequence[str]) -> None:
    """The table has each item's address anyway."""
    for card in items.cards:
        _leave_out(
            card, [_key_of(text) == address for text, address in zip(card.slot.texts, addresses) if text]
        )
    for page in items.pages:
        texts = [(page.slot.texts[number], addresses[row]) for row, number in items.units]
        _leave_out(page, [_key_of(text) == key for text, key in texts if text])


def _leave_out_other_items(items: Items, addresses: Sequence[str], titles: Sequence[str]) -> None:
    """A page's value that is another card's title or address tells of a related or a neighbouring item."""
    listed = {*addresses, *map(letters, titles)} - {""}
    keys_of_item = {number: {addresses[row], letters(titles[row])} for row, number in items.units}
    for page in (page for page in items.pages if not page.slot.pairs):
        found = [(number, text) for number, values in enumerate(page.slot.found) for text, _ in values]
        _leave_out(
            page,
            [_key_of(text) in listed and _key_of(text) not in keys_of_item[number] for number, text in found],
        )
        for cell in (cell for cell in page.cells if cell.is_kept):
            _leave_out(page, [_key_of(text) in listed for text in cell.slot.values])


def judge_by_choice(
    choose: Choose, rows: Verdict, items: Items, twins: dict[Verdict, Verdict]
) -> ColumnChoice:
    """Let an outside judge choose. A value that the card and the page both show is offered once."""
    anchors = _anchors(items, twins)
    rows.cells = [card for card in items.cards if card not in twins.values()]
    names = list(choose_with(choose, [rows, *items.pages]).values())
    rows.cells, rows.is_kept = items.cards, True
    if twice := next((name for name in names if names.count(name) > 1), None):
        raise LearnError(f"The judge called two columns {twice!r}. Each needs a name of its own.")
    for page, card in twins.items():
        card.is_kept, card.name = page.is_kept, page.name
    return ColumnChoice(is_closed=True, hidden=_keep_anchors(anchors, names))


def judge_by_schema(wanted: Sequence[Wanted], items: Items, twins: dict[Verdict, Verdict]) -> ColumnChoice:
    """Give each field the likelier of its slots on the cards and on the pages, with that slot's twin."""
    anchors = _anchors(items, twins)
    on_cards = answers_for([field for field in wanted if not field.columns], items.cards)
    answers = [*on_cards.items(), *answers_for(wanted, items.pages).items()]
    for verdict in (*items.cards, *items.pages):
        verdict.is_kept = False
    found: dict[str, float] = {}
    for name, answer in sorted(answers, key=lambda entry: -entry[1].likelihood):
        if name not in found and not answer.verdict.is_kept:
            found[name] = answer.likelihood
            _keep_answer(name, answer, items)
    names = [field.name for field in wanted]
    doubts = {name: "may have been mistaken" for name in names if found.get(name, 1) < SURE_GUESS}
    doubts |= {name: "was not found" for name in names if name not in found}
    return ColumnChoice(True, names, _keep_anchors(anchors, names), doubts)


def _keep_answer(name: str, answer: FieldAnswer, items: Items) -> None:
    verdict = answer.verdict
    if verdict in items.cards:
        others = {page: items.agreeing(verdict, page) for page in items.pages if not page.is_kept}
    else:
        others = {card: items.agreeing(card, verdict) for card in items.cards if not card.is_kept}
    best = sorted(filter(others.get, others), key=lambda other: (-others[other], -other.likelihood))[:1]
    for side in (verdict, *best):
        side.is_kept, side.name = True, name
    for cell in verdict.cells:
        cell.is_kept = False
    for column, found in answer.columns.items():
        found.verdict.is_kept, found.verdict.name = True, column


def _anchors(items: Items, twins: dict[Verdict, Verdict]) -> list[Verdict]:
    """Return the card's title, or another text that most cards have, and its twin on the page."""
    texts = [card for card in items.cards if card.is_kept and card.slot.source == "text"]
    card = max(texts, key=lambda one: (one.name == "title", one.slot.filled, one.likelihood), default=None)
    return [card, *(page for page in twins if twins[page] is card)] if card else []


def _keep_anchors(anchors: Sequence[Verdict], names: Sequence[str]) -> list[str]:
    """Keep them though nobody asked for them, and return their name. Without one, a row may be lost."""
    if not anchors or any(anchor.is_kept for anchor in anchors):
        return []
    name = "title"
    while name in map(str.casefold, names):
        name = f"card_{name}"
    for anchor in anchors:
        anchor.is_kept, anchor.name = True, name
    return [name]


def choices_of(verdicts: Sequence[Verdict], owner: Verdict | None = None) -> dict[str, str]:
    """Return the kept verdicts' names by the ids of their offers."""
    choices: dict[str, str] = {}
    for verdict in (verdict for verdict in verdicts if verdict.is_kept):
        if verdict.slot.rows:
            choices |= choices_of(verdict.cells, verdict)
        else:
            choices[id_of(verdict, owner)] = verdict.name
    return choices
