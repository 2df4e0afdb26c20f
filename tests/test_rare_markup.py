"""Markup and input that few sites have."""

import pytest
from pages import page

import wrapper

TOWNS = ["Leeds", "Hull", "York", "Bath", "Derby", "Dover", "Truro", "Ripon"]
PROSE = "<p>" + "The river rises in the hills and runs through three old towns to the sea. " * 6 + "</p>"


def taught(block, values, new):
    """Return the field on a page with the `new` block, when it was taught on the values in `block`."""
    samples = [page(f"<h1>Walk to {town}</h1>{block.format(value)}") for town, value in zip(TOWNS, values)]
    learned = wrapper.learn(samples, {0: {"value": values[0]}})
    return learned.apply(page(f"<h1>Walk to Ripon</h1>{new}")).fields["value"]


def content_with(block):
    return wrapper.read(page(f"<article><h1>The river</h1>{PROSE}{block}{PROSE}</article>")).content


def table(rows):
    lines = ("".join(f"<td>{cell}</td>" for cell in row) for row in rows)
    return "<table>" + "".join(f"<tr>{line}</tr>" for line in lines) + "</table>"


def test_cents_in_an_element_of_their_own_stay_cents():
    new = '<p class="price">$19<span class="cents">99</span></p>'
    assert taught('<p class="price">{}</p>', ["$12.50", "$7.25"], new) == "$19.99"


def test_a_meta_tag_is_known_by_its_name_wherever_it_stands():
    block = '<meta name="edition" content="first"><meta name="shelf" content="{}">'
    new = '<meta name="shelf" content="C-73"><meta name="edition" content="first">'
    assert taught(block, ["A-12", "B-40"], new) == "C-73"


def test_an_invisible_sign_in_an_example_changes_nothing():
    samples = [page(f"<h1>Walk to {town}</h1><p class='grade'>{town} way</p>") for town in TOWNS[:3]]
    learned = wrapper.learn(samples[:2], {0: {"value": "Leeds\u200b way"}})
    assert learned.apply(samples[2]).fields == {"value": "York way"}


@pytest.mark.parametrize(
    ("mathml", "tex"),
    [
        ("<mover><mi>x</mi><mo>^</mo></mover>", r"\hat{x}"),
        ("<mi>sin</mi><mo>&#x2061;</mo><mi>x</mi>", r"\sin x"),
        ("<msup><mi>x</mi><mn>2</mn></msup>", "x^2"),
    ],
)
def test_mathml_is_written_as_tex(mathml, tex):
    assert f"${tex}$" in content_with(f"<p>So <math>{mathml}</math> holds.</p>")


def test_a_footer_that_is_written_before_the_body_comes_after_it():
    block = "<table><tr><th>Town</th><th>Mills</th></tr><tfoot><tr><td>Both</td><td>7</td></tr></tfoot>"
    block += "<tbody><tr><td>Leeds</td><td>4</td></tr><tr><td>Hull</td><td>3</td></tr></tbody></table>"
    content = content_with(block)
    assert content.index("Hull") < content.index("Both")


def test_plain_words_over_numbers_are_a_header():
    rows = [
        ("Town", "Mills", "Bridges"),
        *((town, number + 3, number * 7) for number, town in enumerate(TOWNS)),
    ]
    (read,) = wrapper.read(page(f"<h1>Towns</h1>{table(rows)}"), records=True).records.values()
    assert read[0] == {"town": "Leeds", "mills": "3", "bridges": "0"}


def test_a_first_row_that_two_listings_share_is_no_header():
    def listing(towns):
        rows = [(f'<a href="/{town}">{town} news</a>', f"{town} desk", f"by {town} staff") for town in towns]
        return page(f"<h1>News</h1>{table(rows)}")

    learned = wrapper.learn([listing(TOWNS[:5]), listing([TOWNS[0], *TOWNS[4:]])])
    (read,) = learned.apply(listing(TOWNS[:5])).records.values()
    assert len(read) == 5


def test_a_slightly_reworded_header_keeps_its_column():
    def listing(header, towns):
        rows = "".join(
            f"<tr><td>{town}</td><td>{len(town)} mills</td><td>{town} Bridge</td></tr>" for town in towns
        )
        return page(
            f"<h1>Towns</h1><table><tr><th>Town</th><th>{header}</th><th>Bridge</th></tr>{rows}</table>"
        )

    learned = wrapper.learn([listing("Water mills", TOWNS[:4]), listing("Water mills", TOWNS[4:])])
    result = learned.apply(listing("Water mills in use", TOWNS[:4]))
    (read,) = result.records.values()
    assert (read[0]["water_mills"], result.status) == ("5 mills", "drifted")


def test_emphasis_that_no_sample_had_stays_in_the_text():
    def walk(town, words):
        return page(
            f"<h1>{town}</h1><p class='note'>The path to {town} {words} before the gate.<br>Open daily</p>"
        )

    samples = [
        walk("Leeds", 'passes <a href="/m">a mill</a> just'),
        walk("Hull", "is steep"),
        walk("York", "bends"),
    ]
    learned = wrapper.learn(samples, {1: {"note": "The path to Hull is steep before the gate."}})
    assert learned.apply(walk("Bath", "is <em>very</em> wet")).fields == {
        "note": "The path to Bath is very wet before the gate."
    }


def test_the_main_text_goes_on_in_a_short_section_of_its_kind():
    def article(town):
        long = "".join(
            f"<p>{f'The way from {town} climbs hill number {number} and then falls. ' * 8}</p>"
            for number in range(9)
        )
        short = f"<p>The last bus leaves {town} at six, so start early in the day.</p>"
        return page(f"<h1>{town}</h1><div><section>{long}</section><hr><section>{short}</section></div>")

    learned = wrapper.learn(list(map(article, TOWNS[:3])))
    assert "The last bus leaves Bath" in learned.apply(article("Bath")).content


def test_a_padded_label_in_running_text_is_one_label():
    def firm(number):
        return page(
            f"<h1>{TOWNS[number]}</h1><p>代表者：{TOWNS[number]}　本　社：東京都{number}区<br>設立：198{number}年</p>"
        )

    assert wrapper.learn(list(map(firm, range(3)))).apply(firm(4)).pairs["本社"] == ["東京都4区"]


def test_tags_in_a_value_of_json_ld_are_left_out():
    data = '{"@type": "Product", "name": "Ridge 2", "brand": "<b>Northfold</b>"}'
    shown = '<h1>Ridge 2</h1><p class="price">£189.00</p><button>Add to basket</button>'
    result = wrapper.read(page(f'{shown}<script type="application/ld+json">{data}</script>'), kind="product")
    assert result.fields["brand"] == "Northfold"


def test_earlier_results_serve_as_known_rows():
    samples = [page(f"<h1>Walk to {town}</h1><p class='grade'>{town} way</p>") for town in TOWNS[:4]]
    earlier = wrapper.learn(samples, {0: {"title": "Walk to Leeds", "way": "Leeds way"}})
    known = [earlier.apply(sample).to_dict() for sample in samples[:3]]
    learned = wrapper.learn(samples[:3], known=known)
    assert learned.apply(samples[3]).fields == {"title": "Walk to Bath", "way": "Bath way"}
