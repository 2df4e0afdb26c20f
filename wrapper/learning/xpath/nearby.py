"""XPaths to a value from what stands near it on a page. They serve where the template's places give none."""

import re
from collections.abc import Collection, Iterator
from itertools import islice

from wrapper.model.locators import InScript
from wrapper.page.items import Item, Text, holder, pieces
from wrapper.page.labels import as_label
from wrapper.page.paths import PLAIN_NAME
from wrapper.page.script_json import EVERY, LINKED_DATA
from wrapper.page.trees import Element

LABEL_REACH = 4  # texts between a label and its value
MAX_ANCHORS = 3  # named elements around a value that a path starts at
TEXT = "text()[normalize-space()]"


def quoted(text: str) -> str:
    return f'"{text}"' if "'" in text else f"'{text}'"


def starts(label: str) -> str:
    return f"[starts-with(normalize-space(), {quoted(label)})]"


def paths_nearby(item: Item, row: Element | None, labels: Collection[str], attribute: str) -> Iterator[str]:
    """From the value's label, then from the named elements around it, then from the root or the `row`."""
    first = next((piece for piece in pieces(item) if not isinstance(piece, Text) or piece.text.strip()), item)
    element = first if isinstance(first, Element) and len(list(pieces(item))) == 1 else holder(item)
    tails = [f"/@{attribute}"] if attribute else ["", *_text_tails(first, element)]
    start = "//" if row is None else ".//"
    if isinstance(first, Element) and first is not element and not attribute:  # the first of several values
        yield from (start + step for step in _named(first))
    for label, owner in _labels_before(first, labels):
        label_text = f"({start}text(){starts(label)})[1]"
        if not attribute:
            yield from (f"{label_text}/following::{TEXT}[{count}]" for count in (1, 2))  # past a colon
            yield label_text
        around = [owner, *owner.iterancestors()]
        common = next(outer for outer in around if outer is element or outer in element.iterancestors())
        up = "/.." * (around.index(common) + 1)
        yield from (label_text + up + down + tail for down in _ways_down(common, element) for tail in tails)
    lineage = [element, *element.iterancestors()]
    lineage = lineage[: lineage.index(row)] if row in lineage else lineage
    for anchor, step in islice(((outer, step) for outer in lineage for step in _named(outer)), MAX_ANCHORS):
        yield from (start + step + down + tail for down in _ways_down(anchor, element) for tail in tails)
    top, start = (lineage[-1], "/html") if lineage and lineage[-1].getparent() is None else (row, ".")
    if top is not None and (row is None) == (start == "/html"):
        yield from (start + down + tail for down in _ways_down(top, element) for tail in tails)


def _text_tails(first: Item, element: Element) -> list[str]:
    texts = [element.text, *(child.tail for child in element)]
    position = 1
    if isinstance(first, Text) and first.is_tail and first.owner.getparent() is element:
        position += sum(bool(text and text.strip()) for text in texts[: element.index(first.owner) + 1])
    return [f"/{TEXT}[{position}]", f"/{TEXT}", "//a", "//li"] if len(element) else []


def _labels_before(first: Item, labels: Collection[str]) -> Iterator[tuple[str, Element]]:
    """Each as the page spells it, with the element that it lies in."""
    element = first.owner if isinstance(first, Text) else holder(first)
    near = f"preceding::{TEXT}[position() <= {LABEL_REACH}] | (.//{TEXT})[position() <= {LABEL_REACH}]"
    for text in reversed(element.xpath(f"{near} | following::{TEXT}[1]") if labels else []):
        if as_label(text) in labels:
            owner = text.getparent()
            label = re.split("[:：]", " ".join(re.split("[ \t\r\n]+", text.strip(" \t\r\n"))))[0]
            yield label, owner.getparent() if text.is_tail else owner


def _named(element: Element) -> Iterator[str]:
    """A name with a number in it is hardly the same on the next page."""
    names = (
        name
        for name in ("itemprop", "property", "id", "class")
        if re.fullmatch(r"[^'\d]+", element.get(name, ""))
    )
    return (f"{_tag(element)}[@{name}='{element.get(name)}']" for name in islice(names, 1))


def _tag(element: Element) -> str:
    return str(element.tag) if PLAIN_NAME.fullmatch(str(element.tag)) else "*"


def _ways_down(top: Element, element: Element) -> list[str]:
    """To the element and its like, to it alone, and to the last of them."""
    lineage = [element, *element.iterancestors()]
    below = lineage[: lineage.index(top)][::-1]
    numbers = [len(list(step.itersiblings(_tag(step), preceding=True))) + 1 for step in below]
    steps = [f"/{_tag(step)}[{number}]" for step, number in zip(below, numbers)]
    loose = "".join([*steps[:-1], f"/{_tag(element)}"]) if below else ""
    ways = dict.fromkeys([loose, "".join(steps), f"{loose}[last()]"] if below else [""])
    return [way.replace("/tbody[1]/", "//") for way in ways]


def script_rules(locator: InScript) -> Iterator[tuple[str, str]]:
    """XPaths to the script, each with a regex for the text or number under the path's last keys."""
    source, *path = locator.path
    named = [step for step in path if isinstance(step, str) and step != EVERY]
    keys = [key for key in named if re.fullmatch(r"[\w@-]+", key)]
    if not keys:
        return
    script = f"//script[contains(@type, '{LINKED_DATA}')]" if source == LINKED_DATA else "//script"
    script = f"//script[@id={quoted(str(source)[1:])}]" if str(source).startswith("#") else script
    for count in range(1, min(len(keys), 2) + 1):
        names = ".*?".join(rf"""\b{key.lstrip("@")}["']?\s*:\s*""" for key in keys[-count:])
        for value in (
            r'\[?\s*"((?:[^"\\]|\\.)*)"',
            r"\[?\s*'((?:[^'\\]|\\.)*)'",
            r'"?(-?\d[\d.]*|true|false)',
        ):
            for word in dict.fromkeys([keys[-1], keys[0], str(source)]):
                yield f"{script}[contains(., {quoted(word)})]", names + value
