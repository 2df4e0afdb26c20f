"""Selectors for a value that is known by its state: the chosen option, or those that can be chosen."""

import re
from collections.abc import Iterator, Sequence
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
STATE_NAME = re.compile(r"(?:[^\W\d]|-){1,30}|[01]")
MAX_OPTIONS, MAX_STATES = 30, 4
MAX_LEVELS = 3  # from a text up to the option that it is part of


def state_paths(top: Element, element: Element, many: bool) -> Iterator[str]:
    """Each selects `element` inside `top`, and leaves out some of the elements with its tag."""
    tag = str(element.tag)
    inside = list(islice(top.iter(), MAX_ELEMENTS + 1))
    peers = [element for element in inside[1:] if element.tag == tag]
    if len(inside) > MAX_ELEMENTS or len(peers) < 2 or not PLAIN_NAME.fullmatch(tag):
        return
    tests = list(_own_states(element, peers)) if many else []
    if STATE_WORD.search(
        " ".join([f"{name} {value}" for element in inside for name, value in element.items()])
    ):
        is_a_choice = " and not(@value='')" if tag == "option" else ""
        tests += [*map(_has, CHOSEN), *(f"not({_has(state)}){is_a_choice}" for state in DISABLED)]
    for path in (f".//{tag}[{test}]" for test in tests):
        if element in (found := compiled(path)(top)) and len(found) < len(peers):
            yield path


def _own_states(element: Element, peers: Sequence[Element]) -> Iterator[str]:
    """Yield a test for each class and attribute that tells the element from some of its like."""
    states = _states_of(element)
    like = [peer for peer in peers if _depth(peer) == _depth(element)][:MAX_OPTIONS]
    others = dict.fromkeys(state for peer in like for state in _states_of(peer) if state not in states)
    telling = [state for state in states if any(state not in _states_of(peer) for peer in like)]
    if len(others) + len(telling) <= MAX_STATES:  # more are no states, but what each option says of itself
        yield from map(_has, telling)
        yield from (f"not({_has(state)})" for state in others)


def _depth(element: Element) -> int:
    return sum(1 for _ in element.iterancestors())


def _states_of(element: Element) -> list[str]:
    states: list[str] = []
    for outer in (element, *islice(element.iterancestors(), MAX_LEVELS - 1)):
        names = filter(STATE_NAME.fullmatch, outer.get("class", "").split())
        states += (f"contains(concat(' ', normalize-space(@class), ' '), ' {name} ')" for name in names)
        data = ((name, value) for name, value in outer.items() if re.fullmatch(r"data-[a-z-]+", str(name)))
        states += (f"@{name!s}='{value}'" for name, value in data if STATE_NAME.fullmatch(value))
    return states


def _has(state: str) -> str:
    """The state may be on the element, around it, or on the input that it labels."""
    around = f"ancestor-or-self::*[position() <= {MAX_LEVELS}]"
    if "@class" in state or state.startswith(("@aria", "@data")):
        return f"{around}[{state}]"
    inputs = (
        f".//input[{state}] or preceding-sibling::*[1][self::input][{state}][not(@id)]"
        f" or @for = ../..//input[{state}]/@id"
    )
    return f"{around}[({state}) or (self::label and ({inputs}))]"
