"""An XPath for each rule, kept only if it gives the wrapper's own values on every sample."""

import re
from collections.abc import Iterator, Sequence
from itertools import islice

from lxml import etree

from wrapper.extraction.extractor import Extractor
from wrapper.extraction.pairs import KeyReader, Pair
from wrapper.extraction.values import cut, read_field
from wrapper.learning.samples import Sample
from wrapper.matching.exact_walk import Match, Scope
from wrapper.model.rules import Field, Model, Records, Slot, compiled
from wrapper.model.template import Node
from wrapper.page.items import STYLING, Item, Text, pieces
from wrapper.page.parse import Document, Element
from wrapper.page.visible_text import LAZY_SOURCES, clean, first_text

MAX_TRIED = 40  # XPaths for one rule
MAX_CHECKED_ROWS = 25  # of a page
PLAIN_NAME = re.compile(r"[A-Za-z][\w-]*", re.A)

Check = tuple[Element, Document, list[str]]  # from this element, an XPath must give these values


def add_xpaths(model: Model, samples: Sequence[Sample]) -> None:
    extractor = Extractor(model)
    matches = [Match(extractor.matcher, sample.document) for sample in samples]
    writer = _Writer(model.template)
    writer.fill(
        model.fields, model.records, [(m.document.root, m.document, m.found) for m in matches], model.template
    )
    pages = [{pair.key: pair for pair in reversed(list(extractor.pairs(match)))} for match in matches]
    for key in model.keys:
        pairs = [page.get(key.label) for page in pages]
        checks = [
            (m.document.root, m.document, pair.values if pair else []) for m, pair in zip(matches, pairs)
        ]
        paths = _pair_paths(next(filter(None, pairs))) if any(pairs) else iter(())
        key.xpath = _first_right(paths, checks, "", many=True)


def _first_right(paths: Iterator[str], checks: Sequence[Check], pattern: str, many: bool) -> str:
    def is_right(path: str) -> bool:
        for context, document, wanted in checks:
            texts = [_as_read(hit, document) for hit in compiled(path)(context)[: None if many else 1]]
            if [text for each in texts if (text := cut(each, pattern) if pattern else each)] != wanted:
                return False
        return True

    for path in islice(paths, MAX_TRIED):
        try:
            if is_right(path):
                return path
        except (etree.XPathError, ValueError):  # a name or a label that XPath can't spell
            continue
    return ""


def _as_read(hit: Element | str, document: Document) -> str:
    """As a spider would: the string value with its white space collapsed, and an address made absolute."""
    text = clean(hit if isinstance(hit, str) else "".join(hit.itertext()))
    is_address = getattr(hit, "attrname", None) in ("href", "src", *LAZY_SOURCES)
    return document.absolute(text) if is_address and text else text


def _quoted(text: str) -> str:
    return f'"{text}"' if "'" in text else f"'{text}'"


def _starts(label: str) -> str:
    return f"[starts-with(normalize-space(), {_quoted(label)})]"


def _pair_paths(pair: Pair) -> Iterator[str]:
    if not isinstance(pair.label, Element):
        return
    label = _starts(" ".join(first_text(pair.label).split()))
    start = f"//{pair.label.tag!s}{label}/following-sibling::"
    tags = [str(item.tag) for item in pair.items if isinstance(item, Element) and first_text(item)]
    for tag in tags[:1]:
        yield from (f"{start}{tag}{rest}" for rest in ("[1]", "", "[1]//a", "[1]//li", "[1]/text()"))
        yield f"{start}{tag}[preceding-sibling::{pair.label.tag!s}[1]{label}]"
    yield f"{start}text()[normalize-space()][1]"


