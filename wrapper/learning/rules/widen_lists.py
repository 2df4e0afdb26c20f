"""Finding the rows that the samples have away from a list's own place."""

from collections.abc import Collection, Sequence

from wrapper.extract.extractor import Extractor
from wrapper.extract.odd_rows import read_odd_row
from wrapper.learning.samples import Sample
from wrapper.learning.template.survey import Survey
from wrapper.match.gather_rows import RowPattern
from wrapper.model.rules import Model
from wrapper.model.template import Node
from wrapper.page.items import HEADINGS, Item
from wrapper.page.parse import Element
from wrapper.page.visible_text import text_of

MAX_REACH = 5  # levels; containers that meet higher up are different parts of the page


def widen(survey: Survey, row: Node, starts: Collection[Item] = ()) -> set[Element]:
    """Set the row's `reach` to take in the other containers of its list, and return their rows.

    `starts` are rows that are known to be the first of their list.
    """
    lineage = survey.lineage(row)
    if row.tag[0] == "#" or len(lineage) < 3:
        return set()
    pattern, gained = RowPattern(lineage), set[Element]()
    for level, outer in enumerate(lineage[1 : min(MAX_REACH + 1, len(lineage) - 1)], 1):
        pages = []
        for sample, blocks, items in zip(survey.samples, survey.items(outer), survey.items(row)):
            known = {item for item in items if isinstance(item, Element)}
            others = set(pattern.rows_in(blocks)) - known
            pages.append((known, pattern.in_order(sample.document.body, known, others) if others else []))
        others = {each for known, rows in pages for each in rows if each not in known}
        if others - gained:
            if _is_another_list(survey, row, pages) or any(
                each in starts for _, rows in pages for each in rows[1:]
            ):
                break
            row.reach, gained = level, others
    return gained


def _is_another_list(survey: Survey, row: Node, pages: Sequence[tuple[set[Element], list[Element]]]) -> bool:
    """Are the other rows copies, a side box, or under a heading of their own that every sample has?"""
    own = {node.id for node in survey.lineage(row)}
    headings = []
    for known, rows in pages:
        others = [each for each in rows if each not in known]
        if not (others and known):
            continue
        texts = set(map(text_of, known))
        places = {node for each in others for node in survey.lineage(survey.nearest_node(each)[1])}
        if 2 * sum(text_of(each) in texts for each in others) > len(others):
            return True
        if any(node.id not in own and survey.is_frame(node) for node in places):
            return True
        first = next(each for each in rows if each in known)
        headings.append((_heading_over(first, rows), _heading_over(others[-1], rows)))
    is_constant = len(headings) > 1 and len({theirs for _, theirs in headings}) == 1
    return is_constant and all(mine != theirs for mine, theirs in headings)


def _heading_over(row: Element, rows: Sequence[Element]) -> str:
    inside = {heading for each in rows for heading in each.iter(*HEADINGS)}
    heading = None
    for each in row.getroottree().iter(str(row.tag), *HEADINGS):
        if each is row:
            break
        heading = each if each.tag in HEADINGS and each not in inside else heading
    return "" if heading is None else text_of(heading)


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
                    )
        reader.records.odd_rows = sorted(number for number, are_rows in found.items() if all(are_rows))
        inside = {
            node.id for each in reader.records.odd_rows for node in extractor.matcher.nodes[each].walk()
        }
        model.fields = [each for each in model.fields if model.taught or each.locators[0].node not in inside]
