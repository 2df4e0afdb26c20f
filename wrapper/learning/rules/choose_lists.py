"""Which lists an untaught wrapper returns. The finder of lists says which is the main one, and what its rows
are.
"""

from collections.abc import Collection
from dataclasses import replace
from math import sqrt
from statistics import fmean

from wrapper.extract.locate import locate
from wrapper.learning.rules.columns import Column, Table, without_copies
from wrapper.learning.rules.widen_lists import as_main_list, found_at, widen
from wrapper.learning.template.survey import Survey
from wrapper.model.locators import heading_over
from wrapper.model.template import TABLES, Node
from wrapper.page.labels import MAX_LABEL_CHARS
from wrapper.page.trees import Element
from wrapper.page.visible_text import is_button
from wrapper.structure.row_proposals import kind_of
from wrapper.structure.rows import MIN_CELLS, SURELY_MAIN, group_headings
from wrapper.structure.subject import UNLIKELY

MAX_SIDE_COLUMNS = 16  # of all the lists but the main one and the data tables
REGULAR = 0.8  # of the rows, or of the text
MAIN_LIKELY = 0.3  # that a list is the main one
LISTING_SHARE = 0.5  # of a listing's varying text lies in its main list
SIDE_LIKELY = 0.5  # that any other list tells of the subject
UNFOUND = 0.02  # what a list is worth that the finder did not propose, so that its size still counts
SINGLE = 1.2  # rows of an inner list for each row that has it; so few are cells of the outer row


def choose_lists(survey: Survey, page: Table, has_pairs: bool) -> None:
    """The main list comes first. A list of plain links beside it becomes a field of their texts."""
    tables = [_without_groups(survey, each) for each in page.nested]
    found = {each: as_main_list(survey, each.node) for each in tables}

    def worth(table: Table) -> float:
        size = sqrt(survey.varying_text[table.node.id] * share_of_samples(survey, table.node))
        return (found[table] + UNFOUND) * survey.likelihood(table.node) * size

    kept: list[Table] = []
    tables = _first_containers(survey, tables)
    gathered: set[Element] = set()
    room = MAX_SIDE_COLUMNS
    for table in sorted(tables, key=worth, reverse=True):
        is_free = not kept and (not has_pairs or is_surely_a_listing(survey, table))
        is_main = is_free and (found[table] >= MAIN_LIKELY or survey.heading is None)
        is_table = is_data_table(survey, table) and sum(map(bool, survey.items(table.node))) >= min(
            2, len(survey.samples)
        )
        if _lies_in(survey, table.node, gathered) or any(_is_copy(table, other) for other in kept):
            continue
        if survey.likelihood(table.node) < (UNLIKELY * (not is_main) if is_main or is_table else SIDE_LIKELY):
            continue
        table.columns = [
            each for each in table.columns if not _is_control(survey, each.node)
        ] or table.columns
        if not ((is_main and found[table] >= MAIN_LIKELY) or is_table):
            texts = [each for each in table.columns if each.locator.attribute != "href"]
            width = sum(len(each.columns) for each in table.walk())
            if kept and (share_of_samples(survey, table.node) <= 0.5 or width > room):
                continue
            if len(texts) == 1 and not table.nested and max(map(len, texts[0].flat)) <= MAX_LABEL_CHARS:
                page.columns.append(replace(texts[0], many=True))
                continue
            room -= width * bool(kept)
        kept.append(table)
        gathered |= _complete(survey, table)
    page.nested = kept
    _drop_fields_of_lists(survey, page, gathered)


def _complete(survey: Survey, table: Table) -> set[Element]:
    """Gives the list its further rows and its groups' headings, and returns those rows."""
    rows = widen(survey, table.node)
    table.nested = [inner for inner in table.nested if not _lies_in(survey, inner.node, rows, exactly=True)]
    table.columns = [each for each in table.columns if not _is_of_inner_row(survey, each, table, rows)]
    _flatten(survey, table)
    table.columns = without_copies(table.columns)
    table.columns += [] if is_data_table(survey, table) else _heading_columns(survey, table)
    return rows


def _drop_fields_of_lists(survey: Survey, page: Table, gathered: set[Element]) -> None:
    headings = {
        text
        for table in page.nested
        for each in table.columns
        if each.node is table.node
        for text in each.flat
    }
    page.columns = [
        each
        for each in page.columns
        if not (_lies_in(survey, each.node, gathered) or headings.issuperset(each.flat))
    ]


