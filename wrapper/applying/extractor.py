"""Applying a model to a page: match it, read each value, and choose among the model's layouts."""

from collections.abc import Callable, Sequence
from functools import cached_property
from typing import TYPE_CHECKING, NamedTuple, TypeVar

from wrapper.errors import PageError
from wrapper.extract import page_kind
from wrapper.extract.candidates import FieldSearch
from wrapper.extract.decide import ABSENT
from wrapper.extract.explain import explained
from wrapper.extract.fields import read_field
from wrapper.extract.json_fit import json_fit, lacking_json
from wrapper.extract.labelled import PairsReader
from wrapper.extract.main_text import read_main_text
from wrapper.extract.reading import ListReading, PageReading, Problem, Reading, RowReading
from wrapper.extract.records import ListReader
from wrapper.extract.result import Result
from wrapper.extract.to_result import add_metadata, blank_result, result_of
from wrapper.match.exact_walk import Match, Matcher
from wrapper.match.tolerant_walk import TolerantMatcher
from wrapper.model.columns import flat_columns
from wrapper.model.rules import Field, Model
from wrapper.page.parse import Document, Source, parse_source, source_of
from wrapper.page.source import PageLike, as_page, name_of

if TYPE_CHECKING:
    from wrapper.applying.by_meaning import RedesignReader


class Extras(NamedTuple):
    """What a result holds on request only."""

    metadata: bool = False
    explain: bool = False


NO_EXTRAS = Extras()
Value = TypeVar("Value")
Failure = Callable[[str | None, str], Result]  # from a page's name and what went wrong


