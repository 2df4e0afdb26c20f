import json
import re

import pytest
from pages import EXAMPLES, book, flagged, page

import wrapper

RECIPES = EXAMPLES / "recipes"
SAMPLES = RECIPES / "samples"
NEW = RECIPES / "redesigned/4.html"
PROSE = (
    "The council met on Tuesday to settle the matter of the harbour, which has been silting up for many years. "
    * 2
)
CHINESE = (
    "市议会周二开会讨论港口淤积问题，与会者认为，多年来航道不断变浅，已经影响到渔船和渡轮的正常通行，必须尽快疏浚。"
    * 2
)


def story(byline, head="", title="Harbour to be dredged at last", prose=PROSE):
    main = f"<article><h1>{title}</h1><div class='x1'>{byline}</div>{f'<p>{prose}</p>' * 5}</article>"
    return page(main, f"{title} | Coast Times").replace("</head>", f"{head}</head>")


def linked(**item):
    return f'<script type="application/ld+json">{json.dumps(item)}</script>'


def kettle(name="Brisk 2 Steel Kettle", price="£24.99", code="KT-2041"):
    main = f"""<h1>{name}</h1><div><del>£39.99</del> <span class="price">{price}</span></div><p>In stock</p>
<button>Add to basket</button><table><tr><th>Brand</th><td>Brisk</td></tr><tr><th>Item number</th><td>{code}</td></tr></table>
<p>Free delivery over £50</p>"""
    return page(main, f"{name} | Shop")


@pytest.fixture(scope="module")
def dishes():
    values = {
        "dish": "Red Lentil Soup",
        "cook": "Mara Quill",
        "cuisine": "Turkish",
        "total_time": "35 minutes",
    }
    return wrapper.learn(SAMPLES, {"1.html": values}).set_type("total_time", "duration")


def test_a_japanese_recipe_needs_no_markup():
    fields = wrapper.read(RECIPES / "other-site/2.html", kind="recipe").fields
    assert fields["title"] == "だし巻き卵"
    assert fields["author"] == ["佐藤 実"]
    assert fields["ingredients"] == ["卵 3個", "だし 大さじ3", "塩 少々", "油 適量"]
    assert len(fields["instructions"]) == 2
    assert (fields["yields"], fields["total_time"], fields["cook_time"]) == ("2人分", "15分", None)


def test_a_product_has_its_current_price():
    fields = wrapper.read(kettle(), kind="product").fields
    wanted = {"name": "Brisk 2 Steel Kettle", "price": "£24.99", "brand": "Brisk", "sku": "KT-2041"}
    assert fields == wanted | {"availability": "In stock", "image": None}


@pytest.mark.parametrize(
    ("byline", "prose", "authors"),
    [
        ("<span>By Ann Marsh and Bo Lind</span> <span>3 May 2021</span>", PROSE, ["Ann Marsh", "Bo Lind"]),
        ("<span>Von Ann Marsh</span> <span>03.05.2021</span>", PROSE, ["Ann Marsh"]),
        ("<span>2021年5月3日</span> <span>作者：李明</span>", CHINESE, ["李明"]),
    ],
)
def test_an_article_has_its_authors_date_and_text(byline, prose, authors):
    result = wrapper.read(story(byline, prose=prose), kind="article")
    assert (result.fields["author"], result.fields["published"]) == (authors, "2021-05-03")
    assert prose[:20] in result.content


def test_markup_that_the_page_contradicts_loses():
    item = {"@type": "NewsArticle", "headline": "Harbour to be dredged at last | Coast Times"}
    head = linked(**item, author="desk@coast.example.test", datePublished="2021-05-03T10:00:00+09:00")
    fields = wrapper.read(story("By Ann Marsh", head), kind="article").fields
    assert (fields["title"], fields["author"]) == ("Harbour to be dredged at last", ["Ann Marsh"])
    assert fields["published"] == "2021-05-03T10:00:00+09:00"


def test_the_date_of_the_last_change_is_not_that_of_publication():
    head = linked(**{"@type": "NewsArticle", "datePublished": "2019-11-25", "dateModified": "2021-05-03"})
    result = wrapper.read(story("By Ann Marsh, <time>3 May 2021</time>", head), kind="article")
    assert result.fields["published"] == "2019-11-25"


@pytest.mark.parametrize("kind", ["recipe", "product"])
def test_a_page_of_another_kind_gives_no_values(kind):
    result = wrapper.read(story("By Ann Marsh, 3 May 2021"), kind=kind)
    assert (result.status, result.warnings[0]["code"]) == ("mismatch", "mismatch")
    assert result.fields and not any(result.fields.values())
    with pytest.raises(wrapper.WrapperError, match=f"not of the kind '{kind}'"):
        wrapper.learn([story("By Ann Marsh"), story("By Bo Lind", title="Ferry fares rise")], kind=kind)


def test_an_unknown_kind_lists_the_known_ones():
    for work in (lambda: wrapper.read(book(0), kind="film"), lambda: wrapper.learn([book(0)], kind="film")):
        with pytest.raises(wrapper.WrapperError, match="article, product, recipe"):
            work()


@pytest.mark.parametrize(
    "html", ["<html></html>", "<p>1</p>", "<h1></h1><img><table><tr><td></td></tr></table>"]
)
@pytest.mark.parametrize("kind", ["article", "product", "recipe"])
def test_a_nearly_empty_page_is_of_no_kind(html, kind):
    assert wrapper.read(html, kind=kind).status == "mismatch"


def test_a_kind_explains_its_values():
    account = wrapper.read(kettle(), kind="product", explain=True).evidence["fields"]["sku"]
    assert "/tr[2]/td[1]" in account["xpath"]
    assert "It stands under a label of this field." in account["for"]


