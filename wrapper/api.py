"""The front door: `learn`, `load` and `Wrapper`."""

import os
from collections.abc import Iterable, Iterator, Mapping
from functools import cached_property
from pathlib import Path
from typing import Any

from wrapper.errors import PageError
from wrapper.extraction.extractor import Extractor
from wrapper.extraction.result import Notice, Result
from wrapper.page.document import parse
from wrapper.page.source import PageLike, as_page, name_of
from wrapper.template import editing, file
from wrapper.template.rules import Model


class Wrapper:
    """A site's template with the rules that read its data. `learn` and `load` make one."""

    def __init__(self, model: Model, warnings: Iterable[Notice] = ()) -> None:
        self._model = model
        self.warnings = list(warnings)
        """What `learn` had to say, such as which sample it left out."""

    @property
    def name(self) -> str:
        return self._model.name

    @cached_property
    def _extractor(self) -> Extractor:
        return Extractor(self._model)

    def apply(self, page: PageLike) -> Result:
        """Extract one page. One that can't be read gives a result with the status "error"."""
        if isinstance(page, str) or not _is_page(page):
            page = as_page(page)  # a wrong argument is the caller's fault, and raises
        try:
            return self._extractor.extract(parse(as_page(page)))
        except PageError as error:
            return self._extractor.failure(name_of(page), str(error))

    def apply_many(self, pages: Iterable[PageLike]) -> Iterator[Result]:
        """A result for each page, in order."""
        return map(self.apply, pages)

    def rename(self, old: str, new: str) -> "Wrapper":
        """A wrapper with a field, key, list or column ("list.column") renamed."""
        return Wrapper(editing.renamed(self._model, old, new))

    def drop(self, *names: str) -> "Wrapper":
        """A wrapper without these fields, keys, lists or columns."""
        return Wrapper(editing.dropped(self._model, names))

    def save(self, path: str | os.PathLike[str]) -> None:
        file.save(self._model, Path(path))

    def __reduce__(self) -> tuple[type["Wrapper"], tuple[Model]]:
        return Wrapper, (self._model,)

    def __repr__(self) -> str:
        model = self._model
        counts = f"{len(model.fields)} fields, {len(model.keys)} keys, {len(model.records)} lists"
        return f"<Wrapper {self.name!r}: {counts}>"


def _is_page(given: object) -> bool:
    return isinstance(given, os.PathLike | bytes) or hasattr(given, "url")


def learn(
    pages: Iterable[PageLike],
    examples: Mapping[Any, Mapping[str, Any]] | None = None,
    *,
    name: str = "wrapper",
) -> Wrapper:
    """Learn from pages of one template: all their data or, with `examples`, the fields named there."""
    from wrapper.learning.learner import learn_model  # applying a wrapper needs none of it
    from wrapper.teaching.teacher import teach_model

    lesson = learn_model(pages, name) if examples is None else teach_model(pages, examples, name)
    return Wrapper(lesson.model, lesson.warnings)


def load(path: str | os.PathLike[str]) -> Wrapper:
    """Open a saved wrapper."""
    return Wrapper(file.load(Path(path)))
