import sys
from collections.abc import Iterable
from pathlib import Path
from typing import TYPE_CHECKING

import click

from wrapper.cli import options

if TYPE_CHECKING:
    from wrapper.page.source import PageLike


@click.command()
@click.argument("file", metavar="WRAPPER|DECISIONS", type=click.Path(path_type=Path))
@click.argument("pages", nargs=-1)
@click.option(
    "--examples",
    "examples_file",
    type=options.FILE,
    help="The values to expect.  [default: those it was taught]",
)
@click.option(
    "-w",
    "--wrapper",
    "saved",
    type=options.FILE,
    help="The wrapper that DECISIONS must build.  [default: the .json beside it, if any]",
)
@options.only_option
@options.encoding_option
@options.credential_options
def check(
    file: Path,
    pages: tuple[str, ...],
    examples_file: Path | None,
    saved: Path | None,
    only: tuple[str, ...],
    encoding: str | None,
) -> None:
    """Check that a wrapper still gives known values.

    Prints each difference, and exits with 1 if there is any. A .toml file of decisions is built,
    checked on its samples and on PAGES, and compared with the saved wrapper.

    \b
      wrapper check books.json samples/ --examples books.examples.json
      wrapper check books.json samples/
      wrapper check books.toml
    """
    from wrapper import api
    from wrapper.cli.pages import find_pages
    from wrapper.decisions.read import read_decisions, samples_of
    from wrapper.learning.check import check_taught
    from wrapper.learning.from_examples.examples import read_examples
    from wrapper.model.file import dumps
    from wrapper.report.safe import printable

    is_decisions = file.suffix.lower() == ".toml"
    if not is_decisions and (saved or not pages):
        raise click.UsageError("Give a wrapper and pages, or a .toml file of decisions.")
    checked = api.build(file) if is_decisions else api.load(file)
    found: Iterable[PageLike] = find_pages(pages, encoding, only) if pages else []
    if is_decisions:
        found = [*samples_of(read_decisions(file), file.parent).values(), *found]
    if examples_file:
        examples = read_examples(examples_file)
        count, faults = len(examples), checked.check(found, examples)
    else:
        count, faults, untried = check_taught(checked._extractor, found)
        if untried:
            options.say(
                f"Warning: The examples of {', '.join(untried[:5])} were not tried. "
                "Those pages were not given, or have changed since they were taught."
            )
    if not checked.columns and not checked._model.pair_blocks:
        faults.append(f"{file} reads nothing, since every value is dropped.")
    beside = file.with_suffix(".json")
    saved = saved or (beside if is_decisions and beside.exists() else None)
    if saved and dumps(api.load(saved)._model) != dumps(checked._model):
        faults.append(
            f"{saved} is not what {file} builds. Run wrapper build, or carry its edits over to {file}."
        )
    for fault in faults:
        click.echo(printable(fault))
    options.say(f"{options.counted(count, 'page')} checked: {options.counted(len(faults), 'difference')}.")
    sys.exit(bool(faults))
