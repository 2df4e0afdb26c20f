"""Listings that grow by a button or by scrolling: by their addresses, and in real Chromium."""

import json
from urllib.parse import parse_qsl, urlsplit

import pytest
from shops import Shop, assert_whole, ids_in

from wrapper.crawling.browser import installed_chromium

needs_browser = pytest.mark.skipif(not installed_chromium(), reason="no browser")
ALL = list(range(101, 124))


def rows_on(shop, number):
    items = list(shop.items.values())[8 * number - 8 : 8 * number]
    return "".join(shop.style.row.format(**item) for item in items)


def site(shop, after, fragment=None, inside=""):
    """`after` follows the first rows. /more?page=N gives a fragment."""

    def answer(request):
        address = urlsplit(request.path)
        if address.path == "/more":
            number = int(dict(parse_qsl(address.query))["page"])
            rows = rows_on(shop, number)
            return fragment(rows, number) if fragment else (200, {}, rows)
        if address.path == "/tents/":
            return shop.framed(
                "Tents", f'<div id="list">{shop.style.rows.format(rows_on(shop, 1) + inside)}</div>{after}'
            )
        return shop(request)

    return answer


CONTROLS = {
    "link": '<a class="button" href="/more?page={}">Load more</a>',
    "data-url": '<button data-url="/more?page={}">もっと見る</button>',
    "htmx": '<button hx-get="/more?page={}" hx-swap="outerHTML">Show more</button>',
    "htmx scroll": '<div hx-get="/more?page={}" hx-trigger="revealed"></div>',
    "data-next": '<div class="sentinel" data-next-url="/more?page={}"></div>',
}


@pytest.mark.parametrize("style", ["cards", "table"])
@pytest.mark.parametrize("control", CONTROLS.values(), ids=CONTROLS)
def test_an_address_in_the_markup_is_followed_with_no_browser(scrape, control, style):
    shop = Shop(style)
    route = site(shop, control.format(2), lambda rows, n: rows + (control.format(n + 1) if n < 3 else ""))
    assert ids_in(scrape(route, "--no-details")) == ALL


def test_the_button_may_stand_in_the_tables_last_row(scrape):
    row = '<tr><td colspan="3"><button hx-get="/more?page={}">Load more</button></td></tr>'
    route = site(
        Shop("table"), "", lambda rows, n: rows + (row.format(n + 1) if n < 3 else ""), row.format(2)
    )
    rows = scrape(route, "--no-details")
    assert ids_in(rows) == ALL and not any("%" in cell for row in rows for cell in row.values())


def test_the_items_of_fragments_are_read_whole(scrape):
    shop = Shop(count=24)
    assert_whole(scrape(site(shop, CONTROLS["data-url"].format(2))), shop)  # a script counts the pages


def test_a_fragment_may_come_in_json(scrape):
    def fragment(rows, number):
        reply = {"html": rows, "next": f"/more?page={number + 1}" if number < 3 else None}
        return 200, {"Content-Type": "application/json"}, json.dumps(reply)

    assert ids_in(scrape(site(Shop(), CONTROLS["data-url"].format(2), fragment), "--no-details")) == ALL


@pytest.mark.parametrize(
    "reply",
    [
        (500, {}, ""),
        '{"items": [{"id": 1}, {"id": 2}]}',
        '<p class="other">Rows in other markup</p>' * 8,
        '<p><a href="/item/109">One row</a></p>',
    ],
)
def test_more_rows_that_cannot_be_read_are_a_gap(scrape, reply):
    scrape(site(Shop(), CONTROLS["htmx"].format(2), lambda *_: reply), "--no-details", code=1)
    assert "Page 2 of the listing" in scrape.said


LOAD = """let page = 1, busy = false; const rows = () => list.firstElementChild;
async function load() {
  if (busy) return; busy = true;
  const reply = await fetch('/more?page=' + ++page), html = reply.ok ? await reply.text() : '';
  if (html) { PUT } else if (reply.ok) { DONE }
  busy = false; }"""
APPEND, REPLACE = "rows().insertAdjacentHTML('beforeend', html)", "rows().innerHTML = html"
BUTTON = '<button id="more" type="button" onclick="load()">Load more</button>'
NEXT = '<a rel="next" href="/more?page=3">Next</a>'
TALL = "<style>#list > * > * {height: 300px}</style>"
ON_SCROLL = "onscroll = () => scrollY + innerHeight > document.body.scrollHeight - 200 && load();"


def script(put, done="", more=""):
    return f"<script>{LOAD.replace('PUT', put).replace('DONE', done)}{more}</script>"


SCRIPTED = {
    "button": BUTTON + script(APPEND, "more.remove()"),
    "button that stays": BUTTON + script(APPEND),
    "next that replaces": BUTTON.replace("Load more", "Next") + script(REPLACE, "more.disabled = true"),
    "scroll": TALL + script(APPEND, "onscroll = null", ON_SCROLL),
    "scroll, then a button": TALL
    + script(f"{APPEND}; onscroll = null; more.hidden = false", "more.remove()", ON_SCROLL)
    + BUTTON.replace("<button", "<button hidden"),
    "scroll, then a link": TALL
    + script(f"{APPEND}; onscroll = null; list.insertAdjacentHTML('afterend', `{NEXT}`)", "", ON_SCROLL),
    "scroll that removes": TALL
    + script(
        f"{APPEND}; while (rows().children.length > 10) rows().firstElementChild.remove()", "", ON_SCROLL
    ),
}


@needs_browser
@pytest.mark.parametrize("after", SCRIPTED.values(), ids=SCRIPTED)
def test_the_browser_presses_or_scrolls_until_the_list_ends(scrape, after):
    assert ids_in(scrape(site(Shop(), after), "--no-details", "--render")) == ALL


def test_without_the_browser_a_button_is_a_gap_with_advice(scrape):
    scrape(site(Shop(), SCRIPTED["button"]), "--no-details", code=1)
    assert "--render presses it" in scrape.said


@needs_browser
def test_a_failed_load_and_the_limit_are_gaps(scrape, web):
    route = site(Shop(), SCRIPTED["button"])
    assert len(scrape(route, "--no-details", "--render", "--max-pages", 1, code=1)) == 16
    assert "the limit of 1 presses" in scrape.said
    web.routes["/more?page=3"] = (500, {}, "")
    assert len(scrape(route, "--no-details", "--render", code=1)) == 16
    assert "it did not get" in scrape.said


@needs_browser
def test_no_form_is_sent_and_no_other_button_is_pressed(scrape, web):
    buy = """<button type="button" onclick="fetch('/buy')">Buy all</button>"""
    form = '<form method="post" action="/sent" onsubmit="fetch(\'/sent\')"><button>Load more</button></form>'
    assert len(scrape(site(Shop(), buy + form), "--no-details", "--render", code=1)) == 8
    assert not {"/buy", "/sent"} & set(web.paths)
