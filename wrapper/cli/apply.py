import sys
from functools import partial
from itertools import groupby
from pathlib import Path
from textwrap import fill
from typing import TYPE_CHECKING, Any

import click

from wrapper.cli import options
from wrapper.errors import WrapperError
from wrapper.files import write_atomically

if TYPE_CHECKING:
    from wrapper.batch.tally import Tally

SHOWN_NOTICES = 10


@click.command()
@options.wrapper_argument
@options.pages_argument
@click.option("-o", "--output", type=options.FILE, help="A .jsonl, .json, .csv, .sqlite or .parquet file.")
@click.option(
    "--records", metavar="LIST", help="Write a row for each record of this list, not for each page."
)
@click.option("--columns", metavar="A,B", help="Write only these columns, in this order.")
@click.option("--bare", is_flag=True, help="Write the values alone, as flat rows with the same keys.")
@click.option("--sections", is_flag=True, help="Write a JSON line for each section of the content.")
@click.option(
    "--max-chars", type=click.IntRange(min=1), metavar="N", help="Cut sections to at most N characters."
)
@click.option(
    "--markdown", type=options.FOLDER, help="Also write each page's content to a file in this folder."
)
@click.option("--metadata", is_flag=True, help="Add the metadata that the pages declare.")
@click.option("--explain", is_flag=True, help="Add the evidence: where each value is, and what spoke for it.")
@click.option(
    "--summary", type=options.FILE, help="Write the statuses, fill rates and warnings here, as JSON."
)
@options.jobs_option
@click.option("--scheduler", metavar="ADDRESS", help="Work on the Dask cluster at this address.")
@click.option("--resume", is_flag=True, help="Go on with a run that was stopped.")
@click.option("--strict", is_flag=True, help="Exit with 1 if a page has drifted, too.")
@click.option(
    "--min-fill",
    type=click.FloatRange(0, 1),
    metavar="SHARE",
    help="Exit with 1 if a taught value, or one that the samples always had, is filled less often.",
)
@options.only_option
@options.encoding_option
@options.credential_options
def apply(wrapper_file: Path, pages: tuple[str, ...], output: Path | None, **how: Any) -> None:
    """Extract the data from pages.

    PAGES are files, folders, patterns, zip, tar and WARC files, or - for standard input. If WRAPPER
    is a folder, each page goes to the wrapper in it that fits. Without -o, JSON Lines go to
    standard output.

    \b
      wrapper apply films.json pages/ -o films.jsonl
      wrapper apply shop.json pages.zip --records products -o products.csv -j 4
    """
    from wrapper import api
    from wrapper.batch.columns import Shape, Table, check_list
    from wrapper.batch.job import Job
    from wrapper.batch.journal import run_identity
    from wrapper.batch.outputs import check_output
    from wrapper.cli.pages import count_pages, find_pages
    from wrapper.model import file
    from wrapper.report.progress import progress_bar

    options.refuse_overwriting(output, wrapper_file, *pages)
    options.refuse_wrapper_as_output(output)
    options.refuse_overwriting(how["summary"], wrapper_file, *pages)
    output = None if output == Path("-") else output
    if how["resume"] and not output:
        raise click.UsageError("--resume needs the -o of the run that was stopped.")
    if how["max_chars"] and not how["sections"]:
        raise click.UsageError("--max-chars cuts sections, so add --sections.")
    stored = file.load_folder(wrapper_file) if wrapper_file.is_dir() else [file.load(wrapper_file)]
    models = [opened.model for opened in stored]
    reader = api.Router(map(api.Wrapper, models)) if wrapper_file.is_dir() else api.Wrapper(models[0])
    is_device = output is not None and output.exists() and not output.is_file()
    names = [name.strip() for name in (how["columns"] or "").split(",") if name.strip()]
    shape = Shape(how["records"], names, how["bare"])
    with options.as_wrong_call():
        if output and not is_device:
            check_output(output)
        if how["records"]:
            check_list(models, how["records"])
        Table(models, shape, [])  # it refuses a column that is not there
        _refuse_conflicts(how, None if is_device else output, any(model.content for model in models))
    found = find_pages(pages, how["encoding"], how["only"])
    with progress_bar(
        partial(count_pages, pages, how["only"]), wanted=bool(output) or not sys.stdout.isatty()
    ) as advance:
        work = partial(
            reader.apply_many,
            jobs=how["jobs"],
            scheduler=how["scheduler"],
            metadata=how["metadata"],
            explain=how["explain"],
        )
        job = Job(models, work, shape, how["sections"], how["markdown"], advance, how["max_chars"])
        if output is None or is_device:
            with click.open_file(output or "-", "wb") as stream:
                job.to_stream(found, stream)
        else:
            try:
                identity = run_identity(
                    stored, how["encoding"], how["metadata"], how["markdown"], how["explain"]
                )
                job.to_file(found, output, how["resume"], identity)
            except (KeyboardInterrupt, OSError, WrapperError) as error:
                raise _stopped(error, output, job.tally) from error
    if how["summary"]:
        write_atomically(how["summary"], options.as_json(job.tally.summary()) + "\n")
    sys.exit(report_tally(job.tally, how["strict"], how["min_fill"]))


