"""What the highlighter's page is told after each act."""

from collections.abc import Sequence
from typing import Any

from wrapper.highlight.teacher import TaughtMarks
from wrapper.notebook import in_words
from wrapper.page.items import holder, pieces
from wrapper.report.panel import Account, Panel, PanelEntry, short_names

SHOWN_CHARS = 200
MAX_OUTLINED = 50  # elements of a suggestion


def state_of(taught: TaughtMarks, suggested: Panel | None, keys: Sequence[str], page: int) -> dict[str, Any]:
    """`fields` has the panel's values in brief, for programs that call the route."""
    panel = taught.panel
    blank = [
        {"name": key, "label": label, "status": "ok", "notes": [], "accounts": []}
        for key, label in zip(keys, short_names(keys))
    ]
    offered = _offered(taught, suggested, page)
    shown = panel.to_data(keys) if panel else {"entries": [], "sheets": blank}
    entries = panel.entries if panel else []
    return shown | {
        "page": page,
        "pages": keys,
        "fields": [
            {
                "name": entry.path,
                "mark": number,
                "values": [_in_brief(entry, position) for position in range(len(keys))],
                "marked": list(map(_is_marked, entry.accounts)),
            }
            for number, entry in enumerate(entries)
            if entry.kind != "list"
        ],
        "suggestions": [entry for entry in offered if entry["name"] not in taught.marks.dismissed],
        "dismissed": [entry for entry in offered if entry["name"] in taught.marks.dismissed],
        "doubtful": _least_sure(taught, keys),
    }


def _is_marked(account: Account) -> bool:
    return account.state != "differs" and any(part.marked for part in (account, *account.cells.values()))


def _in_brief(entry: PanelEntry, page: int) -> str | None:
    if entry.kind == "list":
        count = len(entry.readings[page])
        if not count:
            return None
        return "1 row" if count == 1 else f"{count} rows"
    texts = [text for reading in entry.readings[page] for text in reading.values]
    return in_words(texts)[:SHOWN_CHARS] if texts else None


def _offered(taught: TaughtMarks, suggested: Panel | None, page: int) -> list[dict[str, Any]]:
    """The suggestions that this page has, and that the wrapper doesn't give yet."""
    if suggested is None:
        return []
    pages = range(len(suggested.readings))
    entries = taught.panel.entries if taught.panel else []
    given = [[_in_brief(entry, page) for page in pages] for entry in entries if entry.kind == "field"]
    accepted = {name for name, path in taught.marks.accepted.items() if taught.marks.homes(path)}
    accepted |= {entry.path for entry in entries if entry.kind == "list"}
    numbers = {element: at for at, element in enumerate(suggested.readings[page].document.root.iter())}
    offered = []
    for name, entry in suggested.outermost().items():
        values = [_in_brief(entry, page) for page in pages]
        if values[page] and name not in accepted and values not in given:
            cells = [column.readings[page][0] for column in suggested.columns(entry).values()]
            first = [text for cell in cells for text in cell.values]
            elements = [holder(part) for item in entry.items(page) for part in pieces(item)][:MAX_OUTLINED]
            offered.append(
                {
                    "name": name,
                    "value": values[page],
                    "first_row": in_words(first)[:SHOWN_CHARS] if first else "",
                    "elements": [numbers[element] for element in elements if element in numbers],
                }
            )
    return offered


def _least_sure(taught: TaughtMarks, keys: Sequence[str]) -> int | None:
    """The page with most doubts. Of equals, the one that fits least and has most values without a mark."""
    if taught.panel is None:
        return None
    ranks = {}
    for page, (key, result) in enumerate(zip(keys, taught.panel.results)):
        entries = [entry for entry in taught.panel.entries if entry.kind != "content"]
        doubts = sum(entry.accounts[page].state in ("doubtful", "differs") for entry in entries)
        doubts += len([warning for warning in taught.warnings if key in warning])
        if result.status != "ok":
            doubts += 1
        unmarked = sum(
            not taught.marks.homes(entry.path, key) or taught.marks.is_assumed(entry.path, key)
            for entry in entries
        )
        if doubts or unmarked:
            ranks[page] = (doubts, -result.fit, unmarked)
    return max(ranks, key=ranks.__getitem__, default=None)
