import json
from pathlib import Path

import pytest
from pages import book, page, restyled

import wrapper

TOPICS = ["ferries", "orchards", "bridges", "kilns"]


def prose(topic, number=1):
    return f"This is paragraph {number} about {topic}, and it goes on for long enough to count as a sentence of prose."


def article(topic, more="", head=""):
    paragraphs = "".join(f"<p>{prose(topic, n)}</p>" for n in range(3))
    return page(
        f"""<h1>On {topic}</h1><div class="story"><h2>Synopsis<a class="anchor" href="#s">¶</a></h2>{paragraphs}
<div class="share-bar"><a href="/mail?{topic}">Send {topic}</a></div><div class="x9">Get our letter every week, free of charge.</div>
<div class="more"><a href="/a/{topic}">More on {topic}</a> <a href="/b/{topic}">Earlier {topic}</a></div>{more}</div>
<div class="reader-comments"><p>{prose(topic[::-1], 9)}</p></div>"""
    ).replace("</head>", f"{head}</head>")


@pytest.fixture(scope="module")
def news():
    return wrapper.learn([article(topic) for topic in TOPICS[:3]])


def test_the_body_without_the_site(news):
    expected = "\n\n".join(["## Synopsis", *(prose("kilns", n) for n in range(3))])
    assert news.apply(article("kilns")).content == expected
    assert news.apply(restyled(article("kilns"))).content.startswith(expected)


@pytest.mark.parametrize(
    ("html", "markdown"),
    [
        ("<div>one<br><br>two</div><div>three</div>", "one\n\ntwo\n\nthree"),
        ("<ol><li>a<ul><li>b</li></ul></li></ol>", "1. a\n   - b"),
        ("<pre>if a:\n    b('&lt;em&gt;')\n\n\nc</pre>", "```\nif a:\n    b('<em>')\n\n\nc\n```"),
        ("<table><tr><td>a<td>b<td>c<tr><td>d</table>", "| a | b | c |\n| --- | --- | --- |\n| d |  |  |"),
        ("<blockquote><p>said</p></blockquote>", "> said"),
        (
            '<p><a href="/x" title="t">link</a> <img src="data:," data-src="/i.png" alt="pic"></p>',
            "[link](https://a.test/x) ![pic](https://a.test/i.png)",
        ),
        (
            "<table><tr><th>a</th><th>b|c</th></tr><tr><td rowspan=2>1</td><td><p>2</p></td></tr><tr><td>3</td></tr></table>",
            "| a | b\\|c |\n| --- | --- |\n| 1 | 2 |\n|  | 3 |",
        ),
        ("<table><tr><td><p>laid</p><p>out</p></td></tr></table>", "laid\n\nout"),
        ("<p>　<ruby>漢<rt>かん</rt></ruby>字の\n  文\u200b章<b>です。</b>次</p>", "漢字の文章です。次"),
        ('<video src="v.mp4"></video><iframe src="/v"></iframe><div class="ad-slot">Buy</div>after', "after"),
        (f"<h4>{'word ' * 40}</h4>", "word " * 39 + "word"),
    ],
    ids=lambda value: value[:16],
)
def test_structure_is_kept(news, html, markdown):
    content = news.apply(wrapper.Page(article("kilns", html), url="https://a.test/")).content
    assert content.partition(prose("kilns", 2) + "\n\n")[2] == markdown


def test_a_page_without_prose_has_none():
    assert wrapper.learn([book(n) for n in range(3)]).apply(book(3)).content is None


def test_a_long_article_is_not_repeated_as_fields():
    def long(topic):
        return article(
            topic,
            "".join(
                f"<h3>{topic} {n}</h3><p>{prose(topic, n)}</p><blockquote>{prose(topic, -n)}</blockquote>"
                for n in range(12)
            ),
        )

    result = wrapper.learn([long(topic) for topic in TOPICS[:3]]).apply(long("kilns"))
    assert prose("kilns", 11) in result.content and prose("kilns", 11) not in json.dumps(
        [result.fields, result.records]
    )


def test_a_taught_wrapper_asks_for_it():
    pages, examples = [article(topic) for topic in TOPICS], {0: {"title": "On ferries"}}
    assert wrapper.learn(pages[:3], examples).apply(pages[3]).content is None
    assert prose("kilns") in wrapper.learn(pages[:3], examples, content=True).apply(pages[3]).content


def test_sections_and_files(news, site, run):
    news.save("news.json")
    Path("a.html").write_text(
        article("kilns", '<h3>Fuel</h3><p><a href="/coal">Coal</a></p><pre># no heading</pre><h2>End</h2>'),
        "utf-8",
    )
    synopsis, end = news.apply(Path("a.html")).sections()
    assert (synopsis["sections"][0]["path"], end["path"]) == (["Synopsis", "Fuel"], ["End"])
    lines = [
        json.loads(line)
        for line in run("apply", "news.json", "a.html", "--sections", "--markdown", "md").stdout.splitlines()
    ]
    assert [line["links"] for line in lines] == [[], [{"text": "Coal", "url": "/coal"}], []]
    assert (
        next(Path("md").glob("a-*.md"))
        .read_text("utf-8")
        .startswith('---\nsource: "a.html"\ntitle: "On kilns"\n---\n\n## Synopsis')
    )


