"""A slot is one possible column: a locator, with its values on each unit. A unit is a page or a row."""

from collections import Counter
from collections.abc import Callable, Iterator, Sequence
from dataclasses import dataclass, field
from functools import cached_property
from typing import Literal, NamedTuple

from wrapper.extract.reading import Found
from wrapper.match.exact_walk import Scope
from wrapper.model.locators import Locator
from wrapper.model.rules import Content, Field, Records
from wrapper.model.template import Node
from wrapper.page.items import Item
from wrapper.page.spelling import letters
from wrapper.structure.pairs import Pair
from wrapper.template.samples import Sample

Source = Literal[
    "text", "part", "link", "picture", "attribute", "markup", "options", "pair", "heading", "list"
]
SHOWN_SOURCES = ("text", "part", "pair", "heading", "list")  # a reader sees these values as text
MOST_UNITS = 0.7  # have a constant text; a frequent value is seldom in so many


class Unit(NamedTuple):
    sample: Sample
    item: Item  # the page's body, or the row
    scope: Scope  # what stands at each place of it


@dataclass(eq=False)
class Slot:
    source: Source
    locators: list[Locator]  # a later one is a fallback; a pair has none, since its label finds it
    found: Sequence[Sequence[Found]]  # by unit
    many: bool = False
    label: str = ""  # what the page calls it: a label, a header, or the word that a number counts
    form: str = ""  # of a part that was cut out by its form, such as "price"
    markup_name: str = ""  # what the page's markup calls it
    is_column: bool = False  # it is the whole cell under one of a data table's headers
    is_aligned: bool = False  # the template has a place for just these items
    is_by_position: bool = False  # nothing but their order tells these items from their like
    is_from_the_end: bool = False  # it is one of several like facts, of which the first may be absent
    is_first: bool = False  # it is the first of several values
    copies: "list[Slot]" = field(default_factory=list)  # that have the same values at other places
    pairs: Sequence[Pair | None] = ()  # by unit
    content: Content | None = None  # if it is the page's main text
    is_article: bool = False  # it is the main text, and a long one
    rows: "SlotTable | None" = None  # if it is a list
    row_items: Sequence[Sequence[Item]] = ()  # all the rows of a list, by unit; `found` has only some
    items: Sequence[Sequence[Item]] = ()  # all that its locators reach, by unit, if it is around an example
    rule: Field | Records | None = None  # if it is in a script's JSON, whose keys name it

    @cached_property
    def texts(self) -> list[str]:
        """The values of each unit as one text, which is empty where the unit has none."""
        return [" ".join([text for text, _ in found]) for found in self.found]

    @cached_property
    def spellings(self) -> tuple[str, ...]:
        return tuple(map(letters, self.texts))

    @cached_property
    def values(self) -> list[str]:
        return [text for found in self.found for text, _ in found]

    @cached_property
    def filled(self) -> float:
        """The share of the units that have a value."""
        return sum(map(bool, self.found)) / len(self.found)

    @property
    def is_labelled(self) -> bool:
        """Whether its label says what it is. A word of a sentence around it, such as "by", only hints."""
        return bool(self.label) and self.form != "framed"

    def first_items(self) -> Iterator[tuple[int, Item]]:
        """Yield the number of each unit whose value stands on the page, and the first item of that value."""
        for number, found in enumerate(self.found):
            if found and (item := found[0][1]) is not None:
                yield number, item


@dataclass(eq=False)
class SlotTable:
    """The pages, or the rows of one list, with their slots."""

    node: Node  # the place of a page or of a row
    find_units: Callable[[], list[Unit]]  # most lists are never read, so their rows are entered on demand
    slots: list[Slot] = field(default_factory=list)

    @cached_property
    def units(self) -> list[Unit]:
        return self.find_units()

    @property
    def is_list(self) -> bool:
        return self.node.repeats

    @property
    def columns(self) -> list[Node]:
        """The places of a data table's columns. Other tables have none."""
        return [child for child in self.node.children if child.header]

    @cached_property
    def constant_texts(self) -> frozenset[str]:
        """The texts that most units have, which are the template's."""
        least = max(2, MOST_UNITS * len(self.units))
        return frozenset(text for text, count in self.text_counts.items() if count >= least)

    @cached_property
    def text_counts(self) -> Counter[str]:
        """For each text, how many units have it."""
        counts: Counter[str] = Counter()
        for unit in self.units:
            outline = unit.sample.outline
            counts.update({outline.stretches[at].text for at in outline.inside(unit.item)})
        return counts

    @property
    def samples(self) -> list[Sample]:
        return list(dict.fromkeys(unit.sample for unit in self.units))
