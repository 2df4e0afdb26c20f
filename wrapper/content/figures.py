"""The real image of a figure that shows a preview until a script runs."""

import re
from collections.abc import Iterator
from itertools import islice

from lxml import etree

from wrapper.page.parse import writable
from wrapper.page.trees import Element, whole_text
from wrapper.page.visible_text import LAZY_SOURCES, image_address, is_hidden

PREVIEW_CLASS = re.compile(r"(?i)placeholder|preview|blur|lqip|low-?res")
LAZY_SETS = ("data-srcset", "data-lazy-srcset")
MAX_WRAPPERS = 3  # between a figure's frame and its image


def is_tracker(image: Element) -> bool:
    return image.get("width") in ("0", "1")


def settle_figures(body: Element) -> None:
    for image in list(body.iter("img")):
        if address := _from_source_set(image):
            image.set("data-src", writable(address))
    for fallback in list(body.iter("noscript")):
        _use_fallback(fallback)
    for image in list(body.iter("img")):
        if _is_preview(image) and any(
            not _is_preview(other) and _may_be_same(image, other) for other in _images_beside(image)
        ):
            image.tag = "span"


def _from_source_set(image: Element) -> str:
    """A set of sizes that waits for a script holds the real image, and so may a <picture>'s sources."""
    if any(map(image.get, LAZY_SOURCES)):
        return ""
    is_missing = not image_address(image) or _is_preview(image)
    picture = next(image.iterancestors("picture"), None) if is_missing else None
    holders = [image, *(() if picture is None else picture.iter("source"))]
    set_names = (*LAZY_SETS, "srcset") if is_missing else LAZY_SETS
    sets = (holder.get(name) for holder in holders for name in set_names)
    found = next(filter(None, sets), "")
    return found and image_address(etree.Element("img", srcset=writable(found)))


def _use_fallback(fallback: Element) -> None:
    """The image for browsers without scripts takes the place of its preview."""
    # In a browser's tree, what a <noscript> holds is text.
    inner = etree.HTML(f"<p>{fallback.text}") if "<img" in (fallback.text or "") else fallback
    images = list(inner.iter("img"))
    if len(images) != 1:
        return
    real = images[0]
    if is_tracker(real) or is_hidden(real) or not image_address(real):
        return
    previews = [image for image in _images_beside(fallback) if _may_be_same(image, real)]
    if not (previews or real.get("alt") or next(fallback.iterancestors("figure"), None) is not None):
        return
    alt = real.get("alt") or next((preview.get("alt", "") for preview in previews), "")
    shown = previews[0] if previews and not is_hidden(previews[0]) else fallback
    for preview in previews[:1]:
        preview.tag = "span"
    address = image_address(real)
    shown.clear(keep_tail=True)
    shown.tag = "img"
    shown.attrib.update({"src": writable(address), "alt": writable(alt)})


def _is_preview(image: Element) -> bool:
    return image.get("aria-hidden") == "true" or bool(PREVIEW_CLASS.search(image.get("class", "")))


def _may_be_same(one: Element, other: Element) -> bool:
    return not (one.get("alt") and other.get("alt")) or one.get("alt") == other.get("alt")


def _images_beside(element: Element) -> Iterator[Element]:
    """The images that stand just before or after an element, in its frame and with no text between."""
    for inner in (element, *islice(element.iterancestors(), MAX_WRAPPERS)):
        if inner.tag in ("p", "figure", "li", "td"):
            return
        for beside, between in ((inner.getprevious(), inner.getprevious()), (inner.getnext(), inner)):
            if beside is None or between is None or beside.tag in ("noscript", "p", "figure"):
                continue
            images = list(islice(beside.iter("img"), 2))
            if len(images) == 1 and not f"{between.tail or ''}{whole_text(beside)}".strip():
                yield images[0]
        parent = inner.getparent()
        if parent is None or len(parent) > 1:
            return
