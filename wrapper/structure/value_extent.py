"""How far the value of a label reaches: to the end of its line, or over the block that follows it."""

from collections.abc import Iterator, Sequence

from wrapper.page.items import BLOCKS, HEADINGS, MARK, Item, Text
from wrapper.page.reading_order import Step, outwards, steps_inside
from wrapper.page.trees import Element, whole_text
from wrapper.structure.labels import CAPTION, ICON, JOINED, Label, Texts
from wrapper.structure.outline import Box, common_box

PROSE_TAGS = frozenset({"p", "ul", "ol", "pre", "blockquote"})
MAX_LINES = 8  # of a value that goes on after line breaks, as an address does
LINE_BREAK = 2  # what a <br> adds to the number of a line

Position = tuple[int, int]  # a stretch, and a character in it


class Extents:
    def __init__(self, texts: Texts, labels: Sequence[Label]) -> None:
        self.texts, self.stretches, self.boxes = texts, texts.stretches, texts.outline.boxes
        # How the elements are marked up that hold the values after labels of each style.
        cells = ((label, self._following(label)) for label in labels)
        self._filled = {(label.style, cell.tag, cell.names) for label, cell in cells if cell and cell.size}

    def row(self, label: Label) -> Box:
        """The smallest box that holds the label and the text that would start its value."""
        start = self.texts.value_start(label)
        return common_box(label.box, label.first if start is None else start)

    def _following(self, label: Label) -> Box | None:
        own = _child_of(self.row(label), label.box)
        following = None if own is None else own.element.getnext()
        return None if following is None else self.boxes.get(following)

    def end(self, label: Label, is_alone: bool) -> int:
        """The stretch after the value. `is_alone` says that no later label is in the row."""
        start, row = self.texts.value_start(label), self.row(label)
        if start is None or label.kind == CAPTION:
            return label.after - (label.kind == CAPTION)
        cell = _child_of(row, self.stretches[start].box)
        is_below = self.stretches[start].line != self.stretches[label.first].line
        is_own_row = is_alone and row.start == label.first
        if is_below and self._has_lost_value(label, _child_of(row, label.box), cell):
            return label.after
        if (
            is_below
            and cell
            and (cell.tag in BLOCKS or self.stretches[cell.end - 1].line != self.stretches[start].line)
        ):
            return self._end_of_blocks(label, cell, is_own_row)
        return self._end_of_lines(start, row, MAX_LINES if is_own_row or is_below else 1)

    def _end_of_lines(self, start: int, row: Box, lines: int) -> int:
        block = _block_of(self.stretches[start].box)
        for end in range(start + 1, row.end):
            if step := self.stretches[end].line - self.stretches[end - 1].line:
                lines -= 1
                if not lines or step != LINE_BREAK or _block_of(self.stretches[end].box) is not block:
                    return end
        return row.end

    def _end_of_blocks(self, label: Label, cell: Box, is_own_row: bool) -> int:
        """A value goes on in each further <dd>, in the paragraphs under a heading, and in like blocks of its
        row.
        """
        end = cell.end
        for sibling in filter(None, map(self.boxes.get, cell.element.itersiblings())):
            is_prose = bool(label.box.heading) and {cell.tag, sibling.tag} <= PROSE_TAGS
            is_alike = (sibling.tag, sibling.names) == (cell.tag, cell.names) and (
                is_own_row or cell.tag == "dd"
            )
            if sibling.start != end or not (is_prose or is_alike or not sibling.size):
                break
            end = sibling.end
        return end

    def _has_lost_value(self, label: Label, own: Box | None, cell: Box | None) -> bool:
        """Does its own place for a value stand empty, so that the text below it is about something else?"""
        if cell and cell.tag in HEADINGS and (own is None or label.box.heading >= int(cell.tag[1])):
            return label.kind != ICON
        if own is None:
            return False
        if own.start < label.first or (cell and cell.tag == own.tag in ("dt", "th")):
            return True
        if (emptied := self._following(label)) and not emptied.size:
            is_like_the_label = emptied.tag == own.tag != "td" and emptied.names == own.names
            is_usual = emptied.tag != "td" and (label.style, emptied.tag, emptied.names) in self._filled
            if emptied.tag in ("dd", "span", "a") or is_like_the_label or is_usual:
                return True
        has_parts = len(own.element) > (own.tag not in ("li", "dl"))
        return (
            has_parts
            and cell is not None
            and own.tag == cell.tag
            and _starts_alike(own.element, cell.element)
        )

    def items(self, label: Label, stop: Position) -> list[Item]:
        """The elements and texts of a value, up to where it stops."""
        own = self.stretches[label.first].item
        if label.kind == CAPTION:
            return trimmed([own, *self._steps(own, label.first + 1, stop)])
        items: list[Item] = []
        if label.rest:
            items.append(
                Text(
                    own.text[label.rest : stop[1] if stop[0] == label.first else None], own.owner, own.is_tail
                )
            )
        if stop <= (label.after, 0) or (label.is_cut and stop[0] == label.first):
            return trimmed(items) if label.is_cut else []
        start = label.box.element if label.kind in (JOINED, ICON) else own
        return trimmed([*items, *self._steps(start, label.after + label.is_cut, stop)])

    def _steps(self, start: Element | Text, at: int, stop: Position) -> Iterator[Item]:
        """What follows `start`, the next stretch being `at`. Signs after the last stretch belong to it."""
        end = stop[0] + bool(stop[1])
        for step in outwards(start, backwards=False):
            pending: list[Step] = [step]
            while pending:
                each = pending.pop()
                if isinstance(each, Text):
                    if each.tag != MARK and at >= stop[0]:
                        yield Text(each.text[: stop[1]], each.owner, each.is_tail)
                        return
                    yield each
                    at += each.tag != MARK
                elif each is None or (box := self.boxes.get(each)) is None:
                    if at >= end:
                        return
                elif box.start >= end and (box.size or box.tag in BLOCKS):
                    return
                elif box.end > stop[0]:
                    pending += reversed(steps_inside(each))
                else:
                    yield each
                    if (at := box.end) >= end and box.tag in BLOCKS:
                        return


def _child_of(row: Box, box: Box) -> Box | None:
    while box is not row and box.parent:
        if box.parent is row:
            return box
        box = box.parent
    return None


def _block_of(box: Box) -> Box:
    while box.tag not in BLOCKS and box.parent:
        box = box.parent
    return box


def _starts_alike(row: Element, other: Element) -> bool:
    return len(other) > 0 and (row[0].tag, row[0].get("class")) == (other[0].tag, other[0].get("class"))


def trimmed(items: list[Item]) -> list[Item]:
    """Without the colon, and without empty cells, separators and line breaks at either end."""

    def is_blank(item: Item) -> bool:
        text = item.text if isinstance(item, Text) else whole_text(item)
        return not "".join(text.split()).strip(":：|/,")

    while items and is_blank(items[-1]):
        items.pop()
    while items and is_blank(items[0]):
        items.pop(0)
    if items and isinstance(first := items[0], Text):
        items[0] = Text(first.text.lstrip().lstrip(":："), first.owner, first.is_tail)
    return items
