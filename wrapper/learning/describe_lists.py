"""Noting what the samples have beside each list: rows of other lists, and rows in other markup."""

from collections.abc import Sequence

from wrapper.applying.extractor import Extractor
from wrapper.extract.odd_rows import read_odd_row
from wrapper.match.gather_rows import path_of
from wrapper.model.rules import Model
from wrapper.page.trees import Element
from wrapper.structure.rows import is_about_other_pages
from wrapper.template.samples import Sample


def note_other_lists(model: Model, samples: Sequence[Sample]) -> None:
    """Note where the samples have rows like a list's that are not of it. On a new page, any others may be."""
    extractor = Extractor(model)
    for reader in (records for records in extractor.lists if records.pattern and records.is_expected):
        paths, is_related = set[str](), False
        for sample in samples:
            rows = [
                row.item
                for row in reader.read([extractor.match(sample.document)]).rows
                if row.item is not None
            ]
            paths.update(map(path_of, reader.like_rows(sample.document, rows)))
            is_related = is_related or (bool(rows) and is_about_other_pages(rows[0]))
        reader.records.elsewhere, reader.records.is_own = sorted(paths), not is_related


def find_odd_rows(model: Model, samples: Sequence[Sample]) -> None:
    """Note the places beside each list that always hold one of its rows in other markup."""
    extractor = Extractor(model)
    matches = [extractor.match(sample.document) for sample in samples]
    for reader in (reader for reader in extractor.lists if not reader.table and reader.is_expected):
        near = [child for node in reader.lineage[1:3] for child in node.children]
        beside = {node.id for node in near if node.varies and not node.repeats}
        beside -= {node.id for node in reader.lineage}
        found: dict[int, list[bool]] = {}
        for match in matches:
            entered = [
                (match.matcher.nodes[n], item) for n in beside for item in match.found.items.get(n, ())
            ]
            for node, item in (*match.passed, *entered):
                if node.id in beside and isinstance(item, Element) and not reader.lineage[0].reach:
                    row = read_odd_row(item, reader.columns, match.document)
                    found.setdefault(node.id, []).append(bool(row))
        reader.records.odd_rows = sorted(number for number, are_rows in found.items() if all(are_rows))
        inside = {
            node.id for odd_row in reader.records.odd_rows for node in extractor.matcher.nodes[odd_row].walk()
        }
        if not (model.taught or model.choices):
            model.fields = [field for field in model.fields if field.locators[0].node not in inside]
