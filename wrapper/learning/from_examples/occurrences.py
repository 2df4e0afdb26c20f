"""Where on its page an example's value stands."""

from collections.abc import Iterator
from functools import cached_property
from itertools import islice, product
from typing import Any, NamedTuple

from lxml import etree
from rapidfuzz import fuzz, process

from wrapper.errors import LearnError
from wrapper.learning.from_examples.examples import Example, FoundAt, Value
from wrapper.page.items import holder, pieces
from wrapper.page.parse import Document
from wrapper.page.script_json import leaves, opened
from wrapper.page.spelling import letters, plain, spans
from wrapper.page.trees import Element, compiled
from wrapper.page.visible_text import (
    BACKGROUND,
    LAZY_SOURCES,
    NOT_READ,
    attribute_of,
    clean,
    is_hidden,
    is_struck,
    shown_texts,
    text_of,
)
from wrapper.template.samples import Sample

NOT_DATA = frozenset({"style", "width", "height", "target", "rel", "type", "srcset"})
MAX_SEARCHED_CHARS = 3000  # around a value; no pattern would find it again in a longer text
NEAREST_CHARS = 100


class Occurrence(NamedTuple):
    element: Element  # the innermost that holds the whole value
    attribute: str = ""
    whole: bool = False
    inside: tuple[str | int, ...] = ()  # its path, if the attribute holds JSON


