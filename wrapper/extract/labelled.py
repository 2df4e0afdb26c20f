"""Reading a page's pairs: the known labels by their saved paths, and what those leave over by the finder."""

import re
from collections.abc import Callable, Iterator, Sequence
from functools import cache
from itertools import islice

from wrapper.extract import evidence
from wrapper.extract.decide import decide
from wrapper.extract.evidence import Evidence
from wrapper.extract.locate import items_of
from wrapper.extract.pair_paths import ByPaths, pairs_by_paths
from wrapper.extract.reading import Candidate, Found, Reading
from wrapper.extract.weigh import form_evidence
from wrapper.match.exact_walk import Match
from wrapper.match.tolerant_walk import TolerantMatch
from wrapper.model.rules import Model, PairBlock
from wrapper.page.items import GROUP, Run, holder
from wrapper.page.labels import TERMS, as_label, singular
from wrapper.page.parse import Document
from wrapper.page.trees import Element, select, whole_text
from wrapper.structure.label_search import texts_labelled
from wrapper.structure.outline import Outline
from wrapper.structure.pair_blocks import Block, blocks_of
from wrapper.structure.pairs import KnownLabels, Pair, find_pairs, pairs_under_header
from wrapper.values.form import NO_VALUE

LARGE_BLOCK = 250  # elements; reading all of a larger one would cost several times the page's parse
NAMED_STYLE = re.compile(r"> (\w+)\.([^.:~+/]+)")  # the tag and the first class of a label's own element
BEFORE_LABELS = " \t\r\n\xa0\u3000\u200e\u200f:：·•|/-–*,;"
SURE_LABEL = 0.9  # that a text is a label, for a block that has none of the samples' labels


