"""Applying a model to a page: match it, read each value, and choose among the model's layouts."""

from collections.abc import Callable, Sequence
from functools import cached_property
from typing import TYPE_CHECKING, NamedTuple

from wrapper.content.markdown import read_content
from wrapper.errors import PageError
from wrapper.extract import evidence, page_kind
from wrapper.extract.candidates import FieldLocator
from wrapper.extract.decide import ABSENT, decide
from wrapper.extract.explain import explained
from wrapper.extract.fields import read_field
from wrapper.extract.json_fit import json_fit, lacking_json
from wrapper.extract.labelled import PairsReader
from wrapper.extract.reading import Candidate, ListReading, PageReading, Problem, Reading, RowReading
from wrapper.extract.records import ListReader
from wrapper.extract.result import Result
from wrapper.extract.to_result import add_metadata, blank_result, result_of
from wrapper.match.exact_walk import Match, Matcher
from wrapper.match.features import marks_of
from wrapper.match.tolerant_walk import TolerantMatcher
from wrapper.model.columns import flat_columns
from wrapper.model.rules import Field, Model
from wrapper.page.items import holder
from wrapper.page.parse import Document, Source, parse_source, source_of
from wrapper.page.source import PageLike, as_page, name_of
from wrapper.page.visible_text import text_of

if TYPE_CHECKING:
    from wrapper.applying.by_meaning import RedesignReader

MAX_NOTICE_CHARS, FAR_SHORTER = 150, 8  # a line in place of the main text, against the shortest sample
MIN_LOOSE_CONTENT = 500  # characters; less may be a notice that there is no text


class Extras(NamedTuple):
    """What a result holds on request only."""

    metadata: bool = False
    explain: bool = False


NO_EXTRAS = Extras()
Failure = Callable[[str | None, str], Result]  # from a page's name and what went wrong


