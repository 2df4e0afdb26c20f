from pathlib import Path

import pytest
from pages import book

from wrapper.highlight.server import make_app
from wrapper.highlight.session import Session


@pytest.mark.parametrize(
    ("path", "headers", "code"),
    [
        ("/act", {}, 200),
        ("/act", {"Origin": "http://other.test"}, 403),
        ("/act", {"Sec-Fetch-Site": "cross-site"}, 403),
        ("/act", {"Host": "other.test"}, 400),
        ("/static/../../api.py", {}, 404),
        ("/books.json", {}, 404),
    ],
)
def test_the_server_answers_only_its_own_page(site, path, headers, code):
    client = make_app(Session(Path("pages"), Path("w.json"))).test_client()
    reply = client.open(
        path, method="POST" if path == "/act" else "GET", json={"action": "look", "page": 0}, headers=headers
    )
    assert reply.status_code == code


def test_a_report_never_replaces_a_page(site, run):
    run("diff", "pages/1.html", "pages/2.html", "-o", "pages/0.html", code=2)
    assert Path("pages/0.html").read_text("utf-8") == book(0)


def test_two_wrappers_are_compared(site, run):
    run(
        "edit",
        "books.json",
        "--rename",
        "title=name",
        "--drop",
        "blurb",
        "--type",
        "price=price",
        "-o",
        "new.json",
    )
    lines = [line.split()[:3] for line in run("diff", "books.json", "new.json").stdout.splitlines()[2:]]
    assert lines == [
        ["title", "renamed", "name"],
        ["price", "type", "text"],
        ["blurb", "removed", "main.main"],
    ]


def test_notebook_display_escapes_page_text(books):
    assert "&lt;b&gt;Low" in books.apply(book(3).replace("Low", "&lt;b&gt;Low"))._repr_html_()
    assert "Salt Roads" in books._repr_html_()
