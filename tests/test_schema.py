"""Learning from a schema, and filling the user's class."""

import json
from dataclasses import dataclass, field
from datetime import date
from enum import Enum
from pathlib import Path
from typing import TypedDict

import pydantic
import pytest
from pages import BOOKS, book, book_values, page, restyled
from shops import Shop

import wrapper

SAMPLES = [book(n) for n in range(3)]


class Offer(pydantic.BaseModel):
    seller: str
    cost: float


class Book(pydantic.BaseModel):
    title: str
    price: float = pydantic.Field(gt=0, le=100)
    pages: int
    isbn: str | None = None
    offers: list[Offer]


@dataclass
class PlainBook:
    title: str
    pages: int
    tags: list[str] = field(default_factory=list)


class BookDict(TypedDict):
    title: str
    pages: int


def flat(labels, values):
    rows = "".join(f"<dt>{label}</dt><dd>{value}</dd>" for label, value in zip(labels, values[1:]))
    return page(f"<h1>{values[0]}</h1><dl>{rows}</dl>", values[0])


def test_names_alone_find_their_fields():
    result = wrapper.learn(SAMPLES, schema=list(book_values(0))).apply(book(3))
    assert (result.fields, result.status) == (book_values(3), "ok")


def test_a_pydantic_model_gives_types_checks_lists_and_an_instance():
    learned = wrapper.learn(SAMPLES, schema=Book)
    assert [(each["code"], each["field"]) for each in learned.warnings] == [("not-found", "isbn")]
    offers = [Offer(seller=f"Seller L{letter}", cost=4.1 + at) for at, letter in enumerate("xyz")]
    assert learned.apply(book(3)).to(Book) == Book(title="Low Tide", price=15, pages=251, offers=offers)
    dear = learned.apply(book(3).replace("£15.00", "£150.00"))
    assert [(each["code"], each["field"]) for each in dear.warnings] == [("check", "price")]
    with pytest.raises(wrapper.WrapperError, match="doesn't fit Book"):
        dear.to(Book)


@pytest.mark.parametrize(
    ("kind", "wanted"),
    [(PlainBook, PlainBook("Low Tide", 251)), (BookDict, {"title": "Low Tide", "pages": 251})],
)
def test_plain_classes_are_schemas(kind, wanted):
    assert wrapper.learn(SAMPLES, schema=kind).apply(book(3)).to(kind) == wanted


@pytest.mark.parametrize(
    "labels",
    [
        ("出版社", "价格", "作者"),
        ("Verlag", "Preis", "Autor"),
        ("出版社", "価格", "著者"),
        ("Издатель", "Цена", "Автор"),
    ],
)
def test_names_work_across_languages(labels):
    houses = ["Fernhill", "Oak & Ash", "Northlight", "Kestrel"]
    pages = [
        flat(labels, (title, house, price, author)) for (title, author, price, _), house in zip(BOOKS, houses)
    ]
    result = wrapper.learn(pages[:3], schema=["author", "publisher", "price"]).apply(pages[3])
    assert result.fields == {"author": "Dee Ann", "publisher": "Kestrel", "price": "£15.00"}


def test_a_description_stands_in_for_a_name():
    schema = {"properties": {"a": {"description": "number of pages"}, "b": {"description": "the author"}}}
    assert wrapper.learn(SAMPLES, schema=schema).apply(book(3)).fields == {"a": "251", "b": "Dee Ann"}


def test_patterns_and_choices_rule_values_out_and_objects_are_nested_again():
    class State(Enum):
        NEW = "new"
        USED = "used"

    @dataclass
    class Sale:
        state: State
        start: date

    @dataclass
    class Lot:
        sale: Sale

    rows = [(f"Lot {n}", "Open", ["New", "Used"][n % 2], f"2{n}/03/2021") for n in range(4)]
    pages = [flat(("Sale state", "State", "Start"), row) for row in rows]
    result = wrapper.learn(pages[:3], schema=Lot).apply(pages[3].replace("23/03", "04/03"))
    assert result.fields == {"sale_state": "Used", "sale_start": "2021-03-04"}
    assert result.to(Lot) == Lot(Sale(State.USED, date(2021, 3, 4)))


def test_two_fields_never_take_one_value():
    fields = wrapper.learn(SAMPLES, schema=["author", "writer"]).apply(book(3)).fields
    assert list(fields.values()).count("Dee Ann") == 1


def test_an_example_settles_one_field():
    learned = wrapper.learn(SAMPLES, {0: {"x": "Ann"}}, schema=["title", "x"])
    assert learned.apply(book(3)).fields == {"title": "Low Tide", "x": "Dee Ann"}
    assert list(learned.confidence) == ["title"]


