"""Links and images lead where they do in a browser."""

import pytest
from lxml import etree

from wrapper.page.parse import parse
from wrapper.page.source import Page
from wrapper.page.visible_text import image_address

URL = "https://a.test/x/y?q"


@pytest.mark.parametrize(
    ("address", "absolute"),
    [
        ("a//b", "https://a.test/x/a//b"),
        ("..\\a\\b?c\\d", "https://a.test/a/b?c\\d"),
        ("\\\\b.test\\c", "https://b.test/c"),
        ("///b.test/c", "https://b.test/c"),
        ("https://b.test\\c/../d", "https://b.test/d"),
        ("https:a", "https://a.test/x/a"),
        ("../../../a\n/b", "https://a.test/a/b"),
        ("?", "https://a.test/x/y?"),
        ("#top", "https://a.test/x/y?q#top"),
        ("映画 1/%E6%98%A0%2F?p=50%", "https://a.test/x/映画 1/%E6%98%A0%2F?p=50%"),
        ("mailto:a@a.test", "mailto:a@a.test"),
        ("//[bad/", "//[bad/"),
    ],
)
def test_joining(address, absolute):
    assert parse(Page("<p>", url=URL)).absolute(address) == absolute


@pytest.mark.parametrize("parser", ["lxml", "browser"])
@pytest.mark.parametrize(
    ("html", "url", "absolute"),
    [
        ('<body><p>Text<div><base href="/b/"></div><base href="/c/">', URL, "https://a.test/b/1"),
        ('<head><div>Text</div><base target="_top"><base href="//b.test/">', URL, "https://b.test/1"),
        ('<template><base href="/c/"></template><base href="/b/">', URL, "https://a.test/b/1"),
        ('<base href=""><base href="/c/">', URL, "https://a.test/x/1"),
        ('<base href="javascript:void(0)">', URL, "https://a.test/x/1"),
        ('<base href="http://[bad/">', URL, "https://a.test/x/1"),
        ('<base href="https://b.test/b/">', None, "https://b.test/b/1"),
        ('<base href="/b/">', None, "/b/1"),
    ],
)
def test_the_first_base_counts(html, url, absolute, parser):
    assert parse(Page(html, url=url), parser).absolute("1") == absolute


@pytest.mark.parametrize(
    ("srcset", "largest"),
    [
        ("a 1.5x, b 3x", "b"),
        ("a 900w,b 1200w,c 80w", "b"),
        ("a, b 0.5x", "a"),
        ("a,, b 2x,", "b"),
        ("a 100w 50h,\n\t/w_200,h_100/b 200w 100h", "/w_200,h_100/b"),
        ("a 1.2.3x, b 1e1x", "b"),
    ],
)
def test_the_largest_image_of_a_set(srcset, largest):
    assert image_address(etree.Element("img", srcset=srcset)) == largest
