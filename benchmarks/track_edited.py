"""The `edited` track: a taught value after a small change to it or to its row."""

import copy
import tempfile
from collections.abc import Callable, Iterator
from dataclasses import dataclass
from pathlib import Path
from statistics import mean

from lxml.etree import _Element as Element
from metrics import canon_for, squash
from redesign import letters_of, parse, serialised
from sites import Site
from tracks import Note, Run

PAGES = 5
MIN_LABEL, MAX_LABEL = 2, 30  # letters
ROW_TAGS = ("tr", "li", "p")
HOLDS_ROWS = ("body", "dl", "ul", "table", "tbody")
NEW_LABEL, NEW_VALUE = "Stock code:", "Heron 5820"


@dataclass
class Spot:
    """The element that holds a value, and the row that holds it with its label."""

    value: Element
    row: Element

    def label(self) -> str:
        before, _, after = letters_of(self.row).rpartition(letters_of(self.value))
        return "" if after else before

    def like_neighbour(self) -> Element | None:
        """The row before or after, if nothing but its text sets it apart."""
        for other in (self.row.getprevious(), self.row.getnext()):
            if other is None or not isinstance(other.tag, str) or other.xpath(".//@id | .//@itemprop"):
                continue
            if markup_of(other) == markup_of(self.row):
                return other
        return None


def markup_of(row: Element) -> list[tuple]:
    return [
        (element.tag, element.get("class"), set(element.attrib) - {"href", "title"})
        for element in row.iter("*")
    ]


def find_spot(root: Element, value: str) -> Spot | None:
    """None unless exactly one element holds just this value."""
    wanted = squash(value)
    found = [
        element for element in root.xpath("body//*") if len(element) == 0 and squash(element.text) == wanted
    ]
    if not wanted or len(found) != 1:
        return None
    row = found[0]
    for outer in row.iterancestors():
        if row.tag in ROW_TAGS or outer.tag in HOLDS_ROWS or len(letters_of(outer)) > len(wanted) + MAX_LABEL:
            break
        row = outer
    return Spot(found[0], row)


def empty_value(spot: Spot) -> None:
    spot.value.text = ""


def remove_row(spot: Spot) -> None:
    spot.row.getparent().remove(spot.row)


def insert_row(spot: Spot) -> None:
    added = copy.deepcopy(spot.row)
    copies = dict(zip(spot.row.iter(), added.iter()))
    label = next((copy for copy in copies if copy is not spot.value and squash(copy.text)), spot.row)
    texts = {label: NEW_LABEL, spot.value: NEW_VALUE}
    for original, duplicate in copies.items():
        duplicate.text, duplicate.tail = texts.get(original), None
    spot.row.addprevious(added)


def swap_rows(spot: Spot) -> None:
    other = spot.like_neighbour()
    first, second = (other, spot.row) if other is spot.row.getprevious() else (spot.row, other)
    first.addprevious(second)


TAKE_THE_VALUE = (empty_value, remove_row)


def edited_pages(page: Path, value: str, sample_text: str) -> Iterator[tuple[Callable, bytes]]:
    """A row is edited only if it has a label, which is a text that a sample shows as well."""
    root = parse(page)
    if (spot := find_spot(root, value)) is None:
        return
    changes = [empty_value]
    if len(spot.label()) >= MIN_LABEL and spot.label() in sample_text:
        changes += [remove_row] if spot.like_neighbour() is None else [remove_row, insert_row, swap_rows]
    for change in changes:
        changed = copy.deepcopy(root)
        change(find_spot(changed, value))
        yield change, serialised(changed)


def edited(site: Site, run: Run, note: Note) -> float | None:
    """The share of edits after which a field is still right, or is empty because its value is gone."""
    taught = {key for example in site.examples().values() for key in example}
    canons = {key: canon_for(site.values("fields", key)) for key in taught}
    sample_text = letters_of(parse(site.train[0]).find("body"))

    def answers(page: Path) -> dict[str, str]:
        fields = run(page).get("fields") or {}
        return {key: canon(fields.get(key)) for key, canon in canons.items()}

    verdicts = []
    with tempfile.TemporaryDirectory() as folder:
        for page in site.test[:PAGES]:
            unedited, path = answers(page), Path(folder, page.name)
            single = {k: v[0] for k, v in site.of(page, "fields").items() if k in taught and len(v) == 1}
            for key in (key for key in single if unedited[key] == canons[key](single[key])):
                for change, html in edited_pages(page, single[key], sample_text):
                    path.write_bytes(html)
                    answer = answers(path)[key]
                    verdicts.append(answer == unedited[key] or (not answer and change in TAKE_THE_VALUE))
                    if not verdicts[-1]:
                        note(f"{page.name} {key}: after {change.__name__}, got {answer!r:.100}")
    return mean(verdicts) if verdicts else None
