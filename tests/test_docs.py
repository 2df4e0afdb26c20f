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
    monkeypatch.setattr("webbrowser.open", lambda address: None)
    monkeypatch.setattr("werkzeug.serving.BaseWSGIServer.serve_forever", lambda server: server.server_close())
    shutil.copytree(EXAMPLES, tmp_path / "examples")
    monkeypatch.chdir(tmp_path)
    text = page.read_text("utf-8").replace("https://films.example.test", web.url)
    names = {}
    for language, code in BLOCK.findall(text.replace("wrapper crawl ", "wrapper crawl --delay 0 ")):
        if language == "python":
            exec(code, names)
        if language == "toml":  # its first line names the file
            (tmp_path / code.split()[1]).write_text(code, "utf-8")
        for line in re.findall(r"(?m)^wrapper (.*?)(?: && .*)?$", code if language == "sh" else ""):
            run(*shlex.split(line, comments=True))


@pytest.mark.parametrize("page", PAGES, ids=lambda page: page.name)
def test_links_lead_somewhere(page):
    targets = re.findall(r"\]\(([\w./-]+\.(?:md|png))", page.read_text("utf-8"))
    assert [target for target in targets if not (page.parent / target).exists()] == []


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
