"""Note boxes and definition lists, which Markdown has no form for. Their titles and terms become bold."""

import re
from itertools import islice

from lxml import etree

from wrapper.page.items import HEADINGS, has_blocks, has_word
from wrapper.page.parse import writable
from wrapper.page.trees import Element, whole_text
from wrapper.page.visible_text import first_text

BOX_CLASS = re.compile(
    r"(?i)(?<![a-z])(?:admonition|call-?out|alert|notice|note|tip|hint|warning|caution|important|danger|aside"
    r"|sidebar|(?:info|fact|note|tip)-?(?:box|card)|custom-block)(?![a-z])"
)
BOX_TITLE = re.compile(
    r"(?i)\W*(?:note|tip|hint|warning|caution|important|注意?|注記|注意事项|提示|警告|重要|ヒント|メモ|補足)\W*"
)
MAX_WRAPPERS = 3  # between a box and its title
MAX_BOX_SHARE = 0.5  # a box with more of the text is the article, whatever it is called


def settle_notes(body: Element) -> None:
    """As a heading, a box's title would start a section that takes in the text after the box."""
    sizes: dict[Element, int] = {}

    def size(element: Element) -> int:
        if element not in sizes:
            sizes[element] = len("".join(whole_text(element).split()))
        return sizes[element]

    for heading in list(body.iter(*HEADINGS)):
        around = [outer for outer in islice(heading.iterancestors(), MAX_WRAPPERS) if outer is not body]
        boxes = [outer for outer in around if _is_box(outer)]
        opens_a_div = around and around[0].tag == "div" and around[0][0] is heading
        if opens_a_div and (BOX_TITLE.fullmatch(first_text(heading)) or _is_amid_prose(around[0])):
            boxes.append(around[0])
        if any(size(heading) < size(box) <= MAX_BOX_SHARE * size(body) for box in boxes):
            _embolden(heading)


def _is_box(element: Element) -> bool:
    return (
        element.tag == "aside"
        or element.get("role") in ("note", "alert", "doc-tip", "doc-notice")
        or bool(BOX_CLASS.search(element.get("class", "")))
    )


def _is_amid_prose(block: Element) -> bool:
    before, after = block.getprevious(), block.getnext()
    return before is not None and after is not None and before.tag == after.tag == "p"


def settle_definitions(body: Element) -> None:
    """A term shares a paragraph with its only definition, if that is one line."""
    for term in list(body.iter("dt")):
        text = whole_text(term).strip()
        if not has_word(text) or has_blocks(term):
            continue
        _embolden(term)
        after = list(islice(term.itersiblings(), 2))
        if [sibling.tag for sibling in after] in (["dd"], ["dd", "dt"]) and has_word(whole_text(after[0])):
            definition = after[0]
            if len(definition) == 1 and definition[0].tag == "p" and not has_blocks(definition[0]):
                definition[0].tag = "span"
            if not has_blocks(definition):
                term[0].tail = " " if text.endswith((":", "：")) else ": "
                definition.tag = "span"
                term.append(definition)
    for element in list(body.iter("dl", "dt", "dd")):
        element.tag = "div" if has_blocks(element) else "p"


def _embolden(element: Element) -> None:
    etree.strip_tags(element, "b", "strong", "em", "i")
    bold = element.makeelement("strong")
    bold.text, element.text = writable(element.text or ""), None
    bold.extend(list(element))
    element.append(bold)
    element.tag = "p"
