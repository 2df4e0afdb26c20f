"""Which places hold data worth returning, as fields and as records."""

import re
from collections.abc import Sequence
from dataclasses import replace
from functools import partial
from itertools import chain
from statistics import fmean

from wrapper.extract.locate import locate
from wrapper.learning.rules.columns import Column, Table, without_copies
from wrapper.learning.rules.find_text_parts import find_parts
from wrapper.learning.rules.widen_lists import as_main_list
from wrapper.learning.template.siblings import PHRASE_TAGS
from wrapper.learning.template.survey import Survey
from wrapper.match.match_tables import ANY_HEADER
from wrapper.model.locators import AtNode, BySelector, Locator, is_plain
from wrapper.model.template import ROW_HEADING, Node
from wrapper.page.items import GROUP, HEADINGS, LINE, TEXT, has_word
from wrapper.page.labels import MAX_LABEL_CHARS
from wrapper.page.table_grid import PATH_SEPARATOR
from wrapper.page.trees import Element
from wrapper.page.visible_text import first_text, is_raised_cents, text_of
from wrapper.structure.rows import SURELY_MAIN
from wrapper.structure.subject import CONSTANT_LIKELY
from wrapper.values.form import shared_kind
from wrapper.values.split import is_prose

DATA_ATTRIBUTES = {"a": "href", "img": "src", "time": "datetime", "meta": "content", "data": "value"}
DESCRIPTIONS = ("title", "aria-label", "alt")  # all that a star rating or an icon says
DESCRIPTIVE_META = re.compile(r"title|description|image$|author|time|date|price|section", re.I)
CONTROLS = frozenset({"select", "textarea", "input"})
PARAGRAPH_TAGS = frozenset({"p", TEXT})
NOT_AN_ADDRESS = re.compile(r"javascript:|#|about:")
TOKEN = re.compile(r"(?=.*\d)(?=.*[A-Za-z])[\w+/=-]{24,}|[{\[]\s*[\"{].*")
MANY_ROWS = 8
MOSTLY_WHOLE = 0.6  # of a part's values; if so many are their cell's whole text, it is no further column
MIN_FILL = 0.04  # a column that fewer rows have is an intruder's, such as an advert's


