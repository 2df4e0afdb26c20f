"""Noting what a taught field is: its labels, its form, and what else on the page says the same."""

from collections import Counter
from collections.abc import Iterable, Iterator, Mapping, Sequence
from itertools import chain, islice
from statistics import fmean, median
from typing import NamedTuple

from msgspec.structs import replace

from wrapper.meaning.clues import Clues, standard_clues
from wrapper.meaning.kinds import standard_called, standard_names, standard_profile
from wrapper.meaning.mentions import key_of
from wrapper.meaning.value_features import marks_around
from wrapper.model.profile import Profile, Shape
from wrapper.page.class_words import MUTE_WORDS, words_in
from wrapper.page.labels import as_key, is_declared_label
from wrapper.page.spelling import letters, spans
from wrapper.structure.cues import words_of
from wrapper.structure.outline import Box, Outline
from wrapper.values.form import MAX_PATTERNS, Form, form_of
from wrapper.values.spot import SPOTTERS

MAX_NOTED = 8  # labels, classes, properties or words of one field
MAX_VALUES = 3
MAX_VALUE_CHARS = 60
MAX_OCCURRENCES = 3
MAX_PAIR = 4  # stretches in the block that holds a label and its value
MAX_LABEL_WORDS = 5
MAX_VAGUE_BYTES = 3
MIN_LINE_BYTES = 24  # the values of a list are lines if they are longer, or many; else they are names or tags
MIN_LINES = 5
PROSE_BYTES = 70
COMMON_WORD = 0.3  # of a field's values

Shown = Sequence[tuple[Outline, Sequence[str]]]  # a field's values on each page that has any


class Sighting(NamedTuple):
    """What stands around a value on one page."""

    labels: list[str]
    marks: list[str]
    properties: list[str]
    types: list[str]
    is_cut: bool
    in_title: bool
    is_heading: bool


def profiles_of(fields: Mapping[str, Shown]) -> dict[str, Profile]:
    """The labels of each field speak against the others."""
    profiles = {name: _profile_of(name, shown) for name, shown in fields.items() if shown}
    opposed = {}
    for name, profile in profiles.items():
        others = [profiles[other] for other in profiles if other != name]
        opposed[name] = replace(profile, not_labels=[label for other in others for label in other.labels])
    return opposed


def _profile_of(name: str, shown: Shown) -> Profile:
    values = [value for _, values in shown for value in values]
    size, count = median(len(value.encode()) for value in values), fmean(len(values) for _, values in shown)
    called = standard_called(name)
    is_lines = count >= MIN_LINES or (count > 2 and size > MIN_LINE_BYTES)
    shape = _shape_of(values, called, shown[0][0].language, is_lines)
    sightings = [_sighting(outline, values[0], shape) for outline, values in shown]
    labels = _common([sighting.labels for sighting in sightings])
    profile = Profile(
        shape,
        labels=labels,
        marks=_common([sighting.marks for sighting in sightings]),
        properties=_common([sighting.properties for sighting in sightings]),
        types=_common([sighting.types for sighting in sightings]),
        is_cut=2 * sum(sighting.is_cut for sighting in sightings) > len(shown),
        words=_common_words(values),
        values=[value for value in dict.fromkeys(values) if len(value) <= MAX_VALUE_CHARS][:MAX_VALUES],
        form=form_of(values),
        had_label=bool(labels),
        is_prose=size > PROSE_BYTES,
        in_title=2 * sum(sighting.in_title for sighting in sightings) > len(shown),
        is_heading=2 * sum(sighting.is_heading for sighting in sightings) > len(shown),
    )
    is_title = shape == "text" and all(letters(values[0]) == _heading(outline) for outline, values in shown)
    standard = "title" if is_title else called or _standard_like(profile, name)
    return named(profile, name, standard)


