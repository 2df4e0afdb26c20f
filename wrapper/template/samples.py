"""The sample pages: read, put in an order of their own, and checked for outliers."""

from collections import Counter
from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from functools import cached_property
from itertools import combinations, islice, pairwise
from statistics import median
from typing import NamedTuple

from lxml import etree

from wrapper.errors import LearnError
from wrapper.match.features import overlap
from wrapper.page.items import (
    BLOCKS,
    GROUP,
    STYLING,
    TRANSPARENT,
    UNSEEN,
    Item,
    Run,
    holder,
    pieces,
    spot,
    tag_of,
)
from wrapper.page.labels import COLON, MAX_LABEL_CHARS, TERMS, ends_in_colon
from wrapper.page.parse import Document
from wrapper.page.script_json import unnumbered
from wrapper.page.spelling import letters
from wrapper.page.trees import Element, whole_text
from wrapper.page.visible_text import NOT_READ, clean, first_text, shown_texts, text_of
from wrapper.structure.labels import NO_DIGITS
from wrapper.structure.outline import Outline, outline_of
from wrapper.structure.pairs import MIN_LABEL_LIKELIHOOD, POSSIBLE, Pair, find_pairs
from wrapper.structure.row_proposals import Rows, kind_of
from wrapper.structure.rows import SURELY_MAIN, find_lists, outermost_boxes
from wrapper.structure.sections import OTHER_PAGES
from wrapper.structure.subject import UNLIKELY, Subject

DATA_ATTRIBUTES = (
    "href",
    "src",
    "data-src",
    "data-original",
    "srcset",
    "content",
    "datetime",
    "title",
    "alt",
)
MAX_COMPARED = 4  # pages that show what recurs on a sample; the finders were fitted with no more
LEAST_LISTED = 0.1  # the likelihood of being the main list, from which on like rows are aligned as a list
RECURRING_LABELS = 0.2  # of the rows of a block of pairs, even if each page has other labels
MAX_REMARKS = 8  # texts after a value in its row, such as a link and a note
MAX_SHELL_CHARS = 100  # of a page's own text: a heading, and "Loading…"
MAX_FRAME_CHARS = 2000  # of its header and footer; with more, an unclosed tag has taken in the page
STRAY_LIKENESS = 0.6  # of the likeness that the other samples have to each other
MIN_LIKENESS = 0.15  # unrelated pages share about this much: html, body, div, a


class RowMark(NamedTuple):
    """It is the same for the rows of one list on all samples."""

    tag: str
    name: str
    spans_siblings: bool = False
    breaks: int = 0  # so many <br> end each row


