"""Narrowing a slot that holds more than an example: to one item, to some of its texts, or to a part."""

import re
from collections.abc import Iterator, Sequence
from itertools import islice

from msgspec.structs import replace

from wrapper.extract.locate import row_label
from wrapper.learning.from_examples.cases import Case
from wrapper.learning.from_examples.examples import Value
from wrapper.learning.from_examples.occurrences import MAX_SEARCHED_CHARS, Occurrence
from wrapper.learning.from_examples.patterns import patterns_for
from wrapper.learning.from_examples.states import state_paths
from wrapper.model.locators import NAMED_SEPARATORS, AtNode, BySelector, InColumn, Locator
from wrapper.model.template import TABLES, Node
from wrapper.page.items import HEADINGS, TEXT
from wrapper.page.paths import PLAIN_NAME
from wrapper.page.spelling import letters, spans
from wrapper.page.trees import Element
from wrapper.page.visible_text import text_of
from wrapper.template.survey import Survey

LEVELS = 4  # places around a value, which may hold the other options or the rest of its section
MAX_SURPLUS = 20  # times the length of the examples, which may be just the start of their list
MAX_SEPARATOR_CHARS = 5


def picks(survey: Survey, case: Case, locator: Locator, value: Value) -> Iterator[Locator]:
    """Yield locators for just that one of a slot's items which has the value."""
    if not isinstance(locator, AtNode | BySelector) or locator.pick is not None:
        return
    items = case.items(locator)
    elements = [found.element for found in case.occurrences(value)] if len(items) > 1 else []
    around = {outer for element in elements for outer in (element, *element.iterancestors())}
    for index, item in enumerate(items if around else ()):
        if item in around or (item.tag == TEXT and letters(value.text) in letters(text_of(item))):
            if isinstance(locator, AtNode) and survey.nodes[locator.node].header and (row := row_label(item)):
                yield InColumn(locator.node, row, attribute=locator.attribute)
            yield replace(locator, pick=index)
            yield replace(locator, pick=index - len(items))


def within_blocks(
    survey: Survey, case: Case, found: Occurrence, value: Value, many: bool
) -> Iterator[Locator]:
    """Yield locators for some of a block's parts: those in one state, in one section, or all but a few."""
    for _, node in survey.nearest_nodes(found.element):
        blocks = [outer for outer in survey.lineage(node)[:LEVELS] if outer.id in case.scope.items]
        blocks = [block for block in blocks if block.tag not in TABLES]
        for block in blocks:
            tops = (outer for outer in found.element.iterancestors() if outer in case.scope.items[block.id])
            for top in islice(tops, 1):
                paths = [
                    *state_paths(top, found.element, many),
                    *(_in_section(top, found.element) if many else ()),
                ]
                yield from (BySelector(block.id, path, attribute=found.attribute) for path in paths)
        if found.attribute:
            continue
        for block in blocks[: 2 if many else 1]:
            if others := [child.id for child in block.children if _is_beside(case, child, value)]:
                yield AtNode(block.id, without=others)


def _is_beside(case: Case, child: Node, value: Value) -> bool:
    texts, wanted = case.read(AtNode(child.id)), letters(value.text)
    overlaps = any(letters(text) in wanted or wanted in letters(text) for text in texts)
    return bool(texts) and not overlaps and not child.repeats


def _in_section(top: Element, element: Element) -> Iterator[str]:
    """Yield a path to the paragraphs, or the list, between one heading and the next."""
    child = next(outer for outer in (element, *element.iterancestors()) if outer.getparent() is top)
    heading = next(filter(_is_heading, child.itersiblings(preceding=True)), None)
    if heading is None or heading.tag == "h1":  # a title is no heading that other pages have
        return
    if not all(PLAIN_NAME.fullmatch(str(step.tag)) for step in (child, element)):
        return
    start = " ".join(text_of(heading).split()[:1]).rstrip(":：")
    if start and "'" not in start and start.isprintable():
        kind = heading.tag if heading.tag in HEADINGS else "p[b or strong]"
        under = f"preceding-sibling::{kind!s}[1][starts-with(normalize-space(), '{start}')]"
        below = "" if child is element else f"//{element.tag!s}"
        yield f"./{child.tag!s}[{under}]{below}"


def _is_heading(element: Element) -> bool:
    is_bold = element.tag == "p" and len(element) == 1 and element[0].tag in ("b", "strong")
    return element.tag in HEADINGS or (is_bold and text_of(element) == text_of(element[0]))


def splits(case: Case, locator: Locator, values: Sequence[Value]) -> Iterator[Locator]:
    """Yield locators that split one text into a list."""
    if sum(map(len, case.read(locator))) > MAX_SEARCHED_CHARS + MAX_SURPLUS * sum(
        len(value.text) for value in values
    ):
        return
    yield from (replace(locator, split=separators) for separators in NAMED_SEPARATORS)
    for text in case.read(locator)[:3] if len(values) > 1 else ():
        if len(text) < MAX_SEARCHED_CHARS:
            gaps = [
                text[end:start]
                for _, end in spans(text, values[0].text)
                for start, _ in spans(text, values[1].text)
            ]
            for gap in (gap for gap in gaps if 0 < len(gap) <= MAX_SEPARATOR_CHARS):
                yield replace(locator, split=re.escape(gap).replace("\\ ", " "))


def parts(
    case: Case, locator: Locator, values: Sequence[Value], cases: Sequence[Case]
) -> Iterator[tuple[Locator, float]]:
    """Yield locators that cut the values out of the text."""
    whole = replace(locator, split="")
    others = [text for other in cases if other is not case for text in other.read(whole)[:1]]
    for text in case.read(whole)[:3]:
        found = spans(text, values[0].text) if len(text) < MAX_SEARCHED_CHARS + len(values[0].text) else []
        for start, end in found[:2]:
            if locator.split:
                end = max((last for _, last in spans(text, values[-1].text)), default=end)
            if end - start < len(text):
                for pattern, cost in patterns_for(text, start, end, others):
                    yield replace(locator, pattern=pattern), cost
                    if (
                        isinstance(locator, AtNode) and locator.pick is not None
                    ):  # the pattern may pick it out
                        yield replace(locator, pattern=pattern, pick=None), cost
