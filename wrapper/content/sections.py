"""Markdown content as a tree of sections."""

from collections.abc import Iterator, Sequence
from typing import Any, TypedDict

from wrapper.content.cut_markdown import cut_markdown, markdown_parser
from wrapper.content.outline import Outline, anchors_for
from wrapper.errors import WrapperError


class Section(TypedDict):
    title: str | None  # of the page
    anchor: str  # what to add to the page's address to link to it
    path: list[str]  # its heading, after those that it stands under
    level: int
    text: str
    links: list[dict[str, str]]
    sections: "list[Section]"


def sections_of(markdown: str, outline: Outline, max_chars: int | None = None) -> list[Section]:
    """What comes before the first heading is a section with an empty path."""
    if max_chars is not None and max_chars < 1:
        raise WrapperError(f"max_chars must be 1 or more, not {max_chars}.")
    tokens, lines = markdown_parser().parse(markdown), markdown.split("\n")
    starts = [at for at, token in enumerate(tokens) if token.type == "heading_open" and not token.level]
    headings = [_plain(tokens[at + 1].children or []) for at in starts]
    ends = [*(tokens[at].map[0] for at in starts), len(lines)]

    def parts(section: Section, first_line: int, end: int, heading: Sequence[Any]) -> list[Section]:
        text = "\n".join(lines[first_line:end]).strip("\n")
        texts = cut_markdown(text, max_chars) if max_chars else [text]
        found = [_with_text(section, each) for each in texts]
        found[0]["links"][:0] = _links(heading)
        return found

    top = Section(title=outline.title, anchor="", path=[], level=0, text="", links=[], sections=[])
    top["sections"] = [each for each in parts(top, 0, ends[0], []) if each["text"]]
    open_sections = [top]
    for at, heading, anchor, end in zip(starts, headings, anchors_for(headings, outline), ends[1:]):
        level = int(tokens[at].tag[1])
        while open_sections[-1]["level"] >= level:
            open_sections.pop()
        outer = open_sections[-1]
        section = top | {"anchor": anchor, "path": [*outer["path"], heading], "level": level}
        outer["sections"] += parts(section, tokens[at].map[1], end, tokens[at + 1].children or [])
        open_sections.append(outer["sections"][-1])
    return top["sections"]


def _with_text(section: Section, text: str) -> Section:
    tokens = markdown_parser().parse(text) if "](" in text or "<" in text else []
    links = [link for token in tokens for link in _links(token.children or [])]
    return section | {"path": list(section["path"]), "text": text, "links": links, "sections": []}


def _plain(tokens: Sequence[Any]) -> str:
    return "".join(
        token.content for token in tokens if token.type in ("text", "code_inline", "image")
    ).strip()


def _links(tokens: Sequence[Any]) -> Iterator[dict[str, str]]:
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
