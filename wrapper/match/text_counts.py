"""What lies inside an item, in terms that outlast a redesign: its words and the amount of its text."""

from collections.abc import Container, Iterable
from typing import NamedTuple

from wrapper.match.features import EMPTY
from wrapper.page.items import Item, Run, Text, has_word
from wrapper.page.labels import as_label
from wrapper.page.trees import Element
from wrapper.page.visible_text import NOT_READ


class Contents(NamedTuple):
    texts: int = 0
    chars: int = 0
    words: frozenset[str] = EMPTY


NOTHING = Contents()


class TextCounter:
    """Counts each element once. With a `vocabulary`, only its words are noted."""

    def __init__(self, vocabulary: Container[str] | None = None) -> None:
        self.vocabulary = vocabulary
        self._known: dict[Element, Contents] = {}

    def of(self, item: Item) -> Contents:
        if isinstance(item, Text):
            return self._of_text(item.text)
        if isinstance(item, Run):
            return _total(map(self.of, item.items))
        if item not in self._known:
            # Children come before their parents, so that deep pages need no recursion.
            for element in reversed(list(item.iter())):
                if element not in self._known:
                    self._known[element] = self._of_element(element)
        return self._known[item]

    def _of_element(self, element: Element) -> Contents:
        if element.tag in NOT_READ:
            return NOTHING
        if not len(element):
            return self._of_text(element.text)
        parts = [self._of_text(element.text)]
        for child in element:
            parts += (self._known[child], self._of_text(child.tail))
        return _total(parts)

    def _of_text(self, text: str | None) -> Contents:
        if not text or text.isspace() or not has_word(text):
            return NOTHING
        chars = len("".join(text.split()))
        word = as_label(text)
        if word and (self.vocabulary is None or word in self.vocabulary):
            return Contents(1, chars, frozenset([word]))
        return Contents(1, chars)


def _total(parts: Iterable[Contents]) -> Contents:
    filled = [part for part in parts if part.texts]
    if not filled:
        return NOTHING
    if len(filled) == 1:
        return filled[0]
    texts, chars, words = zip(*filled)
    return Contents(sum(texts), sum(chars), EMPTY.union(*words))
