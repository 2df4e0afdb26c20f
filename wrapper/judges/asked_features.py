"""What speaks for a slot being a field that is asked for. No feature depends on which field that is."""

import re
from collections.abc import Collection, Iterable, Sequence
from statistics import fmean

import numpy as np

from wrapper.judges.nearness import Numbers, Phrases, name_words
from wrapper.judges.standard_names import NONE, Affinities, affinities
from wrapper.judges.standard_names import standard as standard_names
from wrapper.judges.verdict import Verdict
from wrapper.meaning.sorts import NUMERIC, SORTS, promised_by, sorts_of
from wrapper.meaning.vectors import vector_of
from wrapper.meaning.wanted import Wanted
from wrapper.page.class_words import MUTE_WORDS, words_in
from wrapper.structure.cues import Cues, words_of
from wrapper.structure.trees import UNKNOWN
from wrapper.values.form import form_similarity

Columns = dict[str, Numbers]  # each feature, with a value for each slot

JUDGED_VALUES = 6
MAX_PHRASES = 12  # of one kind around one slot
FROM_DESCRIPTION = 0.8  # what a word of the description is worth beside the name
MIN_TELLING_BYTES = 4  # a shorter word of a description is one such as "the"
MAX_NAME_WORDS = 3
OWN_NAMERS = ("label", "beside", "heading", "mark", "icon", "property", "shared")
NAMERS = (*OWN_NAMERS, "outer", "address")
WORDED = ("title", "name", "place", "prose")
# The features of the untaught judge that this one sees too.
OF_SLOT = """in_row in_data_table source_part source_link source_picture source_markup source_pair
source_attribute units filled many count has_label is_by_position is_first is_main_text copies digits chars
all_chars distinct subject is_title is_struck in_link in_hidden in_breadcrumb in_unit from_title has_colon
has_letter texts styles heading of_longest longer_copy fuller_copy form_fact form_framed""".split()
# Each of these is also held against the best slot for the field, and against the best field for the slot.
CONTESTED = ("named", "near", "words", "standard", "value_near", "sort_fit", "like_values", "like_form")


def asked_features(fields: Sequence[Wanted], verdicts: Sequence[Verdict]) -> list[Columns]:
    """Return the features of all the slots for each field."""
    offers = _Offers(verdicts)
    table = [offers.features(field) for field in fields]
    for name in CONTESTED:
        numbers = np.array([columns[name] for columns in table])
        for row, columns in enumerate(table):
            others = np.delete(numbers, row, axis=0).max(axis=0, initial=0)
            columns[f"{name}_behind"] = numbers[row].max() - numbers[row]
            columns[f"{name}_claimed"] = others - numbers[row]
    return table


def _phrases_of(verdict: Verdict) -> dict[str, Collection[str]]:
    slots, words = (verdict.slot, *verdict.slot.copies), verdict.words
    properties = [slot.rule.name if slot.rule else slot.markup_name for slot in slots]
    marks = _telling(words.classes)
    phrases = {
        "label": [slot.label for slot in slots if slot.is_labelled],
        "beside": [words.before, words.after],
        "heading": [words.heading],
        "mark": [*map(" ".join, zip(marks, marks[1:])), *marks],
        "icon": _telling(words.icon),
        "property": [part for name in properties for part in (name, re.split("[.:]", name)[-1])],
        "shared": words.values.split(),
        "outer": _telling(words.outer),
        "address": words.address.split(),
        "value": verdict.slot.values[:JUDGED_VALUES],
    }
    return {namer: list(dict.fromkeys(texts))[-MAX_PHRASES:] for namer, texts in phrases.items()}


def _telling(classes: str) -> list[str]:
    return [word for word in classes.split() if word not in MUTE_WORDS]


def _mean_vector(texts: Iterable[str]) -> Numbers:
    total = np.sum([vector_of(""), *map(vector_of, texts)], axis=0)
    return np.asarray(total / (np.linalg.norm(total) or 1))


def _described_by(field: Wanted) -> list[str]:
    return [word for word in words_in(field.description) if len(word.encode()) >= MIN_TELLING_BYTES]


def _short_names(field: Wanted) -> list[str]:
    """Return its name, and the one that its description would make."""
    return list(filter(None, [field.name, " ".join(_described_by(field)[:MAX_NAME_WORDS])]))


def _names_of(field: Wanted) -> dict[str, float]:
    """Return what pages may call the field, each with its worth."""
    profile = field.clues.profile
    taught = [label for label in profile.labels if label not in profile.classes]
    names = dict.fromkeys(filter(None, [*_described_by(field), field.description]), FROM_DESCRIPTION)
    return names | dict.fromkeys([field.name, *taught], 1.0)


