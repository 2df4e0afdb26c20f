"""Noting what a taught wrapper's fields mean and whose pages it reads, for the day that the site changes."""

from collections.abc import Sequence

from wrapper.extract.extractor import Extractor
from wrapper.extract.locate import first_found
from wrapper.learning.samples import Sample
from wrapper.meaning.profiles import profiles_of
from wrapper.meaning.sites import site_of
from wrapper.model.rules import Model
from wrapper.structure.outline import outline_of

MAX_PAGES = 4  # more add little to a profile


def note_meaning(model: Model, samples: Sequence[Sample]) -> None:
    """Sets each field's `profile`, and the model's `site`."""
    extractor = Extractor(model)
    matches = [extractor.match(sample.document) for sample in samples[:MAX_PAGES]]
    outlines = [outline_of(match.document) for match in matches]
    shown = {
        field.name: [
            (outline, [text for text, _ in found[: None if field.many else 1]])
            for outline, match in zip(outlines, matches)
            if (found := first_found(field, match.found, match.document))
        ]
        for field in model.fields
    }
    profiles = profiles_of(shown)
    for field in model.fields:
        field.profile = profiles.get(field.name)
    model.site = site_of(outlines)
