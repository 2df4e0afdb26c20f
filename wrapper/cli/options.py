"""What several commands share."""

import json
import os
from collections.abc import Callable, Iterable, Iterator
from contextlib import contextmanager
from functools import partial
from itertools import groupby
from pathlib import Path
from typing import TYPE_CHECKING, Any, TypeVar

import click

from wrapper.errors import WrapperError
from wrapper.report.safe import printable

if TYPE_CHECKING:
    from rich.console import RenderableType

    from wrapper.crawling.credentials import Credentials
    from wrapper.extract.result import Notice
    from wrapper.judges.outside import Choose

Command = TypeVar("Command", bound=Callable[..., Any])

SHOWN_CHARS = 100  # of a value that changes
FILE = click.Path(dir_okay=False, path_type=Path)
FOLDER = click.Path(file_okay=False, path_type=Path)


def _known_encoding(_context: click.Context, _option: click.Parameter, name: str | None) -> str | None:
    from w3lib.encoding import resolve_encoding

    if name and not resolve_encoding(name):
        raise click.BadParameter(f"{name!r} is not an encoding. Try a name such as utf-8, gbk or shift_jis.")
    return name


pages_argument = click.argument("pages", nargs=-1, required=True)
wrapper_argument = click.argument("wrapper_file", metavar="WRAPPER", type=click.Path(path_type=Path))
only_option = click.option(
    "--only",
    multiple=True,
    metavar="P",
    help="Take only the pages whose address or path fits this pattern, written as for crawl.",
)
encoding_option = click.option(
    "--encoding",
    metavar="NAME",
    callback=_known_encoding,
    help="Read the pages in this encoding, whatever they declare.",
)


def _remember(context: click.Context, option: click.Parameter, value: object) -> None:
    context.meta[f"wrapper.{option.name}"] = value


def credential_options(command: Command) -> Command:
    """Add --header and --cookies. The command gets them from `credentials`."""
    option = partial(click.option, expose_value=False, callback=_remember)
    header = option(
        "--header", multiple=True, metavar="'NAME: VALUE'", help="Send this to the given addresses' hosts."
    )
    cookies = option("--cookies", metavar="FILE", help="Send the cookies of this cookies.txt.")
    with_both: Command = header(cookies(command))
    return with_both


def credentials() -> "Credentials":
    from wrapper.crawling.credentials import Credentials

    given = click.get_current_context().meta
    lines = given.get("wrapper.header", ())
    if not all(":" in line for line in lines):
        raise click.UsageError("Write a header with a colon, like --header 'Authorization: Bearer …'.")
    headers: dict[str, str] = {}
    for name, _, value in (line.partition(":") for line in lines):
        earlier = headers.get(name.lower())
        separator = ";" if name.lower() == "cookie" else ","
        headers[name.lower()] = f"{earlier}{separator}{value}" if earlier else value
    with as_wrong_call():
        return Credentials(headers, given.get("wrapper.cookies"))


def _some_jobs(_context: click.Context, _option: click.Parameter, jobs: int) -> int:
    if jobs < 1 and jobs != -1:
        raise click.BadParameter("Give 1 or more, or -1 for one a core.")
    return jobs


jobs_option = click.option(
    "-j", "--jobs", default=1, metavar="N", callback=_some_jobs, help="Work in N processes; -1 is one a core."
)

remote_option = click.option(
    "--remote", is_flag=True, help="Let the shown pages load their style sheets and images from the network."
)


choose_option = click.option(
    "--choose",
    metavar="COMMAND",
    help="Let this command, such as a language model's, pick and name the columns. It gets them on "
    "standard input, and prints a JSON object.",
)


def judge_of(command: str | None) -> "Choose | None":
    from wrapper.judges.outside import command_as_judge

    with as_wrong_call():
        return None if command is None else command_as_judge(command)


