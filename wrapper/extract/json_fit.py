"""Whether a page's JSON is of the template. All pages of an application share one empty shell."""

import json

from wrapper.extract.locate import in_scripts
from wrapper.extract.reading import PageReading, Problem
from wrapper.match.exact_walk import Match
from wrapper.model.locators import InScript
from wrapper.page.script_json import Path

MIN_JUDGED = 2  # values; a single one may simply be absent


def json_fit(reading: PageReading) -> float:
    """Return the share found of the values that every sample had in its JSON. An empty array is found."""
    model, values = reading.model, reading.values
    found = lacking = 0
    for field in model.fields:
        if not (field.usual and field.locators and isinstance(field.locators[0], InScript)):
            continue
        if values.fields[field.name].chosen:
            found += 1
        else:
            lacking += 1
    for records in model.records:
        if not records.path or not (records.usual or model.taught):
            continue
        arrays = in_scripts(records.path[:-1], reading.match.found, reading.document)
        if values.lists[records.name].rows or [] in arrays:
            found += len(records.columns)
        else:
            lacking += len(records.columns)
    if lacking < MIN_JUDGED:
        return 1.0
    return found / (found + lacking)


def lacking_json(fit: float) -> Problem:
    return Problem("missing", f"The page's JSON has {fit:.0%} of the values that the samples had there.")


def other_shape(path: Path, match: Match) -> str:
    """Return the JSON on a value's path if it has another shape than the samples', or else ""."""
    for length in range(len(path), 1, -1):
        if reached := in_scripts(path[:length], match.found, match.document):
            if reached[0] and _is_reshaped(reached[0], rest=path[length:]):
                return json.dumps(reached[0], ensure_ascii=False)
            break
    return ""


def _is_reshaped(value: object, rest: Path) -> bool:
    """`rest` is the part of the path that could not be followed."""
    if not rest:
        return isinstance(value, dict | list)
    is_a_key = str(rest[0]).isidentifier()
    return is_a_key and not isinstance(value, dict)  # an object that only lacks the key is an absent value
