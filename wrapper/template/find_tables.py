"""Finding the samples' data tables, and which of them are one table of the template."""

from collections import Counter, defaultdict
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, field

from wrapper.match.features import marks_of, overlap
from wrapper.match.match_tables import ANY_HEADER, SAME_TABLE, header_set, heading_of
from wrapper.model.template import ROW_HEADING, TABLE, TRANSPOSED_TABLE, Node
from wrapper.page.items import GROUP, STYLING
from wrapper.page.labels import COLON, MAX_LABEL_CHARS, has_letter
from wrapper.page.table_grid import Grid
from wrapper.page.trees import Element
from wrapper.page.visible_text import first_text
from wrapper.template.samples import Sample

FULL_ROWS = 0.7  # of a data table's rows; where fewer have every cell, a record spans several rows
MIN_PLAIN_COLUMNS = 3  # for a header that nothing marks; two cells are a label and its value
LOOKED_AT = 4  # rows under a header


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
        """The heading that they all stand under."""
        headings = {heading_of(grid) for _, grid in self.grids}
        return headings.pop() if len(headings) == 1 and (self.is_keyed or len(self.samples) > 1) else ""

    @property
    def headers(self) -> list[str]:
        """In the order of the widest table. One that is another on every sample is ANY_HEADER."""
        all_keys = sorted((grid.keys for _, grid in self.grids), key=len, reverse=True)
        counts = Counter(key for keys in all_keys for key in keys)
        if len(all_keys) > 1 and len(all_keys[0]) == len(all_keys[-1]):
            columns = list(zip(*all_keys))
            varying = [all(counts[key] == 1 for key in column) for column in columns]
            if all(is_varying or len(set(column)) == 1 for column, is_varying in zip(columns, varying)):
                return [
                    ANY_HEADER if is_varying else column[0] for column, is_varying in zip(columns, varying)
                ]
        return list(counts)


def find_tables(samples: Sequence[Sample], by_heading: bool) -> list[TableFamily]:
    """With `by_heading`, tables with one header are kept apart if constant headings tell them apart."""
    by_header: dict[tuple[bool, frozenset[str]], TableFamily] = defaultdict(TableFamily)
    for sample, grid in _data_grids(samples):
        by_header[grid.transposed, header_set(grid.keys)].grids.append((sample, grid))
    families: dict[tuple[bool, frozenset[str]], TableFamily] = {}
    for key, family in sorted(by_header.items(), key=lambda each: -len(each[1].grids)):
        kin = (
            other
            for (transposed, header), other in families.items()
            if transposed == key[0]
            and overlap(header, key[1]) >= SAME_TABLE
            and other.samples.isdisjoint(family.samples)
            and (
                header <= key[1]
                or key[1] <= header
                or heading_of(family.grids[0][1]) == heading_of(other.grids[0][1])
            )
        )
        if other := next(kin, None):
            other.grids += family.grids
        else:
            families[key] = family
    return [
        part for family in families.values() for part in (_by_heading(family) if by_heading else [family])
    ]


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
    is_constant = all(
        len(part.samples) == len(part.grids) > (len(family.samples) > 1) for part in parts.values()
    )
    has_twins = len(family.grids) > len(family.samples)
    return list(parts.values()) if has_twins and is_constant and "" not in parts else [family]


def _data_grids(samples: Sequence[Sample]) -> Iterator[tuple[Sample, Grid]]:
    """A header is known by its markup, or by being the same on several samples above rows that are not."""
    both_ways = [
        (sample, Grid(table), Grid(table, transposed=True))
        for sample in samples
        for table in sample.document.body.iter("table")
    ]
    pages: dict[tuple[object, ...], set[Sample]] = defaultdict(set)
    widths: dict[tuple[object, ...], set[int]] = defaultdict(set)
    for sample, *grids in both_ways:
        for grid in filter(_is_regular, grids):
            pages[_identity(grid)].add(sample)
            widths[_identity(grid)].add(len(grid.rows))
    for sample, grid, turned in both_ways:
        recurs = len(pages[_identity(grid)]) > 1
        has_columns = max(widths[_identity(turned)], default=0) > 1
        is_comparison = grid.has_marked_header or len(widths[_identity(turned)]) > 1
        if (
            len(pages[_identity(turned)]) > 1
            and not recurs
            and has_columns
            and is_comparison
            and _is_full(turned)
        ):
            yield sample, turned
        elif _is_regular(grid) and (
            grid.has_marked_header or _has_plain_header(grid, recurs, len(samples) == 1)
        ):
            yield sample, grid


def _identity(grid: Grid) -> tuple[object, ...]:
    return grid.transposed, header_set(grid.keys)


def _is_regular(grid: Grid) -> bool:
    if not grid.header:
        return False
    full = sum(not row.is_short for row in grid.rows)
    has_detail_rows = grid.full_width_rows > max(1, FULL_ROWS * len(grid.rows))
    return full >= FULL_ROWS * len(grid.rows) and not has_detail_rows


def _is_full(grid: Grid) -> bool:
    """A column of colons or of spacers beside a column of values is no comparison."""
    cells = [cell is not None and bool(first_text(cell)) for row in grid.rows for cell in row.cells]
    return sum(cells) >= FULL_ROWS * len(cells)


def _has_plain_header(grid: Grid, recurs: bool, is_only_sample: bool) -> bool:
    """A first row of <td> is a header if it reads like labels and differs in kind from the rows under it."""
    named = [(at, path) for at, path in enumerate(grid.header) if path]
    colons = {bool(COLON.search(path)) for _, path in named}
    if not grid.rows or not (recurs or is_only_sample) or len(colons) > 1:
        return False
    if any(len(path) > MAX_LABEL_CHARS for _, path in named) or 2 * sum(
        bool(has_letter(p)) for _, p in named
    ) <= len(named):
        return False
    if len({cell.tag for column in grid.header_cells for cell in column}) > 1:
        return False
    below = {
        at: [cell for row in grid.rows[:LOOKED_AT] if (cell := row.cells[at]) is not None] for at, _ in named
    }
    if not all(any(first_text(cell) or len(cell) for cell in cells) for cells in list(below.values())[:2]):
        return False
    stands_out = all(
        _markup(grid.header_cells[at][-1]) not in map(_markup, cells) for at, cells in below.items()
    )
    over_numbers = any(
        has_letter(path)
        and not any(has_letter(first_text(cell)) for cell in below[at])
        and any(map(first_text, below[at]))
        for at, path in named
    )
    # Two listings may start with the same story. Its row has a link or a number, as the rows under it do.
    is_a_row = any(
        _has_link(grid.header_cells[at][-1]) and any(map(_has_link, below[at])) and not over_numbers
        for at, _ in named
    ) or any(path.rstrip(".") == "1" for _, path in named[:1])
    if is_a_row and not stands_out:
        return False
    return stands_out or (
        len(named) >= MIN_PLAIN_COLUMNS and (over_numbers or (recurs and len(grid.rows) > 2))
    )


def _has_link(cell: Element) -> bool:
    return cell.find(".//a[@href]") is not None


def _markup(cell: Element) -> tuple[object, ...]:
    looks = [
        each.get(name)
        for each in (cell, cell.getparent())
        if each is not None
        for name in ("class", "bgcolor")
    ]
    return cell.tag, *looks, *sorted({str(inner.tag) for inner in cell.iter(*STYLING)})
