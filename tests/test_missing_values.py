"""A value that a page lacks is empty, though a like text stands ready to take its place."""

import pytest
from pages import page

import wrapper

FILMS = [
    ("Salt Roads", "1998", "7.4", "3 May 1998", "Ann Reed", "Tom Vale"),
    ("The Glass Orchard", "2004", "8.1", "19 June 2004", "Bo Lindqvist", "Ida Marsh"),
    ("Winter Post", "2011", "6.9", "7 March 2011", "Cy Okafor", "Lena Frost"),
    ("Low Tide", "2023", "7.7", "28 April 2023", "Dee Santos", "Max Rowan"),
]
NAMES = ("title", "year", "rating", "released", "director", "actor")


def values(index):
    return dict(zip(NAMES, FILMS[index]))


def film(index, classes, missing=None):
    facts = values(index)

    def part(name, tag):
        mark = f' class="{name}"' if classes else ""
        return "" if name == missing else f"<{tag}{mark}>{facts[name]}</{tag}>"

    people = "".join(
        f'<meta name="person" content="{facts[name]}">' for name in ("director", "actor") if name != missing
    )
    comments = "".join(
        f'<div class="comment"><time>{index + day} July 2024</time><p>Seen {index + day} times now.</p></div>'
        for day in (2, 11)
    )
    director = "" if missing == "director" else f"<p><b>Director:</b> {part('director', 'span')}</p>"
    return page(
        f"""<h1>{facts["title"]}</h1><div class="figures">{part("rating", "span")} {part("year", "span")}</div>
<div class="facts">{part("released", "time")}{director}<p><b>Starring:</b> {part("actor", "span")}</p></div>
<div class="comments"><h2>Comments</h2>{comments}</div>"""
    ).replace("</head>", people + "</head>")


@pytest.mark.parametrize("samples", [1, 3])
@pytest.mark.parametrize("classes", [True, False], ids=["classes", "no classes"])
@pytest.mark.parametrize(
    "missing", ["rating", "released", "director"], ids=["year", "comment's date", "actor in a meta tag"]
)
def test_a_stand_in_is_not_taken(missing, classes, samples):
    examples = {n: {name: values(n)[name] for name in ("title", missing)} for n in range(min(samples, 2))}
    learned = wrapper.learn([film(n, classes) for n in range(samples)], examples)
    assert learned.apply(film(3, classes)).fields == {"title": "Low Tide", missing: values(3)[missing]}
    assert learned.apply(film(3, classes, missing)).fields == {"title": "Low Tide", missing: None}


@pytest.mark.parametrize("missing", ["rating", "released", "director"])
def test_the_other_values_stay(missing):
    learned = wrapper.learn([film(n, True) for n in range(3)], {n: values(n) for n in range(2)})
    assert learned.apply(film(3, True, missing)).fields == values(3) | {missing: None}
