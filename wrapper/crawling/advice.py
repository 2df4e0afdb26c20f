"""What to tell the user about a round."""

import sqlite3
from collections.abc import Iterator

from wrapper.crawling.scope import ENDLESS, OUTSIDE
from wrapper.crawling.settings import State

SHOWN_FAILURES = 5
NOTED = "outcome IN ('new', 'changed', 'unchanged') AND reason != ''"


def advice(database: sqlite3.Connection, state: State) -> Iterator[str]:
    def count(condition: str, *values: str) -> int:
        return int(
            database.execute(f"SELECT count(*) FROM addresses WHERE {condition}", values).fetchone()[0]
        )

    lost = "outcome = 'failed' OR (role = 'start' AND outcome IN ('skipped', 'gone'))"
    query = f"SELECT url, reason FROM addresses WHERE {lost} ORDER BY role != 'start', id LIMIT ?"
    for url, reason in database.execute(query, [SHOWN_FAILURES]).fetchall():
        hint = (
            " The start address redirects there: start from it, or add its domain."
            if reason == OUTSIDE
            else ""
        )
        yield f"{url}: {reason}.{hint}"
    if (more := count(lost) - SHOWN_FAILURES) > 0:
        yield f"{more:,} more failed. The report lists them."
    if state.shells and 2 * state.shells >= state.parsed:
        yield (
            f"{state.shells:,} of {state.parsed:,} pages look like empty shells that a script fills in, "
            + (
                "even in the browser. Name what to wait for with --wait-for."
                if state.settings.render
                else "and no JavaScript is run. Add --render, or learn from the JSON in their scripts."
            )
        )
    if noted := count(NOTED):
        url, reason = database.execute(f"SELECT url, reason FROM addresses WHERE {NOTED} LIMIT 1").fetchone()
        yield f"{noted:,} of the rendered pages may not be whole; the report says why. {url}: {reason}."
    if count("reason = ?", ENDLESS):
        yield "Links that seemed endless, like a calendar's, were left. Set a greatest depth to go further."
    if state.pages >= state.settings.max_pages and count("outcome = 'queued'"):
        yield f"The limit of {state.settings.max_pages:,} pages is reached. Raise it to go on."
    elif state.is_finished and not state.pages and count("reason LIKE 'not chosen%'"):
        yield "No page was kept: none fits the process and HTML patterns."
    elif (
        state.is_finished
        and state.pages <= len(state.settings.start)
        and count("reason LIKE '%crawl pattern'")
    ):
        yield (
            "The crawl patterns let no link through. They must fit the pages on the way, too; "
            "process patterns choose what is kept."
        )
