"""Every possible column is offered, and the untaught table has each wanted one once, under a plain name."""

import csv
import json
import random
from pathlib import Path

import pytest
from pages import BOOKS, EXAMPLES, all_values, page
from test_choose import having, offers_on, picking
from test_edited_pages import name

import wrapper
from wrapper.extract.locate import items_of
from wrapper.learning.learner import read_samples
from wrapper.model.locators import BySelector
from wrapper.page.items import spot
from wrapper.slots.places import Places
from wrapper.slots.propose import page_table
from wrapper.slots.selectors import as_xpath
from wrapper.template.merge_pages import induce
from wrapper.template.survey import Survey

TOWNS = ["Leeds", "Exeter", "Derby"]


def prose(index, sentences=4):
    chance = random.Random(index)
    return " ".join(
        f"The {name(chance)} was made by hand in {name(chance)}, and lasts." for _ in range(sentences)
    )


def item(index, main, head=""):
    title = BOOKS[index][0]
    html = page(f'<div class="product"><h1>{title}</h1>{main}</div>', f"{title} | Shop")
    return html.replace("</head>", f"{head}</head>")


def untaught(render):
    result = wrapper.learn(map(render, range(3))).apply(render(3))
    assert result.status == "ok"
    return result


def main_rows(render):
    learned, alone = untaught(render), wrapper.read(render(3), records=True)
    return [next(iter(result.records.values())) for result in (learned, alone)]


def cards(card, seed):
    chance = random.Random(seed)
    rows = "".join(
        f'<li class="card"><h3><a href="/i/{seed}{n}">{name(chance)}</a></h3>{card(n, chance)}</li>'
        for n in range(12)
    )
    return page(f'<h1>Results</h1><ul class="results">{rows}</ul>')


OFFERED = {
    "a count before its word": (
        lambda n: f"<p class=rooms>{f'{n + 3} bedrooms, ' * (n % 2)}{n + 1} bathrooms</p>",
        "1",
        "4",
    ),
    "a date in a line": (lambda n: f"<p class=when>Sat 1{n}.05.2026 at 2{n}:30</p>", "10.05.2026", "13.05.2026"),
    "a time in a line": (lambda n: f"<p class=when>Sat 1{n}.05.2026 at 2{n}:30</p>", "20:30", "23:30"),
    "the end of a range": (lambda n: f"<p>{n + 1} May 2026 – {n + 5} June 2026</p>", "5 June 2026", "8 June 2026"),
    "a fact in a row of facts": (lambda n: f"<p>{BOOKS[n][1]} · {n}0 kg · {BOOKS[n][2]}</p>", "Ann", "Dee Ann"),
    "a fact behind its icon": (
        lambda n: "<ul>" + f"<li><i class=fa-user></i> {BOOKS[n][1]}</li>" * (n % 2) + f"<li><i class=fa-phone></i> 555 010{n}</li></ul>",
        "555 0101",
        "555 0103",
    ),
    "breadcrumbs": (
        lambda n: f"<ol class=crumbs><li><a href=/>Home</a><li><a href=/c{n}>Shelf {n}</a></ol>",
        "Home | Shelf 0",
        "Home | Shelf 3",
    ),
    "a link": (lambda n: f"<a class=tickets href=/buy/{n}>Tickets</a>", "/buy/0", "/buy/3"),
    "a picture": (lambda n: f"<img src=/img/{n}.jpg>", "/img/0.jpg", "/img/3.jpg"),
    "markup": (lambda n: f'<meta itemprop=sku content="AB-{n}00">', "AB-000", "AB-300"),
    "a menu's choices": (
        lambda n: f"<label>Size</label><select><option value=''>Choose<option value=1>{n}1 cm<option value=2>{n}9 cm</select>",
        "01 cm | 09 cm",
        "31 cm | 39 cm",
    ),
    "a list under a heading": (
        lambda n: f"<h2>Comes with</h2><ul><li>{n + 2} pegs<li>A bag from {BOOKS[n][1]}</ul>",
        "2 pegs | A bag from Ann",
        "5 pegs | A bag from Dee Ann",
    ),
}  # fmt: skip


@pytest.mark.parametrize("kind", OFFERED)
def test_it_is_offered_and_read_on_a_new_page(kind):
    main, known, new = OFFERED[kind]
    chosen = wrapper.learn([item(n, main(n)) for n in range(3)], choose=picking({known: "wanted"}))
    assert " | ".join(all_values(chosen.apply(item(3, main(3))))) == new


def test_a_count_is_labelled_by_its_word():
    main = OFFERED["a count before its word"][0]
    assert having(offers_on([item(n, main(n)) for n in range(4)]), "1")["label"] == "bathrooms"


@pytest.mark.parametrize("site", ["films", "press", "shop", "recipes"])
def test_a_selector_gives_the_same_items_as_its_xpath(site):
    samples = read_samples(EXAMPLES / site / "samples", [])
    pages = page_table(Survey(induce(samples), samples))
    compared = 0
    for table in (pages, *(slot.rows for slot in pages.slots if slot.rows)):
        for place in Places(table).with_data():
            for start, selector in place.selectors:
                locator = BySelector(start.id, *as_xpath(selector))
                for unit, items in zip(table.units, place.items):
                    selected = items_of(locator, unit.scope, unit.sample.document)
                    assert list(map(spot, selected)) == list(map(spot, items)), locator.xpath
                    compared += 1
    assert compared > 50


def test_the_full_description_beats_the_cut_one_and_is_not_the_content_too():
    def render(index):
        meta = f'<meta name="description" content="{prose(index)[:90]}...">'
        return item(
            index,
            f'<p class="price">{BOOKS[index][2]}</p><div class="description">{prose(index, 7)}</div>',
            meta,
        )

    result = untaught(render)
    assert list(result.fields.values()) == ["Low Tide", "£15.00", prose(3, 7)]
    assert result.content is None


