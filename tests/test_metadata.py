import json

import pytest

import wrapper

URL = "https://a.test/post/"


def metadata(*blocks, body="<p>Text</p>"):
    scripts = "".join(
        f'<script type="application/ld+json">{each if isinstance(each, str) else json.dumps(each)}</script>'
        for each in blocks
    )
    result = wrapper.read(wrapper.Page(f"<html><head>{scripts}</head><body>{body}</body></html>", url=URL))
    assert not result.warnings and not result.error
    return result.metadata


def fact(name, *blocks, **how):
    return (metadata(*blocks, **how)[name] or {}).get("value")


ANN = {"@type": "Person", "@id": "#p", "name": "Ann"}


@pytest.mark.parametrize(
    "blocks",
    [
        [{"@graph": [{"@type": "Article", "author": {"@id": "#p"}}, ANN]}],
        [{"@type": "Article", "author": {"@id": "#p", "@type": "Person"}}, ANN],
        [{"@type": "Article", "author": [{"@id": f"{URL}#p"}, {"@id": "#gone"}]}, ANN],
        [{"@type": "Article", "author": "#p"}, ANN],
        [{"@type": "Article", "author": {"@list": [ANN]}}],
        [{"@type": "Article", "author": {"@id": "#p"}}, {"@type": "WebSite", "publisher": {"founder": ANN}}],
        [{"@type": "WebPage", "mainEntity": {"@type": "Article", "author": {"@id": "#p"}, "editor": ANN}}],
    ],
)
def test_a_reference_gives_the_author(blocks):
    assert fact("author", *blocks) == "Ann"


def test_an_image_is_an_address_and_never_an_id():
    article = {"@type": "Article", "image": {"@id": f"{URL}#primaryimage"}, "author": {"@id": "#gone"}}
    image = {"@type": "ImageObject", "@id": f"{URL}#primaryimage", "url": "/a.jpg"}
    assert fact("image", article, {"@type": "WebPage", "primaryImageOfPage": image}) == "https://a.test/a.jpg"
    assert (fact("image", article), fact("author", article)) == (None, None)


def test_the_main_entity_is_the_subject_unless_it_is_a_question():
    inner = {"@type": "Recipe", "name": "Rye loaf"}
    assert fact("title", {"@type": "ItemPage", "name": "Bakery", "mainEntity": inner}) == "Rye loaf"
    assert fact("title", {"@type": "FAQPage", "name": "Help", "mainEntity": [{"name": "Why?"}]}) == "Help"


def test_items_that_all_name_each_other_stay_small():
    everyone = [{"@id": f"#{n}"} for n in range(60)]
    items = metadata([each | {"name": "x", "knows": everyone} for each in everyone])["items"]
    assert len(items) == 60 and len(json.dumps(items)) < 1_000_000


@pytest.mark.parametrize(
    "block",
    [
        '// made by a plug-in\n{"headline": "a // b", /* old */ "about": [1,],}',
        '<!-- start -->\n{"headline": "a // b" // the title\n}<!-- end -->',
        '<!--\n{"headline": "a // b"}\n-->',
        '/*<![CDATA[*/{"headline": "a // b"};/*]]>*/',
        '//<![CDATA[\n{"headline": "a // b"}\n//]]>',
    ],
)
def test_a_block_may_hold_comments(block):
    assert fact("title", block) == "a // b"


def test_an_address_in_a_script_keeps_its_ampersands():
    block = {"headline": "Salt &amp; Rye", "image": "https://a.test/i?w=9&region=us&timestamp=0"}
    assert (fact("title", block), fact("image", block)) == ("Salt & Rye", block["image"])


def test_microdata_addresses_are_as_written_less_white_space():
    body = '<div itemscope><a itemprop="url" href="\n  /窯 \n">a</a><img itemprop="image" src=" https://a.test/i.png "></div>'
    assert metadata(body=body)["items"][0]["properties"] == {
        "url": ["https://a.test/窯"],
        "image": ["https://a.test/i.png"],
    }


@pytest.mark.parametrize(
    ("marker", "kind"),
    [(name, name) for name in ("h-geo", "h-adr", "h-resume", "h-review-aggregate")]
    + [
        ("geo", "h-geo"),
        ("adr", "h-adr"),
        ("hresume", "h-resume"),
        ("hreview-aggregate", "h-review-aggregate"),
    ],
)
def test_each_microformat_is_read_and_a_height_is_none(marker, kind):
    body = f'<div class="h-full">Menu</div><p class="{marker}">Quay</p>'
    assert [item["type"] for item in metadata(body=body)["items"]] == [[kind]]


def test_a_place_is_not_the_title_and_a_preview_not_the_image():
    figure = '<img src="/blur.jpg"><noscript><img src="/real.jpg"></noscript>'
    found = metadata(body=f'<p class="h-adr">Quay</p><main><h1>Locks</h1><figure>{figure}</figure></main>')
    assert (found["title"]["value"], found["image"]["value"]) == ("Locks", "https://a.test/real.jpg")
