"""One request, with its limits of time and size."""

from collections.abc import AsyncIterator, Mapping
from dataclasses import dataclass, field
from http.cookiejar import CookieJar, DefaultCookiePolicy
from importlib.metadata import version
from io import BytesIO
from pathlib import Path
from string import punctuation
from typing import IO
from urllib.parse import quote_from_bytes

import anyio
import httpx
from socksio import SOCKSError

from wrapper.crawling.settings import Settings
from wrapper.errors import CrawlError
from wrapper.page.source import MAX_PAGE_BYTES
from wrapper.page.urls import joined
from wrapper.sources.content_coding import BadCoding, Decoder, TooLarge
from wrapper.sources.warc import is_whole_range

AGENT = "wrapper"  # the name that robots.txt knows it by
MAX_FILE_BYTES = 2**30
FILE_TIMEOUTS = 20  # a download may last this many times the time-out
PASSING_STATUSES = frozenset({408, 429, 500, 502, 503, 504})
# A body is handed on unpacked, so these no longer describe it.
TRANSPORT_HEADERS = frozenset({"content-encoding", "transfer-encoding", "content-length"})
# It gives every byte back, as Latin-1 does, but makes no part of a UTF-8 letter white space, to be stripped.
COOKIE_ENCODING = "cp437"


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
        return joined(url, location) if location and self.status in (301, 302, 303, 307, 308) else ""


class Refused(Exception):
    """A request is not made, or not finished. The message says why."""


class _Cookies:
    """They go back as the bytes that came. httpx's own jar fails on any that are not ASCII."""

    def __init__(self) -> None:
        self.jar = httpx.Cookies()

    async def keep(self, response: httpx.Response) -> None:
        if cookies := [each for each in response.headers.raw if each[0].lower() == b"set-cookie"]:
            bare = httpx.Response(response.status_code, headers=cookies, request=response.request)
            bare.headers.encoding = COOKIE_ENCODING
            self.jar.extract_cookies(bare)

    async def send(self, request: httpx.Request) -> None:
        request.headers.encoding = COOKIE_ENCODING
        # A rendered page sends the cookies that its scripts have set. The server's own go with them.
        own = request.headers.pop("cookie", "")
        self.jar.set_cookie_header(request)
        if own:
            both = [*request.headers.get("cookie", "").split("; "), *own.split("; ")]
            request.headers["cookie"] = "; ".join(
                {each.partition("=")[0]: each for each in both if each}.values()
            )


def client_for(settings: Settings) -> httpx.AsyncClient:
    contact = f"; +{settings.contact}" if settings.contact else ""
    cookies = _Cookies()
    headers = httpx.Headers(
        {
            "User-Agent": f"{AGENT}/{version('wrapper-induction')} (crawler{contact})",
            "Accept": "text/html, application/xhtml+xml, */*;q=0.8",
            "Accept-Encoding": "gzip, deflate",
        }
    )
    try:
        return httpx.AsyncClient(
            headers=headers,
            cookies=CookieJar(DefaultCookiePolicy(allowed_domains=[])),
            event_hooks={"request": [cookies.send], "response": [cookies.keep]},
            timeout=settings.timeout,
        )
    except (ValueError, httpx.InvalidURL) as error:
        raise CrawlError(
            "The proxy settings can't be used. HTTP_PROXY, HTTPS_PROXY and ALL_PROXY take an address that "
            "starts with http://, https:// or socks5://, and NO_PROXY takes hosts with commas between them."
        ) from error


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
                if (
                    reply.status == 206
                    and not request.headers
                    and not is_whole_range(reply.header("content-range"))
                ):
                    raise Refused("it is only a part of the page (206 Partial Content)")
                if request.draft and "html" not in reply.media_type:
                    clock.deadline += (FILE_TIMEOUTS - 1) * timeout
                    with request.draft.open("wb") as file:
                        await _copy(response.aiter_raw(), reply, file, MAX_FILE_BYTES)
                    reply.file = request.draft
                elif request.any_type or reply.is_html:
                    body = BytesIO()
                    try:
                        await _copy(response.aiter_raw(), reply, body, request.limit)
                    finally:
                        reply.body = body.getvalue()
    except (Refused, BadCoding) as error:
        reply.problem = str(error)
    except (TimeoutError, httpx.TimeoutException):
        reply.problem = "the reply did not end in time" if reply.status else f"no reply in {timeout:g} s"
        reply.may_pass = not reply.status
    except (httpx.HTTPError, httpx.InvalidURL, SOCKSError, ValueError) as error:
        reply.problem = f"the request failed: {str(error).rstrip('.') or type(error).__name__}"
        reply.may_pass = isinstance(error, httpx.TransportError)
    return reply


async def _copy(pieces: AsyncIterator[bytes], reply: Reply, out: IO[bytes], limit: int) -> None:
    decoder = Decoder(reply.headers.get("content-encoding", ""), limit)
    try:
        async for piece in pieces:
            out.writelines(decoder.feed(piece))
    except TooLarge:
        reply.is_too_large = True
        raise Refused(f"larger than the limit of {limit >> 20:,} MB") from None
    decoder.finish()
