"""How time and memory grow with workers, pages and page size, on generated pages."""

import random
import subprocess
import sys
import tempfile
import threading
import time
from collections.abc import Callable
from concurrent.futures import ThreadPoolExecutor
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer
from pathlib import Path
from statistics import median

import wrapper

ROUNDS = 3  # taken in turn, since a shared machine changes its pace


def listing(number: int, rows: int, kind: int = 0, aisles: int = 20) -> str:
    chance = random.Random(number)

    def words(count: int) -> str:
        return " ".join("".join(chance.choices("aeioubdklmnrst", k=6)) for _ in range(count))

    name = "".join(random.Random(kind).choices("abcdefgh", k=5))
    items = "".join(
        f'<li class="{name}-item"><h3><a href="/p/{chance.randrange(10**6)}">{words(3)}</a></h3>'
        f'<span class="{name}-price">£{chance.randrange(99)}.50</span><p class="{name}-note">{words(12)}</p></li>'
        for _ in range(rows)
    )
    menu = "".join(f'<li><a href="/c/{aisle}">Aisle {aisle}</a></li>' for aisle in range(aisles))
    main = f'<main class="{name}"><h1>{words(2)}</h1><ul class="{name}-items">{items}</ul></main>'
    return f"<html><head><title>Shop</title></head><body><nav><ul>{menu}</ul></nav>{main}</body></html>"


def write_pages(folder: Path, count: int, rows: int, kinds: int = 1, aisles: int = 20) -> Path:
    for number in range(count):
        path = folder / f"{number // 1000}" / f"{number}.html"
        path.parent.mkdir(parents=True, exist_ok=True)
        path.write_text(listing(number, rows, number % kinds, aisles), "utf-8")
    return folder


def command(*arguments: object) -> tuple[float, float]:
    """Seconds, and peak memory in MB. A small process starts it, or it would inherit this one's peak."""
    starter = (
        "import resource, subprocess as s, sys; s.run(sys.argv[1:], stdout=s.DEVNULL, stderr=s.DEVNULL, check=True);"
        "print(resource.getrusage(resource.RUSAGE_CHILDREN).ru_maxrss)"
    )
    start = time.perf_counter()
    peak = subprocess.check_output(
        [sys.executable, "-c", starter, sys.executable, "-m", "wrapper", *map(str, arguments)]
    )
    return time.perf_counter() - start, int(peak) / (2**20 if sys.platform == "darwin" else 2**10)


def seconds(work: Callable[[], object]) -> float:
    start = time.process_time()
    work()
    return time.process_time() - start


def workers(folder: Path, saved: Path) -> None:
    """On pages of 75 KB with 9 KB of data, like the corpus's median site, and on small ones of little but data."""
    for aisles in (1600, 20):
        pages = write_pages(folder / "workers", 10_000, 50, aisles=aisles)
        print(
            f"10,000 pages of {(pages / '0/0.html').stat().st_size / 1000:.0f} KB: {speed_up(pages, saved)}"
        )


def speed_up(pages: Path, saved: Path) -> str:
    folder = pages.parent

    def whole(jobs: int) -> float:
        return command("apply", saved, pages, "-o", folder / "out.jsonl", "-j", jobs)[0]

    def half(part: str) -> float:
        return command("apply", saved, pages / f"[{part}]", "-o", folder / f"{part}.jsonl")[0]

    with ThreadPoolExecutor(2) as pool:
        rounds = [(whole(1), whole(2), max(pool.map(half, ["0-4", "5-9"]))) for _ in range(ROUNDS)]
    one, two, apart = map(median, zip(*rounds))
    return (
        f"two workers are {one / two:.2f} times as fast as one; "
        f"two separate commands, with half the pages each, {one / apart:.2f} times"
    )


