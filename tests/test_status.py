"""A page is `ok` only if its values can be trusted."""

import re

import pytest
from pages import BOOKS, book, book_values, flagged, page, restyled
from test_tables import fleet, harbour, table

import wrapper

PRICE = '<span class="price">£15.00</span>'
TWO_PRICES = book(3).replace(PRICE, '<span class="price">£2.95</span> ' + PRICE)
NOTICE_FOR_PRICE = book(3).replace("£15.00", "Ask a member of staff for a quote")
LAST_OFFER = re.findall(r'<li class="offer">.*?</li>', book(3))[-1]


def redesigned(index):
    title, author, price, blurb = BOOKS[index]
    return f"""<html><body><div id="bar"><b>The new shop</b><i>Free delivery</i></div><article id="item">
<section id="lead"><h2 id="name">{title}</h2><blockquote>{blurb}</blockquote></section>
<dl><dt>Written by</dt><dd>{author}</dd><dt>Yours for</dt><dd>{price}</dd></dl></article></body></html>"""


@pytest.fixture(scope="module")
def updated(books):
    return books.update([redesigned(n) for n in range(3)], {n: book_values(n) for n in range(2)})


@pytest.fixture(scope="module")
def offers():
    rows = [{"seller": "Seller Tx", "cost": "£2.10"}, {"seller": "Seller Ty", "cost": "£3.10"}]
    learned = wrapper.learn([book(n) for n in range(3)], {1: {"title": BOOKS[1][0], "offers": rows}})
    result = learned.apply(book(3))
    assert (result.status, len(result.records["offers"])) == ("ok", 3)
    return learned


def with_offers(html):
    return re.sub(r'<ul class="offers">.*</ul>', html, book(3))


@pytest.mark.parametrize("html", [TWO_PRICES, NOTICE_FOR_PRICE], ids=["second price first", "notice"])
def test_a_doubtful_price_is_flagged(books, html):
    result = books.apply(html)
    assert (result.status, flagged(result)) == ("drifted", {"price"})
    assert result.fields | {"price": "£15.00"} == book_values(3)


@pytest.mark.parametrize(
    "html, status",
    [(book(3), "ok"), (TWO_PRICES, "drifted"), (NOTICE_FOR_PRICE, "drifted"), (restyled(book(3)), "drifted")],
    ids=["as it is", "second price first", "notice", "restyled"],
)
def test_an_earlier_layout_keeps_its_status_and_warnings(books, updated, html, status):
    before, after = books.apply(html), updated.apply(html)
    assert (after.status, after.fields, after.warnings) == (status, before.fields, before.warnings)


def test_the_later_layout_is_ok(updated):
    result = updated.apply(redesigned(3))
    assert (result.status, result.fields) == ("ok", book_values(3))


@pytest.mark.parametrize(
    "last",
    [
        f"<details>{LAST_OFFER}</details>",
        f'</ul><div class="more"><ol>{LAST_OFFER}</ol></div><ul>',
        LAST_OFFER.replace("<li ", "<div ").replace("</li>", "</div>"),
        LAST_OFFER.replace('"offer"', '"deal"'),
    ],
    ids=["folded", "in a second list", "other tag", "other class"],
)
def test_a_list_is_not_cut_at_a_row_in_other_markup(offers, last):
    assert offers.apply(book(3).replace(LAST_OFFER, last)).records == offers.apply(book(3)).records


def test_a_column_that_is_empty_beside_unread_text_is_flagged(offers):
    result = offers.apply(re.sub(r'<span class="cost">(.*?)</span>', r"<p>\1</p>", book(3)))
    assert [row["cost"] for row in result.records["offers"]] == [None] * 3
    assert (result.status, flagged(result)) == ("drifted", {"offers.cost"})


def test_a_list_that_is_empty_beside_an_unread_table_is_flagged():
    learned = wrapper.learn([harbour(n, table(fleet(n))) for n in range(3)], {0: {"boats": fleet(0)}})
    rows = [dict(zip(("firm", "town", "staff"), row.values())) for row in fleet(9)]
    result = learned.apply(harbour(9, table(rows)))
    assert result.status != "ok"
    assert any(name.startswith("boats") for name in flagged(result) if name), result


def test_a_list_that_is_truly_empty_is_ok(offers):
    result = offers.apply(with_offers('<ul class="offers"></ul>'))
    assert (result.status, result.records) == ("ok", {"offers": []})


@pytest.mark.parametrize(
    "names", [["price"], ["author", "price"], ["title", "author", "price", "blurb"]], ids=len
)
def test_a_page_with_every_taught_value_empty_is_not_ok(names):
    learned = wrapper.learn(
        [book(n) for n in range(3)], {n: {name: book_values(n)[name] for name in names} for n in range(2)}
    )
    html = book(3)
    for name in names:
        html = html.replace(book_values(3)[name], "")
    result = learned.apply(html)
    assert result.fields == dict.fromkeys(names)
    assert result.status != "ok" and result.warnings


@pytest.mark.parametrize("heading", ["Sign in", "Welcome back"])
@pytest.mark.parametrize("is_taught", [True, False])
def test_a_log_in_page_in_the_frame_is_a_mismatch(books, heading, is_taught):
    learned = books if is_taught else wrapper.learn([book(n) for n in range(3)])
    result = learned.apply(
        page(
            f"""<div class="head"><h1 class="title">{heading}</h1><p>Members only</p></div>
<form><label>Email <input name="email"></label><label>Password <input type="password"></label><button>Go</button></form>"""
        )
    )
    assert result.status == "mismatch"
    assert set(result.fields.values()) == {None}


@pytest.mark.parametrize("parts", [["sellers"], ["facts"], ["about"], ["sellers", "facts", "about"]], ids=str)
def test_a_true_page_may_lack_parts_that_the_samples_shared(books, parts):
    html, count = re.subn(rf'(?m)^<(div|table) class="(?:{"|".join(parts)})">.*?</\1>', "", book(3))
    assert count == len(parts)
    result = books.apply(html)
    assert result.status in ("ok", "drifted")
    assert result.fields == book_values(3) | ({"blurb": None} if "about" in parts else {})


def test_a_title_that_reads_like_an_error_is_still_a_title(books):
    result = books.apply(book(3).replace("Low Tide", "Not Found"))
    assert (result.status, result.fields["title"]) == ("ok", "Not Found")


def test_a_main_heading_in_another_block_is_flagged_though_the_title_agrees():
    def story(title, block='<div class="lead">{}</div>'):
        heading = block.format(f'<h1 class="title">{title}</h1>')
        return page(f'{heading}<div class="body"><p>All about {title}.</p></div>', f"{title} - Shop")

    samples = [story("Bridge reopens"), story("Market moves east")]
    learned = wrapper.learn(samples, {0: {"title": "Bridge reopens"}})
    result = learned.apply(story("Privacy policy", '<section id="legal"><header>{}</header></section>'))
    assert (result.status, flagged(result)) == ("drifted", {"title"})
