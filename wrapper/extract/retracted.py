"""Texts that a page shows and does not mean: the start of a folded text, and a value that is struck out."""

from collections.abc import Sequence
from itertools import islice

from wrapper.extract import evidence
from wrapper.extract.locate import read_items
from wrapper.extract.reading import Candidate, Found
from wrapper.extract.weigh import is_struck_out
from wrapper.model.locators import Locator
from wrapper.page.items import Item
from wrapper.page.parse import Document
from wrapper.page.trees import Element
from wrapper.page.visible_text import is_hidden, text_of
from wrapper.values.form import Form, shared_kind

EXCERPT_CHARS = 60  # two texts that start alike for so long are one


def is_excerpt(short: str, whole: str) -> bool:
    """A page that folds a long text has it twice: cut short, and whole behind "more"."""
    return EXCERPT_CHARS < len(short) < len(whole) and whole.startswith(short[:EXCERPT_CHARS])


def unfolded(candidate: Candidate, locator: Locator, later: Sequence[Found]) -> Candidate | None:
    """Return the whole of a text that the page shows cut short, if it lies hidden inside or comes later."""
    text, item = candidate.found[0]
    if len(text) <= EXCERPT_CHARS or not isinstance(item, Element) or locator.attribute or locator.pattern:
        return None
    hidden = filter(is_hidden, item.iterdescendants("div", "span", "p"))
    for other in (*(Found(text_of(inner), inner) for inner in hidden), *later):
        if is_excerpt(text, other.text):
            return Candidate([other], list(candidate.evidence))
    return None


def replacement(
    struck: Candidate, locator: Locator, form: Form | None, document: Document
) -> Candidate | None:
    """On a sale page the taught place may hold the old price. Return the new one that stands beside it."""
    text, item = struck.found[0]
    if evidence.STRUCK not in struck.evidence or not isinstance(item, Element):
        return None
    kind = shared_kind([text])
    if not (kind and form and form.is_telling):
        return None
    for element in _with_parent(item):
        for beside in (element.getnext(), element.getprevious()):
            if beside is None or is_struck_out(beside):
                continue
            found = read_items([beside], locator, document)
            if found and shared_kind([found[0].text]) == kind:
                return Candidate(found[:1], [evidence.BESIDE_PLACE, evidence.REPLACES_STRUCK])
    return None


def mark_retracted(candidates: Sequence[Candidate]) -> None:
    """Add the evidence that only shows when candidates are held side by side."""
    texts = [candidate.found[0].text for candidate in candidates]
    excerpts = []
    for candidate, text in zip(candidates, texts):
        if any(is_excerpt(text, other) for other in texts):
            excerpts.append(candidate)
            candidate.evidence.append(evidence.EXCERPT)
    retracted = [candidate for candidate in candidates if _is_retracted(candidate.found[0].item)]
    if not excerpts and len(retracted) < len(candidates):
        for candidate in retracted:
            candidate.evidence.append(evidence.RETRACTED)


def _is_retracted(item: Item | None) -> bool:
    if not isinstance(item, Element):
        return False
    return is_struck_out(item) or any(map(is_hidden, _with_parent(item)))


def _with_parent(element: Element) -> list[Element]:
    return [element, *islice(element.iterancestors(), 1)]