def named(profile: Profile, name: str, standard: str) -> Profile:
    """A field's name is a cue too, since pages often use it in a label or a class."""
    if standard == "title" and profile.form and not (profile.is_heading or profile.in_title):
        standard = ""
    words = [word for word in words_in(name) if len(word) > 2]
    cues = list(dict.fromkeys([" ".join(words_in(name)), *words]))
    usual = standard_profile(standard).shape if standard else "text"
    shape = (
        usual if profile.shape == "text" and usual in ("title", "name", "code", "state") else profile.shape
    )
    return replace(profile, shape=shape, standard=standard, labels=[*profile.labels, *cues], classes=cues)


def _shape_of(values: Sequence[str], standard: str, language: str, is_lines: bool) -> Shape:
    usual = standard_profile(standard).shape if standard else "text"
    if usual == "lines" or (is_lines and usual != "name"):
        return "lines"
    are_addresses = all("/" in value and " " not in value for value in values)
    are_image_files = all(value.lower().endswith((".jpg", ".jpeg", ".png", ".webp")) for value in values)
    if are_addresses and (usual == "image" or are_image_files):
        return "image"
    shapes: list[Shape] = [usual, "date", "duration", "price"]
    for shape in (shape for shape in shapes if shape in SPOTTERS):
        spots = [next(SPOTTERS[shape](value, language), None) for value in values]
        spotted = [(spot, value) for spot, value in zip(spots, values) if spot]
        if shape != usual:  # it must then be sure, and at least half of the value
            sure = [(spot, value) for spot, value in spotted if not spot.is_guess]
            spotted = [(spot, value) for spot, value in sure if 2 * (spot.end - spot.start) >= len(value)]
        fitting = len(spotted)
        if 2 * fitting > len(values):
            return shape
    return "text"


def _heading(outline: Outline) -> str:
    return outline.spellings[outline.title] if outline.stretches else ""


def _sighting(outline: Outline, value: str, shape: Shape) -> Sighting:
    clues, spelling = Clues(Profile(shape)), letters(value)
    key = key_of(value, clues, outline.language)
    statements = [
        statement
        for statement in outline.statements
        if key_of(statement.values[0], clues, outline.language) == key
        and "description" not in statement.property
    ]
    places = list(islice(_occurrences(outline, value, shape == "lines"), MAX_OCCURRENCES))
    labels = (
        _heading_over(outline, at) if shape == "lines" else _label(outline, at, cut) for at, cut in places
    )
    marks = [word for at, _ in places for word in sorted(marks_around(outline.stretches[at].box))]
    heading = _heading(outline)
    return Sighting(
        list(filter(None, labels)),
        [word for word in marks if len(word) > 2 and word not in MUTE_WORDS],
        [statement.property for statement in statements],
        [statement.type for statement in statements if statement.type][:1],
        bool(places) and not spelling.startswith(outline.spellings[places[0][0]]),
        spelling in letters(outline.head_title),
        bool(heading) and (spelling in heading or spelling.startswith(heading)),
    )


def _occurrences(outline: Outline, value: str, is_line: bool) -> Iterator[tuple[int, str]]:
    """Each stretch in which the value starts, and the text before it there. Whole texts come first."""
    spelling = letters(value)
    near = sorted(range(len(outline.stretches)), key=lambda at: abs(at - outline.title))
    shown = [at for at in near if not outline.stretches[at].box.is_in("menu")]
    whole = [at for at in shown if "".join(outline.spellings[at : at + 6]).startswith(spelling)]
    yield from ((at, "") for at in whole if spelling.startswith(outline.spellings[at]))
    for at in shown:
        text = outline.stretches[at].text
        if is_line and letters(text[:MAX_VALUE_CHARS]).startswith(spelling[:20]):
            yield at, ""
        elif not is_line and spelling in outline.spellings[at] != spelling:
            yield from ((at, text[:start]) for start, _ in spans(text, value)[:1])


