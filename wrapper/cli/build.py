import sys
from pathlib import Path

import click

from wrapper.cli import options


@click.command()
@options.wrapper_argument
@click.argument("pages", nargs=-1)
@click.option("-o", "--output", type=options.FILE, help="Write this .toml file, not to standard output.")
@click.option("--force", is_flag=True, help="Replace a file that is there, with its comments.")
@options.encoding_option
def decisions(
    wrapper_file: Path, pages: tuple[str, ...], output: Path | None, force: bool, encoding: str | None
) -> None:
    """Write all that was decided about a wrapper as one short file.

    The file holds the sample pages, examples, names, selectors, types and checks, and `build` makes
    the wrapper from it. The wrapper knows its samples by their content; PAGES say where they lie.

    \b
      wrapper decisions films.json samples/ -o films.toml
    """
    from wrapper import api
    from wrapper.decisions.write import decisions_text
    from wrapper.errors import WrapperError
    from wrapper.files import write_atomically
    from wrapper.model.file import dumps, load
    from wrapper.report.safe import printable

    if output and output.suffix.lower() != ".toml":
        raise click.UsageError(f"Give -o a name that ends in .toml, not {output}.")
    if output and output.exists() and not force:
        raise click.UsageError(
            f"{output} is there already, and may have comments. Add --force to replace it."
        )
    model = load(wrapper_file).model
    text, notes = decisions_text(model, pages, output.parent if output else Path(), encoding)
    if output:
        write_atomically(output, text)
    else:
        click.echo(printable(text, keep="\n") if sys.stdout.isatty() else text.encode(), nl=False)
    if output and pages:
        try:
            if dumps(api.build(output)._model) != dumps(model):
                notes.append(
                    "It builds a wrapper with other bytes. "
                    "Build that under another name, and diff the two on your pages."
                )
        except WrapperError as error:
            notes.append(f"It does not build yet. {error}")
    for note in notes:
        options.say(f"Warning: {note}")
    if output:
        options.say(
            f"Wrote {output}." if notes else f"Wrote {output}. It builds {wrapper_file} byte for byte."
        )


@click.command()
@click.argument("decisions_file", metavar="DECISIONS", type=options.FILE)
@click.option(
    "-o", "--output", type=options.FILE, help="Save the wrapper here.  [default: beside it, as .json]"
)
def build(decisions_file: Path, output: Path | None) -> None:
    """Make a wrapper from a decisions file.

    The same file and pages give the same wrapper, byte for byte. If one is there already, each
    value that changes on the samples is shown.

    \b
      wrapper build films.toml
    """
    from wrapper import api
    from wrapper.decisions.read import read_decisions, samples_of
    from wrapper.errors import WrapperFileError
    from wrapper.report.tables import describe

    output = output or decisions_file.with_suffix(".json")
    options.refuse_page_as_wrapper(output)
    built = api.build(decisions_file)
    options.refuse_overwriting(output, decisions_file)
    try:
        old = api.load(output) if output.is_file() and output.stat().st_size else None
    except WrapperFileError as error:
        raise click.UsageError(
            f"{output} is there and is no sound wrapper. Remove it, or give -o another name."
        ) from error
    options.display(describe(built._model))
    if old:
        samples = samples_of(read_decisions(decisions_file), decisions_file.parent)
        options.show_differences(old.diff(built, samples.values()))
    built.save(output)
    options.warn(built.warnings)
    options.say(f"Saved {output}.")
