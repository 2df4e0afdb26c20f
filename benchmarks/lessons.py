"""What `learn` is told about a site, as keyword arguments. A lesson is None if the site's labels don't allow it."""

import random
import re
from collections.abc import Callable

from metrics import squash
from redesign import parse
from sites import Site

Lesson = Callable[[Site], dict | None]

LIST_NAME = "rows"
SHOWN_ROWS = 3
MIN_FIELDS = 3  # with fewer, a field has no other to be mistaken for
MIN_COLUMNS = 2
MIN_ROWS_TO_OUTVOTE = 3  # one stale value can be told only from two that agree
STRAY_ROWS = 2  # rows of an export whose pages are not among the samples
PLACEHOLDER_NAME = re.compile(r"col\d+")
AMOUNT = re.compile(r"[$€£¥]? ?(?P<whole>[1-9]\d{0,2}(?:,\d{3})+|[1-9]\d*)(?P<fraction>\.\d+)?")
NEXT_DIGITS = str.maketrans("0123456789", "3456789012")
STRING = {"type": "string"}


def untaught(site: Site) -> dict:
    return {}


def examples(site: Site) -> dict | None:
    if not site.has("fields"):
        return None
    return {"examples": site.examples()}


def shown_rows(site: Site) -> dict[str, dict] | None:
    """Return as examples the top of the longest sample list, in the columns that a user could type."""
    lists = {page: site.of(page, "records") or [] for page in site.train}
    page = max(lists, key=lambda sample: len(lists[sample]))
    if len(top := lists[page][:SHOWN_ROWS]) < SHOWN_ROWS:
        return None
    nodes = parse(page).xpath("body//text()")
    alone, running = {" ".join(node.split()) for node in nodes}, " ".join("".join(nodes).split())

    def can_be_typed(column: list) -> bool:
        if not all(isinstance(cell, str) and squash(cell) for cell in column):
            return False
        return len(set(column)) > 1 and all(cell in alone or f" {cell} " in running for cell in column)

    keys = [key for key in top[0] if can_be_typed([row.get(key) for row in top])]
    if not keys:
        return None
    return {page.name: {LIST_NAME: [{key: row[key] for key in keys} for row in top]}}


def rows(site: Site) -> dict | None:
    shown = shown_rows(site)
    return {"examples": shown} if shown else None


def every_offer(site: Site) -> dict:
    def keep_all(offers: list[dict]) -> dict[str, str]:
        return {offer["id"]: f"{offer['name']}_{offer['id']}" for offer in offers}

    return {"choose": keep_all}


def _object(properties: dict[str, dict]) -> dict:
    return {"type": "object", "properties": properties}


def _array(items: dict) -> dict:
    return {"type": "array", "items": items}


def _field_types(site: Site) -> dict[str, dict]:
    if not site.has("fields"):
        return {}
    example = next(iter(site.examples().values()))
    return {name: _array(STRING) if isinstance(value, list) else STRING for name, value in example.items()}


def schema(site: Site) -> dict | None:
    """Ask for the labelled fields by their names alone."""
    fields = _field_types(site)
    if len(fields) < MIN_FIELDS:
        return None
    return {"schema": _object(fields)}


def columns(site: Site) -> dict | None:
    """Ask for the main list by its columns' names alone."""
    shown = shown_rows(site)
    if not shown:
        return None
    (example,) = shown.values()
    names = list(example[LIST_NAME][0])
    if len(names) < MIN_COLUMNS or any(map(PLACEHOLDER_NAME.fullmatch, names)):
        return None
    row = _object(dict.fromkeys(names, STRING))
    return {"schema": _object({LIST_NAME: _array(row)})}


def known(site: Site) -> dict | None:
    """Give an old export: its rows name no page, its values are cleaned up, and some are out of date."""
    types = _field_types(site)
    if len(types) < MIN_FIELDS:
        return None
    chance = random.Random(site.name)
    export: list[dict] = [{} for _ in site.train]
    for name, kind in types.items():
        clean = chance.choice([str, str.lower, as_number])
        for row, page in zip(export, site.train):
            if values := site.of(page, "fields").get(name):
                row[name] = clean(values[0]) if kind == STRING else list(map(clean, values))
        filled = [row for row in export if name in row]
        if kind == STRING and len(filled) >= MIN_ROWS_TO_OUTVOTE and chance.random() < 0.5:
            row = chance.choice(filled)
            row[name] = outdated(row[name])
    for row in export[:STRAY_ROWS]:
        export.append({name: outdated(value) for name, value in row.items() if types[name] == STRING})
    chance.shuffle(export)
    return {"known": export}


def as_number(text: str) -> str | int | float:
    """Return the number that a spreadsheet would hold for an amount, and any other text as it is."""
    amount = AMOUNT.fullmatch(text)
    if not amount:
        return text
    whole = amount["whole"].replace(",", "")
    if amount["fraction"]:
        return float(whole + amount["fraction"])
    return int(whole)


def outdated(value: str | float) -> str | float:
    """Return another value of the same form."""
    if not isinstance(value, str):
        return value + 37
    if re.search("[0-9]", value):
        return value.translate(NEXT_DIGITS)
    return value[::-1]
