"""The untaught judge. Fitted models say how likely users want each slot; each thing is then kept once."""

import re
from collections import defaultdict
from collections.abc import Sequence
from math import inf, isnan
from typing import NamedTuple

from wrapper.judges.rivals import rival_features
from wrapper.judges.standard_names import cues_of
from wrapper.judges.verdict import NEAR_SUBJECT, SURELY_WANTED, WANTED, Verdict, needed
from wrapper.judges.wholes import prefer_wholes
from wrapper.page.items import holder
from wrapper.slots.describe import Features, describe, value_features
from wrapper.slots.json_rules import json_slots
from wrapper.slots.overlap import Taken
from wrapper.slots.propose import propose_cells
from wrapper.slots.slot import Slot, SlotTable
from wrapper.slots.words import Words, words_around
from wrapper.structure.cues import words_of
from wrapper.structure.sections import OTHER_PAGES
from wrapper.structure.trees import UNKNOWN, fitted, stored
from wrapper.template.sort_samples import are_shells

BY_WORDS = "by_words"  # the feature that the model of words gives
VALUE_CHARS = 40
HOPELESS = 0.02  # a less likely slot is not kept even where nothing is likelier
POSSIBLE_LIST, MAX_LISTS = 0.005, 5  # the cells of less likely lists, and of more, are not worth proposing
CONTENDER, MAX_CONTENDERS = 0.008, 200  # a less likely slot is hardly ever wanted, whatever its rivals are
FEW_COLUMNS = 4  # pages that show no more may have their data in JSON
NEIGHBOUR = re.compile(r"(?i)\b(?:prev|previous|next)\b|^[上下]一|^[前次][のへ]")


def described(table: SlotTable, slots: Sequence[Slot]) -> list[Verdict]:
    """Return a verdict for each slot, with its features and no decision yet."""
    verdicts = []
    for slot, features in zip(slots, describe(table, slots)):
        words = words_around(table, slot)
        verdicts.append(Verdict(table, slot, features | _cue_features(words), words))
    return verdicts


def _cue_features(words: Words) -> Features:
    """Return how much each kind of word speaks for any standard name, and for a control or another page."""
    features = {}
    for kind, cues in cues_of(words).items():
        features[kind] = float(cues[:-1].max())
        features[f"{kind}_none"] = float(cues[-1])  # NONE is the last of the names
    return features | {"has_before": bool(words.before), "has_heading": bool(words.heading)}


def terms_of(verdict: Verdict) -> set[str]:
    """Return the words around a slot, each with where it stands. A fitted model has a weight for each."""
    words = verdict.words._replace(before="", values=verdict.words.values[:VALUE_CHARS])
    terms = {f"{kind} {word}" for kind, text in words._asdict().items() for word in words_of(text)}
    label = words_of(verdict.words.before)
    kind = "label" if verdict.slot.label else "before"
    return terms | {
        f"{kind} {' '.join(label[at : at + size])}" for size in (1, 2) for at in range(len(label))
    }


def model_for(slot: Slot) -> str:
    return "lists" if slot.rows else "slots"


def judged_alone(table: SlotTable) -> list[Verdict]:
    """Return a verdict for each slot, with the likelihood that its own features give, the likeliest first."""
    verdicts = described(table, table.slots)
    word_weights = stored("words")
    for verdict in verdicts:
        verdict.features[BY_WORDS] = sum(word_weights.get(term, 0) for term in terms_of(verdict))
    for model in ("slots", "lists"):
        of_this_model = [verdict for verdict in verdicts if model_for(verdict.slot) == model]
        _set_likelihoods(model, {verdict: verdict.features for verdict in of_this_model})
    return sorted(verdicts, key=lambda verdict: -verdict.likelihood)


def _set_likelihoods(model: str, features: dict[Verdict, Features]) -> None:
    """Give each verdict the likelihood that a model gives its features. A data table's column gets 1."""
    for verdict, likelihood in zip(features, fitted(model).likelihoods(list(features.values()))):
        verdict.likelihood = 1 if verdict.slot.is_column else likelihood


def contenders(table: SlotTable, verdicts: Sequence[Verdict]) -> dict[Verdict, Features]:
    """Return the verdicts that have a chance, each with the features of its rivals."""
    chosen = [verdict for verdict in verdicts if verdict.likelihood >= CONTENDER][:MAX_CONTENDERS]
    return dict(zip(chosen, rival_features(table, chosen)))


def judged(table: SlotTable, needs_a_list: bool = False) -> list[Verdict]:
    """Return a verdict for each slot, the likeliest first. `needs_a_list` keeps the likeliest list."""
    verdicts = judged_alone(table)
    _set_likelihoods("rivals", contenders(table, verdicts))
    lists = [verdict for verdict in verdicts if verdict.slot.rows]
    if needs_a_list and lists:
        max(lists, key=lambda verdict: verdict.likelihood).likelihood = 1
    prefer_wholes(table, verdicts)
    verdicts.sort(key=lambda verdict: -verdict.likelihood)
    _keep_each_thing_once(table, verdicts)
    return verdicts


