"""The marks of one page: which of its parts belong to which of the panel's entries."""

from collections.abc import Iterator

from wrapper.extract.reading import Candidate
from wrapper.model.rules import Field
from wrapper.page.items import MARK, Item, Text, pieces
from wrapper.page.trees import Element
from wrapper.page.visible_text import text_of
from wrapper.report.gaps import gap_of
from wrapper.report.overlay import Mark
from wrapper.report.panel import Panel, PanelEntry, items_of

DRAWN_AS = {"column": "field", "pair": "value", "list": "record", "unknown": "new"}
DRAWN_STATES = ("moved", "new", "doubtful", "differs")


def marks_on(panel: Panel, page: int) -> Iterator[Mark]:
    """An entry's mark is its number. In a list, a cell also has that of its row, as in "7.0"."""
    for number, entry in enumerate(panel.entries):
        account, shade = entry.accounts[page], entry.shade
        for row, reading in enumerate(entry.readings[page]):
            names = f"{number} {number}.{row}" if entry.is_in_rows else str(number)
            if account.cells:
                state = account.cells[row].state if row in account.cells else ""
            else:
                state = account.state
            kinds = DRAWN_AS.get(entry.kind, entry.kind)
            if state in DRAWN_STATES:
                kinds += f" {state}"
            if reading.chosen:
                yield from (Mark(part, names, kinds, shade) for part in _parts(entry, reading.chosen))
                if reading.chosen.label is not None:
                    yield Mark(_only(reading.chosen.label, entry.path), names, "key", shade)
            elif reading.problems:  # what was not taken shows why the value is in doubt
                yield from (Mark(item, names, "doubtful") for item in items_of(reading.rival))
        yield from (
            Mark(item, str(number), DRAWN_AS.get(entry.kind, entry.kind), shade)
            for item in entry.copies.get(page, ())
        )
        yield from (Mark(item, str(number), "doubtful") for item in entry.unread.get(page, ()))
        for row in (row for row, cell in account.cells.items() if cell.state == "lost"):
            for item in items_of(panel.entries[entry.parent or 0].readings[page][row].chosen):
                is_whole = isinstance(item, Element) and item.tag != "tr"
                name = entry.path.rpartition(".")[2]
                yield Mark(
                    item,
                    f"{number} {number}.{row}",
                    "lost",
                    side="inside" if is_whole else "after",
                    caption=name,
                )
        if (
            account.state == "lost"
            and not panel.readings[page].is_mismatch
            and (gap := gap_of(entry, panel.readings[page]))
        ):
            yield Mark(gap.item, str(number), "lost", side=gap.side, caption=entry.path)


def _parts(entry: PanelEntry, chosen: Candidate) -> Iterator[Item]:
    """A field that is cut out of a longer text marks only its own words."""
    may_be_cut = isinstance(entry.rule, Field) and not chosen.attribute
    found = [(text, item) for text, item in chosen.found if item is not None]
    for item in dict.fromkeys(_only(item, text) if may_be_cut and text else item for text, item in found):
        yield from (piece for piece in pieces(item) if piece.tag != MARK or piece is item)


def _only(item: Item, text: str) -> Item:
    """Of an item's texts, just these words, if one of the texts has them whole."""
    if not isinstance(item, Text) and not _is_part(text_of(item), text):
        return item
    for piece in pieces(item):
        if isinstance(piece, Text) and text in piece.text:
            return Text(text, piece.owner, piece.is_tail)
        for inner in piece.iter() if isinstance(piece, Element) else ():
            if text == inner.text and not len(inner):
                return inner
            if text in (inner.text or ""):
                return Text(text, inner, False)
            if inner is not piece and text in (inner.tail or ""):
                return Text(text, inner, True)
    return item


def _is_part(whole: str, part: str) -> bool:
    return part in whole and whole.strip(" :：\n\t") != part
