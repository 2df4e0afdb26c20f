"""In Chromium: the highlighter has one state, and the report says only what `apply` did."""

import re
from pathlib import Path

import pytest
from browser import chromium, highlighter, new_tab, press, settle, show_report, table, value
from pages import EXAMPLES, book, page
from playwright.sync_api import expect
from test_browser_highlighter import name, save

import wrapper

FILMS = EXAMPLES / "films" / "samples"


@pytest.fixture(scope="module")
def browser():
    with chromium() as started:
        yield started


@pytest.fixture
def tab(browser, site):
    with new_tab(browser) as opened:
        yield opened


def names(tab):
    return tab.locator("#values .fields th > div").all_text_contents()


def rename(tab, old, new):
    value(tab, old).click()
    tab.fill("#rename", new)
    press(tab, "Enter")


def test_undo_and_redo_outlast_saving_and_a_restart(tab):
    with highlighter(tab, FILMS):
        tab.get_by_title("Accept 导演", exact=True).click()
        tab.get_by_title("Drop the suggestion 类型", exact=True).click()
        settle(tab)
        rename(tab, "导演", "director")
        save(tab)
        tab.click("#undo")
        settle(tab)
    with highlighter(tab, FILMS):
        assert names(tab) == ["导演"]
        expect(tab.locator("#status")).to_have_text("Not saved yet.")
        expect(tab.get_by_title("Accept 类型", exact=True)).to_have_count(0)
        press(tab, "Control+Shift+z")
        assert names(tab) == ["director"] == list(wrapper.load("w.json").apply(FILMS / "1.html").fields)


def test_guesses_get_no_tick_and_a_mark_ends_their_doubt(tab):
    with highlighter(tab, "pages", "--field", "title", "--field", "writer"):
        save(tab)
    with highlighter(tab, "pages") as frame:
        expect(tab.locator("#values .tick")).to_have_count(0)
        frame.locator(".author").click()
        name(tab, "writer")
        expect(tab.locator("#values .tick")).to_have_count(1)
        expect(tab.locator("#values .doubtful")).to_have_count(0)
        assert save(tab).apply(book(3)).status == "ok"


def test_a_second_tab_shows_the_present_state_before_it_can_change_it(tab, browser):
    with highlighter(tab, "pages") as frame, new_tab(browser) as other:  # it gets no word of changes
        frame.locator("h1").click()
        name(tab, "title")
        other.goto(tab.url)
        settle(other)
        rename(tab, "title", "heading")
        other.click("#undo")
        expect(other.locator("#error")).to_contain_text("changed in another tab")
        assert names(other) == ["heading"]
        with tab.expect_popup() as opened:
            tab.evaluate("element('a', {href: location.href, target: '_blank'}).click()")
        settle(opened.value)
        opened.value.click("#undo")
        expect(value(tab, "title")).to_be_visible()


def test_undo_in_the_name_box_and_going_back(tab):
    with highlighter(tab, "pages") as frame:
        frame.locator("h1").click()
        name(tab, "title")
        rename(tab, "title", "heading")
        press(tab, "Control+z")
        assert (names(tab), tab.input_value("#rename")) == (["title"], "title")
        tab.evaluate("location.hash = '#2'")
        expect(tab.locator("#page")).to_have_value("2")
        tab.evaluate("history.back()")
        expect(tab.locator("#page")).to_have_value("0")


def against(tab, run, samples, new, examples=None):
    wrapper.learn(samples, examples).save("w.json")
    Path("new.html").write_text(new, "utf-8")
    return show_report(tab, run, "new.html", "-w", "w.json")


def test_what_apply_calls_moved_is_counted_and_says_from_where(tab, run, books):
    price = re.search(r'<div class="buy">.*?</div>', book(3))[0]
    Path("new.html").write_text(book(3).replace(price, f"<section>{price}</section>"), "utf-8")
    moved = [one["field"] for one in books.apply(Path("new.html")).warnings if one["code"] == "moved"]
    show_report(tab, run, "new.html", "-w", "books.json")
    said = [one for one in moved if "new markup" not in value(tab, one).inner_text()]
    expect(tab.locator("#summary .moved")).to_have_text(f"{len(said)} moved")
    Path("new.html").write_text(book(3).replace(price, "").replace("</main>", f"{price}</main>"), "utf-8")
    show_report(tab, run, "new.html", "-w", "books.json")
    expect(tab.locator("#summary .moved")).to_have_text("1 moved")
    expect(value(tab, "price")).to_contain_text("stood in")


def test_a_deleted_line_is_not_said_to_be_there(tab, run):
    html = re.sub(r'<span class="label">导演:.*?<br>', "", (FILMS / "1.html").read_text("utf-8"))
    against(tab, run, FILMS, html.replace("</body>", "<p>导演</p></body>"))
    expect(value(tab, "导演")).to_contain_text("No value was read under this label.")


