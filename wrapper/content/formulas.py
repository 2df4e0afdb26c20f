"""Formulas as TeX, from MathML, KaTeX and MathJax.

The Markdown converter would escape TeX's signs, so each formula passes through it as a plain word.
"""

import re
from collections.abc import Iterator

from lxml import etree

from wrapper.content.mathml import tex_of
from wrapper.page.parse import Document, writable
from wrapper.page.trees import Element, whole_text
from wrapper.page.visible_text import is_hidden

AS_MARKUP = re.compile(r"<(?=[A-Za-z/!?])|\](?=\()")
STAND_IN = re.compile(r"Formula7q\d+q7")
# The elements that hold a formula's source together with the copies that are drawn from it.
HOLDER = re.compile(
    r"(?:^|\s)(?:katex(?:-display)?|MathJax(?:_(?:Display|SVG|SVG_Display|CHTML|MathML))?"
    r"|MJXc-display)(?:\s|$)"
)
DRAWN_BY_MATHJAX = re.compile(r"MathJax|MJXc")
MATH_CLASS = re.compile(r"(?:^|\s)(?:math|arithmatex|latex|tex)(?:\s|$)")
MAX_TEX_CHARS = 4000  # between two delimiters in running text
DELIMITED = re.compile(
    rf"(?s)\\\((?P<inline>.{{1,{MAX_TEX_CHARS}}}?)\\\)|\\\[(?P<display>.{{1,{MAX_TEX_CHARS}}}?)\\\]"
    r"|\$\$(?P<dollars>[^$]+)\$\$|\$(?=[^$\n]*[\\_^])(?P<dollar>[^\s$][^$\n]*(?<!\s))\$(?!\d)"
)
TYPESETTERS = ("MathJax", "mathjax", "katex", "KaTeX")
CLASSES = etree.XPath(".//@class", smart_strings=False)
VERBATIM = ("pre", "code", "kbd", "samp", "script", "style", "textarea")


class Formulas:
    """The formulas of one page."""

    def __init__(self) -> None:
        self._written: dict[str, str] = {}  # by their stand-ins

    def take(self, body: Element, document: Document) -> None:
        """Put a stand-in in the place of each formula in `body`."""
        for script in list(body.iter("script")):
            if (kind := script.get("type", "")).startswith("math/tex"):
                for drawn in list(_drawn_before(script)):
                    _replace(drawn, "")
                self._put(script, script.text or "", "display" in kind)
        for math in list(body.iter("math", "mjx-math")):
            holder = _holder_of(math, body)
            if holder is None:
                continue
            tex = math.get("data-latex")
            if not tex and math.tag == "math":
                tex = tex_of(math)
            if tex:
                signs = [math.get("display"), holder.get("display")]
                is_display = (
                    "block" in signs or "true" in signs or "-display" in holder.get("class", "").lower()
                )
                self._put(holder, tex, is_display)
        for image in list(body.iter("img")):
            if image.get("alt") and MATH_CLASS.search(image.get("class", "")):
                self._put(image, image.get("alt", ""), False)
        text = whole_text(body)
        has_inline_signs = text.count("$") > 1 and ("_" in text or "^" in text)
        if "\\" in text or "$$" in text or has_inline_signs:
            is_typeset = any(name in document.html for name in TYPESETTERS)
            if is_typeset or any(map(MATH_CLASS.search, set(CLASSES(body)))):
                self._take_from_text(body, is_typeset)

    def _take_from_text(self, body: Element, is_typeset: bool) -> None:
        """TeX that a script has yet to draw stands in the text, between delimiters."""
        for text in body.xpath(".//text()[contains(., '\\') or contains(., '$')]"):
            owner = text.getparent()
            parent = owner.getparent() if text.is_tail else owner
            if parent.tag in VERBATIM or next(parent.iterancestors(*VERBATIM), None) is not None:
                continue
            if is_typeset or MATH_CLASS.search(parent.get("class", "")):
                replaced = DELIMITED.sub(
                    lambda found, at=parent: self._stand_in(  # type: ignore[misc]
                        found[found.lastgroup], found.lastgroup in ("display", "dollars"), at
                    ),
                    text,
                )
                setattr(owner, "tail" if text.is_tail else "text", writable(replaced))

    def _put(self, element: Element, tex: str, is_display: bool) -> None:
        _replace(element, self._stand_in(tex, is_display, element))

    def _stand_in(self, tex: str, is_display: bool, place: Element) -> str:
        tex = " ".join(re.sub(r"(?<!\\)%.*\n", "\n", tex).split())
        if styled := re.fullmatch(r"\{\\(?:display|text)style (.*)\}", tex):
            tex = styled[1].strip()
        if place.tag in ("td", "th") or next(place.iterancestors("td", "th"), None) is not None:
            tex = tex.replace(r"\|", r"\Vert ").replace("|", r"\vert ").strip()  # a bar would end the cell
        tex = AS_MARKUP.sub(r"\g<0> ", tex)  # TeX passes over a space, and Markdown then sees no tag or link
        sign = "$$" if is_display else "$"
        stand_in = f"Formula7q{len(self._written)}q7"
        self._written[stand_in] = tex and f"{sign}{tex}{sign}"
        return stand_in

    def restored(self, text: str) -> str:
        """The text with each stand-in replaced by its formula."""
        if not self._written:
            return text
        return STAND_IN.sub(lambda found: self._written.get(found[0], found[0]), text)


def _drawn_before(script: Element) -> Iterator[Element]:
    for sibling in script.itersiblings(preceding=True):
        if (sibling.tail or "").strip() or not DRAWN_BY_MATHJAX.search(sibling.get("class", "")):
            return
        yield sibling


def _holder_of(math: Element, body: Element) -> Element | None:
    """None if the formula has been replaced already."""
    holder = math
    for outer in math.iterancestors():
        if outer is body:
            return holder
        if outer.tag == "mjx-container" or HOLDER.search(outer.get("class", "")) or _draws_it(outer, math):
            holder = outer
    return None


def _draws_it(outer: Element, math: Element) -> bool:
    """Return whether an element holds just a hidden formula and a picture, which shows it in its stead."""
    if len(outer) != 2 or outer[1].tag != "img" or not is_hidden(outer[0]):
        return False
    return whole_text(outer).split() == whole_text(math).split()


def _replace(element: Element, text: str) -> None:
    is_block = element.tag == "div" and bool(text)
    element.clear(keep_tail=True)
    element.tag, element.text = "p" if is_block else "span", text
