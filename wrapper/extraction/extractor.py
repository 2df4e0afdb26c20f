"""Applying a model to a page."""

from collections.abc import Callable, Iterator
from functools import cached_property
from typing import Any

from wrapper.errors import PageError
from wrapper.extraction.content import read_content
from wrapper.extraction.guarding import Rules
from wrapper.extraction.metadata import add_metadata
from wrapper.extraction.pairs import Pair, PairReader, read_header_row
from wrapper.extraction.recovery import doubt, long_texts, moved, recover, twins_of, unfold
from wrapper.extraction.result import Result, Status
from wrapper.extraction.values import read_field, read_records
from wrapper.matching.exact_walk import Match, Matcher
from wrapper.matching.tolerant_walk import TolerantMatch, TolerantMatcher
from wrapper.model.rules import Field, Model, Records
from wrapper.page.items import holder
from wrapper.page.parse import Document, parse
from wrapper.page.source import PageLike, as_page, name_of
from wrapper.page.visible_text import text_of

# Pages of one template differ in their optional parts, which few samples can't all show;
# pages of another have next to none of its data places.
MIN_FIT = 0.4
MIN_REPAIRED_FIT = 0.55  # with classes set aside, any page fits a little
DOUBTFUL_FIT = 0.6  # below it, the quick walk may have gone wrong without leaving a trace
MAX_UNDECODED = 0.002  # of a page's characters; a few come from texts that a site cut short
MIN_LOOSE_CONTENT = 500  # characters; less may be a notice that there is no text


