"""An XPath for each rule, kept only if it gives the wrapper's own values on every sample."""

from collections.abc import Collection, Iterator, Sequence
from itertools import chain, islice

from lxml import etree
from msgspec.structs import replace

from wrapper.applying.extractor import Extractor
from wrapper.extract.locate import first_found, locate
from wrapper.learning.xpath.nearby import paths_nearby, quoted, script_rules, starts
from wrapper.learning.xpath.trial import MAX_TRIED, Check, Exported, first_right
from wrapper.match.exact_walk import Scope
from wrapper.match.features import is_class, is_id
from wrapper.match.match_tables import TableRow, columns_of, header_set
from wrapper.model.exported import exported
from wrapper.model.locators import (
    BySelector,
    Context,
    InColumn,
    InScript,
    Locator,
    UnderLabel,
    is_page_wide,
    pick_of,
)
from wrapper.model.rules import Field, Model, Records
from wrapper.model.template import Node
from wrapper.page.items import GROUP, STYLING, Item, Run, Text, holder, pieces
from wrapper.page.parse import Document
from wrapper.page.paths import PLAIN_NAME
from wrapper.page.trees import Element, compiled
from wrapper.page.visible_text import LAZY_SOURCES, clean, first_text
from wrapper.structure.label_search import pair_in
from wrapper.structure.pairs import Pair
from wrapper.template.samples import Sample

MAX_SEARCHED_KEYS = 200  # get an XPath; each takes a pass over every sample
MAX_TRIED_LISTS = 40  # XPaths for the rows of one list
MAX_CHECKED_ROWS = 25  # of a page


def add_xpaths(
    model: Model, samples: Sequence[Sample], only: Collection[Field | Records] | None = None
) -> None:
    """They are tried on lxml's tree, since that is what Scrapy and most other tools use."""
    extractor = Extractor(model)
    matches = [extractor.match(sample.document) for sample in samples]
    roots = [match.document.parsed_by("lxml").root for match in matches]
    scopes = [(root, match.document, match.found) for root, match in zip(roots, matches)]
    _XPathWriter(model.template, only).fill(model.fields, model.records, scopes, model.template)
    if only is not None:
        return
    pages = [extractor.pairs.first_pairs(match) for match in matches]
    for key in model.keys[:MAX_SEARCHED_KEYS]:
        on_pages = [page.get(key.label) for page in pages]
        pairs = [found[0] for found in on_pages if found]
        checks = [
            Check(root, page, found[1] if found else []) for (root, page, _), found in zip(scopes, on_pages)
        ]
        if pair := next((pair for pair in pairs if pair.items), None):
            nearby = paths_nearby(Run(GROUP, pair.items), None, [key.label], "")
            key.xpath, regex = first_right(chain(_pair_paths(pair), nearby), checks, "", many=True)
            key.xpath_regex = regex or None


def _pair_paths(pair: Pair) -> Iterator[str]:
    if not isinstance(pair.label, Element):
        return
    label = starts(" ".join(first_text(pair.label).split()))
    start = f"//{pair.label.tag!s}{label}/following-sibling::"
    tags = [str(item.tag) for item in pair.items if isinstance(item, Element) and first_text(item)]
    for tag in tags[:1]:
        yield from (f"{start}{tag}{rest}" for rest in ("[1]", "", "[1]//a", "[1]//li", "[1]/text()"))
        yield f"{start}{tag}[preceding-sibling::{pair.label.tag!s}[1]{label}]"
    yield f"{start}text()[normalize-space()][1]"


