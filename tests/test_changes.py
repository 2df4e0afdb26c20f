"""What differs between two runs."""

import json
import tracemalloc
from pathlib import Path

import pytest
from pages import book, page
from server import linking

import wrapper


def result(source, url=None, status="ok", rows=None, **fields):
    records = {} if rows is None else {"items": [{"sku": sku, "price": price} for sku, price in rows]}
    return {
        "source": source,
        "url": url,
        "status": status,
        "fields": fields,
        "records": records,
        "warnings": [],
    }


def brief(old, new, **options):
    return [
        (each["change"], each.get("old"), each.get("new")) for each in wrapper.changes(old, new, **options)
    ]


def kinds(old, new):
    return {each["source"]: each["change"] for each in wrapper.changes(old, new)}


def row_changes(old, new):
    found = wrapper.changes(old, new, records="items", key="sku")
    return {each["key"]["sku"] if "key" in each else each["source"]: each["change"] for each in found}


def test_the_command_gives_a_line_for_each_page_that_differs(site, run):
    run("apply", "books.json", "pages", "-o", "old.jsonl")
    Path("pages/0.html").write_text(book(0).replace("£8.99", "£7.99"), "utf-8")
    Path("pages/1.html").rename("pages/9.html")
    Path("pages/2.html").write_text(page("<h1>Try again later</h1>"), "utf-8")
    run("apply", "books.json", "pages", "-o", "new.jsonl", code=1)
    done = run("changes", "old.jsonl", "new.jsonl")
    found = {Path(each["source"]).stem: each for each in map(json.loads, done.stdout.splitlines())}
    assert {name: each["change"] for name, each in found.items()} == {
        "0": "changed", "1": "removed", "2": "failed", "9": "added",
    }  # fmt: skip
    assert (found["0"]["old"], found["0"]["new"]) == (
        {"fields": {"price": "£8.99"}},
        {"fields": {"price": "£7.99"}},
    )
    assert "1 added, 1 removed, 1 changed, 1 unchanged" in done.stderr and "1 page failed" in done.stderr
    run("changes", "old.jsonl", "new.jsonl", "--strict", "-o", "changes.jsonl", code=1)
    assert Path("changes.jsonl").read_text("utf-8") == done.stdout
    assert run("changes", "old.jsonl", "old.jsonl", "--strict").stdout == ""


def test_a_repeated_crawl_yields_only_what_changed(site, run, web):
    web.routes |= {f"/book/{n}": book(n) for n in range(4)} | {
        "/": linking(*(f"/book/{n}" for n in range(4)))
    }
    for name in ("old", "new"):
        run("crawl", web.url, "-o", "site", "--process", "/book/", "--delay", "0")
        run("apply", "books.json", "site", "-o", f"{name}.jsonl")
        web.routes["/book/0"] = book(0).replace("£8.99", "£7.99")
        web.routes["/book/1"] = (503, {}, b"")
        web.routes.pop("/book/2", None)
    found = {each["url"][-1]: each["change"] for each in wrapper.changes("old.jsonl", "new.jsonl")}
    assert found == {"0": "changed", "2": "removed"}


def test_runs_from_other_folders_are_explained(site, run):
    run("apply", "books.json", "pages", "-o", "old.jsonl")
    run("apply", "books.json", Path("pages").rename("later"), "-o", "new.jsonl")
    assert "matched by their paths" in run("changes", "old.jsonl", "new.jsonl").stderr


def test_results_are_compared_in_python(books):
    old, new = ([books.apply(wrapper.Page(book(0).replace("Ann", name), name="a"))] for name in ("Ann", "Al"))
    assert brief(old, new) == [("changed", {"fields": {"author": "Ann"}}, {"fields": {"author": "Al"}})]


def test_pages_are_matched_by_address_before_source():
    old = [result("monday/1", "https://a.test/x", n=1), result("monday/2", "https://a.test/y", n=2)]
    new = [result("tuesday/1", "https://a.test/y", n=2), result("tuesday/2", "https://a.test/x", n=3)]
    assert kinds(old, new) == {"tuesday/2": "changed"}


def test_pages_that_declare_one_address_are_told_apart_by_source():
    old = [result(name, "https://a.test/", n=name) for name in "abc"]
    assert kinds(old, [old[2], old[0] | {"fields": {"n": "z"}}]) == {"a": "changed", "b": "removed"}


def test_an_unreadable_page_has_no_address_and_is_still_not_removed():
    old = [result("a", "https://a.test/x", rows=[("s1", 1)], n=1)]
    new = [result("a", status="error", rows=[], n=None) | {"error": "It is empty."}]
    [change] = wrapper.changes(old, new)
    assert (change["change"], change["url"], change["message"]) == (
        "failed",
        "https://a.test/x",
        "It is empty.",
    )
    assert row_changes(old, new) == {"a": "failed"}
    assert [each["failed_before"] for each in wrapper.changes(new, old)] == [True]


