"""The next page of a JSON API, and its stated counts: by a reply's headers, its envelope and its address.

>>> paging_of("https://a.test/v1?offset=0", {"items": [{"id": "1"}], "total": "9"}, Reply(), 1, "").following
'https://a.test/v1?offset=1'
"""

import re
from collections.abc import Iterator, Mapping
from typing import Any, NamedTuple
from urllib.parse import parse_qsl, urlsplit

import httpx
from w3lib.url import add_or_replace_parameter

from wrapper.crawling.fetching import Reply
from wrapper.crawling.replies import PAGES_HEADERS, TOTAL_HEADERS
from wrapper.page.urls import joined
from wrapper.slots.find_json import snake_case
from wrapper.structure.controls import ADDRESS_START
from wrapper.structure.stated_counts import Stated

MAX_ENVELOPE_DEPTH = 4
# Keys and parameters, as `snake_case` spells them.
NEXT = re.compile(r"(?:odata_)?next(?:_?(?:page|url|uri|link|href|cursor|token|offset|key|id|marker|mark))*")
CURSOR = re.compile(r"(?:end_)?cursor|after|continuation(?:_token)?|continue|bookmark|scroll_id")
CURSOR_PARAMETER = re.compile(
    r"\w*(?:cursor|after|continu\w+|bookmark|marker|next|page_token)(?:_token|_mark)?"
)
PAGE = re.compile(r"(?:current_)?(?:p|pn|page|paged)(?:_?(?:no|num|number|index))?")
OFFSET = re.compile(r"(?:page_)?offset|skip|start(?:_index|_at)?|from")
# These may also name a year, a time or a product. They count pages or rows only if they start at 0 or 1.
AMBIGUOUS = ("p", "pn", "from", "start")
HAS_MORE = re.compile(r"has_(?:more|next)(?:_\w+)?|more(?:_results)?")
TOTAL = re.compile(
    r"(?:odata_)?count|total(?:_?(?:count|items|results|elements|records|entries|rows|hits))?|num_found|nb_hits"
    r"|(?:\w+_)?(?:rows?|results?|items?|records?)_(?:count|total)"
)
PAGES = re.compile(r"total_?pages?|pages|page_count|last_page|nb_pages|num_pages")
PAGE_IN_PATH = re.compile(r"(?<=/page/)\d{1,9}\b")


class Paging(NamedTuple):
    following: str
    stated: Stated
    promises_more: bool  # the reply itself says that it is not the last


def paging_of(url: str, data: Any, reply: Reply, rows: int, first_url: str) -> Paging:
    """Return the paging of a reply with so many `rows`. The walk along the API began at `first_url`."""
    envelope = dict(_envelope(data, 0))
    stated = Stated(
        _largest(envelope, TOTAL, reply, TOTAL_HEADERS), _largest(envelope, PAGES, reply, PAGES_HEADERS)
    )
    links = httpx.Response(200, headers={"link": reply.headers.get("link", "").encode()}).links
    offered = {key: value for key, value in envelope.items() if NEXT.fullmatch(snake_case(key))}
    addresses = [value for value in offered.values() if isinstance(value, str) and ADDRESS_START.match(value)]
    has_more = next((value for key, value in envelope.items() if HAS_MORE.fullmatch(snake_case(key))), None)
    if "next" in links:
        return Paging(joined(url, links["next"]["url"]), stated, True)
    if has_more is False or (offered and not any(offered.values())):
        return Paging("", stated, False)
    if addresses:
        return Paging(joined(url, addresses[0]), stated, True)
    cursors = offered or {key: value for key, value in envelope.items() if CURSOR.fullmatch(snake_case(key))}
    for key, value in cursors.items():
        if isinstance(value, str) and value:
            return Paging(add_or_replace_parameter(url, _parameter_for(key, url), value), stated, True)
    if not rows or "prev" in links:
        return Paging("", stated, has_more is True)
    following = _counted_on(url, _counters(url, first_url, envelope), stated, rows)
    return Paging(following, stated, has_more is True)


