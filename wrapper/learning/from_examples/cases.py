"""The pages, or rows, that a rule is tried on, and how well it does there."""

from collections import Counter
from collections.abc import Sequence
from dataclasses import dataclass, field
from functools import cached_property

from msgspec.json import encode
from msgspec.structs import replace

from wrapper.extract.locate import items_of, locate, picked, read_items, refine
from wrapper.learning.from_examples.examples import Example, Value
from wrapper.learning.from_examples.occurrences import ExampleSearch, Occurrence
from wrapper.match.exact_walk import Scope
from wrapper.model.locators import (
    NAMED_SEPARATORS,
    BySelector,
    Locator,
)
from wrapper.page.items import Item, holder, pieces, spot
from wrapper.page.spelling import letters, sameness
from wrapper.page.trees import Element
from wrapper.slots.slot import Unit
from wrapper.template.samples import Sample


@dataclass(eq=False)
class Case:
    sample: Sample
    search: ExampleSearch
    scope: Scope
    example: Example = field(default_factory=Example)
    row: Item | None = None
    _read: dict[bytes, list[str]] = field(default_factory=dict)
    _selected: dict[tuple[int, str], Sequence[Item]] = field(default_factory=dict)

    @property
    def unit(self) -> Unit:
        return Unit(self.sample, self.sample.document.body if self.row is None else self.row, self.scope)

    def read(self, locator: Locator) -> list[str]:
        if locator.pattern or locator.split not in ("", *NAMED_SEPARATORS):
            return refine(self.read(replace(locator, pattern="", split="")), locator)
        key = encode(locator)
        if key not in self._read:
            document = self.sample.document
            if isinstance(locator, BySelector):
                found = read_items(self.items(locator), locator, document)
            else:
                found = locate(locator, self.scope, document)
            self._read[key] = [text for text, _ in found]
        return self._read[key]

    def items(self, locator: Locator) -> Sequence[Item]:
        if not isinstance(locator, BySelector):
            return items_of(locator, self.scope, self.sample.document)
        if (key := (locator.node, locator.xpath)) not in self._selected:
            self._selected[key] = items_of(BySelector(*key), self.scope, self.sample.document)
        return picked(self._selected[key], locator.pick)

    def note(self, locator: Locator, items: Sequence[Item]) -> None:
        """A slot knows what its selectors reach, so they need not be run."""
        if isinstance(locator, BySelector) and locator.pick is None:
            self._selected.setdefault((locator.node, locator.xpath), items)

    @cached_property
    def _elements(self) -> set[Element]:
        parts = [] if self.row is None else pieces(self.row)
        return {inner for part in parts if isinstance(part, Element) for inner in part.iter()}

    def has(self, item: Item) -> bool:
        """Return whether the item starts in this row."""
        first = next(pieces(item))
        parts = () if self.row is None else pieces(self.row)
        return holder(first) in self._elements or spot(first) in map(spot, parts)

    def occurrences(self, value: Value) -> list[Occurrence]:
        if self.scope.data is not None:
            return []
        return [
            occurrence
            for occurrence in self.search.occurrences(value)
            if self.row is None or occurrence.element in self._elements
        ]


def agreement(got: Sequence[str], wanted: Sequence[Value]) -> float:
    """F1 of the values; a little less if their order or their punctuation differs."""
    if len(got) == len(wanted) and all(scores := [sameness(a, b.text) for a, b in zip(got, wanted)]):
        return min(scores, default=1.0)
    shared = Counter(map(letters, got)) & Counter(letters(value.text) for value in wanted)
    return 0.95 * 2 * shared.total() / (len(got) + len(wanted))
