import json

import pytest
from pages import book, book_values, page, taught

import wrapper
from wrapper.extract.locate import cut
from wrapper.learning.from_examples.patterns import patterns_for

DATA = [("Oak", "12"), ("Silver Birch", "7"), ("Yew", "305")]


@pytest.mark.parametrize(
    "form",
    [
        "<p><b>Name</b> {0} <i>aged</i> {1}</p>",
        "<p>The ({0}) is [{1}] years old.</p>",
        '<div data-name="{0}"><a href="/age/{1}/">More</a></div>',
        "<p>树名：{0}　树龄{1}年</p>",
        '<script id="__NEXT_DATA__" type="application/json">{{"props": {{"name": "{0}", "age": {1}}}}}</script>',
        '<script>window.__INITIAL_STATE__ = {{tree: {{name: "{0}", lost: undefined, age: {1}}}}};go()</script>',
        """<script>var s = JSON.parse("{{\\"name\\": \\"{0}\\", \\"age\\": {1}}}");</script>""",
        '<script type="application/ld+json">{{"@graph": [{{"@type": "Tree", "name": "{0}", "age": "{1}"}}]}}</script>',
    ],
)
def test_where_a_value_may_be(form):
    mains = [form.format(*row) for row in DATA]
    result = taught(mains[:2], [{"name": name, "age": int(age)} for name, age in DATA[:2]], mains[2])
    assert result.fields == {"name": "Yew", "age": "305"}


def test_text_over_several_nodes():
    mains = [f"<div><span>{n}</span> <em>{a} m</em> <a href=/more>Read more</a></div>" for n, a in DATA]
    assert taught(mains[:2], [{"tree": "Oak 12 m"}, {"tree": "Silver Birch 7 m"}], mains[2]).fields == {
        "tree": "Yew 305 m"
    }


def test_punctuation_around_an_example_is_left_off():
    mains = [f"<h1>{n}</h1><span>({a})</span>" for n, a in DATA]
    assert taught(mains[:2], [{"age": "12"}, {"age": "7"}], mains[2]).fields == {"age": "305"}


def test_values_match_as_typed_and_come_back_as_shown():
    mains = ["<h1>Ｃ＋＋ “in&nbsp;a&#8203;day” (2nd)</h1>", "<h1>It’s [a-z]*</h1>"]
    result = taught(mains, [{"t": 'C++  "in aday" (2nd)'}, {"t": "It's [a-z]*"}], "<h1>Ｇｏ “now”</h1>")
    assert result.fields == {"t": "Ｇｏ “now”"}


@pytest.mark.parametrize("separator", [", ", " / ", "、"])
def test_a_list_in_one_text(separator):
    mains = [
        f"<p class=tags>{separator.join(tags.split())}</p>"
        for tags in ("red tall", "old wide green", "a b b c")
    ]
    result = taught(mains[:2], [{"tags": ["red", "tall"]}, {"tags": ["old", "wide", "green"]}], mains[2])
    assert result.fields == {"tags": ["a", "b", "b", "c"]}


def test_the_paragraphs_under_one_heading():
    def recipe(intro, *steps):
        return f"<p>{intro}</p><h2>Method</h2>{''.join(f'<p>{s}</p>' for s in steps)}<h2>Notes</h2><p>{intro[::-1]}</p>"

    mains = [recipe("Quick soup", "Chop", "Boil"), recipe("Plain loaf", "Knead", "Rest", "Bake")]
    result = taught(
        mains, [{"steps": ["Chop", "Boil"]}, {"steps": ["Knead", "Rest", "Bake"]}], recipe("Tea", "Pour")
    )
    assert result.fields == {"steps": ["Pour"]}


def test_two_rows_teach_a_list_from_one_page():
    rows = [{"who": "Seller Tx", "cost": "£2.10"}, {"who": "Seller Ty", "cost": "£3.10"}]
    result = wrapper.learn([book(1)], {0: {"offers": rows}}).apply(book(3))
    assert [row["cost"] for row in result.records["offers"]] == ["£4.10", "£5.10", "£6.10"]
    assert result.fields == result.pairs == {}


def test_records_in_a_script():
    def main(*names):
        return f"<h1>Trees</h1><script>var state = {json.dumps({'trees': [{'n': n, 'size': {'m': len(n)}} for n in names]})}</script>"

    result = taught(
        [main("Oak", "Rowan")],
        [{"trees": [{"name": "Oak", "m": 3}, {"name": "Rowan", "m": 5}]}],
        main("Yew", "Lime", "Box"),
    )
    assert result.records == {
        "trees": [{"name": "Yew", "m": "3"}, {"name": "Lime", "m": "4"}, {"name": "Box", "m": "3"}]
    }


