"""Reading a page's pairs: the known labels by their saved paths, and what those leave over by the finder."""

from collections.abc import Iterator, Sequence
from typing import NamedTuple

from wrapper.extract import evidence
from wrapper.extract.decide import decide
from wrapper.extract.evidence import Evidence
from wrapper.extract.locate import items_of
from wrapper.extract.pair_paths import ByPaths, pairs_by_paths
from wrapper.extract.pair_search import PairSearch
from wrapper.extract.reading import Candidate, Found, Reading
from wrapper.extract.weigh import form_evidence
from wrapper.match.exact_walk import Match
from wrapper.match.tolerant_walk import TolerantMatch
from wrapper.model.rules import Model, PairBlock
from wrapper.page.items import GROUP, Run, holder
from wrapper.page.parse import Document
from wrapper.page.trees import Element, self_and_ancestors
from wrapper.structure.label_search import texts_labelled
from wrapper.structure.pair_blocks import Block
from wrapper.structure.pairs import Pair, pairs_under_header
from wrapper.values.form import NO_VALUE


class FoundBlock(NamedTuple):
    rule: PairBlock
    pairs: Block
    place: Evidence  # how it was found


class PairsReader:
    def __init__(self, model: Model) -> None:
        self.rules = model.pair_blocks
        self.keys = {key.label: key for key in model.keys}
        self.takes_new_labels = not model.choices
        self.expected = [key.label for key in model.keys if key.usual and not key.dropped]
        self._search = PairSearch(self.keys)

    def read(self, matches: Sequence[Match]) -> dict[str, Reading]:
        """Return the values under the names that the user gave them, in the order of the blocks."""
        candidates: dict[str, list[Candidate]] = {}  # a label with no value has an empty list
        for match in matches:
            takes_new_labels = self.takes_new_labels and match is matches[0]
            self._add(candidates, list(self.blocks(match)), takes_new_labels)

        document = matches[0].document
        lacking = [label for label in self.expected if label not in candidates]
        if any(any(texts_labelled(label, document)) for label in lacking):
            moved = [block for block in self._anywhere(document) if self._usual_in(block) - candidates.keys()]
            self._add(candidates, moved, self.takes_new_labels)

        readings = {}
        for label, offered in candidates.items():
            key = self.keys.get(label)
            if not offered or (key and key.dropped):
                continue
            name = key.name if key and key.name else label
            readings[name] = decide(offered)
        return readings

    def _add(
        self, candidates: dict[str, list[Candidate]], blocks: Sequence[FoundBlock], takes_new_labels: bool
    ) -> None:
        """Add the labels that are not there yet. Of two blocks, that with more known labels comes first."""
        added: dict[str, list[Candidate]] = {}
        for block in blocks:
            for pair in block.pairs:
                if pair.key not in candidates and (takes_new_labels or pair.key in self.keys):
                    added[pair.key] = []
        for block in self._best_known_first(blocks):
            for label, pairs in _by_label(block.pairs).items():
                if label not in added:
                    continue
                place = evidence.LATER_BLOCK if added[label] else block.place
                if candidate := self._candidate(pairs, block.rule, place):
                    added[label].append(candidate)
        candidates.update(added)

    def _best_known_first(self, blocks: Sequence[FoundBlock]) -> list[FoundBlock]:
        return sorted(blocks, key=lambda block: -len(self._search.known_in(block.pairs)))

    def _usual_in(self, block: FoundBlock) -> set[str]:
        return {pair.key for pair in block.pairs if pair.key in self.keys and self.keys[pair.key].usual}

    def blocks(self, match: Match) -> Iterator[FoundBlock]:
        for rule in self.rules:
            for pairs in self.blocks_at(rule, match):
                yield FoundBlock(rule, pairs, _place(rule, match))

    def blocks_at(self, rule: PairBlock, match: Match) -> Iterator[Block]:
        for item in match.found.at(rule.node):
            if rule.header_row:
                yield list(pairs_under_header(item))
                continue
            saved, has_more = self._by_paths(rule, holder(item))
            if saved:
                yield _outside_prose(saved, rule, match)
            if not has_more:
                continue
            read = {pair.key for pair in saved}
            for block in self._search.in_block(holder(item), rule, match.document):
                yield _outside_prose([pair for pair in block if pair.key not in read], rule, match)

    def _by_paths(self, rule: PairBlock, block: Element) -> ByPaths:
        """A label that stands twice may be one of a list's rows, which only the finder can tell."""
        if not rule.paths:
            return ByPaths([], has_more=True)
        pairs, has_more = pairs_by_paths(block, rule.paths, self.keys.keys() | rule.ignored)
        pairs = [pair for pair in pairs if pair.key not in rule.ignored]
        if len({pair.key for pair in pairs}) < len(pairs):
            return ByPaths([], has_more=True)
        return ByPaths(pairs, has_more)

    def _anywhere(self, document: Document) -> list[FoundBlock]:
        """Return the blocks of known labels on the whole page. They are read by the first rule's settings."""
        rule = next((rule for rule in self.rules if not rule.header_row), None)
        if rule is None:
            return []
        styles = [style for other in self.rules for style in other.styles]
        blocks = self._search.anywhere(rule, styles, document)
        return [FoundBlock(rule, pairs, evidence.AWAY_FROM_PLACE) for pairs in blocks]

    def first_pairs(self, match: Match) -> dict[str, tuple[Pair, list[str]]]:
        """Return for each label the pair that gives its values, and those values."""
        found: dict[str, tuple[Pair, list[str]]] = {}
        for block in self._best_known_first(list(self.blocks(match))):
            earlier = set(found)
            for pair in reversed(block.pairs):
                if pair.key not in earlier and (values := self.values(pair, block.rule)):
                    found[pair.key] = pair, values
        return found

    def values(self, pair: Pair, rule: PairBlock) -> list[str]:
        values = pair.split(rule.splits_at_slash, rule.keeps_prose)
        key = self.keys.get(pair.key)
        if values and key and key.ends_with:
            last = values.pop().removesuffix(key.ends_with).strip()
            if last:
                values.append(last)
        return values

    def _candidate(self, pairs: Sequence[Pair], rule: PairBlock, place: Evidence) -> Candidate | None:
        """A label that one block has twice gives both its values."""
        found: list[Found] = []
        for pair in pairs:
            item = Run(GROUP, pair.items)
            earlier = {value.text for value in found}
            found += [Found(text, item) for text in self.values(pair, rule) if text not in earlier]
        if not found:
            return None
        weighed = [place, evidence.UNDER_LABEL]
        key = self.keys.get(pairs[0].key)
        if key and not NO_VALUE.fullmatch(found[0].text):
            weighed += form_evidence(found, key.form)
        return Candidate(found, weighed, label=pairs[0].label)


def _outside_prose(block: Block, rule: PairBlock, match: Match) -> Block:
    """Return the pairs whose labels stand in none of the long values."""
    if not rule.prose:
        return block
    prose = {item for locator in rule.prose for item in items_of(locator, match.found, match.document)}
    return [pair for pair in block if prose.isdisjoint(self_and_ancestors(holder(pair.label)))]


def _place(rule: PairBlock, match: Match) -> Evidence:
    if not isinstance(match, TolerantMatch):
        return evidence.AT_PLACE
    moved = evidence.moved(match.quality_of(rule.node), match.restyled)
    if match.restyled or moved.weight <= 0:
        return moved
    # Its label says what a value is, so a block that is surely the same one may stand elsewhere.
    return moved._replace(warning="")


def _by_label(pairs: Sequence[Pair]) -> dict[str, list[Pair]]:
    """Return for each label its first pair, and the later ones whose rows are siblings of that one's."""
    labelled: dict[str, list[Pair]] = {}
    for pair in pairs:
        if pair.key not in labelled:
            labelled[pair.key] = [pair]
            continue
        first = labelled[pair.key][0]
        if pair.row and first.row and first.row.parent is pair.row.parent:
            labelled[pair.key].append(pair)
    return labelled
