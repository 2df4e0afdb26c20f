"""Finding the block that holds a page's main text, and what in it belongs to the site."""

import re
from collections import Counter, defaultdict
from collections.abc import Iterator, Sequence
from itertools import islice
from statistics import fmean, median
from typing import NamedTuple

from wrapper.content.markdown import NEVER_PROSE, furniture_marks, is_called_furniture, start_of
from wrapper.model.rules import Content
from wrapper.model.template import Node
from wrapper.page.items import BLOCKS, HEADINGS
from wrapper.page.spelling import CJK
from wrapper.page.trees import Element
from wrapper.page.visible_text import clean, first_text, is_hidden, text_of
from wrapper.template.survey import Survey

WIDE_CHARACTER = re.compile(f"[{CJK}]")
WIDE_WEIGHT = 2.5  # a CJK character says about as much as this many letters
MIN_SENTENCE = 40  # letters in a block; shorter ones are labels and captions
MIN_PROSE = 200  # on the usual page; less is a summary, which stays a field
LONG_PROSE = 1500  # from here on it is an article, whose parts are no fields
MIN_PROSE_SHARE = 0.42  # of a shorter text's block; with less, it is a few sentences among data
MAX_TEASER = 900
# A block is the body if it has nearly all the prose, or most of it while the rest lies among links.
ALL_PROSE, MOST = 0.88, 0.5
SIDE_LINKS = 0.3  # of a block's text
MOST_PAGES = 0.6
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
    constant = {text for text, count in spread.items() if count >= max(2, MOST_PAGES * len(survey.samples))}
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
    # A later page may have a second block beside it, so the outermost with no other text is taken.
    while (
        node is not survey.body
        and survey.texts(survey.parents[node.id]) == survey.texts(node)
        and not node.marks
    ):
        node = survey.parents[node.id]
    size = median(held(node))
    whole = median(text_size("".join(texts)) for texts in survey.texts(node))
    if size < MIN_PROSE or size < min(LONG_PROSE, MIN_PROSE_SHARE * whole):
        return None
    others = survey.variants(node)
    blocks = []
    for page in range(len(survey.samples)):
        items = [item for place in (node, *others) for item in survey.items(place)[page]]
        blocks.append([item for item in items if isinstance(item, Element)])
    rule = Content(
        [place.id for place in (node, *others)], _furniture(blocks, constant), _boilerplate(blocks)
    )
    rule.shortest = min(
        (sum(len(text_of(block)) for block in of_page) for of_page in blocks if of_page), default=0
    )
    return Body(rule, size >= LONG_PROSE)


def text_size(text: str) -> float:
    return len(text) + (WIDE_WEIGHT - 1) * len(WIDE_CHARACTER.findall(text))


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
    amounts = {}
    for block, text in _blocks(body):
        size = 0 if text in constant else text_size(text)
        if size >= MIN_SENTENCE:
            amounts[block] = size
    total = sum(amounts.values())
    for element in reversed(list(body.iter())):
        size = amounts.get(element, 0) + sum(prose[child] for child in element)
        if size and element is not body and _is_beside_the_text(element, size, total):
            size = 0
        prose[element] = round(size)


def _is_beside_the_text(element: Element, size: float, total: float) -> bool:
    names = f"{element.get('class', '')} {element.get('id', '')}"
    if element.tag == "aside" or READERS_TEXT.search(names) or is_called_furniture(names):
        if size < MOST * total:
            return True
        may_be_misnamed = element.find(".//h1") is not None or "sidebar" in names
        return not may_be_misnamed and len(element) > 2 and bool(READERS_TEXT.search(names))
    if size > MAX_TEASER or element.tag not in ("li", "div", "article", "tr", "dl"):
        return False
    # One of several blocks that each start with a link to another page.
    link, start = element.find(".//a[@href]"), first_text(element)
    if link is None or link.get("href", "").startswith("#"):
        return False
    led = any(inner.text == start for anchor in element.iter("a") for inner in anchor.iter())
    neighbours = (element.getprevious(), element.getnext())
    return led and any(neighbour is not None and neighbour.tag == element.tag for neighbour in neighbours)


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
        return median(part / all_ for part, all_ in pages) if 2 * len(pages) > sum(map(bool, whole)) else 0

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
    tags = {child.tag for child in rest if any(children[child])}
    has_text_beside_it = "p" in tags or bool(tags & (HEADINGS - {"h1"}))
    if has_text_beside_it and not best.marks:
        return None
    aside = sum(
        sum(children[child]) for child in rest if any(children[child]) and _is_mostly_links(child, survey)
    )
    is_all = share(best) + aside / sum(whole) >= ALL_PROSE
    return best if is_all and not _continues(best, rest, children) else None


