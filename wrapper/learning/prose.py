"""Finding the block that holds a page's main text, and what in it belongs to the site."""

import re
from collections import Counter, defaultdict
from collections.abc import Iterator, Sequence
from statistics import fmean, median
from typing import NamedTuple

from wrapper.extraction.content import NEVER_PROSE, furniture_marks, is_called_furniture, start_of
from wrapper.extraction.splitting import CJK
from wrapper.learning.survey import Survey
from wrapper.page.document import Element
from wrapper.page.items import BLOCKS, HEADINGS
from wrapper.page.text import clean, first_text, is_hidden, text_of
from wrapper.template.nodes import Node
from wrapper.template.rules import Content

WIDE_CHARACTER = re.compile(f"[{CJK}]")
WIDE_WEIGHT = 2.5  # a CJK character says about as much as this many letters
MIN_SENTENCE = 40  # letters in a block; shorter ones are labels and captions
MIN_PROSE = 200  # on the usual page; less is a summary, which stays a field
LONG_PROSE = 1500  # from here on it is an article, whose parts are no fields
MAX_TEASER = 900
# A block is the body if it has nearly all the prose, or most of it while the rest lies in lists.
NEARLY_ALL, MOST, IN_A_LIST = 0.88, 0.5, 0.25
LINKS_ONLY = 0.75
MIN_NOTICE_CHARS = 25  # a shorter constant text, such as "Note" or "Example", is a heading
READERS_TEXT = re.compile(r"(?i)comment(?!ary)|repl(?:y|ies)|reviews|sidebar")


class Body(NamedTuple):
    rule: Content
    is_long: bool


def find_body(survey: Survey) -> Body | None:
    spread = Counter(
        text for sample in survey.samples for text in {text for _, text in _blocks(sample.document.body)}
    )
    constant = {text for text, count in spread.items() if count >= max(2, 0.6 * len(survey.samples))}
    prose: Counter[Element] = Counter()
    for sample in survey.samples:
        _weigh(sample.document.body, constant, prose)

    def held(node: Node) -> list[float]:
        return [
            sum(prose[item] for item in items if isinstance(item, Element)) for items in survey.items(node)
        ]

    node = survey.body
    while inner := _holder_of_most(node, {child: held(child) for child in node.children}, held(node), survey):
        node = inner
    size = median(held(node))
    if size < MIN_PROSE:
        return None
    others = [each for each in survey.body.walk() if _is_variant(each, node, survey)]
    blocks = [
        [item for each in (node, *others) for item in survey.items(each)[page] if isinstance(item, Element)]
        for page in range(len(survey.samples))
    ]
    rule = Content([each.id for each in (node, *others)], _furniture(blocks), _boilerplate(blocks))
    return Body(rule, size >= LONG_PROSE)


def _blocks(body: Element) -> Iterator[tuple[Element, str]]:
    """Each block with its own text, less that of links."""
    texts: dict[Element, list[str]] = defaultdict(list)
    pending = [(body, body)]
    while pending:
        element, block = pending.pop()
        block = element if element.tag in BLOCKS and element.tag != "br" else block
        texts[block].append(element.text or "")
        for child in element:
            texts[block].append(child.tail or "")
            if (
                child.tag not in NEVER_PROSE
                and not (child.tag == "a" and child.get("href"))
                and not is_hidden(child)
            ):
                pending.append((child, block))
    return ((block, text) for block, parts in texts.items() if (text := clean("".join(parts))))


def _weigh(body: Element, constant: set[str], prose: Counter[Element]) -> None:
    own = {
        block: size
        for block, text in _blocks(body)
        if text not in constant
        and (size := len(text) + (WIDE_WEIGHT - 1) * len(WIDE_CHARACTER.findall(text))) >= MIN_SENTENCE
    }
    total = sum(own.values())
    for element in reversed(list(body.iter())):
        size = own.get(element, 0) + sum(prose[child] for child in element)
        if size and element is not body and _is_beside_the_text(element, size, total):
            size = 0
        prose[element] = round(size)


def _is_beside_the_text(element: Element, size: float, total: float) -> bool:
    names = f"{element.get('class', '')} {element.get('id', '')}"
    if element.tag == "aside" or READERS_TEXT.search(names) or is_called_furniture(names):
        return size < MOST * total or (
            element.find(".//h1") is None
            and "sidebar" not in names
            and len(element) > 2
            and bool(READERS_TEXT.search(names))
        )
    if size > MAX_TEASER or element.tag not in ("li", "div", "article", "tr", "dl"):
        return False
    # One of several blocks that each start with a link to another page.
    link, start = element.find(".//a[@href]"), first_text(element)
    led = (
        link is not None
        and not link.get("href", "").startswith("#")
        and any(start is not None and each.text == start for a in element.iter("a") for each in a.iter())
    )
    neighbours = (element.getprevious(), element.getnext())
    return led and any(each is not None and each.tag == element.tag for each in neighbours)


