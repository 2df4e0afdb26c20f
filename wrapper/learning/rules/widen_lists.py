"""Finding the rows that the samples have away from a list's own place."""

from collections.abc import Collection, Sequence
from statistics import fmean

from wrapper.extract.extractor import Extractor
from wrapper.extract.odd_rows import read_odd_row
from wrapper.learning.samples import Sample
from wrapper.learning.template.survey import Survey
from wrapper.match.gather_rows import RowPattern, path_of
from wrapper.model.rules import Model
from wrapper.model.template import Node
from wrapper.page.items import TRANSPARENT
from wrapper.page.trees import Element
from wrapper.structure.row_proposals import Rows
from wrapper.structure.rows import is_about_other_pages, list_with


def as_main_list(survey: Survey, row: Node) -> float:
    """How likely the rows at this place are those of the main list."""
    return fmean(each.likelihood if each else 0 for each in found_at(survey, row))


def found_at(survey: Survey, row: Node) -> list[Rows | None]:
    """On each sample, the list that the finder sees in the rows at this place."""
    return [list_with(sample.outline, items) for sample, items in zip(survey.samples, survey.items(row))]


def widen(survey: Survey, row: Node, left_out: Collection[Element] = ()) -> set[Element]:
    """Set the `reach` that takes in the further containers of a list, and return what it gains.

    It ends below the first block that holds something `left_out`.
    """
    lineage = survey.lineage(row)[row.tag[0] == "#" :]
    if len(lineage) < 3 or lineage[0].tag[0] == "#":
        return set()
    pattern, others = RowPattern(lineage), set[Element]()
    for found, known in zip(found_at(survey, row), survey.items(lineage[0])):
        boxes = (each.parent if row.tag[0] == "#" else each.box for each in (found.rows if found else ()))
        elements = {_with_tag(box.element, lineage[0].tag) for box in boxes} - set(known)
        others.update(each for each in elements if each is not None and pattern.fits(each))
    gained: set[Element] = set()
    for level, outer in enumerate(lineage[1:-1] if others else (), 1):
        inside = set(pattern.rows_in(item for items in survey.items(outer) for item in items))
        if not inside.isdisjoint(left_out):
            break
        if inside & others > gained:
            lineage[0].reach, gained = level, inside & others
    return gained


def _with_tag(element: Element, tag: str) -> Element | None:
    """The element itself, or the table around a <tbody>."""
    return element if element.tag == tag else element.getparent() if element.tag in TRANSPARENT else None


def note_other_lists(model: Model, samples: Sequence[Sample]) -> None:
    """Note where the samples have rows like a list's that are not of it. On a new page, any others may be."""
    extractor = Extractor(model)
    for reader in (each for each in extractor.lists if each.pattern and each.is_expected):
        paths, is_related = set[str](), False
        for sample in samples:
            rows = [
                row.item
                for row in reader.read([extractor.match(sample.document)]).rows
                if row.item is not None
            ]
            paths.update(map(path_of, reader.like_rows(sample.document, rows)))
            is_related = is_related or (bool(rows) and is_about_other_pages(rows[0]))
        reader.records.elsewhere, reader.records.is_own = sorted(paths), not is_related


def find_odd_rows(model: Model, samples: Sequence[Sample]) -> None:
    """Note the places beside each list that always hold one of its rows in other markup."""
    extractor = Extractor(model)
    matches = [extractor.match(sample.document) for sample in samples]
    for reader in (reader for reader in extractor.lists if not reader.table and reader.is_expected):
        beside = {
            child.id
            for node in reader.lineage[1:3]
            for child in node.children
            if child.varies and not child.repeats
        }
        beside -= {node.id for node in reader.lineage}
        found: dict[int, list[bool]] = {}
        for match in matches:
            entered = [
                (match.matcher.nodes[n], item) for n in beside for item in match.found.items.get(n, ())
            ]
            for node, item in (*match.passed, *entered):
                if node.id in beside and isinstance(item, Element) and not reader.lineage[0].reach:
                    found.setdefault(node.id, []).append(
                        bool(read_odd_row(item, reader.columns, match.document))
                        and (model.taught or not _holds_the_title(item, match.document.body))
                    )
        reader.records.odd_rows = sorted(number for number, are_rows in found.items() if all(are_rows))
        inside = {
            node.id for each in reader.records.odd_rows for node in extractor.matcher.nodes[each].walk()
        }
        model.fields = [each for each in model.fields if model.taught or each.locators[0].node not in inside]


def _holds_the_title(block: Element, body: Element) -> bool:
    """The head of an article has a title, a picture and a date too, but is no row."""
    return len(headings := body.findall(".//h1")) == 1 and block in headings[0].iterancestors()
