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
            following = pending.pop()
            if following is None:
                same_line = False
            elif isinstance(following, Text):
                if following.tag == TEXT:
                    yield following, same_line
            elif following.tag not in NOT_READ and following.tag != "head" and not is_hidden(following):
                inside = steps_inside(following)
                pending += inside if backwards else reversed(inside)


def steps_inside(element: Element) -> list[Step]:
    edge: list[Step] = [None] if element.tag in BLOCKS else []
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
        if backwards:
            yield element
    else:
        if isinstance(start, Text) and not backwards:
            yield from (step for child in element for step in _with_tail(child))
        if element.tag in BLOCKS:
            yield None
        yield from () if backwards else _loose(element, True)
    while (parent := element.getparent()) is not None:
        for sibling in element.itersiblings(preceding=backwards):
            yield from _with_tail(sibling)[:: -1 if backwards else 1]
        yield from _loose(parent, False) if backwards else ()
        if parent.tag in BLOCKS:
            yield None
        yield from () if backwards else _loose(parent, True)
        element = parent
