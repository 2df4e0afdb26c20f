import json
import random
import re
from html import escape
from pathlib import Path

import pytest
from markdown_it import MarkdownIt
from pages import page
from test_content import TOPICS, article, prose

import wrapper
from wrapper.content.cut_markdown import cut_markdown, markdown_parser

PARSER = MarkdownIt("commonmark").enable("table")


@pytest.fixture(scope="module")
def news():
    return wrapper.learn([article(topic) for topic in TOPICS[:3]])


@pytest.mark.parametrize(
    ("html", "anchor"),
    [
        ('<h2 id="a">Fuel</h2>', "#a"),
        (
            '<section id="a"><span id=""></span><h2>Fuel<a class="headerlink" href="#a">¶</a></h2></section>',
            "#a",
        ),
        ('<h2><span id="燃 料">Fuel</span><a class="permalink">link</a></h2>', "#燃%20料"),
        ('<a name="a"></a><h2>Fuel</h2>', "#a"),
        ('<div><h2>Fuel</h2><a id="a" href="#a"></a></div>', "#a"),
        ('<div id="all"><p>Before</p><h2>Fuel</h2></div>', "#:~:text=Fuel"),
        ('<h2 id="a">Fuel</h2><p>One</p><h2 id="b">Fuel</h2>', "#b"),
    ],
)
def test_a_section_links_to_its_heading(news, html, anchor):
    result = news.apply(article("kilns", f"{html}<p>Coal</p>"))
    last = result.sections()[-1]
    assert (last["title"], last["path"], last["anchor"]) == ("On kilns", ["Fuel"], anchor)
    assert type(result.content) is str and "_outline" not in result.to_dict()


def test_the_title_needs_no_field():
    pages = [article(topic) for topic in TOPICS]
    taught = wrapper.learn(pages[:3], {0: {"name": "On ferries"}}, content=True)
    assert [each.sections()[0]["title"] for each in taught.apply_many(pages[2:], jobs=2)] == [
        "On bridges",
        "On kilns",
    ]


@pytest.mark.parametrize(
    "command", [["apply", "news.json", "-o", "out.jsonl"], ["apply", "news.json"], ["read"]], ids=str
)
def test_the_commands_cut_sections(news, site, run, command):
    news.save("news.json")
    more = f'<h2 id="fuel">Fuel</h2><p>{prose("coal")}</p><p>{prose("wood")} <a href="/wood">Wood</a></p>'
    Path("a.html").write_text(article("kilns", more), "utf-8")
    printed = run(*command, "a.html", "--sections", "--max-chars", 150).stdout
    lines = [json.loads(line) for line in (printed or Path("out.jsonl").read_text("utf-8")).splitlines()]
    assert {line["title"] for line in lines} == {"On kilns"}
    assert [(line["anchor"], line["text"], len(line["links"])) for line in lines[-2:]] == [
        ("#fuel", prose("coal"), 0),
        ("#fuel", f"{prose('wood')} [Wood](/wood)", 1),
    ]
    assert "--sections" in run(*command, "a.html", "--max-chars", 150, code=2).output


@pytest.mark.parametrize(
    ("text", "limit", "pieces"),
    [
        ("One. Two.\n\nThree. Four.", 20, ["One. Two.", "Three. Four."]),
        ("It is 3.5 m, e.g. here. Then more words.", 30, ["It is 3.5 m, e.g. here.", "Then more words."]),
        ("彼は「来た。」と言った。雨だ！晴れた。", 13, ["彼は「来た。」と言った。", "雨だ！晴れた。"]),
        ("See [a b. C d](/x) now", 16, ["See", "[a b. C d](/x)", "now"]),
        (
            "```py\nif a:\n    b()\nc()\n```",
            19,
            ["```py\nif a:\n```", "```py\n    b()\n```", "```py\nc()\n```"],
        ),
        ("| a |\n| --- |\n| 1 |\n| 2 |", 20, ["| a |\n| --- |\n| 1 |", "| a |\n| --- |\n| 2 |"]),
        (
            "| a | b |\n| --- | --- |\n| 1 | One is here. Two is here. |",
            48,
            [
                "| a | b |\n| --- | --- |\n| 1 | One is here. |",
                "| a | b |\n| --- | --- |\n| | Two is here. |",
            ],
        ),
    ],
)
def test_where_a_text_is_cut(text, limit, pieces):
    assert cut_markdown(text, limit) == pieces


