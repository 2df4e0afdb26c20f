"""Whatever is done, saved, undone or restarted, the screen and the saved files agree."""

import json
import random
from pathlib import Path

import pytest
from test_highlighter import User

import wrapper

PLACES = {
    "title": "//h1",
    "price": "//*[@class='price']",
    "author": "//*[@class='author']",
    "offers.who": "//*[@class='seller']",
    "offers.cost": "//*[@class='cost']",
}


def screen(user):
    """Return each name's values and ticks, and the suggestions that were dropped."""
    fields = {field["name"]: (field["values"], field["marked"]) for field in user.state["fields"]}
    return fields, [each["name"] for each in user.state["dismissed"]]


def tables(model):
    results = model.apply_many(Path("pages"))
    return [(result.fields, result.records) for result in results]


def assert_files_agree(user):
    saved = tables(wrapper.load("w.json"))
    assert saved == [(result.fields, result.records) for result in user.session.taught.panel.results]
    assert saved == tables(
        wrapper.learn(Path("pages"), json.loads(Path("w.examples.json").read_text("utf-8")))
    )


def do_something(user, chance, step):
    names, offered = list(screen(user)[0]), [each["name"] for each in user.state["suggestions"]]
    kind = chance.choice(["mark", "mark", "rename", "rename", "drop", "accept", "dismiss"])
    if kind == "rename" and names:
        user.act("rename", name=chance.choice(names), to=f"name_{step}")
    elif kind == "drop" and names:
        user.act("drop", name=chance.choice(names))
    elif kind in ("accept", "dismiss") and offered:
        user.act(kind, name=chance.choice(offered), to=f"taken_{step}")
    else:
        user.mark(*chance.choice(list(PLACES.items())))


@pytest.mark.parametrize("seed", range(3))
def test_random_acts_saves_undos_and_restarts(site, seed):
    chance, user = random.Random(seed), User()
    screens, at = [screen(user)], 0
    for step in range(24):
        kind = chance.choice(["act", "act", "act", "undo", "undo", "redo", "save", "restart"])
        if kind == "act":
            revision = user.state["revision"]
            do_something(user, chance, step)
            if user.state["revision"] != revision:
                screens, at = [*screens[: at + 1], screen(user)], at + 1
        elif kind == "restart":
            user = User()
        elif kind == "save" and user.state["fields"]:
            user.act("save")
            assert_files_agree(user)
        elif kind != "save":
            user.act(kind)
            at = max(0, at - 1) if kind == "undo" else min(len(screens) - 1, at + 1)
        assert screen(user) == screens[at], (step, kind)


def test_an_undone_drop_has_its_type_and_its_place_again(site, run):
    user = User()
    for name in ("title", "price", "author"):
        user.mark(name, PLACES[name])
    user.save()
    run("edit", "w.json", "--type", "price=number")
    user.act("drop", name="price")
    user.save()
    user = User()
    user.act("undo")
    fields = user.save().apply(Path("pages/3.html")).fields
    assert (list(fields), fields["price"]) == (["title", "price", "author"], 15)


@pytest.mark.parametrize("keeps_the_journal", [True, False])
def test_a_saved_guess_is_no_mark_and_gives_way(site, keeps_the_journal):
    guessed = wrapper.learn(Path("pages"), schema=["title", "price"])
    User(start=guessed).save()
    if not keeps_the_journal:
        Path("w.marks").unlink()
    user = User()
    assert not any(any(marked) for _, marked in screen(user)[0].values())
    user.mark("price", PLACES["offers.cost"])
    assert screen(user)[0]["price"][0] == [
        document.root.xpath("string(//*[@class='cost'])") for document in user.session.documents
    ]
    assert {(one.status, len(one.warnings)) for one in user.save().apply_many(Path("pages"))} == {("ok", 0)}


def test_an_act_on_an_older_state_is_refused_also_by_a_second_highlighter(site):
    one, other = User(), User()
    one.mark("title", PLACES["title"])
    assert "refused" in other.mark("title", PLACES["author"], revision=0)
    assert screen(other) == screen(one)
