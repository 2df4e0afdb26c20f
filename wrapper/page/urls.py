"""Joining addresses as the URL standard says."""

import re
from contextlib import suppress
from urllib.parse import unquote, urljoin

NEEDS_RESOLVING = re.compile(r"[\\\t\n\r]|/\.")


def joined(base: str, address: str) -> str:
    """Letters are left escaped or not, as they were written. An address that is not valid stays as it is.

    >>> joined("https://a.test/x/y", "a//b"), joined("https://a.test/x/y", "..\\\\映画?q=a%20b")
    ('https://a.test/x/a//b', 'https://a.test/映画?q=a%20b')
    """
    if address.startswith(("https://", "http://")) and not NEEDS_RESOLVING.search(address):
        return address
    from ada_url import join_url

    try:
        # Escaping the written escapes tells them from those that the standard adds, which are then undone.
        return unquote(join_url(base.replace("%", "%25"), address.replace("%", "%25")))
    except ValueError:
        if "://" not in base:  # a saved page with no address may have a base such as "/shop/"
            with suppress(ValueError):
                return urljoin(base, address)
        return address


def usable_base(url: str, declared: str) -> str:
    """A <base> that is not a valid address, or that holds data or a script, leaves the page's own."""
    from ada_url import check_url

    base = joined(url, declared)
    is_usable = not base.lower().startswith(("data:", "javascript:")) and (not url or check_url(base))
    return base if is_usable else url
