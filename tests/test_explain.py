import json

import lxml.html
import pytest
from pages import book, book_values, page, restyled

import wrapper

PRICE = '<span class="price">£15.00</span>'


def selected(html, account):
    found = lxml.html.fromstring(html).xpath(account["xpath"])
    return [(each if isinstance(each, str) else each.text_content()).strip() for each in found]


@pytest.mark.parametrize(
    "change",
    [
        str,
        restyled,
        lambda html: html.replace('<div class="wrap">', '<div>Closed today</div><div class="wrap">'),
    ],
    ids=["as it is", "restyled", "under a banner"],
)
def test_the_xpath_selects_the_value_on_that_page(books, change):
    html = change(book(3))
    result = books.apply(html, explain=True)
    assert result.fields == book_values(3)
    assert {name: selected(html, each) for name, each in result.evidence["fields"].items()} == {
        name: [value] for name, value in book_values(3).items()
    }


def test_pairs_and_cells_have_xpaths_too():
    result = wrapper.learn([book(n) for n in range(3)]).apply(book(3), explain=True)
    assert selected(book(3), result.evidence["pairs"]["Pages"]) == ["251"]
    (rows,), (accounts,) = result.records.values(), result.evidence["records"].values()
    assert len(rows) == 3
    assert [{key: selected(book(3), each) for key, each in row.items()} for row in accounts] == [
        {key: [value] for key, value in row.items()} for row in rows
    ]


def test_the_xpath_of_an_attribute_selects_the_attribute():
    pages = [
        page(f'<h1>{tree}</h1><img class="photo" src="https://example.com/{tree}.jpg">')
        for tree in ("Oak", "Ash", "Yew")
    ]
    learned = wrapper.learn(pages[:2], {0: {"photo": "https://example.com/Oak.jpg"}})
    account = learned.apply(pages[2], explain=True).evidence["fields"]["photo"]
    assert selected(pages[2], account) == ["https://example.com/Yew.jpg"]


def test_what_spoke_for_a_value():
    learned = wrapper.learn([book(n) for n in range(3)], {0: {"pages": "200", "price": "£8.99"}})
    accounts = learned.apply(book(3), explain=True).evidence["fields"]
    assert "It stands under its label." in accounts["pages"]["for"]
    assert "It stands at its place in the template." in accounts["price"]["for"]
    assert (accounts["price"]["against"], accounts["price"]["rival"]) == ([], None)


def test_what_spoke_against_a_value(books):
    result = books.apply(book(3).replace("£15.00", "Ask a member of staff for a quote"), explain=True)
    assert any("unlike" in reason for reason in result.evidence["fields"]["price"]["against"])


def test_the_rival_is_given_with_its_own_xpath(books):
    html = book(3).replace(PRICE, '<span class="price">£2.95</span> ' + PRICE)
    result = books.apply(html, explain=True)
    rival = result.evidence["fields"]["price"]["rival"]
    assert rival["value"] in {"£2.95", "£15.00"} - {result.fields["price"]}
    assert selected(html, rival) == [rival["value"]]


def test_why_a_value_is_empty(books):
    result = books.apply(book(3).replace(PRICE, ""), explain=True)
    account = result.evidence["fields"]["price"]
    assert (result.fields["price"], account["xpath"]) == (None, None)
    assert "nothing at its place" in account["why_empty"]
    assert "why_empty" not in result.evidence["fields"]["title"]


def test_explaining_adds_the_evidence_and_changes_nothing_else(books):
    explained = books.apply(book(3), explain=True).to_dict()
    assert explained.pop("evidence")
    assert explained == books.apply(book(3)).to_dict()


@pytest.mark.parametrize("jobs", [1, 2])
def test_the_command_gives_the_same_evidence(site, run, books, jobs):
    run("apply", "books.json", "pages", "--explain", "--jobs", jobs, "-o", "out.jsonl")
    lines = (site / "out.jsonl").read_text("utf-8").splitlines()
    assert [json.loads(line)["evidence"] for line in lines] == [
        books.apply(book(n), explain=True).evidence for n in range(4)
    ]


def test_the_command_refuses_to_explain_single_records(site, run):
    wrapper.learn([book(n) for n in range(3)]).save("all.json")
    refused = run("apply", "all.json", "pages", "--explain", "--records", "other_sellers", code=2)
    assert "leave out --records" in refused.output