class _Writer:
    def __init__(self, template: Node) -> None:
        self.parents = template.parents()
        self.nodes = {node.id: node for node in template.walk()}

    def fill(
        self,
        fields: list[Field],
        lists: list[Records],
        scopes: Sequence[tuple[Element, Document, Scope]],
        top: Node,
    ) -> None:
        for field in (field for field in fields if field.slots):
            slot = field.slots[0]
            items = [item for _, _, scope in scopes for item in scope.at(slot.node)]
            if items and not (slot.path or slot.without):
                values = [read_field(field, scope, document) or [] for _, document, scope in scopes]
                checks = [(e, d, [v] if isinstance(v, str) else v) for (e, d, _), v in zip(scopes, values)]
                field.xpath = _first_right(
                    self._slot_paths(slot, items, top), checks, slot.pattern, field.many
                )
        for records in (records for records in lists if records.node):
            pages = [
                [(row.items[records.node][0], row) for row in scope.rows.get(records.node, [])]
                for _, _, scope in scopes
            ]
            first = next((item for rows in pages for item, _ in rows), None)
            if not isinstance(first, Element):
                continue
            for path in islice(self._paths(self.nodes[records.node], first, top), MAX_TRIED):
                if all(
                    _selects(path, scope[0]) == [item for item, _ in rows]
                    for scope, rows in zip(scopes, pages)
                ):
                    records.xpath = path
                    inner = [
                        (item, scope[1], row)
                        for scope, rows in zip(scopes, pages)
                        for item, row in rows[:MAX_CHECKED_ROWS]
                        if isinstance(item, Element)
                    ]
                    self.fill(records.columns, records.nested, inner, self.nodes[records.node])
                    break

    def _slot_paths(self, slot: Slot, items: Sequence[Item], top: Node) -> Iterator[str]:
        if slot.key:
            yield from (
                path
                for pair in filter(None, map(KeyReader(slot.key).find, items))
                for path in _pair_paths(pair)
            )
            return
        item, names = items[0], [slot.attribute]
        if slot.attribute == "src" and isinstance(item, Element):
            names = [name for name in (*LAZY_SOURCES, "src") if item.get(name)]
        for path in self._paths(self.nodes[slot.node], item, top):
            path += slot.select.removeprefix(".")
            if slot.pick is not None:
                path = f"({path})[{slot.pick + 1 if slot.pick >= 0 else f'last() - {-slot.pick - 1}'}]"
            yield from (f"{path}/@{name}" if name else path for name in names)

    def _paths(self, node: Node, item: Item, top: Node) -> Iterator[str]:
        """The shortest first: from the place itself, then from each ancestor that has a name or a label."""
        if node is top:
            yield "."
            return
        start = ".//" if top.id else "//"
        first = next(pieces(item))
        element: Element | None = first.owner if isinstance(first, Text) else first
        tails = [""]
        if isinstance(first, Text):
            position = sum(bool(each and each.strip()) for each in _texts_before(first)) + 1
            element = first.owner.getparent() if first.is_tail else first.owner
            tails = [f"/text()[normalize-space()][{position}]", "/text()[normalize-space()]"]
            if node.after:
                tails.insert(0, f"/*{_starts(node.after)}/following-sibling::text()[normalize-space()][1]")
            node = self.parents[node.id]
        while node is not top and element is not None:
            if node.tag == element.tag:
                steps = _steps(node, element)
                if node.marks or node.label or node.after or node.tag in ("h1", "title") or top.id:
                    yield from (f"{start}{step}{tail}" for step in steps[:2] for tail in tails)
                tails = [f"/{step}{tail}" for tail in tails for step in steps][:4]
                node = self.parents[node.id]
            elif element.tag == "tbody" or element.tag in STYLING:
                tails = [tail if tail.startswith("//") else f"/{tail}" for tail in tails if tail] or tails
            elif node.tag[0] == "#":
                node = self.parents[node.id]
                continue
            else:
                tails = [f"/{element.tag!s}{tail}" for tail in tails]
            element = element.getparent()
        yield from (f".{tail}" if top.id else f"/html{tail}" for tail in tails)


def _selects(path: str, context: Element) -> object:
    try:
        return compiled(path)(context)
    except (etree.XPathError, ValueError):
        return None


def _texts_before(text: Text) -> list[str | None]:
    parent = text.owner.getparent()
    if not text.is_tail or parent is None:
        return []
    return [parent.text, *(each.tail for each in text.owner.itersiblings(preceding=True))]


def _steps(node: Node, element: Element) -> list[str]:
    tag = node.tag if PLAIN_NAME.fullmatch(node.tag) else "*"
    if node.after:
        nearest = f"[preceding-sibling::*[not(self::{tag})][1]{_starts(node.after)}]"
        return [f"*{_starts(node.after)}/following-sibling::{tag}{nearest if node.repeats else '[1]'}"]
    if node.keyed:
        return [tag + _starts(node.label)]
    marks = [] if node.marks_optional else [mark for mark in node.marks if "*" not in mark]
    for mark in sorted(marks, key=lambda mark: (mark[0] == ".", mark[0] == "#", -len(mark)))[:1]:
        name, _, value = (
            mark.partition("=")
            if mark[0] not in ".#"
            else ("id" if mark[0] == "#" else "class", "", mark[1:])
        )
        exact = f"{tag}[@{name}={_quoted(value)}]"
        within = f"{tag}[contains(concat(' ', normalize-space(@class), ' '), {_quoted(f' {value} ')})]"
        return [exact] if name != "class" else [exact, within] if element.get("class") == value else [within]
    position = len(list(element.itersiblings(node.tag, preceding=True))) + 1
    return [tag, f"{tag}[{position}]", f"{tag}[td]"][: 3 if node.repeats and tag == "tr" else 2]
