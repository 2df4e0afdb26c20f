"""Finding the samples' data tables, and which of them are one table of the template."""

from collections import Counter, defaultdict
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, field
from itertools import islice
from typing import NamedTuple

from wrapper.majority import most
from wrapper.match.features import marks_of
from wrapper.match.match_tables import ANY_HEADER, SAME_TABLE, header_set, heading_of
from wrapper.model.template import ROW_HEADING, TABLE, TRANSPOSED_TABLE, Node
from wrapper.page.items import GROUP, STYLING
from wrapper.page.labels import COLON, MAX_LABEL_CHARS, has_letter
from wrapper.page.table_grid import Grid
from wrapper.page.trees import Element
from wrapper.page.visible_text import first_text
from wrapper.similarity import overlap
from wrapper.template.samples import Sample

FULL_ROWS = 0.7  # of a data table's rows; where fewer have every cell, a record spans several rows
MIN_PLAIN_COLUMNS = 3  # for a header that nothing marks; two cells are a label and its value
LOOKED_AT = 4  # rows under a header


class _Identity(NamedTuple):
    """What a table is known by on any page."""

    transposed: bool
    header: frozenset[str]


@dataclass(eq=False)
class TableFamily:
    """The tables, on all samples, that have one header."""

    grids: list[tuple[Sample, Grid]] = field(default_factory=list)
    is_keyed: bool = False  # a table with the same header and another heading is not of it

    @property
    def samples(self) -> set[Sample]:
        return {sample for sample, _ in self.grids}

    @property
    def heading(self) -> str:
        """Return the heading that they all stand under, if it is known to be constant."""
        headings = {heading_of(grid) for _, grid in self.grids}
        if len(headings) == 1 and (self.is_keyed or len(self.samples) > 1):
            return headings.pop()
        return ""

    @property
    def headers(self) -> list[str]:
        """Return the headers in the widest table's order. One that always differs is ANY_HEADER."""
        all_keys = sorted((grid.keys for _, grid in self.grids), key=len, reverse=True)
        counts = Counter(key for keys in all_keys for key in keys)
        if len(all_keys) < 2 or len(all_keys[0]) != len(all_keys[-1]):
            return list(counts)
        headers = []
        for column in zip(*all_keys):
            if all(counts[key] == 1 for key in column):
                headers.append(ANY_HEADER)
            elif len(set(column)) == 1:
                headers.append(column[0])
            else:  # the columns stand in other orders
                return list(counts)
        return headers

    def takes_in(self, other: "TableFamily") -> bool:
        """Return whether the other is the same table, on further samples and with a slightly other header."""
        grid, other_grid = self.grids[0][1], other.grids[0][1]
        header, other_header = header_set(grid.keys), header_set(other_grid.keys)
        if grid.transposed != other_grid.transposed or overlap(header, other_header) < SAME_TABLE:
            return False
        if not self.samples.isdisjoint(other.samples):
            return False
        return header <= other_header or other_header <= header or heading_of(grid) == heading_of(other_grid)


def find_tables(samples: Sequence[Sample], by_heading: bool) -> list[TableFamily]:
    """With `by_heading`, tables with one header are kept apart if constant headings tell them apart."""
    by_identity: dict[_Identity, TableFamily] = defaultdict(TableFamily)
    for sample, grid in _data_grids(samples):
        by_identity[_identity(grid)].grids.append((sample, grid))
    families: list[TableFamily] = []
    for family in sorted(by_identity.values(), key=lambda family: -len(family.grids)):
        if larger := next((other for other in families if other.takes_in(family)), None):
            larger.grids += family.grids
        else:
            families.append(family)
    if by_heading:
        return [part for family in families for part in _by_heading(family)]
    return families


def table_place(family: TableFamily) -> Node:
    """Return the place of these tables. Its one child is the row, whose children are the columns."""
    grids = [grid for _, grid in family.grids]
    has_short_rows = any(row.is_short for grid in grids for row in grid.rows)
    row = Node(0, GROUP, repeats=True, varies=True, optional=has_short_rows)
    row.children = [Node(0, "td", header=header) for header in family.headers]
    row.children.append(Node(0, "caption", header=ROW_HEADING, optional=True))
    marks = sorted(frozenset.intersection(*(marks_of(grid.table) for grid in grids)))
    tag = TRANSPOSED_TABLE if grids[0].transposed else TABLE
    return Node(0, tag, marks, label=family.heading, keyed=family.is_keyed, varies=True, children=[row])


def _by_heading(family: TableFamily) -> list[TableFamily]:
    parts: dict[str, TableFamily] = defaultdict(lambda: TableFamily(is_keyed=True))
    for sample, grid in family.grids:
        parts[heading_of(grid)].grids.append((sample, grid))
    has_twins = len(family.grids) > len(family.samples)
    if not has_twins or "" in parts:
        return [family]
    least_samples = min(2, len(family.samples))
    for part in parts.values():
        if len(part.grids) > len(part.samples) or len(part.samples) < least_samples:
            return [family]
    return list(parts.values())


