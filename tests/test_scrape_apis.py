"""A JSON API as the listing, in the usual styles of paging."""

import json
from pathlib import Path
from urllib.parse import parse_qsl, urlsplit

import pytest
from shops import Shop, table_in

import wrapper

SIZE = 8
ITEMS = [
    {"id": n, "name": f"Tent {chr(65 + n) * 3}", "maker": {"name": f"Maker {n % 3}"}, "tags": ["a", f"t{n}"]}
    for n in range(21)
]


def after(at):
    return at + SIZE if at + SIZE < len(ITEMS) else None


def by_page(query):
    return (int(query.get("page", 1)) - 1) * SIZE


def by(name):
    return lambda query: int(query.get(name, "c0").lstrip("c"))


def cursor(at):
    return after(at) and f"c{after(at)}"


# Each has its start's query, how it finds the first row, and its reply with the headers.
STYLES = {
    "next address": (
        "",
        by("from"),
        lambda rows, at: ({"count": 21, "next": after(at) and f"/api?from={after(at)}", "results": rows}, {}),
    ),
    "hal": (
        "",
        by("from"),
        lambda rows, at: (
            {
                "_embedded": {"tents": rows},
                "_links": {"next": {"href": f"?from={after(at)}"}} if after(at) else {},
            },
            {},
        ),
    ),
    "link header": (
        "",
        by("from"),
        lambda rows, at: (rows, {"Link": f'</api?from={after(at)}>; rel="next"'} if after(at) else {}),
    ),
    "page in the address": ("?page=1", by_page, lambda rows, at: (rows, {})),
    "page in the reply": (
        "",
        by_page,
        lambda rows, at: ({"data": rows, "meta": {"current_page": at // SIZE + 1, "last_page": 3}}, {}),
    ),
    "pages in a header": ("", by_page, lambda rows, at: (rows, {"X-WP-TotalPages": 3})),
    "offset in the address": ("?offset=0&limit=50", by("offset"), lambda rows, at: ({"items": rows}, {})),
    "offset in the reply": ("", by("skip"), lambda rows, at: ({"tents": rows, "total": 21, "skip": at}, {})),
    "token": ("", by("pageToken"), lambda rows, at: ({"items": rows, "nextPageToken": cursor(at)}, {})),
    "cursor": (
        "",
        by("cursor"),
        lambda rows, at: ({"members": rows, "response_metadata": {"next_cursor": cursor(at) or ""}}, {}),
    ),
    "relay": (
        "",
        by("after"),
        lambda rows, at: (
            {
                "data": {
                    "nodes": rows,
                    "pageInfo": {"endCursor": f"c{at + SIZE}", "hasNextPage": bool(after(at))},
                }
            },
            {},
        ),
    ),
}


def as_json(data, headers=()):
    return 200, {"Content-Type": "application/json", **dict(headers)}, json.dumps(data)


def api(style, items=ITEMS):
    _, start_of, reply = STYLES[style]

    def answer(request):
        at = start_of(dict(parse_qsl(urlsplit(request.path).query)))
        return as_json(*reply(items[at : at + SIZE], at))

    return answer


@pytest.fixture
def scrape_api(web, run, tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)

    def invoke(route, query="", *options, code=0):
        web.routes["*"] = route
        result = run("scrape", f"{web.url}/api{query}", "-o", "t.csv", "--delay", 0, *options, code=code)
        invoke.said = result.stderr
        return table_in("t.csv") if Path("t.csv").exists() else None

    return invoke


@pytest.mark.parametrize("style", STYLES)
def test_every_page_is_read_into_flat_columns(scrape_api, style):
    rows = scrape_api(api(style), STYLES[style][0])
    assert list(rows[0]) == ["id", "name", "maker_name", "tags", "status"]
    assert [(row["id"], row["maker_name"], row["status"]) for row in rows] == [
        (str(item["id"]), item["maker"]["name"], "ok") for item in ITEMS
    ]


@pytest.mark.parametrize("name", ["from", "start", "p"])
def test_a_filter_with_the_name_of_an_offset_is_left_as_it_is(scrape_api, web, name):
    assert len(scrape_api(as_json({"items": ITEMS[:8], name: 2020}), f"?{name}=2020")) == 8
    assert len(scrape_api(api("offset in the address"), f"?{name}=2020&offset=0")) == 21
    assert all(f"{name}=2020" in path for path in web.paths)


def test_such_a_name_is_an_offset_if_it_starts_at_zero(scrape_api):
    def answer(request):
        at = int(request.path.rpartition("=")[2])
        return as_json({"items": ITEMS[at : at + SIZE]})

    assert len(scrape_api(answer, "?from=0")) == 21


def test_one_reply_is_enough_and_rows_may_be_arrays(scrape_api):
    reply = {"columns": ["id", "city"], "rows": [[1, "Oslo"], [2, "Lima"]], "facets": [{"a": "b"}] * 9}
    assert scrape_api(as_json(reply))[1] == {"id": "2", "city": "Lima", "status": "ok"}


@pytest.mark.parametrize(
    ("reply", "words"),
    [
        ({"items": ITEMS[:8], "total": 21}, "says that it has 21 results, and 8 were read"),
        ({"items": ITEMS[:8], "has_more": True}, "says that there is more"),
        ({"items": ITEMS[:8], "next_key": "c8"}, "says that there is more"),
    ],
)
def test_rows_that_the_reply_tells_of_and_that_were_not_had_are_a_gap(scrape_api, reply, words):
    assert len(scrape_api(as_json(reply), code=1)) == 8
    assert words in scrape_api.said


@pytest.mark.parametrize("reply", [(500, {}, ""), as_json({"error": "slow down"}), (200, {}, '{"items": [{')])
def test_a_failing_page_is_a_gap(scrape_api, web, reply):
    web.routes["/api?page=2"] = reply
    scrape_api(api("page in the address"), "?page=1", code=1)
    assert "Page 2 of the listing" in scrape_api.said


def test_a_key_that_only_a_late_row_has_is_not_lost(web):
    items = [{"id": n, "name": f"Tent {n}", "note": "worn" if n == 55 else None} for n in range(60)]
    web.routes["*"] = api("page in the address", items)
    rows = wrapper.scrape(f"{web.url}/api?page=1", delay=0)
    assert [row["other_pairs"] for row in rows if row["other_pairs"]] == [{"note": ["worn"]}]


def test_a_rows_own_page_is_read_too(scrape_api, web):
    shop = Shop(count=6)
    rows = [
        {"title": item["title"], "url": item["link"], "stock": item["id"]} for item in shop.items.values()
    ]
    web.routes["/api"] = as_json(rows)
    first, item = scrape_api(shop)[0], shop.items["/item/101"]
    assert (first["title"], first["stock"], first["Weight"]) == (
        item["title"],
        "101",
        item["pairs"]["Weight"],
    )
    assert (first["url"], first["status"]) == (f"{web.url}/item/101", "ok")


def test_a_later_run_sees_a_new_link_header_on_the_same_body_and_can_be_edited(scrape_api, run):
    assert len(scrape_api(as_json(ITEMS[:8], {"ETag": '"a"'}))) == 8
    assert len(scrape_api(api("link header"))) == 21
    results = wrapper.load("t.scrape/listing.json").apply_many(wrapper.Crawl("t.scrape/crawl"))
    assert sum(len(result.records["items"]) for result in results) == 21
    run("edit", "t.scrape", "--rename", "maker_name=maker", "--type", "id=number")
    assert table_in("t.csv")[20]["maker"] == "Maker 2"


def test_fields_may_be_asked_for(scrape_api):
    assert scrape_api(api("token"), "", "--field", "name")[20] == {"name": "Tent UUU", "status": "ok"}


def test_robots_txt_holds_and_a_reply_with_no_array_is_refused(scrape_api, web):
    scrape_api(as_json({"message": "hello"}), code=1)
    assert "no array of objects" in scrape_api.said
    web.routes["/robots.txt"] = "User-agent: *\nDisallow: /api?page=2"
    scrape_api(api("page in the address"), "?page=1", code=1)
    assert "/api?page=2" not in web.paths
