"""Progress on standard error."""

import sys
import time
from collections import Counter
from collections.abc import Callable, Iterator
from contextlib import contextmanager, nullcontext

from wrapper.report.safe import printable

LOG_SECONDS = 10  # between the lines that stand for a live display in a log


@contextmanager
def progress_bar(count: Callable[[], int | None], wanted: bool = True) -> Iterator[Callable[[], None]]:
    """Gives the function to call after each page. It shows on a terminal only."""
    if not (wanted and sys.stderr.isatty()):
        yield lambda: None
        return
    from rich.console import Console
    from rich.progress import BarColumn, MofNCompleteColumn, Progress, TimeRemainingColumn

    columns = BarColumn(), MofNCompleteColumn(), "pages", TimeRemainingColumn()
    with Progress(*columns, console=Console(stderr=True), transient=True, redirect_stdout=False) as bar:
        task = bar.add_task("", total=count())
        yield lambda: bar.advance(task)


@contextmanager
def crawl_progress(is_live: bool) -> Iterator[Callable[[Counter[str], str], None]]:
    """Gives the function to call with the outcomes so far and the latest address."""
    from rich.console import Console
    from rich.live import Live
    from rich.spinner import Spinner
    from rich.text import Text

    spinner, logged = Spinner("dots", "Starting"), time.monotonic()
    is_live = is_live and sys.stderr.isatty()

    def show(outcomes: Counter[str], url: str) -> None:
        nonlocal logged
        line = printable(", ".join(f"{count:,} {name}" for name, count in outcomes.items()) + f"  {url}")
        if is_live:
            spinner.update(text=Text(line))
        elif time.monotonic() - logged >= LOG_SECONDS:
            logged = time.monotonic()
            print(line, file=sys.stderr)

    live = Live(spinner, console=Console(stderr=True), transient=True, redirect_stdout=False)
    with live if is_live else nullcontext():
        yield show
