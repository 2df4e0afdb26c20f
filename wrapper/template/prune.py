"""Cutting the template down to what applying it needs, and weighing what is left."""

from collections.abc import Collection
from math import log2
from statistics import median

from msgspec.structs import replace

from wrapper.match.match_tables import SAME_TABLE, columns_of, header_set
from wrapper.model.template import TABLES, Node
from wrapper.page.items import GROUP
from wrapper.page.trees import Element
from wrapper.similarity import overlap
from wrapper.template.landmarks import Landmarks
from wrapper.template.survey import Survey

CORE_PLACES = 6  # places in the core that every page is checked for, wanted or not
MANY_PHRASES = 50  # elements in a running text; walking them would only cost time
PLAIN = 0.3  # a place with no label or class might be on any page
NEVER_WEIGHED = ("html", "body", "head", "br", "hr")  # every page has these, or may lose them unnoticed


def prune(
    survey: Survey, wanted: Collection[int], values: Collection[str] = (), prose: Collection[int] = ()
) -> Node:
    """Keep the paths to wanted places. Their siblings stay as leaves, so that none is taken for another.

    `values` are known to be data, though every sample may have them. What lies in the
    `prose` places is free text, so it says nothing about the template.
    """
    landmarks = Landmarks(survey, values)
    around_core = survey.lineage(survey.core)
    prose = prose or [node.id for node in around_core if _is_running_text(survey, node)]
    in_prose = {node.id for number in prose for node in survey.nodes[number].walk()}

    entered = {outer.id for number in wanted for outer in survey.ancestors(survey.nodes[number])}
    entered.update(_look_alike_tables(survey, entered))
    entered.update(node.id for node in around_core if node.id not in in_prose)
    core_places = _core_places(survey, prose)
    _enter_the_core(survey, core_places, entered, prose)
    in_core = {node.id for node in core_places}

    def cut(node: Node) -> Node:
        children = []
        if node.id in entered or node.tag == GROUP:
            children = [
                cut(child) for child in node.children if child.tag not in TABLES or child.id in entered
            ]
        weight = _weight(survey, node, node.id in in_core, is_leaf=not children)
        kept = replace(
            node,
            children=children,
            extent=landmarks.extent(node),
            unique=(node.id in entered or node.id in wanted) and survey.is_unique(node),
            weight=round(weight, 2),
            core=bool(weight) and node.id in in_core,
        )
        if children:
            return replace(kept, words=[])
        return replace(kept, inline=[], breaks=0, words=landmarks.words(node))

    return cut(survey.template)


def _weight(survey: Survey, node: Node, is_in_core: bool, is_leaf: bool) -> float:
    """Return what the place's presence counts for in a page's fit."""
    if not _counts_for_fit(survey, node):
        return 0.0
    weight = 1.0 if node.marks or node.label or node.after else PLAIN
    if is_in_core and node.varies and is_leaf:  # it stands for the places that are cut off
        return weight * (1 + log2(survey.count_required(node)) / 2)
    if is_in_core and not node.varies and not node.keyed:
        return weight * PLAIN
    return weight


def _counts_for_fit(survey: Survey, node: Node) -> bool:
    if node.id not in survey.required or node.tag in NEVER_WEIGHED or survey.parents[node.id].tag == "head":
        return False
    # One sample can't show which of its labelled rows every page has.
    return len(survey.samples) > 1 or not any(outer.is_labelled for outer in survey.lineage(node))


def _look_alike_tables(survey: Survey, entered: set[int]) -> list[int]:
    """Return the tables that could be taken for a wanted one if the template did not know them."""
    headers = {table.id: header_set(column.header for column in columns_of(table)) for table in survey.tables}
    wanted = [headers[number] for number in headers if number in entered]
    return [
        number for number in headers if any(overlap(headers[number], other) >= SAME_TABLE for other in wanted)
    ]


def _is_running_text(survey: Survey, node: Node) -> bool:
    sizes = [len(item) for items in survey.items(node) for item in items if isinstance(item, Element)]
    return bool(node.inline) and median(sizes or [0]) > MANY_PHRASES


def _core_places(survey: Survey, prose: Collection[int]) -> list[Node]:
    """Return the places of the core that every sample has, outside any frame and any prose."""
    prose_around_core = [node for node in survey.lineage(survey.core) if node.id in prose]
    pending = prose_around_core[:1] or list(survey.core.children)
    places = []
    while pending:
        node = pending.pop()
        if node.id not in survey.required or survey.is_frame(node):
            continue
        places.append(node)
        if node.id not in prose:
            pending += node.children
    return places


def _enter_the_core(survey: Survey, places: list[Node], entered: set[int], prose: Collection[int]) -> None:
    """Add the core's heaviest blocks to `entered`, until enough of its varying places show."""

    def can_be_entered(node: Node) -> bool:
        return node.id not in prose and any(child.id in survey.required for child in node.children)

    while True:
        shown = [node for node in places if node.varies and survey.parents[node.id].id in entered]
        leaves = [node for node in shown if node.id not in entered]
        closed = list(filter(can_be_entered, leaves))
        if len(leaves) >= CORE_PLACES or not closed:
            return
        entered.add(max(closed, key=lambda node: survey.varying_text[node.id]).id)