def _is_mostly_links(node: Node, survey: Survey) -> bool:
    blocks = [item for items in survey.items(node) for item in items if isinstance(item, Element)]
    return sum(map(_linked, blocks)) >= SIDE_LINKS * sum(len(text_of(block)) for block in blocks)


def _linked(element: Element) -> int:
    return sum(len(text_of(link)) for link in element.iter("a") if link.get("href"))


def _continues(best: Node, rest: Sequence[Node], prose: dict[Node, list[float]]) -> bool:
    """Does the text go on outside it: in bare paragraphs, or in blocks of its own kind?"""
    has_kind = bool(best.marks) or best.tag == "section"
    for child in rest:
        is_bare_paragraphs = child.tag == "p" and child.repeats
        is_of_its_kind = has_kind and (child.tag, child.marks) == (best.tag, best.marks)
        if (is_bare_paragraphs or is_of_its_kind) and any(prose[child]):
            return True
    return False


def _furniture(pages: Sequence[Sequence[Element]], constant: set[str]) -> list[str]:
    """The marks of blocks that most pages have, and that are always one notice, or links and little else."""
    found: dict[str, list[Element]] = defaultdict(list)
    seen: Counter[str] = Counter()
    for blocks in pages:
        inside = [
            inner for block in blocks for inner in block.iterdescendants("div", "p", "ul", "section", "aside")
        ]
        seen.update({mark for element in inside for mark in furniture_marks(element)})
        for element in inside:
            for mark in furniture_marks(element):
                found[mark].append(element)

    def is_notice(elements: Sequence[Element]) -> bool:
        text = text_of(elements[0])
        telling = len(text) >= MIN_NOTICE_CHARS or _linked(elements[0])
        return bool(telling) and all(text_of(element) == text for element in elements)

    def is_links(element: Element) -> bool:
        if len(list(islice(element.iterfind(".//a[@href]"), 2))) < 2:
            return False
        unlinked = sum(
            len(text)
            for block, text in _blocks(element)
            if text not in constant and block.tag not in HEADINGS
        )
        return unlinked <= (1 - LINKS_ONLY) * _linked(element) + MIN_NOTICE_CHARS

    def is_menu(mark: str) -> bool:
        elements = found[mark]
        is_lone = len(elements) <= 2 * seen[mark]
        return (
            is_lone
            and all(element.find(".//table") is None for element in elements)
            and fmean(map(is_links, elements)) >= MOST_PAGES
        )

    usual = [mark for mark, count in seen.items() if count >= max(2, MOST_PAGES * len(pages))]
    return sorted(mark for mark in usual if is_notice(found[mark]) or is_menu(mark))


def _boilerplate(pages: Sequence[Sequence[Element]]) -> list[str]:
    """How the paragraphs start that every page has."""
    starts = []
    for blocks in filter(None, pages):
        plain = [paragraph for block in blocks for paragraph in block.iter("p") if len(paragraph) < 4]
        starts.append(
            {start_of(paragraph) for paragraph in plain if len(text_of(paragraph)) >= MIN_NOTICE_CHARS}
        )
    return sorted(set.intersection(*starts)) if len(starts) > 1 else []
