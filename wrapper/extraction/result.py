"""What a wrapper gives for one page."""

from dataclasses import dataclass, field
from typing import Any, Literal, TypedDict

from wrapper.extraction.sections import Section, sections_of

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

    def sections(self) -> list[Section]:
        """The content as a tree. A section has `path`, `level`, `text`, `links` and `sections`."""
        return sections_of(self.content) if self.content else []

    def warn(self, code: str, message: str, field: str | None = None) -> None:
        self.warnings.append({"code": code, "field": field, "message": message})

    def _repr_html_(self) -> str:
        from wrapper.report.notebook import result_html

        return result_html(self)

    def to_dict(self) -> dict[str, Any]:
        """Plain data, ready for JSON. `error` and `metadata` are there only if there are any."""
        return {
            key: value
            for key, value in vars(self).items()
            if value is not None or key not in ("error", "metadata")
        }
