"""Noting what each value looked like on the samples, and what stood around it."""

import re
from collections.abc import Iterator, Sequence
from itertools import islice, takewhile
from typing import NamedTuple

from msgspec.structs import replace

from wrapper.applying.extractor import Extractor
from wrapper.extract.candidates import FieldSearch
from wrapper.extract.locate import first_found, locate, rows_of
from wrapper.extract.weigh import NEAR_TEXTS, is_in_head, is_struck_out, like_next, said_by, shares_its_line
from wrapper.match.exact_walk import Match, Scope
from wrapper.model.locators import Anchor, Context, InScript, Locator, UnderLabel, pick_of
from wrapper.model.rules import Field, Model, Records
from wrapper.page.items import Item, Text, holder, pieces, spot
from wrapper.page.labels import as_label, spelled_as_label
from wrapper.page.parse import Document
from wrapper.page.reading_order import texts_beside
from wrapper.page.trees import Element
from wrapper.page.visible_text import clean
from wrapper.slots.to_rules import shown
from wrapper.structure.outline import PROSE_CHARS
from wrapper.template.samples import Sample
from wrapper.values.form import Form, form_of

MAX_ROWS = 20  # of a page, that a column is described by
MIN_FOR_A_KIND = 3  # different values, before an untaught field is held to their kind
# One sample can't show that a link's text is constant, unless it is one that only says where it leads.
WAY_ON = re.compile(
    r"(?i)^\W+$|\b(?:next|prev|previous|older|newer|right|left|weiter|suivant)\b|^[上下]一|^[前次][のへ]|^다음"
)

Place = tuple[Scope, Document, Sample]


class _Instance(NamedTuple):
    """One value on one sample, with the texts on each side of it, the nearest first."""

    text: str
    item: Item
    document: Document
    label: str
    before: list[tuple[Text, bool]]
    after: list[tuple[Text, bool]]


def describe_values(model: Model, samples: Sequence[Sample]) -> None:
    """Sets the `form` and `context` of each field and key."""
    model.is_closed = all(sample.document.is_closed for sample in samples)
    extractor = Extractor(model)
    matches = [extractor.match(sample.document) for sample in samples]
    _describe(
        model.fields,
        model.records,
        [(match.found, match.document, sample) for match, sample in zip(matches, samples)],
        model.taught,
        True,
    )
    in_tables = {node.id for table in extractor.matcher.tables for node in table.walk()}
    for in_a_table in (
        locator for field in model.all_fields() for locator in field.locators if locator.node in in_tables
    ):
        if in_a_table.context:  # its header says which value it is, and the cells beside it may be moved
            in_a_table.context = Context(
                neighbours=in_a_table.context.neighbours, among=in_a_table.context.among
            )
    for search in Extractor(model).fields:
        if search.places and (context := search.places[0].context).label:
            context.searchable = all(_is_found_by_label(search, match) for match in matches)
    pages = [extractor.pairs.first_pairs(match) for match in matches]
    for key in model.keys:
        values = [page[key.label][1] for page in pages if key.label in page]
        key.many = any(len(value) > 1 for value in values)
        key.samples = shown(" | ".join(value) for value in values)
        key.form = _form([value for of_unit in values for value in of_unit], False) if key.usual else None


def _describe(
    fields: list[Field], lists: list[Records], places: Sequence[Place], taught: bool, is_page: bool
) -> None:
    for field in (field for field in fields if field.locators and not field.own_rule):
        field.form = _form(
            [text for scope, page, _ in places for text, _ in first_found(field, scope, page)], taught
        )
        field.locators = [
            replace(locator, context=_context(locator, field.many, places, is_page))
            for locator in field.locators
        ]
    for records in lists:
        rows = [
            (row, page, sample)
            for scope, page, sample in places
            for row in rows_of(records, scope, page)[:MAX_ROWS]
        ]
        _describe(records.columns, records.nested, rows, taught, False)


def _form(values: Sequence[str], taught: bool) -> Form | None:
    form = form_of(values)
    return form if form is None or taught or len(set(values)) >= MIN_FOR_A_KIND else replace(form, kind="")


def _is_found_by_label(search: FieldSearch, match: Match) -> bool:
    values = [text for text, _ in first_found(search.field, match.found, match.document)]
    return all(candidate.values == values for candidate in search.by_label(match))


