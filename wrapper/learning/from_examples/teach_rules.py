"""From the examples on aligned pages to a rule for each field and list, with warnings where they disagree."""

from collections import defaultdict
from collections.abc import Collection, Sequence
from dataclasses import dataclass, field
from statistics import fmean

from wrapper.errors import LearnError
from wrapper.extract.result import Notice
from wrapper.learning.from_examples.cases import Case, agreement
from wrapper.learning.from_examples.choose import Chooser, LocatorChoice
from wrapper.learning.from_examples.options import Option
from wrapper.learning.from_examples.rows import possible_lists, row_cases
from wrapper.model.locators import (
    pick_of,
)
from wrapper.model.rules import USUAL_SHARE, Field, Records
from wrapper.model.template import Node
from wrapper.page.spelling import NEARLY_EQUAL, letters
from wrapper.slots.around import SlotsAround
from wrapper.slots.slot import SlotTable
from wrapper.slots.to_rules import shown
from wrapper.template.survey import Survey

SAY_WHERE = 'add an example, or say where with "$at"'
MAX_LISTS_TRIED = 8


@dataclass
class TaughtRules:
    """The rules for a page or a row."""

    fields: list[Field] = field(default_factory=list)
    lists: list[Records] = field(default_factory=list)
    scores: list[float] = field(default_factory=list)
    warnings: list[Notice] = field(default_factory=list)

    @property
    def score(self) -> float:
        return fmean(self.scores or [0])

    def add(self, other: "TaughtRules") -> None:
        self.fields += other.fields
        self.lists += other.lists
        self.scores += other.scores
        self.warnings += other.warnings

    def warn(self, code: str, name: str, message: str) -> None:
        self.warnings.append({"code": code, "field": name, "message": f"{name}: {message}"})


def teach_rules(
    survey: Survey,
    node: Node,
    cases: Sequence[Case],
    parent: str,
    names: Sequence[str],
    stale: Collection[str],
) -> TaughtRules:
    """The cases are the pages or the rows at `node`. The examples of `stale` names may be outvoted."""
    taught = TaughtRules()
    slots = SlotsAround(SlotTable(node, lambda: [case.unit for case in cases]))
    examples = [case.example for case in cases]
    lists = [name for name in names if any(name in example.rows for example in examples)]
    for name in lists:
        if any(example.values.get(name) for example in examples):
            raise LearnError(
                f"The examples contradict each other: {parent}{name} is rows on one page and text on another."
            )
    choosers = [
        Chooser(survey, cases, slots, name, many=any(name in example.lists for example in examples))
        for name in names
        if name not in lists
    ]
    for chooser in choosers:
        _forget_constants(chooser)
    choosers = [_outvoted(chooser) if chooser.name in stale else chooser for chooser in choosers]
    firsts = _told_apart(choosers)
    for chooser in choosers:
        choice = chooser.choose(firsts.get(chooser))
        taught.scores.append(choice.score)
        taught.fields.append(_as_field(chooser, choice))
        _report(taught, chooser, choice, parent + chooser.name, settled=chooser in firsts)
    for name in lists:
        _teach_list(survey, cases, taught, parent, name, name in stale)
    return taught


def _forget_constants(chooser: Chooser) -> None:
    """What reads the same on every page, while the examples differ, equals one of them by chance."""
    examples = {tuple(letters(value.text) for value in values) for values in chooser.wanted.values()}
    if len(examples) > 1:
        varying = [option for option in chooser.options if any(v != option.values[0] for v in option.values)]
        chooser.options = varying or chooser.options


def _outvoted(chooser: Chooser) -> Chooser:
    """Examples are dropped where the place that most agree on shows another value."""
    values = chooser.options[0].values if chooser.options else [[] for _ in chooser.cases]
    right = [at for at, wanted in chooser.wanted.items() if agreement(values[at], wanted) >= NEARLY_EQUAL]
    wrong = [at for at in chooser.wanted if values[at] and at not in right]
    if not wrong or len(right) < max(2, len(wrong)):
        return chooser
    for at in wrong:
        del chooser.cases[at].example.values[chooser.name]
    _forget_constants(
        again := Chooser(chooser.survey, chooser.cases, chooser.slots, chooser.name, chooser.many)
    )
    return again


