"""What was read from a page. The result, its status and warnings, and the report all derive from this."""

from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass, field
from typing import NamedTuple

from wrapper.extract.evidence import Evidence
from wrapper.match.exact_walk import Match
from wrapper.model.rules import Model
from wrapper.page.items import Item
from wrapper.page.parse import Document


class Found(NamedTuple):
    """A value, and what it was read from."""

    text: str
    item: Item | None  # a value from a script's JSON has none


class Problem(NamedTuple):
    code: str
    message: str


@dataclass(slots=True, eq=False)
class Candidate:
    """What one locator found on this page, and what speaks for and against it."""

    found: Sequence[Found]
    evidence: list[Evidence]
    attribute: str = ""  # that the values were read from
    label: Item | None = None  # of a pair
    measures: Mapping[str, float] | None = None  # what counts by degree, such as the likeness of its form

    @property
    def values(self) -> list[str]:
        return [text for text, _ in self.found]

    @property
    def support(self) -> float:
        return sum([piece.weight for piece in self.evidence])


class Reading(NamedTuple):
    """One value: the chosen candidate or none, the closest rival, and what is doubtful about it."""

    chosen: Candidate | None = None
    rival: Candidate | None = None
    problems: tuple[Problem, ...] = ()
    why_empty: str = ""
    signs: Mapping[str, float] | None = None  # that speak for or against an empty value being truly absent

    @property
    def values(self) -> list[str]:
        return self.chosen.values if self.chosen else []


@dataclass(slots=True)
class RowReading:
    """The values of a page, or of one row."""

    fields: dict[str, Reading]
    lists: "dict[str, ListReading]"
    item: Item | None = None
    data: object = None  # the row itself, if it is of JSON

    def problems(self, parent: str = "") -> Iterator[tuple[str, Problem]]:
        """Yield each problem with the name that it concerns, such as "price" or "offers.seller"."""
        for name, reading in self.fields.items():
            for problem in reading.problems:
                yield parent + name, problem
        for name, inner in self.lists.items():
            for column, problem in inner.problems:
                path = f"{name}.{column}" if column else name
                yield parent + path, problem


@dataclass(slots=True)
class ListReading:
    rows: list[RowReading]
    problems: list[tuple[str, Problem]] = field(default_factory=list)  # by column; "" for the whole list
    unread: list[Item] = field(default_factory=list)  # what looks like its rows


@dataclass
class PageReading:
    model: Model
    match: Match
    fit: float
    values: RowReading
    pairs: dict[str, Reading] = field(default_factory=dict)
    content: Reading = Reading()
    page_problems: list[Problem] = field(default_factory=list)

    @property
    def document(self) -> Document:
        return self.match.document

    @property
    def is_mismatch(self) -> bool:
        return any(problem.code == "mismatch" for problem in self.page_problems)

    def has_problem(self, code: str) -> bool:
        return any(problem.code == code for _, problem in self.problems())

    def problems(self) -> list[tuple[str | None, Problem]]:
        return [
            *((None, problem) for problem in self.page_problems),
            *self.values.problems(),
            *((name, problem) for name, reading in self.pairs.items() for problem in reading.problems),
            *(("content", problem) for problem in self.content.problems),
        ]
