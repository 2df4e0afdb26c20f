"""The diff report: one HTML file that needs nothing else."""

from base64 import b64encode
from collections.abc import Iterable
from dataclasses import asdict
from hashlib import sha256
from pathlib import Path

from wrapper.extraction.result import Notice
from wrapper.learning.learner import learn_from, read_samples
from wrapper.model.file import load
from wrapper.page.source import PageLike
from wrapper.report.marks import Marking
from wrapper.report.rendering import asset, fetch_policy, render
from wrapper.report.view import page_view

SIGNATURE = b'<meta name="generator" content="wrapper diff">'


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
    marking = Marking(
        lesson.model if lesson else load(Path(wrapper_file or "")).model, [each.document for each in shown]
    )
    if lesson:
        marking.add_template(lesson.survey)
    else:
        marking.add_changes()
    title = "Template and data" if lesson else f"Against {marking.model.name}"
    return _report(marking, title, [each["message"] for each in warnings], remote), warnings


def _report(marking: Marking, title: str, notes: list[str], remote: bool) -> str:
    against_wrapper = any(mark.states for mark in marking.marks)
    pages = [
        {
            "name": result.source or f"page {index}",
            "status": f"{result.status}, fit {result.fit:.2f}" * against_wrapper,
            "warnings": [each["message"] for each in result.warnings] * against_wrapper,
            "html": page_view(document, marking.placed(index), remote),
        }
        for index, (document, result) in enumerate(zip(marking.documents, marking.results))
    ]
    script = asset("view.js") + asset("report.js")
    digest = b64encode(sha256(script.encode()).digest()).decode()
    return render(
        "report.html",
        title=title,
        notes=notes,
        against_wrapper=against_wrapper,
        policy=f"{fetch_policy(remote)}; script-src 'sha256-{digest}'",
        data={"pages": pages, "marks": [asdict(mark) for mark in marking.marks]},
        script=script,
    )
