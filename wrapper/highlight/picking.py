"""From what was clicked to the values that it could mean."""

from collections.abc import Iterator, Sequence
from typing import TypedDict

from wrapper.highlight.pins import Pinned, located, pinned
from wrapper.page.items import STYLING
from wrapper.page.labels import COLON
from wrapper.page.parse import Document
from wrapper.page.trees import Element
from wrapper.page.visible_text import attribute_of, clean, text_of
from wrapper.structure.outline import common_box, outline_of
from wrapper.structure.pairs import find_pairs
from wrapper.template.samples import MAX_COMPARED
from wrapper.values.split import split_text, trim


class PickOption(TypedDict):
    title: str
    values: list[Pinned]
    many: bool


def choices(
    document: Document, element: Element, selected: str, text: str, offset: int, samples: Sequence[Document]
) -> list[PickOption]:
    """The likeliest first. `text` is the stretch of text that was clicked, at `offset`."""
    found: dict[tuple[str, ...], PickOption] = {}
    for title, texts, at in _options(document, element, selected, text, offset, samples):
        if all(texts) and texts:
            many = len(texts) > 1
            found.setdefault(
                tuple(texts), PickOption(title=title, values=[pinned(text, at) for text in texts], many=many)
            )
    return list(found.values())


def _options(
    document: Document, element: Element, selected: str, text: str, offset: int, samples: Sequence[Document]
) -> Iterator[tuple[str, Sequence[str], Element]]:
    if selected:
        yield "Selection", [clean(selected)], element
    shown = trim(clean(text).lstrip(":： ")) if text else text_of(element)
    parts = split_text(shown)
    clicked = next((part for part in reversed(parts) if 0 <= text.find(part) <= offset), shown)
    outline = outline_of(document)
    others = [outline_of(sample) for sample in samples if sample is not document][:MAX_COMPARED]
    inside = set(outline.inside(element))
    for pair in find_pairs(outline, others=others) if shown else ():
        values = [] if inside.isdisjoint(pair.stretches) else pair.split(at_slash=True)
        # What stands before a colon in a link, or differs on each page, is a part of the value.
        recurs = all(pair.key in other.document.html for other in others[:1])
        if pair.is_cut and (element.tag == "a" or not recurs):
            continue
        if pair.row and any(value in (clicked, shown) or clicked.endswith(value) for value in values):
            yield (
                f"All {len(values)}" if values[1:] else "Value",
                values,
                common_box(pair.row, pair.stretches[-1]).element,
            )
    if len(parts) > 1:
        yield f"All {len(parts)}", parts, element
        yield "This one", [clicked], element
    yield "Text", [shown], element
    yield "Whole element", [text_of(element)], element
    yield "After the colon", list(map(trim, COLON.split(shown, 1)[1:])), element
    parent = element.getparent()
    if parent is not None and element.tag in ("a", "li", "span"):
        alike = [
            text_of(sibling)
            for sibling in parent
            if (sibling.tag, sibling.get("class")) == (element.tag, element.get("class"))
        ]
        yield f"All {len(alike)} alike", alike, parent
    for image in list(element.iter("img"))[:1]:
        yield "Image", [attribute_of(image, "src", document)], image
    for link in [outer for outer in (element, *element.iterancestors()) if outer.tag == "a"][:1]:
        yield "Link", [attribute_of(link, "href", document)], link


def _shared_depth(one: Element | None, other: Element | None) -> int:
    if one is None or other is None:
        return 0
    return len({one, *one.iterancestors()} & {other, *other.iterancestors()})


def whole_list(document: Document, values: list[Pinned]) -> list[Pinned]:
    """Two rows stand for all that are built like them."""
    values = [value for at, value in enumerate(values) if value not in values[:at]]
    one, other = located(document, values[0]), located(document, values[-1])
    if one is None or other is None or one is other or _build(one) != _build(other):
        return values
    readers = [
        text_of,
        *(lambda element, name=name: attribute_of(element, name, document) for name in ("href", "src")),
    ]
    read = next((read for read in readers if read(one) == values[0]["$text"]), None)
    if read is None:
        return values
    top = [one, *one.iterancestors()][-_shared_depth(one, other)]
    classes = set(one.get("class", "").split()) & set(other.get("class", "").split())
    alike = (
        element
        for element in top.iter(str(one.tag))
        if _build(element) == _build(one) and classes <= set(element.get("class", "").split())
    )
    in_column = (
        element for element in alike if _column(element) == _column(one) or _column(one) != _column(other)
    )
    return [pinned(text, element) for element in in_column if (text := read(element))]


def _build(element: Element) -> list[object]:
    return [outer.tag for outer in (element, *element.iterancestors()) if outer.tag not in STYLING]


def _column(element: Element) -> list[int]:
    cells = list(element.iterancestors("td"))
    if element.tag == "td" or not element.get("class"):
        cells.insert(0, element)
    return [len(list(cell.itersiblings(str(cell.tag), preceding=True))) for cell in cells]
