"""Patterns that choose addresses and pages."""

import re
from collections.abc import Sequence
from urllib.parse import unquote

ORIGIN = "[a-z]+://[^/]*"


class Patterns:
    """A regex decides alone. Otherwise a text must fit no exclusion, and one inclusion if there are any.

    >>> products = Patterns(["/shop/*.html$", "!/old/"])
    >>> products.allow("/shop/a/1.html"), products.allow("/shop/old/1.html"), products.allow("/shop/1.html?x")
    (True, False, False)
    """

    def __init__(self, patterns: Sequence[str], regex: str = "", flags: int = 0) -> None:
        usual = () if regex else patterns
        self.excluded = [_compiled(pattern[1:], flags) for pattern in usual if pattern.startswith("!")]
        self.included = [_compiled(pattern, flags) for pattern in usual if not pattern.startswith("!")]
        if regex:
            self.included = [re.compile(regex)]

    def exclude(self, *spellings: str) -> bool:
        return any(pattern.search(text) for pattern in self.excluded for text in spellings)

    def allow(self, *spellings: str) -> bool:
        fits = any(pattern.search(text) for pattern in self.included for text in spellings)
        return (fits or not self.included) and not self.exclude(*spellings)


def spellings(url: str) -> tuple[str, str]:
    """As it is sent, and as a browser's address bar shows it."""
    return url, unquote(url)


def _compiled(pattern: str, flags: int) -> re.Pattern[str]:
    """Each part is taken where it first stands, so that wildcards never backtrack."""
    parts = [re.escape(part) for part in pattern.removeprefix("^").removesuffix("$").split("*")]
    start = ""
    if pattern.startswith("^"):
        start = parts.pop(0)
        if pattern.startswith("^/"):
            start = ORIGIN + start
    end = ""
    if pattern.endswith("$"):
        end = rf".*{parts.pop()}\Z" if parts else r"\Z"
    return re.compile(rf"\A{start}{''.join(f'(?>.*?{part})' for part in parts)}{end}", flags | re.DOTALL)
