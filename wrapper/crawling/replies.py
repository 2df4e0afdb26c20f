"""What becomes of a reply: its outcome, its copy in the store, and the links that it adds."""

import re
import time
from dataclasses import replace
from hashlib import file_digest, sha256
from pathlib import Path
from typing import Any

from w3lib.encoding import http_content_type_encoding, resolve_encoding

from wrapper.crawling import reading
from wrapper.crawling.addresses import address_of
from wrapper.crawling.credentials import LOG_OUT
from wrapper.crawling.fetching import Reply, Request
from wrapper.crawling.frontier import Frontier, Row
from wrapper.crawling.scope import MAX_ADDRESS_CHARS, MAX_REDIRECTS, Link
from wrapper.crawling.store import Store
from wrapper.errors import PageError
from wrapper.page import json_reply
from wrapper.page.parse import Document, parse
from wrapper.page.source import Page, as_page
from wrapper.sources.crawl_folder import stored_page, timestamp

NO_COPY = dict.fromkeys(("start", "size", "file", "digest", "etag", "modified"))
DISALLOWED = "disallowed by robots.txt"
GONE_STATUSES = (404, 410)
LOGIN_STATUSES = (401, 403)
NEEDS_LOG_IN = "; it needs a login, which --cookies or --header can give, or refuses crawlers"
NO_CONTENT = 204
WHOLE_PAGE = re.compile(rb"(?i)<(?:!doctype|html|head|body|title|script)\b")
EMPTY = "the page is empty"
JSON_START = re.compile(json_reply.START.encode())  # some APIs call their replies text/html
TOTAL_HEADERS, PAGES_HEADERS = (
    ("x-total-count", "x-total", "x-wp-total"),
    ("x-total-pages", "x-wp-totalpages"),
)
PAGING_HEADERS = ("link", *TOTAL_HEADERS, *PAGES_HEADERS)


def _is_sitemap(row: Row, body: bytes) -> bool:
    return row["role"] in ("start", "sitemap") and reading.is_sitemap(body)


def _is_data(reply: Reply) -> bool:
    body = reply.body or b""
    return "json" in reply.media_type or bool(JSON_START.match(body)) or reading.is_sitemap(body)


def is_page(row: Row, reply: Reply) -> bool:
    if not reply.body or reply.problem or row["role"] == "sitemap":
        return False
    if row["role"] == "listing" and not WHOLE_PAGE.search(reply.body):  # it has only further rows
        return False
    return reply.is_html and not (_is_sitemap(row, reply.body) or (row["role"] != "link" and _is_data(reply)))


def page_in(reply: Reply, url: str) -> Page:
    encoding = http_content_type_encoding(reply.header("content-type"))
    return Page(reply.body or b"", name=url, url=url, encoding=encoding, fetched_at=timestamp(time.time()))


def refusal_in(reply: Reply) -> str:
    """Why there is no answer to read, if there is none."""
    if reply.is_disallowed:
        return DISALLOWED
    if reply.problem or 200 <= reply.status < 400:
        return reply.problem
    hint = NEEDS_LOG_IN if reply.status in LOGIN_STATUSES else ""
    return f"{reply.status} {reply.phrase}".strip() + hint