class Extractor:
    def __init__(self, model: Model) -> None:
        self.model = model
        list_nodes = [records.node for records in model.lists() if not records.path]
        self.matcher = matcher = Matcher(model.template, list_nodes, model.wanted_nodes(), model.row_nodes())
        self.tolerant = TolerantMatcher(matcher, _expected_places(model), _alternative_places(model))
        self.fields = [FieldSearch(field, matcher, model.template.id) for field in model.fields]
        self.lists = [
            ListReader(records, matcher, model.taught or records.usual) for records in model.records
        ]
        self.pairs = PairsReader(model)
        self.columns = flat_columns([model])

    @cached_property
    def earlier(self) -> "list[Extractor]":
        return [Extractor(model) for model in self.model.earlier]

    @cached_property
    def by_meaning(self) -> "RedesignReader":
        from wrapper.applying.by_meaning import RedesignReader  # pages that fit need none of it

        return RedesignReader(self.model)

    def apply(self, page: PageLike, extras: Extras = NO_EXTRAS) -> Result:
        def extract(source: Source) -> Result:
            return self.result(self.read(parse_source(source, self.model.parser)), extras)

        return attempt_source(page, extract, self.failure)

    def result(self, reading: PageReading, extras: Extras) -> Result:
        result = result_of(reading)
        result._columns = self.columns
        if extras.explain:
            result.evidence = explained(reading)
        if extras.metadata:
            add_metadata(result, reading.document)
        return result

    def failure(self, source: str | None, message: str) -> Result:
        result = blank_result(self.model, source, None)
        result.status, result.error, result._columns = "error", message, self.columns
        return result

    def match(self, document: Document) -> Match:
        document = document.parsed_by(self.model.parser)
        if self.model.reads_comments:
            document = document.with_comments()
        return Match(self.matcher, document)

    def read(self, document: Document, match: Match | None = None) -> PageReading:
        """Read the page by the template, and by meaning where it has lost much of that."""
        exact = match or self.match(document)
        reading = self._best_of_layouts(document, exact)
        has_profiles = self.model.site is not None  # they are noted together, when a wrapper is taught
        if has_profiles and (self._has_gap(reading) or reading.problems()):
            return self.by_meaning.read(reading, exact)
        return reading

    def _has_gap(self, reading: PageReading) -> bool:
        """One sample can't show which of its values a page may lack, or have elsewhere."""
        if self.model.sample_count != 1:
            return False
        return not all(value.chosen for value in reading.values.fields.values())

    def _best_of_layouts(self, document: Document, exact: Match) -> PageReading:
        """Return the reading by the latest layout, or by one from before an update where that does better."""
        reading = self._best_of_trees(exact)
        for extractor in self.earlier:
            fields, lists = self._left_to_earlier(reading.values)
            if not (reading.problems() or fields or lists):
                break
            older = extractor._best_of_trees(extractor.match(document))
            if _standing(older) > _standing(reading):
                reading = self._under_present_names(older, reading.values)
            elif not (older.is_mismatch or reading.is_mismatch):
                reading.values.fields |= _only(older.values.fields, fields)
                reading.values.lists |= _only(older.values.lists, lists)
        return reading

    def _left_to_earlier(self, values: RowReading) -> tuple[list[str], list[str]]:
        """Return the empty fields and lists that only an earlier layout has a place for."""
        fields = [field.name for field in self.model.fields if not field.locators]
        lists = [records.name for records in self.model.records if not (records.node or records.path)]
        empty_fields = [name for name in fields if not values.fields[name].chosen]
        empty_lists = [name for name in lists if not values.lists[name].rows]
        return empty_fields, empty_lists

    def _under_present_names(self, older: PageReading, present: RowReading) -> PageReading:
        """Return an earlier layout's reading, in which what was added since is empty."""
        older.model = self.model
        older.values.fields = dict.fromkeys(present.fields, ABSENT) | older.values.fields
        older.values.lists = {name: ListReading([]) for name in present.lists} | older.values.lists
        return older

    def _best_of_trees(self, exact: Match) -> PageReading:
        """Return the page's reading. If that has problems, other trees of the same page are tried."""
        document = exact.document
        reading = self._reading_of(exact)
        # The samples' trees were the same in both parsers, but unclosed tags on this page may hide its rows.
        if self.model.parser == "lxml" and reading.has_problem("unread"):
            reading = self._better_of(reading, document.parsed_by("browser"))
        if self.model.may_be_as_sent and document.is_moved and reading.problems():
            reading = self._better_of(reading, document.as_sent())

        if document.is_garbled:
            message = "Much of the page could not be decoded. Give its real encoding."
            reading.page_problems.append(Problem("encoding", message))
        if self.model.is_closed and not (reading.is_mismatch or document.is_closed):
            message = "The page ends before its closing tags, so its download may have broken off."
            reading.page_problems.append(Problem("cut-short", message))
        return reading

    def _better_of(self, reading: PageReading, other_tree: Document) -> PageReading:
        return max(reading, self._reading_of(Match(self.matcher, other_tree)), key=_standing)

    def _reading_of(self, exact: Match) -> PageReading:
        """Return the values in one tree of the page, or a mismatch."""
        matches = self._matches(exact)
        if not matches:
            return self._mismatch(exact, f"The page has {exact.fit:.0%} of the template")
        reading = self.read_values(matches)
        if len(matches) > 1 and reading.has_problem("moved"):
            reading.match = matches[-1]
        return self._judged(reading, exact)

    def _matches(self, exact: Match) -> list[Match]:
        """Return the walks that can be trusted, the more trusted first. Another template's page has none."""
        fits = exact.fit >= page_kind.MIN_FIT
        tolerant = None
        if exact.fit < page_kind.DOUBTFUL_FIT or self.tolerant.is_worth_trying(exact):
            tolerant = self.tolerant.match(exact, fits)
        if tolerant is None or not page_kind.tolerant_fits(tolerant, fits):
            return [exact] if fits else []
        if fits and not tolerant.restyled:
            return [exact, tolerant]
        return [tolerant]

    def read_values(self, matches: Sequence[Match]) -> PageReading:
        """Read every value, with no regard to whether the page is of the template."""
        fields = {}
        for search in self.fields:
            is_expected = self.model.taught or _is_vital(search.field)
            fields[search.field.name] = read_field(search, matches, is_expected)
        lists = {reader.records.name: reader.read(matches) for reader in self.lists}
        reading = PageReading(self.model, matches[0], 1, RowReading(fields, lists), self.pairs.read(matches))
        if self.model.content:
            reading.content = read_main_text(self.model.content, matches)
        return reading

    def _judged(self, reading: PageReading, exact: Match) -> PageReading:
        """Return the reading with its fit, and with what speaks against the page as a whole."""
        reading.fit = reading.match.fit
        if reason := page_kind.other_kind(reading, exact):
            return self._mismatch(exact, reason)
        in_json = json_fit(reading)
        if in_json < page_kind.MIN_FIT and not self.model.taught:
            return self._mismatch(exact, f"The page's JSON has {in_json:.0%} of the template")
        if _is_empty(reading):
            if not self.matcher.expected:  # there is nothing else to know a page by
                return self._mismatch(exact, "The page has none of the template's values")
            reading.page_problems.append(
                Problem("empty", "The page has the template, but none of its values.")
            )
        elif in_json < page_kind.DOUBTFUL_FIT:
            reading.page_problems.append(lacking_json(in_json))
        return reading

    def _mismatch(self, exact: Match, reason: str) -> PageReading:
        refused = Reading(why_empty="The page is of another template.")
        fields = {field.name: refused for field in self.model.fields}
        lists = {records.name: ListReading([]) for records in self.model.records}
        fit = exact.fit if self.matcher.expected else 0.0
        problem = Problem("mismatch", f"{reason}, so nothing was read.")
        return PageReading(self.model, exact, fit, RowReading(fields, lists), page_problems=[problem])


