"""Several listings, a sitemap, or a home page as the start of `scrape`."""

import gzip

import pytest
from shops import Shop, ids_in, table_in

import wrapper

XML = {"Content-Type": "application/xml"}


@pytest.fixture
def shop(web, tmp_path, monkeypatch):
    """Its sale has two items of the first listing, and three more."""
    monkeypatch.chdir(tmp_path)
    whole, tents, sale = Shop(count=15), Shop(count=12), Shop(count=15)
    sale.items = dict(list(sale.items.items())[10:])
    web.routes |= {"/sale/": sale.listing(1), "*": tents}
    web.routes |= {path: whole.detail(item) for path, item in whole.items.items()}
    return whole


def scraped(run, *arguments, code=0):
    said = run("scrape", *arguments, "-o", "t.csv", "--delay", 0, code=code).stderr
    return table_in("t.csv"), said


def test_an_item_of_two_listings_stands_once_with_the_first(shop, web, run):
    rows, _ = scraped(run, f"{web.url}/tents/", f"{web.url}/sale/")
    assert ids_in(rows) == list(range(101, 116)) and {row["status"] for row in rows} == {"ok"}
    assert [row["listing"].removeprefix(web.url) for row in rows] == ["/tents/"] * 12 + ["/sale/"] * 3
    assert web.paths.count("/item/111") == 1
    run("edit", "t.scrape", "--rename", "Weight=weight")
    assert [row["weight"] for row in table_in("t.csv")] == [row["Weight"] for row in rows]


def test_a_listing_that_fails_or_is_unlike_the_first_is_a_gap_and_an_empty_one_is_none(shop, web):
    web.routes |= {
        "/none/": shop.framed("Stoves", "<p>No products found.</p>"),
        "/odd/": "<header><p>0 items</p></header><h1>Our story</h1><p>Your basket: no items</p>",
    }
    with pytest.warns(UserWarning) as caught:
        urls = [web.url + path for path in ("/tents/", "/gone/", "/none/", "/odd/", "/sale/")]
        rows = wrapper.scrape(urls, details=False, delay=0)
    assert len(rows) == 15
    assert [path in str(one.message) for one, path in zip(caught, ("/gone/", "/odd/"), strict=True)] == [
        True
    ] * 2


def test_rows_with_no_address_stand_with_each_listing_that_has_them(shop, web):
    def timetable(*towns):
        rows = "".join(
            f"<tr><td>{town}</td><td>{len(town)}:15</td><td>Bay {town[0]}</td></tr>" for town in towns
        )
        return shop.framed("Buses", f"<table><tr><th>To<th>Leaves<th>From</tr>{rows}</table>")

    web.routes |= {
        "/mon": timetable("Ashby", "Colne", "Deal", "Ely"),
        "/tue": timetable("Deal", "Frome", "Goole"),
    }
    rows = wrapper.scrape([f"{web.url}/mon", f"{web.url}/tue"], delay=0)
    assert [row["listing"][-3:] for row in rows if "Deal" in row.values()] == ["mon", "tue"]


def test_the_listings_share_the_limit_on_pages(shop, web, run):
    rows, said = scraped(
        run, f"{web.url}/tents/", f"{web.url}/sale/", "--no-details", "--max-pages", 2, code=1
    )
    assert len(rows) == 12 and "The limit on pages, 2, is reached" in said


def urlset(web, paths):
    return "<urlset>" + "".join(f"<url><loc>{web.url}{path}</loc></url>" for path in paths) + "</urlset>"


@pytest.fixture
def sitemaps(shop, web):
    paths = list(shop.items)
    index = "".join(f"<sitemap><loc>{web.url}/{name}</loc></sitemap>" for name in ("a.xml", "b.xml.gz"))
    web.routes |= {
        "/sitemap.xml": (200, XML, f"<sitemapindex>{index}</sitemapindex>"),
        "/a.xml": (200, XML, urlset(web, ["/about", *paths[:9]])),
        "/b.xml.gz": (
            200,
            {"Content-Type": "application/gzip"},
            gzip.compress(urlset(web, paths[8:]).encode()),
        ),
    }


def test_a_sitemaps_addresses_are_the_rows(sitemaps, shop, web, run):
    rows, _ = scraped(run, f"{web.url}/sitemap.xml", "--pattern", "/item/")
    assert [(row["title"], row["Weight"], row["url"], row["status"]) for row in rows] == [
        (item["title"], item["pairs"]["Weight"], web.url + path, "ok") for path, item in shop.items.items()
    ]
    assert "/about" not in web.paths and "link" not in rows[0]
    run("edit", "t.scrape", "--drop", "Weight")
    assert len(table_in("t.csv")) == 15


def test_a_sitemap_that_fails_or_passes_the_limit_is_a_gap(sitemaps, web, run):
    rows, said = scraped(run, f"{web.url}/sitemap.xml", "--pattern", "/item/", "--max-pages", 6, code=1)
    assert len(rows) == 5 and "The limit on pages" in said
    web.routes["/b.xml.gz"] = (500, {}, "")
    rows, said = scraped(run, f"{web.url}/sitemap.xml", "--pattern", "/item/", code=1)
    assert len(rows) == 9 and "b.xml.gz failed" in said


def test_a_home_page_names_its_listings(shop, web, run):
    links = '<p>Welcome. See the <a href="/tents/">tents</a> or the <a href="/sale/">sale</a>, or <a href="/logout">go</a>.</p>'
    web.routes["/"] = shop.framed("Outpost", links)
    said = run("scrape", web.url, "--delay", 0, code=1).stderr
    assert f"{web.url}/tents/ (8 rows, and further pages)\n  {web.url}/sale/ (5 rows)" in said
    assert "/logout" not in web.paths


def test_a_home_pages_own_list_comes_with_advice(shop, web, run):
    web.routes["/"] = web.routes["/sale/"].replace("<footer>", '<footer><a href="/tents/">All tents</a>')
    rows, said = scraped(run, web.url, "--no-details")
    assert len(rows) == 5 and "may be only a selection" in said and f"{web.url}/tents/" in said


def test_a_lost_pager_stays_a_gap_on_later_runs(shop, web, run):
    scraped(run, f"{web.url}/tents/", "--no-details")
    web.routes["*"] = Shop(count=8)
    for _ in range(2):
        rows, said = scraped(run, f"{web.url}/tents/", "--no-details", code=1)
        assert len(rows) == 12 and "shows no pager" in said
