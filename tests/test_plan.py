"""A plan gives the full path's result, or leaves the page to it."""

import random

import pytest
from test_edited_pages import MAKERS, ROW_FORMS, edits, facts, name, rendered

import wrapper


@pytest.mark.parametrize("form", ROW_FORMS, ids=range(len(ROW_FORMS)))
def test_the_plan_and_the_full_path_agree(form):
    chance = random.Random(str(form))
    samples = [(name(chance), facts(chance, MAKERS)) for _ in range(3)]
    examples = {at: {"title": title, **rows} for at, (title, rows) in enumerate(samples[:2])}
    taught = wrapper.learn([rendered(form, *each) for each in samples], examples)
    assert taught._model.has_plan

    rows = facts(chance, MAKERS)
    whole = rendered(form, name(chance), rows)
    pages = [
        whole,
        whole[: whole.index(rows["Built"])],
        whole.replace(rows["Price"], f"<s>{rows['Price']}</s>"),
    ]
    pages += (rendered(form, name(chance), each) for each in edits(rows, chance.choice(list(rows))))
    for each in pages:
        full = taught.apply(each, explain=True)  # evidence needs the full path
        full.evidence = None
        assert taught.apply(each) == full