class Extractor:
    def __init__(self, model: Model) -> None:
        self.model = model
        self.matcher = Matcher(
            model.template, [each.node for each in model.lists() if not each.path], model.wanted_nodes()
        )
        usual = {slot.node for field in model.fields if field.usual for slot in field.slots}
        usual.update(model.content.nodes[:1] if model.content else ())
        for records in model.records[:1]:
            usual |= {
                records.node,
                *(slot.node for each in records.columns if each.usual for slot in each.slots),
            }
        alternatives = [
            places
            for field in model.fields
            if not field.joined and len(places := {slot.node for slot in field.slots}) > 1
        ]
        self.repairer = TolerantMatcher(
            self.matcher, model.wanted_nodes() if model.taught else usual, alternatives
        )
        self.readers = [PairReader(b.bare_keys, b.key_styles, b.depth) for b in model.pair_blocks]
        self.keys = {key.label: key for key in model.keys}
        self.twins = [
            (field, twins) for field in model.fields if (twins := twins_of(field, self.repairer.parents))
        ]
        self.long_texts = long_texts(model)
        self.rules = Rules(model)

    @cached_property
    def earlier(self) -> "list[Extractor]":
        return [Extractor(model) for model in self.model.earlier]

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

    def apply(self, page: PageLike, metadata: bool = False) -> Result:
        return attempt(page, self.extract, self.failure, metadata)

    def extract(self, document: Document, match: Match | None = None) -> Result:
        result = self.texts(document, match)
        if result.status != "mismatch":
            self.rules.enforce(result)
        if "\ufffd" in document.html and document.html.count("\ufffd") > MAX_UNDECODED * len(document.html):
            result.warn("encoding", "Much of the page could not be decoded. Give its real encoding.")
        return result

    def texts(self, document: Document, match: Match | None = None) -> Result:
        """The values as text. What the wrapper was before an update serves where it does better."""
        result, _ = self.read(document, match)
        for extractor in self.earlier:
            unplaced = [
                field.name for field in self.model.fields if not (field.slots or result.fields[field.name])
            ]
            unplaced += [
                each.name
                for each in self.model.records
                if not (each.node or each.path or result.records[each.name])
            ]
            if result.status == "ok" and not unplaced:
                break
            older, _ = extractor.read(document)
            if _standing(older) > _standing(result):
                result = self._in_own_shape(older)
            elif older.status != "mismatch":
                older = self._in_own_shape(older)
                for own, others in ((result.fields, older.fields), (result.records, older.records)):
                    own.update({name: others[name] for name in unplaced if name in others})
        return result

    def _in_own_shape(self, older: Result) -> Result:
        def shaped(values: dict[str, Any], fields: list[Field], lists: list[Records]) -> dict[str, Any]:
            cells = {field.name: values.get(field.name, [] if field.many else None) for field in fields}
            return cells | {
                each.name: [shaped(row, each.columns, each.nested) for row in values.get(each.name, [])]
                for each in lists
            }

        older.wrapper = self.model.name
        older.fields = shaped(older.fields, self.model.fields, [])
        older.records = shaped(older.records, [], self.model.records)
        return older

    def read(self, document: Document, match: Match | None = None) -> tuple[Result, Match]:
        model, match = self.model, match or Match(self.matcher, document)
        result = self.blank(name_of(document.page) or document.url, document.url, "ok")
        fits = match.fit >= MIN_FIT
        if fits:
            result.fields = {field.name: read_field(field, match.found, document) for field in model.fields}
            result.records = {each.name: read_records(each, match.found, document) for each in model.records}
            result.pairs = self._pair_values(match)
            result.content = self._content(match)
            for field, twins in self.twins:
                if not twins <= match.seen:
                    doubt(field, result)
            for field, node in self.long_texts:
                if not result.fields[field.name]:
                    unfold(field, node, match, self.repairer.parents, result)
        if match.fit < DOUBTFUL_FIT or self.repairer.is_worth_trying(match):
            repair = self.repairer.repair(match, fits)
            if repair and _holds(repair, fits):
                self._take_from(repair, result, overrule=not fits or repair.scorer.restyled)
                if result.status == "drifted" or not fits:
                    result.status, match, fits = "drifted", repair, True
        if fits and not result.content:
            self._content_from_around(match, result)
        result.fit = round(match.fit, 3)
        if not self.matcher.expected and _is_empty(result):  # there is nothing else to know a page by
            result.fit, fits = 0, False
        if not fits:
            result.status = "mismatch"
            result.warn("mismatch", f"The page has {result.fit:.0%} of the template, so nothing was read.")
        return result, match

    def _take_from(self, repair: TolerantMatch, result: Result, overrule: bool) -> None:
        recover(self.model, repair, result, overrule)
        if overrule or not result.content:
            known, result.content = result.content, self._content(repair)
            if result.content and result.content != known:
                moved(result, "content", repair)
        found = self._pair_values(repair)
        new = [key for key in found if key not in result.pairs]
        if overrule or any(key in self.keys for key in new):
            result.pairs = found if overrule else found | result.pairs
            for key in new:
                moved(result, key, repair)

    def _content(self, match: Match) -> str | None:
        rule = self.model.content
        blocks = [holder(item) for node in (rule.nodes if rule else ()) for item in match.found.at(node)]
        return read_content(blocks, rule, match.document) if rule and blocks else None

    def _content_from_around(self, match: Match, result: Result) -> None:
        """The block of the main text may be gone, with the text standing where it stood."""
        rule, parents = self.model.content, self.repairer.parents
        if not rule or not match.seen.isdisjoint(rule.nodes) or not (outer := parents.get(rule.nodes[0])):
            return
        if sum(len(text_of(item)) for item in match.unplaced.get(outer.id, ())) >= MIN_LOOSE_CONTENT:
            blocks = [holder(item) for item in match.found.at(outer.id)]
            result.content, result.status = read_content(blocks, rule, match.document), "drifted"
            result.warn("moved", "The content's block is gone, so the one around it was read.", "content")

    def _pair_values(self, match: Match) -> dict[str, list[str]]:
        """A label that one block has twice gives both its values; in a later block it is another thing's."""
        values: dict[str, list[str]] = {}
        for block in self._blocks(match):
            own: dict[str, list[str]] = {}
            for pair in block:
                known = own.setdefault(pair.key, [])
                known += [value for value in pair.values if value not in known] if known else pair.values
            values.update({key: texts for key, texts in own.items() if key not in values})
        return values

    def pairs(self, match: Match) -> Iterator[Pair]:
        """Under the names that the user gave them."""
        return (pair for block in self._blocks(match) for pair in block)

    def _blocks(self, match: Match) -> Iterator[list[Pair]]:
        for block, reader in zip(self.model.pair_blocks, self.readers):
            for item in match.found.at(block.node):
                pairs = read_header_row(item) if block.header_row else reader.read(item)
                yield [
                    pair._replace(key=key.name) if key and key.name else pair
                    for pair in pairs
                    if (key := self.keys.get(pair.key)) is None or not key.dropped
                ]


def attempt(
    page: PageLike,
    extract: Callable[[Document], Result],
    failure: Callable[[str | None, str], Result],
    metadata: bool = False,
) -> Result:
    """No page stops a batch, whatever goes wrong with it."""
    try:
        document = parse(as_page(page))
        return add_metadata(extract(document), document) if metadata else extract(document)
    except Exception as error:
        message = (
            str(error) if isinstance(error, PageError) else f"This page met a fault in wrapper: {error!r}."
        )
        return failure(name_of(page), message.encode(errors="backslashreplace").decode())


def _holds(repair: TolerantMatch, quick_fits: bool) -> bool:
    if not repair.scorer.restyled:
        return quick_fits or repair.fit >= MIN_REPAIRED_FIT
    if repair.is_same_site:  # its frame alone proves nothing, since error pages have that too
        return repair.fit >= MIN_FIT or repair.coverage >= MIN_REPAIRED_FIT
    return repair.fit >= MIN_REPAIRED_FIT


def _is_empty(result: Result) -> bool:
    return not any((*result.fields.values(), *result.records.values(), result.pairs, result.content))


def _standing(result: Result) -> int:
    return ("mismatch", "drifted", "ok").index(result.status)
