"""Generated pages, edited as sites edit them. A value stays right, or is empty; it is never another's."""

import random

import pytest
from pages import page

import wrapper

SYLLABLES = "ka lo mi ne ru sa ti vo pe da".split()
ROW_FORMS = [
    ("<table>{}</table>", "<tr><th>{k}</th>{v}</tr>", "<td>{}</td>"),
    ("<table>{}</table>", '<tr><td class="k">{k}</td>{v}</tr>', '<td class="v">{}</td>'),
    ("<table>{}</table>", "<tr><td><b>{k}:</b></td><td>&nbsp;</td><td>{v}</td></tr>", "<span>{}</span>"),
    ("<dl>{}</dl>", "<dt>{k}</dt>{v}", "<dd>{}</dd>"),
    ("{}", "<dl><dt>{k}:</dt>{v}</dl>", "<dd>{}</dd>"),
    ("<ul>{}</ul>", "<li><b>{k}:</b> {v}</li>", "<span>{}</span>"),
    ("<ul>{}</ul>", '<li><span class="k">{k}</span> {v}</li>', '<a href="/x">{}</a>'),
    ("<div>{}</div>", "<b>{k}:</b> {v}<br>", "<span>{}</span>"),
    ("<div>{}</div>", "<b>{k}：</b>{v}<br>", "{}"),
    ("<div>{}</div>", "{k}: {v}<br>", '<a href="/x">{}</a>'),
    ("<div>{}</div>", '<span><span class="k">{k}</span>: {v}</span><br>', '<span class="v">{}</span>'),
    ("<div>{}</div>", '<div class="row"><div class="k">{k}</div>{v}</div>', '<div class="v">{}</div>'),
    ("<div>{}</div>", "<div><h5>{k}:</h5><div>{v}</div></div>", '<a href="/x">{}</a>'),
    ("<div>{}</div>", "<h4>{k}</h4>{v}", "<p>{}</p>"),
    ("<div>{}</div>", '<div class="k">{k}:</div>{v}', '<div class="v">{}</div>'),
    ("<div>{}</div>", "<p>{k}: {v}</p>", "{}"),
    ("<div>{}</div>", "<p><strong>{k}</strong><br>{v}</p>", "<span>{}</span>"),
]


def name(chance):
    return " ".join("".join(chance.choices(SYLLABLES, k=3)).title() for _ in range(2))


MAKERS = {
    "Maker": name,
    "Owner": name,
    "Port": name,
    "Price": lambda chance: f"£{chance.randint(10, 999)}.{chance.randint(10, 99)}",
    "Built": lambda chance: f"{chance.randint(1, 28)} May {chance.randint(1950, 2020)}",
    "Length": lambda chance: f"{chance.randint(10, 999)} cm",
}


def facts(chance, keys):
    return {key: MAKERS[key](chance) for key in keys}


def rendered(form, title, rows):
    """A value of None has no element; "" has an empty one."""
    block, row, cell = form
    lines = "".join(row.format(k=k, v="" if v is None else cell.format(v)) for k, v in rows.items())
    return page(f'<h1>{title}</h1><div class="facts">{block.format(lines)}</div><p>Ask at the desk.</p>')


def edits(rows, key):
    """Each edited page's rows. What they hold under each key is the right answer."""
    items = list(rows.items())
    at = list(rows).index(key)
    yield rows | {key: ""}
    yield rows | {key: None}
    yield {k: v for k, v in items if k != key}
    yield dict([*items[:at], ("Shelf mark", "Kestrel Bay"), *items[at:]])
    yield dict([items[at], *items[:at], *items[at + 1 :]][::-1])


@pytest.mark.parametrize("samples", [1, 3])
@pytest.mark.parametrize("form", ROW_FORMS, ids=lambda form: form[1] + form[2])
def test_a_taught_value_belongs_to_its_label(form, samples):
    chance = random.Random(str(form))
    keys = chance.sample(list(MAKERS), 4)
    data = [facts(chance, keys) for _ in range(samples + 1)]
    titles = [name(chance) for _ in data]
    examples = {n: data[n] | {"title": titles[n]} for n in range(min(2, samples))}
    learned = wrapper.learn([rendered(form, *each) for each in zip(titles, data[:-1])], examples)
    for rows in (rows for key in keys for rows in edits(data[-1], key)):
        result = learned.apply(rendered(form, titles[-1], rows))
        assert result.fields == {key: rows.get(key) or None for key in keys} | {"title": titles[-1]}, rows


@pytest.mark.parametrize("form", ROW_FORMS, ids=lambda form: form[1] + form[2])
def test_a_price_under_a_new_label_is_flagged_and_another_fact_in_its_stead_is_not(form):
    chance = random.Random(str(form))
    data = [facts(chance, ["Maker", "Price", "Port"]) for _ in range(3)]
    examples = {n: {"price": data[n]["Price"], "maker": data[n]["Maker"]} for n in range(2)}
    learned = wrapper.learn([rendered(form, name(chance), rows) for rows in data], examples)

    reworded = learned.apply(rendered(form, "Title", {"Maker": "Ann", "Cost": "£123.45", "Port": "Hull"}))
    assert reworded.status == "drifted"
    assert reworded.fields["price"] == "£123.45" or "£123.45" in reworded.warnings[0]["message"]

    replaced = learned.apply(rendered(form, "Title", {"Maker": "Ann", "Flag": "Malta", "Port": "Hull"}))
    assert (replaced.fields["price"], replaced.status) == (None, "ok")


@pytest.mark.parametrize("form", ROW_FORMS, ids=lambda form: form[1] + form[2])
def test_a_pair_belongs_to_its_label(form):
    chance = random.Random(str(form))
    keys = chance.sample(list(MAKERS), 4)
    data = [facts(chance, keys) for _ in range(4)]
    learned = wrapper.learn([rendered(form, name(chance), rows) for rows in data[:3]])
    for rows in (rows for key in keys for rows in edits(data[3], key)):
        pairs = learned.apply(rendered(form, "Title", rows)).pairs
        assert {k: v for k, v in pairs.items() if k in keys} == {k: [rows[k]] for k in keys if rows.get(k)}, (
            rows
        )


@pytest.mark.parametrize("seed", range(15))
def test_a_value_with_no_label_is_right_or_empty_or_flagged(seed):
    chance = random.Random(seed)
    keys = chance.sample(list(MAKERS), 4)
    form = chance.choice(
        [
            ("<div>{}</div>", "{v}", "<p>{}</p>"),
            ("<ul>{}</ul>", "{v}", "<li>{}</li>"),
            ("<p>{}</p>", "{v}<br>", "{}"),
            ("<p>{}</p>", "{v} | ", "<span>{}</span>"),
            ("<table><tr>{}</tr></table>", "{v}", "<td>{}</td>"),
            ("<div>{}</div>", "<div>{v}</div>", "<span>{}</span>"),
        ]
    )
    data = [facts(chance, keys) for _ in range(4)]
    taught = chance.sample(keys, 2)
    examples = {n: {key: data[n][key] for key in taught} for n in range(2)}
    learned = wrapper.learn([rendered(form, name(chance), rows) for rows in data[:3]], examples)
    assert learned.apply(rendered(form, "Title", data[3])).status == "ok"
    for rows in (rows for key in keys for rows in list(edits(data[3], key))[:4]):
        result = learned.apply(rendered(form, "Title", rows))
        flagged = {warning["field"] for warning in result.warnings}
        for key in taught:
            right = rows.get(key) or None
            assert result.fields[key] == right or key in flagged, (key, rows)
            assert result.fields[key] in (right, None) or right, (key, rows)
