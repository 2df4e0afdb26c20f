"""What the model knows of an offer as a wanted field's value. No feature depends on which field it is."""

import re
from collections import Counter
from collections.abc import Collection, Iterable, Sequence
from functools import lru_cache
from math import log1p
from statistics import fmean

import numpy as np

from wrapper.meaning.offers import Offer, Unit
from wrapper.meaning.sorts import NUMERIC, SORTS, promised_by, sorts_of
from wrapper.meaning.vectors import vector_of, vectors_of
from wrapper.meaning.wanted import Wanted
from wrapper.page.class_words import MUTE_WORDS, words_in
from wrapper.page.spelling import letters
from wrapper.structure.cues import Cues, words_of
from wrapper.structure.row_proposals import kind_of
from wrapper.structure.trees import UNKNOWN
from wrapper.values.form import form_similarity

Features = dict[str, float]

JUDGED_VALUES = 6
PROSE_BYTES = 80
STEM_CHARS = 5  # "published" and "publisher" count as half the same word
FROM_DESCRIPTION = 0.8  # what a word of the description is worth beside the name
NAMERS = ("label", "beside", "mark", "outer", "property")
NAMINGS = ("near", "part", "words", "covered")
REGIONS = ("menu", "foot", "side", "related", "form", "link", "struck", "hidden")
NOT_A_WORD = re.compile(r"[\W\d_]+")


class Described:
    """An offer, with what is the same for every field."""

    def __init__(self, offer: Offer, units: Sequence[Unit], is_cell: bool) -> None:
        self.offer, self.texts = offer, offer.texts[:JUDGED_VALUES]
        self.sorts = {sort: fmean([sorts_of(text)[sort] for text in self.texts]) for sort in SORTS}
        counts = Counter(
            word for text in set(self.texts) for word in set(NOT_A_WORD.split(text[:60])) if word
        )
        units_of_value = {word for word, count in counts.items() if count > max(1, len(self.texts) / 2)}
        marks, outer = (each - MUTE_WORDS for each in (offer.marks, offer.outer_marks))
        self.namers: dict[str, Collection[str]] = {
            "label": offer.labels,
            "beside": offer.before | units_of_value | (offer.after if self.sorts["count"] else set()),
            "mark": marks | {" ".join(sorted(marks))} - {""},
            "outer": outer,
            "property": {part for each in offer.properties for part in (each, re.split("[.:]", each)[-1])},
        }
        self.vector = _mean_vector(self.texts)
        self.features = self._of_values(len(units)) | self._of_place(units) | {"is_cell": is_cell}

    def _of_values(self, unit_count: int) -> Features:
        offer, text = self.offer, " ".join(self.texts)
        return {f"from_{each}": offer.source == each for each in ("text", "part", "pair", "markup")} | {
            "filled": len(offer.pieces) / unit_count,
            "variety": len(set(offer.texts)) / len(offer.pieces) if len(offer.pieces) > 1 else UNKNOWN,
            "constant_on": len(offer.pieces) if len(set(offer.texts)) == 1 else 1,
            "prose": min(1, max(0, log1p(len(text.encode()) / len(self.texts) / PROSE_BYTES) - 1 / 3)),
            "digits": sum(map(str.isdigit, text)) / len(text),
            "colons": fmean([bool(re.search(r"[^\W\d] ?[:：](?!/)", each[:40])) for each in self.texts]),
            "values": fmean(map(len, offer.pieces.values())),
            "copies": offer.copies,
            "by_position": offer.by_position,
            "has_label": bool(offer.labels),
            "has_property": bool(offer.properties),
            "is_address": offer.source in ("href", "src"),
            "subject": offer.subject,
        }

    def _of_place(self, units: Sequence[Unit]) -> Features:
        number, (first, *_) = next(iter(self.offer.pieces.items()))
        (outline, start, end), box, spelling = units[number], first.box, letters(first.text)
        title = letters(outline.head_title)
        features = {f"in_{region}": box.is_in(region) if box else UNKNOWN for region in REGIONS}
        origin = outline.title if end - start == len(outline.stretches) else start
        inside = outline.stretches[first.start : first.end] if self.offer.source == "element" else []
        is_heading = bool(box and box.heading and (origin == start or first.start <= origin < first.end))
        return features | {
            "title": max(len(spelling) / len(title) if spelling in title else 0, is_heading)
            * (len(set(self.texts)) > 1 or len(self.texts) == 1),
            "lines": len({each.line for each in inside}),
            "styles": len({kind_of(each.box) for each in inside}),
            "from_start": first.start - origin if box else UNKNOWN,
            "distance": abs(first.start - origin) if box else UNKNOWN,
        }


def _mean_vector(texts: Iterable[str]) -> np.ndarray:
    total = np.sum([vector_of(""), *map(vector_of, texts)], axis=0)
    return np.asarray(total / (np.linalg.norm(total) or 1))


@lru_cache(maxsize=8192)
def _words(text: str) -> tuple[str, ...]:
    return words_of(" ".join(words_in(text) + re.findall(r"\d+", text)))


def _shared(name: str, text: str) -> tuple[float, float]:
    """The share of the name's words that the text has, and of the text's words that the name has."""
    own, theirs = _words(name), _words(text)
    if not (own and theirs):
        return 0, 0
    if "".join(own) == "".join(theirs):
        return 1, 1
    stems = {word[:STEM_CHARS] for word in theirs}
    count = sum(1 if word in theirs else (word[:STEM_CHARS] in stems) / 2 for word in own)
    return count / len(own), min(1, count / len(theirs))