def test_a_kind_gives_an_ordinary_wrapper():
    pages = [kettle(f"Brisk {n} Kettle", f"£2{n}.99", f"KT-20{n}") for n in range(4)]
    learned = wrapper.learn(pages[:3], kind="product")
    result = learned.apply(pages[3])
    assert (result.fields["price"], result.fields["sku"]) == ("£23.99", "KT-203")
    # All samples are in stock, so little shows that this text is data.
    assert {(each["code"], each["field"]) for each in result.warnings} <= {("unsure", "availability")}
    assert list(result.fields) == ["name", "price", "brand", "sku", "availability", "image"]
    assert ("not-found", "image") in [(each["code"], each["field"]) for each in learned.warnings]
    assert learned.confidence["image"] == 0 < learned.confidence["price"]


def test_like_keeps_names_and_types_in_another_language(dishes):
    pages = sorted((RECIPES / "other-site").iterdir())
    learned = wrapper.learn(pages[:2], like=[dishes])
    wanted = {"dish": "なすの味噌炒め", "cook": "鈴木 葵", "cuisine": None, "total_time": "PT20M"}
    assert learned.apply(pages[2]).fields == wanted
    assert [each["field"] for each in learned.warnings if each["code"] == "not-found"] == ["cuisine"]


def test_an_example_corrects_one_field_of_like(dishes):
    learned = wrapper.learn(RECIPES / "redesigned", {"4.html": {"cook": "Quill"}}, like=dishes)
    fields = learned.apply(RECIPES / "redesigned/5.html").fields
    assert (fields["cook"], fields["cuisine"]) == ("Reed", "French")


def test_a_redesigned_page_is_read_by_meaning(dishes, tmp_path):
    dishes.save(tmp_path / "w.json")
    result = wrapper.load(tmp_path / "w.json").apply(NEW)
    assert result.fields == {
        "dish": "Tomato Rice",
        "cook": "Mara Quill",
        "cuisine": "Portuguese",
        "total_time": "PT40M",
    }
    assert result.status == "drifted"
    assert flagged(result) >= set(result.fields)


def test_a_value_that_the_new_design_lacks_stays_empty(dishes):
    html = re.sub("<div><span>(Cuisine|Ready in).*?</div>", "", NEW.read_text("utf-8"))
    fields = dishes.apply(html).fields
    assert (fields["dish"], fields["cuisine"], fields["total_time"]) == ("Tomato Rice", None, None)


def test_other_sites_listings_and_errors_stay_a_mismatch(dishes):
    html = NEW.read_text("utf-8")
    cards = "".join(
        f"<div><h2><a href='/r/{n}'>Dish number {n}</a></h2><p>{n}0 min</p></div>" for n in range(1, 9)
    )
    others = [
        html.replace("kitchen.example", "pantry.example").replace("Small Kitchen", "Big Pantry"),
        re.sub("(?s)<article>.*</article>", f"<h1>Soups</h1>{cards}", html).replace("Tomato Rice", "Soups"),
        re.sub("(?s)<article>.*</article>", "<h1>Page not found</h1>", html),
    ]
    assert [dishes.apply(each).status for each in others] == ["mismatch"] * 3


def test_an_update_learns_the_new_design_with_no_examples(dishes):
    updated = dishes.update([NEW])
    results = [updated.apply(each) for each in (RECIPES / "redesigned/5.html", SAMPLES / "2.html")]
    assert [(each.status, each.fields["cuisine"]) for each in results] == [
        ("ok", "French"),
        ("ok", "Scottish"),
    ]


def test_untaught_values_take_their_names_from_their_meaning():
    pages = [
        story(
            f"<i>{name}</i>",
            linked(**{"@type": "NewsArticle"}) + f'<meta name="author" content="{name}">',
            title,
            f"{title}. {PROSE}",
        )
        for name, title in (
            ("Ann Marsh", "Harbour to be dredged"),
            ("Bo Lind", "Ferry fares rise"),
            ("Cy Holt", "New pier opens"),
        )
    ]
    assert wrapper.learn(pages[:2]).apply(pages[2]).fields["author"] == "Cy Holt"


def test_the_commands_take_a_kind_and_other_wrappers(run, tmp_path):
    line = json.loads(run("read", NEW, "--kind", "recipe").stdout)
    assert line["fields"]["ingredients"][0] == "300 g long-grain rice"
    assert "% sure" in run("learn", SAMPLES, "--kind", "recipe", "-o", tmp_path / "a.json").stdout
    printed = run("learn", RECIPES / "other-site", "--like", tmp_path / "a.json").stdout
    assert "肉じゃが" in printed
    assert re.search("image +not found", printed)


def test_a_redesigned_page_goes_to_the_wrapper_of_its_own_site():
    recipes = EXAMPLES / "recipes"

    def at(host, path):
        return wrapper.Page(path.read_bytes(), url=f"https://{host}.test/{path.stem}")

    samples = [at("own", path) for path in sorted(recipes.glob("samples/*"))]
    own = wrapper.learn(samples, {0: {"dish": "Red Lentil Soup"}}, name="own")
    # This site's pages are much like the redesigned ones, without being the same template.
    alike = [
        wrapper.Page(path.read_text("utf-8").replace("</h1>", "</h1><div id='paywall'>Members only</div>"))
        for path in sorted(recipes.glob("redesigned/*"))
    ]
    router = wrapper.Router([wrapper.learn(alike, name="stranger"), own])
    assert router.apply(at("own", recipes / "redesigned/4.html")).wrapper == "own"
