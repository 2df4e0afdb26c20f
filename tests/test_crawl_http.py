"""What real servers and proxies send."""

import gzip
import random
import socketserver
import threading
from contextlib import suppress

import pytest
from packing import PACKINGS
from server import Handler, linking, redirect

import wrapper
from wrapper.sources.content_coding import PIECE_BYTES, Decoder, TooLarge

PAGE = f"<p>{random.Random(0).randbytes(3000).hex() * 50}".encode()


def test_packed_bodies_are_whole_or_fail(web, crawl):
    for number, (coding, pack) in enumerate(PACKINGS.values()):
        web.routes[f"/whole{number}"] = 200, {"Content-Encoding": coding}, pack(PAGE)
        web.routes[f"/cut{number}"] = 200, {"Content-Encoding": coding}, pack(PAGE)[:-20]
    web.routes["/no-coding"] = 200, {"Content-Encoding": "UTF-8"}, PAGE
    web.routes["/"] = linking(*web.routes)
    outcomes = crawl()
    assert [page.html for page in crawl.done][1:] == [PAGE] * (len(PACKINGS) + 1)
    cut = {outcome for path, outcome in outcomes.items() if "cut" in path}
    assert cut == {"failed its compressed data is cut short"}


@pytest.mark.parametrize("case", PACKINGS)
def test_a_body_unpacks_however_it_arrives_and_in_small_pieces(case):
    coding, pack = PACKINGS[case]
    for step in (1, 7, 2**20):
        decoder, packed = Decoder(coding, 2**20), pack(PAGE)
        pieces = (packed[at : at + step] for at in range(0, len(packed), step))
        assert b"".join(each for piece in pieces for each in decoder.feed(piece)) == PAGE
        decoder.finish()
    sizes = []
    with pytest.raises(TooLarge):
        sizes.extend(map(len, Decoder(coding, 2**20).feed(pack(b" " * 2**23))))
    assert 2**20 < sum(sizes) <= 2**20 + 4 * PIECE_BYTES


@pytest.mark.parametrize("value", ["北京".encode(), "voilà".encode(), "café".encode("latin-1")])
def test_a_cookie_goes_back_as_it_came(web, crawl, value):
    cookie = "city=" + value.decode("latin-1")
    web.routes |= {"/": (200, {"Set-Cookie": f"{cookie}; Path=/"}, linking("/next")), "/next": "<p>next"}
    assert crawl() == {"/": "new", "/next": "new"}
    assert web.requests[-1][1]["Cookie"] == cookie


def test_a_redirect_that_sets_a_cookie_and_leads_back(web, crawl):
    web.routes |= {
        "/": lambda request: "<p>home" if request.headers["Cookie"] else redirect("/check"),
        "/check": redirect("/setcookie"),
        "/setcookie": (302, {"Location": "/", "Set-Cookie": "seen=1"}, ""),
    }
    assert [crawl()["/"], crawl()["/"]] == ["new", "unchanged"]
    assert crawl.kept == ["/"]


@pytest.mark.parametrize("target", ["http://[bad/", "//[bad/", "http://a b/", "http://127.0.0.1:99999/"])
def test_an_invalid_address_fails_alone(web, crawl, target):
    web.routes |= {"/": linking("/moved", target, "/next"), "/moved": redirect(target), "/next": "<p>next"}
    web.routes["/robots.txt"] = f"Sitemap: {target}" if target[0] == "/" else "Allow: /"
    for _ in range(2):
        assert crawl()["/moved"].startswith("failed")
        assert crawl.kept == ["/", "/next"]


def test_a_location_is_joined_as_a_browser_does(web, crawl):
    web.routes |= {"/x/": redirect("a//b\\c"), "/x/a//b/c": "<p>here"}
    assert crawl("/x/")["/x/a//b/c"] == "new"


def test_a_page_that_ends_inside_a_meta_tag(web, crawl):
    web.routes |= {"/": linking("/next") + "<meta", "/next": "<p>next"}
    assert crawl() == {"/": "new", "/next": "new"}


