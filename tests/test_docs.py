import re
import shlex
import shutil

import pytest
from pages import EXAMPLES, ROOT
from reference import reference
from server import linking

from wrapper.values.convert import convert

PAGES = [ROOT / "README.md", *sorted((ROOT / "docs").glob("*.md"))]
BLOCK = re.compile(r"(?s)```(sh|python|toml)\n(.*?)```")


def test_the_command_reference_is_current():
    assert (ROOT / "docs/commands.md").read_text("utf-8") == reference()


@pytest.mark.parametrize(
    "page", [page for page in PAGES if BLOCK.search(page.read_text("utf-8"))], ids=lambda page: page.name
)
def test_the_examples_run(page, run, web, tmp_path, monkeypatch):
    films = {f"/film/{each.stem}": each.read_bytes() for each in EXAMPLES.glob("films/*/[1-4].html")}
    web.routes |= films | {"/": linking(*films)}
    web.routes |= {f"/tents/{each.name}": each.read_bytes() for each in EXAMPLES.glob("tents/*.html")}
    web.routes["/tents/"] = web.routes["/tents/index.html"]
    monkeypatch.setattr("webbrowser.open", lambda address: None)
    monkeypatch.setattr("werkzeug.serving.BaseWSGIServer.serve_forever", lambda server: server.server_close())
    shutil.copytree(EXAMPLES, tmp_path / "examples")
    monkeypatch.chdir(tmp_path)
    text = re.sub(r"https://(films|shop)\.example\.test", web.url, page.read_text("utf-8"))
    names = {}
    for language, code in BLOCK.findall(re.sub(r"(?m)^wrapper (crawl|scrape) ", r"\g<0>--delay 0 ", text)):
        if language == "python":
            exec(code, names)
        if language == "toml":  # its first line names the file
            (tmp_path / code.split()[1]).write_text(code, "utf-8")
        for line in re.findall(r"(?m)^wrapper (.*?)(?: && .*)?$", code if language == "sh" else ""):
            run(*shlex.split(line, comments=True))


@pytest.mark.parametrize("page", PAGES, ids=lambda page: page.name)
def test_links_lead_somewhere(page):
    for name, anchor in re.findall(r"\]\(([\w./-]*)(?:#([\w-]+))?\)", page.read_text("utf-8")):
        target = page.parent / name if name else page
        assert target.exists()
        if anchor:
            headings = re.findall(r"(?m)^#+ (.*)", target.read_text("utf-8"))
            assert anchor in [re.sub(r"[^\w -]", "", each).lower().replace(" ", "-") for each in headings]


def test_the_tables_of_types_are_true():
    tables = re.findall(
        r"\| Text \| (\w+) \|\n.*\n((?:\|.*\n)+)", (ROOT / "docs/types.md").read_text("utf-8")
    )
    assert len(tables) == 5
    for kind, table in tables:
        for texts, shown in re.findall(r"\| (.*) \| (.*) \|", table):
            for text in re.findall("`(.*?)`", texts):
                try:
                    value = convert(text, kind.lower().replace("amount", "price"))
                except ValueError:
                    value = None
                assert str(value["amount"] if isinstance(value, dict) else value) == shown, text
