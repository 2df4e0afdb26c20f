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
        known = self._known
        if item not in known:
            for element in reversed(list(item.iter())):
                if element in known:
                    continue
                if element.tag in NOT_READ:
                    known[element] = NOTHING
                elif len(element):
                    inner = [part for child in element for part in (known[child], self._of_text(child.tail))]
                    known[element] = _total([self._of_text(element.text), *inner])
                else:
                    known[element] = self._of_text(element.text)
        return known[item]

    def _of_text(self, text: str | None) -> Contents:
        if not text or text.isspace() or not has_word(text):
            return NOTHING
        word = as_label(text)
        noted = word and (self.vocabulary is None or word in self.vocabulary)
        return Contents(1, len("".join(text.split())), frozenset([word]) if noted else EMPTY)


def _total(parts: Iterable[Contents]) -> Contents:
    filled = [part for part in parts if part.texts]
    if len(filled) < 2:
        return filled[0] if filled else NOTHING
    texts, chars, words = zip(*filled)
    return Contents(sum(texts), sum(chars), EMPTY.union(*words))
