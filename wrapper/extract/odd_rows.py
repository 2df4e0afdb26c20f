"""Reading a featured or sponsored row, which has a list's cells in markup of its own."""

from collections.abc import Iterable, Sequence

from wrapper.extract import evidence
from wrapper.extract.candidates import FieldLocator
from wrapper.extract.decide import decide
from wrapper.extract.locate import read_items
from wrapper.extract.reading import Candidate, RowReading
from wrapper.page.class_words import telling_words
from wrapper.page.items import HEADINGS, has_word
from wrapper.page.parse import Document
from wrapper.page.trees import Element
from wrapper.page.visible_text import NOT_READ, is_hidden
from wrapper.values.form import form_similarity, is_unlike

MAX_ELEMENTS = 60  # a larger block is a section of the page, not a row
MAX_TEXTS_A_CELL = 3  # it may have a badge and a summary more than the other rows
MIN_CELLS = 2
# What speaks for a part being a column's cell. A likeness in form adds up to 1.
SAME_WORD, SAME_KIND, SAME_ROLE, ENOUGH = 1.5, 1.0, 0.8, 1.4


def read_odd_row(row: Element, columns: Sequence[FieldLocator], document: Document) -> RowReading | None:
    """None unless it has a cell for every usual column of text."""
    usual = [
        each for each in columns if each.field.usual and each.places and not each.places[0].locator.attribute
    ]
    inside = list(row.iter())[: MAX_ELEMENTS + 1]
    texts = [
        each
        for each in inside
        if each.tag not in NOT_READ and has_word(each.text or "") and not is_hidden(each)
    ]
    if len(inside) > MAX_ELEMENTS or not MIN_CELLS <= len(usual) <= len(texts) <= MAX_TEXTS_A_CELL * len(
        usual
    ):
        return None
    offers = []
    for number, column in enumerate(each for each in columns if each.places and each.field.form):
        locator = column.places[0].locator
        for position, part in enumerate(inside if locator.attribute else texts):
            if found := read_items([part], locator, document):
                offers.append(
                    (_cell_score(column, part, row, found[0][0]), -number, -position, column, part, found)
                )
    cells: dict[str, Candidate] = {}
    taken = set()
    for score, _, _, column, part, found in sorted(offers, key=lambda offer: offer[:3], reverse=True):
        attribute = column.places[0].locator.attribute
        if score >= ENOUGH and column.field.name not in cells and (part, attribute) not in taken:
            cells[column.field.name] = Candidate(found, [evidence.LIKE_A_CELL], attribute)
            taken.add((part, attribute))
    if any(column.field.name not in cells for column in usual):
        return None
    names = (column.field.name for column in columns)
    return RowReading({name: decide([cells[name]] if name in cells else []) for name in names}, {}, row)


def _cell_score(column: FieldLocator, part: Element, row: Element, text: str) -> float:
    place, form = column.places[0], column.field.form
    if form is None or is_unlike(text, form):
        return 0
    around = [part, *part.iterancestors()]
    around = around[: around.index(row)]
    own_words = {word for node in place.lineage for mark in node.marks for word in telling_words(mark)}
    words = {word for each in around for word in telling_words(each.get("class", ""))}
    roles, own_roles = _roles(str(each.tag) for each in around), _roles(node.tag for node in place.lineage)
    return (
        form_similarity(text, form)
        + SAME_WORD * bool(words & own_words)
        + SAME_KIND * (form.kind not in ("", "words") or bool(place.locator.attribute))
        + SAME_ROLE * (len(roles & own_roles) - len(roles ^ own_roles) / 4)
    )


def _roles(tags: Iterable[str]) -> set[str]:
    return {"heading" if tag in HEADINGS else tag for tag in tags} & {"heading", "a", "time"}
