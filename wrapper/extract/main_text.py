"""Reading the main text: at its place, or else by its id, or from the block around its place."""

from collections.abc import Sequence

from wrapper.content.markdown import read_content
from wrapper.extract import evidence
from wrapper.extract.decide import ABSENT, decide, empty_with_warning
from wrapper.extract.reading import Candidate, Found, Reading
from wrapper.match.exact_walk import Match
from wrapper.match.features import is_id, marks_of
from wrapper.model.rules import Content
from wrapper.page.items import holder
from wrapper.page.trees import Element
from wrapper.page.visible_text import text_of

# A notice in place of the main text is shorter than this, and than this share of the shortest sample.
MAX_NOTICE_CHARS, MAX_NOTICE_SHARE = 150, 1 / 8
MIN_LOOSE_CONTENT = 500  # characters; less may be a notice that there is no text


def read_main_text(rule: Content, matches: Sequence[Match]) -> Reading:
    for match in matches:
        if candidate := _at_its_place(rule, match):
            return decide([candidate])
    match = matches[-1]
    if candidate := _by_its_id(rule, match):
        return decide([candidate])

    outer = next(node for node in match.matcher.lineage(rule.nodes[0]) if node.id in match.seen)
    loose_chars = sum(len(text_of(item)) for item in match.unplaced.get(outer.id, ()))
    if loose_chars < MIN_LOOSE_CONTENT:
        return ABSENT
    blocks = [holder(item) for item in match.found.at(outer.id)]
    if outer.tag not in ("html", "body") and (found := _markdown_of(blocks, rule, match)):
        return decide([Candidate([found], [evidence.AROUND_PLACE])])
    return empty_with_warning("missing", "Its block is gone.")


def _at_its_place(rule: Content, match: Match) -> Candidate | None:
    blocks = [holder(item) for node in rule.nodes for item in match.found.at(node)]
    found = _markdown_of(blocks, rule, match)
    if not found:
        return None
    weighed = [evidence.AT_PLACE if match.is_exact else evidence.MOVED_BLOCK]
    if len(found.text) < min(MAX_NOTICE_CHARS, MAX_NOTICE_SHARE * rule.shortest):
        weighed.append(evidence.FAR_SHORTER)
    return Candidate([found], weighed)


def _by_its_id(rule: Content, match: Match) -> Candidate | None:
    """An id names the block wherever it stands."""
    node = match.matcher.nodes[rule.nodes[0]]
    if not any(map(is_id, node.marks)):
        return None
    named = [block for block in match.document.body.iter(node.tag) if marks_of(block).issuperset(node.marks)]
    found = _markdown_of(named, rule, match) if len(named) == 1 else None
    return Candidate([found], [evidence.NAMED]) if found else None


def _markdown_of(blocks: list[Element], rule: Content, match: Match) -> Found | None:
    if not blocks:
        return None
    markdown = read_content(blocks, rule, match.document)
    return Found(markdown, blocks[0]) if markdown else None
