"""Loading all rows of a listing in the browser: what to press or scroll, and when the list has ended."""

import re
from collections.abc import Awaitable, Callable
from typing import TypedDict

from wrapper.page.parse import Document, parse
from wrapper.page.source import Page
from wrapper.page.trees import Element, select
from wrapper.structure.controls import control_after
from wrapper.structure.outline import outline_of
from wrapper.structure.pager import next_page
from wrapper.structure.rows import main_list_of

MAX_STEPS = 500  # presses or scrolls for one control; a feed may have no end
MAX_CONTROLS = 3  # on one page; a list may scroll for a while, and then show a button
NUMBER = "data-wrapper-number"  # more_rows.js gives one to each element
ENDING = "wrapper-loaded-rows"  # the <meta> in which the kept page says how the loading ended
AT_THE_END = "all"


class PressPlan(TypedDict):
    """The numbers of the main list's rows, and of the control that is to be pressed."""

    rows: list[int]
    control: int | None
    words: str  # of the control, without its numbers


def plan_for(numbered_html: str, url: str) -> PressPlan | None:
    """Return None if the page has no list, or if a plain link leads to its next page."""
    document = parse(Page(numbered_html, url=url))
    found = main_list_of(document)
    if not found:
        return None
    element, control = control_after(outline_of(document), found.rows[-1].end) or (None, None)
    pressed = _number_of(element) if control and control.can_be_pressed else None
    rows = [number for row in found.rows if (number := _number_of(row.box.element)) is not None]
    if linked_next_page(document) or not rows:
        return None
    words = re.sub(r"\d", "", control.description) if control and pressed is not None else ""
    return PressPlan(rows=rows, control=pressed, words=words)


def linked_next_page(document: Document) -> str:
    """Return the next page if a plain link leads to it. A button's address may give only a script's data."""
    following, targets = next_page(document), select(document.root, "//a/@href | //link/@href")
    addresses = (document.absolute(target.strip()).partition("#")[0] for target in targets)
    return following if following and following in addresses else ""


def _number_of(element: Element | None) -> int | None:
    number = "" if element is None else element.get(NUMBER, "")
    return int(number) if number.isdecimal() else None


async def load_all(
    step: Callable[[str], Awaitable[int]], first: int, presses: bool, limit: int, lost_data: Callable[[], str]
) -> str:
    """Take steps while they bring rows. Return AT_THE_END, why it stopped early, or "" if nothing came.

    `step` calls an action of more_rows.js, and returns how many rows have been seen. `first` were at first.
    """
    actions = ["press"] if presses else []
    actions += ["scroll", "scrollToEnd"]
    count = first
    for _ in range(limit):
        before = count
        for action in actions:
            count = await step(action)
            if count > before:
                break
            if reason := lost_data():
                return reason
        if count == before:
            return AT_THE_END if count > first else ""
    return f"the limit of {limit:,} presses or scrolls was reached"


def ending_of(document: Document) -> str:
    """Return what `load_all` said of a kept page."""
    return next(iter(select(document.root, f"head/meta[@name='{ENDING}']/@content")), "")
