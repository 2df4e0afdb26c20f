"""What the model knows of a mention. Each feature compares it with the field's clues or with the page,
so one model serves every field, also one that it was never trained on."""

from collections import Counter
from collections.abc import Sequence
from functools import cache
from math import nan
from typing import get_args

from wrapper.meaning.clues import Clues, stems
from wrapper.meaning.mentions import Mention
from wrapper.model.profile import Shape
from wrapper.page.labels import ends_in_colon
from wrapper.page.site_names import TITLE_PARTS
from wrapper.page.spelling import letters
from wrapper.similarity import sequence_similarity
from wrapper.structure.cues import MAX_LABEL_WORDS, Cues, Words, words_of
from wrapper.structure.outline import REGIONS, Box, Outline, slot_of, steps_between
from wrapper.values.form import form_similarity

Features = dict[str, float]

MAX_CLIMB = 6  # levels up to which a class is still about the value
FAR = 99
NEAR_WORDS = 4  # of the text before or after a value in the same stretch
SOURCES = ("json-ld", "microdata", "meta", "attribute", "script", "address")
SHAPES = [shape for shape in get_args(Shape) if shape != "lines"]


def cued_above(box: Box | None, cues: Cues, limit: int = MAX_CLIMB) -> tuple[int, int]:
    """How many levels up the nearest element with such a class is, and how many stretches it holds."""
    for level in range(limit):
        if box is None:
            break
        if box.names and cues.count(box.names):
            return level, box.end - box.start
        box = box.parent
    return FAR, FAR * FAR


def marks_around(box: Box | None, levels: int = 3) -> set[str]:
    return {*box.names, *marks_around(box.parent, levels - 1)} if box and levels else set()


def regions_of(box: Box | None) -> Features:
    return _regions(box.regions if box else 0)


@cache
def _regions(bits: int) -> Features:
    return {f"in_{name}": bits >> at & 1 for at, name in enumerate((*REGIONS, "hidden"))}