class _XPathWriter:
    def __init__(self, template: Node, only: Collection[Field | Records] | None) -> None:
        self.only = only
        self.parents = template.parents()
        self.nodes = {node.id: node for node in template.walk()}

    def fill(
        self,
        fields: list[Field],
        lists: list[Records],
        scopes: Sequence[tuple[Element, Document, Scope]],
        top: Node,
    ) -> None:
        for field in fields:
            is_asked_for = self.only is None or field in self.only
            if not (field.locators and is_asked_for):
                continue
            field.xpath, regex = self._exported(field, scopes, top)
            field.xpath_regex = regex if field.xpath and regex != field.locators[0].pattern else None
        for records in (records for records in lists if records.node):
            pages = [scope.rows.get(records.node, []) for _, _, scope in scopes]
            first = next((row.items[records.node][0] for rows in pages for row in rows), None)
            if not isinstance(first, Element | TableRow):
                continue
            for path in islice(self._paths(self.nodes[records.node], first, top), MAX_TRIED_LISTS):
                selected = [_selects(path, context) for context, _, _ in scopes]
                if all(
                    _are_the_rows(elements, rows, records.node) for elements, rows in zip(selected, pages)
                ):
                    if self.only is None or records in self.only:
                        records.xpath = path
                    inner = [
                        (element, document, row)
                        for (_, document, _), elements, rows in zip(scopes, selected, pages)
                        for element, row in zip(elements, rows[:MAX_CHECKED_ROWS])
                    ]
                    self.fill(records.columns, records.nested, inner, self.nodes[records.node])
                    break

    def _exported(
        self, field: Field, scopes: Sequence[tuple[Element, Document, Scope]], top: Node
    ) -> Exported:
        checks = [Check(e, d, [text for text, _ in first_found(field, scope, d)]) for e, d, scope in scopes]
        if not any(check.wanted for check in checks):
            return Exported()
        old = Exported(field.xpath, exported(replace(field, regex=""))["regex"] or "")
        if old.xpath and len(field.locators) > 1:  # a fix added a locator, and its pages are not all samples
            paths = (
                f"{old.xpath} | {path}"
                for locator in field.locators
                for path in self._to(locator, scopes, top)
            )
            new = first_right(chain([old.xpath], paths), checks, old.regex, field.many)
            return new if new.regex == old.regex else Exported()
        first = field.locators[0]
        if isinstance(first, InScript):
            rules = (first_right([path], checks, regex, field.many) for path, regex in script_rules(first))
            return next((rule for rule in rules if rule.xpath), Exported())
        whole = first_right(self._to(first, scopes, top), checks, first.pattern, field.many)
        if whole.xpath or len(field.locators) == 1:
            return whole
        parts = []
        for locator in field.locators:  # each must be right where it gives values
            of_locator = [
                Check(e, d, [text for text, _ in locate(locator, scope, d)]) for e, d, scope in scopes
            ]
            of_locator = [
                check._replace(wanted=check.wanted[: None if field.many else 1])
                for check in of_locator
                if check.wanted
            ]
            parts += (
                [first_right(self._to(locator, scopes, top), of_locator, locator.pattern, field.many)]
                if of_locator
                else []
            )
        paths = (
            " | ".join(dict.fromkeys(part.xpath for part in parts[:n])) for n in range(2, len(parts) + 1)
        )
        return first_right(chain((part.xpath for part in parts), paths), checks, first.pattern, field.many)

    def _to(
        self, locator: Locator, scopes: Sequence[tuple[Element, Document, Scope]], top: Node
    ) -> Iterator[str]:
        """XPaths that may lead to what a locator finds: by the template's places, then by the page."""
        items = [item for _, _, scope in scopes for item in scope.at(locator.node)]
        if items and not isinstance(locator, InScript):
            yield from islice(self._locator_paths(locator, items, top, scopes), MAX_TRIED // 2)
        context = locator.context or Context()
        labels = {context.label, getattr(locator, "label", ""), context.before.text if context.before else ""}
        found = (
            (item, scope) for _, document, scope in scopes for _, item in locate(locator, scope, document)
        )
        for item, scope in islice(found, 1):
            row = next(iter(scope.at(top.id)), None) if top.id else None
            row = holder(row.items[0]).getparent() if isinstance(row, TableRow) else row
            if item is not None and (not top.id or isinstance(row, Element)):
                yield from paths_nearby(
                    item, row if isinstance(row, Element) else None, labels - {""}, locator.attribute
                )

    def _locator_paths(
        self,
        locator: Locator,
        items: Sequence[Item],
        top: Node,
        scopes: Sequence[tuple[Element, Document, Scope]],
    ) -> Iterator[str]:
        if isinstance(locator, UnderLabel):
            blocks = ((item, document) for _, document, scope in scopes for item in scope.at(locator.node))
            pairs = filter(None, (pair_in(item, locator.label, document) for item, document in blocks))
            yield from (path for pair in pairs for path in _pair_paths(pair))
            return
        if is_page_wide(locator):
            yield f"{locator.xpath}/@{locator.attribute}" if locator.attribute else locator.xpath
            return
        item, names = items[0], [locator.attribute]
        if locator.attribute == "src":
            names = ["src", *LAZY_SOURCES]
        for path in self._paths(self.nodes[locator.node], item, top):
            if isinstance(locator, BySelector):
                path += locator.xpath.removeprefix(".")
            elif isinstance(locator, InColumn):
                path += f"[parent::tr{starts(locator.row)}]"
            if (pick := pick_of(locator)) is not None:
                path = f"({path})[{pick + 1 if pick >= 0 else f'last() - {-pick - 1}'}]"
            yield from (f"{path}/@{name}" if name else path for name in names)

    def _table_rows(self, table: Node, cell: Element) -> list[str]:
        header = next(
            (starts(column.header) for column in columns_of(table) if header_set([column.header])), ""
        )
        tables = [
            f"//{step}" for step in _steps(replace(table, tag="table", keyed=False), cell) if table.marks
        ]
        return [
            f"{start}//tr[td]{rest}"
            for start in (*tables, f"//table[.//tr/*{header}]")
            for rest in ("", "[position() > 1]")
        ]

    def _paths(self, node: Node, item: Item, top: Node) -> Iterator[str]:
        """The shortest first: from the place itself, then from each ancestor that has a name or a label."""
        if node is top:
            yield "."
            return
        if isinstance(item, TableRow):
            yield from self._table_rows(self.parents[node.id], holder(item.items[0]))
            return
        start = ".//" if top.id else "//"
        first = next(pieces(item))
        element: Element | None = first.owner if isinstance(first, Text) else first
        tails = [""]
        if isinstance(first, Text):
            position = sum(bool(text and text.strip()) for text in _texts_before(first)) + 1
            element = first.owner.getparent() if first.is_tail else first.owner
            tails = [f"/text()[normalize-space()][{position}]", "/text()[normalize-space()]"]
            if node.after:
                tails.insert(0, f"/*{starts(node.after)}/following-sibling::text()[normalize-space()][1]")
            node = self.parents[node.id]
        while node is not top and element is not None:
            if node.header:
                cell = f"/*[{len(list(element.itersiblings(preceding=True))) + 1}]"
                rows = ["."] if top.id else self._table_rows(self.parents[self.parents[node.id].id], element)
                if element.tag in ("td", "th"):
                    yield from (f"{row}{cell}{tail}" for row in rows for tail in tails)
                    return
            elif node.tag == element.tag:
                steps = _steps(node, element)
                is_a_landmark = any((node.marks, node.label, node.after, node.tag in ("h1", "title")))
                if is_a_landmark or top.id:
                    yield from (f"{start}{step}{tail}" for step in steps[:2] for tail in tails)
                tails = [f"/{step}{tail}" for tail in tails for step in steps][:4]
                node = self.parents[node.id]
            elif element.tag == "tbody" or element.tag in STYLING:
                deeper = [tail if tail.startswith("//") else f"/{tail}" for tail in filter(None, tails)]
                tails = deeper or tails
            elif node.tag[0] == "#":
                node = self.parents[node.id]
                continue
            else:
                tails = [f"/{element.tag!s}{tail}" for tail in tails]
            element = element.getparent()
        yield from (f".{tail}" if top.id else f"/html{tail}" for tail in tails)


def _selects(path: str, context: Element) -> list[Element]:
    try:
        return list(compiled(path)(context))
    except (etree.XPathError, ValueError):
        return []


def _are_the_rows(selected: Sequence[Element], rows: Sequence[Scope], node: int) -> bool:
    """By their first texts, since the two may lie in the trees of different parsers."""
    wanted = [clean(first_text(row.items[node][0])) for row in rows]
    return [clean(first_text(element)) for element in selected] == wanted


def _texts_before(text: Text) -> list[str | None]:
    parent = text.owner.getparent()
    if not text.is_tail or parent is None:
        return []
    return [parent.text, *(sibling.tail for sibling in text.owner.itersiblings(preceding=True))]


def _steps(node: Node, element: Element) -> list[str]:
    tag = node.tag if PLAIN_NAME.fullmatch(node.tag) else "*"
    if node.after:
        nearest = f"[preceding-sibling::*[not(self::{tag})][1]{starts(node.after)}]"
        return [f"*{starts(node.after)}/following-sibling::{tag}{nearest if node.repeats else '[1]'}"]
    if node.keyed:
        return [tag + starts(node.label)]
    marks = [] if node.marks_optional else [mark for mark in node.marks if "*" not in mark]
    for mark in sorted(marks, key=lambda mark: (mark[0] == ".", mark[0] == "#", -len(mark)))[:1]:
        if is_id(mark):
            name, value = "id", mark[1:]
        elif is_class(mark):
            name, value = "class", mark[1:]
        else:
            name, _, value = mark.partition("=")
        exact = f"{tag}[@{name}={quoted(value)}]"
        within = f"{tag}[contains(concat(' ', normalize-space(@class), ' '), {quoted(f' {value} ')})]"
        if name != "class":
            return [exact]
        return [exact, within] if element.get("class") == value else [within]
    position = len(list(element.itersiblings(node.tag, preceding=True))) + 1
    return [tag, f"{tag}[{position}]", f"{tag}[td]"][: 3 if node.repeats and tag == "tr" else 2]
