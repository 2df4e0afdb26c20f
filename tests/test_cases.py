"""Each folder of cases/ has samples in train/, new pages in test/, and a case.json.

That file has "about", perhaps "examples" and an "update", and under "expect" the checks for each new page:

    status                  the statuses that are allowed
    fields, pairs, records  the exact values under these names
    rows                    some list has just these rows, with these cells under these headers
    row_values              some list has just these rows, nested ones included, under any names
    values, no_values       texts that are, or are not, a whole value anywhere in the result
    content_has, content_lacks  texts that are, or are not, part of the main text
"""

import json
import re
from pathlib import Path

import pytest
from pages import all_values, values_in

import wrapper

CASES = sorted(path.parent for path in Path(__file__).parent.glob("cases/*/case.json"))


def inner_lists(row):
    return {
        key: cell
        for key, cell in row.items()
        if isinstance(cell, list) and cell and isinstance(cell[0], dict)
    }


def every_list(row):
    return [
        found
        for rows in inner_lists(row).values()
        for found in [rows, *(deeper for each in rows for deeper in every_list(each))]
    ]


def in_reading_order(rows):
    for row in rows:
        inner = inner_lists(row)
        yield values_in([row[key] for key in row if key not in inner])
        yield from in_reading_order(each for nested in inner.values() for each in nested)


def by_header(row):
    """The header "2024 / Q1" and the name "2024_q1" give the same key."""
    return {re.sub(r"[\W_]+", " ", key).strip().lower(): values_in(cell) for key, cell in row.items()}


def check_rows(result, wanted):
    wanted = [by_header(row) for row in wanted]
    assert wanted in [
        [{key: by_header(row).get(key, []) for key in cells} for row, cells in zip(rows, wanted)]
        for rows in every_list(result.records)
        if len(rows) == len(wanted)
    ], result.records


def check_row_values(result, wanted):
    lists = [list(in_reading_order(rows)) for rows in every_list(result.records)]
    assert wanted in [
        [[value for value in values if value in row] for row, values in zip(rows, wanted)]
        for rows in lists
        if len(rows) == len(wanted)
    ], lists


def check(result, kind, wanted):
    match kind:
        case "status":
            assert result.status in wanted, result.warnings
        case "fields" | "pairs" | "records":
            assert {name: getattr(result, kind).get(name) for name in wanted} == wanted
        case "rows":
            check_rows(result, wanted)
        case "row_values":
            check_row_values(result, wanted)
        case "values":
            assert set(wanted) <= set(all_values(result))
        case "content_has":
            assert [text for text in wanted if text not in result.content] == [], result.content
        case "content_lacks":
            assert [text for text in wanted if text in result.content] == []
        case "no_values":
            assert not set(wanted) & set(all_values(result))
        case _:
            pytest.fail(f"{kind} is not a kind of check.")


@pytest.mark.parametrize("case", CASES, ids=lambda case: case.name)
def test_case(case, tmp_path):
    spec = json.loads((case / "case.json").read_bytes())
    wrapper.learn(case / "train", spec.get("examples")).save(tmp_path / "wrapper.json")
    loaded = wrapper.load(tmp_path / "wrapper.json")
    if update := spec.get("update"):
        loaded = loaded.update(case / update["dir"], update["examples"])
    for name, checks in spec["expect"].items():
        result = loaded.apply(case / "test" / name)
        assert result.error is None
        for kind, wanted in checks.items():
            check(result, kind, wanted)
