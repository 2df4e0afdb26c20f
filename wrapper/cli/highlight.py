from pathlib import Path

import click

from wrapper.cli import options


@click.command()
@options.pages_argument
@click.option("-o", "--output", type=options.FILE, required=True, help="Save the wrapper here.")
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
    port: int,
    no_browser: bool,
    remote: bool,
    only: tuple[str, ...],
    encoding: str | None,
) -> None:
    """Teach by pointing, in a browser.

    Saving writes the wrapper and, beside it, the examples that it was taught from. Marks are kept
    as you go: the same command takes you back to them.

    \b
      wrapper highlight samples/ -o films.json
    """
    import webbrowser
    from threading import Thread

    from wrapper.highlight.server import LOOPBACK, listen
    from wrapper.highlight.session import Session
    from wrapper.sources.files import find_pages

    options.refuse_page_as_wrapper(output)
    options.refuse_overwriting(output, *pages)
    server = listen(Session(find_pages(pages, encoding, only), output, remote), port)
    address = f"http://{LOOPBACK}:{server.port}/"
    if output.exists():
        options.say(f"Saving will replace {output}.")
    options.say(f"Open {address} and press Ctrl-C here when you are done.")
    if not no_browser:
        Thread(target=webbrowser.open, args=[address], daemon=True).start()
    server.serve_forever()
