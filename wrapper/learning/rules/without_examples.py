"""Learning with no labels: all the data that the samples show, the important first."""

from collections.abc import Sequence

from wrapper.learning.rules.choose_lists import choose_lists, is_a_listing
from wrapper.learning.rules.choose_output import (
    choose_fields,
    leave_to_content,
    leave_to_pairs,
    taken_from_pairs,
)
from wrapper.learning.rules.choose_pairs import chosen_blocks, keys_of, one_row_tables, pair_rules
from wrapper.learning.rules.columns import Column, Table
from wrapper.learning.rules.describe_values import shown
from wrapper.learning.rules.find_content import find_body
from wrapper.learning.rules.find_fields import FieldFinder
from wrapper.learning.rules.find_json import align_json
from wrapper.learning.rules.json_rules import json_rules
from wrapper.learning.rules.name_fields import Namer
from wrapper.learning.rules.spell_names import is_numbered
from wrapper.learning.rules.standard_fields import missed_fields
from wrapper.learning.samples import Sample, are_shells, own_chars
from wrapper.learning.template.merge_pages import induce
from wrapper.learning.template.prune import prune
from wrapper.learning.template.survey import Survey
from wrapper.model.locators import is_plain
from wrapper.model.rules import FORMAT, USUAL_SHARE, Field, Model, Records
from wrapper.page.spelling import letters
from wrapper.structure.pairs import pairs_under_header

MANY_PAIRS = 8  # a page with so many is no article, and its main text is also its description
FEW_ROWS = 0.15  # a column that fewer have is not worth a name that is only a number
JSON_OVER_SHOWN = 1.5  # times as much text; a copy of the shown values has a little more than they


def discover(samples: Sequence[Sample], name: str, with_fields: bool = True) -> tuple[Model, Survey]:
    """Without `with_fields`, it finds just the lists and pairs."""
    survey = Survey(induce(samples), samples, seeks_kind=with_fields)
    page = FieldFinder(survey).page()
    body = find_body(survey) if with_fields else None
    if body and any(is_a_listing(survey, table, body.rule.nodes[0]) for table in page.nested):
        body = None
    blocks = chosen_blocks(survey, taken_from_pairs(survey, page), body.rule.nodes if body else ())
    if body and body.is_long:
        is_description = min(sum(map(len, own)) for own in blocks) >= MANY_PAIRS
        leave_to_content(survey, page, body.rule.nodes, is_description)
    rules, pairs = pair_rules(survey, blocks), [[pair for block in own for pair in block] for own in blocks]
    for rule in one_row_tables(survey):
        rules.append(rule)
        for own, tables in zip(pairs, survey.items(survey.nodes[rule.node])):
            own += (pair for table in tables for pair in pairs_under_header(table))
    leave_to_pairs(survey, page, pairs)
    choose_lists(survey, page, with_fields and min(map(len, pairs)) >= MANY_PAIRS)
    page.columns *= with_fields
    choose_fields(survey, page, pairs)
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
        keys=keys_of(survey, pairs),
        pair_blocks=rules,
        records=described.nested,
        content=body.rule if body else None,
        template=survey.template,
    )
    labelled = {letters(pair.text) for own in pairs for pair in own}
    for field, choice in list(missed_fields(survey, model, labelled) if with_fields else ()):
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
        if not (table.node.repeats and is_numbered(name) and _adds_little(survey, column, table))
    ]
    nested = [_describe(survey, inner, namer.list_name(inner.node)) for inner in table.nested]
    return Records(name, table.node.id, columns, nested)


def _adds_little(survey: Survey, column: Column, table: Table) -> bool:
    """Do few rows have it, or does another column hold its text already?"""
    around = set(survey.ancestors(column.node))
    return len(column.flat) < FEW_ROWS * sum(map(len, survey.items(table.node))) or any(
        each.node in around and is_plain(each.locator) and not column.locator.attribute
        for each in table.columns
    )


def _is_usual(survey: Survey, column: Column, table: Table) -> bool:
    if not table.node.repeats:
        return all(column.values) or survey.is_in_heading(column.node)
    return not column.many and len(column.flat) >= USUAL_SHARE * sum(map(len, survey.items(table.node)))


def _sample_values(column: Column, table: Table) -> list[str]:
    return column.flat if table.node.repeats else [" | ".join(values) for values in column.values if values]
