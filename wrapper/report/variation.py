"""What the samples show of their template: how much each value varies, what else does, what is optional."""

from wrapper.learning.template.survey import Survey
from wrapper.model.template import Node
from wrapper.page.items import Item, holder
from wrapper.page.visible_text import text_of
from wrapper.report.panel import Account, Kind, Panel
from wrapper.report.returned import Returned

SHADES = 4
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

    for node in survey.body.walk():
        if not node.children and len({tuple(texts) for texts in survey.texts(node) if texts}) > 1:
            left = [
                [item for item in own if not (page.overlaps(item) or holder(item).tag == "th")]
                for page, own in zip(returned, items_at(node))
            ]
            add("varies, not returned", "varies", VARIES, left)
        if node.optional and not survey.in_list(node) and not all(survey.texts(node)):
            add("optional part", "optional", OPTIONAL, items_at(node))
