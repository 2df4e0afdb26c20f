"""From one address to one table, on sites that are served on loopback."""

import csv
import json
from pathlib import Path

import pytest
from pages import book, page
from server import redirect
from shops import STYLES, Shop

import wrapper


@pytest.fixture
def scrape(web, run, tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)

    def invoke(shop, *options, code=0):
        web.routes["*"] = shop
        web.requests.clear()
        invoke.said = run(
            "scrape", f"{web.url}/tents/", "-o", "tents.csv", "--delay", 0, *options, code=code
        ).stderr
        if Path("tents.csv").exists():
            with open("tents.csv", encoding="utf-8-sig", newline="") as file:
                return list(csv.DictReader(file))
        return None

    return invoke


def assert_whole(rows, shop):
    """Every item stands once and in order, with each of its values in one column."""
    assert [row["url"].rpartition("/")[2] for row in rows] == [
        str(each["id"]) for each in shop.items.values()
    ]
    assert list(rows[0])[-2:] == ["url", "status"]
    for row, item in zip(rows, shop.items.values()):
        cells = list(row.values())
        assert [cells.count(item[name]) for name in ("title", "brand", "price", "text")] == [1] * 4, row
        assert {label: row[label] for label in shop.style.labels if row[label]} == item["pairs"]
        assert row["status"] == "ok"


@pytest.mark.parametrize("style", STYLES)
def test_every_row_once_with_every_value_and_no_stray_request(scrape, web, style):
    shop = Shop(style, pinned=style == "cards")
    assert_whole(scrape(shop), shop)
    assert sorted(web.paths) == sorted([*shop.paths, *shop.items])
    assert "tents.scrape" in scrape.said
    assert shop.items["/item/101"]["price"] in scrape.said


@pytest.mark.parametrize("repeats", [False, True])
def test_a_last_page_that_links_on(scrape, web, repeats):
    shop = Shop("table", last_links_on=True)
    shop.paths |= {shop.address(n): n for n in range(4, 9) if repeats}
    assert_whole(scrape(shop), shop)
    assert shop.address(5) not in web.paths
    assert "Warning" not in scrape.said


def test_a_failed_page_of_the_listing_is_no_end(scrape, web):
    shop = Shop()
    web.routes[shop.address(3)] = (500, {}, "")
    assert len(scrape(shop, code=1)) == 16
    assert "500" in scrape.said


def test_a_failed_detail_page_leaves_its_card_and_a_moved_one_is_followed(scrape, web):
    shop = Shop()
    web.routes |= {"/item/103": (404, {}, ""), "/item/104": redirect("/new")}
    shop.items["/item/104"]["pairs"]["Weight"] = "7 g"
    web.routes["/new"] = shop.detail(shop.items["/item/104"])
    rows = scrape(shop)
    assert (rows[2]["status"], rows[2]["price"]) == ("error: 404 Not Found", shop.items["/item/103"]["price"])
    assert (rows[3]["status"], rows[3]["Weight"]) == ("ok", "7 g")
    scrape(shop, "--strict", code=1)


@pytest.mark.parametrize("is_other_template", [False, True])
def test_a_rare_layout_costs_no_values(scrape, web, is_other_template):
    shop = Shop(count=60, per_page=20)
    for path in ("/item/155", "/item/158"):
        html = shop.detail(shop.items[path]).replace('<p class="price">', '<div class="sale"><b class="now">')
        html = html.replace("</p>", "</b></div>").replace('"description"', '"story"')
        if is_other_template:
            html = html.replace("header>", "div>").replace("main>", "section>").replace("footer>", "p>")
        web.routes[path] = html
    rows = scrape(shop)
    for row, item in zip(rows, shop.items.values(), strict=True):
        assert {item["price"], item["text"], *item["pairs"].values()} <= set(row.values())


def test_a_list_with_no_links_is_written_as_it_is(scrape, web):
    shop = Shop("table")
    shop.style = type(shop.style)(**vars(shop.style) | {"row": shop.style.row.replace('href="{link}"', "")})
    rows = scrape(shop)
    assert [row["名称"] for row in rows] == [each["title"] for each in shop.items.values()]
    assert (sorted(web.paths), "url" in rows[0]) == (sorted(shop.paths), False)


def test_no_details(scrape, web):
    shop = Shop()
    rows = scrape(shop, "--no-details")
    assert (len(rows), rows[0]["url"], "Weight" in rows[0]) == (23, f"{web.url}/item/101", False)
    assert sorted(web.paths) == sorted(shop.paths)


def test_a_limit_on_pages_can_be_raised(scrape, web):
    shop = Shop()
    assert {row["status"] for row in scrape(shop, "--max-pages", 9)} == {"ok"}
    assert (len(web.paths), "limit of 9 pages" in scrape.said) == (9, True)
    assert len(scrape(shop, "--max-pages", 100)) == 23


def test_another_day_has_the_same_columns_and_its_changes_are_told(scrape, web, run):
    shop = Shop()
    before = scrape(shop)
    Path("tents.csv").rename("monday.csv")
    shop.items["/item/102"]["pairs"] |= {"Weight": "5 g", "Colour": "Red"}
    del shop.items["/item/123"]
    after = scrape(shop)
    assert (list(after[0]), "Colour" in scrape.said) == (list(before[0]), True)
    assert "/item/123" not in web.paths
    assert all(headers["If-None-Match"] for path, headers, _ in web.requests if path != "/robots.txt")
    changes = [json.loads(line) for line in run("changes", "monday.csv", "tents.csv").stdout.splitlines()]
    assert [(each["change"], each["url"][-3:]) for each in changes] == [
        ("changed", "102"),
        ("removed", "123"),
    ]
    assert changes[0]["new"] == {"fields": {"Weight": "5 g"}}


