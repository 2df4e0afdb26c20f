"""A wrapper and a result as Jupyter shows them."""

from wrapper.extraction.result import Result
from wrapper.report.rendering import render
from wrapper.report.tables import in_words
from wrapper.template.editing import entries
from wrapper.template.rules import Model

SHOWN_ROWS = 10


def model_html(model: Model) -> str:
    rows = [[entry.path, *getattr(entry.part, "samples", ["a list of records"])] for entry in entries(model)]
    return render(
        "notebook.html",
        title=f"{model.name}, learned from {model.sample_count} pages",
        notes=[],
        tables=[("", [], rows)],
    )


def result_html(result: Result) -> str:
    tables: list[tuple[str, list[str], list[list[str]]]] = [
        (title, [], [[name, in_words(value)] for name, value in values.items()])
        for title, values in (("fields", result.fields), ("pairs", result.pairs))
    ]
    tables.append(("content", [], [[result.content]] if result.content else []))
    for name, rows in result.records.items():
        cells = [list(map(in_words, row.values())) for row in rows[:SHOWN_ROWS]]
        tables.append((f"{name} ({len(rows)})", list(rows[0]) if rows else [], cells))
    notes = [*filter(None, [result.error]), *(each["message"] for each in result.warnings)]
    title = f"{result.source or 'page'}: {result.status}, fit {result.fit:.2f}"
    return render("notebook.html", title=title, notes=notes, tables=tables)
