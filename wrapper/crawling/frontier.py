"""The addresses of a round: those that wait, in their order, and what came of the others."""

import sqlite3
import zlib
from collections import deque
from collections.abc import Callable, Collection, Iterable
from typing import Any
from urllib.parse import unquote

import msgspec

from wrapper.crawling.addresses import REMEMBERED, Address, address_of
from wrapper.crawling.scope import MAX_ADDRESS_CHARS, MAX_REDIRECTS, CrawlScope, Link
from wrapper.crawling.settings import Settings
from wrapper.page.parse import writable

# A tier waits for those before it: a short crawl then reads no sitemaps that it doesn't need, and a page
# of the last round is asked for on its own only if no link has led to it.
LINKED, FROM_ROBOTS, UNLINKED = range(3)
FIRST = -1e18

Row = sqlite3.Row


class Frontier:
    def __init__(self, database: sqlite3.Connection, settings: Settings, scope: CrawlScope) -> None:
        self.database, self.settings, self.scope = database, settings, scope
        queued = database.execute("SELECT DISTINCT host FROM addresses WHERE outcome = 'queued'")
        self.hosts = {host for (host,) in queued}
        self._closed: set[tuple[Address, str]] = set()  # spares the database a site's menus

    def begin_round(self) -> None:
        """Queue the start addresses, and after them the pages that the last round kept."""
        self.forget_visits()
        self.add(Link(address_of(url), "start") for url in self.settings.start)
        last = 0
        query = "SELECT * FROM addresses WHERE outcome IS NULL AND id > ? ORDER BY id LIMIT 1"
        while row := self.database.execute(query, [last]).fetchone():
            last = row["id"]
            self.add([Link(address_of(row["url"]), referrer=row["referrer"], depth=row["depth"])], UNLINKED)

    def forget_visits(self, condition: str = "1") -> None:
        """Let the addresses that meet this SQL condition be visited anew. Their copies are remembered."""
        self.database.execute("DELETE FROM wordings")
        self.database.execute(f"DELETE FROM addresses WHERE digest IS NULL AND ({condition})")
        self.database.execute(f"UPDATE addresses SET outcome = NULL, visited = 0 WHERE {condition}")
        self._closed.clear()

    def add(self, links: Iterable[Link], tier: int = LINKED) -> None:
        batches = deque([links])
        while batches:
            for link in batches.popleft():
                if (link.address, link.role) in self._closed:
                    continue
                key = _storable(link.address.key)
                row = self.find(key)
                if row and self._is_closed(link, row):
                    if len(self._closed) >= REMEMBERED:
                        self._closed.clear()
                    self._closed.add((link.address, link.role))
                if row is None or not row["visited"]:
                    self._queue(link, key, row, tier)
                elif row["links"] and link.depth < row["depth"]:  # a shorter way: more may be in reach now
                    self.update(row, depth=link.depth)
                    shift = link.depth - row["depth"]
                    known = msgspec.msgpack.decode(zlib.decompress(row["links"]), type=list[Link])
                    batches.append([entry._replace(depth=entry.depth + shift) for entry in known])

    def _is_closed(self, link: Link, row: Row) -> bool:
        """Can no later link to it change anything?"""
        if row["visited"]:
            return self.settings.max_depth is None
        nearest = link._replace(depth=0, redirects=0, barren=0)
        return row["outcome"] == "skipped" and bool(self.scope.why_not_visit(nearest))

    def _queue(self, link: Link, key: str, row: Row | None, tier: int) -> None:
        rank = self._rank(link)
        if row and row["outcome"] == "queued" and row["tier"] <= tier:
            if link.depth < row["depth"] or rank < row["rank"]:
                role = "start" if link.role == "start" else row["role"]
                self.update(row, depth=min(link.depth, row["depth"]), rank=min(rank, row["rank"]), role=role)
            return
        reason = self.scope.why_not_visit(link)
        if reason and row and row["outcome"]:
            return
        columns = {
            "url": _storable(link.address.url),
            "host": link.address.host,
            "outcome": "skipped" if reason else "queued",
            "reason": reason,
            "tier": tier,
            "rank": rank,
            **{name: getattr(link, name) for name in ("role", "referrer", "depth", "redirects", "barren")},
            **dict.fromkeys(("status", "target", "links")),
        }
        if row:
            self.update(row, **columns)
        else:
            insert = f"INSERT INTO addresses (key, {', '.join(columns)}) VALUES (?{', ?' * len(columns)})"
            self.database.execute(insert, [key, *columns.values()])
        if not reason:
            self.hosts.add(link.address.host)

    def _rank(self, link: Link) -> float:
        if link.role == "start" or link.redirects:
            return FIRST
        if link.role == "sitemap":  # the pages of one come before the next is read
            return -FIRST
        if self.settings.keywords:
            about = f"{unquote(link.address.url)} {link.text}".casefold()
            return -sum(weight for word, weight in self.settings.keywords.items() if word.casefold() in about)
        return -link.depth if self.settings.order == "depth" else link.depth

    def next(self, is_free: Callable[[str], bool], running: Collection[Row]) -> Row | None:
        taken = ", ".join(str(row["id"]) for row in running)
        query = (
            f"SELECT * FROM addresses WHERE outcome = 'queued' AND host = ? AND id NOT IN ({taken}) "
            "ORDER BY tier, rank, id LIMIT 1"
        )
        heads = {
            host: self.database.execute(query, [host]).fetchone() for host in self.hosts if is_free(host)
        }
        self.hosts -= {host for host, row in heads.items() if not row} - {row["host"] for row in running}
        best = min(
            filter(None, heads.values()), key=lambda row: (row["tier"], row["rank"], row["id"]), default=None
        )
        return best if best and all(best["tier"] <= row["tier"] for row in running) else None

    def find(self, key: str) -> Row | None:
        row: Row | None = self.database.execute("SELECT * FROM addresses WHERE key = ?", [key]).fetchone()
        return row

    def update(self, row: Row, **columns: Any) -> None:
        changes = ", ".join(f"{name} = ?" for name in columns)
        self.database.execute(f"UPDATE addresses SET {changes} WHERE id = ?", [*columns.values(), row["id"]])

    def follow(self, row: Row, links: list[Link]) -> None:
        if self.settings.max_depth is not None:
            self.update(row, links=zlib.compress(msgspec.msgpack.encode(links), 1))
        self.add(links)

    def leads_back(self, key: str, to: Row) -> bool:
        for _ in range(MAX_REDIRECTS + 1):
            row = self.find(key)
            if not (row and (key := row["target"])):
                break
            if key == to["key"]:
                return True
        return False

    def visit_again(self, key: str, redirects: int) -> None:
        if row := self.find(key):
            self.update(
                row, outcome="queued", reason="", visited=0, target=None, redirects=redirects, rank=FIRST
            )
            self.hosts.add(row["host"])

    def is_new_wording(self, digest: bytes) -> bool:
        return bool(self.database.execute("INSERT OR IGNORE INTO wordings VALUES (?)", [digest]).rowcount)


def _storable(url: str) -> str:
    """One that is too long is listed, though never fetched."""
    return writable(url[: 2 * MAX_ADDRESS_CHARS])
