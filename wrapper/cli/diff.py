from pathlib import Path

import click

from wrapper.cli import options


@click.command()
@options.pages_argument
@click.option(
    "-w", "--wrapper", "wrapper_file", type=options.FILE, help="Hold the pages against this wrapper."
)
@click.option("--all", "unfolded", is_flag=True, help="Fold nothing: show every part and every page.")
@options.encoding_option
def diff(pages: tuple[str, ...], wrapper_file: Path | None, unfolded: bool, encoding: str | None) -> None:
    """Show template against data.

    The pages are merged into one tree. What they share is marked "=" and dim; what varies is
    marked ">" and shown page by page.

    \b
      wrapper diff samples/
      wrapper diff new.html -w films.json
    """
    from wrapper.page.inputs import find_pages

    found = find_pages(pages, encoding)
    if wrapper_file:
        from wrapper import api
        from wrapper.report.tables import describe_result

        for result in api.load(wrapper_file).apply_many(found):
            options.display(describe_result(result))
        return
    from wrapper.learning.learner import learn_model
    from wrapper.report.tables import console
    from wrapper.report.tree import MergedTree

    lesson = learn_model(found, "wrapper")
    options.display(MergedTree(lesson.model, lesson.survey, console().width, unfolded).lines())
    options.warn(lesson.warnings)