def test_an_edited_wrapper_is_used(scrape, run):
    shop = Shop()
    scrape(shop)
    run("edit", "tents.scrape/detail.json", "--rename", "Weight=mass", "--drop", "Maker")
    row = scrape(shop)[0]
    assert (row["mass"], "Maker" in row) == (shop.items["/item/101"]["pairs"]["Weight"], False)


def test_a_stopped_run_goes_on(scrape, web, monkeypatch):
    shop, file = Shop(), wrapper.crawling.replies.ReplyHandler.file

    def stopping(handler, row, reply):
        if row["url"].endswith("110"):
            raise wrapper.WrapperError("Stopped.")
        return file(handler, row, reply)

    with monkeypatch.context() as patch:
        patch.setattr("wrapper.crawling.replies.ReplyHandler.file", stopping)
        scrape(shop, "--concurrency", 1, code=1)
    assert_whole(scrape(shop), shop)
    assert web.paths == [f"/item/{n}" for n in range(110, 124)]


@pytest.mark.parametrize(
    ("routes", "advice"),
    [
        ({"/tents/": page("<h1>About us</h1><p>We have sold tents for years.</p>")}, "page that lists"),
        ({"/tents/": page('<div id="app"></div><script src="/app.js"></script>')}, "--render"),
        ({"/robots.txt": "User-agent: *\nDisallow: /"}, "robots.txt"),
        ({"/tents/": (404, {}, "")}, "404"),
    ],
)
def test_what_gives_no_table_says_what_to_do(scrape, web, routes, advice):
    web.routes |= routes
    assert scrape(Shop(), code=1) is None
    assert advice in scrape.said


def test_in_python(web):
    web.routes["*"] = shop = Shop("numbers")
    assert_whole(wrapper.scrape(f"{web.url}/tents/", delay=0), shop)


def test_fetch_follows_redirects_and_heeds_robots(web):
    web.routes |= {
        "/old": redirect("/book"),
        "/book": book(0),
        "/robots.txt": "User-agent: *\nDisallow: /secret",
    }
    fetched = wrapper.fetch(f"{web.url}/old", delay=0)
    assert (fetched.url, fetched.html) == (f"{web.url}/book", book(0).encode())
    for path, cause in (("/secret", "robots.txt"), ("/none", "404")):
        with pytest.raises(wrapper.CrawlError, match=cause):
            wrapper.fetch(web.url + path, delay=0)


@pytest.fixture
def no_pause(monkeypatch):
    monkeypatch.setattr("wrapper.crawling.politeness.Host.wait", lambda *_: None)


def test_an_address_serves_as_a_page(web, site, run, no_pause):
    web.routes["/3"] = book(3)
    done = run("apply", "books.json", f"{web.url}/3", f"{web.url}/none", "pages/0.html", code=1)
    results = [json.loads(line) for line in done.stdout.splitlines()]
    assert [each["status"] for each in results] == ["ok", "error", "ok"]
    assert (results[0]["url"], "fetched_at" in results[0]) == (f"{web.url}/3", True)


def test_read_joins_the_pages_of_an_article(web, run, no_pause):
    def part(number, following):
        text = "".join(
            f"<p>Part {number}, {word}: the ferry left the pier long before dawn, and nobody spoke.</p>"
            for word in ("one", "two", "three", "four")
        )
        return page(
            f'<article><h1>The ferry</h1>{text}</article><div class="pages"><a href="{following}" rel="next">Next</a></div>'
        )

    web.routes |= {"/ferry.html": part(1, "/ferry_2.html"), "/ferry_2.html": part(2, "/bridge.html")}
    text = json.loads(run("read", f"{web.url}/ferry.html", "--json").stdout)["content"]
    assert (text.count("Part 1"), text.count("Part 2"), text.count("The ferry")) == (4, 4, 1)
    assert "/bridge.html" not in web.paths


@pytest.mark.parametrize("second", ['{"error": "busy"}', " ", "<html><body><div></div></body></html>"])
def test_an_article_whose_further_page_has_no_text_is_not_ok(web, run, no_pause, second):
    text = "".join(f"<p>On day {day} the ferry left the pier before dawn.</p>" for day in range(9))
    first = page(f'<article><h1>The ferry</h1>{text}</article><a href="/ferry_2.html" rel="next">Next</a>')
    web.routes |= {"/ferry.html": first, "/ferry_2.html": second}
    result = json.loads(run("read", f"{web.url}/ferry.html", "--json").stdout)
    assert (result["status"], [each["code"] for each in result["warnings"]]) == ("drifted", ["next-page"])
    assert "On day 8" in result["content"]


def test_a_run_on_a_crawl_that_failed_is_stale(web, site, run):
    web.routes["/"] = book(0)
    for name in ("last", "next", "stale"):
        web.routes |= {"/": (500, {}, "")} if name == "stale" else {}
        run("crawl", web.url, "-o", "site", "--delay", 0, "--max-depth", 0, code=name == "stale")
        run("apply", "books.json", "site", "-o", f"{name}.jsonl")
    run("changes", "last.jsonl", "next.jsonl", "--strict")
    assert "stale" in run("changes", "next.jsonl", "stale.jsonl", "--strict", code=1).stderr
