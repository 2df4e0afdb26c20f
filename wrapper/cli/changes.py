import sys
from pathlib import Path

import click

from wrapper.cli import options

SHOWN_NAMES = 10
RUN = click.Path(exists=True, dir_okay=False, path_type=Path)


@click.command()
@click.argument("old", type=RUN)
@click.argument("new", type=RUN)
@click.option("--records", metavar="LIST", help="Compare the rows of this list, not whole pages.")
@click.option("--key", multiple=True, metavar="COLUMN", help="What tells rows apart. Repeat it for several.")
@click.option("-o", "--output", type=options.FILE, help="Write the JSON Lines here.")
@click.option(
    "--strict",
    is_flag=True,
    help="Exit with 1 if a page failed, a value went empty everywhere, or the new run is empty or stale.",
)
def changes(
    old: Path, new: Path, records: str | None, key: tuple[str, ...], output: Path | None, strict: bool
) -> None:
    """Show what was added, removed or changed between two runs.

    OLD and NEW are JSON Lines that `apply` wrote, or tables of `scrape` in CSV or JSON Lines. Each page or
    row that differs gives a JSON line with its old and new values. A page that failed in the new run is
    "failed", not "removed".

    \b
      wrapper changes monday.jsonl tuesday.jsonl
      wrapper changes monday.jsonl tuesday.jsonl --records products --key link
    """
    from contextlib import nullcontext

    from msgspec.json import encode

    from wrapper import api
    from wrapper.files import replacing

    options.refuse_overwriting(output, old, new)
    options.refuse_wrapper_as_output(output)
    output = None if output == Path("-") else output
    if output and output.suffix.lower() not in (".jsonl", ".ndjson", ""):
        raise click.UsageError("The changes are JSON Lines, so give -o a name that ends in .jsonl.")
    with options.as_wrong_call():
        found = api.changes(old, new, records=records, key=key)
    with replacing(output) if output else nullcontext("-") as path, click.open_file(path, "wb") as stream:
        for change in found:
            stream.write(encode(change) + b"\n")
    counts = ", ".join(
        f"{found.counts[change]:,} {change}" for change in ("added", "removed", "changed", "unchanged")
    )
    options.say(f"{'Rows' if key else 'Pages'}: {counts}.")
    if not key and found.counts.keys() == {"added", "removed"}:
        options.say("No page is in both runs. Pages with no address are matched by their paths.")
    if failed := found.counts["failed"]:
        noun = "row" if found.gaps[1] else "page"
        options.say(f"{options.counted(failed, noun)} failed in the new run.")
    if found.changed:
        names = (f"{name} ({count:,})" for name, count in found.changed.most_common(SHOWN_NAMES))
        options.say(f"Changed most: {', '.join(names)}.")
    if found.emptied:
        options.say(f"Went empty everywhere: {', '.join(found.emptied[: 5 * SHOWN_NAMES])}.")
    if found.is_stale:
        options.say(
            "No page was fetched after the old run, so the new run is stale. See whether the crawl failed."
        )
    if found.is_empty:
        options.say("The new run has no page that was read.")
    has_failed = failed or found.emptied or found.is_stale or found.is_empty
    sys.exit(strict and bool(has_failed))
