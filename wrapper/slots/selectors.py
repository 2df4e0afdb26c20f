"""Selectors that reach the same thing in each unit by its class, its label, its icon or its position.

They need no template. A page has thousands, so they are run here on an index, and not as XPath.
"""

import re
from collections import defaultdict
from collections.abc import Iterator, Sequence
from functools import lru_cache
from typing import Literal, NamedTuple

from wrapper.match.features import POSITIONAL, is_generated
from wrapper.page.class_words import telling_words
from wrapper.page.items import BLOCKS, HEADINGS, Item, Text, has_word, pieces
from wrapper.page.labels import MAX_LABEL_CHARS, has_letter
from wrapper.page.paths import PLAIN_NAME
from wrapper.page.trees import Element, whole_text
from wrapper.structure.outline import Box, Outline

NAMING_ATTRIBUTES = ("itemprop", "property", "data-testid", "data-test", "data-qa", "id", "title", "alt")
SELF_NAMING = HEADINGS | {"time", "address", "del", "s", "img", "blockquote", "figcaption"}
LISTED_TAGS = frozenset({"li", "p", "a"})  # all of these in a block may be one list, in whatever groups
XPATH_SPACE = re.compile(r"[ \t\r\n]+")  # XPath takes no other character for white space
MAX_POSITION = 8  # more like siblings than this are a list, in which a position means nothing
MAX_FACT_TEXTS, MAX_BLOCKS = 3, 4  # more like siblings with more texts are the cards of a list
MAX_STEPS = 9  # a longer path from the nearest named element breaks with any change
MAX_NAMED_AROUND = 2  # named elements around a value that a selector may start from
LAST = -1

Axis = Literal["anywhere", "top", "child", "below", "next", "text", "tail", "loose"]
XPATH_OF_AXIS: dict[Axis, str] = {
    "anywhere": "descendant-or-self::{}",
    "top": "self::{}",
    "child": "/{}",
    "below": "//{}",
    "next": "/following-sibling::*[1]",
    "text": "/text()[normalize-space()]",
    "tail": "/following-sibling::node()[1][self::text()]",
    "loose": "self::text()",
}


class SelectorStep(NamedTuple):
    axis: Axis
    test: str = ""  # in XPath: a tag, perhaps with a predicate
    position: int = 0  # from 1 on, or LAST; 0 takes all


Selector = tuple[SelectorStep, ...]


def as_xpath(selector: Selector) -> tuple[str, int | None]:
    """Return the XPath, and which of its results to pick if XPath can't count them."""
    if selector[0].position:
        return XPATH_OF_AXIS[selector[0].axis].format(selector[0].test), selector[0].position - 1
    steps = []
    for axis, test, position in selector:
        steps.append(XPATH_OF_AXIS[axis].format(test))
        if position:
            steps.append("[last()]" if position == LAST else f"[{position}]")
    return "".join(steps), None


@lru_cache(maxsize=2**14)
def _class_tests(tag: str, classes: str) -> tuple[list[str], list[str]]:
    """Return the tests for the classes that best name an element, and the tests for all its classes."""
    listed = filter(None, XPATH_SPACE.split(classes))
    names = [name for name in listed if "'" not in name and name.isprintable()]
    tests = {
        name: f"{tag}[contains(concat(' ', normalize-space(@class), ' '), ' {name} ')]" for name in names
    }
    stable = [name for name in names if not POSITIONAL.search(name) or is_generated(f".{name}")]
    plain = [name for name in stable if not re.search(r"[:\[]", name)]
    telling = list(filter(telling_words, plain)) or stable
    best = [tests[name] for name in dict.fromkeys(telling[-1:] + telling[:1])]
    whole = [f"{tag}[@class='{classes}']"] if len(stable) > 2 and _can_be_quoted(classes) else []
    return best + whole, [*tests.values(), *whole]


def _can_be_quoted(text: str) -> bool:
    return "'" not in text and text.isprintable()


