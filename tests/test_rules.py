import pytest
from pages import book, book_values
from parsel import Selector

import wrapper


def test_own_rules_mix_with_learned_fields(books, tmp_path):
    mixed = books.define("pages", xpath="//table/tbody/tr[1]/td").define(
        "costs", css=".cost::text", regex=r"£(\d+)", many=True
    )
    mixed.set_type("costs", "number").save(tmp_path / "w.json")
    assert wrapper.load(tmp_path / "w.json").apply(book(3)).fields == book_values(3) | {
        "pages": "251",
        "costs": [4, 5, 6],
    }


@pytest.mark.parametrize("rule", [{"xpath": "//["}, {"css": "a:::b"}, {"css": "a", "regex": "("}, {}])
def test_a_bad_rule_is_refused(books, rule):
    with pytest.raises(wrapper.WrapperError):
        books.define("x", **rule)


def test_exported_xpaths_work_in_a_spider(books):
    selector = Selector(book(3))
    read = {
        name: selector.xpath(f"normalize-space({rule['xpath']})").get()
        for name, rule in books.xpaths().items()
    }
    assert read == book_values(3)


def test_text_that_does_not_parse_is_kept_in_a_warning(books):
    result = books.set_type("author", "number").apply(book(3))
    assert result.fields["author"] is None
    assert "Dee Ann" in result.warnings[0]["message"]


def test_a_page_without_a_required_value_is_not_ok(books):
    guarded = books.require("author")
    result = guarded.apply(book(3).replace('<p class="author">Dee Ann</p>', ""))
    assert (guarded.apply(book(3)).status, result.status, result.warnings[0]["code"]) == (
        "ok",
        "drifted",
        "required",
    )
