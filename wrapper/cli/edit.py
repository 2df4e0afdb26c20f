from pathlib import Path

import click

from wrapper.cli import options


@click.command()
@options.wrapper_argument
def show(wrapper_file: Path) -> None:
    """List what a wrapper extracts.

    \b
      wrapper show films.json
    """
    from wrapper.report.tables import describe
    from wrapper.template.file import load

    options.display(describe(load(wrapper_file)))


@click.command()
@options.wrapper_argument
@click.option(
    "--rename", "renames", multiple=True, metavar="OLD=NEW", type=options.ASSIGNMENT, help="Rename."
)
@click.option("--drop", "drops", multiple=True, metavar="NAME", help="Leave out of the results.")
@click.option("-o", "--output", type=options.FILE, help="Save here, and leave WRAPPER as it is.")
def edit(
    wrapper_file: Path, renames: tuple[tuple[str, str], ...], drops: tuple[str, ...], output: Path | None
) -> None:
    """Rename and drop what a wrapper extracts.

    A name is that of a field, a key, a list or a column (LIST.COLUMN). Options may be repeated.
    Drops are done first, then renames in their order.

    \b
      wrapper edit films.json --rename 导演=director --drop reviews.date
    """
    from wrapper import api
    from wrapper.report.tables import describe

    if not (renames or drops):
        raise click.UsageError("Say what to change, such as --rename OLD=NEW or --drop NAME.")
    edited = api.load(wrapper_file).drop(*drops)
    for old, new in renames:
        edited = edited.rename(old, new)
    edited.save(output or wrapper_file)
    options.display(describe(edited._model))
    options.say(f"Saved {output or wrapper_file}.")
