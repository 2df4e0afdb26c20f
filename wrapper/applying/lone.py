"""A page with no wrapper. With no template to go by, trafilatura guesses its body."""

import warnings

from lxml import etree

from wrapper.applying.of_kind import add_fields, blank_fields
from wrapper.content.anchors import Anchors, id_of, terms_in
from wrapper.content.code_blocks import blocks_by_code, restore_blocks
from wrapper.content.markdown import NEVER_PROSE, as_markdown, settle_parts
from wrapper.content.side_blocks import settle_definitions, settle_notes
from wrapper.errors import PageError
from wrapper.extract.result import Result
from wrapper.extract.to_result import add_metadata
from wrapper.meaning.kinds import Kind
from wrapper.page.items import HEADINGS
from wrapper.page.parse import Document, writable
from wrapper.page.source import name_of
from wrapper.page.trees import Element
from wrapper.page.visible_text import image_address, text_of


def read_alone(document: Document, kind: Kind | None = None, explain: bool = False) -> Result:
    result = add_metadata(Result(name_of(document.page) or document.url, document.url), document)
    if kind:
        add_fields(result, document, kind, explain)
    if not kind or (kind.has_content and result.status != "mismatch"):
        title = result.fields.get("title") or ((result.metadata or {}).get("title") or {}).get("value")
        result._set_content(_guessed_content(document, title))
    return result


def failed_alone(source: str | None, message: str, kind: Kind | None) -> Result:
    return Result(source, status="error", error=message, fields=blank_fields(kind) if kind else {})


def _guessed_content(document: Document, title: str | None) -> str | None:
    """The document's tree is changed. trafilatura drops ids and classes, so those are noted before."""
    if document.reply is not None:
        name = name_of(document.page) or "The page"
        raise PageError(f"{name} is JSON, which has no main text. Use learn to get its values.")
    body = document.body
    formulas = settle_parts(body, document)
    etree.strip_elements(body, "rt", "rp", with_tail=False)
    settle_notes(body)
    terms = terms_in(body)
    settle_definitions(body)
    for table in list(body.iter("table")):  # a footer is shown last; older trafilatura keeps it in place
        table.extend(table.findall("tfoot"))
    for image in body.iter("img"):
        image.set("src", writable(image_address(image)))
    headings = [(formulas.restored(text_of(element)), id_of(element)) for element in body.iter(*HEADINGS)]
    tree = _guessed_body(document.root)
    if tree is None:
        return None
    restore_blocks(tree, blocks_by_code(body))
    return as_markdown(tree, document, formulas, Anchors(title, headings, terms))


def _guessed_body(root: Element) -> Element | None:
    with warnings.catch_warnings(action="ignore"):  # about proxies, for a downloader that is never used
        import trafilatura

    body = trafilatura.extract(
        etree.tostring(root, method="html", encoding="unicode"),
        output_format="html",
        include_comments=False,
        include_formatting=True,
        include_images=True,
        include_links=True,
    )
    tree = etree.HTML(body) if body else None
    if tree is not None:
        etree.strip_elements(tree, *NEVER_PROSE, with_tail=False)
        for old, new in (("row", "tr"), ("cell", "td"), ("graphic", "img")):  # trafilatura's own names
            for element in tree.iter(old):
                element.tag = new
    return tree
