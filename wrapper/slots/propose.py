"""The one proposer of columns. Each place of some units gives its text, parts, link and picture as slots."""

import dataclasses
import re
from collections import defaultdict
from collections.abc import Iterable, Iterator, Sequence
from itertools import islice

from msgspec.structs import replace

from wrapper.extract.locate import locate, read_items
from wrapper.extract.reading import Found
from wrapper.match.match_tables import ANY_HEADER
from wrapper.model.locators import AtNode, BySelector, InScript, Locator
from wrapper.model.template import ROW_HEADING, Node
from wrapper.page.items import GROUP, Item, Run, Text, has_word, holder
from wrapper.page.labels import as_key
from wrapper.page.reading_order import texts_beside
from wrapper.page.script_json import EVERY, LINKED_DATA, leaves
from wrapper.page.spelling import is_cut_short
from wrapper.page.table_grid import PATH_SEPARATOR
from wrapper.page.trees import Element
from wrapper.page.visible_text import BACKGROUND, first_text
from wrapper.slots.from_the_end import counted_from_the_end, without_shifted
from wrapper.slots.labels import label_over
from wrapper.slots.lists import heading_slots, list_slots
from wrapper.slots.main_text import find_body
from wrapper.slots.pairs import pair_slots
from wrapper.slots.places import Place, Places
from wrapper.slots.slot import SHOWN_SOURCES, Slot, SlotTable, Source, Unit
from wrapper.slots.split_amounts import is_in_split_amount, split_amount
from wrapper.slots.text_parts import STRAY_SIGNS, text_parts
from wrapper.structure.outline import Outline
from wrapper.template.survey import Survey
from wrapper.values.patterns import CURRENCY

DATA_ATTRIBUTES = ("datetime", "content", "value")
DESCRIPTIONS = ("title", "aria-label", "alt")  # all that a star rating or an icon says
NOT_AN_ADDRESS = re.compile(r"javascript:|#|about:")
META_NAME = re.compile(r"[\w:.-]+")
MAX_TEXTS_BESIDE_TITLE = 12  # a larger block that holds the page's title is the page, and no value
MAX_TEXTS = 400  # in one value; the main text may have more, and is found by itself
MAX_TEXTS_WITH_PARTS = 6
MAX_CUT_ITEMS = 16  # of one unit at one place; more are no row of facts
MIN_TELLING_CHARS = 3  # two columns of shorter values, such as counts, may be the same by chance
RANK_STEPS = 3  # of the likelihood of being about the subject; a finer difference between copies is noise
MAX_LINKED_DATA_STEPS = 3  # below an item's type; deeper values tell of other things


def page_table(survey: Survey) -> SlotTable:
    """Return the samples as the units of a table, with all their slots."""
    pages = zip(survey.samples, survey.matches)
    units = [Unit(sample, sample.document.body, match.found) for sample, match in pages]
    table = SlotTable(survey.template, lambda: units)
    table.slots = propose(table, [*pair_slots(table.units), *list_slots(survey), *_main_text(survey, table)])
    return table


def propose_cells(rows: SlotTable) -> None:
    """Give a list its slots."""
    rows.slots = propose(rows, heading_slots(rows))


def _main_text(survey: Survey, table: SlotTable) -> Iterator[Slot]:
    if body := find_body(survey):
        locators: list[Locator] = [AtNode(node) for node in body.rule.nodes]
        found = [
            [value for locator in locators for value in locate(locator, unit.scope, unit.sample.document)][:1]
            for unit in table.units
        ]
        yield Slot("text", locators, found, is_aligned=True, content=body.rule, is_article=body.is_long)


def propose(table: SlotTable, others: Iterable[Slot] = ()) -> list[Slot]:
    """Return the table's slots, those with the same values as one. `others` are its pairs and main text."""
    slots = [*others, *(slot for place in Places(table).with_data() for slot in _slots_at(table, place))]
    slots = without_shifted(slots)
    if not table.is_list:
        slots += _markup_slots(table)
    return _with_copies_merged(table, [slot for slot in slots if slot.values or slot.is_column])


def _slots_at(table: SlotTable, place: Place) -> Iterator[Slot]:
    number, item = next((number, items[0]) for number, items in enumerate(place.items) if items)
    outline = table.units[number].sample.outline
    if place.node and place.node.header and is_in_split_amount(table, place.node):
        return
    if place.node and place.node.header:
        source: Source = "heading" if place.node.header == ROW_HEADING else "text"
        whole = split_amount(table, place.node) or _read(table, place, source)
        whole.label = _header_of(table, place.node)
        whole.is_column = bool(whole.label)
        yield whole
        yield from _parts(table, place, whole) if whole.source == "text" else ()
    elif item.tag == "select":
        yield _options(table, place, item)
    elif _is_one_value(table, outline, item) and any(first_text(items[0]) for items in place.items if items):
        whole = _read(table, place, "text", pattern=STRAY_SIGNS if _has_stray_signs(place) else "")
        yield from counted_from_the_end(whole)
        for slot in _one_and_many(whole):
            slot.label = label_over(table, slot)
            yield slot
        if len(outline.inside(item)) <= MAX_TEXTS_WITH_PARTS:
            yield from _parts(table, place, whole)
    for source, attribute in _attributes(item):
        slot = _read(table, place, source, attribute=attribute)
        written = [holder(element).get(attribute, "") for _, element in slot.first_items()]
        if 2 * sum(bool(NOT_AN_ADDRESS.match(text.strip())) for text in written) <= len(written):
            yield from _one_and_many(slot)


