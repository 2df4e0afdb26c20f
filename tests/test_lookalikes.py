"""Values that are absent or have moved, on pages that offer something like them. In English and Chinese."""

import random

import pytest
from pages import page

import wrapper

WORDS = {
    "en": [
        "Salt",
        "Road",
        "Winter",
        "Orchard",
        "Moth",
        "Harbour",
        "Paper",
        "Kite",
        "Low",
        "Field",
        "Tin",
        "Owl",
    ],
    "zh": list("山水风云松竹梅兰江河湖海星月晨光"),
}
DATES = {"en": "{day} May 20{year}", "zh": "20{year}年5月{day}日"}
COMMENTS = {"en": "Comments", "zh": "读者评论"}
languages = pytest.mark.parametrize("language", WORDS)


def words(language, seed, count=3):
    return (" " if language == "en" else "").join(random.Random(str(seed)).sample(WORDS[language], count))


def date(language, seed):
    return DATES[language].format(day=seed * 7 % 28 + 1, year=10 + seed % 15)


@languages
@pytest.mark.parametrize(
    ("own", "comment"),
    [
        ("<p><time>{}</time></p>", "<p><time>{date}</time> <b>{who}</b> {text}</p>"),
        (
            '<div class="line"><span class="when">{}</span></div>',
            '<div class="line"><span class="when">{date}</span><a href="/u">{who}</a><p>{text}</p></div>',
        ),
        (
            '<div class="time">{}</div>',
            '<div class="comment"><div class="time">{date}</div><i>{who}</i>{text}</div>',
        ),
        ("<small>{}</small>", "<small>{date}</small><b>{who}</b><p>{text}</p>"),
    ],
)
@pytest.mark.parametrize("has_heading", [True, False])
def test_an_absent_date_is_not_a_comment_s(language, own, comment, has_heading):
    def post(number, is_dated=True):
        comments = "".join(
            comment.format(
                date=date(language, 3 * number + at + 20),
                who=words(language, (number, at), 2),
                text=words(language, (at, number), 8),
            )
            for at in range(2 + number % 2)
        )
        head = f'<h1>{words(language, number)}</h1><p class="by">{words(language, -number, 2)}</p>'
        heading = f"<h3>{COMMENTS[language]}</h3>" * has_heading
        return page(head + own.format(date(language, number)) * is_dated + heading + comments)

    examples = {at: {"title": words(language, at + 1), "posted": date(language, at + 1)} for at in range(2)}
    taught = wrapper.learn([post(number) for number in (1, 2, 3)], examples)
    dated = taught.apply(post(4))
    assert (dated.status, dated.fields["posted"]) == ("ok", date(language, 4))
    assert taught.apply(post(5, is_dated=False)).fields == {"title": words(language, 5), "posted": None}


@pytest.mark.parametrize(
    ("score", "votes", "other", "beside"),
    [
        ("{}.4", "{}21人评价", "201{}", "{}3分钟"),
        ("{}.4", "{}21 ratings", "{}56", "pages"),
        ("{}9元", "包邮", "{}31", "人付款"),
        ("{}5%", "liked it", "{}", "seasons"),
    ],
)
@pytest.mark.parametrize(
    "block",
    ["<li><b>{}</b> <i>{}</i></li>", '<div class="stat"><span class="n">{}</span><span>{}</span></div>'],
)
def test_an_absent_number_is_not_the_next_block_s(score, votes, other, beside, block):
    def item(number, is_rated=True):
        first, second = (
            block.format(a.format(number), b.format(number)) for a, b in ((score, votes), (other, beside))
        )
        return page(f'<h1>{words("zh", number)}</h1><ul class="stats">{first * is_rated}{second}</ul>')

    examples = {at: {"title": words("zh", at + 3), "score": score.format(at + 3)} for at in range(2)}
    taught = wrapper.learn([item(number) for number in (3, 4, 5)], examples)
    rated = taught.apply(item(6))
    assert (rated.status, rated.fields["score"]) == ("ok", score.format(6))
    assert taught.apply(item(7, is_rated=False)).fields["score"] is None


@pytest.mark.parametrize(
    ("usual", "rare"),
    [
        ("<li>页数：{}</li>", '<table class="spec"><tr><td>总页数</td><td>{}</td></tr></table>'),
        ("<li><b>页数</b> <span>{}</span></li>", '<p class="note">平装，共{}页</p>'),
        ('<li class="pages">{} pages</li>', '<div class="ebook">Print length: <em>{}</em></div>'),
    ],
)
@pytest.mark.parametrize(
    "decoy", ['<input name="q" maxlength="128">', '<img src="/logo.png" width="128">', "<p>Room 128</p>"]
)
def test_a_fix_takes_the_value_and_not_an_equal_constant(usual, rare, decoy):
    def book(number, count, form):
        facts = f"<ul><li>ISBN：97871{number}4420</li>{form.format(count) * (form == usual)}</ul>"
        return page(f"{decoy}<h1>{words('zh', number)}</h1>{facts}{form.format(count) * (form == rare)}")

    samples = [book(number, 211 + 37 * number, usual) for number in range(3)]
    taught = wrapper.learn(
        samples, {at: {"title": words("zh", at), "pages": 211 + 37 * at} for at in range(2)}
    )
    fixed = taught.update([*samples, book(3, 128, rare)], {3: {"pages": "128"}})
    assert [fixed.apply(book(5, 96, form)).fields["pages"] for form in (usual, rare)] == ["96", "96"]


@languages
@pytest.mark.parametrize(
    "card",
    [
        '<li><h2><a href="/b/{at}">{title}</a></h2><span class="author">{author}</span><span class="price">{price}</span></li>',
        '<div class="book"><h1>{title}</h1><p class="author">{author}</p><p class="price">{price}</p></div>',
        '<table><tr><td><a href="/b/{at}">{title}</a></td><td>{author}</td><td class="price">{price}</td></tr></table>',
    ],
)
@pytest.mark.parametrize("heading", ["", "<h1>TOP 10</h1>"])
def test_a_listing_is_not_its_first_item(language, card, heading):
    def values(at):
        return {
            "title": words(language, at),
            "author": words(language, -at - 1, 2),
            "price": f"¥{at + 2}9.00",
        }

    def book(at):
        shown = '<h1>{title}</h1><p class="author">{author}</p><p class="price">{price}</p>'.format(
            **values(at)
        )
        return page(f'<div class="book">{shown}</div>')

    taught = wrapper.learn(map(book, range(3)), {at: values(at) for at in range(2)})
    assert taught.apply(book(4)).status == "ok"
    listing = taught.apply(page(heading + "".join(card.format(at=at, **values(at)) for at in range(5, 11))))
    assert (listing.status, any(listing.fields.values())) == ("mismatch", False)
