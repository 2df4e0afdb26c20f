"""Pages a second and memory of `crawl --render`, on a generated shop whose pages are drawn by a script.

usage: render.py [PAGES]   (default: 500)
"""

import json
import subprocess
import sys
import tempfile
import threading
import time
from contextlib import suppress
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer
from pathlib import Path
from statistics import median

import psutil
from scale import listing

import wrapper

SHELL = '<!DOCTYPE html><title>Shop</title><div id="app">Loading</div><script src="/app.js"></script>'
APP = "fetch('/api' + location.pathname).then(r => r.json()).then(data => app.innerHTML = data.html)"
SAMPLE_SECONDS = 1


class Shop(BaseHTTPRequestHandler):
    """Page n links to pages 10n + 1 to 10n + 10. /plain/n is the page that a script draws at /drawn/n."""

    protocol_version = "HTTP/1.1"
    disable_nagle_algorithm = True
    pages_served = 0

    def do_GET(self) -> None:
        kind, body = "text/html", ""
        if self.path == "/app.js":
            kind, body = "text/javascript", APP
        elif self.path.startswith("/drawn/"):
            body = SHELL
            Shop.pages_served += 1
        elif self.path != "/robots.txt":
            number = int(self.path.rpartition("/")[2])
            links = "".join(f'<a href="{10 * number + each}">More</a>' for each in range(1, 11))
            body = listing(number, 30).replace("</main>", f"{links}</main>")
            if self.path.startswith("/api/"):
                kind, body = "application/json", json.dumps({"html": body})
        self.send_response(200)
        self.send_header("Content-Type", kind)
        self.send_header("Content-Length", str(len(body.encode())))
        self.end_headers()
        self.wfile.write(body.encode())

    def log_message(self, *_: object) -> None:
        pass


def megabytes(process: psutil.Process) -> float:
    """Of a process and all under it. Where the system tells, shared memory is counted once."""
    total = 0
    with suppress(psutil.Error):
        for each in (process, *process.children(recursive=True)):
            with suppress(psutil.Error):
                memory = each.memory_full_info()
                total += getattr(memory, "pss", memory.uss)
    return total / 2**20


def crawl(start: str, folder: Path, count: int, *more: str) -> tuple[float, list[tuple[int, float]]]:
    """Pages a second, and samples of the memory with the count of pages served by then."""
    options = ["--pattern", "!/c/", "--pattern", "!/p/", "--delay", "0", "--max-pages", str(count), *more]
    began, samples = time.perf_counter(), []
    command = [sys.executable, "-m", "wrapper", "crawl", start, "-o", str(folder), *options]
    with subprocess.Popen(command, stderr=subprocess.DEVNULL) as process:
        while process.poll() is None:
            samples.append((Shop.pages_served, megabytes(psutil.Process(process.pid))))
            with suppress(subprocess.TimeoutExpired):
                process.wait(SAMPLE_SECONDS)
    rate = count / (time.perf_counter() - began)
    whole = sum(b"</h3>" in page.html for page in wrapper.Crawl(folder))
    print(f"{whole} of {count} pages whole, {rate:.1f} a second, peak {max(mb for _, mb in samples):.0f} MB")
    return rate, samples


def main() -> None:
    count = int(sys.argv[1]) if sys.argv[1:] else 500
    with ThreadingHTTPServer(("127.0.0.1", 0), Shop) as server, tempfile.TemporaryDirectory() as folder:
        threading.Thread(target=server.serve_forever, daemon=True).start()
        site = f"http://127.0.0.1:{server.server_port}"
        print("plain: ", end="")
        plain, _ = crawl(f"{site}/plain/0", Path(folder, "plain"), count)
        print("rendered: ", end="")
        rendered, samples = crawl(f"{site}/drawn/0", Path(folder, "drawn"), count, "--render")
        server.shutdown()
    first = median(mb for served, mb in samples if 0 < served <= count / 5)
    last = median(mb for served, mb in samples if 4 * count / 5 <= served < count)
    print(f"Rendering takes {plain / rendered:.0f} times as long.")
    print(
        f"Its median memory in the last fifth is {last / first:.2f} times that in the first ({first:.0f} MB)."
    )


if __name__ == "__main__":
    main()
