"""Small made-up sites whose labels are known, in every way of writing a pair.

The words are the labels and values of real sites, so the model sees each in markup that it never had there.
Beside the pairs stand things that only look like them: menus, cards and lists of words.
"""

import random
from collections.abc import Sequence
from html import escape

Facts = list[tuple[str, str]]
Words = Sequence[Facts]  # the pairs of each page of a real site

# The block, and one row in it. K is the label, V the value, N a number, J and L the halves of a label, and C
# a class.
LAYOUTS = """<dl C>…</dl>|<dt C>K</dt><dd C>V</dd>
<div C>…</div>|<dl><dt>K</dt><dd>V</dd></dl>
<dl C>…</dl>|<div C><dt C>K</dt><dd C>V</dd></div>
<table C>…</table>|<tr><th C>K</th><td C>V</td></tr>
<table C>…</table>|<tr><td C>K</td><td C>V</td></tr>
<table C>…</table>|<tr><td>K</td><td>V</td></tr>
<table>…</table>|<tr><td C><b>K</b></td><td>V</td></tr>
<table>…</table>|<tr><td><font>K</font></td><td><b>V</b></td></tr>
<table>…</table>|<tr><td C><span C>J</span>L</td><td C>V</td></tr>
<table>…</table>|<tr><th>J<small>L</small></th><td>V</td></tr>
<table>…</table>|<tr><td C>K</td><td>:</td><td C>V</td></tr>
<table><tr>…</tr></table>|<td C>K</td><td C>V</td>
<table><tr>…</tr></table>|<th>K</th><td>V</td>
<ul C>…</ul>|<li C><span C>K</span> V</li>
<ul C>…</ul>|<li C><span C>K</span><span C>V</span></li>
<ul C>…</ul>|<li><strong>K</strong> V</li>
<ul C>…</ul>|<li><label>K</label><div C>V</div></li>
<ul C>…</ul>|<li C>K <em>V</em></li>
<ul C>…</ul>|<li><a class="row__label" href="/k">K</a><div C>V</div></li>
<div C>…</div>|<div C><div C>K</div><div C>V</div></div>
<div C>…</div>|<div C><div C><span C>K</span></div><div C>V</div></div>
<div C>…</div>|<div C><p C>K</p><p C>V</p></div>
<div C>…</div>|<div C><span C>K</span> <span C>V</span></div>
<div C>…</div>|<div C><small>K</small><br><b>V</b></div>
<div C>…</div>|<div C><h4>K</h4><p>V</p></div>
<div C>…</div>|<section><h2 C>K</h2><div C>V</div></section>
<div C>…</div>|<h3>K</h3><p>V</p>
<div C>…</div>|<div C>K</div><div C>V</div>
<div C>…</div>|<div>K</div><div>V</div>
<div C>…</div>|<span C>K</span><span class="v">V</span>
<div C>…</div>|<b>K</b> V<br>
<div C>…</div>|<span C>K</span> V<br>
<div C>…</div>|<p><b>K</b> V</p>
<div C>…</div>|<p><strong>K</strong><br>V</p>
<p C>…</p>|<span C>K</span> V &nbsp;
<ul C>…</ul>|<li C><img src="i.png" alt="K"> V</li>
<div C>…</div>|<span C><i class="icon" title="K"></i><span>V</span></span>
<div C>…</div>|<div C><span C>N</span> <span C>K</span></div>
<ul C>…</ul>|<li C><strong>N</strong><p C>K</p></li>
<div C>…</div>|<div C><div C>N</div><div C>K</div></div>
<p C>…</p>|K: V<br>
<ul C>…</ul>|<li>K: V</li>
<div C>…</div>|<p>K：V</p>
<div C>…</div>|<span>K: V</span>
<p C>…</p>|K: V ¦&#32;
<p C>…</p>|K : V /&#32;
<div C><p C>…</p></div>|K: V ·&#32;
<div C>…</div>|K：V ¦&#32;
<p C>…</p>|K: V,&#32;
<p C>…</p>|K: V&#32;
<p C>…</p>|K：V&#x3000;
<p C>…</p>|K：V&#32;""".splitlines()
# These hold values and no labels. V, W and X are values of three different labels, and P is a price.
LOOK_ALIKES = """<ul C>…</ul>|<li><a href="/v">V</a></li>
<ul C>…</ul>|<li>V</li>
<div C>…</div>|<span C>V</span>
<div C>…</div>|<div C>V</div>
<div C>…</div>|V<br>
<div C>…</div>|<div C><h3><a href="/v">V</a></h3><p C>W</p></div>
<div C>…</div>|<div C><h3><a href="/v">V: X</a></h3><p C>W</p><span C>X</span></div>
<ul C>…</ul>|<li C><span C>V</span> <span C>W</span> <span C>X</span></li>
<ul C>…</ul>|<li C><a href="/v"><img src="v.jpg" alt="V"></a><a href="/v">V</a> <span C>W</span></li>
<ul C>…</ul>|<li C><span C>V</span> <span C>P</span></li>
<ul C>…</ul>|<li C><a href="/v">V</a> <span C>P</span></li>
<div C>…</div>|<div C><h3>V</h3><p C>P</p></div>
<table C>…</table>|<tr><td C>V</td><td C>P</td></tr>
<table C><tr><th>K</th><th>K</th><th>K</th></tr>…</table>|<tr><th>V</th><td>P</td><td>P</td></tr>
<table C>…</table>|<tr><td>V</td><td>W</td><td>X</td></tr>
<table C><tr><th>K</th><th>K</th><th>K</th></tr>…</table>|<tr><td>V</td><td>W</td><td>X</td></tr>
<div C><h2>K</h2><ul>…</ul></div>|<li C><span C>V</span> <b C>W</b> <i>X</i></li>""".splitlines()
WORD_LISTS = 5  # the first so many are plain lists, which may also be the same on every page
CLASSES = (
    "label key name title value data text info row item cell col-4 left x1f2 font-bold text-sm spec".split()
)
MENU = "Home News Shop About Contact Help Search 首页 新闻 登录 ホーム Start".split()
SAMPLES = 3