def test_metadata_of_every_syntax(news):
    head = """<script type="application/ld+json">{broken</script><meta property="og:image" content="/c.png">
    <script type="application/ld+json">{&quot;@type&quot;: &quot;Article&quot;, &quot;author&quot;: {&quot;name&quot;: &quot;Ann&quot;}}</script>"""
    more = """<div itemscope itemtype="https://schema.org/Offer"><meta itemprop="price" content="3"></div>
    <div typeof="v:Rating"><b property="v:average">9.4</b><span property="v:best" content="10"></span></div>
    <div class="h-card"><span class="p-name">Bo</span></div><time datetime="2026-05-04">today</time>"""
    result = news.apply(wrapper.Page(article("kilns", more, head), url="https://a.test/"), metadata=True)
    items = {item["syntax"]: item for item in result.metadata.pop("items")}
    assert items["rdfa"] == {
        "syntax": "rdfa",
        "type": ["Rating"],
        "properties": {"average": ["9.4"], "best": ["10"]},
    }
    assert (items["microdata"]["properties"], items["microformats"]["properties"]) == (
        {"price": ["3"]},
        {"name": ["Bo"]},
    )
    assert result.metadata == {
        "title": {"value": "On kilns", "source": "page"},
        "author": {"value": "Ann", "source": "json-ld"},
        "published": {"value": "2026-05-04", "source": "page"},
        "image": {"value": "https://a.test/c.png", "source": "opengraph"},
        "language": None,
    }
    assert [each["code"] for each in result.warnings] == ["metadata"]
    assert "metadata" not in news.apply(article("kilns")).to_dict()


def test_read_needs_no_wrapper(site, run):
    Path("a.html").write_text(
        article("kilns", "<table><tr><th>a</th><th>b</th></tr><tr><td>1</td><td>2</td></tr></table>"), "utf-8"
    )
    assert prose("kilns") in run("read", "a.html").stdout
    line = json.loads(run("read", "a.html", "--json").stdout)
    assert "| 1 | 2 |" in line["content"] and "About us" not in line["content"]
    assert line["sections"] and line["metadata"]["title"]["value"] == "On kilns"


def test_facts_from_the_page_itself():
    head = '<script type="application/ld+json">{"@type": "Article", "headline": "山の話", "name": "窯の記"}</script>'
    body = "<h1>窯の記</h1><p>発表ひろば</p><p>2026-05-04 09:10</p><p>山あいの窯で、今年はじめての火が入りました。</p>"
    facts = wrapper.read(f"<html><head>{head}</head><body>{body}</body></html>").metadata
    assert [facts[name]["value"] for name in ("title", "published", "language")] == [
        "窯の記",
        "2026-05-04 09:10",
        "ja",
    ]


def test_a_link_that_held_an_icon_is_dropped(news):
    content = news.apply(
        article("kilns", '<p>The end.<a href="/top"><i></i></a> <code>f[](x)</code></p>')
    ).content
    assert content.endswith("The end. `f[](x)`")


def test_a_body_whose_block_is_gone_is_read_and_flagged():
    def story(topic, block='<div class="text">{}</div>'):
        text = block.format("".join(f"<p>{prose(topic, n)}</p>" for n in range(20)))
        return page(
            f'<h1>On {topic}</h1><div class="story">{text}<div class="origin">From {topic}</div></div>'
        )

    result = wrapper.learn(map(story, TOPICS[:3])).apply(story("kilns", "{}"))
    assert prose("kilns", 19) in result.content
    assert (result.status, result.warnings[-1]["field"]) == ("drifted", "content")


def test_a_second_section_on_one_sample_is_content_too():
    def manual(*topics):
        sections = (
            f"<section><h2>{each}</h2>" + "".join(f"<p>{prose(each, n)}</p>" for n in range(4))
            for each in topics
        )
        return page(
            f'<div class="manual">{"</section>".join(sections)}</section><div class="end">Top</div></div>'
        )

    pages = [*map(manual, TOPICS), manual("mills", "wells")]
    content = wrapper.learn(pages).apply(pages[-1]).content
    assert prose("mills") in content and prose("wells") in content


def test_a_body_with_its_own_id_is_read_under_other_blocks():
    def story(number, around):
        text = "".join(
            f"<p>{f'Part {part} of story {number} goes on at some length. ' * 6}</p>" for part in range(4)
        )
        return page(f"<h1>Story {number}</h1>{around.format(f'<div id=story>{text}</div>')}")

    learned = wrapper.learn([story(number, '<div class="paper">{}</div>') for number in range(3)])
    assert "Part 3 of story 7" in learned.apply(story(7, '<section class="screen">{}</section>')).content
