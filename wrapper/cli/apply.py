import sys
from collections import Counter
from pathlib import Path

import click

from wrapper.cli import options


@click.command()
@options.wrapper_argument
@options.pages_argument
@click.option("-o", "--output", type=options.FILE, help="Write here, not to standard output.")
@click.option("--strict", is_flag=True, help="Exit with 1 if a page has drifted, too.")
@options.encoding_option
def apply(
    wrapper_file: Path, pages: tuple[str, ...], output: Path | None, strict: bool, encoding: str | None
) -> None:
    """Extract the data from pages, as JSON Lines.

    \b
      wrapper apply films.json pages/ -o films.jsonl
    """
    from contextlib import ExitStack

    import msgspec

    from wrapper import api
    from wrapper.files import replacing
    from wrapper.page.inputs import find_pages

    options.refuse_overwriting(output, wrapper_file, *pages)
    statuses: Counter[str] = Counter()
    results = api.load(wrapper_file).apply_many(find_pages(pages, encoding))
    with ExitStack() as stack:
        stream = stack.enter_context(stack.enter_context(replacing(output)).open("wb")) if output else None
        for result in results:
            statuses[result.status] += 1
            (stream or sys.stdout.buffer).write(msgspec.json.encode(result.to_dict()) + b"\n")
    options.say(", ".join(f"{count} {status}" for status, count in statuses.items()))
    if statuses["error"] or statuses["mismatch"] or (strict and statuses["drifted"]):
        sys.exit(1)
