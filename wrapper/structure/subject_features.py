"""What speaks for a text or picture being of the page's subject. A feature is a column over all of them."""

import re
from collections import Counter
from collections.abc import Iterable, Sequence
from functools import cached_property
from typing import Any, NamedTuple

import numpy as np
from numpy.typing import NDArray

from wrapper.page.script_json import LINKED_DATA, leaves
from wrapper.page.spelling import letters
from wrapper.page.visible_text import image_address, is_button
from wrapper.structure.cues import Cues
from wrapper.structure.outline import REGION_BITS, Box, Outline, slot_of
from wrapper.structure.sections import sections, under_other_pages
from wrapper.structure.trees import UNKNOWN

Column = NDArray[Any]

SCALES = (3, 10, 40)  # texts; the blocks of these sizes around a text are a row, a box and a section
MIN_CARDS = 3
MAX_LINKED_CHARS = 20_000
BREADCRUMB = Cues(["breadcrumb", "crumb", "bread"])
DECORATION = re.compile(r"(?i)logo|icon|banner|sprite|qr|avatar|badge|button|btn|flag|spacer|\.svg|\.gif")
FORMS = {
    "is_price": re.compile(r"[$€£¥￥₩₹₸₽]|\d ?(?:円|元|万|원|zł|Kč|kr|EUR|USD)").search,
    "is_date": re.compile(r"\d[-/.年]\d\d?[-/.月]\d|\b(?:19|20)\d\d\b").search,
    "is_label": re.compile(r"[:：]$").search,
    "has_colon": re.compile(r"[:：].").search,
    "is_sentence": re.compile(r"[.。][\"”]?$").search,
    "is_call": re.compile(r"[!?！？>»›→]$|©").search,
    "is_cut": re.compile(r"(?:\.\.\.|…)$").search,
}


def column(values: Iterable[object]) -> Column:
    return np.fromiter(values, np.float32)


class Parts:
    """The stretches of a page, and then its pictures."""

    def __init__(self, outline: Outline) -> None:
        self.outline = outline
        self.pictures = [box for box in outline.boxes.values() if box.tag == "img"]
        self.boxes = [stretch.box for stretch in outline.stretches] + self.pictures
        self.texts = [stretch.text + stretch.box.element.get("datetime", "") for stretch in outline.stretches]
        self.texts += [image_address(box.element) for box in self.pictures]
        self.said = set(self.texts)

    @cached_property
    def slots(self) -> list[tuple[object, ...]]:
        return list(map(slot_of, self.boxes))

    @cached_property
    def slot_counts(self) -> Counter[tuple[object, ...]]:
        return Counter(self.slots)

    @cached_property
    def _picture_numbers(self) -> dict[object, int]:
        return {box.element: at for at, box in enumerate(self.pictures, len(self.outline.stretches))}

    def pictures_in(self, box: Box) -> Iterable[int]:
        numbers = self._picture_numbers
        return (numbers[picture] for picture in box.element.iter("img") if picture in numbers)

    @cached_property
    def own_features(self) -> dict[str, Column]:
        """Return the features that need no other page."""
        return _of_texts(self) | _of_boxes(self) | _of_pictures(self)

    @cached_property
    def blocks(self) -> dict[str, NDArray[np.intp]]:
        """Return for each part where the blocks around it start and end."""
        outline, top = self.outline, self.outline.top
        kinds = Counter(
            (box.parent, box.tag, box.names[:1]) for box in outline.boxes.values() if box.size > 1
        )
        around: dict[Box | None, tuple[Box | None, ...]] = {None: (top,) * len(SCALES) + (None, top)}
        for box in outline.boxes.values():
            *scaled, card, shared = around[box.parent]
            size = box.end - box.start
            is_card = size > 1 and kinds[box.parent, box.tag, box.names[:1]] >= MIN_CARDS
            around[box] = (
                *[box if size >= scale else outer for scale, outer in zip(SCALES, scaled)],
                box if is_card else card,
                box if box.start <= outline.title < box.end else shared,
            )
        names = (*(f"in_{scale}" for scale in SCALES), "card", "with_title")
        blocks = dict(zip(names, zip(*(around[box] for box in self.boxes))))
        blocks["cards"] = tuple(card and card.parent for card in blocks["card"])
        return {
            name: np.array([(box.start, box.end, box.depth) if box else (0, 0, 0) for box in boxes]).T
            for name, boxes in blocks.items()
        }


