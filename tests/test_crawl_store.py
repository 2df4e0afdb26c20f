import csv
import json
import signal
import sqlite3
import subprocess
import sys
import threading
import time
from contextlib import closing
from datetime import UTC, datetime, timedelta

import pytest
from pages import book, book_values
from server import linking, redirect
from warcio.archiveiterator import ArchiveIterator

import wrapper

DATE = "Mon, 01 Jan 2024 00:00:00 GMT"


def archived(folder):
    with (folder / "pages.warc.gz").open("rb") as file:
        return [
            record.rec_headers["WARC-Target-URI"] for record in ArchiveIterator(file, check_digests="raise")
        ]


def validated(header, condition, value, body):
    return lambda request: (
        (304, {}, "") if request.headers[condition] == value else (200, {header: value}, body)
    )


def test_a_repeat_tells_what_changed_and_readers_get_the_latest(web, crawl, run, tmp_path):
    web.routes |= {
        "/": validated(
            "ETag",
            "If-None-Match",
            '"1"',
            linking("/dated", "/same", "/edited", "/removed", "/down", "/moved"),
        ),
        "/dated": validated("Last-Modified", "If-Modified-Since", DATE, "<p>dated"),
        "/edited": linking("/unlinked", "/lost", text="before"),
        **dict.fromkeys(("/same", "/removed", "/down", "/moved", "/unlinked", "/lost", "/added"), "<p>p"),
    }
    assert set(crawl().values()) == {"new"}
    web.routes |= {
        "/edited": linking("/added", text="after"),
        "/removed": (410, {}, ""),
        "/lost": (404, {}, ""),
        "/down": (500, {}, ""),
        "/moved": redirect("/same"),
    }
    assert {path: outcome.split()[0] for path, outcome in crawl().items()} == {
        **dict.fromkeys(("/", "/dated", "/same", "/unlinked"), "unchanged"),
        **dict.fromkeys(("/removed", "/lost", "/moved"), "gone"),
        "/edited": "changed",
        "/added": "new",
        "/down": "failed",
    }
    assert [each["status"] for each in crawl.done.visits()][:3] == [304, 304, 200]
    assert crawl.kept == ["/", "/dated", "/same", "/edited", "/down", "/unlinked", "/added"]
    assert b"after" in list(crawl.done)[3].html
    assert len(archived(tmp_path / "site")) == 9 + 2
    assert len(run("read", tmp_path, "--json").stdout.splitlines()) == 7


@pytest.mark.parametrize("stop", [signal.SIGINT, signal.SIGKILL])
def test_a_stopped_crawl_goes_on(web, site, run, stop):
    reached, released = threading.Event(), threading.Event()

    def page(request):
        if request.path == "/10":
            reached.set()
            released.wait(60)
        return book(int(request.path[1:]) % 4)

    web.routes |= {"/": linking(*range(20)), "*": page}
    call = [
        "crawl",
        web.url,
        "-o",
        "site",
        "--delay",
        "0",
        "--concurrency",
        "1",
        "--regex",
        r"/\d+$",
        "--process",
        "!/$",
        "--wrapper",
        "books.json",
    ]
    with subprocess.Popen(
        [sys.executable, "-m", "wrapper", *call], stdout=subprocess.DEVNULL, stderr=subprocess.PIPE, text=True
    ) as first:
        assert reached.wait(60)
        assert "Another crawl is running" in run(*call, code=1).stderr
        assert len(list(wrapper.Crawl("site"))) == 10
        first.send_signal(stop)
        assert stop == signal.SIGKILL or "the same command goes on" in first.stderr.read()
    released.set()
    with (site / "site/pages.warc.gz").open("ab") as file:
        file.write(b"\x1f\x8bhalf a record")
    results = [json.loads(line) for line in run(*call).stdout.splitlines()]
    urls = [f"{web.url}/{number}" for number in range(20)]
    assert [result["url"] for result in results] == archived(site / "site") == urls
    assert results[13]["fields"] == book_values(1)
    assert len(web.paths) == 22  # the start, and the one that was in the air twice


