"""Giving a taught wrapper its plan: leave to read pages in the quick tree, as long as nothing is in doubt."""

from collections.abc import Iterator, Sequence
from contextlib import suppress

from wrapper.applying.extractor import NO_EXTRAS, Extractor
from wrapper.model.rules import Model
from wrapper.page.parse import Source, parse_source
from wrapper.template.samples import Sample

MAX_TRIED = 6  # samples


def note_plan(model: Model, samples: Sequence[Sample]) -> None:
    """It is kept only if it settles a sample, and gives the full path's result wherever it settles one.

    An untaught wrapper or a main text goes through so many elements that the quick tree saves nothing.
    """
    model.has_plan = False
    if not model.taught or model.content or model.reads_comments:
        return
    extractor, settled = Extractor(model), 0
    for at, document in enumerate(each.document for each in samples[:MAX_TRIED]):
        source = Source(document.page, "", document.encoding, document.html)
        for version in (source, *(() if at else _edits(source, model))):
            with suppress(ValueError):
                if planned := extractor.by_plan(version):
                    full = extractor.read(
                        document if version is source else parse_source(version, model.parser)
                    )
                    if extractor.result(full, NO_EXTRAS) != planned:
                        return
                    settled += 1
    model.has_plan = settled > 0


def _edits(source: Source, model: Model) -> Iterator[Source]:
    """The page without the text of a value, and with that text in a block of its own."""
    values = (text for field in model.all_fields() for text in field.samples if f">{text}<" in source.html)
    if value := next(values, ""):
        for edited in ("", f"<span>{value}</span>"):
            yield source._replace(html=source.html.replace(f">{value}<", f">{edited}<"))