def made_site(chance: random.Random, words: Words) -> list[tuple[str, set[str]]]:
    """Each page's HTML, and the labels on it."""
    blocks = [_form(chance, chance.choice(LAYOUTS)) for _ in range(chance.choice((1, 1, 2)))]
    colon = chance.choice(("", "", "", ":", "："))
    look_alikes = [_form(chance, form) for form in chance.sample(LOOK_ALIKES, 3)]
    keys = list(dict.fromkeys(key for facts in words for key, _ in facts))
    start, count = chance.randrange(len(keys)), chance.choice((2, 2, 3, 4, 6, 9))
    keys = (keys[start:] + keys[:start])[: count * len(blocks)]
    values = {key: [value for facts in words for label, value in facts if label == key] for key in keys}
    everything = [value for facts in words for _, value in facts]
    kept, shown, order = (
        chance.choice((1, 1, 0.9, 0.6)),
        chance.choice(("V", "V", "V", '<a href="/v">V</a>')),
        chance.random(),
    )
    menu = "".join(f'<a href="/">{word}</a> ' for word in chance.sample(MENU, 3))
    lead = chance.choice(
        (
            "",
            "<p C>V</p>",
            "<div C>V</div><div C>V</div>",
            "<p><b>V</b> <span>V</span></p>",
            "<h2>V</h2><p>V</p>",
        )
    )
    lead = _with_classes(chance, lead)
    block, row = _form(chance, chance.choice(LOOK_ALIKES[:WORD_LISTS]))
    unused = [text for facts in words for fact in facts for text in fact if text not in keys]
    constant = block.replace(
        "…", "".join(_filled(row, V=[chance.choice(unused)]) for _ in range(chance.randint(2, 10)))
    )
    currency = chance.choice(("$", "£", "", "¥"))
    pages = []
    for number in range(SAMPLES):
        labels, parts = set(), []
        for at, (block, row) in enumerate(blocks):
            rows = []
            for key in (key for key in keys[at :: len(blocks)] if chance.random() < kept):
                value = values[key][number % len(values[key])] if chance.random() > 0.04 else ""
                own_colon = "" if any(sign in row for sign in (":", "：", '"K"', "N")) else colon
                linked = row if "K:" in row or "K :" in row or "K：" in row else row.replace("V", shown)
                half = key.rfind(" ") if " " in key else len(key) // 2
                rows.append(
                    _filled(
                        linked,
                        K=[key + own_colon],
                        J=[key[:half]],
                        L=[key[half:] + own_colon],
                        V=[value],
                        N=[str(chance.randint(1, 10 ** chance.randint(1, 4)))],
                    )
                )
                labels.add(f"^{key}" if "N" in row else key)
            parts.append(block.replace("…", "".join(rows)))
        for block, row in look_alikes:
            rows = (
                _filled(
                    row,
                    P=[f"{currency}{chance.randint(1, 300)}.50"],
                    **{name: chance.sample(everything, 1) for name in "VWX"},
                )
                for _ in range(chance.randint(2, 5))
            )
            parts.append(_filled(block, K=random.Random(order).sample(MENU, 3)).replace("…", "".join(rows)))
        parts.append(constant)
        random.Random(order).shuffle(parts)
        top = _filled("<h1>V</h1>" + lead, V=[f"{chance.choice(everything)}" for _ in range(3)])
        pages.append(
            (f"<div>{menu}</div><main>{top}{''.join(parts)}</main><p>© Site</p>".replace("¦", "|"), labels)
        )
    return pages


def _form(chance: random.Random, layout: str) -> tuple[str, str]:
    block, row = _with_classes(chance, layout).split("|")
    return block, row


def _with_classes(chance: random.Random, html: str) -> str:
    first, *others = html.split(" C>")
    share = chance.choice((0, 0.6, 1))
    return first + "".join(
        (f' class="{chance.choice(CLASSES)}">' if chance.random() < share else ">") + other
        for other in others
    )


def _filled(form: str, **texts: list[str]) -> str:
    used = dict.fromkeys(texts, -1)

    def text(letter: str) -> str:
        used[letter] += 1
        return escape(texts[letter][used[letter] % len(texts[letter])])

    return "".join(text(part) if part in texts else part for part in form)
