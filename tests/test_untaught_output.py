"""With no examples, the page's subject comes back once, under plain names, and little else does."""

import random
import re

import pytest
from pages import BOOKS, EXAMPLES, all_values, book, book_values, page
from test_edited_pages import name

import wrapper


def untaught(render):
    result = wrapper.learn([render(n) for n in range(3)]).apply(render(3))
    assert result.status == "ok"
    return result


def links(index, form="<li>{}</li>"):
    chance = random.Random(index)
    return "".join(
        form.format(f'<a href="/extra/{index}{n}">Extra {name(chance)}</a>') for n in range(3 + index % 2)
    )


def pager(index):
    return (
        "".join(f'<a href="/extra?page={n}">{n}</a> ' for n in range(index + 1, index + 5))
        + f'<a href="/extra?page={index + 2}">Next</a>'
    )


EXTRAS = {
    "button": lambda n: f'<div class="actions"><button>Follow {BOOKS[n][1]}</button></div>',
    "link as a button": lambda n: (
        f'<div class="actions"><a class="btn" role="button" href="/extra/{n}">Save {BOOKS[n][0]}</a></div>'
    ),
    "nav": lambda n: f"<nav><ul>{links(n)}</ul></nav>",
    "menu": lambda n: f'<ul class="menu">{links(n)}</ul>',
    "pager": lambda n: f'<div class="pagination">{pager(n)}</div>',
    "related by class": lambda n: f'<div class="related"><ul>{links(n)}</ul></div>',
    "related by heading": lambda n: f"<section><h2>You may also like</h2><ul>{links(n)}</ul></section>",
}


def with_extra(kind):
    return lambda n: book(n).replace("</main>", EXTRAS[kind](n) + "</main>")


@pytest.mark.parametrize("kind", EXTRAS)
def test_what_is_not_the_subject_is_left_out(kind):
    values = all_values(untaught(with_extra(kind)))
    assert set(values) >= {*book_values(3).values(), "251", "Seller Lz", "£6.10"}
    assert values == all_values(untaught(book))


def test_what_is_left_out_can_be_taught():
    def titles(index):
        return re.findall(r"Extra \w+ \w+", links(index))

    render = with_extra("related by class")
    learned = wrapper.learn([render(n) for n in range(3)], {n: {"related": titles(n)} for n in range(2)})
    assert learned.apply(render(3)).fields == {"related": titles(3)}


@pytest.mark.parametrize(
    "hashes",
    [
        "css-1x9fk2a css-q7w3zt css-8hd02m css-v5n1rb css-0pl4xe css-k2j8sy",
        "sc-bdVaJa sc-htpNat sc-bxivhb sc-ifAKCX sc-EHOje sc-bZQynM",
        "_3xQ9z _1kLm7 _2pWv4 _9aBc1 _7tYu5 _4rEw8",
        "Book_author__x7Gq2 Book_price__9KdLw Book_blurb__Zr4tP Book_offers__b3NvQ Book_seller__Hq81x Book_cost__m2XcV",
    ],
    ids=lambda hashes: hashes.split()[0],
)
def test_no_name_comes_from_a_hashed_class(hashes):
    classes = dict(zip(("author", "price", "blurb", "offers", "seller", "cost"), hashes.split()))
    result = untaught(
        lambda n: re.sub(r'(?<=class=")\w+', lambda found: classes.get(found[0], found[0]), book(n))
    )
    assert set(all_values(result)) >= {*book_values(3).values(), "Seller Lz", "£6.10"}
    names = " ".join(
        [*result.fields, *result.records, *(key for rows in result.records.values() for key in rows[0])]
    )
    endings = [re.split(r"[-_]", each)[-1].lower() for each in classes.values()]
    assert [each for each in endings if each in names.replace("_", "").lower()] == []
    assert result.fields["price"] == "£15.00"


def test_each_value_comes_once():
    def render(index):
        title, author, price, _ = BOOKS[index]
        offers = re.search(r'<ul class="offers">.*</ul>', book(index))[0]
        again = f"""<div class="sticky"><b class="name">{title}</b> <span class="amount">{price}</span></div>
<p class="signed">{author}</p><div class="narrow">{offers}</div>"""
        return book(index).replace("</main>", again + "</main>")

    assert sorted(all_values(untaught(render))) == sorted(all_values(untaught(book)))


@pytest.mark.parametrize(
    "row",
    ['<div class="{key}"><span class="{key}-value">{value}</span></div>', "<p><b>{key}:</b> {value}</p>"],
)
@pytest.mark.parametrize("form", ["{title}{rows}", "{rows}{title}"])
def test_very_many_keys_do_not_cost_the_title(form, row):
    chance = random.Random(0)
    keys = sorted({name(chance).split()[0] for _ in range(120)})

    def render(index):
        rows = "".join(row.format(key=key, value=f"{name(chance)} {name(chance)}") for key in keys)
        return page(form.format(title=f"<h1>{BOOKS[index][0]}</h1>", rows=f"<div>{rows}</div>"))

    result = untaught(render)
    assert next(iter(result.fields.items())) == ("title", "Low Tide")
    assert len(all_values(result)) > 10


def test_a_tooltip_names_its_value():
    cars = [
        ("Aster Van", "91,000", "Diesel"),
        ("Brook Coupe", "12,500", "Petrol"),
        ("Cove Estate", "48,200", "Hybrid"),
    ]
    pages = [
        page(
            f'<h1>{name}</h1><div><span title="Mileage">{miles}</span> <span title="Fuel">{fuel}</span></div>'
        )
        for name, miles, fuel in cars
    ]
    result = wrapper.learn(pages[:2]).apply(pages[2])
    found = {name.lower(): value for name, value in (result.fields | result.pairs).items()}
    assert found["mileage"] in ("48,200", ["48,200"]) and found["fuel"] in ("Hybrid", ["Hybrid"])


def test_a_short_listing_has_no_price_of_its_own():
    samples = sorted((EXAMPLES / "shop/samples").iterdir())
    result = wrapper.learn(samples).apply(samples[0])
    assert "price" not in result.fields
    assert all(row["price"] for row in result.records["products"])