class Asker:
    """A wanted field, made ready to be held against many offers."""

    def __init__(self, wanted: Wanted) -> None:
        self.wanted, self.clues, self.profile = wanted, wanted.clues, wanted.clues.profile
        taught = [each for each in self.profile.labels if each not in self.profile.classes]
        described = [word for word in words_in(wanted.description) if len(word.encode()) > 3]
        self.names = dict.fromkeys([*described, wanted.description], FROM_DESCRIPTION)
        self.names |= dict.fromkeys([wanted.name, *taught], 1.0)
        self.vectors = np.array([vector_of(name) * worth for name, worth in self.names.items()])
        self.own = _mean_vector([wanted.name, wanted.description])
        self.values = _mean_vector(self.profile.values) if self.profile.values else None
        self.promised = promised_by(wanted.name)
        if not any(each > 0.5 for each in self.promised.values()) and wanted.description:
            self.promised = promised_by(wanted.description)
        self._named: dict[str, tuple[float, ...]] = {}

    def _naming(self, text: str) -> tuple[float, ...]:
        """Its nearness in meaning, that of its nearest word, and the two shares of words."""
        if text not in self._named:
            shares = [[share * worth for share in _shared(name, text)] for name, worth in self.names.items()]
            found, covered = max(shares, key=sum)
            near = (self.vectors @ vectors_of(text).T).max(axis=0).tolist()
            # A word that has no vector is still as near as can be to itself.
            self._named[text] = max(near[0], found * covered), max(*near, found), found, covered
        return self._named[text]

    def features(self, offer: Described) -> Features:
        features = dict(offer.features)
        for namer, texts in offer.namers.items():
            best = map(max, zip((0,) * len(NAMINGS), *map(self._naming, texts)))
            features |= {f"{namer}_{each}": number for each, number in zip(NAMINGS, best)}
        own = [[features[f"{namer}_{each}"] for each in NAMINGS] for namer in NAMERS if namer != "outer"]
        features["near"] = max((near + part) / 2 for near, part, _, _ in own)
        features["words"] = max(found for _, _, found, _ in own)
        features["is_exact"] = any(found == covered == 1 for _, _, found, covered in own)
        features["is_own_label"] = any(
            _shared(self.wanted.name, each) == (1, 1) for each in offer.namers["label"]
        )
        features["named"] = max(
            (near + part + found * (1 + covered)) / 4 for near, part, found, covered in own
        )
        # A title and a description stand out on every page. That counts for them only where they are wanted.
        for sort in ("title", "prose"):
            wants, has = (
                1 if self.profile.is_heading and sort == "title" else self.promised[sort],
                features.pop(sort),
            )
            wants = (
                1 if sort == "prose" and (self.profile.is_prose or self.profile.shape == "lines") else wants
            )
            features |= {f"{sort}_fit": wants**2 * has, f"{sort}_miss": (1 - wants**2) * has}
        return features | self._cues(offer) | self._sorts(offer)

    def _cues(self, offer: Described) -> Features:
        def share(cues: Cues, *namers: str) -> float:
            return max(
                [cues.share(words_of(text)) for each in namers for text in offer.namers[each]], default=0
            )

        clues = self.clues
        return {
            "label_cue": share(clues.labels, "label", "beside"),
            "label_against": share(clues.not_labels, "label", "beside"),
            "mark_cue": share(clues.classes, "mark"),
            "mark_against": share(clues.not_classes, "mark", "outer"),
            "property_cue": not offer.offer.properties.isdisjoint(clues.properties),
            "is_standard": bool(self.profile.standard),
            "wants_list": self.wanted.many,
        }

    def _sorts(self, offer: Described) -> Features:
        promised, form = self.promised, self.profile.form
        first = max(promised, key=promised.__getitem__)
        numeric = max(promised[sort] for sort in NUMERIC)
        worded = max(promised[sort] for sort in ("title", "name", "place", "prose"))
        has_digits = fmean([any(map(str.isdigit, text[:40])) for text in offer.texts])
        return {
            "sort_fit": max(each**2 * offer.sorts[sort] for sort, each in promised.items()),
            "sort_miss": promised[first] ** 2 * (1 - offer.sorts[first]),
            "digits_fit": (numeric - worded) * (2 * has_digits - 1),
            "wants_title": 1 if self.profile.is_heading else promised["title"],
            "wants_prose": promised["prose"],
            "value_near": float(self.own @ offer.vector),
            "like_values": UNKNOWN if self.values is None else float(self.values @ offer.vector),
            "like_form": fmean([form_similarity(text, form) for text in offer.texts]) if form else UNKNOWN,
        }


def add_rivalry(table: Sequence[Sequence[Features]]) -> None:
    """`table` has a row for each field and a column for each offer. Each is held against the best of both."""
    for name in ("named", "near", "words", "value_near", "like_values", "like_form"):
        numbers = np.array([[each[name] for each in row] for row in table], float)
        behind, ordered = numbers.max(axis=1)[:, None] - numbers, np.sort(numbers, axis=0)
        best_other = np.where(numbers == ordered[-1], ordered[-2] if len(table) > 1 else 0, ordered[-1])
        for row, own, claimed in zip(table, behind.tolist(), (best_other - numbers).tolist()):
            for features, lag, claim in zip(row, own, claimed):
                features[f"{name}_behind"], features[f"{name}_claimed"] = lag, claim
