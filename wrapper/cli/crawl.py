import sys
import time
from collections.abc import Callable
from datetime import UTC, datetime
from functools import partial
from pathlib import Path
from typing import TYPE_CHECKING, Any, TypeVar

import click

from wrapper.cli import options
from wrapper.errors import WrapperError

if TYPE_CHECKING:
    from wrapper.api import Router, Wrapper
    from wrapper.crawling.folder import Crawl
    from wrapper.crawling.settings import Settings

RETRY_SECONDS = 3600  # after a round that kept nothing
NAP_SECONDS = 60  # the clock of a long sleep stands still while a laptop is shut


def _keywords(_context: click.Context, _option: click.Parameter, given: tuple[str, ...]) -> dict[str, float]:
    try:
        return {word: float(weight or 1) for word, _, weight in (setting.partition("=") for setting in given)}
    except ValueError:
        raise click.BadParameter("Write it as WORD, or as WORD=NUMBER.") from None


_several = partial(click.option, multiple=True, metavar="P")
_FETCHING = [
    click.option(
        "--render/--no-render", default=None, help="Keep each page as Chromium has it after its scripts ran."
    ),
    click.option(
        "--wait-for",
        metavar="SELECTOR",
        help="With --render, wait for this element, not for the page to settle.",
    ),
    click.option(
        "--delay", type=float, metavar="SECONDS", help="Pause between requests to a host. Default: 1."
    ),
    click.option("--concurrency", type=int, metavar="N", help="Most requests at a time. Default: 4."),
    click.option("--timeout", type=float, metavar="SECONDS", help="Most time for a page. Default: 30."),
    click.option("--contact", metavar="ADDRESS", help="Tell sites, in the User-Agent, how to reach you."),
]
Command = TypeVar("Command", bound=Callable[..., None])


def fetching_options(command: Command) -> Command:
    command = options.credential_options(command)
    for option in reversed(_FETCHING):
        command = option(command)
    return command


@click.command()
@click.argument("start", metavar="[URL]...", nargs=-1)
@click.option("-o", "--output", type=options.FOLDER, required=True, help="The crawl's folder.")
@click.option(
    "--wrapper",
    "wrapper_file",
    type=click.Path(path_type=Path),
    help="Extract as it goes, with this wrapper or folder of them.",
)
@click.option(
    "--max-pages", type=click.IntRange(1), metavar="N", help="Stop when N pages are kept. Default: 100,000."
)
@click.option("--max-depth", type=click.IntRange(0), metavar="N", help="Go at most N links from the start.")
@_several("--pattern", "patterns", help="Follow only the addresses that fit.")
@click.option("--regex", metavar="R", help="The same by a regular expression, which overrides --pattern.")
@_several("--process", help="Keep only the pages whose address fits.")
@click.option(
    "--process-regex", metavar="R", help="The same by a regular expression, which overrides --process."
)
@_several("--html-pattern", "html_patterns", help="Keep only the pages whose source fits.")
@_several("--download", help="Also save the linked files and images whose address fits.")
@_several(
    "--domain", "domains", metavar="NAME", help="Stay in these domains, not in the start's root domain."
)
@click.option(
    "--robots-sitemaps/--no-robots-sitemaps",
    default=None,
    help="Read the sitemaps named in robots.txt. Default: unless --max-depth is given.",
)
@click.option(
    "--order", type=click.Choice(["breadth", "depth", "best"]), help="Default: breadth; with --keyword, best."
)
@_several(
    "--keyword",
    "keywords",
    metavar="WORD[=WEIGHT]",
    callback=_keywords,
    help="Prefer links with this in their address or text.",
)
@fetching_options
@click.option(
    "--every", type=float, metavar="DAYS", help="Make the crawl due again after this long; 0 for never."
)
@click.option("--if-due", is_flag=True, help="Do nothing before the next date. For cron.")
@click.option("--keep-running", is_flag=True, help="Stay, and crawl whenever it is due.")
@click.option("--reset", is_flag=True, help="Forget the saved settings. The pages stay.")
@click.option("--strict", is_flag=True, help="Exit with 1 if an address failed or a page has drifted, too.")
def crawl(
    output: Path,
    wrapper_file: Path | None,
    if_due: bool,
    keep_running: bool,
    reset: bool,
    strict: bool,
    **how: Any,
) -> None:
    """Collect a site's pages into a folder, which then serves as PAGES.

    A URL is a page or a sitemap. The same command goes on with a crawl that was stopped, and repeats
    one that is done. Settings are saved in the folder, and those that are left out stay as they were.

    A pattern P fits anywhere in the text: * is a wildcard, ^ and $ anchor, and ! in front excludes.
    Options that take a P, --domain and --keyword can be given several times.

    \b
      wrapper crawl https://films.example.test/ -o site --process /film/ --max-pages 50
      wrapper crawl -o site --every 7 --if-due --wrapper films.json >> films.jsonl
    """
    from wrapper import api
    from wrapper.crawling.crawler import settings_for
    from wrapper.crawling.folder import Crawl

    given = {name: value for name, value in how.items() if value not in (None, (), {})}
    with options.as_wrong_call():
        settings = settings_for(output, given, reset)
    if (if_due or keep_running) and not settings.every:
        raise click.UsageError("This crawl has no schedule. Add --every DAYS.")
    reader = None
    if wrapper_file:
        reader = api.Router.load(wrapper_file) if wrapper_file.is_dir() else api.load(wrapper_file)
    _recall(settings, given)
    while True:
        failed = _run(output, settings, reader, if_due or keep_running, strict)
        if not keep_running:
            sys.exit(failed)
        _sleep_until_due(Crawl(output))


