"""Where a value stood on the samples, for a page that lacks it."""

from itertools import takewhile
from typing import Literal, NamedTuple

from wrapper.extract.reading import PageReading
from wrapper.model.edit import entries
from wrapper.model.locators import Context, InScript, is_page_wide
from wrapper.model.rules import Content, Field, Key, Records
from wrapper.model.template import TABLES, Node
from wrapper.page.items import Item, holder
from wrapper.report.panel import PanelEntry, Rule, items_of, layout_of

SHOWN_STEPS = 2  # of the path to a place
SHOWN_SAMPLES = 2


class Gap(NamedTuple):
    """A spot on this page, beside or at the start of something that the page does have."""

    side: Literal["before", "after", "inside"]
    item: Item


def _rule(entry: PanelEntry, reading: PageReading) -> Rule | None:
    """An earlier layout has rules and places of its own."""
    layout = layout_of(reading)
    if layout is reading.model or isinstance(entry.rule, Key):
        return entry.rule
    if isinstance(entry.rule, Content):
        return layout.content
    return next((other.part for other in entries(layout) if other.path == entry.path), None)


def _lineage(rule: Rule | None, reading: PageReading) -> list[Node]:
    """The rule's first place and that place's ancestors, without the root."""
    if isinstance(rule, Field):
        numbers = [locator.node for locator in rule.locators]
    else:
        numbers = []
        if isinstance(rule, Records):
            numbers = [rule.node]
        elif isinstance(rule, Content):
            numbers = rule.nodes
    return reading.match.matcher.lineage(next(filter(None, numbers), 0))[:-1]


def is_expected(entry: PanelEntry, reading: PageReading) -> bool:
    """Did every sample have it?"""
    rule = _rule(entry, reading)
    is_always_there = not any(node.optional for node in _lineage(rule, reading))
    if isinstance(rule, Field):  # a field with fallbacks may be at another optional place on each sample
        return rule.usual and (is_always_there or len(rule.locators) > 1 or entry.kind == "column")
    if isinstance(rule, Records):
        is_gone = rule.node not in reading.match.seen if rule.node else bool(rule.path)
        return rule.usual or (is_always_there and is_gone and entry.parent is None)
    return rule.usual if isinstance(rule, Key) else rule is not None and is_always_there


def is_in_every_row(entry: PanelEntry, reading: PageReading) -> bool:
    """Return whether no row of the samples lacked a column's place."""
    rule = _rule(entry, reading)
    in_row = takewhile(lambda node: not node.repeats, _lineage(rule, reading))
    return isinstance(rule, Field) and rule.usual and not any(node.optional for node in in_row)


def where_it_stood(entry: PanelEntry, reading: PageReading) -> list[str]:
    """In sentences."""
    rule = _rule(entry, reading)
    locator = rule.locators[0] if isinstance(rule, Field) and rule.locators else None
    context = locator.context if locator and locator.context else Context()
    if isinstance(rule, Field) and rule.own_rule:
        return [f"Your selector {rule.xpath} gives nothing."]
    steps = list(filter(None, map(_step, _lineage(rule, reading))))
    place = " > ".join(reversed(steps[:SHOWN_STEPS]))
    if isinstance(rule, Key):
        blocks = (reading.match.matcher.lineage(block.node) for block in layout_of(reading).pair_blocks)
        place = " or ".join(
            dict.fromkeys(next(filter(None, map(_step, nodes)), "the page") for nodes in blocks)
        )
    elif isinstance(locator, InScript):
        place = f"a script's JSON, at {'.'.join(map(str, locator.path))}"
    elif locator and is_page_wide(locator) and not place:
        place = locator.xpath
    parts = [f"in {place}"] if place else []
    if context.label:
        parts.append(f"under the label “{context.label}”")
    else:
        sides = (("after", context.before), ("before", context.after))
        parts += [f"{side} “{anchor.text}”" for side, anchor in sides if anchor]
    samples = rule.samples[:SHOWN_SAMPLES] if isinstance(rule, Field | Key) else []
    quoted = " and ".join(f"“{sample}”" for sample in samples)
    sentences = [f"It stood {', '.join(parts)}."] if parts else []
    if samples:
        sentences.append(f"The samples had {quoted}.")
    return sentences


def where_among(parent: Node, child: Node) -> str:
    earlier = filter(None, map(_step, reversed(parent.children[: parent.children.index(child)])))
    beside = f"after {before}" if (before := next(earlier, "")) else "at the start"
    return f"On the samples, {_step(child) or 'it'} stood in {_step(parent) or 'its block'}, {beside}."


def _step(node: Node) -> str:
    if node.header:
        return f"the column “{node.header}”"
    if node.tag in TABLES:
        return f"the table whose header starts with “{node.children[0].children[0].header}”"
    mark = next((mark for mark in node.marks if mark[0] in ".#"), "")
    return "" if node.tag.startswith("#") else node.tag + mark


def gap_of(entry: PanelEntry, reading: PageReading) -> Gap | None:
    rule = _rule(entry, reading)
    if isinstance(rule, Key):
        return _gap_of_key(rule, reading)
    match = reading.match
    passed = {node.id: [item] for node, item in match.passed}

    def at(node: Node) -> list[Item]:
        return match.found.at(node.id) or passed.get(node.id, [])

    lineage = _lineage(rule, reading)
    if lineage and (items := at(lineage[0])):
        return Gap("after", items[0])
    for lost, parent in zip(lineage, lineage[1:]):
        if around := at(parent):
            index = parent.children.index(lost)
            earlier = (
                Gap("after", items[-1]) for node in parent.children[:index][::-1] if (items := at(node))
            )
            later = (Gap("before", items[0]) for node in parent.children[index:] if (items := at(node)))
            beside = () if len(around) > 1 else (*earlier, *later)
            return next(iter(beside), Gap("inside", holder(around[0])))
    return None


def _gap_of_key(key: Key, reading: PageReading) -> Gap | None:
    """Behind the nearest pair that the samples had before it, or else before the first that is left."""
    keys = reading.model.keys
    found = []
    for at, other in enumerate(keys):
        pair = reading.pairs.get(other.name or other.label)
        if pair and pair.chosen:
            found.append((at > keys.index(key), pair.chosen))
    earlier = [Gap("after", item) for is_later, chosen in found if not is_later for item in items_of(chosen)]
    later = [
        Gap("before", chosen.label) for is_later, chosen in found if is_later and chosen.label is not None
    ]
    return next(iter(earlier[-1:] + later), None)
