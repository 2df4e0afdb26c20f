"""Names that a person would choose."""

import re
from collections.abc import Iterator, Sequence
from itertools import count

from wrapper.learning.class_words import MUTE_WORDS, words_in
from wrapper.learning.find_fields import Column, Table
from wrapper.learning.survey import Survey
from wrapper.model.locators import AtNode
from wrapper.model.template import ROW_HEADING, TABLES, Node
from wrapper.model.value_form import shared_kind
from wrapper.page.items import HEADINGS, TEXT
from wrapper.page.labels import MAX_LABEL_CHARS, as_key, has_letter, spelled_as_label
from wrapper.page.table_grid import Grid

MUTE_LABELS = frozenset({"a", "an", "the", "and", "of", "at", "on", "in", "to", "for", "with"})
TAG_NAMES = {"img": "image", "time": "date", "address": "address", "blockquote": "quote", "q": "quote",
             "figcaption": "caption", "caption": "caption", "cite": "source", "pre": "code", "code": "code",
             "title": "page_title"}  # fmt: skip
MAX_NAME_WORDS = 4
NEAR = 3  # ancestors whose class may still describe a value


def slug(text: str) -> str:
    return "_".join(re.findall(r"[^\W_]+", as_key(text) or text)[:MAX_NAME_WORDS]).lower()


