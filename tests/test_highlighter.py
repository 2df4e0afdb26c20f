"""What the highlighter makes of the user's acts, through its routes."""

import json
import shutil
from itertools import permutations
from pathlib import Path

import lxml.html
import pytest
from pages import EXAMPLES, book, news, page, restyled

import wrapper
from wrapper.extract.reading import Reading
from wrapper.highlight.agreement import compare_with_marks
from wrapper.highlight.marked import Marks
from wrapper.highlight.server import make_app
from wrapper.highlight.session import Session
from wrapper.report.panel import Panel

RELEASED = Path(__file__).parent / "released" / "bc4bfb6"
WORDS = ["Amber", "Birch", "Cedar", "Delta", "Ember", "Flint"]


class User:
    def __init__(self, pages="pages", start=None, session=None):
        self.session = session or Session(Path(pages), Path("w.json"), start=start and start._model)
        self.client = make_app(self.session).test_client()
        self.act("look")

    def act(self, action, page=0, code=200, **details):
        reply = self.client.post("/act", json={"action": action, "page": page, **details})
        assert reply.status_code == code, reply.json
        self.state = reply.json if code == 200 else self.state
        return reply.json

    def choices(self, xpath, page=0, **details):
        root = self.session.documents[page].root
        element = list(root.iter()).index(root.xpath(xpath)[0])
        return self.client.post("/pick", json={"page": page, "element": element, **details}).json["choices"]

    def mark(self, name, xpath, page=0, selected="", **details):
        choice = self.choices(xpath, page, selected=selected)[0]
        return self.act("set", page, name=name, values=choice["values"], many=choice["many"], **details)

    def account(self, path, page=0):
        paths = [entry["path"] for entry in self.state["entries"]]
        return self.state["sheets"][page]["accounts"][paths.index(path)]

    def save(self):
        self.act("save")
        return wrapper.load("w.json")


def write(render):
    for number in range(4):
        Path(f"pages/{number}.html").write_text(render(number), "utf-8")


def listed(row, around):
    def render(number):
        rows = (
            row.format(f"{word} news {number}", f"{10 * number + 10 + at} points")
            for at, word in enumerate(WORDS)
        )
        return page(f"<h1>Day {number}</h1>" + around.format("".join(rows)))

    return render


@pytest.mark.parametrize(
    ("render", "row_with_points"),
    [
        (news, 1),
        (news, 2),
        (listed("<li><span>{1}</span> <h3><a>{0}</a></h3></li>", "<ul>{}</ul>"), 2),
        (listed("<dt><a>{}</a></dt><dd><span>{}</span></dd>", "<dl>{}</dl>"), 1),
        (listed("<tr><td><a>{}</a></td><td><span>{}</span></td></tr>", "<table>{}</table>"), 2),
        (listed("<a>{}</a> has <span>{}</span><br>", "<p>{}</p>"), 1),
    ],
    ids=["sibling rows", "sibling rows, later", "elements", "dt and dd", "table", "lines"],
)
def test_any_order_of_marking_gives_the_same_list(site, render, row_with_points):
    write(render)
    cells = [("items.title", f"(//main//a[contains(., 'news')])[{row}]") for row in (1, 2)]
    cells.append(("items.points", f"(//main//span[contains(., 'points')])[{row_with_points}]"))
    user, examples = User(), set()
    for order in permutations(cells):
        for cell in order:
            user.mark(*cell)
        examples.add(json.dumps(user.session.marks.examples))
        user.act("drop", name="items")
    user.act("undo")
    rows = [{"title": f"{word} news 5", "points": f"{60 + at} points"} for at, word in enumerate(WORDS)]
    assert (len(examples), user.save().apply(render(5)).records["items"]) == (1, rows)


@pytest.mark.parametrize("with_other_column", [False, True])
def test_a_cell_that_is_set_again_is_replaced(site, with_other_column):
    user = User()
    if with_other_column:
        user.mark("offers.cost", "//*[@class='cost']")
    user.mark("offers.who", "//*[@class='cost']")
    user.mark("offers.who", "//*[@class='seller']")
    assert len(user.session.marks.examples["0.html"]["offers"]) == 1
    assert user.account("offers.who")["value"] == ["Seller Sx", "Seller Sy"]


