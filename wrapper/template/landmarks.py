"""What a place can still be known by after a redesign."""

from collections import Counter
from collections.abc import Collection
from statistics import median_low

from wrapper.match.text_counts import Contents, TextCounter
from wrapper.model.template import Node
from wrapper.page.labels import as_label
from wrapper.template.survey import Survey

MAX_WORDS = 6  # a block's few own words tell it from the others; more would copy the page
MAX_COUNTED = 20  # rows of a page that are looked at
NEARLY_EVERY = 0.8  # of the items at a place have a word that is constant; a few may lack a part


class Landmarks:
    def __init__(self, survey: Survey, values: Collection[str]) -> None:
        self.survey = survey
        self.values = {as_label(value) for value in values}
        self.counter = TextCounter()

    def _contents(self, node: Node) -> list[Contents]:
        return [self.counter.of(item) for items in self.survey.items(node) for item in items[:MAX_COUNTED]]

    def words(self, node: Node) -> list[str]:
        """Return the commonest constant texts inside a place."""
        pages_with_it = [items for items in self.survey.items(node) if items]
        if len(pages_with_it) < 2:  # one page can't show what is constant
            return [node.label] if node.label else []
        all_contents = self._contents(node)
        counts = Counter(word for contents in all_contents for word in contents.words)
        steady = {word for word, count in counts.items() if count >= NEARLY_EVERY * len(all_contents)}
        ranked = sorted(steady - self.values, key=lambda word: (-counts[word], word[::-1]))
        return sorted(ranked[:MAX_WORDS])

    def extent(self, node: Node) -> list[int]:
        """Return how many texts and characters a place usually has, or nothing if it never has text."""
        filled = [contents for contents in self._contents(node) if contents.texts]
        if not filled:
            return []
        texts = median_low(contents.texts for contents in filled)
        chars = median_low(contents.chars for contents in filled)
        return [texts, chars]
