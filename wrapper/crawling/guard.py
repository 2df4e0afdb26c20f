"""Keeping a crawl that runs scripts away from the user's own machine and network."""

import socket
from collections.abc import Callable
from ipaddress import IPv4Address, IPv6Address, ip_address, ip_network
from typing import Any

import anyio
import httpx

from wrapper.crawling.addresses import DEFAULT_PORTS, address_of
from wrapper.crawling.fetching import Refused
from wrapper.crawling.scope import CrawlScope

PRIVATE = "a private address, which a public site may not lead to"
PRIVATE_OUTSIDE = "a private address outside the domains"
GLOBAL_UNICAST, NAT64 = ip_network("2000::/3"), ip_network("64:ff9b::/96")
# Cloud hosts serve their machines here, and `ipaddress` counts some or all of these as global.
CLOUD_SERVICES = (ip_network("192.0.0.0/24"), ip_network("168.63.129.16/32"))

Endpoint = tuple[Any, ...]  # as a socket gives it: an IP address, a port, and more for IPv6


def is_public(endpoint: Endpoint) -> bool:
    """Is it on the internet? An IPv6 address that carries an IPv4 address is judged by that one."""
    address = ip_address(endpoint[0])
    if isinstance(address, IPv6Address):
        carried = IPv4Address(address.packed[-4:]) if address in NAT64 else address.ipv4_mapped
        address = carried or address.sixtofour or address
    if isinstance(address, IPv6Address):
        return address.is_global and address in GLOBAL_UNICAST
    return address.is_global and not address.is_multicast and not any(address in n for n in CLOUD_SERVICES)


class Guard:
    """A host is public or private by its first look-up, and stays so for the run.

    Each connection is checked against that, so a name that changes its address gains nothing.
    """

    def __init__(
        self, scope: CrawlScope, start: tuple[str, ...], is_public: Callable[[Endpoint], bool]
    ) -> None:
        self.scope, self._start, self._is_public = scope, start, is_public
        self._hosts: dict[tuple[str, int], bool] = {}

    async def _has_public_host(self, url: httpx.URL) -> bool:
        host = url.raw_host.decode(), url.port or DEFAULT_PORTS[url.scheme]
        if host not in self._hosts:
            try:
                found = await anyio.getaddrinfo(*host, type=socket.SOCK_STREAM)
            except OSError:  # a proxy may know the name, and a direct connection is still checked
                found = []
            self._hosts.setdefault(host, all(self._is_public(resolved[4]) for resolved in found))
        return self._hosts[host]

    async def why_not(self, url: str, pages: tuple[str, ...]) -> str:
        """A private address must lie in the crawl's domains, and one of `pages` must be private too."""
        try:
            target = httpx.URL(url)
            if target.scheme not in DEFAULT_PORTS or not target.raw_host:
                return "not an http or https address"
            if await self._has_public_host(target):
                return ""
        except (httpx.InvalidURL, ValueError, OverflowError):
            return "not a valid address"
        if all([await self._has_public_host(httpx.URL(page)) for page in pages]):
            return PRIVATE
        return "" if self.scope.holds(address_of(url)) else PRIVATE_OUTSIDE

    async def check(self, request: httpx.Request) -> None:
        """The client calls this before each request of the crawl, whoever asked for it."""
        if reason := await self.why_not(str(request.url), self._start):
            raise Refused(reason)
        expected, is_direct = await self._has_public_host(request.url), False

        async def trace(event: str, info: dict[str, Any]) -> None:
            nonlocal is_direct
            if event == "connection.connect_tcp.started":  # to the host, or else to the user's proxy
                is_direct = info["host"] == request.url.raw_host.decode()
            elif event == "connection.connect_tcp.complete" and is_direct:
                stream = info["return_value"]
                if self._is_public(stream.get_extra_info("server_addr")) != expected:
                    await stream.aclose()
                    raise Refused("its name leads to both public and private addresses")

        request.extensions["trace"] = trace
