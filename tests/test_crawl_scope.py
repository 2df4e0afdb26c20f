import gzip
from calendar import month_name

import pytest
from server import linking, redirect, serving

import wrapper
from wrapper.crawling.addresses import address_of
from wrapper.crawling.scope import CrawlScope, Link
from wrapper.crawling.settings import Settings
from wrapper.sources.patterns import Patterns, spellings

TREE = {"/": linking("/a", "/b"), "/a": linking("/a1", "/a2"), "/b": linking("/b-sale"), "*": linking("/")}


def sitemap(kind, *urls):
    entries = "".join(f"<{kind}><loc>{url}</loc></{kind}>" for url in urls)
    root = "urlset" if kind == "url" else "sitemapindex"
    return f'\n<?xml version="1.0"?><{root} xmlns="http://www.sitemaps.org/schemas/sitemap/0.9">{entries}</{root}>'


@pytest.mark.parametrize(
    ("settings", "paths"),
    [
        ({}, "/ /a /b /a1 /a2 /b-sale"),
        ({"order": "depth"}, "/ /a /a1 /a2 /b /b-sale"),
        ({"keywords": {"/B": 2, "a2": 1}}, "/ /b /b-sale /a /a2 /a1"),
        ({"max_depth": 1}, "/ /a /b"),
        ({"max_depth": 0}, "/"),
        ({"max_pages": 2, "concurrency": 8}, "/ /a"),
        ({"patterns": "/a"}, "/ /a /a1 /a2"),
        ({"patterns": ["/a", "!2$"]}, "/ /a /a1"),
        ({"patterns": ["/a", "!/b"], "regex": "/b"}, "/ /b /b-sale"),
    ],
)
def test_what_is_visited_and_in_which_order(web, crawl, settings, paths):
    web.routes |= TREE
    crawl(**settings)
    assert web.paths == paths.split()


@pytest.mark.parametrize(
    ("settings", "kept"),
    [
        ({"process": "^/a*1"}, ["/a1"]),
        ({"process": "/b", "process_regex": r"/a\d"}, ["/a1", "/a2"]),
        ({"html_patterns": 'href="/b'}, ["/", "/b"]),
        ({"process": "/a1", "max_pages": 1}, ["/a1"]),
    ],
)
def test_what_is_kept(web, crawl, settings, kept):
    web.routes |= TREE
    crawl(**settings)
    assert crawl.kept == kept


@pytest.mark.parametrize(
    ("pattern", "fits"),
    [
        ("/电影/", True),
        ("^http://a.test/", True),
        ("^a.test", False),
        ("?id=*7$", True),
        ("id=1$", False),
        ("a.t.st", False),
        ("!id=", False),
        ("!x=", True),
        ("^http*7$", True),
    ],
)
def test_patterns(pattern, fits):
    assert Patterns([pattern]).allow(*spellings("http://a.test/%E7%94%B5%E5%BD%B1/?id=17")) == fits


@pytest.mark.parametrize(
    ("start", "domains", "url", "inside"),
    [
        ("https://www.shop.co.jp/", (), "http://img.shop.co.jp/", True),
        ("https://www.shop.co.jp/", (), "https://other.co.jp/", False),
        ("https://shop.test/", (), "https://myshop.test/", False),
        ("https://shop.test/", (), "https://shop.test:8443/", False),
        ("https://shop.test/", (), "https://shop.test@other.test/", False),
        ("https://a.github.io/", (), "https://b.github.io/", False),
        ("http://192.0.2.1/", (), "http://198.51.2.1/", False),
        ("https://www.shop.test/", ("Other.test",), "https://en.other.test/", True),
        ("https://www.shop.test/", ("other.test",), "https://img.shop.test/", False),
    ],
)
def test_domains(start, domains, url, inside):
    assert (not CrawlScope(Settings((start,), domains)).why_not_visit(Link(address_of(url)))) == inside


def test_a_shorter_way_brings_pages_back_in_reach(web, crawl):
    web.routes |= {
        "/": linking("/a", "/b"),
        "/a": linking("/a1"),
        "/a1": linking("/x"),
        "/b": linking("/x"),
        "/x": linking("/y"),
        "/y": linking("/z"),
    }
    assert crawl(order="depth", max_depth=3)["/z"] == "skipped deeper than 3"
    assert web.paths == ["/", "/a", "/a1", "/x", "/b", "/y"]


def test_a_page_is_fetched_once_however_it_is_spelled(web, crawl):
    web.routes |= {
        "/": linking(
            "/p?a=1&b=2", "x/../p?b=2&a=1#top", f"{web.url.upper()}/%70?a=1&b=2&utm_source=x", "#", web.url
        ),
        "*": "<p>p",
    }
    crawl()
    assert web.paths == ["/", "/p?a=1&b=2"]


def test_links_of_every_kind_in_the_encoding_of_their_page(web, crawl):
    html = '<base href="/d/"><meta http-equiv=Refresh content="0; URL=r"><link rel=next href=n><link rel=icon href=i><a href="片?q=片">片</a><iframe src=f></iframe>'
    web.routes |= {"/": (200, {"Content-Type": "text/html; charset=gbk"}, html.encode("gbk")), "*": "<p>p"}
    crawl()
    assert web.paths == ["/", "/d/r", "/d/n", "/d/%E7%89%87?q=%C6%AC", "/d/f"]
    assert next(iter(crawl.done)).encoding in ("gbk", "gb18030")


