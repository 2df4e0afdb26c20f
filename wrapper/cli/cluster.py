import sys
from functools import partial
from pathlib import Path
from typing import TYPE_CHECKING

import click

from wrapper.cli import options
from wrapper.errors import LearnError

if TYPE_CHECKING:
    from wrapper.page.source import PageLike

SHOWN_STRAYS = 10


@click.command()
@options.pages_argument
@click.option(
    "-o",
    "--output",
    type=options.FOLDER,
    help="Save a wrapper for each group here.",
)
@options.jobs_option
@options.only_option
@options.encoding_option
@options.credential_options
def cluster(
    pages: tuple[str, ...], output: Path | None, jobs: int, only: tuple[str, ...], encoding: str | None
) -> None:
    """Sort mixed pages by template.

    Writes a JSON line for each page, with its group, and a summary on standard error.

    \b
      wrapper cluster dump/ -o wrappers/ > groups.jsonl
      wrapper apply wrappers/ dump/ -o data.jsonl
    """
    import msgspec

    from wrapper.batch.sorting import groups_of, samples_of, sort_pages
    from wrapper.cli.pages import can_be_read_once, count_pages, find_pages
    from wrapper.report.progress import progress_bar

    if output and can_be_read_once(pages):
        raise click.UsageError(
            "-o reads the pages twice, so they can't come from standard input or an address."
        )
    if output and any(output.glob("*.json")):
        raise click.UsageError(
            f"{output} holds wrappers already, which would be mixed with these. Choose a new folder."
        )
    with progress_bar(partial(count_pages, pages, only)) as advance:
        found = sort_pages(find_pages(pages, encoding, only), jobs, advance)
    groups = groups_of(found)
    if output:
        for name, samples in samples_of(groups, find_pages(pages, encoding, only)).items():
            _learn(samples, name, output)
    names = list(groups)
    for page in found:
        line = {"source": page.source, "group": None if page.group is None else names[page.group]}
        sys.stdout.buffer.write(
            msgspec.json.encode(line | ({"error": page.error} if page.error else {})) + b"\n"
        )
    sys.stdout.flush()
    for name, members in groups.items():
        options.say(f"{name}: {options.counted(len(members), 'page')}, such as {found[members[0]].source}")
    strays = [page.source for page in found if page.group is None and not page.error]
    errors = [page.error for page in found if page.error]
    for noun, left in (("stray", strays), ("unreadable page", errors)):
        if left:
            options.say("\n  ".join([f"{options.counted(len(left), noun)}:", *map(str, left[:SHOWN_STRAYS])]))
    sys.exit(any(page.error for page in found))


def _learn(samples: "list[PageLike]", name: str, folder: Path) -> None:
    from wrapper import api

    try:
        api.learn(samples, name=name).save(folder / f"{name}.json")
    except LearnError as error:
        options.say(f"Warning: {name} gets no wrapper. {error}")
