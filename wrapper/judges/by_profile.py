"""What the model of meaning says of each slot, for a field whose profile a kind or another site gave."""

from collections import Counter
from collections.abc import Callable, Sequence
from functools import cached_property

import numpy as np

from wrapper.judges.nearness import Numbers
from wrapper.judges.verdict import Verdict
from wrapper.meaning.clues import Clues, standard_clues
from wrapper.meaning.find import MeaningSearch
from wrapper.meaning.wanted import Wanted
from wrapper.page.spelling import letters
from wrapper.structure.cues import words_of

MAX_PAGES = 4
UNLIKELY = 0.03  # what the model gives less than this is as good as not found
NEUTRAL = 0.15  # at this likelihood it speaks neither for a slot nor against it
WEIGHT = 1.3  # beside the model for asked fields; with it, kinds and like sites scored best in folds


class ProfileJudge:
    """The verdicts are of a table of pages."""

    def __init__(self, verdicts: Sequence[Verdict]) -> None:
        self.slots = [verdict.slot for verdict in verdicts]
        self.table = verdicts[0].table

    @cached_property
    def searches(self) -> list[MeaningSearch]:
        outlines = [unit.sample.outline for unit in self.table.units[:MAX_PAGES]]
        return [
            MeaningSearch(outline, [other for other in outlines if other is not outline])
            for outline in outlines
        ]

    def factors(self, field: Wanted) -> Numbers:
        """Return what each slot's odds are to be multiplied by."""
        likelihoods = self._likelihoods(field.clues, field.many)
        profile = field.clues.profile
        if (
            profile.standard and profile.form
        ):  # in another language, the taught site's words and forms mislead
            likelihoods = np.maximum(
                likelihoods, self._likelihoods(standard_clues(profile.standard), field.many)
            )
        return np.asarray(((likelihoods + UNLIKELY) / NEUTRAL) ** WEIGHT)

    def _likelihoods(self, clues: Clues, many: bool) -> Numbers:
        raters = [_rater(search, clues, many) for search in self.searches]
        by_slot = []
        for slot in self.slots:
            ratings = [rate([text for text, _ in found]) for rate, found in zip(raters, slot.found) if found]
            by_slot.append(sum(ratings) / (len(ratings) or 1))
        return np.array(by_slot, np.float32)


def _rater(search: MeaningSearch, clues: Clues, many: bool) -> Callable[[list[str]], float]:
    """Return a function from some values on this page to the likelihood that they are the field's."""
    if clues.shape != "lines":
        by_text = {letters(one.mention.text): one.likelihood for one in reversed(search.scored(clues))}
        return lambda values: max(by_text.get(letters(text), 0) for text in (values[0], " ".join(values)))
    findings = search.find(clues, many)[:1]
    words = Counter(word for finding in findings for text, _ in finding.values for word in words_of(text))

    def rate(values: list[str]) -> float:
        value_words = Counter(word for text in values for word in words_of(text))
        overlap = 2 * (value_words & words).total() / ((value_words.total() + words.total()) or 1)
        return overlap**4 * findings[0].likelihood if findings else 0  # a line more or less is a real fault

    return rate
