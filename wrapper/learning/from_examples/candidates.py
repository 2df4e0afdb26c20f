"""The locators that could give an example's values: those of the slots that hold them, also narrowed."""

from collections.abc import Iterable, Iterator, Sequence

from msgspec.structs import replace

from wrapper.learning.from_examples import narrow
from wrapper.learning.from_examples.cases import Case
from wrapper.learning.from_examples.examples import Value
from wrapper.learning.from_examples.occurrences import Occurrence
from wrapper.model.locators import InScript, Locator
from wrapper.page.items import holder
from wrapper.page.script_json import leaves
from wrapper.page.spelling import letters, spans
from wrapper.slots.around import SlotsAround, ValuePosition
from wrapper.slots.json_paths import paths_by_label, paths_like
from wrapper.slots.slot import Slot
from wrapper.template.survey import Survey

MAX_OCCURRENCES = 30  # of one value; a "1" stands all over a page
MAX_NARROWED = 8  # occurrences of one value that more than their own slots is tried for
NARROWED_WAYS = 3


def telling(values: Sequence[Value]) -> list[Value]:
    """Return the ends and the middle of a long list, which show where it lies."""
    return list(dict.fromkeys([*values[:2], *values[len(values) // 2 :][:1], *values[-1:]]))


class Candidates:
    def __init__(self, survey: Survey, cases: Sequence[Case], slots: SlotsAround, many: bool) -> None:
        self.survey, self.cases, self.slots, self.many = survey, cases, slots, many

    def for_values(self, index: int, values: Sequence[Value], whole: bool) -> Iterator[Locator]:
        """Yield locators whose text is one of a case's values or, unless `whole`, has more around it."""
        case, shown = self.cases[index], telling(values)
        if whole and (source := values[0].read_from):
            yield from _locators_of(source.slot)
        found = {
            value: [one for one in case.occurrences(value) if one.whole == whole][:MAX_OCCURRENCES]
            for value in shown
        }
        spots = [
            ValuePosition(case.sample, one.element, one.attribute)
            for occurrences in found.values()
            for one in occurrences
            if not one.inside
        ]
        if case.scope.data is None:
            yield from self._of_slots(index, shown, self.slots.at(dict.fromkeys(spots), self.many))
        for value, occurrences in found.items():
            for one in [one for one in occurrences if not one.inside][:MAX_NARROWED]:
                yield from narrow.within_blocks(self.survey, case, one, value, self.many)
            is_shown = any(one.whole and not one.attribute for one in case.occurrences(value))
            if not is_shown:
                yield from self._in_attributes(
                    case, [one for one in occurrences if one.inside][:MAX_NARROWED]
                )
            if whole and not (value.at or value.read_from or is_shown):
                yield from self._in_scripts(case, value)
            if whole and case.row is not None and not case.occurrences(value):
                outside = case.search.occurrences(value)[:MAX_NARROWED]
                headings = self.slots.over_rows(ValuePosition(case.sample, one.element) for one in outside)
                yield from self._of_slots(index, [value], headings)

    def _of_slots(self, index: int, values: Sequence[Value], slots: Iterable[Slot]) -> Iterator[Locator]:
        """A slot that has to be narrowed gives only its best locators, since each is tried in many ways."""
        wanted = {letters(value.text) for value in values}
        for slot in (slot for slot in slots if any(text in slot.spellings[index] for text in wanted)):
            for case, items in zip(self.cases, slot.items):
                for way in slot.locators:
                    case.note(way, items)
            is_whole = letters(slot.found[index][0][0]) in wanted
            yield from slot.locators if is_whole else slot.locators[:NARROWED_WAYS]
            for way in () if self.many else slot.locators[:NARROWED_WAYS]:
                yield from narrow.picks(self.survey, self.cases[index], way, values[0])

    def _in_attributes(self, case: Case, found: Sequence[Occurrence]) -> Iterator[Locator]:
        for one in found:
            paths = [path[1:] for path in paths_like(["", *one.inside], self.many)]
            for slot in self.slots.at([ValuePosition(case.sample, one.element, one.attribute)], self.many):
                yield from (
                    replace(way, inside=path) for way in slot.locators[:NARROWED_WAYS] for path in paths
                )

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
