"""Sending each page to the wrapper that fits it."""

from collections.abc import Sequence

from wrapper.extraction.extractor import DOUBTFUL_FIT, Extractor, attempt
from wrapper.extraction.result import Result
from wrapper.matching.exact_walk import Match
from wrapper.model.rules import Model
from wrapper.page.parse import Document
from wrapper.page.source import PageLike, name_of

FEW_PLACES = 3  # a template of about this many places fits by chance, so its fit counts for half


class Dispatcher:
    def __init__(self, models: Sequence[Model]) -> None:
        self.models = list(models)
        self.extractors = [Extractor(model) for model in models]

    def apply(self, page: PageLike, metadata: bool = False) -> Result:
        return attempt(page, self._extract, failure, metadata)

    def _extract(self, document: Document) -> Result:
        matches = [(extractor, Match(extractor.matcher, document)) for extractor in self.extractors]
        if fitting := [each for each in matches if each[1].fit >= DOUBTFUL_FIT]:
            extractor, match = max(fitting, key=lambda each: _standing(each[1]))
            return extractor.extract(document, match)
        results = [extractor.extract(document, match) for extractor, match in matches]
        if read := [result for result in results if result.status != "mismatch"]:
            return max(read, key=lambda result: result.fit)
        fit = max((result.fit for result in results), default=0.0)
        unmatched = Result(name_of(document.page) or document.url, document.url, status="mismatch", fit=fit)
        unmatched.warn("mismatch", "No wrapper fits the page, so nothing was read.")
        return unmatched


def failure(source: str | None, message: str) -> Result:
    return Result(source, status="error", error=message)


def _standing(match: Match) -> float:
    found = sum(node.weight for node in match.matcher.expected if node.id in match.seen)
    return match.fit * found / (found + FEW_PLACES)
