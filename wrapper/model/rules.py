"""What a wrapper reads from the places of its template. See docs/format.md."""

from collections.abc import Iterator
from functools import lru_cache
from typing import Literal

from lxml import etree
from msgspec import Struct
from msgspec.structs import astuple

from wrapper.model.template import Node

ValueType = Literal["text", "number", "price", "date", "date-dmy", "date-mdy"]
USUAL_SEPARATORS = "usual"


@lru_cache(maxsize=1024)
def compiled(xpath: str) -> etree.XPath:
    return etree.XPath(xpath, namespaces={"re": "http://exslt.org/regular-expressions"})


class Part(Struct, omit_defaults=True, forbid_unknown_fields=True, eq=False):
    """The base of everything in a wrapper file."""


class Slot(Part):
    """Where a value is. The steps that are set apply in this order, each to what the last one gave."""

    node: int
    path: list[str | int] = []  # into a script's JSON
    select: str = ""  # an XPath from the place
    key: str = ""  # what stands under this label
    pick: int | None = None  # one of several, by position
    without: list[int] = []  # places inside whose text is left out
    attribute: str = ""
    pattern: str = ""  # a regular expression whose first group is the value
    split: str = ""  # a regular expression between values, or USUAL_SEPARATORS

    @property
    def is_plain(self) -> bool:
        """Does it read just the text of its place?"""
        return astuple(self) == astuple(Slot(self.node))


class Profile(Part):
    """What a field's values look like: logistic regression on how far their features lie from `centre`."""

    centre: list[float]
    weights: list[float]
    bias: float


class Field(Part):
    name: str
    slots: list[Slot] = []  # the first that has a value gives it
    many: bool = False
    joined: bool = False  # all slots give values, not only the first
    usual: bool = False  # nearly every sample, or row, had it
    required: bool = False
    type: ValueType = "text"
    own_rule: bool = False  # the user wrote its selector
    label: str = ""  # the constant text that stood before it
    profile: Profile | None = None
    xpath: str = ""  # gave the same values on every sample
    samples: list[str] = []  # a few shortened values, for people to recognise it by


class Records(Part):
    name: str
    node: int
    columns: list[Field] = []
    nested: "list[Records]" = []
    path: list[str | int] = []  # the rows are in a script's JSON
    required: bool = False
    xpath: str = ""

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
    usual: bool = False
    required: bool = False
    type: ValueType = "text"
    xpath: str = ""
    samples: list[str] = []


class Content(Part):
    """Where the main text is."""

    nodes: list[int]
    without: list[str] = []  # blocks inside it that belong to the site, as "tag.class" or "tag#id"
    boilerplate: list[str] = []  # how the paragraphs start that every sample had


class Model(Part, kw_only=True):
    """All that was learned."""

    format: int
    name: str
    sample_count: int
    taught: bool = False
    fields: list[Field] = []
    keys: list[Key] = []
    pair_blocks: list[PairBlock] = []
    records: list[Records] = []
    content: Content | None = None
    template: Node
    earlier: "list[Model]" = []  # what it was before each update, the latest first

    def lists(self) -> Iterator[Records]:
        for records in self.records:
            yield from records.walk()

    def all_fields(self) -> Iterator[Field]:
        yield from self.fields
        for records in self.lists():
            yield from records.columns

    def wanted_nodes(self) -> set[int]:
        slots = [slot for field in self.all_fields() for slot in field.slots]
        read = {part.node for parts in (slots, self.pair_blocks, self.lists()) for part in parts}
        return read.union(self.content.nodes if self.content else (), *(slot.without for slot in slots))
