"""Markdown content as a tree of sections."""

from collections import Counter, defaultdict
from collections.abc import Iterator, Mapping, Sequence
from hashlib import sha256
from typing import Any, TypedDict

from wrapper.content.anchors import Anchors, anchors_for, fragment
from wrapper.content.cut_markdown import cut_markdown, markdown_parser
from wrapper.errors import WrapperError
from wrapper.page.spelling import letters

ID_CHARS = 16
TERM_CHARS = 2  # by which the terms are looked up


class Section(TypedDict):
    title: str | None  # of the page
    anchor: str  # what to add to the page's address to link to it
    path: list[str]  # its heading, after those that it stands under
    level: int
    id: str  # stays the same while the page has this section, whatever else changes
    part: int  # from 1, among the pieces that have its anchor
    text: str
    links: list[dict[str, str]]
    sections: "list[Section]"


def sections_of(
    markdown: str, outline: Anchors, max_chars: int | None = None, page: str = ""
) -> list[Section]:
    """What comes before the first heading is a section with an empty path. `page` goes into the ids."""
    if max_chars is not None and max_chars < 1:
        raise WrapperError(f"max_chars must be 1 or more, not {max_chars}.")
    tokens, lines = markdown_parser().parse(markdown), markdown.split("\n")
    starts = [at for at, token in enumerate(tokens) if token.type == "heading_open" and not token.level]
    headings = [_plain(tokens[at + 1].children or []) for at in starts]
    ends = [*(tokens[at].map[0] for at in starts), len(lines)]

    seen, terms = Counter[object](), defaultdict(list)
    for term, name in outline.terms:
        terms[letters(term)[:TERM_CHARS]].append((letters(term), name))

    def parts(section: Section, first_line: int, end: int, heading: Sequence[Any]) -> list[Section]:
        text = "\n".join(lines[first_line:end]).strip("\n")
        is_long = max_chars and len(text) > max_chars
        found = []
        for anchor, passage in _at_definitions(text, terms) if is_long else [("", text)]:
            for part, piece in enumerate(cut_markdown(passage, max_chars) if max_chars else [passage], 1):
                found.append(
                    _with_text(section, piece) | {"anchor": anchor or section["anchor"], "part": part}
                )
                seen[key := (page, *section["path"], found[-1]["anchor"], part)] += 1
                found[-1]["id"] = sha256(ascii((key, seen[key])).encode()).hexdigest()[:ID_CHARS]
        found[0]["links"][:0] = _links(heading)
        return found

    top = Section(
        title=outline.title, anchor="", path=[], level=0, id="", part=1, text="", links=[], sections=[]
    )
    top["sections"] = [part for part in parts(top, 0, ends[0], []) if part["text"]]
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


def _at_definitions(text: str, terms: Mapping[str, list[tuple[str, str]]]) -> list[tuple[str, str]]:
    """The text in pieces, each with the anchor of the definition that it starts with."""
    tokens, lines = markdown_parser().parse(text) if terms else [], text.split("\n")
    cuts = [(0, "")]
    for token in (token for token in tokens if token.type == "inline" and token.level == 1):
        spelling = letters(_plain(token.children or []))
        waiting = terms.get(spelling[:TERM_CHARS]) or terms.get(spelling[:1], [])
        if not token.content.startswith("**"):
            continue
        if defined := next((term for term in waiting if spelling.startswith(term[0])), None):
            waiting.remove(defined)
            cuts.append((token.map[0], fragment(defined[1])))
    ends = [*(line for line, _ in cuts[1:]), len(lines)]
    pieces = [(anchor, "\n".join(lines[start:end]).strip("\n")) for (start, anchor), end in zip(cuts, ends)]
    return [piece for piece in pieces if piece[1]] or pieces[:1]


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
