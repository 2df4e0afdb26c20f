"""Markdown content as a tree of sections."""

from collections.abc import Iterator
from typing import Any, TypedDict


class Section(TypedDict):
    path: list[str]  # its heading, after those that it stands under
    level: int
    text: str
    links: list[dict[str, str]]
    sections: "list[Section]"


def sections_of(markdown: str) -> list[Section]:
    """What comes before the first heading is a section with an empty path."""
    from markdown_it import MarkdownIt

    parser = MarkdownIt("commonmark").enable("table")
    parser.normalizeLink = lambda url: url  # type: ignore[method-assign]  # addresses stay as the page has them
    tokens, lines = parser.parse(markdown), markdown.split("\n")
    top = Section(path=[], level=0, text="", links=[], sections=[])
    open_sections, start = [top], 0
    for index, token in enumerate(tokens):
        if token.type == "heading_open" and not token.level and token.map:
            open_sections[-1]["text"] = "\n".join(lines[start : token.map[0]]).strip("\n")
            level, start = int(token.tag[1]), token.map[1]
            while open_sections[-1]["level"] >= level:
                open_sections.pop()
            path = [*open_sections[-1]["path"], _plain(tokens[index + 1].children or [])]
            section = Section(path=path, level=level, text="", links=[], sections=[])
            open_sections[-1]["sections"].append(section)
            open_sections.append(section)
        open_sections[-1]["links"] += _links(token.children or [])
    open_sections[-1]["text"] = "\n".join(lines[start:]).strip("\n")
    headed, top["sections"] = top["sections"], []
    return [top] * bool(top["text"]) + headed


def _plain(tokens: list[Any]) -> str:
    return "".join(
        token.content for token in tokens if token.type in ("text", "code_inline", "image")
    ).strip()


def _links(tokens: list[Any]) -> Iterator[dict[str, str]]:
    opened = 0
    for index, token in enumerate(tokens):
        if token.type == "link_open":
            opened = index
        elif token.type == "link_close":
            yield {"text": _plain(tokens[opened:index]), "url": str(tokens[opened].attrs["href"])}


def flattened(sections: list[Section]) -> Iterator[dict[str, Any]]:
    for section in sections:
        yield {key: value for key, value in section.items() if key != "sections"}
        yield from flattened(section["sections"])
