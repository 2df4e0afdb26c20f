"""JSON in scripts, in attributes and as a whole reply, with examples and without."""

import gzip
import json
import random
import zipfile
from html import escape
from pathlib import Path

import pytest

import wrapper

NAMES = ["Purple kale", "Amber squash", "Snow pea", 'Café "窯" & leek']
IMAGE = "https://img.test/i?w=9&region=us&timestamp=0&n="


def product(n):
    return {
        "name": NAMES[n],
        "price": {"amount": 2.5 + n, "currency": "GBP"},
        "inStock": n % 2 == 0,
        "image": f"{IMAGE}{n}",
        "tags": [f"tag{n}", "seed", "hardy"][: 1 + n % 3],
        "reviews": [{"author": {"name": f"Ann {n}{k}"}, "text": f"Grew {n}.{k} m"} for k in range(2 + n)],
    }


def state(n):
    machinery = {
        "requestId": f"r-{n}",
        "csrfToken": f"c{n}",
        "timestamp": 1700000000 + n,
        "sig": f"a{n}" * 16,
    }
    return {"menu": [{"label": "Home"}, {"label": "Seeds"}], "product": product(n)} | machinery


def shell(inner):
    return f'<html><head><title>Seeds</title></head><body><nav><a href="/">Home</a></nav><div id="app">Loading</div>{inner}</body></html>'


def pushed(stream, size=10**6):
    chunks = (stream[at : at + size] for at in range(0, len(stream), size))
    return "".join(f"<script>self.__next_f.push([1,{json.dumps(chunk)}])</script>" for chunk in chunks)


def streamed(n):
    """The rows' numbers and order differ from page to page, and chunks end anywhere."""
    data, name = product(n), NAMES[n]
    rows = [
        f'0:{{"b":"build{n}","f":[]}}\n1:I[48,["app/page"],"View"]\n',
        *['2:["$","$L1",null,{"banner":"Sale","name":"Spring"}]\n'] * (n % 2),
        f'{n + 3}:["$","main",null,{{"children":["$","$L1",null,{{"product":"$a{n}"}}]}}]\n',
        f"b{n}:T{len(name.encode()):x},{name}",
        f"a{n}:{json.dumps(data | {'name': f'$b{n}', 'note': '$undefined'})}\n",
    ]
    return shell(pushed("".join(rows), 37))


def flattened(data):
    table = [["ShallowReactive", 1]]

    def add(value):
        table.append(None)
        at = len(table) - 1
        if isinstance(value, dict):
            value = {key: add(each) for key, each in value.items()}
        table[at] = list(map(add, value)) if isinstance(value, list) else value
        return at

    add(data)
    return table


def script(data, name=""):
    return f'<script type="application/json" {name and "id=" + name}>{json.dumps(data)}</script>'


FORMS = {
    "next data": lambda n: shell(
        script({"props": {"pageProps": state(n)}, "query": {"slug": n}, "buildId": f"b{n}"}, "__NEXT_DATA__")
    ),
    "assignment": lambda n: shell(f"<script>window.__INITIAL_STATE__ = {json.dumps(state(n))};</script>"),
    "parsed text": lambda n: shell(f"<script>app = JSON.parse({json.dumps(json.dumps(state(n)))})</script>"),
    "attribute": lambda n: shell(f'<div data-page="{escape(json.dumps(state(n)))}"></div>'),
    "pushed": streamed,
    "nuxt": lambda n: shell(script(flattened({"data": state(n)}), "__NUXT_DATA__")),
    "unnamed": lambda n: shell(script({"locale": "en"}) * n + script({"body": json.dumps(state(n))})),
    "reply": lambda n: json.dumps({"data": state(n)}),
    "guarded reply": lambda n: (")]}',\n" + json.dumps(state(n), indent=1, ensure_ascii=False)).encode(
        "utf-16"
    ),
}
REVIEWS = [{"author_name": f"Ann 3{k}", "text": f"Grew 3.{k} m"} for k in range(5)]


def saved(learned, tmp_path):
    learned.save(tmp_path / "w.json")
    return wrapper.load(tmp_path / "w.json")


@pytest.mark.parametrize("form", FORMS)
def test_without_examples(form, tmp_path):
    pages = list(map(FORMS[form], range(4)))
    result = saved(wrapper.learn(pages[:3]), tmp_path).apply(pages[3])
    assert result.fields == {
        "name": NAMES[3],
        "in_stock": "false",
        "image": f"{IMAGE}3",
        "tags": ["tag3"],
        "price_amount": "5.5",
        "price_currency": "GBP",
    }
    assert (result.records, result.status) == ({"reviews": REVIEWS}, "ok")


