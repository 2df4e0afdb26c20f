"""The one finder of a page's subject: how likely each text and picture tells of what the page is about.

The rest is the site's frame, its forms, and boxes about other pages. On a listing, the main list is the
subject.

>>> from wrapper.page.parse import Page, parse
>>> page = parse(Page("<nav><a href=/>Home</a> <a href=/x>Help</a></nav><h1>Oak stool</h1><p>£40"))
>>> subject = Subject(Outline(page))
>>> [subject.of(page.body.find(tag)) > MIN_SUBJECT_LIKELIHOOD for tag in ("nav", "h1", "p")]
[False, True, True]
"""

from collections.abc import Sequence
from functools import cached_property

import numpy as np
from numpy.typing import NDArray

from wrapper.page.items import Item, holder
from wrapper.page.trees import Element
from wrapper.structure.outline import Outline
from wrapper.structure.subject_features import Parts, subject_features
from wrapper.structure.trees import fitted

MIN_SUBJECT_LIKELIHOOD = 0.3  # a missing value costs a user more than a column to drop
UNLIKELY = 0.15  # below it lie the frame and the boxes about other pages


class Subject:
    def __init__(self, outline: Outline, others: Sequence[Outline] = ()) -> None:
        """`others` are further pages of the same template."""
        self.outline, self.others = outline, others
        self.parts = outline.view(Parts)

    @cached_property
    def features(self) -> dict[str, NDArray[np.float32]]:
        return subject_features(self.parts, [other.view(Parts) for other in self.others])

    @cached_property
    def likelihoods(self) -> NDArray[np.float32]:
        """Return those of the stretches, and then those of the pictures."""
        return fitted("subject").of_columns(self.features)

    def of(self, item: Item) -> float:
        """Return the mean over its texts. A part with none counts as its pictures, or as the next text."""
        parts = self.outline.inside(item)
        if not parts and (box := self.outline.boxes.get(holder(item))):
            parts = list(self.parts.pictures_in(box))
            if not parts and box.start < len(self.outline.stretches):
                parts = [box.start]
        return float(self.likelihoods[parts].mean()) if parts else 0

    def best_in(self, item: Item) -> float:
        """Return the likelihood of its likeliest text or picture."""
        parts = self.outline.inside(item)
        if isinstance(item, Element) and (box := self.outline.boxes.get(item)):
            parts += self.parts.pictures_in(box)
        return float(self.likelihoods[parts].max()) if parts else self.of(item)
