"""Generated lists in the forms that real sites have. Each comes back whole and in order, taught or not."""

import random

import pytest
from pages import page
from test_edited_pages import name

import wrapper

SEEDS = range(2)
ROWS = {
    "table": ("<table>{}</table>", "<tr>{}</tr>", "<td>{}</td>"),
    "headed table": (
        "<table><tr><th>Name</th><th>Port</th><th>Price</th></tr>{}</table>",
        "<tr>{}</tr>",
        "<td>{}</td>",
    ),
    "items": ('<ul class="boats">{}</ul>', "<li>{}</li>", '<span class="{column}">{}</span> '),
    "cards": (
        '<div class="boats">{}</div>',
        '<div class="boat {stripe}">{}</div>',
        '<p class="{column}">{}</p>',
    ),
}


def boats(chance, least=3, most=7):
    return [
        {"name": name(chance), "port": name(chance), "price": f"£{chance.randint(10, 999)}"}
        for _ in range(chance.randint(least, most))
    ]


def marked_up(chance, text):
    first, _, rest = text.partition(" ")
    return chance.choice(
        [
            text,
            text,
            f'<a href="/{first}">{text}</a>',
            f"<b>{text}</b>",
            f'<span class="best">{text}</span>',
            f"<em>{first}</em> {rest}",
            f'{text} <img src="/new.gif">',
        ]
    )


def listed(form, rows, markup=lambda text: text):
    block, row, cell = ROWS[form]
    lines = (
        row.format(
            "".join(cell.format(markup(v), column=k) for k, v in each.items()), stripe=("odd", "even")[n % 2]
        )
        for n, each in enumerate(rows)
    )
    return block.format("".join(lines))


def texts(rows):
    """Each innermost row's own values."""
    for row in rows:
        nested = [
            cell for cell in row.values() if isinstance(cell, list) and cell and isinstance(cell[0], dict)
        ]
        yield from texts(nested[0]) if nested else [{cell for cell in row.values() if isinstance(cell, str)}]


def check(chance, samples, new, untaught=True):
    """Each page is its HTML and its rows."""
    pages = [page(f"<h1>{name(chance)}</h1>{html}") for html, _ in (*samples, new)]
    fullest = max(range(len(samples)), key=lambda n: len(samples[n][1]))
    result = wrapper.learn(pages[:-1], {fullest: {"boats": samples[fullest][1][:3]}}).apply(pages[-1])
    assert result.records["boats"] == new[1]
    if untaught and len(samples) > 1:
        lists = [list(texts(rows)) for rows in wrapper.learn(pages[:-1]).apply(pages[-1]).records.values()]
        assert any(
            len(rows) == len(new[1]) and all(set(want.values()) <= got for want, got in zip(new[1], rows))
            for rows in lists
        ), lists


@pytest.mark.parametrize("seed", SEEDS)
@pytest.mark.parametrize("form", ROWS)
def test_optional_markup_in_cells(form, seed):
    chance = random.Random(seed)
    data = [boats(chance) for _ in range(4)]
    pages = [(listed(form, rows, lambda text: marked_up(chance, text)), rows) for rows in data]
    check(chance, pages[:3], pages[3])


@pytest.mark.parametrize("form", ROWS)
def test_markup_that_no_sample_had(form):
    chance = random.Random(1)
    data = [boats(chance) for _ in range(3)]
    rows = boats(chance, 9, 9)
    samples = [(listed(form, each, lambda text: f'<a href="/{text}">{text}</a>'), each) for each in data]
    check(chance, samples, (listed(form, rows, lambda text: marked_up(chance, text)), rows))


@pytest.mark.parametrize("counts", [(1,), (2, 2, 2), (1, 3, 2)], ids=str)
@pytest.mark.parametrize(
    "group", ["<h3>{}</h3>{}", '<section class="group"><h3>{}</h3>{}</section>', "<div>{1}</div>"]
)
@pytest.mark.parametrize("form", ROWS)
def test_rows_in_groups(form, group, counts):
    chance = random.Random(2)

    def grouped(count):
        parts = [boats(chance, 3, 5) for _ in range(count)]
        html = "".join(group.format(name(chance), listed(form, rows)) for rows in parts)
        return f"<h2>Boats</h2><div>{html}</div>", [row for rows in parts for row in rows]

    check(chance, list(map(grouped, counts)), grouped(4))


