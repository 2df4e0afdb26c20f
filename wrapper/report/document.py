"""The diff report: one HTML file that needs nothing else."""

import zlib
from base64 import b64encode
from collections.abc import Iterable
from hashlib import sha256
from pathlib import Path

from markupsafe import Markup

from wrapper.extract.result import Notice
from wrapper.learning.learner import learn_from, read_samples
from wrapper.model.file import load
from wrapper.page.source import PageLike
from wrapper.report.changes import add_changes
from wrapper.report.marks import marks_on
from wrapper.report.panel import Panel
from wrapper.report.rendering import asset, fetch_policy, render
from wrapper.report.variation import add_variation
from wrapper.report.view import page_view

SIGNATURE = b'<meta name="generator" content="wrapper diff">'
SCRIPTS = ("view.js", "grid.js", "values.js", "panel.js", "beside.js", "report.js")


def is_report(path: Path) -> bool:
    """So that a saved page is never overwritten by mistake."""
    with path.open("rb") as file:
        start = file.read(512)
    return not start or SIGNATURE in start


def report_of(pages: Iterable[PageLike], wrapper_file: Path | None, remote: bool) -> tuple[str, list[Notice]]:
    warnings: list[Notice] = []
    samples = read_samples(pages, warnings)
    lesson = None if wrapper_file else learn_from(samples, "wrapper", warnings)
    shown = sorted(lesson.survey.samples if lesson else samples, key=lambda sample: sample.position)
    model = lesson.model if lesson else load(Path(wrapper_file or "")).model
    panel = Panel(model, [sample.document for sample in shown])
    if lesson:
        add_variation(panel, lesson.survey, lesson.left_out)
    else:
        add_changes(panel)
    views = [
        _packed(page_view(reading.document, marks_on(panel, page), remote))
        for page, reading in enumerate(panel.readings)
    ]
    script = Markup("").join(map(asset, SCRIPTS))
    digest = b64encode(sha256(script.encode()).digest()).decode()
    html = render(
        "report.html",
        title="Template and data" if lesson else f"Against {model.name}",
        against_wrapper=not lesson,
        policy=f"{fetch_policy(remote)}; script-src 'sha256-{digest}'",
        data=panel.to_data([sample.name for sample in shown])
        | {
            "views": views,
            "warnings": [warning["message"] for warning in warnings],
            "against": not lesson,
            "id": sha256("".join(views).encode()).hexdigest()[:16],
        },
        script=script,
    )
    return html, warnings


def _packed(html: str) -> str:
    """Markup shrinks to a fraction, and the browser unpacks only the pages that are looked at."""
    return b64encode(zlib.compress(html.encode())).decode()
