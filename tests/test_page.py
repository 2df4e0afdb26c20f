from pathlib import Path
from types import SimpleNamespace

import pytest
from pages import EXAMPLES, ROOT, book

import wrapper
from wrapper.page.parse import parse
from wrapper.page.visible_text import text_of

FILM = (EXAMPLES / "films/new/4.html").read_text("utf-8")


@pytest.mark.parametrize(
    "saved",
    [
        FILM.replace("utf-8", "gbk").encode("gbk"),
        FILM.replace('<meta charset="utf-8">', "").encode("gbk"),
        FILM.encode("utf-8-sig"),
        FILM.encode("utf-16"),
        FILM.replace("\n", "\r\n").encode(),
        FILM.replace("<span", "<SPAN").replace("class=", "CLASS="),
        '<?xml version="1.0" encoding="utf-8"?>' + FILM,
        wrapper.Page(FILM.encode("gb18030"), encoding="gb18030"),
    ],
    ids=["gbk", "undeclared", "bom", "utf-16", "crlf", "upper case", "xml declaration", "overridden"],
)
def test_however_it_was_saved(saved):
    films = wrapper.load(ROOT / "models/films.json")
    assert films.apply(saved) == films.apply(FILM)
    assert films.apply(saved).fields["title"] == "纸飞机环球记"


@pytest.mark.parametrize(
    ("html", "text"),
    [
        ("<p>a</p></body></html><p>b</p>", "a b"),
        ("<title>t</title><main>inside</main>", "inside"),
        ("<p>long<wbr>word &amp;&nbsp;more</p>", "longword & more"),
        ("<p>shown<span hidden>not</span><script>no()</script></p>", "shown"),
        ("<p><ruby>漢<rt>かん</rt></ruby>字</p>", "漢字"),
        ("<div>" * 1000 + "deep", "deep"),
        ("<i>" + "<div>" * 3000 + "deeper than lxml goes", "deeper than lxml goes"),
        ("<p>£27<sup>80</sup> each</p>", "£27.80 each"),
        ("<p>10<sup>12</sup></p>", "1012"),
        ("<p><del>£65.00</del> <ins>£48.75</ins></p>", "£48.75"),
    ],
    ids=lambda value: value[:20],
)
def test_the_text_a_reader_sees(html, text):
    assert text_of(parse(wrapper.Page(html)).body) == text


@pytest.mark.parametrize(
    ("data", "cause"),
    [
        (b"", "empty"),
        (b"%PDF-1.7 <<", "PDF"),
        (b"<p>" + b" " * 2**26, "64 MB"),
        (Path("no-such-page.html"), "No such file"),
    ],
    ids=["empty", "pdf", "large", "missing"],
)
def test_an_unreadable_page_is_an_error_result(books, data, cause):
    result = books.apply(data)
    assert result.status == "error"
    assert cause in result.error
    assert result.fields["title"] is None


def test_a_file_name_as_text_suggests_path(books):
    with pytest.raises(wrapper.PageError, match="Path"):
        books.apply("pages/1.html")


@pytest.mark.parametrize("body", ["content", "body"])
def test_a_response_gives_its_address_and_charset(books, body):
    headers = {"Content-Type": "text/html; charset=latin-1"}
    response = SimpleNamespace(url="https://a.test/1", headers=headers, **{body: book(3).encode("latin-1")})
    result = books.apply(response)
    assert (result.url, result.fields["price"]) == ("https://a.test/1", "£15.00")


def test_a_wrong_encoding_is_named(books):
    assert [each["code"] for each in books.apply(book(3).encode("latin-1")).warnings] == ["encoding"]
