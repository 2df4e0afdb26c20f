"""The highlighter's server: on loopback, for its own page only, serving only the samples."""

import logging
import socket
from threading import Lock
from typing import Any

import msgspec
from flask import Flask, Response, abort, request
from werkzeug.serving import BaseWSGIServer, make_server

from wrapper.errors import WrapperError
from wrapper.highlight.acts import Act, Question
from wrapper.highlight.picking import choices
from wrapper.highlight.session import Session
from wrapper.report.rendering import fetch_policy, render

LOOPBACK = "127.0.0.1"
MAX_REQUEST_BYTES = 16 * 2**20


class Pick(msgspec.Struct):
    page: int
    element: int
    selected: str = ""
    text: str = ""
    offset: int = 0


def make_app(session: Session) -> Flask:
    app = Flask("wrapper.report")  # whose static folder holds the scripts
    app.config.update(TRUSTED_HOSTS=[LOOPBACK, "localhost"], MAX_CONTENT_LENGTH=MAX_REQUEST_BYTES)
    turn = Lock()

    @app.before_request
    def refuse_others() -> None:
        origin = f"http://{request.host}"
        foreign = request.headers.get("Sec-Fetch-Site", "none") not in ("none", "same-origin")
        if (
            foreign
            or request.headers.get("Origin", origin) != origin
            or (request.method == "POST" and not request.is_json)
        ):
            abort(403)

    @app.after_request
    def confine(response: Response) -> Response:
        policy = (
            f"{fetch_policy(session.remote)}; script-src 'self'; connect-src 'self'; frame-ancestors 'none'"
        )
        response.headers.update({"Content-Security-Policy": policy, "Cache-Control": "no-store"})
        return response

    @app.errorhandler(WrapperError)
    @app.errorhandler(msgspec.DecodeError)
    def explain(error: Exception) -> tuple[dict[str, str], int]:
        return {"error": str(error)}, 400

    @app.errorhandler(Question)
    def ask(question: Question) -> tuple[dict[str, str], int]:
        return {"error": str(question)}, 409

    @app.get("/")
    def index() -> str:
        return render("highlight.html", title=f"Teach {session.output.stem}")

    @app.post("/act")
    def act() -> dict[str, Any]:
        with turn:
            return session.act(msgspec.json.decode(request.data, type=Act))

    @app.post("/pick")
    def pick() -> dict[str, Any]:
        at = msgspec.json.decode(request.data, type=Pick)
        try:
            document = session.documents[at.page]
            element = list(document.root.iter())[at.element]
        except IndexError:
            raise WrapperError("That is not on the page. Reload, and try again.") from None
        with turn:
            return {"choices": choices(document, element, at.selected, at.text, at.offset, session.documents)}

    return app


def listen(session: Session, port: int) -> BaseWSGIServer:
    logging.getLogger("werkzeug").setLevel(logging.ERROR)
    try:
        with socket.create_server((LOOPBACK, port)) as bound:
            return make_server(LOOPBACK, port, make_app(session), threaded=True, fd=bound.fileno())
    except OSError as error:
        raise WrapperError(
            f"Can't listen on port {port}: {error.strerror}. Choose another --port."
        ) from error