@dataclass(eq=False)
class Sample:
    name: str
    position: int
    document: Document
    others: "Sequence[Sample]" = ()  # further pages of its template
    taught: frozenset[str] = frozenset()  # the letters of its examples; a value is never a label

    @property
    def outline(self) -> Outline:
        return outline_of(self.document)

    def _found_pairs(self, least: float) -> list[Pair]:
        pairs = find_pairs(self.outline, others=[each.outline for each in self.others], least=least)
        return [pair for pair in pairs if letters(pair.key) not in self.taught and not _is_title(pair.label)]

    @cached_property
    def pairs(self) -> list[Pair]:
        """If a list's rows start with texts that no other sample has, those are names and not labels."""
        pairs, stretches = self._found_pairs(MIN_LABEL_LIKELIHOOD), self.outline.stretches
        by_start = {self.outline.start_of(pair.label): pair for pair in pairs}
        for found in (each for each in find_lists(self.outline) if each.has_cells or self.others):
            firsts = {
                by_start[row.start]: stretches[row.start] for row in found.rows if row.start in by_start
            }
            known = {each.text for other in self.others for each in other.outline.stretches} if firsts else ()
            labels = sum(
                each.text in known
                or bool(COLON.search(each.text))
                or not (found.has_cells or each.box.tag not in TERMS)
                for each in firsts.values()
            )
            if labels <= len(firsts) * RECURRING_LABELS:
                pairs = [pair for pair in pairs if pair not in firsts]
        return pairs

    @cached_property
    def possible_pairs(self) -> list[Pair]:
        return self._found_pairs(POSSIBLE)

    @cached_property
    def _pair_by_stretch(self) -> dict[int, Pair]:
        pairs = self._found_pairs(MIN_LABEL_LIKELIHOOD) if self.others else self.possible_pairs
        return {at: pair for pair in (*pairs, *self.pairs) if pair.items for at in pair.stretches}

    @cached_property
    def _pair_by_start(self) -> dict[int, Pair]:
        return {self.outline.start_of(pair.label): pair for pair in reversed(self.pairs)}

    @cached_property
    def _possible_labels(self) -> set[int]:
        return {self.outline.start_of(pair.label) for pair in self.possible_pairs if not pair.is_cut}

    def may_be_label(self, stretch: int) -> bool:
        return stretch in self._possible_labels

    def pair_starting(self, item: Item) -> Pair | None:
        """The pair whose label it starts with."""
        return self._pair_by_start.get(at) if (at := self.outline.start_of(item)) >= 0 else None

    def pair_filling(self, item: Item) -> Pair | None:
        """Return the pair that it is the label or the row of. A larger block may only start with one."""
        pair = self.pair_starting(item)
        if pair is None or item.tag in ("body", "table", "ul", "dl"):
            return None
        beyond = [at for at in self.outline.inside(item) if at >= pair.stretches.stop]
        has_more_pairs = any(at in self._pair_by_start for at in beyond)
        is_row = item.tag in ("tr", "li") or (len(beyond) <= MAX_REMARKS and not has_more_pairs)
        return pair if is_row or pair.is_titled else None

    def pairs_over(self, value: Item) -> list[Pair]:
        """The pairs whose values it is a part of."""
        return list(dict.fromkeys(filter(None, map(self._pair_by_stretch.get, self.outline.inside(value)))))

    def label_of(self, value: Item) -> str:
        """The label that stands straight before it."""
        first = self.outline.start_of(value)
        pair = self._pair_by_stretch.get(first)
        return pair.key if pair and pair.stretches.start == first and not pair.is_cut else ""

    @cached_property
    def lists(self) -> list[Rows]:
        """Its lists that tell of its subject. Rows that each start with another label are pairs."""
        return [each for each in find_lists(self.outline, LEAST_LISTED) if self._is_a_list(each)]

    def row_mark(self, item: Item) -> RowMark | None:
        """Return the mark of the list whose row it is, or whose row it opens."""
        return self._row_marks.get(spot(item)) if self._row_marks else None

    @cached_property
    def _row_marks(self) -> dict[object, RowMark]:
        marks: dict[object, RowMark] = {}
        for found in self.lists:
            boxes = outermost_boxes(found)
            tag, name = Counter(map(kind_of, boxes)).most_common(1)[0][0]
            for row, box in zip(found.items, boxes):
                if isinstance(row, Run):
                    start = next(filter(first_text, pieces(row)), row)
                    marks[spot(start)] = RowMark(tag_of(start), "", True, found.breaks)
                elif box.tag == tag:  # a place has one tag, so a row with another is read by its looks
                    marks[box.element] = RowMark(tag, name)
        return marks

    def starts_with_a_cell(self, item: Item) -> bool:
        """Is its first text the first cell of a record? A name there may recur as a label does."""
        return self.outline.start_of(item) in self._first_cells

    @cached_property
    def _first_cells(self) -> set[int]:
        lists = (
            {row.start: self.outline.stretches[row.start].text for row in each.rows}
            for each in self.lists
            if each.has_cells
        )
        return {
            at
            for texts in lists
            if len(set(texts.values())) > 1
            for at in texts
            if not ends_in_colon(texts[at])
        }

    def _is_a_list(self, found: Rows) -> bool:
        rows = found.items
        is_sure = found.has_cells and found.likelihood >= SURELY_MAIN  # a title may have a colon in it
        labels = {
            pair.key for row in rows if (pair := self.pair_starting(row)) and not (is_sure and pair.is_cut)
        }
        are_copies = all(text_of(row) == text_of(rows[0]) for row in rows)  # for small and large screens
        return (
            not are_copies
            and 2 * len(labels) <= len(rows)
            and self.subject.of(Run(GROUP, [*rows])) >= UNLIKELY
        )

    @cached_property
    def subject(self) -> Subject:
        return Subject(self.outline, [each.outline for each in self.others])

    @cached_property
    def digests(self) -> dict[Element, int]:
        """Equal for elements with the same content, so that constant subtrees are skipped."""
        digests: dict[Element, int] = {}
        for element in reversed(list(self.document.root.iter())):
            if element.tag in UNSEEN:
                digests[element] = 0
                continue
            inner = [
                (digests[child], _squeezed(child.tail))
                for child in element
                if digests[child] or _squeezed(child.tail)
            ]
            data = [value for name, value in element.items() if name in DATA_ATTRIBUTES]
            digests[element] = hash((element.tag, _squeezed(element.text), *data, *inner)) or 1
        return digests

    @cached_property
    def sizes(self) -> dict[Element, int]:
        """How many elements each one holds, styling aside."""
        sizes: dict[Element, int] = {}
        for element in reversed(list(self.document.root.iter())):
            sizes[element] = sum(sizes[child] + (child.tag not in _PASSED_OVER) for child in element)
        return sizes

    @cached_property
    def json_digest(self) -> int:
        return hash(tuple(self.document.scripts.values()))

    @cached_property
    def structure(self) -> set[str]:
        return structure_of(self.document)


