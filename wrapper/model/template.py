"""The template: a tree of places. A place is constant or varies, and may be optional or repeat."""

from collections.abc import Iterator

from wrapper.part import Part

# Browsers stop nesting at 512, but real templates end near 40. Anything deeper is read as one text.
MAX_TEMPLATE_DEPTH = 100

# A data table is known by its header, wherever it stands, so its place hangs from the root. It has one child,
# the repeating row, whose children are the columns.
TABLE, TRANSPOSED_TABLE = "#table", "#transposed"
TABLES = (TABLE, TRANSPOSED_TABLE)
ROW_HEADING = "#heading"  # the header of the column that holds the heading which each row stands under


class Node(Part):
    """One place, with the evidence by which it is told from its siblings. See docs/format.md."""

    id: int
    tag: str
    marks: list[str] = []  # ".class", "#id" and "itemprop=name", as far as they are stable
    marks_optional: bool = False
    label: str = ""  # the constant text that it starts with
    keyed: bool = False  # without that label, an item is some other place
    is_key: bool = False  # it is only a label, which names what follows it
    after: str = ""  # the label that it is the value of
    header: str = ""  # the header path, if it is a column of a table
    shape: list[str] = []  # what is usually inside
    words: list[str] = []  # constant texts inside, where the tree is cut off
    extent: list[int] = []  # how many texts and characters it usually has
    unique: bool = False  # nothing else on a sample had its marks or its label
    inline: list[str] = []  # tags that are part of its running text, not places
    breaks: int = 0  # so many <br> in a row end each of the records in it
    varies: bool = False
    optional: bool = False
    repeats: bool = False
    reach: int = 0  # for a list whose rows the samples had at several places: how many levels up those meet
    weight: float = 0  # what its presence counts for, when fit is judged
    core: bool = False  # it lies where the data is, not in the frame that error pages keep
    children: "list[Node]" = []

    @property
    def steady_marks(self) -> frozenset[str]:
        """Return its marks if every item at this place had one of them, and otherwise none."""
        return frozenset(() if self.marks_optional else self.marks)

    @property
    def is_labelled(self) -> bool:
        """Return whether the place is known by a label, which it starts with or follows."""
        return self.keyed or bool(self.after)

    @property
    def is_element(self) -> bool:
        """Return False for loose text, a run of siblings or a data table, whose tags start with "#"."""
        return not self.tag.startswith("#")

    def walk(self) -> "Iterator[Node]":
        pending = [self]
        while pending:
            node = pending.pop()
            yield node
            pending.extend(reversed(node.children))

    def parents(self) -> "dict[int, Node]":
        return {child.id: node for node in self.walk() for child in node.children}