def test_absent_on_a_column_keeps_the_list(site):
    write(
        lambda number: (
            book(number).replace("£2.10", "").replace("£3.10", "").replace("£4.10", "")
            if number == 1
            else book(number)
        )
    )
    user = User()
    for column in ("seller", "cost"):
        user.mark(f"offers.{column}", f"//*[@class='{column}']")
    user.act("absent", page=1, name="offers.cost")
    assert user.account("offers.seller", 1)["value"] == ["Seller Tx", "Seller Ty", "Seller Tz"]
    assert user.account("offers.cost", 1)["cells"] == dict.fromkeys("012", {"marked": True})


@pytest.mark.parametrize("order", list(permutations(range(3))))
def test_two_rows_on_a_lone_page_are_told_apart(site, order):
    for number in (1, 2, 3):
        Path(f"pages/{number}.html").unlink()
    cells = [
        ("offers.who", "//*[@class='seller']"),
        ("offers.who", "(//*[@class='seller'])[2]"),
        ("offers.cost", "(//*[@class='cost'])[2]"),
    ]
    user = User()
    for index in order:
        user.mark(*cells[index])
    assert user.account("offers.cost")["value"] == ["£1.10", "£2.10"]


def test_a_cell_joins_an_example_row_that_was_typed(site):
    typed = wrapper.learn(Path("pages"), {"0.html": {"offers": [{"who": "Seller Sx"}, {"who": "Seller Sy"}]}})
    user = User(start=typed)
    user.mark("offers.cost", "(//*[@class='cost'])[2]")
    assert [list(row) for row in user.session.marks.examples["0.html"]["offers"]] == [
        ["who"],
        ["who", "cost"],
    ]


def test_half_empty_rows_are_doubted(site):
    write(listed("<dt><a>{}</a></dt><dd><span>{}</span></dd>", "<dl>{}</dl>"))
    model = wrapper.learn(
        Path("pages"), {"0.html": {"items": [{"title": "Amber news 0", "points": "10 points"}]}}
    )._model
    panel = Panel(model, User().session.documents)
    title, points = panel.columns(panel.entry("items")).values()
    title.readings[0][::2], points.readings[0][1::2] = [Reading()] * 3, [Reading()] * 3
    compare_with_marks(panel, Marks(), ["0.html"])
    assert panel.entry("items").accounts[0].notes == [
        "No row has both title and points. Mark the two in one row."
    ]


def test_only_a_value_that_is_as_marked_has_a_tick(site):
    user = User()
    user.mark("price", "//*[@class='price']")
    user.mark("price", "//*[@class='price']", page=1, selected="12.50")
    user.act("absent", page=2, name="price")
    accounts = [user.account("price", page) for page in range(3)]
    ticks = [each.get("value") == marked for each, marked in zip(accounts, ("£8.99", "12.50", None))]
    assert not all(ticks)
    assert user.state["fields"][0]["marked"] == [*ticks, False]
    assert [each.get("state") != "differs" for each in accounts] == ticks


def test_brackets_are_left_out_if_the_mark_leaves_them_out(site):
    write(lambda number: book(number).replace("</h1>", f' <span class="year">(201{number})</span></h1>'))
    user = User()
    user.mark("year", "//*[@class='year']", selected="2010")
    assert user.state["fields"][0]["values"] == ["2010", "2011", "2012", "2013"]


@pytest.mark.parametrize(
    ("markup", "first"),
    [
        ("<h1><span id='x'>{title}: A Guide</span></h1>", "Amber: A Guide"),
        ("<div id='x'>{title}: A Guide</div>", "Amber: A Guide"),
        ("<p><a id='x'>Ask us: {title}</a></p>", "Ask us: Amber"),
        ("<p id='x'>Author: {title}</p>", "Amber"),
    ],
)
def test_words_before_a_colon_are_a_label_only_if_they_recur(site, markup, first):
    write(lambda number: page(markup.format(title=WORDS[number])))
    assert User().choices("//*[@id='x']")[0]["values"][0]["$text"] == first


