import sys

import click

from wrapper.cli import options


@click.command()
@options.pages_argument
@click.option("--json", "as_json", is_flag=True, help="Write a JSON line a page, with sections and metadata.")
@options.only_option
@options.encoding_option
def read(pages: tuple[str, ...], as_json: bool, only: tuple[str, ...], encoding: str | None) -> None:
    """Read the main text of pages, with no wrapper.

    For many pages of one site, a wrapper is quicker and more exact.

    \b
      wrapper read article.html
      wrapper read article.html --json
    """
    import msgspec

    from wrapper import api
    from wrapper.batch.documents import with_header
    from wrapper.report.safe import printable
    from wrapper.sources.files import find_pages

    failed = False
    for page in find_pages(pages, encoding, only):
        result = api.read(page)
        failed = failed or result.status == "error"
        if as_json:
            whole = result.to_dict() | {"sections": result.sections()}
            line = {
                key: value
                for key, value in whole.items()
                if key not in ("wrapper", "fit", "fields", "pairs", "records")
            }
            sys.stdout.buffer.write(msgspec.json.encode(line) + b"\n")
        elif result.error:
            options.say(result.error)
        else:
            facts = {
                name: fact["value"]
                for name, fact in (result.metadata or {}).items()
                if isinstance(fact, dict)
            }
            text = with_header(result.content or "", {"source": result.source} | facts)
            click.echo(printable(text, keep="\n\t"))
            options.warn(result.warnings)
    sys.exit(failed)
