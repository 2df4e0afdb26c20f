"""Reading a featured or sponsored row, which has a list's cells in markup of its own."""

from collections.abc import Iterable, Iterator, Sequence
from itertools import islice, takewhile
from typing import NamedTuple

from wrapper.extract import evidence
from wrapper.extract.candidates import FieldSearch
from wrapper.extract.decide import ABSENT, decide
from wrapper.extract.locate import read_items
from wrapper.extract.reading import Candidate, Found, RowReading
from wrapper.page.class_words import telling_words
from wrapper.page.items import HEADINGS, has_word
from wrapper.page.parse import Document
from wrapper.page.trees import Element, self_and_ancestors
from wrapper.page.visible_text import NOT_READ, is_hidden
from wrapper.values.form import form_similarity, is_unlike

MAX_ELEMENTS = 60  # a larger block is a section of the page, not a row
MAX_TEXTS_A_CELL = 3  # it may have a badge and a summary more than the other rows
MIN_CELLS = 2
# What speaks for a part being a column's cell. A likeness in form adds up to 1.
SAME_WORD, SAME_KIND, SAME_ROLE, ENOUGH = 1.5, 1.0, 0.8, 1.4
OTHER_ROLE_SHARE = 0.25  # of SAME_ROLE, which is taken off for a role that only one of the two has


class _PossibleCell(NamedTuple):
    score: float
    name: str
    attribute: str
    part: Element
    found: list[Found]


def read_odd_row(row: Element, columns: Sequence[FieldSearch], document: Document) -> RowReading | None:
    """Return the row's cells, or None unless it has one for every usual column of text."""
    inside = list(islice(row.iter(), MAX_ELEMENTS + 1))
    if len(inside) > MAX_ELEMENTS:
        return None
    needed = {column.field.name for column in columns if _is_usual_text(column)}
    worded = list(filter(_shows_words, inside))
    if not MIN_CELLS <= len(needed) <= len(worded) <= MAX_TEXTS_A_CELL * len(needed):
        return None

    possible: list[_PossibleCell] = []
    for column in columns:
        if column.places and column.field.form:
            parts = inside if column.places[0].locator.attribute else worded
            possible += _possible_cells(column, parts, row, document)

    cells = dict.fromkeys((column.field.name for column in columns), ABSENT)
    filled, used = set(), set()
    for cell in sorted(possible, key=lambda cell: -cell.score):
        if cell.score >= ENOUGH and cell.name not in filled and (cell.part, cell.attribute) not in used:
            cells[cell.name] = decide([Candidate(cell.found, [evidence.LIKE_A_CELL], cell.attribute)])
            filled.add(cell.name)
            used.add((cell.part, cell.attribute))
    return RowReading(cells, {}, row) if needed <= filled else None


def _is_usual_text(column: FieldSearch) -> bool:
    return column.field.usual and bool(column.places) and not column.places[0].locator.attribute


def _shows_words(element: Element) -> bool:
    return element.tag not in NOT_READ and bool(has_word(element.text or "")) and not is_hidden(element)


def _possible_cells(
    column: FieldSearch, parts: Sequence[Element], row: Element, document: Document
) -> Iterator[_PossibleCell]:
    locator = column.places[0].locator
    for part in parts:
        if found := read_items([part], locator, document):
            score = _cell_score(column, part, row, found[0].text)
            yield _PossibleCell(score, column.field.name, locator.attribute, part, found)


def _cell_score(column: FieldSearch, part: Element, row: Element, text: str) -> float:
    place, form = column.places[0], column.field.form
    if form is None or is_unlike(text, form):
        return 0
    score = form_similarity(text, form)

    around = list(takewhile(lambda outer: outer is not row, self_and_ancestors(part)))
    words = {word for outer in around for word in telling_words(outer.get("class", ""))}
    usual_words = {word for node in place.lineage for mark in node.marks for word in telling_words(mark)}
    if words & usual_words:
        score += SAME_WORD
    if form.is_telling or place.locator.attribute:
        score += SAME_KIND

    roles = _roles(str(outer.tag) for outer in around)
    usual_roles = _roles(node.tag for node in place.lineage)
    return score + SAME_ROLE * (len(roles & usual_roles) - OTHER_ROLE_SHARE * len(roles ^ usual_roles))


def _roles(tags: Iterable[str]) -> set[str]:
    return {"heading" if tag in HEADINGS else tag for tag in tags} & {"heading", "a", "time"}
