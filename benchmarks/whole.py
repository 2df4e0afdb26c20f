"""`scrape` on copies of whole sites, each served on loopback. usage: whole.py CORPUS

A site is a folder with its files in root/, and a truth.json. That has the listing's path as "start", the wanted
"rows", and fair "names" for their columns. A file's name may end in its query.
"""

import csv
import json
import subprocess
import sys
import tempfile
from collections import Counter
from functools import partial
from http.server import SimpleHTTPRequestHandler, ThreadingHTTPServer
from pathlib import Path
from statistics import mean
from threading import Thread
from urllib.parse import unquote

from fitness import OutputColumn, fitness, path_letters
from metrics import ADDRESS, as_list, squash
from redesign import parse

NOT_JUDGED = ("status", "other_pairs")


def file_at(root: Path, address: str) -> Path | None:
    address = unquote(address).lstrip("/")
    path = address.partition("?")[0]
    files = (root / address, root / path, root / path / "index.html")
    return next((file for file in files if ".." not in file.parts and file.is_file()), None)


class Handler(SimpleHTTPRequestHandler):
    def translate_path(self, path: str) -> str:
        return str(file_at(Path(self.directory), path) or "")

    def guess_type(self, path: str) -> str:
        return "text/html"

    def log_message(self, *_: object) -> None:
        pass


def scraped(root: Path, start: str) -> list[dict[str, str]]:
    server = ThreadingHTTPServer(("127.0.0.1", 0), partial(Handler, directory=root))
    Thread(target=server.serve_forever, daemon=True).start()
    with server, tempfile.TemporaryDirectory() as folder:
        output = Path(folder, "rows.csv")
        address = f"http://127.0.0.1:{server.server_port}{start}"
        command = [sys.executable, "-m", "wrapper", "scrape", address, "-o", output, "--delay", "0"]
        subprocess.run(command, stderr=subprocess.DEVNULL)
        server.shutdown()
        if not output.exists():
            return []
        with output.open(encoding="utf-8-sig", newline="") as file:
            return list(csv.DictReader(file))


def spellings_in(row: dict) -> set[str]:
    texts = [str(value) for cell in row.values() for value in as_list(cell)]
    return {path_letters(text) if ADDRESS.match(text) else squash(text) for text in texts} - {""}


def paired(wanted: list[dict], given: list[dict]) -> list[tuple[dict, dict]]:
    """Return each wanted row with the row of the output that has most of the values that only it has."""
    rows_with = Counter(spelling for row in wanted for spelling in spellings_in(row))
    free = dict(enumerate(map(spellings_in, given)))
    pairs = []
    for row in wanted:
        spellings = spellings_in(row)
        telling = {spelling for spelling in spellings if rows_with[spelling] == 1} or spellings
        shared = {number: (len(other & telling), len(other & spellings)) for number, other in free.items()}
        best = max(shared, key=shared.get, default=None)
        if best is not None and free[best] & telling:
            pairs.append((row, given[best]))
            del free[best]
    return pairs


def table_score(root: Path, truth: dict, pairs: list[tuple[dict, dict]]) -> float:
    if not pairs:
        return 0.0
    files = [
        file_at(root, address) for address in (truth["start"], *(row.get("url", "?") for row, _ in pairs))
    ]
    pages = [squash(parse(file).xpath("string(body)")).lower() for file in files if file]

    def is_a_label(name: str) -> bool:
        is_made_up = name.isascii() and name.islower()
        showing_it = [page for page in pages if squash(name).lower() in page]
        return not is_made_up and len(showing_it) >= min(2, len(pages))

    def tells_of_subject(column: OutputColumn) -> bool:
        """The frame is what every row has, and the listing shows too."""
        spellings = {squash(value).lower() for values in column.values for value in values}
        return column.has_label or len(spellings) > 1 or min(spellings) not in pages[0]

    names = dict.fromkeys(name for row, _ in pairs for name in row)
    wanted = {
        name: [[str(value) for value in as_list(row.get(name)) if value != ""] for row, _ in pairs]
        for name in names
    }
    output = []
    for name in pairs[0][1]:
        if name not in NOT_JUDGED:
            cells = [row[name].removeprefix("'") for _, row in pairs]
            output.append(OutputColumn(name, [[cell] if cell else [] for cell in cells], is_a_label(name)))
    return fitness(wanted, truth.get("names", {}), output, tells_of_subject, note=lambda _: None)


def main() -> None:
    rows, tables = [], []
    for labels in sorted(Path(sys.argv[1]).glob("*/truth.json")):
        truth, root = json.loads(labels.read_bytes()), labels.with_name("root")
        given = scraped(root, truth["start"])
        pairs = paired(truth["rows"], given)
        rows.append(2 * len(pairs) / (len(given) + len(truth["rows"])))
        tables.append(table_score(root, truth, pairs))
        print(f"rows {rows[-1]:.3f}  table {tables[-1]:.3f}  {labels.parent.name}", flush=True)
    print(f"rows {mean(rows):.3f}  table {mean(tables):.3f}  the mean of {len(rows)} sites")


if __name__ == "__main__":
    main()
