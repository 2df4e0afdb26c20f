"""What differs between two runs. Both go into a temporary database, so that memory stays bounded."""

import sqlite3
from collections import Counter
from collections.abc import Iterator, Mapping, Sequence
from contextlib import closing
from itertools import groupby, zip_longest
from typing import Any, NamedTuple

from msgspec.json import decode, encode

from wrapper.batch.columns import ABOUT_THE_PAGE, FETCHED_AT
from wrapper.batch.compare import is_same
from wrapper.batch.runs import INCOMPLETE, SCRAPED, Run, is_page, results_in
from wrapper.batch.tally import PARTS
from wrapper.errors import WrapperError
from wrapper.sources.archives import ARCHIVE_NAME

OLD, NEW = 0, 1
MAX_NAMES = 10_000  # that are counted for the summary; keys are open, so a run can have any number

TABLES = """
CREATE TABLE pages (number INTEGER PRIMARY KEY, run, url, source, status, message, failed, id, lacks_rows);
CREATE TABLE gaps (run, source);
CREATE TABLE items (run, page, key, data);
"""
# A page that could not be read has no address, so it takes that of its source in the other run.
PREPARE = """
CREATE INDEX sources ON pages (source, run) WHERE url IS NOT NULL;
UPDATE pages SET id = coalesce(
    url,
    (SELECT url FROM pages other WHERE source = pages.source AND run = 1 - pages.run AND url IS NOT NULL),
    source,
    id
);
CREATE TABLE failures (run, id, PRIMARY KEY (run, id)) WITHOUT ROWID;
INSERT INTO failures SELECT run, id FROM pages GROUP BY run, id HAVING min(failed);
CREATE VIEW keyed AS
    SELECT items.run, coalesce(key, id) AS key, data, items.rowid AS position,
        id, url, source, status, message
    FROM items JOIN pages ON number = page;
CREATE TABLE repeated (key PRIMARY KEY) WITHOUT ROWID;
INSERT OR IGNORE INTO repeated SELECT key FROM keyed GROUP BY key, run HAVING min(data) != max(data);
INSERT OR IGNORE INTO repeated
SELECT key FROM items WHERE key IS NOT NULL GROUP BY key, page HAVING count(*) > 1;
CREATE INDEX short ON pages (id) WHERE lacks_rows AND run = 1;
"""
FAILED = """
SELECT source,
    coalesce(url, (SELECT url FROM pages other WHERE source = pages.source AND run = 0 AND url IS NOT NULL)),
    status, message
FROM pages WHERE run = 1 AND failed AND (1, id) IN failures ORDER BY number
"""
# A key that stands for one thing is followed from page to page.
# One that stands for several is matched on its page.
SORTED = """
SELECT key, CASE WHEN key IN repeated THEN {scope} END AS scope, run, data, source, url, status, message,
    EXISTS (SELECT 1 FROM failures WHERE run = 1 - keyed.run AND id = keyed.id)
    OR EXISTS (
        SELECT 1 FROM gaps WHERE run = 1 - keyed.run AND (
            instr(keyed.source, source || '/') = 1 OR instr(keyed.source, source || '\\') = 1
            OR (keyed.source = keyed.url AND (source LIKE '%.warc%' OR source LIKE '%.wacz'))
        )
    ),
    (SELECT message FROM pages WHERE lacks_rows AND run = 1 AND id = keyed.id)
FROM keyed ORDER BY key, scope, run, position
"""


class _Item(NamedTuple):
    """A page or a row."""

    key: Any
    scope: Any
    run: int
    data: bytes
    source: str | None
    url: str | None
    status: str
    message: str | None
    failed_elsewhere: bool  # its page failed in the other run
    lacking: str | None  # why the new run may not have read all the rows of its page


