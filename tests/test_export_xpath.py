"""An exported XPath, with its regex, gives a spider the wrapper's own values on a new page."""

import json

import pytest
from pages import BOOKS, EXAMPLES, book, page
from parsel import Selector
from test_fix import on_sale

import wrapper


def spider(html, rule, many=False):
    texts = [
        Selector(text=f"<p>{hit.root}</p>") if isinstance(hit.root, str) and not rule["regex"] else hit
        for hit in Selector(html).xpath(rule["xpath"])
    ]
    if rule["regex"]:
        texts = [each if isinstance(each.root, str) else each.xpath("normalize-space()")[0] for each in texts]
        values = [value.strip() for each in texts for value in each.re(rule["regex"])]
    else:
        values = [each.xpath("normalize-space()").get() for each in texts]
    return values if many else values[0]


def tags(index):
    return ["sea", "salt", "glass", "post", "tide", "maps"][index : index + 2 + index % 2]


def script(index):
    data = {"@type": "Book", "name": BOOKS[index][0], "publisher": {"name": BOOKS[index][1]}}
    return f'<script type="application/ld+json">{json.dumps(data)}</script>'


SHAPES = {
    "after a label": (lambda n: f"<p><b>Author:</b> {BOOKS[n][1]}<br><b>Year:</b> 199{n}</p>", lambda n: BOOKS[n][1]),
    "with its label": (lambda n: f"<ul><li>Author: {BOOKS[n][1]}</li><li>Year: 199{n}</li></ul>", lambda n: BOOKS[n][1]),
    "beside a badge": (lambda n: f'<h2 class="by">{BOOKS[n][1]} <span class="badge">No. {n}</span></h2>', lambda n: BOOKS[n][1]),
    "in paragraphs": (lambda n: f'<div class="text"><p>{BOOKS[n][3]}</p> <p>{BOOKS[n - 1][3]}</p></div>', lambda n: f"{BOOKS[n][3]} {BOOKS[n - 1][3]}"),
    "between separators": (lambda n: f"<p><b>Tags:</b> {' / '.join(tags(n))}</p>", tags),
    "with label and separators": (lambda n: f"<p class='t'>Tags: {' | '.join(tags(n))}</p>", tags),
    "in a script": (script, lambda n: BOOKS[n][1]),
}  # fmt: skip


@pytest.mark.parametrize("shape", SHAPES)
def test_a_taught_value_has_an_xpath(shape):
    markup, value = SHAPES[shape]
    pages = [page(f"<h1>{BOOKS[n][0]}</h1>{markup(n)}") for n in range(4)]
    taught = wrapper.learn(pages[:3], {n: {"value": value(n)} for n in range(2)})
    assert spider(pages[3], taught.xpaths()["value"], isinstance(value(3), list)) == value(3)


def test_every_field_of_the_example_has_one():
    examples = json.loads((EXAMPLES / "films/examples.json").read_bytes())
    assert all(
        rule["xpath"] for rule in wrapper.learn(EXAMPLES / "films/samples", examples).xpaths().values()
    )


def test_a_fixed_field_has_one_for_both_layouts(books):
    rule = books.update([on_sale(2)], {0: {"price": "£6.25"}}).xpaths()["price"]
    assert spider(book(3), rule) == spider(on_sale(3), rule) == "£15.00"


def test_the_xpath_of_a_replaced_rule_goes_with_it(books):
    fixed = books.update([book(n) for n in range(3)], {0: {"author": "8.99"}, 1: {"author": "12.50"}})
    rule = fixed.xpaths()["author"]
    assert spider(book(3), rule) == "15.00" and "author" not in rule["xpath"]


def test_the_users_regex_and_joined_labels_are_exported():
    pages = [book(n).replace("Pages", "Pages" if n % 2 else "Length") for n in range(4)]
    rule = wrapper.learn(pages).rename("Length", "Pages").set_regex("Pages", r"\d$").xpaths()["Pages"]
    assert [spider(each, rule) for each in pages] == ["0", "7", "4", "1"]