# What a sample has worked out beside the others.
_COMPARED = """pairs possible_pairs lists subject _row_marks _first_cells _possible_labels _pair_by_stretch
_pair_by_start""".split()


def _is_title(label: Item) -> bool:
    return any(each.tag == "h1" for each in (holder(label), *holder(label).iterancestors()))


def compare(samples: Sequence[Sample], taught: Mapping[Sample, frozenset[str]] | None = None) -> None:
    """Let the finders see each sample beside the others."""
    for at, sample in enumerate(samples):
        others = [*samples[at + 1 :], *samples[:at]][:MAX_COMPARED]
        own = taught[sample] if taught else sample.taught
        if (others, own) != (sample.others, sample.taught):
            sample.others, sample.taught = others, own
            for name in _COMPARED:
                vars(sample).pop(name, None)


def _squeezed(text: str | None) -> str:
    return " ".join(text.split()) if text else ""


def structure_of(document: Document) -> set[str]:
    """Which kind of element lies in which: the same for pages of a template, whatever their data.

    What follows a heading such as "You may also like" is kept apart, since a listing has such cards too.
    """
    kinds: dict[Element | None, str] = {document.root: ""}
    related = {
        inner
        for heading in document.body.iter("h2", "h3", "h4")
        if len(text := whole_text(heading).strip()) <= MAX_LABEL_CHARS and OTHER_PAGES.search(text)
        for block in islice(heading.itersiblings(), 1)
        for inner in block.iter()
    }
    structure = set()
    for element in document.body.iter():
        around = kinds.get(element.getparent(), "")
        if element.tag in _PASSED_OVER:
            kinds[element] = around
            continue
        name = (element.get("class") or element.get("id") or "").translate(NO_DIGITS).split()[:1]
        kinds[element] = kind = ".".join([str(element.tag), *name])
        structure.add(f"{around} {kind}" + " related" * (element in related))
    return structure | _json_structure(document) if _is_shell(document) else structure


def _is_shell(document: Document) -> bool:
    chars = 0
    walk = etree.iterwalk(document.body, events=("start", "end"))
    for event, element in walk:
        if event == "start" and element.tag in _NOT_OWN:
            walk.skip_subtree()
        else:
            chars += len(((element.text if event == "start" else element.tail) or "").strip())
        if chars > MAX_SHELL_CHARS:
            return False
    return len(text_of(document.body)) <= MAX_FRAME_CHARS