@pytest.mark.parametrize("form", FORMS)
def test_with_examples(form, tmp_path):
    pages = list(map(FORMS[form], range(4)))
    rows = [{"author_name": f"Ann 2{k}", "text": f"Grew 2.{k} m"} for k in range(2)]
    example = {"name": NAMES[2], "stock": True, "image": f"{IMAGE}2", "tags": ["tag2", "seed"], "said": rows}
    taught = wrapper.learn(pages[:3], {2: example}).set_type("stock", "boolean")
    result = saved(taught, tmp_path).apply(pages[3])
    assert result.fields == {"name": NAMES[3], "stock": False, "image": f"{IMAGE}3", "tags": ["tag3"]}
    assert (result.records, result.status) == ({"said": REVIEWS}, "ok")


def test_the_order_of_the_samples_changes_nothing(tmp_path):
    pages = list(map(streamed, range(3)))
    wrapper.learn(pages, name="a").save(tmp_path / "a.json")
    wrapper.learn(pages[::-1], name="a").save(tmp_path / "b.json")
    assert (tmp_path / "a.json").read_bytes() == (tmp_path / "b.json").read_bytes()


def cards(n):
    return [{"sku": f"S{n}{k}", "title": f"Pot {n}é{k}"} for k in range(3 + n)]


@pytest.mark.parametrize(
    "page",
    [
        lambda n: json.dumps(cards(n)),
        lambda n: json.dumps({"cache": {f"Pot:{n}{k}": each for k, each in enumerate(cards(n))}}),
        lambda n: json.dumps({"pots": {f"{'wxyz'[n]}-{key}": each for key, each in zip("klmnop", cards(n))}}),
        lambda n: json.dumps({"pots": {"edges": [{"node": each} for each in cards(n)]}}),
        lambda n: shell(pushed(f"5:{json.dumps([['$', '$L1', None, each] for each in cards(n)])}\n")),
        lambda n: shell("".join(f'<i data-props="{escape(json.dumps(each))}"></i>' for each in cards(n))),
    ],
    ids=["array", "by id", "by name", "edges", "components", "attributes"],
)
@pytest.mark.parametrize("examples", [None, {0: {"pots": cards(0)[:2]}}], ids=["untaught", "taught"])
def test_rows(page, examples):
    result = wrapper.learn(map(page, range(3)), examples).apply(page(3))
    assert list(result.records.values()) == [cards(3)]


def test_a_column_may_lie_in_the_json_of_its_row():
    def page(n):
        rows = (
            f'<li data-item="{escape(json.dumps(each))}"><b>Shown {each["sku"]}</b></li>' for each in cards(n)
        )
        return f"<html><body><ul>{''.join(rows)}</ul></body></html>"

    def rows(n):
        return [{"shown": f"Shown {each['sku']}", "title": each["title"]} for each in cards(n)]

    assert wrapper.learn(map(page, range(2)), {0: {"pots": rows(0)}}).apply(page(3)).records["pots"] == rows(
        3
    )


def test_a_labelled_value_is_found_wherever_it_stands():
    def page(n, before=()):
        return json.dumps({"specs": [*before, {"name": "Depth", "value": f"{n + 11} cm"}]})

    taught = wrapper.learn([page(0), page(1)], {0: {"deep": "11 cm"}})
    assert taught.apply(page(2, [{"name": "Width", "value": "40 cm"}])).fields == {"deep": "13 cm"}


def test_only_linked_data_has_references_decoded():
    def page(n):
        block = json.dumps({"@type": "Thing", "name": f"Salt &amp; Rye {n}", "image": f"{IMAGE}{n}"})
        return shell(f'<script type="application/ld+json">{block}</script>' + script({"a": f"&lt;b{n}"}, "x"))

    examples = {0: {"name": "Salt & Rye 0", "image": f"{IMAGE}0", "code": "&lt;b0"}}
    result = wrapper.learn([page(0), page(1)], examples).apply(page(2))
    assert result.fields == {"name": "Salt & Rye 2", "image": f"{IMAGE}2", "code": "&lt;b2"}


def test_another_route_of_the_application_is_a_mismatch():
    def basket(n):
        return shell(script({"props": {"basket": {"sum": n, "owner": NAMES[n]}}}, "__NEXT_DATA__"))

    pages = [*map(FORMS["next data"], range(4)), *map(basket, range(4))]
    products = wrapper.learn(pages[:3], name="products")
    assert products.apply(basket(3)).status == "mismatch"
    router = wrapper.Router([products, wrapper.learn(pages[4:7], name="baskets")])
    assert [router.apply(page).wrapper for page in (pages[3], pages[7])] == ["products", "baskets"]
    groups = wrapper.cluster(pages)
    assert len({*groups[:4]}) == len({*groups[4:]}) == 1 and groups[0] != groups[4]