def _told_apart(choosers: Sequence[Chooser]) -> dict[Chooser, Option]:
    """Fields with the same examples take the places that have them, in the order of the page."""
    alike: dict[object, list[Chooser]] = defaultdict(list)
    for chooser in choosers:
        alike[tuple((index, *values) for index, values in chooser.wanted.items())].append(chooser)
    firsts: dict[Chooser, Option] = {}
    for group in (group for group in alike.values() if len(group) > 1):
        taken: set[object] = set()
        for chooser in sorted(group, key=lambda chooser: len(chooser.equals())):
            if free := chooser.equals(taken):
                firsts[chooser] = min(
                    free, key=lambda option: (pick_of(option.locator) or 0, option.locator.node)
                )
                taken.add(chooser.location(firsts[chooser].locator))
    return firsts


def _as_field(chooser: Chooser, choice: LocatorChoice) -> Field:
    filled = [values for values in choice.values if values]
    return Field(
        chooser.name,
        choice.locators,
        many=chooser.many,
        joined=choice.joined,
        usual=len(filled) >= USUAL_SHARE * len(choice.values),
        samples=shown(" | ".join(values) for values in filled),
    )


def _report(taught: TaughtRules, chooser: Chooser, choice: LocatorChoice, name: str, settled: bool) -> None:
    if not any(chooser.wanted.values()):
        taught.warn("no-example", name, "no example has a value, so it will always be empty.")
        return
    wrong = [
        index
        for index, wanted in chooser.wanted.items()
        if agreement(choice.values[index], wanted) < NEARLY_EQUAL
    ]
    right = [chooser.cases[index].sample.name for index in chooser.wanted if index not in wrong]
    for index in wrong[:3]:
        got, wanted = choice.values[index], [value.text for value in chooser.wanted[index]]
        if wanted and chooser.many and list(map(letters, got[: len(wanted)])) == list(map(letters, wanted)):
            continue  # the start of a list stands for all of it
        rule = (
            f"the examples contradict each other. The rule that fits {right[0]}" if right else "the best rule"
        )
        page = chooser.cases[index].sample.name
        taught.warn(
            "contradiction",
            name,
            f"{rule} reads {brief(got)} on {page}, where the example is {brief(wanted)}.",
        )
    if wrong or settled:
        return
    for rival in chooser.equals()[1:]:
        for case, mine, theirs in zip(chooser.cases, choice.values, rival.values):
            differs = mine and theirs and list(map(letters, mine)) != list(map(letters, theirs))
            if differs or not chooser.unlabelled:
                doubt = (
                    f"on {case.sample.name} it could be {brief(mine)} or {brief(theirs)}"
                    if differs
                    else "the value stands in several places"
                )
                taught.warn(
                    "ambiguous",
                    name,
                    f"{doubt}. The first was taken; {SAY_WHERE}.",
                )
                return


def brief(values: Sequence[str]) -> str:
    return repr(shown([" | ".join(values)])[0]) if values else "nothing"


def _teach_list(
    survey: Survey, cases: Sequence[Case], taught: TaughtRules, parent: str, name: str, is_stale: bool
) -> None:
    examples = [row for case in cases for row in case.example.rows.get(name, [])]
    names = list(dict.fromkeys(key for row in examples for key in row.names))
    laid = [(records, *row_cases(survey, cases, records)) for records in possible_lists(survey, cases, name)]
    best: tuple[float, Records, TaughtRules] = 0, Records(name, 0), TaughtRules([Field(key) for key in names])
    for records, rows, placed in sorted(laid, key=lambda entry: -entry[2])[:MAX_LISTS_TRIED]:
        if placed > best[0]:
            stale = names if is_stale else ()
            inner = teach_rules(survey, survey.nodes[records.node], rows, f"{parent}{name}.", names, stale)
            if inner.score * placed > best[0]:
                best = inner.score * placed, records, inner
    score, records, inner = best
    records.columns, records.nested = inner.fields, inner.lists
    taught.lists.append(records)
    taught.scores.append(score)
    taught.warnings += inner.warnings
    if score < NEARLY_EQUAL and not inner.warnings:
        taught.warn("contradiction", parent + name, "no one list on the page holds all the example rows.")