def _header_of(table: SlotTable, column: Node) -> str:
    """Return "" for a column that has no header of its own, such as a spacer."""
    is_spacer = any(other.header.startswith(column.header + PATH_SEPARATOR) for other in table.columns)
    if is_spacer or column.header in (ROW_HEADING, ANY_HEADER) or re.search(r"#\d+$", column.header):
        return ""
    return column.header


def _options(table: SlotTable, place: Place, menu: Item) -> Slot:
    """Return the choices of a menu, such as a product's sizes, under the label before it."""
    start = place.locators()[0]
    path = f"{start.xpath}/" if isinstance(start, BySelector) else ""
    locator = BySelector(start.node, f"{path}descendant::option[@value != '']")
    found = [locate(locator, unit.scope, unit.sample.document) for unit in table.units]
    label = next((as_key(text.text) for text, _ in texts_beside(menu, backwards=True)), "")
    return Slot("options", [locator], found, many=True, label=label)


def _is_one_value(table: SlotTable, outline: Outline, item: Item) -> bool:
    inside = outline.inside(item)
    if (
        len(inside) > MAX_TEXTS_BESIDE_TITLE
        and not table.is_list
        and inside[0] <= outline.title <= inside[-1]
    ):
        return False
    return len(inside) <= MAX_TEXTS


def _has_stray_signs(place: Place) -> bool:
    """Loose text may start with its label's colon, or end in a separator."""
    return any(isinstance(items[0], Text) for items in place.items if items) and place.node is None


def _attributes(item: Item) -> Iterator[tuple[Source, str]]:
    if not isinstance(item, Element):
        return
    if item.tag == "a":
        yield "link", "href"
    if item.tag == "img" or BACKGROUND.search(item.get("style", "")):
        yield "picture", "src"
    yield from (("attribute", name) for name in DATA_ATTRIBUTES if item.get(name) and item.tag != "input")
    if not first_text(item):
        yield from [("attribute", name) for name in DESCRIPTIONS if item.get(name)][:1]


def _read(table: SlotTable, place: Place, source: Source, attribute: str = "", pattern: str = "") -> Slot:
    locators: list[Locator] = [replace(way, attribute=attribute, pattern=pattern) for way in place.locators()]
    is_cell = bool(place.node and place.node.header)  # a tick or a dash there is a value too
    found = []
    for unit, items in zip(table.units, place.items):
        values = read_items(items, locators[0], unit.sample.document)
        found.append([value for value in values if is_cell or has_word(value[0])])
    slot = Slot(source, locators, found, is_aligned=bool(place.node), is_by_position=place.is_by_position)
    for _, item in slot.first_items():
        slot.markup_name = holder(item).get("itemprop", "") if source != "part" else ""
        break
    return slot


def _one_and_many(slot: Slot) -> Iterator[Slot]:
    """Yield the first value of each unit and, if some unit has different ones, all the values too."""
    is_several = any(len({text for text, _ in found}) > 1 for found in slot.found)
    if is_several and not all(map(_is_one_text_folded, slot.found)):
        yield dataclasses.replace(slot, found=slot.found, many=True)
    yield dataclasses.replace(slot, found=[found[:1] for found in slot.found], is_first=is_several)


def _is_one_text_folded(found: Sequence[Found]) -> bool:
    """A page may show the start of a text, and hold all of it for a reader who asks for more."""
    texts = sorted((text for text, _ in found), key=len)
    return all(is_cut_short(text) and texts[-1].startswith(text.rstrip("…. ")) for text in texts[:-1])


def _parts(table: SlotTable, place: Place, whole: Slot) -> Iterator[Slot]:
    most = max(map(len, whole.found))
    if most > MAX_CUT_ITEMS or (len(set(whole.values)) == 1 < len(whole.values)):
        return
    is_title = any(holder(item).tag == "title" for _, item in whole.first_items())
    for pattern, label, form in text_parts(whole.values, most > 1, is_title):
        part = _read(table, place, "part", pattern=pattern)
        part.label, part.form = label, form
        if part.values != whole.values:
            yield dataclasses.replace(
                part, found=[found[:1] for found in part.found], is_first=max(map(len, part.found)) > 1
            )


