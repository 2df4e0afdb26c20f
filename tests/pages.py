"""Small pages for tests."""

import re
from pathlib import Path

import wrapper

ROOT = Path(__file__).parent.parent
EXAMPLES = ROOT / "examples"
BOOKS = [
    ("Salt Roads", "Ann", "£8.99", "A caravan crosses a dry sea."),
    ("The Glass Orchard", "Bo Li", "£12.50", "Two sisters inherit a greenhouse, and its secret."),
    ("Winter Post", "Cy", "£6.25", "The letters of a town arrive forty years late."),
    ("Low Tide", "Dee Ann", "£15.00", "A ferry pilot maps an island that keeps moving."),
]


def page(main, title="Shop"):
    return f"""<!DOCTYPE html><html><head><meta charset="utf-8"><title>{title}</title></head><body>
<header class="top"><nav><a href="/">Home</a> <a href="/new">New titles</a> <a href="/help">Help desk</a>
<a href="/cart">Your basket</a></nav></header>
<div class="wrap"><main class="main">{main}</main></div>
<footer class="bottom"><a href="/about">About us</a> <a href="/terms">Terms of sale</a> <span>Open every day</span></footer>
</body></html>"""


def book(index):
    title, author, price, blurb = BOOKS[index]
    rows = "".join(
        f'<li class="offer"><span class="seller">Seller {title[0]}{"xyz"[row]}</span> <span class="cost">£{index + row + 1}.10</span></li>'
        for row in range(2 + index % 2)
    )
    return page(
        f"""<div class="head"><h1 class="title">{title}</h1><p class="author">{author}</p></div>
<div class="buy"><span class="price">{price}</span> <button>Add to basket</button></div>
<div class="about"><h2>About this book</h2><p class="blurb">{blurb}</p></div>
<table class="facts"><tr><th>Pages</th><td>{200 + 17 * index}</td></tr><tr><th>Language</th><td>English</td></tr></table>
<div class="sellers"><h2>Other sellers</h2><ul class="offers">{rows}</ul></div>"""
    )


def news(index):
    """Each of its rows spans three <tr>."""
    rows = "".join(
        f'<tr><td class="rank">{at + 1}.</td><td class="story"><a href="/{index}/{at}">{word} news {index}</a></td></tr>'
        f'<tr><td></td><td class="sub"><span>{10 * index + 10 + at} points</span> by <a href="/u/{at}">{word[::-1]}{index}</a></td></tr><tr></tr>'
        for at, word in enumerate(["Amber", "Birch", "Cedar", "Delta", "Ember", "Flint"])
    )
    return page(f"<table>{rows}</table>")


def book_values(index):
    return dict(zip(("title", "author", "price", "blurb"), BOOKS[index]))


def taught_books():
    return wrapper.learn([book(n) for n in range(3)], {0: book_values(0), 1: book_values(1)})


def restyled(html):
    return re.sub(r'class="([^"]+)"', lambda found: f'class="x{found[1][::-1]}9q"', html)


def learned(render, rows):
    """The result for the last row's page, from a wrapper of the others'."""
    pages = [page(render(*row) if isinstance(row, tuple) else render(row)) for row in rows]
    result = wrapper.learn(pages[:-1]).apply(pages[-1])
    assert result.status == "ok"
    return result


def taught(mains, examples, new):
    return wrapper.learn([page(main) for main in mains], dict(enumerate(examples))).apply(page(new))


def values_in(data):
    """The texts in `data`, at any depth."""
    if isinstance(data, dict):
        data = list(data.values())
    if isinstance(data, list):
        return [value for each in data for value in values_in(each)]
    return [] if data is None else [data]


def all_values(result):
    return values_in([result.fields, result.pairs, result.records])


def flagged(result):
    """The names that have a warning."""
    return {warning["field"] for warning in result.warnings}
