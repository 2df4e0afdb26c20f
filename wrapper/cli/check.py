import sys
from pathlib import Path

import click

from wrapper.cli import options


@click.command()
@options.wrapper_argument
@options.pages_argument
@click.option("--examples", "examples_file", type=options.FILE, required=True, help="The values to expect.")
@options.only_option
@options.encoding_option
def check(
    wrapper_file: Path,
    pages: tuple[str, ...],
    examples_file: Path,
    only: tuple[str, ...],
    encoding: str | None,
) -> None:
    """Check that a wrapper still gives known values.

    Prints each difference, and exits with 1 if there is any.

    \b
      wrapper check books.json samples/ --examples books.examples.json
    """
    from wrapper import api
    from wrapper.learning.from_examples.examples import read_examples
    from wrapper.report.safe import printable
    from wrapper.sources.files import find_pages

    examples = read_examples(examples_file)
    faults = api.load(wrapper_file).check(find_pages(pages, encoding, only), examples)
    for fault in faults:
        click.echo(printable(fault))
    options.say(
        f"{options.counted(len(examples), 'page')} checked: {options.counted(len(faults), 'difference')}."
    )
    sys.exit(bool(faults))
