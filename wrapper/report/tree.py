"""The merged tree in a terminal: template dim, data highlighted."""

from collections import defaultdict
from collections.abc import Iterator, Sequence
from itertools import groupby

from rich.text import Text

from wrapper.applying.extractor import Extractor
from wrapper.extract.locate import locate, read_items
from wrapper.extract.reading import Found
from wrapper.model.edit import entries
from wrapper.model.locators import AtNode, BySelector, Locator
from wrapper.model.rules import Field, Model, Records
from wrapper.model.template import TABLES, Node
from wrapper.page.items import GROUP, TEXT, holder
from wrapper.report.safe import printable
from wrapper.report.tables import cell, line
from wrapper.template.survey import Survey

SHOWN_PAGES = 5
TREE_SHARE = 0.42  # of the width; values get the rest
MAX_UNFOLDED = 2  # constant neighbours that still get a line each
LEGEND = "= template   > data, page by page   ? optional   * repeats   [name] in the output"


class MergedTree:
    def __init__(self, model: Model, survey: Survey, width: int, unfolded: bool = False) -> None:
        self.survey = survey
        self.unfolded = unfolded
        self.left = int(width * TREE_SHARE)
        self.right = width - self.left - 3
        order = sorted(range(len(survey.samples)), key=lambda page: survey.samples[page].position)
        self.pages = order if unfolded else order[:SHOWN_PAGES]
        self.locators: dict[int, list[tuple[str, Locator]]] = defaultdict(list)
        self.lists: dict[int, str] = {}
        for entry in entries(model):
            if isinstance(entry.part, Records):
                self.lists[entry.part.node] = entry.path
            if isinstance(entry.part, Field):
                placed = [locator for locator in entry.part.locators if not isinstance(locator, BySelector)]
                for locator in placed or entry.part.locators:
                    self.locators[self._place_of(locator)].append((entry.part.name, locator))
        self.keys = self._keys_by_place(Extractor(model))
        self.varying: set[int] = set()
        for node in reversed(list(survey.template.walk())):
            if self._shows_data(node):
                self.varying.add(node.id)

    def _place_of(self, locator: Locator) -> int:
        """A selector is shown where its first value stands, and not where it starts."""
        if isinstance(locator, BySelector):
            for page in range(len(self.survey.samples)):
                for _, item in self._found(locator, page):
                    if item is not None:
                        return self.survey.nearest_node(holder(item))[1].id
        return locator.node

    def _found(self, locator: Locator, page: int) -> list[Found]:
        document = self.survey.samples[page].document
        if isinstance(locator, BySelector):
            return locate(locator, self.survey.matches[page].found, document)
        return read_items(self.survey.items(self.survey.nodes[locator.node])[page], locator, document)

    def _keys_by_place(self, extractor: Extractor) -> dict[int, str]:
        keys: dict[int, set[str]] = defaultdict(set)
        for match in self.survey.matches:
            for pair in (pair for block in extractor.pairs.blocks(match) for pair in block.pairs):
                for item in pair.items:
                    keys[self.survey.nearest_node(holder(item))[1].id].add(pair.key)
        return {node: min(names) if len(names) == 1 else "pairs" for node, names in keys.items()}

    def _shows_data(self, node: Node) -> bool:
        if node.id in self.locators or node.id in self.keys:
            return True
        if node.children:
            return any(child.id in self.varying for child in node.children)
        return len({tuple(texts) for texts in self.survey.texts(node) if texts}) > 1

    def lines(self) -> Iterator[Text]:
        for number, page in enumerate(self.pages, 1):
            yield line(Text(f"{number} ", "bold"), printable(self.survey.samples[page].name))
        if hidden := len(self.survey.samples) - len(self.pages):
            yield line(f"and {hidden} more, which --all shows")
        yield line(Text(LEGEND, "dim"))
        yield Text()
        tops = self.survey.template.children
        yield from self._siblings(
            [top for top in tops if top.tag not in TABLES or top.children[0].id in self.lists], 0
        )

    def _siblings(self, nodes: Sequence[Node], depth: int) -> Iterator[Text]:
        shown = [node for node in nodes if node.id in self.varying or self._constant_text(node)]
        for varies, members in groupby(shown, lambda node: node.id in self.varying):
            run = list(members)
            if varies:
                for node in run:
                    yield from self._branch(node, depth)
            elif len(run) > MAX_UNFOLDED and not self.unfolded:
                yield self._constant(f"({len(run)} parts)", run, depth)
            else:
                yield from (self._constant(_describe(node), [node], depth) for node in run)

    def _constant_text(self, node: Node) -> str:
        return " ".join(next(filter(None, self.survey.texts(node)), []))

    def _constant(self, name: str, nodes: Sequence[Node], depth: int) -> Text:
        text = " ".join(map(self._constant_text, nodes))
        return line(self._place(name, depth, "dim"), cell(f" = {text}", self.right + 3, "dim"))

    def _place(self, name: str, depth: int, style: str) -> Text:
        indent = " " * min(depth, self.left // 2)
        return cell(indent + name, self.left, style)

    def _branch(self, node: Node, depth: int) -> Iterator[Text]:
        name = _describe(node)
        while len(node.children) == 1 and not (
            node.repeats or node.id in self.locators or node.id in self.keys
        ):
            node = node.children[0]  # a chain of wrappers takes one line
            name = f"{name.split(' > ')[0]} > {_describe(node)}" if node.children else _describe(node)
        locators = self.locators.get(node.id, [])
        is_read_whole = not node.children or any(_reads_the_text(locator) for _, locator in locators)
        if (
            is_read_whole
            and all(locator.attribute for _, locator in locators)
            and any(self.survey.texts(node))
        ):
            locators = [(self.keys.get(node.id, ""), AtNode(node.id)), *locators]
        if title := self.lists.get(node.id) or (not is_read_whole and self.keys.get(node.id)):
            yield line(self._place(f"{name} [{title}]", depth, "cyan"))
        elif not locators:
            yield line(self._place(name, depth, "dim"))
        for title, locator in locators:
            place = f"{name} @{locator.attribute}" if locator.attribute else name
            yield from self._values(locator, [place, f" [{title}]" if title else ""], depth)
        if not is_read_whole:
            yield from self._siblings(node.children, depth + 1)

    def _values(self, locator: Locator, captions: list[str], depth: int) -> Iterator[Text]:
        for row, page in enumerate(self.pages):
            values = [text for text, _ in self._found(locator, page)]
            count = f"({len(values)}) " if len(values) > 1 else ""
            text = count + " | ".join(values) if values else "(absent)"
            if row == 0:
                start = self._place(captions[0], depth, ""), " > "
            else:
                start = self._place(captions[1] if row == 1 else "", depth, "cyan"), "   "
            number, style = f"{row + 1} ", "bold yellow" if values else "dim"
            yield line(*start, Text(number, "dim"), cell(text, self.right - len(number), style))


def _reads_the_text(locator: Locator) -> bool:
    return not (locator.attribute or isinstance(locator, BySelector))


def _describe(node: Node) -> str:
    if node.header:
        return f"column {node.header}"
    name = {TEXT: "text", GROUP: "record"}.get(node.tag, node.tag)
    mark = next((mark for mark in node.marks if mark[0] in "#." and "*" not in mark), "")
    if node.repeats:
        return f"{name}{mark}*"
    return f"{name}{mark}?" if node.optional else name + mark
