"""Telling the inline tags that are a part of running text from those that mark a value."""

from collections import Counter
from collections.abc import Iterator, Sequence
from itertools import pairwise

from wrapper.page.items import BLOCKS, MARK, STYLING, TEXT, Item, tag_of
from wrapper.page.labels import MAX_LABEL_CHARS
from wrapper.page.visible_text import first_text, text_of

PHRASE_TAGS = STYLING | {"a", "span", "code", "sup", "sub", "abbr", "q", "cite", "ruby", "kbd", "var", "s"}
REGULAR = 0.8  # markup that is this regular is structure; below it, emphasis
IN_SENTENCES = 1 / 3  # of a tag's uses; a link may also start or end a sentence

Contents = Sequence[list[Item]]  # the children of each instance of a place


def running_text_tags(contents: Contents) -> list[str]:
    """Return the inline tags that come and go inside sentences, as links and search highlights do."""
    lines = [line for items in contents for line in _lines(items)]
    uses = Counter(tag_of(item) for line in lines for item in line if item.tag in PHRASE_TAGS)
    in_sentences = _uses_in_sentences(lines)
    running = _optional_wrappers(contents)
    for tag, count in uses.items():
        if in_sentences[tag] / count >= IN_SENTENCES and not _is_regular(tag, lines, contents):
            running.add(tag)
    return sorted(running)


def _lines(items: list[Item]) -> Iterator[list[Item]]:
    line: list[Item] = []
    for item in items:
        if item.tag in BLOCKS:
            yield line
            line = []
        elif item.tag != MARK:
            line.append(item)
    yield line


def _uses_in_sentences(lines: Sequence[list[Item]]) -> Counter[str]:
    """Return how often each inline tag stands beside free text, which is long or comes only once."""
    texts = Counter(text_of(item) for line in lines for item in line if item.tag == TEXT)
    uses: Counter[str] = Counter()
    for line in lines:
        for index, item in enumerate(line):
            tag = tag_of(item)
            if tag not in PHRASE_TAGS:
                continue
            beside = [text_of(other) for other in line[max(0, index - 1) : index + 2] if other.tag == TEXT]
            free = [text for text in beside if texts[text] == 1 or len(text) > MAX_LABEL_CHARS]
            if not free or any(map(_is_empty_or_at_a_colon, [text_of(item), *free])):
                continue
            is_in_a_sentence = len(free) == 2 or max(map(len, free)) > MAX_LABEL_CHARS
            is_emphasis = tag in STYLING and (not item.get("class") or tag in uses)
            if is_in_a_sentence or is_emphasis:
                uses[tag] += 1
    return uses


def _is_empty_or_at_a_colon(text: str) -> bool:
    return not text or text[0] in ":：" or text[-1] in ":："


def _is_regular(tag: str, lines: Sequence[list[Item]], contents: Contents) -> bool:
    """Return whether the lines with text have this tag in one and the same position nearly always."""
    patterns: Counter[tuple[str, ...]] = Counter()
    for line in lines:
        tags = tuple(map(tag_of, line))
        if TEXT in tags and (tag in tags or tag in STYLING):
            patterns[tags] += 1
    if tag not in STYLING:  # an instance of plain text is the pattern that lacks the tag
        patterns.update((TEXT,) for items in contents if [item.tag for item in items] == [TEXT])
    return patterns.total() > 1 and max(patterns.values()) >= REGULAR * patterns.total()


def _optional_wrappers(contents: Contents) -> set[str]:
    """Return the inline tags that hold the whole value in some instances, where others have other markup."""
    worded = [with_text for items in contents if (with_text := list(filter(first_text, items)))]
    tags = {tag_of(item) for items in worded for item in items}
    if not tags <= PHRASE_TAGS | {TEXT}:
        return set()
    alone = Counter(tag_of(items[0]) for items in worded if len(items) == 1)
    if len(alone) < 2 or alone.total() < len(worded) / 2 or max(alone.values()) >= REGULAR * len(worded):
        return set()
    is_a_list = any(one.tag == other.tag != TEXT for items in worded for one, other in pairwise(items))
    if is_a_list:
        return set()
    return (alone.keys() | (tags & STYLING)) - {TEXT}
