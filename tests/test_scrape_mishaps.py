"""When a site misbehaves, `scrape` has every row, or says that some may be lacking and exits with 1."""

import json
import random
from pathlib import Path

import pytest
from server import redirect
from shops import Shop, assert_whole, ids_in, table_in

import wrapper
from wrapper.batch.outputs import write_table
from wrapper.scraping.listing_documents import ListingDocuments

LOG_IN = '<form><input name="user"><input type="password" name="word"></form>'


def forty(style="cards", **how):
    return Shop(style, count=40, **how)


def without_rows(shop, number):
    start, _, rest = shop.listing(number).partition(shop.style.rows.partition("{}")[0])
    return start + shop.style.pager[:5] + rest.rpartition(shop.style.pager[:5])[2]


def rows_of(shop, count):
    """Return the first rows of page 3."""
    items = list(shop.items.values())[16 : 16 + count]
    return shop.style.rows.format("".join(shop.style.row.format(**item) for item in items))


def broken_off(shop, number):
    html = shop.listing(number)
    return html[: html.index("/item/121") - 20]


MISHAPS = {
    "missing": lambda shop: (404, {}, ""),
    "failing": lambda shop: (400, {}, ""),
    "log-in": lambda shop: redirect("/login"),
    "first page": lambda shop: redirect("/tents/"),
    "notice": lambda shop: shop.framed("Something went wrong", "<p>Please come back later.</p>"),
    "empty": lambda shop: without_rows(shop, 3),
    "half": lambda shop: shop.listing(3).replace(rows_of(shop, 8), rows_of(shop, 3)),
    "half, with no pager": lambda shop: shop.framed("Tents", rows_of(shop, 3) + "<p>An error occurred.</p>"),
    "broken off": lambda shop: broken_off(shop, 3),
}


@pytest.mark.parametrize("style", ["cards", "blog"])  # the second has no page numbers
@pytest.mark.parametrize("mishap", MISHAPS)
def test_a_bad_middle_page_is_named_and_the_later_ones_are_read(scrape, web, style, mishap):
    shop = forty(style)
    web.routes |= {shop.address(3): MISHAPS[mishap](shop), "/login": shop.framed("Sign in", LOG_IN)}
    rows = scrape(shop, "--no-details", code=1)
    assert [n for n in ids_in(rows) if not 117 <= n <= 124] == [*range(101, 117), *range(125, 141)]
    assert f"Page 3 of the listing, {web.url}{shop.address(3)}," in scrape.said
    assert rows[0]["incomplete"].startswith("Page 3")


def test_a_missing_last_page_that_the_pager_shows_is_a_gap(scrape, web):
    shop = forty()
    web.routes[shop.address(5)] = (404, {}, "")
    assert len(scrape(shop, "--no-details", code=1)) == 32


@pytest.mark.parametrize("style", ["cards", "blog"])
def test_a_full_last_page_that_links_on_to_nothing_is_the_end(scrape, style):
    assert len(scrape(forty(style, last_links_on=True), "--no-details")) == 40


def test_an_incomplete_table_goes_beside_a_complete_one(scrape, web, run):
    shop = forty()
    complete = scrape(shop)
    web.routes[shop.address(3)] = (404, {}, "")
    assert scrape(shop, code=1) == complete
    assert len(table_in("tents.incomplete.csv")) == 32 and "tents.incomplete.csv" in scrape.said
    done = run("changes", "tents.csv", "tents.incomplete.csv", "--strict", code=1)
    assert [json.loads(line)["change"] for line in done.stdout.splitlines()] == ["failed"] * 8
    del web.routes[shop.address(3)]
    assert (scrape(shop), Path("tents.incomplete.csv").exists()) == (complete, False)


