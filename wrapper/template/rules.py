"""What a wrapper reads from the places of its template. See docs/format.md."""

from collections.abc import Iterator

from msgspec import Struct

from wrapper.template.nodes import Node


class Part(Struct, omit_defaults=True, forbid_unknown_fields=True, eq=False):
    """The base of everything in a wrapper file."""


class Slot(Part):
    """Where a value is: the text or an attribute of a place, or a part of either."""

    node: int
    attribute: str = ""
    pattern: str = ""  # a regular expression whose first group is the value


class Field(Part):
    name: str
    slots: list[Slot] = []  # the first that has a value gives it
    many: bool = False
    usual: bool = False  # nearly every sample, or row, had it
    samples: list[str] = []  # a few shortened values, for people to recognise it by


class Records(Part):
    name: str
    node: int
    columns: list[Field] = []
    nested: "list[Records]" = []

    def walk(self) -> "Iterator[Records]":
        yield self
        for inner in self.nested:
            yield from inner.walk()


class PairBlock(Part):
    """A place that holds labelled values."""

    node: int
    depth: int = 0  # how far below it labels are looked for
    bare_keys: list[str] = []  # labels that have no colon
    key_styles: list[str] = []  # how those are marked up, so that new ones are read too
    header_row: bool = False  # the labels are a table's header, over one row


class Key(Part):
    """A label that the samples had."""

    label: str
    name: str = ""  # what the user renamed it to
    dropped: bool = False
    samples: list[str] = []


class Model(Part, kw_only=True):
    """All that was learned."""

    format: int
    name: str
    sample_count: int
    fields: list[Field] = []
    keys: list[Key] = []
    pair_blocks: list[PairBlock] = []
    records: list[Records] = []
    template: Node

    def lists(self) -> Iterator[Records]:
        for records in self.records:
            yield from records.walk()

    def all_fields(self) -> Iterator[Field]:
        yield from self.fields
        for records in self.lists():
            yield from records.columns

    def wanted_nodes(self) -> set[int]:
        slots = [slot for field in self.all_fields() for slot in field.slots]
        return {part.node for parts in (slots, self.pair_blocks, self.lists()) for part in parts}