def subject_features(page: Parts, others: Sequence[Parts]) -> dict[str, Column]:
    if not page.boxes:
        return {}
    features = page.own_features | _recurrence(page, others)
    # How much a text adds to the page: nothing if it is hidden or on every page, and less than its length.
    is_new = 1 - np.nan_to_num(features["recurs"])
    mass = np.sqrt(features["chars"]) * is_new * (1 - features["in_hidden"])
    count = len(page.outline.stretches)
    mass_before = _running_total(mass[:count])
    position = features["position"].astype(int)
    with np.errstate(all="ignore"):  # a page with no mass has unknown shares
        features |= _of_blocks(page, features, mass_before)
        before_title = mass_before[min(page.outline.title, count)]
        features["mass_from_title"] = (mass_before[position] - before_title) / mass_before[-1]
        features["page_links"] = np.full(len(position), (mass * features["in_link"]).sum() / mass.sum())
        features["page_cards"] = np.full(len(position), np.nanmax([0, *features["cards_mass"]]))
    features["position"] = position / max(count, 1)
    del features["depth"]
    return features


def _recurrence(page: Parts, others: Sequence[Parts]) -> dict[str, Column]:
    """Return the share of the other pages that have each text, and that have its markup."""
    if not others:
        unknown = np.full(len(page.boxes), UNKNOWN, np.float32)
        return {"recurs": unknown, "slot_recurs": unknown}
    texts = [column(text in other.said for text in page.texts) for other in others]
    slots = [column(slot in other.slot_counts for slot in page.slots) for other in others]
    return {"recurs": np.mean(texts, axis=0), "slot_recurs": np.mean(slots, axis=0)}


def _running_total(values: Column) -> Column:
    return np.concatenate([[0], np.cumsum(values)])


def _of_blocks(page: Parts, features: dict[str, Column], mass_before: Column) -> dict[str, Column]:
    """Return the features of the blocks around each part: the means over their texts, and their sizes."""
    count = len(page.outline.stretches)
    averaged = {
        "links": features["in_link"],
        "recurs": features["recurs"],
        "chars": features["chars"],
        "digits": features["digits"] > 0,
    }
    totals = {name: _running_total(values[:count]) for name, values in averaged.items()}
    pictures = np.array([box.start for box in page.pictures])
    of_blocks = {}
    for block, (start, end, depth) in page.blocks.items():
        exists = end > start
        size = np.where(exists, end - start, UNKNOWN)
        for name, total in totals.items():
            of_blocks[f"{block}_{name}"] = (total[end] - total[start]) / size
        share_of_mass = (mass_before[end] - mass_before[start]) / mass_before[-1]
        of_blocks[f"{block}_mass"] = np.where(exists, share_of_mass, UNKNOWN)
        of_blocks[f"{block}_size"] = size
        of_blocks[f"{block}_pictures"] = (pictures.searchsorted(end) - pictures.searchsorted(start)) / size
        of_blocks[f"{block}_height"] = np.where(exists, features["depth"] - depth, UNKNOWN)
    return of_blocks


def _of_texts(page: Parts) -> dict[str, Column]:
    outline = page.outline
    texts = [stretch.text for stretch in outline.stretches] + [""] * len(page.pictures)
    spellings = outline.spellings + [letters(box.element.get("alt", "")[:200]) for box in page.pictures]
    linked = letters(
        " ".join(text for _, text in leaves(outline.document.scripts.source(LINKED_DATA)))[:MAX_LINKED_CHARS]
    )
    starts = [(spelling or letters(text[:40]))[:30] for spelling, text in zip(spellings, texts)]
    counts = Counter(page.texts)
    features = {name: column(bool(has(text[-80:])) for text in texts) for name, has in FORMS.items()}
    return features | {
        "chars": column(len(text.encode()) for text in texts),
        "digits": column(sum(map(str.isdigit, text[:40])) / (len(text[:40]) or 1) for text in texts),
        "after_label": np.roll(features["is_label"], 1),
        "said_times": column(counts[text] for text in page.texts),
        "in_page_head": column(len(start) > 2 and start in outline.head_letters for start in starts),
        "in_linked_data": column(len(start) > 2 and start in linked for start in starts),
    }