def test_a_doubtful_field_stays_unsure_until_an_example_confirms_it(tmp_path):
    learned = wrapper.learn(SAMPLES, schema=["title", "author"])
    learned._model.fields[1].confidence = 0.3
    learned.save(tmp_path / "w.json")
    loaded = wrapper.load(tmp_path / "w.json")
    assert [(each["code"], each["field"]) for each in loaded.apply(book(3)).warnings] == [
        ("unsure", "author")
    ]
    assert loaded.apply(book(3)).status == "ok"
    for settled in (loaded.update(SAMPLES, {0: {"author": "Ann"}}), loaded.confirm("author")):
        assert settled.apply(book(3)).warnings == []


def test_an_example_displaces_the_guess_on_all_pages():
    def inn(number):
        booking = f'<p class="cuisine">Reserve table {number}</p>'
        return page(
            f'<h1>Inn {BOOKS[number][0]}</h1>{booking}<p class="a">{["Thai", "Greek", "Fish", "Basque"][number]}</p>'
        )

    guessed = wrapper.learn(map(inn, range(3)), schema=["title", "cuisine"])
    assert guessed.apply(inn(3)).fields["cuisine"] == "Reserve table 3"
    for pages in ([inn(0)], [inn(n) for n in range(3)]):
        fixed = guessed.update(pages, {0: {"cuisine": "Thai"}})
        assert [fixed.apply(inn(n)).fields["cuisine"] for n in (1, 3)] == ["Greek", "Basque"]
        assert fixed.check(map(inn, range(3))) == []


@pytest.mark.parametrize(
    "markup",
    [
        "<ul class=colours><li>{}</li><li>{}</li></ul>",
        "<p class=colours>{}, {}</p>",
        "<p>Colours: {} / {}</p>",
    ],
)
def test_an_array_is_split(markup):
    pairs = [("Green", "Blue"), ("Sand", "Black"), ("Red", "Grey"), ("Pink", "White")]
    pages = [page(f"<h1>{book[0]}</h1>{markup.format(*pair)}") for book, pair in zip(BOOKS, pairs)]
    learned = wrapper.learn(pages[:3], schema={"properties": {"colours": {"type": "array"}}})
    assert learned.apply(pages[3]).fields == {"colours": ["Pink", "White"]}


def test_a_field_that_the_pages_lack_takes_no_lookalike():
    fields = wrapper.learn(SAMPLES, schema=["title", "price", "old_price", "isbn"]).apply(book(3)).fields
    assert fields == {"title": "Low Tide", "price": "£15.00", "old_price": None, "isbn": None}


WORD = {"$defs": {"a b": {"$anchor": "word", "type": "string", "pattern": r"^\p{L}+$"}}}


@pytest.mark.parametrize(
    ("rule", "good", "bad"),
    [
        ({"enum": [1, 2, 3]}, ["1", "2", "3"], "4"),
        ({"type": "integer"}, ["1", "2", "3"], "4.5"),
        ({"type": "number", "exclusiveMinimum": 0, "multipleOf": 0.01}, ["19.99", "0.07", "3"], "0"),
        ({"type": "string", "pattern": "^[A-Z]", "maxLength": 4}, ["Low", "Mid", "High"], "Highest"),
        ({"anyOf": [{"const": "low"}, {"const": "mid"}, {"const": "high"}]}, ["Low", "Mid", "High"], "Top"),
        ({"$ref": "#word"}, ["Über", "高い", "Low"], "No 1"),
        ({"$ref": "#/$defs/a%20b"}, ["Über", "高い", "Low"], "No 1"),
    ],
)
def test_values_are_checked_by_the_specification(rule, good, bad):
    pages = [flat(["Level", "Town"], (f"Lot {n}", value, "Ely")) for n, value in enumerate([*good, bad])]
    learned = wrapper.learn(pages[:3], schema=WORD | {"properties": {"level": rule}}).confirm("level")
    assert [learned.apply(each).status for each in pages] == ["ok", "ok", "ok", "drifted"]
    assert [each["code"] for each in learned.apply(pages[3]).warnings] == ["check"]


def test_each_part_of_all_of_keeps_what_it_requires():
    parts = [{"properties": {name: {}}, "required": [name]} for name in ("title", "price")]
    learned = wrapper.learn(SAMPLES, schema={"allOf": parts})
    assert [field.required for field in learned._model.fields] == [True, True]


@pytest.mark.parametrize(
    ("schema", "message"),
    [
        ({}, "no fields"),
        ([1], "names only"),
        (7, "can't be read as a schema"),
        ("nowhere.json", "Can't read the schema"),
        ({"properties": {"a": {"$ref": "#/nowhere"}}}, "not a valid JSON Schema"),
        ({"properties": {"a": {"$ref": "https://other.test/a"}}}, "not fetched"),
        ({"properties": {"a": {"$ref": "#"}}}, "levels"),
        ({"properties": {"a": {"pattern": "("}}}, "not a valid regular expression"),
        ({"properties": {"voltage": {"type": "boolean"}}}, "None of the fields"),
    ],
)
def test_a_bad_schema_gets_a_message(schema, message):
    with pytest.raises(wrapper.LearnError, match=message):
        wrapper.learn(SAMPLES, schema=schema)