def test_rows_are_followed_from_page_to_page():
    old = [result("1", rows=[("a", 1), ("b", 2)]), result("2", rows=[("c", 3), ("d", 4)])]
    new = [result("1", rows=[("e", 5), ("a", 1)]), result("2", rows=[("b", 2), ("c", 9)])]
    assert row_changes(old, new) == {"c": "changed", "d": "removed", "e": "added"}
    assert brief(old, new, records="items", key="sku")[0] == ("changed", {"price": 3}, {"price": 9})


def test_rows_with_one_key_or_none_are_not_lost():
    old = [result("1", rows=[("a", 1), ("a", 2), (None, 3), (None, 4)])]
    new = [result("1", rows=[("a", 2), ("a", 5), (None, 4)])]
    assert brief(old, new, records="items", key="sku") == [
        ("changed", {"price": 1}, {"price": 5}),
        ("removed", {"sku": None, "price": 3}, None),
    ]


def test_a_field_that_went_empty_everywhere_is_in_the_summary(tmp_path, run):
    for name, price in (("old", "£5"), ("new", None)):
        lines = [
            result(str(n), rows=[("a", price)], title="t", price=price, rare=price * n if price else n)
            for n in range(3)
        ]
        (tmp_path / name).write_text("\n".join(map(json.dumps, lines)))
    done = run("changes", tmp_path / "old", tmp_path / "new", "--strict", code=1)
    assert "Went empty everywhere: price, items.price." in done.stderr


@pytest.mark.parametrize("flags", [[], ["--records", "other_sellers"]], ids=["results", "rows"])
@pytest.mark.parametrize(
    ("suffix", "encoding"), [("jsonl", "utf-16"), ("jsonl", "utf-8-sig"), ("json", "utf-8")]
)
def test_runs_as_they_are_saved(site, run, flags, suffix, encoding):
    run("learn", "pages", "-o", "w.json")
    run("apply", "w.json", "pages", "-o", f"old.{suffix}", *flags)
    Path("pages/3.html").write_text(book(3).replace("£6.10", "£0.50"), "utf-8")
    run("apply", "w.json", "pages", "-o", f"new.{suffix}", *flags)
    new = Path(f"new.{suffix}")
    new.write_bytes(new.read_text("utf-8").replace("\n", "\r\n").encode(encoding))
    change = json.loads(
        run("changes", f"old.{suffix}", new, "--records", "other_sellers", "--key", "seller").stdout
    )
    assert (change["key"], change["new"]) == ({"seller": "Seller Lz"}, {"price": "£0.50"})


@pytest.mark.parametrize(
    ("arguments", "code", "cause"),
    [
        ("run.jsonl books.json", 1, "Line 1 of books.json"),
        ("run.jsonl cut.jsonl", 1, "Line 1 of cut.jsonl is not a whole line"),
        ("run.jsonl run.jsonl --records items", 2, "--key"),
        ("run.jsonl run.jsonl --key sku", 1, "--records"),
        ("run.jsonl run.jsonl --records rows --key sku", 1, "They have items"),
        ("run.jsonl run.jsonl --records items --key id", 1, "They have price, sku"),
        ("run.jsonl cut.jsonl -o run.jsonl", 2, "is an input"),
    ],
)
def test_mistakes_are_explained(site, run, arguments, code, cause):
    line = json.dumps(result("a", rows=[("a", 1)]))
    Path("run.jsonl").write_text(line)
    Path("cut.jsonl").write_text(line[:30])
    assert cause in run("changes", *arguments.split(), code=code).stderr


def test_rows_are_not_held_in_memory():
    def run(count, price):
        return (result(str(n), rows=[(f"{n}-{row}", price) for row in range(20)]) for n in range(count))

    def peak(count):
        tracemalloc.start()
        changed = sum(1 for _ in wrapper.changes(run(count, 1), run(count, 2), records="items", key="sku"))
        _, most = tracemalloc.get_traced_memory()
        tracemalloc.stop()
        assert changed == 20 * count
        return most

    assert peak(300) < peak(30) + 100_000


def test_rows_that_a_drifted_page_did_not_read_are_not_called_removed():
    old, new = result("a", rows=[("x", 1), ("y", 2)]), result("a", status="drifted", rows=[("x", 1)])
    new["warnings"] = [{"code": "unread", "field": "items", "message": "It may be cut short."}]
    assert row_changes([old], [new]) == {"y": "failed"}
    new["warnings"][0]["field"] = "title"
    assert row_changes([old], [new]) == {"y": "removed"}


@pytest.mark.parametrize(
    ("archive", "member"), [("a.zip", ("a.zip/1.html",)), ("a.warc.gz", ("https://a.test/",) * 2)]
)
def test_the_members_of_a_failed_archive_are_not_called_removed(archive, member):
    old = [result(*member, title="A"), result("b.html", title="B")]
    assert kinds(old, [result(archive, status="error")]) == {archive: "failed", "b.html": "removed"}


def test_two_equal_rows_becoming_one_is_a_change():
    assert row_changes([result("a", rows=[("x", 1)] * 2)], [result("a", rows=[("x", 1)])]) == {"x": "removed"}
