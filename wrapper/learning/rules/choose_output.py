"""What an untaught wrapper returns of all that varies: the page's subject, and each value once."""

import re
from collections.abc import Collection, Sequence
from dataclasses import replace
from difflib import SequenceMatcher

from wrapper.extract.pairs import Pair
from wrapper.learning.rules.columns import Column, Table, with_alternatives_joined, without_copies
from wrapper.learning.rules.find_fields import NEAR_HEADING
from wrapper.learning.rules.name_fields import Namer
from wrapper.learning.rules.widen_lists import widen
from wrapper.learning.template.survey import Survey
from wrapper.model.template import TABLES, Node
from wrapper.page.items import HEADINGS, holder
from wrapper.page.labels import MAX_LABEL_CHARS, ends_in_colon, has_letter
from wrapper.page.parse import Element
from wrapper.page.spelling import letters
from wrapper.page.visible_text import is_hidden
from wrapper.values.split import MAX_VALUE_CHARS

# More than this is not looked through by anyone; `diff` shows the rest, and examples can teach it.
MAX_FIELDS = 30
# Of the fields that nothing names, so many are kept, or as many as make up a short list.
MAX_NAMELESS, FEW_FIELDS = 8, 20
MAX_SIDE_COLUMNS = 16  # of all the lists but the main one and the data tables
REGULAR = 0.8  # of the rows, or of the text
MINOR_META = re.compile(r"(?i)keywords|image:|=(?:width|height)\b")
COPYRIGHT = re.compile(r"(?i)^(?:copyright|©)|all rights reserved|版权所有")
SAME_START = 30  # letters
LISTING_SHARE = 0.3  # of the varying text; a list with this much is what the page is about
HEADING, NEAR, FAR, HEAD, ASIDE = range(5)  # how far a place is from what the page is about


def remoteness(survey: Survey, node: Node) -> int:
    node = survey.in_page(node)
    lineage = survey.lineage(node)
    if any(each is survey.heading for each in lineage):
        return HEADING
    if survey.is_in_head(node):
        return HEAD
    if any(map(survey.is_aside, lineage)):
        return ASIDE
    return NEAR if node.id < survey.core.id or survey.lies_in_core(node) else FAR


def _share_of_samples(survey: Survey, node: Node) -> float:
    return sum(map(bool, survey.items(node))) / len(survey.samples)


def _regular_columns(survey: Survey, table: Table) -> list[Column]:
    """Those that nearly every row has once. The sections of an article have at most a heading."""
    rows = sum(map(len, survey.items(table.node)))
    return [each for each in table.columns if REGULAR * rows <= len(each.flat) <= rows and not each.many]


def _is_data_table(survey: Survey, table: Table) -> bool:
    return survey.parents[table.node.id].tag in TABLES


def is_a_listing(survey: Survey, table: Table, body: int) -> bool:
    """Does all the prose stand in rows that each lead to another page?"""
    columns = _regular_columns(survey, table)
    return (
        any(each.id == body for each in survey.ancestors(table.node))
        and survey.mass[table.node.id] >= REGULAR * survey.mass[body]
        and not table.nested
        and len(columns) > 1
        and any(each.node.tag == "a" for each in columns)
    )


def leave_to_content(survey: Survey, page: Table, body: Sequence[int]) -> None:
    """An article's paragraphs and sections are no fields. Its named parts and its steady lists are."""
    inside = {node.id for each in body for node in survey.nodes[each].walk()}

    def has_records(table: Table) -> bool:
        is_regular = table.node.tag not in HEADINGS and len(_regular_columns(survey, table)) > 1
        return _share_of_samples(survey, table.node) > 0.5 and (table.node.tag in ("li", "tr") or is_regular)

    def stays(column: Column) -> bool:
        node = column.node
        if node.id in body or not all(column.values):
            return remoteness(survey, node) == HEADING
        named = any(each.marks for each in survey.lineage(node)[:2] if each.id not in body)
        is_short = max(map(len, column.flat)) <= MAX_VALUE_CHARS and not column.locator.attribute
        is_subheading = any(each.tag in HEADINGS for each in survey.lineage(node)[:2])
        return (
            remoteness(survey, node) == HEADING or column.many or ((named or is_short) and not is_subheading)
        )

    page.columns = [column for column in page.columns if column.node.id not in inside or stays(column)]
    page.nested = [table for table in page.nested if table.node.id not in inside or has_records(table)]


