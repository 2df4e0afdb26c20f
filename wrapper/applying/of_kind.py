"""The standard fields of a lone page of some kind."""

import re

from wrapper.applying.by_meaning import candidates_from
from wrapper.extract import evidence, page_kind
from wrapper.extract.decide import decide
from wrapper.extract.explain import accounts
from wrapper.extract.result import Result
from wrapper.meaning.find import Finding, MeaningSearch
from wrapper.meaning.kinds import Kind
from wrapper.meaning.page_kinds import MIN_KIND, fields_of, kind_likelihood
from wrapper.page.parse import Document
from wrapper.structure.outline import outline_of

TIMESTAMP = re.compile(r"(\d{4}-\d\d-\d\d)[T ](\d\d:\d\d(?::\d\d(?:\.\d+)?)?(?:Z|[+-]\d\d:?\d\d)?)")


def blank_fields(kind: Kind) -> dict[str, object]:
    return {name: [] if name in kind.lists else None for name in kind.fields}


def add_fields(result: Result, document: Document, kind: Kind, explain: bool) -> None:
    search = MeaningSearch(outline_of(document))
    findings = fields_of(kind, search)
    result.fit = round(kind_likelihood(kind, search.outline, findings), 3)
    result.fields = blank_fields(kind)
    if result.fit < MIN_KIND or (result.fit < evidence.SURELY_MEANT and page_kind.is_a_notice(document)):
        result.status = "mismatch"
        result.warn("mismatch", f"The page is not of the kind {kind.name!r}, so nothing was read.")
        return
    readings = {}
    for name, found in findings.items():
        found = [_as_iso(finding) for finding in found] if kind.profile(name).shape == "date" else found
        reading = readings[name] = decide(
            candidates_from([finding for finding in found if finding.likelihood > evidence.LIKELY_MEANT])
        )
        result.fields[name] = reading.values if name in kind.lists else next(iter(reading.values), None)
        for problem in reading.problems:
            result.status = "drifted"
            result.warn(problem.code, f"{name}: {problem.message}", name)
    result.evidence = {"fields": accounts(readings)} if explain else None


def _as_iso(finding: Finding) -> Finding:
    """With the time of day, if the page's markup gives it."""
    stamps = (found for mention in finding.mentions if (found := TIMESTAMP.fullmatch(mention.text)))
    text = next((f"{stamp[1]}T{stamp[2]}" for stamp in stamps), finding.mentions[0].key)
    return finding._replace(values=[(text, finding.values[0][1])])
