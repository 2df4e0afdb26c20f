import sys
from collections.abc import Callable, Iterable, Iterator, Sequence
from functools import partial
from pathlib import Path
from typing import TYPE_CHECKING

import click

from wrapper.cli import options
from wrapper.errors import WrapperError

if TYPE_CHECKING:
    from wrapper.extract.result import Result
    from wrapper.page.source import PageLike


NOT_OF_LISTS = ("wrapper", "fit", "fields", "content")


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
@click.option("--records", is_flag=True, help="Read the lists and pairs, and not the main text.")
@click.option("-o", "--output", type=options.FILE, help="With --records, write the main list to this file.")
@click.option("--json", "as_json", is_flag=True, help="Write a JSON line a page, with sections and metadata.")
@click.option("--sections", is_flag=True, help="Write a JSON line for each section of the content.")
@click.option(
    "--max-chars", type=click.IntRange(min=1), metavar="N", help="Cut sections to at most N characters."
)
@options.only_option
@options.encoding_option
@options.credential_options
def read(
    pages: tuple[str, ...],
    kind: str | None,
    explain: bool,
    records: bool,
    output: Path | None,
    as_json: bool,
    sections: bool,
    max_chars: int | None,
    only: tuple[str, ...],
    encoding: str | None,
) -> None:
    """Read the main text or the lists of pages, with no wrapper.

    For many pages of one site, a wrapper is quicker and more exact.

    \b
      wrapper read article.html
      wrapper read article.html --json
      wrapper read results.html --records -o rows.csv
      wrapper read soup.html --kind recipe
      wrapper read pages/ --sections --max-chars 2000
    """
    import msgspec

    from wrapper import api
    from wrapper.batch.documents import section_lines, with_header, with_outline
    from wrapper.cli.pages import find_pages
    from wrapper.report.safe import printable

    if output and not records:
        raise click.UsageError(
            "-o writes the rows of a list, so add --records. Redirect other output with >."
        )
    if records and (kind or sections or max_chars):
        raise click.UsageError("--records reads lists, so leave out --kind, --sections and --max-chars.")
    if records:
        options.refuse_overwriting(output, *pages)
        options.refuse_wrapper_as_output(output)
        results = (
            api.read(page, records=True, explain=explain) for page in find_pages(pages, encoding, only)
        )
        sys.exit(_write_main_list(results, output) if output and output != Path("-") else _print(results))
    if explain and (sections or not kind):
        raise click.UsageError("--explain tells about the fields of a kind. Give --kind, and not --sections.")
    as_json = as_json or (kind is not None and not sections)
    left_out = ("wrapper", "pairs", "records", *(() if kind else ("fit", "fields")))
    if as_json and sections:
        raise click.UsageError("--json writes a line a page, and --sections a line a section. Choose one.")
    if max_chars and not (as_json or sections):
        raise click.UsageError("--max-chars cuts sections, so add --sections or --json.")
    failed = False
    for result in _results(pages, partial(api.read, kind=kind, explain=explain), encoding, only):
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


def _results(
    pages: Sequence[str], read: "Callable[[PageLike], Result]", encoding: str | None, only: Sequence[str]
) -> "Iterator[Result]":
    """An article at an address is read with its further pages."""
    from wrapper.cli.pages import find_pages, is_address

    if only or not all(map(is_address, pages)):
        return map(read, find_pages(pages, encoding, only))
    from wrapper.scraping.articles import whole_articles

    return whole_articles(pages, read, encoding, options.credentials())


def _print(results: "Iterable[Result]") -> bool:
    """Whether a page failed."""
    from msgspec.json import encode

    failed = False
    for result in results:
        failed |= result.status == "error"
        line = {key: value for key, value in result.to_dict().items() if key not in NOT_OF_LISTS}
        sys.stdout.buffer.write(encode(line) + b"\n")
    return failed


def _write_main_list(results: "Iterable[Result]", output: Path) -> bool:
    """Whether a page failed, or has no list."""
    from wrapper.batch.outputs import check_output, write_table
    from wrapper.model.columns import columns_in

    with options.as_wrong_call():
        check_output(output)
    rows, problems = [], []
    for result in results:
        rows += next(iter(result.records.values()), [])
        if not result.records:
            problems.append(
                result.error or f"{result.source} shows no list. If a script fills it in, render it first."
            )
    if not rows:
        raise WrapperError(problems[0])
    columns = columns_in(rows)
    cells = [[row.get(column.key) or None for column in columns] for row in rows]
    write_table(output, "rows", columns, lambda: iter(cells))
    for line in (*problems, f"Wrote {options.counted(len(rows), 'row')} to {output}."):
        options.say(line)
    return bool(problems)