def _first_containers(survey: Survey, tables: list[Table]) -> list[Table]:
    """Like places that the finder takes for one list are read from the first of them on."""
    first: dict[object, Table] = {}
    for each in sorted(tables, key=lambda each: each.node.id):
        lists = tuple(found_at(survey, each.node))
        is_part = all(lists) and all(survey.items(each.node)) and not is_data_table(survey, each)
        first.setdefault(
            (lists, each.node.tag, len(each.columns), *each.node.marks) if is_part else each, each
        )
    return [each for each in tables if each in first.values()]


def is_surely_a_listing(survey: Survey, table: Table) -> bool:
    """Such rows are neither pairs nor prose, though they may hold labels and sentences."""
    share = LISTING_SHARE * (len(survey.samples) > 1)  # on one page, the frame counts as varying too
    return (
        survey.varying_text[table.node.id] >= share * survey.varying_text[survey.body.id]
        and (
            len(table.columns) >= MIN_CELLS or any(each.locator.attribute == "href" for each in table.columns)
        )
        and as_main_list(survey, table.node) >= SURELY_MAIN
    )


def _without_groups(survey: Survey, table: Table) -> Table:
    """The list inside, if what repeats around it is only its groups."""
    if len([each for each in regular_columns(survey, table) if not each.locator.attribute]) > 2:
        return table
    inner = (_without_groups(survey, each) for each in table.nested)
    return max((table, *inner), key=lambda each: as_main_list(survey, each.node))


def _heading_columns(survey: Survey, table: Table) -> list[Column]:
    """A column for the heading of each level of groups."""
    pages = zip(survey.samples, found_at(survey, table.node))
    kinds = dict.fromkeys(
        kind_of(box) for sample, found in pages if found for box in group_headings(sample.outline, found)
    )
    locators = (heading_over(table.node.id, *kind) for kind in kinds)
    texts = {
        each: [[text for text, _ in locate(each, match.found, match.document)] for match in survey.matches]
        for each in locators
    }
    varying = [each for each, pages in texts.items() if any(len(set(own)) > 1 for own in pages)]
    return [
        Column(table.node, each, texts[each], name) for each, name in zip(varying, ("heading", "subheading"))
    ]


def _flatten(survey: Survey, table: Table) -> None:
    """An inner list stays one if several rows have several rows of it, with several texts each."""
    for inner in list(table.nested):
        counts = [
            count
            for match, rows in zip(survey.matches, survey.items(table.node))
            for row in rows[:MAX_SIDE_COLUMNS]
            if (count := len(match.inside(table.node, row).found.items.get(inner.node.id, ())))
        ]
        texts = [each for each in inner.columns if not each.locator.attribute]
        is_single = fmean(counts or [0]) <= SINGLE
        if is_single or (len(texts) < 2 and not inner.nested):
            table.nested.remove(inner)
            table.columns += [
                replace(each, many=not is_single)
                for each in (inner.columns if is_single else texts or inner.columns[:1])
            ]


def share_of_samples(survey: Survey, node: Node) -> float:
    return sum(map(bool, survey.items(node))) / len(survey.samples)


def regular_columns(survey: Survey, table: Table) -> list[Column]:
    """Those that nearly every row has once. The sections of an article have at most a heading."""
    rows = sum(map(len, survey.items(table.node)))
    return [each for each in table.columns if REGULAR * rows <= len(each.flat) <= rows and not each.many]


def is_data_table(survey: Survey, table: Table) -> bool:
    return survey.parents[table.node.id].tag in TABLES


def is_a_listing(survey: Survey, table: Table, body: int) -> bool:
    """Does all the prose stand in rows that each lead to another page?"""
    columns = regular_columns(survey, table)
    return (
        any(each.id == body for each in survey.ancestors(table.node))
        and survey.varying_text[table.node.id] >= REGULAR * survey.varying_text[body]
        and not table.nested
        and len(columns) > 1
        and any(each.node.tag == "a" for each in columns)
    )


def _lies_in(survey: Survey, node: Node, rows: Collection[Element], exactly: bool = False) -> bool:
    element = survey.element(node) if rows else None
    return element is not None and any(
        each in rows for each in (element, *(() if exactly else element.iterancestors()))
    )


def _is_of_inner_row(survey: Survey, column: Column, table: Table, rows: Collection[Element]) -> bool:
    """A reply's cells are no columns of the comment that it answers."""
    lineage = survey.lineage(column.node)
    return any(_lies_in(survey, node, rows, exactly=True) for node in lineage[: lineage.index(table.node)])


def _is_copy(table: Table, other: Table) -> bool:
    own, theirs = ({value for column in each.columns for value in column.flat} for each in (table, other))
    return len(own & theirs) >= REGULAR * len(own)


def _is_control(survey: Survey, node: Node) -> bool:
    return any(
        isinstance(item := survey.first_item(each), Element) and is_button(item)
        for each in survey.lineage(node)[:2]
    )
