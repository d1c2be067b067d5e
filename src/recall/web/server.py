"""Serves the dashboard on the loopback address."""

import json
import secrets
import socket
from collections.abc import Callable
from pathlib import Path

import uvicorn
from starlette.applications import Starlette
from starlette.requests import Request
from starlette.responses import FileResponse, Response
from starlette.routing import Mount, Route
from starlette.staticfiles import StaticFiles
from starlette.types import ASGIApp

from recall.api import Recall
from recall.errors import NotFoundError, RecallError, UsageError
from recall.system.escaping import printable
from recall.system.variables import as_written
from recall.web.guard import Guard
from recall.web.routes import NAMES, Routes, with_control_names

_DEFAULT_PORT = 8377
_STATIC = Path(__file__).with_name("static")


def serve(recall: Recall, port: int | None, announce: Callable[[str], None]) -> None:
    with _listen(port) as listener:
        port, token = int(listener.getsockname()[1]), secrets.token_urlsafe(24)
        config = uvicorn.Config(
            build_app(recall, port, token),
            log_level="error",
            lifespan="off",
            ws="none",
            proxy_headers=False,
            server_header=False,
            timeout_graceful_shutdown=2,
        )
        announce(f"http://127.0.0.1:{port}/?token={token}")
        uvicorn.Server(config).run(sockets=[listener])


def _listen(port: int | None) -> socket.socket:
    try:
        return socket.create_server(("127.0.0.1", _DEFAULT_PORT if port is None else port))
    except OSError as error:
        if port is None:
            return _listen(0)
        raise RecallError(
            f"Cannot listen on port {port} ({error.strerror}). Choose another with --port."
        ) from None


def build_app(recall: Recall, port: int, token: str) -> ASGIApp:
    answers = Routes(recall)
    routes = [
        Route("/", lambda request: FileResponse(_STATIC / "index.html")),
        *(Route(f"/api/{name}", _endpoint(answers, name)) for name in NAMES),
        Mount("/static", StaticFiles(directory=_STATIC)),
    ]
    return Guard(Starlette(routes=routes), port, token)


def _endpoint(answers: Routes, name: str) -> Callable[[Request], Response]:
    def respond(request: Request) -> Response:
        try:
            body, status = getattr(answers, name)(request.query_params), 200
        except RecallError as error:
            body = {"error": with_control_names(printable(as_written(str(error))))}
            status = (
                404
                if isinstance(error, NotFoundError)
                else 400
                if isinstance(error, UsageError)
                else 500
            )
        if isinstance(body, Path):  # as an attachment, so that an SVG is never opened as a page
            return FileResponse(body, filename=f"image{body.suffix}")
        return Response(json.dumps(answers.masked(body)), status, media_type="application/json")

    return respond
