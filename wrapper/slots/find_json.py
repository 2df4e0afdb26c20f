"""The data in the samples' JSON, with no labels. Objects are aligned by their keys, and arrays are lists."""

import re
from collections import Counter
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, field
from typing import Any

from wrapper.page.parse import Document
from wrapper.page.script_json import (
    EVERY,
    EVERY_VALUE,
    LINKED_DATA,
    REPLY,
    as_text,
    filters_for,
    follow,
    is_collection,
    leaves,
    opened,
    step_to,
    unnumbered,
)

MAX_DEPTH = 30
MAX_ROWS = 200  # of one list on one page, that its columns are learned from
MAX_POSITIONS = 30  # of an array that serves as a row; a longer one is a series
MIN_VARYING_SHARE = 1 / 3  # of an object's values; it then describes the subject, and its constants count too
MIN_MAP_KEYS = 3
# Keys that serve the site's own machinery, as `snake_case` spells them.
MACHINERY = re.compile(
    r"(?:^|_)(?:(?:build|deployment|request|req|trace|span|correlation|session|visitor|device|ray)_id"
    r"|build_(?:hash|number|time|version)|nonce|csrf|xsrf|etag|sentry|i18n|analytics|experiments|ab_tests?"
    r"|feature_flags|(?:access|auth|authenticity|refresh)_token|api_key|server_time|(?:query|cache)_(?:hash|key)"
    r"|(?:data_updated|generated|rendered|fetched|cached)_at|(?:response|render|query)_time)(?:_|$)"
    r"|^(?:class_name|initial_tree|segment_path|url_parts|initial_canonical_url)$"
)
# These are machinery too, unless they stand among the subject's values.
ENVELOPE = re.compile(r"(?:^|_)(?:timestamp|ts|now|time|took|version|revision|build|hash|token|cursor)$")
TOKEN = re.compile(r"(?=.*\d)(?=.*[A-Za-z])[A-Za-z\d+=]{24,}")
IDENTIFIER = re.compile(r"(?:^|_)(?:id|sku|code|key|number)$")
OF_ROWS = frozenset({"results", "items", "data", "rows", "records", "hits", "docs", "edges", "content"})
BESIDE_ROWS = re.compile(r"errors|facets|filters|links|included|columns")
ROOTS = {"#__NEXT_DATA__": ["props"]}  # what lies beside it is the router's

Path = list[str | int]
Instances = list[list[Any]]  # what stands at one path, for each page or row


@dataclass(eq=False)
class JsonColumn:
    path: Path
    values: list[list[str]]  # for each page or row
    many: bool = False

    @property
    def varies(self) -> bool:
        return any(value != self.values[0] for value in self.values)


@dataclass(eq=False)
class JsonTable:
    """The values of the pages, or of the rows of a list."""

    path: Path
    counts: list[int]  # of rows, for each page or outer row
    columns: list[JsonColumn] = field(default_factory=list)
    nested: "list[JsonTable]" = field(default_factory=list)

    def texts(self) -> Iterator[str]:
        yield from (text for column in self.columns for values in column.values for text in values)
        yield from (text for inner in self.nested for text in inner.texts())


def snake_case(key: str) -> str:
    """
    >>> snake_case("imageURL2"), snake_case("og:title"), snake_case("価格")
    ('image_url2', 'og_title', '価格')
    """
    spaced = re.sub(r"(?<=[a-z\d])(?=[A-Z])|(?<=[A-Z])(?=[A-Z][a-z]{2})", " ", key)
    return "_".join(re.findall(r"[^\W_]+", spaced)).lower()


def align_json(documents: Sequence[Document]) -> JsonTable:
    page = JsonTable([], [1] * len(documents))
    names = dict.fromkeys(name for document in documents for name in document.scripts.names)
    for name in sorted(names, key=lambda name: name == LINKED_DATA):  # it mostly repeats the page's own data
        sources = [document.scripts.source(name) for document in documents]
        if not _is_shared(sources) or _is_machinery(name.lstrip("_#@")):
            continue
        if is_collection(name):
            members = [item for items in filter(None, sources) for item in items]
            starts = [[step] for step in filters_for(members)]
        elif name == LINKED_DATA:
            starts = [[kind] for kind in dict.fromkeys(kind for source in sources for kind in source)]
        else:
            _gather(
                page, [name, *ROOTS.get(name, [])], _at([[source] for source in sources], ROOTS.get(name, []))
            )
            continue
        for start in starts:
            items = _at([[source] for source in sources], [*start, EVERY])
            present = [item for of_unit in items for item in of_unit]
            if _is_shared(items) and any(item != present[0] for item in present):
                is_list = any(len(item) > 1 for item in items)
                _gather(page, [name, *start, EVERY if is_list else 0], items)
    return page


def main_array(reply: Any) -> tuple[list[str], list[Any]]:
    """Return the path and the items of the array of objects, or of rows, that a reply is sent for."""
    ranks = dict(_arrays_in(reply, ()))
    if not ranks:
        return [], []
    steps = [*max(ranks, key=ranks.__getitem__), EVERY]
    return steps, follow(reply, steps)


def main_list(replies: Sequence[Any]) -> JsonTable | None:
    """Return the columns of the first reply's main array, as all the replies show them."""
    steps, _ = main_array(replies[0])
    page = JsonTable([], [1] * len(replies))
    if steps:
        _gather_list(page, [REPLY, *steps], _at([[reply] for reply in replies], steps), 0)
    return next(iter(page.nested), None)


