"""From labelled sites to rows of features, each marked right or wrong."""

import random
from collections.abc import Iterator, Sequence
from typing import NamedTuple

import numpy as np
from corpus import BARE, NAMELESS, LabelledPage, Site, outline_of
from fit import Lesson, Recipe
from msgspec.structs import replace

from wrapper.meaning.clues import Clues, standard_clues
from wrapper.meaning.kinds import kinds
from wrapper.meaning.lines import line_features, lines_of
from wrapper.meaning.mentions import Mention, key_of, mentions_of
from wrapper.meaning.profiles import merged, named, profiles_of
from wrapper.meaning.value_features import Features, ValueFeatures
from wrapper.model.profile import Profile
from wrapper.page.labels import as_key, is_declared_label
from wrapper.page.spelling import letters
from wrapper.structure.cues import words_of
from wrapper.structure.outline import Outline
from wrapper.values.form import form_of

MAX_TEACHERS = 3
MAX_LABELLED = 4  # pairs of one site
KEPT_WRONG = 12  # rows of one lesson, beside those that have a cue; the rest are much alike
MIN_LINE_SHARE = 0.7  # of a line's word pairs, which must be in the labelled list
CUES = ("label_cue", "class_share", "is_marked_up", "title_share", "headed_by_label", "group_has_value_word")
SPEAK_FOR = """label_cue before_cue after_cue previous_cue next_cue label_lead own_label label_stems class_cue
class_share class_size icon_cue link_cue own_marks value_words known_value like_value like_form is_marked_up
stated_elsewhere in_own_item cut_as_taught in_linked_data is_stated group_is_stated near_is_stated
label_is_last headed_by_label class_lead group_has_value_word""".split()
SPEAK_AGAINST = """label_against before_against inside_against inside_cue class_against is_contradicted
is_guess in_menu in_foot in_related in_comments in_struck in_hidden title_distance shared_with_title
is_constant label_cue_behind class_cue_behind class_share_behind own_against own_cue is_copy""".split()
RECIPES = {
    "value": Recipe(250, 0.07, 24, 7, SPEAK_FOR, SPEAK_AGAINST),
    # For a line, `class_size` is a count.
    "line": Recipe(120, 0.1, 20, 6, [name for name in SPEAK_FOR if name != "class_size"], SPEAK_AGAINST),
}


class Question(NamedTuple):
    """One field on one page."""

    job: str
    outline: Outline
    clues: Clues
    wanted: list[str]
    others: Sequence[Outline] = ()
    weight: float = 1


def lessons_of(site: Site, sites: Sequence[Site]) -> list[Lesson]:
    chance = random.Random(site.name)
    return list(
        filter(None, (_lesson(question, site, chance) for question in questions_of(site, sites, chance)))
    )


def questions_of(site: Site, sites: Sequence[Site], chance: random.Random) -> Iterator[Question]:
    pages = [page for page in site.pages if page.fields]
    if site.kind in kinds():
        for page in pages:
            yield from _of_kind(site, page, 1 / len(pages) ** 0.5)
    if site.is_redesign:
        for era in ("before", "after"):
            taught = profiles_from([page for page in pages if page.era == era])
            yield from _asked("redesign", taught, [page for page in pages if page.era != era][:2], True)
    peers = [
        other for other in sites if site.subject and other.subject == site.subject and other.name != site.name
    ]
    if peers and not site.kind:
        for teachers in (peers[:MAX_TEACHERS], *([peer] for peer in peers if len(peers) > 1)):
            yield from _asked("like", taught_on(teachers), pages[:4], has_others=True)
    elif peers:  # fields of any name, so without the cues of the standard ones
        taught = taught_on(chance.sample(peers, chance.randint(1, MAX_TEACHERS)))
        unknown = {name: replace(profile, standard="") for name, profile in taught.items()}
        yield from _asked("like", unknown, pages[:1], weight=0.5)
    yield from _of_labels(outline_of(site.pages[0]), chance)
    if not site.kind and len(pages) > 2:  # a new design that keeps its labels but not its classes
        taught = {name: replace(profile, marks=[]) for name, profile in profiles_from(pages[:2]).items()}
        yield from _asked("restyle", taught, pages[2:4], True, weight=0.5)
        yield from _asked("restyle", taught, pages[2:5], has_others=True, weight=0.3)


