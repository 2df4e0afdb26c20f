"""Reading values by what they mean: on a lone page of some kind, and on a page whose template is gone."""

from collections.abc import Sequence
from functools import cached_property

from wrapper.applying.lone_lists import lone_table
from wrapper.extract import evidence, page_kind
from wrapper.extract.decide import ABSENT, decide
from wrapper.extract.evidence import Evidence
from wrapper.extract.locate import first_found
from wrapper.extract.reading import Candidate, Found, ListReading, PageReading, Problem, Reading, RowReading
from wrapper.judges.asked import FieldAnswer, answers_for
from wrapper.judges.untaught import judged
from wrapper.match.exact_walk import Match, Scope
from wrapper.meaning.clues import Clues
from wrapper.meaning.find import Finding, MeaningSearch
from wrapper.meaning.kinds import kinds
from wrapper.meaning.page_kinds import MIN_KIND, SURE_KIND, fields_of, kind_likelihood, link_share
from wrapper.meaning.wanted import Wanted, like_fields
from wrapper.model.profile import Profile, Site
from wrapper.model.rules import Field, Model, Records
from wrapper.page.parse import Document
from wrapper.page.site_names import names_of
from wrapper.page.spelling import letters
from wrapper.slots.lists import unit_of
from wrapper.slots.slot import Unit
from wrapper.slots.to_rules import field_of
from wrapper.structure.outline import outline_of
from wrapper.template.samples import Sample

MORE_LINKS = 0.25  # than the samples had, as a share of the text; such a page is a listing
GONE = Problem("missing", "It was not found on the redesigned page.")
REDESIGNED = Problem("redesigned", "The page is of this site, but its template is gone. Update the wrapper.")


def candidates_from(findings: Sequence[Finding], *more: Evidence) -> list[Candidate]:
    return [
        Candidate(
            [Found(*value) for value in finding.values],
            [evidence.meant(finding.likelihood), *more, *(Evidence(0.01, says) for says in finding.reasons)],
            finding.attribute,
            measures={"meant": finding.likelihood},
        )
        for finding in findings
    ]


class RedesignReader:
    """The last resort of a taught wrapper."""

    def __init__(self, model: Model) -> None:
        self.model, self.site = model, model.site or Site()

    @cached_property
    def clues(self) -> list[tuple[Field, Clues]]:
        fields = self.model.fields
        return [
            (value, Clues(value.profile, True)) for value in fields if value.profile and not value.own_rule
        ]

    def read(self, reading: PageReading, exact: Match) -> PageReading:
        """`reading` is what the template gave. It stands if the page is of another site or kind."""
        document = exact.document
        if reading.is_mismatch and (
            names_of(document).isdisjoint(self.site.names) or page_kind.is_a_notice(document)
        ):
            return reading
        fields = reading.values.fields
        is_changed = reading.is_mismatch or exact.fit < page_kind.CHANGED_FIT
        doubtful = [
            name for name in self.clues if self._is_doubtful(name[0], fields[name[0].name], is_changed)
        ]
        if not (doubtful or (reading.is_mismatch and self.model.records)):
            return reading
        search = MeaningSearch(outline_of(document))
        found = search.find_all({field.name: (clues, field.many) for field, clues in doubtful})
        is_read = any(value.chosen for value in fields.values()) or any(
            listed.rows for listed in reading.values.lists.values()
        )
        is_lost = reading.is_mismatch or not (is_read or page_kind.keeps_its_frame(exact))
        if not is_lost:  # the value may simply be absent, so only a sure one takes its place
            for field, _ in doubtful:
                if _is_sure(found[field.name], fields[field.name], field.profile):
                    fields[field.name] = _weighed(fields[field.name], found[field.name], field)
            return reading
        lists = _lists_by_meaning(self.model.records, document)
        if reading.is_mismatch and not self._is_same_kind(search, found, lists, exact):
            return reading
        gone = Reading(problems=(GONE,), why_empty=GONE.message)
        values = RowReading(
            {field.name: _weighed(gone, found.get(field.name, []), field) for field in self.model.fields},
            lists,
        )
        content = gone if self.model.content else Reading()
        return PageReading(self.model, exact, reading.fit, values, {}, content, [REDESIGNED])

    def _is_doubtful(self, field: Field, old: Reading, is_changed: bool) -> bool:
        if old.chosen:
            return is_changed and bool(old.problems)
        if is_changed or old.problems:
            return True
        # One sample leaves a value's place open, but a value with a label has been looked for everywhere.
        has_label = any(locator.context and locator.context.label for locator in field.locators[:1])
        return field.usual and self.model.sample_count == 1 and (field.many or not has_label)

    def _is_same_kind(
        self,
        search: MeaningSearch,
        found: dict[str, list[Finding]],
        lists: dict[str, ListReading],
        exact: Match,
    ) -> bool:
        """A page in the samples' own frame is more likely another kind of page than a new design."""
        is_in_frame = page_kind.keeps_its_frame(exact)
        if kind := kinds().get(self.site.kind):
            likelihood = kind_likelihood(kind, search.outline, fields_of(kind, search))
            return likelihood >= (SURE_KIND if is_in_frame else MIN_KIND)
        sure = sum(findings[0].likelihood >= evidence.SURELY_MEANT for findings in found.values() if findings)
        is_listing = link_share(search.outline) > self.site.link_share + MORE_LINKS
        if is_in_frame or is_listing:
            return False
        with_rows = [listed for listed in lists.values() if listed.rows]
        return sure + len(with_rows) > (len(found) or len(lists)) / 2


