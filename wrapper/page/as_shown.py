"""Putting content where a browser shows it: shadow trees, blocks that React streams, tables in comments."""

import re

from lxml import etree

BOUNDARY = re.compile(r'<!--(/\$|\$[?!~]?)-->(?:<template id="([^"]+)"></template>)?')
# React's calls that complete a boundary name its place first, and those that complete a segment name it last.
MOVE = re.compile(r'\$R([CRS])\("([^"]+)","([^"]+)"')
COMMENT = re.compile(r"(?s)<!--((?:(?!-->).)*+)-->")


def is_streamed(html: str) -> bool:
    return '<template id="' in html and bool(MOVE.search(html))


def without_stand_ins(html: str) -> str:
    """React sends a loading skeleton between two comments, and later the block that takes its place."""
    completed, parts, kept_from = {match[2] for match in MOVE.finditer(html)}, [], 0
    depth = 0  # of boundaries, inside a skeleton
    for found in BOUNDARY.finditer(html):
        if depth:
            depth += -1 if found[1] == "/$" else 1
            kept_from = kept_from if depth else found.start()
        elif found[2] in completed:
            parts.append(html[kept_from : found.end()])
            depth, kept_from = 1, found.end()
    return "".join([*parts, html[kept_from:]])


def move_streamed_blocks(root: etree._Element, html: str) -> None:
    by_id = {element.get("id"): element for element in root.iterfind(".//*[@id]")}
    for call, *names in MOVE.findall(html):
        place, block = (by_id.pop(name, None) for name in (names[::-1] if call == "S" else names))
        if place is not None and block is not None and block not in place.iterancestors():
            _put_in(place, block)
    etree.strip_elements(root, "spent", with_tail=False)
    etree.strip_tags(root, "unwrapped")


def _put_in(place: etree._Element, content: etree._Element) -> None:
    """The children of `content` take the place of an element."""
    place.tag, place.text, place[:] = "unwrapped", content.text, list(content)
    content.tag, content.text = "spent", None


def open_shadow_roots(root: etree._Element) -> None:
    """An element with a shadow tree shows that tree, with its own children at the slots."""
    templates = [
        element
        for element in root.iter("template")
        if element.get("shadowrootmode") or element.get("shadowroot")
    ]
    for template in templates:
        if (host := template.getparent()) is None:
            continue
        slots = {
            slot.get("name", ""): slot
            for slot in reversed(template.xpath(".//slot[count(ancestor::template) = 1]"))
        }
        host.text, template.tail = None, (host.text or "") + (template.tail or "")
        given = {"": etree.Element("given")}
        given[""].text, template.tail = template.tail, None
        for child in (child for child in list(host) if child is not template):
            given.setdefault(child.get("slot", ""), etree.Element("given")).append(child)
        for name, content in given.items():
            if name in slots and (len(content) or (content.text or "").strip()):
                _put_in(slots[name], content)
        for element in (template, *slots.values()):
            element.tag = "unwrapped"
    if templates:
        etree.strip_tags(root, "unwrapped")


def with_commented_tables(html: str) -> str:
    """Some sites send their tables in comments, and a script shows them."""
    return COMMENT.sub(lambda found: found[1] if "<table" in found[1].lower() else found[0], html)
