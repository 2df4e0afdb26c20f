"""The values that an untaught wrapper could return, and which of them are one and the same."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass, field

from wrapper.extract.candidates import is_excerpt
from wrapper.model.locators import Locator
from wrapper.model.template import Node
from wrapper.page.spelling import letters


@dataclass(eq=False)
class Column:
    node: Node
    locator: Locator
    values: list[list[str]]  # by page
    label: str = ""  # the words before it in its own text
    many: bool = False
    others: list[Locator] = field(default_factory=list)  # where other samples have the same value

    @property
    def flat(self) -> list[str]:
        return [value for values in self.values for value in values]


@dataclass(eq=False)
class Table:
    """The page itself, or a list in it."""

    node: Node
    columns: list[Column] = field(default_factory=list)
    nested: "list[Table]" = field(default_factory=list)

    def walk(self) -> "Iterator[Table]":
        yield self
        for inner in self.nested:
            yield from inner.walk()


def without_copies(columns: Sequence[Column]) -> list[Column]:
    """Of columns with the same values, the one that a reader sees, and of those the first."""
    kept: list[Column] = []
    seen: list[list[list[str]]] = []
    for column in sorted(columns, key=lambda column: bool(column.locator.attribute)):
        values = [[letters(value) for value in page] for page in column.values]
        # Two counts may agree on a few samples by chance; two names don't.
        by_chance = all(len(value) < 3 for page in values for value in page)
        if by_chance or not any(all(a == b or not a for a, b in zip(values, other)) for other in seen):
            kept.append(column)
            seen.append(values)
    return [column for column in columns if column in kept]


def with_alternatives_joined(columns: Sequence[Column]) -> list[Column]:
    """One value may lie at two places, as when some pages wrap it in a further block."""
    kept: list[Column] = []
    for column in (each for each in columns if not any(_is_excerpt(each, other) for other in columns)):
        twin = next((other for other in kept if _are_alternatives(column, other)), None)
        if twin is None:
            kept.append(column)
        else:
            twin.others.append(column.locator)
            twin.values = [mine or theirs for mine, theirs in zip(twin.values, column.values)]
    return kept


def _is_excerpt(short: Column, whole: Column) -> bool:
    """A long text that a page folds is there twice."""
    return (
        bool(short.node.marks)
        and short.node.marks == whole.node.marks
        and all(
            len(cut) == len(full) == 1 and is_excerpt(cut[0], full[0])
            for cut, full in zip(short.values, whole.values)
            if cut
        )
    )


def _are_alternatives(one: Column, other: Column) -> bool:
    def identity(each: Column) -> tuple[object, ...]:
        return each.node.tag, each.locator.attribute, each.locator.pattern, each.many, each.node.after

    if identity(one) != identity(other) or any(a and b for a, b in zip(one.values, other.values)):
        return False
    return one.node.tag == "h1" or (bool(one.node.marks) and one.node.marks == other.node.marks)
