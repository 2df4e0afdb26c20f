from collections.abc import Iterable
from pathlib import Path
from typing import TYPE_CHECKING

import click

from wrapper.cli import options

if TYPE_CHECKING:
    from wrapper.page.source import PageLike


@click.command()
@options.pages_argument
@click.option(
    "-w", "--wrapper", "wrapper_file", type=options.FILE, help="Hold the pages against this wrapper."
)
@click.option("-o", "--output", type=options.FILE, help="Write a report, as one .html file.")
@click.option("--all", "unfolded", is_flag=True, help="In the terminal, fold nothing and show every page.")
@options.remote_option
@options.only_option
@options.encoding_option
@options.credential_options
def diff(
    pages: tuple[str, ...],
    wrapper_file: Path | None,
    output: Path | None,
    unfolded: bool,
    remote: bool,
    only: tuple[str, ...],
    encoding: str | None,
) -> None:
    """Show template against data.

    The pages are merged into one tree. What they share is marked "=" and dim; what varies is
    marked ">" and shown page by page. Two wrapper files are compared with each other; with
    pages after them, each value that they read differently is shown.

    \b
      wrapper diff samples/
      wrapper diff samples/ -o report.html
      wrapper diff new.html -w films.json
      wrapper diff films.json films-updated.json pages/
    """
    from wrapper import api
    from wrapper.cli.pages import find_pages
    from wrapper.learning.learner import learn_model
    from wrapper.report.tables import console, describe_result
    from wrapper.report.tree import MergedTree

    options.refuse_overwriting(output, wrapper_file, *pages)
    if len(pages) > 1 and all(page.lower().endswith(".json") for page in pages[:2]):
        if output or wrapper_file:
            raise click.UsageError("Two wrappers are compared in the terminal, without -o or -w.")
        found = find_pages(pages[2:], encoding, only) if pages[2:] else None
        _compare(*map(Path, pages[:2]))
        if found is not None:
            options.show_differences(api.load(pages[0]).diff(api.load(pages[1]), found))
    elif output:
        _write_report(find_pages(pages, encoding, only), wrapper_file, output, remote)
    elif wrapper_file:
        for result in api.load(wrapper_file).apply_many(find_pages(pages, encoding, only)):
            options.display(describe_result(result))
    else:
        lesson = learn_model(find_pages(pages, encoding, only), "wrapper")
        options.display(MergedTree(lesson.model, lesson.survey, console().width, unfolded).lines())
        options.warn(lesson.warnings)


def _compare(old: Path, new: Path) -> None:
    from wrapper.batch.compare import setting_differences
    from wrapper.model.file import load
    from wrapper.report.comparison import differences
    from wrapper.report.tables import table

    before, after = load(old).model, load(new).model
    rows = [*differences(before, after), *setting_differences(before, after)]
    options.display(table(f"{old} -> {new}", rows))
    options.say(f"{options.counted(len(rows), 'difference')} in what they extract.")


def _write_report(pages: "Iterable[PageLike]", wrapper_file: Path | None, output: Path, remote: bool) -> None:
    from wrapper.files import write_atomically
    from wrapper.report.document import is_report, report_of

    if output.suffix.lower() not in (".html", ".htm") or (output.is_file() and not is_report(output)):
        raise click.UsageError(f"Give -o a new .html name, or that of an earlier report, not {output}.")
    html, warnings = report_of(pages, wrapper_file, remote)
    write_atomically(output, html)
    options.warn(warnings)
    options.say(f"Wrote {output}.")
