"""Names that a person would choose.

The sources, best first: what the page says that a value is (its header or label, an itemprop, the JSON-LD
property with the same value, the heading over it); what the value is, by the model of meaning or by its
form; and then class names, as far as they are real words.
"""

import re
from collections import Counter
from collections.abc import Iterator, Sequence
from functools import cached_property
from itertools import count, islice, product

from wrapper.learning.rules.columns import Column, Table
from wrapper.learning.rules.name_by_meaning import Names, name_of, names_in_row
from wrapper.learning.rules.spell_names import BY, header_name, plural_of, schema_name, slug, unit_name
from wrapper.learning.template.survey import Survey
from wrapper.match.features import is_generated
from wrapper.model.locators import AtNode
from wrapper.model.template import ROW_HEADING, TABLES, Node
from wrapper.page.class_words import telling_words, words_in
from wrapper.page.items import HEADINGS, Item, holder
from wrapper.page.labels import MAX_LABEL_CHARS, has_letter
from wrapper.page.plain_words import QUALIFIERS, SPELLED_OUT, is_data_word
from wrapper.page.spelling import letters
from wrapper.page.table_grid import Grid
from wrapper.page.trees import Element
from wrapper.page.visible_text import is_struck
from wrapper.structure.outline import Outline
from wrapper.values.form import shared_kind

TAG_NAMES = {"time": "date", "address": "address", "blockquote": "quote", "q": "quote", "cite": "source",
             "figcaption": "caption", "caption": "caption", "pre": "code", "code": "code"}  # fmt: skip
FORMS = {
    "date": r"(?i)(?:\d+|an?) ?(?:second|min|hour|day|week|month|year)\w* ago"
    r"|\d+ ?(?:分钟|小时|天|時間|日|分)前",
    "rating": r"(?i)\d(?:[.,]\d\d?)? ?(?:/ ?(?:5|10)|out of (?:5|10)\b.*|stars?)",
    "discount": r"\(?[-−–]\s?\d{1,2}\s?%\)?",
    "area": r"[\d.,]+ ?(?:m²|m2|㎡|平米|平方米|坪|sq\.? ?ft)",
    "site": r"\(?(?:[\w-]+\.)+[a-z]{2,6}\)?",
    "phone": r"\+?\(?\d{2,4}\)?[ .-]\d{3,4}[ .-]\d{4}",
    "duration": r"(?i)(?:\d+ ?(?:h|hr|hour|min|minute)s? ?){1,2}|\d+h \d+m|\d+分钟",
}
PROFILE_LINK = re.compile(r"(?i)(?:^|[/?&])(?:u|users?|authors?|people|profiles?|members?)[/?=]|/@")
PLAIN_NAMES = ("text", "number", "items", "rows", "description")
# These name data in "product-color", and style in "max-width" or "color-neutral".
ALSO_OF_STYLE = frozenset(
    {"color", "height", "order", "page", "position", "size", "style", "weight", "width"}
)
NEAR = 3  # ancestors whose class may still describe a value
JUDGED_VALUES = 20
MAX_PLACES_OF_A_NAME = 8  # a class that more places have is one of style, as "color-base" is


