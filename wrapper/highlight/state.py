"""What the highlighter's page is told after each act."""

from collections.abc import Sequence
from typing import Any

from wrapper.highlight.teacher import TaughtMarks
from wrapper.notebook import in_words
from wrapper.page.items import holder, pieces
from wrapper.report.panel import Panel, PanelEntry, short_names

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
    return (panel.to_data(keys) if panel else {"entries": [], "sheets": blank}) | {
        "page": page,
        "pages": keys,
        "fields": [
            {
                "name": entry.path,
                "mark": number,
                "values": [_in_brief(entry, each) for each in range(len(keys))],
                "marked": [
                    own.state != "differs" and any(each.marked for each in (own, *own.cells.values()))
                    for own in entry.accounts
                ],
            }
            for number, entry in enumerate(panel.entries if panel else ())
            if entry.kind != "list"
        ],
        "suggestions": [each for each in offered if each["name"] not in taught.marks.dismissed],
        "dismissed": [each for each in offered if each["name"] in taught.marks.dismissed],
        "doubtful": _least_sure(taught, keys),
    }


def _in_brief(entry: PanelEntry, page: int) -> str | None:
    if entry.kind == "list":
        count = len(entry.readings[page])
        return f"{count} row{'s' * (count != 1)}" if count else None
    texts = [text for reading in entry.readings[page] for text in reading.values]
    return in_words(texts)[:SHOWN_CHARS] if texts else None


def _offered(taught: TaughtMarks, suggested: Panel | None, page: int) -> list[dict[str, Any]]:
    """The suggestions that this page has, and that the wrapper doesn't give yet."""
    if suggested is None:
        return []
    pages = range(len(suggested.readings))
    entries = taught.panel.entries if taught.panel else []
    given = [[_in_brief(entry, each) for each in pages] for entry in entries if entry.kind == "field"]
    accepted = {name for name, own in taught.marks.accepted.items() if taught.marks.homes(own)}
    accepted |= {each.path for each in entries if each.kind == "list"}
    numbers = {element: at for at, element in enumerate(suggested.readings[page].document.root.iter())}
    offered = []
    for name, entry in suggested.outermost().items():
        values = [_in_brief(entry, each) for each in pages]
        if values[page] and name not in accepted and values not in given:
            cells = [each.readings[page][0] for each in suggested.columns(entry).values()]
            first = [text for cell in cells for text in cell.values]
            elements = [holder(part) for item in entry.items(page) for part in pieces(item)][:MAX_OUTLINED]
            offered.append(
                {
                    "name": name,
                    "value": values[page],
                    "first_row": in_words(first)[:SHOWN_CHARS] if first else "",
                    "elements": [numbers[each] for each in elements if each in numbers],
                }
            )
    return offered


def _least_sure(taught: TaughtMarks, keys: Sequence[str]) -> int | None:
    """The page with most doubts. Of equals, the one that fits least and has most values without a mark."""
    if taught.panel is None:
        return None
    ranks = {}
    for page, (key, result) in enumerate(zip(keys, taught.panel.results)):
        entries = [each for each in taught.panel.entries if each.kind != "content"]
        doubts = sum(each.accounts[page].state in ("doubtful", "differs") for each in entries)
        doubts += sum(key in each for each in taught.warnings) + (result.status != "ok")
        unmarked = sum(
            not taught.marks.homes(each.path, key) or taught.marks.is_assumed(each.path, key)
            for each in entries
        )
        if doubts or unmarked:
            ranks[page] = (doubts, -result.fit, unmarked)
    return max(ranks, key=ranks.__getitem__, default=None)