def _lists_by_meaning(lists: Sequence[Records], document: Document) -> dict[str, ListReading]:
    """Return, for each list, the page's rows whose cells are like the known columns."""
    if not lists:
        return {}
    page = lone_table(Sample("", 0, document))
    wanted = [Wanted(records.name, columns=like_fields(records.columns)) for records in lists]
    answers = answers_for([rows for rows in wanted if rows.columns], judged(page))
    return {records.name: _read_list(records, answers.get(records.name), page.units[0]) for records in lists}


def _read_list(records: Records, answer: FieldAnswer | None, page: Unit) -> ListReading:
    """It is read only if most of its columns are surely there."""
    found = answer.columns.items() if answer else ()
    columns = {name: column for name, column in found if column.likelihood >= evidence.LIKELY_MEANT}
    sure = sum(column.likelihood >= evidence.SURELY_MEANT for column in columns.values())
    if not (answer and (table := answer.verdict.slot.rows)) or 2 * sure < len(records.columns):
        return ListReading([], [("", GONE)])

    def cell(field: Field, scope: Scope) -> Reading:
        if not (column := columns.get(field.name)):
            return ABSENT
        rule = field_of(table, column.verdict.slot, field.name)
        if not (values := first_found(rule, scope, page.sample.document)):
            return ABSENT
        finding = Finding(values, column.likelihood, [], attribute=rule.locators[0].attribute)
        return decide(candidates_from([finding], evidence.BY_MEANING))

    rows = []
    for item in page.scope.at(table.node.id):
        scope = unit_of(page.sample, table.node, item).scope
        rows.append(RowReading({field.name: cell(field, scope) for field in records.columns}, {}, item))
    rows = [row for row in rows if any(reading.chosen for reading in row.fields.values())]
    problems = [problem for row in rows for problem in row.problems()]
    lost = [(field.name, GONE) for field in records.columns if field.name not in columns]
    return ListReading(rows, list(dict.fromkeys(problems + lost)))


def _is_sure(findings: Sequence[Finding], old: Reading, profile: Profile | None) -> bool:
    """Is the first far ahead of any other, and shown as the samples showed it?"""
    first, second = [*(finding.likelihood for finding in findings), 0, 0][:2]
    if first - second < evidence.SURELY_MEANT:
        return False
    for mention in findings[0].mentions[:1]:
        if not mention.box or (profile and profile.is_heading and not mention.box.heading):
            return False
        if old.rival and not old.chosen:  # what the template has ruled out needs the markup's word too
            return findings[0].is_stated
    return True


def _weighed(old: Reading, findings: Sequence[Finding], field: Field) -> Reading:
    """What the changed template gave competes with what the model of meaning finds."""
    candidates = candidates_from(findings, evidence.BY_MEANING)
    if old.chosen:
        present, found = (letters(" ".join(candidate.values)) for candidate in (old.chosen, candidates[0]))
        # Only the template knows how much of a text was taught.
        if found in present or (present in found and not field.many):
            return old
        candidates[1:] = [Candidate(old.chosen.found, [*old.chosen.evidence, evidence.MEANS_OTHER])]
    reading = decide(candidates, field.usual)
    return reading if reading.chosen or (reading.problems and not old.chosen) else old