def _keep_each_thing_once(table: SlotTable, verdicts: Sequence[Verdict]) -> None:
    """Go from the likeliest slot down, and keep each that is likely enough and says something new."""
    title = None if table.is_list else next(filter(_is_sure_title, verdicts), None)
    always_enough = _always_enough(verdicts)
    taken = Taken(table)
    for verdict in verdicts:
        slot = verdict.slot
        if verdict.likelihood < min(needed(table, verdict, taken.slots), always_enough):
            continue
        is_junk = _is_template(table, verdict) or _is_of_other_pages(verdict)
        is_kept_anyway = slot.is_column or verdict is title
        if not is_kept_anyway and (is_junk or taken.repeats(slot)):
            continue
        judge_cells(verdict)
        if slot.rows and not any(cell.is_kept for cell in verdict.cells):
            continue
        verdict.is_kept = True
        taken.add(slot)


def _always_enough(verdicts: Sequence[Verdict]) -> float:
    """Return a likelihood that is enough for any slot. Where none is likely, the best ones are kept."""
    best = max((verdict.likelihood for verdict in verdicts), default=0)
    if best >= WANTED:
        return 1
    return max(best / 2, HOPELESS)


def _is_sure_title(verdict: Verdict) -> bool:
    """A page's heading is kept even where a labelled value says the same."""
    return (
        verdict.slot.source == "text"
        and verdict.likelihood >= SURELY_WANTED
        and verdict.features["is_title"] > 0.5
    )


def _is_of_other_pages(verdict: Verdict) -> bool:
    """Return whether its label or class says that it is of related pages, or of the previous or the next."""
    label, features = verdict.slot.label, verdict.features
    if features["subject"] < NEAR_SUBJECT and OTHER_PAGES.search(label):
        return True
    is_link = verdict.slot.source == "link" or features["in_link"] > 0.5
    return is_link and bool(NEIGHBOUR.search(label or verdict.words.classes))


def _is_template(table: SlotTable, verdict: Verdict) -> bool:
    """Return whether it is a doubtful text that every page has, or a heading over all of a page's rows."""
    slot = verdict.slot
    if slot.source == "heading":
        return len({(unit.sample, text) for unit, text in zip(table.units, slot.texts)}) == len(table.samples)
    is_constant = len(set(slot.texts)) == 1 < len(slot.texts)
    if table.is_list:  # a link that every row has, such as "Read more", is a control
        return len(set(slot.values)) == 1 < len(slot.values) and not slot.label and _is_a_link(table, slot)
    is_doubtful = verdict.likelihood < WANTED or verdict.features["subject"] < NEAR_SUBJECT
    return is_constant and is_doubtful and not slot.label


def _is_a_link(table: SlotTable, slot: Slot) -> bool:
    """Return whether its text is all that a link says. A link around a whole card says more."""
    for number, item in slot.first_items():
        boxes = table.units[number].sample.outline.boxes
        links = [boxes[link] for link in holder(item).xpath("ancestor-or-self::a | .//a") if link in boxes]
        return slot.source == "text" and any(link.size == 1 for link in links)
    return False


def json_verdicts(table: SlotTable, verdicts: Sequence[Verdict]) -> list[Verdict]:
    """Return what the pages' JSON holds, if they show next to nothing. It is kept, and named by its keys."""
    kept = {verdict.name: verdict.slot for verdict in verdicts if verdict.is_kept}
    shows_data = len(kept) > FEW_COLUMNS or any(slot.rows or slot.content for slot in kept.values())
    if shows_data or not are_shells(table.samples):
        return []
    return [kept_whole(table, slot) for slot in json_slots(table, kept)]


def kept_whole(table: SlotTable, slot: Slot) -> Verdict:
    """Return the verdict on a slot of JSON, which has its name from its key."""
    cells = [kept_whole(slot.rows, cell) for cell in slot.rows.slots] if slot.rows else []
    name = slot.rule.name if slot.rule else ""
    features = defaultdict(lambda: UNKNOWN, value_features(slot))
    return Verdict(table, slot, features, Words(properties=name), 1, True, name, cells)


def judge_likely_lists(verdicts: Sequence[Verdict]) -> None:
    """Judge the cells of the likeliest lists that were not kept too, for another judge to choose among."""
    lists = [verdict for verdict in verdicts if verdict.slot.rows and verdict.likelihood >= POSSIBLE_LIST]
    for verdict in lists[:MAX_LISTS]:
        judge_cells(verdict)


def judge_cells(verdict: Verdict) -> None:
    """Propose and judge the cells of a list. That is slow, so it is done only for lists that may be kept."""
    if (rows := verdict.slot.rows) and not (verdict.cells or verdict.slot.rule):
        propose_cells(rows)
        verdict.cells = judged(rows)


class _Position(NamedTuple):
    """Slots are sorted by each of these in turn."""

    is_after_title: bool
    column: int  # of a data table
    is_part_of_cell: bool
    in_unit: float  # the share of the page or row that comes before it
    is_link: bool


def in_reading_order(table: SlotTable, verdicts: Sequence[Verdict]) -> list[Verdict]:
    """Return the kept ones: a page's title, then the others as a unit shows them, then the markup's."""
    columns = {node.id: number for number, column in enumerate(table.columns) for node in column.walk()}

    def position(verdict: Verdict) -> _Position:
        slot = verdict.slot
        in_unit = verdict.features["in_unit"]
        if slot.source == "markup" or isnan(in_unit):
            in_unit = inf
        return _Position(
            is_after_title=verdict.name != "title" or bool(columns),
            column=columns.get(slot.locators[0].node, 0) if slot.locators else 0,
            is_part_of_cell=not slot.is_column,
            in_unit=in_unit,
            is_link=slot.source == "link",
        )

    return sorted((verdict for verdict in verdicts if verdict.is_kept), key=position)
