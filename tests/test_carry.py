"""A wrapper that is taught anew keeps what `edit` decided."""

from pathlib import Path

import pytest
from pages import book, book_values

import wrapper
from wrapper.decisions.carry import carried_over
from wrapper.model.file import dumps

PAGES = [book(n) for n in range(3)]
OFFERS = [{"seller": "Seller Sx", "cost": "£1.10"}, {"seller": "Seller Sy", "cost": "£2.10"}]
FIRST = book_values(0) | {"offers": OFFERS}


def taught(values):
    return wrapper.learn(PAGES, {0: values})


def carried(saved, values, marked=()):
    return wrapper.Wrapper(carried_over(saved._model, taught(values)._model, marked))


@pytest.fixture(scope="module")
def edited():
    named = taught(FIRST).drop("blurb").rename("title", "name").rename("offers", "deals")
    own = named.rename("deals.cost", "asked").define("pages", css="td").define("deals.all", xpath=".")
    typed = own.set_type("price", "price").set_type("deals.asked", "price").set_decimal(".")
    return typed.set_check("price", "1..10").set_regex("name", r"\w+").require("name", "deals")


def test_the_same_examples_give_the_same_wrapper(edited):
    assert dumps(carried(edited, FIRST)._model) == dumps(edited._model)


def test_examples_under_the_new_names(edited):
    deals = [{"seller": row["seller"], "asked": row["cost"]} for row in OFFERS]
    values = {"name": "Salt Roads", "author": "Ann", "price": "£8.99", "deals": deals}
    assert carried(edited, values).apply(book(3)) == edited.apply(book(3))


def test_a_new_field_joins_the_edited_ones(edited):
    result = carried(edited, FIRST | {"language": "English"}).apply(book(3))
    assert result.fields == edited.apply(book(3)).fields | {"language": "English"}


def test_settings_follow_a_field_to_its_new_name(edited):
    fields = carried(edited, {"heading": "Salt Roads", "cost": "£8.99"}).apply(book(3)).fields
    assert fields == {"heading": "Low", "cost": {"amount": 15, "currency": "£"}, "pages": "251"}


def test_what_was_marked_since_wins(edited):
    saved = edited.define("author", css="h2")
    assert carried(saved, FIRST).apply(book(3)).fields["author"] == "About this book"
    fields = carried(saved, FIRST, ["blurb", "author", "title"]).apply(book(3)).fields
    assert (fields["blurb"], fields["author"], fields["title"]) == (book_values(3)["blurb"], "Dee Ann", "Low")


@pytest.mark.parametrize("names", [("title", "author"), ("author", "title")])
def test_swapped_names_are_swapped_once(names):
    saved = taught(book_values(0)).rename("title", "x").rename("author", "title").rename("x", "author")
    fields = carried(saved, dict(zip(names, ("Salt Roads", "Ann")))).apply(book(3)).fields
    assert fields == {"author": "Low Tide", "title": "Dee Ann"}


def test_a_released_wrapper_keeps_its_edits():
    saved = wrapper.load(Path(__file__).parent / "released/bc4bfb6/wrappers/books-edited.json")
    fields = carried(saved, book_values(0) | {"pages": "200"}).apply(book(3)).fields
    before = saved.apply(book(3)).fields
    assert "name" in before and {name: fields[name] for name in before} == before