class ExampleSearch:
    """One labelled page."""

    def __init__(self, sample: Sample) -> None:
        self.sample = sample
        self.document = sample.document
        self._texts = self.document.texts
        self._found: dict[Value, list[Occurrence]] = {}

    def text(self, element: Element) -> str:
        if element not in self._texts:
            self._texts[element] = text_of(element)
        return self._texts[element]

    @cached_property
    def _roots(self) -> list[Element]:
        """A hidden element's text is not part of its parent's, so the search starts anew there."""
        root, body = self.document.root, self.document.body
        return [
            body,
            *root.iterfind("head/title"),
            *(inner for inner in body.iterdescendants() if is_hidden(inner) or is_struck(inner)),
            *body.iter("select", "button"),
        ]

    @cached_property
    def _attributes(self) -> list[tuple[Element, str, str]]:
        found = []
        for element in self.document.root.iter():
            if element.tag in ("script", "style"):
                continue
            names = [
                str(name)
                for name in element.attrib
                if name not in NOT_DATA and not name.startswith(("on", "{"))
            ]
            if element.tag == "img" or BACKGROUND.search(element.get("style", "")):
                names = ["src", *(name for name in names if name != "src" and name not in LAZY_SOURCES)]
            for name in names:
                read = attribute_of(element, name, self.document)
                found += [(element, name, text) for text in {read, element.get(name, read)} if text]
        return found

    @cached_property
    def _attribute_values(self) -> list[tuple[Element, str, tuple[str | int, ...], str]]:
        """An attribute that holds JSON gives each of its values, with the path to it."""
        return [
            (element, name, path, text)
            for element, name, whole in self._attributes
            for path, text in leaves(opened(whole))
        ]

    @cached_property
    def _script_values(self) -> list[tuple[tuple[str | int, ...], str]]:
        return list(self.document.scripts.values())

    def in_scripts(self, value: Value) -> list[tuple[str | int, ...]]:
        wanted = letters(value.text)
        whole = [path for path, text in self._script_values if letters(text) == wanted]
        return whole or [path for path, text in self._script_values if _holds(text, value.text)]

    def occurrences(self, value: Value) -> list[Occurrence]:
        """Whole texts first, then whole attributes, then parts; each in the page's order."""
        if value.read_from:
            return _where_read(value.read_from)
        if value not in self._found:
            found = [occurrence for root in self._roots for occurrence in self._in_text(root, value.text)]
            found += [
                Occurrence(element, name, letters(text) == letters(value.text), path)
                for element, name, path, text in self._attribute_values
                if _holds(text, value.text)
            ]
            found = self._pinned(value, found) if value.at else found
            self._found[value] = sorted(
                dict.fromkeys(found),
                key=lambda occurrence: (not occurrence.whole, bool(occurrence.attribute)),
            )
        return self._found[value]

    def _in_text(self, root: Element, value: str) -> Iterator[Occurrence]:
        needle = letters(value)

        def may_hold(element: Element) -> bool:
            text = self.text(element)
            return needle in letters(text) or plain(value) in plain(text)

        pending = [root] * may_hold(root)
        while pending:
            element = pending.pop()
            shown = [child for child in element if child.tag not in NOT_READ and not is_hidden(child)]
            inner = list(filter(may_hold, shown))
            pending += reversed(inner)
            text = self.text(element)
            besides = letters(text).count(needle) > sum(
                letters(self.text(child)).count(needle) for child in inner
            )
            if (besides or not inner) and _shows(element, text, value):
                yield Occurrence(element, "", letters(text) == needle)

    def hits(self, xpath: str) -> list[Any]:
        """An XPath may have been written for the other parser's tree, or have a browser's <tbody>."""
        other = self.document.parsed_by("lxml" if self.document.parser == "browser" else "browser")
        for document, path in product((self.document, other), (xpath, xpath.replace("/tbody", ""))):
            try:
                hits = compiled(path)(document.root)
            except (etree.XPathError, ValueError) as error:
                raise LearnError(f"{xpath!r} is not a valid XPath: {error}.") from error
            if hits and isinstance(hits, list):
                return hits if document is self.document else list(self._counterparts(hits, other))
        return []

    def _counterparts(self, hits: list[Any], other: Document) -> Iterator[Element]:
        """Both parsers keep elements in the order of their start tags."""
        for hit in (hit for hit in hits if isinstance(hit, Element)):
            position = list(other.root.iter(str(hit.tag))).index(hit)
            yield from islice(self.document.root.iter(str(hit.tag)), position, position + 1)

    def _pinned(self, value: Value, found: list[Occurrence]) -> list[Occurrence]:
        hits = self.hits(value.at)
        kept = []
        for hit in hits:
            element = hit if isinstance(hit, Element) else hit.getparent()
            element = element.getparent() if getattr(hit, "is_tail", False) else element
            attribute = getattr(hit, "attrname", None)
            inside = set() if element is None else set(element.iter())
            kept += [
                occurrence
                for occurrence in found
                if occurrence.element in inside and attribute in (None, occurrence.attribute)
            ]
        return kept

    def has_in_comments(self, example: Example) -> bool:
        """Does one of its values stand nowhere but in a table inside a comment?"""
        lacking = [value for _, value in example.all_values() if not self.occurrences(value._replace(at=""))]
        if not lacking or (document := self.document.with_comments()) is self.document:
            return False
        return any(map(ExampleSearch(Sample("", 0, document)).occurrences, lacking))

    def as_on_page(self, name: str, value: Value) -> Value:
        """The value as `apply` would give it. One that the page lacks is an error."""
        spelled = [value._replace(text=text) for text in (value.text, *value.spellings)]
        for spelling in sorted(
            spelled, key=lambda spelling: not any(found.whole for found in self.occurrences(spelling))
        ):
            found = self.occurrences(spelling)
            if found and found[0].whole and found[0].attribute in ("href", "src"):
                return spelling._replace(
                    text=attribute_of(found[0].element, found[0].attribute, self.document)
                )
            if found or (not spelling.at and self.in_scripts(spelling)):
                return spelling
        if value.at and self.occurrences(value._replace(at="")):
            raise LearnError(f"{name}: {value.text!r} is on {self.sample.name}, but not at {value.at}.")
        reason = self._wrong_encoding(value.text) or self._nearest(value.text)
        raise LearnError(f"{name}: {value.text[:200]!r} is not on {self.sample.name}. {reason}")

    def _wrong_encoding(self, value: str) -> str:
        source, encoding = self.document.page.html, self.document.encoding
        is_utf8 = isinstance(source, bytes) and encoding != "utf-8" and value.encode() in source
        if value.isascii() or not (is_utf8 or self.document.is_garbled):
            return ""
        return (
            f"The page was read as {encoding}, which is not its encoding. Give the real one with --encoding."
        )

    def _nearest(self, value: str) -> str:
        texts = list(map(clean, shown_texts(self.document.root)))
        texts += [
            self.text(element)
            for element in self.document.body.iter()
            if 0 < len(element) < 6 and self.sample.sizes[element] < 6
        ]
        texts += [
            text for _, name, text in self._attributes if name in ("href", "src", "content", "alt", "title")
        ]

        texts += [text for _, text in self._script_values]

        def closeness(wanted: str, text: str, **_: object) -> float:
            whole: float = fuzz.ratio(wanted, text)
            if len(text) <= len(wanted):
                return whole
            return max(whole, 0.9 * fuzz.partial_ratio(wanted, text))

        best = process.extractOne(value[:NEAREST_CHARS], texts, scorer=closeness, processor=str.casefold)
        if best is None:
            return "The page has no text. If a script fills it in, fetch it with crawl --render."
        return f"The nearest text is {best[0][:NEAREST_CHARS]!r}."


def _holds(text: str, value: str) -> bool:
    return len(text) < MAX_SEARCHED_CHARS + len(value) and bool(spans(text, value))


def _shows(element: Element, text: str, value: str) -> bool:
    """A word ends where its element does, even if no space follows, as in <b>Size</b>Large."""
    if len(text) > MAX_SEARCHED_CHARS + len(value) or spans(text, value):
        return True
    return _holds(" ".join(shown_texts(element)), value)


def _where_read(source: FoundAt) -> list[Occurrence]:
    if source.item is None:
        return []
    attribute = source.slot.locators[0].attribute if source.slot.locators else ""
    elements = dict.fromkeys(map(holder, pieces(source.item)))
    return [Occurrence(element, attribute, whole=True) for element in elements]
