import asyncio
import gzip
import itertools
import threading
import time
from email.utils import formatdate

import pytest
from server import linking, redirect

from wrapper.crawling.fetching import Reply
from wrapper.crawling.politeness import _retry_after
from wrapper.crawling.robots import rules_in

PAGES = {"/": linking("/a", "/a/open", "/b.php", "/c"), "*": "<p>p"}


def gaps(web):
    return [later[2] - earlier[2] for earlier, later in itertools.pairwise(web.requests)]


@pytest.mark.parametrize(
    ("robots", "paths"),
    [
        ("\ufeffUser-agent: *\r\nDisallow: /a\r\nAllow: /a/open\r\nDisallow: /*.php$", "/ /a/open /c"),
        ("User-agent: *\nDisallow: /\n\nUser-agent: Wrapper\nDisallow: /a", "/ /b.php /c"),
        ("User-agent: *\nDisallow: /", ""),
        pytest.param("User-agent: *\nDisallow: /a\n" + "# filler\n" * 300_000, "/ /b.php /c", id="huge"),
        (redirect("/rules"), "/rules / /c"),
        (redirect("/robots.txt"), "/ /a /a/open /b.php /c"),
        ((403, {}, "User-agent: *\nDisallow: /"), "/ /a /a/open /b.php /c"),
        ((503, {}, ""), ""),
        ((429, {}, ""), ""),
    ],
)
def test_robots(web, crawl, robots, paths):
    web.routes |= PAGES | {"/robots.txt": robots, "/rules": "User-agent: *\nDisallow: /a\nDisallow: /b"}
    crawl()
    assert web.paths == paths.split()
    assert paths or "robots.txt" in crawl.done.warnings[0]


@pytest.mark.parametrize(("robots", "delay"), [("User-agent: *\nCrawl-delay: 0.1", 0), ("#", 0.1)])
def test_the_pause_between_requests(web, crawl, robots, delay):
    web.routes |= PAGES | {"/robots.txt": robots}
    crawl(delay=delay, concurrency=4, contact="https://lab.test")
    assert len(gaps(web)) == 5 and min(gaps(web)) >= 0.1
    assert all(
        headers["User-Agent"].startswith("wrapper/") and "lab.test" in headers["User-Agent"]
        for _, headers, _ in web.requests
    )


def test_concurrency_is_used_and_bounded(web, crawl):
    together, present, counts = threading.Barrier(3, timeout=20), set(), []

    def page(request):
        present.add(request.path)
        counts.append(len(present))
        together.wait()
        present.remove(request.path)
        return "<p>p"

    web.routes |= {"/": linking(*range(9)), "*": page}
    crawl(concurrency=3)
    assert len(crawl.kept) == 10 and max(counts) == 3


def test_retries_honour_retry_after(web, crawl):
    answers = iter([(429, {"Retry-After": "1"}, ""), (500, {}, ""), linking("/down", "/missing")])
    web.routes |= {"/": lambda _: next(answers), "/down": (503, {}, "")}
    assert crawl() == {
        "/": "new",
        "/down": "failed 503 Service Unavailable",
        "/missing": "failed 404 Not Found",
    }
    assert gaps(web)[1] >= 1
    assert web.paths == ["/"] * 3 + ["/down"] * 3 + ["/missing"]


def test_retry_after_as_a_date():
    reply = Reply()
    reply.headers["Retry-After"] = formatdate(time.time() + 600, usegmt=True)
    assert 500 < _retry_after(reply) <= 600


def test_a_host_that_asks_for_hours_is_left_alone(web, crawl):
    web.routes |= PAGES | {"/a": (503, {"Retry-After": "7200"}, "")}
    assert crawl()["/c"] == "failed the host asks for a wait of 7,200 s"
    assert web.paths == ["/", "/a"]


def test_bad_replies_end_and_the_crawl_goes_on(web, crawl):
    def drip():
        while True:
            time.sleep(0.05)
            yield b"<p>"

    web.routes |= {
        "/": linking("/drip", "/silent", "/cut", "/empty", "/packed", "/login", "/good"),
        "/drip": (200, {}, drip()),
        "/silent": lambda _: time.sleep(2) or "<p>late",
        "/cut": (200, {"Content-Length": 99, "Connection": "close"}, "<p>half"),
        "/empty": (200, {}, ""),
        "/packed": (200, {"Content-Encoding": "gzip"}, "<p>not gzip"),
        "/login": (401, {}, "<p>who?"),
        "/good": (200, {"Content-Encoding": "gzip", "X-Name": "caf\xe9"}, gzip.compress(b"<p>good")),
    }
    outcomes = crawl(timeout=0.7, concurrency=4)
    assert outcomes["/drip"] == "failed the reply did not end in time"
    assert outcomes["/silent"] == "failed no reply in 0.7 s"
    assert "login" in outcomes["/login"]
    assert crawl.kept == ["/", "/good"] and list(crawl.done)[1].html == b"<p>good"


def test_oversized_replies_end(web, crawl):
    web.routes |= {
        "/": linking("/endless", "/bomb"),
        "/endless": (200, {}, itertools.repeat(b"<p>" * 2**18)),
        "/bomb": (200, {"Content-Encoding": "gzip"}, gzip.compress(b" " * 70 * 2**20, 1)),
    }
    outcomes = crawl()
    assert outcomes["/endless"] == outcomes["/bomb"] == "failed larger than the limit of 64 MB"


def test_a_script_shell_is_named(web, run, tmp_path):
    web.routes["/"] = (
        '<div id="app"></div><noscript>Please turn on scripts to use this site, as nothing at all works without them.</noscript><script src="/app.js"></script>'
    )
    assert "no JavaScript is run" in run("crawl", web.url, "-o", tmp_path, "--delay", 0).stderr


def test_it_runs_inside_an_event_loop(web, crawl):
    async def notebook():
        return crawl()

    web.routes["/"] = "<p>p"
    assert asyncio.run(notebook()) == {"/": "new"}


@pytest.mark.parametrize(
    ("text", "is_allowed"),
    [
        ("User-agent: wrapper\nCrawl-delay: 0\nUser-agent: other\nDisallow: /", False),
        ("User-agent: wrap\nAllow: /\n\nUser-agent: *\nDisallow: /", False),
        ("User-agent: wrap\nDisallow: /", True),
        ("User-agent: Wrapper/2\nDisallow:\nUser-agent: *\nDisallow: /", True),
    ],
)
def test_groups_are_those_of_the_standard(text, is_allowed):
    assert rules_in(text).can_fetch("https://a.test/x", "wrapper") == is_allowed