class Extractor:
    def __init__(self, model: Model) -> None:
        self.model = model
        self.matcher = matcher = Matcher(
            model.template,
            [each.node for each in model.lists() if not each.path],
            model.wanted_nodes(),
            model.row_nodes(),
        )
        self.fields = [FieldLocator(field, matcher, model.template.id) for field in model.fields]
        self.lists = [ListReader(each, matcher, model.taught or each.usual) for each in model.records]
        self.pairs = PairsReader(model)
        self.columns = flat_columns([model])
        alternatives = [
            places
            for field in model.fields
            if not field.joined and len(places := {locator.node for locator in field.locators}) > 1
        ]
        self.tolerant = TolerantMatcher(matcher, _expected_places(model), alternatives)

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
        result.evidence = explained(reading) if extras.explain else None
        return add_metadata(result, reading.document) if extras.metadata else result

    def failure(self, source: str | None, message: str) -> Result:
        result = blank_result(self.model, source, None)
        result.status, result.error, result._columns = "error", message, self.columns
        return result

    def match(self, document: Document) -> Match:
        document = document.parsed_by(self.model.parser)
        return Match(self.matcher, document.with_comments() if self.model.reads_comments else document)

    def read(self, document: Document, match: Match | None = None) -> PageReading:
        """By the template, and by meaning where the page has lost much of that."""
        exact = match or self.match(document)
        reading = self._read_layouts(document, exact)
        if self.model.site and (self._has_gap(reading) or reading.problems()):
            return self.by_meaning.read(reading, exact)
        return reading

    def _has_gap(self, reading: PageReading) -> bool:
        """One sample can't show which of its values a page may lack, or have elsewhere."""
        return self.model.sample_count == 1 and not all(
            each.chosen for each in reading.values.fields.values()
        )

    def _left_to_earlier(self, reading: PageReading) -> tuple[list[str], list[str]]:
        """The fields and the lists that only an earlier layout has a place for."""
        model, values = self.model, reading.values
        if not model.earlier:
            return [], []
        return (
            [each.name for each in model.fields if not (each.locators or values.fields[each.name].chosen)],
            [
                each.name
                for each in model.records
                if not (each.node or each.path or values.lists[each.name].rows)
            ],
        )

    def _read_layouts(self, document: Document, exact: Match) -> PageReading:
        """What the wrapper was before an update serves where it does better, with its own problems."""
        reading = self._read(exact)
        for extractor in self.earlier:
            fields, lists = self._left_to_earlier(reading)
            if not (reading.problems() or fields or lists):
                break
            older = extractor._read(extractor.match(document))
            if _standing(older) > _standing(reading):
                older.values.fields = dict.fromkeys(reading.values.fields, ABSENT) | older.values.fields
                older.values.lists = {
                    name: ListReading([]) for name in reading.values.lists
                } | older.values.lists
                reading, older.model = older, self.model
            elif not (older.is_mismatch or reading.is_mismatch):
                reading.values.fields |= {
                    n: older.values.fields[n] for n in fields if n in older.values.fields
                }
                reading.values.lists |= {n: older.values.lists[n] for n in lists if n in older.values.lists}
        return reading

    def _read(self, exact: Match) -> PageReading:
        reading = self._read_tree(exact)
        # The samples' trees were the same in both parsers, but unclosed tags on this page may hide its rows.
        if any(problem.code == "unread" for _, problem in reading.problems()) and self.model.parser == "lxml":
            again = self._read_tree(Match(self.matcher, exact.document.parsed_by("browser")))
            reading = max(reading, again, key=_standing)
        if (
            exact.document.is_moved and reading.problems()
        ):  # earlier releases learned such pages as they are sent
            reading = max(
                reading, self._read_tree(Match(self.matcher, exact.document.as_sent())), key=_standing
            )
        if exact.document.is_garbled:
            message = "Much of the page could not be decoded. Give its real encoding."
            reading.page_problems.append(Problem("encoding", message))
        if self.model.is_closed and not (reading.is_mismatch or exact.document.is_closed):
            message = "The page ends before its closing tags, so its download may have broken off."
            reading.page_problems.append(Problem("cut-short", message))
        return reading

    def _read_tree(self, exact: Match) -> PageReading:
        matches = self._matches(exact)
        if not matches:
            return self._mismatch(exact, f"The page has {exact.fit:.0%} of the template")
        reading = self.read_values(matches)
        if len(matches) > 1 and any(problem.code == "moved" for _, problem in reading.problems()):
            reading.match = matches[-1]
        return self._judged(reading, exact)

    def _judged(self, reading: PageReading, exact: Match) -> PageReading:
        """With its fit, and with what speaks against the page as a whole."""
        taught, fields, values = self.model.taught, reading.values.fields, reading.values
        reading.fit = reading.match.fit
        if reason := page_kind.other_kind(reading, exact):
            return self._mismatch(exact, reason)
        if (in_json := json_fit(reading)) < page_kind.MIN_FIT and not taught:
            return self._mismatch(exact, f"The page's JSON has {in_json:.0%} of the template")
        chosen = (each.chosen for each in (*fields.values(), *reading.pairs.values(), reading.content))
        if not any(chosen) and not any(each.rows for each in values.lists.values()):
            if not self.matcher.expected:  # there is nothing else to know a page by
                return self._mismatch(exact, "The page has none of the template's values")
            reading.page_problems.append(
                Problem("empty", "The page has the template, but none of its values.")
            )
        elif in_json < page_kind.DOUBTFUL_FIT:
            reading.page_problems.append(lacking_json(in_json))
        return reading

    def read_values(self, matches: Sequence[Match]) -> PageReading:
        """With no regard to whether the page is of the template."""
        fields = {
            each.field.name: read_field(each, matches, self.model.taught or _is_vital(each.field))
            for each in self.fields
        }
        values = RowReading(fields, {each.records.name: each.read(matches) for each in self.lists})
        return PageReading(
            self.model, matches[0], 1, values, self.pairs.read(matches), self._content(matches)
        )

    def _needs_tolerance(self, exact: Match) -> bool:
        return exact.fit < page_kind.DOUBTFUL_FIT or self.tolerant.is_worth_trying(exact)

    def _matches(self, exact: Match) -> list[Match]:
        """The walks that can be trusted, the more trusted first. A page of another template has none."""
        fits = exact.fit >= page_kind.MIN_FIT
        if self._needs_tolerance(exact):
            tolerant = self.tolerant.match(exact, fits)
            if tolerant and page_kind.tolerant_fits(tolerant, fits):
                return [exact, tolerant] if fits and not tolerant.scorer.restyled else [tolerant]
        return [exact] * fits

    def _mismatch(self, exact: Match, reason: str) -> PageReading:
        refused = Reading(why_empty="The page is of another template.")
        values = RowReading(
            {field.name: refused for field in self.model.fields},
            {records.name: ListReading([]) for records in self.model.records},
        )
        problem = Problem("mismatch", f"{reason}, so nothing was read.")
        return PageReading(
            self.model, exact, exact.fit * bool(self.matcher.expected), values, page_problems=[problem]
        )

    def _content(self, matches: Sequence[Match]) -> Reading:
        if not (rule := self.model.content):
            return Reading()
        for match in matches:
            blocks = [holder(item) for node in rule.nodes for item in match.found.at(node)]
            if blocks and (markdown := read_content(blocks, rule, match.document)):
                place = evidence.AT_PLACE if match.is_exact else evidence.MOVED_BLOCK
                is_notice = len(markdown) < min(MAX_NOTICE_CHARS, rule.shortest / FAR_SHORTER)
                return decide(
                    [Candidate([(markdown, blocks[0])], [place, *[evidence.FAR_SHORTER] * is_notice])]
                )
        match, node = matches[-1], self.matcher.nodes[rule.nodes[0]]
        if any(mark[0] == "#" for mark in node.marks):  # an id names the block wherever it stands
            named = [
                each for each in match.document.body.iter(node.tag) if marks_of(each).issuperset(node.marks)
            ]
            if len(named) == 1 and (markdown := read_content(named, rule, match.document)):
                return decide([Candidate([(markdown, named[0])], [evidence.NAMED])])
        outer = next(node for node in self.matcher.lineage(rule.nodes[0]) if node.id in match.seen)
        blocks = [holder(item) for item in match.found.at(outer.id)]
        if sum(len(text_of(item)) for item in match.unplaced.get(outer.id, ())) < MIN_LOOSE_CONTENT:
            return ABSENT
        if outer.tag not in ("html", "body") and (markdown := read_content(blocks, rule, match.document)):
            return decide([Candidate([(markdown, blocks[0])], [evidence.AROUND_PLACE])])
        return Reading(problems=(Problem("missing", "Its block is gone."),), why_empty="Its block is gone.")