def test_sitemaps_named_in_robots_come_after_the_links(web, crawl):
    web.routes |= {
        "/robots.txt": f"Sitemap: {web.url}/index.xml",
        "/index.xml": sitemap(
            "sitemap", *(f"{web.url}/{name}" for name in ("a.xml.gz", "index.xml", "b.txt", "bad.xml"))
        ),
        "/a.xml.gz": (
            200,
            {"Content-Type": "application/gzip"},
            gzip.compress(sitemap("url", f"{web.url}/lone").encode()),
        ),
        "/b.txt": (200, {"Content-Type": "text/plain"}, f"\ufeff{web.url}/listed\r\n"),
        "/bad.xml": sitemap("url", f"{web.url}/first")[:-5],
        "/": linking("/linked"),
        "*": "<p>p",
    }
    assert crawl()["/bad.xml"].startswith("failed The sitemap is damaged")
    assert crawl.kept == ["/", "/linked", "/lone", "/listed", "/first"]


def test_a_sitemap_as_the_start(web, crawl):
    web.routes |= {
        "/s.xml": (200, {"Content-Type": "text/xml"}, sitemap("url", f"{web.url}/a", f"{web.url}/b")),
        "*": linking("/c"),
    }
    crawl("/s.xml", max_depth=0, patterns="!/b")
    assert crawl.kept == ["/a"]


def test_scope_and_robots_hold_for_redirects(web, crawl):
    with serving() as other:
        web.routes |= {
            "/robots.txt": "User-agent: *\nDisallow: /private",
            "/": redirect("/home"),
            "/home": linking("/go1", "/go2", "/go3", "/go4", "/go5", "file:///x", "http://[", other.url),
            "/go1": redirect(other.url + "/x"),
            "/go2": redirect("/private"),
            "/go3": redirect("/elsewhere"),
            "/go4": redirect("ftp://127.0.0.1/x"),
            "/go5": redirect("/home", 301),
        }
        outcomes = crawl(patterns=["/go", "/private"])
    assert not other.requests and web.paths == ["/", "/home", "/go1", "/go2", "/go3", "/go4", "/go5"]
    assert outcomes[other.url + "/x"] == "skipped outside the domains"
    assert outcomes["/private"] == "skipped disallowed by robots.txt"
    assert outcomes["/elsewhere"] == "skipped fits no crawl pattern"
    assert outcomes["file:///x"] == outcomes["ftp://127.0.0.1/x"] == "skipped not an http or https address"


def test_redirects_end(web, crawl):
    web.routes |= {
        "/": linking("/a", "/self", "/1"),
        "/a": redirect("/b"),
        "/b": redirect("/a"),
        "/self": redirect("/self"),
    }
    web.routes["*"] = lambda request: redirect(f"/{int(request.path[1:]) + 1}")
    outcomes = crawl()
    assert outcomes["/a"] == outcomes["/self"] == outcomes["/11"] == "failed the redirects go on without end"


def test_calendars_and_growing_paths_end_but_a_long_list_does_not(web, crawl):
    def page(request):
        if request.path.startswith("/in/"):
            return linking("in/")
        _, kind, number = request.path.split("/")
        text = (
            month_name[int(number) % 12 + 1]
            if kind == "month"
            else "".join(chr(97 + int(each)) for each in number)
        )
        return linking(*[f"/{kind}/{int(number) + 1}"] * (kind == "month" or int(number) < 200), text=text)

    web.routes |= {"/": linking("/month/0", "/list/0", "/in/"), "*": page}
    crawl()
    assert "/list/200" in crawl.kept and "/month/100" in crawl.kept and "/month/120" not in crawl.kept
    assert sum(path.startswith("/in/") for path in crawl.kept) == 3
    assert "endless" in crawl.done.warnings[0]


def test_downloads_stay_in_the_folder(web, crawl, tmp_path):
    pdf = {"Content-Type": "application/pdf"}
    web.routes |= {
        "/": linking("/..%2F..%2Fa.PDF", "/get?pdf", "/b.zip") + '<img src="/c.png"><img src="/d.gif">',
        "/get?pdf": (200, pdf | {"Content-Disposition": 'attachment; filename="../../../b.html"'}, "B"),
        "*": (200, pdf, "A"),
    }
    assert crawl()["/get?pdf"] == "skipped application/pdf, not a page"
    assert web.paths == ["/", "/get?pdf"]
    assert crawl(download=["pdf", ".png"])["/b.zip"] == "skipped a file, not a page"
    files = {each.name[13:]: each.read_text() for each in (tmp_path / "site/files").iterdir()}
    assert files == {"a.PDF": "A", "b.html": "B", "c.png": "A"}
    assert [each.name for each in tmp_path.iterdir()] == ["site"]
    assert len(wrapper.cluster(tmp_path / "site")) == 1
    assert crawl()["/c.png"] == "unchanged"


@pytest.mark.parametrize(
    ("arguments", "cause"),
    [
        (["shop.test"], "https://"),
        (["file:///x"], "not a web address"),
        (["http://ann:pw@127.0.0.1:1/"], "leave the user name and password out"),
        ([], "holds no crawl"),
        (["URL", "--regex", "("], "not a regular expression"),
        (["URL", "--delay", "-1"], "delay"),
        (["URL", "--order", "best"], "keyword"),
        (["URL", "--keyword", "a=b"], "WORD=NUMBER"),
        (["URL", "--if-due"], "--every"),
    ],
)
def test_wrong_calls(web, run, tmp_path, arguments, cause):
    arguments = [web.url if each == "URL" else each for each in arguments]
    assert cause in run("crawl", *arguments, "-o", tmp_path / "site", code=2).stderr
    assert not (tmp_path / "site").exists()