def test_controls_neighbours_and_the_render_time_are_left_out():
    def render(index):
        before, after = BOOKS[index - 1][0], BOOKS[(index + 1) % 4][0]
        html = item(
            index,
            f"""<p class="price">{BOOKS[index][2]}</p><form><label>Sort by:</label><select><option value=1>Newest
<option value=2>Cheapest</select> <a class="reset" href="?reset={index}">Clear</a></form>
<div class="post-nav"><p>Previous: <a href="/p{index}">{before}</a></p><p>Next: <a href="/n{index}">{after}</a></p></div>""",
        )
        return html.replace("Open every day", f"Page made in 0.0{index}7 seconds")

    assert all_values(untaught(render)) == ["Low Tide", "£15.00"]


def test_a_label_in_a_description_is_prose_and_leaves_the_page_its_own():
    def render(index):
        remarks = "<p><b>Tip:</b> Oil it once a year.</p><p><b>Weight:</b> It feels light.</p>" * (index == 3)
        return item(
            index,
            f"""<div class="description"><p>{prose(index)}</p>{remarks}</div>
<div><p><b>Weight:</b> {index + 1} kg</p><p><b>Maker:</b> {BOOKS[index][1]}</p></div>""",
        )

    result = untaught(render)
    assert result.pairs == {"Weight": ["4 kg"], "Maker": ["Dee Ann"]}
    assert result.fields["description"].endswith("Tip: Oil it once a year. Weight: It feels light.")


def test_a_price_is_one_column_with_its_currency_on_sale_or_not():
    def card(n, _):
        amount = '<span class="amount"><span class="sign">£</span>{}.00</span>'.format
        on_sale = f"<del>{amount(n + 40)}</del> <ins>{amount(n + 20)}</ins>"
        return f'<p class="price">{amount(n + 20) if n % 3 else on_sale}</p>'

    for rows in main_rows(lambda seed: cards(card, seed)):
        assert rows[0].keys() == {"title", "url", "price", "old_price"}
        assert [(row["price"], row["old_price"]) for row in rows[:2]] == [
            ("£20.00", "£40.00"),
            ("£21.00", None),
        ]


def test_a_town_that_recurs_is_a_value_and_no_label():
    def card(n, chance):
        return f'<p class="meta"><span>{chance.choice(TOWNS)}</span> <span>2026-08-{n + 10}</span></p>'

    for rows in main_rows(lambda seed: cards(card, seed)):
        assert len(rows[0]) == 4 and [row["date"] for row in rows[:2]] == ["2026-08-10", "2026-08-11"]
        assert all(len(set(row.values()) & set(TOWNS)) == 1 for row in rows)


def test_a_list_inside_a_row_is_one_flat_column():
    def card(n, chance):
        tags = "".join(f'<li><a href="/t/{at}">{name(chance)}</a></li>' for at in range(1 + n % 3))
        return f'<ul class="tags">{tags}</ul>'

    for rows in main_rows(lambda seed: cards(card, seed)):
        assert [len(row["tags"]) for row in rows[:3]] == [1, 2, 3]
        assert all(isinstance(tag, str) for row in rows for tag in row["tags"])


def test_a_name_keeps_its_combining_marks():
    def render(index):
        rows = "".join(f"<tr><td>{BOOKS[at][0]} {index}</td><td>{at + index} kg</td></tr>" for at in range(4))
        return item(index, f"<table><tr><th>ชื่อ</th><th>หน่วย</th></tr>{rows}</table>")

    for rows in main_rows(render):
        assert list(rows[0]) == ["ชื่อ", "หน่วย"]


def test_a_labelled_value_that_is_read_by_its_place_fills_its_column(site, run):
    run("learn", "pages", "-o", "all.json")
    run("apply", "all.json", "pages", "-o", "all.csv", "--summary", "summary.json")
    with open("all.csv", encoding="utf-8-sig") as table:
        rows = list(csv.DictReader(table))
    assert all(rows[0][name] for name in rows[0] if "About" in name)
    [summary] = json.loads(Path("summary.json").read_text("utf-8"))["wrappers"].values()
    assert (summary["fill"]["About this book"], summary["unlike_the_samples"]) == (1, [])


def test_a_brand_that_one_page_s_rows_share_is_no_label():
    def phones(brand):
        chance = random.Random(brand)
        cards = (
            f'<li><a href="/{brand}/{n}"><img src="/{brand}{n}.jpg"><strong>{brand}<br>{name(chance)}</strong></a></li>'
            for n in range(20)
        )
        return page(f'<ul class="phones">{"".join(cards)}</ul>', brand)

    result = wrapper.learn(map(phones, ["Norvik", "Altona"])).apply(phones("Quill"))
    [rows] = result.records.values()
    assert len(rows) == 20 and not {"norvik", "altona"} & rows[0].keys()


def test_an_amount_that_is_spread_over_cells_is_one_value():
    cells = [
        "<td>$</td><td>{}</td><td>.50</td>",
        '<td colspan="2">({}</td><td>)</td>',
        "<td></td><td>{}</td><td>%</td>",
    ]
    chance = random.Random(1)
    rows = "".join(
        f"<tr><td>{name(chance)}</td>{cells[n % 3].format(n + 20)}<td>{n}</td></tr>" for n in range(6)
    )
    table = f'<table><tr><th>Item</th><th colspan="3">Sum</th><th>Note</th></tr>{rows}</table>'
    [rows] = wrapper.read(page(table), records=True).records.values()
    assert (list(rows[0]), [row["sum"] for row in rows[:3]]) == (
        ["item", "sum", "note"],
        ["$20.50", "(21)", "22%"],
    )