@pytest.mark.parametrize(
    ("control", "code"),
    [
        ('<button class="more">Load more</button>', 1),
        ('<a href="#" class="btn">もっと見る</a>', 1),
        ('<p><b>1</b> <a href="javascript:go(2)">2</a> <a href="javascript:go(2)">Next</a></p>', 1),
        ('<p><span class="current">1</span> <a href="#">2</a> <a href="#">3</a></p>', 1),
        ("<p>Page 1 of 5</p>", 1),
        ("<p>Showing 1–8 of 40</p>", 1),
        ("<p>Page <select><option>1<option>2</select> of 2</p>", 1),
        ('<div class="page"><script>writePager(4, 0, "index")</script></div>', 1),
        ('<div hx-get="/more?after=8" hx-trigger="revealed">Loading…</div>', 1),
        ('<div class="infinite-scroll-trigger"></div>', 1),
        ('<p><a href="/bag">Your bag</a></p><p>30 items</p>', 0),
        ("<h2>About us</h2><p>We sew…</p><button>Show more</button>", 0),
        ("<p>Showing 1–8 of 8</p>", 0),
        ('<p><b>1</b> <a href="javascript:void(0)">下一页</a></p>', 0),
        ("<p><button disabled>Next</button></p>", 0),
        ('<button style="display: none">Load more</button>', 0),
    ],
)
def test_more_rows_that_no_address_leads_to_are_a_gap(scrape, web, control, code):
    shop = Shop(count=8)
    web.routes["/tents/"] = (
        shop.listing(1).partition('<nav class="pagination">')[0] + control + "</main></html>"
    )
    assert len(scrape(shop, "--no-details", code=code)) == 8


@pytest.mark.parametrize("later", [["--max-pages", 1000], []])
def test_a_limit_on_pages_is_a_gap_and_does_not_stay(scrape, web, later):
    shop = forty()
    assert len(scrape(shop, "--max-pages", 20, code=1)) == 24
    assert (len(web.paths) <= 22, "limit on pages, 20," in scrape.said) == (True, True)
    fetched = set(web.paths) - set(shop.paths)
    assert_whole(scrape(shop, *later), shop)
    assert fetched.isdisjoint(web.paths)


@pytest.mark.parametrize("has_links", [True, False])
def test_a_last_page_that_repeats_with_changing_counts_is_read_once(scrape, web, has_links):
    shop, chance = forty("blog", last_links_on=True), random.Random(1)
    shop.paths |= {shop.address(n): n for n in range(6, 17)}
    plain = shop.listing

    def watched(number):
        parts = plain(number).split("</article>")
        html = "".join(
            f"{part}<i>{chance.randint(2, 99)} people viewing</i></article>" for part in parts[:-1]
        )
        return (html if has_links else html.replace('<h2><a href="', '<h2><a id="')) + parts[-1]

    shop.listing = watched
    assert len(scrape(shop, "--no-details")) == 40
    assert shop.address(7) not in web.paths


@pytest.mark.parametrize("counts", [True, False])
def test_an_item_that_slips_between_two_pages_is_found(scrape, web, counts):
    shop = forty(counts=counts)

    def deleting(request):
        shop.items.pop("/item/110", None)
        return shop(request)

    web.routes[shop.address(4)] = deleting
    assert_whole(scrape(shop), shop)


def test_a_listing_that_never_holds_still_is_a_gap(scrape, web):
    shop = Shop(count=200, per_page=4)
    shop.paths = {shop.address(n): n for n in range(1, 4)}

    def changing(request):
        kept = random.Random(len(web.requests)).sample(list(everything), 12)
        shop.items = {path: everything[path] for path in kept}
        return shop(request)

    everything = dict(shop.items)
    scrape(changing, "--no-details", code=1)
    assert "kept changing" in scrape.said


def test_a_run_that_is_resumed_reads_the_listing_as_it_is_now(scrape, web, monkeypatch):
    shop = forty()
    with monkeypatch.context() as patch:
        patch.setattr(ListingDocuments, "fetch", _stopping_at(4))
        assert scrape(shop, code=1) is None
    del shop.items["/item/102"]
    assert_whole(scrape(shop), shop)


def _stopping_at(last):
    fetch = ListingDocuments.fetch

    def stopping(pages, address, number):
        if number == last:
            raise KeyboardInterrupt
        return fetch(pages, address, number)

    return stopping


