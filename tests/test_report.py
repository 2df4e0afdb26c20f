import json
import re
import zlib
from base64 import b64decode
from pathlib import Path

import lxml.html
import pytest
from pages import book, page, restyled

import wrapper
from wrapper.highlight.server import make_app
from wrapper.highlight.session import Session
from wrapper.report.document import report_of


def data_of(pages, saved=None):
    html, _ = report_of(pages, saved and Path(saved), remote=False)
    return json.loads(re.search(r'(?s)id="data" type="application/json">(.*?)</script>', html)[1])


def accounts_of(html, learned):
    learned.save("saved.json")
    data = data_of([html], "saved.json")
    return {entry["path"]: own for entry, own in zip(data["entries"], data["sheets"][0]["accounts"])}


def states_of(html, learned):
    return {path: own["state"] for path, own in accounts_of(html, learned).items() if "state" in own}


def view_of(pages):
    return lxml.html.fromstring(zlib.decompress(b64decode(data_of(pages)["views"][0])).decode())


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


def test_the_report_shows_what_apply_returns(site, books):
    updated = books.update([restyled(book(n)) for n in range(3)]).set_type("price", "price").require("author")
    html = book(3).replace("Dee Ann", "")  # of the earlier layout
    accounts = accounts_of(html, updated)
    assert {path: own.get("value") for path, own in accounts.items()} == updated.apply(html).fields
    assert accounts["author"]["state"] == "lost"
    assert accounts["author"]["notes"][:2] == [
        "Its place is there, and empty.",
        "It is required, but the page doesn't have it.",
    ]


def test_an_optional_value_is_absent_and_a_usual_one_is_lost(site):
    pages = [
        book(n).replace("</table>", f"<tr><th>Prize</th><td>Gold {n}</td></tr></table>" if n else "</table>")
        for n in range(3)
    ]
    learned = wrapper.learn(pages)
    assert states_of(book(3), learned) == {"Prize": "absent"}
    changed = book(3).replace("<tr><th>Pages</th><td>251</td></tr>", "").replace("Language", "Binding")
    assert states_of(changed, learned) == {
        "Pages": "lost",
        "Language": "lost",
        "Prize": "absent",
        "Binding": "new",
    }


def test_renamed_classes_are_no_move(site, books):
    assert set(states_of(restyled(book(3)), books).values()) == {"restyled"}


def test_a_page_of_another_template_has_lost_nothing(site, books):
    assert set(states_of("<html><body><p>Not found</p></body></html>", books).values()) == {"absent"}


def test_a_selector_that_fails_on_a_page_is_an_error_of_that_page(site, books):
    books.define("odd", xpath="//h1[unknown()]").save("saved.json")
    (sheet,) = data_of([book(3)], "saved.json")["sheets"]
    assert sheet["status"] == "error"
    assert "fails on this page" in sheet["notes"][0]


def test_marks_agree_with_the_table(site):
    def render(n):
        rows = "".join(
            f"<tr><td>{at}</td><td><run-time>{n}:{at}5</run-time></td><td><a>Horse {n}{at}</a></td></tr>"
            for at in range(1, 5)
        )
        head = "<tr><th>Place</th><th>Time</th><th>Horse</th></tr>"
        return page(
            f"<h1>Race {n}</h1><going-note class='going'>{['Soft', 'Firm', 'Heavy'][n]}</going-note><table>{head}{rows}</table>"
        )

    view = view_of([render(n) for n in range(3)])
    assert view.xpath("//*[@data-kind='varies']") == []
    assert {"Soft", "0:15", "Horse 01"} <= {
        each.text_content() for each in view.xpath("//*[contains(@data-kind, 'field')]")
    }


def test_a_report_is_smaller_than_its_pages(site):
    menu = "".join(f'<li><a href="/c/{each}">Aisle {each}</a></li>' for each in range(4000))
    pages = [book(n).replace("</nav>", f"<ul>{menu}</ul></nav>") for n in range(4)]
    assert len(report_of(pages, None, remote=False)[0]) < sum(map(len, pages)) / 2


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
        ["blurb", "removed", "div.about"],
    ]


def test_notebook_display_escapes_page_text(books):
    assert "&lt;b&gt;Low" in books.apply(book(3).replace("Low", "&lt;b&gt;Low"))._repr_html_()
    assert "Salt Roads" in books._repr_html_()
