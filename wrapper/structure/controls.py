"""The controls after a list that offer more rows and are no plain link to a next page."""

import re
from collections.abc import Iterator, Sequence
from itertools import islice
from typing import NamedTuple

from wrapper.page.targets import target_of
from wrapper.page.trees import Element, whole_text
from wrapper.page.visible_text import clean
from wrapper.structure.cues import Cues
from wrapper.structure.outline import PROSE_CHARS, Box, Outline
from wrapper.structure.pager import (
    CURRENT,
    MAX_WORDED_CHARS,
    NAMES,
    PAGE_NUMBER,
    PAGER_LEVELS,
    WORDS,
    numbers_beside,
)
from wrapper.structure.row_proposals import ProposedRow

MORE = re.compile(
    r"(?i)^\W*(?:(?:load|show|view|see|display) (?:\d+ )?more|more (?:results|items|products))\b"
    r"|(?:mehr|weitere)\b.*(?:laden|anzeigen)|(?:voir|afficher|charger) plus|(?:cargar|ver|mostrar) m[aá]i?s"
    r"|(?:carica|mostra) altr|meer (?:laden|tonen)|(?:показать|загрузить) ещ|(?:加载|載入|查看|显示)更多"
    r"|もっと[見み]る|さらに(?:表示|読み込)|더 ?보기"
)
NEXT = re.compile(f"(?i){WORDS['next']}|{WORDS['arrow']}")
OTHER_THING = re.compile(f"(?i){NAMES['other_thing']}|{NAMES['disabled']}")
DOES_NOTHING = re.compile(r"(?i)#?$|javascript:\s*(?:void\s*\(?0\)?)?;?$")
MAX_DISTANCE = 15  # texts between the last row and a control that belongs to the list
NEXT_ATTRIBUTE = re.compile(r"data-(?:next|more|load-?more)(?:-?(?:page|url|href|link))*")
ADDRESS_START = re.compile(r"https?://|\.{0,2}/|\?\w+=")
SCROLLING = Cues(["infinite", "infinitescroll", "endless", "sentinel", "load more"])  # in a class or an id
ON_SCROLL = re.compile(r"revealed|intersect")  # the triggers of htmx


class Control(NamedTuple):
    description: str
    loads_more: bool  # it adds rows to this page, where a pager's control turns the page
    can_be_pressed: bool = False  # again and again, until the list ends


def control_after(outline: Outline, end: int) -> tuple[Element, Control] | None:
    """Return a control that offers more rows and is no link. The list ends before the text `end`."""
    boxes = list(_boxes_after(outline, end))
    for box in boxes:
        if _is_written_by_script(box) or _is_a_menu_of_pages(box):
            return box.element, Control("a pager", loads_more=False, can_be_pressed=False)
    for box, text in _controls(boxes):
        description = f"a control {text!r}"
        if MORE.search(text):
            return box.element, Control(description, loads_more=True, can_be_pressed=True)
        is_scripted = box.tag != "a" or box.element.get("onclick") or not _does_nothing(box.element)
        if NEXT.search(text) and is_scripted:
            return box.element, Control(description, loads_more=False, can_be_pressed=True)
    for box in boxes:
        if box.element.get("hx-get"):
            return box.element, Control("an endless scroll", loads_more=True)
    for box in boxes:
        # Such markup stays on the last page too, so it counts only where no pager has led on.
        if SCROLLING.count(box.names):
            return box.element, Control("an endless scroll", loads_more=False)
    for box, text in _controls(boxes):
        if (number := PAGE_NUMBER.fullmatch(text)) and _is_a_later_page(outline, box, int(number[1])):
            return box.element, Control(f"a control {text!r}", loads_more=False, can_be_pressed=False)
    return None


