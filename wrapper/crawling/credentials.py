"""The user's headers and cookies. They last for one run, and no message or file shows their values."""

import os
import re
import warnings
from collections.abc import Collection, Mapping
from http.cookiejar import CookieJar, DefaultCookiePolicy, LoadError, MozillaCookieJar
from io import StringIO
from pathlib import Path

from w3lib.encoding import html_to_unicode

from wrapper.crawling.addresses import address_of
from wrapper.errors import CrawlError

HEADER_NAME = re.compile(r"[!#$%&'*+.^_`|~0-9A-Za-z-]+")
# The crawler has to set these itself, or it could not read the reply.
OWN_HEADERS = frozenset({"host", "connection", "content-length", "transfer-encoding", "accept-encoding"})
FIRST_LINE = "# Netscape HTTP Cookie File\n"  # the standard library asks for it, and some exporters omit it
LOG_OUT = re.compile(r"(?i)(?:\b|_)(?:log|sign)[-_]?(?:out|off)\b")  # following it would end the session


class Credentials:
    def __init__(
        self, headers: Mapping[str, str] | None = None, cookies: str | os.PathLike[str] | None = None
    ) -> None:
        self._headers = dict(_checked(name, value) for name, value in (headers or {}).items())
        self.jar = _cookies_in(Path(cookies)) if cookies else CookieJar()
        self.names = sorted({*self._headers, *(["cookie"] if cookies else [])})
        self.sent_names = [name for name in self.names if self._headers.get(name) != ""]

    def headers_for(self, url: str, starts: Collection[str]) -> dict[str, str]:
        """Return the headers if the address has a start's host and port, and is no less secure than it."""
        host = address_of(url).host
        of_the_host = [start for start in starts if address_of(start).host == host]
        if any(url.startswith("https:") or start.startswith("http:") for start in of_the_host):
            return {name: value for name, value in self._headers.items() if value}
        return {}

    def refuse_if_lacking(self, earlier: Collection[str]) -> None:
        """`earlier` are the names that the last run sent. A new name may stand in for an old one."""
        lacking = [name for name in earlier if name not in self.names]
        if lacking and set(self.names) <= set(earlier):
            name = lacking[0].title()
            options = "--cookies or --header" if name == "Cookie" else "--header"
            raise CrawlError(
                f"The last run sent the header {name}, which is not stored, so nothing was changed. "
                f"Give it again with {options}. To go on without it, give --header '{name}:'."
            )


def _checked(name: object, value: object) -> tuple[str, str]:
    if not (isinstance(name, str) and HEADER_NAME.fullmatch(name.strip())):
        raise CrawlError("A header's name is not valid. Write a header like 'Authorization: Bearer …'.")
    if name.strip().lower() in OWN_HEADERS:
        raise CrawlError(f"The header {name} is set by the crawler. Leave it out.")
    if not (isinstance(value, str) and value.strip().isprintable()):
        raise CrawlError(f"The value of the header {name} must be a text on one line.")
    return name.strip().lower(), value.strip()


def _cookies_in(path: Path) -> CookieJar:
    advice = "Export the cookies in the Netscape format, or give them as --header 'Cookie: …'."
    try:
        _, text = html_to_unicode("charset=utf-8", path.read_bytes())
    except OSError as error:  # its name is not shown, since it may be the cookie itself
        raise CrawlError(f"Can't read the file of cookies: {error.strerror}. {advice}") from None
    loaded = MozillaCookieJar()
    try:
        with warnings.catch_warnings(action="ignore"):
            loaded._really_load(StringIO(FIRST_LINE + text, None), "", True, True)  # type: ignore[attr-defined]
    except LoadError:  # its message quotes the line
        raise CrawlError(f"{path} is not a cookies.txt file. {advice}") from None
    if not len(loaded):
        raise CrawlError(f"{path} holds no cookies. {advice}")
    jar = CookieJar(DefaultCookiePolicy(strict_ns_domain=DefaultCookiePolicy.DomainStrictNonDomain))
    for cookie in loaded:
        cookie.expires = cookie.expires or None  # browsers write 0 for a session's cookie
        if "." not in cookie.domain.lstrip("."):
            cookie.domain += ".local"  # the jar's name for a host such as localhost
        jar.set_cookie(cookie)
    return jar


NONE = Credentials()
