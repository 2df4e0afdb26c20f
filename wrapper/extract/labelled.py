"""Reading the pairs of a page: each key's candidates come from the blocks that hold labelled values."""

from collections.abc import Iterator, Sequence

from wrapper.extract import evidence
from wrapper.extract.decide import decide
from wrapper.extract.evidence import Evidence
from wrapper.extract.locate import Found
from wrapper.extract.pairs import Pair, PairReader, pairs_labelled, read_header_row
from wrapper.extract.reading import Candidate, Reading
from wrapper.extract.weigh import form_evidence
from wrapper.match.exact_walk import Match
from wrapper.match.tolerant_walk import TolerantMatch
from wrapper.model.rules import Model, PairBlock
from wrapper.page.items import GROUP, Run
from wrapper.values.form import NO_VALUE


class PairsReader:
    def __init__(self, model: Model) -> None:
        self.blocks = [
            (block, read_header_row if block.header_row else PairReader(*_settings(block)).read)
            for block in model.pair_blocks
        ]
        self.keys = {key.label: key for key in model.keys}
        self.expected = [key for key in model.keys if key.usual and key.unique and not key.dropped]

    def read(self, matches: Sequence[Match]) -> dict[str, Reading]:
        """Under the names that the user gave them."""
        candidates: dict[str, list[Candidate]] = {}
        for number, match in enumerate(matches):
            known = set(candidates)
            for block, pairs in self.pairs(match):
                for label, own in _by_label(pairs).items():
                    if label not in known and (not number or label in self.keys):
                        others = candidates.setdefault(label, [])
                        others.append(self._candidate(own, self._place(block, match, is_first=not others)))
        for key in (key for key in self.expected if key.label not in candidates):
            if pairs := list(pairs_labelled(key.label, matches[0].document)):
                candidates[key.label] = [self._candidate([each], evidence.AWAY_FROM_PLACE) for each in pairs]
        readings = {}
        for label, own_candidates in candidates.items():
            known_key = self.keys.get(label)
            if known_key is None or not known_key.dropped:
                readings[known_key and known_key.name or label] = decide(own_candidates)
        return readings

    def pairs(self, match: Match) -> Iterator[tuple[PairBlock, list[Pair]]]:
        for block, read in self.blocks:
            yield from ((block, list(read(item))) for item in match.found.at(block.node))

    def _place(self, block: PairBlock, match: Match, is_first: bool) -> Evidence:
        if not is_first:
            return evidence.LATER_BLOCK
        if isinstance(match, TolerantMatch):
            moved = evidence.moved(match.quality_of(block.node), match.scorer.restyled)
            # Its label says what a value is, so a block that is surely the same one may stand elsewhere.
            return moved if match.scorer.restyled or moved.weight <= 0 else moved._replace(warning="")
        return evidence.AT_PLACE

    def _candidate(self, pairs: Sequence[Pair], place: Evidence) -> Candidate:
        """A label that one block has twice gives both its values."""
        found: list[Found] = []
        for pair in pairs:
            item, known = Run(GROUP, pair.items), [text for text, _ in found]
            found += [(value, item) for value in pair.values if value not in known]
        key = self.keys.get(pairs[0].key)
        form = key.form if key and not NO_VALUE.fullmatch(found[0][0] if found else "") else None
        weighed = [place, evidence.UNDER_LABEL, *form_evidence(found, form)]
        return Candidate(found, weighed, label=pairs[0].label)


def _settings(block: PairBlock) -> tuple[list[str], list[str], int]:
    return block.bare_keys, block.key_styles, block.depth


def _by_label(pairs: Sequence[Pair]) -> dict[str, list[Pair]]:
    labelled: dict[str, list[Pair]] = {}
    for pair in pairs:
        labelled.setdefault(pair.key, []).append(pair)
    return labelled
