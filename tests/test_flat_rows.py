"""Flat rows with steady keys, and what the commands print for programs."""

import json
from pathlib import Path

import pytest
from pages import book, book_values

import wrapper


@pytest.fixture(scope="module")
def untaught():
    return wrapper.learn([book(n) for n in range(3)])


def test_a_row_has_the_same_keys_on_every_page(untaught):
    pages = [book(3), book(3).replace("Language", "Binding"), "<p>Gone</p>", b"%PDF-1"]
    assert [list(each.row()) for each in untaught.apply_many(pages)] == [untaught.columns] * 4
    assert (untaught.apply(book(3)).row()["Pages"], "status" in untaught.columns) == ("251", False)


def test_a_price_is_two_columns(books):
    typed = books.set_type("price", "price")
    assert typed.columns == ["title", "author", "price.amount", "price.currency", "blurb"]
    assert typed.apply(book(2)).row()["price.amount"] == 6.25


def test_bare_and_chosen_columns(site, run):
    assert json.loads(run("apply", "books.json", "pages/3.html", "--bare").stdout) == book_values(3)
    run("apply", "books.json", "pages/2.html", "--columns", "price,title,status", "-o", "out.csv")
    assert Path("out.csv").read_text("utf-8-sig").splitlines() == [
        "price,title,status",
        "£6.25,Winter Post,ok",
    ]
    assert "no column 'cost'" in run("apply", "books.json", "pages", "--columns", "cost", code=2).stderr


def test_two_fields_can_take_one_name():
    def offer(n):
        return book(n).replace(
            '<span class="price">', '<em class="offer-price">' if n % 2 else "<span class=price>"
        )

    examples = {0: {"title": "Salt Roads", "price": "£12.50", "offer": None}}
    examples[0] |= {"price": book_values(0)["price"]}
    examples[1] = {"offer": book_values(1)["price"], "price": None}
    merged = wrapper.learn([offer(n) for n in range(4)], examples).rename("offer", "price")
    assert merged.columns == ["title", "price"]
    for n in (2, 3):
        result = merged.apply(offer(n))
        assert (result.fields["price"], result.status) == (book_values(n)["price"], "ok")


def test_json_for_programs(site, run):
    learned = json.loads(run("learn", "pages", "--json", "-o", "all.json").stdout)
    assert learned == json.loads(run("show", "all.json", "--json").stdout) | {
        "warnings": [],
        "agreement": {},
        "confidence": {},
    }
    assert learned["columns"] == wrapper.load("all.json").columns


def test_a_summary(site, run):
    Path("pages/3.html").write_text(book(3).replace('class="price"', "hidden"), "utf-8")
    run("apply", "books.json", "pages", "--summary", "summary.json")
    summary = json.loads(Path("summary.json").read_bytes())
    (own,) = summary["wrappers"].values()
    assert (summary["pages"], own["statuses"], own["fill"]["title"]) == (4, {"ok": 3, "drifted": 1}, 1)
    assert [(each["field"], each["pages"]) for each in own["warnings"]] == [("price", 1)]


def test_a_wrapper_without_a_name_takes_its_file_s(tmp_path):
    for given, name in (({}, "shop"), ({"name": "own"}, "own")):
        wrapper.learn([book(0), book(1)], **given).save(tmp_path / "shop.json")
        assert wrapper.load(tmp_path / "shop.json").name == name
