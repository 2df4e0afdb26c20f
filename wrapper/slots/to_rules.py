"""The rules by which a wrapper reads the slots that were kept."""

from collections import defaultdict
from collections.abc import Iterable, Iterator, Mapping, Sequence

from msgspec.structs import replace

from wrapper.model.locators import Locator
from wrapper.model.rules import USUAL_SHARE, Field, Key, PairBlock
from wrapper.model.template import Node
from wrapper.page.items import holder
from wrapper.page.trees import Element
from wrapper.slots.pairs import HEADER_ROW, constant_link
from wrapper.slots.slot import Slot, SlotTable
from wrapper.structure.pairs import Pair
from wrapper.template.survey import Survey

SHOWN_SAMPLES, SHOWN_CHARS = 3, 60


def field_of(table: SlotTable, slot: Slot, name: str) -> Field:
    if isinstance(slot.rule, Field):
        return replace(slot.rule, name=name)
    is_usual = slot.filled == 1
    if table.is_list:
        is_usual = slot.filled >= USUAL_SHARE and not slot.many
    samples = shown(" | ".join(text for text, _ in found) for found in slot.found if found)
    return Field(name, list(slot.locators), many=slot.many, usual=is_usual, samples=samples)


def shown(values: Iterable[str]) -> list[str]:
    """Return a few different values, shortened, by which people recognise a column."""
    short = dict.fromkeys(
        value if len(value) <= SHOWN_CHARS else value[: SHOWN_CHARS - 1] + "…" for value in values
    )
    return list(short)[:SHOWN_SAMPLES]


def keys_of(survey: Survey, names: Mapping[Slot, str]) -> list[Key]:
    """Return a key for each label of these slots of pairs."""
    outlines = [sample.outline for sample in survey.samples]
    keys: dict[str, Key] = {}
    for slot, name in names.items():
        key = Key(slot.label, usual=slot.filled == 1, ends_with=constant_link(outlines, slot.pairs))
        key.name = "" if name == slot.label else name
        keys.setdefault(slot.label, key)
    return list(keys.values())


def pair_blocks(
    survey: Survey, kept: Sequence[Slot], fields: Sequence[Slot], headings: set[str]
) -> list[PairBlock]:
    """Return a rule for each place that holds some of the kept pairs.

    A rule also reads labels that are new on a later page. It ignores the samples' labels that were not kept,
    the `headings` of kept lists, and whatever stands inside a long text among the kept `fields`.
    """
    pairs = [pair for slot in kept for pair in slot.pairs if pair]
    labels = {slot.label for slot in kept}
    not_kept = {
        (pair.key, _steady_place(survey, holder(pair.label)).id)
        for sample in survey.samples
        for pair in (*sample.pairs, *sample.possible_pairs)
        if pair.key not in labels
    }
    prose = list(_without_pairs(fields, pairs))
    rules = []
    for number, placed in _by_place(survey, [pair for pair in pairs if pair.style != HEADER_ROW]).items():
        inside = {node.id for node in survey.nodes[number].walk()}
        ignored = {key for key, node in not_kept if node in inside}
        ignored.update(headings - labels)
        rules.append(
            PairBlock(
                number,
                styles=sorted({pair.style for pair in placed}),
                ignored=sorted(ignored),
                splits_at_slash=any(pair.is_parted_by_slashes for pair in placed),
                keeps_prose=True,
                prose=prose,
            )
        )
    tables = (next(holder(pair.label).iterancestors("table")) for pair in pairs if pair.style == HEADER_ROW)
    places = dict.fromkeys(survey.nearest_node(table)[1].id for table in tables)
    return rules + [PairBlock(number, header_row=True) for number in places]


def _by_place(survey: Survey, pairs: Sequence[Pair]) -> dict[int, list[Pair]]:
    """Return the pairs by the outermost places that hold them. Every sample has those places."""
    placed: dict[int, list[Pair]] = defaultdict(list)
    for pair in pairs:
        row = pair.row.parent or pair.row if pair.row else None
        placed[_steady_place(survey, row.element if row else holder(pair.label)).id].append(pair)
    for number in list(placed):
        outer = [node.id for node in survey.ancestors(survey.nodes[number]) if node.id in placed]
        if outer:
            placed[outer[-1]] += placed.pop(number)
    return dict(sorted(placed.items()))


def _steady_place(survey: Survey, element: Element) -> Node:
    lineage = survey.lineage(survey.nearest_node(element)[1])
    return next(node for node in lineage if node.id in survey.required)


def _without_pairs(fields: Sequence[Slot], pairs: Sequence[Pair]) -> Iterator[Locator]:
    """Yield the locators of the long texts that hold none of the pairs."""
    around = {outer for pair in pairs for outer in (holder(pair.label), *holder(pair.label).iterancestors())}
    for slot in fields:
        items = [item for found in slot.found for _, item in found]
        is_long = slot.source == "text" and max(map(len, slot.texts)) > 2 * SHOWN_CHARS
        if is_long and around.isdisjoint(items):
            yield slot.locators[0]
