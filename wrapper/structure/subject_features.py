"""What speaks for a text or picture being of the page's subject. A feature is a column over all of them."""

import re
from collections import Counter
from collections.abc import Iterable, Sequence
from functools import cached_property
from typing import Any

import numpy as np
from numpy.typing import NDArray

from wrapper.page.script_json import LINKED_DATA, leaves
from wrapper.page.spelling import letters
from wrapper.page.visible_text import image_address, is_button
from wrapper.structure.cues import Cues
from wrapper.structure.outline import HIDDEN, REGIONS, Box, Outline, slot_of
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
        self.boxes = [each.box for each in outline.stretches] + self.pictures
        self.texts = [each.text + each.box.element.get("datetime", "") for each in outline.stretches] + [
            image_address(box.element) for box in self.pictures
        ]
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
        return (at for each in box.element.iter("img") if (at := self._picture_numbers.get(each)) is not None)

    @cached_property
    def own_features(self) -> dict[str, Column]:
        """Those that need no other page."""
        return _of_texts(self) | _of_boxes(self) | _of_pictures(self)

    @cached_property
    def blocks(self) -> dict[str, NDArray[np.intp]]:
        """For each part, where the blocks around it start and end."""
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
    own, count = page.own_features, len(page.outline.stretches)
    unknown = np.full(len(page.boxes), UNKNOWN, np.float32)
    recurs = (
        column(sum(text in each.said for each in others) for text in page.texts) / len(others)
        if others
        else unknown
    )
    slot_recurs = (
        column(sum(slot in each.slot_counts for each in others) for slot in page.slots) / len(others)
        if others
        else unknown
    )
    mass = np.sqrt(own["chars"]) * (1 - np.nan_to_num(recurs)) * (1 - own["in_hidden"])
    features = own | {"recurs": recurs, "slot_recurs": slot_recurs}
    summed = {
        "links": own["in_link"],
        "recurs": recurs,
        "chars": own["chars"],
        "digits": own["digits"] > 0,
        "mass": mass,
    }
    totals = {name: np.concatenate([[0], np.cumsum(values[:count])]) for name, values in summed.items()}
    pictures = np.array([box.start for box in page.pictures])
    with np.errstate(all="ignore"):
        for block, (start, end, depth) in page.blocks.items():
            size = np.where(end > start, end - start, np.nan)
            features |= {
                f"{block}_{name}": (total[end] - total[start]) / size for name, total in totals.items()
            }
            features[f"{block}_mass"] = features[f"{block}_mass"] * size / totals["mass"][-1]
            features[f"{block}_size"] = size
            features[f"{block}_pictures"] = (pictures.searchsorted(end) - pictures.searchsorted(start)) / size
            features[f"{block}_height"] = own["depth"] - depth + 0 * size
        at = own["position"].astype(int)
        title = totals["mass"][min(page.outline.title, count)]
        features["mass_from_title"] = (totals["mass"][at] - title) / totals["mass"][-1]
        features["page_links"] = np.full(len(at), (mass * own["in_link"]).sum() / mass.sum())
        features["page_cards"] = np.full(len(at), np.nanmax([0, *features["cards_mass"]]))
        features["position"] = at / max(count, 1)
    del features["depth"]
    return features


def _of_texts(page: Parts) -> dict[str, Column]:
    outline = page.outline
    texts = [each.text for each in outline.stretches] + [""] * len(page.pictures)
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


def _of_boxes(page: Parts) -> dict[str, Column]:
    outline, stretches = page.outline, page.outline.stretches
    at = np.array([*range(len(stretches)), *(box.start for box in page.pictures)])
    regions = np.array([box.regions for box in page.boxes])
    features = {f"in_{name}": (regions >> bit & 1).astype(np.float32) for bit, name in enumerate(REGIONS)}
    # What a box inherits: that it is a control, lies in a form or has a property, and the heading over it.
    inherited: dict[Box | None, tuple[bool, bool, bool, str]] = {None: (False, False, False, "")}
    for box in outline.boxes.values():
        is_control, in_form, _, link = inherited[box.parent]
        element = box.element
        inherited[box] = (
            is_control or box.tag == "label" or (0 < box.size < 3 and is_button(element)),
            in_form or (box.tag == "form" and 2 * box.size < len(stretches)),
            "itemprop" in element.attrib
            or (box.parent is not None and box.parent.size == box.size and inherited[box.parent][2]),
            element.get("href", "#") if box.tag == "a" else link,
        )
    controls, forms, properties, links = zip(*(inherited[box] for box in page.boxes))
    reach = np.zeros(len(stretches) + 1, np.float32)
    for heading, end in outline.view(sections):
        reach[heading.start : end] = heading.start + 1
    crumbs = {at for box in outline.named(BREADCRUMB) for at in range(box.start, box.end)}
    prose = np.array(outline.prose)
    title = stretches[outline.title].box if stretches else outline.top
    return features | {
        "in_breadcrumb": column(box.start in crumbs for box in page.boxes),
        "in_hidden": (regions & HIDDEN > 0).astype(np.float32),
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
    pictures = list(zip(page.pictures, page.texts[count:]))
    widths = [box.element.get("width", "") for box in page.pictures]
    head = page.outline.document.head_text
    features: dict[str, list[object]] = {
        "is_picture": [1] * len(pictures),
        "is_decoration": [
            bool(DECORATION.search(f"{address[-60:]} {' '.join(box.names)}")) for box, address in pictures
        ],
        "width": [int(width) if width.isdecimal() and len(width) < 6 else UNKNOWN for width in widths],
        "picture_in_head": [
            len(name := address.partition("?")[0].rpartition("/")[2][:12]) > 5 and name in head
            for _, address in pictures
        ],
    }
    return {
        name: column([UNKNOWN if name == "width" else 0] * count + values)
        for name, values in features.items()
    }