def _json_structure(document: Document) -> set[str]:
    """The same for JSON: which key lies in which."""
    paths = {tuple(step for step in path if isinstance(step, str)) for path, _ in document.scripts.values()}
    return {unnumbered(f"{outer}/{inner}") for path in paths for outer, inner in pairwise(path)}


def own_chars(samples: Sequence[Sample]) -> list[int]:
    """How much text each sample shows that not all the others show too."""
    texts = [set(map(clean, shown_texts(sample.document.body))) for sample in samples]
    shared = set.intersection(*texts) if len(texts) > 1 else set()
    return [sum(map(len, each - shared)) for each in texts]


def are_shells(samples: Sequence[Sample]) -> bool:
    """Do they show next to nothing of their own? Their data may then be in their JSON."""
    return max(own_chars(samples)) <= MAX_SHELL_CHARS


_PASSED_OVER = STYLING | TRANSPARENT | UNSEEN
_NOT_OWN = NOT_READ | {"header", "nav", "footer", "noscript"}
_NESTING = BLOCKS - TRANSPARENT - {"form"}


def needs_browser_tree(document: Document) -> bool:
    """Does lxml's parser nest the page's blocks otherwise than a browser, as it may after an unclosed tag?"""
    browser = document.parsed_by("browser")
    return document.parser == "browser" or _nesting(document) != _nesting(browser)


def _nesting(document: Document) -> Counter[int]:
    """How many characters lie in how many blocks."""
    characters: Counter[int] = Counter()
    depth = 0
    walk = etree.iterwalk(document.body, events=("start", "end"))
    for event, element in walk:
        if element.tag in _NESTING:
            depth += 1 if event == "start" else -1
        if event == "start" and element.tag in NOT_READ:
            walk.skip_subtree()
        elif text := element.text if event == "start" else element.tail:
            characters[depth] += sum(map(str.isalnum, text))
    return +characters


def in_fixed_order(samples: Sequence[Sample]) -> list[Sample]:
    """An order that depends only on the pages, so that the wrapper does too."""
    texts = {sample: sample.document.html.replace("\r\n", "\n") for sample in samples}  # as git may check out
    return sorted(samples, key=lambda sample: (-len(texts[sample]), texts[sample]))


def distinct(samples: Sequence[Sample]) -> list[Sample]:
    by_content: dict[tuple[int, int], Sample] = {}
    by_json = are_shells(samples)
    for sample in samples:
        by_content.setdefault((sample.digests[sample.document.root], by_json and sample.json_digest), sample)
    return list(by_content.values())


def outliers(samples: Sequence[Sample]) -> list[Sample]:
    """The samples that are far less like the others than those are like each other."""
    alike: dict[Sample, list[float]] = {sample: [] for sample in samples}
    for one, other in combinations(samples, 2):
        likeness = overlap(one.structure, other.structure)
        alike[one].append(likeness)
        alike[other].append(likeness)
    if len(samples) < 2:
        return []
    # Each sample's likeness to the nearer half of the others: high for every member of the majority.
    half = max(1, len(samples) // 2)
    support = {sample: median(sorted(values)[-half:]) for sample, values in alike.items()}
    best = max(support.values())
    if best < MIN_LIKENESS:
        names = ", ".join(sample.name for sample in samples[:5])
        raise LearnError(f"These pages share no template: {names}. Give pages of one kind from one site.")
    usual = [sample for sample in samples if support[sample] >= STRAY_LIKENESS * best]
    # A large minority supports itself, but has next to nothing in common with the most typical page.
    typical = max(usual, key=lambda sample: sum(alike[sample]))
    kept = {sample for sample in usual if overlap(sample.structure, typical.structure) >= MIN_LIKENESS}
    return [sample for sample in samples if sample not in kept]
