from pathlib import Path

import click

from wrapper.cli import options


@click.command()
@options.pages_argument
@click.option("-o", "--output", type=options.FILE, required=True, help="Save the wrapper here.")
@click.option("--from", "start", type=options.FILE, metavar="WRAPPER", help="Start from this wrapper.")
@options.schema_options
@click.option(
    "--kind", metavar="KIND", help="Start from the standard fields of an article, product or recipe."
)
@click.option(
    "--like",
    multiple=True,
    type=options.FILE,
    metavar="WRAPPER",
    help="Start from the fields that this wrapper was taught on another site. Repeatable.",
)
@click.option(
    "--port", type=click.IntRange(0, 65535), default=0, help="Listen here.  [default: any free port]"
)
@click.option("--no-browser", is_flag=True, help="Only print the address.")
@options.remote_option
@options.only_option
@options.encoding_option
@options.credential_options
def highlight(
    pages: tuple[str, ...],
    output: Path,
    start: Path | None,
    schema: Path | None,
    fields: tuple[str, ...],
    kind: str | None,
    like: tuple[Path, ...],
    port: int,
    no_browser: bool,
    remote: bool,
    only: tuple[str, ...],
    encoding: str | None,
) -> None:
    """Teach by pointing, in a browser.

    Saving writes the wrapper and, beside it, the examples that it was taught from. Marks are kept
    as you go: the same command takes you back to them. If the output is a wrapper already, you go on
    from it, and what `edit` did to it stays.

    \b
      wrapper highlight samples/ -o films.json
      wrapper highlight samples/ --from films.json -o films-fixed.json
      wrapper highlight samples/ --kind product -o shop.json
    """
    import webbrowser
    from threading import Thread

    from msgspec.structs import replace

    from wrapper import api
    from wrapper.cli.pages import can_be_read_once, find_pages
    from wrapper.highlight.server import LOOPBACK, listen
    from wrapper.highlight.session import Session
    from wrapper.highlight.stored import Files

    wanted = options.schema_of(schema, fields)
    if start and (kind or like or wanted):
        raise click.UsageError(
            "--from has its fields already, so it can't take --kind or --like, or a schema."
        )
    options.refuse_page_as_wrapper(output)
    options.refuse_overwriting(output, schema, *like, *pages)
    piped = list(find_pages(pages, encoding, only)) if can_be_read_once(pages) else None
    first = api.load(start)._model if start else None
    starts_from_output = start and output.exists() and start.samefile(output)
    if any((start, kind, like, wanted)) and Files(output).saved() and not starts_from_output:
        options.say(f"Going on from {output}. To start anew, delete it or give -o another name.")
    elif kind or like or wanted:
        found = api.learn(piped or find_pages(pages, encoding, only), kind=kind, like=like, schema=wanted)
        options.warn(found.warnings)
        first = replace(found._model, examples=[], kind="")  # they are guesses, not the user's marks
    session = Session(piped or find_pages(pages, encoding, only), output, remote, first)
    server = listen(session, port)
    address = f"http://{LOOPBACK}:{server.port}/"
    for note in session.notes:
        options.say(note)
    if output.exists():
        options.say(f"Saving will replace {output}.")
    options.say(f"Open {address} and press Ctrl-C here when you are done.")
    if not no_browser:
        Thread(target=webbrowser.open, args=[address], daemon=True).start()
    server.serve_forever()
