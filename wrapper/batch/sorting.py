"""Sorting a dump of pages by template, and learning a wrapper for each."""

import re
import zlib
from collections import defaultdict
from collections.abc import Callable, Iterable, Sequence
from dataclasses import dataclass
from typing import Any
from urllib.parse import unquote, urlsplit

import numpy

from wrapper.batch.workers import in_order
from wrapper.errors import PageError
from wrapper.page.labels import as_label
from wrapper.page.parse import Document, parse
from wrapper.page.source import PageLike, as_page, name_of
from wrapper.page.visible_text import shown_texts
from wrapper.template.page_build import structure_of

SAMPLES = 12  # of a group, to learn its wrapper from
RICH_STRUCTURE = 60  # kinds of nesting
EDGE_TEXTS = 15  # a page's first and last texts are its frame's
LAYOUT = frozenset({"align", "bgcolor", "border", "cellpadding", "color", "face", "name", "size", "width"})


@dataclass
class Sorted:
    source: str | None
    url: str | None = None
    error: str | None = None
    group: int | None = None


def _look_at(page: PageLike) -> tuple[Sorted, Any]:
    try:
        document = parse(as_page(page))
    except PageError as error:
        return Sorted(name_of(page), error=str(error)), numpy.zeros(0, "uint32")
    hashes = {zlib.crc32(feature.encode()) for feature in _features(document)}
    return Sorted(name_of(page), document.url), numpy.array(sorted(hashes), "uint32")


def _features(document: Document) -> set[str]:
    """Pages without classes all have one structure; their layout attributes and their words differ."""
    features = structure_of(document)
    if len(features) < RICH_STRUCTURE:
        for element in document.body.iter():
            features.update(
                f"{element.tag!s} {name}={value}" for name, value in element.items() if name in LAYOUT
            )
        texts = list(shown_texts(document.root))
        features.update(map(as_label, texts[:EDGE_TEXTS] + texts[-EDGE_TEXTS:]))
    return features


def sort_pages(
    pages: Iterable[PageLike], jobs: int, advance: Callable[[], None] = lambda: None
) -> list[Sorted]:
    from wrapper.template.cluster import group  # the workers have no need of it

    found, features = [], []
    for page, structure in in_order(_look_at, pages, jobs):
        found.append(page)
        features.append(structure)
        advance()
    for page, number in zip(found, group(features)):
        page.group = number
    return found


def groups_of(pages: Sequence[Sorted]) -> dict[str, list[int]]:
    """The positions of each group's pages, under a name that can be a file's."""
    members: dict[int, list[int]] = defaultdict(list)
    for position, page in enumerate(pages):
        if page.group is not None:
            members[page.group].append(position)
    return {
        f"{_place([pages[at].url or '' for at in members[number]])}-{number + 1}": members[number]
        for number in sorted(members)
    }


def _place(addresses: Sequence[str]) -> str:
    """The host, and the first part of the path if all the addresses share it."""
    try:
        parts = list(map(urlsplit, addresses))
    except ValueError:
        return "template"
    sections = {unquote(part.path).lstrip("/").partition("/")[0] for part in parts}
    place = "-".join([parts[0].hostname or "", *(sections if len(sections) == 1 else ())])
    return re.sub(r"[^\w.-]", "", place).removeprefix("www.").strip(".-")[:50] or "template"


def samples_of(groups: dict[str, list[int]], pages: Iterable[PageLike]) -> dict[str, list[PageLike]]:
    """A few pages of each group, spread over it. `pages` are read through once more."""
    chosen = {at: name for name, members in groups.items() for at in members[:: -(-len(members) // SAMPLES)]}
    samples: dict[str, list[PageLike]] = {name: [] for name in groups}
    for position, page in enumerate(pages):
        if position in chosen:
            samples[chosen[position]].append(page)
    return samples
