"""The label of a slot: what the page itself calls its values."""

import re
from collections.abc import Sequence

from wrapper.match.features import tooltip_label
from wrapper.page.labels import LABEL_TAGS, as_key, ends_in_colon
from wrapper.slots.slot import Slot, SlotTable
from wrapper.structure.outline import Outline, common_box
from wrapper.template.samples import Sample
from wrapper.values.patterns import CURRENCY

JUDGED_UNITS = 12
OF_PAGES, OF_ROWS = 0.5, 0.75  # a label is on more; a frequent value, such as a town, may be in half the rows
MOST_OF_IT = 0.7  # of what stands under a heading, for a value to be called after it
MAX_SECTION_TEXTS = 200


def label_over(table: SlotTable, slot: Slot) -> str:
    """Return the label that most of its values stand under, or that their tooltip gives."""
    found, constant = [], []
    items = list(slot.first_items())  # they are judged all over, since one page's rows may share a brand
    for number, item in items[:: len(items) // (JUDGED_UNITS + 1) + 1]:
        sample = table.units[number].sample
        found.append(sample.label_of(item) or tooltip_label(item))
        inside = [
            at for _, part in slot.found[number] if part is not None for at in sample.outline.inside(part)
        ]
        constant.append(_heading_over(sample, inside) if inside else "")
    # A text that the finder of pairs doubts is a label only if it recurs.
    share = OF_ROWS if table.is_list else OF_PAGES
    label = _of_most(found, share, least=1) or _of_most(constant, share, least=2)
    return "" if re.fullmatch(CURRENCY, label) else label


def _of_most(labels: Sequence[str], share: float, least: int) -> str:
    label = max(labels, key=labels.count, default="")
    return label if labels.count(label) >= least and labels.count(label) > share * len(labels) else ""


def _heading_over(sample: Sample, inside: Sequence[int]) -> str:
    """Return the heading or label straight before these texts, if they are most of what stands under it."""
    outline, at = sample.outline, inside[0] - 1
    if at < 0:
        return ""
    text, _, box, _ = outline.stretches[at]
    is_marked = box.heading > 1 or not LABEL_TAGS.isdisjoint((box.tag, (box.parent or box).tag))
    if not (is_marked or ends_in_colon(text) or sample.may_be_label(at)):
        return ""
    chars = sum(len(outline.stretches[number].text) for number in set(inside))
    return as_key(text) if chars >= MOST_OF_IT * _section_chars(outline, at) else ""


def _section_chars(outline: Outline, heading: int) -> int:
    """Return the length of what follows a heading in its block, up to the next one that looks like it."""
    box = outline.stretches[heading].box
    end = min(common_box(box, heading + 1).end, heading + MAX_SECTION_TEXTS)
    chars = 0
    for stretch in outline.stretches[heading + 1 : end]:
        if chars and stretch.box is not box and (stretch.box.tag, stretch.box.names) == (box.tag, box.names):
            break
        chars += len(stretch.text)
    return chars