def _holder_of_most(
    node: Node, children: dict[Node, list[float]], whole: list[float], survey: Survey
) -> Node | None:
    """By each page's shares, so that one long page doesn't decide."""

    def share(child: Node) -> float:
        pages = [
            (part, all_)
            for part, all_, items in zip(children[child], whole, survey.items(child))
            if all_ and items
        ]
        return fmean(part / all_ for part, all_ in pages) if 2 * len(pages) > sum(map(bool, whole)) else 0

    def is_single(child: Node) -> bool:
        return all(len(items) < 2 for items in survey.items(child)) and child.tag not in (
            "p",
            "ul",
            "ol",
            "dl",
            "pre",
            "#group",
        )

    best = max(filter(is_single, children), key=share, default=None)
    if best is None or share(best) < MOST:
        return None
    rest = [child for child in children if child is not best]
    if (
        any(child.tag in HEADINGS - {"h1"} or child.tag == "p" for child in rest if any(children[child]))
        and not best.marks
    ):
        return None
    listed = sum(
        sum(children[child])
        for child in rest
        if any(each.repeats and len(each.children) > 1 and each.tag in ("li", "div") for each in child.walk())
        and not _has_sections(child)
    )
    return (
        best
        if share(best) + (1 - IN_A_LIST) * listed / sum(whole) >= NEARLY_ALL
        and not _continues(best, rest, children)
        else None
    )


def _has_sections(node: Node) -> bool:
    return any(each.tag in ("pre", "h2") for each in node.walk()) and any(
        each.tag == "p" and each.repeats for each in node.walk()
    )


def _continues(best: Node, rest: Sequence[Node], prose: dict[Node, list[float]]) -> bool:
    """Does the text go on outside it: in bare paragraphs, or in blocks of its own kind?"""
    return any(
        any(prose[child])
        and (
            (child.tag == "p" and child.repeats)
            or (child.tag == best.tag and child.marks == best.marks and bool(best.marks))
        )
        for child in rest
    )


def _is_variant(other: Node, node: Node, survey: Survey) -> bool:
    """The same block, where the pages that lack it have it."""
    if other is node or not node.marks or (other.tag, other.marks) != (node.tag, node.marks):
        return False
    return not any(mine and theirs for mine, theirs in zip(survey.items(node), survey.items(other)))


def _furniture(pages: Sequence[Sequence[Element]]) -> list[str]:
    """The marks of blocks that most pages have, and that are always a notice or only links."""
    verdicts: dict[str, list[bool]] = defaultdict(list)
    texts: dict[str, list[str]] = defaultdict(list)
    seen: Counter[str] = Counter()
    for blocks in pages:
        marks = set()
        for element in (
            each
            for block in blocks
            for each in block.iterdescendants("div", "p", "ul", "section", "aside", "table")
        ):
            for mark in furniture_marks(element):
                marks.add(mark)
                if all(verdicts[mark]) or len(set(texts[mark])) < 2:
                    text = text_of(element)
                    linked = sum(len(text_of(link)) for link in element.iter("a") if link.get("href"))
                    has_link = element.find(".//a[@href]") is not None
                    verdicts[mark].append(
                        has_link
                        and linked >= LINKS_ONLY * len(text.replace(" ", ""))
                        and (bool(text) or element.find(".//img") is None)
                    )
                    texts[mark].append(
                        text if len(text) >= MIN_NOTICE_CHARS or has_link else f"{len(texts[mark])}"
                    )
        seen.update(marks)
    usual = [mark for mark, count in seen.items() if count >= max(2, 0.6 * len(pages))]
    lone = {
        mark
        for mark in usual
        if len(verdicts[mark]) <= 2 * seen[mark] and not re.search("(?i)ref|cit|note|info", mark)
    }
    return sorted(
        mark
        for mark in usual
        if (mark in lone and all(verdicts[mark])) or (len(set(texts[mark])) == 1 and texts[mark][0])
    )


def _boilerplate(pages: Sequence[Sequence[Element]]) -> list[str]:
    """How the paragraphs start that every page has."""
    starts = [
        {
            start_of(each)
            for block in blocks
            for each in block.iter("p")
            if len(each) < 4 and len(text_of(each)) >= MIN_NOTICE_CHARS
        }
        for blocks in pages
        if blocks
    ]
    return sorted(set.intersection(*starts)) if len(starts) > 1 else []