class Index:
    """The elements of one unit by the tests that they pass."""

    def __init__(self, outline: Outline, top: Sequence[Item], labels: frozenset[str]) -> None:
        """`labels` are the texts that several units have, and that may so be the label of what follows."""
        self.outline, self.labels = outline, labels
        self.top = [piece for item in top for piece in pieces(item)]
        self.is_one_element = len(top) == 1 and isinstance(top[0], Element)
        self.boxes: list[Box] = []
        self.names: dict[Element, list[str]] = {}  # the tests that best name each element
        self._passing: dict[str, list[Element]] = defaultdict(list)
        self._children: dict[tuple[object, str], list[Element]] = defaultdict(list)
        self._selected: dict[Selector, Sequence[Item]] = {}
        for piece in self.top:
            for element in () if isinstance(piece, Text) else piece.iter():
                if (box := outline.boxes.get(element)) and PLAIN_NAME.fullmatch(box.tag):
                    self._add(box, None if element is piece else element.getparent())

    def _add(self, box: Box, parent: Element | None) -> None:
        element, tag = box.element, box.tag
        best, tests = _class_tests(tag, element.get("class") or "")
        attributes = [
            f"{tag}[@{name}='{value}']"
            for name, value in element.items()
            if name in NAMING_ATTRIBUTES and _is_a_name(str(name), value, box)
        ]
        label = self._label_tests(box)
        self.boxes.append(box)
        self.names[element] = [*attributes[:1], *best, *label]
        if tag in SELF_NAMING:
            self.names[element].append(tag)
        for test in (tag, *tests, *attributes, *label):
            self._passing[test].append(element)
            self._children[parent, test].append(element)

    def _label_tests(self, box: Box) -> list[str]:
        if box.size != 1 or self.outline.stretches[box.start].text not in self.labels:
            return []
        text = XPATH_SPACE.sub(" ", whole_text(box.element)).strip(" ")
        if "'" in text or not text.replace("\xa0", "").isprintable() or len(text) > 2 * MAX_LABEL_CHARS:
            return []
        return [f"{box.tag}[normalize-space()='{text}']"]

    def select(self, selector: Selector) -> Sequence[Item]:
        if selector not in self._selected:
            self._selected[selector] = self._last_step(selector)
        return self._selected[selector]

    def _last_step(self, selector: Selector) -> Sequence[Item]:
        axis, test, position = selector[-1]
        if axis == "anywhere":
            return self._passing.get(test, [])
        if axis == "loose":
            return _at([piece for piece in self.top if isinstance(piece, Text)], position)
        if axis == "top":
            return self.top if test == "*" else _at(self._children.get((None, test), []), position)
        starts = [item for item in self.select(selector[:-1]) if isinstance(item, Element)]
        if axis == "below":
            outer = set(starts)
            return [
                inner for inner in self._passing.get(test, ()) if not outer.isdisjoint(inner.iterancestors())
            ]
        return [item for start in starts for item in _at(self._from(start, axis, test), position)]

    def _from(self, start: Element, axis: Axis, test: str) -> Sequence[Item]:
        if axis == "child":
            return self._children.get((start, test), [])
        if axis == "text":
            return _loose_texts(start)
        if axis == "tail":
            return [Text(start.tail, start, True)] if start.tail else []
        following = start.getnext()
        return [] if following is None else [following]

    def selectors(self, wanted: set[Box], ends: set[Box]) -> Iterator[Selector]:
        """Yield several selectors for each of the `ends`, and for the loose texts in it.

        `wanted` has the boxes on the way to them too.
        """
        paths: dict[Box | None, list[Selector]] = {}
        named_around: dict[Box | None, list[Selector]] = {}
        if any(isinstance(piece, Text) for piece in self.top):
            yield from ((SelectorStep("loose", "", position),) for position in range(MAX_POSITION))
        for box in (box for box in self.boxes if box in wanted):
            names = self.names[box.element]
            is_top = box.parent not in paths
            by_name: list[Selector] = [(SelectorStep("anywhere", test),) for test in names]
            if is_top and self.is_one_element:  # a row's own classes may differ from the next row's
                paths[box], by_name = [(SelectorStep("top", "*"),)], []
            else:
                paths[box] = self._paths(box, by_name, None if is_top else paths[box.parent])
            around = named_around.get(box.parent, [])
            named_around[box] = [*by_name[:1], *around][:MAX_NAMED_AROUND]
            tests = names[:1] or LISTED_TAGS.intersection([box.tag])
            inside = [(*outer, SelectorStep("below", test)) for outer in around for test in tests]
            if box in ends:
                yield from (*by_name, *inside, *paths[box])
                yield from self._to_texts(box, [*by_name[:1], *paths[box]])

    def _paths(self, box: Box, by_name: list[Selector], outer: list[Selector] | None) -> list[Selector]:
        """Return paths from the nearest element that is the only one of its name, label or icon."""
        after_mark = [(*mark, SelectorStep("next")) for mark in self._marks(box.element.getprevious())]
        unique = [selector for selector in by_name if len(self.select(selector)) == 1]
        if unique or after_mark:
            return unique[:1] + after_mark
        names = [name for name in self.names[box.element] if "normalize-space()=" not in name]
        test = names[0] if names else box.tag
        siblings = self._children[None if outer is None else box.element.getparent(), test]
        positions = [0]
        is_card = box.size > MAX_FACT_TEXTS and len(siblings) > MAX_BLOCKS
        if len(siblings) > 1 and box.element in siblings[:MAX_POSITION] and not is_card:
            positions.append(siblings.index(box.element) + 1)
        if outer is None:
            return [(SelectorStep("top", test),)]
        if 1 < len(siblings) <= MAX_POSITION and siblings[-1] is box.element and not is_card:
            positions.append(LAST)
        paths = [(*path, SelectorStep("child", test, position)) for path in outer for position in positions]
        paths = [path for path in paths if len(path) <= MAX_STEPS]
        # The broadest paths and the narrowest ones are the useful ones.
        paths = paths if len(paths) <= 2 * 2 else paths[:2] + paths[-3:]
        return paths + self._after_label(box, outer)

    def _after_label(self, box: Box, outer: list[Selector]) -> list[Selector]:
        """Return a path through a label that several groups have, if the way to its group names that."""
        previous = box.element.getprevious()
        labels = [name for name in self.names.get(previous, ()) if "normalize-space()=" in name]  # type: ignore[arg-type]
        named = [path for path in outer if path[-1].axis == "next"]
        return [
            (*path, SelectorStep("child", label), SelectorStep("next"))
            for path in named[:1]
            for label in labels
        ]

    def _marks(self, element: Element | None) -> list[Selector]:
        """Return a selector for the element if it is a label or an icon, which names what follows it."""
        if element is None or element not in self.names:
            return []
        names, box = self.names[element], self.outline.boxes[element]
        if box.size or box.tag in BLOCKS:
            names = [name for name in names if "normalize-space()=" in name]
        marks: list[Selector] = [(SelectorStep("anywhere", name),) for name in names]
        return [mark for mark in marks if len(self.select(mark)) == 1][:1]

    def _to_texts(self, box: Box, selectors: list[Selector]) -> Iterator[Selector]:
        texts = _loose_texts(box.element) if box.size > 1 else []
        for position, text in enumerate(texts[:MAX_POSITION], 1):
            if has_word(text.text):
                yield from (
                    (*start, SelectorStep("text", "", at)) for start in selectors for at in (0, position)
                )
            if has_word(text.text) and text.is_tail:
                yield from ((*mark, SelectorStep("tail")) for mark in self._marks(text.owner))


def _is_a_name(attribute: str, value: str, box: Box) -> bool:
    """A number may be another on the next page. A tooltip names an icon, or a short text that differs."""
    if not (_can_be_quoted(value) and has_letter(value)) or len(value) > MAX_LABEL_CHARS:
        return False
    if attribute in ("title", "alt") and (box.tag == "a" or box.size > 2):
        return False
    return not re.search(r"\d", value)


def _loose_texts(element: Element) -> list[Text]:
    texts = [(element.text, element, False), *((child.tail, child, True) for child in element)]
    return [Text(text, owner, is_tail) for text, owner, is_tail in texts if text and text.strip(" \t\r\n")]


def _at(items: Sequence[Item], position: int) -> Sequence[Item]:
    if position == LAST:
        return items[-1:]
    return items[position - 1 : position] if position else items
