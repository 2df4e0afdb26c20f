"""The judge for fields that are asked for by name. A fitted model scores each field against each slot."""

from collections.abc import Mapping, Sequence
from statistics import fmean
from typing import NamedTuple

import numpy as np

from wrapper.judges.asked_features import asked_features
from wrapper.judges.by_profile import ProfileJudge
from wrapper.judges.nearness import Numbers
from wrapper.judges.network import Network
from wrapper.judges.untaught import judge_likely_lists
from wrapper.judges.verdict import Verdict
from wrapper.meaning.wanted import Wanted
from wrapper.slots.slot import Slot
from wrapper.structure.trees import stored

ANY_COLUMN = 0.001  # a slot that is less likely wanted is a glued block or a stray part, whatever its name
MAX_SLOTS = 300
POSSIBLE = 0.2  # a less likely slot is not taken, and its field stays empty
MIN_ANSWER_LIKELIHOOD = 0.3  # the same for a field that many pages of its kind lack
MIN_ACCEPTED = 0.6  # of a slot's values, which must be of the wanted type and within its limits
JUDGED_VALUES = 12
ROUNDS = 8  # of sharing out the slots, after which the shares hardly change


class FieldAnswer(NamedTuple):
    likelihood: float
    verdict: Verdict
    columns: "Mapping[str, FieldAnswer]" = {}  # of a list


def answers_for(wanted: Sequence[Wanted], verdicts: Sequence[Verdict]) -> dict[str, FieldAnswer]:
    """Return the best slot for each field and list that was found. The verdicts are of one table."""
    answers = _for_fields([field for field in wanted if not field.columns], verdicts)
    for rows in (field for field in wanted if field.columns):
        judge_likely_lists(verdicts)
        taken = {answer.verdict for answer in answers.values()}
        free = [verdict for verdict in verdicts if verdict.cells and verdict not in taken]
        lists = [FieldAnswer(1, verdict, _for_fields(rows.columns, verdict.cells)) for verdict in free]
        if found := [answer for answer in lists if answer.columns]:
            answers[rows.name] = max(found, key=_worth)
    return answers


def _worth(rows: FieldAnswer) -> float:
    """A list that users would not want by itself still counts half, since this one was asked for."""
    return (rows.verdict.likelihood + 1 / 2) * sum(column.likelihood for column in rows.columns.values())


def possible_answers(verdicts: Sequence[Verdict]) -> list[Verdict]:
    with_values = [verdict for verdict in verdicts if verdict.slot.values and not verdict.slot.rows]
    return [verdict for verdict in with_values if verdict.likelihood >= ANY_COLUMN][:MAX_SLOTS]


def may_be(field: Wanted, slot: Slot) -> bool:
    """Return whether the field's shape, type and limits allow the slot."""
    is_a_list = all(one.many and not one.pairs for one in (slot, *slot.copies))
    if is_a_list and not field.many:
        return False
    if field.type == "text" and not field.checks:
        return True
    return fmean(map(field.accepts, slot.values[:JUDGED_VALUES])) >= MIN_ACCEPTED


def _for_fields(fields: Sequence[Wanted], verdicts: Sequence[Verdict]) -> dict[str, FieldAnswer]:
    """The likeliest pairing is settled first. No later field gets the same values."""
    possible = possible_answers(verdicts)
    if not (fields and possible):
        return {}
    shares = _shares(_odds(fields, possible))
    answers: dict[str, FieldAnswer] = {}
    for row, column in zip(*np.unravel_index(np.argsort(-shares, axis=None, kind="stable"), shares.shape)):
        field, slot = fields[row], possible[column].slot
        if shares[row, column] < POSSIBLE / 4:  # its likelihood may be shared among a few copies
            break
        if field.name in answers or any(_is_same(slot, other.verdict.slot) for other in answers.values()):
            continue
        likelihood = float(shares[row] @ [_is_same(slot, other.slot) for other in possible])
        if likelihood >= (MIN_ANSWER_LIKELIHOOD if field.is_optional else POSSIBLE):
            answers[field.name] = FieldAnswer(likelihood, possible[column])
    return answers


def _odds(fields: Sequence[Wanted], verdicts: Sequence[Verdict]) -> Numbers:
    """Return a row for each field, with the odds of each slot against the field's being absent."""
    network, rows = Network(stored("asked")), []
    by_profile = None if verdicts[0].table.is_list else ProfileJudge(verdicts)
    for field, features in zip(fields, asked_features(fields, verdicts)):
        odds = np.exp(network.scores(features), dtype=float)
        if by_profile and field.profile:
            odds *= by_profile.factors(field)
        rows.append(np.where([may_be(field, verdict.slot) for verdict in verdicts], odds, 0))
    return np.array(rows)


def _shares(odds: Numbers) -> Numbers:
    """Return the likelihoods, given that a field has one slot at most, and a slot one field.

    This is belief propagation: each pairing is weighed against the others of its row and of its column.
    """
    vacancy = np.ones_like(odds)  # how likely no other field takes the slot
    for _ in range(ROUNDS):
        wishes = odds * vacancy
        claims = odds / (1 + wishes.sum(axis=1, keepdims=True) - wishes)
        vacancy = 1 / (1 + claims.sum(axis=0) - claims)
    wishes = odds * vacancy
    return np.asarray(wishes / (1 + wishes.sum(axis=1, keepdims=True)))


def _is_same(one: Slot, other: Slot) -> bool:
    """Return whether they have the same text on most of the units that both fill. Counts may by chance."""
    if one.is_labelled and other.is_labelled and one.label != other.label:
        return False
    both = [mine == theirs for mine, theirs in zip(one.spellings, other.spellings) if mine and theirs]
    return 2 * sum(both) > len(both)