def address_of_more(outline: Outline, last: ProposedRow) -> str:
    """Return the address of the next rows, as a button, a trigger or the list's own markup holds it."""
    is_a_control = is_only_a_control([text.text for text in outline.stretches[last.start : last.end]])
    for box in _boxes_after(outline, last.start if is_a_control else last.end):
        element, text = box.element, clean(whole_text(box.element))
        offers_more = len(text) <= MAX_WORDED_CHARS and MORE.search(text)
        if offers_more and (address := element.get("hx-get") or _own_target(element, outline)):
            return address
        if address := _address_on_scroll(element):
            return address
    around = islice(last.box.element.iterancestors(), PAGER_LEVELS)
    return next(filter(None, map(_address_on_scroll, (last.box.element, *around))), "")


def is_only_a_control(texts: Sequence[str]) -> bool:
    """Return whether a row says no more than "Load more", as the last one of a table may."""
    return len(texts) == 1 and len(texts[0]) <= MAX_WORDED_CHARS and bool(MORE.search(texts[0]))


def _own_target(element: Element, outline: Outline) -> str:
    """A link that says "Show more" may lead to another listing. One that a script follows does not."""
    target, document = target_of(element), outline.document
    is_same_path = document.absolute(target).partition("?")[0] == (document.url or "").partition("?")[0]
    return target if target != element.get("href") or is_same_path else ""


def _address_on_scroll(element: Element) -> str:
    if ON_SCROLL.search(element.get("hx-trigger", "")):
        return element.get("hx-get", "")
    values = (value for name, value in element.items() if NEXT_ATTRIBUTE.fullmatch(name))
    return next(filter(ADDRESS_START.match, values), "")


def _boxes_after(outline: Outline, end: int) -> Iterator[Box]:
    """Yield the elements that follow the list, up to a heading or a paragraph, which starts another thing."""
    texts = outline.stretches[end : end + MAX_DISTANCE]
    starts = (end + at for at, text in enumerate(texts) if text.box.heading or len(text.text) > PROSE_CHARS)
    stop = next(starts, end + MAX_DISTANCE)
    return (box for box in outline.boxes.values() if end <= box.start <= stop and not _is_off(box))


def _is_written_by_script(box: Box) -> bool:
    is_a_pager = not box.size and any(word.startswith("pag") or word == "fenye" for word in box.names)
    script = box.element.findtext("script") or ""
    return is_a_pager and any(int(number) > 1 for number in re.findall(r"\(\s*(\d{1,5})\s*,", script)[:1])


def _is_a_menu_of_pages(box: Box) -> bool:
    options = box.element.findall("option")[:2] if box.tag == "select" else []
    numbers = [PAGE_NUMBER.fullmatch(clean(whole_text(option))) for option in options]
    return [number and number[1] for number in numbers] == ["1", "2"]


def _controls(boxes: list[Box]) -> Iterator[tuple[Box, str]]:
    for box in boxes:
        element = box.element
        is_clicked = box.tag in ("a", "button") or element.get("onclick") or element.get("role") == "button"
        if not (is_clicked or (box.tag == "input" and element.get("type") in ("button", "submit"))):
            continue
        text = clean(whole_text(element)) or element.get("value") or element.get("aria-label") or ""
        if len(text) <= MAX_WORDED_CHARS and not (box.tag == "a" and target_of(element)):
            yield box, text


def _is_off(box: Box) -> bool:
    around = [box.element, *islice(box.element.iterancestors(), 1)]
    is_disabled = any("disabled" in one.attrib or one.get("aria-disabled") == "true" for one in around)
    is_of_another = any(OTHER_THING.search(one.get("class", "")) for one in around)
    return is_disabled or is_of_another or any(map(box.is_in, ("hidden", "foot", "side")))


def _does_nothing(link: Element) -> bool:
    return bool(DOES_NOTHING.match(link.get("href", "").strip())) and not link.get("data-page")


def _is_a_later_page(outline: Outline, box: Box, number: int) -> bool:
    around = list(islice(box.element.iterancestors(), PAGER_LEVELS))
    numbers, _ = numbers_beside(around, outline.document, "")
    is_current = any(CURRENT.search(one.get("class", "")) for one in (box.element, *around[:1]))
    return number > 1 and number - 1 in numbers and not is_current
