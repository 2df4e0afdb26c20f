"""What speaks for and against a slot being a column that users want. Each feature is a number."""

import re
from collections import Counter, defaultdict
from collections.abc import Sequence
from functools import lru_cache
from itertools import islice
from statistics import fmean
from typing import NamedTuple, get_args

import numpy as np
from numpy.typing import NDArray

from wrapper.page.items import Item, holder
from wrapper.page.labels import has_letter
from wrapper.page.plain_words import is_label_word
from wrapper.page.trees import Element
from wrapper.page.visible_text import is_struck
from wrapper.slots.slot import Slot, SlotTable, Source
from wrapper.structure.outline import Box, Outline, common_box
from wrapper.structure.row_proposals import kind_of
from wrapper.structure.rows import find_lists, list_with
from wrapper.structure.trees import UNKNOWN
from wrapper.template.samples import Sample
from wrapper.values.form import KINDS, pattern_of
from wrapper.values.patterns import IN_TEXT

Features = dict[str, float]
JUDGED_UNITS, JUDGED_ITEMS, JUDGED_VALUES = 5, 6, 12
SAME_START = 20  # letters; two texts that start alike for so long are one, perhaps cut short
MAX_PEERS = 40
PART_FORMS = (*IN_TEXT, "count", "measure", "fact", "framed")
# The features of the finder of the subject that are averaged over a slot's texts.
OF_TEXTS = """in_menu in_foot in_side in_related in_comments in_form in_caption in_head in_main in_link
in_bold in_item in_struck in_breadcrumb in_hidden is_control in_form_tag has_property leads_nowhere has_query
heading in_table is_paragraph under_other_pages under_title twins from_title title_height prose_before
position is_label after_label said_times in_page_head in_linked_data is_decoration width picture_in_head
recurs slot_recurs in_3_recurs in_10_recurs in_40_recurs in_3_links in_10_links in_40_links in_10_mass
in_40_mass card_size cards_mass cards_links with_title_size mass_from_title page_cards page_links""".split()
LOOKS = {
    **{f"is_{kind}": KINDS[kind].fullmatch for kind in ("url", "email", "year", "percent")},
    **{f"is_{form}": re.compile(rf"\W{{0,2}}(?:{IN_TEXT[form]})\W{{0,2}}").fullmatch for form in IN_TEXT},
    **{f"has_{form}": re.compile(IN_TEXT[form]).search for form in ("price", "date", "time", "number")},
    "has_two_prices": re.compile(rf"(?:{IN_TEXT['price']}).*?(?:{IN_TEXT['price']})").search,
    "is_phone": re.compile(r"\+?\(?\d{1,4}\)?(?:[ .()/-]{1,2}\d{2,8}){2,5}|\+?\d{9,13}").fullmatch,
    "is_score": re.compile(r"\d[.,]\d\d?(?: ?/ ?\d+)?").fullmatch,
    "is_code": re.compile(r"(?=.*\d)#?[A-Z\d][\w./-]{2,24}", re.A).fullmatch,
    "is_token": re.compile(r"(?=.*\d)(?=.*[A-Za-z])[\w+/=-]{24,}|[{\[]\s*[\"{].*").fullmatch,
    "is_file": re.compile(r"(?i)\.(?:pdf|docx?|xlsx?|zip)\b").search,
    "is_image_file": re.compile(r"(?i)\.(?:jpe?g|png|webp|gif|avif)\b").search,
    "has_letter": has_letter,
    "has_colon": re.compile(r"\D[:：](?!//)").search,
    "has_comma": re.compile(r", |[，、]").search,
    "has_bar": re.compile(r"[|｜·•]| [-–/>»] ").search,
    "has_brackets": re.compile(r"[(（\[【]").search,
    "starts_low": re.compile(r"[a-zа-я]").match,
    "starts_with_sign": re.compile(r"[^\w$€£¥#(\"“«【]").match,
    "ends_in_colon": re.compile(r"[:：]$").search,
    "ends_as_sentence": re.compile(r"[.。!！?？]$").search,
    "is_cut": re.compile(r"(?:\.\.\.|…)\W{0,2}$").search,
}


