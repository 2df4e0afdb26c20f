"""Whether a slot says what the slots that are taken say already: as a copy, a whole or a part."""

from collections import Counter, defaultdict
from collections.abc import Iterator

from wrapper.page.spelling import is_cut_short
from wrapper.slots.main_text import text_size
from wrapper.slots.slot import SHOWN_SOURCES, Slot, SlotTable

MOST = 0.6  # of a slot's units, for it to repeat another
HALF = 0.5  # of a block's texts; if so many are taken, the rest is no column of its own
SAME_START = 20  # letters
MIN_INSIDE_CHARS = 9  # a shorter value stands inside another by chance
MAX_AROUND = 3  # a text that is so many times as long as a value in it says much more than that value
MIN_PROSE_CHARS = 100
MAX_FACT_CHARS = 60  # a longer text without a label is a sentence of the prose around it
MAX_COMPARED = 60  # taken slots whose values are looked for inside another's


def stretches_of(table: SlotTable, slot: Slot) -> Iterator[tuple[int, list[int]]]:
    """Yield the number of each unit that shows the slot as text, with the stretches of that text."""
    for number, unit in enumerate(table.units if slot.source in SHOWN_SOURCES else ()):
        outline = unit.sample.outline
        items = {item for _, item in slot.found[number] if item is not None}
        if slot.rows:
            items = set(slot.row_items[number])
        if slot.pairs and (pair := slot.pairs[number]):
            items.add(pair.label)
        if stretches := [at for item in items for at in outline.inside(item)]:
            yield number, stretches


class Taken:
    def __init__(self, table: SlotTable) -> None:
        self.table = table
        self.slots: list[Slot] = []
        self._labels: set[str] = set()
        self._at: dict[tuple[int, int], list[Slot]] = defaultdict(list)  # by unit and stretch
        self._by_start: dict[tuple[int, str], list[Slot]] = defaultdict(list)

    def add(self, slot: Slot) -> None:
        self.slots.append(slot)
        if slot.pairs:
            self._labels.add(slot.label)
        for number, stretches in stretches_of(self.table, slot):
            for at in stretches:
                self._at[number, at].append(slot)
        for number, spelling in enumerate(slot.spellings):
            self._by_start[number, spelling[:SAME_START]].append(slot)

    def repeats(self, slot: Slot) -> bool:
        if slot.pairs and slot.label in self._labels:
            return True
        return self._is_at_taken_place(slot) or self._has_taken_values(slot)

    def _is_at_taken_place(self, slot: Slot) -> bool:
        verdicts = []
        for number, stretches in stretches_of(self.table, slot):
            outline = self.table.units[number].sample.outline
            sizes = {at: len(outline.stretches[at].text) ** 0.5 for at in stretches}
            taken = sum(
                size
                for at, size in sizes.items()
                if any(_overlap(slot, other, number) for other in self._at.get((number, at), ()))
            )
            is_short = slot.source in ("text", "part") and len(slot.texts[number]) < MIN_PROSE_CHARS
            holds_title = outline.title in sizes and not (slot.content or slot.rows)
            verdicts.append(taken > 0 if is_short or holds_title else taken >= HALF * sum(sizes.values()))
        return bool(verdicts) and sum(verdicts) >= HALF * len(verdicts)

    def _has_taken_values(self, slot: Slot) -> bool:
        filled = [(number, spelling) for number, spelling in enumerate(slot.spellings) if spelling]
        counts: Counter[Slot] = Counter()
        for number, spelling in filled:
            others = {*self._by_start.get((number, spelling[:SAME_START]), ()), *self.slots[:MAX_COMPARED]}
            counts.update(other for other in others if _says_the_same(slot, other, number))
        return any(
            count >= MOST * len(filled) and not _by_chance(slot, other) for other, count in counts.items()
        )


def _overlap(slot: Slot, taken: Slot, number: int) -> bool:
    """Return whether a slot is no column of its own, since a taken one holds the same text."""
    spelling, theirs = slot.spellings[number], taken.spellings[number]
    if (
        taken.is_column and spelling != theirs
    ):  # a table's cell is given whole, though it may hold several things
        return len(spelling) > HALF * len(theirs) and slot.source == "part"
    is_apart = spelling not in theirs and theirs not in spelling  # as an old price beside the present one
    if slot.source in ("part", "pair") and taken.source in ("part", "pair"):
        return not is_apart
    holds_several = any(either.many or either.content for either in (slot, taken))
    if is_apart and not holds_several:
        return False
    if taken.content and slot.rows and slot.rows.columns:  # a data table is data wherever it stands
        return False
    # A long text may hold facts, such as its date or a labelled weight.
    is_fact = len(theirs) > max(MIN_PROSE_CHARS, MAX_AROUND * len(spelling)) and not taken.rows
    is_fact = is_fact and (text_size(spelling) < MAX_FACT_CHARS or bool(slot.pairs))
    # A label that few pages have, such as "Tip", is a part of the prose.
    return not (is_fact and (slot.filled > HALF if slot.pairs else taken.content))


def _says_the_same(slot: Slot, other: Slot, number: int) -> bool:
    if slot.rows and other.rows:
        return slot.spellings[number] == other.spellings[number]
    short, long = sorted((slot.spellings[number], other.spellings[number]), key=len)
    if short == long:
        return True
    if len(short) < MIN_INSIDE_CHARS or {slot.source, other.source} & {"link", "picture"}:
        return False
    if not long.replace(short, ""):  # it is written out several times
        return True
    is_excerpt = slot.source == "markup" or is_cut_short(slot.texts[number])
    if is_excerpt and len(short) >= SAME_START and slot.spellings[number][:SAME_START] in long:
        return slot.spellings[number] is short
    return not other.is_column and len(long) < MAX_AROUND * len(short) and short in long


def _by_chance(slot: Slot, other: Slot) -> bool:
    """Two labels may have the same value, and so may two counts."""
    if slot.label and other.label:
        return slot.label != other.label
    return max(map(len, slot.spellings)) < 3 and not any(
        one.source in ("markup", "attribute") for one in (slot, other)
    )