def stories(number, without=(), order=range(12)):
    def story(at):
        points = "" if ("points", at) in without else f'<span class="points">{number}{at}7 points</span>'
        who = "" if ("who", at) in without else f'<a class="who" href="/u">user{chr(97 + at)}</a>'
        return (
            f'<tr class="story"><td><a class="title" href="/{at}">Story {chr(65 + at) * 4} of the day</a></td></tr>'
            f'<tr><td class="sub">{points} {who}</td></tr><tr class="spacer"></tr>'
        )

    return page(f"<h1>News</h1><table>{''.join(map(story, order))}</table>")


def taught_stories():
    rows = [
        {"title": f"Story {c * 4} of the day", "points": f"1{at}7 points", "who": f"user{c.lower()}"}
        for at, c in enumerate("ABC")
    ]
    return [stories(1), stories(2, [("who", 5)]), stories(3)], {0: {"stories": rows}}


def test_a_lost_cell_is_marked_in_its_row_and_one_that_rows_may_lack_is_not_lost(tab, run):
    samples, examples = taught_stories()
    frame = against(tab, run, samples, stories(4, [("points", 7), ("who", 2)]), examples)
    expect(frame.locator("[data-kind~=lost]")).to_have_count(1)
    expect(frame.locator("td.sub:has([data-kind~=lost])")).to_contain_text("userh")
    tab.locator("#values td.lost").click()
    expect(tab.locator("#reasons")).to_have_text("Every row of the samples had its place.")


def test_side_by_side_a_row_is_paired_once(tab, run):
    samples, examples = taught_stories()
    wrapper.learn(samples, examples).save("w.json")
    Path("a.html").write_text(stories(4), "utf-8")
    Path("b.html").write_text(stories(4, order=range(11, -1, -1)).replace("437 ", "999 "), "utf-8")
    first = show_report(tab, run, "a.html", "b.html", "-w", "w.json")
    tab.select_option("#beside", "1")
    expect(first.locator(".chosen")).to_have_text("437 points")
    expect(tab.frame_locator("#second").locator(".chosen")).to_have_text("999 points")
    tab.get_by_role("button", name="1 differ").click()
    settle(tab)
    assert [row[1] for row in table(tab, "stories")] == ["437 points", "999 points"]


def test_a_mark_covers_just_its_value_and_tab_passes_over_the_pages_buttons(tab, run):
    def restaurant(number, food):
        return page(
            f'<h1>Place {number}</h1><p class="kind">{"€" * number} · {food}</p><button>Book</button>'
        )

    samples = [restaurant(1, "Thai"), restaurant(2, "Modern French"), restaurant(3, "Greek")]
    examples = {0: {"food": "Thai"}, 1: {"food": "Modern French"}}
    frame = against(tab, run, samples, restaurant(3, "Italian Contemporary"), examples)
    expect(frame.locator("[data-kind~=field]")).to_have_text("Italian Contemporary")
    assert frame.get_by_text("Book", exact=True).evaluate("(button) => button.tabIndex") == -1


def test_advice_shows_a_command_as_code(tab, run):
    Path("new.html").write_text(f"<body><div>{'Another page. ' * 20}</div>", "utf-8")
    show_report(tab, run, "new.html", "-w", "books.json")
    expect(tab.locator("#warnings code")).to_contain_text("wrapper learn")
    expect(tab.locator("#warnings")).not_to_contain_text("`")


def test_rows_that_were_not_read_are_not_said_to_be_absent(tab, run):
    samples, examples = taught_stories()
    changed = re.sub(r'<a class="title".*?>(.*?)</a>', r"<b>\1</b>", stories(4))
    changed = re.sub(r'<td class="sub">.*?</td>', "<td><i>no figures</i></td>", changed)
    frame = against(tab, run, samples, changed, examples)
    expect(tab.locator("#values")).not_to_contain_text("has no rows")
    expect(frame.locator("[data-kind]", has_text="Story AAAA").first).to_be_visible()


def test_a_warning_speaks_of_no_control_that_the_highlighter_lacks(tab):
    for number, (first, second) in enumerate([("Red", "Red"), ("Blue", "Green"), ("Grey", "Pink")]):
        html = page(f"<h1>Lamp {number}</h1><div><p>{first}</p></div><section><p>{second}</p></section>")
        Path(f"pages/{number}.html").write_text(html, "utf-8")
    Path("pages/3.html").unlink()
    Path("w.examples.json").write_text('{"0.html": {"colour": "Red"}}', "utf-8")
    with highlighter(tab, "pages"):
        expect(tab.locator("#warnings")).to_contain_text("mark it on another page")
        expect(tab.locator("#warnings")).not_to_contain_text("$at")
