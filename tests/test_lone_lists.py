"""The lists of a page alone, in the shapes that are hard to see."""

import csv
import random
import re
from pathlib import Path

import pytest
from pages import page, values_in
from test_edited_pages import name

import wrapper

CARD = '<div class="hit"><a href="/i/{at}">{name}</a> <span class="town">{town}</span> <b>£{at}.50</b></div>'
ROW = '<tr><td><a href="/i/{at}">{name}</a></td><td>{town}</td><td>£{at}.50</td></tr>'
LINE = '<a href="/i/{at}">{name}</a> <i>{town}</i> <b>£{at}.50</b>'
HEADER = "<tr><th>Name</th><th>Town</th><th>Price</th></tr>"


def in_threes(parts, around):
    return [around.format(at=at, rows="".join(parts[at : at + 3])) for at in range(0, len(parts), 3)]


def cells(form, rows):
    return [form.format(**row) for row in rows]


SHAPES = {
    "cards": lambda rows: cells(CARD, rows),
    "parted by br": lambda rows: cells(LINE + "<br>", rows),
    "parted by hr": lambda rows: cells(LINE + "<hr>", rows),
    "several tables": lambda rows: in_threes(
        cells(ROW, rows), f"<h2>Part {{at}}</h2><table>{HEADER}{{rows}}</table>"
    ),
    "groups under groups": lambda rows: in_threes(
        in_threes(cells(CARD, rows), '<div class="town-list"><h3>District {at}</h3>{rows}</div>'),
        "<section><h2>County {at}</h2>{rows}</section>",
    ),
    "a second kind of card": lambda rows: [
        (CARD if row["at"] % 4 else CARD.replace('"hit">', '"hit paid"><img src="/{at}.png">')).format(**row)
        for row in rows
    ],
}


def items(seed, count):
    chance = random.Random(seed)
    return [{"at": at, "name": name(chance), "town": name(chance)} for at in range(11, 11 + count)]


def listing(shape, rows):
    return page(f'<h1>Results</h1><div id="results">{"".join(SHAPES[shape](rows))}</div>')


def assert_has(result, rows):
    main_list, *_ = result.records.values()
    wanted = [{row["name"], row["town"], f"£{row['at']}.50"} for row in rows]
    assert [own & set(values_in(row)) for own, row in zip(wanted, main_list)] == wanted
    assert (len(main_list), result.status) == (len(rows), "ok")


@pytest.mark.parametrize("shape", SHAPES)
def test_a_page_alone_gives_every_row(shape):
    rows = items(0, 18)
    assert_has(wrapper.read(listing(shape, rows), records=True), rows)


@pytest.mark.parametrize("shape", SHAPES)
@pytest.mark.parametrize("sizes", [[27], [12, 18]])
def test_a_wrapper_gives_every_row_of_a_longer_page(shape, sizes):
    learned = wrapper.learn([listing(shape, items(at, size)) for at, size in enumerate(sizes)])
    assert ("one-page" in [each["code"] for each in learned.warnings]) == (len(sizes) == 1)
    rows = items(9, 38)
    assert_has(learned.apply(listing(shape, rows)), rows)


def test_rows_past_the_texts_that_are_scored_are_read_too(monkeypatch):
    monkeypatch.setattr("wrapper.structure.outline.MAX_STRETCHES", 100)
    rows = items(0, 80)
    assert_has(wrapper.read(listing("cards", rows), records=True), rows)


def test_the_command_writes_the_main_list(run, tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    rows = items(0, 6)
    Path("page.html").write_text(listing("several tables", rows), "utf-8")
    run("read", "page.html", "--records", "-o", "rows.csv")
    written = csv.DictReader(Path("rows.csv").read_text("utf-8-sig").splitlines())
    assert [(each["name"], each["town"]) for each in written] == [(row["name"], row["town"]) for row in rows]


def test_a_column_in_one_example_row_is_read_in_all_and_costs_no_row():
    pages = [listing("cards", items(seed, 8)) for seed in range(3)]
    pages = [re.sub('<span class="town">.*?</span>', "", each, count=1) for each in pages]
    first, second, third = items(0, 3)
    examples = [
        {"name": first["name"]},
        {"name": second["name"], "town": second["town"]},
        {"name": third["name"]},
    ]
    result = wrapper.learn(pages[:2], {0: {"hits": examples}}).apply(pages[2])
    assert [row["town"] for row in result.records["hits"]] == [
        None,
        *(row["town"] for row in items(2, 8)[1:]),
    ]


def test_listings_and_product_pages_with_the_same_cards_are_two_templates():
    def product(seed):
        facts = (
            f'<h1>{name(random.Random(seed))}</h1><p class="price">£{seed}</p><dl><dt>Size<dd>{seed} cm</dl>'
        )
        return page(
            f'{facts}<h2>You may also like</h2><div id="results">{"".join(cells(CARD, items(seed, 4)))}</div>'
        )

    pager = '<p class="pager"><a href="?page=2">Next</a></p></main>'
    listings = [listing("cards", items(at, 12)).replace("</main>", pager) for at in range(3)]
    assert wrapper.cluster([*map(product, range(20)), *listings]) == [0] * 20 + [1] * 3


@pytest.mark.parametrize(
    ("around", "row"),
    [
        ("<dl>{}</dl>", '<dt><a href="/i/{at}">{name}</a></dt><dd>{town}<br><i>£{at}.50</i></dd>'),
        (
            "<ul>{}</ul>",
            '<li><a href="/i/{at}">{name}</a><p><b>Town:</b> {town} <b>Price:</b> £{at}.50 <b>Left:</b> {at}</p></li>',
        ),
    ],
)
def test_a_listing_with_labels_in_it_and_filters_beside_it_is_a_list(around, row):
    def results(seed):
        choices = "".join(
            f"<li><a href=/f/{n}>{name(random.Random(n))}</a> <span>({n + seed})</span></li>"
            for n in range(9)
        )
        return page(
            f'<h1>Results</h1><ul class="by">{choices}</ul>{around.format("".join(cells(row, items(seed, 12))))}'
        )

    result = wrapper.learn(map(results, range(3))).apply(results(5))
    assert_has(result, items(5, 12))
    assert result.pairs == {}


def test_empty_blocks_that_scripts_left_do_not_hide_the_list():
    rows = items(0, 8)
    blank = "".join(f'<div id="{name(random.Random(n)).split()[0]}"></div>' for n in range(12))
    hits = "".join(cells(CARD, rows))
    html = f'<body><div id="skin"></div><div id="all"><h1>Results</h1>{hits}</div><p>Open daily</p>{blank}</body>'
    assert_has(wrapper.read(html, records=True), rows)
