"""What sections need and Markdown can't hold: the page's title, and the ids of its headings."""

from collections import defaultdict, deque
from collections.abc import Iterator, Sequence
from itertools import islice
from typing import NamedTuple
from urllib.parse import quote

from wrapper.page.declared import MAIN_HEADINGS
from wrapper.page.items import HEADINGS, has_word
from wrapper.page.parse import Document
from wrapper.page.spelling import letters
from wrapper.page.trees import Element, select, whole_text
from wrapper.page.visible_text import clean, text_of

MAX_WRAPPERS = 4  # around a heading, up to the section that has the id; DocBook writes that many


class Anchors(NamedTuple):
    title: str | None = None
    headings: Sequence[tuple[str, str]] = ()  # each one's text and its id, which may be empty
    terms: Sequence[tuple[str, str]] = ()  # the same for the terms of definitions that have an id


class AnchoredText(str):
    """Markdown on its way to a result, with its anchors."""

    outline = Anchors()


def page_title(document: Document) -> str | None:
    """The <title> usually adds the site's name to the main heading, so that heading comes first."""
    declared = clean(select(document.root, "string(head/title)"))
    headings = list(filter(None, map(text_of, document.root.iter("h1"))))
    if repeated := [heading for heading in headings if heading in declared]:
        return next(
            (candidate for candidate in repeated if declared.startswith(candidate)), max(repeated, key=len)
        )
    main = filter(None, map(text_of, document.root.xpath(MAIN_HEADINGS) if headings else ()))
    return next(main, declared) or None


def id_of(heading: Element) -> str:
    """The id that leads to a heading. Sites put it on the heading, in it, beside it, or on its section."""
    return next(filter(None, _ids(heading)), "")


def _ids(heading: Element) -> Iterator[str | None]:
    yield heading.get("id")
    yield from map(_own_id, heading.iterdescendants("a", "span"))
    inner = heading
    for outer in islice(heading.iterancestors(), MAX_WRAPPERS):
        before = inner.getprevious()
        if before is not None and _is_empty(before) and not has_word(before.tail or ""):
            yield from map(_own_id, before.iter("a", "span"))
        if has_word(outer.text or "") or not all(map(_is_empty, inner.itersiblings(preceding=True))):
            break
        if len(outer) == 2 and outer[1].tag == "a" and _is_empty(outer[1]):
            yield _own_id(outer[1])
        yield outer.get("id")
        inner = outer


def _own_id(element: Element) -> str | None:
    return element.get("id") or (element.get("name") if element.tag == "a" else None)


def _is_empty(element: Element) -> bool:
    return element.tag not in HEADINGS and len(element) < 2 and not has_word(whole_text(element))


def anchors_for(headings: Sequence[str], outline: Anchors) -> Iterator[str]:
    """A heading with no id gets a text fragment, which makes a browser scroll to those words.

    >>> list(anchors_for(["Set-up", "Set-up"], Anchors(None, [("Set-up¶", "first")])))
    ['#first', '#:~:text=Set%2Dup']
    """
    ids: dict[str, deque[str]] = defaultdict(deque)
    for text, name in outline.headings:
        ids[letters(text)].append(name)
    for heading in headings:
        waiting = ids[letters(heading)]
        if waiting and (name := waiting.popleft()):
            yield fragment(name)
        else:
            yield heading and "#:~:text=" + quote(heading, "").replace("-", "%2D")


def fragment(name: str) -> str:
    return "#" + "".join(
        character if character.isalnum() else quote(character, "!$&'()*+,/:;=?@") for character in name
    )


def terms_in(body: Element) -> list[tuple[str, str]]:
    named = (
        (term, term.get("id") or next(filter(None, map(_own_id, term.iter("a", "span"))), ""))
        for term in body.iter("dt")
    )
    return [(whole_text(term), name) for term, name in named if name]