def test_a_value_that_every_sample_shares():
    mains = [
        f"<h1>{n}</h1><div><a href=/t>{team}</a> <span>{a}</span></div>"
        for (n, a), team in zip(DATA, ("Reds", "Reds", "Blues"))
    ]
    assert taught(mains[:2], [{"team": "Reds"}] * 2, mains[2]).fields == {"team": "Blues"}


@pytest.mark.parametrize(
    "gone", ['<p class="author">Dee Ann</p>', '<span class="price">£15.00</span>', "<td>251</td>"]
)
def test_an_absent_value_is_null(gone):
    examples = {n: book_values(n) | {"pages": 200 + 17 * n} for n in range(2)}
    result = wrapper.learn([book(n) for n in range(3)], examples).apply(book(3).replace(gone, ""))
    whole = book_values(3) | {"pages": "251"}
    assert result.fields == {name: None if f">{value}<" in gone else value for name, value in whole.items()}
    assert result.status == "ok"


def test_a_label_that_one_sample_has_still_identifies_its_value():
    def main(*pairs):
        return "<div>" + "".join(f"<b>{key}:</b> {value}<br>" for key, value in pairs) + "</div>"

    mains = [main(("Age", "12"), ("Alias", "Old Oak")), main(("Age", "7"), ("Prize", "Gold"))]
    assert taught(mains, [{"alias": "Old Oak"}], main(("Age", "3"), ("Site", "Park"))).fields == {
        "alias": None
    }


def test_a_cell_does_not_shift_into_an_absent_one():
    mains = [f"<table><tr><td>{n}</td><td>£{a}.00</td><td>{a}0 in stock</td></tr></table>" for n, a in DATA]
    result = taught(
        mains[:2], [{"price": "£12.00"}, {"price": "£7.00"}], mains[2].replace("<td>£305.00</td>", "")
    )
    assert result.fields == {"price": None}


def test_ambiguity_is_reported_and_settled_by_at():
    mains = ["<p class=a>5</p><p class=b>5</p>", "<p class=a>6</p><p class=b>9</p>"]
    pages = [page(main) for main in mains]
    assert [each["code"] for each in wrapper.learn(pages, {0: {"n": "5"}}).warnings] == ["ambiguous"]
    pinned = wrapper.learn(pages, {0: {"n": {"$text": "5", "$at": "//p[2]"}}})
    assert (pinned.warnings, pinned.apply(pages[1]).fields) == ([], {"n": "9"})


def test_a_contradiction_is_named():
    pages = [wrapper.Page(book(n), name=f"{n}.html") for n in range(3)]
    [warning] = wrapper.learn(pages, {"0.html": {"name": "Salt Roads"}, "1.html": {"name": "Bo Li"}}).warnings
    assert (warning["code"], warning["field"]) == ("contradiction", "name")
    assert "0.html" in warning["message"] and "1.html" in warning["message"]


@pytest.mark.parametrize(
    ("examples", "cause"),
    [
        (
            {"a/1.html": {"title": "Salt Rods"}},
            r"title: 'Salt Rods' is not on a/1.html. The nearest text is 'Salt Roads'",
        ),
        ({"1.html": {"title": "Salt Roads"}}, "fits both"),
        ({"9.html": {"title": "Salt Roads"}}, "9.html"),
        ({0: {"title": {"a": 1}}}, "must be a text"),
        ({0: {"title": None}}, "no value"),
        ({0: {"title": {"$text": "Salt Roads", "$at": "//["}}}, "XPath"),
        ({"title": "Salt Roads"}, "not an object"),
    ],
)
def test_bad_examples(examples, cause):
    with pytest.raises(wrapper.LearnError, match=cause):
        wrapper.learn(
            [wrapper.Page(book(0), name="a/1.html"), wrapper.Page(book(1), name="b/1.html")], examples
        )


def test_no_pattern_backtracks_without_end_on_a_text_that_it_does_not_fit():
    text = "a, " * 14 + "a (x), 42 cm"
    patterns = [pattern for pattern, _ in patterns_for(text, len(text) - 5, len(text) - 3)]
    counting = [pattern for pattern in patterns if "{14}" in pattern]
    assert {cut(text, pattern) for pattern in counting} >= {"42"}
    assert "42" not in {cut("a, " * 60, pattern) for pattern in counting}


def test_a_heading_that_some_pages_wrap_is_not_cut_out_of_the_title():
    def story(title, wrapped):
        heading = f'<h1 class="name">{title}</h1><h2 class="by">Ann</h2>'
        return page(f'<div class="card">{heading}</div>' if wrapped else heading, title=f"Ann {title}")

    samples = [story(title, index == 1) for index, title in enumerate(["Salt", "Glass", "Post", "Tide"])]
    learned = wrapper.learn(samples, {0: {"title": "Salt"}, 1: {"title": "Glass"}})
    assert [learned.apply(story("Low Water", wrapped)).fields for wrapped in (0, 1)] == [
        {"title": "Low Water"}
    ] * 2


