"""One short file holds all that was decided, and builds the same wrapper."""

import json
import random
import shutil
import zipfile
from pathlib import Path

import pytest
from pages import EXAMPLES, book, book_values, restyled
from test_fix import on_sale

import wrapper
from wrapper.model.edit import entries
from wrapper.model.file import dumps

RELEASED = Path(__file__).parent / "released/bc4bfb6"
WRITTEN = """# The shop's books
pages = ["pages"]
drop = ["blurb"]

[examples."0.html"]
title = "Salt Roads"   # the heading
price = "£8.99"
blurb = "A caravan crosses a dry sea."
offers = [{ seller = "Seller Sx", cost = "£1.10" }, { seller = "Seller Sy", cost = "£2.10" }]

[rename]
title = "name"
offers.cost = "asked"

[fields.price]
type = "price"
check = "1..100"
required = true

[fields.offers.asked]
type = "number"

[fields.size]
css = "td"
regex = '\\d+'
"""


@pytest.fixture
def written(site):
    Path("shop.toml").write_text(WRITTEN, "utf-8")


def rebuilt(learned, *pages):
    Path("again.toml").write_text(learned.decisions(pages), "utf-8")
    return wrapper.build("again.toml")


def test_a_written_file_is_built(written, run):
    run("build", "shop.toml")
    result = wrapper.load("shop.json").apply(book(3))
    assert result.fields == {"name": "Low Tide", "price": {"amount": 15, "currency": "£"}, "size": "251"}
    assert (result.wrapper, result.records["offers"][0]) == ("shop", {"seller": "Seller Lx", "asked": 4.1})


@pytest.mark.parametrize("encoding", ["utf-8-sig", "utf-16"])
def test_the_bytes_depend_on_no_folder_and_no_line_ending(written, tmp_path_factory, monkeypatch, encoding):
    first = dumps(wrapper.build("shop.toml")._model)
    other = shutil.copytree(".", tmp_path_factory.mktemp("other") / "checkout")
    (other / "shop.toml").write_bytes(WRITTEN.replace("\n", "\r\n").encode(encoding))
    for page in (other / "pages").iterdir():
        page.write_bytes(page.read_bytes().replace(b"\n", b"\r\n"))
    monkeypatch.chdir(other.parent)
    assert dumps(wrapper.build("checkout/shop.toml")._model) == first


def test_check_runs_the_file_as_ci_would(written, run):
    run("check", "shop.toml")
    run("build", "shop.toml")
    assert "4 pages checked: 0 differences" in run("check", "shop.toml").stderr
    Path("dear.html").write_text(book(0).replace("£8.99", "£899"), "utf-8")
    assert "outside the range" in run("check", "shop.toml", "dear.html", code=1).stdout
    run("edit", "shop.json", "--drop", "size")
    assert "shop.json is not what shop.toml builds" in run("check", "shop.toml", code=1).stdout
    assert 'size: null -> "200"' in run("build", "shop.toml").stdout
    run("check", "shop.toml")


def test_check_fails_on_examples_that_no_rule_gives(written, run):
    other = '[examples."1.html"]\ntitle = "Bo Li"\n[examples."2.html"]\ntitle = "Winter Post"\n[rename]'
    Path("shop.toml").write_text(WRITTEN.replace("[rename]", other), "utf-8")
    assert "name: expected 'Bo Li'" in run("check", "shop.toml", code=1).stdout


def test_a_wrapper_with_a_long_history_writes_a_short_file(site, run):
    Path("e.json").write_text(
        json.dumps({"0.html": book_values(0), "1.html": {"title": "The Glass Orchard"}})
    )
    Path("sale.html").write_text(on_sale(2), "utf-8")
    Path("new").mkdir()
    for index in range(3):
        Path(f"new/{index}.html").write_text(restyled(book(index)), "utf-8")
    run("learn", "pages", "--examples", "e.json", "-o", "w.json")
    run(
        "edit",
        "w.json",
        "--rename",
        "price=cost",
        "--drop",
        "blurb",
        "--type",
        "cost=price",
        "--css",
        "size=td",
    )
    run("learn", "sale.html", "-e", "cost=£6.25", "--update", "w.json")
    run("edit", "w.json", "--rename", "title=书名", "--check", r"size=/^\d+$/", "--regex", r"author=\w+")
    run("learn", "new", "--update", "w.json")
    run("edit", "w.json", "--require", "cost", "--decimal", ".")
    assert "byte for byte" in run("decisions", "w.json", ".", "-o", "kept/w.toml").stderr
    run("build", "kept/w.toml")
    assert Path("kept/w.json").read_bytes() == Path("w.json").read_bytes()
    assert len(Path("kept/w.toml").read_text("utf-8").splitlines()) < 50


