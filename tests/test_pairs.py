import pytest
from pages import learned

from wrapper.values.split import split_text

ROWS = [("Oak", "Red", "12 kg"), ("Elm", "Blue", "7 kg"), ("Ash", "Green", "31 kg"), ("Yew", "Black", "5 kg")]


@pytest.mark.parametrize(
    "form",
    [
        "<div><b>Colour:</b> {0}<br><b>Weight:</b> {1}<br></div>",
        "<div><b>Colour</b>: {0}<br><b>Weight</b>: {1}<br></div>",
        "<dl><dt>Colour</dt><dd>{0}</dd><dt>Weight</dt><dd>{1}</dd></dl>",
        "<table><tr><th>Colour</th><td>{0}</td></tr><tr><th>Weight</th><td>{1}</td></tr></table>",
        "<table><tbody><tr><td>Colour</td><td>{0}</td></tr><tr><td>Weight</td><td>{1}</td></tr></tbody></table>",
        "<table><tr><th>Colour</th><th>Weight</th></tr><tr><td>{0}</td><td>{1}</td></tr></table>",
        '<ul><li><span class="label">Colour</span> {0}</li><li><span class="label">Weight</span> {1}</li></ul>',
        "<p>Colour: {0}<br>Weight：{1}</p>",
        "<p>Colour: {0} | Weight: {1}</p>",
    ],
)
def test_forms(form):
    result = learned(lambda name, *values: f"<h1>{name}</h1>" + form.format(*values), ROWS)
    assert result.pairs == {"Colour": ["Black"], "Weight": ["5 kg"]}
    assert result.fields == {"title": "Yew"}


@pytest.mark.parametrize(
    "whole", ["2014-06-27(美国/中国大陆)", "09:50", "1,200", "AC/DC", "https://a.test/b/"]
)
def test_values_that_stay_whole(whole):
    assert split_text(f"{whole} / 其他") == [whole, "其他"]


def test_keys_may_be_missing_reordered_new_or_shared():
    def render(name, pairs):
        return (
            f"<h1>{name}</h1><div id=info>"
            + "".join(f"<span>{k}:</span> {v}<br>" for k, v in pairs)
            + "</div>"
        )

    samples = [(name, [("类型", kind), ("语言", "英语"), ("片长", size)]) for name, kind, size in ROWS[:3]]
    result = learned(
        render, [*samples, ("Yew", [("语言", "英语"), ("制片国家/地区", "美国"), ("类型", "动作 / 科幻")])]
    )
    assert result.pairs == {"语言": ["英语"], "制片国家/地区": ["美国"], "类型": ["动作", "科幻"]}


def test_a_padded_key():
    result = learned(lambda name, a, b: f"<h1>{name}</h1><p>本　社：{a}<br>設　立：{b}</p>", ROWS)
    assert result.pairs == {"本社": ["Black"], "設立": ["5 kg"]}


def test_a_link_that_is_called_a_label():
    def render(name, colour, weight):
        rows = (
            f'<li><a class="row__label" href="/{name}/{k}">{k}</a><div>{v}</div></li>'
            for k, v in (("Colour", colour), ("Weight", weight))
        )
        return f"<h1>{name}</h1><ul>{''.join(rows)}</ul>"

    assert learned(render, ROWS).pairs == {"Colour": ["Black"], "Weight": ["5 kg"]}


def test_colons_in_titles_make_no_keys():
    def render(names):
        rows = (
            f'<div class="hit"><h3><a href="/{n}">Pain: {n}</a></h3><p class="url">a.test/{n}</p><p class="text">Guide: all about {n}</p></div>'
            for n in names.split()
        )
        return "".join(rows)

    result = learned(render, ["knee back neck", "head foot hand hip", "ear eye"])
    assert result.pairs == {}
    assert len(next(iter(result.records.values()))) == 2


def test_a_value_that_most_samples_list_is_no_key():
    genres = [
        "Drama Space Crime Comedy",
        "Space Quest Comedy",
        "Drama Space Quest Comedy War",
        "Drama",
        "Drama Space War",
    ]

    def film(number, names):
        listed = " / ".join(f'<span class="genre">{name}</span>' for name in names.split())
        return (
            f"<h1>Film {number}</h1><div><b>Genre:</b> {listed}<br><b>Length:</b> {90 + number} min<br></div>"
        )

    result = learned(film, [*enumerate(genres), (9, "Drama Space Quest")])
    assert result.pairs == {"Genre": ["Drama", "Space", "Quest"], "Length": ["99 min"]}


def test_a_hashed_class_that_spells_a_word_is_no_advert():
    form = '<h1>{0}</h1><p class="lead">{lead}</p><div class="sc-7125ad-0 hQxYzt"><b>Colour:</b> {1}<br><b>Weight:</b> {2}</div>'
    result = learned(lambda *row: form.format(*row, lead=f"All about {row[0]}. " * 20), ROWS)
    assert result.pairs == {"Colour": ["Black"], "Weight": ["5 kg"]}


def test_colons_in_the_boxed_rows_of_a_list_make_no_keys():
    def render(name):
        rows = "".join(
            f'<li><div class="card"><span class="title">{name} {part}: The Return of {name}</span>'
            f'<i class="year">{1990 + len(name + part)}</i><p class="cast">Cast: {part} {name}son</p></div></li>'
            for part in ("Rising", "Falls", "Again", "Lives")
        )
        query = f'<div class="query"><div><p><b>Query:</b> {name}</p></div></div>'
        page = f'<div class="page"><div><p><b>Page:</b> {ord(name[0])}</p></div></div>'
        return f'<div class="found">{query}<ol>{rows}</ol>{page}</div>'

    result = learned(render, ["Oak", "Elm", "Ash", "Yew"])
    assert set(result.pairs) <= {"Query", "Page"}
    assert [len(rows) for rows in result.records.values()] == [4]


def test_a_row_that_is_the_same_on_all_samples_is_a_pair_if_its_class_calls_it_labelled():
    def render(name, colour, origin):
        return (
            f'<h1>{name}</h1><ul><li><a class="row__label" href="/{name}">Colour</a><div>{colour}</div></li>'
            f'<li><span class="row__label plain">Origin</span><div>{origin}</div></li></ul>'
        )

    rows = [
        ("Oak", "Red", "Wales"),
        ("Elm", "Blue", "Wales"),
        ("Ash", "Green", "Wales"),
        ("Yew", "Black", "Chile"),
    ]
    assert learned(render, rows).pairs == {"Colour": ["Black"], "Origin": ["Chile"]}