def _refuse_conflicts(how: dict[str, Any], output: Path | None, has_content: bool) -> None:
    from wrapper.batch.outputs import JSON_SUFFIXES

    names = (how["columns"] or "").strip(", ")
    adds_more = how["sections"] or how["explain"] or how["metadata"]
    if (names or how["bare"]) and adds_more:
        raise WrapperError("--columns and --bare write values alone. Leave out the options that add more.")
    if (how["sections"] or how["markdown"]) and not has_content:
        raise WrapperError("This wrapper reads no content. A taught one has to be learned with --content.")
    if how["sections"] and (how["records"] or (output and output.suffix.lower() not in JSON_SUFFIXES)):
        raise WrapperError("--sections writes JSON, and can't be combined with --records.")
    if how["explain"] and (how["records"] or how["sections"]):
        raise WrapperError("--explain adds to a page's whole result, so leave out --records and --sections.")


def _stopped(error: BaseException, output: Path, tally: "Tally") -> WrapperError:
    cause = (
        f"Can't write {output}: {error.strerror}." if isinstance(error, OSError) else str(error) or "Stopped."
    )
    if tally.statuses and "--resume" not in cause:
        cause += " What is done is kept: run the same command with --resume to finish."
    return WrapperError(cause)


def report_tally(tally: "Tally", strict: bool, min_fill: float | None) -> bool:
    """Says how it went, and whether it failed."""
    statuses = tally.statuses
    for problem in tally.problems:
        options.say(problem)
    counts = ", ".join(
        f"{statuses[status]:,} {status}"
        for status in ("ok", "drifted", "mismatch", "error")
        if statuses[status]
    )
    options.say(f"{options.counted(statuses.total(), 'page')}: {counts}")
    low = []
    for wrapper, group in groupby(tally.fills(), key=lambda rate: rate.wrapper):
        fills = list(group)
        prefix = f"{wrapper}: " if len(tally.models) > 1 else ""
        if prefix:
            options.say(prefix.strip())
        for percent in sorted({int(100 * rate.share) for rate in fills}, reverse=True):
            names = ", ".join(rate.name for rate in fills if int(100 * rate.share) == percent)
            options.say(fill(names, 100, initial_indent=f"{percent:4}% filled: ", subsequent_indent=" " * 14))
        if min_fill:
            low += [prefix + rate.name for rate in fills if rate.usual and rate.share < min_fill]
    notices = list(tally.notices())
    for notice in notices[:SHOWN_NOTICES]:
        options.say(f"Unlike the samples: {notice}")
    if notices[SHOWN_NOTICES:]:
        options.say(f"{len(notices) - SHOWN_NOTICES} more values are unlike the samples.")
    if low:
        options.say(f"Under the fill rate of {min_fill:.0%}: {', '.join(low)}.")
    failing = ("error", "mismatch", "drifted") if strict else ("error", "mismatch")
    return bool(low) or any(statuses[status] for status in failing)
