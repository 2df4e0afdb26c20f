"""The `rows` track: a list that was taught by its first rows on one page."""

from lessons import LIST_NAME, shown_rows
from metrics import Tally, canon_for_cells, compare_rows
from sites import Site
from tracks import Note, Run


def rows(site: Site, run: Run, note: Note) -> float:
    """F1 over the cells of the taught columns, with rows paired in order."""
    (example,) = shown_rows(site).values()
    known = [row for truth in site.truth.values() for row in truth.get("records", [])]
    canons = {
        key: canon_for_cells([row[key] for row in known if key in row]) for key in example[LIST_NAME][0]
    }

    def filled_cells(row: dict) -> set[tuple[str, str]]:
        return {(key, text) for key, canon in canons.items() if (text := canon(row.get(key)))}

    whole = Tally()
    for page in site.test:
        given = (run(page).get("records") or {}).get(LIST_NAME) or []
        wanted = site.of(page, "records") or []
        tally = compare_rows(list(map(filled_cells, given)), list(map(filled_cells, wanted)))
        whole += tally
        if tally.f1 < 1:
            note(f"{page.name}: {tally.hit} of {tally.wanted} cells, in {len(given)} rows for {len(wanted)}")
    return whole.f1
