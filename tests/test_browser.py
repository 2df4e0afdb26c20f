"""The report and the highlighter, in Chromium."""

import json
import os
import re
import shutil
import socket
import subprocess
import sys
from contextlib import contextmanager
from pathlib import Path

import pytest
from pages import EXAMPLES, book, restyled
from playwright.sync_api import expect, sync_playwright

import wrapper

CHROMIUM = next(
    filter(
        None, map(shutil.which, [os.environ.get("CHROMIUM", "chromium"), "chromium-browser", "google-chrome"])
    ),
    None,
)
FILMS = EXAMPLES / "films"
pytestmark = pytest.mark.skipif(
    not CHROMIUM, reason="no browser: install Chromium, or set CHROMIUM to its path"
)


@pytest.fixture(scope="module")
def browser():
    with sync_playwright() as playwright:
        yield playwright.chromium.launch(executable_path=CHROMIUM)


@pytest.fixture
def tab(browser, site):
    tab = browser.new_page(viewport={"width": 1300, "height": 900})
    faults = []
    tab.on("pageerror", faults.append)
    yield tab
    tab.close()
    assert faults == []


@contextmanager
def highlighter(tab, pages):
    command = [sys.executable, "-m", "wrapper", "highlight", pages, "-o", "w.json", "--no-browser"]
    with subprocess.Popen(command, stderr=subprocess.PIPE, text=True) as process:
        try:
            tab.goto(next(found[0] for line in process.stderr if (found := re.search(r"http://\S+", line))))
            settle(tab)
            yield tab.frame_locator("#first")
        finally:
            process.kill()


def settle(tab):
    expect(tab.locator("body")).to_have_attribute("aria-busy", "false", timeout=60_000)


def name(tab, text, key="Enter"):
    settle(tab)
    tab.fill("#name", text)
    tab.keyboard.press(key)
    settle(tab)


def click_words(tab, frame, selector, words):
    script = """(block, words) => {
        const node = [...block.childNodes].find((each) => each.data?.includes(words)), range = new Range();
        range.setStart(node, node.data.indexOf(words)); range.setEnd(node, node.data.indexOf(words) + words.length);
        const box = range.getBoundingClientRect(), outer = block.getBoundingClientRect();
        return {x: box.x - outer.x + 4, y: box.y - outer.y + 6};
    }"""
    frame.locator(selector).click(position=frame.locator(selector).evaluate(script, words))


def save(tab):
    tab.keyboard.press("Control+s")
    expect(tab.locator("#status")).to_contain_text("Saved", timeout=60_000)
    return wrapper.load("w.json")


def test_six_fields_on_two_pages(tab, run):
    with highlighter(tab, FILMS / "samples") as frame:
        for genre, language in (("剧情", "英语"), ("科幻", "英语")):
            for selector, field in (
                (".name", "title"),
                (".score", "score"),
                (".poster", "poster"),
                (".summary", "summary"),
                (f"a:text-is('{genre}')", "genres"),
            ):
                frame.locator(selector).click()
                name(tab, field)
            if frame.locator(f"#info > [data-marks]:has-text('{language}')").count():
                frame.locator(f"#info > [data-marks]:has-text('{language}')").click()
            else:
                click_words(tab, frame, "#info", language)
            name(tab, "languages")
            expect(tab.locator("#values")).to_contain_text("外婆的菜单")
            tab.keyboard.press("ArrowRight")
            settle(tab)
        expect(tab.locator("#doubtful")).to_contain_text("3.html")
        fields = save(tab).apply(FILMS / "new/4.html").fields
    assert fields.pop("summary").startswith("一架从教室")
    assert fields == {
        "title": "纸飞机环球记",
        "score": "8.0",
        "poster": "https://films.example.test/posters/4.jpg",
        "genres": ["动画", "冒险"],
        "languages": ["日语", "法语"],
    }
    run("learn", FILMS / "samples", "--examples", "w.examples.json", "--name", "w", "-o", "again.json")
    assert Path("again.json").read_bytes() == Path("w.json").read_bytes()


def test_rows_suggestions_undo_and_a_restart(tab):
    with highlighter(tab, "pages") as frame:
        for row in range(2):
            frame.locator(".cost").nth(row).click()
            name(tab, "costs", "Shift+Enter")
            frame.locator(".seller").nth(row).click()
            name(tab, "offers.who")
        tab.get_by_label("Name for the suggestion title").fill("book")
        for title in ("Accept title", "Accept Pages", "Drop the suggestion price", "Drop Pages"):
            tab.get_by_title(title, exact=True).click()
            settle(tab)
        tab.keyboard.press("Control+z")
        settle(tab)
    with highlighter(tab, "pages"):
        expect(tab.get_by_title("Accept price")).to_have_count(0)
        result = save(tab).apply(book(3))
    assert result.fields == {"costs": ["£4.10", "£5.10", "£6.10"], "book": "Low Tide", "Pages": "251"}
    assert [row["who"] for row in result.records["offers"]] == ["Seller Lx", "Seller Ly", "Seller Lz"]


