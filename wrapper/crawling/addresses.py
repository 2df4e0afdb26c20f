"""Addresses: the form that is sent, and the form by which two are known to be one."""

import re
from functools import lru_cache
from typing import NamedTuple
from urllib.parse import urlsplit, urlunsplit

from w3lib.url import canonicalize_url, safe_url_string

from wrapper.errors import CrawlError

DEFAULT_PORTS = {"http": 80, "https": 443}
# These tell who asks, not what for.
VISITOR_PARAMETER = re.compile(r"(?i)(?:utm_\w+|gclid|fbclid|msclkid|phpsessid|jsessionid)=")
VISITOR_IN_PATH = re.compile(r"(?i);jsessionid=[^/;]*")
REMEMBERED = 4096  # a site's menus are on every page


class Address(NamedTuple):
    url: str
    key: str
    hostname: str = ""  # empty if it can't be fetched
    port: int | None = None  # None for the scheme's own

    @property
    def host(self) -> str:
        return f"{self.hostname}:{self.port}" if self.port else self.hostname


@lru_cache(maxsize=REMEMBERED)
def address_of(url: str, encoding: str = "utf-8") -> Address:
    """`encoding` is that of the page with the link: a browser sends the query in it.

    >>> address_of("HTTP://Shop.test:80/a/../b?z=1&utm_source=x&a=2#top")[:2]
    ('http://shop.test/b?z=1&a=2', 'http://shop.test/b?a=2&z=1')
    """
    try:
        parts = urlsplit(safe_url_string(url, "utf-8" if encoding.startswith("utf") else encoding))
        if parts.scheme not in DEFAULT_PORTS or not parts.hostname:
            return Address(url, url)
        hostname = parts.hostname.rstrip(".")
        port = None if parts.port == DEFAULT_PORTS[parts.scheme] else parts.port
        netloc = (f"[{hostname}]" if ":" in hostname else hostname) + (f":{port}" if port else "")
        query = "&".join(
            parameter for parameter in parts.query.split("&") if not VISITOR_PARAMETER.match(parameter)
        )
        clean = urlunsplit((parts.scheme, netloc, VISITOR_IN_PATH.sub("", parts.path) or "/", query, ""))
        return Address(clean, canonicalize_url(clean), hostname, port)
    except ValueError:
        return Address(url, url)


def start_address(given: str) -> str:
    address = address_of(given.strip())
    if not (address.hostname and re.match(r"(?i)\s*https?://", given)):
        raise CrawlError(f"{given!r} is not a web address. Write it whole, from http:// or https:// on.")
    if "@" in urlsplit(given.strip()).netloc:
        raise CrawlError(
            "An address is stored, so leave the user name and password out of it. "
            "Give them as --header 'Authorization: Basic …'."
        )
    return address.url
