"""A page with no wrapper. With no template to go by, trafilatura guesses its body."""

import warnings

from lxml import etree

from wrapper.extraction.content import NEVER_PROSE, as_markdown
from wrapper.extraction.metadata import add_metadata
from wrapper.extraction.result import Result
from wrapper.page.parse import Document
from wrapper.page.source import name_of
from wrapper.page.visible_text import image_address


def read_alone(document: Document) -> Result:
    with warnings.catch_warnings(action="ignore"):  # about proxies, for a downloader that is never used
        import trafilatura

    result = add_metadata(Result(name_of(document.page) or document.url, document.url), document)
    etree.strip_elements(document.root, "rt", "rp", with_tail=False)
    for image in document.root.iter("img"):
        image.set("src", image_address(image))
    html = etree.tostring(document.root, method="html", encoding="unicode")
    body = trafilatura.extract(
        html,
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
        result.content = as_markdown(tree, document)
    return result
