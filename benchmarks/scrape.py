"""The time and memory of `scrape` beside a plain crawl, on a generated shop. usage: scrape.py [ITEMS]"""

import csv
import sys
import tempfile
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer
from pathlib import Path
from threading import Thread

from growth import framed, word
from scale import command

PER_PAGE = 25


def item_page(number: int) -> str:
    facts = (
        f"<tr><th>{label}</th><td>{word(number, label)}</td></tr>" for label in ("Maker", "Colour", "Cloth")
    )
    text = " ".join(word(number, at) for at in range(30))
    return framed(number, f'<p class="description">{text}.</p><table>{"".join(facts)}</table>')


def listing_page(items: int, start: int) -> str:
    cards = (
        f'<li class="item"><h3><a href="/{items}/item/{at}">{word(at)}</a></h3>'
        f'<span class="price">£{at % 97}.50</span></li>'
        for at in range(start, start + PER_PAGE)
    )
    pager = (
        f'<a rel="next" href="/{items}/from/{start + PER_PAGE}">Next</a>' if start + PER_PAGE < items else ""
    )
    return framed(-1, f"<ul>{''.join(cards)}</ul>{pager}")


class Shop(BaseHTTPRequestHandler):
    protocol_version, wbufsize = "HTTP/1.1", -1

    def do_GET(self) -> None:
        match self.path.split("/"):
            case _, items, "from", start:
                body = listing_page(int(items), int(start)).encode()
            case _, _, "item", number:
                body = item_page(int(number)).encode()
            case _:
                body = b""
        self.send_response(200 if body else 404)
        self.send_header("Content-Type", "text/html; charset=utf-8")
        self.send_header("Content-Length", str(len(body)))
        self.end_headers()
        self.wfile.write(body)

    def log_message(self, *_: object) -> None:
        pass


def main() -> None:
    many = int(sys.argv[1]) if sys.argv[1:] else 5000
    with ThreadingHTTPServer(("127.0.0.1", 0), Shop) as server, tempfile.TemporaryDirectory() as folder:
        Thread(target=server.serve_forever, daemon=True).start()

        def run(name: str, items: int, output: str, *options: object) -> tuple[float, float]:
            url = f"http://127.0.0.1:{server.server_port}/{items}/from/0"
            return command(
                name, url, "-o", Path(folder, output), "--delay", 0, "--max-pages", 2 * items, *options
            )

        _, few_memory = run("scrape", many // 10, "few.csv")
        seconds, memory = run("scrape", many, "many.csv")
        crawl_seconds, _ = run("crawl", many, "crawl")
        with Path(folder, "many.csv").open(encoding="utf-8-sig") as table:
            rows = sum(1 for _ in csv.DictReader(table))
    print(f"{rows:,} rows at {crawl_seconds / seconds:.2f} of a plain crawl's speed")
    print(
        f"peak memory is {memory / few_memory:.2f} times that of a tenth of the items ({few_memory:.0f} MB)"
    )


if __name__ == "__main__":
    main()
