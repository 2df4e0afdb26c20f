import gc
import os
from pathlib import Path

import pytest
from click.testing import CliRunner
from pages import book, taught_books
from server import serving
from shops import table_in

import wrapper
from wrapper.cli import main

# The tests already fill every core, so further threads of numpy would only wait on each other.
os.environ.setdefault("OMP_NUM_THREADS", "1")


def pytest_xdist_auto_num_workers():
    """One more than there are cores, since many tests wait for a browser or a server."""
    return os.cpu_count() + 1


def pytest_collection_finish():
    """The garbage collector need not go through all tests and libraries again and again."""
    gc.freeze()
    gc.set_threshold(20_000)


@pytest.fixture
def run():
    def invoke(*arguments, code=0, stdin=None):
        result = CliRunner().invoke(
            main, [str(each) for each in arguments], input=stdin, catch_exceptions=False
        )
        assert result.exit_code == code, result.output
        return result

    return invoke


@pytest.fixture(scope="session")
def books():
    return taught_books()


@pytest.fixture
def site(tmp_path, monkeypatch, books):
    """A working folder with pages/0.html to pages/3.html, and books.json."""
    monkeypatch.chdir(tmp_path)
    (tmp_path / "pages").mkdir()
    for index in range(4):
        (tmp_path / "pages" / f"{index}.html").write_text(book(index), "utf-8")
    books.save("books.json")
    return tmp_path


@pytest.fixture
def web(monkeypatch):
    monkeypatch.setenv("no_proxy", "*")
    monkeypatch.setattr("wrapper.crawling.politeness.RETRY_PAUSES", (0, 0))
    with serving() as served:
        yield served


@pytest.fixture
def crawl(web, tmp_path):
    """Crawls `web`, one page at a time and with no pause. Gives each path's outcome and reason."""

    def invoke(start="/", **settings):
        done = wrapper.crawl(web.url + start, tmp_path / "site", **{"delay": 0, "concurrency": 1} | settings)
        invoke.done, invoke.kept = done, [page.url.removeprefix(web.url) for page in done]
        return {
            each["url"].removeprefix(web.url): f"{each['outcome']} {each['reason']}".strip()
            for each in done.visits()
        }

    return invoke


@pytest.fixture
def scrape(web, run, tmp_path, monkeypatch):
    """Scrape a shop to tents.csv, and return that table."""
    monkeypatch.chdir(tmp_path)

    def invoke(shop, *options, code=0):
        web.routes["*"] = shop
        web.requests.clear()
        invoke.said = run(
            "scrape", f"{web.url}/tents/", "-o", "tents.csv", "--delay", 0, *options, code=code
        ).stderr
        return table_in("tents.csv") if Path("tents.csv").exists() else None

    return invoke
