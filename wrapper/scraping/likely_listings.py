"""The listings that a page links to, for a user who gave a home page or another page in place of one."""

import re
from contextlib import suppress
from urllib.parse import urlsplit

from wrapper.crawling.addresses import Address, address_of
from wrapper.crawling.credentials import LOG_OUT
from wrapper.crawling.on_request import Answers
from wrapper.crawling.scope import CrawlScope, Link
from wrapper.errors import PageError
from wrapper.page.parse import Document
from wrapper.page.trees import Element
from wrapper.page.visible_text import text_of
from wrapper.scraping.item_links import ACTIONS
from wrapper.structure.outline import outline_of
from wrapper.structure.pager import next_page
from wrapper.structure.rows import find_lists

MAX_LOOKS = 10  # pages that are fetched; each costs the user a pause
SHOWN = 3
OF_A_LISTING = re.compile(
    r"(?i)categor|collection|catalog|list|archive|search|browse|shop|products|news|blog|jobs|events|\ball\b"
    r"|一覧|列表|全部|分类|목록"
)
OF_THE_SITE = re.compile(
    r"(?i)about|contact|terms|privacy|legal|imprint|help|faq|account|regist|cookie|delet"
)


def likely_listings(document: Document, answers: Answers, scope: CrawlScope) -> str:
    """Return a sentence that names them, or "". The most promising links are fetched, and looked at."""
    addresses = _promising(document, scope)[:MAX_LOOKS]
    answers.ask(Link(address, "listing", "", document.url or "", 1) for address in addresses)
    found: dict[str, tuple[bool, int]] = {}
    for answer in (answer for answer in map(answers.answer, addresses) if not answer.problem):
        with suppress(PageError):
            page = answers.document(answer)
            for rows in find_lists(outline_of(page))[:1]:
                found[answer.address.url] = bool(next_page(page)), len(rows.rows)
    found.pop(document.url or "", None)
    best = sorted(found, key=found.__getitem__, reverse=True)[:SHOWN]
    lines = [
        f"\n  {url} ({found[url][1]} rows{', and further pages' if found[url][0] else ''})" for url in best
    ]
    return f"It links to these listings:{''.join(lines)}" if lines else ""


def _promising(document: Document, scope: CrawlScope) -> list[Address]:
    scores: dict[Address, int] = {}
    for link in document.body.iter("a"):
        address = address_of(document.absolute(link.get("href", "")).partition("#")[0], document.encoding)
        said = f"{address.url.partition(address.host)[2]} {text_of(link)}"
        acts = LOG_OUT.search(said) or any(word in said.lower() for word in ACTIONS)
        if not (acts or OF_THE_SITE.search(said) or scope.why_not_visit(Link(address))):
            scores[address] = max(scores.get(address, 0), _promise(link, address, said))
    scores.pop(address_of(document.url or ""), None)
    return sorted(scores, key=scores.__getitem__, reverse=True)


def _promise(link: Element, address: Address, said: str) -> int:
    """Return how many signs of a listing a link has. An item's own address mostly has a number."""
    is_in_a_menu = next(link.iterancestors("nav", "header"), None) is not None
    has_no_number = not re.search(r"\d{3}", urlsplit(address.url).path)
    return len([sign for sign in (OF_A_LISTING.search(said), is_in_a_menu, has_no_number) if sign])
