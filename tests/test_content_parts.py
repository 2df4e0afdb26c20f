"""Code, formulas, figures, notes and definitions, with a wrapper and without."""

import json
from pathlib import Path

import pytest
from test_content import TOPICS, article, prose

import wrapper

CODE = "```python\nif a:\n    b(2)\n```"
MATH = "<math><msup><mi>x</mi><mn>2</mn></msup></math>"
REAL = "![Lock](/real.jpg)"
PARTS = {
    "gutter column": (
        '<div class="highlight-python"><table><tr><td><pre>9\n10</pre><td><div><pre>if a:\n    b(2)\n</pre></div></table></div>',
        CODE,
    ),
    "gutter with breaks": (
        '<figure class="highlight python"><table><tr><td class="gutter"><pre><i>1</i><br><i>2</i><br></pre><td class="code"><pre><i>if a:</i><br><i>    b(2)</i><br></pre></table></figure>',
        CODE,
    ),
    "a row a line": (
        '<table class="highlight" data-lang="Python"><tr><td class="blob-num"><td>if a:<tr><td class="blob-num"><td>    b(2)</table>',
        CODE,
    ),
    "numbers in the lines": (
        '<pre class="brush: python"><span class="linenos">1</span>if a:\n<span style="user-select: none">2 </span>    b(<span class="mi">2</span>)</pre>',
        CODE,
    ),
    "numbers beside": (
        '<div class="language-python"><pre><code>if a:\n    b(2)</code></pre><div class="line-numbers">1<br>2</div></div>',
        CODE,
    ),
    "code that is numbers": (
        '<pre class="line-numbers"><code class="lang-text">1\n2</code></pre>',
        "```text\n1\n2\n```",
    ),
    "a numbered table": (
        "<table><tr><td>1<td>Ann<tr><td>2<td>Bo</table>",
        "| 1 | Ann |\n| --- | --- |\n| 2 | Bo |",
    ),
    "mathml": (
        "<p>So <math><mfrac><mrow><mi>π</mi><mi>r</mi></mrow><msqrt><msub><mi>a</mi><mn>10</mn></msub></msqrt></mfrac><mo>≤</mo><mi>b</mi></math>.</p>",
        r"So $\frac{\pi r}{\sqrt{a_{10}}}\leq b$.",
    ),
    "mathjax 2": (
        f'<p>So <span class="MathJax_Preview">x2</span><span class="MathJax">x2{MATH}</span><script type="math/tex">x^2 * y_1</script>.</p>',
        "So $x^2 * y_1$.",
    ),
    "mathjax 3": (
        f'<p>So <mjx-container display="true"><mjx-math>x2</mjx-math><mjx-assistive-mml>{MATH}</mjx-assistive-mml></mjx-container></p>',
        "So $$x^2$$",
    ),
    "not yet drawn": (
        r'<p>So <span class="math">\(a_1 \le b\)</span> for $5 or $6_a.</p>',
        r"So $a_1 \le b$ for $5 or $6\_a.",
    ),
    "hidden beside an image": (
        r'<p>So <span class="formula"><span style="display: none"><math alttext="{\displaystyle a_1}"><mi>a</mi></math></span><img src="/f.svg" alt="a_1"></span>.</p>',
        "So $a_1$.",
    ),
    "fallback first": (
        '<p><noscript><img src="/real.jpg"></noscript><img src="/tiny.jpg" alt="Lock"></p>',
        REAL,
    ),
    "waiting sizes": (
        '<p><img src="/tiny.jpg" data-srcset="/s.jpg 90w, /real.jpg 900w" alt="Lock"></p>',
        REAL,
    ),
    "picture": ('<p><picture><source srcset="/real.jpg"><img src="data:," alt="Lock"></picture></p>', REAL),
    "two images": ('<p><img class="blur" src="/tiny.jpg"><img src="/real.jpg" alt="Lock"></p>', REAL),
    "tracker": ('<p><img src="/real.jpg" alt="Lock"><noscript><img src="/t" width="1"></noscript></p>', REAL),
    "note": (
        '<div class="callout"><h3>Mind the heat</h3><p>It burns.</p></div><p>On.</p>',
        "**Mind the heat**\n\nIt burns.\n\nOn.",
    ),
    "note by its title": ("<div><h4>注意</h4><p>熱い。</p></div>", "**注意**\n\n熱い。"),
    "box amid prose": (
        "<p>So.</p><div><h3>Case</h3><p>It cracked.</p></div><p>On.</p>",
        "So.\n\n**Case**\n\nIt cracked.\n\nOn.",
    ),
    "notes as a section": (
        '<div class="release-notes"><h2>News</h2><p>None.</p></div><h2>Next</h2><p>More.</p>',
        "## News\n\nNone.\n\n## Next\n\nMore.",
    ),
    "definitions": (
        "<dl><dt>Bisque</dt><dd>Fired once.</dd><dt>Slip</dt><dd><p>Wet clay.</p><p>It joins.</p></dd></dl>",
        "**Bisque**: Fired once.\n\n**Slip**\n\nWet clay.\n\nIt joins.",
    ),
}


@pytest.fixture(scope="module")
def news():
    return wrapper.learn([article(topic) for topic in TOPICS[:3]])


@pytest.mark.parametrize("name", PARTS)
def test_with_a_wrapper(news, name):
    html, markdown = PARTS[name]
    assert news.apply(article("kilns", html)).content.partition(prose("kilns", 2) + "\n\n")[2] == markdown


@pytest.mark.parametrize("name", PARTS)
def test_on_a_lone_page(name):
    html, markdown = PARTS[name]
    paragraphs = "".join(f"<p>{prose('kilns', n)}</p>" for n in range(4))
    content = wrapper.read(f"<html><body><article>{paragraphs}{html}<p>{prose('ends')}</p></article>").content
    got, wanted = content.partition(prose("kilns", 3) + "\n\n")[2], f"{markdown}\n\n{prose('ends')}"
    assert got in (wanted, wanted.replace("**", ""))  # trafilatura drops some emphasis


def test_a_bar_in_a_formula_does_not_end_its_cell(news):
    table = '<table><tr><th>a<th>b<tr><td><script type="math/tex">|x|</script><td>2</table>'
    assert news.apply(article("kilns", table)).content.endswith(r"| $\vert x\vert$ | 2 |")


@pytest.mark.parametrize(
    "case", sorted(Path(__file__).parent.glob("cases/content/*")), ids=lambda case: case.name
)
def test_case(case):
    """These cases list texts that the content has, lacks, or has just once."""
    learned = wrapper.learn(case / "train")
    for name, checks in json.loads((case / "case.json").read_bytes())["expect"].items():
        result = learned.apply(case / "test" / name)
        assert result.status in checks["status"]
        assert [text for text in checks["content_has"] if text not in result.content] == []
        assert [text for text in checks["content_lacks"] if text in result.content] == []
        assert all(result.content.count(text) == 1 for text in checks.get("content_once", ()))
