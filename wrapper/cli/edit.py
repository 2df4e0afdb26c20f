import json
from collections.abc import Callable
from pathlib import Path
from typing import Any

import click

from wrapper.cli import options


@click.command()
@options.wrapper_argument
@click.option("--xpath", is_flag=True, help="Print an XPath for each name, as JSON, to use in other tools.")
def show(wrapper_file: Path, xpath: bool) -> None:
    """List what a wrapper extracts.

    \b
      wrapper show films.json
      wrapper show books.json --xpath > selectors.json
    """
    from wrapper import api
    from wrapper.report.safe import printable
    from wrapper.report.tables import describe

    loaded = api.load(wrapper_file)
    if not xpath:
        options.display(describe(loaded._model))
        return
    exported = loaded.xpaths()
    click.echo(printable(json.dumps(exported, ensure_ascii=False, indent=2), keep="\n"))
    if lacking := [name for name, rule in exported.items() if not rule["xpath"]]:
        options.say(f"No XPath gives the same values for: {', '.join(lacking)}.")


def _assignments(flag: str, metavar: str, text: str) -> Callable[[Any], Any]:
    return click.option(flag, multiple=True, metavar=metavar, type=options.ASSIGNMENT, help=text)


@click.command()
@options.wrapper_argument
@click.option("--drop", multiple=True, metavar="NAME", help="Leave out of the results.")
@_assignments("--rename", "OLD=NEW", "Give another name.")
@_assignments("--xpath", "NAME=XPATH", "Set a field by an XPath of your own.")
@_assignments("--css", "NAME=SELECTOR", "Set a field by a CSS selector; ::text and ::attr(NAME) work.")
@_assignments("--regex", "NAME=REGEX", "Of what --xpath or --css gives, keep the first group.")
@click.option("--list", "lists", multiple=True, metavar="NAME", help="Keep all that --xpath or --css gives.")
@_assignments("--type", "NAME=TYPE", "One of text, number, price, date, date-dmy and date-mdy.")
@click.option("--require", multiple=True, metavar="NAME", help='A page without it is not "ok".')
@click.option("--optional", multiple=True, metavar="NAME", help="Undo --require.")
@click.option("-o", "--output", type=options.FILE, help="Save here, and leave WRAPPER as it is.")
def edit(wrapper_file: Path, output: Path | None, **changes: Any) -> None:
    """Rename, drop, add and type what a wrapper extracts.

    A name is that of a field, a key, a list or a column (LIST.COLUMN). Options may be repeated,
    and take effect in the order in which they are listed below.

    \b
      wrapper edit films.json --rename 导演=director --drop reviews.date
      wrapper edit shop.json --css 'stock=.stock' --regex 'stock=\\d+' --type stock=number
    """
    from wrapper import api
    from wrapper.report.tables import describe

    if not any(changes.values()):
        raise click.UsageError("Say what to change, such as --rename OLD=NEW or --drop NAME.")
    xpaths, selectors, regexes = (dict(changes[option]) for option in ("xpath", "css", "regex"))
    if stray := [name for name in (*regexes, *changes["lists"]) if name not in xpaths | selectors]:
        raise click.UsageError(
            f"--regex and --list need an --xpath or --css for {stray[0]!r} in the same call."
        )
    if output:
        options.refuse_page_as_wrapper(output)
    edited = api.load(wrapper_file).drop(*changes["drop"])
    for old, new in changes["rename"]:
        edited = edited.rename(old, new)
    for name in xpaths | selectors:
        many = name in changes["lists"]
        edited = edited.define(
            name, xpath=xpaths.get(name), css=selectors.get(name), regex=regexes.get(name), many=many
        )
    with options.as_wrong_call():
        for name, kind in changes["type"]:
            edited = edited.set_type(name, kind)
    edited = edited.require(*changes["require"]).require(*changes["optional"], required=False)
    edited.save(output or wrapper_file)
    options.display(describe(edited._model))
    options.say(f"Saved {output or wrapper_file}.")
