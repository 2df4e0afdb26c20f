"""The `rows` track: a list that was taught by its first rows on one page."""

from metrics import Tally, canon_for_cells, compare_rows, squash
from redesign import parse
from sites import Site
from tracks import Note, Run

SHOWN_ROWS = 3
NAME = "rows"


def lesson(site: Site) -> dict[str, dict] | None:
    """The examples: the top of the longest sample list, in the columns that a user could type."""
    lists = {page: site.of(page, "records") or [] for page in site.train}
    page = max(lists, key=lambda each: len(lists[each]))
    if len(top := lists[page][:SHOWN_ROWS]) < SHOWN_ROWS:
        return None
    nodes = parse(page).xpath("body//text()")
    alone, running = {" ".join(node.split()) for node in nodes}, " ".join("".join(nodes).split())

    def can_be_typed(column: list) -> bool:
        if not all(isinstance(cell, str) and squash(cell) for cell in column):
            return False
        return len(set(column)) > 1 and all(cell in alone or f" {cell} " in running for cell in column)

    keys = [key for key in top[0] if can_be_typed([row.get(key) for row in top])]
    if not keys:
        return None
    return {page.name: {NAME: [{key: row[key] for key in keys} for row in top]}}


def rows(site: Site, run: Run, note: Note) -> float:
    """F1 over the cells of the taught columns, with rows paired in order."""
    (example,) = lesson(site).values()
    known = [row for truth in site.truth.values() for row in truth.get("records", [])]
    canons = {key: canon_for_cells([row[key] for row in known if key in row]) for key in example[NAME][0]}

    def filled_cells(row: dict) -> set[tuple[str, str]]:
        return {(key, text) for key, canon in canons.items() if (text := canon(row.get(key)))}

    whole = Tally()
    for page in site.test:
        given = (run(page).get("records") or {}).get(NAME) or []
        wanted = site.of(page, "records") or []
        tally = compare_rows(list(map(filled_cells, given)), list(map(filled_cells, wanted)))
        whole += tally
        if tally.f1 < 1:
            note(f"{page.name}: {tally.hit} of {tally.wanted} cells, in {len(given)} rows for {len(wanted)}")
    return whole.f1
