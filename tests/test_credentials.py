"""Headers and cookies reach their own site, and no other host, file or message."""

import gzip
from pathlib import Path

import pytest
from server import linking, redirect, serving
from shops import Shop, assert_whole, table_in

import wrapper
from wrapper.crawling.browser import installed_chromium
from wrapper.crawling.credentials import Credentials

SECRET, RENEWED = "s3cret-value", "renewed-value"
LOG_IN = '<title>Sign in</title><form><input name="user"><input type="password" name="word"></form>'
COOKIE = f"127.0.0.1\tFALSE\t/\tFALSE\t0\tsession\t{SECRET}\n"
WAYS = {
    "token": ("--header", f"Authorization: Bearer {SECRET}"),
    "cookie": ("--header", f"Cookie: theme=dark; session={SECRET}"),
    "file": ("--cookies", "cookies.txt"),
}


def locked(shop):
    """It renews the session with each page."""

    def answer(request):
        if SECRET not in str(request.headers) and RENEWED not in str(request.headers):
            return LOG_IN if request.path == "/login" else redirect("/login")
        status, headers, body = shop(request)
        return status, headers | {"Set-Cookie": f"session={RENEWED}; Path=/"}, body

    return answer


@pytest.fixture(autouse=True)
def cookies(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    Path("cookies.txt").write_text(f"# Netscape HTTP Cookie File\n{COOKIE}")


@pytest.fixture
def other(web):
    """A second host. Cookies know no ports, so it has another name too."""
    with serving() as site:
        site.url = site.url.replace("127.0.0.1", "localhost")
        site.routes["*"] = linking(text="Another site")
        yield site


def assert_nothing_stored(folder):
    for path in filter(Path.is_file, Path(folder).rglob("*")):
        data = gzip.decompress(path.read_bytes()) if path.suffix == ".gz" else path.read_bytes()
        assert SECRET.encode() not in data and RENEWED.encode() not in data, path


def assert_saw_nothing(site):
    assert site.paths
    assert not any(word in str(headers) for _, headers, _ in site.requests for word in (SECRET, RENEWED))


@pytest.mark.parametrize("way", WAYS)
def test_a_listing_behind_a_log_in_is_read_and_no_secret_is_stored(scrape, web, way):
    shop = Shop(count=10)
    assert_whole(scrape(locked(shop), *WAYS[way]), shop)
    assert_nothing_stored("tents.scrape")
    assert SECRET not in scrape.said
    assert f"session={RENEWED}" in web.requests[-1][1]["Cookie"]


def test_a_later_run_without_them_or_with_a_stale_one_leaves_the_table(scrape, web):
    shop = locked(Shop(count=10))
    good = scrape(shop, "--no-details", *WAYS["file"])
    assert scrape(shop, "--no-details", code=1) == good
    assert "The last run sent the header Cookie" in scrape.said and not web.requests
    assert scrape(shop, "--no-details", "--header", "Cookie: session=stale", code=1) == good
    assert "asks for a log-in" in scrape.said
    assert scrape(Shop(count=10), "--no-details", "--header", "Cookie:") == good
    assert scrape(Shop(count=10), "--no-details") == table_in("tents.csv")


@pytest.mark.parametrize("way", WAYS)
def test_they_follow_no_redirect_and_no_link_elsewhere(run, web, other, way):
    web.routes |= {"/": linking("/away", f"{other.url}/b", "/logout"), "/away": redirect(f"{other.url}/a")}
    domains = ["--domain", "localhost", "--domain", "127.0.0.1"]
    run("crawl", web.url, "-o", "site", "--delay", 0, *domains, *WAYS[way])
    assert sorted(other.paths) == ["/a", "/b"] and "/logout" not in web.paths
    assert all(SECRET in str(headers) for _, headers, _ in web.requests)
    assert_saw_nothing(other)
    assert_nothing_stored("site")
    assert "is not stored" in run("crawl", "-o", "site", code=1).output


def test_a_header_goes_to_no_other_port_and_is_not_sent_in_the_clear():
    credentials, starts = Credentials({"X-Key": SECRET}), ["https://a.test/", "http://b.test/"]
    urls = [
        "https://a.test/x",
        "https://b.test/",
        "http://a.test/",
        "https://a.test:81/",
        "https://w.a.test/",
    ]
    assert [url for url in urls if credentials.headers_for(url, starts)] == urls[:2]


def test_a_command_that_takes_addresses_as_pages_sends_them(run, web):
    shop = Shop(count=3)
    web.routes |= {"*": locked(shop), "/robots.txt": "User-agent: *\nCrawl-delay: 0"}
    assert shop.items["/item/101"]["title"] in run("read", f"{web.url}/item/101", *WAYS["file"]).stdout
    assert b"Weight" in wrapper.fetch(f"{web.url}/item/101", headers={"X-Key": SECRET}, delay=0).html


@pytest.mark.parametrize("encoding", ["utf-8", "utf-8-sig", "utf-16"])
def test_a_cookie_file_is_read_as_browsers_export_it(web, other, encoding):
    lines = [
        f"#HttpOnly_{COOKIE}",
        "127.0.0.1\tFALSE\t/\tFALSE\t1\texpired\tx\n",
        "127.0.0.1\tFALSE\t/\tTRUE\t0\tsecure\tx\n",
        "localhost\tFALSE\t/\tFALSE\t\tcity\t東京\n",
    ]
    Path("cookies.txt").write_bytes("".join(lines).replace("\n", "\r\n").encode(encoding))
    web.routes["/"] = redirect(other.url)
    wrapper.fetch(web.url, cookies="cookies.txt", delay=0)
    assert web.requests[-1][1]["Cookie"] == f"session={SECRET}"
    assert other.requests[-1][1]["Cookie"].encode("latin-1").decode() == "city=東京"


@pytest.mark.parametrize(
    "options",
    [
        ("--header", f"Bearer {SECRET}"),
        ("--header", f"Bearer {SECRET}: x"),
        ("--header", f"X-Key: {SECRET}\nX-Other: 1"),
        ("--cookies", f"session={SECRET}"),
        ("--cookies", "bad.txt"),
    ],
)
def test_a_wrong_option_is_refused_without_showing_its_value(run, web, options):
    Path("bad.txt").write_text(f'[{{"name": "session", "value": "{SECRET}"}}]')
    assert SECRET not in run("scrape", web.url, *options, code=2).output
    assert not web.requests


@pytest.mark.skipif(not installed_chromium(), reason="no browser")
@pytest.mark.parametrize("way", ["token", "file"])
def test_a_rendered_page_gets_its_data_and_another_host_gets_no_secret(run, web, other, way):
    script = f"fetch('{other.url}/seen'); fetch('/away'); fetch('/data').then(r => r.text()).then(t => p.append(t))"
    web.routes |= {
        "/": f"<p id=p></p><script>{script}</script>",
        "/away": redirect(f"{other.url}/moved"),
        "/data": lambda request: "members only" if SECRET in str(request.headers) else "nothing",
    }
    run("crawl", web.url, "-o", "site", "--delay", 0, "--render", "--domain", "localhost", *WAYS[way])
    assert b"members only</p>" in next(iter(wrapper.Crawl("site"))).html
    assert_saw_nothing(other)
    assert_nothing_stored("site")
