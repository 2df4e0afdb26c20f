"""What a locator is worth by its kind and its place, whatever it reads on the samples."""

import re
from collections.abc import Iterable, Sequence
from functools import cached_property

from wrapper.learning.from_examples.cases import Case
from wrapper.learning.from_examples.examples import Value
from wrapper.model.locators import (
    USUAL_SEPARATORS,
    AtNode,
    BySelector,
    InColumn,
    InScript,
    Locator,
    UnderLabel,
    is_page_wide,
    is_plain,
    pick_of,
)
from wrapper.model.template import Node
from wrapper.page.class_words import words_in
from wrapper.page.items import BLOCKS, HEADINGS, TEXT, holder
from wrapper.page.trees import Element, self_and_ancestors
from wrapper.page.visible_text import is_hidden
from wrapper.slots.selectors import SELF_NAMING
from wrapper.structure.outline import PROSE_CHARS
from wrapper.structure.subject import UNLIKELY
from wrapper.template.survey import Survey

# What a locator gains or loses. A label counts most.
LABELLED, UNDER_HEADER, NAMED, MARKED, HEADING = 1.1, 0.8, 0.6, 0.4, 0.5
STATED = 0.3  # a state that picks out the examples is surer than their position
AROUND_PIN = -2.0  # what was pointed at is what is meant
AROUND_NAMED = -0.3
SURVIVES = 1.5  # for a selector, where one sample can't show which blocks on the way to a place are optional
BY_POSITION, IN_FRAME, UNSHOWN, CUT, SEARCHED = -1.0, -0.7, -0.6, -0.6, -0.35
LEVELS_A_MERIT, STEPS_A_MERIT = 200, 100  # the depth of a place or of a JSON path only breaks ties
ADDRESSES = ("href", "src")
POSITION = re.compile(r"(?!following-sibling|preceding).*\[(?:\d+|last\(\))\]")  # a step that counts siblings


