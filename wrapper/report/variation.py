"""What the samples show of their template: how much each value varies, what else does, what is optional."""

from collections.abc import Sequence

from wrapper.model.template import Node
from wrapper.page.items import Item, holder
from wrapper.page.spelling import letters
from wrapper.page.visible_text import text_of
from wrapper.report.panel import Account, Kind, Panel
from wrapper.report.returned import Returned
from wrapper.slots.slot import Slot
from wrapper.template.survey import Survey

SHADES = 4
MIN_COPY_CHARS = 4  # a shorter text equals a value by chance
SHOWN_CHARS = 200
VARIES = "It varies, but is navigation, a copy or too minor. An example can teach it."
OPTIONAL = "Some samples lack it."


def add_variation(panel: Panel, survey: Survey, left_out: Sequence[Slot]) -> None:
    for entry in panel.entries:
        values = [repr(account.value) for account in entry.accounts if account.value]
        if len(values) > 1:
            entry.shade = round(SHADES * (len(set(values)) - 1) / (len(values) - 1))
    pages = [id(sample.document.page) for sample in survey.samples]
    order = [pages.index(id(reading.document.page)) for reading in panel.readings]
    returned = [Returned(panel, page) for page in range(len(order))]

    def items_at(node: Node) -> list[list[Item]]:
        items = survey.items(node)
        return [items[index] for index in order]

    def add(name: str, kind: Kind, reason: str, items: list[list[Item]]) -> None:
        texts = [" | ".join(filter(None, map(text_of, item)))[:SHOWN_CHARS] for item in items]
        if any(texts):
            panel.add_parts(name, kind, [Account(text or None, reasons=[reason]) for text in texts], items)

    single = [entry for entry in panel.entries if entry.kind in ("field", "pair")]
    by_text = [
        {letters(text): entry for entry in single for value in entry.readings[page] for text in value.values}
        for page in range(len(order))
    ]

    def without_copies(page: int, items: list[Item]) -> list[Item]:
        """A page may show a value twice, for small screens and for large. Both are drawn as that value."""
        left = []
        for item in items:
            if len(text := letters(text_of(item))) >= MIN_COPY_CHARS and text in by_text[page]:
                by_text[page][text].copies.setdefault(page, []).append(item)
            else:
                left.append(item)
        return left

    shown: set[tuple[int, int]] = set()  # by sample and stretch
    for slot in _varying_texts(left_out):
        left = []
        for page, index in enumerate(order):
            items = []
            for item in dict.fromkeys(item for _, item in slot.found[index] if item is not None):
                stretches = {(index, at) for at in survey.samples[index].outline.inside(item)}
                if len(stretches) == 1 and not stretches <= shown and not returned[page].overlaps(item):
                    shown |= stretches
                    items.append(item)
            left.append(without_copies(page, [item for item in items if holder(item).tag != "th"]))
        add("varies, not returned", "varies", VARIES, left)
    for node in survey.body.walk():
        if node.optional and not survey.in_list(node) and not all(survey.texts(node)):
            add("optional part", "optional", OPTIONAL, items_at(node))


def _varying_texts(slots: Sequence[Slot]) -> list[Slot]:
    """Return the slots of whole texts that differ between the samples, those with most values first."""
    texts = [slot for slot in slots if slot.source == "text" and len(set(filter(None, slot.spellings))) > 1]
    return sorted(texts, key=lambda slot: (not slot.is_aligned, -len(slot.values)))