def _is_vital(field: Field) -> bool:
    """Of the untaught values, a picture or a cut-out word varies in more ways than a few samples show."""
    return field.usual and not any(each.attribute == "src" or each.pattern for each in field.locators)


def _expected_places(model: Model) -> set[int]:
    """The places whose loss is worth a second walk."""
    if model.taught:
        return model.wanted_nodes()
    fields = [*model.fields, *(column for records in model.records[:1] for column in records.columns)]
    places = {locator.node for field in fields if _is_vital(field) for locator in field.locators}
    return places.union(model.content.nodes[:1] if model.content else (), (r.node for r in model.records[:1]))


def _standing(reading: PageReading) -> tuple[bool, bool]:
    return not reading.is_mismatch, not reading.problems()


def attempt(page: PageLike, extract: Callable[[Document], Result], failure: Failure) -> Result:
    return attempt_source(page, lambda source: extract(parse_source(source, "lxml")), failure)


def attempt_source(page: PageLike, extract: Callable[[Source], Result], failure: Failure) -> Result:
    """No page stops a batch, whatever goes wrong with it."""
    try:
        result = extract(source_of(page := as_page(page)))
        result.fetched_at = page.fetched_at
        return result
    except Exception as error:
        message = (
            str(error) if isinstance(error, PageError) else f"This page met a fault in wrapper: {error!r}."
        )
        return failure(name_of(page), message.encode(errors="backslashreplace").decode())
