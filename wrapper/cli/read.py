import sys

import click

from wrapper.cli import options


@click.command()
@options.pages_argument
@click.option(
    "--kind",
    metavar="KIND",
    help="Write a JSON line with the standard fields of an article, product or recipe.",
)
@click.option(
    "--explain", is_flag=True, help="With --kind, add where each value stands and what spoke for it."
)
@click.option("--json", "as_json", is_flag=True, help="Write a JSON line a page, with sections and metadata.")
@click.option("--sections", is_flag=True, help="Write a JSON line for each section of the content.")
@click.option(
    "--max-chars", type=click.IntRange(min=1), metavar="N", help="Cut sections to at most N characters."
)
@options.only_option
@options.encoding_option
def read(
    pages: tuple[str, ...],
    kind: str | None,
    explain: bool,
    as_json: bool,
    sections: bool,
    max_chars: int | None,
    only: tuple[str, ...],
    encoding: str | None,
) -> None:
    """Read the main text of pages, with no wrapper.

    For many pages of one site, a wrapper is quicker and more exact.

    \b
      wrapper read article.html
      wrapper read article.html --json
      wrapper read soup.html --kind recipe
      wrapper read pages/ --sections --max-chars 2000
    """
    import msgspec

    from wrapper import api
    from wrapper.batch.documents import section_lines, with_header, with_outline
    from wrapper.report.safe import printable
    from wrapper.sources.files import find_pages

    if explain and (sections or not kind):
        raise click.UsageError("--explain tells about the fields of a kind. Give --kind, and not --sections.")
    as_json = as_json or (kind is not None and not sections)
    left_out = ("wrapper", "pairs", "records", *(() if kind else ("fit", "fields")))
    if as_json and sections:
        raise click.UsageError("--json writes a line a page, and --sections a line a section. Choose one.")
    if max_chars and not (as_json or sections):
        raise click.UsageError("--max-chars cuts sections, so add --sections or --json.")
    failed = False
    for page in find_pages(pages, encoding, only):
        result = api.read(page, kind=kind, explain=explain)
        failed = failed or result.status in ("error", "mismatch")
        if sections:
            sys.stdout.buffer.writelines(section_lines([with_outline(result)], max_chars))
        elif as_json:
            whole = result.to_dict() | {"sections": result.sections(max_chars)}
            line = {key: value for key, value in whole.items() if key not in left_out}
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
