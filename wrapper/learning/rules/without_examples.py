"""Learning with no labels: all the data that the samples show, the important first."""

from collections.abc import Iterable, Sequence

from wrapper.extract.pairs import Pair
from wrapper.learning.rules.choose_output import (
    HEADING,
    choose_fields,
    choose_lists,
    is_a_listing,
    leave_to_content,
    remoteness,
)
from wrapper.learning.rules.columns import Column, Table
from wrapper.learning.rules.find_content import find_body
from wrapper.learning.rules.find_fields import FieldFinder
from wrapper.learning.rules.find_json import align_json
from wrapper.learning.rules.find_pairs import find_pair_blocks, read_block
from wrapper.learning.rules.find_text_parts import NEARLY_ALL
from wrapper.learning.rules.json_rules import json_rules
from wrapper.learning.rules.name_fields import Namer
from wrapper.learning.rules.standard_fields import missed_fields
from wrapper.learning.samples import Sample, are_shells, own_chars
from wrapper.learning.template.merge_pages import induce
from wrapper.learning.template.prune import prune
from wrapper.learning.template.survey import Survey
from wrapper.model.rules import FORMAT, Field, Key, Model, Records
from wrapper.page.spelling import letters

SHOWN_SAMPLES, SHOWN_CHARS = 3, 60
JSON_OVER_SHOWN = 1.5  # times as much text; a copy of the shown values has a little more than they


def discover(samples: Sequence[Sample], name: str) -> tuple[Model, Survey]:
    survey = Survey(induce(samples), samples)
    blocks = find_pair_blocks(survey)
    pairs = [read_block(survey, block) for block in blocks]
    all_pairs = [pair for pages in pairs for page in pages for pair in page]
    page = FieldFinder(survey, all_pairs).page()
    body = find_body(survey)
    if body and any(is_a_listing(survey, table, body.rule.nodes[0]) for table in page.nested):
        body = None
    if body and body.is_long:
        leave_to_content(survey, page, body.rule.nodes)
    choose_lists(survey, page)
    choose_fields(survey, page, pairs, body.rule.nodes[0] if body and body.is_long else None)
    described = _describe(survey, page, name)
    for records in described.nested[:1]:
        records.usual = all(survey.items(survey.nodes[records.node]))
    if not (described.nested or body) and are_shells(samples):
        _add_json(samples, described)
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
    labelled = {letters("".join(pair.values)) for pair in all_pairs}
    for field, choice in list(missed_fields(survey, model, labelled)):
        field.samples = shown(" | ".join(values) for values in choice.values if values)
        _put_in(model, field)
    model.template = prune(
        survey, model.wanted_nodes(), prose=body.rule.nodes if body and body.is_long else ()
    )
    return model, survey


def _put_in(model: Model, field: Field) -> None:
    """It takes the place of what has its name, which was a part of it; else it follows the title."""
    model.records = [each for each in model.records if each.name != field.name]
    at = next((at for at, each in enumerate(model.fields) if each.name == field.name), None)
    model.fields[slice(1, 1) if at is None else slice(at, at + 1)] = [field]


def _add_json(samples: Sequence[Sample], page: Records) -> None:
    """Small pages that show their data often repeat it in JSON, which then adds nothing."""
    table = align_json([sample.document for sample in samples])
    if sum(map(len, set(table.texts()))) > JSON_OVER_SHOWN * sum(own_chars(samples)):
        known = {field.name: field.samples for field in page.columns}
        fields, lists = json_rules(table, known, shown)
        page.columns += (field for field in fields if field.samples not in known.values())
        page.nested += lists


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
        return all(column.values) or remoteness(survey, column.node) == HEADING
    return not column.many and len(column.flat) >= NEARLY_ALL * sum(map(len, survey.items(table.node)))


def _sample_values(column: Column, table: Table) -> list[str]:
    return column.flat if table.node.repeats else [" | ".join(values) for values in column.values if values]
