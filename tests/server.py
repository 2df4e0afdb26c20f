"""A web site on loopback."""

import threading
import time
from contextlib import contextmanager, suppress
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer


def linking(*targets, text=""):
    return f"<html><body><p>{text}</p>" + "".join(f'<a href="{each}">{each}</a> ' for each in targets)


def redirect(target, status=302):
    return status, {"Location": target}, ""


class Handler(BaseHTTPRequestHandler):
    protocol_version = "HTTP/1.1"
    disable_nagle_algorithm = True

    def do_GET(self):
        site = self.server
        site.requests.append((self.path, self.headers, time.monotonic()))
        answer = site.routes.get(self.path) or site.routes.get("*") or (404, {}, "")
        answer = answer(self) if callable(answer) else answer
        status, headers, body = answer if isinstance(answer, tuple) else (200, {}, answer)
        body = body.encode() if isinstance(body, str) else body
        framing = {"Content-Length": len(body)} if isinstance(body, bytes) else {"Connection": "close"}
        with suppress(ConnectionError):
            self.send_response(status)
            for name, value in ({"Content-Type": "text/html"} | framing | headers).items():
                self.send_header(name, value)
            self.end_headers()
            for piece in [body] if isinstance(body, bytes) else body:
                self.wfile.write(piece)

    def do_POST(self):
        self.sent = self.rfile.read(int(self.headers["Content-Length"] or 0))
        self.do_GET()

    do_DELETE = do_POST

    def log_message(self, *_):
        pass


class Site(ThreadingHTTPServer):
    """A route is a body, a (status, headers, body), or a function of the request. "*" takes the rest."""

    request_queue_size = 64

    def __init__(self):
        super().__init__(("127.0.0.1", 0), Handler)
        self.routes, self.requests = {"/robots.txt": (404, {}, "")}, []
        self.url = f"http://127.0.0.1:{self.server_port}"

    @property
    def paths(self):
        return [path for path, *_ in self.requests if path != "/robots.txt"]

    def handle_error(self, *_):
        pass  # clients hang up on purpose


@contextmanager
def serving():
    with Site() as site:
        threading.Thread(target=site.serve_forever, args=[0.01], daemon=True).start()
        try:
            yield site
        finally:
            site.shutdown()