def _envelope(data: Any, depth: int) -> Iterator[tuple[str, Any]]:
    """Yield the values around the rows by their keys. A link or a total may be wrapped in an object."""
    if not isinstance(data, dict) or depth > MAX_ENVELOPE_DEPTH:
        return
    for key, value in data.items():
        if isinstance(value, dict):
            yield from _envelope(value, depth + 1)
            yield from ((key, value[inner]) for inner in ("href", "url", "value") if inner in value)
        elif isinstance(value, list):
            links = (link for link in value if key.endswith("links") and isinstance(link, dict))
            yield from (("next", link.get("href")) for link in links if link.get("rel") == "next")
        else:
            yield key, value


def _numbers(values: Mapping[str, Any], name: re.Pattern[str]) -> dict[str, int]:
    named = {key: str(value) for key, value in values.items() if name.fullmatch(snake_case(key))}
    return {key: int(text) for key, text in named.items() if re.fullmatch(r"\d{1,9}", text)}


def _largest(
    envelope: Mapping[str, Any], key: re.Pattern[str], reply: Reply, headers: tuple[str, ...]
) -> int | None:
    """A smaller count beside it is that of the page's own rows."""
    in_headers = [int(text) for text in map(reply.header, headers) if re.fullmatch(r"\d{1,9}", text)]
    return max([*in_headers, *_numbers(envelope, key).values()], default=None)


def _parameters(url: str) -> dict[str, str]:
    return dict(parse_qsl(urlsplit(url).query, keep_blank_values=True))


def _parameter_for(key: str, url: str) -> str:
    """Return the parameter that takes a cursor: one that the address has, or else one named like its key.

    >>> [_parameter_for(key, "/") for key in ("nextPageToken", "next_cursor", "next_page", "endCursor")]
    ['pageToken', 'cursor', 'page', 'after']
    """
    name = re.sub(r"(?i)^next[_-]?", "", key)
    name = name[:1].lower() + name[1:]
    kinds = [kind for kind in (PAGE, OFFSET) if kind.fullmatch(snake_case(name))]
    if not kinds:
        kinds = [CURSOR_PARAMETER] if name else [CURSOR_PARAMETER, PAGE, OFFSET]
    given = (
        parameter for kind in kinds for parameter in _parameters(url) if kind.fullmatch(snake_case(parameter))
    )
    usual = {"": "cursor", "end_cursor": "after", "token": key}.get(snake_case(name), name)
    return next(given, usual)


def _counters(url: str, first_url: str, envelope: Mapping[str, Any]) -> list[dict[str, Any]]:
    """Return the address's parameters and then the reply's values, without those that may be filters."""
    parameters, first_parameters = _parameters(url), _parameters(first_url)

    def may_count(name: str, first_value: object) -> bool:
        return snake_case(name) not in AMBIGUOUS or str(first_value) in ("0", "1")

    in_address = {
        name: value for name, value in parameters.items() if may_count(name, first_parameters.get(name, 0))
    }
    in_reply = {name: value for name, value in envelope.items() if may_count(name, value)}
    return [in_address, in_reply]


def _counted_on(url: str, counters: list[dict[str, Any]], stated: Stated, rows: int) -> str:
    """Return the address with its page or offset raised. The reply may show one that the address lacks."""
    for shown in counters:
        for name, page in _numbers(shown, PAGE).items():
            if stated.pages and page >= stated.pages:
                return ""
            parameter = "page" if name.startswith("current") and shown is counters[-1] else name
            return add_or_replace_parameter(url, parameter, str(page + 1))
        for name, offset in _numbers(shown, OFFSET).items():
            is_last = offset + rows == stated.results and stated.results != rows
            return "" if is_last else add_or_replace_parameter(url, name, str(offset + rows))
    if PAGE_IN_PATH.search(url):
        return PAGE_IN_PATH.sub(lambda page: str(int(page[0]) + 1), url)
    return add_or_replace_parameter(url, "page", "2") if (stated.pages or 0) > 1 else ""
