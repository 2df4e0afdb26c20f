from pathlib import Path

import click

from wrapper.cli import options


@click.command()
@options.pages_argument
@click.option("-o", "--output", type=options.FILE, required=True, help="Save the wrapper here.")
@click.option("--from", "start", type=options.FILE, metavar="WRAPPER", help="Start from this wrapper.")
@click.option(
    "--port", type=click.IntRange(0, 65535), default=0, help="Listen here.  [default: any free port]"
)
@click.option("--no-browser", is_flag=True, help="Only print the address.")
@options.remote_option
@options.only_option
@options.encoding_option
def highlight(
    pages: tuple[str, ...],
    output: Path,
    start: Path | None,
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
    """
    import webbrowser
    from threading import Thread

    from wrapper import api
    from wrapper.highlight.server import LOOPBACK, listen
    from wrapper.highlight.session import Session
    from wrapper.sources.files import find_pages

    options.refuse_page_as_wrapper(output)
    options.refuse_overwriting(output, *pages)
    session = Session(
        find_pages(pages, encoding, only), output, remote, api.load(start)._model if start else None
    )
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
