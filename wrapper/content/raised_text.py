"""Superscripts, subscripts and struck text, which must not run into their neighbours: 10⁶ is not 106."""

import re

from wrapper.page.parse import writable
from wrapper.page.trees import Element, whole_text
from wrapper.page.visible_text import is_footnote

PLAIN = "0123456789+-−=()"
FORMS = {
    "sup": ("^", str.maketrans(f"{PLAIN}n", "⁰¹²³⁴⁵⁶⁷⁸⁹⁺⁻⁻⁼⁽⁾ⁿ")),
    "sub": ("_", str.maketrans(PLAIN, "₀₁₂₃₄₅₆₇₈₉₊₋₋₌₍₎")),
}
READS_ON = re.compile(r"st|nd|rd|th|è?m?e|ère|er|re|[oa]|\W*")  # an ordinal's ending, or a sign such as ®


def settle_raised_text(body: Element) -> None:
    for element in list(body.iter("sup", "sub")):
        text, (sign, small) = whole_text(element).strip(), FORMS[str(element.tag)]
        is_set_off = is_footnote(element) and not text.isalnum() or element.find(".//a") is not None
        if not (is_set_off or (sign == "^" and READS_ON.fullmatch(text)) or not text):
            is_small = all(ord(character) in small for character in text)
            element.clear(keep_tail=True)
            element.text = writable(text.translate(small) if is_small else f"{sign}({text})")
    for element in body.iter("del", "s", "strike"):
        element.tag, element.tail = (
            "del",
            writable(" " + (element.tail or ""))
            if (element.tail or "x")[0] not in " .,;:!?)"
            else element.tail,
        )
        if (before := element.getprevious()) is not None:
            before.tail = _spaced(before.tail)
        elif (parent := element.getparent()) is not None and parent.text:
            parent.text = _spaced(parent.text)


def _spaced(text: str | None) -> str:
    gap = "" if text and text.endswith((" ", "(")) else " "
    return writable(text or "") + gap
