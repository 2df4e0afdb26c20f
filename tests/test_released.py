"""What users stored with a released version still opens, and means the same."""

import json
import shutil
from pathlib import Path

import pytest
from pages import EXAMPLES, all_values, book, values_in

import wrapper
from wrapper.highlight.session import Act, Session

RELEASED = Path(__file__).parent / "released"
FIRST, SECOND, THIRD = RELEASES = "bc4bfb6", "82cff37", "67e11d9"
WRAPPERS = [(path.parts[-3], path.stem) for path in sorted(RELEASED.glob("*/wrappers/*.json"))]
DECISIONS = [(path.parent.name, path.stem) for path in sorted(RELEASED.glob("*/*.toml"))]


@pytest.fixture
def release():
    return FIRST


@pytest.fixture(autouse=True)
def stored(release, tmp_path, monkeypatch):
    for earlier in RELEASES[: RELEASES.index(release)]:
        shutil.copytree(RELEASED / earlier / "pages", tmp_path / "stored" / "pages", dirs_exist_ok=True)
    monkeypatch.chdir(shutil.copytree(RELEASED / release, tmp_path / "stored", dirs_exist_ok=True))


@pytest.fixture
def proxy(web, monkeypatch):
    """The test's own server answers for the stored hosts."""
    monkeypatch.setenv("http_proxy", web.url)
    monkeypatch.setenv("no_proxy", "")
    monkeypatch.delenv("NO_PROXY", raising=False)
    return web


def lines(path):
    return [json.loads(line) for line in Path(path).read_text("utf-8").splitlines()]


def without_wording(result):
    return result | {"warnings": [(each["code"], each["field"]) for each in result["warnings"]]}


@pytest.mark.parametrize("saved_again", [False, True])
@pytest.mark.parametrize(("release", "name"), WRAPPERS)
def test_a_wrapper_reads_as_it_did(name, saved_again):
    if saved_again:
        wrapper.load(f"wrappers/{name}.json").save(f"wrappers/{name}.json")
    loaded = wrapper.load(f"wrappers/{name}.json")
    for before in lines(f"results/{name}.jsonl"):
        if {warning["code"] for warning in before["warnings"]} == {"unsure"}:
            before["status"] = "ok"  # the doubt of a guess is the field's, and no longer the page's
        assert without_wording(loaded.apply(Path(before["source"])).to_dict()) == without_wording(before)


@pytest.mark.parametrize(("release", "name"), WRAPPERS)
def test_a_wrapper_can_be_updated(name):
    pages = Path("pages", name.split("-")[0])
    updated = wrapper.load(f"wrappers/{name}.json").update(pages / "samples")
    before = lines(f"results/{name}.jsonl")[0]
    after = updated.apply(Path(before["source"]))
    assert (after.fields, after.records) == (before["fields"], before["records"])
    assert after.pairs.items() >= before["pairs"].items()


@pytest.mark.parametrize(("release", "name"), DECISIONS)
def test_a_decisions_file_builds_with_all_its_decisions(name):
    before = lines(f"results/{name}.jsonl")[0]
    after = wrapper.build(f"{name}.toml").apply(Path(before["source"]))
    if not name.startswith("films"):  # untaught, so it has the columns that are learned today
        assert (after.fields, after.records) == (before["fields"], before["records"])
    assert set(all_values(after)) >= set(values_in([before["fields"], before["records"]]))
    assert after.pairs.keys() - {"剧情简介"} == before["pairs"].keys()
    before["pairs"].pop("Colour", None)  # one slash no longer splits
    assert after.pairs.items() >= before["pairs"].items()


@pytest.mark.parametrize("release", [SECOND])
def test_a_decisions_file_may_call_columns_by_their_former_names(run):
    result = wrapper.build("films-renamed.toml").apply(Path("pages/films/samples/1.html"))
    assert result.fields["rating"] == 8.4 and "reader" in result.records["短评"][0]
    assert not any("posters" in str(value) or "人评价" in str(value) for value in result.fields.values())
    Path("more.toml").write_text(
        Path("films-renamed.toml").read_text("utf-8").replace("votes", "text_2"), "utf-8"
    )
    assert "There is no 'text_2' to drop" in run("build", "more.toml", "-o", "more.json").output


def test_a_stopped_run_goes_on(run):
    done = lines("stopped.jsonl.partial")[1:]
    Path("pages/books/samples/0.html").write_text("It is not read again.")
    run("apply", "wrappers/books-edited.json", "pages/books/samples", "-o", "stopped.jsonl", "--resume")
    *kept, last = lines("stopped.jsonl")
    assert (kept, last["fields"]["name"]) == (done, "Winter Post")


@pytest.mark.parametrize("release", [SECOND])
def test_a_stopped_run_with_stamps_goes_on(run):
    partial = Path("stopped.jsonl.partial")
    partial.write_bytes(partial.read_bytes().replace(b"Salt Roads", b"Not re-read"))
    run("apply", "wrappers/books-edited.json", "books.zip", "-o", "stopped.jsonl", "--resume")
    names = [each["fields"]["name"] for each in lines("stopped.jsonl")]
    assert names == ["Not re-read", "The Glass Orchard", "Winter Post"]


def test_a_crawl_is_read_and_goes_on(proxy):
    host = "http://books.example.test"
    books = wrapper.load("wrappers/books-taught.json")
    titles = [result.fields["title"] for result in books.apply_many(Path("crawl"))]
    assert titles == [None, "Salt Roads", "The Glass Orchard"]
    proxy.routes |= {f"{host}/book/{n}": book(n) for n in range(4)}
    kept = [page.url for page in wrapper.crawl(None, "crawl", max_pages=50)]
    assert kept == [f"{host}/", *(f"{host}/book/{n}" for n in range(4))]
    assert f"{host}/book/0" not in proxy.paths


@pytest.mark.parametrize("release", [THIRD])
def test_a_scrape_gives_the_same_table_with_its_edits(proxy, run):
    start = "http://shop.example.test/tents/"
    proxy.routes |= {start + page.name: page.read_bytes() for page in EXAMPLES.glob("tents/*.html")}
    proxy.routes[start] = proxy.routes[f"{start}index.html"]
    before = Path("tents.csv").read_bytes()
    Path("tents.csv").unlink()
    run("scrape", start, "-o", "tents.csv")
    assert Path("tents.csv").read_bytes() == before


def test_unsaved_marks_teach_what_they_did():
    Session(Path("pages/films/samples"), Path("marked.json")).act(Act("save", 0))
    result = wrapper.load("marked.json").apply(Path("pages/films/new/4.html"))
    assert result.fields == {"name": "纸飞机环球记", "directors": ["赵六"]}
    assert result.records["reviews"][0]["author"] == "云朵收集者"


@pytest.mark.parametrize("release", [SECOND])
def test_accepted_suggestions_teach_what_they_did():
    Session(Path("pages/films/samples"), Path("marked.json")).act(Act("save", 0))
    result = wrapper.load("marked.json").apply(Path("pages/films/new/4.html"))
    assert result.fields == {"title": "纸飞机环球记", "导演": ["赵六"]}
    assert result.records["短评"][0]["author"] == "云朵收集者"
