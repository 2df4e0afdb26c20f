"""The report, and the panel that it shares with the highlighter, in Chromium."""

import re
import shutil
import socket
from pathlib import Path

import pytest
from browser import chromium, faint_texts, highlighter, new_tab, press, settle, show_report, table, value
from pages import BOOKS, EXAMPLES, book, page, restyled
from playwright.sync_api import expect

import wrapper

FILMS = EXAMPLES / "films"
AUTHOR = '<p class="author">Dee Ann</p>'
PRICE = '<div class="buy"><span class="price">£15.00</span> <button>Add to basket</button></div>'


@pytest.fixture(scope="module")
def browser():
    with chromium() as started:
        yield started


@pytest.fixture
def tab(browser, site):
    with new_tab(browser) as opened:
        yield opened


def change_pages(old, new):
    for path in Path("pages").iterdir():
        path.write_text(path.read_text("utf-8").replace(old, new), "utf-8")


def scroll_of(frame):
    return frame.locator("html").evaluate("(html) => [html.scrollLeft, html.scrollTop]")


def test_the_report_links_marks_and_table(tab, run):
    frame = show_report(tab, run, FILMS / "samples")
    expect(value(tab, "剧情简介")).to_have_text(frame.locator(".summary").inner_text())
    frame.locator(".score").click()
    expect(tab.locator("#about")).to_contain_text("on 3 of 3 pages")
    expect(tab.locator("#values tr.selected th")).to_have_text("rating")
    value(tab, "片长").click()
    tab.locator("#others").get_by_text("135分钟").click()
    expect(frame.locator(".chosen[data-kind~=value]")).to_have_text("135分钟")
    expect(tab.locator(".list h2")).to_contain_text("2 rows")
    assert [row[0] for row in table(tab, "短评")] == ["末班车", "橘子汽水"]
    frame.locator(".date").nth(1).click()
    expect(tab.locator("#values td.selected")).to_have_text("2021-07-01")
    expect(frame.locator(".chosen")).to_have_text("2021-07-01")


def test_the_summary_filters_what_changed(tab, run):
    moved = book(3).replace(PRICE, "").replace("</main>", f"{PRICE}<form><h4>Gift wrap</h4></form></main>")
    Path("pages/2.html").write_text(restyled(moved), "utf-8")
    Path("pages/3.html").write_text(book(3).replace(AUTHOR, ""), "utf-8")
    frame = show_report(tab, run, "pages", "-w", "books.json")
    expect(tab.locator("#summary button")).to_have_text(["1 lost", "1 moved", "1 new", "0 doubtful"])
    expect(tab.locator("#page option")).to_have_text(["1. 0.html", "2. 1.html", "3. 2.html ⚠", "4. 3.html ⚠"])
    tab.get_by_text("1 moved").click()
    expect(tab.locator("#status")).to_contain_text("drifted")
    expect(tab.locator("#values th")).to_have_text(["price"])
    expect(frame.locator("[data-kind~=moved]")).to_have_text(["£15.00"])
    expect(frame.locator("[data-kind~=new]")).to_have_text(["Gift wrap"])
    assert faint_texts(tab) == []
    tab.get_by_text("1 lost").click()
    expect(value(tab, "author")).to_contain_text("It stood in div.head > p.author")
    expect(frame.locator("h1 + .chosen")).to_have_attribute("data-caption", "author")
    assert faint_texts(tab) == []


def test_side_by_side(tab, run):
    change_pages('<div class="about">', '<div class="about"><div style="height: 900px"></div>')
    change_pages("</main>", '</main><div style="height: 2000px"></div>')
    Path("pages/2.html").write_text(
        Path("pages/2.html").read_text("utf-8").replace("900px", "1500px"), "utf-8"
    )
    first, second = show_report(tab, run, "pages"), tab.frame_locator("#second")
    tab.select_option("#beside", "2")
    settle(tab)
    expect(tab.locator("#values .fields thead th")).to_have_text(["name", "0.html", "2.html"])
    expect(value(tab, "title")).to_have_text(["Salt Roads", "Winter Post"])
    expect(tab.locator("figcaption")).to_contain_text(["0.htmlok", "2.htmlok"])
    expect(second.locator("td.unequal")).to_have_text(["234"])
    expect(second.get_by_text("English")).to_have_attribute("data-kind", "value")
    assert faint_texts(tab) == []
    first.locator(".blurb").evaluate("(blurb) => blurb.scrollIntoView()")
    expect(second.locator(".blurb")).to_be_in_viewport()
    tab.locator("#summary .unequal").click()
    expect(value(tab, "Pages")).to_have_count(2)
    expect(value(tab, "Language")).to_have_count(0)