@pytest.fixture
def proxy(web, monkeypatch):
    for name in ("no_proxy", "http_proxy", "https_proxy", "all_proxy"):
        monkeypatch.delenv(name, raising=False)
        monkeypatch.delenv(name.upper(), raising=False)
    return lambda address: monkeypatch.setenv("all_proxy", address)


@pytest.mark.parametrize(("greeting", "outcome"), [(b"\5\0", "new"), (b"nonsense", "failed")])
def test_a_socks_proxy(web, crawl, proxy, greeting, outcome):
    class Socks(socketserver.BaseRequestHandler):
        def handle(self):
            with suppress(ConnectionError):
                self.request.recv(100)
                self.request.sendall(greeting)
                if outcome == "new":
                    self.request.recv(100)
                    self.request.sendall(b"\5\0\0\1" + bytes(6))
                    Handler(self.request, self.client_address, web)

    web.routes["/"] = "<p>home"
    with socketserver.ThreadingTCPServer(("127.0.0.1", 0), Socks) as server:
        threading.Thread(target=server.serve_forever, args=[0.01], daemon=True).start()
        proxy(f"socks5://127.0.0.1:{server.server_address[1]}")
        try:
            assert crawl()["/"].split()[0] == outcome
        finally:
            server.shutdown()


@pytest.mark.parametrize(
    "address", ["socks://127.0.0.1:{}", "socks4://127.0.0.1:{}", "http://127.0.0.1:port"]
)
def test_a_proxy_that_can_t_be_used_is_named_as_the_cause(web, crawl, proxy, address):
    proxy(address.format(web.server_port))
    with pytest.raises(wrapper.WrapperError, match="ALL_PROXY"):
        crawl()
    assert web.requests == []


FEEDS = {
    "rss": """<?xml version="1.0"?><!-- a <b>note</b> --><rss version="2.0"><channel><link>{0}/other</link>
        <image><url>{0}/logo</url></image><item><guid>{0}/id</guid><link> {0}/a/1 </link></item>
        <item><guid>{0}/a/2</guid></item><item><guid isPermaLink="false">{0}/id</guid></item></channel></rss>""",
    "rss 1.0": """<rdf:RDF xmlns:rdf="http://www.w3.org/1999/02/22-rdf-syntax-ns#" xmlns="http://purl.org/rss/1.0/">
        <item><link>{0}/a/1</link></item><item><link>{0}/a/2</link></item></rdf:RDF>""",
    "atom": """\ufeff<feed xmlns="http://www.w3.org/2005/Atom" xml:base="/a/"><link href="{0}/other"/>
        <entry><link rel="edit" href="/edit"/><link href="1"/></entry>
        <entry><link rel="alternate" href="{0}/a/2"/></entry></feed>""",
}


@pytest.mark.parametrize("pack", [bytes, gzip.compress])
@pytest.mark.parametrize("kind", FEEDS)
def test_a_feed_is_a_sitemap(web, crawl, kind, pack):
    feed = 200, {"Content-Type": "application/xml"}, pack(FEEDS[kind].format(web.url).encode())
    web.routes |= {"/feed": feed, "*": "<p>page"}
    assert crawl("/feed") == {"/feed": "followed a sitemap", "/a/1": "new", "/a/2": "new"}


def test_a_page_with_a_feed_element_is_a_page(web, crawl):
    web.routes["/"] = "<!DOCTYPE html><html><body><feed >News</feed>"
    assert crawl() == {"/": "new"}


@pytest.mark.parametrize(("given", "outcome"), [("0-3/90", "failed it is only a part"), ("0-3/4", "new")])
def test_a_part_of_a_page_is_not_kept(web, crawl, given, outcome):
    web.routes["/"] = 206, {"Content-Range": f"bytes {given}"}, "<h1>"
    assert crawl()["/"].startswith(outcome)