class ValueFeatures:
    def __init__(
        self, outline: Outline, clues: Clues, mentions: Sequence[Mention], others: Sequence[Outline] = ()
    ) -> None:
        """`others` are further pages of the same template."""
        self.outline, self.clues, self.mentions, self.others = outline, clues, mentions, others
        self.stated: dict[str, set[str]] = {}
        for mention in mentions:
            if not mention.is_shown and not (mention.before or mention.after):
                self.stated.setdefault(mention.key, set()).add(f"{mention.source} {mention.name}")
        self.marked_up = {mention.key for mention in mentions if mention.source in SOURCES[:3]}
        self.in_own_item = {mention.key for mention in mentions if mention.type in clues.profile.types}
        self.shown = Counter(mention.key for mention in mentions if mention.is_shown)
        below_title = [mention for mention in mentions if mention.box and mention.start >= outline.title]
        sure = [mention for mention in below_title if not mention.is_guess]
        keys = dict.fromkeys(mention.key for mention in sorted(sure, key=lambda mention: mention.start))
        self.ranks = {key: rank for rank, key in enumerate(keys)}
        self.title = letters(outline.head_title)
        self.title_parts = [letters(part) for part in TITLE_PARTS.split(outline.head_title)]
        self.heading = outline.spellings[outline.title] if outline.stretches else ""
        self.address = letters(outline.address)
        self.nowhere = dict.fromkeys(self._place(Mention("", "", "text", outline.top)), nan)
        self.unlabelled = dict.fromkeys(self._labels(Mention("", "", "text", outline.top)), 0.0)
        profile = clues.profile
        self.of_field: Features = {f"is_{shape}": shape == clues.shape for shape in SHAPES} | {
            "is_standard": bool(profile.standard),
            "is_own_site": clues.is_own_site,
            "is_person": profile.standard == "author",
            "is_whole_time": profile.standard == "total_time",
            "had_label": profile.had_label if profile.form else nan,
            "was_in_title": profile.in_title if profile.form else nan,
            "was_heading": profile.is_heading if profile.form else nan,
        }

    def rows(self) -> list[Features]:
        """A mention with few cues is the more likely, the fewer the others have."""
        rows = list(map(self._of, self.mentions))
        for name in ("label_cue", "class_cue", "class_share"):
            best = max((row[name] for row in rows), default=0)
            for row in rows:
                row[f"best_{name}"], row[f"{name}_behind"] = best, best - row[name]
        return rows

    def _of(self, mention: Mention) -> Features:
        placed = (
            self._labels(mention) | self._place(mention) if mention.box else self.unlabelled | self.nowhere
        )
        return placed | self._value(mention) | self._agreement(mention) | self.of_field

    def _neighbour(self, box: Box, at: int) -> tuple[Words, int]:
        """A nearby stretch's words if it is short enough for a label, and its distance in the tree."""
        stretches = self.outline.stretches
        if not 0 <= at < len(stretches):
            return (), FAR
        words = self.outline.words[at]
        return words if len(words) <= MAX_LABEL_WORDS else (), self.outline.shared(box, at)

    def _labels(self, mention: Mention) -> Features:
        outline, clues, box = self.outline, self.clues, mention.box or self.outline.top
        before, after = words_of(mention.before)[-NEAR_WORDS:], words_of(mention.after)[:NEAR_WORDS]
        previous, to_previous = self._neighbour(box, mention.start - 1)
        following, to_next = self._neighbour(box, mention.end)
        earlier, _ = self._neighbour(box, mention.start - 2)
        above, _ = self._neighbour(box, outline.over.get(mention.start, -1))
        # A label belongs to the value with which it shares the smaller block.
        beside = following if to_next < to_previous and clues.spot else previous
        label = before or above or beside
        has_previous = 0 < mention.start <= len(outline.stretches)
        sibling = box.element.getprevious()
        icon = outline.boxes.get(sibling) if sibling is not None else None
        features: Features = {}
        for name, words in (
            ("label", label),
            ("before", before),
            ("after", after),
            ("previous", previous),
            ("next", following),
            ("earlier", earlier),
            ("inside", words_of(mention.text) if clues.shape != "image" else ()),
        ):
            features[f"{name}_cue"] = clues.labels.share(words)
            features[f"{name}_against"] = clues.not_labels.share(words)
        depth, size = cued_above(box, clues.classes)
        return features | {
            "label_lead": clues.labels.count(label) - clues.not_labels.count(label),
            "own_label": clues.own_labels.share(label),
            "label_stems": len(stems(label) & clues.label_stems) / len(stems(label)) if label else 0,
            "label_words": len(label),
            "has_colon": ends_in_colon(
                mention.before or (outline.stretches[mention.start - 1].text if has_previous else "")
            ),
            "to_previous": min(to_previous, FAR),
            "to_next": min(to_next, FAR),
            "class_cue": 1 / (1 + depth),
            "class_size": 1 / max(1, size),
            "class_share": clues.classes.share(box.names),
            "class_against": 1 / (1 + cued_above(box, clues.not_classes, 4)[0]),
            "icon_cue": bool(icon and clues.classes.count(icon.names)),
            "link_cue": bool(clues.classes.count(words_of(outline.link_of(box)[-80:]))),
            "own_marks": len(clues.marks & marks_around(box)) / len(clues.marks) if clues.marks else 0,
        }

    def _place(self, mention: Mention) -> Features:
        outline, box = self.outline, mention.box or self.outline.top
        title = outline.stretches[outline.title].box if outline.stretches else box
        width = box.element.get("width", "")
        return regions_of(box) | {
            "from_title": mention.start - outline.title,
            "title_distance": abs(mention.start - outline.title),
            "shared_with_title": outline.shared(box, outline.title),
            "below_title": steps_between(title, box)[0],
            "prose_before": outline.prose_before(mention.start),
            "heading": box.heading or 7,
            "twins": outline.twins[slot_of(box)],
            "stretches": mention.end - mention.start,
            "is_time_tag": box.tag == "time",
            "width": int(width[:4]) if width.isdecimal() else nan,
            "rank": self.ranks.get(mention.key, nan),
            "is_constant": self._constancy(mention),
        }

    def _constancy(self, mention: Mention) -> float:
        if not self.others or mention.start >= mention.end:
            return nan
        spelling = self.outline.spellings[mention.start]
        return sum(spelling in other.counts for other in self.others) / len(self.others)

    def _value(self, mention: Mention) -> Features:
        text, profile = mention.text[:200], self.clues.profile
        words, parts = words_of(text), text.split()
        return {
            "chars": len(text),
            "words": len(words),
            "digits": sum(map(str.isdigit, text)) / len(text),
            "capitals": sum(not part[0].islower() for part in parts) / len(parts),
            "signs": sum(map(text.count, ",:|/()•!?")),
            "cut_before": len(mention.before),
            "cut_after": len(mention.after),
            "cut_as_taught": bool(words_of(mention.before) or words_of(mention.after)) == profile.is_cut
            if profile.form
            else nan,
            "is_guess": mention.is_guess,
            "value_words": self.clues.words.share(words),
            "known_value": letters(text) in self.clues.values,
            "like_value": max((sequence_similarity(text, value) for value in profile.values), default=nan),
            "like_form": form_similarity(text, profile.form) if profile.form else nan,
        }

    def _agreement(self, mention: Mention) -> Features:
        key, spelling, properties = mention.key, letters(mention.text), self.clues.properties
        stated = self.stated.get(key, set()) - {f"{mention.source} {mention.name}"}
        is_in_title = spelling in self.title
        return {f"from_{source}": mention.source == source for source in SOURCES} | {
            "property_rank": properties.index(mention.name) if mention.name in properties else nan,
            "is_marked_up": key in self.marked_up,
            "is_contradicted": bool(self.marked_up) and key not in self.marked_up,
            "in_own_item": key in self.in_own_item if self.in_own_item else nan,
            "stated_elsewhere": len(stated),
            "in_linked_data": any(source.startswith("json-ld") for source in self.stated.get(key, ())),
            "times_shown": self.shown[key],
            "title_share": len(spelling) / len(self.title) if is_in_title else 0,
            "like_title": max(sequence_similarity(spelling, part) for part in self.title_parts),
            "heading_share": len(spelling) / len(self.heading) if spelling in self.heading else 0,
            "starts_heading": self.heading.startswith(spelling),
            "in_address": spelling in self.address.partition(self.outline.host_letters or "/")[2],
            "is_site_name": sequence_similarity(spelling, self.outline.host_letters),
            "in_head": spelling in self.outline.head_letters,
        }
