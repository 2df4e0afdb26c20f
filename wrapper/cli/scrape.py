import sys
from contextlib import ExitStack
from pathlib import Path
from tempfile import TemporaryDirectory
from typing import TYPE_CHECKING, Any

import click

from wrapper.cli import options
from wrapper.cli.crawl import fetching_options
from wrapper.errors import WrapperError
from wrapper.files import write_atomically

if TYPE_CHECKING:
    from wrapper.page.parse import Document
    from wrapper.scraping.scraped import Scraped
    from wrapper.scraping.write_table import TableWriter

SHOWN_GAPS = 10


@click.command()
@click.argument("urls", metavar="URL...", nargs=-1, required=True)
@click.option("-o", "--output", type=options.FILE, help="A .csv, .jsonl, .json, .sqlite or .parquet file.")
@options.schema_options
@options.choose_option
@click.option("--columns", metavar="A,B", help="Write only these columns, in this order.")
@click.option("--summary", type=options.FILE, help="Write the statuses, fill rates and gaps here, as JSON.")
@click.option("--details/--no-details", default=True, help="Read each item's own page too. Default: yes.")
@click.option(
    "--max-pages", type=click.IntRange(1), metavar="N", help="Keep at most N pages. Default: 100,000."
)
@click.option(
    "--pattern", "patterns", multiple=True, metavar="P", help="Of a sitemap, take the addresses that fit."
)
@fetching_options
@click.option("--strict", is_flag=True, help="Exit with 1 if any row is not ok, too.")
def scrape(
    urls: tuple[str, ...], output: Path | None, summary: Path | None, strict: bool, **how: Any
) -> None:
    """Turn a listing, its further pages and its items' pages into one table.

    A URL is a page, a JSON API or a sitemap. Several of one template give one table.

    The pages and the two wrappers are kept in a folder beside the output. The same command goes on
    after a stop, and on another day fetches only what has changed. Without -o, JSON Lines go to
    standard output, and nothing is kept. The exit code is 1 if rows may be lacking.

    \b
      wrapper scrape https://shop.example.test/tents/ -o tents.csv
      wrapper scrape https://shop.example.test/tents/ --columns title,price,url
    """
    from wrapper.batch.outputs import check_output
    from wrapper.crawling.addresses import start_address
    from wrapper.report.progress import crawl_progress
    from wrapper.scraping.prepare import asked_for
    from wrapper.scraping.scrape import ScrapeRequest, scraping
    from wrapper.scraping.write_table import TableWriter

    output = None if output == Path("-") else output
    names = [name.strip() for name in (how.pop("columns") or "").split(",") if name.strip()]
    options.refuse_wrapper_as_output(output)
    options.refuse_overwriting(output, how["schema"])
    options.refuse_overwriting(summary, how["schema"], output)
    schema, judge = (
        options.schema_of(how.pop("schema"), how.pop("fields")),
        options.judge_of(how.pop("choose")),
    )
    with options.as_wrong_call():
        for url in urls:
            start_address(url)
        asked_for(schema, judge)
        if output:
            check_output(output)
    request = ScrapeRequest(urls, how, how.pop("details"), schema, judge, options.credentials())
    if not (schema or judge or names):  # the first rows are shown with the columns that we would choose
        request.on_first = _show_first_rows
    with ExitStack() as stack:
        folder = output.with_suffix(".scrape") if output else Path(stack.enter_context(TemporaryDirectory()))
        try:
            with crawl_progress(is_live=True) as request.on_progress:
                scraped = stack.enter_context(scraping(folder, request))
            with options.as_wrong_call():
                writer = TableWriter(scraped, names)
            write_and_tell(scraped, writer, output)
        except KeyboardInterrupt:
            kept = " What is done is kept: the same command goes on." if output else ""
            raise WrapperError(f"Stopped.{kept}") from None
    if summary:
        write_atomically(summary, options.as_json(writer.summary()) + "\n")
    sys.exit(bool(scraped.table.gaps) or (strict and set(writer.statuses) != {"ok"}))


def write_and_tell(scraped: "Scraped", writer: "TableWriter", output: Path | None) -> None:
    if output:
        written = writer.to_file(output)
    else:
        writer.to_stream(sys.stdout.buffer)
    counts = ", ".join(f"{count:,} {status}" for status, count in writer.statuses.most_common())
    place = f" to {written}" if output else ""
    options.say(f"Wrote {options.counted(writer.statuses.total(), 'row')}{place}: {counts}.")
    if output:
        options.say(f"The pages and the wrappers are in {scraped.folder.path}.")
    for warning in scraped.warnings:
        options.say(f"Warning: {warning}")
    if gaps := scraped.table.gaps:
        options.say("The table may lack rows:")
        options.say("\n".join(f"  {gap}" for gap in gaps[:SHOWN_GAPS]))
        if gaps[SHOWN_GAPS:]:
            options.say(f"  There are {len(gaps) - SHOWN_GAPS:,} more reasons, which --summary lists.")
    if output and written != output:
        options.say(f"So {output} is left as it was.")


def _show_first_rows(document: "Document") -> None:
    from wrapper.applying.lone_lists import read_records
    from wrapper.notebook import in_words
    from wrapper.report.tables import SHOWN_ROWS, console, table

    if document.reply is not None:
        return
    for rows in list(read_records(document).records.values())[:1]:
        cells = [(name, "", *(in_words(row[name]) for row in rows[:SHOWN_ROWS])) for name in rows[0]]
        for line in table(f"The first of {len(rows)} rows on the first page", cells):
            console(stderr=True).print(line)
