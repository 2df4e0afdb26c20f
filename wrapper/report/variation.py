"""What the samples show of their template: how much each value varies, what else does, what is optional."""

from wrapper.learning.template.survey import Survey
from wrapper.model.template import Node
from wrapper.page.items import Item, holder
from wrapper.page.spelling import letters
from wrapper.page.visible_text import text_of
from wrapper.report.panel import Account, Kind, Panel
from wrapper.report.returned import Returned

SHADES = 4
MIN_COPY_CHARS = 4  # a shorter text equals a value by chance
SHOWN_CHARS = 200
VARIES = "It varies, but is navigation, a copy or too minor. An example can teach it."
OPTIONAL = "Some samples lack it."


def add_variation(panel: Panel, survey: Survey) -> None:
    for entry in panel.entries:
        values = [repr(each.value) for each in entry.accounts if each.value]
        if len(values) > 1:
            entry.shade = round(SHADES * (len(set(values)) - 1) / (len(values) - 1))
    pages = [id(sample.document.page) for sample in survey.samples]
    order = [pages.index(id(reading.document.page)) for reading in panel.readings]
    returned = [Returned(panel, page) for page in range(len(order))]

    def items_at(node: Node) -> list[list[Item]]:
        items = survey.items(node)
        return [items[index] for index in order]

    def add(name: str, kind: Kind, reason: str, items: list[list[Item]]) -> None:
        texts = [" | ".join(filter(None, map(text_of, own)))[:SHOWN_CHARS] for own in items]
        if any(texts):
            panel.add_parts(name, kind, [Account(text or None, reasons=[reason]) for text in texts], items)

    by_text = [
        {
            letters(text): entry
            for entry in panel.entries
            if entry.kind in ("field", "pair")
            for each in entry.readings[page]
            for text in each.values
        }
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

    for node in survey.body.walk():
        if not node.children and len({tuple(texts) for texts in survey.texts(node) if texts}) > 1:
            left = [
                [item for item in own if not (page.overlaps(item) or holder(item).tag == "th")]
                for page, own in zip(returned, items_at(node))
            ]
            add("varies, not returned", "varies", VARIES, [*map(without_copies, range(len(left)), left)])
        if node.optional and not survey.in_list(node) and not all(survey.texts(node)):
            add("optional part", "optional", OPTIONAL, items_at(node))