def test_of_many_pages_some_are_drawn_and_the_examples_are_among_them(tmp_path):
    pages = [
        wrapper.Page(book(n % 4).replace("English", f"No. {n}"), url=f"https://a.test/%E6%9C%AC/{n}")
        for n in range(250)
    ]
    examples = {f"https://a.test/本/{n}": book_values(n % 4) for n in (7, 249)}
    for name, given in (("one", pages), ("other", reversed(pages))):
        learned = wrapper.learn(given, examples, name="a")
        learned.save(tmp_path / name)
    assert [each["code"] for each in learned.warnings] == ["sampled"]
    assert learned.apply(book(2)).fields == book_values(2)
    assert (tmp_path / "one").read_bytes() == (tmp_path / "other").read_bytes()


def test_an_element_of_its_own_is_preferred_to_a_cut_from_the_block_around_it():
    def rated(name, mark, votes):
        inner = f'<div class="inner"><div class="line"><i class="num">{mark}</i><div class="votes">{votes}</div></div></div>'
        return f'<h1>{name}</h1><div class="box"><div class="label">Rating:</div>{inner}</div>'

    mains = [
        rated("Oak", "8.9", "120 votes"),
        rated("Elm", "8.1", "31 votes"),
        rated("Ash", "", "No votes yet"),
    ]
    result = taught(mains, [{"rating": "8.9"}, {"rating": "8.1"}], rated("Yew", "", "2 votes"))
    assert result.fields == {"rating": None}


def test_samples_that_share_no_place_do_not_let_every_page_pass():
    pages = [
        "<title>Oak - Trees</title><div class=a>One</div>",
        "<title>Elm - Trees</title><table><tr><td>Two</table>",
    ]
    trees = wrapper.learn(pages, {0: {"name": "Oak"}, 1: {"name": "Elm"}})
    assert trees.apply("<title>Yew - Trees</title><p>Three</p>").fields == {"name": "Yew"}
    assert trees.apply("<title>Sign in</title><p>Who are you?</p>").status == "mismatch"


@pytest.mark.parametrize("samples", [2, 3])
@pytest.mark.parametrize("form", ["<p>Genre: <a>{}</a></p>", "<dl><dt>Genre</dt><dd>{}</dd></dl>"])
def test_a_labelled_value_is_preferred_to_a_menu_entry_that_equals_both_examples(form, samples):
    menu = '<ul class="menu"><li><a href="/c">Crime</a></li><li><a href="/p">Poetry</a></li><li><a href="/t">Travel</a></li></ul>'
    mains = [
        f"{menu}<h1>{title}</h1>{form.format(genre)}"
        for title, genre in [("Oak", "Poetry"), ("Ash", "Poetry"), ("Elm", "Crime"), ("Yew", "Travel")]
    ]
    assert taught(mains[:samples], [{"genre": "Poetry"}] * 2, mains[3]).fields == {"genre": "Travel"}


def test_a_menu_entry_that_equals_the_only_example_is_not_learned():
    menu = '<nav><a href="/c">Crime</a> <a href="/p">Poetry</a></nav>'
    mains = [
        f'{menu}<h1>{title}</h1><p class="genre">{genre}</p>'
        for title, genre in [("Oak", "Poetry"), ("Yew", "Travel")]
    ]
    assert taught(mains[:1], [{"genre": "Poetry"}], mains[1]).fields == {"genre": "Travel"}


@pytest.mark.parametrize(
    "markup",
    [
        "<ul><li><label>Language</label>{}</li><li><label>Cover</label>Soft</li></ul>",
        '<p><span class="sr-only">Written in</span>{}</p>',
        "<p><b>{}</b>only</p>",
    ],
)
def test_a_value_that_touches_another_word(markup):
    pages = [
        page(f"<h1>Book {n}</h1>{markup.format(word)}") for n, word in enumerate(["English", "Welsh", "Manx"])
    ]
    learned = wrapper.learn(pages[:2], {0: {"language": "English"}})
    assert learned.apply(pages[2]).fields == {"language": "Manx"}


def test_the_example_s_own_element_is_meant_and_not_the_block_around_it():
    def offer(number, former=""):
        return page(
            f'<h1>Lamp {number}</h1><div class="prices"><span class="now">£{number}.00</span>{former}</div>'
        )

    learned = wrapper.learn([offer(11), offer(12)], {0: {"price": "£11.00"}})
    assert learned.apply(offer(13, '<span class="before">£19.00</span>')).fields == {"price": "£13.00"}
