"""Learning from rows that are mostly right."""

import json
from pathlib import Path

import openpyxl
import pytest
from pages import page

import wrapper

NAMES = ["Oak Stool", "Elm Bench", "Ash Table", "Yew Chest", "Fir Shelf", "Teak Desk"]


def item(n):
    return page(
        f"""<h1>{NAMES[n]}</h1><p class="price">$1,{299 + n}.00</p><p class="stock">{["In stock", "Sold out"][n % 2]}</p>
<dl><dt>Item</dt><dd>00{65373 + n}</dd><dt>Added</dt><dd>{n + 3} May 2020</dd></dl>
<aside>See also <a href="/x">{NAMES[n - 1]}</a> <span>$1,{298 + n}.00</span></aside>""",
        NAMES[n],
    )


def row(n):
    return {
        "name": NAMES[n].lower(),
        "price": 1299.0 + n,
        "item": 65373 + n,
        "added": f"2020-05-0{n + 3}",
        "stock": n % 2 == 0,
    }


PAGES = [item(n) for n in range(5)]
LAST = row(5) | {"name": "Teak Desk", "item": "0065378"}


def test_cleaned_and_stale_values_teach_typed_fields():
    rows = [
        row(3),
        row(0),
        row(2) | {"price": 1300.0},
        row(1),
        row(0) | {"name": "gone", "price": 5, "item": 7},
    ]
    learned = wrapper.learn(PAGES, known=[each | {"colour": "mauve"} for each in rows])
    result = learned.apply(item(5))
    assert (result.fields, result.status) == (LAST | {"colour": None}, "ok")
    other = {"page": "page 2", "known": "1300.0", "read": "$1,301.00"}
    assert learned.agreement["price"] == {"rows": 4, "agree": 3, "others": [other]}
    assert [(each["code"], each["field"]) for each in learned.warnings] == [("not-found", "colour")]
    assert learned.check(PAGES) == []


def test_a_stale_text_that_stands_elsewhere_is_outvoted():
    rows = [row(n) for n in range(4)] + [row(4) | {"name": "Yew Chest"}]
    learned = wrapper.learn(PAGES, known=rows)
    assert learned.agreement["name"]["agree"] == 4
    assert learned.apply(item(4)).fields["name"] == "Fir Shelf"


@pytest.fixture
def items(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    Path("pages").mkdir()
    for n, html in enumerate(PAGES):
        Path(f"pages/{n}.html").write_text(html)


def sheet(sign, decimal=".", newline="\r\n"):
    lines = [["File", *row(0)]] + [[f"C:\\old\\{n}.HTML", *map(str, row(n).values())] for n in range(4)]
    return newline.join(sign.join(line).replace(".0", f"{decimal}0") for line in lines)


@pytest.mark.parametrize(
    ("name", "data"),
    [
        ("a.csv", sheet(",").encode()),
        (
            "a.CSV",
            ("Export of May;;;;;\r\n;;;;;\r\n" + sheet(";", ",") + "\r\n;;;;;\r\n").encode("utf-8-sig"),
        ),
        (
            "a.txt",
            sheet("\t")
            .upper()
            .replace("NAME\tPRICE\tITEM\tADDED\tSTOCK", "\t".join(row(0)))
            .encode("utf-16"),
        ),
        ("a.csv", ("sep=;\n" + sheet(";", newline="\r")).encode()),
        ("a.json", json.dumps([{"file": f"{n}.html"} | row(n) for n in range(4)], indent=1).encode()),
        (
            "a.jsonl",
            "\n\n".join(json.dumps({"file": f"https://a.test/{n}.html"} | row(n)) for n in range(4)).encode(),
        ),
    ],
)
def test_a_file_is_read_as_people_save_it(items, run, name, data):
    Path(name).write_bytes(data)
    assert "4 of 4 agree" in run("learn", "pages", "--known", name, "--key", "file", "-o", "w.json").stdout
    assert wrapper.load("w.json").apply(item(5)).fields == LAST


@pytest.mark.parametrize(
    ("data", "message"),
    [
        ("name\n椅子".encode("gbk"), "CSV UTF-8"),
        (b"PK\x03\x04", "workbook"),
        (b"", "no known rows"),
        (b"name,name\na,b", "two columns"),
        (b"Oak Stool,1299.00\nElm Bench,1300.00", "first row of column names"),
        (b"name,price\nOak Stool,1\nOak Stool,1\nElm Bench,1299,50", "needs quotes"),
        (b"name\nNothing like it", "No known row is of these pages"),
    ],
)
def test_a_file_that_is_unclear_gets_a_message(items, run, data, message):
    Path("a.csv").write_bytes(data)
    assert message in run("learn", "pages", "--known", "a.csv", code=1).stderr


def test_a_function_is_asked_about_a_few_pages_and_may_be_wrong():
    texts = []

    def ask(text):
        texts.append(text)
        name = next(line for line in text.splitlines() if line in NAMES)
        return {"name": name, "maker": "Invented Ltd", "item": 65373 + NAMES.index(name)}

    learned = wrapper.learn([*PAGES, item(5)], known=ask)
    assert len(texts) == 4
    assert learned.apply(item(5)).fields == {"name": "Teak Desk", "maker": None, "item": "0065378"}


def test_a_schema_finds_what_the_rows_lack():
    learned = wrapper.learn(PAGES, known=[{"n": NAMES[n]} for n in range(3)], schema=["price"])
    assert learned.apply(item(5)).fields == {"n": "Teak Desk", "price": "$1,304.00"}


def coded(code, n=0):
    return page(
        f"<h1>{NAMES[n]}</h1><dl><dt>Code</dt><dd>{code}</dd><dt>Legs</dt><dd>{n + 3}</dd></dl>", NAMES[n]
    )


@pytest.mark.parametrize("code", ["B48210", "48210K", "04821"])
def test_a_code_is_not_a_number(code):
    def learned(first):
        rows = [{"name": NAMES[n], "code": first + n} for n in range(4)]
        return wrapper.learn([coded(first + n, n) for n in range(4)], known=rows).apply(coded(code, 5))

    assert (learned(48211).fields["code"], learned(48211).status) == (code, "ok")
    assert learned(98).status == "drifted"


def test_a_workbook_with_an_error_cell_and_a_rewritten_date(tmp_path):
    book = openpyxl.Workbook()
    book.active.append(["Export"])
    book.active.append(["name", "price", "added"])
    for n in range(5):
        book.active.append([NAMES[n], "#N/A" if n == 1 else 1299.0 + n, f"0{n + 3}-May-20"])
    book.create_sheet("Cover", 0).append(["Made for the shop"])
    book.save(tmp_path / "export.xlsx")
    fields = wrapper.learn(PAGES, known=tmp_path / "export.xlsx").apply(item(5)).fields
    assert fields == {"name": "Teak Desk", "price": 1304, "added": "2020-05-08"}


@pytest.mark.parametrize(("shown", "amount"), [("99¢", 0.99), ("50p", 0.5), ("£1.50", 1.5)])
def test_hundredths_are_no_whole_amount(shown, amount):
    learned = wrapper.learn(PAGES, known=[row(n) for n in range(5)]).set_type("price", "price")
    assert learned.apply(item(5).replace("$1,304.00", shown)).fields["price"]["amount"] == amount
