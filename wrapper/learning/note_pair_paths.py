"""Saving the paths to a wrapper's labelled values, so that applying it needs no finder for those."""

from collections.abc import Iterator, Sequence
from typing import get_args

from msgspec.structs import replace

from wrapper.applying.extractor import Extractor
from wrapper.extract.labelled import PairsReader
from wrapper.extract.locate import locate
from wrapper.extract.pair_paths import pair_at
from wrapper.match.exact_walk import Match
from wrapper.model.locators import PairPath, Reach, UnderLabel
from wrapper.model.rules import Model, PairBlock
from wrapper.page.items import Text, holder
from wrapper.page.trees import Element
from wrapper.page.visible_text import text_of
from wrapper.structure.label_search import pair_in
from wrapper.structure.pairs import Pair
from wrapper.template.samples import Sample

Markup = tuple[str, str]  # a tag, and its class attribute


def note_pair_paths(model: Model, samples: Sequence[Sample]) -> None:
    """A block or a field gets paths only if they give just what the finder gives, on every sample."""
    extractor = Extractor(model)
    matches = [extractor.match(sample.document) for sample in samples]
    reader = extractor.pairs
    for rule in (rule for rule in model.pair_blocks if not rule.header_row):
        found = [_values(reader, rule, match) for match in matches]
        pairs = [pair for match in matches for block in reader.blocks_at(rule, match) for pair in block]
        rule.paths = _paths_to(
            reader, rule, [pair for pair in pairs if pair.key in reader.keys and pair.items]
        )
        if [_values(reader, rule, match) for match in matches] != found:
            rule.paths = []
    for locator in (way for field in model.fields for way in field.locators if isinstance(way, UnderLabel)):
        locator.path = _path_under(locator, matches)


def _path_under(locator: UnderLabel, matches: Sequence[Match]) -> PairPath | None:
    def read(path: PairPath | None) -> list[list[str]]:
        way = replace(locator, path=path)
        return [[text for text, _ in locate(way, match.found, match.document)] for match in matches]

    blocks = [(block, match.document) for match in matches for block in match.found.at(locator.node)]
    for block, document in blocks:
        if pair := pair_in(block, locator.label, document):
            label, found = _label_element(pair), read(None)
            paths = (PairPath(str(label.tag), label.get("class", ""), reach) for reach in get_args(Reach))
            giving_it = (path for path in paths if pair_at(label, path, ()).key == locator.label)
            return next((path for path in giving_it if read(path) == found), None)
    return None


def _values(reader: PairsReader, rule: PairBlock, match: Match) -> list[tuple[str, list[str]]]:
    pairs = (pair for block in reader.blocks_at(rule, match) for pair in block)
    return [(pair.key, values) for pair in pairs if (values := reader.values(pair, rule))]


def _paths_to(reader: PairsReader, rule: PairBlock, pairs: Sequence[Pair]) -> list[PairPath]:
    """Return, for each markup of labels, the first reach that gives most of its values."""
    labels = {pair: _label_element(pair) for pair in pairs}
    markups = {pair: (str(label.tag), label.get("class", "")) for pair, label in labels.items()}
    all_markups = dict.fromkeys(markups.values())

    def right(path: PairPath) -> int:
        marked_so = [pair for pair in pairs if markups[pair] == (path.tag, path.classes)]
        read = [pair_at(labels[pair], path, all_markups) for pair in marked_so]
        return sum(
            (one.key, reader.values(one, rule)) == (other.key, reader.values(other, rule))
            for one, other in zip(read, marked_so)
        )

    return [max((PairPath(*markup, reach) for reach in get_args(Reach)), key=right) for markup in all_markups]


def _label_element(pair: Pair) -> Element:
    """Return the outermost element that holds just the label, or else the one whose text starts with it."""
    element = holder(pair.label)
    if pair.is_cut and isinstance(pair.label, Text):
        return element
    return [element, *_with_same_text(element)][-1]


def _with_same_text(element: Element) -> Iterator[Element]:
    for outer in element.iterancestors():
        if outer.tag in ("tr", "dl") or text_of(outer).strip(" :：") != text_of(element).strip(" :："):
            return
        yield outer