def test_the_table_is_one_tab_stop(tab, run):
    show_report(tab, run, "pages")
    tab.evaluate("addEventListener('keydown', (event) => (window.wasTaken = event.defaultPrevented))")
    focused = tab.locator(":focus")
    expect(tab.locator("#values [tabindex='0']")).to_have_count(1)
    value(tab, "title").focus()
    press(tab, "ArrowDown")
    expect(focused).to_have_text("Ann")
    press(tab, "Control+End", "ArrowUp", "Home", "ArrowRight")
    expect(focused).to_have_text("£1.10")
    expect(tab.locator("#page")).to_have_value("0")
    for key in ("Control+f", "F5", "Tab"):
        press(tab, key)
        assert tab.evaluate("wasTaken") is False
    expect(tab.locator("#values :focus")).to_have_count(0)
    press(tab, "Shift+Tab")
    expect(focused).to_have_text("£1.10")


def test_the_arrows_scroll_a_focused_page_and_else_turn_it(tab, run):
    change_pages("</main>", '<div style="width: 3000px">Wide</div></main>')
    frame = show_report(tab, run, "pages")
    press(tab, "ArrowRight")
    expect(value(tab, "title")).to_have_text("The Glass Orchard")
    frame.get_by_text("Open every day").click()
    press(tab, *["ArrowRight"] * 12)
    expect(frame.get_by_text("Open every day")).not_to_be_in_viewport()
    expect(tab.locator("#page")).to_have_value("1")
    press(tab, "n")
    expect(tab.locator("#page")).to_have_value("2")


def test_namesakes_are_told_apart_and_a_reload_keeps_the_place(tab, run):
    change_pages("</main>", '</main><div style="height: 3000px"></div>')
    for number, folder in enumerate(("old", "new")):
        Path(folder).mkdir()
        shutil.copy(f"pages/{number}.html", f"{folder}/index.html")
    frame = show_report(tab, run, "old", "new")
    expect(tab.locator("#page option")).to_have_text(["1. old/index.html", "2. new/index.html"])
    press(tab, "n")
    value(tab, "author").click()
    frame.locator("html").evaluate("(html) => html.scrollTo(0, 700)")
    while tab.evaluate("history.state.scrolls?.[0][1]") != 700:
        tab.wait_for_timeout(20)
    tab.reload()
    settle(tab)
    expect(tab.locator("#values td.selected")).to_have_text("Bo Li")
    assert scroll_of(frame) == [0, 700]


def test_a_narrow_window_shows_the_page_and_its_values(tab, run):
    def check(frame):
        expect(frame.locator("h1")).to_be_in_viewport()
        expect(value(tab, "title")).to_be_in_viewport(ratio=1)
        assert tab.evaluate("document.documentElement.scrollWidth") == 390

    tab.set_viewport_size({"width": 390, "height": 720})
    check(show_report(tab, run, "pages", "-w", "books.json"))
    with highlighter(tab, "pages", "--from", "books.json") as frame:
        check(frame)


def test_a_long_list_keeps_its_header_in_view(tab, run):
    for number, path in enumerate(Path("pages").iterdir()):
        row = '<li class="offer"><span class="seller">Shop {0}</span> <span class="cost">£{0}.20</span></li>'
        rows = "".join(row.format(100 * number + each) for each in range(80))
        path.write_text(path.read_text("utf-8").replace("</ul>", f"{rows}</ul>"), "utf-8")
    show_report(tab, run, "pages")
    tab.locator(".rows tbody tr").nth(60).locator("td").first.click()
    expect(tab.locator(".rows thead th").nth(1)).to_be_in_viewport(ratio=0.9)
    expect(tab.locator(".list h2")).to_be_in_viewport()


@pytest.mark.parametrize("remote", [False, True])
def test_style_sheets_and_images_load_only_with_remote(tab, run, web, remote):
    picture = '<svg xmlns="http://www.w3.org/2000/svg" width="70" height="50"/>'
    web.routes["/a.svg"] = 200, {"Content-Type": "image/svg+xml"}, picture
    web.routes["/a.css"] = 200, {"Content-Type": "text/css"}, "h1 { letter-spacing: 3px }"
    change_pages(
        "</head>",
        f'<link rel="stylesheet" href="{web.url}/a.css"><script src="{web.url}/a.js"></script></head>',
    )
    change_pages(
        "</main>", f'<img id="there" src="{web.url}/a.svg"><img id="gone" src="{web.url}/b.svg"></main>'
    )

    def check(frame):
        expect(frame.locator("h1")).to_have_css("letter-spacing", "3px" if remote else "normal")
        script = (
            "(image) => [image.naturalWidth === 70, getComputedStyle(image).content.includes('data:image')]"
        )
        assert frame.locator("#there").evaluate(script) == [remote, not remote]
        assert frame.locator("#gone").evaluate(script) == [False, True]
        assert set(web.paths) == ({"/a.css", "/a.svg", "/b.svg"} if remote else set())

    check(show_report(tab, run, "pages", *["--remote"] * remote))
    with highlighter(tab, "pages", *["--remote"] * remote) as frame:
        check(frame)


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

        def poke(frame):
            frame.locator(".bait").click()
            frame.get_by_text("Go", exact=True).click()
            tab.wait_for_timeout(300)
            assert tab.evaluate("window.owned") is None

        poke(show_report(tab, run, "pages"))
        with highlighter(tab, "pages") as frame:
            poke(frame)
        trap.setblocking(False)
        with pytest.raises(BlockingIOError):
            trap.accept()