def test_the_command_and_the_decisions_file_take_a_schema(site, run):
    Path("book.json").write_text(json.dumps(Book.model_json_schema()), "utf-16")
    assert "isbn: it was not found" in run("learn", "pages", "--schema", "book.json", "-o", "a.json").stderr
    run("learn", "pages", "--field", "title", "--field", "n=number of pages", "-o", "b.json")
    assert wrapper.load("b.json").apply(book(3)).fields == {"title": "Low Tide", "n": "251"}
    Path("c.toml").write_text('pages = ["pages"]\nschema = "book.json"\n')
    assert wrapper.build("c.toml").apply(book(3)).fields == wrapper.load("a.json").apply(book(3)).fields
    run("decisions", "a.json", "pages", "-o", "a.toml")
    assert wrapper.build("a.toml").apply(book(3)).to_dict() == wrapper.load("a.json").apply(book(3)).to_dict()


def listing(number, row):
    cards = (row.format(f"{each[0]} {number}", f"£{number}{at}.50") for at, each in enumerate(BOOKS))
    return page(f"<h1>Shelf {number}</h1><div class=shelf>{''.join(cards)}</div>").replace(
        "<head>", '<head><link rel="canonical" href="https://shelf.example.test/a">'
    )


CARD = '<div class="card"><h3><a href="/b/{0}">{0}</a></h3><span class="price">{1}</span></div>'
OTHER_CARD = '<article><p class="amount">{1}</p><h2 class="name"><a href="/b/{0}">{0}</a></h2></article>'
FIRST_ROWS = {
    "books": [
        {"title": "Salt Roads 1", "price": "£10.50"},
        {"title": "The Glass Orchard 1", "price": "£11.50"},
    ]
}


def test_like_finds_a_list():
    teacher = wrapper.learn([listing(n, CARD) for n in (1, 2)], {0: FIRST_ROWS})
    learned = wrapper.learn([listing(n, OTHER_CARD) for n in (3, 4)], like=teacher)
    assert learned.apply(listing(5, OTHER_CARD)).records["books"][3] == {
        "title": "Low Tide 5",
        "price": "£53.50",
    }


def test_a_list_is_read_after_a_redesign():
    taught = wrapper.learn([listing(n, CARD) for n in (1, 2)], {0: FIRST_ROWS})
    html = listing(5, OTHER_CARD)
    new = restyled(
        html[: html.index("<header")] + html[html.index("<h1") : html.index("</main>")] + "</body></html>"
    )
    result = taught.apply(new)
    assert (result.status, result.records["books"][3]) == (
        "drifted",
        {"title": "Low Tide 5", "price": "£53.50"},
    )


@pytest.mark.parametrize("details", [True, False])
def test_scrape_gives_just_the_schema(web, details):
    web.routes["*"] = shop = Shop()
    rows = wrapper.scrape(f"{web.url}/tents/", ["title", "price"], details=details, delay=0)
    assert list(rows[0]) == ["title", "price", "url", "status"]
    wanted = [(each["title"], each["price"], "ok") for each in shop.items.values()]
    assert [(row["title"], row["price"], row["status"]) for row in rows] == wanted


def venue(name, street, phone, seats):
    facts = f"""<tr><th>Address</th><td><span>{street}</span> <a href="/map">Show on the map</a></td></tr>
<tr><th>Phone</th><td>{phone}</td></tr><tr><th>Zorbex</th><td>{seats}</td></tr>"""
    return page(f"<h1>{name}</h1><table class='facts'>{facts}</table>", name)


VENUES = [
    venue("Old Mill", "4 Weir Lane, Ashby", "01632 960 111", "120"),
    venue("Corn Hall", "18 Market Row, Brill", "01632 960 245", "340"),
    venue("The Granary", "7 Dock Street, Cley", "01632 960 378", "85"),
    venue("Tithe Barn", "2 Church Road, Dent", "01632 960 402", "210"),
]


def test_a_label_that_is_no_known_word_is_found_by_its_spelling():
    assert wrapper.learn(VENUES[:3], schema=["zorbex"]).apply(VENUES[3]).fields == {"zorbex": "210"}


def test_a_link_that_follows_the_value_on_every_page_is_left_out():
    learned = wrapper.learn(VENUES[:3], schema=["address"])
    assert learned.apply(VENUES[3]).fields == {"address": "2 Church Road, Dent"}


def test_a_strict_model_takes_a_date_and_a_code_that_may_be_an_integer_stays_whole():
    class Part(pydantic.BaseModel, strict=True):
        sku: int | str
        added: date

    def part(code, day):
        return page(
            f"<h1>Hinge {day}</h1><dl><dt>SKU</dt><dd>{code}</dd><dt>Added</dt><dd>{day} May 2020</dd></dl>"
        )

    learned = wrapper.learn([part(1001 + 7 * day, day) for day in range(1, 5)], schema=Part)
    assert learned.apply(part("SK-1011", 9)).to(Part) == Part(sku="SK-1011", added=date(2020, 5, 9))
