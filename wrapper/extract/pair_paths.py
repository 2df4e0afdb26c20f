"""Reading the pairs of a block by the paths that were saved for it. No finder and no weights take part."""

from collections.abc import Container, Iterable, Iterator, Sequence
from itertools import takewhile
from typing import NamedTuple

from wrapper.model.locators import PairPath
from wrapper.page.items import BLOCKS, Item, Text
from wrapper.page.labels import COLON, MAX_LABEL_CHARS, spelled_as_label
from wrapper.page.trees import Element, self_and_ancestors, whole_text
from wrapper.page.visible_text import NOT_READ, first_text, is_hidden, text_of
from wrapper.structure.pairs import Pair
from wrapper.structure.value_extent import trimmed

ROW_TAGS = frozenset({"tr", "li", "p", "div"})  # a row with another tag is the whole list of pairs
MAX_PADDED_LABEL_CHARS = 8 * MAX_LABEL_CHARS  # a label with the indentation of its source


class ByPaths(NamedTuple):
    pairs: list[Pair]
    has_more: bool  # the rows of these pairs stand beside something that may be another pair


def pairs_by_paths(block: Element, paths: Sequence[PairPath], known: Container[str]) -> ByPaths:
    """Return the pairs whose labels are `known`, in the order of the page."""
    by_markup = {(path.tag, path.classes): path for path in paths}
    pairs: list[Pair] = []
    read: set[Element] = set()
    others = []
    for element in block.iter(*{path.tag for path in paths}):
        path = by_markup.get((str(element.tag), element.get("class", "")))
        if path is None or element in read or not _is_shown(element, block):
            continue
        pair = pair_at(element, path, by_markup)
        if pair.key not in known:
            others.append(element)
            continue
        pairs.append(pair)
        read.add(element)
        read.update(inner for item in pair.items if isinstance(item, Element) for inner in item.iter())
    return ByPaths(pairs, _has_more(pairs, others, read))


def pair_under(block: Element, label: str, path: PairPath) -> Pair | None:
    """Return the first pair that the path gives under this label."""
    for element in block.iter(path.tag):
        if element.get("class", "") == path.classes and label[:1] in whole_text(element):
            pair = pair_at(element, path, [(path.tag, path.classes)])
            if pair.key == label and _is_shown(element, block):
                return pair
    return None


def pair_at(label: Element, path: PairPath, label_markup: Container[tuple[str, str]]) -> Pair:
    """Return the label's pair. A value ends before the next element that is marked up as a label."""

    def is_no_label(item: Item) -> bool:
        return not (isinstance(item, Element) and (item.tag, item.get("class", "")) in label_markup)

    if path.reach == "inside":
        return _pair_inside(label)
    items: Iterable[Item]
    if path.reach == "next":
        items = _cells_after(label)
        if label.tag != "td":  # cells all look alike
            items = filter(is_no_label, items)
    else:
        items = takewhile(is_no_label, _after(label))
        if path.reach == "line":
            items = takewhile(lambda item: item.tag not in BLOCKS, items)
    is_short = len(whole_text(label)) < MAX_PADDED_LABEL_CHARS
    key = spelled_as_label(text_of(label)) if is_short else ""
    return Pair(key, label, trimmed(list(items)))


def _pair_inside(element: Element) -> Pair:
    """Return the pair of an element such as <li>Colour: <b>red</b></li>."""
    start, colon, rest = (element.text or "").replace("：", ":", 1).partition(":")
    key = spelled_as_label(start) if colon else ""
    value = [Text(rest, element, False), *_with_tails(element)]
    return Pair(key, Text(start, element, False), trimmed(value))


def _cells_after(label: Element) -> list[Item]:
    """A term has all the descriptions that follow it. One that is followed by another term has no value."""
    if label.tag == "dt":
        return list(takewhile(lambda sibling: sibling.tag == "dd", label.itersiblings()))
    following = label.getnext()
    return [] if following is None else [following]


def _after(element: Element) -> Iterator[Item]:
    if element.tail:
        yield Text(element.tail, element, True)
    yield from _with_tails(element.itersiblings())


def _with_tails(elements: Iterable[Element]) -> Iterator[Item]:
    for element in elements:
        if element.tag not in NOT_READ:
            yield element
        if element.tail and not element.tail.isspace():
            yield Text(element.tail, element, True)


def _is_shown(element: Element, block: Element) -> bool:
    around = takewhile(lambda outer: outer is not block, self_and_ancestors(element))
    return not any(outer.tag in NOT_READ or is_hidden(outer) for outer in around)


def _has_more(pairs: Sequence[Pair], others: Sequence[Element], read: set[Element]) -> bool:
    """Return whether a label's markup is left over, or a row or a colon beside the rows that were read."""
    if not pairs or any(element not in read and first_text(element) for element in others):
        return True
    rows = {_row_of(pair) for pair in pairs}
    containers = {row.getparent() if row.tag in ROW_TAGS else row for row in rows}
    beside = (child for container in containers if container is not None for child in container)
    for child in beside:
        if child in read or child in rows or child.tag in NOT_READ or not first_text(child):
            continue
        if rows.isdisjoint(child.iter()) and (child.tag in ROW_TAGS or COLON.search(whole_text(child))):
            return True
    return False


def _row_of(pair: Pair) -> Element:
    if isinstance(pair.label, Text):
        return pair.label.owner
    assert isinstance(pair.label, Element)
    parent = pair.label.getparent()
    return pair.label if parent is None else parent
