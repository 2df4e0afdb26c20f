"""Serve the made-up shop in this folder on loopback, scrape it, and print the table."""

import subprocess
import sys
import tempfile
from functools import partial
from http.server import SimpleHTTPRequestHandler, ThreadingHTTPServer
from pathlib import Path
from threading import Thread


class QuietHandler(SimpleHTTPRequestHandler):
    def log_message(self, *_: object) -> None:
        pass


handler = partial(QuietHandler, directory=Path(__file__).parent)
with ThreadingHTTPServer(("127.0.0.1", 0), handler) as server, tempfile.TemporaryDirectory() as folder:
    Thread(target=server.serve_forever, daemon=True).start()
    arguments = ["scrape", f"http://127.0.0.1:{server.server_port}/tents/", "-o", "tents.csv", "--delay", "0"]
    print("wrapper", *arguments, flush=True)
    subprocess.run([sys.executable, "-m", "wrapper", *arguments], cwd=folder, check=True)
    print(Path(folder, "tents.csv").read_text("utf-8-sig"))
