"""Selectors that find a value anywhere on a page by its class, id or semantic attribute.

One sample can't show which blocks are optional, so a path from the root through all of them is fragile.
"""

import re
from collections.abc import Iterator
from itertools import islice

from wrapper.match.features import POSITIONAL, is_generated
from wrapper.page.class_words import telling_words
from wrapper.page.paths import PLAIN_NAME
from wrapper.page.trees import Element

SEMANTIC = ("itemprop", "property", "data-testid", "data-test")
MAX_NAMES = 2  # of one element
MAX_OUTER = 3  # named blocks around a value that a selector may start from
SELF_NAMING = ("h1", "time")


def selectors_for(element: Element) -> Iterator[str]:
    tag = str(element.tag)
    if not PLAIN_NAME.fullmatch(tag):
        return
    own = list(_steps(element))
    yield from (f"//{step}" for step in [*own, *[tag] * (tag in SELF_NAMING)])
    parent = element.getparent()
    named = (
        each for each in element.iterancestors() if each.tag not in ("body", "html") and any(_steps(each))
    )
    for outer in islice(named, MAX_OUTER):
        paths = [f"/{tag}"] if outer is parent else [] if parent is None else [f"//{parent.tag!s}/{tag}"]
        for step in _steps(outer):
            yield from (f"//{step}{path}" for path in [f"//{each}" for each in [*own[:1], tag]] + paths)


def _steps(element: Element) -> Iterator[str]:
    tag = str(element.tag) if PLAIN_NAME.fullmatch(str(element.tag)) else "*"
    tests = [f"@{name}='{value}'" for name in SEMANTIC if _is_stable(value := element.get(name, ""))]
    if _is_stable(name := element.get("id", "")):
        tests.append(f"@id='{name}'")
    classes = [name for name in element.get("class", "").split() if _is_stable(name) and telling_words(name)]
    classes.sort(key=lambda name: -len(name))  # the longest says most
    tests += [
        f"contains(concat(' ', normalize-space(@class), ' '), ' {name} ')" for name in classes[:MAX_NAMES]
    ]
    return (f"{tag}[{test}]" for test in tests)


def _is_stable(name: str) -> bool:
    """A number, a hash or a state such as "active" may be another on the next page."""
    is_plain = bool(re.fullmatch(r"[^\W\d][\w:. -]*", name))
    return is_plain and not is_generated(f".{name}") and not POSITIONAL.search(name)
