"""The texts that a reader meets before and after a part of the page."""

from collections.abc import Iterator

from wrapper.page.items import BLOCKS, TEXT, Item, Text, pieces
from wrapper.page.trees import Element
from wrapper.page.visible_text import NOT_READ, is_hidden

Step = Text | Element | None  # None stands for a line break


def texts_beside(item: Item, backwards: bool) -> Iterator[tuple[Text, bool]]:
    """Each text with a letter or digit, the nearest first, and whether it stands on the item's own line."""
    same_line = True
    for step in outwards(list(pieces(item))[0 if backwards else -1], backwards):
        pending = [step]
        while pending:
            each = pending.pop()
            if each is None:
                same_line = False
            elif isinstance(each, Text):
                if each.tag == TEXT:
                    yield each, same_line
            elif each.tag not in NOT_READ and each.tag != "head" and not is_hidden(each):
                inside = steps_inside(each)
                pending += inside if backwards else reversed(inside)


def steps_inside(element: Element) -> list[Step]:
    edge: list[Step] = [None] * (element.tag in BLOCKS)
    return [*edge, *_loose(element, False), *(step for child in element for step in _with_tail(child)), *edge]


def _with_tail(element: Element) -> list[Step]:
    return [element, *_loose(element, True)]


def _loose(owner: Element, is_tail: bool) -> list[Text]:
    text = owner.tail if is_tail else owner.text
    return [Text(text, owner, is_tail)] if text and not text.isspace() else []


def outwards(start: Element | Text, backwards: bool) -> Iterator[Step]:
    """What stands on one side of `start` in its parent, then on that side of the parent, and so on."""
    element = start if isinstance(start, Element) else start.owner
    if isinstance(start, Text) and start.is_tail:
        yield from [element] * backwards
    else:
        if isinstance(start, Text) and not backwards:
            yield from (step for child in element for step in _with_tail(child))
        yield from [None] * (element.tag in BLOCKS)
        yield from () if backwards else _loose(element, True)
    while (parent := element.getparent()) is not None:
        for sibling in element.itersiblings(preceding=backwards):
            yield from _with_tail(sibling)[:: -1 if backwards else 1]
        yield from _loose(parent, False) if backwards else ()
        yield from [None] * (parent.tag in BLOCKS)
        yield from () if backwards else _loose(parent, True)
        element = parent
