"""How a whole page is built: which kind of element lies in which, and how deep its texts lie."""

from collections import Counter
from itertools import pairwise

from lxml import etree

from wrapper.page.items import BLOCKS, STYLING, TRANSPARENT, UNSEEN
from wrapper.page.labels import MAX_LABEL_CHARS
from wrapper.page.parse import Document
from wrapper.page.script_json import unnumbered
from wrapper.page.trees import Element, whole_text
from wrapper.page.visible_text import NOT_READ, text_of
from wrapper.structure.labels import NO_DIGITS
from wrapper.structure.sections import OTHER_PAGES

MAX_SHELL_CHARS = 100  # of a page's own text: a heading, and "Loading…"
MAX_FRAME_CHARS = 2000  # of its header and footer; with more, an unclosed tag has taken in the page
PASSED_OVER = STYLING | TRANSPARENT | UNSEEN
FRAME_TAGS = NOT_READ | {"header", "nav", "footer", "noscript"}
NESTING_TAGS = BLOCKS - TRANSPARENT - {"form"}


def structure_of(document: Document) -> set[str]:
    """Return which kind of element lies in which. That is the same for all pages of a template.

    What follows a heading such as "You may also like" is kept apart, since a listing has such cards too.
    """
    related = _about_other_pages(document)
    kinds: dict[Element | None, str] = {document.root: ""}
    structure = set()
    for element in document.body.iter():
        around = kinds.get(element.getparent(), "")
        if element.tag in PASSED_OVER:
            kinds[element] = around
            continue
        kinds[element] = _kind_of(element)
        nesting = f"{around} {kinds[element]}"
        structure.add(f"{nesting} related" if element in related else nesting)
    if _is_shell(document):
        structure |= _json_structure(document)
    return structure


def _kind_of(element: Element) -> str:
    names = (element.get("class") or element.get("id") or "").translate(NO_DIGITS).split()
    return ".".join([str(element.tag), *names[:1]])


def _about_other_pages(document: Document) -> set[Element]:
    elements: set[Element] = set()
    for heading in document.body.iter("h2", "h3", "h4"):
        text, block = whole_text(heading).strip(), heading.getnext()
        if block is not None and len(text) <= MAX_LABEL_CHARS and OTHER_PAGES.search(text):
            elements.update(block.iter())
    return elements


def _is_shell(document: Document) -> bool:
    """Return whether the page shows next to nothing outside its frame, as one that a script fills does."""
    chars = 0
    walk = etree.iterwalk(document.body, events=("start", "end"))
    for event, element in walk:
        if event == "start" and element.tag in FRAME_TAGS:
            walk.skip_subtree()
            continue
        text = element.text if event == "start" else element.tail
        chars += len((text or "").strip())
        if chars > MAX_SHELL_CHARS:
            return False
    return len(text_of(document.body)) <= MAX_FRAME_CHARS


def _json_structure(document: Document) -> set[str]:
    """Return which key lies in which, in the page's JSON."""
    paths = {tuple(step for step in path if isinstance(step, str)) for path, _ in document.scripts.values()}
    return {unnumbered(f"{outer}/{inner}") for path in paths for outer, inner in pairwise(path)}


def needs_browser_tree(document: Document) -> bool:
    """Return whether lxml nests the page's blocks otherwise than a browser, as after an unclosed tag."""
    if document.parser == "browser":
        return True
    return _characters_by_depth(document) != _characters_by_depth(document.parsed_by("browser"))


def _characters_by_depth(document: Document) -> Counter[int]:
    characters: Counter[int] = Counter()
    depth = 0
    walk = etree.iterwalk(document.body, events=("start", "end"))
    for event, element in walk:
        if element.tag in NESTING_TAGS:
            depth += 1 if event == "start" else -1
        if event == "start" and element.tag in NOT_READ:
            walk.skip_subtree()
            continue
        text = element.text if event == "start" else element.tail
        if text:
            characters[depth] += sum(map(str.isalnum, text))
    return characters