def test_a_second_run_is_refused_while_the_first_is_writing(scrape, web, monkeypatch):
    shop, refusals = Shop(), []

    def writing(*arguments):
        with pytest.raises(wrapper.WrapperError, match="Another run") as refusal:
            wrapper.scrape(f"{web.url}/tents/", folder="tents.scrape")
        refusals.append(refusal)
        write_table(*arguments)

    monkeypatch.setattr("wrapper.scraping.write_table.write_table", writing)
    assert_whole(scrape(shop), shop)
    assert refusals


def test_in_python_a_gap_is_a_warning_and_a_key(web):
    web.routes["*"] = shop = forty()
    web.routes[shop.address(2)] = (404, {}, "")
    with pytest.warns(UserWarning, match="Page 2 .* may lack rows"):
        rows = wrapper.scrape(f"{web.url}/tents/", details=False, delay=0)
    assert (len(rows), "404" in rows[0]["incomplete"]) == (32, True)


NOT_ITS_OWN = {
    "notice": lambda shop: shop.framed("Page not found", "<p>We have looked everywhere.</p>"),
    "other words": lambda shop: shop.framed("Gone fishing", '<p class="price">Sorry</p>'),
    "log-in": lambda shop: shop.framed("Members", LOG_IN),
    "redirect to a log-in": lambda shop: redirect("/login"),
    "redirect to an item": lambda shop: redirect("/item/123"),
    "another item": lambda shop: shop.detail(shop.item(999, "Other")),
}


@pytest.mark.parametrize("count", [1, 16])
@pytest.mark.parametrize("kind", NOT_ITS_OWN)
def test_a_page_that_is_not_the_item_s_leaves_the_card_s_values(scrape, web, kind, count):
    shop = Shop()
    web.routes |= {path: NOT_ITS_OWN[kind](shop) for path in list(shop.items)[:count]}
    web.routes["/login"] = shop.framed("Sign in", LOG_IN)
    rows = scrape(shop)
    for number, (row, item) in enumerate(zip(rows, shop.items.values(), strict=True)):
        is_own = number >= count
        assert (row["title"], row["price"]) == (item["title"], item["price"])
        assert row["Weight"] == (item["pairs"]["Weight"] if is_own else "")
        assert row["status"].startswith("ok" if is_own else "mismatch: "), row


@pytest.mark.parametrize("kind", ["notice", "other words", "redirect to a log-in"])
def test_no_row_is_ok_if_no_page_is_an_item_s(scrape, web, kind):
    shop = Shop()
    web.routes |= {path: NOT_ITS_OWN[kind](shop) for path in shop.items}
    web.routes["/login"] = shop.framed("Sign in", LOG_IN)
    rows = scrape(shop)
    assert [row["title"] for row in rows] == [item["title"] for item in shop.items.values()]
    assert all(row["status"].startswith("mismatch: ") for row in rows)
    web.routes = {"/robots.txt": (404, {}, "")}
    assert_whole(scrape(shop), shop)


def test_a_row_says_where_its_card_and_its_page_disagree(scrape, web):
    shop = Shop()
    item = shop.items["/item/105"]
    web.routes["/item/105"] = shop.detail(item | {"price": "$1.99"})
    row = scrape(shop)[4]
    assert (
        row["status"] == f"drifted: price is '{item['price']}' on the card, and '$1.99' on the item's page."
    )
    assert (row["price"], row["Weight"]) == (item["price"], item["pairs"]["Weight"])


def test_a_listing_that_has_lost_its_pager_does_not_replace_the_table(scrape, web):
    shop = forty()
    complete = scrape(shop, "--no-details")
    web.routes["/tents/"] = shop.listing(1).partition('<nav class="pagination">')[0] + "</main></html>"
    assert scrape(shop, "--no-details", code=1) == complete


def test_a_card_in_other_markup_is_a_row(scrape, web):
    shop = Shop(count=56)
    item = shop.items["/item/152"]
    promoted = f'<aside><a href="/item/152"><b>{item["title"]}</b></a> <i>Our pick</i></aside>'
    web.routes[shop.address(7)] = shop.listing(7).replace(shop.style.row.format(**item), promoted)
    rows = scrape(shop)
    assert (ids_in(rows), rows[51]["price"]) == (list(range(101, 157)), item["price"])