@pytest.mark.parametrize("seed", range(6))
def test_any_edits_are_built_again(site, seed):
    draw = random.Random(seed)
    examples = json.loads((EXAMPLES / "films/examples.json").read_bytes())
    pages = EXAMPLES / "films/samples"
    learned = wrapper.learn(pages, examples if seed % 2 else None)
    for number in range(10):
        paths = [each.path for each in entries(learned._model)]
        path, other = draw.choice(paths), draw.choice(paths).rpartition(".")[2]
        edits = [
            ("rename", path, f"name {number}"),
            ("rename", path, other),
            ("rename", path, "title"),
            ("drop", path),
            ("set_type", path, "number"),
            ("set_check", path, "/'\"\\d/"),
            ("set_regex", path, r"\w+"),
            ("require", path),
            ("define", draw.choice([path, f"own{number}", f"reviews.own{number}"])),
        ]
        method, *arguments = draw.choice(edits)
        try:
            learned = getattr(learned, method)(*arguments, **{"css": "a"} if method == "define" else {})
        except wrapper.WrapperError:  # such as a name that is taken
            continue
    assert dumps(rebuilt(learned, pages)._model) == dumps(learned._model)


def test_a_kind_is_all_that_a_file_needs(site):
    samples = EXAMPLES / "recipes/samples"
    Path("dishes.toml").write_text(f"kind = 'recipe'\npages = '{samples}'", "utf-8")
    learned = wrapper.learn(samples, kind="recipe", name="dishes")
    assert dumps(wrapper.build("dishes.toml")._model) == dumps(learned._model)


@pytest.mark.parametrize(("kind", "folder"), [("recipe", "recipes"), ("article", "press")])
def test_a_wrapper_of_a_kind_is_built_again(site, kind, folder):
    learned = wrapper.learn(EXAMPLES / folder / "samples", kind=kind).rename("title", "name").drop("image")
    for each in (learned, *([learned.set_type("published", "text")] if kind == "article" else [])):
        assert_reads_alike(rebuilt(each, EXAMPLES / folder), each, EXAMPLES / folder / "samples")


def test_a_wrapper_that_was_learned_like_another_is_built_without_it(site):
    other = wrapper.learn(EXAMPLES / "recipes/samples", kind="recipe")
    learned = wrapper.learn(EXAMPLES / "recipes/other-site", like=other)
    assert_reads_alike(rebuilt(learned, EXAMPLES / "recipes"), learned, EXAMPLES / "recipes/other-site")


def assert_reads_alike(built, learned, folder):
    """A guess is written as its values, for which teaching may find another way to the same place."""
    for path in folder.iterdir():
        assert built.apply(path).to_dict() == learned.apply(path).to_dict()
    assert repr(built._model.steps) == repr(learned._model.steps)


def test_samples_in_an_archive_are_named_by_their_digests(site):
    with zipfile.ZipFile("pages.zip", "w") as archive:
        for index in range(4):
            archive.writestr(f"{index}.html", book(index))
    learned = wrapper.learn([Path(f"pages/{n}.html") for n in (0, 2)], {"0.html": book_values(0)})
    assert dumps(rebuilt(learned, "pages.zip")._model) == dumps(learned._model)


@pytest.mark.parametrize("name", sorted(path.stem for path in (RELEASED / "wrappers").iterdir()))
def test_a_released_wrapper_writes_its_decisions(site, name):
    old, pages = wrapper.load(RELEASED / f"wrappers/{name}.json"), RELEASED / "pages" / name.split("-")[0]
    new = rebuilt(old, pages / "samples")
    for before, after in zip(old.apply_many(pages / "samples"), new.apply_many(pages / "samples")):
        assert {field: (after.row() | after.fields)[field] for field in before.fields} == before.fields
        assert after.records == before.records
        assert after.pairs.items() >= before.pairs.items()


def test_without_pages_the_file_says_what_it_lacks(site, run):
    done = run("decisions", "books.json")
    assert 'title = "Salt Roads"' in done.stdout and "No pages were given" in done.stderr


def test_comments_are_not_overwritten_unasked(written, run):
    assert "--force" in run("decisions", "books.json", "pages", "-o", "shop.toml", code=2).stderr
    assert Path("shop.toml").read_text("utf-8") == WRITTEN


@pytest.mark.parametrize(
    ("old", "new", "cause"),
    [
        ("type =", "tpye =", "Did you mean type"),
        ("[rename]", "[rename", "not valid TOML"),
        ("'\\d+'", '"\\d+"', "single quotes"),
        ('["pages"]', '["nowhere"]', "no file or folder"),
        ('pages = ["pages"]', "", "pages"),
        ("required = true", 'drop = "title"', "Move drop"),
        ("[fields.price]", "[fields.prize]", "Did you mean 'price'"),
        ("[fields.size]", "[fields.title]\nrequired = true\n[fields.size]", "nothing called 'title'"),
        ("Salt Roads", "Sugar Roads", "is not on"),
        ("# The shop's books", 'kind = "spaceship"', "not a kind"),
    ],
)
def test_a_mistake_is_explained_and_nothing_is_saved(written, run, old, new, cause):
    Path("shop.toml").write_text(WRITTEN.replace(old, new), "utf-8")
    assert cause in run("build", "shop.toml", code=1).stderr
    assert not Path("shop.json").exists()
