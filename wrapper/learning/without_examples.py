"""Learning with no labels: all the data that the samples show, the important first."""

from collections.abc import Iterable, Sequence

from wrapper.extraction.pairs import Pair
from wrapper.learning.find_content import find_body
from wrapper.learning.find_fields import (
    Column,
    FieldFinder,
    Table,
    with_alternatives_joined,
    without_copies,
)
from wrapper.learning.find_pairs import find_pair_blocks, read_block
from wrapper.learning.find_text_parts import NEARLY_ALL
from wrapper.learning.merge_pages import induce
from wrapper.learning.name_fields import Namer
from wrapper.learning.prune import prune
from wrapper.learning.samples import Sample
from wrapper.learning.survey import Survey
from wrapper.model.rules import FORMAT, Field, Key, Model, Records
from wrapper.model.template import TABLES, Node
from wrapper.page.items import HEADINGS
from wrapper.page.spelling import letters
from wrapper.page.split_values import MAX_VALUE_CHARS

# More than this is not looked through by anyone; `diff` shows the rest, and examples can teach it.
MAX_FIELDS = 40
MAX_COLUMNS = 60  # over all lists, though the main list is always whole
REGULAR = 0.8  # of the rows, or of the text
SHOWN_SAMPLES, SHOWN_CHARS = 3, 60


def discover(samples: Sequence[Sample], name: str) -> tuple[Model, Survey]:
    survey = Survey(induce(samples), samples)
    blocks = find_pair_blocks(survey)
    pairs = [read_block(survey, block) for block in blocks]
    all_pairs = [pair for pages in pairs for page in pages for pair in page]
    page = FieldFinder(survey, all_pairs).page()
    body = find_body(survey)
    if body and any(_is_a_listing(survey, table, body.rule.nodes[0]) for table in page.nested):
        body = None
    if body and body.is_long:
        _leave_to_content(survey, page, body.rule.nodes)
    page.columns = _best_fields(survey, with_alternatives_joined(page.columns), pairs)
    page.nested = _best_lists(survey, page.nested)
    described = _describe(survey, page, name)
    for records in described.nested[:1]:
        records.usual = all(survey.items(survey.nodes[records.node]))
    model = Model(
        format=FORMAT,
        name=name,
        sample_count=len(samples),
        parser=samples[0].document.parser,
        fields=described.columns,
        keys=_keys(pairs),
        pair_blocks=blocks,
        records=described.nested,
        content=body.rule if body else None,
        template=survey.template,
    )
    model.template = prune(
        survey, model.wanted_nodes(), prose=body.rule.nodes if body and body.is_long else ()
    )
    return model, survey


def shown(values: Iterable[str]) -> list[str]:
    short = dict.fromkeys(
        value if len(value) <= SHOWN_CHARS else value[: SHOWN_CHARS - 1] + "…" for value in values
    )
    return list(short)[:SHOWN_SAMPLES]


def _keys(blocks: Sequence[list[list[Pair]]]) -> list[Key]:
    values: dict[str, list[str]] = {}
    for pair in (pair for pages in blocks for pairs in pages for pair in pairs):
        values.setdefault(pair.key, []).append(" | ".join(pair.values))
    by_page = [{pair.key for pairs in page for pair in pairs} for page in zip(*blocks)]
    return [
        Key(label, usual=all(label in keys for keys in by_page), samples=shown(texts))
        for label, texts in values.items()
    ]


def _is_steady(survey: Survey, node: Node) -> bool:
    return 2 * sum(map(bool, survey.items(node))) > len(survey.samples)


def _regular_columns(survey: Survey, table: Table) -> list[Column]:
    """Those that nearly every row has once. The sections of an article have at most a heading."""
    rows = sum(map(len, survey.items(table.node)))
    return [each for each in table.columns if REGULAR * rows <= len(each.flat) <= rows and not each.many]


def _is_a_listing(survey: Survey, table: Table, body: int) -> bool:
    """Does all the prose stand in rows that each lead to another page?"""
    columns = _regular_columns(survey, table)
    return (
        any(each.id == body for each in survey.ancestors(table.node))
        and survey.mass[table.node.id] >= REGULAR * survey.mass[body]
        and not table.nested
        and len(columns) > 1
        and any(each.node.tag == "a" for each in columns)
    )