def test_an_accepted_list_has_its_rare_columns(site):
    def render(number):
        tags = [f'<em class="town">{WORDS[at - 1]}ton</em>' * (at > 3 and number > 0) for at in range(6)]
        rows = (
            f'<li class="post"><b class="who">{w}{number}</b><p class="say">Hello {w} {number}</p>{t}</li>'
            for w, t in zip(WORDS, tags)
        )
        return page(f'<h1>Day {number}</h1><ul class="posts">{"".join(rows)}</ul>')

    write(render)
    user = User()
    untaught = wrapper.learn(Path("pages")).apply(render(5)).records
    user.act("accept", name="posts", to="posts")
    user.act("accept", name="posts", to="posts")
    assert user.save().apply(render(5)).records == untaught
    assert "Deltaton" in untaught["posts"][4].values()


def test_an_accepted_table_has_no_column_that_is_always_empty(site):
    def render(number):
        rows = "".join(
            f"<tr><td>{word}{number}</td><td>{number}{at}</td><td></td></tr>" for at, word in enumerate(WORDS)
        )
        return page(
            f"<h1>Day {number}</h1><table><tr><th>Name</th><th>Score</th><th>Note</th></tr>{rows}</table>"
        )

    write(render)
    user = User()
    user.act("accept", name=user.state["suggestions"][-1]["name"], to="scores")
    assert [each["name"] for each in user.state["fields"]] == ["scores.name", "scores.score"]


def test_a_correction_overrules_an_accepted_suggestion(site):
    user = User()
    user.act("accept", name="price", to="price")
    user.mark("price", "//*[@class='author']", page=2)
    assert user.state["fields"][0]["values"] == ["Ann", "Bo Li", "Cy", "Dee Ann"]


def test_marks_of_a_removed_sample_are_kept_for_its_return(site):
    user = User()
    user.mark("title", "//h1")
    user.mark("author", "//*[@class='author']", page=1)
    shutil.move("pages/1.html", "1.html")
    user = User()
    assert "The marks on 1.html are set aside" in user.state["warnings"][0]
    assert user.save().apply(book(3)).fields == {"title": "Low Tide"}
    shutil.move("1.html", "pages/1.html")
    assert User().save().apply(book(3)).fields == {"title": "Low Tide", "author": "Dee Ann"}
    assert not Path("w.aside.json").exists()


def test_a_changed_sample_keeps_its_other_marks(site):
    user = User()
    for name in ("title", "author", "price"):
        user.mark(name, f"//*[@class='{name}']")
    Path("pages/0.html").write_text(book(0).replace("£8.99", "£7.49"), "utf-8")
    user = User()
    assert user.state["warnings"] == ["0.html no longer has what was marked as price. Mark it again."]
    user.mark("price", "//*[@class='price']")
    assert (list(user.save().apply(book(3)).fields), user.session.marks.aside) == (
        ["title", "author", "price"],
        {},
    )


@pytest.mark.parametrize("restart", [False, True])
def test_saving_keeps_what_edit_did(site, run, restart):
    user = User()
    for name in ("title", "price", "blurb"):
        user.mark(name, f"//*[@class='{name}']")
    user.save()
    run(
        "edit",
        "w.json",
        "--rename",
        "title=name",
        "--drop",
        "blurb",
        "--type",
        "price=price",
        "--css",
        "pages=td",
    )
    user = User() if restart else user
    user.mark("author", "//*[@class='author']")
    user.act("rename", name="price", to="cost")
    user.act("rename", name="pages", to="length")
    assert user.account("cost")["value"] == {"amount": 8.99, "currency": "£"}
    assert user.mark("length", "//h1", code=409)["error"].startswith("length is given by your own selector")
    fields = {
        "name": "Low Tide",
        "cost": {"amount": 15, "currency": "£"},
        "author": "Dee Ann",
        "length": "251",
    }
    assert user.save().apply(book(3)).fields == fields
    assert User().save().apply(book(3)).fields == fields


def test_it_starts_from_a_wrapper_that_was_taught_on_other_pages(site, books):
    for number in (0, 1):
        Path(f"pages/{number}.html").unlink()
    user = User(start=books.set_type("price", "price"))
    user.mark("blurb", "//h2", page=1)
    assert user.save().apply(book(0)).fields == books.set_type("price", "price").apply(book(0)).fields | {
        "blurb": "About this book"
    }


