"""Each kind of fault, in the several markups in which sites have it."""

import pytest
from pages import BOOKS, page

import wrapper

TITLES = [title for title, *_ in BOOKS]
SIZES = ["S", "M", "L", "XL"]


@pytest.mark.parametrize(
    ("around", "free", "gone"),
    [
        (
            "<select>{}</select>",
            '<option value="{0}">{0}</option>',
            '<option value="{0}" disabled>{0}</option>',
        ),
        ("<ul>{}</ul>", '<li class="size">{}</li>', '<li class="size size--oos">{}</li>'),
        ("<ul>{}</ul>", '<li class="size ok">{}</li>', '<li class="size">{}</li>'),
        ("<div>{}</div>", '<a data-stock="yes">{}</a> ', '<a data-stock="no">{}</a> '),
        (
            "<div>{}</div>",
            "<label><input type=radio>{}</label>",
            "<label><input type=radio disabled>{}</label>",
        ),
        ("<ul>{}</ul>", "<li><span>{}</span></li>", '<li class="品切れ"><span>{}</span></li>'),
        ("<div>{}</div>", '<span class="b">{}</span> ', '<span class="b" aria-disabled="true">{}</span> '),
    ],
)
def test_only_the_options_that_can_be_bought(around, free, gone):
    def shirt(number):
        sizes = "".join((gone if at == number else free).format(size) for at, size in enumerate(SIZES))
        return page(f"<h1>{TITLES[number]}</h1><div class=sizes><h3>Sizes</h3>{around.format(sizes)}</div>")

    def on_sale(number):
        return [size for at, size in enumerate(SIZES) if at != number]

    taught = wrapper.learn(map(shirt, range(3)), {number: {"sizes": on_sale(number)} for number in (0, 1)})
    assert taught.apply(shirt(3)).fields == {"sizes": on_sale(3)}


@pytest.mark.parametrize(
    ("forward", "back"),
    [
        ('<a href="{}">»</a>', '<a href="{}">«</a>'),
        ('<a href="{}">下一页</a>', '<a href="{}">上一页</a>'),
        ('<a href="{}"><img src="/r.png" alt="next"></a>', '<a href="{}"><img src="/l.png" alt="back"></a>'),
        (
            '<a href="{}" rel="next"><i class="arrow"></i></a>',
            '<a href="{}" rel="prev"><i class="arrow"></i></a>',
        ),
        (
            '<a href="{}" aria-label="Older"><svg></svg></a>',
            '<a href="{}" aria-label="Newer"><svg></svg></a>',
        ),
        ('<a href="{}"><i class="icon-right"></i></a>', '<a href="{}"><i class="icon-left"></i></a>'),
    ],
)
@pytest.mark.parametrize("count", [1, 3])
def test_the_link_back_is_not_the_next_one(forward, back, count):
    def listing(number, links):
        return page(f"<h1>{TITLES[number]}</h1><div class=pager>{links}</div>")

    samples = [listing(number, forward.format(f"/{number}/2")) for number in range(count)]
    taught = wrapper.learn(samples, {0: {"title": TITLES[0], "next": "/0/2"}})
    assert taught.apply(listing(3, back.format("/3/8"))).fields["next"] is None
    assert taught.apply(listing(3, back.format("/3/1") + forward.format("/3/3"))).fields["next"] == "/3/3"


@pytest.mark.parametrize(
    "twice",
    [
        '<div class="pc"><ul>{0}</ul></div><div class="sp"><ul>{0}</ul></div>',
        '<ul class="list md:hidden">{0}</ul><ul class="list hidden md:block">{0}</ul>',
        "<aside><ul class=list>{0}</ul></aside><section><h2>Method</h2><p>Stir.</p><ul class=list>{0}</ul></section>",
        "<details><summary>Show</summary><ol>{0}</ol></details><ol>{0}</ol>",
    ],
)
@pytest.mark.parametrize("count", [1, 3])
@pytest.mark.parametrize("as_rows", [False, True])
def test_a_list_for_two_screen_sizes_comes_once(twice, count, as_rows):
    def needs(number):
        return [
            (f"{number + at + 1} cups", name)
            for at, name in enumerate(["rice", "milk", "oats", "peas", "salt"][number % 2 :])
        ]

    def recipe(number):
        items = "".join(f"<li><b>{amount}</b> <span>{name}</span></li>" for amount, name in needs(number))
        return page(f"<h1>{TITLES[number]}</h1>{twice.format(items)}")

    def wanted(number):
        return [
            {"amount": amount, "name": name} if as_rows else f"{amount} {name}"
            for amount, name in needs(number)
        ]

    result = wrapper.learn(map(recipe, range(count)), {0: {"needs": wanted(0)}}).apply(recipe(3))
    assert (result.fields | result.records)["needs"] == wanted(3)


