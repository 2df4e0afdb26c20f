import os
from collections.abc import Callable, Iterator
from functools import partial
from pathlib import Path
from typing import TYPE_CHECKING, Any

import click

from wrapper.cli import options

if TYPE_CHECKING:
    from rich.console import RenderableType

    from wrapper.model.rules import Model


@click.command()
@options.wrapper_argument
@click.option("--xpath", is_flag=True, help="Print an XPath for each name, as JSON, to use in other tools.")
@click.option("--json", "as_json", is_flag=True, help="Print all of it as JSON, for programs.")
def show(wrapper_file: Path, xpath: bool, as_json: bool) -> None:
    """List what a wrapper extracts.

    \b
      wrapper show films.json
      wrapper show books.json --xpath > selectors.json
    """
    from wrapper import api
    from wrapper.report.as_data import as_data

    loaded = api.load(wrapper_file)
    if as_json and not xpath:
        click.echo(options.as_json(as_data(loaded._model)))
        return
    if not xpath:
        options.display(_described(loaded._model))
        return
    exported = loaded.xpaths()
    click.echo(options.as_json(exported))
    if lacking := [name for name, rule in exported.items() if not rule["xpath"]]:
        options.say(f"No XPath gives the same values for: {', '.join(lacking)}.")


def _described(model: "Model") -> "Iterator[RenderableType]":
    from wrapper.batch.compare import settings_by_name
    from wrapper.report.tables import describe, table

    yield from describe(model)
    yield from table("settings", [(*key, value) for key, value in settings_by_name(model).items()])


def _assignments(flag: str, metavar: str, text: str) -> Callable[[Any], Any]:
    return click.option(flag, multiple=True, metavar=metavar, type=options.ASSIGNMENT, help=text)


@click.command()
@options.wrapper_argument
@click.option("--drop", multiple=True, metavar="NAME", help="Leave out of the results.")
@_assignments("--rename", "OLD=NEW", "Give another name. Two keys may share one.")
@_assignments("--xpath", "NAME=XPATH", "Set a field by an XPath of your own.")
@_assignments("--css", "NAME=SELECTOR", "Set a field by a CSS selector; ::text and ::attr(NAME) work.")
@_assignments("--regex", "NAME=REGEX", "Of the value, keep the first group, or else the match.")
@click.option("--list", "lists", multiple=True, metavar="NAME", help="Keep all that --xpath or --css gives.")
@_assignments(
    "--type", "NAME=TYPE", "One of text, number, price, date, date-dmy, date-mdy, duration and boolean."
)
@click.option("--decimal", metavar="SIGN", help="The site's decimal separator: . or ,")
@_assignments(
    "--check",
    "NAME=CHECK",
    'A range (1..100, 0.., ..2030-12-31) or a /pattern/. A page that fails it is not "ok".',
)
@click.option("--require", multiple=True, metavar="NAME", help='A page without it is not "ok".')
@click.option("--optional", multiple=True, metavar="NAME", help="Undo --require.")
@click.option("--confirm", multiple=True, metavar="NAME", help="Say that a guessed field is right.")
@click.option("-o", "--output", type=options.FILE, help="Save here, and leave WRAPPER as it is.")
def edit(wrapper_file: Path, output: Path | None, **changes: Any) -> None:
    """Rename, drop, add, type and check what a wrapper extracts.

    A name is that of a field, a key, a list or a column (LIST.COLUMN). Options may be repeated,
    and take effect in the order in which they are listed below. WRAPPER may be the folder of a
    scrape: the names are then those of its table's header, and the table is written anew.

    \b
      wrapper edit films.json --rename 导演=director --drop reviews.date
      wrapper edit shop.json --css 'stock=.stock' --regex 'stock=\\d+' --type stock=number
      wrapper edit books.json --check price=1..100 --check 'isbn=/^\\d{13}$/'
      wrapper edit tents.scrape --rename Weight=weight --drop image --type price=price
    """
    from wrapper import api
    from wrapper.sources.files import is_a_scrape

    if not any(changes.values()) and changes["decimal"] is None:
        raise click.UsageError("Say what to change, such as --rename OLD=NEW or --drop NAME.")
    if is_a_scrape(wrapper_file):
        _edit_table(wrapper_file, output, changes)
        return
    xpaths, selectors, regexes = (dict(changes[option]) for option in ("xpath", "css", "regex"))
    if stray := [name for name in changes["lists"] if name not in xpaths | selectors]:
        raise click.UsageError(f"--list needs an --xpath or --css for {stray[0]!r} in the same call.")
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
    for name in (name for name in regexes if name not in xpaths | selectors):
        edited = edited.set_regex(name, regexes[name])
    with options.as_wrong_call():
        for name in (name for name, check in changes["check"] if not check):  # so that its type is free
            edited = edited.set_check(name, "")
        for name, kind in changes["type"]:
            edited = edited.set_type(name, kind)
        if changes["decimal"] is not None:
            edited = edited.set_decimal(changes["decimal"])
        for name, check in changes["check"]:
            edited = edited.set_check(name, check)
    edited = edited.require(*changes["require"]).require(*changes["optional"], required=False)
    edited = edited.confirm(*changes["confirm"])
    edited.save(output or wrapper_file)
    options.display(_described(edited._model))
    options.say(f"Saved {output or wrapper_file}.")


def _edit_table(path: Path, output: Path | None, changes: dict[str, Any]) -> None:
    from wrapper.cli.scrape import write_and_tell
    from wrapper.crawling.folder import Crawl
    from wrapper.model import edit
    from wrapper.scraping.edit_table import TableEditor
    from wrapper.scraping.folder import locked
    from wrapper.scraping.scrape import read_again
    from wrapper.scraping.write_table import TableWriter

    if output or any(changes[option] for option in ("xpath", "css", "lists", "confirm")):
        raise click.UsageError(
            f"-o, --xpath, --css, --list and --confirm go with one wrapper: edit {path / 'detail.json'} or "
            f"{path / 'listing.json'}."
        )
    with locked(path) as folder:
        editor = TableEditor(folder)
        for name in changes["drop"]:
            editor.drop(name)
        for old, new in changes["rename"]:
            editor.rename(old, new)
        for name, regex in changes["regex"]:
            editor.change(name, partial(edit.with_regex, regex=regex))
        for name, kind in changes["type"]:
            editor.change(name, partial(edit.typed, kind=kind))
        if changes["decimal"] is not None:
            editor.set_decimal(changes["decimal"])
        for name, check in changes["check"]:
            editor.change(name, partial(edit.with_checks, checks=[check]))
        for name in changes["require"]:
            editor.change(name, lambda model, rule: edit.required(model, [rule], True), one_side=True)
        for name in changes["optional"]:
            editor.change(name, lambda model, rule: edit.required(model, [rule], False))
        editor.save()
        if not (folder.record.output and Crawl(folder.crawl)._state.is_finished):
            options.say(f"Saved {path}. The next `wrapper scrape` writes the table with these changes.")
            return
        with read_again(folder) as scraped:
            table = path.resolve().with_name(Path(folder.record.output).name)
            write_and_tell(scraped, TableWriter(scraped, folder.record.columns), Path(os.path.relpath(table)))