def generated(rng):
    """Every character of the text is another Han character, so that a lost or doubled one shows."""
    codes = iter(range(0x4E00, 0x9FFF))

    def word():
        return "".join(chr(next(codes)) for _ in range(rng.choice([1, 2, 3, 5, 5, 40])))

    def line(most=8):
        return "".join(word() + rng.choice([" ", "。", ". ", "、", ""]) for _ in range(rng.randint(1, most)))

    def block(depth):
        count = range(rng.randint(1, 4))
        match rng.randrange(5 if depth < 2 else 3):
            case 0:
                return f"<p>{line(20)}</p>"
            case 1:
                code = "\n".join(rng.choice(["", "    ", "\n"]) + line(3) for _ in count)
                return f'<pre><code class="language-c">{word()}\n{code}</code></pre>'
            case 2:
                rows = "".join(f"<tr><td>{line(2)}<td>{line(5)}" for _ in count)
                return f"<table><tr><th>a<th>b{rows}</table>"
            case 3:
                return "<ol>" + "".join(f"<li>{line()}{block(depth + 1)}" for _ in count) + "</ol>"
        return f"<blockquote>{block(2)}{block(2)}</blockquote>"

    return "<h2>Made</h2>" + "".join(block(0) for _ in range(rng.randint(1, 4)))


def by_kind(markdown):
    """Each character with the kind of block that it is read in."""
    tokens, found, column = PARSER.parse(markdown), [], 0
    for before, token in zip([None, *tokens], tokens):
        column = 0 if token.type == "tr_open" else column + (token.type == "td_open")
        kind = (
            f"{token.type} {token.info}"
            if token.type != "inline"
            else before.tag + str(column * (before.tag == "td"))
        )
        found += [(each, kind) for each in re.findall("[\u4e00-\u9fff]", token.content)]
    return found


@pytest.mark.parametrize("seed", range(60))
def test_no_text_is_lost_or_doubled(news, seed):
    rng = random.Random(seed)
    result = news.apply(article("kilns", generated(rng)))
    whole = result.sections()[-1]["text"]
    for limit in (1, rng.randint(2, 70), rng.randint(70, 150), rng.randint(150, 600)):
        pieces = [each["text"] for each in result.sections(limit) if each["path"] == ["Made"]]
        assert all(0 < len(piece) <= limit for piece in pieces)
        assert re.findall("[\u4e00-\u9fff。、]", "".join(pieces)) == re.findall("[\u4e00-\u9fff。、]", whole)
        if limit >= 70:  # there is room for a fence or a header, so code stays code and a cell in its column
            assert [each for piece in pieces for each in by_kind(piece)] == by_kind(whole)


@pytest.mark.parametrize("limit", range(8, 60, 3))
def test_no_piece_turns_text_into_markup(limit):
    text = "Use `<img src=x onerror=a> and <b>more</b>` or ``a ` <i>b`` here. # Not a heading. > No quote. 1. No list, \\<u\\>."
    for piece in cut_markdown(text, limit):
        tokens = markdown_parser().parse(piece)
        assert len(piece) <= limit
        assert {each.type for each in tokens} == {"paragraph_open", "inline", "paragraph_close"}, piece
        assert "html_inline" not in {each.type for each in tokens[1].children}, piece


def test_a_formula_brings_no_markup():
    tex = "a<img src=x> [b](javascript:c)"
    math = f'<math><semantics><mi>a</mi><annotation encoding="application/x-tex">{escape(tex)}</annotation></semantics></math>'
    content = wrapper.read(page(f"<article><p>{'Some words about sums. ' * 20}{math}</p></article>")).content
    assert "$a< img src=x> [b] (javascript:c)$" in content


def test_chunks_start_at_definitions_and_have_steady_ids():
    def chunks(names):
        text = "It does one thing, and does that well. " * 6
        terms = "".join(
            f'<dl><dt id="{each}">{each}(x)</dt><dd><p>{text}</p><p>See also.</p></dd></dl>' for each in names
        )
        html = page(f'<article><h2 id="all">Functions</h2><p>{text}</p>{terms}</article>')
        return {(each["anchor"], each["part"]): each["id"] for each in wrapper.read(html).sections(200)}

    before, after = chunks(["abs", "any"]), chunks(["abs", "aiter", "any"])
    assert {"#all", "#abs", "#any"} == {anchor for anchor, _ in before}
    assert before.items() < after.items()
    assert len(set(after.values())) == len(after)
