"""An update with examples changes the fields that they name, and no others."""

import difflib
import json
from pathlib import Path

import pytest
from pages import BOOKS, EXAMPLES, book, book_values, restyled

import wrapper
from wrapper.model.file import dumps
from wrapper.model.history import current_examples

SAMPLES = [book(n) for n in range(3)]
CASE = Path(__file__).parent / "cases/fix-one-value"


def on_sale(index):
    """The price stands elsewhere, in other markup."""
    price = BOOKS[index][2]
    html = book(index).replace(f'<span class="price">{price}</span>', "")
    return html.replace("</h1>", f'</h1><div class="deal"><em class="now">{price}</em></div>')


def with_old_price(index):
    """The old rule reads the wrong one of two prices."""
    return book(index).replace("<button>", '<strong class="reduced">£1.00</strong> <button>')


def codes(learned):
    return [each["code"] for each in learned.warnings]


@pytest.mark.parametrize("earlier", [[], SAMPLES], ids=["alone", "with the samples"])
def test_a_missed_value_is_found_and_all_else_stays(books, earlier):
    assert books.apply(on_sale(3)).fields["price"] is None
    fixed = books.update([on_sale(2), *earlier], {0: {"price": "£6.25"}})
    for html in (on_sale(3), book(3)):
        assert (fixed.apply(html).fields, fixed.apply(html).status) == (book_values(3), "ok")
    assert (fixed.warnings, fixed.check([*SAMPLES, on_sale(2)])) == ([], [])


@pytest.mark.parametrize("earlier", [[], SAMPLES], ids=["alone", "with the samples"])
def test_a_wrong_value_is_put_right(books, earlier):
    fixed = books.update([with_old_price(2), *earlier], {0: {"price": "£1.00"}})
    assert fixed.apply(with_old_price(3)).fields == book_values(3) | {"price": "£1.00"}
    assert fixed.apply(book(3)).fields == book_values(3)
    assert ("untried" in codes(fixed)) == (not earlier)


def test_the_case_holds_without_the_earlier_pages():
    spec = json.loads((CASE / "case.json").read_bytes())
    taught = wrapper.learn(CASE / "train", spec["examples"])
    fixed = taught.update([CASE / "more/page4.html"], spec["update"]["examples"])
    for name, expected in spec["expect"].items():
        assert fixed.apply(CASE / "test" / name).fields == expected["fields"]


def test_every_example_is_kept_under_the_names_of_today(books):
    fixed = books.rename("price", "cost").drop("blurb").update([on_sale(2)], {0: {"cost": "£6.25"}})
    values = [each.values for each in current_examples(fixed._model)]
    assert {"cost": "£6.25"} in values and len(values) == 3
    assert {"title": "Salt Roads", "author": "Ann", "cost": "£8.99"} in values


def test_a_later_example_for_a_page_replaces_the_earlier(books):
    fixed = books.update(SAMPLES, {0: {"author": "English"}, 1: {"author": "English"}})
    assert fixed.apply(book(3)).fields == book_values(3) | {"author": "English"}
    assert fixed.check(SAMPLES) == []


def test_an_example_overrules_what_was_found_for_a_kind():
    found = wrapper.learn(SAMPLES, kind="product")
    assert found.apply(book(3)).fields["name"] == "Low Tide"
    fixed = found.update(SAMPLES, {0: {"name": "Ann"}})
    assert (fixed.apply(book(3)).fields["name"], fixed.check(SAMPLES)) == ("Dee Ann", [])


def test_a_new_field_can_be_found_after_a_redesign(books):
    fixed = books.update(SAMPLES, {0: {"pages": "200"}})
    assert "Pages" in fixed._model.fields[-1].profile.labels


def test_examples_on_a_page_that_is_read_by_meaning_teach_its_layout():
    dishes, new = wrapper.learn(EXAMPLES / "recipes/samples", kind="recipe"), EXAMPLES / "recipes/redesigned"
    title = dishes.apply(new / "4.html").fields["title"]
    assert dishes.update([new / "4.html"], {0: {"title": title}}).apply(new / "5.html").status == "ok"