def memory(folder: Path, saved: Path) -> None:
    few, many = (write_pages(folder / f"memory{count}", count, 3) for count in (1000, 100_000))
    for output in ("out.jsonl", "out.csv"):
        small, large = (command("apply", saved, pages, "-o", folder / output)[1] for pages in (few, many))
        print(
            f"peak memory, {output}: 100,000 pages take {large / small:.2f} times that of 1,000 ({small:.0f} MB)"
        )


def size(folder: Path, saved: Path) -> None:
    def costs(rows: int) -> tuple[float, float]:
        pages, loaded = [listing(number, rows) for number in range(3)], wrapper.load(saved)
        loaded.apply(pages[0])
        return seconds(lambda: wrapper.learn(pages)), seconds(lambda: [loaded.apply(page) for page in pages])

    rounds = [(*costs(500), *costs(5000)) for _ in range(ROUNDS)]
    learn_small, apply_small, learn_large, apply_large = map(median, zip(*rounds))
    print(
        f"a list ten times as long: learn {learn_large / learn_small:.1f}, apply {apply_large / apply_small:.1f} times"
    )


def clusters(folder: Path, _saved: Path) -> None:
    small, large = (
        command("cluster", write_pages(folder / f"mixed{count}", count, 5, 20)) for count in (2000, 20_000)
    )
    print(
        f"cluster, 20,000 pages against 2,000: time {large[0] / small[0]:.1f}, memory {large[1] / small[1]:.2f} times"
    )


def report(folder: Path, _saved: Path) -> None:
    pages = write_pages(folder / "report", 20, 1500, aisles=3700)
    learning, writing = (
        command(name, pages, "-o", folder / output)[0]
        for name, output in (("learn", "large.json"), ("diff", "report.html"))
    )
    share = (folder / "report.html").stat().st_size / sum(
        file.stat().st_size for file in pages.rglob("*.html")
    )
    print(
        f"the report on 20 pages of 500 KB: {writing / learning:.1f} times the time of learning from them, "
        f"{share:.2f} times their size"
    )


class Shop(BaseHTTPRequestHandler):
    """Page n links to pages 10n + 1 to 10n + 10, below a count. Its path is /list/COUNT/n."""

    protocol_version = "HTTP/1.1"
    disable_nagle_algorithm = True

    def do_GET(self) -> None:
        body = b""
        if self.path != "/robots.txt":
            count, number = map(int, self.path.split("/")[2:])
            links = "".join(
                f'<a href="{target}">More</a>'
                for target in range(10 * number + 1, min(count, 10 * number + 11))
            )
            body = listing(number, 30).replace("</main>", f"{links}</main>").encode()
        self.send_response(200)
        self.send_header("Content-Type", "text/html")
        self.send_header("Content-Length", str(len(body)))
        self.end_headers()
        self.wfile.write(body)

    def log_message(self, *_: object) -> None:
        pass


def crawl(folder: Path, _saved: Path) -> None:
    with ThreadingHTTPServer(("127.0.0.1", 0), Shop) as server:
        threading.Thread(target=server.serve_forever, daemon=True).start()
        site = f"http://127.0.0.1:{server.server_port}/list"
        small, large = (
            command(
                "crawl",
                f"{site}/{count}/0",
                "-o",
                folder / f"crawl{count}",
                "--pattern",
                "/list/",
                "--delay",
                0,
            )
            for count in (1000, 5000)
        )
        server.shutdown()
    pages = wrapper.Crawl(folder / "crawl5000").counts()["new"]
    print(
        f"crawl, {pages:,} pages: {pages / large[0]:.0f} a second; "
        f"peak memory {large[1] / small[1]:.2f} times that of 1,000 ({small[1]:.0f} MB)"
    )


def main() -> None:
    parts = {measure.__name__: measure for measure in (workers, memory, size, clusters, report, crawl)}
    with tempfile.TemporaryDirectory() as folder:
        saved = Path(folder, "shop.json")
        wrapper.learn([listing(number, 5 + number) for number in range(3)]).save(saved)
        for name in sys.argv[1:] or parts:
            parts[name](Path(folder), saved)


if __name__ == "__main__":
    main()
