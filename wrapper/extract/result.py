"""What a wrapper gives for one page."""

from collections.abc import Sequence
from dataclasses import dataclass, field
from typing import Any, Literal, TypedDict, TypeVar

from wrapper.content.anchors import AnchoredText, Anchors
from wrapper.content.sections import Section, sections_of
from wrapper.model.columns import Column, cell_of
from wrapper.notebook import Table, in_words, tables_html

SHOWN_ROWS = 10  # of a list, in a notebook

NO_COLUMNS: Sequence[Column] = ()
ON_REQUEST = ("error", "metadata", "evidence", "fetched_at", "next_page")

Instance = TypeVar("Instance")
Status = Literal["ok", "drifted", "mismatch", "error"]


class Notice(TypedDict):
    code: str
    field: str | None
    message: str


@dataclass
class Result:
    source: str | None = None
    url: str | None = None
    wrapper: str | None = None
    status: Status = "ok"
    fit: float = 0.0
    warnings: list[Notice] = field(default_factory=list)
    fields: dict[str, Any] = field(default_factory=dict)
    pairs: dict[str, list[str]] = field(default_factory=dict)
    records: dict[str, list[dict[str, Any]]] = field(default_factory=dict)
    content: str | None = None
    error: str | None = None
    metadata: dict[str, Any] | None = None
    evidence: dict[str, Any] | None = None
    fetched_at: str | None = None  # of a page from a crawl or a WARC file
    next_page: str | None = None  # from `read(records=True)`

    # These are no fields. They serve the sections, the flat row, and `to_dict`.
    _outline = Anchors()
    _columns = NO_COLUMNS
    _has_pager = False

    def _set_content(self, markdown: str | None) -> None:
        """The content arrives with its outline, and is kept as a plain `str`."""
        if isinstance(markdown, AnchoredText):
            self.content, self._outline = str(markdown), markdown.outline
        else:
            self.content = markdown

    @property
    def outline(self) -> Anchors:
        """The page's title, which is the field `title` if there is one, and the ids of its headings."""
        title = self.fields.get("title")
        return self._outline._replace(title=title) if isinstance(title, str) else self._outline

    def sections(self, max_chars: int | None = None) -> list[Section]:
        """The content as a tree.

        A section has `title`, `anchor`, `path`, `level`, `id`, `part`, `text`, `links` and `sections`. One
        whose text is longer than `max_chars` becomes several with the same path, and the last holds the
        subsections.
        """
        return sections_of(self.content or "", self.outline, max_chars, self.url or self.source or "")

    def warn(self, code: str, message: str, field: str | None = None) -> None:
        self.warnings.append({"code": code, "field": field, "message": message})

    def _repr_html_(self) -> str:
        tables: list[Table] = [
            (title, [], [[name, in_words(value)] for name, value in values.items()])
            for title, values in (("fields", self.fields), ("pairs", self.pairs))
        ]
        tables.append(("content", [], [[self.content]] if self.content else []))
        for name, rows in self.records.items():
            cells = [list(map(in_words, row.values())) for row in rows[:SHOWN_ROWS]]
            tables.append((f"{name} ({len(rows)})", list(rows[0]) if rows else [], cells))
        notes = [*filter(None, [self.error]), *(warning["message"] for warning in self.warnings)]
        return tables_html(f"{self.source or 'page'}: {self.status}, fit {self.fit:.2f}", notes, tables)

    def row(self) -> dict[str, Any]:
        """One flat row, with the keys of `Wrapper.columns` on every page and no bookkeeping."""
        if not self._columns:
            return (
                self.fields | self.pairs | self.records | ({"content": self.content} if self.content else {})
            )
        parts = vars(self) | {"": vars(self)}
        return {column.name: cell_of(parts[column.part].get(column.key), column) for column in self._columns}

    def to(self, kind: type[Instance]) -> Instance:
        """An instance of your pydantic model, dataclass or TypedDict, from the values that have its names."""
        from wrapper.meaning.schema import instance_of

        return instance_of(kind, {"content": self.content} | self.pairs | self.fields | self.records)

    def to_dict(self) -> dict[str, Any]:
        """Plain data, ready for JSON. `error`, `metadata`, `evidence` and `fetched_at` are there if known."""
        public = {key: value for key, value in vars(self).items() if not key.startswith("_")}
        plain = {key: value for key, value in public.items() if value is not None or key not in ON_REQUEST}
        if self._has_pager:
            plain["next_page"] = self.next_page
        return plain