def choose_lists(survey: Survey, page: Table) -> None:
    """The main list comes first. A list of plain links beside it becomes a field of their texts."""

    def worth(table: Table) -> float:
        return (
            survey.mass[table.node.id]
            * _share_of_samples(survey, table.node)
            / (1 + remoteness(survey, table.node))
        )

    kept: list[Table] = []
    gathered: set[Element] = set()
    room = MAX_SIDE_COLUMNS
    for table in sorted(page.nested, key=worth, reverse=True):
        is_main = survey.mass[table.node.id] >= LISTING_SHARE * survey.mass[survey.body.id]
        is_table = _is_data_table(survey, table) and sum(map(bool, survey.items(table.node))) > 1
        if _lies_in(survey, table.node, gathered) or any(_is_copy(table, other) for other in kept):
            continue
        if not (is_main or is_table):
            is_near = remoteness(survey, table.node) <= NEAR and _share_of_samples(survey, table.node) > 0.5
            if _is_related(survey, table.node) or (kept and not is_near):
                continue
            texts = [each for each in table.columns if each.locator.attribute != "href"]
            if (
                len(texts) == 1
                and not table.nested
                and max(map(len, texts[0].flat)) <= MAX_LABEL_CHARS
                and kept
            ):
                page.columns.append(replace(texts[0], many=True))
                continue
            width = sum(len(each.columns) for each in table.walk())
            is_by_heading = (
                survey.heading is not None and 0 < table.node.id - survey.heading.id <= NEAR_HEADING
            )
            if kept and width > room and not is_by_heading:
                continue
            room -= width * bool(kept)
        kept.append(table)
        rows = widen(survey, table.node)
        table.nested = [
            inner for inner in table.nested if not _lies_in(survey, inner.node, rows, exactly=True)
        ]
        table.columns = [each for each in table.columns if not _is_of_inner_row(survey, each, table, rows)]
        gathered |= rows
    page.nested = kept
    page.columns = [each for each in page.columns if not _lies_in(survey, each.node, gathered)]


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


def _is_related(survey: Survey, node: Node) -> bool:
    return any(map(survey.is_related, survey.lineage(survey.in_page(node))))


def choose_fields(survey: Survey, page: Table, pairs: Sequence[list[list[Pair]]], body: int | None) -> None:
    """The limit takes the remotest and the least steady, and never the title."""
    labelled: list[set[str]] = [set() for _ in survey.samples]
    for pages in pairs:
        for known, own in zip(labelled, pages):
            known.update(letters("".join(pair.values)) for pair in own)
    columns = with_alternatives_joined(page.columns)
    title = next((each for each in columns if remoteness(survey, each.node) == HEADING), None)

    def belongs(column: Column) -> bool:
        if remoteness(survey, column.node) == HEADING:
            return column.locator.attribute in ("", "src")
        texts = [
            (letters("".join(values)), known) for values, known in zip(column.values, labelled) if values
        ]
        is_paired = all(len(text) > 2 and text in known for text, known in texts)
        is_steady = (
            2 * len(texts) >= len(column.values)
            or survey.is_unique(column.node)
            or max(map(len, column.flat)) > MAX_VALUE_CHARS
        )
        return is_steady and not (is_paired or _is_furniture(survey, column) or _repeats(column, title))

    def doubt(column: Column) -> float:
        missing = sum(not values for values in column.values) / len(column.values)
        distance = remoteness(survey, column.node)
        return distance and distance / 2 + 3 * missing + 0.5 * bool(column.locator.attribute)

    ranked = without_copies(sorted(filter(belongs, columns), key=doubt))
    ranked = [each for each in ranked if not (survey.is_in_head(each.node) and _is_said_before(each, ranked))]
    namer = Namer(survey, Table(page.node, ranked))
    names = {each: namer.best_name(each) for each in ranked}
    firsts = {name: each for each, name in reversed(names.items())}
    # Meta tags say the same in several vocabularies, and once is enough.
    ranked = [each for each in ranked if each.node.tag != "meta" or firsts[names[each]] is each]
    nameless = [each for each in ranked if remoteness(survey, each.node) and not names[each]]
    surplus = nameless[max(MAX_NAMELESS, FEW_FIELDS - len(ranked) + len(nameless)) :]
    if body:  # what stands far below an article, and has no name, is about other articles
        surplus += [each for each in nameless if each.node.id > body and remoteness(survey, each.node) >= FAR]
    kept = [each for each in ranked if each not in surplus][:MAX_FIELDS]
    page.columns = sorted(
        (each for each in columns if each in kept),
        key=lambda each: (remoteness(survey, each.node), each.node.id),
    )


