"""The `tables` track: the cells of plain tables, whose own markup says what is right."""

import copy
import tempfile
from collections import defaultdict
from collections.abc import Iterator
from pathlib import Path
from statistics import mean

import tracks
from lxml.etree import _Element as Element
from metrics import canon_for, compare_rows, squash
from redesign import letters_of, parse, serialised
from sites import Site
from tracks import Note, Run

Header = tuple[str, ...]
Cells = list[list[Element]]  # a table's rows, with the header first

PAGES = 5
MIN_ROWS = 2
PLAIN_TABLES = """//table[not(
    .//table or .//script or .//select or .//*[@colspan > 1 or @rowspan > 1 or contains(@style, 'none')]
)]"""


def plain_tables(root: Element) -> dict[Header, list[Cells]]:
    """Tables whose rows are all as wide as their one row of <th>, which repeats no name."""
    found = defaultdict(list)
    for table in root.xpath(PLAIN_TABLES):
        lines = list(filter(None, (list(row.iter("td", "th")) for row in table.iter("tr"))))
        if len(lines) <= MIN_ROWS or any(len(line) != len(lines[0]) for line in lines):
            continue
        header = tuple(letters_of(cell).lower() for cell in lines[0])
        names = list(filter(None, header))
        has_header = {cell.tag for cell in lines[0]} == {"th"} and "td" in {cell.tag for cell in lines[1]}
        if has_header and 1 < len(names) == len(set(names)):
            found[header].append(lines)
    return found


def body_texts(tables: list[Cells]) -> list[tuple[str, ...]]:
    return [tuple(map(letters_of, line)) for table in tables for line in table[1:]]


def varying_headers(site: Site) -> set[Header]:
    """A table that is the same on every sample is template, and is not scored."""
    bodies = defaultdict(set)
    for page in site.train:
        for header, alike in plain_tables(parse(page)).items():
            bodies[header].add(tuple(body_texts(alike[-1:])))
    return {header for header in bodies if len(bodies[header]) > 1}


def unchanged(line: list[Element], number: int) -> None:
    pass


def column_added(line: list[Element], number: int) -> None:
    cell = copy.deepcopy(line[1])
    cell[:], cell.text = [], f"H{100 + 13 * number}" if number else "Stock code"
    line[1].addprevious(cell)


def column_moved(line: list[Element], number: int) -> None:
    """The last column becomes the second, or the first if there are only two."""
    line[1 if len(line) > 2 else 0].addprevious(line[-1])


def best_f1(header: Header, body: list[tuple[str, ...]], result: dict) -> float:
    """The score of the list in `result` that has most of these cells under their headers' names."""
    canons = {name: canon_for(column) for name, column in zip(header, zip(*body)) if name and any(column)}

    def scored_cells(row: list[tuple[str, object]]) -> set[tuple[str, str]]:
        return {(name, canons[name](cell)) for name, cell in row if name in canons and squash(cell)}

    wanted = [scored_cells(list(zip(header, row))) for row in body]
    scores = [compare_rows([], wanted).f1]
    for path, rows in tracks.tables(result).items():
        named = [[(squash(key.removeprefix(f"{path}/")).lower(), row[key]) for key in row] for row in rows]
        scores.append(compare_rows(list(map(scored_cells, named)), wanted).f1)
    return max(scores)


def page_scores(page: Path, headers: set[Header], run: Run, note: Note) -> Iterator[float]:
    for change in (unchanged, column_added, column_moved):
        root = parse(page)
        found = {header: alike for header, alike in plain_tables(root).items() if header in headers}
        if not found:
            return
        bodies = {header: body_texts(alike) for header, alike in found.items()}
        for table in (table for alike in found.values() for table in alike):
            for number, line in enumerate(table):
                change(line, number)
        with tempfile.TemporaryDirectory() as folder:
            Path(folder, page.name).write_bytes(serialised(root))
            result = run(page if change is unchanged else Path(folder, page.name))
        for header, body in bodies.items():
            if (score := best_f1(header, body, result)) < 1:
                note(f"{page.name} {change.__name__}: {score:.2f} for the table of {', '.join(header):.120}")
            yield score


def tables(site: Site, run: Run, note: Note) -> float | None:
    """No labels: the mean F1 of each table's cells as it is, with a column added, and with one moved."""
    headers = varying_headers(site)
    scores = [score for page in site.test[:PAGES] for score in page_scores(page, headers, run, note)]
    return mean(scores) if scores else None
