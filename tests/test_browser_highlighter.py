"""The highlighter, in Chromium. test_highlighter.py has the cases that need no browser."""

import json
from pathlib import Path

import pytest
from browser import chromium, faint_texts, highlighter, new_tab, press, settle, table, value
from pages import EXAMPLES, book, news
from playwright.sync_api import expect

import wrapper

FILMS = EXAMPLES / "films"


@pytest.fixture(scope="module")
def browser():
    with chromium() as started:
        yield started


@pytest.fixture
def tab(browser, site):
    with new_tab(browser) as opened:
        yield opened


def name(tab, text, key="Enter"):
    settle(tab)
    tab.fill("#name", text)
    press(tab, key)


def click(tab, title):
    tab.get_by_title(title, exact=True).click()
    settle(tab)


def ends_of(tab, block, words):
    """Where these words start and end in the window."""
    script = """(block, words) => {
        const texts = document.createTreeWalker(block, NodeFilter.SHOW_TEXT), range = new Range();
        while (texts.nextNode() && !texts.currentNode.data.includes(words));
        const node = texts.currentNode, start = node.data.indexOf(words);
        range.setStart(node, start); range.setEnd(node, start + words.length);
        const box = range.getBoundingClientRect();
        return [box.left + 1, box.right - 1, box.top + box.height / 2];
    }"""
    frame = tab.locator("#first").bounding_box()
    *xs, y = block.evaluate(script, words)
    return [(frame["x"] + x, frame["y"] + y) for x in xs]


def drag_over(tab, block, words):
    """Playwright's own dragging waits for a timer in each frame, which a sandboxed one never runs."""
    start, end = ends_of(tab, block, words)
    protocol = tab.context.new_cdp_session(tab)
    for kind, (x, y) in (("mousePressed", start), ("mouseMoved", end), ("mouseReleased", end)):
        event = {"type": kind, "x": x, "y": y, "button": "left", "buttons": 1, "clickCount": 1}
        protocol.send("Input.dispatchMouseEvent", event)


def save(tab):
    tab.keyboard.press("Control+s")
    expect(tab.locator("#status")).to_contain_text("Saved", timeout=60_000)
    return wrapper.load("w.json")


def test_six_fields_on_two_pages(tab, run):
    with highlighter(tab, FILMS / "samples") as frame:
        for genre in ("剧情", "科幻"):
            for selector, field in (
                (".name", "title"),
                (".score", "score"),
                (".poster", "poster"),
                (".summary", "summary"),
                (f"a:text-is('{genre}')", "genres"),
            ):
                frame.locator(selector).click()
                name(tab, field)
            tab.mouse.click(*ends_of(tab, frame.locator("#info"), "英语")[0])
            name(tab, "languages")
            expect(tab.locator("#others")).to_contain_text("粤语")
            if genre == "剧情":
                press(tab, "n")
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
        for title in ("Accept Pages", "Accept title", "Drop the suggestion price"):
            click(tab, title)
        value(tab, "Pages").click()
        click(tab, "Drop Pages")
        expect(tab.get_by_title("Accept Pages")).to_be_visible()
        press(tab, "Control+z")
    with highlighter(tab, "pages"):
        expect(tab.get_by_title("Accept price")).to_have_count(0)
        tab.get_by_text("Dropped suggestions").click()
        click(tab, "Bring back price")
        expect(tab.get_by_title("Accept price")).to_be_visible()
        result = save(tab).apply(book(3))
    assert result.fields == {"costs": ["£4.10", "£5.10", "£6.10"], "book": "Low Tide", "Pages": "251"}
    assert [row["who"] for row in result.records["offers"]] == ["Seller Lx", "Seller Ly", "Seller Lz"]


def test_rows_that_span_siblings_are_marked_and_corrected(tab):
    for number in range(4):
        Path(f"pages/{number}.html").write_text(news(number), "utf-8")
    with highlighter(tab, "pages") as frame:
        for row, key in enumerate(("Enter", "Shift+Enter")):
            frame.locator(".story a").nth(row).click()
            name(tab, "items.title", key)
        for selector in (".sub a", ".sub span"):
            frame.locator(selector).first.click()
            name(tab, "items.points")
        expect(tab.locator(".list h2")).to_have_text("items6 rows")
        assert table(tab, "items")[:2] == [["✓Amber news 0", "✓10 points"], ["✓Birch news 0", "11 points"]]
        tab.locator(".rows td").nth(3).click()
        click(tab, "items.points is absent in this row")
        expect(tab.locator(".rows td.differs")).to_contain_text("You marked it as absent")
        assert faint_texts(tab) == []
        tab.get_by_text("Unmark").click()
        expect(tab.locator(".rows td").nth(3)).to_have_text("11 points")


