"""One request, with its limits of time and size."""

from collections.abc import AsyncIterator, Mapping
from dataclasses import dataclass, field
from importlib.metadata import version
from io import BytesIO
from pathlib import Path
from string import punctuation
from typing import IO
from urllib.parse import quote_from_bytes, urljoin

import anyio
import httpx

from wrapper.crawling.settings import Settings
from wrapper.page.source import MAX_PAGE_BYTES

AGENT = "wrapper"  # the name that robots.txt knows it by
MAX_FILE_BYTES = 2**30
FILE_TIMEOUTS = 20  # a download may last this many times the time-out
PASSING_STATUSES = frozenset({408, 429, 500, 502, 503, 504})
# A body is handed on unpacked, so these no longer describe it.
TRANSPORT_HEADERS = frozenset({"content-encoding", "transfer-encoding", "content-length"})


@dataclass(frozen=True)
class Request:
    url: str
    etag: str = ""
    modified: str = ""
    any_type: bool = False  # read the body even if it is not HTML
    draft: Path | None = None  # where a body that is not HTML goes
    limit: int = MAX_PAGE_BYTES
    # A rendered page's own requests have these, and get the body of an error too.
    method: str = "GET"
    headers: Mapping[str, str] = field(default_factory=dict)
    content: bytes | None = None


@dataclass
class Reply:
    status: int = 0
    phrase: str = ""
    headers: httpx.Headers = field(default_factory=httpx.Headers)
    body: bytes | None = None
    file: Path | None = None
    problem: str = ""  # why there is no whole answer
    may_pass: bool = False  # another try could go better
    is_too_large: bool = False
    is_disallowed: bool = False
    # Rendering sets these.
    moved_to: str = ""  # where the page sent the browser
    source_encoding: str = ""  # the body is in UTF-8, but the queries of its links are sent in this
    note: str = ""  # why the page may not be whole

    def header(self, name: str) -> str:
        """In Latin-1, which gives every byte back."""
        values = (value for key, value in self.headers.raw if key.lower() == name.encode())
        return next(values, b"").decode("latin-1")

    @property
    def media_type(self) -> str:
        return self.header("content-type").partition(";")[0].strip().lower()

    @property
    def is_html(self) -> bool:
        return "html" in self.media_type or not self.media_type

    def target(self, url: str) -> str:
        """Where it redirects to, if it does."""
        if self.moved_to:
            return self.moved_to
        location = quote_from_bytes(self.header("location").encode("latin-1"), punctuation)
        return urljoin(url, location) if location and self.status in (301, 302, 303, 307, 308) else ""


class Refused(Exception):
    """A request is not made, or not finished. The message says why."""


def client_for(settings: Settings) -> httpx.AsyncClient:
    contact = f"; +{settings.contact}" if settings.contact else ""
    return httpx.AsyncClient(
        headers={
            "User-Agent": f"{AGENT}/{version('wrapper-induction')} (crawler{contact})",
            "Accept": "text/html, application/xhtml+xml, */*;q=0.8",
            # Others can pack so tightly that one piece of a reply would fill the memory.
            "Accept-Encoding": "gzip, deflate",
        },
        timeout=settings.timeout,
    )


async def fetch(client: httpx.AsyncClient, request: Request, timeout: float) -> Reply:
    reply = Reply()
    known = {"If-None-Match": request.etag, "If-Modified-Since": request.modified}
    headers = {name.encode(): value.encode("latin-1") for name, value in known.items() if value}
    headers |= {name.encode(): value.encode(errors="replace") for name, value in request.headers.items()}
    try:
        with anyio.fail_after(timeout) as clock:
            async with client.stream(
                request.method, request.url, headers=headers, content=request.content
            ) as response:
                reply = Reply(response.status_code, response.reason_phrase, response.headers)
                reply.may_pass = reply.status in PASSING_STATUSES
                if not (response.is_success or (request.headers and response.is_error)):
                    return reply
                if request.draft and "html" not in reply.media_type:
                    clock.deadline += (FILE_TIMEOUTS - 1) * timeout
                    with request.draft.open("wb") as file:
                        await _copy(response.aiter_bytes(), reply, file, MAX_FILE_BYTES)
                    reply.file = request.draft
                elif request.any_type or reply.is_html:
                    body = BytesIO()
                    try:
                        await _copy(response.aiter_bytes(), reply, body, request.limit)
                    finally:
                        reply.body = body.getvalue()
    except Refused as error:
        reply.problem = str(error)
    except (TimeoutError, httpx.TimeoutException):
        reply.problem = "the reply did not end in time" if reply.status else f"no reply in {timeout:g} s"
        reply.may_pass = not reply.status
    except (httpx.HTTPError, httpx.InvalidURL, ValueError) as error:
        reply.problem = f"the request failed: {str(error).rstrip('.') or type(error).__name__}"
        reply.may_pass = isinstance(error, httpx.TransportError)
    return reply


async def _copy(pieces: AsyncIterator[bytes], reply: Reply, out: IO[bytes], limit: int) -> None:
    packing = reply.headers.get("content-encoding", "").lower()
    if "," in packing or packing in ("br", "zstd", "compress"):
        raise Refused(f"packed as {packing}, which was not asked for")
    async for piece in pieces:
        out.write(piece)
        if out.tell() > limit:
            reply.is_too_large = True
            raise Refused(f"larger than the limit of {limit >> 20:,} MB")
