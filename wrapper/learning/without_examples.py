"""Learning with no examples: propose the slots, let a judge choose among them, and write the rules."""

from collections.abc import Collection, Sequence
from typing import NamedTuple

from msgspec.structs import replace

from wrapper.judges.namer import name_kept
from wrapper.judges.outside import Choose, choose_with
from wrapper.judges.shown import keep_known
from wrapper.judges.untaught import in_reading_order, json_verdicts, judged, kept_whole
from wrapper.judges.verdict import Verdict
from wrapper.model.rules import FORMAT, Model, Records
from wrapper.slots.json_rules import reply_slot
from wrapper.slots.propose import page_table
from wrapper.slots.slot import Slot, SlotTable
from wrapper.slots.to_rules import field_of, keys_of, pair_blocks
from wrapper.template.merge_pages import induce
from wrapper.template.prune import prune
from wrapper.template.samples import Sample
from wrapper.template.survey import Survey


class Discovery(NamedTuple):
    model: Model
    survey: Survey
    left_out: list[Slot]  # the page's slots that were not kept, and the copies of all


class Judged(NamedTuple):
    """Some samples, with a verdict for each of their slots."""

    survey: Survey
    table: SlotTable
    verdicts: list[Verdict]


def judge_samples(
    samples: Sequence[Sample], known: Collection[str] = (), needs_a_list: bool = False
) -> Judged:
    return judge_survey(Survey(induce(samples), samples), known, needs_a_list)


def judge_survey(survey: Survey, known: Collection[str] = (), needs_a_list: bool = False) -> Judged:
    """`known` are values that an earlier wrapper read. Their slots are kept, whatever the judge says."""
    table = page_table(survey)
    verdicts = judged(table, needs_a_list)
    keep_known(verdicts, known)
    name_kept(verdicts)
    return Judged(survey, table, verdicts + json_verdicts(table, verdicts))


def judge_replies(samples: Sequence[Sample]) -> Judged:
    """Return the main array of an API's replies as their one list, if they have one."""
    survey = Survey(induce(samples), samples)
    table = page_table(survey)
    slot = reply_slot(table)
    return Judged(survey, table, [kept_whole(table, slot)] if slot else [])


def discover(
    samples: Sequence[Sample], name: str, choose: Choose | None = None, known: Collection[str] = ()
) -> Discovery:
    judgement = judge_samples(samples, known)
    verdicts = judgement.verdicts
    model = model_of(judgement, name, {} if choose is None else choose_with(choose, verdicts))
    left_out = [verdict.slot for verdict in verdicts if not verdict.is_kept]
    left_out += (copy for verdict in verdicts for copy in verdict.slot.copies)
    return Discovery(model, judgement.survey, left_out)


def model_of(judgement: Judged, name: str, choices: dict[str, str]) -> Model:
    """Return the model that reads the kept slots. With `choices`, it takes in no new label."""
    survey, table, verdicts = judgement
    model = Model(
        format=FORMAT,
        name=name,
        sample_count=len(survey.samples),
        parser=survey.samples[0].document.parser,
        choices=choices,
        template=survey.template,
    )
    _add_values(model, survey, table, in_reading_order(table, verdicts))
    _add_lists(model, survey, verdicts)
    model.template = prune(survey, model.wanted_nodes(), prose=model.content.nodes if model.content else ())
    return model


def _add_values(model: Model, survey: Survey, table: SlotTable, kept: Sequence[Verdict]) -> None:
    pairs = {verdict.slot: verdict.name for verdict in kept if verdict.slot.pairs}
    others = [verdict for verdict in kept if not (verdict.slot.pairs or verdict.slot.rows)]
    model.keys = keys_of(survey, pairs)
    headings = {verdict.words.heading for verdict in kept if verdict.slot.rows} - {""}
    model.pair_blocks = pair_blocks(survey, list(pairs), [verdict.slot for verdict in others], headings)
    for verdict in others:
        if verdict.slot.content and verdict.name == "content":
            model.content = verdict.slot.content
        else:
            field = field_of(table, verdict.slot, verdict.name)
            field.is_pair = verdict.slot.is_labelled and (
                verdict.name == verdict.slot.label or bool(model.choices)
            )
            model.fields.append(field)


def _add_lists(model: Model, survey: Survey, verdicts: Sequence[Verdict]) -> None:
    for verdict in (verdict for verdict in verdicts if verdict.is_kept):
        if not (rows := verdict.slot.rows):
            continue
        columns = [field_of(rows, cell.slot, cell.name) for cell in in_reading_order(rows, verdict.cells)]
        if isinstance(in_json := verdict.slot.rule, Records):
            nested = [] if model.choices else in_json.nested  # they were not offered
            model.records.append(replace(in_json, name=verdict.name, columns=columns, nested=nested))
        else:
            is_usual = not model.records and verdict.slot.filled == 1
            model.records.append(Records(verdict.name, rows.node.id, columns, usual=is_usual))