def test_the_keyboard_goes_on_from_the_last_pick_and_reaches_bare_text(tab):
    with highlighter(tab, FILMS / "samples") as frame:
        frame.get_by_text("制片国家/地区").click()
        settle(tab)
        press(tab, "Escape", "ArrowDown")
        expect(frame.locator(".pointed")).to_have_text("中国大陆")
        press(tab, "Enter")
        name(tab, "country")
        press(tab, "ArrowDown", "ArrowDown", "Enter")
        name(tab, "languages")
        press(tab, "ArrowRight")
        expect(tab.locator("#page")).to_have_value("0")
        assert save(tab).apply(FILMS / "new/4.html").fields["languages"] == ["日语", "法语"]
        expect(value(tab, "country")).to_have_text("✓中国大陆")


def test_a_dragged_selection_a_list_of_one_and_an_absent_value(tab):
    with highlighter(tab, FILMS / "samples") as frame:
        drag_over(tab, frame.locator(".year"), "2019")
        expect(tab.locator("#choices label").first).to_have_text("Selection: 2019")
        name(tab, "year")
        frame.get_by_text("张三").click()
        tab.get_by_label("A list").check()
        name(tab, "directors")
        tab.mouse.click(*ends_of(tab, frame.locator("#info"), "北方灯塔")[0])
        name(tab, "aka")
        tab.locator("#doubtful").click()
        settle(tab)
        expect(value(tab, "directors").locator(".item")).to_have_text(["李四", "孙七"])
        expect(value(tab, "aka")).to_contain_text("Nothing was found here")
        click(tab, "aka is absent on this page")
        expect(value(tab, "aka")).to_have_text("✓absent")
        tab.reload()
        settle(tab)
        expect(tab.locator("#values td.selected")).to_have_text("✓absent")
        assert save(tab).apply(FILMS / "samples/3.html").fields["year"] == "2016"
    assert json.loads(Path("w.examples.json").read_bytes())["2.html"] == {"aka": None}


def test_no_typed_name_is_lost(tab):
    Path("pages/1.html").write_text(book(1).replace('<p class="author">Bo Li</p>', ""), "utf-8")
    with highlighter(tab, "pages") as frame:
        tab.get_by_label("Name for the suggestion price").fill("cost")
        tab.get_by_title("Accept author", exact=True).dblclick()
        settle(tab)
        expect(tab.locator("#error")).to_be_hidden()
        expect(tab.locator("#values th > div")).to_have_count(1)
        tab.get_by_label("Name for the suggestion price").press("Enter")
        settle(tab)
        press(tab, "Tab", "n")
        value(tab, "author").click()
        tab.fill("#rename", "writer")
        tab.click("#absent")
        expect(value(tab, "writer")).to_have_text("✓absent", timeout=60_000)
        tab.fill("#rename", "by")
        assert list(save(tab).apply(book(3)).fields) == ["by", "cost"]
        frame.locator("h1").click()
        settle(tab)
        tab.fill("#name", "heading")
        tab.keyboard.press("Control+s")
        expect(value(tab, "heading")).to_be_visible(timeout=60_000)
        expect(tab.locator("#status")).to_contain_text("Saved", timeout=60_000)
    assert wrapper.load("w.json").apply(book(3)).fields == {
        "by": "Dee Ann",
        "cost": "£15.00",
        "heading": "Low Tide",
    }


def test_a_field_replaces_a_list_only_if_the_user_agrees(tab):
    with highlighter(tab, "pages") as frame:
        frame.locator(".seller").first.click()
        name(tab, "offers.who")
        frame.locator("h1").click()
        settle(tab)
        tab.fill("#name", "offers")
        for answer, lists in (("Keep it", 1), ("Replace it", 0)):
            tab.locator("#name").press("Enter")
            tab.get_by_text(answer, exact=True).click()
            settle(tab)
            expect(tab.locator(".list")).to_have_count(lists)
        expect(value(tab, "offers")).to_have_text("✓Salt Roads")


def test_a_suggestion_that_was_accepted_with_enter_is_undone_by_the_keys(tab):
    with highlighter(tab, "pages"):
        tab.get_by_label("Name for the suggestion title").press("Enter")
        expect(value(tab, "title")).to_be_visible()
        press(tab, "Control+z")
        expect(value(tab, "title")).to_have_count(0)
