"""Finding the list that a few example rows belong to."""

from collections import defaultdict
from collections.abc import Iterator, Sequence
from itertools import pairwise

from wrapper.extract.locate import in_scripts
from wrapper.learning.from_examples.candidates import MAX_OCCURRENCES, telling
from wrapper.learning.from_examples.cases import Case
from wrapper.learning.from_examples.examples import Example, Value
from wrapper.learning.from_examples.occurrences import ExampleSearch
from wrapper.match.exact_walk import Scope
from wrapper.model.rules import Records
from wrapper.page.items import STYLING
from wrapper.page.script_json import EVERY, EVERY_VALUE, is_own_key, leaves, unnumbered
from wrapper.page.spelling import spans
from wrapper.page.trees import Element
from wrapper.page.visible_text import text_of
from wrapper.slots.json_paths import paths_like
from wrapper.template.survey import Survey

MAX_UNLABELLED_ROWS = 30  # of a page, that a column's rule is tried on


def possible_lists(survey: Survey, cases: Sequence[Case], name: str) -> Iterator[Records]:
    """Every repeat that a value of the first rows lies in."""
    if chosen := [case.example.chosen_lists[name] for case in cases if name in case.example.chosen_lists]:
        yield chosen[0]
        return
    seen: set[object] = set()
    for case in cases:
        for _, value in (
            value for row in case.example.rows.get(name, [])[:2] for value in row.all_values()[:4]
        ):
            found = case.occurrences(value)
            for occurrence in found[:MAX_OCCURRENCES]:
                places = [place for _, place in survey.nearest_nodes(occurrence.element)]
                for node in (near for place in places for near in (*place.children, *survey.lineage(place))):
                    is_inside = node.id in case.scope.items and case.row not in case.scope.items[node.id]
                    if node.repeats and is_inside and node.id not in seen:
                        seen.add(node.id)
                        yield Records(name, node.id)
            for path in (
                ()
                if any(occurrence.whole and not occurrence.inside for occurrence in found)
                else _lists_in_scripts(case, value)
            ):
                if tuple(path) not in seen:
                    seen.add(tuple(path))
                    yield Records(name, 0, path=path)


def _lists_in_scripts(case: Case, value: Value) -> Iterator[list[str | int]]:
    if case.scope.data is None:
        paths = case.search.in_scripts(value) if case.row is None else []
    else:
        paths = [path for path, text in leaves(case.scope.data) if spans(text, value.text)]
    for path in paths[:3]:
        for index, step in enumerate(path):
            if index == 0 and case.scope.data is None:  # it names the source
                continue
            starts = list(paths_like(path[:index], many=False)) if index else [[]]
            if isinstance(step, int):
                yield from ([*start, EVERY] for start in starts)
            elif index + 1 < len(path) and is_own_key(step):  # the rows stand under their ids
                yield from (
                    [*start, next_step] for start in starts for next_step in (unnumbered(step), EVERY_VALUE)
                )


def row_cases(survey: Survey, cases: Sequence[Case], records: Records) -> tuple[list[Case], float]:
    """The list's rows, with the examples laid on them in order, and the share of those that found a row."""
    rows: list[Case] = []
    placed = given = 0
    for case in cases:
        page_rows = list(_rows(survey, case, records))
        start = 0
        for example in case.example.rows.get(records.name, []):
            free = [
                index
                for index in (*range(start, len(page_rows)), *range(start))
                if not page_rows[index].example.all_values()
            ]
            best, most, values = None, 0, example.all_values()
            for index in free:
                if (held := sum(_holds(page_rows[index], value) for _, value in values)) > most:
                    best, most = index, held
                if most == len(values):
                    break
            given += 1
            if best is not None:
                page_rows[best].example, start = example, best + 1
                placed += 1
        unlabelled = [row for row in page_rows if not row.example.all_values()]
        rows += [row for row in page_rows if row.example.all_values()] + unlabelled[:MAX_UNLABELLED_ROWS]
    return rows, placed / (given or 1)


def _rows(survey: Survey, case: Case, records: Records) -> Iterator[Case]:
    if records.path:
        for data in in_scripts(records.path, case.scope, case.sample.document):
            yield Case(case.sample, case.search, Scope({}, data))
        return
    match = survey.matches[survey.samples.index(case.sample)]
    for item in case.scope.items.get(records.node, []):
        yield Case(
            case.sample, case.search, match.inside(survey.nodes[records.node], item).found, Example(), item
        )


def _holds(row: Case, value: Value) -> bool:
    if row.row is None:
        return any(spans(text, value.text) for _, text in leaves(row.scope.data))
    if value.read_from and value.read_from.item is not None:
        return row.has(value.read_from.item)
    return bool(
        row.occurrences(value) or (not isinstance(row.row, Element) and spans(text_of(row.row), value.text))
    )


def _lone_row(search: ExampleSearch, row: Example) -> list[Element]:
    """The innermost element that holds all the values of a list's only row."""
    found = [
        occurrences[0].element for _, value in row.all_values() if (occurrences := search.occurrences(value))
    ]
    paths = [[element, *element.iterancestors()][::-1] for element in found]
    return [steps[0] for steps in zip(*paths) if len(set(steps)) == 1][-1:]


def listed_elements(search: ExampleSearch, example: Example) -> Iterator[Element]:
    """The siblings that hold one item each of the example's lists."""
    lists = [example.values[name] for name in example.lists if name in example.values]
    for rows in example.rows.values():
        for name in rows[0].values:
            lists.append([value for row in rows for value in row.values.get(name, [])[:1]])
        yield from _lone_row(search, rows[0]) if len(rows) == 1 else ()
        yield from (element for row in rows for element in listed_elements(search, row))
    for values in lists:
        alike: dict[tuple[object, ...], dict[Value, Element]] = defaultdict(dict)
        for value in telling(values):
            for occurrence in search.occurrences(value)[:MAX_OCCURRENCES]:
                steps = [occurrence.element, *occurrence.element.iterancestors()]
                alike[tuple(step.tag for step in steps if step.tag not in STYLING)].setdefault(
                    value, occurrence.element
                )
        for one, other in pairwise(max(alike.values(), key=len, default={}).values()):
            paths = [[element, *element.iterancestors()][::-1] for element in (one, other)]
            yield from next(((a, b) for a, b in zip(*paths) if a is not b), ())
