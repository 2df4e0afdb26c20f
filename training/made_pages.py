"""Small made-up sites of which everything is known. Real sites are large, and many of a user's pages are not.

A part of the subject has the attribute data-subject, and a row of the main list has data-row with its number.
"""

import random
from collections.abc import Callable
from functools import partial

Maker = Callable[[], str]

SAMPLES = 3
OTHER_PAGES = "You may also like|Related|Popular|Recommended for you|Similar items|相关推荐|関連記事".split(
    "|"
)
CLASSES = "box item card info name text block entry a1 x9f css-1k2j flex col-4 content".split()
# The rows' container, and one row: T is its title, L its link, and P its other parts.
LISTS = """<ul C>…</ul>|<li C R><a L>T</a> P</li>
<div C>…</div>|<div C R><h3><a L>T</a></h3>P</div>
<div C>…</div>|<article C R><a L><img I></a><div C><h2><a L>T</a></h2>P</div></article>
<ol C>…</ol>|<li C R><div C><span C>T</span>P</div></li>
<div C>…</div>|<a C L R><span C>T</span>P</a>
<ul C>…</ul>|<li C R><span C>T</span> P</li>
<table C>…</table>|<tr C R><td><a L>T</a></td><td>P</td></tr>
<table C>…</table>|<tr C R><td C>T</td><td C>P</td></tr>
<div C>…</div>|<div C R><b C>T</b> P</div>
<dl C>…</dl>|<dt R><a L>T</a></dt><dd R>P</dd>
<div C>…</div>|<h3 R><a L>T</a></h3><p C R>P</p>
<table>…</table>|<tr C R><td><a L>T</a></td></tr><tr R><td C>P</td></tr><tr></tr>
<div C>…</div>|<a L R>T</a> P<br>
<div>…</div>|<b R><a L>T</a></b><br>P<hr>""".splitlines()


