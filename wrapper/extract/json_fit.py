"""Whether a page's JSON is of the template. All pages of an application share one empty shell."""

import json

from wrapper.extract.locate import in_scripts
from wrapper.extract.reading import PageReading, Problem
from wrapper.match.exact_walk import Match
from wrapper.model.locators import InScript
from wrapper.page.script_json import Path

MIN_JUDGED = 2  # values; a single one may simply be absent


def json_fit(reading: PageReading) -> float:
    """The share found of the values that every sample had in its JSON. An empty array counts as found."""
    model, values, scope = reading.model, reading.values, reading.match.found
    found = [
        values.fields[field.name].chosen is not None
        for field in model.fields
        if field.usual and field.locators and isinstance(field.locators[0], InScript)
    ]
    for records in model.records:
        if records.path and (records.usual or model.taught):
            is_empty = [] in in_scripts(records.path[:-1], scope, reading.document)
            found += [is_empty or bool(values.lists[records.name].rows)] * len(records.columns)
    return sum(found) / len(found) if found.count(False) >= MIN_JUDGED else 1.0


def lacking_json(fit: float) -> Problem:
    return Problem("missing", f"The page's JSON has {fit:.0%} of the values that the samples had there.")


def other_shape(path: Path, match: Match) -> str:
    """The JSON on a value's path that has another shape than the samples', such as an object for a text."""
    for length in range(len(path), 1, -1):
        for found in in_scripts(path[:length], match.found, match.document)[:1]:
            # An object that only lacks the next key is an absent value.
            is_changed = (
                isinstance(found, dict | list) if length == len(path) else not isinstance(found, dict)
            )
            is_lookup = length < len(path) and not str(path[length]).isidentifier()
            return json.dumps(found, ensure_ascii=False) if found and is_changed and not is_lookup else ""
    return ""
