"""A column holds each cell's whole text under its header's name."""

import random

import pytest
from pages import page
from test_edited_pages import name

import wrapper

COLUMNS = ("boat", "port", "crew")


def fleet(seed, count=4):
    chance = random.Random(seed)
    return [
        {"boat": name(chance), "port": name(chance), "crew": str(chance.randint(2, 400))}
        for _ in range(count)
    ]


def cells(texts, tag="td"):
    return "".join(f"<{tag}>{text or ''}</{tag}>" for text in texts)


def table(rows, tag="th"):
    body = "".join(f"<tr>{cells(row.values())}</tr>" for row in rows)
    return f"<table><tr>{cells(map(str.title, rows[0]), tag)}</tr>{body}</table>"


def harbour(number, html):
    return page(f"<h1>{name(random.Random(f'title {number}'))}</h1><h2>Boats</h2>{html}")


def read(render, html, is_taught=False, sizes=(3, 5, 4)):
    """The rows in `html`, by a wrapper of three tables that `render` wrote."""
    samples = [fleet(n, size) for n, size in enumerate(sizes)]
    examples = {n: {"boats": samples[n]} for n in range(2)} if is_taught else None
    learned = wrapper.learn([harbour(n, render(rows)) for n, rows in enumerate(samples)], examples)
    result = learned.apply(harbour(9, html))
    assert result.status != "mismatch"
    (rows,) = result.records.values()
    return rows


def under_headers(rows):
    return [{key: row[key] for key in COLUMNS} for row in rows]


@pytest.fixture(params=[False, True], ids=["untaught", "taught"])
def is_taught(request):
    return request.param


@pytest.fixture
def boats():
    return fleet(9)


def test_a_cell_that_spans_rows_is_in_each_of_them(boats, is_taught):
    port = boats[1]["port"]
    html = (
        table(boats).replace(f"<td>{port}", f'<td rowspan="2">{port}').replace(cells([boats[2]["port"]]), "")
    )
    boats[2]["port"] = port
    assert read(table, html, is_taught) == boats


def test_a_cell_that_spans_columns_does_not_shift_the_next(boats, is_taught):
    boat, port, crew = boats[1].values()
    rows = read(table, table(boats).replace(cells([boat, port]), f'<td colspan="2">{boat}</td>'), is_taught)
    assert rows[1].pop("port") in (None, boat)
    assert rows == [boats[0], {"boat": boat, "crew": crew}, *boats[2:]]


def test_two_header_rows_name_a_column_together(boats):
    def render(rows):
        header = (
            '<tr><th rowspan="2">Boat</th><th colspan="2">Home</th></tr><tr><th>Port</th><th>Crew</th></tr>'
        )
        return table(rows).replace(f"<tr>{cells(['Boat', 'Port', 'Crew'], 'th')}</tr>", header)

    assert read(render, render(boats)) == [
        dict(zip(("boat", "home_port", "home_crew"), row.values())) for row in boats
    ]


@pytest.mark.parametrize("form", ["<td>{}</td>", "<td><b>{}</b></td>"])
def test_a_header_in_td(boats, form, is_taught):
    def render(rows):
        return table(rows).replace("<th>", form.split("{}")[0]).replace("</th>", form.split("{}")[1])

    assert read(render, render(boats), is_taught) == boats


def test_a_header_in_the_first_column(boats, is_taught):
    def render(rows):
        lines = (f"<tr><th>{key.title()}</th>{cells(row[key] for row in rows)}</tr>" for key in COLUMNS)
        return f"<table>{''.join(lines)}</table>"

    assert read(render, render(boats), is_taught) == boats


def test_empty_cells_stay_empty(boats, is_taught):
    for row, key in zip(boats, COLUMNS):
        row[key] = None
    assert read(table, table(boats), is_taught) == boats


def test_a_table_in_a_cell_is_that_cell_s_text(boats, is_taught):
    port = boats[1]["port"]
    inner = "".join(f"<tr><td>{word}</td></tr>" for word in port.split())
    rows = read(table, table(boats).replace(port, f"<table>{inner}</table>"), is_taught)
    assert [{key: " ".join(text.split()) for key, text in row.items()} for row in rows] == boats


def test_a_taught_one_row_table_gains_rows(boats):
    assert read(table, table(boats), is_taught=True, sizes=(1, 1, 1)) == boats


@pytest.mark.parametrize(
    "order",
    [
        "owner boat port crew",
        "boat owner port crew",
        "boat port crew owner",
        "port boat crew",
        "crew owner port boat",
    ],
)
def test_columns_are_added_or_moved(boats, order, is_taught):
    rows = [
        {key: row.get(key, other["boat"]) for key in order.split()} for row, other in zip(boats, fleet(8))
    ]
    assert under_headers(read(table, table(rows), is_taught)) == boats


def test_a_column_that_is_gone_is_empty(boats, is_taught):
    html = table([{"boat": row["boat"], "crew": row["crew"]} for row in boats])
    assert read(table, html, is_taught) == [row | {"port": None} for row in boats]