class FieldFinder:
    def __init__(self, survey: Survey) -> None:
        self.survey = survey
        self.tables = [table for table in survey.tables if self._is_data_table(table)]
        self.in_tables = {item for table in self.tables for items in survey.items(table) for item in items}

    def page(self) -> Table:
        table = Table(self.survey.template)
        self._visit(self.survey.body, table)
        table.nested += filter(lambda each: each.columns, map(self._table, self.tables))
        for head in self.survey.template.children:
            for node in head.children if head.tag == "head" else ():
                if node.tag == "title" or (
                    not node.repeats and DESCRIPTIVE_META.search(" ".join(node.marks))
                ):
                    self._visit(node, table)
        return table

    def _is_data_table(self, table: Node) -> bool:
        """Its cells differ from sample to sample."""
        survey, row = self.survey, table.children[0]
        if survey.is_frame(table):
            return False
        rows = [[text_of(each) for each in items] for items in survey.items(row) if items]
        if not rows:
            return False
        return (
            any(each != rows[0] for each in rows)
            if len(rows) > 1
            else survey.lies_in_core(survey.in_page(table))
        )

    def _table(self, node: Node) -> Table:
        """A column for each header, with the cell's whole text. Its link, image and parts follow it."""
        table = Table(node.children[0])
        for column in table.node.children:
            whole = self._candidate(column, AtNode(column.id))
            if column.header == ROW_HEADING:
                table.columns += [whole] * any(len(set(values)) > 1 for values in whole.values)
                continue
            is_spacer = any(
                each.header.startswith(column.header + PATH_SEPARATOR) for each in table.node.children
            )
            is_named = not (is_spacer or re.search(r"#\d+$", column.header) or column.header == ANY_HEADER)
            table.columns += [whole] * (is_named or len(set(whole.flat)) > 1)
            cells = sum(map(len, self.survey.items(column)))
            self._add_inner_attribute(column, table, ".//a[@href]", "href")
            if not any(first_text(cell) for items in self.survey.items(column) for cell in items) and len(
                set(whole.flat)
            ) not in range(1, MANY_ROWS // 2):
                self._add_inner_attribute(column, table, ".//img", "src")
            inside = Table(table.node)
            for child in column.children:
                self._visit(child, inside)
            parts = [
                each for each in inside.columns if not each.locator.attribute and 2 * len(each.flat) > cells
            ]
            said = set(whole.flat)
            table.columns += [
                each for each in parts if fmean(text in said for text in each.flat) < MOSTLY_WHOLE
            ]
            table.nested += inside.nested
        return table

    def _add_inner_attribute(self, node: Node, table: Table, xpath: str, attribute: str) -> None:
        column = self._candidate(node, BySelector(node.id, xpath, attribute=attribute))
        count = sum(map(len, self.survey.items(node)))
        if count < 2 * len(column.flat) <= 2 * count and len(set(column.flat)) > 1:
            table.columns += [column] * (not NOT_AN_ADDRESS.match(column.flat[0]))

    def _visit(self, node: Node, table: Table) -> None:
        if node.tag == "table" and self.survey.first_item(node) in self.in_tables:
            return
        in_row = table.node.repeats
        if node.tag in CONTROLS or (
            not in_row and self.survey.is_frame(node) and not self.survey.is_in_head(node)
        ):
            return
        if node.repeats and node is not table.node:
            self._visit_list(node, table)
            return
        whole = not node.children or self._is_one_text(node) or (not in_row and self._is_taken_whole(node))
        whole = whole and (in_row or not self._holds_the_main_list(node))
        if whole:
            self._add_text(node, table)
        self._add_attributes(node, table)
        if in_row and whole and node.tag not in ("a", TEXT):  # a link may be part of its text
            self._add_inner_attribute(node, table, ".//a[@href]", "href")
        for child in node.children:
            if not whole:
                self._visit(child, table)
            elif child.tag in ("a", "img") and table.node.repeats and not (child.repeats or child.optional):
                self._add_attributes(child, table)

    def _holds_the_main_list(self, node: Node) -> bool:
        rows = (each for each in node.children if each.repeats and each.tag == GROUP)
        return any(as_main_list(self.survey, each) >= SURELY_MAIN for each in rows)

    def _visit_list(self, node: Node, outer: Table) -> None:
        table = Table(node)
        self._visit(node, table)
        table.columns = without_copies(table.columns)
        if not self._differs_by_page(table):
            return
        if not outer.node.repeats and len(table.columns) > 1:
            outer.columns += filter(partial(self._is_once_a_page, table), table.columns)
        if not table.columns:  # rows of a grid only hold the list's items
            outer.nested += table.nested
            return
        for inner in [inner for inner in table.nested if _is_linked_words(inner)]:
            table.nested.remove(inner)
            table.columns += [
                replace(column, many=True) for column in inner.columns if not column.locator.attribute
            ]
        column = table.columns[0]
        if len(table.columns) == 1 and column.locator.attribute == "href" and not outer.node.repeats:
            return  # the links of a pair's values, or of a menu
        if len(table.columns) > 1 or table.nested:
            outer.nested.append(table)
        elif column.many or outer.node.repeats or self._mostly_filled(column, node):
            outer.columns.append(replace(column, many=not _is_echoed(column, outer)))

    def _is_once_a_page(self, table: Table, column: Column) -> bool:
        """A named cell that just one row has tells of the page: the rows only happen to look alike."""
        pages = [(values, rows) for values, rows in zip(column.values, self.survey.items(table.node)) if rows]
        is_lone = 2 * len(pages) > len(column.values) and all(
            len(values) == 1 < len(rows) for values, rows in pages
        )
        return is_lone and bool(column.node.marks) and not (column.many or column.locator.attribute)

    def _mostly_filled(self, column: Column, node: Node) -> bool:
        return 4 * len(column.flat) >= sum(map(len, self.survey.items(node)))

    def _differs_by_page(self, table: Table) -> bool:
        """A menu has many items, but the same ones on every page."""
        columns = [column for each in table.walk() for column in each.columns]
        worded = [column for column in columns if not column.locator.attribute] or columns
        longest = max((len(value) for column in worded for value in column.flat[:10]), default=0)
        if len(worded) > 1 and longest > 2 * MAX_LABEL_CHARS and self.survey.lies_in_core(table.node):
            return True  # no menu has such texts
        for column in worded:
            pages = [set(values) for values in column.values if values]
            if len(pages) == 1 or len(set.union(*pages)) > 1.2 * len(set.intersection(*pages)):
                return True
        return False

    def _is_one_text(self, node: Node) -> bool:
        """A heading or a few paragraphs: a reader takes them whole."""
        if any(
            isinstance(item := self.survey.first_item(each), Element) and is_raised_cents(item)
            for each in node.children
        ):
            return True
        if node.tag in HEADINGS and not any(child.repeats and child.tag[0] == "#" for child in node.children):
            varying = [child for child in node.children if child.varies]
            named = any(child.marks and child.tag == "span" for child in varying)
            return any(child.tag == TEXT for child in varying) and not named
        inside = [
            each for child in node.children for each in (child.children if child.tag == GROUP else [child])
        ]
        lines = [
            each for each in inside if each.tag != "br" and (each.tag == "p" or any(self.survey.texts(each)))
        ]
        if node.tag in (GROUP, LINE) or not lines or any(each.keyed for each in lines):
            return False
        if self._has_one_value_in_any_markup(node, lines):
            return True
        return self._are_plain_paragraphs(lines) and self._is_running_text(node, lines)

    def _are_plain_paragraphs(self, lines: Sequence[Node]) -> bool:
        if any(
            each.tag not in PARAGRAPH_TAGS and not (each.optional and each.tag in PHRASE_TAGS)
            for each in lines
        ):
            return False
        if len(lines) > 1 and any(
            each.marks and not each.marks_optional and each.tag == "p" for each in lines
        ):
            return False
        return all(len(each.children) < 2 or self._is_one_text(each) for each in lines)

    def _is_running_text(self, node: Node, lines: Sequence[Node]) -> bool:
        """Its parts differ from page to page, and one is too long for a label."""
        flows = node.inline or any(
            each.repeats or each.optional for each in node.children if each.tag != "br"
        )
        texts = [
            text
            for each in lines
            if each.tag in PARAGRAPH_TAGS
            for texts in self.survey.texts(each)
            for text in texts
        ]
        return bool(flows and texts) and max(map(len, texts)) > MAX_LABEL_CHARS / 2 * (
            1 + all(map(str.isascii, texts))
        )

    def _is_taken_whole(self, node: Node) -> bool:
        """Is it a phrase in several elements, such as a date, or free text whose parts don't align?"""
        survey = self.survey
        texts = [text for texts in survey.texts(node) for text in texts]
        inside = [each for each in node.walk() if each is not node and any(survey.texts(each))]
        if not inside or any(each.tag in ("table", "h1") for each in inside):
            return False
        if all(each.tag in PHRASE_TAGS or each.tag == TEXT for each in inside):
            parts = [
                text
                for each in inside
                if not each.children
                for own in survey.texts(each)
                for text in own[:-1]
            ]
            if shared_kind(texts) or (parts and all(text.endswith(",") for text in parts)):
                return True
        is_free = not any(
            each.id in survey.required or (each.marks and not each.optional and not each.marks_optional)
            for each in inside
        )
        has_prose = any(
            each.tag in PARAGRAPH_TAGS and any(map(is_prose, chain(*survey.texts(each)))) for each in inside
        )
        return is_free and has_prose and node.tag not in ("ul", "ol", GROUP)

    def _has_one_value_in_any_markup(self, node: Node, lines: Sequence[Node]) -> bool:
        """Is its text plain in one row, and a link or an emphasis in the next?"""
        if not self.survey.in_list(node) or any(
            each.repeats or each.tag not in PHRASE_TAGS | {TEXT} for each in lines
        ):
            return False
        inner = sum(len(texts) for each in lines for texts in self.survey.texts(each))
        return (len(lines) > 1 or lines[0].tag == TEXT) and inner <= sum(map(len, self.survey.texts(node)))

    def _add_text(self, node: Node, table: Table) -> None:
        whole = self._candidate(node, AtNode(node.id))
        if not self._is_data(whole, table):
            return
        is_title = any(each.tag in HEADINGS or each.tag == "a" for each in self.survey.lineage(node)[:2])
        parts = find_parts(whole.flat, whole=is_title, title=node.tag == "title")
        if any(each is self.survey.heading for each in self.survey.lineage(node)):
            parts = []
        candidates = [
            self._candidate(node, AtNode(node.id, pattern=part.pattern), part.label) for part in parts
        ]
        for candidate in candidates or [whole]:
            if self._is_data(candidate, table):
                table.columns.append(candidate)

    def _add_attributes(self, node: Node, table: Table) -> None:
        item = next(
            (each for items in self.survey.items(node) for each in items if each.tag == node.tag), None
        )
        if not isinstance(item, Element) or item.get("width") in ("0", "1"):  # a counting pixel
            return
        names = [DATA_ATTRIBUTES.get(node.tag, "content")]
        worded = any(self.survey.texts(node))
        pictures = self._candidate(node, AtNode(node.id, attribute="src")).flat if node.tag == "img" else []
        is_icon = (
            2 * len(set(pictures)) <= len(pictures) or not pictures
        )  # all that it says is in its description
        if is_icon and table.node.repeats and len(pictures) > MANY_ROWS:
            names = []
        if not worded and node.tag != "a" and (is_icon or table.node.repeats):
            names += [name for name in DESCRIPTIONS if item.get(name)][:1]
        for name in names:
            if name not in ("src", "href") and item.get(name) is None:
                continue
            candidate = self._candidate(node, AtNode(node.id, attribute=name))
            values = candidate.flat
            if len(set(values)) < 2 or 2 * sum(map(bool, map(NOT_AN_ADDRESS.match, values))) > len(values):
                continue
            if name == "href":  # "Reply" and "Print" lead on; they say nothing
                text = self._candidate(node, AtNode(node.id))
                pictured = any(each.tag == "img" and each.varies for each in node.walk())
                telling = pictured or len(set(text.flat)) > 1
                linked = any(column.locator.attribute == "href" for column in table.columns)
                if not telling and (linked or not table.node.repeats):
                    continue
            if self._is_data(candidate, table):
                table.columns.append(candidate)

    def _candidate(self, node: Node, locator: Locator, label: str = "") -> Column:
        if not is_plain(locator) or node.tag == TEXT:
            values = [
                [value for value, _ in locate(locator, match.found, match.document)]
                for match in self.survey.matches
            ]
        else:
            values = self.survey.texts(node)
        return Column(node, locator, values, label)

    def _is_data(self, candidate: Column, table: Table) -> bool:
        values, node = candidate.flat, candidate.node
        if not values or node.is_key or not any(map(has_word, values[:20])):
            return False
        if all(TOKEN.fullmatch(value) for value in values) and candidate.locator.attribute not in (
            "href",
            "src",
        ):
            return False
        if table.node.repeats:
            rows = sum(map(len, self.survey.items(table.node)))
            if len(values) < MIN_FILL * rows or (len(values) == 1 and rows > 4):
                return False
            is_flag = len(values) < 0.9 * rows and not node.label and node.tag not in ("a", TEXT)
            return len(set(values)) > 1 or (is_flag and bool(node.marks))
        is_shared = len(set(values)) == 1 < len(values)
        if is_shared and node.marks and len(values) < len(self.survey.samples):
            # The other samples may have other values in the same element, at another place.
            twins = (
                each
                for each in self.survey.nodes.values()
                if (each.tag, each.marks) == (node.tag, node.marks)
            )
            is_shared = not any(
                each.varies
                and not any(a and b for a, b in zip(self.survey.texts(each), self.survey.texts(node)))
                for each in twins
            )
        return not is_shared or (
            not candidate.locator.attribute
            and node.tag != "time"
            and self.survey.likelihood(node) >= CONSTANT_LIKELY
        )


def _is_echoed(column: Column, outer: Table) -> bool:
    """One text, written out once for each width of screen."""
    pages = [values for values in column.values if values]
    is_said_again = all(len(values) > 1 and len(set(values)) == 1 for values in pages)
    return is_said_again and not outer.node.repeats and len(pages[0][0]) > MAX_LABEL_CHARS


def _is_linked_words(table: Table) -> bool:
    """Such as a row's tags, which read better as one cell than as records."""
    return not table.nested and sorted(column.locator.attribute for column in table.columns) == ["", "href"]