def describe(table: SlotTable, slots: Sequence[Slot]) -> list[Features]:
    pages = {sample: _Page(sample, table) for sample in table.samples}
    rivals = _Copies(table.slots)
    return [
        _of_kind(table, slot) | value_features(slot) | _of_place(table, slot, pages) | rivals.of(slot)
        for slot in slots
    ]


def _of_kind(table: SlotTable, slot: Slot) -> Features:
    features: Features = {f"source_{source}": slot.source == source for source in get_args(Source)}
    features |= {f"form_{form}": slot.form == form for form in PART_FORMS}
    copies = Counter(copy.source for copy in slot.copies)
    return features | {
        "in_row": table.is_list,
        "in_data_table": bool((slot.rows or table).columns),
        "units": len(table.units),
        "filled": slot.filled,
        "many": slot.many,
        "count": len(slot.values) / (sum(map(bool, slot.found)) or 1),
        "counts_differ": len({len(found) for found in slot.found if found}) > 1,
        "has_label": bool(slot.label),
        "label_chars": len(slot.label.encode()),
        "is_label_word": is_label_word(slot.label),
        "is_aligned": any(same.is_aligned for same in (slot, *slot.copies)),
        "ways": len(slot.locators),
        "is_by_position": slot.is_by_position,
        "is_first": slot.is_first,
        "is_main_text": slot.content is not None,
        "is_declared": any(same.markup_name for same in (slot, *slot.copies)),
        "markup_copies": copies["markup"],
        "copies": len(slot.copies),
    }


@lru_cache(maxsize=2**14)
def _looks(text: str) -> NDArray[np.float32]:
    ends = text if len(text) < 200 else f"{text[:100]} {text[-60:]}"
    digits = sum(map(str.isdigit, ends)) / (len(ends) or 1)
    return np.array([digits, *(bool(has(ends)) for has in LOOKS.values())], np.float32)


