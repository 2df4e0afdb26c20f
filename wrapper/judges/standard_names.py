"""The standard names of columns, and the fitted model that says how likely each is a slot's name."""

import tomllib
from functools import cache, lru_cache
from math import isnan, log1p
from pathlib import Path
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from wrapper.judges.nearness import name_words
from wrapper.meaning.vectors import vector_of, vectors_of
from wrapper.slots.describe import LOOKS, PART_FORMS, Features
from wrapper.slots.words import Words
from wrapper.structure.cues import words_of
from wrapper.structure.trees import stored

NONE = "none"  # stands for any name that is not a standard one
UNRELATED = 0.45  # the vectors of two words that have nothing in common are seldom nearer
BY_VECTOR = ("classes", "before", "after", "heading", "values")
SHARES = [
    *LOOKS,
    *(f"form_{form}" for form in PART_FORMS),
    *"""source_link source_picture source_markup source_list in_row many is_first is_main_text digits distinct
    filled counts_up in_link in_bold in_struck in_breadcrumb in_caption in_comments in_item is_paragraph
    is_title is_struck in_page_head picture_in_head in_unit has_picture starts_with_heading subject
    patterns of_unit_chars of_longest holds_title source_options""".split(),
]
# Each of these counts as a number, and also by the limits that it lies below.
SIZES = {
    "chars": (4, 12, 30, 80, 200, 600),
    "all_chars": (1500,),
    "texts": (2, 6),
    "from_title": (-0.5, 1.5, 5, 20),
    "heading": (0.5, 1.5),
    "count": (3,),
}


class Standard(NamedTuple):
    names: list[str]
    cues: dict[str, list[int]]  # for a word, the numbers of the names that it tells of
    says: dict[str, list[int]]
    looks: list[str]
    vectors: NDArray[np.float32]  # of each name and its first cues


@cache
def standard() -> Standard:
    table = tomllib.loads(Path(__file__).with_name("names.toml").read_text("utf-8"))
    table[NONE] = table.pop(NONE)  # it comes last, wherever the file has it
    cues: dict[str, list[int]] = {}
    says: dict[str, list[int]] = {}
    for number, entry in enumerate(table.values()):
        for index, key in ((cues, "cues"), (says, "says")):
            for word in words_of(entry.get(key, "")):
                index.setdefault(word, []).append(number)
    vectors = [[vector_of(word) for word in (entry["cues"].split() * 3)[:3]] for entry in table.values()]
    looks = [entry.get("looks", "") for entry in table.values()]
    return Standard(list(table), cues, says, looks, np.array(vectors))


@lru_cache(maxsize=2**13)
def _cued(text: str, by_value: bool = False) -> NDArray[np.float32]:
    index = standard().says if by_value else standard().cues
    cued = np.zeros(len(standard().names), np.float32)
    for word in words_of(text):
        cued[index.get(word, [])] = 1
    return cued


@lru_cache(maxsize=2**13)
def _near(text: str) -> NDArray[np.float32]:
    nearness = (standard().vectors @ vectors_of(text).T).max(axis=(1, 2))
    return np.asarray(((nearness - UNRELATED) / (1 - UNRELATED)).clip(0), np.float32)


@lru_cache(maxsize=2**13)
def _named(text: str) -> NDArray[np.float32]:
    words = set(words_of(text))
    return np.array([words.issuperset(name) for name in _name_words()], np.float32)


@cache
def _name_words() -> list[tuple[str, ...]]:
    return [words_of(name.replace("_", " ")) for name in standard().names]


@lru_cache(maxsize=2**10)
def cues_of(words: Words) -> dict[str, NDArray[np.float32]]:
    """Return how much each kind of word speaks for each standard name."""
    cues = {f"cue_{kind}": _cued(text) for kind, text in words._asdict().items()}
    cues |= {f"near_{kind}": _near(getattr(words, kind)) for kind in BY_VECTOR}
    return cues | {
        "says_values": _cued(words.values, by_value=True),
        "says_after": _cued(f"{words.before} {words.after}", by_value=True),
        "named_classes": _named(words.classes),
        "named_properties": _named(words.properties),
        "cue_last_class": _cued(words.classes.rpartition(" ")[2]),
    }


class Affinities(NamedTuple):
    """Each has a number from 0 to 1 for each standard name."""

    same: NDArray[np.float32]  # it is the given name
    cued: NDArray[np.float32]  # the share of the given name's words that tell of it
    last: NDArray[np.float32]  # the last word tells of it; that word says what a `release_date` is
    near: NDArray[np.float32]  # in meaning


@lru_cache(maxsize=2**10)
def affinities(name: str) -> Affinities:
    """Return how much a name that a user gave has in common with each standard name."""
    words = name_words(name) or (name,)
    standards = _name_words()
    told = [np.maximum(_cued(word), [word in known[-1:] for known in standards]) for word in words]
    named = [
        np.maximum(numbers, [word in known for known in standards]) for word, numbers in zip(words, told)
    ]
    cued = np.mean(named if len(words) > 1 else told, axis=0)
    same = np.array([known == words for known in standards], np.float32)
    is_a_name = np.array([known != NONE for known in standard().names])
    measures = same, cued, told[-1], _near(" ".join(words))
    return Affinities(*(np.where(is_a_name, numbers, 0) for numbers in measures))


class NameFeatures(NamedTuple):
    shared: NDArray[np.float32]  # a row for each feature, with a value for each name
    terms: dict[str, float]  # the model has a weight for each of these and each name


def name_features(features: Features, words: Words) -> NameFeatures:
    looks = [_known(features[name]) if name else 0 for name in standard().looks]
    lacks = [1 - value if name else 0 for name, value in zip(standard().looks, looks)]
    shared = np.array([*cues_of(words).values(), looks, lacks], np.float32)
    terms = {"base": 1.0} | {name: value for name in SHARES if (value := _known(features[name]))}
    for name, limits in SIZES.items():
        terms[name] = log1p(abs(_known(features[name]))) / 4
        terms |= {f"{name}<{limit}": 1.0 for limit in limits if features[name] < limit}
    terms |= {f"class {word}": 1.0 for word in words_of(f"{words.classes} {words.icon}")}
    terms |= {f"outer {word}": 0.5 for word in words_of(words.outer)}
    terms |= {f"text {word}": 1.0 for word in words_of(f"{words.before} {words.heading} {words.values}")}
    return NameFeatures(shared, terms)


def _known(value: float) -> float:
    return 0.0 if isnan(value) else float(value)


def name_likelihoods(features: Features, words: Words) -> dict[str, float]:
    """Return the likelihood of each standard name, and that of NONE. They add up to 1."""
    shared, terms = name_features(features, words)
    model = stored("names")
    scores = np.array(model["shared"]) @ shared
    numbers = {name: number for number, name in enumerate(standard().names)}
    for term, value in terms.items():
        for name, weight in model["terms"].get(term, {}).items():
            scores[numbers[name]] += weight * value
    odds = np.exp(scores - scores.max())
    return dict(zip(standard().names, (odds / odds.sum()).tolist()))
