"""Content in the forms that search and language models take: a line a section, or a file a page."""

import re
from collections.abc import Iterable, Iterator
from hashlib import sha256
from pathlib import Path
from typing import Any

import msgspec

from wrapper.content.anchors import Anchors
from wrapper.content.sections import flattened, sections_of
from wrapper.extract.result import Result
from wrapper.files import write_atomically

OUTLINE = "outline"
MAX_STEM_CHARS = 50  # file systems allow 255 bytes, and a character may take four


def section_lines(results: Iterable[dict[str, Any]], max_chars: int | None) -> Iterator[bytes]:
    """A page that failed keeps a line, so that it isn't taken for one without text."""
    for result in results:
        about: dict[str, Any] = {
            key: result[key] for key in ("source", "url", "status", "error") if key in result
        }
        if metadata := result.get("metadata"):
            about["metadata"] = {key: value for key, value in metadata.items() if key != "items"}
        # A run that was begun without --sections, or by the first release, has kept no outlines.
        outline = Anchors(*result.get(OUTLINE, [result["fields"].get("title")]))
        sections = list(
            flattened(
                sections_of(
                    result["content"] or "", outline, max_chars, result["url"] or result["source"] or ""
                )
            )
        )
        empty: dict[str, Any] = {
            "title": None,
            "anchor": "",
            "path": [],
            "level": 0,
            "id": "",
            "part": 1,
            "text": "",
            "links": [],
        }
        if not sections and result["status"] in ("error", "mismatch"):
            sections = [empty]
        for section in sections:
            yield msgspec.json.encode(about | section) + b"\n"


def with_outline(result: Result) -> dict[str, Any]:
    """A result as plain data, with all that `section_lines` needs."""
    return result.to_dict() | {OUTLINE: result.outline}


def write_markdown(result: dict[str, Any], folder: Path) -> None:
    """The name comes from the page's source alone, so that a second run writes the same files."""
    if result["content"]:
        source = result["source"] or "page"
        stem = re.sub(
            r"[^\w-]+", "-", re.sub(r"(?i)\.\w{2,5}$", "", source.rstrip("/").rpartition("/")[2])
        ).strip("-")
        name = f"{stem[:MAX_STEM_CHARS] or 'page'}-{sha256(source.encode()).hexdigest()[:10]}.md"
        facts = {"source": source, "url": result["url"], "title": result["fields"].get("title")}
        write_atomically(folder / name, with_header(result["content"], facts))


def with_header(content: str, facts: dict[str, Any]) -> str:
    """Markdown under a YAML header. A JSON value is YAML too."""
    head = [f"{name}: {msgspec.json.encode(value).decode()}" for name, value in facts.items() if value]
    return "\n".join(["---", *head, "---", "", content, ""])
