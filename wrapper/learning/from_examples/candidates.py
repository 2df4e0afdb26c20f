"""The locators that could give an example's values: those of the slots that hold them, also narrowed."""

from collections.abc import Iterator, Sequence

from msgspec.structs import replace

from wrapper.learning.from_examples import narrow
from wrapper.learning.from_examples.cases import Case
from wrapper.learning.from_examples.examples import Value
from wrapper.learning.from_examples.occurrences import Occurrence
from wrapper.model.locators import InScript, Locator
from wrapper.page.items import holder
from wrapper.page.script_json import leaves
from wrapper.page.spelling import letters, spans
from wrapper.slots.around import SlotsAround, Spot
from wrapper.slots.json_paths import paths_by_label, paths_like
from wrapper.slots.slot import Slot
from wrapper.template.survey import Survey

MAX_OCCURRENCES = 30  # of one value; a "1" stands all over a page
MAX_IN_JSON = 8  # occurrences of one value in the JSON of attributes, and outside its row


def telling(values: Sequence[Value]) -> list[Value]:
    """Return the ends and the middle of a long list, which show where it lies."""
    return list(dict.fromkeys([*values[:2], *values[len(values) // 2 :][:1], *values[-1:]]))


class Candidates:
    def __init__(self, survey: Survey, cases: Sequence[Case], slots: SlotsAround, many: bool) -> None:
        self.survey, self.cases, self.slots, self.many = survey, cases, slots, many

    def for_values(self, index: int, values: Sequence[Value]) -> Iterator[Locator]:
        """Yield locators whose text holds one of a case's values, whole or with more around it."""
        case = self.cases[index]
        for value in telling(values):
            found = case.occurrences(value)
            is_shown = any(one.whole and not one.attribute for one in found)
            in_json = [] if is_shown else [one for one in found if one.inside][:MAX_IN_JSON]
            plain = [one for one in found if not one.inside][:MAX_OCCURRENCES]
            if value.read_from:
                yield from _locators_of(value.read_from.slot)
            yield from self._of_slots(index, value, plain)
            for one in in_json:
                paths = [path[1:] for path in paths_like(["", *one.inside], self.many)]
                slots = self.slots.at([Spot(case.sample, one.element, one.attribute)], self.many)
                yield from (
                    replace(way, inside=path) for slot in slots for way in slot.locators for path in paths
                )
            if not (value.at or value.read_from or is_shown):
                yield from self._in_scripts(case, value)

    def _of_slots(self, index: int, value: Value, found: Sequence[Occurrence]) -> Iterator[Locator]:
        case = self.cases[index]
        if case.scope.data is not None:
            return
        slots = [*self.slots.at([Spot(case.sample, one.element, one.attribute) for one in found], self.many)]
        if case.row is not None and not found:
            outside = case.search.occurrences(value)[:MAX_IN_JSON]
            slots += self.slots.over_rows(Spot(case.sample, one.element) for one in outside)
        ways = [
            way for slot in slots if letters(value.text) in slot.spellings[index] for way in slot.locators
        ]
        for one in found:
            ways += narrow.within_blocks(self.survey, case, one, value, self.many)
        for way in ways:
            yield way
            if not self.many:
                yield from narrow.picks(self.survey, case, way, value)

    def _in_scripts(self, case: Case, value: Value) -> Iterator[Locator]:
        paths: list[Sequence[str | int]] = []
        if case.scope.data is not None:
            paths += (path for path, text in leaves(case.scope.data) if spans(text, value.text))
        elif case.row is None:
            found = case.search.in_scripts(value)[:MAX_OCCURRENCES]
            paths += (labelled for path in found for labelled in paths_by_label(path, case.sample.document))
            paths += found
        for path in paths[:MAX_OCCURRENCES]:
            yield from map(InScript, paths_like(path, self.many))


def _locators_of(slot: Slot) -> Iterator[Locator]:
    """Yield its own, and those of the copies that read the same items in another way."""
    yield from slot.locators
    items = [item for _, item in slot.first_items()][:1]
    inside = {inner for item in items for inner in holder(item).iter()}
    for copy in slot.copies:
        if any(holder(item) in inside for _, item in copy.first_items()):
            yield from copy.locators
