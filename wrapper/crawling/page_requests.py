"""The requests that a page makes in the browser. The crawler checks each one, and makes it itself."""

import re
import time
from base64 import b64decode
from collections import OrderedDict
from contextlib import suppress
from dataclasses import replace

import anyio
import httpx
from playwright.async_api import Page, Route
from playwright.async_api import Request as BrowserRequest
from w3lib.encoding import html_body_declared_encoding

from wrapper.crawling.addresses import address_of
from wrapper.crawling.fetching import PASSING_STATUSES, TRANSPORT_HEADERS, Refused, Reply, Request, fetch
from wrapper.crawling.guard import Guard
from wrapper.crawling.politeness import Visitor
from wrapper.crawling.scope import MAX_REDIRECTS
from wrapper.page.containers import safe_to_decode

# Heavy pages ask for about a hundred scripts and replies, of some 10 MB in all.
MAX_REQUESTS = 300
MAX_BYTES = 64 * 2**20
AT_A_TIME = 6  # as a browser asks of one host
SHARED_BYTES, SHARED_SECONDS = 64 * 2**20, 600
NOT_SHARED = re.compile(r"(?i)no-store|no-cache|private|max-age=0|cookie|referer|origin|\*")
NEEDED = ("script", "stylesheet", "xhr", "fetch")  # the other kinds add nothing to the page's HTML
MAX_RELOADS = 2  # a page may set a cookie and load itself again
METHODS = ("GET", "HEAD", "POST")  # many sites ask for their data with POST
OWN_HEADERS = TRANSPORT_HEADERS | {"host", "connection", "accept-encoding", "user-agent"}
# An image that failed would make some pages put a placeholder's address in its place.
BLANK_IMAGE = b64decode("R0lGODlhAQABAIAAAAAAAP///yH5BAEAAAAALAAAAAABAAEAAAIBRAA7")
MAX_SHOWN_CHARS = 200


class SharedFiles:
    """The scripts and style sheets that pages share, so that a site is not asked for them with each."""

    def __init__(self) -> None:
        self._files: OrderedDict[str, tuple[float, Reply]] = OrderedDict()
        self._size = 0

    def get(self, url: str) -> Reply | None:
        while self._files:
            expires, oldest = next(iter(self._files.values()))
            if expires > time.monotonic() and self._size <= SHARED_BYTES:
                break
            self._files.popitem(last=False)
            self._size -= len(oldest.body or b"")
        return self._files[url][1] if url in self._files else None

    def offer(self, url: str, reply: Reply) -> None:
        rules = f"{reply.headers.get('cache-control', '')} {reply.headers.get('vary', '')}"
        if reply.status == 200 and url not in self._files and not NOT_SHARED.search(rules):
            self._files[url] = time.monotonic() + SHARED_SECONDS, reply
            self._size += len(reply.body or b"")