def _recall(settings: "Settings", given: dict[str, Any]) -> None:
    import msgspec

    flags = {param.name: param.opts[-1] for param in crawl.params}
    saved = {name: value for name, value in msgspec.to_builtins(settings).items() if name not in given}
    shown = [
        f"{flags[name]} {msgspec.json.encode(value).decode()}"
        for name, value in saved.items()
        if name != "start"
    ]
    if shown:
        options.say(f"Saved settings, which --reset forgets: {', '.join(shown)}")


def _run(
    folder: Path, settings: "Settings", reader: "Wrapper | Router | None", if_due: bool, strict: bool
) -> bool:
    """Whether it failed."""
    import msgspec

    from wrapper.batch.tally import Tally
    from wrapper.cli.apply import report_tally
    from wrapper.crawling.crawler import run
    from wrapper.crawling.folder import REPORT, Crawl
    from wrapper.page.source import PageLike
    from wrapper.report.progress import crawl_progress
    from wrapper.sources.crawl_folder import KEPT

    tally = Tally([member._model for member in getattr(reader, "wrappers", [reader] if reader else [])])

    def extract(page: PageLike) -> None:
        if reader:
            tally.add(result := reader.apply(page).to_dict())
            sys.stdout.buffer.write(msgspec.json.encode(result) + b"\n")
            sys.stdout.flush()

    try:
        with crawl_progress(is_live=not (reader and sys.stdout.isatty())) as show:
            has_run = run(folder, settings, if_due, extract if reader else None, show, options.credentials())
    except KeyboardInterrupt:
        raise WrapperError("Stopped. What is done is kept: the same command goes on.") from None
    done = Crawl(folder)
    counts, failed = done.counts(), False
    if has_run:
        options.say(
            ", ".join(f"{count:,} {outcome}" for outcome, count in counts.items())
            + f". Every address is in {folder / REPORT}."
        )
        for warning in done.warnings:
            options.say(f"Warning: {warning}")
        failed = not any(counts[outcome] for outcome in KEPT) or bool(strict and counts["failed"])
        if tally.statuses:
            failed |= report_tally(tally, strict, None)
    if date := done.next_date:
        options.say(f"{'Next crawl' if has_run else 'Not due until'}: {date.astimezone():%Y-%m-%d %H:%M %Z}")
    return failed


def _sleep_until_due(done: "Crawl") -> None:
    from wrapper.crawling.settings import DAY

    now = datetime.now(UTC)
    seconds = ((done.next_date or now) - now).total_seconds()
    end = time.time() + (seconds if seconds > 0 else min(RETRY_SECONDS, done.settings["every"] * DAY))
    while (left := end - time.time()) > 0:
        time.sleep(min(left, NAP_SECONDS))