@pytest.mark.parametrize("form", ["items", "cards"])
def test_one_list_in_two_named_containers(form):
    chance = random.Random(3)

    def split():
        top, rest = boats(chance, 3, 4), boats(chance)
        html = f'<div class="upper">{listed(form, top)}</div><p>Advertisement</p><div class="lower">{listed(form, rest)}</div>'
        return html, top + rest

    check(chance, [split() for _ in range(3)], split())


@pytest.mark.parametrize("sizes", [(1, 1, 1), (0, 1, 3), (1, 2, 0), (2, 2, 2)], ids=str)
@pytest.mark.parametrize("form", ["items", "cards", "headed table"])
def test_samples_with_few_rows(form, sizes):
    chance = random.Random(4)
    data = [boats(chance, size, size) for size in (*sizes, 5)]
    pages = [(listed(form, rows), rows) for rows in data]
    check(chance, pages[:3], pages[3], untaught=max(sizes) > 1)  # one row is no list


@pytest.mark.parametrize("seed", SEEDS)
@pytest.mark.parametrize(
    "line",
    [
        '<a href="/{name}">{name}</a>{extra} - <i>{port}</i> <b>{price}</b><br>',
        "<b>{price}</b> <a href=/{price}>{name}</a>{extra}<br><i>{port}</i><br><br>",
        '<h3>{name}</h3>{extra}<p class="port">{port}</p><p class="price">{price}</p><hr>',
        "<dt>{name}{extra}</dt><dd><i>{port}</i> <b>{price}</b></dd>",
    ],
)
def test_rows_with_no_element_of_their_own(line, seed):
    chance = random.Random(seed)

    def lines():
        rows = boats(chance, 4, 8)
        extras = ["", "", ' <img src="/new.gif"> [<a href="/spec">Spec</a>]' * ("<dt>" not in line)]
        return "<div>" + "".join(
            line.format(**row, extra=chance.choice(extras)) for row in rows
        ) + "</div>", rows

    check(chance, [lines() for _ in range(3)], lines())


@pytest.mark.parametrize("in_samples", [True, False])
@pytest.mark.parametrize("at", [0, 2])
def test_a_featured_row_in_other_markup(at, in_samples):
    chance = random.Random(5)
    plain = '<div class="boat"><h3><a href="/{price}">{name}</a></h3><p class="port">{port}</p><span class="price">{price}</span></div>'
    featured = '<article class="lead"><img src="/a.jpg"><div><span>Our pick</span><h2><a href="/{price}">{name}</a></h2><em class="lead-port">{port}</em><b>{price}</b></div></article>'

    def made(has_featured):
        rows = boats(chance, 4, 7)
        html = "".join(
            (featured if has_featured and n == at else plain).format(**row) for n, row in enumerate(rows)
        )
        return f'<div class="boats">{html}<div class="pager"><a href="/2">Next</a></div></div>', rows

    check(chance, [made(in_samples) for _ in range(3)], made(True))


@pytest.mark.parametrize("depth", [0, 1, 2])
def test_replies_nested_deeper_than_in_any_sample(depth):
    chance = random.Random(6)

    def thread(depth, count):
        html, rows = "", []
        for number, row in enumerate(boats(chance, count, count)):
            inner, replies = thread(depth - 1, 1 + number % 2) if depth and number != 1 else ("", [])
            cells = "".join(f'<p class="{k}">{v}</p>' for k, v in row.items())
            html += f'<li class="comment">{cells}{inner}</li>'
            rows += [row, *replies]
        return f"<ul>{html}</ul>", rows

    check(chance, [thread(depth, count) for count in (3, 4, 5)], thread(4, 3))
