"""What stands under each label of the samples, as slots, and the rules that read the kept ones."""

from collections import Counter, defaultdict
from collections.abc import Iterator, Sequence

from wrapper.extract.reading import Found
from wrapper.page.items import GROUP, Run
from wrapper.page.labels import as_key
from wrapper.page.table_grid import Grid
from wrapper.page.trees import Element
from wrapper.page.visible_text import text_of
from wrapper.slots.slot import Slot, Unit
from wrapper.structure.outline import Outline
from wrapper.structure.pair_blocks import blocks_of
from wrapper.structure.pairs import Pair, pairs_under_header
from wrapper.template.samples import Sample

HEADER_ROW = "header row"  # the style of a pair whose label is the header of a table with one row


def pair_slots(units: Sequence[Unit]) -> Iterator[Slot]:
    """Yield a slot for each label, in each style of markup that it has."""
    by_label: dict[tuple[str, str], list[Pair | None]] = defaultdict(lambda: [None] * len(units))
    for number, unit in enumerate(units):
        for pair in _pairs_on(unit.sample):
            pairs = by_label[pair.key, pair.style]
            pairs[number] = pairs[number] or pair
    for (label, _), pairs in _with_styles_joined(by_label).items():
        link = constant_link([unit.sample.outline for unit in units], pairs)
        found = [_values(pair, link) if pair else [] for pair in pairs]
        yield Slot("pair", [], found, many=max(map(len, found)) > 1, label=label, pairs=pairs)


def _with_styles_joined(
    by_label: dict[tuple[str, str], list[Pair | None]],
) -> dict[tuple[str, str], list[Pair | None]]:
    """A label that no page has in two styles is one label, which the site marks up in several ways."""
    joined: dict[tuple[str, str], list[Pair | None]] = {}
    first_style: dict[str, str] = {}
    for (label, style), pairs in by_label.items():
        first = joined.get((label, first_style.setdefault(label, style)))
        if first is None or any(one and other for one, other in zip(first, pairs)):
            joined[label, style] = pairs
        else:
            first[:] = [one or other for one, other in zip(first, pairs)]
    return joined


def _pairs_on(sample: Sample) -> Iterator[Pair]:
    """A doubtful label may cut a sure one's value short, so the sure ones come first."""
    for pairs in (sample.pairs, sample.possible_pairs):
        for block in blocks_of(pairs):
            for pair in (pair for pair in block if pair.items):
                pair.block = block
                yield pair
    for table in filter(_is_header_and_row, sample.document.body.iter("table")):
        block = list(pairs_under_header(table))
        for pair in block:
            pair.style, pair.block, pair.is_set_off = HEADER_ROW, block, True
            yield pair


def _values(pair: Pair, link: str) -> list[Found]:
    values = pair.split()
    if values and link:
        values[-1] = values[-1].removesuffix(link).strip()
    item = Run(GROUP, pair.items)
    return [Found(value, item) for value in values if value]


def constant_link(outlines: Sequence[Outline], pairs: Sequence[Pair | None]) -> str:
    """Return a link such as "Show on the map", which follows the value on the samples in its own markup."""
    values = [
        outline.stretches[pair.stretches.start : pair.stretches.stop]
        for outline, pair in zip(outlines, pairs)
        if pair
    ]
    ends = Counter(value[-1].text for value in values if len(value) > 1).most_common(1)
    if not ends or ends[0][1] < max(2, len(values) / 2):
        return ""
    values = [value for value in values if len(value) > 1 and value[-1].text == ends[0][0]]
    first, last = values[0][0], values[0][-1]
    is_set_off = (first.box.tag, first.box.names) != (last.box.tag, last.box.names)
    varies = len({value[0].text for value in values}) > 1
    return last.text if last.box.is_in("link") and is_set_off and varies else ""


def _is_header_and_row(table: Element) -> bool:
    """A table with a <thead> is a list that happens to have one row."""
    grid = Grid(table)
    if not grid.header or len(grid.rows) != 1 or grid.rows[0].is_short or table.find("thead") is not None:
        return False
    cells = [cell for cell in grid.rows[0].cells if cell is not None]
    are_labels = all(as_key(path) and ":" not in path for path in grid.header)
    are_numbers = not any(as_key(text_of(cell)) for cell in cells)
    has_header = grid.has_marked_header or (are_labels and are_numbers)
    return has_header and all(cell.tag != "th" for cell in cells[1:])
