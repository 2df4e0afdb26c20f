"""Whether a page's JSON is of the template. All pages of an application share one empty shell."""

from wrapper.extract.locate import in_scripts
from wrapper.extract.reading import PageReading, Problem
from wrapper.model.locators import InScript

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