def _context(locator: Locator, many: bool, places: Sequence[Place], is_page: bool) -> Context:
    if isinstance(locator, InScript):  # no texts stand beside it
        return Context(among=int(not many and all(len(locate(locator, *place[:2])) < 2 for place in places)))
    instances = []
    counts = set()
    others: list[Item] = []
    for scope, document, sample in places:
        found = locate(locator, scope, document)[: None if many else 1]
        if not found:
            continue
        first, last = found[0].item, found[-1].item
        if first is not None and last is not None:
            sides = [list(islice(texts_beside(*side), NEAR_TEXTS)) for side in ((first, True), (last, False))]
            sides = [_within(side, None if is_page else scope) for side in sides]
            instances.append(_Instance(found[0][0], first, document, sample.label_of(first), *sides))
            whole = locator if pick_of(locator) is None else replace(locator, pick=None)
            counts.add(len(peers := locate(whole, scope, document)))
            others += (item for _, item in peers[:MAX_ROWS] if item is not None and spot(item) != spot(first))
    context = Context(among=counts.pop() if len(counts) == 1 and not (many or locator.split) else 0)
    if not instances:
        return context
    values = {as_label(instance.text) for instance in instances}
    if len(instances) > 1:
        context.before = _anchor([instance.before for instance in instances], values)
        context.after = _anchor([instance.after for instance in instances], values)
    context.neighbours = form_of(text for instance in instances for text in _neighbours(instance, context))
    if isinstance(locator, UnderLabel):
        context.label = locator.label
    else:
        context.label = "" if locator.attribute else _label(instances)
    context.same_line = bool(context.label) and all(
        instance.before[:1] and instance.before[0][1] for instance in instances
    )
    if is_page:
        # So a post's date is told from those of its comments.
        if others and not many and all(map(shares_its_line, others)):
            context.is_alone = not any(shares_its_line(instance.item) for instance in instances)
        _note_on_page(context, locator, instances)
    return context


def _note_on_page(context: Context, locator: Locator, instances: Sequence[_Instance]) -> None:
    """What is checked for a field, and would be too slow for every cell of a list."""
    context.is_current = not any(is_struck_out(instance.item) for instance in instances)
    texts = {said_by(instance.item) for instance in instances} if locator.attribute == "href" else set()
    if len(texts) == 1 and (len(instances) > 1 or WAY_ON.search(min(texts))):
        context.says = min(texts)
    is_prose = any(len(instance.text.encode()) >= PROSE_CHARS for instance in instances) and not (
        locator.pattern or locator.split
    )
    context.goes_on = is_prose and not any(map(_has_like_next, instances))
    is_shown = holder(instances[0].item).tag not in ("title", "meta")
    context.in_head = is_shown and all(is_in_head(instance.text, instance.document) for instance in instances)


def _has_like_next(instance: _Instance) -> bool:
    return next(like_next(instance.item), None) is not None


def _within(texts: list[tuple[Text, bool]], row: Scope | None) -> list[tuple[Text, bool]]:
    """Of a cell's neighbours, those in its own row. What stands before the first row is no label."""
    if row is None:
        return texts
    parts = [part for items in islice(row.items.values(), 1) for part in pieces(items[0])]
    inside = {inner for part in parts if isinstance(part, Element) for inner in part.iter()}
    loose = set(map(spot, parts))
    return list(takewhile(lambda entry: holder(entry[0]) in inside or spot(entry[0]) in loose, texts))


def _neighbours(instance: _Instance, context: Context) -> Iterator[str]:
    """The varying texts that are next to the value, or near it and marked up like it."""
    element = holder(instance.item)
    for side, anchor in ((instance.before, context.before), (instance.after, context.after)):
        for distance, (text, _) in enumerate(side):
            is_alike = (holder(text).tag, holder(text).get("class")) == (element.tag, element.get("class"))
            if (is_alike or not distance) and not (anchor and anchor.distance == distance):
                yield clean(text.text)


def _anchor(sides: Sequence[list[tuple[Text, bool]]], values: set[str]) -> Anchor | None:
    for distance, texts in enumerate(zip(*sides)):
        labels = {as_label(text.text) for text, _ in texts}
        if len(labels) == 1 and (label := labels.pop()) and label not in values:
            return Anchor(label, distance)
    return None


def _label(instances: Sequence[_Instance]) -> str:
    """The text straight before the value, if that is a label and the same on all samples."""
    texts = {
        spelled_as_label(instance.before[0][0].text) if instance.before else "" for instance in instances
    }
    return min(texts) if len(texts) == 1 and any(instance.label in texts for instance in instances) else ""
