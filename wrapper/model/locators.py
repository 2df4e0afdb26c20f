"""The ways to a value. Each finds parts of the page; the text steps then make values of them."""

import re
from typing import Literal, TypeAlias, TypeGuard

from wrapper.part import Part
from wrapper.values.form import Form

USUAL_SEPARATORS = "usual"
LIST_SEPARATORS = "listed"  # the usual ones, and commas and "and" between short parts
NAMED_SEPARATORS = (USUAL_SEPARATORS, LIST_SEPARATORS)


class Anchor(Part):
    """A constant text near a value."""

    text: str
    distance: int = 0  # how many texts stand between the two


class Context(Part):
    """What stood around a value on every sample."""

    label: str = ""
    same_line: bool = False  # the value stood on its label's line
    searchable: bool = False  # looking for the label all over the page gave just the value
    before: Anchor | None = None
    after: Anchor | None = None
    neighbours: Form | None = None  # of the texts next to it, which could slip into its place
    in_head: bool = False  # the <title> or a <meta> had the value too
    is_alone: bool = False  # it had its line to itself, unlike others at its place
    is_current: bool = False  # it was never struck out
    says: str = ""  # the text of the link whose address it is, such as "Next"
    goes_on: bool = False  # it is prose, and no like block followed it; one that does is its continuation
    among: int = 0  # the value was one of this many at its place; 0 if that varied


# Where a label's value stands: on its line, in the next element, in the rest of its parent, or in its text.
# The line comes first, since a line with one name on every sample may hold two on the next page.
Reach = Literal["line", "next", "rest", "inside"]


class PairPath(Part):
    """The way from the labels of one markup to their values."""

    tag: str
    classes: str  # the whole attribute
    reach: Reach


class _Locator(Part, tag_field="by", kw_only=True):
    """What every locator has. The text steps that are set apply in this order."""

    attribute: str = ""  # is read instead of the text
    inside: list[str | int] = []  # a path in the JSON that the attribute holds
    pattern: str = ""  # a regular expression whose first group is the value
    split: str = ""  # a regular expression between values, or one of NAMED_SEPARATORS
    context: Context | None = None


class AtNode(_Locator, tag="node"):
    """What stands at a place of the template. A table's column is such a place too."""

    node: int
    pick: int | None = None  # one of several, by position
    without: list[int] = []  # places inside whose text is left out


class BySelector(_Locator, tag="selector"):
    """What an XPath selects, starting at a place."""

    node: int
    xpath: str
    pick: int | None = None


class UnderLabel(_Locator, tag="label"):
    """What stands under a label, anywhere inside a place."""

    node: int
    label: str
    path: PairPath | None = None  # the finder of pairs is asked only if this gives nothing


class InColumn(_Locator, tag="column"):
    """One cell of a table's column: that of the row which starts with the text `row`."""

    node: int
    row: str


class InScript(_Locator, tag="script"):
    """A value in a script's JSON."""

    path: list[str | int]
    node: int = 0  # it needs no place, so it names the root


Locator: TypeAlias = AtNode | BySelector | UnderLabel | InColumn | InScript


def heading_over(node: int, tag: str, name: str) -> BySelector:
    """Return the way to the nearest element with this tag and class before a row: its group's heading."""
    has_class = f"[contains(@class, '{name}')]" if re.fullmatch(r"[\w-]+", name) else ""
    return BySelector(node, f"preceding::{tag}{has_class}[1]")


def is_plain(locator: Locator) -> bool:
    """Does it read just the text of its place?"""
    if not isinstance(locator, AtNode) or locator.pick is not None:
        return False
    return not (locator.without or locator.attribute or locator.pattern or locator.split)


def is_page_wide(locator: Locator) -> TypeGuard[BySelector]:
    """Is it a selector that starts at the root, and so needs no place?"""
    return isinstance(locator, BySelector) and not locator.node


def pick_of(locator: Locator) -> int | None:
    return locator.pick if isinstance(locator, AtNode | BySelector) else None
