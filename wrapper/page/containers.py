"""One page inside a container: gzip, MHTML as browsers save it, or XHTML."""

import gzip
import re
import zlib
from dataclasses import replace
from io import BytesIO

from wrapper.errors import PageError
from wrapper.page.source import MAX_PAGE_BYTES, Page

# A long title is folded over any number of header lines.
MHTML = re.compile(rb"(?i)(?=[\w-]+:)(?:[^\r\n][^\n]*+\n)*?(?=Content-Type:\s*multipart/related)")
PAGE_TYPES = ("text/html", "application/xhtml+xml")
XHTML_SUFFIXES = (".xhtml", ".xht", ".xhtml.gz", ".xht.gz")
VOID = rb"area|base|br|col|embed|hr|img|input|link|meta|param|source|track|wbr"
XML_ONLY = re.compile(
    rb"(?s)<!--.*?(?:-->|\Z)|<(script|style)\b[^<>]*+(?<!/)>.*?(?:</\1|\Z)|<!\[CDATA\[(?P<text>.*?)(?:\]\]>|\Z)"
    rb"""|(?P<start><(?!(?:%b)[\s/])(?P<tag>[\w:-]++)(?:[^<>"'/]|"[^<"]*+"|'[^<']*+')*+)/>""" % VOID
)


def unwrapped(page: Page, name: str) -> Page:
    if isinstance(page.html, bytes) and page.html.startswith(b"\x1f\x8b"):
        try:
            page = replace(page, html=gzip.GzipFile(fileobj=BytesIO(page.html)).read(MAX_PAGE_BYTES + 1))
        except (OSError, EOFError, zlib.error) as error:
            raise PageError(f"{name} is damaged gzip data: {error}.") from error
    data = page.html
    if not isinstance(data, bytes) or len(data) > MAX_PAGE_BYTES:
        return page
    if headers := MHTML.match(data):
        return _from_mhtml(page, data[headers.end() :], name)
    if name.lower().endswith(XHTML_SUFFIXES):
        data = _from_xhtml(data)
    data = safe_to_decode(data)
    return page if data is page.html else replace(page, html=data)


def safe_to_decode(html: bytes) -> bytes:
    """w3lib's search for the encoding panics if the bytes end in "<meta", but not if a space follows."""
    return html + b" " if html[-5:].lower() == b"<meta" else html


def _from_mhtml(page: Page, data: bytes, name: str) -> Page:
    from email import message_from_bytes
    from email.errors import CloseBoundaryNotFoundDefect

    message = message_from_bytes(data)
    parts = list(message.walk())
    for part in parts:
        html = part.get_payload(decode=True)
        if part.get_content_type() in PAGE_TYPES and isinstance(html, bytes):
            if part is parts[-1] and CloseBoundaryNotFoundDefect in map(type, message.defects):
                raise PageError(f"{name} is MHTML that is cut short. Save the page again.")
            html = safe_to_decode(html if part.get_content_type() == "text/html" else _from_xhtml(html))
            address = "".join(str(part.get("Content-Location", "")).split())  # a long one is folded
            url = page.url or (address if address.startswith(("http:", "https:")) else None)
            return replace(page, html=html, url=url, encoding=page.encoding or part.get_content_charset())
    raise PageError(f"{name} is MHTML with no HTML in it. Save the page again.")


def _from_xhtml(xhtml: bytes) -> bytes:
    """To an HTML parser, <script/> is still open and CDATA is a comment."""

    def as_html(found: re.Match[bytes]) -> bytes:
        if found["text"] is not None:
            return found["text"].replace(b"&", b"&amp;").replace(b"<", b"&lt;")
        return b"%b></%b>" % (found["start"], found["tag"]) if found["tag"] else found[0]

    return XML_ONLY.sub(as_html, xhtml)
