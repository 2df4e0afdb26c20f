"""Applying a model to a page."""

from collections.abc import Iterator

from wrapper.extraction.matching import Match, Matcher
from wrapper.extraction.pairs import Pair, PairReader, read_header_row
from wrapper.extraction.result import Result, Status
from wrapper.extraction.values import read_field, read_records
from wrapper.page.document import Document
from wrapper.template.rules import Model

# Pages of one template differ in their optional parts, which few samples can't all show;
# pages of another have next to none of its data places.
MIN_FIT = 0.4


class Extractor:
    def __init__(self, model: Model) -> None:
        self.model = model
        self.matcher = Matcher(model.template, [records.node for records in model.lists()])
        self.readers = [PairReader(b.bare_keys, b.key_styles, b.depth) for b in model.pair_blocks]
        self.keys = {key.label: key for key in model.keys}

    def blank(self, source: str | None, url: str | None, status: Status) -> Result:
        """Every name is there, so that a program can read any result in the same way."""
        result = Result(source, url, self.model.name, status)
        result.fields = {field.name: [] if field.many else None for field in self.model.fields}
        result.records = {records.name: [] for records in self.model.records}
        return result

    def failure(self, source: str | None, message: str) -> Result:
        result = self.blank(source, None, "error")
        result.error = message
        return result

    def extract(self, document: Document) -> Result:
        model, match = self.model, Match(self.matcher, document)
        result = self.blank(document.page.name or document.url, document.url, "ok")
        result.fit = round(match.fit, 3)
        if match.fit < MIN_FIT:
            result.status = "mismatch"
            result.warn("mismatch", f"The page has {match.fit:.0%} of the template, so nothing was read.")
            return result
        result.fields = {field.name: read_field(field, match.found, document) for field in model.fields}
        result.records = {each.name: read_records(each, match.found, document) for each in model.records}
        for pair in self.pairs(match):
            result.pairs.setdefault(pair.key, pair.values)
        return result

    def pairs(self, match: Match) -> Iterator[Pair]:
        """Under the names that the user gave them."""
        for block, reader in zip(self.model.pair_blocks, self.readers):
            for item in match.found.at(block.node):
                for pair in read_header_row(item) if block.header_row else reader.read(item):
                    key = self.keys.get(pair.key)
                    if key is None or not key.dropped:
                        yield pair._replace(key=key.name) if key and key.name else pair
