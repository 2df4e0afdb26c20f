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


def stretch_after(stop: Position) -> int:
    """Return the first stretch that lies wholly after a value which stops here."""
    stretch, character = stop
    return stretch + 1 if character else stretch


class Extents:
    def __init__(self, texts: Texts, labels: Sequence[Label]) -> None:
        self.texts, self.stretches, self.boxes = texts, texts.stretches, texts.outline.boxes
        # How the elements are marked up that hold the values after labels of each style.
        cells = ((label, self._following(label)) for label in labels)
        self._filled = {(label.style, cell.tag, cell.names) for label, cell in cells if cell and cell.size}

    def row(self, label: Label) -> Box:
        """Return the smallest box that holds the label and the text that would start its value."""
        start = self.texts.value_start(label)
        return common_box(label.box, label.first if start is None else start)

    def _following(self, label: Label) -> Box | None:
        """Return the element after the label's, in its row."""
        label_cell = _child_of(self.row(label), label.box)
        if label_cell is None or (following := label_cell.element.getnext()) is None:
            return None
        return self.boxes.get(following)

    def end(self, label: Label, is_alone: bool) -> int:
        """Return the stretch after the value. `is_alone` says that no later label is in the row."""
        if label.kind == CAPTION:
            return label.after - 1
        start = self.texts.value_start(label)
        if start is None:
            return label.after
        row = self.row(label)
        has_the_row = is_alone and row.start == label.first
        line = self.stretches[start].line
        if line == self.stretches[label.first].line:
            return self._end_of_lines(start, row, MAX_LINES if has_the_row else 1)

        cell = _child_of(row, self.stretches[start].box)
        if self._has_lost_value(label, _child_of(row, label.box), cell):
            return label.after
        if cell and (cell.tag in BLOCKS or self.stretches[cell.end - 1].line != line):
            return self._end_of_blocks(label, cell, has_the_row)
        return self._end_of_lines(start, row, MAX_LINES)

    def _end_of_lines(self, start: int, row: Box, lines: int) -> int:
        block = _block_of(self.stretches[start].box)
        for end in range(start + 1, row.end):
            if step := self.stretches[end].line - self.stretches[end - 1].line:
                lines -= 1
                if not lines or step != LINE_BREAK or _block_of(self.stretches[end].box) is not block:
                    return end
        return row.end

    def _end_of_blocks(self, label: Label, cell: Box, has_the_row: bool) -> int:
        """A value goes on in further <dd>, in paragraphs under a heading, and in like blocks of its row."""
        takes_like_blocks = has_the_row or cell.tag == "dd"
        end = cell.end
        for sibling in filter(None, map(self.boxes.get, cell.element.itersiblings())):
            is_prose = bool(label.box.heading) and {cell.tag, sibling.tag} <= PROSE_TAGS
            is_alike = takes_like_blocks and (sibling.tag, sibling.names) == (cell.tag, cell.names)
            if sibling.start != end or not (is_prose or is_alike or not sibling.size):
                break
            end = sibling.end
        return end

    def _has_lost_value(self, label: Label, label_cell: Box | None, next_cell: Box | None) -> bool:
        """Return whether its place for a value stands empty, so that the text below is of another thing."""
        if next_cell and next_cell.tag in HEADINGS:
            is_no_subheading = label_cell is None or label.box.heading >= int(next_cell.tag[1])
            if is_no_subheading:
                return label.kind != ICON
        if label_cell is None:
            return False
        if label_cell.start < label.first or self._is_before_an_empty_value(label, label_cell):
            return True
        if next_cell is None or next_cell.tag != label_cell.tag:
            return False
        return label_cell.tag in ("dt", "th") or _are_like_rows(label_cell.element, next_cell.element)

    def _is_before_an_empty_value(self, label: Label, label_cell: Box) -> bool:
        empty = self._following(label)
        if empty is None or empty.size or empty.tag == "td":  # an empty cell may only be a spacer
            return False
        is_like_the_label = (empty.tag, empty.names) == (label_cell.tag, label_cell.names)
        is_like_other_values = (label.style, empty.tag, empty.names) in self._filled
        return empty.tag in ("dd", "span", "a") or is_like_the_label or is_like_other_values

    def items(self, label: Label, stop: Position) -> list[Item]:
        """Return the elements and texts of a value, up to where it stops."""
        text = self.stretches[label.first].item
        if label.kind == CAPTION:
            return trimmed([text, *self._steps(text, label.first + 1, stop)])
        stops_in_this_text = stop[0] == label.first
        items: list[Item] = []
        if label.rest:
            rest = text.text[label.rest : stop[1]] if stops_in_this_text else text.text[label.rest :]
            items.append(Text(rest, text.owner, text.is_tail))

        if label.is_cut:
            if stop[0] > label.first:
                items += self._steps(text, label.first + 1, stop)
        elif stop <= (label.after, 0):
            return []
        else:
            start = label.box.element if label.kind in (JOINED, ICON) else text
            items += self._steps(start, label.after, stop)
        return trimmed(items)

    def _steps(self, start: Element | Text, at: int, stop: Position) -> Iterator[Item]:
        """Yield what follows `start`, the next stretch being `at`. Signs at the end belong to it."""
        last_stretch, last_characters = stop
        end = stretch_after(stop)
        for outer_step in outwards(start, backwards=False):
            pending: list[Step] = [outer_step]
            while pending:
                step = pending.pop()
                if isinstance(step, Text):
                    if step.tag == MARK:
                        yield step
                    elif at < last_stretch:
                        yield step
                        at += 1
                    else:
                        yield Text(step.text[:last_characters], step.owner, step.is_tail)
                        return
                elif step is None or (box := self.boxes.get(step)) is None:  # a block ends here
                    if at >= end:
                        return
                elif box.start >= end and (box.size or box.tag in BLOCKS):
                    return
                elif box.end > last_stretch:  # the value ends inside it
                    pending += reversed(steps_inside(step))
                else:
                    yield step
                    at = box.end
                    if at >= end and box.tag in BLOCKS:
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


def _are_like_rows(row: Element, other: Element) -> bool:
    """Return whether both have a part for a label and one for a value, and start with the same markup."""
    least_parts = 1 if row.tag in ("li", "dl") else 2
    if len(row) < least_parts or not len(other):
        return False
    return (row[0].tag, row[0].get("class")) == (other[0].tag, other[0].get("class"))


def trimmed(items: list[Item]) -> list[Item]:
    """Return the items without the colon, empty cells, separators and line breaks at either end."""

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