class Site:
    """Each part's markup is chosen once. The maker that it gives fills in other texts on each page."""

    def __init__(self, chance: random.Random) -> None:
        self.chance = chance
        self.is_wide = chance.random() < 0.25
        self.named, self.is_semantic = chance.choice((0, 0.5, 1, 1)), chance.random() < 0.7
        self.rows = 0

    def words(self, least: int, most: int) -> str:
        chance, count = self.chance, self.chance.randint(least, most)
        if self.is_wide:
            return "".join(chr(chance.randint(0x4E00, 0x6000)) for _ in range(2 * count))
        words = (
            "".join(chance.choice("bdklmnrst") + chance.choice("aeiou") for _ in range(chance.randint(1, 4)))
            for _ in range(count)
        )
        return " ".join(words).capitalize()

    def value(self, kind: str) -> str:
        number = self.chance.randint
        return {
            "price": f"£{number(1, 300)}.{number(10, 99)}",
            "date": f"20{number(10, 26)}-0{number(1, 9)}-{number(10, 28)}",
            "count": f"{number(1, 900)} {'条' if self.is_wide else 'votes'}",
            "number": str(number(1, 500)),
            "summary": self.words(5, 30) + ".",
        }.get(kind) or self.words(1, 3)

    def named_as(self, name: str) -> str:
        if self.chance.random() < self.named:
            return f' class="{name}"'
        return self.chance.choice(("", f' class="{self.chance.choice(CLASSES)}"'))

    def block(self, tag: str, name: str, *parts: Maker, is_subject: bool = False) -> Maker:
        tag = (
            tag
            if self.is_semantic or tag not in ("nav", "header", "footer", "main", "aside", "section")
            else "div"
        )
        start = f"<{tag}{self.named_as(name)}{' data-subject' if is_subject else ''}>"
        return lambda: f"{start}{''.join(part() for part in parts)}</{tag}>"

    def constant(self, maker: Maker) -> Maker:
        return partial(str, maker())

    def some(self, *makers: Maker, share: float = 0.5) -> list[Maker]:
        return [maker for maker in makers if self.chance.random() < share]

    def links(self, least: int, most: int) -> Maker:
        form = self.chance.choice(("<li>{}</li>", "{} "))
        around = "<ul>{}</ul>" if "li" in form else "{}"
        return lambda: around.format(
            "".join(
                form.format(f'<a href="/{self.value("number")}">{self.words(1, 3)}</a>')
                for _ in range(self.chance.randint(least, most))
            )
        )

    def field(self, kind: str) -> Maker:
        tag = self.chance.choice(("p", "div", "span") if kind != "summary" else ("p", "div"))
        inner = self.block(tag, kind, partial(self.value, kind), is_subject=True)
        return self.block("div", "box", inner) if self.chance.random() < 0.4 else inner

    def pairs(self) -> Maker:
        around, form = self.chance.choice(
            (
                ("table", "<tr><th>{}</th><td data-subject>{}</td></tr>"),
                ("dl", "<dt>{}</dt><dd data-subject>{}</dd>"),
                ("div", "<p><b>{}:</b> <span data-subject>{}</span></p>"),
            )
        )
        kinds = [
            (self.words(1, 2), self.chance.choice(("name", "name", "number", "date")))
            for _ in range(self.chance.randint(1, 6))
        ]
        values = [(label, partial(self.value, kind)) for label, kind in kinds]
        values[1:] = [
            (label, self.constant(make) if self.chance.random() < 0.2 else make) for label, make in values[1:]
        ]
        return self.block(
            around, "facts", lambda: "".join(form.format(label, make()) for label, make in values)
        )

    def records(self, least: int, most: int, is_main: bool, is_linked: bool = True) -> Maker:
        chance = self.chance
        form = chance.choice([words for words in LISTS if is_linked or " L" not in words])
        for name in ("list", "item", "title", "text")[: form.count(" C")]:
            form = form.replace(" C", self.named_as(name), 1)
        around, row = form.split("|")
        kinds = chance.sample(("price", "date", "count", "name", "summary", "number"), chance.randint(1, 4))
        parts = [
            (self.block("span", kind, partial(self.value, kind)), chance.choice((1, 1, 1, 0.7)))
            for kind in kinds
        ]
        remark = f'<img src="/new.gif"> [<a href="/more">{self.words(1, 1)}</a>]'
        if chance.random() < 0.25:
            parts.insert(0, (partial(str, remark), 0.4))
        levels = chance.choice((0, 0, 0, 0, 1, 1, 2)) if is_main and most > 9 else 0
        group = chance.choice(
            ("<section><h2>{}</h2>{}</section>", "<h2>{}</h2>{}", '<div class="line"><!--{}-->{}</div>')
        )
        has_odd = is_main and chance.random() < 0.2

        def one() -> str:
            self.rows += 1
            filled = {
                "T": self.words(1, 6),
                "P": " ".join(part() for part, share in parts if chance.random() < share),
            }
            letters = (
                row.replace(" R", f" data-row={self.rows}" if is_main else "")
                .replace(" L", f' href="/p/{self.rows}"')
                .replace(" I", f' src="/{self.rows}.jpg"')
            )
            html = "".join(filled.get(letter, letter) for letter in letters)
            return (
                html.replace(" data-row", ' class="featured" data-row', 1)
                if has_odd and chance.random() < 0.2
                else html
            )

        def rows(level: int, count: int) -> str:
            if not level:
                return around.replace("…", "".join(one() for _ in range(count)))
            groups = chance.randint(2, 4)
            return "".join(
                group.format(self.words(1, 2), rows(level - 1, chance.randint(1, 1 + count // 2)))
                for _ in range(groups)
            )

        return lambda: rows(levels, chance.randint(least, most))

    def others(self) -> list[Maker]:
        """What varies, and is not of the subject."""
        heading = partial(str, f"<h2>{self.chance.choice(OTHER_PAGES)}</h2>")
        teasers = self.chance.choice((self.links(3, 5), self.records(2, 6, is_main=False)))
        button = self.chance.choice(
            ("<button>{} {}</button>", '<a class="btn" role="button" href="/a">{} {}</a>')
        )
        verb = self.words(1, 1)
        makers = (
            self.block("section", "related", heading, teasers),
            lambda: f'<div class="related">{teasers()}</div>',
            self.block("div", "actions", lambda: button.format(verb, self.words(1, 2))),
            self.block("nav", "menu", self.links(2, 5)),
            self.block(
                "div",
                "pagination",
                lambda: "".join(f'<a href="?page={n}">{n}</a> ' for n in range(self.chance.randint(1, 4), 7)),
            ),
        )
        return self.some(*makers, share=0.25)

    def detail(self) -> list[Maker]:
        chance = self.chance
        fields = [
            self.field(kind)
            for kind in chance.sample(
                ("price", "date", "count", "name", "name", "summary", "number"), chance.randint(1, 5)
            )
        ]
        heading = partial(str, f"<h2>{self.words(1, 3)}</h2>")
        own_list = self.block(
            "div",
            "offers",
            self.records(1, 6, is_main=True, is_linked=chance.random() < 0.4),
            is_subject=True,
        )
        prose = self.block(
            "div", "text", lambda: "".join(f"<p>{self.words(20, 60)}.</p>" for _ in range(3)), is_subject=True
        )
        parts = self.some(
            self.pairs(),
            self.block("section", "more", heading, own_list),
            self.block(
                "section", "about", self.constant(heading), chance.choice((prose, self.field("summary")))
            ),
            lambda: f'<img src="/{self.value("number")}.jpg" data-subject>',
            self.constant(lambda: f"<button>{self.words(2, 3)}</button>"),
            self.block("div", "tags", self.links(1, 4), is_subject=True),
            share=0.4,
        )
        return [*fields[:2], *chance.sample([*fields[2:], *parts], len(fields[2:]) + len(parts))]

    def listing(self) -> list[Maker]:
        sorting = self.constant(
            lambda: f"<form><label>{self.words(1, 2)}</label><button>{self.words(1, 1)}</button></form>"
        )
        return [
            *self.some(self.field("count"), sorting),
            self.block(
                "div",
                "results",
                self.records(2, self.chance.choice((5, 12, 30)), is_main=True),
                is_subject=True,
            ),
        ]

    def page(self) -> Maker:
        chance = self.chance
        title = self.block(
            chance.choice(("h1", "h1", "h1", "h2")), "title", partial(self.words, 1, 6), is_subject=True
        )
        is_listing = chance.random() < 0.45
        main = [
            *self.some(title, share=0.7 if is_listing else 0.92),
            *(self.listing() if is_listing else self.detail()),
            *self.others(),
        ]
        header = self.constant(self.block("header", "top", self.block("nav", "menu", self.links(2, 9))))
        footer = self.constant(
            self.block("footer", "footer", self.links(1, 8), lambda: f"<p>© {self.words(2, 6)}</p>")
        )
        side = self.block(
            "aside",
            "sidebar",
            partial(str, f"<h3>{chance.choice(OTHER_PAGES)}</h3>"),
            self.records(3, 8, is_main=False),
        )
        return self.block(
            "body",
            "",
            *self.some(header, share=0.85),
            self.block("main", "main", *main),
            *self.some(side, share=0.2),
            *self.some(footer, share=0.85),
        )


def made_site(seed: str) -> list[str]:
    page = Site(random.Random(seed)).page()
    return [f"<html><head><title>Site</title></head>{page()}</html>" for _ in range(SAMPLES)]