def _markup_slots(table: SlotTable) -> Iterator[Slot]:
    """Yield what the pages declare in their title, their meta tags and their JSON-LD."""
    documents = [unit.sample.document for unit in table.units]
    ways: list[tuple[str, Locator]] = [("title", BySelector(0, "head/title"))]
    metas = (meta for document in documents for meta in document.root.iter("meta"))
    names = ((key, meta.get(key, "")) for meta in metas for key in ("property", "name", "itemprop"))
    for key, name in dict.fromkeys(names):
        if META_NAME.fullmatch(name):
            ways.append((name, BySelector(0, f"//meta[@{key}='{name}']", attribute="content")))
    paths = (path for document in documents for path, _ in leaves(document.scripts.source(LINKED_DATA)))
    for path in dict.fromkeys(tuple(step for step in path if isinstance(step, str)) for path in paths):
        if 1 < len(path) <= 1 + MAX_LINKED_DATA_STEPS and not path[-1].startswith("@"):
            ways.append((".".join(path), InScript([LINKED_DATA, path[0], 0, *path[1:], EVERY])))
    for name, locator in ways:
        found = [locate(locator, unit.scope, unit.sample.document) for unit in table.units]
        whole = Slot("markup", [locator], found, markup_name=name)
        if len(set(whole.texts)) > 1 or len(documents) == 1 or isinstance(locator, InScript):
            yield from _one_and_many(whole)
        if name == "title" and isinstance(locator, BySelector):
            for pattern, _, _ in text_parts(whole.values, is_several=False, is_title=True):
                cut = replace(locator, pattern=pattern)
                parts = [locate(cut, unit.scope, unit.sample.document) for unit in table.units]
                yield Slot("markup", [cut], parts, markup_name=name, form="fact")


def _with_copies_merged(table: SlotTable, slots: Sequence[Slot]) -> list[Slot]:
    """Return one slot for each set of values, with the other slots that have them as its `copies`."""
    alike: dict[object, list[Slot]] = defaultdict(list)
    for slot in slots:
        alike[slot.spellings, _own_place(table, slot)].append(slot)
    merged = []
    for same in alike.values():
        best, *copies = sorted(same, key=lambda slot: _rank(table, slot))
        labelled = {slot.label: slot for slot in reversed(copies) if slot.pairs or slot.is_column}
        if best.pairs or best.is_column:
            labelled.pop(best.label, None)
        best.copies = [slot for slot in copies if slot not in labelled.values()]
        best.content = next((slot.content for slot in same if slot.content), None)
        if best.source == "text" and not best.label:
            best.label = next(
                (slot.label for slot in best.copies if slot.source == "text" and slot.label), ""
            )
        best.is_article = any(slot.is_article for slot in same)
        merged += [best, *labelled.values()]
    return merged


def _own_place(table: SlotTable, slot: Slot) -> object:
    """Return where a slot stands, if that tells it from another slot with the same values."""
    if slot.rows:
        return slot
    if len(set(slot.spellings)) > 1 and max(map(len, slot.spellings)) >= MIN_TELLING_CHARS:
        return None
    for number, item in slot.first_items():
        return table.units[number].sample.outline.start_of(item)
    return None


def _rank(table: SlotTable, slot: Slot) -> tuple[object, ...]:
    """Of slots with the same values, that with the lowest rank is read."""
    likelihood, is_hidden, heading, texts = 0.0, False, 0, 0
    for number, item in islice(slot.first_items(), 1):
        sample = table.units[number].sample
        inside = sample.outline.inside(item)
        items = Run(GROUP, [part for _, part in slot.found[number] if part is not None])
        box = sample.outline.stretches[inside[0]].box if inside else sample.outline.top
        likelihood = 0 if table.is_list else round(sample.subject.of(items) * RANK_STEPS)
        is_hidden, heading, texts = box.is_in("hidden"), box.heading, len(inside)
    is_sure_pair = any(pair and pair.likelihood >= 0.5 for pair in slot.pairs)
    is_list_of_words = slot.many and max(map(len, slot.values)) < 120
    return (
        not (heading == 1 and slot.source == "text" and not table.is_list),
        not (is_sure_pair or slot.is_column),
        slot.source == "markup",
        is_hidden,
        slot.source not in SHOWN_SOURCES,
        slot.source == "part" and not slot.label,
        not re.search(CURRENCY, slot.values[0]) if slot.values else True,
        -likelihood,
        slot.source == "pair",
        slot.is_by_position or slot.is_first,
        not is_list_of_words,
        slot.many,
        texts,
        not slot.label,
        not slot.is_aligned,
        -len(slot.locators),
        not isinstance(slot.locators[0], AtNode) if slot.locators else False,
    )
