"""Rows for the model of the next page, from labelled pages and from made-up pagers.

The real pages are few, and mostly English. The made-up ones show other languages, last pages, and what only
looks like a pager.
"""

import random
from collections.abc import Sequence
from urllib.parse import unquote

from corpus import Site
from fit import Lesson, Recipe, lesson_of

from wrapper import Page
from wrapper.page.parse import parse
from wrapper.structure.pager import pager_features

RECIPES = {
    "pager": Recipe(
        200,
        0.07,
        12,
        5,
        """rel_next says_next says_older says_arrow named_next inside_pager follows_current is_least_later
    has_parameter same_start""".split(),
        """says_previous says_end says_other_thing named_previous named_end named_other_thing named_disabled
    inside_other_thing current_is_last rival_rel_next rival_says_next rival_follows_current words_lost
    words_gained""".split(),
    )
}
MADE_PAGES, MADE = 60, 0.25  # for each real site, and their weight
RIGHT = 3  # the weight of the right address, since a page has one
ADDRESSES = """?page={n} ?p={n}&sort=new page/{n}/ index_{n}.html ?start={offset} ?page={zero} {n}/
?after={token} ?q=a1&pageNo={n} list-7-{n}.html ?s={n}""".split()
# The words for the previous page, the next, and the last.
WORDS = """Previous,Next,Last|« Prev,Next »,»»|‹,›,»|«,»,|上一页,下一页,末页|前へ,次へ,|&lt;,&gt;,&gt;&gt;
Newer entries,Older entries,|Zurück,Weiter,Letzte|Tagasi,Edasi,|,,|,,|←,→,|,Load more,""".replace(
    "\n", "|"
).split("|")
DECOYS = """<div class="carousel"><a class="prev" href="/a">‹</a><a class="next" href="?slide=2">›</a></div>
<a href="/thread/N">Next thread »</a>
<p><a rel="next" href="/stories/blue-harbour">Next post</a></p>
<p>下一篇：<a href="/news/N.html">下一篇</a></p>
<table class="calendar"><tr><td><a href="?month=2020-06">»</a></td></tr><tr>DAYS</tr></table>
<table><caption><a href="/2020/04/">«</a> May <a href="/2020/06/">»</a></caption><tr>DAYS</tr></table>
<p>Show <b>10</b> <a href="?size=20">20</a> <a href="?size=50">50</a></p>
<p><a href="/t/N">Topic</a> <a href="/t/N?page=1">1</a> <a href="/t/N?page=2">2</a></p>
<a href="/item/N">Read more »</a>
<a href="/brands/next">Next Generation</a>
<a href="/news/">More</a>""".splitlines()


def lessons_of(site: Site, _: Sequence[Site]) -> list[Lesson]:
    chance = random.Random(site.name)
    pages = [(page.page(), page.truth["next_page"], 1.0) for page in site.pages if "next_page" in page.truth]
    if pages:
        pages += [(*made_page(chance), MADE) for _ in range(MADE_PAGES)]
    rows = [
        (features, is_right := unquote(address) in map(unquote, wanted), weight * (RIGHT if is_right else 1))
        for page, wanted, weight in pages
        for address, features in pager_features(parse(page)).items()
    ]
    return lesson_of("pager", site.fold, rows)


def made_page(chance: random.Random) -> tuple[Page, list[str]]:
    form, count = chance.choice(ADDRESSES), chance.choice((1, 2, 3, 3, 4, 6, 9, 40))
    current, is_bare = chance.choice((1, count, chance.randint(1, count))), chance.random() < 0.7
    before, after, last = chance.choice(WORDS).split(",")
    is_named, reach = chance.random() < 0.5, chance.choice((0, 1, 2, 9) if after else (1, 2, 9))
    item = chance.choice(("{} ", "<li>{}</li>"))

    def address(n: int) -> str:
        rest = form.format(n=n, zero=n - 1, offset=20 * n - 20, token=f"{n * 7919 % 997:x}k{n * 31 % 17}")
        return "https://a.test/tents/" + ("" if n == 1 and is_bare else rest)

    def link(n: int, text: str, name: str = "") -> str:
        marks = f' class="{name}"' if is_named and name else ""
        return item.format(f'<a href="{address(n)}"{marks}>{text}</a>') if text and 1 <= n <= count else ""

    shown_current = chance.choice(
        ("<b>{}</b>", "[{}]", '<a class="active" href="ADDRESS">{}</a>', '<a href="ADDRESS">{}</a>')
    )
    shown = sorted({1, count, *range(current - reach, current + reach + 1)}) if reach else []
    parts = [
        link(current - 1, before, "prev"),
        *(
            item.format(shown_current.format(n).replace("ADDRESS", address(n)))
            if n == current
            else link(n, str(n))
            for n in shown
        ),
        link(current + 1, after, "next"),
        link(count, last, "last"),
    ]
    pager_class = chance.choice(("", " class=pagination"))
    pager = f"<div{pager_class}>{''.join(parts)}</div>" if count > 1 else ""
    is_declared = current < count and chance.random() < 0.15
    head = f'<link rel="next" href="{address(current + 1)}">' if is_declared else ""
    days = "".join(
        f'<td><a href="/2020/05/{n:02}/">{n}</a></td>' if chance.random() < 0.6 else f"<td>{n}</td>"
        for n in range(1, 29)
    )
    decoys = "".join(
        f"<div>{decoy.replace('DAYS', days).replace('/N', f'/{chance.randint(1, 900)}')}</div>"
        for decoy in chance.sample(DECOYS, chance.randint(0, 3))
    )
    html = f"<html><head>{head}</head><body><aside>{decoys}{'<p></p>' * 150}</aside>{pager}</body></html>"
    return Page(html, url=address(current)), [address(current + 1)] if current < count else []