@pytest.mark.parametrize("name", ["films-taught", "books-edited", "films"])
def test_it_starts_from_a_released_wrapper(site, name):
    old, pages = wrapper.load(RELEASED / "wrappers" / f"{name}.json"), RELEASED / "pages" / name.split("-")[0]
    new = User(pages / "samples", start=old).save()
    before, after = (each.apply(min((pages / "new").iterdir())) for each in (old, new))
    assert {name: after.fields[name] for name in before.fields} == before.fields
    assert after.records == before.records
    assert set(before.pairs) <= set(after.fields)


@pytest.fixture
def started(run, monkeypatch):
    """Runs the command, and gives the session that it would serve."""
    sessions = []
    monkeypatch.setattr("wrapper.highlight.server.make_app", lambda session: sessions.append(session))
    monkeypatch.setattr("werkzeug.serving.BaseWSGIServer.serve_forever", lambda server: server.server_close())

    def start(*arguments):
        run("highlight", *arguments, "-o", "w.json", "--no-browser")
        return User(session=sessions.pop())

    return start


def test_it_starts_from_a_kind(site, run, started):
    samples, new = EXAMPLES / "press/samples", EXAMPLES / "press/new/4.html"
    found = wrapper.learn(samples, kind="article").apply(new)
    user = started(samples, "--kind", "article")
    assert not any(mark for field in user.state["fields"] for mark in field["marked"])
    user.act("drop", name="image")
    result = started(samples, "--kind", "article").save().apply(new)
    assert found.fields.pop("title") == result.fields.pop("title") is not None
    assert (result.fields, result.content) == (
        {name: found.fields[name] for name in ("author", "published")},
        found.content,
    )
    run("decisions", "w.json", samples, "-o", "w.toml")
    run("build", "w.toml", "-o", "built.json")
    assert Path("built.json").read_bytes() == Path("w.json").read_bytes()


def test_it_starts_like_a_wrapper_of_another_site_and_is_corrected(site, started):
    write(lambda number: restyled(book(number)))
    user = started("pages", "--like", "books.json")
    assert user.account("title", 3)["value"] == "Low Tide"
    user.mark("price", "//td", page=2)
    fields = user.save().apply(restyled(book(3))).fields
    assert (list(fields), fields["price"]) == (["title", "author", "price", "blurb"], "251")


def test_a_taken_name_is_refused(site):
    user = User()
    user.mark("title", "//h1")
    user.mark("offers.who", "//*[@class='seller']")
    assert "taken" in user.act("rename", name="title", to="offers", code=400)["error"]
    user.act("rename", name="offers.who", to="deals.seller")
    assert [each["name"] for each in user.state["fields"]] == ["title", "deals.seller"]


def test_what_was_pointed_at_is_what_is_meant(site):
    write(
        lambda n: page(
            f'<div class="title">{"<h3>Saga 2</h3>" * (n == 3)}<h1 class="big">{WORDS[n]}</h1></div><p>{n}0 pages</p>'
        )
    )
    Path("pages/3.html").rename("new.html")
    user = User()
    user.mark("title", "//h1")
    assert user.save().apply(Path("new.html")).fields == {"title": "Delta"}


def test_a_drop_that_is_undone_after_saving_keeps_type_and_place(site, books):
    user = User(start=books.set_type("price", "price"))
    user.save()
    user.act("drop", name="price")
    user.save()
    user.act("undo")
    fields = user.save().apply(book(3)).fields
    assert (list(fields), fields["price"]["amount"]) == (["title", "author", "price", "blurb"], 15)


def test_one_marked_word_colours_only_itself(site):
    write(listed("<li>{1} <i>by</i> Ann for {0}</li>", "<ul>{}</ul>"))
    user = User()
    for row in (1, 2):
        user.mark("items.points", f"//main//li[{row}]", selected=str(9 + row))
    marked = lxml.html.fromstring(user.state["html"]).xpath("//*[contains(@data-kind, 'field')]")
    assert [each.text_content() for each in marked] == [str(10 + at) for at in range(6)]
