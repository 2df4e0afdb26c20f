"""The `evidence` of a result: for each value, where it is, what spoke for it, and its rival."""

from collections.abc import Mapping
from typing import Any

from wrapper.extract.likelihood import of_reading
from wrapper.extract.reading import Candidate, PageReading, Reading, RowReading
from wrapper.page.paths import PathWriter

SHOWN_CHARS = 200  # of a rival


def explained(reading: PageReading) -> dict[str, Any]:
    """Return the shape of the result, with an account in place of each value."""
    fields, pairs = accounts(reading.values.fields), accounts(reading.pairs)
    for field in reading.model.fields:
        if field.is_pair:
            pairs[field.name] = fields.pop(field.name)
    explanation = {"fields": fields, "pairs": pairs, "records": list_accounts(reading.values)}
    if reading.model.content:
        explanation["content"] = _account(reading.content, PathWriter())
    return explanation


def accounts(readings: Mapping[str, Reading]) -> dict[str, Any]:
    return _accounts(readings, PathWriter())


def list_accounts(row: RowReading) -> dict[str, Any]:
    return _list_accounts(row, PathWriter())


def _accounts(readings: Mapping[str, Reading], paths: PathWriter) -> dict[str, Any]:
    return {name: _account(reading, paths) for name, reading in readings.items()}


def _list_accounts(outer: RowReading, paths: PathWriter) -> dict[str, Any]:
    lists = {}
    for name, listed in outer.lists.items():
        lists[name] = [_accounts(row.fields, paths) | _list_accounts(row, paths) for row in listed.rows]
    return lists


def _account(reading: Reading, paths: PathWriter) -> dict[str, Any]:
    rival = None
    if reading.rival:
        rival = {"value": " | ".join(reading.rival.values)[:SHOWN_CHARS]} | _case(reading.rival, paths)
    outcome = {"likelihood": round(of_reading(reading), 2), "rival": rival}
    if reading.chosen:
        return _case(reading.chosen, paths) | outcome
    return {"xpath": None, "for": [], "against": []} | outcome | {"why_empty": reading.why_empty}


def _case(candidate: Candidate, paths: PathWriter) -> dict[str, Any]:
    """Return where a candidate stands, and what speaks for and against it."""
    items = (item for _, item in candidate.found if item is not None)
    xpaths = dict.fromkeys(xpath for item in items for xpath in paths.of(item, candidate.attribute))
    return {
        "xpath": " | ".join(xpaths) or None,
        "for": [piece.says for piece in candidate.evidence if piece.weight > 0],
        "against": [piece.says for piece in candidate.evidence if piece.weight <= 0],
    }
