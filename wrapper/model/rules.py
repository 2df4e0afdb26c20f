"""What a wrapper reads from the places of its template. See docs/format.md."""

from collections.abc import Iterator
from typing import Any, Literal

from wrapper.model.locators import AtNode, Locator, PairPath
from wrapper.model.profile import Profile, Site
from wrapper.model.template import Node
from wrapper.page.parse import Parser
from wrapper.part import Part
from wrapper.values.form import Form, ValueType

FORMAT = 4
USUAL_SHARE = 0.9  # of the samples or rows have a value that is `usual`; one in ten may be odd

DecimalSign = Literal["", ".", ","]  # "" leaves it to each number's own form


class Field(Part):
    name: str
    locators: list[Locator] = []  # the later ones are fallbacks
    many: bool = False
    is_pair: bool = False  # it stands under a label of the page, so results give it among the pairs
    joined: bool = False  # all locators give values, one after another
    usual: bool = False  # nearly every sample, or row, had it
    required: bool = False
    type: ValueType = "text"
    regex: str = ""  # the user's, which cuts each value that a learned rule gives
    checks: list[str] = []  # see `parse_check`
    own_rule: bool = False  # the user wrote its selector
    css: str = ""  # that selector, if it was CSS
    overrides: bool = False  # that selector took the place of a learned rule
    form: Form | None = None
    confidence: float = 1  # that it is the wanted value, if it is a guess that nobody has confirmed
    profile: Profile | None = None  # of a taught field
    xpath: str = ""  # gave the same values on every sample
    xpath_regex: str | None = None  # goes with it, if not the first locator's pattern
    samples: list[str] = []  # a few shortened values, for people to recognise it by

    @property
    def part(self) -> str:
        """The part of a result that gives it."""
        return "pairs" if self.is_pair else "fields"


class Records(Part):
    name: str
    node: int
    columns: list[Field] = []
    nested: "list[Records]" = []
    path: list[str | int] = []  # the rows are in a script's JSON
    odd_rows: list[int] = []  # places that hold a featured row, in other markup
    usual: bool = False  # every sample had it, and it is their main list
    elsewhere: list[str] | None = None  # the blocks in which the samples had like rows of other lists
    is_own: bool = False  # on no sample did it stand under a heading such as "You may also like"
    required: bool = False
    xpath: str = ""

    def walk(self) -> "Iterator[Records]":
        yield self
        for inner in self.nested:
            yield from inner.walk()


class PairBlock(Part):
    """A place that holds labelled values."""

    node: int
    styles: list[str] = []  # how its labels are marked up, so that new ones are read too
    paths: list[PairPath] = []  # by which the known labels are read; without them the finder reads all
    ignored: list[str] = []  # labels in it that tell of something other than the page's subject
    splits_at_slash: bool = False  # the site writes lists with slashes, so "a / b" is two values
    keeps_prose: bool = False  # the paragraphs of a value are one text
    header_row: bool = False  # the labels are a table's header, over one row
    prose: list[Locator] = []  # long values, in which a label is a part of the text


class Key(Part):
    """A label that the samples had."""

    label: str
    name: str = ""  # what the user renamed it to
    joins: str = ""  # the label of the key under whose name its values are given
    dropped: bool = False
    usual: bool = False
    many: bool = False  # some sample had several values under it
    ends_with: str = ""  # a link that follows its value on every page, and is left out
    required: bool = False
    type: ValueType = "text"
    regex: str = ""
    checks: list[str] = []
    form: Form | None = None
    xpath: str = ""
    xpath_regex: str | None = None
    samples: list[str] = []


class Content(Part):
    """Where the main text is."""

    nodes: list[int]
    without: list[str] = []  # blocks inside it that belong to the site, as "tag.class" or "tag#id"
    boilerplate: list[str] = []  # how the paragraphs start that every sample had
    shortest: int = 0  # characters in the samples' shortest text


class TaughtPage(Part):
    """The examples that were given for one page."""

    page: str  # its address or the last part of its name
    digest: str  # by which it is known under another name
    values: dict[str, Any]  # under the names of that time; `current_examples` gives today's
    step: int = 0


class Step(Part):
    """The first learning or an update, and what the user then did to its fields, lists and columns."""

    pages: list[str] = []  # the samples' digests
    guessed: list[str] = []  # the paths whose examples were found, and not given
    drop: list[str] = []
    rename: dict[str, str] = {}  # from the path that the step gave, to a name


class Model(Part, kw_only=True):
    """All that was learned."""

    format: int
    name: str
    sample_count: int
    taught: bool = False
    kind: str = ""  # the kind of page whose fields it was learned with
    decimal: DecimalSign = ""
    parser: Parser = "lxml"
    reads_comments: bool = False  # an example stood in a table inside a comment
    may_be_as_sent: bool = False  # its samples may have been read with streamed blocks at the page's end
    is_closed: bool = False  # every sample had its closing tags, so a page without them broke off
    site: Site | None = None  # of a taught wrapper
    choices: dict[str, str] = {}  # an outside judge's names, by the ids of the offers; nothing else is read
    steps: list[Step] = []
    examples: list[TaughtPage] = []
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

    def row_nodes(self) -> set[int]:
        """Return the places of the rows of each outermost list, and of the items of each list field."""
        parents = self.template.parents()
        nodes = {node.id: node for node in self.template.walk()}
        starts = [records.node for records in self.records]
        for field in self.fields:
            if field.many:
                starts += (locator.node for locator in field.locators if isinstance(locator, AtNode))
        rows = set()
        for start in starts:
            node = nodes[start]
            while node.id in parents and not node.repeats:
                node = parents[node.id]
            if (
                node.id in parents and not node.is_element
            ):  # its rows have no element, but their container has
                node = parents[node.id]
            if node.id in parents and node.is_element and node.tag != "body":
                rows.add(node.id)
        return rows

    def wanted_nodes(self) -> set[int]:
        """Return the places that some rule reads."""
        locators = [locator for field in self.all_fields() for locator in field.locators]
        locators += (locator for block in self.pair_blocks for locator in block.prose)
        wanted = {locator.node for locator in locators}
        wanted.update(node for locator in locators if isinstance(locator, AtNode) for node in locator.without)
        wanted.update(block.node for block in self.pair_blocks)
        wanted.update(records.node for records in self.lists())
        wanted.update(node for records in self.records for node in records.odd_rows)
        if self.content:
            wanted.update(self.content.nodes)
        return wanted
