"""Values whose fill or form, over a whole batch, differs plainly from the samples'."""

import re
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, field
from functools import lru_cache
from typing import Any

from wrapper.model.columns import keys_in
from wrapper.model.rules import Field, Key, Model
from wrapper.values.form import FAR_LONGER, LENGTH_SLACK, Form, is_unlike, pattern_of

PLAIN_SHARE = 0.25  # a few samples often miss what is rarer than this
MIN_PAGES = 3  # fewer odd pages say little about a batch, unless they are half of it
MIN_PAGES_FOR_OPTIONAL = 30  # a value that a third of the pages have is all but sure to show in so many
ROWS_SEEN = 10  # of each page's list, which keeps the cost of a page small
SHOWN_PAGES = 3
SHOWN_CHARS = 40
NOTATIONS = (
    "price",
    "date",
    "time",
    "year",
    "percent",
    "quantity",
)  # a site writes these in one way


@dataclass
class _Oddity:
    """One way to differ from the samples."""

    values: int = 0
    pages: int = 0
    sources: list[str] = field(default_factory=list)
    example: str = ""

    def add(self, count: int, source: str, example: str = "") -> None:
        if count:
            self.values, self.pages, self.example = (
                self.values + count,
                self.pages + 1,
                self.example or example,
            )
            if len(self.sources) < SHOWN_PAGES:
                self.sources.append(source)

    def is_plain(self, among: int) -> bool:
        return self.pages > 1 and self.values >= among * (PLAIN_SHARE if self.pages >= MIN_PAGES else 0.5)

    @property
    def advice(self) -> str:
        return f"Look at {', '.join(self.sources)}."


class _Watched:
    def __init__(self, name: str, usual: bool, rule: Field | Key | None = None, unit: str = "pages") -> None:
        self.name, self.usual, self.unit = name, usual, unit
        self.is_optional_field = isinstance(rule, Field) and bool(rule.samples) and unit == "pages"
        # A type or a regex changes the text that the form describes.
        self.form = rule.form if rule and rule.type == "text" and not rule.regex else None
        self.sample = next(iter(rule.samples), "") if rule else ""
        self.seen = 0
        self.empty, self.unlike = _Oddity(), _Oddity()

    def add(self, values: Sequence[Any], source: str) -> None:
        filled = [
            value[0] if isinstance(value, list) else value for value in values if value not in (None, [])
        ]
        self.seen += len(values)
        self.empty.add(len(values) - len(filled), source)
        if not self.form:
            return
        if odd := [value for value in filled if _has_another_form(value, self.form)]:
            self.unlike.add(len(odd), source, odd[0])

    def notices(self) -> Iterator[str]:
        empty, unlike = self.empty, self.unlike
        if self.usual and empty.is_plain(self.seen):
            share = f"{empty.values / self.seen:.0%} of the {self.unit}"
            yield f"{self.name} is empty in {share}, though nearly all samples had it. {empty.advice}"
        elif self.is_optional_field and empty.values == self.seen >= MIN_PAGES_FOR_OPTIONAL:
            yield f"{self.name} is empty in all pages, though some samples had it. {empty.advice}"
        if unlike.is_plain(filled := self.seen - empty.values):
            yield (
                f"{self.name} has another form in {unlike.values / filled:.0%} of its values: "
                f"{unlike.example[:SHOWN_CHARS]!r}, not like {self.sample[:SHOWN_CHARS]!r}. {unlike.advice}"
            )


class Watch:
    """Follows the results of one wrapper."""

    def __init__(self, model: Model) -> None:
        keys = {key.name or key.label: key for key in keys_in([model])}
        self.values = [(field.part, _Watched(field.name, field.usual, field)) for field in model.fields]
        self.values += [("pairs", _Watched(name, key.usual, key)) for name, key in keys.items()]
        self.values += [
            ("records", _Watched(records.name, records.usual or model.taught)) for records in model.records
        ]
        if model.content:
            self.values.append(("", _Watched("content", True)))
        self.columns = [
            (
                records.name,
                column.name,
                _Watched(f"{records.name}.{column.name}", column.usual, column, "rows"),
            )
            for records in model.records
            for column in records.columns
        ]

    def add(self, result: dict[str, Any], source: str) -> None:
        for part, watched in self.values:
            watched.add([(result[part] if part else result).get(watched.name)], source)
        for records, column, watched in self.columns:
            watched.add([row.get(column) for row in result["records"].get(records, ())[:ROWS_SEEN]], source)

    def notices(self) -> Iterator[str]:
        for watched in [value[-1] for value in self.values] + [column[-1] for column in self.columns]:
            yield from watched.notices()


def _has_another_form(text: str, form: Form) -> bool:
    """Many values can show what one can't: that a site now writes 12,50 € for £12.50."""
    if is_unlike(text, form) or (
        form.kind != "url" and len(text) > FAR_LONGER * (form.longest + LENGTH_SLACK)
    ):
        return True
    known = set(map(_notation, form.patterns)) if form.kind in NOTATIONS else ()
    return len(known) == 1 and _notation(pattern_of(text)) not in known


@lru_cache(maxsize=4096)
def _notation(pattern: str) -> str:
    """Without the sign, the count of digits, a fraction after a full stop, and the words' spelling.

    >>> _notation("£9,999.99"), _notation("99 Aa a")
    ('£9', '9 a')
    """
    numbers = re.sub(r"(?:^[-−+])?(?:^\.)?9+(?:[,.' ]999(?!9))*(?:\.9+)?", "9", pattern)
    return re.sub(r"[Aa字]+(?: [Aa字]+)*", "a", numbers)
