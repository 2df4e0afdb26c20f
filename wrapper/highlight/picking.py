"""From what was clicked to the values that it could mean."""

import re
from collections.abc import Iterator, Sequence
from typing import TypedDict

from wrapper.extract.pairs import Pair, PairReader
from wrapper.highlight.pins import Pinned, located, pinned
from wrapper.page.items import HEADINGS, STYLING, holder
from wrapper.page.parse import Document, Element
from wrapper.page.visible_text import attribute_of, clean, text_of
from wrapper.values.split import split_text, trim

LABEL_LEVELS = 3
TITLES = HEADINGS | {"a"}


class Choice(TypedDict):
    title: str
    values: list[Pinned]
    many: bool


def choices(
    document: Document, element: Element, selected: str, text: str, offset: int, samples: Sequence[Document]
) -> list[Choice]:
    """The likeliest first. `text` is the stretch of text that was clicked, at `offset`."""
    found: dict[tuple[str, ...], Choice] = {}
    for title, texts, at in _options(document, element, selected, text, offset, samples):
        if all(texts) and texts:
            many = len(texts) > 1
            found.setdefault(
                tuple(texts), Choice(title=title, values=[pinned(each, at) for each in texts], many=many)
            )
    return list(found.values())


def _options(
    document: Document, element: Element, selected: str, text: str, offset: int, samples: Sequence[Document]
) -> Iterator[tuple[str, Sequence[str], Element]]:
    if selected:
        yield "Selection", [clean(selected)], element
    own = trim(clean(text).lstrip(":： ")) if text else text_of(element)
    parts = split_text(own)
    clicked = next((part for part in reversed(parts) if 0 <= text.find(part) <= offset), own)
    after_colons = []
    for outer in [element, *element.iterancestors()][:LABEL_LEVELS]:
        pairs = PairReader(depth=0).read(outer) if own else []
        for pair in pairs:
            around = {
                inner
                for item in pair.items
                for inner in (item.iter() if isinstance(item, Element) else [holder(item)])
            }
            is_hit = any(value in (clicked, own) or clicked.endswith(value) for value in pair.values)
            if element not in around or not is_hit:
                continue
            if _is_label(pair, len(pairs), document, samples):
                yield f"All {len(pair.values)}" if pair.values[1:] else "Value", pair.values, outer
            else:
                after_colons.append(("After the colon", pair.values, outer))
    if len(parts) > 1:
        yield f"All {len(parts)}", parts, element
        yield "This one", [clicked], element
    yield "Text", [own], element
    yield "Whole element", [text_of(element)], element
    yield from after_colons
    parent = element.getparent()
    if parent is not None and element.tag in ("a", "li", "span"):
        alike = [
            text_of(each)
            for each in parent
            if (each.tag, each.get("class")) == (element.tag, element.get("class"))
        ]
        yield f"All {len(alike)} alike", alike, parent
    for image in list(element.iter("img"))[:1]:
        yield "Image", [attribute_of(image, "src", document)], image
    for link in [each for each in (element, *element.iterancestors()) if each.tag == "a"][:1]:
        yield "Link", [attribute_of(link, "href", document)], link


def _is_label(pair: Pair, pair_count: int, document: Document, samples: Sequence[Document]) -> bool:
    """The words before a colon may also be the start of a title, as in "Pain: A Guide"."""
    if isinstance(pair.label, Element):
        return True
    around = holder(pair.label)
    if any(each.tag in TITLES for each in (around, *around.iterancestors())):
        return False
    spelled = re.compile(rf"{re.escape(pair.key)}\s*[:：]")
    having = sum(each is document or bool(spelled.search(each.html)) for each in samples)
    return pair_count > 1 or having > max(1, len(samples) / 2)


def _shared_depth(one: Element | None, other: Element | None) -> int:
    if one is None or other is None:
        return 0
    return len({one, *one.iterancestors()} & {other, *other.iterancestors()})


def whole_list(document: Document, values: list[Pinned]) -> list[Pinned]:
    """Two rows stand for all that are built like them."""
    values = [each for at, each in enumerate(values) if each not in values[:at]]
    one, other = located(document, values[0]), located(document, values[-1])
    if one is None or other is None or one is other or _build(one) != _build(other):
        return values
    readers = [
        text_of,
        *(lambda each, name=name: attribute_of(each, name, document) for name in ("href", "src")),
    ]
    read = next((read for read in readers if read(one) == values[0]["$text"]), None)
    if read is None:
        return values
    top = [one, *one.iterancestors()][-_shared_depth(one, other)]
    classes = set(one.get("class", "").split()) & set(other.get("class", "").split())
    alike = (
        each
        for each in top.iter(str(one.tag))
        if _build(each) == _build(one) and classes <= set(each.get("class", "").split())
    )
    in_column = (each for each in alike if _column(each) == _column(one) or _column(one) != _column(other))
    return [pinned(text, each) for each in in_column if (text := read(each))]


def _build(element: Element) -> list[object]:
    return [each.tag for each in (element, *element.iterancestors()) if each.tag not in STYLING]


def _column(element: Element) -> list[int]:
    cells = (
        each
        for each in (element, *element.iterancestors())
        if each.tag == "td" or (each is element and not each.get("class"))
    )
    return [len(list(cell.itersiblings(str(cell.tag), preceding=True))) for cell in cells]