class _Inherited(NamedTuple):
    """What a box has from the boxes around it."""

    is_control: bool = False
    in_form: bool = False  # some sites wrap a whole page in a form, which does not count
    has_property: bool = False
    link: str = ""


def _inherited(outline: Outline) -> dict[Box | None, _Inherited]:
    inherited: dict[Box | None, _Inherited] = {None: _Inherited()}
    for box in outline.boxes.values():
        outer, element = inherited[box.parent], box.element
        is_control = box.tag == "label" or (0 < box.size < 3 and is_button(element))
        is_form = box.tag == "form" and box.size < len(outline.stretches) / 2
        fills_its_parent = box.parent is not None and box.parent.size == box.size
        inherited[box] = _Inherited(
            outer.is_control or is_control,
            outer.in_form or is_form,
            "itemprop" in element.attrib or (fills_its_parent and outer.has_property),
            element.get("href", "#") if box.tag == "a" else outer.link,
        )
    return inherited


def _of_boxes(page: Parts) -> dict[str, Column]:
    outline, stretches = page.outline, page.outline.stretches
    at = np.array([*range(len(stretches)), *(box.start for box in page.pictures)])
    regions = np.array([box.regions for box in page.boxes])
    features = {f"in_{name}": (regions & bit > 0).astype(np.float32) for name, bit in REGION_BITS.items()}
    inherited = _inherited(outline)
    controls, forms, properties, links = zip(*(inherited[box] for box in page.boxes))
    # For each stretch, one more than the position of the heading over it, or 0.
    reach = np.zeros(len(stretches) + 1, np.float32)
    for heading, end in outline.view(sections):
        reach[heading.start : end] = heading.start + 1
    crumbs = {at for box in outline.named(BREADCRUMB) for at in range(box.start, box.end)}
    prose = np.array(outline.prose)
    title = stretches[outline.title].box if stretches else outline.top
    return features | {
        "in_breadcrumb": column(box.start in crumbs for box in page.boxes),
        "is_control": column(controls),
        "in_form_tag": column(forms),
        "has_property": column(properties),
        "leads_nowhere": column(link.startswith(("#", "javascript:")) for link in links),
        "has_query": column("?" in link for link in links),
        "heading": column(box.heading for box in page.boxes),
        "in_table": column(box.tag in ("td", "th", "dd", "dt") for box in page.boxes),
        "is_paragraph": column(box.tag == "p" for box in page.boxes),
        "under_other_pages": column(under_other_pages(outline))[at],
        "under_heading": np.where(reach[at] > 0, at - reach[at] + 1, np.nan),
        "under_title": (reach[at] == outline.title + 1).astype(np.float32),
        "twins": column(page.slot_counts[slot] for slot in page.slots),
        "from_title": (at - outline.title).astype(np.float32),
        "title_heading": np.full(len(at), title.heading, np.float32),
        "title_height": title.depth - page.blocks["with_title"][2],
        "prose_before": (prose.searchsorted(at) - prose.searchsorted(outline.title)).astype(np.float32),
        "prose_after": ((len(prose) - prose.searchsorted(at)) / max(len(prose), 1)).astype(np.float32),
        "position": at.astype(np.float32),
        "depth": column(box.depth for box in page.boxes),
    }


def _of_pictures(page: Parts) -> dict[str, Column]:
    count = len(page.outline.stretches)
    addresses = page.texts[count:]
    head = page.outline.document.head_text

    def after_texts(values: Iterable[object], of_texts: float = 0) -> Column:
        return column([*[of_texts] * count, *values])

    return {
        "is_picture": after_texts(True for _ in page.pictures),
        "is_decoration": after_texts(map(_is_decoration, page.pictures, addresses)),
        "width": after_texts(map(_width_of, page.pictures), of_texts=UNKNOWN),
        "picture_in_head": after_texts(_is_named_in(head, address) for address in addresses),
    }


def _is_decoration(picture: Box, address: str) -> bool:
    return bool(DECORATION.search(f"{address[-60:]} {' '.join(picture.names)}"))


def _width_of(picture: Box) -> float:
    width = picture.element.get("width", "")
    return int(width) if width.isdecimal() and len(width) < 6 else UNKNOWN


def _is_named_in(head: str, address: str) -> bool:
    """Only the start of a file's name is compared, since its end tells of the size."""
    start = address.partition("?")[0].rpartition("/")[2][:12]
    return len(start) > 5 and start in head
