"""Rows for the untaught judge and the namer. A slot is right if it is the best for a wanted column."""

import random
from collections.abc import Iterator, Sequence
from itertools import islice

from corpus import Site
from fit import Recipe, lesson_of
from fit import fit as fit_trees
from fit_names import NameLesson, fit_names, name_lesson
from fit_words import SlotLesson, with_words
from slot_tables import LabelledTable, tables_of
from wanted_columns import BY_LABEL

from wrapper.judges.untaught import described, model_for, terms_of
from wrapper.slots.slot import Slot, SlotTable

FOR = "by_words subject least_subject label_likelihood as_main_list is_aligned markup_copies".split()
AGAINST = "in_menu in_foot in_related under_other_pages is_control fuller_copy is_token ends_in_colon".split()
RECIPES = {"slots": Recipe(250, 0.08, 32, 8, FOR, AGAINST), "lists": Recipe(150, 0.06, 10, 5, FOR, AGAINST)}
MAX_WRONG = 130  # slots of a table that are described; the others are much like them


def lessons_of(site: Site, _: Sequence[Site]) -> list[SlotLesson | NameLesson]:
    return [lesson for labelled in tables_of(site) for lesson in _lessons(labelled)]


def _lessons(labelled: LabelledTable) -> Iterator[SlotLesson | NameLesson]:
    site, table, right = labelled.site, labelled.table, labelled.right
    chances = {
        slot: 1 if slot in right or slot.rows or slot.pairs else _chance(table, slot) for slot in table.slots
    }
    scale, draw = min(1, MAX_WRONG / (sum(chances.values()) or 1)), random.Random(site.name).random
    chances = {slot: 1 if chance == 1 else chance * scale for slot, chance in chances.items()}
    rows: dict[str, list] = {"slots": [], "lists": []}
    for verdict in described(table, [slot for slot in table.slots if draw() < chances[slot]]):
        slot, column = verdict.slot, right.get(verdict.slot)
        if not (truth := labelled.truth(verdict)):
            continue
        is_right, weight = truth
        rows[model_for(slot)].append((verdict, is_right, weight / chances[slot] ** 0.5))
        if column and not (slot.rows or slot.pairs or column.kind == "pair" or column.name == BY_LABEL):
            yield name_lesson(site.fold, verdict, column, labelled.weight)
    for model, of_model in rows.items():
        for lesson in lesson_of(model, site.fold, [(verdict.features, *rest) for verdict, *rest in of_model]):
            yield SlotLesson(*lesson, site.name, [terms_of(verdict) for verdict, *_ in of_model])


def _chance(table: SlotTable, slot: Slot) -> float:
    """Return how much a wrong slot teaches. One far from the subject is easily told from the right ones."""
    near = [table.units[number].sample.subject.of(item) for number, item in islice(slot.first_items(), 1)]
    return 0.99 if table.is_list else min(0.99, 0.12 + sum(near or [0.3]))


def fit(lessons: Sequence[SlotLesson | NameLesson]) -> dict[str, dict]:
    weights, rows = with_words([lesson for lesson in lessons if lesson.model != "names"])
    trees = {
        model: fit_trees(recipe, [lesson for lesson in rows if lesson.model == model])
        for model, recipe in RECIPES.items()
    }
    names = fit_names([lesson for lesson in lessons if lesson.model == "names"])
    return trees | {"words": weights, "names": names}