class Changes:
    """Iterate over it for the changes. After that, its attributes sum them up."""

    def __init__(self, old: Run, new: Run, records: str | None, key: Sequence[str]) -> None:
        if records and not key:
            raise WrapperError(f"Say which column tells the rows of {records} apart, with --key.")
        self._runs, self._records, self._key = (old, new), records, key
        self._start()

    def _start(self) -> None:
        self.counts: Counter[str] = Counter()
        """How many were added, removed, changed or unchanged, and how many pages failed."""
        self.changed: Counter[str] = Counter()
        """For each name, in how many pages or rows it changed."""
        self.emptied: list[str] = []
        """The names that had values in the old run, and have none in the new."""
        self._filled: tuple[dict[str, None], dict[str, None]] = {}, {}
        self.is_stale = False
        """Both runs are of a crawl, and no page was fetched after the old one."""
        self.is_empty = False
        """The old run has pages, and the new one has none."""
        self.gaps = ["", ""]
        """For the old and the new run, why its scraped table may lack rows."""
        self._latest = ["", ""]
        self._lists: set[str] = set()
        self._columns: set[str] = set()

    def __iter__(self) -> Iterator[dict[str, Any]]:
        self._start()
        try:
            with closing(sqlite3.connect("")) as database:  # on disk, and deleted when it is closed
                database.executescript(f"PRAGMA journal_mode = OFF; {TABLES}")
                read = [self._store(database, run) for run in (OLD, NEW)]
                self._check_names()
                self.is_stale = all(self._latest) and self._latest[NEW] <= self._latest[OLD]
                self.is_empty = bool(read[OLD]) and not read[NEW]
                gone = [name for name in self._filled[OLD] if name not in self._filled[NEW]]
                self.emptied = [name for name in gone if read[NEW] and name.rpartition(".")[0] not in gone]
                database.executescript(PREPARE)
                for change in self._compared(database):
                    self.counts[change["change"]] += 1
                    yield change
        except sqlite3.Error as error:
            raise WrapperError(
                f"The runs could not be compared: {error}. Set TMPDIR to a folder with room for both."
            ) from error

    def _store(self, database: sqlite3.Connection, run: int) -> int:
        """Gives the number of pages that were read."""
        read, last, page = 0, None, None
        for position, result in enumerate(results_in(self._runs[run])):
            if SCRAPED in result:
                self.gaps[run] = result.get(INCOMPLETE) or ""
                result = self._as_page(result)
            self._latest[run] = max(self._latest[run], str(result.get(FETCHED_AT) or ""))
            failed = result["status"] in ("error", "mismatch")
            about = (result.get("url"), result.get("source"), result["status"], _message(result), failed)
            if is_page(result) or about != last:
                row = (run, *about, f"#{position}", self._may_lack_rows(result))
                page = database.execute(
                    "INSERT INTO pages VALUES (NULL, ?, ?, ?, ?, ?, ?, ?, ?)", row
                ).lastrowid
                last = about
                if not failed:
                    read += 1
            source = result.get("source") or ""
            hides_pages = failed and (ARCHIVE_NAME.search(source) or "Can't list" in str(about[3]))
            if hides_pages:  # an archive or a folder that failed
                database.execute("INSERT INTO gaps VALUES (?, ?)", (run, source))
            if not failed:
                items = ((run, page, key, encode(values)) for key, values in self._items(result, run))
                database.executemany("INSERT INTO items VALUES (?, ?, ?, ?)", items)
        return read

    def _may_lack_rows(self, result: Mapping[str, Any]) -> bool:
        """Has the page a warning that concerns all of it, or the list as a whole?"""
        warnings = result.get("warnings") or ""
        if not self._key or result["status"] != "drifted" or isinstance(warnings, str):
            return bool(self._key) and result["status"] == "drifted"
        return any(warning.get("field") in (None, self._records) for warning in warnings)

    def _as_page(self, row: Mapping[str, Any]) -> Mapping[str, Any]:
        """An item of a scraped table is known by its address, unless a key is given."""
        about = {key: row[key] for key in ABOUT_THE_PAGE if key in row}
        values = {key: value for key, value in row.items() if key not in (*about, SCRAPED, INCOMPLETE)}
        return about | (values if self._key or "url" not in row else {"fields": values})

    def _items(self, result: Mapping[str, Any], run: int) -> Iterator[tuple[bytes | None, Mapping[str, Any]]]:
        if not self._key:
            if not is_page(result):
                raise WrapperError(
                    "These are the rows of a list. Say which column tells them apart, with --key."
                )
            values = {part: result.get(part) or {} for part in PARTS}
            for part in values.values():
                self._note(part, run)
            self._note({"content": result.get("content")}, run)
            yield None, values | {"content": result.get("content")}
            return
        for row in self._rows(result):
            self._columns.update(row)
            self._note(row, run)
            key = [row.get(column) for column in self._key]
            # A row with no key can only be known by all that it holds.
            yield encode(key if any(part not in (None, []) for part in key) else [*key, row]), row

    def _rows(self, result: Mapping[str, Any]) -> Sequence[Mapping[str, Any]]:
        if not is_page(result):
            prefix = f"{self._records}."  # a column has it if the page has a value of that name too
            row = {
                key.removeprefix(prefix): value for key, value in result.items() if key not in ABOUT_THE_PAGE
            }
            self._lists.add(self._records or "")
            return [row] if any(value is not None for value in row.values()) else []
        lists = result.get("records") or {}
        if not self._records:
            raise WrapperError(f"--key needs --records, with one of the lists: {', '.join(lists) or 'none'}.")
        self._lists.update(lists)
        return lists.get(self._records, [])  # type: ignore[no-any-return]

    def _note(self, values: Mapping[str, Any], run: int, parent: str = "") -> None:
        filled = self._filled[run]
        for name, value in values.items():
            if value in (None, [], [None]):
                continue
            if len(filled) < MAX_NAMES or (run == NEW and parent + name in self._filled[OLD]):
                filled[parent + name] = None
            for row in value if isinstance(value, list) else ():
                if isinstance(row, dict) and set(row) != {"amount", "currency"}:
                    self._note(row, run, f"{parent}{name}.")

    def _check_names(self) -> None:
        if self._records and self._records not in self._lists and any(self._filled) | bool(self._lists):
            raise WrapperError(
                f"The runs have no list called {self._records!r}. They have {', '.join(sorted(self._lists))}."
            )
        for column in (column for column in self._key if self._columns and column not in self._columns):
            raise WrapperError(
                f"The rows have no column {column!r}. They have {', '.join(sorted(self._columns))}."
            )

    def _compared(self, database: sqlite3.Connection) -> Iterator[dict[str, Any]]:
        for source, url, status, message in database.execute(FAILED):
            yield {"change": "failed", "source": source, "url": url, "status": status, "message": message}
        items = map(_Item._make, database.execute(SORTED.format(scope="id" if self._key else "source")))
        for (_, scope), group in groupby(items, key=lambda item: item[:2]):
            for old, new in _one_pair(group) if scope is None else _pairs(list(group)):
                if change := self._change(old, new):
                    yield change

    def _change(self, old: _Item | None, new: _Item | None) -> dict[str, Any] | None:
        item = new or old
        assert item
        if old and not new and old.failed_elsewhere:
            return None
        if old and new and old.data == new.data:
            self.counts["unchanged"] += 1
            return None
        was, now = (decode(page.data) if page else None for page in (old, new))
        if old and new:
            was, now = self._differing(was, now, is_page=not self._key)
            if not now:
                self.counts["unchanged"] += 1
                return None
        if old and new:
            change = {"change": "changed"}
        elif new:
            change = {"change": "added"}
        else:
            change = {"change": "removed"}
        where: dict[str, Any] = {"source": item.source, "url": item.url}
        if self._key:
            where["key"] = dict(zip(self._key, decode(item.key)))
        if not new and (lacking := item.lacking or self.gaps[NEW]):
            change, where = {"change": "failed"}, where | {"status": "drifted", "message": lacking}
        if new and new.status != "ok":
            where |= {"status": new.status, "message": new.message}
        if new and not old and (new.failed_elsewhere or self.gaps[OLD]):
            where["failed_before"] = True
        return change | where | {"old": was, "new": now}

    def _differing(self, old: Any, new: Any, is_page: bool) -> tuple[dict[str, Any], dict[str, Any]]:
        was: dict[str, Any] = {}
        now: dict[str, Any] = {}
        for name in old | new:
            if is_page and name in PARTS:
                before, after = self._differing(old[name], new[name], False)
                if after:
                    was[name], now[name] = before, after
            elif not is_same(old.get(name), new.get(name)):
                was[name], now[name] = old.get(name), new.get(name)
                if name in self.changed or len(self.changed) < MAX_NAMES:
                    self.changed[name] += 1
        return was, now