class PageRequests:
    """Those of the page at `url`, whose own `reply` is there already."""

    def __init__(self, url: str, reply: Reply, visitor: Visitor, guard: Guard, shared: SharedFiles) -> None:
        self.url, self.visitor, self.guard, self.shared = url, visitor, guard, shared
        self.tab: Page | None = None
        self.moved_to = ""  # where a script or a refresh sent the browser
        self.problem = ""  # with the first request that was refused or failed
        self.lost_data = ""  # why the page did not get data that it asked for in this step
        self._document: Reply | None = reply
        self._cookies = {""}  # with which the page has been loaded
        self._open: set[anyio.CancelScope] = set()
        self._last_ended = time.monotonic()
        self._turns = anyio.Semaphore(AT_A_TIME)
        self._requests_left, self._bytes_left = MAX_REQUESTS, MAX_BYTES

    @property
    def quiet_seconds(self) -> float:
        return 0 if self._open else time.monotonic() - self._last_ended

    def begin_step(self) -> None:
        """Each press or scroll may load as much as a page, and the page stays where it is."""
        self._requests_left, self._bytes_left = MAX_REQUESTS, MAX_BYTES
        self._last_ended, self.lost_data, self.moved_to = time.monotonic(), "", ""

    def stop(self) -> None:
        self._requests_left = 0
        for scope in self._open:
            scope.cancel()

    async def answer(self, route: Route) -> None:
        request = route.request
        with suppress(Exception):  # the tab, the browser or its driver may be gone by now
            if request.is_navigation_request():
                await self._navigate(route)
            elif request.resource_type == "image":
                await route.fulfill(body=BLANK_IMAGE, content_type="image/gif")
            elif _is_needed(request) and (reply := await self._reply_to(request)):
                await route.fulfill(status=reply.status, headers=_headers(reply), body=reply.body or b"")
            else:
                await route.abort()

    async def _navigate(self, route: Route) -> None:
        """Only the page itself is loaded. A 204 leaves a frame or a window as it is."""
        request, document = route.request, self._document
        if not document and await self._is_reload_with_new_cookies(request):
            document = await self._reply_to(request)
            document = document if document and document.status == 200 else None
        if document:
            self._document = None
            headers = _headers(document) | {"content-type": _content_type(document)}
            headers.pop("content-disposition", None)
            await route.fulfill(headers=headers, body=document.body)
            return
        with suppress(Exception):  # a new window has no frame yet
            is_own = self.tab and request.frame is self.tab.main_frame and request.method == "GET"
            if is_own and address_of(request.url).key != address_of(self.url).key:
                self.moved_to = self.moved_to or request.url
        await route.fulfill(status=204)

    async def _is_reload_with_new_cookies(self, request: BrowserRequest) -> bool:
        """With the same cookies, the site would only send the same page again."""
        with suppress(Exception):  # a new window has no frame yet
            is_own = self.tab and request.frame is self.tab.main_frame and request.method == "GET"
            cookies = request.headers.get("cookie", "")
            if (
                is_own
                and address_of(request.url).key == address_of(self.url).key
                and cookies not in self._cookies
            ):
                self._cookies.add(cookies)
                return len(self._cookies) <= MAX_RELOADS + 1
        return False

    async def _reply_to(self, asked: BrowserRequest) -> Reply | None:
        with anyio.CancelScope() as scope:
            self._open.add(scope)
            try:
                return await self._followed(asked)
            except Refused as reason:
                self._note(asked, str(reason))
            finally:
                self._open.remove(scope)
                self._last_ended = time.monotonic()
        return None

    def _note(self, asked: BrowserRequest, reason: str, status: int = 0) -> None:
        """Other sites' counters and adverts fail all the time, and many lists end in a 404."""
        problem = f"it did not get {asked.url[:MAX_SHOWN_CHARS]}: {reason}"
        self.problem = self.problem or problem
        is_own = self.guard.scope.holds(address_of(asked.url)) or status in PASSING_STATUSES
        if asked.resource_type in ("xhr", "fetch") and is_own and status != 404:
            self.lost_data = problem

    async def _followed(self, asked: BrowserRequest) -> Reply:
        """Playwright does not show the requests that follow a redirect, so redirects are followed here."""
        headers = {name: value for name, value in asked.headers.items() if name not in OWN_HEADERS}
        request = Request(
            asked.url, any_type=True, method=asked.method, headers=headers, content=asked.post_data_buffer
        )
        for _ in range(MAX_REDIRECTS + 1):
            reply = await self._fetched(request, asked.resource_type in ("script", "stylesheet"))
            if not (target := reply.target(request.url)):
                if reply.status >= 400:
                    self._note(asked, f"{reply.status} {reply.phrase}".strip(), reply.status)
                return reply
            if address_of(target)[2:] != address_of(request.url)[2:] or target[:5] != request.url[:5]:
                headers = {name: headers[name] for name in headers.keys() - {"cookie", "authorization"}}
            request = replace(request, url=target, headers=headers)
            if reply.status < 307 and request.method == "POST":
                request = replace(request, method="GET", content=None)
        raise Refused(f"more than {MAX_REDIRECTS} redirects")

    async def _fetched(self, request: Request, may_share: bool) -> Reply:
        self._requests_left -= 1
        if self._requests_left < 0:
            raise Refused(f"a page may make {MAX_REQUESTS} requests")
        if request.method not in METHODS:
            raise Refused(f"{request.method} requests are not sent")
        if reason := await self.guard.why_not(request.url, (self.url,)):
            raise Refused(reason)
        if refusal := await self.visitor.refusal(request.url):
            raise Refused(refusal.problem or "disallowed by robots.txt")
        async with self._turns:
            self._spend(len(request.content or b""))
            reply = self.shared.get(request.url) if may_share else None
            # A script could read the reply, so it gets nothing of another site in the user's name.
            is_own = all(self.guard.scope.holds(address_of(url)) for url in (self.url, request.url))
            limited = replace(request, limit=self._bytes_left, is_anonymous=not is_own)
            reply = reply or await fetch(self.visitor.client, limited, self.visitor.settings.timeout)
            self.visitor.heed(request.url, reply)
            self._spend(len(reply.body or b""))
        if reply.problem:
            raise Refused(reply.problem)
        if may_share:
            self.shared.offer(request.url, reply)
        return reply

    def _spend(self, size: int) -> None:
        self._bytes_left -= size
        if self._bytes_left < 0:
            raise Refused(f"a page may load {MAX_BYTES >> 20} MB")


def _is_needed(request: BrowserRequest) -> bool:
    """Data that a page preloads is of the kind "other", as are the pages that it only prefetches."""
    is_prefetch = "prefetch" in request.headers.get("sec-purpose", request.headers.get("purpose", ""))
    return request.resource_type in NEEDED or (request.resource_type == "other" and not is_prefetch)


def _headers(reply: Reply) -> dict[str, str]:
    """Playwright takes several cookies as the lines of one header."""
    headers: httpx.Headers = reply.headers
    names = (name for name in headers if name not in TRANSPORT_HEADERS)
    return {name: ("\n" if name == "set-cookie" else ", ").join(headers.get_list(name)) for name in names}


def _content_type(document: Reply) -> str:
    """A page that declares no encoding is read as UTF-8 if it can be, as it is without a browser."""
    declared, body = document.header("content-type") or "text/html", document.body or b""
    if "charset" not in declared.lower() and not html_body_declared_encoding(safe_to_decode(body)):
        with suppress(UnicodeDecodeError):
            body.decode()
            return f"{declared}; charset=utf-8"
    return declared
