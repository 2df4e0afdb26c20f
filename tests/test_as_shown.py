"""What a reader sees: state, backgrounds, folded text, shadow trees, and data in packed scripts."""

import json

import pytest
from pages import page, taught

import wrapper
from wrapper.page.parse import parse
from wrapper.page.visible_text import text_of

COLOURS = ["红色", "蓝色", "绿色", "黑色"]


@pytest.mark.parametrize(
    ("option", "state"),
    [
        ('<input type="radio" name="c" id="c{0}" {2}><label for="c{0}">{1}</label>', "checked"),
        ('<label><input type="radio" name="c" {2}> <span>{1}</span></label>', "checked"),
        ("<button {2}>{1}</button>", 'aria-pressed="true"'),
        ('<a class="swatch {2}" href="#">{1}</a>', "is-selected"),
    ],
)
def test_the_chosen_option_is_the_value(option, state):
    def item(chosen):
        options = (option.format(at, colour, state * (at == chosen)) for at, colour in enumerate(COLOURS))
        return f"<h1>衬衫 {chosen}</h1><div class=options>{' '.join(options)}</div>"

    result = taught([item(0), item(2)], [{"colour": "红色"}, {"colour": "绿色"}], item(3))
    assert (result.fields, result.status) == ({"colour": "黑色"}, "ok")


def test_disabled_options_of_a_menu_are_not_listed():
    def item(*off):
        options = (f"<option {'disabled' * (at in off)}>{each}</option>" for at, each in enumerate(COLOURS))
        return f"<h1>衬衫 {off}</h1><select>{''.join(options)}</select>"

    examples = [{"colours": COLOURS[1:]}, {"colours": COLOURS[:2]}]
    assert taught([item(0), item(2, 3)], examples, item(1)).fields == {"colours": ["红色", "绿色", "黑色"]}


@pytest.mark.parametrize(
    ("html", "text"),
    [
        ('<p>前半…<span hidden>后半。</span><a href="#">展开</a></p>', "前半后半。"),
        (
            '<p>One<span class="dots">...</span><span class="hide"> two.</span></p><button>Show more</button>',
            "One two.",
        ),
        ("<p>One.<span hidden>Copied!</span> <button>Copy</button></p>", "One."),
        (
            '<p><x-a><template shadowrootmode="open">A <slot name="b">none</slot> <slot></slot> <slot name="z">Z</slot></template>C<i slot="b">B</i><i slot="y">Y</i></x-a></p>',
            "A B C Z",
        ),
    ],
)
def test_text_as_it_is_shown(html, text):
    assert text_of(parse(wrapper.Page(page(html))).body.find(".//p")) == text


@pytest.mark.parametrize("parser", ["lxml", "browser"])
def test_streamed_blocks_and_their_segments_take_the_place_of_skeletons(parser):
    html = page(
        '<!--$?--><template id="B:0"></template>Wait<!--$--><i>inner</i><!--/$-->more<!--/$--> end'
    ).replace(
        "</body>",
        '<div hidden id="S:0">Oak <template id="P:1"></template></div><div hidden id="S:1"><b>stool</b></div>'
        '<script>$RS("S:1","P:1");$RC("B:0","S:0")</script></body>',
    )
    assert text_of(parse(wrapper.Page(html), parser).body.find(".//main")) == "Oak stool end"


def test_markdown_keeps_raised_and_struck_text_apart():
    prose = (
        "Water is H<sub>2</sub>O, and the 3<sup>rd</sup> flask has 10<sup>-6</sup> or 2<sup>k+1</sup> parts. "
    )
    content = wrapper.read(page(f"<article><p>{prose * 4}原价<del>¥99</del>¥59。</p></article>")).content
    assert "H₂O, and the 3rd flask has 10⁻⁶ or 2^(k+1) parts" in content
    assert "原价 ~~¥99~~ ¥59" in content


def script_values(script):
    return {".".join(map(str, path)): text for path, text in parse(wrapper.Page(script)).scripts.values()}


def test_nuxt_types():
    table = [
        {"a": 1, "b": 3, "c": 6},
        ["EmptyRef", 2],
        "0",
        ["Map", 4, 5],
        "size",
        "XL",
        ["URL", "https://a.test/"],
    ]
    values = script_values(f'<script id="__NUXT_DATA__" type="application/json">{json.dumps(table)}</script>')
    assert values == {"nuxt-data.a": "0", "nuxt-data.b.size": "XL", "nuxt-data.c": "https://a.test/"}


def test_nuxt_2():
    script = 'window.__NUXT__=(function(a,b,c){b.x=1;return {data:[{name:a,note:"a } b",n:12.50,none:c}]}}("Kale",{},void 0));'
    values = script_values(f"<script>{script}</script>")
    assert values == {
        "nuxt-data.data.0.name": "Kale",
        "nuxt-data.data.0.note": "a } b",
        "nuxt-data.data.0.n": "12.50",
    }


def test_apollo_references_are_followed():
    def item(n):
        cache = {"Author:9": {"name": "Other"}, f"Author:{n}": {"name": f"Writer {'xyz'[n]}"}}
        cache |= {
            "ROOT_QUERY": {"book": {"__ref": f"Book:{n}"}},
            f"Book:{n}": {"by": {"__ref": f"Author:{n}"}},
        }
        return f"<h1>Book {n}</h1><script>window.__APOLLO_STATE__ = {json.dumps(cache)}</script>"

    assert taught([item(0), item(1)], [{"by": "Writer x"}, {"by": "Writer y"}], item(2)).fields == {
        "by": "Writer z"
    }


def test_react_children_that_draw_nothing_cost_no_text():
    chunk = json.dumps('1:["$","p",null,{"children":[false,"Only ",[3,null],true," left"]}]\n')
    assert list(script_values(f"<script>self.__next_f.push([1,{chunk}])</script>").values()) == [
        "Only 3 left"
    ]


PERSON = {"@type": ["Person", "Patient"], "name": "Ann"}
ARTICLE = {"@type": "Article", "headline": "Tides"}


@pytest.mark.parametrize(
    "data",
    [
        [
            {"@type": "Corporation", "name": "Shop"},
            {"@type": "BookStore", "name": "Shop"},
            ARTICLE | {"author": PERSON},
        ],
        [ARTICLE | {"author": {"@id": "/people#a"}}, PERSON | {"@id": "https://a.test/people#a"}],
        [ARTICLE | {"author": {"@id": "#a", "@type": ["Person"]}}, PERSON | {"@id": "#a"}],
        ARTICLE | {"author": {"@id": "#a"}, "@graph": [PERSON | {"@id": "#a"}]},
    ],
)
@pytest.mark.parametrize("url", [None, "https://a.test/news/1"])
def test_linked_data_names_the_subject_and_its_author(data, url):
    html = page(f'<p>Text</p><script type="application/ld+json">{json.dumps(data)}</script>')
    facts = wrapper.read(wrapper.Page(html, url=url)).metadata
    assert (facts["title"]["value"], facts["author"]["value"]) == ("Tides", "Ann")


def test_a_missing_example_names_a_wrong_encoding():
    html = wrapper.Page(page("<h1>活着</h1>").encode(), encoding="cp1252")
    with pytest.raises(wrapper.LearnError, match="read as cp1252, which is not its encoding"):
        wrapper.learn([html], {0: {"title": "活着"}})