class Namer:
    """Gives each column of one table a name that no other has."""

    def __init__(self, survey: Survey, table: Table) -> None:
        self.survey = survey
        self.table = table
        self.taken: set[str] = set()
        self.texts: dict[int, str] = {}  # names given to texts, for the links around them

    def columns(self, columns: Sequence[Column]) -> list[str]:
        names: dict[Column, str] = {}
        for column in sorted(
            columns,
            key=lambda each: (bool(each.locator.attribute), not each.node.header, self._heading_rank(each)),
        ):
            names[column] = self._claim(list(self._column_names(column)), column.node)
            if not column.locator.attribute:
                self.texts.setdefault(column.node.id, names[column])
        return [names[column] for column in columns]

    def list_name(self, node: Node) -> str:
        if (table := self.survey.parents[node.id]).tag in TABLES:
            node = self.survey.in_page(table)
            around = [name for outer in self.survey.lineage(node)[:NEAR] for name in self._marked(outer)]
            return self._claim([slug(table.label), *around, "rows"], node)
        own = [_plural(name) for name in self._marked(node)]
        around = [name for outer in self.survey.lineage(node)[1 : NEAR + 1] for name in self._marked(outer)]
        plural = [name for name in around if name.endswith("s")]
        default = "rows" if node.tag == "tr" else "items"
        return self._claim([*self._headings(node), *plural[:1], *own, *around, default], node)

    def _heading_rank(self, column: Column) -> int:
        return 0 if any(each is self.survey.heading for each in self._near(column.node)) else 1

    def _claim(self, names: Sequence[str], node: Node) -> str:
        names = [name for name in names if name]
        contexts = [name for outer in self.survey.lineage(node)[1:] for name in self._marked(outer)][:2]
        qualified = [
            f"{context}_{names[0]}"
            for context in contexts
            if names[0] not in context and context not in names[0]
        ]
        numbered = (f"{names[0]}_{number}" for number in count(2))
        options = [names[0], *(name for name in names[1:2] if name not in ("text", "number")), *qualified]
        name = next((name for name in options if name not in self.taken), None)
        name = name or next(name for name in numbered if name not in self.taken)
        self.taken.add(name)
        return name

    def _near(self, node: Node) -> list[Node]:
        """The place and its nearest ancestors, within the row."""
        lineage = self.survey.lineage(node)
        end = next(index for index, each in enumerate(lineage) if each is self.table.node)
        return lineage[: min(NEAR + 1, max(end, 1))]

    def _column_names(self, column: Column) -> Iterator[str]:
        node, attribute = column.node, column.locator.attribute
        near = self._near(node)
        if node.header and not attribute:
            yield self._header_name(column)
        if node.header and attribute == "src":
            yield f"{header_name(node.header)}_image".lstrip("_")
        if attribute == "href":
            text = next((self.texts[each.id] for each in node.walk() if each.id in self.texts), "")
            if self.table.node.repeats and text in ("", "title", "name", "text"):
                yield "url"
            yield f"{text or next(self._marked(node), 'link')}_url"
            return
        if column.label not in MUTE_LABELS:
            yield "author" if column.label.lower() == "by" else slug(column.label)
        if not attribute and self._heading_rank(column) == 0 and "title" not in self.taken:
            yield "title"
        sole = [each for each in near if each is node or self._holds_only(each, column)]
        for each in sole:
            yield from self._declared(each)
            yield from self._label_before(each)
        yield self._header_name(column)
        if attribute == "src":
            yield from (name for each in sole for name in self._marked(each) if name not in ("img", "pic"))
            yield "images" if column.many else "image"
        if attribute == "datetime":
            yield "datetime"
        if column.many:
            yield from self._headings(node)
        for each in sole:
            yield from (
                map(_plural, self._marked(each)) if column.many and each is node else self._marked(each)
            )
        if not attribute and any(each.tag in HEADINGS for each in near):
            yield "title" if self.table.node.repeats or "title" not in self.taken else "heading"
        yield TAG_NAMES.get(node.tag, "")
        yield _by_look(column.flat) if column.flat else ""
        yield from self._headings(node) if not self.table.node.repeats else ()
        yield from (name for each in near for name in self._marked(each))
        values = column.flat
        if not any(map(has_letter, values)):
            yield "number"
        elif column.many and node.tag in ("p", "li"):
            yield "paragraphs" if node.tag == "p" else "items"
        elif node.tag == "a" and self.table.node.repeats:
            yield "title"
        yield "description" if sum(map(len, values)) > 2 * MAX_LABEL_CHARS * len(values) else "text"

    def _holds_only(self, outer: Node, column: Column) -> bool:
        inside = {each.id for each in outer.walk()}
        kind = bool(column.locator.attribute)
        return not any(
            other.node.id in inside
            and other.node is not column.node
            and bool(other.locator.attribute) == kind
            for other in self.table.columns
        )

    def _declared(self, node: Node) -> Iterator[str]:
        for mark in node.marks:
            name, _, value = mark.partition("=")
            if name in ("itemprop", "property") or (name == "name" and node.tag == "meta"):
                yield "_".join(words_in(value.removeprefix("og:").removeprefix("v:")))

    def _marked(self, node: Node) -> Iterator[str]:
        """Names from itemprop, classes and ids, less those that a build tool or a style sheet made up."""
        yield from self._declared(node)
        names = []
        styled = any(mark.startswith(".sc-") for mark in node.marks)  # its other bare class is a hash too
        for mark in node.marks if node.tag not in ("body", "html") else ():
            name = mark.partition("=")[2] if "=" in mark else mark[1:]
            if mark.startswith(("role=", "name=")) or re.search(r"\d[a-zA-Z]|^(?:css|sc|jsx)-|[:\[]", name):
                continue
            words = words_in(name.rpartition("__")[2] or name)
            if name.isalpha() and (styled or (len(words) > 1 and len(name) < 3.5 * len(words))):
                continue
            words = [
                word for word in words if word not in MUTE_WORDS and word not in self.survey.class_prefixes
            ]
            if words and all(len(word) > 2 and re.search("[aeiouy]|[^a-z]", word) for word in words[-1:]):
                names.append("_".join([word for word in words if len(word) > 2][-2:]))
        yield from sorted(dict.fromkeys(names), key=lambda name: name.count("_"))

    def _label_before(self, node: Node) -> Iterator[str]:
        if node.after:
            yield slug(node.after)
        siblings = self.survey.parents[node.id].children
        index = next(index for index, each in enumerate(siblings) if each is node)
        before = siblings[index - 1] if index else None
        if before and before.label and not before.varies and before.tag not in ("a", "li", "button"):
            inline = TEXT in (before.tag, node.tag) or (len(siblings) == 2 and before.tag not in HEADINGS)
            if (
                inline
                and before.label.lower() not in MUTE_LABELS
                and before.label.count(" ") < MAX_NAME_WORDS
            ):
                yield "author" if before.label.lower() == "by" else slug(before.label)

    def _headings(self, node: Node) -> Iterator[str]:
        """The constant heading that a block stands under."""
        for each in self.survey.lineage(node)[: NEAR + 1]:
            if each.after:
                yield slug(each.after)
            if each.id not in self.survey.parents or each is self.table.node:
                return
            siblings = self.survey.parents[each.id].children
            index = next(index for index, other in enumerate(siblings) if other is each)
            for before in reversed(siblings[max(0, index - 2) : index]):
                if (
                    before.tag in HEADINGS | {"caption", "header", "legend"}
                    and before.label
                    and not before.varies
                ):
                    texts = next(filter(None, self.survey.texts(before)), [""])
                    if len(texts[0]) <= MAX_LABEL_CHARS and (
                        before.tag != "header" or texts[0] == before.label
                    ):
                        yield slug(before.label)
                    return
                if self.survey.mass[before.id]:
                    return

    def _header_name(self, column: Column) -> str:
        """A cell's whole text is named by its header; its link and its parts by what they are, after that."""
        if column.node.header == ROW_HEADING:
            return "heading"
        if column.node.header and isinstance(column.locator, AtNode):
            return header_name(column.node.header)
        cell = next((each for each in self._near(column.node) if each.tag in ("td", "th")), None)
        element = self.survey.element(cell) if cell and self.table.node.repeats and not cell.header else None
        table = None if element is None else next(element.iterancestors("table"), None)
        if element is None or table is None or not (grid := Grid(table)).has_marked_header:
            return ""
        return header_name(grid.header_of(element))


def header_name(header: str) -> str:
    """All the words of a header path, and the signs that tell "FG%" from "FG".

    >>> header_name("2024 / Q1"), header_name("FG %"), header_name("#2")
    ('2024_q1', 'fg%', '')
    """
    text = re.sub(r"(?:^| )#\d+$", "", spelled_as_label(header) or header)
    return re.sub(r"_(?=%)", "", "_".join(re.findall(r"[^\W_]+|%", text))).lower()


def _by_look(values: Sequence[str]) -> str:
    if kind := shared_kind(values[:20]):
        return kind
    units = {
        found[1] if (found := re.fullmatch(r"[\d.,]+ ?([^\W\d]{3,}).{0,12}", v)) else "" for v in values[:20]
    }
    return (
        slug(max(units, key=lambda unit: (len(unit), unit)))
        if len({unit.rstrip("s") for unit in units}) == 1
        else ""
    )


def _plural(name: str) -> str:
    if not name.isascii() or name.endswith("s"):
        return name
    return f"{name[:-1]}ies" if re.search("[^aeiou]y$", name) else f"{name}s"