def _is_said_before(column: Column, ranked: Sequence[Column]) -> bool:
    """Meta tags repeat each other, and the start of what the page shows."""

    def starts(each: Column) -> list[str]:
        return [letters(values[0])[:SAME_START] if values else "" for values in each.values]

    earlier = [
        each
        for each in ranked[: ranked.index(column)]
        if not each.locator.attribute or each.node.tag == "meta"
    ]
    is_text = column.flat and " " in column.flat[0] or not column.flat[0].isascii()
    return bool(is_text) and any(
        2 * sum(a == b != "" for a, b in zip(starts(column), starts(each))) > len(column.values)
        for each in earlier
    )


def _is_furniture(survey: Survey, column: Column) -> bool:
    """A link's address, a box of other pages, a label, a hidden text, or a counter in a link or heading."""
    node, attribute = column.node, column.locator.attribute
    if attribute == "href" or _is_related(survey, node):
        return True
    if all(ends_in_colon(value) or COPYRIGHT.search(value) for value in column.flat):
        return True
    if survey.is_in_head(node) or node.tag == "meta":
        return bool(MINOR_META.search(" ".join(node.marks)))
    if max(map(len, column.flat)) <= MAX_VALUE_CHARS and not attribute:
        first = survey.first_item(node)
        if first is not None and any(map(is_hidden, (holder(first), *holder(first).iterancestors()))):
            return not any("=" in mark for mark in node.marks)
    frames = {re.sub(r"\d[\d.,]*", "", value) for value in column.flat}
    is_counter = len(frames) == 1 and len(re.findall(r"[^\W\d_]+", min(frames))) > 1
    return is_counter and any(each.tag in HEADINGS | {"a"} for each in survey.lineage(node)[:3])


def _repeats(column: Column, title: Column | None) -> bool:
    """Is it only the title again, or a part of it, with constant words around it?"""
    if title is None or column.many or min(map(len, column.flat)) > MAX_VALUE_CHARS:
        return False
    pages = [
        (letters(own[0]), letters(theirs[0]))
        for own, theirs in zip(column.values, title.values)
        if own and theirs
    ]
    if column.node.tag == "title" and pages and all(theirs in own for own, theirs in pages):
        return True
    rests = set()
    for own, theirs in pages:
        shared = SequenceMatcher(
            None, own[:MAX_VALUE_CHARS], theirs[:MAX_VALUE_CHARS], autojunk=False
        ).find_longest_match()
        rests.add(
            re.sub(r"\d+", "", own[: shared.a] + own[shared.a + shared.size :]) if shared.size > 1 else own
        )
    has_words = all(any(map(has_letter, values)) for values in column.values if values)
    return (
        has_words
        and len({own for own, _ in pages}) > 1
        and len(rests) == 1
        and (any(rests) or all(a == b for a, b in pages))
    )
