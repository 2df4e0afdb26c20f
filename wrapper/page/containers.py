"""One page inside a container: gzip, or MHTML as browsers save it."""

import gzip
import re
import zlib
from dataclasses import replace
from io import BytesIO

from wrapper.errors import PageError
from wrapper.page.source import MAX_PAGE_BYTES, Page

MHTML = re.compile(rb"(?is)[\w-]+:[^\n]*\n(?:[^\r\n][^\n]*\n){0,20}?Content-Type:\s*multipart/related")


def unwrapped(page: Page, name: str) -> Page:
    if isinstance(page.html, bytes) and page.html.startswith(b"\x1f\x8b"):
        try:
            page = replace(page, html=gzip.GzipFile(fileobj=BytesIO(page.html)).read(MAX_PAGE_BYTES + 1))
        except (OSError, EOFError, zlib.error) as error:
            raise PageError(f"{name} is damaged gzip data: {error}.") from error
    if isinstance(page.html, bytes) and len(page.html) <= MAX_PAGE_BYTES and MHTML.match(page.html):
        return _from_mhtml(page, page.html, name)
    return page


def _from_mhtml(page: Page, data: bytes, name: str) -> Page:
    from email import message_from_bytes

    for part in message_from_bytes(data).walk():
        html = part.get_payload(decode=True)
        if part.get_content_type() == "text/html" and isinstance(html, bytes):
            address = str(part.get("Content-Location", ""))
            url = page.url or (address if address.startswith(("http:", "https:")) else None)
            return replace(page, html=html, url=url, encoding=page.encoding or part.get_content_charset())
    raise PageError(f"{name} is MHTML with no HTML in it. Save the page again.")