def test_a_dark_page_is_shown_on_white(tab, run):
    style = "<style>.offer, .offer::before { content: ''; background: #000 }</style></head>"
    change_pages("</head>", style)
    row = show_report(tab, run, "pages").locator(".offer[data-kind]").first
    script = "(row) => [null, '::before'].map((part) => getComputedStyle(row, part).backgroundColor)"
    assert row.evaluate(script) == ["rgba(0, 0, 0, 0)"] * 2


def test_the_reasons_and_marks_for_what_is_missing_are_true(tab, run):
    wrapper.learn([book(n) for n in range(3)]).save("all.json")
    Path("pages/0.html").write_text(
        book(1).replace("<td>217</td>", "<td></td>").replace('<span class="cost">£3.10</span>', "")
    )
    frame = show_report(tab, run, "pages", "-w", "all.json")
    expect(value(tab, "Pages")).to_contain_text("No value was read under this label")
    expect(frame.locator(".offer [data-kind~=lost]")).to_have_count(1)
    expect(tab.locator("#summary button").first).to_have_text("2 lost")


def test_a_block_that_moved_within_its_parent_says_from_where(tab, run):
    Path("pages/0.html").write_text(book(3).replace(PRICE, "").replace("</main>", f"{PRICE}</main>"), "utf-8")
    show_report(tab, run, "pages", "-w", "books.json")
    expect(value(tab, "price")).to_contain_text("div.buy stood in main.main, after div.head")


def test_a_redesign_is_lost_values_and_a_next_step_and_an_old_filter_is_forgotten(tab, run):
    Path("pages/0.html").write_text(f"<body><table><tr><td>{'All new. ' * 20}</td></tr></table></body>")
    show_report(tab, run, "pages", "-w", "books.json")
    expect(tab.locator("#warnings")).to_contain_text("--update")
    tab.get_by_text("4 lost").click()
    run("diff", "pages/1.html", "pages/2.html", "-o", "report.html")
    tab.reload()
    expect(value(tab, "title")).to_have_text("The Glass Orchard")


def test_side_by_side_one_missing_row_colours_only_itself(tab, run):
    wrapper.learn([book(n) for n in range(3)]).save("all.json")
    Path("pages/0.html").write_text(re.sub(r"<li.*?</li>", "", book(1), count=1).replace("217", "5"), "utf-8")
    frame = show_report(tab, run, "pages/1.html", "pages/0.html", "-w", "all.json")
    tab.select_option("#beside", "1")
    settle(tab)
    expect(frame.locator(".unequal")).to_have_text(["217", "Seller Tx", "£2.10"])


def test_rows_that_were_not_read_are_drawn_as_doubtful(tab, run):
    def table_of(header, n):
        rows = "".join(
            f"<tr><td>{each} {n}</td><td>{n}{at}</td><td>£{at}{n}</td></tr>"
            for at, each in enumerate(["Oak", "Elm", "Ash"])
        )
        return page(
            f"<h1>Day {n}</h1><table class=t><tr><th>{'</th><th>'.join(header)}</th></tr>{rows}</table>"
        )

    wrapper.learn([table_of(["Wood", "Count", "Price"], n) for n in (1, 2, 3)]).save("all.json")
    Path("pages/0.html").write_text(table_of(["木材", "数量", "价格"], 4), "utf-8")
    frame = show_report(tab, run, "pages/0.html", "-w", "all.json")
    expect(frame.locator("[data-kind~=doubtful]").first).to_contain_text("Oak 4")
    expect(tab.locator("#summary button").first).to_have_text("0 lost")


def test_both_copies_of_a_value_are_drawn_as_it(tab, run):
    for n, path in enumerate(sorted(Path("pages").iterdir())):
        path.write_text(book(n).replace("</main>", f'<p class="narrow">{BOOKS[n][3]}</p></main>'), "utf-8")
    frame = show_report(tab, run, "pages")
    expect(frame.locator("[data-kind~=field]", has_text="A caravan")).to_have_count(2)
    expect(tab.locator(".list h2")).to_have_css("position", "static")
