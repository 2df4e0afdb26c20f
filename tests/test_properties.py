"""Random data through random templates."""

import os
import random
import subprocess
import sys

import pytest
from pages import EXAMPLES, page

import wrapper
from wrapper.model.file import dumps

SEEDS = range(15)
PAIR_FORMS = [
    ("div", "<b>{}:</b> {}<br>"),
    ("dl", "<dt>{}</dt><dd>{}</dd>"),
    ("table", "<tr><th>{}</th><td>{}</td></tr>"),
]


def words(chance):
    return " ".join("".join(chance.choices("bcdfgklmnprstaeiou", k=7)) for _ in range(chance.randint(1, 3)))


class Site:
    def __init__(self, seed):
        self.chance = chance = random.Random(seed)
        self.fields = {
            name: chance.choice(["p", "div", "span", "h2"])
            for name in chance.sample(["maker", "colour", "origin", "grade"], 3)
        }
        self.keys = chance.sample(["Height", "Width", "Finish", "产地", "型号"], 3)
        self.block, self.pair = chance.choice(PAIR_FORMS)
        self.outer, self.row, self.cell = chance.choice(
            [("ul", "li", "span"), ("table", "tr", "td"), ("div", "div", "p")]
        )
        self.order = chance.sample(range(3), 3)
        self.layers = [chance.randint(0, 3) for _ in range(3)]

    def sample(self):
        chance = self.chance
        data = {
            "fields": {name: words(chance) for name in self.fields},
            "pairs": {key: [words(chance)] for key in self.keys},
            "rows": [{"part": words(chance), "code": words(chance)} for _ in range(chance.randint(3, 7))],
        }
        cells = (
            "".join(f'<{self.cell} class="{k}">{v}</{self.cell}>' for k, v in row.items())
            for row in data["rows"]
        )
        blocks = [
            "".join(
                f'<{tag} class="{name}">{data["fields"][name]}</{tag}>' for name, tag in self.fields.items()
            ),
            f"<{self.block}>{''.join(self.pair.format(k, v[0]) for k, v in data['pairs'].items())}</{self.block}>",
            f"<{self.outer}>"
            + "".join(f'<{self.row} class="entry">{each}</{self.row}>' for each in cells)
            + f"</{self.outer}>",
        ]
        laid = (
            f'<section class="s{"abc"[n]}">{"<div>" * self.layers[n]}{blocks[n]}{"</div>" * self.layers[n]}</section>'
            for n in self.order
        )
        return page("".join(laid)), data


@pytest.mark.parametrize("seed", SEEDS)
def test_the_data_comes_back(seed):
    site = Site(seed)
    samples = [site.sample() for _ in range(4)]
    known = set(samples[0][1]["fields"].values())

    def judge(offers):
        """Random letters don't look like data, so the fields are asked for."""
        wanted = [each for each in offers if each["kept"] or known.intersection(each["values"])]
        return {each["id"]: each["name"] if each["kept"] else f"x{each['id']}" for each in wanted}

    learned = wrapper.learn([html for html, _ in samples], choose=judge)
    html, data = site.sample()
    result = learned.apply(html)
    assert sorted(result.fields.values()) == sorted(data["fields"].values())
    assert result.pairs == data["pairs"]
    assert list(result.records.values()) == [data["rows"]]


@pytest.mark.parametrize("seed", SEEDS)
def test_taught_data_comes_back(seed):
    site = Site(seed)
    samples = [site.sample() for _ in range(4)]
    wanted = [
        data["fields"] | {key: values[0] for key, values in data["pairs"].items()} for _, data in samples
    ]
    examples = {n: wanted[n] | {"rows": samples[n][1]["rows"][:2]} for n in range(2)}
    result = wrapper.learn([html for html, _ in samples[:3]], examples).apply(samples[3][0])
    assert (result.fields, result.records) == (wanted[3], {"rows": samples[3][1]["rows"]})


@pytest.mark.parametrize("seed", SEEDS[:8])
def test_neither_order_nor_saving_changes_anything(seed, tmp_path):
    site = Site(seed)
    pages = [site.sample()[0] for _ in range(5)]
    learned = wrapper.learn(pages[:4])
    assert dumps(wrapper.learn(site.chance.sample(pages[:4], 4))._model) == dumps(learned._model)
    learned.save(tmp_path / "w.json")
    loaded = wrapper.load(tmp_path / "w.json")
    assert dumps(loaded._model) == dumps(learned._model)
    assert loaded.apply(pages[4]) == learned.apply(pages[4])


def test_the_hash_seed_changes_nothing(tmp_path):
    films = EXAMPLES / "films"
    for seed in "12":
        command = [
            "learn",
            films / "samples",
            "--examples",
            films / "examples.json",
            "--name",
            "w",
            "-o",
            tmp_path / f"{seed}.json",
        ]
        subprocess.run(
            [sys.executable, "-m", "wrapper", *command], env=os.environ | {"PYTHONHASHSEED": seed}, check=True
        )
    assert (tmp_path / "1.json").read_bytes() == (tmp_path / "2.json").read_bytes()