class Namer:
    """Gives each column of one table a name that no other has."""

    def __init__(self, survey: Survey, table: Table) -> None:
        self.survey = survey
        self.table = table
        self.in_list = table.node.repeats
        self.taken: set[str] = set()
        self.texts: dict[int, str] = {}  # names given to texts, for the links around them

    def columns(self, columns: Sequence[Column]) -> list[str]:
        """Where two columns want one name, the better source gets it."""
        title = self._title(columns)
        names = {} if title is None else {title: self._claim(["title"], title.node)}
        texts = [each for each in columns if each.locator.attribute != "href" and each is not title]
        stated = {each: list(filter(None, self._stated(each))) for each in texts}
        guessed = {each: list(filter(None, self._guessed(each))) for each in texts}
        for in_head, options in product((False, True), (stated, guessed)):
            for column in sorted(
                texts,
                key=lambda each: (
                    not each.node.header,
                    -round(self.survey.likelihood(each.node), 1) * (not self.in_list),
                ),
            ):
                if self.survey.is_in_head(column.node) != in_head or column in names:
                    continue
                if options[column] and options[column][0] not in self.taken:
                    names[column] = self._claim(options[column], column.node)
        for column in texts:
            if column not in names:
                wanted = [*stated[column], *guessed[column], self._plain_name(column)]
                names[column] = self._claim(wanted, column.node)
        self.texts = {
            each.node.id: name for each, name in reversed(names.items()) if not each.locator.attribute
        }
        links = sorted(
            (each for each in columns if each not in names), key=lambda each: self._linked(each) != "title"
        )
        names |= {each: self._claim(self._link_names(each), each.node) for each in links}
        return [names[column] for column in columns]

    def says_what(self, column: Column) -> bool:
        """Does a label, the markup or its form say what the value is? A class may be about its style."""
        return bool(any(self._stated(column)) or self._by_meaning(column.values) or self._by_form(column))

    def list_name(self, node: Node) -> str:
        heading, default = "", "rows" if node.tag == "tr" else "items"
        if (table := self.survey.parents[node.id]).tag in TABLES:
            node, heading, default = self.survey.in_page(table), slug(table.label), "rows"
        own = [plural_of(name) for name in self._classes(node) if name not in TAG_NAMES.values()]
        around = [name for outer in self.survey.lineage(node)[1:NEAR] for name in self._classes(outer)]
        declared = map(plural_of, self._declared(node))
        plural = [name for name in around if name.endswith("s")]
        name_by_meaning = "" if self.in_list else self._by_meaning(self.survey.texts(node))
        return self._claim(
            [heading, *self._headings(node), *declared, name_by_meaning, *plural[:1], *own, *around, default],
            node,
        )

    def _claim(self, wanted: Sequence[str], node: Node) -> str:
        """The first name that is free, or else one that its block's class or heading qualifies.

        A number is the last resort, since it says nothing.
        """
        names = [name for name in wanted if name]
        if cell := next(
            (header_name(each.header) for each in self.survey.ancestors(node) if each.header), ""
        ):
            names = [name if name.startswith(cell) else f"{cell}_{name}" for name in names]
        first = names[0]
        blocks = [name for outer in self.survey.lineage(node)[: 2 * NEAR] for name in self._classes(outer)]
        options = [
            first,
            *(name for name in names[1:4] if name not in PLAIN_NAMES),
            *(
                f"{block}_{first}"
                for block in (*blocks, *self._headings(node))
                if first not in block and block not in first
            ),
            *(name for name in names[1:] if name in PLAIN_NAMES and first != "price"),
        ]
        name = next((name for name in options if name not in self.taken), None)
        name = name or next(each for number in count(2) if (each := f"{first}_{number}") not in self.taken)
        self.taken.add(name)
        return name

    def _near(self, node: Node) -> list[Node]:
        """The place and its nearest ancestors, within the row."""
        lineage = self.survey.lineage(node)
        end = next(index for index, each in enumerate(lineage) if each is self.table.node)
        return lineage[: min(NEAR + 1, max(end, 1))]

    def _own(self, column: Column) -> list[Node]:
        """The place, and the ancestors that hold no other value."""
        is_attribute = bool(column.locator.attribute)
        others = {
            node.id
            for other in self.table.columns
            if other.node is not column.node and bool(other.locator.attribute) <= is_attribute
            for node in self._near(other.node)
        }
        return [each for each in self._near(column.node) if each is column.node or each.id not in others]

    def _title(self, columns: Sequence[Column]) -> Column | None:
        """The page's heading; in a row, its heading or else its longest link."""
        texts = [each for each in columns if not (each.locator.attribute or each.many or each.label)]
        if not self.in_list:
            heading = self.survey.heading
            inside = [
                each for each in texts if any(node is heading for node in self.survey.lineage(each.node))
            ]
            return max(
                inside, key=lambda each: (any(map(has_letter, each.flat)), _length(each)), default=None
            )
        rows = sum(map(len, self.survey.items(self.table.node)))
        texts = [each for each in texts if 2 * len(each.flat) > rows and not any(self._stated(each))]
        texts = [each for each in texts if not self._by_form(each) and any(map(has_letter, each.flat))]
        headed = [each for each in texts if any(node.tag in HEADINGS for node in self._near(each.node))]
        linked = [each for each in texts if any(node.tag == "a" for node in self._near(each.node))]
        linked = [each for each in linked if next(self._guessed(each), "") in ("", "title")]
        return max(headed or linked, key=_length, default=None)

    def _stated(self, column: Column) -> Iterator[str]:
        """What the page says that the value is."""
        node, attribute = column.node, column.locator.attribute
        own = self._own(column)
        if attribute == "src":
            yield from (name for each in own for name in self._declared(each))
            yield f"{header_name(node.header)}_image" if header_name(node.header) else ""
            return
        yield self._header(column) if column.node is not self.table.node else ""
        yield slug(column.label)
        yield self._label(column)
        yield from (name for each in own for name in self._declared(each))
        yield "" if self.in_list else self._linked_data_name(column)
        yield from self._headings(node) if column.many else ()

    def _guessed(self, column: Column) -> Iterator[str]:
        node, attribute, own = column.node, column.locator.attribute, self._own(column)
        classes = [name for each in own for name in self._classes(each)]
        if attribute == "src":
            yield from (name for name in classes if name in ("cover", "logo", "photo", "poster", "thumbnail"))
            yield "images" if column.many else "image"
            return
        if attribute in ("alt", "title") and node.tag == "img":  # its classes tell of the picture
            yield from filter(None, [self._by_form(column), "caption"])
            return
        yield "breadcrumbs" * (
            column.many
            and any(
                "crumb" in mark.lower()
                for each in self.survey.lineage(node)[: 2 * NEAR]
                for mark in each.marks
            )
        )
        yield self._by_meaning(column.values)
        kind = "datetime" if attribute == "datetime" else self._by_form(column)
        yield from (name for name in classes if kind and kind in name)  # "old_price" says more than "price"
        yield from filter(None, [kind, "page_title" if node.tag == "title" else ""])
        yield from map(plural_of, classes) if column.many else classes
        yield from filter(None, [TAG_NAMES.get(node.tag), unit_name(column.flat[:JUDGED_VALUES])])
        yield from () if self.in_list else self._headings(node)

    @cached_property
    def _in_first_row(self) -> Names:
        rows = self.survey.items(self.table.node)[0][:1]
        is_element = bool(rows) and isinstance(rows[0], Element)
        return names_in_row(self.survey.samples[0].document, holder(rows[0])) if is_element else {}

    def _by_meaning(self, values: Sequence[Sequence[str]]) -> str:
        names = self._in_first_row if self.in_list else self.survey.names_by_meaning
        return name_of(values[0][0], names) if values[0] else ""

    def _plain_name(self, column: Column) -> str:
        if column.locator.attribute == "src":
            return "image"
        if not any(map(has_letter, column.flat)):
            return "number"
        if column.many:
            return "text" if column.node.tag == "p" else "items"
        if any(each.tag in HEADINGS for each in self._near(column.node)):
            return "subtitle" if "title" in self.taken else "title"
        return "description" if _length(column) > 2 * MAX_LABEL_CHARS else "text"

    def _by_form(self, column: Column) -> str:
        values = column.flat[:JUDGED_VALUES]
        if not values:
            return ""
        if (
            self.in_list
            and all(map(_counts_up, filter(None, column.values)))
            and len(values) > len(column.values)
        ):
            return "rank"
        links = [
            holder(item).get("href", "") for items in self.survey.items(column.node) for item in items[:3]
        ]
        if self.in_list and links and all(map(PROFILE_LINK.search, links)) and not column.locator.attribute:
            return "author"
        forms = (
            name for name, pattern in FORMS.items() if all(re.fullmatch(pattern, each) for each in values)
        )
        kind = shared_kind(values) or next(forms, "")
        element = self.survey.element(column.node)
        return (
            "old_price"
            if kind == "price"
            and element is not None
            and any(map(is_struck, (element, *islice(element.iterancestors(), 2))))
            else kind
        )

    def _linked(self, column: Column) -> str:
        """The name of the text that a link lies on."""
        inside = (*column.node.walk(), *self._near(column.node)[1:2])
        return next((self.texts[each.id] for each in inside if each.id in self.texts), "")

    def _link_names(self, column: Column) -> list[str]:
        text = self._linked(column)
        is_main = self.in_list and text in ("", "title", "name", "text")
        pictured = any(each.tag == "img" for each in column.node.walk())
        return ["url"] * is_main + [
            f"{text or next(self._classes(column.node), 'image' if pictured else 'link')}_url"
        ]

    def _declared(self, node: Node) -> Iterator[str]:
        for mark in node.marks:
            name, _, value = mark.partition("=")
            if name in ("itemprop", "property") or (name == "name" and node.tag == "meta"):
                yield schema_name(value)
            elif name == "title":
                yield slug(value)

    def _linked_data_name(self, column: Column) -> str:
        """The JSON-LD property that has the same value on every sample."""
        pages = [(values, known) for values, known in zip(column.values, self.survey.linked_data) if values]
        names = [known.get(letters(values[0]), set()) for values, known in pages]
        is_telling = any(len(letters(values[0])) > 2 for values, _ in pages) or len(set(column.flat)) > 2
        shared = set.intersection(*names) if names and is_telling else set()
        return schema_name(min(shared, key=lambda name: (len(name), name))) if shared else ""

    def _classes(self, node: Node) -> Iterator[str]:
        """The real words of its classes and id, the more particular name first."""
        names = []
        for mark in node.marks if node.tag not in ("body", "html") else ():
            if mark.startswith(("role=", "name=", "itemprop=", "property=", "title=")) or re.search(
                r"[:\[]", mark
            ):
                continue
            if self.survey.places_marked[mark] > MAX_PLACES_OF_A_NAME:
                continue
            own = mark.partition("=")[2] or mark[1:]
            parts = [part for part in own.split("__") if not is_generated(f".{part}") or "-" in part]
            words = [SPELLED_OUT.get(word, word) for word in telling_words(parts[-1] if parts else "")]
            if not all(map(is_data_word, words_in(own))):
                words = [word for word in words if word not in ALSO_OF_STYLE]
            words = [word for word in words if self._is_word(word) or word in QUALIFIERS]
            if data := [at for at, word in enumerate(words) if is_data_word(word)] or [
                at for at, word in enumerate(words) if word not in QUALIFIERS
            ]:
                names.append("_".join(dict.fromkeys(words[max(0, data[-1] - 1) : data[-1] + 1])))
        yield from sorted(dict.fromkeys(names), key=lambda name: name.count("_"))

    def _is_word(self, word: str) -> bool:
        """Most class names are jargon. One that the page also shows to its readers is not."""
        return is_data_word(word) or (len(word) > 3 and word in self.survey.words_shown)

    def _label(self, column: Column) -> str:
        """The label that most of its values stand under, or the "by" before them."""
        found = [
            (sample, item)
            for sample, items in zip(self.survey.samples, self.survey.items(column.node))
            for item in items[:JUDGED_VALUES]
        ]
        labels = Counter(
            sample.label_of(item) or _byline_word(sample.outline, item) for sample, item in found
        )
        label, seen = labels.most_common(1)[0] if labels else ("", 0)
        return slug(label) if 2 * seen > len(found) and not column.locator.pattern else ""

    def _headings(self, node: Node) -> Iterator[str]:
        """The constant heading that a block stands under."""
        for each in self.survey.lineage(node)[: NEAR + 1]:
            if each.id not in self.survey.parents or each is self.table.node:
                return
            siblings = self.survey.parents[each.id].children
            index = siblings.index(each)
            for before in reversed(siblings[max(0, index - 2) : index]):
                if before.tag in HEADINGS | {"caption", "header", "legend"}:
                    yield from filter(
                        None,
                        [slug(text) for text in self.survey.texts(before)[0][:1]]
                        * self.survey.is_constant(before),
                    )
                    return
                if self.survey.varying_text[before.id]:
                    return

    def _header(self, column: Column) -> str:
        """The header over a cell's whole text."""
        if column.node.header == ROW_HEADING:
            return "heading"
        if column.node.header and isinstance(column.locator, AtNode):
            return header_name(column.node.header)
        cell = next((each for each in self._own(column) if each.tag in ("td", "th")), None)
        element = self.survey.element(cell) if cell and self.in_list and not cell.header else None
        table = None if element is None else next(element.iterancestors("table"), None)
        if element is None or table is None or not (grid := Grid(table)).has_marked_header:
            return ""
        return header_name(grid.header_of(element))


def _byline_word(outline: Outline, item: Item) -> str:
    before = outline.stretches[at - 1].text if (at := outline.start_of(item)) > 0 else ""
    return before if before.lower() in BY else ""


def _length(column: Column) -> float:
    return sum(map(len, column.flat)) / (len(column.flat) or 1)


def _counts_up(values: Sequence[str]) -> bool:
    numbers = [re.fullmatch(r"\W*(\d{1,6})\W*", value) for value in values]
    return all(numbers) and len({int(each[1]) - at for at, each in enumerate(numbers) if each}) == 1