class _Offers:
    """The slots of a table, with what is the same for every field."""

    def __init__(self, verdicts: Sequence[Verdict]) -> None:
        by_slot = list(map(_phrases_of, verdicts))
        self.phrases = {namer: Phrases([scores[namer] for scores in by_slot]) for namer in by_slot[0]}
        self.values = [verdict.slot.values[:JUDGED_VALUES] for verdict in verdicts]
        self.vectors = np.array(list(map(_mean_vector, self.values)))
        self.sorts = {
            sort: _numbers(fmean(sorts_of(value)[sort] for value in values) for values in self.values)
            for sort in SORTS
        }
        self.standard = np.array([list(verdict.names.values()) for verdict in verdicts], np.float32)
        self.own = {name: _numbers(one.features.get(name, UNKNOWN) for one in verdicts) for name in OF_SLOT}
        self.own["untaught"] = _numbers(verdict.likelihood for verdict in verdicts)
        self.own["is_kept"] = _numbers(verdict.is_kept for verdict in verdicts)
        self.own["untaught_odds"] = np.log10(self.own["untaught"].clip(1e-3))
        self.own |= {f"looks_{sort}": numbers for sort, numbers in self.sorts.items()}
        self.own["nameless"] = self.standard[:, standard_names().names.index(NONE)]

    def features(self, field: Wanted) -> Columns:
        columns = self.own | self._by_words(field) | self._by_standard(field) | self._by_sort(field)
        return columns | self._by_word_of_name(field) | self._by_cues(field) | self._by_other_sites(field)

    def _for_all(self, number: float) -> Numbers:
        return np.full(len(self.values), number, np.float32)

    def _by_words(self, field: Wanted) -> Columns:
        names = _names_of(field)
        nearness = {namer: phrases.nearness(names) for namer, phrases in self.phrases.items()}
        columns = {
            f"{namer}_{measure}": numbers
            for namer in nearness
            for measure, numbers in nearness[namer]._asdict().items()
        }
        near, part, words, covered = np.array([nearness[namer] for namer in OWN_NAMERS]).swapaxes(0, 1)
        return columns | {
            "near": ((near + part) / 2).max(axis=0),
            "words": words.max(axis=0),
            "exact": (words * covered).max(axis=0),
            "named": ((near + part + words * (1 + covered)) / 4).max(axis=0),
            "value_near": self.vectors @ _mean_vector([field.name, field.description]),
            "wants_list": self._for_all(field.many),
        }

    def _by_word_of_name(self, field: Wanted) -> Columns:
        """The words of `company_url` may be borne out by different things: a class, and being a link."""
        by_name = []
        for name in _short_names(field):
            by_word = np.array(list(map(self._bears_out, name_words(name) or (name,))))
            by_name.append([by_word[0], by_word[-1], by_word.min(axis=0)])
        return dict(zip(("first_word", "last_word", "worst_word"), np.max(by_name, axis=0)))

    def _bears_out(self, word: str) -> Numbers:
        around = [self.phrases[namer].nearness({word: 1}).part for namer in NAMERS]
        return np.asarray(np.max([*around, self.standard @ affinities(word).cued], axis=0))

    def _by_standard(self, field: Wanted) -> Columns:
        """Compare the standard names that the namer would give a slot with the name that is asked for."""
        affinity = Affinities(*np.max([affinities(name) for name in _short_names(field)], axis=0))
        columns = {
            f"standard_{kind}": self.standard @ numbers for kind, numbers in affinity._asdict().items()
        }
        unrelated = np.where(affinity.cued + affinity.near > 0, 0, self.standard)
        unrelated[:, standard_names().names.index(NONE)] = 0
        return columns | {
            "standard": np.mean(list(columns.values()), axis=0),
            "standard_other": unrelated.max(axis=1),
            "is_standard": self._for_all(affinity.same.max()),
            "is_cued": self._for_all(affinity.cued.max()),
        }

    def _by_sort(self, field: Wanted) -> Columns:
        promised = promised_by(field.name)
        if max(promised.values()) <= 1 / 2 and field.description:
            promised = promised_by(field.description)
        profile = field.clues.profile
        if profile.is_heading:
            promised = promised | {"title": 1}
        if profile.is_prose or profile.shape == "lines":
            promised = promised | {"prose": 1}
        first = max(promised, key=promised.__getitem__)
        wants_digits = max(promised[sort] for sort in NUMERIC) - max(promised[sort] for sort in WORDED)
        columns = {f"wants_{sort}": self._for_all(promised[sort]) for sort in SORTS}
        return columns | {
            "sort_fit": np.max([promised[sort] ** 2 * self.sorts[sort] for sort in SORTS], axis=0),
            "sort_miss": promised[first] ** 2 * (1 - self.sorts[first]),
            "digits_fit": wants_digits * (2 * np.sqrt(self.own["digits"]) - 1),
        }

    def _by_cues(self, field: Wanted) -> Columns:
        """A kind's standard fields, and fields that other sites taught, have words that tell of them."""

        def share(cues: Cues, *namers: str) -> Numbers:
            phrases = [self.phrases[namer] for namer in namers]
            shares = [one.best([cues.share(words_of(text)) for text in one.texts]) for one in phrases]
            return np.asarray(np.max(shares, axis=0))

        clues, properties = field.clues, self.phrases["property"]
        return {
            "label_cue": share(clues.labels, "label", "beside", "heading"),
            "label_against": share(clues.not_labels, "label", "beside"),
            "mark_cue": share(clues.classes, "mark"),
            "mark_against": share(clues.not_classes, "mark", "outer"),
            "value_cue": share(clues.words, "value"),
            "property_cue": properties.best([_is_among(name, clues.properties) for name in properties.texts]),
        }

    def _by_other_sites(self, field: Wanted) -> Columns:
        values, form = field.clues.profile.values, field.clues.profile.form
        columns = dict.fromkeys(("like_values", "like_form"), self._for_all(UNKNOWN))
        if values:
            columns["like_values"] = self.vectors @ _mean_vector(values)
        if form:
            columns["like_form"] = _numbers(
                fmean(form_similarity(value, form) for value in values) for values in self.values
            )
        return columns


def _is_among(markup_name: str, properties: Sequence[str]) -> bool:
    """A name from JSON-LD starts with its item's type, as in "Product.offers.price"."""
    return any(name in properties for name in (markup_name, markup_name.partition(".")[2]) if name)


def _numbers(numbers: Iterable[float]) -> Numbers:
    return np.fromiter(numbers, np.float32)
