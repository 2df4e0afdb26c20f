import csv
import json
import sqlite3
from contextlib import closing
from pathlib import Path

import pandas
import pytest
from pages import BOOKS, book


def query(sql):
    with closing(sqlite3.connect("out.db")) as database, database:
        return pandas.read_sql(sql, database)


READERS = {
    "out.csv": pandas.read_csv,
    "out.parquet": pandas.read_parquet,
    "out.db": lambda _: query("SELECT * FROM pages"),
    "out.json": lambda name: pandas.json_normalize(json.loads(Path(name).read_bytes())).rename(
        columns={"fields.title": "title"}
    ),
}


@pytest.mark.parametrize("name", READERS)
def test_formats_load_into_pandas(site, run, name):
    run("edit", "books.json", "--type", "price=price")
    run("apply", "books.json", "pages", "-o", name)
    table = READERS[name](name)
    assert list(table["title"]) == [each[0] for each in BOOKS]
    assert list(table.filter(like="amount").iloc[:, 0]) == [8.99, 12.5, 6.25, 15]
    assert not list(site.glob("*.partial"))


def test_columns_do_not_depend_on_order_and_late_keys_are_kept(site, run):
    run("learn", "pages", "-o", "w.json")
    for index, key in ((0, "Weight"), (3, "Binding")):
        Path(f"pages/{index}.html").write_text(
            book(index).replace("</table>", f"<tr><th>{key}</th><td>x</td></tr></table>"), "utf-8"
        )
    run("apply", "w.json", "pages/0.html", "pages/3.html", "-o", "a.csv")
    run("apply", "w.json", "pages/3.html", "pages/0.html", "-o", "b.csv")
    first, second = (list(pandas.read_csv(name).columns) for name in ("a.csv", "b.csv"))
    assert first == second and {"Weight", "Binding"} < set(first)


def test_a_row_for_each_record(site, run):
    run("learn", "pages", "-o", "w.json")
    run("apply", "w.json", "pages", "--records", "other_sellers", "-o", "out.csv")
    table = pandas.read_csv("out.csv")
    assert (len(table), table["seller"][0], Path(table["source"][9]).name) == (10, "Seller Sx", "3.html")


def test_csv_suits_excel(site, run):
    Path("pages/0.html").write_text(book(0).replace("Salt Roads", "=1+1").replace("Ann", "张三"), "utf-8")
    run("apply", "books.json", "pages/0.html", "-o", "out.csv")
    assert Path("out.csv").read_bytes().startswith(b"\xef\xbb\xbf")
    [row] = csv.DictReader(Path("out.csv").read_text("utf-8-sig").splitlines())
    assert (row["title"], row["author"]) == ("'=1+1", "张三")


def test_a_database_keeps_its_other_tables_and_names_stay_names(site, run):
    with closing(sqlite3.connect("out.db")) as database:
        database.execute("CREATE TABLE mine AS SELECT 1 AS kept")
    run("edit", "books.json", "--rename", 'title=a"); DROP TABLE mine; --', "--rename", "author=Status")
    for _ in range(2):
        run("apply", "books.json", "pages", "-o", "out.db")
    assert list(query("SELECT * FROM mine")["kept"]) == [1]
    assert list(query("SELECT * FROM pages")["fields.Status"]) == [each[1] for each in BOOKS]


def test_fill_rates(site, run):
    Path("pages/0.html").write_text(book(0).replace('<p class="author">Ann</p>', ""), "utf-8")
    assert "75% filled: author" in run("apply", "books.json", "pages", "--min-fill", "0.75").stderr
    assert "80%: author" in run("apply", "books.json", "pages", "--min-fill", "0.8", code=1).stderr


@pytest.mark.parametrize("name", ["out.db", "out.parquet"])
def test_a_huge_integer_keeps_its_digits_and_costs_no_row(site, run, name):
    huge = "123456789012345678901234567"
    Path("pages/1.html").write_text(book(1).replace("217", huge), "utf-8")
    run("edit", "books.json", "--css", "size=td", "--type", "size=number")
    run("apply", "books.json", "pages", "-o", name)
    table = READERS[name](name)
    assert list(table["size"]) == [200, float(huge), 234, 251]
    assert list(table["size.exact"].fillna("")) == ["", huge, "", ""]


@pytest.mark.parametrize("name", ["out.db", "out.parquet"])
def test_a_huge_integer_under_a_key_or_in_a_price(site, run, name):
    run("learn", "pages", "-o", "w.json")
    Path("pages/1.html").write_text(book(1).replace("217", "9" * 20).replace("12.50", "8" * 20), "utf-8")
    run("edit", "w.json", "--type", "Pages=number", "--type", "price=price")
    run("apply", "w.json", "pages", "-o", name)
    row = READERS[name](name).iloc[1]
    assert "9" * 20 in str(row["Pages.exact"]) and row["price.amount.exact"] == "8" * 20


@pytest.mark.parametrize("name", ["out.db", "out.parquet", "out.csv"])
def test_booleans_and_durations_in_tables(site, run, name):
    for index, word in enumerate(["Yes", "No", "Yes", "No"]):
        Path(f"pages/{index}.html").write_text(book(index).replace("English", f"{word}, 90 min"), "utf-8")
    for field, regex, kind in (("signed", r"^\w+", "boolean"), ("time", r"\d.*", "duration")):
        rule = ["--xpath", f"{field}=//tr[2]/td", "--regex", f"{field}={regex}", "--type", f"{field}={kind}"]
        run("edit", "books.json", *rule)
    run("apply", "books.json", "pages", "-o", name)
    table = READERS[name](name)
    assert (list(table["signed"]), table["time"][0]) == ([True, False, True, False], "PT1H30M")