def _label(outline: Outline, at: int, before: str) -> str:
    box: Box = outline.stretches[at].box
    if words_of(before):
        text = before
    elif at in outline.over:
        text = outline.stretches[outline.over[at]].text
    elif at and (
        is_declared_label(outline.stretches[at - 1].item) or outline.shared(box, at - 1) <= MAX_PAIR
    ):
        text = outline.stretches[at - 1].text
    else:
        return ""
    return as_key(text) if len(words_of(text)) <= MAX_LABEL_WORDS else ""


def _heading_over(outline: Outline, at: int) -> str:
    earlier = reversed(outline.stretches[max(0, at - 4 * MAX_PAIR) : at])
    return next((as_key(stretch.text) for stretch in earlier if stretch.box.heading > 1), "")


def _common(by_page: Sequence[Sequence[str]]) -> list[str]:
    """What at least two pages had, or the only page."""
    counts = Counter(word for page in by_page for word in dict.fromkeys(page))
    return [word for word, count in counts.most_common(MAX_NOTED) if count >= min(2, len(by_page))]


def _common_words(values: Sequence[str]) -> list[str]:
    """Units and the like. Of a single value, only the words beside a number are likely to come again."""
    distinct = list(dict.fromkeys(values))
    counts = Counter(word for value in distinct for word in dict.fromkeys(words_of(value)) if word.isalpha())
    is_quantity = all(value[:1].isdigit() and len(value) < MAX_VALUE_CHARS for value in distinct)
    enough = max(1 if is_quantity else 2, COMMON_WORD * len(distinct))
    return [word for word, count in counts.most_common(MAX_NOTED) if count >= enough]


def _standard_like(profile: Profile, called: str) -> str:
    """The standard field that has this one's markup property or label, whatever the user called it."""
    for name in standard_names():
        clues = standard_clues(name)
        if name != "title" and profile.shape == (
            clues.shape if clues.shape not in ("name", "code", "state") else "text"
        ):
            # "By" stands before an author, a maker and a publisher alike.
            has_class = any(clues.classes.count(words_of(mark)) for mark in profile.marks)
            labels = [
                label
                for label in (*profile.labels, called)
                if has_class or len(label.encode()) > MAX_VAGUE_BYTES
            ]
            has_label = any(clues.labels.share(words_of(label)) == 1 for label in labels)
            if has_label or set(profile.properties) & set(clues.properties):
                return name
    return ""


def merged(profiles: Sequence[Profile]) -> Profile:
    """One field as several sites have it."""

    def union(lists: Iterable[Sequence[str]]) -> list[str]:
        return list(dict.fromkeys(chain.from_iterable(lists)))

    def mostly(votes: Iterable[bool]) -> bool:
        return 2 * sum(votes) >= len(profiles)

    labels = union(profile.labels for profile in profiles)
    return Profile(
        Counter(profile.shape for profile in profiles).most_common(1)[0][0],
        next((profile.standard for profile in profiles if profile.standard), ""),
        labels=labels,
        not_labels=union(profile.not_labels for profile in profiles),
        classes=union(profile.classes for profile in profiles),
        marks=union(profile.marks for profile in profiles),
        properties=union(profile.properties for profile in profiles),
        types=union(profile.types for profile in profiles),
        is_cut=mostly(profile.is_cut for profile in profiles),
        words=union(profile.words for profile in profiles),
        values=union(profile.values for profile in profiles),
        form=_joined_form([profile.form for profile in profiles if profile.form]),
        had_label=mostly(profile.had_label for profile in profiles),
        is_prose=mostly(profile.is_prose for profile in profiles),
        in_title=mostly(profile.in_title for profile in profiles),
        is_heading=mostly(profile.is_heading for profile in profiles),
    )


def _joined_form(forms: Sequence[Form]) -> Form | None:
    if not forms:
        return None
    patterns = list(dict.fromkeys(pattern for form in forms for pattern in form.patterns))
    kinds = {form.kind for form in forms}
    shortest, longest = min(form.shortest for form in forms), max(form.longest for form in forms)
    return Form(patterns[: 3 * MAX_PATTERNS], shortest, longest, kinds.pop() if len(kinds) == 1 else "")