def test_types_checks_and_own_rules_stay(books):
    edited = books.set_type("price", "price").set_check("price", "..10").define("pages", css="td")
    result = edited.update([on_sale(2)], {0: {"price": "£6.25"}}).apply(on_sale(3))
    assert (result.fields["price"]["amount"], result.fields["pages"]) == (15, "251")
    assert [each["code"] for each in result.warnings] == ["check"]


def test_a_small_fix_is_a_small_diff(books):
    fixed = books.update([on_sale(2)], {0: {"price": "£6.25"}})
    lines = list(difflib.ndiff(*(dumps(each._model).splitlines() for each in (books, fixed))))
    assert sum(line[0] == "-" for line in lines) < 10 and sum(line[0] == "+" for line in lines) < 50


def test_an_untaught_wrapper_gains_a_field():
    untaught = wrapper.learn(SAMPLES)
    before, after = untaught.apply(book(3)), untaught.update(SAMPLES, {0: {"size": "200"}}).apply(book(3))
    assert (after.fields, after.pairs) == (before.fields | {"size": "251"}, before.pairs)
    assert after.records == before.records


def test_a_list_gains_a_column_and_keeps_the_others():
    taught = wrapper.learn(SAMPLES, {0: {"offers": [{"seller": "Seller Sx"}, {"seller": "Seller Sy"}]}})
    fixed = taught.update([book(1)], {0: {"offers": [{"cost": "£2.10"}, {"cost": "£3.10"}]}})
    assert fixed.apply(book(3)).records["offers"][2] == {"seller": "Seller Lz", "cost": "£6.10"}


def test_a_list_is_moved_to_other_rows_and_the_fields_stay():
    rows = [{"name": "Pages", "value": "200"}, {"name": "Language", "value": "English"}]
    taught = wrapper.learn(SAMPLES, {0: book_values(0) | {"rows": rows}}).set_type("rows.value", "price")
    rows = [{"name": "Seller Sx", "value": "£1.10"}, {"name": "Seller Sy", "value": "£2.10"}]
    fixed = taught.update(SAMPLES, {0: {"rows": rows}})
    result = fixed.apply(book(3))
    assert (result.fields, fixed._model.earlier) == (book_values(3), [])
    assert result.records["rows"][2] == {"name": "Seller Lz", "value": {"amount": 6.1, "currency": "£"}}


def test_examples_on_a_redesigned_page_teach_the_new_layout(books):
    updated = books.update([restyled(book(n)) for n in range(3)], {0: {"price": "£8.99"}})
    for html in (restyled(book(3)), book(3)):
        assert (updated.apply(html).fields, updated.apply(html).status) == (book_values(3), "ok")


@pytest.mark.parametrize(
    ("values", "cause"),
    [({"price": "£77.77"}, "is not on"), ({"price": None}, "absent"), ({"own": "Cy"}, "own selector")],
)
def test_what_can_not_be_fixed_is_explained(books, values, cause):
    with pytest.raises(wrapper.LearnError, match=cause):
        books.define("own", css="td").update([book(2)], {0: values})


def test_the_command_shows_each_value_that_changes(site, run):
    Path("sale.html").write_text(on_sale(2), "utf-8")
    Path("old.json").write_bytes(Path("books.json").read_bytes())
    updated = run("learn", "sale.html", "pages", "-e", "price=£6.25", "--update", "books.json")
    compared = run("diff", "old.json", "books.json", "sale.html", "pages")
    for done in (updated, compared):
        assert 'sale.html\n  price: null -> "£6.25"' in done.stdout
        assert "Changed: 1 value on 1 page." in done.stderr
    assert "No value changes" in run("diff", "old.json", "books.json", "pages").stderr


def test_any_two_wrappers_are_compared_cell_by_cell():
    untaught = wrapper.learn(SAMPLES)
    other = untaught.set_regex("other_sellers.price", r"£(\d)").drop("Pages")
    assert [(each["name"], each["old"], each["new"]) for each in untaught.diff(other, [book(0)])] == [
        ("other_sellers[1].price", "£1.10", "1"),
        ("other_sellers[2].price", "£2.10", "2"),
        ("Pages", ["200"], None),
    ]