def _leave_to_content(survey: Survey, page: Table, body: Sequence[int]) -> None:
    """An article's paragraphs and sections are no fields. Its named parts and its steady lists are."""
    inside = {node.id for each in body for node in survey.nodes[each].walk()}

    def has_records(table: Table) -> bool:
        is_regular = table.node.tag not in HEADINGS and len(_regular_columns(survey, table)) > 1
        return _is_steady(survey, table.node) and (table.node.tag in ("li", "tr") or is_regular)

    def stays(column: Column) -> bool:
        node = column.node
        if node.id in body:
            return False
        named = any(each.marks for each in survey.lineage(node)[:2] if each.id not in body)
        is_short = max(map(len, column.flat)) <= MAX_VALUE_CHARS and not column.locator.attribute
        if not _is_steady(survey, node):
            return named and is_short
        return named or is_short or _remoteness(survey, node) == 0 or column.many

    page.columns = [column for column in page.columns if column.node.id not in inside or stays(column)]
    page.nested = [table for table in page.nested if table.node.id not in inside or has_records(table)]


def _remoteness(survey: Survey, node: Node) -> int:
    """0 for the heading; more, the farther a place is from what the page is about."""
    node = survey.in_page(node)
    lineage = survey.lineage(node)
    if any(each is survey.heading for each in lineage):
        return 0
    if lineage[-2].tag == "head":
        return 3
    if any(map(survey.is_aside, lineage)):
        return 4
    return 1 if node.id < survey.core.id or survey.lies_in_core(node) else 2


def _best_fields(survey: Survey, candidates: list[Column], pairs: Iterable[list[list[Pair]]]) -> list[Column]:
    def doubt(candidate: Column) -> float:
        missing = sum(not values for values in candidate.values) / len(candidate.values)
        remoteness = _remoteness(survey, candidate.node)
        is_link = candidate.locator.attribute == "href"
        return remoteness / 2 + 3 * missing + 1.5 * is_link + 0.5 * bool(candidate.locator.attribute)

    labelled: list[set[str]] = [set() for _ in survey.samples]
    for pages in pairs:
        for known, page in zip(labelled, pages):
            known.update(letters("".join(pair.values)) for pair in page)

    def is_labelled_elsewhere(candidate: Column) -> bool:
        texts = [
            (letters("".join(values)), known) for values, known in zip(candidate.values, labelled) if values
        ]
        return _remoteness(survey, candidate.node) > 0 and all(
            len(text) > 2 and text in known for text, known in texts
        )

    ranked = without_copies(
        sorted((each for each in candidates if not is_labelled_elsewhere(each)), key=doubt)
    )
    kept = set(ranked[:MAX_FIELDS])
    return sorted(
        (each for each in candidates if each in kept), key=lambda each: _remoteness(survey, each.node)
    )


def _best_lists(survey: Survey, tables: list[Table]) -> list[Table]:
    def worth(table: Table) -> float:
        pages = sum(map(bool, survey.items(table.node))) / len(survey.samples)
        return survey.mass[table.node.id] * pages / (1 + _remoteness(survey, table.node))

    kept: list[Table] = []
    room = MAX_COLUMNS
    for table in sorted(tables, key=worth, reverse=True):
        width = sum(len(each.columns) for each in table.walk())
        if (
            not kept
            or _is_data_table(survey, table)
            or (width <= room and sum(map(bool, survey.items(table.node))) > 1)
        ):
            kept.append(table)
            room -= width
    return kept


def _is_data_table(survey: Survey, table: Table) -> bool:
    """No limit costs a table that several samples have."""
    return survey.parents[table.node.id].tag in TABLES and sum(map(bool, survey.items(table.node))) > 1


def _describe(survey: Survey, table: Table, name: str) -> Records:
    namer = Namer(survey, table)
    columns = [
        Field(
            name,
            [column.locator, *column.others],
            many=column.many,
            usual=_is_usual(survey, column, table),
            samples=shown(_sample_values(column, table)),
        )
        for name, column in zip(namer.columns(table.columns), table.columns)
    ]
    nested = [_describe(survey, inner, namer.list_name(inner.node)) for inner in table.nested]
    return Records(name, table.node.id, columns, nested)


def _is_usual(survey: Survey, column: Column, table: Table) -> bool:
    if not table.node.repeats:
        return all(column.values) or _remoteness(survey, column.node) == 0
    return not column.many and len(column.flat) >= NEARLY_ALL * sum(map(len, survey.items(table.node)))


def _sample_values(column: Column, table: Table) -> list[str]:
    return column.flat if table.node.repeats else [" | ".join(values) for values in column.values if values]
