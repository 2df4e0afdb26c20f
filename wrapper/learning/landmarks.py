"""What a place can still be known by after a redesign."""

from collections import Counter, defaultdict
from collections.abc import Collection
from functools import cached_property
from statistics import median_low

from wrapper.learning.survey import Survey
from wrapper.matching.features import marks_of
from wrapper.matching.text_counts import Contents, TextCounter
from wrapper.model.template import TABLES, Node
from wrapper.page.labels import as_label, label_of
from wrapper.page.parse import Element

MAX_WORDS = 6  # a block's few own words tell it from the others; more would copy the page
MAX_COUNTED = 20  # rows of a page that are looked at
NEARLY_EVERY = 0.8


class Landmarks:
    def __init__(self, survey: Survey, values: Collection[str]) -> None:
        self.survey = survey
        self.values = {as_label(value) for value in values}
        self.counter = TextCounter()

    def _contents(self, node: Node) -> list[Contents]:
        return [self.counter.of(item) for items in self.survey.items(node) for item in items[:MAX_COUNTED]]

    def words(self, node: Node) -> list[str]:
        if sum(map(bool, self.survey.items(node))) < 2:  # one page can't show what is constant
            return [node.label] if node.label else []
        contents = self._contents(node)
        counts = Counter(word for each in contents for word in each.words)
        steady = {word for word, count in counts.items() if count >= NEARLY_EVERY * len(contents)}
        return sorted(sorted(steady - self.values, key=lambda word: (-counts[word], word[::-1]))[:MAX_WORDS])

    def extent(self, node: Node) -> list[int]:
        filled = [each for each in self._contents(node) if each.texts]
        if not filled:
            return []
        return [median_low(each.texts for each in filled), median_low(each.chars for each in filled)]

    @cached_property
    def _by_tag(self) -> list[dict[object, list[tuple[Element, frozenset[str]]]]]:
        pages = []
        for sample in self.survey.samples:
            elements: dict[object, list[tuple[Element, frozenset[str]]]] = defaultdict(list)
            for element in sample.document.root.iter():
                elements[element.tag].append((element, marks_of(element)))
            pages.append(dict(elements))
        return pages

    def is_unique(self, node: Node) -> bool:
        if (
            self.survey.in_list(node)
            or node.tag in TABLES
            or not (node.keyed or node.tag == "h1" or node.marks)
        ):
            return False
        for elements in self._by_tag:
            alike = [
                label_of(element) == node.label if node.keyed else marks.issuperset(node.marks)
                for element, marks in elements.get(node.tag, ())
            ]
            if sum(alike) > 1:
                return False
        return True
