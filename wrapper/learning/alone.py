"""The lists and pairs of a page alone. Its rows vary among themselves, so they are aligned like pages."""

from wrapper.extract.explain import explained
from wrapper.extract.extractor import Extractor
from wrapper.extract.result import Result
from wrapper.extract.to_result import result_of
from wrapper.learning.rules.without_examples import discover
from wrapper.learning.samples import Sample, needs_browser_tree
from wrapper.page.parse import Document
from wrapper.structure.pager import next_page
from wrapper.structure.rows import find_lists


def read_records(document: Document, explain: bool = False) -> Result:
    document = document.parsed_by("browser") if needs_browser_tree(document) else document
    sample = Sample("", 0, document)
    for main_list in find_lists(sample.outline)[:1]:  # the caller has said that it is what they want
        for row in main_list.rows:
            sample.subject.take_in(row.start, row.end, main_list.likelihood)
    model, _ = discover([sample], "", with_fields=False)
    extractor = Extractor(model)
    reading = extractor.read_values([extractor.match(document)])
    result = result_of(reading)
    # There is no template that the page could have drifted from.
    result.wrapper, result.status, result.warnings = None, "ok", []
    result.records = {name: rows for name, rows in result.records.items() if rows}
    result.evidence = explained(reading) if explain else None
    result.next_page, result._has_pager = next_page(document), True
    return result