def test_a_higher_limit_goes_on_and_other_settings_are_remembered(web, run, tmp_path):
    web.routes |= {"/": linking("/a1", "/a2", "/a3", "/b"), "*": "<p>p"}
    assert (
        "limit of 2 pages"
        in run("crawl", web.url, "-o", tmp_path, "--delay", 0, "--pattern", "/a", "--max-pages", 2).stderr
    )
    assert '--pattern ["/a"]' in run("crawl", "-o", tmp_path, "--max-pages", 9).stderr
    assert sorted(web.paths) == ["/", "/a1", "/a2", "/a3"]
    with (tmp_path / "report.csv").open(encoding="utf-8-sig") as file:
        assert [(row["outcome"], row["reason"]) for row in csv.DictReader(file)][-2:] == [
            ("new", ""),
            ("skipped", "fits no crawl pattern"),
        ]
    assert "holds a crawl from" in run("crawl", web.url + "/b", "-o", tmp_path, code=2).stderr
    assert "1 new, 4 unchanged" in run("crawl", "-o", tmp_path, "--reset", "--delay", 0).stderr


def test_only_if_due(web, run, tmp_path):
    web.routes["/"] = (404, {}, "")
    call = ["crawl", web.url, "-o", tmp_path, "--delay", 0, "--every", 7, "--if-due"]
    assert "404" in run(*call, code=1).stderr
    web.routes["/"] = "<p>p"
    assert "Next crawl" in run(*call).stderr
    assert "Not due until" in run("crawl", "-o", tmp_path, "--if-due").stderr
    assert len(web.paths) == 2
    assert timedelta(6.9) < wrapper.Crawl(tmp_path).next_date - datetime.now(UTC) < timedelta(7)
    assert "1 unchanged" in run("crawl", "-o", tmp_path, "--if-due", "--every", 1e-9).stderr


def test_keep_running(web, tmp_path):
    web.routes["/"] = "<p>p"
    call = ["crawl", web.url, "-o", tmp_path, "--delay", "0", "--every", "0.000005", "--keep-running"]
    with subprocess.Popen([sys.executable, "-m", "wrapper", *call], stderr=subprocess.DEVNULL) as process:
        while len(web.paths) < 3 and process.poll() is None:
            time.sleep(0.05)
        process.kill()
    assert len(web.paths) >= 3


def test_a_crawl_serves_as_pages(web, run, tmp_path):
    web.routes |= {"/": linking(*range(4)), **{f"/{number}": book(number) for number in range(4)}}
    seen = []
    done = wrapper.crawl([web.url], tmp_path, delay=0, process_regex=r"/\d$", on_page=seen.append)
    books = wrapper.learn(done, {f"{web.url}/{number}": book_values(number) for number in (0, 1)})
    assert [result.fields for result in books.apply_many(tmp_path, jobs=2)] == [
        book_values(n) for n in range(4)
    ]
    assert sorted(page.url for page in seen) == [page.url for page in done]


@pytest.mark.parametrize(
    ("name", "content", "cause"),
    [
        ("crawl.sqlite", None, "without its"),
        ("crawl.sqlite", b"", "emptied"),
        ("crawl.sqlite", b"junk" * 99, "Can't read"),
        ("pages.warc.gz", b"\x1f", "cut short"),
    ],
)
def test_a_damaged_folder_is_left_as_it_is(web, crawl, tmp_path, name, content, cause):
    web.routes["/"] = "<p>p"
    crawl()
    folder = tmp_path / "site"
    (folder / name).unlink() if content is None else (folder / name).write_bytes(content)
    before = (folder / "pages.warc.gz").read_bytes()
    with pytest.raises(wrapper.CrawlError, match=cause):
        crawl()
    assert (folder / "pages.warc.gz").read_bytes() == before


def test_a_newer_crawl_is_refused(web, crawl, run, tmp_path):
    crawl()
    assert "holds no pages" in run("read", tmp_path / "site", code=1).stderr
    with closing(sqlite3.connect(tmp_path / "site/crawl.sqlite")) as database:
        database.execute("PRAGMA user_version = 2")
    assert "newer version" in run("read", tmp_path / "site", code=1).stderr
