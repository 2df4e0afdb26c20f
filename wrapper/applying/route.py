"""Sending each page to the wrapper that fits it."""

from collections.abc import Sequence

from wrapper.applying.extractor import NO_EXTRAS, Extractor, Extras, attempt
from wrapper.extract.page_kind import DOUBTFUL_FIT
from wrapper.extract.result import Result
from wrapper.extract.to_result import add_metadata
from wrapper.match.exact_walk import Match
from wrapper.model.rules import Model
from wrapper.page.parse import Document
from wrapper.page.site_names import hosts_of
from wrapper.page.source import PageLike, name_of

FEW_PLACES = 3  # a template of about this many places fits by chance, so its fit counts for half


class Dispatcher:
    def __init__(self, models: Sequence[Model]) -> None:
        self.models = list(models)
        self.extractors = [Extractor(model) for model in models]

    def apply(self, page: PageLike, extras: Extras = NO_EXTRAS) -> Result:
        return attempt(page, lambda document: self._extract(document, extras), failure)

    def _extract(self, document: Document, extras: Extras) -> Result:
        matches = [(extractor, extractor.match(document)) for extractor in self.extractors]
        matches.sort(key=lambda entry: (entry[1].fit < DOUBTFUL_FIT, -_standing(entry[1])))
        # A stranger may fit a redesigned page a little better than the wrapper of its own site.
        hosts = set(hosts_of(document)) if matches[1:] and matches[0][1].fit < 1 else set()
        sites = {entry: entry[0].model.site for entry in matches}
        of_the_site = [entry for entry, site in sites.items() if site and hosts.intersection(site.names)]
        readings = {}
        for group in (of_the_site, [entry for entry in matches if entry not in of_the_site]):
            for extractor, match in group:
                readings[extractor] = reading = extractor.read(document, match)
                if match.fit >= DOUBTFUL_FIT and not reading.is_mismatch:
                    return extractor.result(reading, extras)
            if fitting := [reading for reading in readings if not readings[reading].is_mismatch]:
                best = max(fitting, key=lambda position: readings[position].fit)
                return best.result(readings[best], extras)
        fit = round(max((reading.fit for reading in readings.values()), default=0.0), 3)
        unmatched = Result(name_of(document.page) or document.url, document.url, status="mismatch", fit=fit)
        unmatched.warn("mismatch", "No wrapper fits the page, so nothing was read.")
        return add_metadata(unmatched, document) if extras.metadata else unmatched


def failure(source: str | None, message: str) -> Result:
    return Result(source, status="error", error=message)


def _standing(match: Match) -> float:
    found = sum(node.weight for node in match.matcher.expected if node.id in match.seen)
    return match.fit * found / (found + FEW_PLACES)