class PairsReader:
    def __init__(self, model: Model) -> None:
        self.rules = model.pair_blocks
        self.keys = {key.label: key for key in model.keys}
        self.takes_new_labels = not model.choices
        self.labels = frozenset(map(singular, self.keys))
        self.initials = {label[:1] for label in self.labels}
        self.expected = [key.label for key in model.keys if key.usual and not key.dropped]

    def read(self, matches: Sequence[Match]) -> dict[str, Reading]:
        """Under the names that the user gave them, in the order of the blocks."""
        candidates: dict[str, list[Candidate]] = {}
        seen: set[str] = set()
        for number, match in enumerate(matches):
            found = [(rule, block, _place(rule, match)) for rule, block in self.blocks(match)]
            self._add(candidates, seen, found, takes_new_labels=self.takes_new_labels and not number)
        document = matches[0].document
        if any(label not in seen and any(texts_labelled(label, document)) for label in self.expected):
            away = ((rule, block, evidence.AWAY_FROM_PLACE) for rule, block in self._anywhere(document))
            self._add(
                candidates,
                seen,
                [each for each in away if not seen.issuperset(self._usual_in(each[1]))],
                self.takes_new_labels,
            )
        readings = {}
        for label, own in candidates.items():
            key = self.keys.get(label)
            if key is None or not key.dropped:
                readings[key and key.name or label] = decide(own)
        return readings

    def _add(
        self,
        candidates: dict[str, list[Candidate]],
        seen: set[str],
        blocks: Sequence[tuple[PairBlock, Block, Evidence]],
        takes_new_labels: bool,
    ) -> None:
        """Where two blocks have a label, that with more of the samples' labels gives the value."""
        earlier = set(seen)
        labels = [
            pair.key for _, block, _ in blocks for pair in block if takes_new_labels or pair.key in self.keys
        ]
        own: dict[str, list[Candidate]] = {label: [] for label in labels if label not in earlier}
        for rule, block, place in sorted(blocks, key=lambda each: -self._count_known(each[1])):
            for label, pairs in _by_label(block).items():
                if label in own and (
                    candidate := self._candidate(pairs, rule, evidence.LATER_BLOCK if own[label] else place)
                ):
                    own[label].append(candidate)
        seen.update(own)
        candidates.update((label, each) for label, each in own.items() if each)

    def _count_known(self, block: Block) -> int:
        return sum(singular(pair.key) in self.labels for pair in block)

    def _usual_in(self, block: Block) -> list[str]:
        return [pair.key for pair in block if pair.key in self.keys and self.keys[pair.key].usual]

    def blocks(self, match: Match) -> Iterator[tuple[PairBlock, Block]]:
        return ((rule, block) for rule in self.rules for block in self.blocks_at(rule, match))

    def blocks_at(self, rule: PairBlock, match: Match) -> Iterator[Block]:
        for item in match.found.at(rule.node):
            if rule.header_row:
                yield list(pairs_under_header(item))
                continue
            saved, has_more = self._by_paths(rule, holder(item))
            labels = {pair.key for pair in saved}
            if saved:
                yield _outside_prose(saved, rule, match)
            for part in self._parts(holder(item), rule) if has_more else ():
                for _, block in self._wanted(rule, Outline(match.document, part), rule.styles):
                    yield _outside_prose([pair for pair in block if pair.key not in labels], rule, match)

    def _by_paths(self, rule: PairBlock, block: Element) -> ByPaths:
        """A label that stands twice may be one of a list's rows, which only the finder can tell."""
        if not rule.paths:
            return ByPaths([], has_more=True)
        pairs, has_more = pairs_by_paths(block, rule.paths, self.keys.keys() | rule.ignored)
        pairs = [pair for pair in pairs if pair.key not in rule.ignored]
        if len({pair.key for pair in pairs}) < len(pairs):
            return ByPaths([], has_more=True)
        return ByPaths(pairs, has_more)

    def _parts(self, block: Element, rule: PairBlock) -> list[Element]:
        """Of a large block, just the parts around the known labels and the elements that are marked up so."""
        is_large = cache(lambda element: next(islice(element.iter(), LARGE_BLOCK, None), None) is not None)
        if not (rule.styles and is_large(block)):
            return [block]
        named = {found.groups() for found in map(NAMED_STYLE.search, rule.styles) if found}
        labels = [each for tag, name in named for each in block.iter(tag) if name in each.get("class", "")]
        for text in select(block, "descendant::text()[normalize-space()]", smart_strings=True):
            if (
                text.lstrip(BEFORE_LABELS)[:1].casefold() in self.initials
                and singular(as_label(text)) in self.labels
            ):
                labels.append(text.getparent())
        parts = {_part_around(each, block, is_large) for each in labels}
        parts = {each for each in parts if parts.isdisjoint(each.iterancestors())}
        return (
            [each for each in block.iter(*{str(each.tag) for each in parts}) if each in parts]
            if parts
            else []
        )

    def first_pairs(self, match: Match) -> dict[str, tuple[Pair, list[str]]]:
        """For each label, the pair that gives its values, and those."""
        found: dict[str, tuple[Pair, list[str]]] = {}
        for rule, block in sorted(self.blocks(match), key=lambda each: -self._count_known(each[1])):
            found |= {
                pair.key: (pair, values)
                for pair in reversed(block)
                if pair.key not in found and (values := self.values(pair, rule))
            }
        return found

    def _anywhere(self, document: Document) -> Iterator[tuple[PairBlock, Block]]:
        for rule in [rule for rule in self.rules if not rule.header_row][:1]:
            styles = [style for each in self.rules for style in each.styles]
            outlines = (Outline(document, part) for part in self._parts(document.body, rule))
            found = (each for outline in outlines for each in self._wanted(rule, outline, styles))
            yield from (each for each in found if 2 * self._count_known(each[1]) > len(each[1]))

    def _wanted(
        self, rule: PairBlock, outline: Outline, styles: Sequence[str]
    ) -> Iterator[tuple[PairBlock, Block]]:
        """A block with a label of the samples is read whole, and so is one marked up as theirs were."""
        for block in blocks_of(find_pairs(outline, KnownLabels(self.labels, frozenset(styles)))):
            known = [pair for pair in block if singular(pair.key) in self.labels]
            beside = {pair.row.parent for pair in known if pair.row} | {pair.row for pair in known}
            alike = {*styles, *(pair.style for pair in known)}
            block = [
                pair
                for pair in block
                if pair.key not in rule.ignored
                and (
                    pair.style in alike
                    or not (styles or known)
                    or (pair.row and (pair.row in beside or pair.row.parent in beside))
                )
            ]
            is_alike = any(
                (not styles or (pair.style in styles and pair.is_set_off))
                and (pair.likelihood >= SURE_LABEL or holder(pair.label).tag in TERMS)
                for pair in block
            )
            if known or (is_alike and len({pair.key for pair in block}) == len(block)):
                yield rule, block

    def values(self, pair: Pair, rule: PairBlock) -> list[str]:
        values = pair.split(rule.splits_at_slash, rule.keeps_prose)
        if values and (key := self.keys.get(pair.key)) and key.ends_with:
            values[-1:] = filter(None, [values[-1].removesuffix(key.ends_with).strip()])
        return values

    def _candidate(self, pairs: Sequence[Pair], rule: PairBlock, place: Evidence) -> Candidate | None:
        """A label that one block has twice gives both its values."""
        found: list[Found] = []
        for pair in pairs:
            item, known = Run(GROUP, pair.items), [text for text, _ in found]
            found += [(value, item) for value in self.values(pair, rule) if value not in known]
        if not found:
            return None
        key = self.keys.get(pairs[0].key)
        form = key.form if key and not NO_VALUE.fullmatch(found[0][0]) else None
        return Candidate(
            found, [place, evidence.UNDER_LABEL, *form_evidence(found, form)], label=pairs[0].label
        )


def _outside_prose(block: Block, rule: PairBlock, match: Match) -> Block:
    """Return the pairs whose labels stand in none of the long values."""
    if not rule.prose:
        return block
    prose = {item for locator in rule.prose for item in items_of(locator, match.found, match.document)}
    return [
        pair for pair in block if prose.isdisjoint((holder(pair.label), *holder(pair.label).iterancestors()))
    ]


def _part_around(label: Element, block: Element, is_large: Callable[[Element], bool]) -> Element:
    """The largest element around it that is not a large block, if that has more text than the label."""
    part = label
    while part is not block and (outer := part.getparent()) is not None:
        if is_large(outer):
            has_value = len(whole_text(part).strip()) > len(whole_text(label).strip()) + 1
            return part if has_value or len(part) > 1 or part.tag in ("tr", "li", "p") else outer
        part = outer
    return part


def _place(rule: PairBlock, match: Match) -> Evidence:
    if isinstance(match, TolerantMatch):
        moved = evidence.moved(match.quality_of(rule.node), match.scorer.restyled)
        # Its label says what a value is, so a block that is surely the same one may stand elsewhere.
        return moved if match.scorer.restyled or moved.weight <= 0 else moved._replace(warning="")
    return evidence.AT_PLACE


def _by_label(pairs: Sequence[Pair]) -> dict[str, list[Pair]]:
    labelled: dict[str, list[Pair]] = {}
    for pair in pairs:
        same = labelled.setdefault(pair.key, [])
        if not same or (pair.row and same[0].row and same[0].row.parent is pair.row.parent):
            same.append(pair)
    return labelled
