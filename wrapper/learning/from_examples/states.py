"""Selectors for a value that is known by its state: the chosen option, or those that can be chosen."""

import re
from collections.abc import Iterator
from itertools import islice

from wrapper.page.paths import PLAIN_NAME
from wrapper.page.trees import Element, compiled

CHOSEN = (
    "@selected",
    "@checked",
    *(f"@aria-{name}='true'" for name in ("selected", "checked", "pressed", "current")),
    *(
        f"contains(@class, '{name}') and not(contains(@class, 'n{name}'))"
        for name in ("selected", "active", "checked", "current")
    ),
)
DISABLED = (
    "@disabled or @aria-disabled='true'",
    *(f"contains(@class, '{name}')" for name in ("disabled", "unavailable", "sold", "out-of")),
)
STATE_WORD = re.compile("selected|checked|pressed|current|active|disabled|unavailable|sold|out-of")
MAX_ELEMENTS = 1000  # in a menu or a group of options
MAX_LEVELS = 3  # from a text up to the option that it is part of


def state_paths(top: Element, element: Element) -> Iterator[str]:
    """Each selects `element` inside `top`, and leaves out some of the elements with its tag."""
    tag = str(element.tag)
    inside = list(islice(top.iter(), MAX_ELEMENTS + 1))
    peers = [each for each in inside[1:] if each.tag == tag]
    if len(inside) > MAX_ELEMENTS or len(peers) < 2 or not PLAIN_NAME.fullmatch(tag):
        return
    if not STATE_WORD.search(
        " ".join([f"{name} {value}" for each in inside for name, value in each.items()])
    ):
        return
    tests = [
        *(_has(state) for state in CHOSEN),
        *(f"not({_has(state)})" + " and not(@value='')" * (tag == "option") for state in DISABLED),
    ]
    for path in (f".//{tag}[{test}]" for test in tests):
        if element in (found := compiled(path)(top)) and len(found) < len(peers):
            yield path


def _has(state: str) -> str:
    """The state may be on the element, around it, or on the input that it labels."""
    around = f"ancestor-or-self::*[position() <= {MAX_LEVELS}]"
    if "@class" in state or "@aria" in state.partition(" ")[0]:
        return f"{around}[{state}]"
    inputs = (
        f".//input[{state}] or preceding-sibling::*[1][self::input][{state}][not(@id)]"
        f" or @for = ../..//input[{state}]/@id"
    )
    return f"{around}[({state}) or (self::label and ({inputs}))]"
