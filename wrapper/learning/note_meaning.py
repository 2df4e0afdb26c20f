"""Noting what a taught wrapper's fields mean and whose pages it reads, for the day that the site changes."""

from collections import Counter
from collections.abc import Sequence

from wrapper.applying.extractor import Extractor
from wrapper.extract.locate import first_found
from wrapper.meaning.find import MeaningSearch
from wrapper.meaning.page_kinds import kind_of, link_share
from wrapper.meaning.profiles import profiles_of
from wrapper.model.profile import Site
from wrapper.model.rules import Model
from wrapper.page.site_names import names_of
from wrapper.structure.outline import Outline, outline_of
from wrapper.template.samples import Sample

MAX_PAGES = 4  # more add little to a profile


def note_meaning(model: Model, samples: Sequence[Sample]) -> None:
    """Sets each field's `profile`, and the model's `site`."""
    extractor = Extractor(model)
    matches = [extractor.match(sample.document) for sample in samples[:MAX_PAGES]]
    outlines = [outline_of(match.document) for match in matches]
    shown: dict[str, list[tuple[Outline, list[str]]]] = {field.name: [] for field in model.fields}
    for field in model.fields:
        for outline, match in zip(outlines, matches):
            texts = [text for text, _ in first_found(field, match.found, match.document)]
            if texts:
                shown[field.name].append((outline, texts if field.many else texts[:1]))
    profiles = profiles_of(shown)
    for field in model.fields:
        field.profile = profiles.get(field.name)
    model.site = site_of(outlines)


def site_of(outlines: Sequence[Outline]) -> Site:
    counts = Counter(name for outline in outlines for name in names_of(outline.document))
    found = kind_of(MeaningSearch(outlines[0]))
    return Site(
        sorted(name for name, count in counts.items() if 2 * count > len(outlines)),
        found[0].name if found else "",
        round(max(map(link_share, outlines)), 2),
    )
