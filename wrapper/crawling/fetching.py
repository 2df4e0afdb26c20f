"""One request, with its limits of time and size."""

from collections.abc import AsyncIterator, Mapping, Sequence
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

from wrapper.crawling.credentials import NONE, Credentials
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
    is_anonymous: bool = False  # it goes without the user's headers and cookies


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


class _Session:
    """It adds the user's headers and all cookies to each request, so each step of a redirect is judged anew.

    Cookies go back as the bytes that came. httpx's own jar fails on any that are not ASCII.
    """

    def __init__(self, credentials: Credentials, starts: Sequence[str]) -> None:
        self._credentials, self._starts = credentials, starts
        self._jar = httpx.Cookies()

    async def keep(self, response: httpx.Response) -> None:
        if cookies := [header for header in response.headers.raw if header[0].lower() == b"set-cookie"]:
            bare = httpx.Response(response.status_code, headers=cookies, request=response.request)
            bare.headers.encoding = COOKIE_ENCODING
            self._jar.extract_cookies(bare)

    async def send(self, request: httpx.Request) -> None:
        request.headers.encoding = COOKIE_ENCODING
        credentials = NONE if request.extensions.get("is_anonymous") else self._credentials
        given = credentials.headers_for(str(request.url), self._starts)
        of_scripts = request.headers.pop("cookie", "")
        # Of two cookies with one name, the later of these counts, since a server may renew a session.
        cookies = [
            _as_bytes(given.pop("cookie", "")),
            _as_bytes(_cookies_for(request, httpx.Cookies(credentials.jar))),
            _cookies_for(request, self._jar),
            of_scripts,
        ]
        for name, value in given.items():
            request.headers[name] = _as_bytes(value)
        if header := _merged(cookies):
            request.headers["cookie"] = header


def _as_bytes(text: str) -> str:
    return text.encode().decode(COOKIE_ENCODING)


def _cookies_for(request: httpx.Request, jar: httpx.Cookies) -> str:
    probe = httpx.Request(request.method, request.url)
    probe.headers.encoding = "utf-8"
    jar.set_cookie_header(probe)
    return str(probe.headers.get("cookie", ""))


def _merged(headers: Sequence[str]) -> str:
    by_name: dict[str, list[str]] = {}
    for header in headers:
        cookies = [cookie.strip(" ") for cookie in header.split(";") if cookie.strip(" ")]
        names = [cookie.partition("=")[0] for cookie in cookies]
        by_name |= {
            name: [one for one, cookie_name in zip(cookies, names) if cookie_name == name] for name in names
        }
    return "; ".join(cookie for cookies in by_name.values() for cookie in cookies)


def client_for(settings: Settings, credentials: Credentials) -> httpx.AsyncClient:
    contact = f"; +{settings.contact}" if settings.contact else ""
    session = _Session(credentials, settings.start)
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
            event_hooks={"request": [session.send], "response": [session.keep]},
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
                request.method,
                request.url,
                headers=headers,
                content=request.content,
                extensions={"is_anonymous": request.is_anonymous},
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