class Priors:
    def __init__(self, survey: Survey, cases: Sequence[Case], name: str, many: bool) -> None:
        self.survey, self.cases, self.name, self.many = survey, cases, name, many
        self.has_one_sample = len(survey.samples) == 1

    def of(self, locator: Locator) -> float:
        """Return how likely a locator is to go on giving the value, before the other pages are looked at."""
        merit = self._around_example(locator)
        if locator.pattern:
            merit += CUT
        if isinstance(locator, InScript):
            return self._with_script_prior(merit, locator)
        if isinstance(locator, BySelector) and _is_by_name(locator):
            return merit + self._selector_prior(locator)
        merit += self._place_prior(locator)
        # An outer element still has the value when a page leaves its link off; a block is slow to search.
        for_depth = len(self.survey.lineage(self.survey.nodes[locator.node])) / LEVELS_A_MERIT
        if self.many or isinstance(locator, BySelector | UnderLabel):
            return merit + for_depth
        return merit - for_depth

    def _with_script_prior(self, merit: float, locator: InScript) -> float:
        merit += 2 * UNSHOWN
        if self._is_named(map(str, locator.path[-2:])):
            merit += NAMED
        return merit - len(locator.path) / STEPS_A_MERIT

    def _has_several_items(self, node: Node) -> bool:
        return node.repeats and any(len(case.scope.items.get(node.id, ())) > 1 for case in self.cases)

    def _place_prior(self, locator: Locator) -> float:
        survey = self.survey
        node = survey.nodes[locator.node]
        lineage = survey.lineage(node)
        near = lineage[:3]
        header = next((outer.header for outer in lineage if outer.header), "")
        labels = [_label(locator), header, *map(_label_at, near)]
        near_marks = [mark for outer in near[:2] for mark in outer.marks]
        in_rows = any(map(self._has_several_items, lineage))
        in_groups = in_rows and not node.repeats
        takes_the_first_row = in_rows and not self.many and not isinstance(locator, InColumn)
        is_picked = pick_of(locator) is not None or takes_the_first_row
        item = survey.first_item(node)
        is_in_head = any(outer.tag == "head" for outer in lineage)
        is_unshown = is_in_head or (isinstance(item, Element) and is_hidden(item))
        is_searched = isinstance(locator, BySelector | UnderLabel)
        merits = (
            # A header doesn't say which row is meant, nor does a label say which of several groups.
            (LABELLED, any(labels) and not (is_picked and (header or in_groups))),
            (UNDER_HEADER, header and not is_picked),
            (NAMED, self._is_named([*labels, locator.pattern, *near_marks])),
            (MARKED, node.steady_marks),
            (HEADING, any(outer.tag == "h1" for outer in near)),
            (HEADING / 3, any(outer.tag in HEADINGS for outer in near)),
            (BY_POSITION, is_picked),
            (IN_FRAME, self.cases[0].row is None and survey.likelihood(node) < UNLIKELY),
            (UNSHOWN, _reads_markup(locator) or is_unshown),
            (SEARCHED / 2, locator.pattern and pick_of(locator) is not None),
            (2 * UNSHOWN, locator.attribute and not self._is_as_shown(locator)),
            (SEARCHED / 2, self.many and is_plain(locator) and not in_rows and not node.repeats),
            (CUT / 2, isinstance(locator, AtNode) and locator.without),
            (SEARCHED, is_searched),
            (STATED, isinstance(locator, BySelector) and "ancestor-or-self" in locator.xpath),
            (SEARCHED / 2, locator.split not in ("", USUAL_SEPARATORS)),
            (SEARCHED / 3, locator.split),
            (SEARCHED / 3, node.tag == TEXT),
            (SEARCHED / 3, (pick_of(locator) or 0) < 0),
            # A list of one on every sample may be longer on the next page.
            (-SEARCHED, locator.split == USUAL_SEPARATORS and self._has_label(locator) and not node.repeats),
        )
        return sum(weight for weight, applies in merits if applies)

    def _first_examples(self) -> list[tuple[Case, Value]]:
        return [(case, value) for case in self.cases for value in case.example.values.get(self.name, ())[:1]]

    def _around_example(self, locator: Locator) -> float:
        """Return the loss of a block around the example's element. It may hold more on other pages."""
        if self.many or not isinstance(locator, AtNode | BySelector) or locator.pattern or locator.attribute:
            return 0
        for case, value in self._first_examples():
            blocks = set(case.items(locator)[:1])
            elements = [
                found.element for found in case.occurrences(value) if found.whole and not found.attribute
            ]
            inside = [element for element in elements if not blocks.isdisjoint(element.iterancestors())]
            if value.at and any(element.tag in BLOCKS or element.get("class") for element in inside):
                return AROUND_PIN
            if len(value.text) >= PROSE_CHARS:  # the next page's text may fill more of its block
                return -AROUND_NAMED if inside else 0
            if any(map(_names_its_text, inside)):
                return AROUND_NAMED
        return 0

    def _is_as_shown(self, locator: Locator) -> bool:
        """Return False if the examples were copied from a text or picture, and it reads something else."""
        return not self._shown_as or (locator.attribute in self._shown_as and "" not in self._shown_as)

    @cached_property
    def _shown_as(self) -> set[str]:
        """Return how a reader meets all the examples: as a text (""), as a picture or as a link."""
        ways = [
            {found.attribute for found in case.occurrences(value)} for case, value in self._first_examples()
        ]
        return {"", *ADDRESSES}.intersection(*ways)

    def _selector_prior(self, locator: BySelector) -> float:
        pages = [list(map(holder, case.items(locator))) for case in self.cases]
        first = next((items[0] for items in pages if items), None)
        if first is None:
            return 0
        sample = next(case.sample for case, items in zip(self.cases, pages) if items)
        around = self_and_ancestors(first)
        steps = re.split("/+", re.sub("'[^']*'", "''", locator.xpath))
        is_alone = self.has_one_sample and self.cases[0].row is None
        is_one_of_several = not self.many and any(len(set(case.read(locator))) > 1 for case in self.cases)
        is_counted = locator.pick is not None or any(map(POSITION.fullmatch, steps))
        merits = (
            (SURVIVES if is_alone and not locator.node else SEARCHED, True),
            (2 * NAMED if is_alone else NAMED, self._is_named(re.findall(r"'([^']*)'", locator.xpath))),
            (LABELLED, re.search("@itemprop|@property", steps[-1]) and not locator.attribute),
            (LABELLED, _follows_a_label(locator)),
            (LABELLED, locator.xpath.count("normalize-space()=") > 1),  # it is under its group's heading too
            (MARKED, "@" in steps[-1] and not locator.split),
            (2 * HEADING if is_alone else HEADING, any(outer.tag == "h1" for outer in around)),
            (BY_POSITION * (2 if is_alone else 6), is_one_of_several),  # several samples offer surer ways
            (2 * BY_POSITION, is_counted),
            (2 * IN_FRAME, self.cases[0].row is None and sample.subject.of(first) < UNLIKELY),
            (2 * UNSHOWN, _reads_markup(locator) or any(map(is_hidden, around))),
            (2 * UNSHOWN, locator.attribute and not self._is_as_shown(locator)),
            (SEARCHED, locator.split),
            (SEARCHED, "@class=" in locator.xpath),
            (SEARCHED / 2 * (len(steps) - 1), True),
        )
        return sum(weight for weight, applies in merits if applies)

    def _has_label(self, locator: Locator) -> bool:
        return bool(_label(locator) or self.survey.nodes[locator.node].after)

    def is_known(self, locator: Locator) -> bool:
        """Return whether the page itself says what stands there. A pattern can cut out anything."""
        node = self.survey.nodes[locator.node]
        is_marked = isinstance(locator, InScript) or bool(node.steady_marks)
        if isinstance(locator, BySelector) and _is_by_name(locator):
            is_marked = locator.pick is None and not any(map(POSITION.fullmatch, locator.xpath.split("/")))
        return self.is_under_label(locator) or bool((is_marked or node.tag == "h1") and not locator.pattern)

    def _is_named(self, texts: Iterable[str]) -> bool:
        name_words = {word.rstrip("s") for word in words_in(self.name)}
        return any(word.rstrip("s") in name_words for text in texts for word in words_in(text))

    def is_under_label(self, locator: Locator) -> bool:
        if isinstance(locator, BySelector) and _is_by_name(locator):
            return _follows_a_label(locator)
        near = self.survey.lineage(self.survey.nodes[locator.node])[:2]
        return self._has_label(locator) or any(outer.is_labelled for outer in near)

    def is_shown(self, locator: Locator) -> bool:
        """Return whether it reads the whole text of something that a reader sees."""
        if locator.attribute or locator.pattern:
            return False
        lineage = self.survey.lineage(self.survey.nodes[locator.node])
        return is_page_wide(locator) or any(outer.tag == "body" or outer.header for outer in lineage)


def _names_its_text(element: Element) -> bool:
    return element.tag in SELF_NAMING or (element.tag != "a" and bool(element.get("class")))


def _reads_markup(locator: Locator) -> bool:
    return locator.attribute not in ("", *ADDRESSES) or bool(locator.attribute and locator.pattern)


def _is_by_name(locator: BySelector) -> bool:
    """Return whether it finds its way by itself. Other selectors only narrow a place of the template."""
    return not locator.xpath.startswith(".")


def _follows_a_label(locator: BySelector) -> bool:
    """A page's title and a link recur too, but name nothing."""
    return bool(re.search(r"\b(?!h1|a\[)\w+\[normalize-space\(\)='[^']*'\]/following-sibling", locator.xpath))


def _label(locator: Locator) -> str:
    if isinstance(locator, UnderLabel):
        return locator.label
    return locator.row if isinstance(locator, InColumn) else ""


def _label_at(node: Node) -> str:
    return node.after or (node.label if node.keyed else "")