def _only(readings: dict[str, Value], names: Sequence[str]) -> dict[str, Value]:
    return {name: readings[name] for name in names if name in readings}


def _is_empty(reading: PageReading) -> bool:
    values = (*reading.values.fields.values(), *reading.pairs.values(), reading.content)
    if any(value.chosen for value in values):
        return False
    return not any(listed.rows for listed in reading.values.lists.values())


def _is_vital(field: Field) -> bool:
    """Of the untaught values, a picture or a cut-out word varies in more ways than a few samples show."""
    return field.usual and not any(
        locator.attribute == "src" or locator.pattern for locator in field.locators
    )


def _expected_places(model: Model) -> set[int]:
    """Return the places whose loss is worth a second walk."""
    if model.taught:
        return model.wanted_nodes()
    fields, places = list(model.fields), set()
    if model.records:
        fields += model.records[0].columns
        places.add(model.records[0].node)
    if model.content:
        places.update(model.content.nodes[:1])
    return places | {locator.node for field in fields if _is_vital(field) for locator in field.locators}


def _alternative_places(model: Model) -> list[set[int]]:
    """Return the places of each field that has several, any of which gives its value."""
    all_places = ({locator.node for locator in field.locators} for field in model.fields if not field.joined)
    return [places for places in all_places if len(places) > 1]


def _standing(reading: PageReading) -> tuple[bool, bool]:
    """Return a key by which a match sorts above a mismatch, and one with no problems above both."""
    return not reading.is_mismatch, not reading.problems()


def attempt(page: PageLike, extract: Callable[[Document], Result], failure: Failure) -> Result:
    return attempt_source(page, lambda source: extract(parse_source(source, "lxml")), failure)


def attempt_source(page: PageLike, extract: Callable[[Source], Result], failure: Failure) -> Result:
    """No page stops a batch, whatever goes wrong with it."""
    try:
        page = as_page(page)
        result = extract(source_of(page))
        result.fetched_at = page.fetched_at
        return result
    except PageError as error:
        message = str(error)
    except Exception as error:
        message = f"This page met a fault in wrapper: {error!r}."
    return failure(name_of(page), message.encode(errors="backslashreplace").decode())