def _message(result: Mapping[str, Any]) -> str | None:
    warnings = result.get("warnings") or ""
    text = (
        warnings
        if isinstance(warnings, str)
        else " ".join(str(warning.get("message")) for warning in warnings)
    )
    return str(result.get("error") or text) or None


def _one_pair(group: Iterator[_Item]) -> list[tuple[_Item | None, _Item | None]]:
    """The items of one run are copies of each other, however many they are."""
    chosen: dict[int, _Item] = {}
    for item in group:
        if item.run not in chosen or (item.run == OLD and item.failed_elsewhere):
            chosen[item.run] = item
    return [(chosen.get(OLD), chosen.get(NEW))]


def _pairs(group: Sequence[_Item]) -> Iterator[tuple[_Item | None, _Item | None]]:
    """Of one page's items with one key, equal ones belong together, and the rest go by their order."""
    runs = [[item for item in group if item.run == run] for run in (OLD, NEW)]
    equal = Counter(item.data for item in runs[OLD]) & Counter(item.data for item in runs[NEW])
    rest: list[list[_Item]] = [[], []]
    for run, items in enumerate(runs):
        unpaired = equal.copy()
        for item in items:
            unpaired[item.data] -= 1
            if unpaired[item.data] < 0:
                rest[run].append(item)
            elif run == NEW:
                yield item, item
    yield from zip_longest(*rest)