def test_renamed_keys_are_flagged_and_an_empty_list_is_not():
    def reply(n, count=3):
        return json.dumps({"query": NAMES[n], "results": cards(n)[:count]})

    assert wrapper.learn([reply(0), reply(1)]).apply(reply(2, 0)).status == "ok"
    taught = wrapper.learn([reply(0), reply(1)], {0: {"query": NAMES[0], "pots": cards(0)}})
    assert taught.apply(reply(2).replace("results", "hits")).status == "drifted"


def test_pages_that_differ_only_in_machinery_teach_nothing():
    with pytest.raises(wrapper.LearnError, match="crawl --render"):
        wrapper.learn([shell(script({"buildId": n, "nonce": n, "now": n}, "state")) for n in range(3)])


def test_pages_that_show_their_data_get_no_json():
    def page(n):
        return f"<h1>{NAMES[n]}</h1><p>{f'Sow {NAMES[n]} in rows. ' * 6}</p>" + script(state(n), "state")

    assert "image" not in wrapper.learn(map(page, range(3))).apply(page(3)).fields


@pytest.mark.parametrize("pages", ["replies", "replies.zip"])
def test_saved_replies_serve_as_pages(pages, run, site):
    Path("replies").mkdir()
    with zipfile.ZipFile("replies.zip", "w") as archive:
        for n, name in enumerate(["0.json", "1.JSON", "2.json.gz"]):
            data = FORMS["reply"](n).encode("utf-8-sig")
            Path("replies", name).write_bytes(gzip.compress(data) if name.endswith("gz") else data)
            archive.write(Path("replies", name))
    run("learn", pages, "-o", "w.json")
    lines = run("apply", "w.json", pages).stdout.splitlines()
    assert [json.loads(line)["fields"]["name"] for line in lines] == NAMES[:3]
    assert "is JSON" in run("read", pages, code=1).stderr
    Path("pages/notes.json").write_text("{}")
    assert len(run("apply", "books.json", "pages").stdout.splitlines()) == 4


@pytest.mark.parametrize(
    ("text", "message"),
    [
        ('{"a": "<p>cut', "is not valid JSON"),
        ('{"a": 1}\n{"a": 2}', "a file of its own"),
        ("[" * 100_000, "nested too deeply"),
    ],
    ids=["cut", "lines", "deep"],
)
def test_a_bad_reply_is_named(books, text, message):
    assert message in books.apply(text.encode()).error


def test_html_is_not_taken_for_json_nor_json_for_html(books):
    for start in ('{"debug": 1}', "[1] "):
        assert "Kilns" in wrapper.read(f"{start}<html><body><p>Kilns are hot.</p></body></html>").content
    assert books.apply('{"a": "<h1>b</h1>"}').status == "mismatch"


def test_references_that_multiply_are_cut_off(monkeypatch):
    monkeypatch.setattr("wrapper.page.framework_json.MAX_VALUES", 1000)
    rows = "".join(f'{n:x}:{{"a":"${n + 1:x}","b":"${n + 1:x}","c":"$1"}}\n' for n in range(1, 60))
    table = [{"a": n + 1, "b": n + 1, "c": 0} for n in range(60)]
    page = shell(pushed(rows) + script(table, "__NUXT_DATA__") + script({"name": "Kale"}, "x"))
    assert wrapper.learn([page], {0: {"name": "Kale"}}).apply(page).fields == {"name": "Kale"}


@pytest.mark.parametrize("seed", range(20))
def test_any_json_is_learned_or_refused_and_no_value_is_made_up(seed, tmp_path):
    rng, made = random.Random(seed), {"true"}

    def value(depth):
        match rng.randrange(5 if depth < 4 else 2) if depth else 2:
            case 0:
                made.add(text := f"v{rng.randrange(10**6)}")
                return text
            case 1:
                return rng.choice([None, True, "", [], {}])
            case 2 | 3:
                keys = rng.sample(
                    ["a", "b", "c", "", "*", "?a", "a.b", "x:1", "x:2", "名"], rng.randint(3, 8)
                )
                return {key: value(depth + 1) for key in keys}
        return [value(depth + 1) for _ in range(rng.randrange(4))]

    def texts(data):
        if isinstance(data, dict | list):
            return {
                text for each in (data.values() if isinstance(data, dict) else data) for text in texts(each)
            }
        return {data} - {None}

    pages = [json.dumps(value(0)) for _ in range(3)]
    try:
        learned = saved(wrapper.learn(pages), tmp_path)
    except wrapper.LearnError:
        return
    for result in map(learned.apply, pages):
        assert result.error is None and texts([result.fields, result.records]) <= made