def _arrays_in(data: Any, path: tuple[str, ...]) -> Iterator[tuple[tuple[str, ...], tuple[bool, int]]]:
    """Yield each array with its rank: whether it is called as a listing's rows are, and its values."""
    if isinstance(data, list) and data and all(isinstance(item, dict | list) for item in data):
        key = snake_case(path[-1]) if path else ""
        if not BESIDE_ROWS.search(key):
            yield path, (key in OF_ROWS, sum(1 for _ in leaves(data[:MAX_ROWS])))
    elif isinstance(data, dict) and len(path) < MAX_DEPTH:
        for key, inner in data.items():
            yield from _arrays_in(inner, (*path, step_to(key)))


def _is_shared(values: Sequence[Any]) -> bool:
    """What only one sample has belongs to no template."""
    return sum(map(bool, values)) > 1


def _at(instances: Instances, steps: Sequence[str | int]) -> Instances:
    return [[opened(inner) for value in values for inner in follow(value, steps)] for values in instances]


def _gather(table: JsonTable, path: Path, instances: Instances, depth: int = 0) -> None:
    """Add to `table` what lies at `path` and below it."""
    present = [value for values in instances for value in values]
    is_page = not table.path
    is_template = is_page and all(instance == instances[0] for instance in instances)
    if not present or depth > MAX_DEPTH or is_template:
        return
    if any(isinstance(value, list) for value in present):
        _gather_list(table, [*path, EVERY], _at(instances, [EVERY]), depth)
    elif any(len(values) > 1 for values in instances):
        _gather_list(table, path, instances, depth)
    elif any(isinstance(value, dict) for value in present):
        _gather_object(table, path, instances, depth)
    elif column := _column(path, instances):
        table.columns.append(column)


def _gather_list(table: JsonTable, path: Path, items: Instances, depth: int) -> None:
    rows = [[item] for of_unit in items for item in of_unit[:MAX_ROWS]]
    if not any(isinstance(item, dict | list) for (item,) in rows):
        table.columns += filter(None, [_column(path, items, many=True)])
        return
    inner = JsonTable(path, [len(item[:MAX_ROWS]) for item in items])
    if all(isinstance(item, list) and len(item) <= MAX_POSITIONS for (item,) in rows):
        for position in range(max(len(item) for (item,) in rows)):
            _gather(inner, [position], _at(rows, [position]), depth + 1)
    else:
        _gather(inner, [], rows, depth + 1)
    if inner.columns or inner.nested:
        table.nested.append(inner)


def _gather_object(table: JsonTable, path: Path, instances: Instances, depth: int) -> None:
    objects = [value for values in instances for value in values if isinstance(value, dict)]
    columns: list[JsonColumn] = []
    start = len(table.columns)
    for step in _steps(objects):
        inner = _at(instances, [step])
        if not any(isinstance(item, dict | list) for values in _at(inner, [EVERY]) for item in values):
            many = any(
                len(values) > 1 or any(isinstance(value, list) for value in values) for values in inner
            )
            to_values = [*path, step, EVERY] if many else [*path, step]
            if column := _column(to_values, _at(inner, [EVERY]), many):
                columns.append(column)
                table.columns.append(column)
        else:
            _gather(table, [*path, step], inner, depth + 1)
    if not table.path:
        plain = [column for column in columns if not ENVELOPE.search(_key_of(column.path))]
        varying = sum(column.varies for column in plain)
        is_subject = varying >= MIN_VARYING_SHARE * len(plain)
        offered = columns if varying > 1 else plain
        kept = [column for column in offered if column.varies or is_subject]
        unwanted = set(columns).difference(kept)
        table.columns[start:] = [column for column in table.columns[start:] if column not in unwanted]


def _steps(objects: Sequence[dict[str, Any]]) -> list[str]:
    """Keys that hold an item's own id or name are not the template's. One step stands for all of them."""
    counts = Counter(key for item in objects for key in item)
    is_of_objects = all(isinstance(inner, dict) for value in objects for inner in value.values())
    numbered = Counter(map(unnumbered, counts))
    is_unshared = len(objects) > 1 and len(counts) >= MIN_MAP_KEYS and 2 * len(counts) > counts.total()
    if is_of_objects and is_unshared and 2 * len(numbered) > len(counts) and _are_alike(objects):
        return [EVERY_VALUE]
    steps = []
    for key in counts:
        is_id = unnumbered(key) != key and numbered[unnumbered(key)] > 1
        holds_item = is_id and any(isinstance(item.get(key), dict) for item in objects)
        steps.append(unnumbered(key) if holds_item else step_to(key))
    return [step for step in dict.fromkeys(steps) if not _is_machinery(step)]


def _are_alike(maps: Sequence[dict[str, Any]]) -> bool:
    """Do all their items have a key in common?"""
    return bool(set.intersection(*(set(item) for mapping in maps for item in mapping.values())))


def _is_machinery(key: str) -> bool:
    return (
        key.startswith("__") or key in ("@context", "@type", "@id") or bool(MACHINERY.search(snake_case(key)))
    )


def _key_of(path: Path) -> str:
    return snake_case(next((step for step in reversed(path) if isinstance(step, str) and step != EVERY), ""))


def _column(path: Path, instances: Instances, many: bool = False) -> JsonColumn | None:
    stripped = [[as_text(value).strip() for value in instance] for instance in instances]
    values = [list(filter(None, instance)) for instance in stripped]
    texts = [text for value in values for text in value]
    is_token = all(map(TOKEN.fullmatch, texts)) and not IDENTIFIER.search(_key_of(path))
    return JsonColumn(path, values, many) if texts and not is_token else None
