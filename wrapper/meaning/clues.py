"""A profile made ready for searching, together with the cues of its standard field."""

from collections.abc import Iterable
from functools import cache

from wrapper.meaning.kinds import kinds, look_alike_properties, standard_profile
from wrapper.model.profile import Profile
from wrapper.page.spelling import letters
from wrapper.structure.cues import Cues, Words, words_of
from wrapper.values.spot import SPOTTERS

STEM_CHARS = 4  # "publisher", "published" and "publication" share a stem


def stems(words: Iterable[str]) -> set[str]:
    return {word[:STEM_CHARS] for word in words}


class Clues:
    def __init__(self, profile: Profile, is_own_site: bool = False) -> None:
        self.profile = profile
        self.is_own_site = is_own_site
        self.shape = profile.shape
        both = [profile, standard_profile(profile.standard)] if profile.standard else [profile]
        self.labels = Cues(label for one in both for label in one.labels)
        self.own_labels = Cues(profile.labels)
        self.label_stems = stems(word for label in profile.labels for word in words_of(label))
        # A field's own label must not count against it because another field has that label too.
        label_words: set[Words] = {words_of(label) for label in profile.labels}
        self.not_labels = Cues(
            label for one in both for label in one.not_labels if words_of(label) not in label_words
        )
        self.classes = Cues(name for one in both for name in one.classes)
        self.not_classes = Cues(name for one in both for name in one.not_classes)
        self.marks = {word for mark in profile.marks for word in words_of(mark)}
        self.words = Cues(word for one in both for word in one.words)
        self.properties = list(dict.fromkeys(name for one in both for name in one.properties))
        self.not_properties = [] if is_own_site else look_alike_properties(profile.standard)
        self.values = set(map(letters, profile.values))
        self.spot = SPOTTERS.get(profile.shape)


@cache
def standard_clues(name: str, kind: str = "") -> Clues:
    return Clues(Profile(standard_profile(name).shape, name, types=kinds()[kind].types if kind else []))