def _of_labels(outline: Outline, chance: random.Random) -> Iterator[Question]:
    """Any "label: value" on a page teaches how a field of any name is found, and needs no labelling.

    The field is named after the label, and its known values only resemble the page's.
    """
    stretches = outline.stretches
    pairs = [
        (label, value.text)
        for at, (stretch, value) in enumerate(zip(stretches, stretches[1:]))
        if (label := as_key(stretch.text))
        and len(words_of(label)) <= 3
        and is_declared_label(stretch.item)
        and not (stretch.box.is_in("form") or stretch.box.is_in("comments") or is_declared_label(value.item))
        and outline.shared(stretch.box, at + 1) == 2
        and len(value.text) < 80
        and outline.counts[outline.spellings[at]] == 1
    ]
    for label, value in chance.sample(pairs, min(len(pairs), MAX_LABELLED)):
        known = chance.choice([value, value[: len(value) // 2 + 1], f"{value} (a)", chance.choice(pairs)[1]])
        name = chance.choice([label, max(label.split(), key=len)])
        profile = named(Profile(form=form_of([known]), had_label=chance.random() < 0.7), name, "")
        others = [other for other, _ in chance.sample(pairs, min(len(pairs), 3)) if other != label]
        yield Question("label any", outline, Clues(replace(profile, not_labels=others)), [value])


def profiles_from(pages: Sequence[LabelledPage]) -> dict[str, Profile]:
    names = dict.fromkeys(name for page in pages for name in page.fields)
    return profiles_of(
        {
            name: [(outline_of(page), page.fields[name]) for page in pages if name in page.fields]
            for name in names
        }
    )


def taught_on(sites: Sequence[Site]) -> dict[str, Profile]:
    by_site = [profiles_from(site.pages[: 1 if site.kind else 4]) for site in sites]
    names = dict.fromkeys(name for profiles in by_site for name in profiles)
    return {name: merged([profiles[name] for profiles in by_site if name in profiles]) for name in names}


def _asked(
    job: str,
    profiles: dict[str, Profile],
    pages: Sequence[LabelledPage],
    is_own_site: bool = False,
    has_others: bool = False,
    weight: float = 1,
) -> Iterator[Question]:
    for name, profile in profiles.items():
        clues = Clues(profile, is_own_site)
        for page in (page for page in pages if name in page.fields):
            others = [outline_of(other) for other in pages if other is not page and has_others]
            yield Question(f"{job} {name}", outline_of(page), clues, page.fields[name], others, weight)


def _of_kind(site: Site, page: LabelledPage, weight: float) -> Iterator[Question]:
    for name, standard in kinds()[site.kind].fields.items():
        clues = standard_clues(standard, site.kind)
        if wanted := page.fields.get(name) or _by_rule(outline_of(page), clues):
            yield Question(f"kind {standard}", outline_of(page), clues, wanted, (), weight)
            if page is site.pages[0] or clues.shape not in ("lines", "image", "title"):
                yield Question(f"bare {standard}", outline_of(page, BARE), clues, wanted, (), weight)
            if page is site.pages[-1] and clues.shape != "image":
                yield Question(f"nameless {standard}", outline_of(page, NAMELESS), clues, wanted, (), 1)
            if page is site.pages[0] and clues.shape not in ("lines", "image", "title"):
                yield Question(f"absent {standard}", outline_of(page, BARE), clues, wanted, (), 0.5)


def _by_rule(outline: Outline, clues: Clues) -> list[str]:
    """Where the corpus has no label, the page's markup gives one if the page shows the same."""
    mentions = mentions_of(outline, clues)
    stated = [mention for mention in mentions if mention.source == "json-ld" or mention.name == "og:image"]
    if clues.profile.standard == "availability":
        shown = [
            mention
            for mention in mentions
            if mention.is_shown and clues.words.share(words_of(mention.text)) > 0.6
        ]
        near = [
            mention.text
            for mention in shown
            if 0 <= mention.start - outline.title < 60 and not mention.before
        ]
        return near[:1] + [mention.text for mention in stated[:1]]
    if clues.shape in ("title", "image", "duration", "count"):
        keys = {
            mention.key
            for mention in mentions
            if mention.is_shown and (clues.shape != "title" or mention.box.heading)
        }
        return [mention.text for mention in stated[:1] if mention.key in keys or clues.shape == "image"]
    return []


def marked(question: Question) -> tuple[list[Features], list[bool]]:
    outline, clues, wanted = question.outline, question.clues, question.wanted
    if clues.shape == "lines":
        lines = lines_of(outline)
        return line_features(outline, clues, lines), _lines_among([line.text for line in lines], wanted)
    mentions = mentions_of(outline, clues)
    keys = {key_of(value, clues, outline.language) for value in wanted}
    if question.job.startswith("absent"):  # the page as it would be without the field
        places = {
            at for mention in mentions if mention.key in keys for at in range(mention.start, mention.end)
        }
        kept = (mention for mention in mentions if not _is_right(mention, keys, wanted, clues))
        mentions = [
            mention for mention in kept if places.isdisjoint(range(mention.start - 1, mention.end + 1))
        ]
    rows = ValueFeatures(outline, clues, mentions, question.others).rows()
    return rows, [_is_right(mention, keys, wanted, clues) for mention in mentions]


def _is_right(mention: Mention, keys: set[str], wanted: list[str], clues: Clues) -> bool:
    if mention.key in keys:
        return True
    # Several names in one text; or a label that a benchmark gave as part of the value.
    is_all = len(wanted) > 1 and all(letters(value) in mention.key for value in wanted)
    return (
        clues.shape == "name"
        and is_all
        and len(mention.key) <= sum(len(letters(value)) + 3 for value in wanted)
    )


def _lines_among(texts: list[str], wanted: list[str]) -> list[bool]:
    words = words_of(" ".join(wanted))
    pairs, whole = set(zip(words, words[1:])), set(map(letters, wanted))

    def is_among(text: str) -> bool:
        word_pairs = list(zip(words_of(text), words_of(text)[1:]))
        return (
            letters(text) in whole
            or len(word_pairs) > 2
            and sum(map(pairs.__contains__, word_pairs)) >= MIN_LINE_SHARE * len(word_pairs)
        )

    return list(map(is_among, texts))


def _lesson(question: Question, site: Site, chance: random.Random) -> Lesson | None:
    rows, is_right = marked(question)
    if not (any(is_right) or (rows and question.job.startswith("absent"))):
        return None
    plain = {at for at, row in enumerate(rows) if not is_right[at] and not any(row.get(cue) for cue in CUES)}
    kept_share = min(1, KEPT_WRONG / max(1, len(plain)))
    kept = [at for at in range(len(rows)) if at not in plain or chance.random() < kept_share]
    return Lesson(
        "line" if question.clues.shape == "lines" else "value",
        site.fold,
        list(rows[0]),
        np.array([[rows[at][name] for name in rows[0]] for at in kept], np.float32),
        np.array([is_right[at] for at in kept]),
        np.array([question.weight / (kept_share if at in plain else 1) for at in kept], np.float32),
    )