def _data_grids(samples: Sequence[Sample]) -> Iterator[tuple[Sample, Grid]]:
    """A header is known by its markup, or by being the same on several samples above rows that are not."""
    both_ways = [
        (sample, Grid(table), Grid(table, transposed=True))
        for sample in samples
        for table in sample.document.body.iter("table")
    ]
    pages: dict[_Identity, set[Sample]] = defaultdict(set)
    lengths: dict[_Identity, set[int]] = defaultdict(set)
    for sample, *grids in both_ways:
        for grid in filter(_is_regular, grids):
            pages[_identity(grid)].add(sample)
            lengths[_identity(grid)].add(len(grid.rows))

    def recurs(grid: Grid) -> bool:
        return len(pages[_identity(grid)]) > 1

    def is_a_comparison(grid: Grid, turned: Grid) -> bool:
        """Return whether its records are its columns, as where products stand side by side."""
        record_counts = lengths[_identity(turned)]
        if recurs(grid) or not recurs(turned) or max(record_counts) < 2:
            return False
        return (grid.has_marked_header or len(record_counts) > 1) and _is_full(turned)

    for sample, grid, turned in both_ways:
        if is_a_comparison(grid, turned):
            yield sample, turned
        elif not _is_regular(grid):
            continue
        elif grid.has_marked_header or _has_plain_header(grid, recurs(grid), len(samples) == 1):
            yield sample, grid


def _identity(grid: Grid) -> _Identity:
    return _Identity(grid.transposed, header_set(grid.keys))


def _is_regular(grid: Grid) -> bool:
    if not grid.header:
        return False
    full = [row for row in grid.rows if not row.is_short]
    has_detail_rows = grid.full_width_rows > max(1, FULL_ROWS * len(grid.rows))
    return len(full) >= FULL_ROWS * len(grid.rows) and not has_detail_rows


def _is_full(grid: Grid) -> bool:
    """A column of colons or of spacers beside a column of values is no comparison."""
    cells = [cell for row in grid.rows for cell in row.cells]
    filled = [cell for cell in cells if cell is not None and first_text(cell)]
    return len(filled) >= FULL_ROWS * len(cells)


class _TopOfColumn(NamedTuple):
    header: str
    cell: Element  # the lowest one of the header
    below: list[Element]

    @property
    def is_filled(self) -> bool:
        return any(first_text(cell) or len(cell) for cell in self.below)

    @property
    def stands_out(self) -> bool:
        return _markup(self.cell) not in map(_markup, self.below)

    @property
    def has_words_over_numbers(self) -> bool:
        texts = list(filter(None, map(first_text, self.below)))
        return bool(has_letter(self.header)) and bool(texts) and not any(map(has_letter, texts))

    @property
    def has_links_throughout(self) -> bool:
        return _has_link(self.cell) and any(map(_has_link, self.below))


def _has_plain_header(grid: Grid, recurs: bool, is_only_sample: bool) -> bool:
    """A first row of <td> is a header if it reads like labels and differs in kind from the rows under it."""
    if not grid.rows or not (recurs or is_only_sample) or not _reads_like_labels(grid):
        return False
    tops = _tops_of_columns(grid)
    if not all(top.is_filled for top in tops[:2]):
        return False
    if all(top.stands_out for top in tops):
        return True
    if len(tops) < MIN_PLAIN_COLUMNS or tops[0].header.rstrip(".") == "1":
        return False
    if any(top.has_words_over_numbers for top in tops):
        return True
    # Two listings may start with the same story. Its row has links, as the rows under it do.
    return recurs and len(grid.rows) > 2 and not any(top.has_links_throughout for top in tops)


def _reads_like_labels(grid: Grid) -> bool:
    headers = list(filter(None, grid.header))
    if len({bool(COLON.search(header)) for header in headers}) > 1:  # labels and values take turns
        return False
    if any(len(header) > MAX_LABEL_CHARS for header in headers) or not most(map(has_letter, headers)):
        return False
    return len({cell.tag for column in grid.header_cells for cell in column}) <= 1


def _tops_of_columns(grid: Grid) -> list[_TopOfColumn]:
    tops = []
    for position, header in enumerate(grid.header):
        if header:
            cells = (row.cells[position] for row in grid.rows[:LOOKED_AT])
            below = [cell for cell in cells if cell is not None]
            tops.append(_TopOfColumn(header, grid.header_cells[position][-1], below))
    return tops


def _has_link(cell: Element) -> bool:
    return cell.find(".//a[@href]") is not None


def _markup(cell: Element) -> tuple[object, ...]:
    """Return what decides how a cell looks: its tag, its and its row's class and colour, and its styling."""
    elements = [cell, *islice(cell.iterancestors(), 1)]
    looks = [element.get(name) for element in elements for name in ("class", "bgcolor")]
    styling = sorted({str(inner.tag) for inner in cell.iter(*STYLING)})
    return cell.tag, *looks, *styling
