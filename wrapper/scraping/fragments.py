"""The further rows that "Load more" fetches. They come without a page, so they are set into the first one."""

from copy import deepcopy
from dataclasses import replace

from lxml import etree

from wrapper.errors import PageError
from wrapper.page.items import pieces
from wrapper.page.parse import Document, parse
from wrapper.page.script_json import leaves
from wrapper.page.trees import Element, select
from wrapper.page.visible_text import shown_texts
from wrapper.slots.find_json import main_array
from wrapper.structure.row_proposals import Rows, kind_of_element

FEW_TEXTS = 3  # a fragment with no more may only say that the list has ended
AS_WRITTEN = "wrapper-as-written-"


def fragment_in(document: Document, first: Document) -> Document | None:
    """Return the markup that came in place of a whole page. Its addresses count from the first page's."""
    if document.reply is None:
        is_whole = "<body" in document.html.lower() or document.root.find("head/title") is not None
        if is_whole or first.root.find("head/title") is None:
            return None
        return replace(document, page=replace(document.page, url=first.base), views={})
    markup = [text for _, text in leaves(document.reply) if text.lstrip().startswith("<")]
    if main_array(document.reply)[1]:
        raise PageError("its rows are JSON. Add --render, or give this address as the listing.")
    return parse(replace(document.page, html="".join(markup) or "<p></p>", url=first.base))


def set_into(first: Document, found: Rows, fragment: Document) -> Document | None:
    """Return the first page with the fragment in place of its rows, or None if that has no such rows."""
    old = [part for row in found.rows for part in pieces(row.item) if isinstance(part, Element)]
    old = [part for part in old if part.tag != "tr" or part.find("td") is not None]  # a table's header stays
    kinds = set(map(kind_of_element, old))
    like = next((element for element in fragment.body.iter() if kind_of_element(element) in kinds), None)
    if like is None:
        if not _may_only_say_the_end(fragment):
            raise PageError("its rows are marked up unlike the first page's.")
        return None
    root = deepcopy(first.root)
    copies = dict(zip(first.root.iter(), root.iter()))
    place, source = _parent(copies[old[0]]), _parent(like)
    _clear_after(copies[old[0]])
    place.remove(copies[old[0]])
    last = max(at for at, child in enumerate(source) if kind_of_element(child) in kinds)
    place.extend(source[: last + 1])
    outer = next(place.iterancestors("table"), place)
    for control in reversed(list(fragment.body)):
        outer.addnext(control)
    whole = parse(replace(fragment.page, html=_html_of(root)), first.parser)
    whole.encoding = first.encoding  # the queries of its links are sent in it
    return whole


def _html_of(root: Element) -> str:
    """lxml percent-encodes the addresses that it writes, so they are written under other names."""
    for element in root.iter():
        for name in (name for name in ("href", "src") if name in element.attrib):
            element.set(AS_WRITTEN + name, element.attrib.pop(name))
    return etree.tostring(root, method="html", encoding="unicode").replace(f" {AS_WRITTEN}", " ")


def _may_only_say_the_end(fragment: Document) -> bool:
    leads_on = select(fragment.body, ".//a[@href][not(starts-with(@href, '#'))]")
    return not leads_on and len(list(filter(str.strip, shown_texts(fragment.body)))) <= FEW_TEXTS


def _parent(element: Element) -> Element:
    parent = element.getparent()
    assert parent is not None
    return parent


def _clear_after(row: Element) -> None:
    """Remove the other rows, and all that leads from the first page to the second."""
    for element in (row, *row.iterancestors()):
        for later in list(element.itersiblings()):
            _parent(later).remove(later)
        for name in [name for name in element.attrib if str(name).startswith(("data-", "hx-"))]:
            del element.attrib[name]
    for link in row.xpath("//*[@rel='next']"):
        _parent(link).remove(link)