def test_the_keyboard_a_selection_and_an_absent_value(tab):
    Path("pages/1.html").write_text(book(1).replace('<p class="author">Bo Li</p>', ""), "utf-8")
    with highlighter(tab, "pages") as frame:
        for key in ["ArrowDown"] * 6 + ["Enter"]:
            tab.keyboard.press(key)
        name(tab, "author")
        frame.locator("h1").dblclick(position={"x": 12, "y": 20})
        name(tab, "first word")
        tab.keyboard.press("ArrowRight")
        settle(tab)
        tab.get_by_title("author is absent").click()
        settle(tab)
        assert save(tab).apply(book(3)).fields == {"author": "Dee Ann", "first word": "Low"}
    assert json.loads(Path("w.examples.json").read_bytes())["1.html"] == {"author": None}


def test_the_report_links_marks_and_table(tab, run):
    run("diff", FILMS / "samples", "-o", "report.html")
    tab.goto(Path("report.html").absolute().as_uri())
    frame = tab.frame_locator("#first")
    frame.locator(".score").click()
    expect(tab.locator("#about")).to_contain_text("score: on 3 of 3 pages")
    expect(tab.locator("tr.selected th")).to_have_text("score")
    tab.get_by_title("135分钟").click()
    expect(frame.locator(".chosen[data-kind~=value]")).to_have_text("135分钟")
    tab.select_option("#beside", "2")
    expect(tab.frame_locator("#second").locator(".chosen[data-kind~=value]")).to_have_text("96分钟")


def test_the_report_against_a_wrapper(tab, run):
    Path("changed.html").write_text(
        restyled(
            book(3)
            .replace('<p class="author">Dee Ann</p>', "")
            .replace("</main>", "<form><h4>Gift wrap</h4></form></main>")
        ),
        "utf-8",
    )
    run("diff", "changed.html", "-w", "books.json", "-o", "report.html")
    tab.goto(Path("report.html").absolute().as_uri())
    expect(tab.locator("#status")).to_contain_text("drifted")
    expect(tab.locator("tr:has(td.missing) th")).to_have_text("author")
    expect(tab.locator("td.new")).to_have_text("Gift wrap")
    expect(tab.frame_locator("#first").locator("h1")).to_have_attribute("data-kind", "moved field")


def test_a_hostile_sample_runs_nothing_and_requests_nothing(tab, run):
    with socket.create_server(("127.0.0.1", 0)) as trap:
        bait = f"http://127.0.0.1:{trap.getsockname()[1]}/x"
        attack = f"""<script>top.owned = 1</script><img src="{bait}" srcset="{bait} 2x" onerror="top.owned = 1">
        <link rel="stylesheet" href="{bait}"><link rel="preconnect" href="{bait}"><meta http-equiv="refresh" content="0;url={bait}">
        <style>@import "{bait}"; h1 {{ background: \\75rl({bait}) }}</style><iframe src="{bait}"></iframe><video poster="{bait}"></video>
        <svg onload="top.owned = 1"><image href="{bait}"/></svg><form action="{bait}"><button>Go</button></form>
        <a class="bait" href="javascript:top.owned = 1" onclick="top.owned = 1" style="background: url({bait})">Click</a></main>"""
        for index in range(4):
            title = f"&lt;/script&gt;&lt;img src=x onerror=top.owned=1&gt;{index}</h1>"
            Path(f"pages/{index}.html").write_text(
                book(index).replace("</main>", attack).replace("</h1>", title), "utf-8"
            )
        run("diff", "pages", "-o", "report.html")

        def poke(frame):
            frame.locator(".bait").click()
            frame.get_by_text("Go", exact=True).click()
            tab.wait_for_timeout(300)
            assert tab.evaluate("window.owned") is None

        tab.goto(Path("report.html").absolute().as_uri())
        poke(tab.frame_locator("#first"))
        with highlighter(tab, "pages") as frame:
            poke(frame)
        trap.setblocking(False)
        with pytest.raises(BlockingIOError):
            trap.accept()


def test_a_dark_page_is_shown_on_white(tab, run):
    style = "<style>.offer, .offer::before { content: ''; background: #000 }</style></head>"
    for path in Path("pages").iterdir():
        path.write_text(path.read_text("utf-8").replace("</head>", style), "utf-8")
    run("diff", "pages", "-o", "report.html")
    tab.goto(Path("report.html").resolve().as_uri())
    row = tab.frame_locator("#first").locator(".offer[data-kind]").first
    script = "(row) => [null, '::before'].map((part) => getComputedStyle(row, part).backgroundColor)"
    assert row.evaluate(script) == ["rgba(0, 0, 0, 0)"] * 2
