"""What a wrapper reads on some pages: a mark for each name, its values, and where they stand."""

from collections.abc import Sequence
from dataclasses import dataclass, field
from typing import Any

from wrapper.extraction.extractor import Extractor
from wrapper.extraction.reading import Reading, RowReading
from wrapper.extraction.to_result import result_of
from wrapper.learning.survey import Survey
from wrapper.model.rules import Field, Model, Records
from wrapper.model.template import Node
from wrapper.notebook import in_words
from wrapper.page.items import Item, Text, holder, pieces, spot
from wrapper.page.parse import Document, Element
from wrapper.page.visible_text import first_text, text_of
from wrapper.report.view import Placed

SHADES = 4
MAX_CELL_CHARS = 200


@dataclass
class Mark:
    name: str
    kind: str
    why: str
    values: list[str | None]  # by page
    states: list[str] = field(default_factory=list)  # by page, against a saved wrapper
    listed: bool = True  # it has a row in the table

    @property
    def shade(self) -> int:
        present = [value for value in self.values if value is not None]
        return (
            round(SHADES * (len(set(present)) - 1) / (len(present) - 1)) if len(present) > 1 else SHADES // 2
        )


class Marking:
    def __init__(self, model: Model, documents: Sequence[Document]) -> None:
        self.model = model
        extractor = Extractor(model)
        self.readings = [extractor.read(document) for document in documents]
        self.documents = [reading.document for reading in self.readings]  # in the wrapper's own parser's tree
        self.results = list(map(result_of, self.readings))
        self.marks: list[Mark] = []
        self._items: list[list[tuple[Item, int, str]]] = [[] for _ in documents]
        pages = [[reading.values] for reading in self.readings]
        for each in model.fields:
            self._add_field(each, each.name, pages)
        self._add_pairs()
        for records in model.records:
            self._add_list(records, "", pages)

    def placed(self, page: int) -> list[Placed]:
        shades = [mark.shade for mark in self.marks]
        return [Placed(item, number, kind, shades[number]) for item, number, kind in self._items[page]]

    def _add(self, mark: Mark, items: Sequence[Sequence[Item]]) -> int:
        self.marks.append(mark)
        for page, own in zip(self._items, items):
            page += [(item, len(self.marks) - 1, mark.kind) for item in own]
        return len(self.marks) - 1

    def _add_field(self, rule: Field, name: str, pages: Sequence[Sequence[RowReading]]) -> None:
        readings = [[row.fields[rule.name] for row in rows if rule.name in row.fields] for rows in pages]
        is_cut = any(locator.pattern and not locator.attribute for locator in rule.locators)
        items = [[item for reading in own for item in _items_of(reading, is_cut)] for own in readings]
        mark = Mark(
            name, "field", "", [_cell([text for each in own for text in each.values]) for own in readings]
        )
        source = next((f" (its {each.attribute})" for each in rule.locators[:1] if each.attribute), "")
        varies = f"It differs from {'row to row' if '.' in name else 'page to page'}{source}."
        shared = "The samples agree on it or only one has it, but its markup names it as data."
        mark.why = (
            "It was taught."
            if self.model.taught
            else varies
            if len({*mark.values} - {None}) > 1 or "." in name
            else shared
        )
        self._add(mark, items)

    def _add_pairs(self) -> None:
        known = (key.name or key.label for key in self.model.keys if not key.dropped)
        for key in dict.fromkeys([*known, *(key for reading in self.readings for key in reading.pairs)]):
            own = [reading.pairs.get(key, Reading()) for reading in self.readings]
            mark = Mark(key, "value", "It stands under a label.", [_cell(each.values) for each in own])
            number = self._add(mark, [_items_of(each, False) for each in own])
            for page, reading in zip(self._items, own):
                if reading.chosen and reading.chosen.label is not None:
                    page.append((_only(reading.chosen.label, key), number, "key"))

    def _add_list(self, records: Records, parent: str, pages: Sequence[Sequence[RowReading]]) -> None:
        name = parent + records.name
        inner = [
            [each for row in rows if records.name in row.lists for each in row.lists[records.name].rows]
            for rows in pages
        ]
        counts = [f"{len(rows)} row{'s' * (len(rows) != 1)}" if rows else None for rows in inner]
        items = [[row.item for row in rows if row.item is not None] for rows in inner]
        self._add(Mark(name, "record", "Its build repeats.", counts), items)
        for column in records.columns:
            self._add_field(column, f"{name}.{column.name}", inner)
        for nested in records.nested:
            self._add_list(nested, f"{name}.", inner)

    def add_template(self, survey: Survey) -> None:
        """What the samples show beyond the output: other varying text, optional parts, the main block."""
        order = [
            next(i for i, each in enumerate(survey.samples) if each.document.page is document.page)
            for document in self.documents
        ]
        taken = {
            spot(piece)
            for page in self._items
            for item, _, kind in page
            if kind != "record"
            for piece in pieces(item)
        }

        def add(node: Node, name: str, kind: str, why: str) -> None:
            items = [survey.items(node)[index] for index in order]
            self._add(
                Mark(name, kind, why, [_cell(survey.texts(node)[index]) for index in order], listed=False),
                items,
            )

        for number in self.model.content.nodes if self.model.content else ():
            add(survey.nodes[number], "content", "content", "The page's prose lies here.")
        for node in survey.body.walk():
            first, texts = (
                survey.first_item(node),
                survey.texts(node) if node.optional or not node.children else [],
            )
            if first is None or not any(texts):
                continue
            around = holder(first)
            if (
                not taken.isdisjoint([spot(next(pieces(first))), around, *around.iterancestors()])
                and not node.optional
            ):
                continue
            if (
                not node.children
                and len({tuple(each) for each in texts if each}) > 1
                and spot(next(pieces(first))) not in taken
            ):
                add(
                    node,
                    "not in the output",
                    "varies",
                    "It varies, but is navigation, a copy or too minor. An example can teach it.",
                )
            if node.optional and not all(texts) and not survey.in_list(node):
                add(node, "optional part", "optional", "Some samples lack it.")

    def add_changes(self) -> None:
        """Against a saved wrapper: what matched, moved, is missing or is new."""
        known = {key.name or key.label for key in self.model.keys}
        for page, result in enumerate(self.results):
            flagged = {each["field"]: each["code"] for each in result.warnings}
            for mark in self.marks:
                moved = "moved" in (
                    flagged.get(mark.name),
                    flagged.get(mark.name.rpartition(".")[0] or mark.name),
                )
                is_new = mark.kind == "value" and mark.name not in known
                state = "new" if is_new else "moved" if moved else "matched"
                mark.states.append(state if mark.values[page] is not None else "" if is_new else "missing")
            self._items[page] += [
                (item, number, self.marks[number].states[page])
                for item, number, _ in self._items[page]
                if self.marks[number].states[page] in ("moved", "new")
            ]
        unplaced = [
            [item for items in reading.match.unplaced.values() for item in items if first_text(item)]
            for reading in self.readings
        ]
        if any(unplaced):
            values = [_cell([text_of(item) for item in own]) for own in unplaced]
            states = ["new" * bool(own) for own in unplaced]
            self._add(
                Mark("unknown parts", "new", "The template has no place for it.", values, states), unplaced
            )


def _cell(value: Any) -> str | None:
    return in_words(value)[:MAX_CELL_CHARS] if value else None


def _only(item: Item, text: str) -> Item:
    """Of a loose text or a plain element, just these words."""
    if isinstance(item, Element) and not len(item) and _is_part(item.text or "", text):
        return Text(text, item, False)
    return Text(text, item.owner, item.is_tail) if isinstance(item, Text) and text in item.text else item


def _is_part(whole: str, part: str) -> bool:
    return part in whole and whole.strip(" :：\n\t") != part


def _items_of(reading: Reading, is_cut: bool) -> list[Item]:
    found = reading.chosen.found if reading.chosen else ()
    return [_only(item, text) if is_cut else item for text, item in found if item is not None]