def value_features(slot: Slot) -> Features:
    values = slot.values[:: len(slot.values) // JUDGED_VALUES + 1] or [""]
    sizes = [len(value.encode()) for value in values]
    spellings = [spelling for spelling in slot.spellings if spelling]
    looks = np.mean([_looks(value) for value in values], axis=0).tolist()
    in_units = [{text for text, _ in found} for found in slot.found if found]
    is_alone = len(spellings) < 2
    return dict(zip(("digits", *LOOKS), looks)) | {
        "chars": fmean(sizes),
        "shortest": min(sizes),
        "longest": max(sizes),
        "all_chars": fmean([len(text.encode()) for text in slot.texts if text] or [0]),
        "words": fmean(value.count(" ") + 1 for value in values),
        "patterns": len(set(map(pattern_of, values))) / len(values),
        "distinct": UNKNOWN if is_alone else (len(set(spellings)) - 1) / (len(spellings) - 1),
        "shared": UNKNOWN if is_alone else len(set.intersection(*in_units)) / fmean(map(len, in_units)),
        "counts_up": _counts_up(slot.values[:JUDGED_VALUES]),
    }


def _counts_up(values: Sequence[str]) -> bool:
    numbers = [int(found[1]) for value in values if (found := re.fullmatch(r"\W*(\d{1,6})\W*", value))]
    steps = [later - earlier for earlier, later in zip(numbers, numbers[1:])]
    return len(numbers) > 2 and 2 * steps.count(1) > len(values)


class _Page:
    """Running totals over a sample's texts and pictures, so that a mean over any range takes two look-ups."""

    def __init__(self, sample: Sample, table: SlotTable) -> None:
        subject, outline = sample.subject, sample.outline
        self.outline, self.parts, self.likelihoods = outline, subject.parts, subject.likelihoods
        columns = {name: subject.features[name] for name in OF_TEXTS if subject.features}
        columns |= {name: np.zeros_like(self.likelihoods) for name in _MARKED}
        for pair in sample.pairs:
            columns["in_label"][outline.inside(pair.label)] = 1
            columns["in_pair"][pair.stretches.start : pair.stretches.stop] = 1
        for found in find_lists(outline)[:1]:
            columns["in_main_list"][found.rows[0].start : found.rows[-1].end] = found.likelihood
        for unit_number, unit in enumerate(table.units):
            for slot in (slot for slot in table.slots if slot.content and unit.sample is sample):
                for _, item in slot.found[unit_number]:
                    columns["in_main_text"][outline.inside(item) if item is not None else []] = 1
        constant = table.constant_texts
        columns["is_constant"][: len(outline.stretches)] = [
            stretch.text in constant for stretch in outline.stretches
        ]
        columns["subject"] = self.likelihoods
        self.names = list(columns)
        matrix = np.nan_to_num(np.array(list(columns.values()), np.float64).T, nan=-1)
        self.totals = np.vstack([np.zeros(len(columns)), matrix.cumsum(axis=0)])
        sizes = [
            0 if stretch.text in constant else len(stretch.text.encode()) for stretch in outline.stretches
        ]
        self.varying_chars = np.cumsum([0, *sizes]).tolist()
        self.masses = np.sqrt(sizes)  # a long text counts for less than its length
        self.subject_masses = self.masses * self.likelihoods[: len(sizes)]
        self.main_list = max((found.likelihood for found in find_lists(outline)), default=0)
        self.pair_count = len(sample.pairs)

    def span(self, item: Item, is_picture: bool) -> tuple[int, int] | None:
        """Return the range of texts or pictures that stands for an item."""
        if isinstance(item, Element) and item.tag == "option":  # the outline leaves a menu's choices out
            item = next(item.iterancestors("select"), item)
        box = self.outline.boxes.get(item) if isinstance(item, Element) else None
        if box and (is_picture or not box.size):
            start = next(iter(self.parts.pictures_in(box)), min(box.start, len(self.likelihoods) - 1))
            return (start, start + 1) if start >= 0 else None
        if box:
            return box.start, box.end
        inside = self.outline.inside(item)
        return (min(inside), max(inside) + 1) if inside else None

    def varying(self, start: int, end: int) -> int:
        last = len(self.varying_chars) - 1
        return int(self.varying_chars[min(end, last)] - self.varying_chars[min(start, last)])


_MARKED = ("in_label", "in_pair", "in_main_list", "in_main_text", "is_constant")


class _Extent(NamedTuple):
    """The features that tell a whole value from a part of it and from a block."""

    texts: int
    lines: int
    styles: int
    starts_constant: bool
    ends_constant: bool
    starts_with_heading: bool
    of_outer: float  # its share of the varying text in the smallest block that holds more
    outer_texts: int
    largest_child: float  # that child's share of its varying text
    holds_title: bool
    is_title: bool
    is_struck: bool
    of_text: float  # the share of its element's text that is the value
    in_unit: float  # the share of the unit's texts that come before it
    of_unit: float  # its share of the unit's texts
    has_picture: bool
    like_siblings: int
    main_list: float
    pair_count: int
    of_unit_chars: float  # its share of the unit's varying text


class _OfPair(NamedTuple):
    label_likelihood: float
    is_set_off: bool
    is_titled: bool
    is_in_text: bool
    label_is_link: bool
    block_size: int
    block_subject: float


class _OfList(NamedTuple):
    as_main_list: float  # the likelihood that the finder gives it
    rows_in_found: float  # its share of the rows that the finder sees
    list_mass: float
    list_subject_mass: float


_NOT_PLACED = dict.fromkeys(
    (*OF_TEXTS, *_MARKED, "subject", "least_subject", *_Extent._fields, *_OfPair._fields, *_OfList._fields),
    UNKNOWN,
)


def _of_place(table: SlotTable, slot: Slot, pages: dict[Sample, _Page]) -> Features:
    means, extents, least = [], [], []
    for number, _ in islice(slot.first_items(), JUDGED_UNITS):
        unit = table.units[number]
        page = pages[unit.sample]
        items = dict.fromkeys(item for _, item in slot.found[number][:JUDGED_ITEMS] if item is not None)
        spans = [span for item in items if (span := page.span(item, slot.source == "picture"))]
        if spans and slot.source != "markup":
            total = sum(page.totals[end] - page.totals[start] for start, end in spans)
            means.append(total / sum(end - start for start, end in spans))
            least.append(min(page.likelihoods[start:end].min() for start, end in spans))
            extents.append(_extent(page, next(iter(items)), unit.item, slot.found[number][0][0]))
    if not means:
        return _NOT_PLACED
    features = _NOT_PLACED | dict(zip(page.names, np.mean(means, axis=0).tolist()))
    features |= dict(zip(_Extent._fields, map(fmean, zip(*extents))))
    return features | {"least_subject": fmean(least)} | _of_pair(table, slot) | _of_list(table, slot, pages)


def _extent(page: _Page, item: Item, unit: Item, value: str) -> _Extent:
    outline, inside = page.outline, page.outline.inside(item)
    box = outline.boxes.get(holder(item), outline.top)
    start, end = (min(inside), max(inside) + 1) if inside else (box.start, box.start)
    stretches = outline.stretches[start:end]
    box = common_box(stretches[0].box, end - 1) if stretches else box
    outer = box
    while outer.parent and outer.size <= end - start:
        outer = outer.parent
    varying = page.varying(start, end)
    children = _children(outline, box) if box.size == end - start else []
    unit_box = outline.boxes.get(unit) if isinstance(unit, Element) else None
    in_unit = range(unit_box.start, unit_box.end) if unit_box else outline.inside(unit) or [0]
    whole = box
    while whole.parent and whole.parent.size == whole.size:
        whole = whole.parent
    largest_child = max((page.varying(child.start, child.end) for child in children), default=0)
    siblings = _children(outline, whole.parent or whole)
    return _Extent(
        texts=end - start,
        lines=len({stretch.line for stretch in stretches}),
        styles=len({kind_of(stretch.box) for stretch in stretches[:JUDGED_VALUES]}),
        starts_constant=bool(stretches) and not page.varying(start, start + 1),
        ends_constant=bool(stretches) and not page.varying(end - 1, end),
        starts_with_heading=bool(stretches) and bool(stretches[0].box.heading),
        of_outer=varying / (page.varying(outer.start, outer.end) or 1),
        outer_texts=outer.size,
        largest_child=largest_child / (varying or 1),
        holds_title=start <= outline.title < end,
        is_title=start == outline.title and end - start < 3,
        is_struck=any(is_struck(outer.element) for outer in (box, whole, box.parent or box)),
        of_text=min(1, len(value) / (sum(len(stretch.text) for stretch in stretches) or 1)),
        in_unit=(start - in_unit[0]) / len(in_unit) if in_unit else 0,
        of_unit=(end - start) / len(in_unit) if in_unit else 0,
        has_picture=box.element.find(".//img") is not None,
        like_siblings=sum(kind_of(sibling) == kind_of(whole) for sibling in siblings),
        main_list=page.main_list,
        pair_count=page.pair_count,
        of_unit_chars=varying / (page.varying(in_unit[0], in_unit[-1] + 1) or 1) if in_unit else 0,
    )


def _children(outline: Outline, box: Box) -> list[Box]:
    return [child for element in box.element[: 2 * JUDGED_VALUES] if (child := outline.boxes.get(element))]


def _of_pair(table: SlotTable, slot: Slot) -> Features:
    pairs = [(unit.sample, pair) for unit, pair in zip(table.units, slot.pairs) if pair]
    rows = [
        _OfPair(
            label_likelihood=pair.likelihood,
            is_set_off=pair.is_set_off,
            is_titled=pair.is_titled,
            is_in_text=pair.is_cut,
            label_is_link=bool((box := sample.outline.boxes.get(holder(pair.label))) and box.is_in("link")),
            block_size=len(pair.block),
            block_subject=fmean(sample.subject.of(other.label) for other in pair.block[:JUDGED_VALUES]),
        )
        for sample, pair in pairs[:JUDGED_UNITS]
    ]
    return dict(zip(_OfPair._fields, map(fmean, zip(*rows))))


def _of_list(table: SlotTable, slot: Slot, pages: dict[Sample, _Page]) -> Features:
    if not slot.rows:
        return {}
    by_page = []
    for unit, rows in zip(table.units, slot.row_items):
        page = pages[unit.sample]
        found = list_with(page.outline, rows)
        inside = [at for row in rows for at in page.outline.inside(row)]
        by_page.append(
            _OfList(
                as_main_list=found.likelihood if found else 0,
                rows_in_found=len(rows) / len(found.rows) if found else 0,
                list_mass=page.masses[inside].sum() / (page.masses.sum() or 1),
                list_subject_mass=page.subject_masses[inside].sum() / (page.subject_masses.sum() or 1),
            )
        )
    return dict(zip(_OfList._fields, map(fmean, zip(*by_page))))


class _Copies:
    """The slots by their values, which shows a slot that is only a poorer copy of another."""

    def __init__(self, slots: Sequence[Slot]) -> None:
        self._by_start: dict[tuple[int, str], list[Slot]] = defaultdict(list)
        self._by_style: dict[str, list[Slot]] = defaultdict(list)
        self._longest: Counter[str] = Counter()  # by source, of the slots that are one text each
        for slot in slots:
            self._by_style[_style_of(slot)].append(slot)
            if not slot.many:
                self._longest[slot.source] = max(self._longest[slot.source], _first_size(slot))
            for number, spelling in enumerate(slot.spellings):
                if spelling:
                    self._by_start[number, spelling[:SAME_START]].append(slot)

    def of(self, slot: Slot) -> Features:
        filled = [number for number, spelling in enumerate(slot.spellings) if spelling][:JUDGED_VALUES]
        spelling = slot.spellings[filled[0]] if filled else ""
        alike = self._by_start[filled[0], spelling[:SAME_START]][: 2 * JUDGED_VALUES] if filled else []
        fuller, longer, shorter = [0.0], [0.0], [0.0]
        for other in (other for other in alike if other is not slot):
            if all(other.spellings[number] == slot.spellings[number] for number in filled):
                fuller.append(other.filled - slot.filled)
            elif len(spelling) >= SAME_START and len(other.spellings[filled[0]]) > len(spelling):
                longer.append(len(other.spellings[filled[0]]) / len(spelling))
            elif len(spelling) >= SAME_START and other.source == "markup":
                shorter.append(len(other.spellings[filled[0]]) / len(spelling))
        peers = self._by_style[style][:MAX_PEERS] if (style := _style_of(slot)) else []
        return {
            "fuller_copy": max(fuller),
            "longer_copy": max(longer),
            "cut_in_markup": max(shorter),
            "of_longest": _first_size(slot) / (self._longest[slot.source] or 1),
            "style_labels": len(peers),
            "style_filled": fmean([peer.filled for peer in peers] or [UNKNOWN]),
            "style_varies": sum(len(set(filter(None, peer.spellings))) > 1 for peer in peers),
        }


def _style_of(slot: Slot) -> str:
    """Return how its label is marked up. The labels of one style are mostly all wanted, or none is."""
    return next((pair.style for pair in slot.pairs if pair), "")


def _first_size(slot: Slot) -> int:
    return len(slot.values[0]) if slot.values else 0
