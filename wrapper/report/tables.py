"""A wrapper, or a result, as tables in a terminal."""

import shutil
from collections.abc import Iterable, Iterator, Mapping, Sequence
from pathlib import PurePath
from typing import Any

from rich.cells import cell_len
from rich.console import Console
from rich.text import Text

from wrapper.extract.result import Result
from wrapper.model.rules import Field, Key, Model, Records
from wrapper.notebook import in_words
from wrapper.report.safe import printable

PIPED_WIDTH = 110
MAX_NAME_CELLS = 34
SAMPLE_CELLS = 40
SHOWN_ROWS = 3
STATUS_STYLES = {"ok": "green", "drifted": "yellow", "mismatch": "red", "error": "red"}


class _Console(Console):
    def on_broken_pipe(self) -> None:
        raise BrokenPipeError


def console(stderr: bool = False) -> Console:
    return _Console(
        stderr=stderr, highlight=False, markup=False, width=shutil.get_terminal_size((PIPED_WIDTH, 0)).columns
    )


def cell(text: str, width: int, style: str = "") -> Text:
    """Exactly `width` cells wide, a CJK character counting as two."""
    fitted = Text(printable(text[: 2 * width + 2]), style)
    fitted.truncate(max(width, 1), overflow="ellipsis", pad=True)
    return fitted


def line(*cells: Text | str) -> Text:
    joined = Text.assemble(*cells, no_wrap=True, overflow="ellipsis")
    joined.rstrip()
    return joined


def table(title: str, rows: Sequence[Sequence[str]]) -> Iterator[Text]:
    """Each row is a name, a note on it, and values that share the rest of the width."""
    if not rows:
        return
    names, notes = (min(MAX_NAME_CELLS, max(cell_len(row[i]) for row in rows)) for i in (0, 1))
    room = console().width - names - notes - (6 if notes else 4)
    columns = max(1, min(max(len(row) - 2 for row in rows), room // 24))
    yield Text()
    yield line(Text(printable(title), "bold"))
    for name, note, *values in rows:
        width = room if len(values) == 1 else room // columns - 2
        shown: list[Text | str] = [part for value in values[:columns] for part in (cell(value, width), "  ")]
        remark: list[Text | str] = [cell(note, notes, "dim"), "  "] if notes else []
        yield line("  ", cell(name, names, "cyan"), "  ", *remark, *shown)


def describe(model: Model, confidence: Mapping[str, float] | None = None) -> Iterator[Text]:
    """A line for each value. Its examples are in one text, since they are not the cells of common rows."""
    pages = "page" if model.sample_count == 1 else "pages"
    yield line(Text(printable(model.name), "bold"), f", learned from {model.sample_count} {pages}")
    yield from table(
        "fields", [_field_row(field, (confidence or {}).get(field.name)) for field in model.fields]
    )
    keys = [key for key in model.keys if not key.dropped]
    of_keys = [
        (key.name or key.label, _notes(key, key.label if key.name else ""), _such_as(key.samples))
        for key in keys
    ]
    yield from table("pairs", of_keys)
    yield from _describe_lists(model.records, "", confidence or {})
    yield from table("content", [("Markdown", "", "of the main text")] if model.content else [])


def describe_agreement(agreement: Mapping[str, Any]) -> Iterator[Text]:
    """How well each known column agrees with the pages, and the rows that don't."""
    found = {}
    for name, counted in agreement.items():
        if counted["agree"] or any(other["read"] for other in counted["others"]):
            found[name] = counted
    counts = {name: f"{counts['agree']} of {counts['rows']} agree" for name, counts in found.items()}
    yield from table(
        "known rows", [(name, "", counts.get(name, "nowhere on the pages")) for name in agreement]
    )
    yield from table(
        "rows that disagree",
        [
            (
                name,
                PurePath(other["page"]).name,
                f"known: {other['known']}",
                f"read: {other['read'] or 'nothing'}",
            )
            for name, counts in found.items()
            for other in counts["others"]
        ],
    )


def _describe_lists(lists: Iterable[Records], parent: str, confidence: Mapping[str, float]) -> Iterator[Text]:
    for records in lists:
        yield from table(
            f"records: {parent}{records.name}",
            [
                _field_row(column, confidence.get(f"{parent}{records.name}.{column.name}"))
                for column in records.columns
            ],
        )
        yield from _describe_lists(records.nested, f"{parent}{records.name}.", confidence)


def _field_row(field: Field, confidence: float | None = None) -> tuple[str, ...]:
    confidence = field.confidence if field.confidence < 1 else confidence
    sure = ""
    if confidence is not None:
        sure = f"{confidence:.0%} sure" if confidence else "not found"
    notes = _notes(field, sure, "list" if field.many else "", "own rule" if field.own_rule else "")
    return field.name, notes, field.xpath if field.own_rule else _such_as(field.samples)


def _such_as(samples: Sequence[str]) -> str:
    return ", ".join(f"“{cell(sample, SAMPLE_CELLS).plain.rstrip()}”" for sample in samples)


def _notes(part: Field | Key, *more: str) -> str:
    notes = list(filter(None, more))
    if part.type != "text":
        notes.append(part.type)
    if part.required:
        notes.append("required")
    return ", ".join(notes)


def describe_result(result: Result) -> Iterator[Text]:
    status = Text(result.status, f"bold {STATUS_STYLES[result.status]}")
    yield line(Text(printable(result.source or "page"), "bold"), ": ", status, f", fit {result.fit:.2f}")
    for message in [*filter(None, [result.error]), *(warning["message"] for warning in result.warnings)]:
        yield Text(f"  ! {printable(message)}", "yellow")
    if result.status in ("ok", "drifted"):
        flagged = {warning["field"]: warning["code"] for warning in result.warnings}
        for title, values in (("fields", result.fields), ("pairs", result.pairs)):
            yield from table(
                title, [(name, flagged.get(name, ""), in_words(v)) for name, v in values.items()]
            )
        yield from table(
            "content", [("Markdown", "", " ".join(text.split())) for text in [result.content] if text]
        )
        for name, rows in result.records.items():
            columns = [
                (key, "", *(in_words(row[key]) for row in rows[:SHOWN_ROWS])) for key in (rows or [{}])[0]
            ]
            yield from table(f"records: {name} ({len(rows)})", columns or [("(no rows)", "")])
    yield Text()