def schema_options(command: Command) -> Command:
    command = click.option(
        "--field",
        "fields",
        multiple=True,
        metavar="NAME",
        help="Find a field by its name, or by NAME=DESCRIPTION. Repeatable.",
    )(command)
    return click.option("--schema", type=FILE, help="Find the fields of this JSON Schema.")(command)


def schema_of(schema: Path | None, fields: tuple[str, ...]) -> object:
    if schema and fields:
        raise click.UsageError("Give --schema or --field, not both. Add the fields to the schema.")
    described = {
        name.strip(): {"description": text} for name, _, text in (field.partition("=") for field in fields)
    }
    return {"properties": described} if fields else schema


@contextmanager
def as_wrong_call() -> Iterator[None]:
    try:
        yield
    except WrapperError as error:
        raise click.UsageError(printable(str(error))) from error


def say(message: str) -> None:
    click.echo(printable(message, keep="\n"), err=True)


def as_json(data: object) -> str:
    return printable(json.dumps(data, ensure_ascii=False, indent=2), keep="\n")


def counted(count: int, noun: str) -> str:
    return f"1 {noun}" if count == 1 else f"{count:,} {noun}s"


def warn(warnings: "Iterable[Notice]") -> None:
    for warning in warnings:
        say(f"Warning: {warning['message']}")


def show_differences(differences: Iterable[dict[str, Any]]) -> None:
    """Each value that two wrappers read differently, under its page."""
    count = pages = 0
    for source, of_page in groupby(differences, key=lambda change: change["source"]):
        click.echo(printable(f"\n{source}", keep="\n"))
        pages += 1
        for change in of_page:
            count += 1
            was, now = change["old"], change["new"]
            click.echo(printable(f"  {change['name']}: {_brief(was, now)} -> {_brief(now, was)}"))
    say(
        f"Changed: {counted(count, 'value')} on {counted(pages, 'page')}."
        if count
        else "No value changes on these pages."
    )


def _brief(value: Any, other: Any) -> str:
    """Of a long value, the part where it starts to differ."""
    text, theirs = (json.dumps(side, ensure_ascii=False) for side in (value, other))
    if len(text) <= SHOWN_CHARS:
        return text
    start = max(0, len(os.path.commonprefix([text, theirs])) - SHOWN_CHARS // 4)
    end = start + SHOWN_CHARS
    before = "…" if start else ""
    after = "…" if end < len(text) else ""
    return before + text[start:end] + after


def display(parts: "Iterable[RenderableType]") -> None:
    from wrapper.report.tables import console

    screen = console()
    for part in parts:
        screen.print(part)


def refuse_overwriting(output: Path | None, *inputs: str | Path | None) -> None:
    """`-o` with its file name forgotten takes the first page for it."""
    if output and output.is_file():
        for source in (Path(name) for name in inputs if name):
            if source.is_file() and source.samefile(output):
                raise click.UsageError(f"{output} is an input. Give -o another name.")


def refuse_wrapper_as_output(output: Path | None) -> None:
    from wrapper.model.file import load

    if output and output.suffix.lower() == ".json" and output.is_file():
        try:
            load(output)
        except WrapperError:
            return
        raise click.UsageError(
            f"{output} is a wrapper, which the results would replace. Give -o another name."
        )


def refuse_page_as_wrapper(output: Path) -> None:
    from wrapper.sources.files import is_page_name

    if is_page_name(output.name):
        raise click.UsageError(f"{output} is named like a page. Give -o a name such as site.json.")


class _Assignment(click.ParamType):  # type: ignore[type-arg,unused-ignore]
    name = "assignment"

    def convert(
        self, value: str, param: click.Parameter | None, ctx: click.Context | None
    ) -> tuple[str, str]:
        name, equals, rest = value.partition("=")
        if not equals or not name.strip():
            self.fail(f"Write it as {param.metavar if param else 'NAME=VALUE'}, not {value!r}.", param, ctx)
        return name.strip(), rest


ASSIGNMENT = _Assignment()
