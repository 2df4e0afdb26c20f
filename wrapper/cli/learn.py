from pathlib import Path

import click

from wrapper.cli import options


@click.command()
@options.pages_argument
@click.option(
    "-o", "--output", type=options.FILE, help="Save the wrapper here. Without it, nothing is saved."
)
@click.option("--name", help="The wrapper's name in results.  [default: the output's file name]")
@options.encoding_option
def learn(pages: tuple[str, ...], output: Path | None, name: str | None, encoding: str | None) -> None:
    """Learn a wrapper from pages of one template.

    Two pages are enough; five to twenty varied ones show more of what is optional.

    \b
      wrapper learn samples/ -o films.json
    """
    from wrapper import api
    from wrapper.page.inputs import find_pages
    from wrapper.report.tables import describe

    if output:
        options.refuse_page_as_wrapper(output)
        options.refuse_overwriting(output, *pages)
    learned = api.learn(find_pages(pages, encoding), name=name or (output.stem if output else "wrapper"))
    if output:
        learned.save(output)
    options.display(describe(learned._model))
    options.warn(learned.warnings)
    options.say(f"Saved {output}." if output else "Nothing was saved. Add -o FILE.json to keep this wrapper.")