@pytest.mark.parametrize("hiding", ["hidden", 'class="d-none"', 'style="DISPLAY: none"'])
@pytest.mark.parametrize("at", [0, 1, 2])
@pytest.mark.parametrize("header", ["", "<tr><th>Title</th><th>Author</th><th>Price</th></tr>"])
def test_a_hidden_cell_takes_no_column(hiding, at, header):
    def table(number, extra=""):
        rows = [[f"<td>{text} {number}</td>" for text in book[:3]] for book in BOOKS]
        return page(
            f"<table>{header}"
            + "".join(f"<tr>{''.join([*row[:at], extra, *row[at:]])}</tr>" for row in rows)
            + "</table>"
        )

    def wanted(number):
        return [
            dict(zip(("title", "author", "price"), (f"{text} {number}" for text in book[:3])))
            for book in BOOKS
        ]

    taught = wrapper.learn([table(1), table(2)], {0: {"books": wanted(1)[:3]}})
    assert taught.apply(table(3, f"<td {hiding}>9041</td>")).records["books"] == wanted(3)


@pytest.mark.parametrize("blocks", ["<p class=about>{}</p>", "<div class=about>{}</div>"])
def test_a_description_that_goes_on_in_further_blocks(blocks):
    def product(number, more=()):
        texts = [
            f"{BOOKS[number][3]} It is told slowly, and with much patience for all who take part in it.",
            *more,
        ]
        return page(
            f"<h1>{TITLES[number]}</h1><div class=text>{''.join(map(blocks.format, texts))}<p class=ship>Sent free</p></div>"
        ), " ".join(texts)

    samples = [product(number) for number in range(3)]
    taught = wrapper.learn([html for html, _ in samples], {0: {"about": samples[0][1]}})
    html, whole = product(3, ["The second part is set ten years later.", "A map is included."])
    assert taught.apply(html).fields == {"about": whole}


@pytest.mark.parametrize("charset", ["windows-1250", "gb2312", "shift_jis"])
def test_a_page_that_was_saved_again_as_utf8_and_declares_its_old_charset(charset):
    pages = [page(f"<h1>{title} – čaj 茶</h1>").replace("utf-8", charset).encode() for title in TITLES]
    result = wrapper.learn(pages[:3]).apply(pages[3])
    assert (result.status, result.fields) == ("ok", {"title": "Low Tide – čaj 茶"})


@pytest.mark.parametrize(
    "row",
    ["<tr><th>{}</th><td>{}</td></tr>", "<dt>{}</dt><dd>{}</dd>", "<b>{}:</b> {}<br>", "<li>{}: {}</li>"],
)
def test_known_labels_are_read_without_the_finder(row, monkeypatch):
    def facts(number, **more):
        rows = {"Author": BOOKS[number][1], "Price": BOOKS[number][2], "Pages": str(200 + number), **more}
        outer = {"<tr": "table", "<dt": "dl", "<b>": "div", "<li": "ul"}[row[:3]]
        return page(
            f"<h1>{TITLES[number]}</h1><{outer}>{''.join(row.format(*pair) for pair in rows.items())}</{outer}>"
        )

    learned = wrapper.learn(map(facts, range(3)))
    assert learned.apply(facts(3, Cover="Soft")).pairs["Cover"] == ["Soft"]
    monkeypatch.delattr("wrapper.extract.pair_search.find_pairs")
    assert learned.apply(facts(3)).pairs == {"Author": ["Dee Ann"], "Price": ["£15.00"], "Pages": ["203"]}


def test_a_first_story_that_two_listings_share_is_no_header():
    def listing(first, number):
        titles = [first, *(f"{title} {number}" for title in TITLES)]
        rows = (
            f'<tr><td>{at + 1}.</td><td><a href="/{at}">{title}</a></td><td>by Ann</td></tr>'
            for at, title in enumerate(titles)
        )
        return page(f"<table>{''.join(rows)}</table>")

    learned = wrapper.learn([listing("Top story", 1), listing("Top story", 2), listing("Other", 3)])
    [rows] = learned.apply(listing("New", 4)).records.values()
    assert len(rows) == 5 and "New" in rows[0].values()


def test_a_description_at_120_levels():
    def deep(number):
        inner = f"<h1>{TITLES[number]}</h1><div class=description>{BOOKS[number][3] * 3}</div>"
        return page("<div class=layer>" * 120 + inner + "</div>" * 120)

    assert wrapper.learn(map(deep, range(3))).apply(deep(3)).fields["description"] == BOOKS[3][3] * 3