class ReplyHandler:
    def __init__(self, store: Store, frontier: Frontier, follows_links: bool = True) -> None:
        """Unless it follows links, it keeps each page without parsing it."""
        self.store, self.frontier, self.scope = store, frontier, frontier.scope
        self.follows_links = follows_links

    def request_for(self, row: Row) -> Request:
        may_be_sitemap = row["role"] in ("start", "sitemap")
        downloads = not may_be_sitemap and self.scope.downloads(row["url"])
        # A rendered page may change while its source stays the same, so it is always fetched.
        renders = self.store.state.settings.render
        has_copy = (self.store.folder / row["file"]).exists() if row["file"] else not renders
        known = [row[name] or "" for name in ("etag", "modified")] if has_copy else ["", ""]
        draft = self.store.draft(row["id"]) if downloads else None
        return Request(row["url"], known[0], known[1], may_be_sitemap or self.is_of_a_listing(row), draft)

    def is_of_a_listing(self, row: Row) -> bool:
        """Return whether `scrape` takes its rows from this address. It may be JSON or a sitemap too."""
        return not self.follows_links and row["role"] in ("start", "listing")

    def file(self, row: Row, reply: Reply) -> Page | None:
        """The page, if it is kept."""
        row = self.frontier.find(row["key"]) or row  # a shorter way to it may have been found meanwhile
        self.frontier.update(row, visited=1, status=reply.status or None)
        answer = f"{reply.status} {reply.phrase}".strip()
        try:
            if reply.is_disallowed:
                self._settle(row, "skipped", DISALLOWED)
            elif reply.problem:
                self._settle(row, "failed", reply.problem)
            elif target := reply.target(row["url"]):
                self._redirect(row, target)
            elif reply.status == 304 and row["digest"]:
                return self._unmodified(row, reply)
            elif reply.status in GONE_STATUSES and row["digest"]:
                self._settle(row, "gone", answer, **NO_COPY)
            elif reply.status == NO_CONTENT or not 200 <= reply.status < 300:
                self._settle(row, "failed", refusal_in(reply) or answer)
            else:
                return self._content(row, reply)
        except PageError as error:
            self._settle(row, "failed", str(error).removeprefix(f"{row['url']} ").split(". ")[0].rstrip("."))
        return None

    def drop_moved_copies(self) -> None:
        """At the end of a round. Until then a redirect may lead back, and the copy tells what has changed."""
        blank = ", ".join(f"{name} = NULL" for name in NO_COPY)
        self.store.database.execute(f"UPDATE addresses SET {blank} WHERE outcome = 'gone'")

    def _settle(self, row: Row, outcome: str, reason: str = "", **columns: Any) -> None:
        self.frontier.update(row, outcome=outcome, reason=reason, **columns)

    def _redirect(self, row: Row, target: str) -> None:
        """The target takes its turn like any link, so that scope and robots.txt are checked for it."""
        address, redirects = address_of(target), row["redirects"] + 1
        if redirects > MAX_REDIRECTS:
            self._settle(row, "failed", "the redirects go on without end")
        elif not address.hostname and re.match(r"(?i)https?:|//", target):
            self._settle(
                row, "failed", f"leads to {target[:MAX_ADDRESS_CHARS]}, which is not a valid address"
            )
        elif address.key == row["key"]:  # the site insists on its own spelling, or has set a cookie
            spelled = target.partition("#")[0] if target.startswith(address.url) else address.url
            self.frontier.update(row, url=spelled, redirects=redirects, visited=0)
        else:
            outcome = "gone" if row["digest"] else "redirected"
            self._settle(row, outcome, f"leads to {address.url}", target=address.key)
            if self.frontier.leads_back(address.key, row):  # the way round may have set a cookie
                self.frontier.visit_again(address.key, redirects)
                return
            link = Link(address, row["role"], "", row["url"], row["depth"], redirects, row["barren"])
            self.frontier.follow(row, [link])

    def _unmodified(self, row: Row, reply: Reply) -> Page | None:
        if row["file"]:
            self._settle(row, "unchanged")
            return None
        return self._page(row, reply, as_page(stored_page(self.store.folder, row)))

    def _content(self, row: Row, reply: Reply) -> Page | None:
        if reply.file:
            self._download(row, reply, reply.file)
        elif reply.body and self.is_of_a_listing(row) and _is_data(reply):
            self._keep_data(row, reply, reply.body)
        elif reply.body and _is_sitemap(row, reply.body):
            # An index is one step from its sitemaps, so that endless indexes end like endless links.
            found = reading.sitemap_links(reply.body, row["url"])
            self.frontier.add(
                link._replace(referrer=row["url"], barren=row["barren"] + 1 if link.role == "sitemap" else 0)
                for link in found
            )
            self._settle(row, "followed", "a sitemap")
        elif row["role"] == "sitemap":
            self._settle(row, "failed", "not a sitemap")
        elif reply.body is not None and reply.is_html:
            return self._page(row, reply, page_in(reply, row["url"]))
        else:
            self._settle(row, "skipped", f"{reply.media_type}, not a page", **NO_COPY)
        return None

    def _keep_data(self, row: Row, reply: Reply, body: bytes) -> None:
        """The same body may come with another next page, so its headers count too, and it has no ETag."""
        paging = [reply.header(name) for name in PAGING_HEADERS]
        digest = sha256(repr(paging).encode() + body).hexdigest()
        place = {}
        if digest != row["digest"]:
            start, size = self.store.add_page(row["url"], reply, body)
            place = {"start": start, "size": size, "file": None}
        self._keep(row, Reply(), digest, **place)

    def _download(self, row: Row, reply: Reply, draft: Path) -> None:
        with draft.open("rb") as file:
            digest = file_digest(file, "sha256").hexdigest()
        self._keep(
            row, reply, digest, start=None, size=None, file=self.store.add_file(row["key"], reply, draft)
        )

    def _page(self, row: Row, reply: Reply, page: Page) -> Page | None:
        if self.follows_links:
            if reason := self._follow(row, reply, parse(page)):
                self._settle(row, "followed", reason, **NO_COPY)
                return None
            self.store.state.pages += 1
        elif not page.html.strip():
            raise PageError(EMPTY)
        if reply.body is None:
            self._settle(row, "unchanged")
        elif (digest := sha256(reply.body).hexdigest()) == row["digest"]:
            self._keep(row, reply, digest)
        else:
            start, size = self.store.add_page(row["url"], reply, reply.body)
            self._keep(row, reply, digest, start=start, size=size, file=None)
        return replace(page, fetched_at=timestamp(time.time()))

    def _follow(self, row: Row, reply: Reply, document: Document) -> str:
        """Queue its links, and say why it is not kept, if it isn't."""
        state = self.store.state
        document.encoding = resolve_encoding(reply.source_encoding) or document.encoding
        text = reading.shown_text(document)
        state.parsed += 1
        if reading.is_script_shell(document, text):
            state.shells += 1
        self.frontier.follow(row, self._all_links(row, document, text))
        return self.scope.why_not_keep(row["url"], document.html)

    def _all_links(self, row: Row, document: Document, text: bytes) -> list[Link]:
        settings = self.store.state.settings
        barren = 0 if self.frontier.is_new_wording(reading.wording(text)) else row["barren"] + 1
        links = []
        for link in reading.links_of(document, bool(settings.keywords), bool(settings.download)):
            if link.role == "image" and not self.scope.downloads(link.address.url):
                continue
            if self.store.state.sent_headers and LOG_OUT.search(link.address.url):
                continue
            links.append(Link(link.address, link.role, link.text, row["url"], row["depth"] + 1, 0, barren))
        return links

    def _keep(self, row: Row, reply: Reply, digest: str, **place: Any) -> None:
        outcome = "new"
        if row["digest"]:
            outcome = "unchanged" if digest == row["digest"] else "changed"
        etag, modified = reply.header("etag"), reply.header("last-modified")
        self._settle(row, outcome, reply.note, digest=digest, etag=etag, modified=modified, **place)
